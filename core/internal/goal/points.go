package goal

import (
	"math"
	"slices"

	"limid/core/internal/game"
	"limid/core/internal/plan"
	"limid/core/model"
	"limid/core/query"
)

// A point is a strategy with its objective, and with its amount and slack under each inequality.
type point struct {
	strategy  model.Strategy
	objective query.Estimate
	amounts   []query.Estimate
	slacks    []float64
	// perEvent has the probability of a union over the expected number of its events.
	perEvent []float64
}

// pointOf values a strategy in a lowered model, whose total utility is the objective.
func (c *call) pointOf(m *plan.Model, s model.Strategy, work int64, seed uint64) (*point, error) {
	e, err := c.evaluate(m, s, work, seed)
	if err != nil {
		return nil, err
	}
	p := &point{strategy: s, objective: query.Estimate{Value: e.ExpectedUtility, Error: e.StandardError}}
	for _, l := range c.inequalities {
		amount := e.Details.Criteria[m.Criteria[l.criterion].Name]
		p.amounts, p.slacks = append(p.amounts, amount), append(p.slacks, l.slack(amount))
		p.perEvent = append(p.perEvent, min(max(amount.Value, 1e-300)/max(e.Details.Criteria[m.Criteria[l.count].Name].Value, 1e-300), 1))
	}
	return p, nil
}

func (p *point) feasible() bool {
	return !slices.ContainsFunc(p.slacks, func(s float64) bool { return s < 0 })
}

func (p *point) simulated() bool {
	return p.objective.Error > 0 || slices.ContainsFunc(p.amounts, func(e query.Estimate) bool { return e.Error > 0 })
}

// prices weigh the objective, by 1 or 0, and then each slack.
type prices []float64

func objectiveOnly(limits int) prices { return append(prices{1}, make([]float64, limits)...) }

// worth is the Lagrangian.
func (w prices) worth(p *point) float64 {
	sum := w[0] * p.objective.Value
	for k, slack := range p.slacks {
		sum += float64(w[1+k] * slack)
	}
	return sum
}

// best is the first point that is worth most, among those that pass a test.
func (w prices) best(points []*point, passes func(*point) bool) (best *point) {
	for _, p := range points {
		if passes(p) && (best == nil || w.worth(p) > w.worth(best)) {
			best = p
		}
	}
	return best
}

func anyPoint(*point) bool { return true }

// scalesOf has the size of each inequality's slacks, which makes them comparable.
func scalesOf(points []*point) []float64 {
	scales := slices.Repeat([]float64{math.SmallestNonzeroFloat64}, len(points[0].slacks))
	for _, p := range points {
		for k, slack := range p.slacks {
			scales[k] = max(scales[k], math.Abs(slack))
		}
	}
	return scales
}

// violation adds up by how much the point misses each limit, in the given scales.
func (p *point) violation(scales []float64) (sum float64) {
	for k, slack := range p.slacks {
		sum += max(-slack, 0) / scales[k]
	}
	return sum
}

// nearest is the point that misses the constraints least, or of those that meet them the one with least to spare.
func nearest(points []*point) (best *point) {
	scales, least := scalesOf(points), math.Inf(1)
	for _, p := range points {
		missed, spare := p.violation(scales), 0.0
		for k, slack := range p.slacks {
			spare += slack / scales[k]
		}
		if missed == 0 {
			missed = spare - float64(len(scales))
		}
		if missed < least {
			best, least = p, missed
		}
	}
	return best
}

// nextPrices are those at which the best of the points is worth least (Kelley 1960). Where no
// mixture of the points meets the constraints, they show that, and leave the objective out.
func (c *call) nextPrices(points []*point) prices {
	slackScales := scalesOf(points)
	// against gives the weights under which the points do worst beside an objective, which counts if its scale is finite.
	against := func(objective, scale float64) prices {
		scales, payoffs := append([]float64{scale}, slackScales...), make([][]float64, 1+len(slackScales))
		for _, p := range points {
			payoffs[0] = append(payoffs[0], (objective-p.objective.Value)/scale)
			for k, slack := range p.slacks {
				payoffs[1+k] = append(payoffs[1+k], -slack/scales[1+k])
			}
		}
		if math.IsInf(scale, 1) {
			payoffs[0] = slices.Repeat([]float64{-1}, len(points))
		}
		w, _ := game.Solve(payoffs, c.Solving.Unstoppable())
		for k := range w {
			if w[k] > 0 {
				w[k] /= max(scales[k], 1e-100)
			}
		}
		return w
	}
	if w := against(0, math.Inf(1)); w.worth(w.best(points, anyPoint)) < 0 {
		return w
	}
	// Dinkelbach's (1967) iteration brings the objective down to the best mixture's.
	best := objectiveOnly(len(slackScales))
	top, scale := best.worth(best.best(points, anyPoint)), 0.0
	for _, p := range points {
		scale = max(scale, top-p.objective.Value)
	}
	for range 50 {
		w := against(top, max(scale, 1e-100))
		if !(w[0]*scale > 1e-9) {
			break
		}
		for k := range slices.Backward(w) {
			w[k] /= w[0]
		}
		worth := w.worth(w.best(points, anyPoint))
		if !(worth < top-1e-13*scale) {
			break
		}
		best, top = w, worth
	}
	return best
}
