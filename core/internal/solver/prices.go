package solver

import (
	"cmp"
	"math"

	"limid/core/internal/diagram"
	"limid/core/internal/factor"
	"limid/core/internal/method/price"
	"limid/core/internal/record"
	"limid/core/internal/sample"
	"limid/core/internal/schedule"
	"limid/core/model"
	"limid/core/query"
)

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
