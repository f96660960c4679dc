// Package mdp solves a process whose decisions see its state, for a number of steps or for ever (Puterman 1994).
package mdp

import (
	"math"
	"slices"

	"limid/core/internal/budget"
	"limid/core/internal/kernel"
	"limid/core/internal/process"
	"limid/core/internal/record"
)

// A Strategy is the segments of a process in the order in which they come, each with its choices.
type Strategy []Run

// A Run is a segment that comes some times in a row with the same choices. In an endless process the last run has no end.
type Run struct {
	Segment, Times int
	Choices        process.Choices
}

// A Problem asks for the best choices in a process.
type Problem struct {
	*process.Process
	// Weights has that of each column of the rewards.
	Weights []float64
	// Average asks an endless process for the mean of a step in the long run.
	Average bool
	// Fixed has every run. The choices that it leaves open are to be found.
	Fixed Strategy
	// Enough, if set, is shown the best so far, and says whether to stop there.
	Enough func(record.Claim) bool

	// valued, if set, is shown the action values of each segment that is backed up, last to first.
	valued func(step int, values func() ActionValues)
}

// A Solution has all choices made.
type Solution struct {
	// Claim has a StandardError only where a limit has cut the valuation short. The value is then off by at most that.
	record.Claim
	Strategy Strategy
}

// Solve finds the optimum, or the best within the budget.
func (p Problem) Solve(b *budget.Budget) (Solution, error) {
	if p.Cycle > 0 && !p.Ends {
		return p.solveEndless(b)
	}
	return p.solveFinite(b), nil
}

// Following is the problem of valuing a strategy.
func (p Problem) Following(s Strategy) Problem {
	p.Fixed, p.Enough = s, nil
	return p
}

// Endless is a problem with a cycle as one that never leaves it. Without a discount it asks for the average.
func (p Problem) Endless() Problem {
	steps := *p.Process
	steps.Ends, steps.Segments = false, steps.Segments[:p.Cycle+1]
	p.Process, p.Fixed = &steps, p.Fixed[:p.Cycle+1]
	discount, _ := p.Discount()
	p.Average = discount == 1
	return p
}

// counts reports whether a column has a weight, and any reward in some segments.
func (p Problem) counts(column int, segments []process.Segment) bool {
	return p.Weights[column] != 0 && slices.ContainsFunc(segments, func(s process.Segment) bool {
		return slices.ContainsFunc(s, func(l *process.Layer) bool { return l.Rewards[column] != nil })
	})
}

// Recurring lists the columns that count in the cycle.
func (p Problem) Recurring() (columns []int) {
	for c := range p.Discounts {
		if p.Cycle > 0 && p.counts(c, p.Segments[p.Cycle:p.Cycle+1]) {
			columns = append(columns, c)
		}
	}
	return columns
}

// Discount is that of the values from one step to the one before: the mildest of any column. If the
// columns in the cycle all have it, the problem is stationary. Otherwise their weights differ by step.
func (p Problem) Discount() (discount float64, isStationary bool) {
	for c, own := range p.Discounts {
		if p.counts(c, p.Segments[1:]) {
			discount = max(discount, own)
		}
	}
	return discount, !slices.ContainsFunc(p.Recurring(), func(c int) bool { return p.Discounts[c] != discount })
}

// weightsAt are those at a step, whose values count in units of the discount to that power.
func (p Problem) weightsAt(step int, discount float64) []float64 {
	weights := slices.Clone(p.Weights)
	for c, own := range p.Discounts {
		if own < discount {
			weights[c] *= math.Pow(own/discount, float64(step))
		}
	}
	return weights
}

// Operators has that of each segment. The values of each count in units of the discount to the power of its step.
func (p Problem) Operators(discount float64) (operators []*process.Operator) {
	for s, segment := range p.Segments {
		operators = append(operators, segment.Operator(p.weightsAt(max(s-1, 0), discount), nil))
	}
	return operators
}

// Extremes are the least and the most that a segment could earn if it came at some step.
func (p Problem) Extremes(segment, step int) (least, most float64) {
	weights := slices.Clone(p.Weights)
	for c, discount := range p.Discounts {
		weights[c] *= math.Pow(discount, float64(step))
	}
	o := p.Segments[segment].Operator(weights, nil)
	for k := range o.Segment {
		low, high := kernel.Extremes(o.Rewards(k), nil)
		least, most = least+low, most+high
	}
	return least, most
}

// scale sets out to some values, less an offset, times a factor.
func scale(out, values []float64, offset, factor float64) []float64 {
	out = slices.Grow(out[:0], len(values))[:len(values)]
	for i, value := range values {
		out[i] = (value - offset) * factor
	}
	return out
}

// centre is the number nearest to zero within the range of some values. Taking it out costs none of them a digit.
func centre(values []float64) float64 {
	low, high := kernel.Extremes(values, nil)
	return min(max(0, low), high)
}

func magnitude(values []float64) float64 {
	low, high := kernel.Extremes(values, nil)
	return max(high, -low)
}
