package solver

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"limid/core/internal/diagram"
	"limid/core/internal/factor"
	"limid/core/internal/method/price"
	"limid/core/internal/plan"
	"limid/core/internal/record"
	"limid/core/internal/sample"
	"limid/core/internal/schedule"
	"limid/core/model"
	"limid/core/query"
)

// pricedShare is that of the work for prices, where the other methods can take the model too.
const pricedShare = 0.3

// solveFleet solves a model with resources by prices, and where its groups are small also as any other model. The goal is Best or Ceiling.
func (c *Call) solveFleet(ctx context.Context, goal schedule.Goal, w wish, asAnyOther func() (*query.Solution, error)) (*query.Solution, error) {
	const longNodes, fewResources = 20_000, 4
	suits, isTiny := c.Ties(c.Options.Fixed)
	isAuto := c.Options.Method == query.Auto
	switch {
	case !suits && !isAuto:
		return nil, c.TooManyShare(`The method "` + string(c.Options.Method) + `"`)
	case w.valueOnly && !isAuto, isTiny && !c.IsEndless() && (w.valueOnly || c.WholeSize().Nodes > longNodes):
		return asAnyOther()
	case isTiny && isAuto && (!w.usage || len(c.Source.Resources) <= fewResources) && c.seesState():
		return c.solveSmallFleet(ctx, w, asAnyOther)
	}
	// The other methods work on the joint states. With no end they are worth their share only for a few small parts.
	isSmall := isTiny || c.HasFewActions()
	if c.IsEndless() {
		isSmall = isTiny && c.HasFewActions()
	}
	isRival := suits && (isSmall || !isAuto)
	pricing := *c
	if isRival {
		pricing.Budget, pricing.Options.OnProgress = c.Budget.Share(pricedShare), nil
	}
	priced, usage, err := pricing.solveByPrices(goal, isRival, w.usage)
	s := priced
	if suits && err != nil || isRival && !(isAuto && (s.Status == query.Optimal || c.isCloseEnough(s.ExpectedUtility, s.UpperBound))) {
		unpriced := err
		if s, err = asAnyOther(); priced != nil && isAuto && err == nil {
			s = better(s, priced)
		} else if priced != nil && isAuto {
			s, err = priced, nil
			s.StoppedBy = cmp.Or(query.Stop(c.Budget.Stopped()), s.StoppedBy)
		} else if isTooLarge(err) && isTooLarge(unpriced) {
			// Prices come far nearer to fitting than the joint states do.
			err = unpriced
		}
	}
	if err != nil {
		return nil, err
	}
	if priced != nil && w.usage {
		s.Resources = usage(s.Strategy)
	}
	s.Stats.Work, s.Stats.PeakMemory, s.Stats.Elapsed = c.Budget.Total(), c.Budget.Peak(), c.Budget.Elapsed()
	return s, nil
}

func isTooLarge(err error) bool {
	failure, is := errors.AsType[*model.Error](err)
	return is && failure.Code == model.TooLarge
}

// seesState reports whether the model is a process whose open decisions see its state.
func (c *Call) seesState() bool {
	return c.RequireValues() == nil && c.tryProcess(plan.Request{Fixed: c.Options.Fixed, Other: c.Options.Start}, func(*plan.Process) error { return nil }, c.building()) == nil
}

// solveSmallFleet needs no prices: what one more unit of a resource gains is found by solving again.
func (c *Call) solveSmallFleet(ctx context.Context, w wish, asAnyOther func() (*query.Solution, error)) (*query.Solution, error) {
	const usageSteps = 200
	written := *c
	s, err := asAnyOther()
	if err != nil || !w.usage {
		return s, err
	}
	gains := map[string]float64{}
	for k := 0; k < len(written.Source.Resources) && c.Budget.Stopped() == ""; k++ {
		source := *written.Source
		source.Resources = slices.Clone(source.Resources)
		r := &source.Resources[k]
		if r.AtMost++; r.Expression != "" {
			r.Expression = "(" + r.Expression + ") + 1"
		}
		if more, err := written.variant(&source); err == nil {
			more.Options.OnProgress = nil
			if best, _, err := more.solveProcess(ctx); best != nil && err == nil {
				gains[r.Name] = max(best.ExpectedUtility-s.ExpectedUtility, 0)
			}
		}
	}
	played := &written
	if written.IsEndless() {
		source := *written.Source
		source.Steps, source.Average = written.Span()+usageSteps, false
		played, err = written.variant(&source)
	}
	if err == nil && played.Enter() == nil {
		s.Resources = played.usage(s.Strategy, gains)
	}
	s.Stats.Work, s.Stats.PeakMemory, s.Stats.Elapsed = c.Budget.Total(), c.Budget.Peak(), c.Budget.Elapsed()
	return s, nil
}

// better is the solution with the better value, under the lower bound. The first says why the call ended.
func better(s, rival *query.Solution) *query.Solution {
	claimOf := func(s *query.Solution) record.Claim {
		return record.Claim{Value: s.ExpectedUtility, StandardError: s.StandardError, Bound: s.UpperBound, Proven: s.Status == query.Optimal}
	}
	claim, best := record.Merge(claimOf(s), claimOf(rival))
	if best == 1 {
		s.Strategy, s.Details = rival.Strategy, rival.Details
	}
	Certify(s, claim)
	return s
}

// solveByPrices also gives a function for what a strategy uses.
func (c *Call) solveByPrices(goal schedule.Goal, hasRival, wantsWorths bool) (s *query.Solution, usage func(model.Strategy) map[string]query.Usage, err error) {
	written, fixed, given, tail := c.Model, c.Options.Fixed, c.Completed(c.Options.Start), tail{}
	if c.IsEndless() {
		c, tail, err = c.toHorizon()
	} else {
		err = c.Enter()
	}
	if err != nil {
		return nil, nil, err
	}
	p, err := c.Fixing(c.Options.Fixed, c.Budget)
	if err == nil {
		err = c.CheckOpenRecall(c.Budget)
	}
	if err != nil {
		return nil, nil, err
	}
	f := &price.Fleet{Allowed: p.OwnAllowed, WantsWorths: wantsWorths}
	if f.Diagram, f.Groups, err = p.Competing(); err != nil {
		return nil, nil, err
	}
	shares := f.SharesPolicies()
	if c.Recall == model.Full && !shares && !written.IsEndless() {
		f.Recalls = func(decision, _, v factor.Var) bool { return p.Sees(decision, v) }
	}
	job, start := c.job(), record.Claim{Value: math.Inf(-1), Bound: math.Inf(1)}
	if f.Played, job.Goal = f.Diagram, goal; hasRival {
		job = job.Sharing(pricedShare)
	}
	if report := job.Progress; report != nil {
		job.Progress = func(claim record.Claim) { report(tail.added(claim)) }
	}
	stationary := func(s model.Strategy, step int) model.Strategy {
		return c.Stationary(s, step, func(name string) bool { return fixed[name].Actions != nil || c.Findings.Evidence[name] != "" })
	}
	if shares || written.IsEndless() {
		f.Restrict = func(s diagram.Strategy) (all []diagram.Strategy) {
			// Naming gives the copies of a shared policy one table.
			named := []model.Strategy{p.Named(s)}
			if written.IsEndless() {
				// The first steps suit the state at the start, and those in the middle the long run.
				even := c.undiscounted(named[0])
				named = []model.Strategy{stationary(even, c.Written.Steps/2), stationary(even, 2)}
			}
			for _, each := range named {
				if _, own, err := c.Playing(each, c.Budget); err == nil {
					all = append(all, own)
					c.Budget.Spend(10_000 * int64(len(own)))
				}
			}
			return all
		}
	}
	if c.Options.Start != nil && goal == schedule.Best {
		if start, _, err = c.valueOfStart(job); err != nil {
			return nil, nil, err
		}
	}
	result, prices := schedule.RunFleet(f, job, c.beforeBreakdown())
	claim, best := record.Merge(result.Claim, start)
	s = &query.Solution{StoppedBy: cmp.Or(query.Stop(result.Stop), query.ByConvergence), Recall: c.AppliedRecall(), Findings: c.Findings}
	if Certify(s, tail.added(claim)); goal == schedule.Best {
		switch {
		case best == 1 && written.IsEndless():
			s.Strategy = given
		case best == 1:
			s.Strategy = c.Completed(c.Options.Start)
		case written.IsEndless():
			s.Strategy = stationary(p.Named(result.Strategy), c.Written.Steps-1)
		default:
			s.Strategy = p.Named(result.Strategy)
		}
		if s.Details, err = c.Breakdown(s.Strategy); err != nil {
			return nil, nil, err
		} else if written.IsOpening() && !written.IsEndless() {
			s.Strategy = c.Folded(s.Strategy)
		}
	}
	s.Stats = c.stats(result)
	return s, func(s model.Strategy) map[string]query.Usage { return c.usage(s, prices) }, nil
}

// usage adds to the prices each resource's mean use in some runs.
func (c *Call) usage(s model.Strategy, prices map[string]float64) map[string]query.Usage {
	const mostRuns, mostWork = 1 << 14, 30_000_000
	usage, steps := map[string]query.Usage{}, map[string]float64{}
	for _, r := range c.Source.Resources {
		usage[r.Name] = query.Usage{Price: prices[r.Name]}
	}
	b := c.Budget.Unstoppable().Capped(mostWork)
	d, strategy, err := c.Playing(s, b)
	if err != nil {
		return nil
	}
	shares := sample.Shares(d, strategy, mostRuns, c.Options.Seed, b)
	for _, g := range c.Groups {
		for _, name := range g.Names {
			steps[name]++
		}
	}
	for _, g := range c.Groups {
		for k, i := range g.Members {
			own := make([]float64, len(c.Nodes[i].States))
			if action, known := c.Known[c.Var(i)]; known {
				own[action] = 1
			} else {
				own = shares[d.At(c.Var(i))]
			}
			for r, amounts := range g.Uses[k] {
				for action, amount := range amounts {
					name := g.Names[r]
					usage[name] = query.Usage{Price: prices[name], Used: usage[name].Used + amount*own[action]/steps[name]}
				}
			}
		}
	}
	return usage
}
