package solver

import (
	"cmp"
	"math"

	"limid/core/internal/budget"
	"limid/core/internal/chain"
	"limid/core/internal/method/belief"
	"limid/core/internal/method/mdp"
	"limid/core/internal/method/team"
	"limid/core/internal/plan"
	"limid/core/internal/process"
	"limid/core/internal/record"
	"limid/core/internal/schedule"
	"limid/core/model"
	"limid/core/query"
)

// loopBuildingShare is that of the work for building a loop, where another method can take the model too.
const loopBuildingShare = 0.15

// solveHidden solves a model with steps whose decisions do not see its state, as a loop. It takes the error that says so,
// for an endless model with no discount. Unless the model is endless, it may give no solution, or one that is not final.
func (c *Call) solveHidden(undiscounted error) (s *query.Solution, isFinal bool, err error) {
	o, request, before := c.Options, plan.Request{Fixed: c.Options.Fixed, HasHiddenState: true}, c.Budget.Spent()
	switch {
	case c.Written.Average:
		err = undiscounted
	case c.Recall == "":
		err = &model.Error{Code: model.InvalidModel, Path: "recall", Message: `The decisions do not see all of the state, so it matters what they remember. Set "recall" to "full" or "limited" (recall).`}
	case o.Method == query.Exact:
		err = InvalidOption("method", `The method "exact" might never end on an endless model with hidden state. Use "auto", with a tolerance or a limit (method).`)
	case c.IsEndless():
		building := c.building()
		if c.Groups != nil {
			// Prices have given an answer, and the joint states of hidden parts soon grow too many.
			building = c.effort(loopBuildingShare)
		}
		err = c.tryProcess(request, func(p *plan.Process) (err error) {
			s, err = c.solveEndless(p, undiscounted, building)
			return err
		}, building)
	case c.Written.Steps >= leastLongSteps || o.MaxNodes > 0 && c.Written.Steps > model.LeastSpan:
		s, isFinal = c.solveLong(request)
		c.looping = c.Budget.Spent() - before
	}
	if s == nil || !isFinal && !c.IsEndless() {
		return s, false, err
	}
	if o.Start != nil {
		start, err := c.Value(o.Start)
		if err != nil {
			return nil, true, err
		}
		claim := record.Claim{Value: start.ExpectedUtility, StandardError: start.StandardError, Bound: s.UpperBound}
		if s.Status != query.Optimal && claim.Assured() > s.ExpectedUtility {
			s.Strategy = c.Completed(o.Start)
			Certify(s, claim)
		}
	}
	s.Details, err = c.Breakdown(s.Strategy)
	s.Stats = c.stats(schedule.Result{Width: s.Stats.Width, Submodels: 1})
	return s, true, err
}

// recurringDiscount is the mildest of those that count in the cycle, and says whether all are the same.
func recurringDiscount(problem mdp.Problem) (discount float64, isStationary bool) {
	least := 1.0
	for _, column := range problem.Recurring() {
		discount, least = max(discount, problem.Discounts[column]), min(least, problem.Discounts[column])
	}
	return discount, discount <= least
}

// leastDiscount stands in for 0, so that every action still leads somewhere.
const leastDiscount = 1e-100

func (c *Call) solveEndless(p *plan.Process, undiscounted error, building *budget.Budget) (*query.Solution, error) {
	problem := ProblemOf(p, nil)
	discount, isStationary := recurringDiscount(problem)
	if !isStationary {
		return nil, mdp.ErrDiscounts
	} else if discount == 1 {
		return nil, undiscounted
	} else if problem.Recurring() == nil {
		// The cycle earns nothing, so any discount will do that is no stronger than those of the first steps.
		discount, _ = problem.Discount()
		discount = min(discount, 1-1e-9)
	}
	l, err := p.Loop(problem.Operators(discount), max(discount, leastDiscount), building)
	if err != nil {
		return nil, err
	}
	report := c.job().Progress
	return c.solveLoop(p, l, c.effort(1), func(claim record.Claim) bool {
		if report != nil {
			report(claim)
		}
		return c.isCloseEnough(claim.Value, claim.Bound)
	}), nil
}

// effort is the budget of a search that would not end by itself, as a share of what is left.
func (c *Call) effort(share float64) *budget.Budget {
	if effort := c.job().Effort; effort > 0 {
		return c.Budget.Capped(int64(share * float64(effort-c.Budget.Spent())))
	} else if share < 1 && c.Budget.Left() > budget.Unlimited/2 {
		return c.Budget.Capped(int64(share * query.DefaultWork))
	} else if share < 1 {
		return c.Budget.Share(share)
	}
	return c.Budget
}

// solveLoop gives a strategy for a loop, with its value and a bound there.
func (c *Call) solveLoop(p *plan.Process, l *plan.Loop, b *budget.Budget, enough func(record.Claim) bool) *query.Solution {
	// A strategy stays under strategyBytes, unless maxNodes asks for more.
	const strategyBytes, smallLoop = 1_000_000, 4 << 20
	o, fitting := c.Options, max(strategyBytes/l.NodeBytes, 1)
	r := chain.NewRecord(l.Loop, l.Agents, cmp.Or(o.MaxNodes, fitting), enough)
	beliefs := belief.NewEndless(r, l.IsPlayable, max(o.MaxNodes, fitting), l.Bytes, o.Seed, b)
	isDone, gap := func() bool { return r.IsDone }, func() float64 { return r.Bound - r.Value }
	tasks := []budget.Task{{Weight: 1, Run: beliefs.Run, Needless: isDone, Gap: gap}}
	if !l.IsPlayable || c.Groups != nil && c.IsEndless() {
		// Beliefs that cannot be played give only a bound: what the decisions could reach if they shared and remembered all that they see.
		// Those over a fleet's joint states are so many that they may end below a strategy that forgets, which this search tries too.
		tasks = append(tasks, budget.Task{Weight: 4, Run: team.NewEndless(r, l.Like, o.Seed, b).Run, Needless: isDone, Gap: gap})
	} else if l.Bytes < smallLoop {
		// The local search finds better controllers of a very few nodes.
		search := func(b *budget.Budget) { team.NewEndless(r, l.Like, o.Seed, b).Run(b) }
		tasks = append(tasks, budget.Task{Weight: 0.05, Run: search, Needless: func() bool { return r.IsDone || beliefs.HasEnded }, Gap: gap})
	}
	b.Interleave(tasks)
	stop := query.Stop(b.Stopped())
	if isCramped := beliefs.Close(); r.IsDone {
		stop = ""
	} else if isCramped {
		stop = cmp.Or(stop, query.ByMemory)
	}
	s := &query.Solution{Strategy: l.Named(r.Strategy, o.Fixed), StoppedBy: cmp.Or(stop, query.ByConvergence), Recall: c.AppliedRecall(), Findings: p.Findings}
	s.Stats.Width = p.Steps.Width()
	Certify(s, r.Claim())
	return s
}

// With fewer steps than this, a strategy that ignores the end is no rival to those that do not.
const leastLongSteps = 40

// loopShare is the share of the work that a model with many steps gets as a loop. The rest is for the steps written out.
func (c *Call) loopShare(p *plan.Process, left float64) float64 {
	memories, isAlone := p.Memories()
	steps := c.Written.Steps
	switch {
	case c.WholeBytes() > c.Budget.Room():
		return 0.9
	case isAlone && (left < 0.02 || steps >= 10*leastLongSteps):
		return 0.85
	case isAlone && c.Groups == nil:
		// Beliefs over a fleet's joint states settle too slowly for this share.
		return 0.4
	case memories > 0 && !isAlone || left < 0.02:
		return min(float64(steps)/(10*leastLongSteps), 0.5)
	}
	return min(float64(steps)/(100*leastLongSteps), 0.2)
}

// solveLong plays the best strategy for a model's loop through its steps. It gives nil where the loop is too wide.
func (c *Call) solveLong(request plan.Request) (s *query.Solution, isFinal bool) {
	steps, mustLoop, bound := c.Written.Steps, c.WholeBytes() > c.Budget.Room(), math.Inf(1)
	building := c.effort(loopBuildingShare)
	if mustLoop {
		building = c.Budget.Unstoppable()
	}
	hasUsedAll := false
	err := c.tryProcess(request, func(p *plan.Process) error {
		runs, err := p.Runs(request.Fixed)
		if err != nil {
			return err
		}
		problem := ProblemOf(p, runs)
		if problem.Recurring() == nil && !mustLoop {
			return process.ErrTooWide
		}
		// With little or no discount, one that looks about as far ahead as the steps go stands in for it.
		own, isStationary := recurringDiscount(problem)
		discount := max(min(own, 1-1/min(float64(steps), 200)), leastDiscount)
		l, err := p.Loop(problem.Operators(own), discount, building)
		if err != nil {
			return err
		}
		// The last step and the endless rest that stands in its place differ by no more than these.
		below, above := math.Inf(1), math.Inf(1)
		if isStationary && discount == own {
			least, most := problem.Extremes(p.Steps.Cycle, steps-1)
			leastLast, mostLast := problem.Extremes(p.Steps.Cycle+1, steps-1)
			below, above = most/(1-own)-leastLast, mostLast-least/(1-own)
		}
		left, report := math.Pow(own, float64(steps)), c.job().Progress
		share := c.loopShare(p, left)
		b := c.effort(share)
		s = c.solveLoop(p, l, b, func(claim record.Claim) bool {
			if report != nil && !math.IsInf(above, 1) {
				report(record.Claim{Value: claim.Value - below, Bound: claim.Bound + above})
			}
			return c.isCloseEnough(claim.Value-below, claim.Bound+above) || claim.IsWithin(min(left/100, 1e-4))
		})
		bound, hasUsedAll = s.UpperBound+above, share > 0.5 && b.Stopped() != ""
		// The decisions could reach no more if they saw the state.
		if informed, err := problem.Solve(c.Budget.Unstoppable().Capped(query.DefaultWork / 50)); err == nil {
			bound = min(bound, informed.Bound)
		}
		return nil
	}, building)
	if err != nil {
		return nil, false
	}
	var value query.Estimate
	if c.tryProcess(plan.Request{Fixed: s.Strategy, IsValued: true}, func(p *plan.Process) error {
		runs, err := p.Playing(s.Strategy)
		if err == nil {
			value, err = c.valueWithin(ProblemOf(p, runs), c.Budget.Unstoppable().Capped(query.DefaultWork/2))
		}
		return err
	}, c.Budget.Unstoppable()) != nil {
		return nil, false
	}
	claim := record.Claim{Value: value.Value, StandardError: value.Error, Bound: bound}
	if s.StoppedBy == query.ByProof {
		s.StoppedBy = query.ByConvergence
	}
	Certify(s, claim)
	if report := c.job().Progress; report != nil {
		report(claim)
	}
	return s, mustLoop || hasUsedAll || s.Status == query.Optimal || claim.IsWithin(c.Options.Tolerance)
}
