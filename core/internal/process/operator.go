package process

import (
	"math"
	"slices"

	"limid/core/internal/budget"
	"limid/core/internal/kernel"
)

// Choices has, by layer of a segment, the entry that each state of a decision takes. It is nil for any other layer, and for a decision that is left open.
type Choices [][]int32

// IsSet reports whether the k-th layer has its choices made.
func (c Choices) IsSet(k int) bool { return c != nil && c[k] != nil }

// At is the entry that a state of the k-th layer takes, or its first if that is open.
func (c Choices) At(k int, l *Layer, state int) int32 {
	if !c.IsSet(k) {
		return l.Starts[state]
	}
	return c[k][state]
}

// Completed is a copy in which each open decision takes its first entries.
func (c Choices) Completed(s Segment) Choices {
	whole := make(Choices, len(s))
	for k, l := range s {
		if c.IsSet(k) {
			whole[k] = slices.Clone(c[k])
		} else if l.IsDecision {
			whole[k] = slices.Clone(l.Starts[:l.States()])
		}
	}
	return whole
}

// An Operator is Bellman's for one segment, with the columns of its rewards weighed into one.
type Operator struct {
	Segment
	// Fixed has the choices that it may not change.
	Fixed Choices
	// An action replaces another only if it is better by Tie times the size of its value, and by Slack.
	Tie, Slack float64
	// Work is that of a backup.
	Work int64

	// rewards and values are by layer. The values are those of the last backup, and then those that it was given.
	rewards, values [][]float64
	counting        []int32
}

// Operator weighs the rewards of a segment. With no weights there are none.
func (s Segment) Operator(weights []float64, fixed Choices) *Operator {
	o := &Operator{Segment: s, Fixed: fixed, Tie: 1e-13, rewards: make([][]float64, len(s)), values: make([][]float64, len(s)+1)}
	most := 0
	for k, l := range s {
		cells := l.States()
		if l.IsDecision {
			cells = len(l.Columns)
		}
		o.values[k], o.Work = make([]float64, l.States()), o.Work+int64(30+6*l.States()+len(l.Columns)+cells)
		most = max(most, l.States())
		o.rewards[k] = weighed(l.Rewards, weights, cells)
	}
	o.counting = kernel.Counting[int32](most)
	return o
}

// weighed may be one of the columns itself.
func weighed(columns [][]float64, weights []float64, cells int) (sum []float64) {
	if len(weights) == 1 && weights[0] == 1 && columns[0] != nil {
		return columns[0]
	}
	sum = make([]float64, cells)
	for c, weight := range weights {
		if weight != 0 && columns[c] != nil {
			kernel.AddScaled(sum, columns[c], weight)
		}
	}
	return sum
}

// Backup finds the values of the first layer's states from those after the segment, in memory that its next call reuses.
// It moves each open choice to the best, and counts those that change.
func (o *Operator) Backup(after []float64, choices Choices) (_ []float64, changes int) {
	o.values[len(o.Segment)] = after
	for k, l := range slices.Backward(o.Segment) {
		values, rewards, after := o.values[k], o.rewards[k], o.values[k+1]
		switch {
		case !l.IsDecision:
			l.Product(values, rewards, o.counting[:len(values)], after)
		case o.Fixed.IsSet(k):
			for state, entry := range o.Fixed[k] {
				values[state] = rewards[entry] + after[l.Columns[entry]]
			}
		default:
			changes += o.maximize(l, values, rewards, after, choices[k])
		}
	}
	return o.values[0], changes
}

func (o *Operator) maximize(l *Layer, values, rewards, after []float64, choices []int32) (changes int) {
	tie, slack := o.Tie, o.Slack
	for state, held := range choices {
		best, chosen := rewards[held]+after[l.Columns[held]], held
		bar := best + float64(tie*math.Abs(best)) + slack
		from, to := l.Starts[state], l.Starts[state+1]
		columns := l.Columns[from:to]
		for k, reward := range rewards[from:to][:len(columns)] {
			if value := reward + after[columns[k]]; value > bar {
				best, chosen, bar = value, from+int32(k), value+float64(tie*math.Abs(value))+slack
			}
		}
		if values[state] = best; chosen != held {
			choices[state] = chosen
			changes++
		}
	}
	return changes
}

// Among restricts the operator to the actions that tied for the best in the last backup of another.
// In a state whose value there passes keeps, only the current choice is left.
func (o *Operator) Among(other *Operator, choices Choices, keeps func(value float64) bool) *Operator {
	narrowed := *o
	narrowed.rewards = slices.Clone(o.rewards)
	for k, l := range o.Segment {
		if !l.IsDecision {
			continue
		}
		narrowed.rewards[k] = slices.Clone(o.rewards[k])
		for state, best := range other.values[k] {
			for entry := l.Starts[state]; entry < l.Starts[state+1]; entry++ {
				value := other.values[k+1][l.Columns[entry]]
				if entry != choices[k][state] && (keeps(best) || value < best-other.Tie*math.Abs(best)-other.Slack) {
					narrowed.rewards[k][entry] = math.Inf(-1)
				}
			}
		}
	}
	return &narrowed
}

// ActionValues has, by layer of a decision, the value of each entry in the last backup, plus an offset.
func (o *Operator) ActionValues(offset float64) [][]float64 {
	values := make([][]float64, len(o.Segment))
	for k, l := range o.Segment {
		for entry := 0; l.IsDecision && entry < len(l.Columns); entry++ {
			values[k] = append(values[k], o.rewards[k][entry]+o.values[k+1][l.Columns[entry]]+offset)
		}
	}
	return values
}

// Earns reports whether any reward is above zero.
func (o *Operator) Earns() bool {
	return slices.ContainsFunc(o.rewards, func(rewards []float64) bool { return len(rewards) > 0 && slices.Max(rewards) > 0 })
}

// CanRest marks the first states of a cycle from which some choices earn exactly nothing for ever.
func (o *Operator) CanRest(b *budget.Budget) []bool {
	rests := make([][]bool, len(o.Segment))
	for k, l := range o.Segment {
		rests[k] = slices.Repeat([]bool{true}, l.States())
	}
	for shrunk := true; shrunk; b.Spend(o.Work) {
		shrunk = false
		for k, l := range slices.Backward(o.Segment) {
			after := rests[(k+1)%len(rests)]
			for state, did := range slices.Backward(rests[k]) {
				from, to := l.Starts[state], l.Starts[state+1]
				if o.Fixed.IsSet(k) {
					from, to = o.Fixed[k][state], o.Fixed[k][state]+1
				}
				does := did && !l.IsDecision && o.rewards[k][state] == 0 && !slices.ContainsFunc(l.Columns[from:to], func(next int32) bool { return !after[next] })
				for entry := from; did && l.IsDecision && entry < to && !does; entry++ {
					does = o.rewards[k][entry] == 0 && after[l.Columns[entry]]
				}
				rests[k][state], shrunk = does, shrunk || did != does
			}
		}
	}
	return rests[0]
}

// Forward takes some weights on the first layer's states through a segment, and gives those after it.
func (s Segment) Forward(weights []float64, choices Choices) []float64 {
	for k, l := range s {
		weights = l.Forward(weights, choices[k])
	}
	return weights
}

// Forward takes some weights on a layer's states to the next layer. A decision takes the given entries.
func (l *Layer) Forward(weights []float64, entries []int32) []float64 {
	after := make([]float64, l.next.States())
	for state, weight := range weights {
		if l.IsDecision {
			after[l.Columns[entries[state]]] += weight
		} else if weight != 0 {
			columns, probabilities := l.Row(state)
			for at, to := range columns {
				after[to] += float64(weight * probabilities[at])
			}
		}
	}
	return after
}

// Rewards are those of the k-th layer, weighed.
func (o *Operator) Rewards(k int) []float64 { return o.rewards[k] }
