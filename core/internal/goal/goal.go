// Package goal solves for what is no plain expectation: under constraints, and for measures of risk.
//
// Each is lowered to the same model with further hidden nodes and criteria, and asked of the solver as weighted sums.
// That comes before reduction, since both make observations matter that did not.
package goal

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"limid/core/internal/plan"
	"limid/core/internal/record"
	"limid/core/internal/solver"
	"limid/core/internal/subsolve"
	"limid/core/model"
	"limid/core/query"
)

// IsPlain reports whether the options ask for just the expected utility.
func IsPlain(o query.Options) bool { return len(o.Constraints) == 0 && o.Risk == nil }

// A call is one solve, whose steps share its limits.
type call struct {
	// The steps find the strategy, and the rest of the budget values it.
	subsolve.Series
	// enough ends the steps once the gap is within the tolerance.
	enough context.CancelCauseFunc
	risk   query.Risk
	// base is the model with the nodes that the constraints need, and weights are those that give its total utility.
	base         *lowering
	weights      []float64
	inequalities []inequality
	counted      query.Stats
	reported     record.Claim
	// stop is why the last step ended, where that is not for the call's own limits.
	stop query.Stop
}

var errEnough = errors.New("the gap is within the tolerance")

func checkRisk(risk query.Risk) error {
	if (risk.CVaR == 0) == (risk.Exponential == 0) || !(risk.CVaR >= 0 && risk.CVaR <= 1) || !(risk.Exponential >= 0) || math.IsInf(risk.Exponential, 1) {
		return solver.InvalidOption("risk", "risk needs either exponential, a tolerance above 0, or cvar, a share above 0 and at most 1 (risk).")
	}
	return nil
}

func begin(ctx context.Context, m *plan.Model, o query.Options) (*call, error) {
	c := &call{reported: record.Claim{Value: math.Inf(-1), Bound: math.Inf(1)}}
	constraints, risk := o.Constraints, o.Risk
	if o.Constraints, o.Risk = nil, nil; risk != nil {
		if err := checkRisk(*risk); err != nil {
			return nil, err
		}
		c.risk = *risk
	}
	if len(constraints) > 0 || c.risk.CVaR > 0 {
		o = subsolve.WithEffort(o, 3)
	}
	if m.IsEndless() {
		return nil, solver.InvalidOption("", `An endless model cannot take constraints or risk yet. Give "steps" a number.`)
	}
	var err error
	if c.Call, err = solver.Begin(ctx, m, o, solver.SolveMethods...); err != nil {
		return nil, err
	}
	c.Context, c.enough = context.WithCancelCause(ctx)
	c.Solving = c.Budget.Share(0.9)
	c.base, c.weights = newLowering(c.Model)
	c.inequalities, err = c.inequalitiesOf(constraints)
	return c, err
}

// An outcome is a strategy with what is known of its objective.
type outcome struct {
	record.Claim
	strategy model.Strategy
	// amounts has what each inequality is on.
	amounts []query.Estimate
}

// Solve is solver.Solve for any options.
func Solve(ctx context.Context, m *plan.Model, o query.Options) (*query.Solution, error) {
	if IsPlain(o) {
		return solver.Solve(ctx, m, o)
	} else if isRiskInTree(m, o) {
		return solveTree(ctx, m, nil, o)
	}
	c, err := begin(ctx, m, o)
	if err != nil {
		return nil, err
	}
	defer c.enough(nil)
	best, err := c.search()
	if err != nil {
		return nil, err
	}
	s := &query.Solution{StoppedBy: cmp.Or(query.Stop(c.Solving.Stopped()), c.stop, query.ByConvergence), Strategy: best.strategy, Recall: c.AppliedRecall(), Findings: c.Findings}
	if ctx.Err() != nil {
		s.StoppedBy = query.BySignal
	} else if c.Context.Err() != nil {
		s.StoppedBy = query.ByConvergence
	} else if s.StoppedBy == query.ByWork && o.WorkLimit == 0 && o.TimeLimit > 0 {
		// The steps' work was their share of the time.
		s.StoppedBy = query.ByTime
	}
	solver.Certify(s, best.Claim)
	objective := query.Estimate{Value: s.ExpectedUtility, Error: s.StandardError}
	if s.Evaluation, err = c.evaluate(c.Model, best.strategy, c.closingWork(), freshSeed); err != nil {
		return nil, err
	}
	if c.describe(&s.Evaluation, objective, best.amounts); o.Risk == nil {
		s.ExpectedUtility, s.StandardError = objective.Value, objective.Error
	}
	if m.IsOpening() {
		s.Strategy = c.Folded(s.Strategy)
	}
	s.Stats = c.counted
	s.Stats.Method, s.Stats.Work, s.Stats.Elapsed = c.Options.Method, c.Budget.Total(), c.Budget.Elapsed()
	s.Stats.PeakMemory = max(s.Stats.PeakMemory, c.Budget.Peak())
	return s, nil
}

// search keeps a start that meets the constraints, unless another strategy is better beyond the errors of both values.
func (c *call) search() (best outcome, err error) {
	var start *outcome
	if c.Options.Start != nil {
		given, feasible, err := c.outcomeOf(c.Completed(c.Options.Start), c.closingWork()/4)
		if err != nil {
			return best, err
		} else if feasible {
			start = &given
		}
	}
	switch {
	case c.risk.CVaR > 0:
		best, err = c.bestTail(start)
	case c.risk.Exponential > 0:
		best, err = c.bestEquivalent()
	default:
		best, err = c.maximize(c.base, c.weights, c.Options.Start, c.Solving.Left(), c.report)
	}
	if err == nil && start != nil && !best.Proven && best.Assured() < start.Value+record.Doubt*start.StandardError {
		start.Bound = best.Bound
		return *start, nil
	}
	return best, err
}

// outcomeOf values the objective and the constraints of a given strategy.
func (c *call) outcomeOf(s model.Strategy, work int64) (_ outcome, feasible bool, err error) {
	m, err := c.compile(c.base, c.weights)
	if err != nil {
		return outcome{}, false, err
	}
	p, err := c.pointOf(m, s, work, 0)
	if err != nil {
		return outcome{}, false, err
	}
	if c.risk.CVaR > 0 {
		p.objective, err = c.tailOf(s, work, 0)
	} else if c.risk.Exponential > 0 {
		p.objective, err = c.equivalentOf(s, work)
	}
	return outcome{record.Claim{Value: p.objective.Value, StandardError: p.objective.Error}, s, p.amounts}, p.feasible(), err
}

// Bound is solver.Bound for any options. Under a goal it takes a whole solve.
func Bound(ctx context.Context, m *plan.Model, o query.Options) (*query.Ceiling, error) {
	if IsPlain(o) {
		return solver.Bound(ctx, m, o)
	}
	if o.Method != "" && o.Method != query.Auto {
		return nil, solver.InvalidOption("method", `A bound under constraints or risk has only the method "auto" (method).`)
	}
	s, err := Solve(ctx, m, o)
	if err != nil {
		return nil, err
	}
	return solver.CeilingOf(s), nil
}

// Evaluate is solver.Evaluate for any options. It gives the value of each constraint, whether or not that is met.
func Evaluate(ctx context.Context, m *plan.Model, s model.Strategy, o query.Options) (*query.Evaluation, error) {
	if IsPlain(o) {
		return solver.Evaluate(ctx, m, s, o)
	} else if s != nil && isRiskInTree(m, o) {
		solution, err := solveTree(ctx, m, s, o)
		if err != nil {
			return nil, err
		}
		return &solution.Evaluation, nil
	}
	c, err := begin(ctx, m, o)
	if err != nil {
		return nil, err
	}
	defer c.enough(nil)
	s, work := c.Completed(s), min(c.Budget.Left()/3, query.DefaultWork)
	e, err := c.evaluate(c.Model, s, work, 0)
	if err != nil {
		return nil, err
	}
	given, _, err := c.outcomeOf(s, work)
	if err != nil {
		return nil, err
	}
	objective := query.Estimate{Value: given.Value, Error: given.StandardError}
	if c.Note(e.StoppedBy); slices.ContainsFunc(append(given.amounts, objective), func(x query.Estimate) bool { return x.Error > 0 }) {
		c.Note(cmp.Or(query.Stop(c.Budget.Stopped()), query.ByWork))
	}
	e.StoppedBy = cmp.Or(c.Stop, query.ByProof)
	c.describe(&e, objective, given.amounts)
	return &e, nil
}

func (c *call) describe(e *query.Evaluation, objective query.Estimate, amounts []query.Estimate) {
	if e.Details = cmp.Or(e.Details, &query.Details{}); c.risk != (query.Risk{}) {
		e.Details.Objective = &objective
	}
	for k, l := range c.inequalities {
		if l.constraint == len(e.Details.Constraints) {
			e.Details.Constraints = append(e.Details.Constraints, amounts[k])
		}
	}
}

// report passes on what improves on all that went before, and ends the steps once the gap is within the tolerance.
func (c *call) report(claim record.Claim) {
	if claim.Value <= c.reported.Value && claim.Bound >= c.reported.Bound {
		return
	}
	c.reported, _ = record.Merge(claim, c.reported)
	now := c.reported.Settled()
	if now.IsWithin(c.Options.Tolerance) {
		c.enough(errEnough)
	}
	if math.IsInf(now.Value, -1) {
		now.Value = math.NaN()
	}
	if c.Options.OnProgress != nil && !math.IsInf(now.Bound, 0) {
		c.Options.OnProgress(query.Progress{ExpectedUtility: now.Value, StandardError: now.StandardError, UpperBound: now.Bound, Elapsed: c.Budget.Elapsed()})
	}
}
