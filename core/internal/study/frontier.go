package study

import (
	"cmp"
	"context"
	"math"
	"slices"

	"limid/core/internal/goal"
	"limid/core/internal/plan"
	"limid/core/internal/record"
	"limid/core/internal/solver"
	"limid/core/internal/subsolve"
	"limid/core/model"
	"limid/core/query"
	"limid/internal/lean"
)

// Frontier finds the strategies that are best at some price of an effect. Where they are few, it values them all.
func Frontier(ctx context.Context, m *plan.Model, o query.FrontierOptions) (*query.Hull, error) {
	o.Options = subsolve.WithEffort(o.Options, 3)
	// The frontier sets the weights itself, so it needs no value for a price.
	m = m.Weighted(nil)
	s, limits, err := openConstrained(ctx, m, o.Options, "frontier")
	if err != nil {
		return nil, err
	}
	f := &frontier{study: s, tried: map[[2]*vertex]attempt{}}
	if f.trade, err = s.findTrade(o.Cost, o.Effect); err != nil {
		return nil, err
	}
	h := &query.Hull{}
	if err = f.compareListed(h, limits); err == nil && !h.Exact {
		err = f.search(h)
	}
	if err != nil {
		return nil, err
	}
	for i, v := range f.hull {
		point := query.Vertex{Criteria: v.criteria, Ratio: math.NaN(), Strategy: v.strategy}
		if i > 0 {
			point.Ratio = ratio(f.hull[i-1], v)
		}
		h.Points = append(h.Points, point)
	}
	return h, nil
}

// compareListed leaves the hull unproven where the strategies are too many to list, or cannot all be valued exactly.
func (f *frontier) compareListed(h *query.Hull, limits *goal.Limits) error {
	batch, err := f.newBatch(nil, nil)
	if err != nil {
		return err
	}
	menu, err := f.menu(batch)
	if menu == nil || err != nil {
		return err
	}
	var feasible []*vertex
	var misses [][]query.Estimate
	for _, strategy := range menu.Strategies {
		details, err := f.exactDetails(strategy, len(menu.Strategies))
		if details == nil {
			// The search goes on from those that are valued.
			for _, v := range feasible {
				f.insert(v)
			}
			if f.hull != nil && f.cancelled(err) {
				return nil
			}
			return err
		} else if limits != nil && limits.Excess(details.Constraints) != nil {
			misses = append(misses, details.Constraints)
			continue
		}
		v, _, _ := f.vertexOf(f.spelt(strategy), details)
		feasible = append(feasible, v)
	}
	if feasible == nil {
		return limits.Infeasible(true, misses)
	}
	lean.Sort(feasible, byCost)
	for _, v := range feasible {
		f.insert(v)
		f.report()
	}
	h.Exact, h.StoppedBy, h.Dominated = true, query.ByProof, []query.Dominated{}
	for _, v := range feasible {
		by := query.Extended
		if slices.Contains(f.hull, v) {
			continue
		} else if slices.ContainsFunc(feasible, func(other *vertex) bool {
			isNoWorse, isBetter := !isAbove(other.cost, v.cost) && !isAbove(v.effect, other.effect), isAbove(v.cost, other.cost) || isAbove(other.effect, v.effect)
			return isNoWorse && (isBetter || slices.Contains(f.hull, other))
		}) {
			by = query.Strict
		}
		h.Dominated = append(h.Dominated, query.Dominated{Criteria: v.criteria, By: by, Strategy: v.strategy})
	}
	return nil
}

// exactDetails has the criteria of one of some strategies, and the amounts of the constraints. It is nil where those would be simulated, or the limits are used up.
func (f *frontier) exactDetails(strategy model.Strategy, strategies int) (details *query.Details, err error) {
	if f.left() <= 0 {
		return nil, nil
	}
	constraints, o := f.Options.Constraints, f.Within(0.5/float64(strategies))
	if o.Method, o.Start = query.Auto, nil; slices.ContainsFunc(constraints, func(c query.Constraint) bool { return c.Criterion == "" }) {
		e, err := goal.Evaluate(f.Context, f.Model, strategy, o)
		f.Budget.Spend(plan.CompileWork(f.Checked.Model))
		if err != nil || e.StoppedBy != query.ByProof {
			return nil, err
		}
		return e.Details, nil
	}
	o.Constraints = nil
	err = f.Run(f.Context, f.Model, o, func(c *solver.Call) error {
		if details, err = c.Breakdown(strategy); c.Stop != "" {
			details = nil
		}
		return err
	})
	for k := 0; details != nil && k < len(constraints); k++ {
		details.Constraints = append(details.Constraints, details.Criteria[constraints[k].Criterion])
	}
	return details, err
}

func (f *frontier) report() {
	if f.Options.OnProgress != nil {
		f.Options.OnProgress(query.Progress{ExpectedUtility: math.NaN(), UpperBound: math.Inf(1), Points: len(f.hull), Elapsed: f.Budget.Elapsed()})
	}
}

// search solves at the price at which two neighbours tie, which either finds one between them or shows that there is none (Aneja and Nair 1979).
func (f *frontier) search(h *query.Hull) error {
	// Most strategies are found at once, and only their proofs take long, so each round has more work for a solve.
	const firstSolves, growth = 120, 3
	for work := min(f.Budget.Left()/firstSolves, query.DefaultWork); ; {
		between, open := f.next(work)
		if h.Exact = !open; !open || f.hull != nil && f.Budget.Stopped() != "" || work > f.Budget.Left()*growth && between == nil {
			break
		}
		if between == nil {
			work = min(growth*max(work, 1), math.MaxInt64/(2*growth))
			if f.settled() {
				break
			}
		} else if err := f.solveBetween(*between, work); f.hull != nil && f.cancelled(err) {
			break
		} else if err != nil {
			return err
		} else {
			f.report()
		}
	}
	h.StoppedBy = f.ending(h.Exact, h.Exact || f.settled())
	return f.revalue()
}

type frontier struct {
	*study
	trade
	// hull has rising costs, effects and ratios.
	hull []*vertex
	// tried is by two neighbours. Nil stands for what lies beyond an end.
	tried  map[[2]*vertex]attempt
	solves int
}

type vertex struct {
	cost, effect float64
	simulated    bool
	criteria     map[string]query.Estimate
	strategy     model.Strategy
}

// An attempt is a solve between two neighbours. It is final where more work would change nothing.
type attempt struct {
	work          int64
	proven, final bool
}

func ratio(a, b *vertex) float64 { return (b.cost - a.cost) / (b.effect - a.effect) }

// gaps lists each pair of neighbours, the two ends first.
func (f *frontier) gaps() [][2]*vertex {
	if f.hull == nil {
		return [][2]*vertex{{}}
	}
	gaps := [][2]*vertex{{f.hull[len(f.hull)-1], nil}, {nil, f.hull[0]}}
	for i := 1; i < len(f.hull); i++ {
		gaps = append(gaps, [2]*vertex{f.hull[i-1], f.hull[i]})
	}
	return gaps
}

// next finds the widest gap that has not had some work, and says whether any is not proven.
func (f *frontier) next(work int64) (widest *[2]*vertex, open bool) {
	most := math.Inf(-1)
	for _, gap := range f.gaps() {
		tried, met := f.tried[gap]
		width := math.Inf(1)
		if gap[0] != nil && gap[1] != nil {
			width = (gap[1].cost - gap[0].cost) * (gap[1].effect - gap[0].effect)
		}
		if open = open || !tried.proven; !tried.final && (!met || tried.work < work) && width > most {
			widest, most = &gap, width
		}
	}
	return widest, open
}

func (f *frontier) settled() bool {
	return !slices.ContainsFunc(f.gaps(), func(gap [2]*vertex) bool { return !f.tried[gap].final })
}

func (f *frontier) solveBetween(gap [2]*vertex, work int64) error {
	onCost, onEffect, from := 1.0, 0.0, cmp.Or(gap[0], gap[1])
	if gap[0] != nil && gap[1] != nil {
		onEffect = ratio(gap[0], gap[1])
	} else if gap[0] != nil {
		onCost, onEffect = 0, 1
	}
	m := f.weighted(f.Model, onCost, onEffect)
	o := f.Within(0.95)
	if o.WorkLimit = max(min(work, f.Budget.Left()), 1); from != nil {
		o.Start = from.strategy
	}
	// Only a long solve has time for a bound. Each has a seed of its own, so that a repeat searches elsewhere.
	by := solver.Find
	if o.Seed += uint64(f.solves); f.tried[gap].work > 0 && work > query.DefaultWork/2 {
		by = solver.Optimize
	}
	if f.solves++; !goal.IsPlain(o) {
		by = goal.Solve
	}
	// Until some strategy is known to meet the constraints, the search for one gets what it needs.
	if !goal.IsPlain(o) && from == nil {
		o.WorkLimit = f.Within(0.3).WorkLimit
	}
	s, err := f.Solve(by, m, o)
	if isInfeasible(err) && from != nil {
		// With little work, even the start may not be shown to meet them.
		f.tried[gap] = attempt{work: work}
		f.Budget.Spend(work)
		return nil
	} else if err != nil {
		return err
	}
	found, cost, effect := f.vertexOf(s.Strategy, s.Details)
	proven := s.Status == query.Optimal && cost.Error == 0 && effect.Error == 0
	f.tried[gap] = attempt{work, proven, s.StoppedBy != query.ByWork}
	if f.tried[gap].final {
		f.Note(s.StoppedBy)
	}
	margin := record.Doubt*(onCost*cost.Error+onEffect*effect.Error) + record.Rounding(onCost*math.Abs(found.cost)+onEffect*math.Abs(found.effect))
	if from == nil || onEffect*(found.effect-from.effect)-onCost*(found.cost-from.cost) > margin {
		f.insert(found)
	}
	return nil
}

func (f *frontier) vertexOf(s model.Strategy, d *query.Details) (v *vertex, cost, effect query.Estimate) {
	cost, effect = d.Criteria[f.Criteria[f.criteria[0]].Name], d.Criteria[f.Criteria[f.criteria[1]].Name]
	return &vertex{f.signs[0] * cost.Value, f.signs[1] * effect.Value, cost.Error+effect.Error > 0, d.Criteria, s}, cost, effect
}

// revalue gives each simulated vertex fresh runs, since luck may have put it on the hull.
func (f *frontier) revalue() error {
	const work = 5e7
	chosen := f.hull
	f.hull = nil
	for _, v := range chosen {
		if v.simulated {
			err := f.Insist(f.Model, work, math.MaxUint64, func(c *solver.Call) error {
				e, err := c.Evaluation(v.strategy)
				if err == nil {
					v, _, _ = f.vertexOf(v.strategy, e.Details)
				}
				return err
			})
			if err != nil {
				return err
			}
		}
		f.insert(v)
	}
	return nil
}

func byCost(a, b *vertex) int {
	return cmp.Or(cmp.Compare(a.cost, b.cost), cmp.Compare(b.effect, a.effect))
}

func isAbove(a, b float64) bool { return a-b > record.Rounding(a)/8 }

// insert leaves out what is dominated, by one other or by a mixture of two.
func (f *frontier) insert(added *vertex) {
	all := append(f.hull, added)
	lean.Sort(all, byCost)
	f.hull = nil
	for _, v := range all {
		if n := len(f.hull); n > 0 && !isAbove(v.effect, f.hull[n-1].effect) {
			continue
		}
		for n := len(f.hull); n > 0 && (!isAbove(v.cost, f.hull[n-1].cost) || n > 1 && !isAbove(ratio(f.hull[n-1], v), ratio(f.hull[n-2], f.hull[n-1]))); n-- {
			f.hull = f.hull[:n-1]
		}
		f.hull = append(f.hull, v)
	}
}
