package mdp

import (
	"math"
	"slices"

	"limid/core/internal/budget"
	"limid/core/internal/kernel"
	"limid/core/internal/process"
	"limid/core/internal/record"
)

// solveFinite is backward induction. Once a step changes every state's value by the same amount, the
// choices have settled, and all earlier steps of the run follow in closed form.
func (p Problem) solveFinite(b *budget.Budget) Solution {
	s, maxError := p.backwardInduction(math.Inf(1), b)
	if maxError > record.Rounding(s.Value)/2 && b.Stopped() == "" {
		// The value is small beside those of some states, so the steps must agree more closely.
		s, maxError = p.backwardInduction(math.Abs(s.Value)-maxError, b)
	}
	if s.Bound = s.Value + maxError; maxError <= record.Rounding(s.Value)/2 {
		s.Bound, s.Proven = s.Value, true
		return s
	}
	const overtime = 50_000_000
	value, ownError := p.Following(s.Strategy).backwardInduction(math.Abs(s.Value)-maxError, b.Unstoppable().Capped(overtime))
	if s.Value = value.Value; ownError > record.Rounding(s.Value)/2 {
		s.StandardError = ownError
	}
	return s
}

// backwardInduction gives a value that is within maxError of both the optimum and the strategy's value. Unless the
// budget has stopped, that error is mere rounding, relative to size or to the states' values, whichever is less.
func (p Problem) backwardInduction(size float64, b *budget.Budget) (s Solution, maxError float64) {
	discount, isStationary := p.Discount()
	// The values of the states are those of values plus offset, which keeps their differences from drowning in their sum.
	values, offset, step := []float64{0}, 0.0, -1
	for _, run := range p.Fixed {
		step += run.Times
	}
	var after []float64
	room := max(b.Room(), 1<<24)
	for _, run := range slices.Backward(p.Fixed) {
		segment, factor := p.Segments[run.Segment], discount
		if run.Segment == 0 {
			factor = 1
		}
		choices, isNew := run.Choices.Completed(segment), true
		var o *process.Operator
		for left := run.Times; left > 0; isNew = false {
			if step--; isNew || !isStationary {
				o = segment.Operator(p.weightsAt(max(step, 0), discount), run.Choices)
				b.Spend(2 * o.Work)
			}
			after = scale(after, values, 0, factor)
			before, changes := o.Backup(after, choices)
			if p.valued != nil {
				p.valued(step, func() ActionValues { return ActionValues{Values: o.ActionValues(factor * offset)} })
			}
			stopped := !b.Spend(o.Work + 12*int64(len(before)))
			if isNew || changes > 0 {
				s.Strategy = append(s.Strategy, Run{run.Segment, 0, choices.Completed(segment)})
				room -= runBytes(segment)
			}
			times, gained := 1, float64((factor-1)*offset)
			offset, maxError = factor*offset, factor*maxError
			if left--; left > 0 && isStationary {
				low, high := kernel.Extremes(before, values)
				weight := geometricSum(discount, left)
				rest, spread := float64(weight*(gained+(low+high)/2)), float64(weight*(high-low)/2)
				if stopped || room < 0 || spread <= record.Rounding(min(max(size, 0), math.Abs(offset+rest)+magnitude(before)))/20 {
					offset, maxError, times, step, left = offset+rest, maxError+spread, 1+left, step-left, 0
				}
			}
			shift := centre(before)
			values, offset, o.Slack = scale(values, before, shift, 1), offset+shift, 1e-14*math.Abs(shift)
			s.Strategy[len(s.Strategy)-1].Times += times
		}
	}
	slices.Reverse(s.Strategy)
	s.Value = values[0] + offset
	return s, maxError
}

// geometricSum adds the powers of a discount from 1 to n.
func geometricSum(discount float64, n int) float64 {
	if discount == 1 {
		return float64(n)
	}
	return discount * -math.Expm1(float64(n)*math.Log1p(discount-1)) / (1 - discount)
}

// runBytes is about what one more run takes, with the policies that it becomes.
func runBytes(s process.Segment) (bytes float64) {
	for _, l := range s {
		if l.IsDecision {
			bytes += float64(500 + 12*l.States())
		}
	}
	return bytes
}
