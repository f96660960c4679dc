package process

import (
	"limid/core/internal/kernel"
	"limid/core/internal/markov"
	"slices"
)

// Following is a segment under given choices. Each decision is folded into the chance that comes after it.
type Following struct {
	stages []stage
	// Work is that of Apply.
	Work int64
}

// A stage gives each of its states a row of a chance, and the rewards up to the end of that.
type stage struct {
	// chances is nil in a stage of decisions alone. The rows are then the states that follow.
	chances         *kernel.Matrix
	rows            []int32
	rewards, values []float64
}

// Follow is the operator with all its choices made. It goes through only the states that those lead to.
func (o *Operator) Follow(choices Choices) *Following {
	f, s := &Following{}, stageOf(o.counting[:o.Segment[0].States()])
	end := func() {
		f.stages, f.Work = append(f.stages, s), f.Work+30+4*int64(len(s.rows))
	}
	for k, l := range o.Segment {
		if l.IsDecision {
			for state, row := range s.rows {
				entry := choices[k][row]
				s.rows[state], s.rewards[state] = l.Columns[entry], s.rewards[state]+o.rewards[k][entry]
			}
			continue
		}
		// Where many states lead to the same row, that is worth a state of its own.
		if rows := distinct(s.rows, l.States()); rows != nil {
			end()
			s = stageOf(rows)
		}
		for state, row := range s.rows {
			s.rewards[state], f.Work = s.rewards[state]+o.rewards[k][row], f.Work+int64(l.Starts[row+1]-l.Starts[row])
		}
		s.chances = &l.Matrix
		if end(); k == len(o.Segment)-1 {
			return f
		}
		s = stageOf(o.counting[:l.next.States()])
	}
	end()
	return f
}

func stageOf(rows []int32) stage {
	return stage{rows: slices.Clone(rows), rewards: make([]float64, len(rows)), values: make([]float64, len(rows))}
}

// distinct lists each of some rows once, and replaces them by their places in that list. It gives nil where few recur.
func distinct(rows []int32, of int) (listed []int32) {
	places := make([]int32, of)
	for _, row := range rows {
		if places[row] == 0 {
			listed = append(listed, row)
			places[row] = int32(len(listed))
		}
	}
	if 4*len(listed) > 3*len(rows) {
		return nil
	}
	for k, row := range rows {
		rows[k] = places[row] - 1
	}
	return listed
}

// Apply is Backup, with no choice to make.
func (f *Following) Apply(after []float64) []float64 {
	for _, s := range slices.Backward(f.stages) {
		if s.chances != nil {
			s.chances.Product(s.values, s.rewards, s.rows, after)
		} else {
			for state, next := range s.rows {
				s.values[state] = s.rewards[state] + after[next]
			}
		}
		after = s.values
	}
	return after
}

// Chain is a cycle as a Markov chain, with a reward for each state. Those of the first layer come first.
func (f *Following) Chain(discount float64) (c *markov.Chain, rewards []float64) {
	c = &markov.Chain{Matrix: kernel.Matrix{Starts: []int32{0}, Columns: make([]int32, 0, f.Work), Values: make([]float64, 0, f.Work)}}
	for k, s := range f.stages {
		rewards = append(rewards, s.rewards...)
		first, survival := int32(len(rewards)), 1.0
		if k == len(f.stages)-1 {
			first, survival = 0, discount
		}
		for state, row := range s.rows {
			columns, probabilities := s.rows[state:state+1], certainly
			if s.chances != nil {
				columns, probabilities = s.chances.Row(int(row))
			}
			for at, to := range columns {
				c.Add(first+to, survival*probabilities[at])
			}
			c.EndRow()
			c.Leaks = append(c.Leaks, 1-survival)
		}
	}
	return c, rewards
}
