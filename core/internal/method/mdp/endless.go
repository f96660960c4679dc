package mdp

import (
	"errors"
	"math"
	"slices"

	"limid/core/internal/budget"
	"limid/core/internal/kernel"
	"limid/core/internal/markov"
	"limid/core/internal/process"
	"limid/core/internal/record"
)

// A Loop is the error for a total that has no limit. It names a recurrent state of the cycle's first layer.
type Loop struct {
	State int
	// Gain is the mean of a step there.
	Gain float64
}

func (Loop) Error() string { return "the total has no limit" }

// The other failures of an endless problem.
var (
	ErrDiscounts = errors.New("the best choices would differ by step, since the discounts differ")
	ErrUnsolved  = errors.New("the equations of a strategy's value could not be solved")
)

// An endless problem under way has the choices of its cycle, which it improves.
type endless struct {
	Problem
	budget   *budget.Budget
	discount float64
	cycle    *process.Operator
	choices  process.Choices
	// iterates is set once elimination has proved too costly.
	iterates bool
}

func (p Problem) newEndless(b *budget.Budget) *endless {
	e, fixed := &endless{Problem: p, budget: b}, p.Fixed[p.Cycle].Choices
	e.discount, _ = p.Discount()
	if p.Average {
		e.discount = 1
	}
	e.cycle, e.choices = p.Segments[p.Cycle].Operator(p.weightsAt(p.Cycle-1, e.discount), fixed), fixed.Completed(p.Segments[p.Cycle])
	// The loss from a near tie recurs at every step, so a longer horizon needs a tighter tolerance.
	e.cycle.Tie = min(max(1e-12*(1-e.discount), 4e-15), e.cycle.Tie)
	return e
}

// isTotal reports whether all steps count in full, so that the process must come to rest.
func (e *endless) isTotal() bool { return e.discount == 1 && !e.Average }

// solveEndless tries modified policy iteration, which ends soon where the chain mixes fast. Policy iteration goes on from there.
func (p Problem) solveEndless(b *budget.Budget) (Solution, error) {
	e := p.newEndless(b)
	if _, isStationary := p.Discount(); !isStationary {
		return e.solveByColumn()
	}
	if e.isTotal() {
		e.iterateValues()
	} else if s := e.iterateModified(); s.Proven {
		return s, nil
	}
	s, err := e.iteratePolicies()
	if err != nil || s.Proven {
		return s, err
	}
	// It was cut short, so the early steps may have found better choices than the cycle. They must follow the same policy.
	alike := slices.Clone(s.Strategy)
	for at := range alike[:p.Cycle] {
		alike[at].Choices = slices.Clone(alike[at].Choices)
		for k, entries := range p.CompletedLikeCycle(at, p.Fixed[at].Choices, s.Strategy[p.Cycle].Choices) {
			if p.InCycle(p.Segments[at][k]) >= 0 {
				alike[at].Choices[k] = entries
			}
		}
	}
	own, err := p.Following(alike).Solve(b.Unstoppable())
	s.Value, s.Strategy = own.Value, alike
	return s, err
}

// A valuation is what the cycle's first states are worth.
type valuation struct {
	// With a discount, a state is worth its value plus the offset. For the average, the offset is the gain and the values are the bias.
	values []float64
	offset float64
	// gains, if set, has the gain of each state, where those differ. For a total it only tells the states
	// that come to rest, with 0, from those that may earn for ever, above it, or never come to rest, below it.
	gains []float64

	analysis *markov.Analysis
	// classGains has the mean of a step in each closed class, and hasReward marks those in which any reward is not 0.
	classGains []float64
	hasReward  []bool
}

// improve backs a valuation up through the segment of a step. Where gains differ, they come first (Howard 1960).
func (e *endless) improve(step int, whole *process.Operator, after valuation, choices process.Choices) (before valuation, changes int) {
	o, factor := whole, e.discount
	if step < 0 {
		factor = 1
	}
	var byGain *process.Operator
	if after.gains != nil {
		byGain = o.Operator(nil, o.Fixed)
		if byGain.Tie = 1e-12; e.Average {
			byGain.Slack = byGain.Tie * magnitude(after.gains)
		}
		before.gains, changes = byGain.Backup(after.gains, choices)
		o = o.Among(byGain, choices, func(gain float64) bool { return e.isTotal() && gain != 0 })
		e.budget.Spend(4 * o.Work)
	}
	values, more := o.Backup(scale(nil, after.values, 0, factor), choices)
	before.values, before.offset = values, factor*after.offset
	if e.budget.Spend(o.Work); e.valued != nil {
		e.valued(step, func() ActionValues { return e.actionValues(whole, byGain, before.offset) })
	}
	return before, changes + more
}

// solveOpening finds the best choices before the cycle, and with them the value of the whole.
func (e *endless) solveOpening(v valuation) Solution {
	s := Solution{Strategy: slices.Clone(e.Fixed)}
	s.Strategy[e.Cycle].Choices = e.choices.Completed(e.cycle.Segment)
	for at, run := range slices.Backward(e.Fixed[:e.Cycle]) {
		// Where actions tie, an early step does as the later ones do.
		o := e.Segments[at].Operator(e.weightsAt(max(at-1, 0), e.discount), run.Choices)
		s.Strategy[at].Choices, o.Slack = e.CompletedLikeCycle(at, run.Choices, e.choices), e.cycle.Slack
		v, _ = e.improve(at-1, o, v, s.Strategy[at].Choices)
	}
	switch {
	case !e.Average:
		s.Value = v.values[0] + v.offset
	case v.gains != nil:
		s.Value = v.gains[0]
	default:
		s.Value = v.offset
	}
	return s
}

// cycleWeight is how much a constant in the cycle's values adds to the value of the whole.
func (e *endless) cycleWeight() float64 { return math.Pow(e.discount, float64(e.Cycle-1)) }

// iterateModified is modified policy iteration. It ends in a proof once a backup changes all values by
// the same amount, up to rounding (MacQueen 1966). It gives up where the differences shrink slowly.
func (e *endless) iterateModified() (s Solution) {
	const mostBackups = 30
	horizon := 1.0
	if !e.Average {
		horizon = e.discount / (1 - e.discount)
	}
	n := e.cycle.Segment[0].States()
	values, after := make([]float64, n), make([]float64, n)
	for range mostBackups {
		before, changes := e.cycle.Backup(scale(after, values, 0, e.discount), e.choices)
		low, high := kernel.Extremes(before, values)
		size, offset := magnitude(before), horizon*(low+high)/2
		// A span within enough proves a value of the given size.
		enough := func(value float64) float64 {
			return record.Rounding(value)/(horizon*e.cycleWeight()+1e-300) - 1e-15*size
		}
		goal := enough(math.Abs(offset) + size)
		if high-low <= goal {
			s = e.solveOpening(valuation{values: before, offset: offset})
			if goal = enough(s.Value); high-low <= goal {
				s.Bound, s.Proven = s.Value, true
				return s
			}
		}
		if !e.budget.Spend(e.cycle.Work+10*int64(n)) || goal <= 0 {
			break
		}
		// The fewer choices change, the more a close valuation is worth.
		share := float64(changes) / float64(n)
		if values = e.sweep(scale(values, before, 0, 1), high-low, max(goal/2, (high-low)*min(share*share, 0.2))); values == nil {
			break
		}
	}
	return Solution{}
}

// sweep follows the current choices until the span of a sweep's changes has fallen to a goal. It gives nil where that is slow.
func (e *endless) sweep(values []float64, span, goal float64) []float64 {
	const mostSweeps, mostInARow = 300, 12
	following, after := e.cycle.Follow(e.choices), make([]float64, len(values))
	for sweeps, done := 2, 0; ; {
		before := values
		for k := range sweeps {
			if k == sweeps-1 {
				copy(values, before)
			}
			before = following.Apply(scale(after, before, before[0], e.discount))
		}
		low, high := kernel.Extremes(before, values)
		values, done = scale(values, before, before[0], 1), done+sweeps
		if !e.budget.Spend(int64(sweeps) * (following.Work + 2*int64(len(values)))) {
			return nil
		} else if high-low <= goal {
			return values
		}
		needed := math.Log(goal/(high-low)) / math.Log((high-low)/span) * float64(sweeps)
		if done > mostInARow && !(needed > 0 && needed < float64(mostSweeps-done)) {
			return nil
		}
		if span, sweeps = high-low, 4; needed > 0 {
			sweeps = int(min(math.Ceil(needed), mostInARow))
		}
	}
}

// iterateValues is value iteration for as long as it changes the choices. It keeps policy iteration
// for a total from starting at a strategy that takes very long to come to rest.
func (e *endless) iterateValues() {
	values := make([]float64, e.cycle.Segment[0].States())
	for sweep, lastChange := 0, 0; sweep < len(values) && sweep < 8+lastChange*5/4 && e.budget.Spend(e.cycle.Work); sweep++ {
		before, changes := e.cycle.Backup(values, e.choices)
		if copy(values, before); changes > 0 {
			lastChange = sweep
		}
	}
}

// solveByColumn values each column of the rewards by itself, at its own discount. The cycle must have no open choice.
func (e *endless) solveByColumn() (Solution, error) {
	for k, l := range e.cycle.Segment {
		if l.IsDecision && !e.cycle.Fixed.IsSet(k) {
			return Solution{}, ErrDiscounts
		}
	}
	sum, weights := make([]float64, e.cycle.Segment[0].States()), e.weightsAt(e.Cycle-1, e.discount)
	var alone []*endless
	var valuations []valuation
	for _, c := range e.Recurring() {
		p := e.Problem
		p.Weights = make([]float64, len(weights))
		p.Weights[c] = 1
		own := p.newEndless(e.budget)
		v, err := own.evaluate(e.budget.Unstoppable())
		if err != nil {
			return Solution{}, err
		}
		kernel.AddScaled(sum, scale(nil, v.values, -v.offset, 1), weights[c])
		alone, valuations = append(alone, own), append(valuations, v)
	}
	e.improve(e.Cycle-1, e.cycle, valuation{values: sum}, e.choices)
	s := e.solveOpening(valuation{values: sum})
	s.Bound, s.Proven = s.Value, true
	for k, own := range alone {
		// A strategy that comes to rest might then have been passed over, so any loop is refused.
		if loop := slices.Index(valuations[k].hasReward, true); own.isTotal() && loop >= 0 {
			return s, own.loopIn(valuations[k], loop)
		}
	}
	return s, nil
}
