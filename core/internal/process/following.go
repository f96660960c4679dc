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
	// chances is nil where the segment ends with a decision. The rows are then the states that follow.
	chances         *kernel.Matrix
	rows            []int32
	rewards, values []float64
}

// Follow is the operator with all its choices made.
func (o *Operator) Follow(choices Choices) *Following {
	f := &Following{}
	var s stage
	for k, l := range o.Segment {
		if s.rows == nil {
			s = stage{rows: make([]int32, l.States()), rewards: make([]float64, l.States()), values: make([]float64, l.States())}
			for state := range s.rows {
				s.rows[state] = int32(state)
			}
		}
		for state, row := range s.rows {
			if l.IsDecision {
				entry := choices[k][row]
				s.rows[state], s.rewards[state] = l.Columns[entry], s.rewards[state]+o.rewards[k][entry]
			} else {
				s.rewards[state], f.Work = s.rewards[state]+o.rewards[k][row], f.Work+int64(6+l.Starts[row+1]-l.Starts[row])
			}
		}
		if !l.IsDecision {
			s.chances = &l.Matrix
		}
		if !l.IsDecision || k == len(o.Segment)-1 {
			f.stages, f.Work, s = append(f.stages, s), f.Work+30+int64(len(s.rows)), stage{}
		}
	}
	return f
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
