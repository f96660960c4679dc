package solver

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"

	"limid/core/internal/budget"
	"limid/core/internal/diagram"
	"limid/core/internal/method"
	"limid/core/internal/method/search"
	"limid/core/internal/plan"
	"limid/core/internal/record"
	"limid/core/internal/schedule"
	"limid/core/model"
	"limid/core/query"
)

// Solve finds a strategy, its expected utility and a bound on every other strategy's.
func Solve(ctx context.Context, m *plan.Model, o query.Options) (*query.Solution, error) {
	return solve(ctx, m, o, wish{usage: true})
}

// Optimize is Solve without the price and the use of each resource, which can take far longer than a small model's optimum.
func Optimize(ctx context.Context, m *plan.Model, o query.Options) (*query.Solution, error) {
	return solve(ctx, m, o, wish{})
}

// Worth is Solve without the strategy, which is often most of the work.
func Worth(ctx context.Context, m *plan.Model, o query.Options) (*query.Solution, error) {
	return solve(ctx, m, o, wish{valueOnly: true})
}

// Find is Solve with little of the work spent on the bound.
func Find(ctx context.Context, m *plan.Model, o query.Options) (*query.Solution, error) {
	return solve(ctx, m, o, wish{strategyFirst: true})
}

// A wish says which parts of a solution the caller needs.
type wish struct{ valueOnly, strategyFirst, usage bool }

func solve(ctx context.Context, m *plan.Model, o query.Options, w wish) (*query.Solution, error) {
	c, err := Open(ctx, m, o, SolveMethods...)
	if err != nil {
		return nil, err
	}
	if m.Groups != nil {
		return c.solveFleet(ctx, schedule.Best, w, func() (*query.Solution, error) { return c.solve(ctx, w.valueOnly, w.strategyFirst) })
	}
	return c.solve(ctx, w.valueOnly, w.strategyFirst)
}

func (c *Call) solve(ctx context.Context, valueOnly, strategyFirst bool) (*query.Solution, error) {
	m := c.Model
	s, done, err := c.solveProcess(ctx)
	if !done && err == nil {
		s, err = c.solveWhole(ctx, s, valueOnly, strategyFirst)
		if err == nil && m.IsOpening() {
			s.Strategy = c.Folded(s.Strategy)
		}
	} else if err == nil && !m.IsOpening() {
		s.Strategy = c.Unfolded(s.Strategy)
	}
	return s, err
}

// solveWhole works on the diagram with every step written out. It may take a solution to beat.
func (c *Call) solveWhole(ctx context.Context, rival *query.Solution, valueOnly, strategyFirst bool) (*query.Solution, error) {
	o := c.Options
	p, err := c.Fixing(o.Fixed, c.Budget)
	if err != nil {
		return nil, err
	}
	job, start := c.job(), record.Claim{Value: math.Inf(-1), Bound: math.Inf(1)}
	var inHand model.Strategy
	if rival != nil {
		start, inHand = record.Claim{Value: rival.ExpectedUtility, StandardError: rival.StandardError, Bound: rival.UpperBound}, rival.Strategy
	}
	valueOnly = valueOnly && o.Start == nil
	job.Goal, job.Method = goalOf(c.Options)
	job.ValueOnly, job.StrategyFirst = valueOnly, strategyFirst
	if report := job.Progress; report != nil {
		// A first strategy mostly comes within this work, and until then a caller who stops at the first report would get none.
		const quietWork = 3e7
		job.Progress = func(claim record.Claim) {
			if claim, _ = record.Merge(claim, start); !math.IsInf(claim.Value, -1) || c.Budget.Total() > quietWork {
				report(claim)
			}
		}
	}
	if o.Start != nil {
		given, strategy, err := c.valueOfStart(job)
		if err != nil {
			return nil, err
		}
		if job.Start = p.Unconstrained(strategy); given.Assured() >= start.Assured()-record.Rounding(start.Value) {
			given.Bound = start.Bound
			start, inHand = given, c.Completed(o.Start)
		}
	}
	in, err := p.Input(valueOnly, c.Budget)
	if err != nil {
		return nil, err
	}
	searching := c.Budget
	if !valueOnly {
		searching = c.beforeBreakdown()
	}
	result, err := schedule.Run(in, job, searching)
	if err != nil {
		return nil, c.explain(err)
	}
	claim, best := record.Merge(result.Claim, start)
	if math.IsInf(claim.Value, -1) {
		return nil, context.Cause(ctx)
	}
	solution := &query.Solution{StoppedBy: cmp.Or(query.Stop(result.Stop), query.ByConvergence), Recall: c.AppliedRecall(), Findings: c.Findings, Slice: result.Sliced}
	Certify(solution, claim)
	if best == 1 {
		solution.Strategy = inHand
	} else if !valueOnly {
		solution.Strategy = p.Named(result.Strategy)
	}
	if solution.Strategy != nil {
		solution.Details, err = c.Breakdown(solution.Strategy)
	}
	solution.Stats = c.stats(result)
	return solution, err
}

// valueOfStart has no bound.
func (c *Call) valueOfStart(job schedule.Job) (record.Claim, diagram.Strategy, error) {
	const startShare = 0.25
	d, strategy, err := c.Playing(c.Completed(c.Options.Start), c.Budget)
	if err == nil {
		err = c.CheckSharing(c.Completed(c.Options.Start))
	}
	if err != nil {
		return record.Claim{}, nil, err
	}
	value := schedule.Value(d, strategy, job.Sharing(startShare), c.Budget.Share(startShare))
	return record.Claim{Value: value.Mean, StandardError: value.StandardError, Bound: math.Inf(1)}, strategy, nil
}

// beforeBreakdown is the budget of a search, which leaves some for the values of the criteria.
func (c *Call) beforeBreakdown() *budget.Budget {
	if c.Criteria == nil {
		return c.Budget
	}
	return c.Budget.Share(0.9)
}

// Certify sets a solution's value, bound, gap and status. Nothing else does.
func Certify(s *query.Solution, claim record.Claim) {
	claim = claim.Settled()
	s.ExpectedUtility, s.StandardError = claim.Value, claim.StandardError
	s.UpperBound, s.Gap, s.Status = claim.Bound, claim.Bound-claim.Value, query.Feasible
	if claim.Proven {
		s.Status, s.StoppedBy = query.Optimal, query.ByProof
	}
}

func goalOf(o query.Options) (schedule.Goal, method.Method) {
	var climb search.Climb
	switch o.Method {
	case query.Auto:
		return schedule.Best, nil
	case query.Exact:
		return schedule.Proof, nil
	case query.Temporal:
		climb = func(c *search.Climber, _ *rand.Rand) { c.Temporal() }
	case query.Greedy:
		climb = func(c *search.Climber, _ *rand.Rand) { c.Greedy() }
	case query.Annealing:
		climb = func(c *search.Climber, _ *rand.Rand) {
			c.Anneal(search.Schedule{Odds: o.AnnealingOdds, Cycles: o.AnnealingCycles})
		}
	default:
		climb = func(c *search.Climber, random *rand.Rand) { c.Restart(o.Restarts, random) }
	}
	return schedule.Climb, climb
}
