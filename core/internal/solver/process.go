package solver

import (
	"cmp"
	"context"
	"errors"
	"math"
	"strconv"

	"limid/core/internal/budget"
	"limid/core/internal/method/mdp"
	"limid/core/internal/plan"
	"limid/core/internal/process"
	"limid/core/internal/record"
	"limid/core/internal/schedule"
	"limid/core/model"
	"limid/core/query"
)

// WithProcess gives use the model's process, if it has one that suits a request. Otherwise it enters the call, for
// the methods that work on the whole diagram. It reports whether the call is done, by an answer or by an error.
//
// A process gets only a part of the work where the whole is there to fall back on, since it is slow to show that its states are too many.
func (c *Call) WithProcess(r plan.Request, use func(*plan.Process) error) (done bool, err error) {
	// Marginals alone need no weights.
	if err := c.RequireValues(); err != nil && !r.Traces {
		return true, err
	}
	return c.fallBack(c.tryProcess(r, use, c.building()), r, use)
}

func (c *Call) building() *budget.Budget {
	const buildingShare = 0.25
	if c.IsEndless() {
		return c.Budget.Unstoppable()
	}
	return c.Budget.Unstoppable().Capped(int64(buildingShare * query.DefaultWork))
}

func (c *Call) tryProcess(r plan.Request, use func(*plan.Process) error, b *budget.Budget) error {
	r.Findings = c.OwnFindings()
	p, err := c.Process(r, b)
	if err != nil {
		return err
	}
	defer p.Release(b)
	return c.explainProcess(p, use(p))
}

// fallBack is the rest of WithProcess, after a try that gave some error or none.
func (c *Call) fallBack(err error, r plan.Request, use func(*plan.Process) error) (done bool, _ error) {
	if err != nil && !c.IsEndless() {
		whole := c.Enter()
		if !isTooLarge(whole) {
			return whole != nil, whole
		}
		if errors.Is(err, process.ErrTooWide) {
			err = c.tryProcess(r, use, c.Budget.Unstoppable())
		}
		if _, isUnsuited := errors.AsType[plan.Unsuited](err); isUnsuited || errors.Is(err, process.ErrTooWide) {
			err = whole
		}
	}
	if unsuited, is := errors.AsType[plan.Unsuited](err); is {
		err = unsuited.Cause
	} else if errors.Is(err, process.ErrTooWide) {
		err = &model.Error{Code: model.TooLarge, Message: "The states that the endless model can reach do not fit in memory. Raise memoryLimit, or give it fewer states."}
	}
	return true, err
}

func (c *Call) explainProcess(p *plan.Process, err error) error {
	failure := &model.Error{Code: model.InvalidModel, Path: "steps"}
	loop, isLoop := errors.AsType[mdp.Loop](err)
	switch {
	case isLoop && p.Unseen != nil:
		return p.Unseen
	case isLoop:
		does := "gains and loses in turn"
		if gain := strconv.FormatFloat(math.Abs(loop.Gain), 'g', 4, 64); loop.Gain > 0 {
			does = "earns " + gain + " a step"
		} else if loop.Gain < 0 {
			does = "costs " + gain + " a step"
		}
		failure.Message = "The total has no limit: a loop through " + p.Describe(loop.State) + " " + does + ` for ever. Give the model a "discount", or set "average" to true (steps).`
	case errors.Is(err, mdp.ErrDiscounts):
		failure.Path, failure.Message = "criteria", `Under different discounts the best policy changes from step to step, so the model cannot be endless. Give the criteria one discount, or "steps" a number (criteria).`
	case errors.Is(err, mdp.ErrUnsolved):
		return &model.Error{Code: model.TooLarge, Message: "The equations of a strategy's value do not fit in memory. Raise memoryLimit, or give the model a lower discount."}
	default:
		return err
	}
	return failure
}

// solving is the budget of a process. Like exact messages, it may take several times the default work, since it ends in a proof.
func (c *Call) solving() *budget.Budget {
	if job := c.job(); job.Effort > 0 {
		return c.Budget.Capped(schedule.ExactEfforts * job.Effort)
	}
	return c.Budget
}

// ProblemOf asks for the model's own total in a process, given the choices of some runs.
func ProblemOf(p *plan.Process, fixed mdp.Strategy) mdp.Problem {
	return mdp.Problem{Process: p.Steps, Weights: p.Weights(-1), Average: p.Written.Average, Fixed: fixed}
}

// solveProcess reports whether its solution is the call's. Otherwise the call is entered for the methods
// that work on the whole diagram, and any solution is one for them to beat.
func (c *Call) solveProcess(ctx context.Context) (s *query.Solution, done bool, err error) {
	o := c.Options
	if o.Method != query.Auto && o.Method != query.Exact {
		if c.IsEndless() {
			return nil, false, InvalidOption("method", `The method "%s" cannot take an endless model. Use "auto" (method).`, string(o.Method))
		}
		return nil, false, c.Enter()
	}
	if err := c.RequireValues(); err != nil {
		return nil, false, err
	}
	shares, request := false, plan.Request{Fixed: o.Fixed, Other: o.Start}
	use := func(p *plan.Process) (err error) {
		s, shares, err = c.solveIn(p)
		return err
	}
	err = c.tryProcess(request, use, c.building())
	if unsuited, _ := errors.AsType[plan.Unsuited](err); unsuited.NeedsLoop {
		if looped, isFinal, failure := c.solveHidden(err); isFinal || c.IsEndless() {
			s, err = looped, failure
		} else {
			s = looped
		}
	}
	if done, err = c.fallBack(err, request, use); err != nil && ctx.Err() != nil {
		return nil, false, context.Cause(ctx)
	} else if err != nil || !done {
		return s, false, err
	}
	// A search of the whole diagram may improve a shared policy, or prove it, if there is work for some passes over that.
	const passWork = 100
	isOpen := shares && s.StoppedBy == query.ByConvergence && !c.isCloseEnough(s.ExpectedUtility, s.UpperBound)
	if goesOn := isOpen && passWork*c.WholeSize().Entries <= float64(cmp.Or(c.job().Effort, c.Budget.Left())) && c.Enter() == nil; !goesOn {
		return s, true, nil
	}
	c.Options.Start = c.Unfolded(s.Strategy)
	return s, false, nil
}

func (c *Call) isCloseEnough(value, bound float64) bool {
	return record.Claim{Value: value, Bound: bound}.IsWithin(c.Options.Tolerance)
}

// solveIn also reports whether any shared policy was open.
func (c *Call) solveIn(p *plan.Process) (s *query.Solution, shares bool, err error) {
	o, b, report := c.Options, c.solving(), c.job().Progress
	shared, err := p.OpenShared(o.Fixed, o.Start)
	if err != nil {
		return nil, false, err
	}
	fixed, err := p.Runs(o.Fixed)
	if err != nil {
		return nil, false, err
	}
	problem := ProblemOf(p, fixed)
	if shared == nil && (report != nil || o.Tolerance > 0) {
		problem.Enough = func(claim record.Claim) bool {
			if report != nil {
				report(claim)
			}
			return c.isCloseEnough(claim.Value, claim.Bound)
		}
	}
	best, err := problem.Solve(b)
	given := o.Fixed
	if err == nil && shared != nil {
		best, given, err = c.share(p, problem, best, shared, b)
	}
	if err != nil {
		return nil, false, err
	}
	s = &query.Solution{StoppedBy: cmp.Or(query.Stop(b.Stopped()), query.ByConvergence), Recall: c.AppliedRecall(), Findings: p.Findings}
	if s.Strategy, err = p.Named(best.Strategy, given); err != nil {
		return nil, false, err
	}
	if shared != nil {
		s.Strategy = p.SpreadOverSteps(s.Strategy, o.Fixed)
	}
	if o.Start != nil {
		start, err := p.Playing(c.Completed(o.Start))
		if err != nil {
			return nil, false, err
		}
		// A start whose total has no limit is no rival.
		if own, err := problem.Following(start).Solve(c.valuing()); err == nil && !best.Proven && own.Assured() > best.Assured() {
			best.Value, best.StandardError, best.Strategy, s.Strategy = own.Value, own.StandardError, start, c.Completed(o.Start)
		}
	}
	if Certify(s, best.Claim); report != nil {
		report(best.Claim)
	}
	s.Details, err = c.breakdownIn(p, best.Strategy)
	s.Stats = c.stats(schedule.Result{Width: p.Steps.Width(), Submodels: len(p.Steps.Segments)})
	return s, shared != nil, err
}

// share finds the best shared policies among those of the optimum where each step has its own, which bounds them all, and those of the endless optimum.
func (c *Call) share(p *plan.Process, problem mdp.Problem, unshared mdp.Solution, layers []int, b *budget.Budget) (best mdp.Solution, given model.Strategy, err error) {
	best.Value = math.Inf(-1)
	try := func(s mdp.Strategy, run int) error {
		shared, err := p.Sharing(s, run, layers, c.Options.Fixed)
		if err != nil {
			return err
		}
		runs, err := p.Runs(shared)
		if err != nil {
			return err
		}
		found, err := problem.Following(runs).Solve(c.valuing())
		if err == nil && found.Assured() > best.Assured() {
			best, given = found, shared
		}
		return err
	}
	const triesWork = query.DefaultWork / 4
	until := c.Budget.Total() + triesWork
	if !p.IsEndless() {
		if endless, failure := problem.Endless().Solve(b.Capped(triesWork / 2)); failure == nil {
			err = try(append(endless.Strategy, unshared.Strategy[len(unshared.Strategy)-1]), p.Steps.Cycle)
		}
	}
	for at, run := range unshared.Strategy {
		if run.Segment == p.Steps.Cycle && err == nil && (given == nil || b.Stopped() == "" && c.Budget.Total() < until) {
			err = try(unshared.Strategy, at)
		}
	}
	best.Bound, best.Proven = unshared.Bound, false
	return best, given, err
}

// valuing is the budget for the value of a strategy in hand, which no limit cuts short before it has had a fair try.
func (c *Call) valuing() *budget.Budget {
	const overtime = 50_000_000
	if b := c.solving(); b.Stopped() == "" && b.Left() > overtime {
		return b
	}
	return c.Budget.Unstoppable().Capped(overtime)
}

// evaluateProcess reports whether the call is done. Otherwise it is entered.
func (c *Call) evaluateProcess(s model.Strategy, withBreakdown bool) (e query.Evaluation, done bool, err error) {
	s = c.Completed(s)
	if _, isTiny := c.Ties(nil); c.IsEndless() && c.Groups != nil && (!isTiny || s.HasQuotas()) {
		e, err = c.evaluateToHorizon(s)
		return e, true, err
	}
	done, err = c.WithProcess(plan.Request{Fixed: s, IsValued: true}, func(p *plan.Process) error {
		if err := p.CheckRecall(); err != nil {
			return err
		}
		runs, err := p.Playing(s)
		if err != nil {
			return err
		}
		value, err := c.ValueIn(ProblemOf(p, runs))
		if e.ExpectedUtility, e.StandardError = value.Value, value.Error; err == nil && withBreakdown {
			e.Details, err = c.breakdownIn(p, runs)
		}
		e.StoppedBy = cmp.Or(c.Stop, query.ByProof)
		return err
	})
	if err != nil && c.IsEndless() && c.Groups != nil && c.Written.Discount != nil {
		e, err = c.evaluateToHorizon(s)
	}
	return e, done, err
}

// ValueIn values a problem whose choices are all fixed.
func (c *Call) ValueIn(problem mdp.Problem) (query.Estimate, error) {
	return c.valueWithin(problem, c.valuing())
}

func (c *Call) valueWithin(problem mdp.Problem, b *budget.Budget) (query.Estimate, error) {
	value, err := problem.Solve(b)
	if value.StandardError > 0 {
		c.Note(cmp.Or(query.Stop(b.Stopped()), query.ByMemory))
	}
	return query.Estimate{Value: value.Value, Error: value.StandardError}, err
}

func (c *Call) breakdownIn(p *plan.Process, runs mdp.Strategy) (_ *query.Details, err error) {
	if c.Criteria == nil {
		return nil, nil
	}
	details, problem := &query.Details{Criteria: map[string]query.Estimate{}}, ProblemOf(p, runs)
	for k := 0; k < len(c.Criteria) && err == nil; k++ {
		problem.Weights = p.Weights(k)
		details.Criteria[c.Criteria[k].Name], err = c.ValueIn(problem)
	}
	return details, err
}
