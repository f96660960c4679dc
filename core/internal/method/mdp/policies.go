package mdp

import (
	"math"
	"slices"

	"limid/core/internal/budget"
	"limid/core/internal/kernel"
	"limid/core/internal/markov"
	"limid/core/internal/process"
)

// iteratePolicies is Howard's policy iteration, for any number of closed classes. A strategy that no choice improves is optimal.
//
// It goes on past a limit until every state has a finite value, and the bound is finite too.
func (e *endless) iteratePolicies() (best Solution, err error) {
	var canRest []bool
	if e.isTotal() {
		canRest = e.cycle.CanRest(e.budget)
	}
	tried, looksAhead := map[uint64]bool{}, true
	for b := e.budget.Unstoppable(); ; {
		before := e.budget.Total()
		v, failure := e.evaluate(b)
		if failure != nil && b.Stopped() != "" {
			return best, nil
		} else if failure != nil {
			return best, failure
		}
		best = e.solveOpening(v)
		err = e.loopOf(best.Strategy, v)
		best.Bound, tried[hashOf(e.choices)] = e.bound(best.Value, v), true
		// A state that can earn nothing for ever is worth at least 0, which a backup alone would not show.
		for state, can := range canRest {
			if can && v.gains != nil && v.gains[state] < 0 {
				v.gains[state], v.values[state] = 0, 0
			} else if can {
				v.values[state] = max(v.values[state], 0)
			}
		}
		if e.iterates {
			e.cycle.Slack = 2e-13 * magnitude(v.values)
		}
		// If improvement alone returns to earlier choices, the two differ only by rounding.
		ahead, changes := e.improve(e.Cycle-1, e.cycle, v, e.choices)
		if changes == 0 || !looksAhead && tried[hashOf(e.choices)] {
			best.Bound, best.Proven = best.Value, true
			return best, err
		}
		if looksAhead && v.gains == nil && !e.isTotal() {
			e.lookAhead(ahead.values, e.budget.Total()-before)
		}
		if tried[hashOf(e.choices)] {
			looksAhead, tried = false, map[uint64]bool{}
		}
		if !e.isTotal() || v.gains == nil && !math.IsInf(best.Bound, 1) {
			if b = e.budget; b.Stopped() != "" || e.Enough != nil && e.Enough(best.Claim) {
				return best, nil
			}
		} else if b = e.budget.Unstoppable(); e.budget.Stopped() == budget.Signal {
			return best, ErrUnsolved
		}
	}
}

// lookAhead goes on backing values up for as long as that changes the choices, within a few times the work of a valuation.
// Along a chain of states, an improvement would otherwise spread by one state for each valuation.
func (e *endless) lookAhead(values []float64, work int64) {
	const valuations = 4
	var after []float64
	for changes, left := 1, valuations*work; changes > 0 && left > 8*e.cycle.Work && e.budget.Spend(e.cycle.Work); left -= e.cycle.Work {
		after = scale(after, values, 0, e.discount)
		values, changes = e.cycle.Backup(after, e.choices)
	}
}

func hashOf(choices process.Choices) (hash uint64) {
	for _, entries := range choices {
		for _, entry := range entries {
			hash = kernel.Hash(hash, uint64(entry)+1)
		}
	}
	return hash
}

// evaluate solves the equations of the cycle under its current choices.
func (e *endless) evaluate(b *budget.Budget) (v valuation, err error) {
	chain, rewards := e.cycle.Follow(e.choices).Chain(e.discount)
	a := chain.Analyze(e.iterates, b)
	if v.analysis = a; a == nil {
		return v, ErrUnsolved
	}
	n := e.cycle.Segment[0].States()
	steps := stepsOf(n, chain)
	var ranks []float64
	for _, class := range a.Classes {
		gain, hasReward := a.PerCycle(class, rewards)/a.PerCycle(class, steps), slices.ContainsFunc(class, func(state int32) bool { return rewards[state] != 0 })
		v.classGains, v.hasReward = append(v.classGains, gain), append(v.hasReward, hasReward)
		switch {
		case e.Average:
			ranks = append(ranks, gain)
		case !hasReward:
			ranks = append(ranks, 0)
		case gain > 1e-12*magnitude(rewards):
			ranks = append(ranks, 1)
		default:
			ranks = append(ranks, -1)
		}
	}
	switch {
	case ranks == nil:
		// With a discount near 1 the values differ little, so they are found again with most of their size taken out.
		if !a.Iterates {
			v.offset = centre(a.Totals(rewards)[:n])
		}
		kernel.AddScaled(rewards, steps, -(1-e.discount)*v.offset)
	case e.Average:
		v.gains, v.offset = a.Absorbed(ranks)[:n], ranks[0]
		kernel.AddScaled(rewards[:n], v.gains, -1)
		if slices.Min(ranks) == slices.Max(ranks) {
			v.gains = nil
		}
	case slices.Contains(v.hasReward, true):
		v.gains = a.Absorbed(ranks)[:n]
	}
	for _, class := range a.Classes {
		rewards[class[0]] = 0
	}
	if v.values, e.iterates = a.Totals(rewards)[:n], a.Iterates; a.Failed {
		return v, ErrUnsolved
	}
	return v, nil
}

// stepsOf counts a step at each of the first n states of a chain, which are those of its first layer.
func stepsOf(n int, chain *markov.Chain) []float64 {
	return append(slices.Repeat([]float64{1}, n), make([]float64, chain.Rows()-n)...)
}

// bound is a value that no strategy exceeds, from the value and the valuation of one. For a total it may be infinite.
func (e *endless) bound(value float64, v valuation) float64 {
	if e.isTotal() && e.cycle.Earns() {
		return math.Inf(1)
	} else if e.isTotal() {
		return e.solveOpening(valuation{values: make([]float64, len(v.values))}).Value
	}
	before, _ := e.cycle.Backup(scale(nil, v.values, 0, e.discount), e.choices.Completed(e.cycle.Segment))
	_, high := kernel.Extremes(before, v.values)
	if e.budget.Spend(e.cycle.Work); e.Average {
		return max(high, value)
	}
	return value + float64(e.cycleWeight()*max(high/(1-e.discount)-v.offset, 0))
}

// entering has the probability of each state of the cycle's chain, as a strategy first comes to the cycle.
func (e *endless) entering(s Strategy, states int) []float64 {
	weights := []float64{1}
	for _, run := range s[:e.Cycle] {
		weights = e.Segments[run.Segment].Forward(weights, run.Choices)
	}
	return append(weights, make([]float64, states-len(weights))...)
}

// loopOf finds a closed class with rewards that a strategy reaches, if the total is asked for.
func (e *endless) loopOf(s Strategy, v valuation) error {
	if !e.isTotal() || v.gains == nil {
		return nil
	}
	visits := v.analysis.Visits(e.entering(s, v.analysis.Rows()))
	for k, class := range v.analysis.Classes {
		if v.hasReward[k] && visits[class[0]] != 0 {
			return e.loopIn(v, k)
		}
	}
	return nil
}

func (e *endless) loopIn(v valuation, class int) Loop {
	return Loop{int(slices.Min(v.analysis.Classes[class])), v.classGains[class]}
}
