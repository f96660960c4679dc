package goal

import (
	"cmp"
	"context"
	"math"
	"slices"

	"limid/core/internal/bestfirst"
	"limid/core/internal/budget"
	"limid/core/internal/plan"
	"limid/core/internal/record"
	"limid/core/internal/solver"
	"limid/core/internal/subsolve"
	"limid/core/model"
	"limid/core/query"
)

// In a decision tree each leaf has one total, so a measure of risk needs no hidden nodes: it is a rollback of other numbers at the leaves.

type riskyTree struct {
	forks  []model.Fork
	budget *budget.Budget
	// given has the state at each fork whose policy is fixed, or -1.
	given []int32
	// values, means and states are by fork, from the last rollback.
	values, means []float64
	states        []int32
}

// isRiskInTree reports whether a call asks only for a measure of risk of a tree, with no findings.
func isRiskInTree(m *plan.Model, o query.Options) bool {
	hasFindings := len(m.EvidenceWith(o.Evidence))+len(o.Likelihoods) > 0
	return m.IsTree() && len(m.Drawn.Nodes) > 0 && len(o.Constraints) == 0 && !hasFindings && slices.Contains([]query.Method{"", query.Auto, query.Exact}, o.Method)
}

// solveTree takes the policies of a strategy as fixed, if one is given.
func solveTree(ctx context.Context, m *plan.Model, strategy model.Strategy, o query.Options) (*query.Solution, error) {
	risk := *o.Risk
	if err := checkRisk(risk); err != nil {
		return nil, err
	}
	o.Risk = nil
	c, err := solver.Open(ctx, m, subsolve.WithEffort(o, 3), solver.SolveMethods...)
	if err != nil {
		return nil, err
	}
	fixed := c.Completed(strategy)
	if err := cmp.Or(c.RequireValues(), c.CheckStrategy(fixed), c.CheckStrategy(o.Start)); err != nil {
		return nil, err
	}
	t := newRiskyTree(c.Forks(), fixed, c.Budget)
	claim := t.best(risk, o.Tolerance)
	if o.Start != nil && !claim.Proven {
		start := newRiskyTree(t.forks, c.Completed(o.Start), c.Budget.Unstoppable())
		if value := start.best(risk, 0).Value; value > claim.Value {
			t, claim.Value = start, value
		}
	}
	s := &query.Solution{StoppedBy: cmp.Or(query.Stop(c.Budget.Stopped()), query.ByConvergence), Recall: c.AppliedRecall(), Findings: c.Findings}
	if solver.Certify(s, claim); o.OnProgress != nil {
		o.OnProgress(query.Progress{ExpectedUtility: s.ExpectedUtility, UpperBound: s.UpperBound, Elapsed: c.Budget.Elapsed()})
	}
	if s.Strategy = fixed; strategy == nil {
		s.Strategy = c.Completed(c.TreeStrategy(t.states))
	}
	objective, series := query.Estimate{Value: s.ExpectedUtility}, subsolve.Series{Call: c, Context: ctx, Solving: c.Budget}
	err = series.Run(context.WithoutCancel(ctx), c.Model, query.Options{MemoryLimit: o.MemoryLimit}, func(own *solver.Call) (err error) {
		s.Evaluation, err = own.Evaluation(s.Strategy)
		return err
	})
	if err != nil {
		return nil, err
	}
	s.Details = cmp.Or(s.Details, &query.Details{})
	s.Details.Objective, s.Stats = &objective, query.Stats{Method: c.Options.Method, Work: c.Budget.Total(), Elapsed: c.Budget.Elapsed()}
	return s, nil
}

func newRiskyTree(forks []model.Fork, fixed model.Strategy, b *budget.Budget) *riskyTree {
	n := len(forks)
	t := &riskyTree{forks, b, slices.Repeat([]int32{-1}, n), make([]float64, n), make([]float64, n), make([]int32, n)}
	for f, fork := range forks {
		if policy, isFixed := fixed[fork.Decision]; isFixed {
			t.given[f] = int32(policy.ActionAt(fork.Row))
		}
	}
	return t
}

// rollBack maximises a function of the total at the leaves, which average combines at each chance. The higher mean breaks a tie.
func (t *riskyTree) rollBack(leaf func(total float64) float64, average func(ways []model.Way, values []float64) float64) float64 {
	const wayWork = 25
	var values []float64
	work := 0
	for f, fork := range slices.Backward(t.forks) {
		best, mean := math.Inf(-1), 0.0
		values, work = values[:0], work+wayWork*len(fork.Ways)
		for _, way := range fork.Ways {
			var value, own float64
			if way.Next < 0 {
				value, own = leaf(way.Total), way.Total
			} else {
				value, own = t.values[way.Next], t.means[way.Next]
			}
			if fork.Decision == "" {
				values, mean = append(values, value), mean+float64(way.P*own)
			} else if (t.given[f] < 0 || t.given[f] == way.State) && (value > best || value == best && own > mean) {
				best, mean, t.states[f] = value, own, way.State
			}
		}
		if t.values[f], t.means[f] = best, mean; fork.Decision == "" {
			t.values[f] = average(fork.Ways, values)
		}
	}
	t.budget.Spend(int64(work))
	return t.values[0]
}

// best leaves its strategy in states.
func (t *riskyTree) best(risk query.Risk, tolerance float64) record.Claim {
	if risk.CVaR > 0 {
		return t.bestTail(risk.CVaR, tolerance)
	}
	value := t.rollBack(func(total float64) float64 { return total }, func(ways []model.Way, values []float64) float64 {
		// Measured from the worst outcome, no term overflows.
		least, survives, dies := math.Inf(1), 0.0, 0.0
		for k, way := range ways {
			if way.P > 0 {
				least = min(least, values[k])
			}
		}
		for k, way := range ways {
			exponent := min(least-values[k], 0) / risk.Exponential
			survives, dies = survives+float64(way.P*math.Exp2(exponent*math.Log2E)), dies-float64(way.P*math.Expm1(exponent))
		}
		if survives > 0.5 {
			return least - risk.Exponential*math.Log1p(-dies)
		}
		return least - risk.Exponential*math.Log(survives)
	})
	return record.Claim{Value: value, Bound: value, Proven: true}
}

// A span is the thresholds between two that have been tried, with the least expected shortfall below each of those.
type span struct {
	from, to           int
	atFrom, atTo, most float64
}

// bestTail maximises threshold − shortfall / alpha over the totals (Rockafellar and Uryasev 2000). The least shortfall rises
// with the threshold, and by no more than that does, so two thresholds bound all between them.
func (t *riskyTree) bestTail(alpha, tolerance float64) record.Claim {
	var totals []float64
	for _, fork := range t.forks {
		for _, way := range fork.Ways {
			if way.Next < 0 {
				totals = append(totals, way.Total)
			}
		}
	}
	slices.Sort(totals)
	totals = slices.Compact(totals)
	claim, best := record.Claim{Value: math.Inf(-1)}, 0
	try := func(at int) float64 {
		shortfall := -t.rollBack(func(total float64) float64 { return min(total-totals[at], 0) }, func(ways []model.Way, values []float64) (sum float64) {
			for k, way := range ways {
				sum += float64(way.P * values[k])
			}
			return sum
		})
		if value := totals[at] - shortfall/alpha; value > claim.Value {
			claim.Value, best = value, at
		}
		return shortfall
	}
	var open bestfirst.Queue
	var spans []span
	add := func(s span) {
		if s.to-s.from > 1 {
			// The bound peaks where the shortfall must start to rise.
			s.most = totals[s.to] - (s.atTo - s.atFrom) - s.atFrom/alpha
			open.Push(bestfirst.Open{Bound: s.most, Node: int32(len(spans))})
			spans = append(spans, s)
		}
	}
	add(span{to: len(totals) - 1, atFrom: try(0), atTo: try(len(totals) - 1)})
	for claim.Proven = true; len(open) > 0; {
		s := spans[open.Pop().Node]
		if claim.Bound = s.most; s.most <= claim.Value {
			break
		} else if t.budget.Stopped() != "" || tolerance > 0 && (record.Claim{Value: claim.Value, Bound: s.most}).IsWithin(tolerance) {
			claim.Proven = false
			break
		}
		middle := (s.from + s.to) / 2
		shortfall := try(middle)
		add(span{from: s.from, to: middle, atFrom: s.atFrom, atTo: shortfall})
		add(span{from: middle, to: s.to, atFrom: shortfall, atTo: s.atTo})
	}
	if try(best); claim.Proven {
		claim.Bound = claim.Value
		return claim
	}
	// The strategy may do better still at another threshold, and its own value is what is reported.
	own := newRiskyTree(t.forks, nil, t.budget.Unstoppable())
	copy(own.given, t.states)
	claim.Value = own.bestTail(alpha, 0).Value
	return claim
}
