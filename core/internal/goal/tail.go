package goal

import (
	"math"

	"limid/core/internal/record"
	"limid/core/model"
	"limid/core/query"
)

// bestTail maximises the conditional value at risk, which is the most over thresholds η of η − E[(η − U)₊]/share
// (Rockafellar and Uryasev 2000). Each threshold is an ordinary diagram. The least shortfall rises with
// the threshold, and no faster than it, so each that is solved bounds the others.
func (c *call) bestTail(start *outcome) (outcome, error) {
	const stepsLeft = 6
	best := outcome{Claim: record.Claim{Value: math.Inf(-1)}}
	consider := func(found outcome) error {
		tail, err := c.tailOf(found.strategy, c.Solving.Left()/(4*stepsLeft), 0)
		if found.Claim = (record.Claim{Value: tail.Value, StandardError: tail.Error, Bound: best.Bound}); err == nil && found.Assured() > best.Assured() {
			best = found
		}
		return err
	}
	// No tail is above the mean.
	mean, err := c.maximize(c.base, c.weights, c.Options.Start, c.Solving.Left()/3, nil)
	if best.Bound = mean.Bound; err == nil {
		err = consider(mean)
	}
	if err == nil && start != nil {
		err = consider(*start)
	}
	t := c.newRunningTotal()
	if err == nil && (t == nil || !t.exact) {
		err = c.considerAverse(mean.strategy, mean.Value-best.Value, consider)
	}
	if err != nil || t == nil {
		return c.withFreshTail(best, err)
	}
	thresholds := distinct(t.totals)
	bounds, solved := make([]float64, len(thresholds)), make([]bool, len(thresholds))
	for k, threshold := range thresholds {
		bounds[k] = threshold - max(threshold-mean.Bound, 0)/c.risk.CVaR
	}
	for {
		next, open := -1, math.Inf(-1)
		for k, bound := range bounds {
			if bound > best.Assured()+record.Rounding(math.Abs(best.Value)+math.Abs(thresholds[k])) {
				if open = max(open, bound); !solved[k] && (next < 0 || bound > bounds[next]) {
					next = k
				}
			}
		}
		if t.exact {
			best.Bound = min(best.Bound, max(open, best.Value))
		}
		if c.report(best.Claim); next < 0 || c.ended() || best.Settled().Proven {
			return c.withFreshTail(best, nil)
		}
		l, threshold, shortfalls := t.clone(), thresholds[next], make([]float64, len(t.totals))
		for k, total := range t.totals {
			shortfalls[k] = min(total-threshold, 0)
		}
		found, err := c.maximize(l, only(l.addUtility(l.addCriterion(), t.parents, shortfalls)), best.strategy, c.Solving.Left()/stepsLeft, func(record.Claim) {})
		if solved[next] = true; err == nil {
			err = consider(found)
		}
		if c.Context.Err() != nil {
			continue
		} else if err != nil {
			return outcome{}, err
		}
		c.Solving.Spend(10 * int64(len(thresholds)))
		for k, other := range thresholds {
			bounds[k] = min(bounds[k], other-max(-found.Bound-max(threshold-other, 0), 0)/c.risk.CVaR)
		}
	}
}

// considerAverse tries the optima of exponential utility, which needs no running total, and so no rounding to a grid.
// The tolerances fall from the scale of the risk, which is how far the tail lies below the mean.
func (c *call) considerAverse(start model.Strategy, scale float64, consider func(outcome) error) error {
	const tries, fall, parts = 4, 4, 10
	for k := 0; k < tries && scale > 0 && !c.ended(); k, scale = k+1, scale/fall {
		e := c.newExponential(scale)
		found, err := c.maximize(e.lowering, only(e.criterion), start, c.Solving.Left()/parts, nil)
		if err == nil {
			err = consider(found)
		}
		if err != nil && c.Context.Err() == nil {
			return err
		}
		start = found.strategy
	}
	return nil
}

// withFreshTail values a simulated choice again.
func (c *call) withFreshTail(best outcome, err error) (outcome, error) {
	if err == nil && best.StandardError > 0 {
		var tail query.Estimate
		tail, err = c.tailOf(best.strategy, c.closingWork(), freshSeed)
		best.Value, best.StandardError = tail.Value, tail.Error
	}
	return best, err
}

func (c *call) tailOf(s model.Strategy, work int64, seed uint64) (query.Estimate, error) {
	risk, err := c.distributionOf(s, work, seed)
	return query.Estimate{Value: risk.Tail.Mean, Error: risk.Tail.StandardError}, err
}
