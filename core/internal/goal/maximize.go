package goal

import (
	"context"
	"math"

	"limid/core/internal/budget"
	"limid/core/internal/diagram"
	"limid/core/internal/plan"
	"limid/core/internal/record"
	"limid/core/model"
	"limid/core/query"
)

// A program maximises the total utility of a lowered model within the constraints.
//
// Prices on the constraints give bounds, and the strategies on the hull. The best may lie inside it, where only a search finds and proves it.
type program struct {
	*call
	model *plan.Model
	// until is the work of the call at which the program ends.
	until  int64
	report func(record.Claim)

	// wide is set once a solve under prices has ended without a proof.
	wide   bool
	points []*point
	best   *point
	// bound is minus infinity once it is proven that no strategy meets the constraints.
	bound float64
}

// maximize takes some work, and a strategy to start from or nil. With no report, little of the work goes to the bound.
func (c *call) maximize(l *lowering, weights []float64, start model.Strategy, work int64, report func(record.Claim)) (outcome, error) {
	m, err := c.compile(l, weights)
	if err != nil {
		return outcome{}, err
	}
	if c.inequalities == nil {
		return c.maximizeFreely(m, start, work, report)
	}
	if report == nil {
		report = func(record.Claim) {}
	}
	p := &program{call: c, model: m, until: c.Solving.Spent() + work, report: report, bound: math.Inf(1)}
	if start != nil {
		if _, err = p.add(c.Completed(start), p.left()/10); err != nil {
			return outcome{}, err
		}
	}
	if err = p.run(); err != nil && (p.points == nil || c.Context.Err() == nil) {
		return outcome{}, err
	}
	return p.conclude()
}

func (c *call) maximizeFreely(m *plan.Model, start model.Strategy, work int64, report func(record.Claim)) (outcome, error) {
	o := c.step(work)
	if o.Start = start; report != nil {
		o.OnProgress = func(p query.Progress) {
			if math.IsNaN(p.ExpectedUtility) {
				p.ExpectedUtility = math.Inf(-1)
			}
			report(record.Claim{Value: p.ExpectedUtility, StandardError: p.StandardError, Bound: p.UpperBound})
		}
	}
	s, err := c.solve(m, o, report != nil)
	if err != nil {
		return outcome{}, err
	}
	return outcome{Claim: record.Claim{Value: s.ExpectedUtility, StandardError: s.StandardError, Bound: s.UpperBound, Proven: s.Status == query.Optimal}, strategy: s.Strategy}, nil
}

// left is all the call's work until a strategy meets the constraints, since without one there is no answer.
func (p *program) left() int64 {
	if p.best == nil {
		return p.Solving.Left()
	}
	return min(p.until-p.Solving.Spent(), p.Solving.Left())
}

func (p *program) claim() record.Claim {
	if p.best == nil {
		return record.Claim{Value: math.Inf(-1), Bound: p.bound}
	}
	return record.Claim{Value: p.best.objective.Value, StandardError: p.best.objective.Error, Bound: p.bound}.Settled()
}

func (p *program) done() bool {
	return p.claim().Proven || math.IsInf(p.bound, -1) || p.ended() || p.left() <= 0
}

func (p *program) add(s model.Strategy, work int64) (*point, error) {
	added, err := p.pointOf(p.model, s, work, 0)
	if err != nil {
		return nil, err
	}
	if p.points = append(p.points, added); added.feasible() && (p.best == nil || added.objective.Value > p.best.objective.Value) {
		p.best = added
		p.report(p.claim())
	}
	return added, nil
}

// run moves the prices for as long as they find new strategies. Where it cannot search after that, it goes on with more work for each.
func (p *program) run() error {
	const firstSolves, growth, mostPoints = 24, 2, 500
	work := min(p.left()/firstSolves, query.DefaultWork)
	w, searched, stop := objectiveOnly(len(p.inequalities)), false, p.stop
	for first, stalled, sought := true, false, false; first || !p.done() && len(p.points) < mostPoints; first = false {
		gained, proven, err := p.solveAt(w, min(work, p.left()), stalled)
		if err == nil && p.best == nil && !sought && !math.IsInf(p.bound, -1) && (!first || p.done()) {
			sought, err = true, p.seekFeasible(work)
		}
		if err != nil || p.done() {
			return err
		}
		if !first && (!gained || !searched && p.left() < firstSolves/2*work) {
			if err = p.cross(w, work); err == nil && !searched && !p.done() {
				searched, err = true, p.search(w)
			}
			if err != nil || proven && !gained {
				if !p.done() {
					// The prices are final, so it no longer matters that an earlier solve ran out of work.
					p.stop = stop
				}
				return err
			}
			if !gained {
				work = min(growth*work, budget.Unlimited)
			}
		}
		w, stalled = p.nextPrices(p.points), !gained && !stalled
	}
	return nil
}

// seekFeasible is for where prices have found no feasible strategy. They stop looking once a mixture of
// the points is feasible, and a solve may lack the work. So it tries constant actions, and then prices every limit at once.
func (p *program) seekFeasible(work int64) (err error) {
	// Without a feasible strategy there is no answer, so the first few are tried past any limit.
	const assured = 4
	scales, before := scalesOf(p.points), len(p.points)
	p.Drawn.ClimbConstants(func(s diagram.Strategy) (value float64, more bool) {
		var found *point
		if found, err = p.add(p.Completed(p.Named(p.Unconstrained(s))), work/4); p.IsOverLimit(err) {
			err = nil
			return math.Inf(-1), !p.done()
		} else if err != nil {
			return 0, false
		}
		return -found.violation(scales), p.best == nil && (!p.done() || len(p.points) < before+assured && p.Context.Err() == nil)
	})
	if err != nil || p.best != nil || p.done() || len(scales) == 1 {
		return err
	}
	w := prices{0}
	for _, scale := range scales {
		w = append(w, 1/max(scale, 1e-100))
	}
	_, _, err = p.solveAt(w, min(work, p.left()), false)
	return err
}

// solveAt maximises the Lagrangian, and reports whether that found more than the points so far are worth.
func (p *program) solveAt(w prices, work int64, wantsBound bool) (gained, proven bool, err error) {
	weights, constant := make([]float64, len(p.model.Criteria)), 0.0
	for k, criterion := range p.model.Criteria {
		weights[k] = w[0] * criterion.Weight
	}
	size, counts := 0.0, false
	for k, l := range p.inequalities {
		if l.count > 0 && p.wide && !wantsBound {
			weights[l.count], counts = weights[l.count]+float64(w[1+k]*l.sign*nearest(p.points).perEvent[k]), true
		} else {
			weights[l.criterion] += float64(w[1+k] * l.sign)
		}
		constant, size = constant+float64(w[1+k]*(l.rounding-l.sign*l.amount)), size+math.Abs(w[1+k]*l.amount)
	}
	m := p.model.Weighted(weights)
	o, before := p.step(work), w.best(p.points, anyPoint)
	if before != nil {
		o.Start = before.strategy
	}
	s, err := p.solve(m, o, wantsBound)
	if err != nil {
		return false, false, err
	}
	rounding := record.Rounding(size + math.Abs(s.UpperBound))
	if proven = s.Status == query.Optimal; counts {
		// It has solved another problem, which says nothing of this one's bound.
		proven = false
	} else if bound := s.UpperBound + constant; w[0] > 0 {
		p.bound = min(p.bound, bound+record.Rounding(size))
		p.report(p.claim())
	} else if bound < -rounding {
		p.bound = math.Inf(-1)
	}
	p.wide = p.wide || !proven
	found, err := p.add(s.Strategy, work/4)
	return err == nil && (before == nil || w.worth(found) > w.worth(before)+rounding), proven, err
}

// conclude values a simulated choice again, since it may have met the constraints by luck.
func (p *program) conclude() (outcome, error) {
	objective := objectiveOnly(len(p.inequalities))
	for tries := uint64(1); p.best != nil && p.best.simulated(); tries++ {
		fresh, err := p.pointOf(p.model, p.best.strategy, p.closingWork()/2, freshSeed+tries)
		if err != nil {
			return outcome{}, err
		}
		if *p.best = *fresh; fresh.feasible() {
			break
		}
		p.best = objective.best(p.points, (*point).feasible)
	}
	if p.best != nil {
		return outcome{p.claim(), p.best.strategy, p.best.amounts}, nil
	}
	if p.Context.Err() != nil {
		return outcome{}, context.Cause(p.Context)
	}
	return outcome{}, p.infeasible(math.IsInf(p.bound, -1), nearest(p.points).amounts)
}
