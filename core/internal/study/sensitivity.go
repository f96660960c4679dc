package study

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math"
	"slices"

	"limid/core/internal/plan"
	"limid/core/internal/record"
	"limid/core/internal/solver"
	"limid/core/model"
	"limid/core/query"
)

// Sensitivity varies one parameter, by default from 0 to 1. One that is in no probability needs a range.
//
// Two strategies' values cross at most once, so one that is best at both ends
// of a stretch is best throughout. Otherwise it solves where the two cross, and
// goes on to either side if a third is better there (Eisner and Severance 1976).
// That holds where their values are linear in the parameter. Elsewhere a change may lie hidden between two points.
func Sensitivity(ctx context.Context, m *plan.Model, p query.Parameter, o query.SensitivityOptions) (*query.Curve, error) {
	points := cmp.Or(o.Points, 11)
	if points < 2 || points > query.MaxPoints {
		return nil, solver.InvalidOption("points", "points must be from 2 to %d.", query.MaxPoints)
	}
	s, err := newPlainStudy(ctx, m, forSeries(o.Options), "sensitivity")
	if err != nil {
		return nil, err
	}
	e, err := s.entry(p)
	if err != nil {
		return nil, err
	}
	w := sweep{study: s, entry: e, curve: &query.Curve{Parameter: s.named(e), Value: e.value, Exact: !e.isCurved}}
	var last optimum
	for i := 0; i < points && err == nil && (i == 0 || s.Budget.Stopped() == ""); i++ {
		// Some is kept back for the solves at the crossings.
		w.share = 1 / float64(2*(points-i)+4)
		t := float64(i) / float64(points-1)
		var next optimum
		if next, err = s.solutionAt(e, min(float64((1-t)*e.From)+float64(t*e.To), e.To), w.share); err == nil {
			w.curve.Exact = w.curve.Exact && next.proven
			if i == 0 {
				last, w.curve.Points, w.curve.Strategies = next, []query.Point{next.Point}, []model.Strategy{next.strategy}
			} else {
				last, err = w.advance(last, next)
			}
		}
		w.curve.Complete = err == nil && i == points-1
	}
	if err != nil && (ctx.Err() == nil || len(w.curve.Points) == 0) {
		return nil, err
	}
	w.curve.StoppedBy = s.ending(w.curve.Exact, w.curve.Complete)
	return w.curve, nil
}

// entry finds the one number that a parameter names.
func (s *study) entry(p query.Parameter) (entry, error) {
	found, err := s.entries(p, "", 1)
	if err != nil {
		return entry{}, err
	}
	if p.Name != "" {
		if p.Range == nil && !found[0].isProbability {
			return entry{}, solver.InvalidOption("from", "%s is no probability, so give the range to vary it over (from, to).", model.Label(p.Name))
		}
		found[0].Range = *cmp.Or(p.Range, &query.Range{To: 1})
		return found[0], nil
	}
	n := &s.Nodes[s.Index[p.Node]]
	// A node with a condition may happen in just one of the rows that match.
	otherwise, _ := n.Elsewhere()
	for _, parent := range n.Parents {
		if _, given := p.Given[parent]; !given && (otherwise < 0 || len(found) != 1) {
			return entry{}, solver.InvalidOption("given", "%s: say which row to vary, by the state of its parent %s too (given).", model.Label(n.Name), model.Label(parent))
		}
	}
	switch {
	case n.Type == model.Chance && !slices.Contains(n.States, p.State):
		return entry{}, solver.InvalidOption("state", "%s: say which state's probability to vary (state).", model.Label(n.Name))
	case n.Type == model.Utility && p.Range == nil:
		return entry{}, solver.InvalidOption("from", "%s is a utility, so give the range to vary it over (from, to).", model.Label(n.Name))
	}
	found[0].Range = *cmp.Or(p.Range, &query.Range{To: 1})
	return found[0], nil
}

// An optimum is the best strategy known at one value of an entry.
type optimum struct {
	query.Point
	// varied is the model at that value.
	varied   *plan.Model
	strategy model.Strategy
	proven   bool
}

// solutionAt solves at a value. Where a probability of 0 or 1 rules the evidence out, it moves just inside.
func (s *study) solutionAt(e entry, value, share float64) (optimum, error) {
	const inside = 1e-9
	m, err := s.varied(e, value)
	if err != nil {
		return optimum{}, err
	}
	solution, err := s.solve(solver.Optimize, m, share)
	if failure, is := errors.AsType[*model.Error](err); is && failure.Code == model.ImpossibleEvidence && (value >= 0 && value < inside || value <= 1 && value > 1-inside) {
		return s.solutionAt(e, min(max(value, inside), 1-inside), share)
	}
	if err != nil {
		return optimum{}, err
	}
	point := query.Point{Value: value, Evaluation: solution.Evaluation, UpperBound: solution.UpperBound}
	return optimum{point, m, solution.Strategy, solution.Status == query.Optimal}, nil
}

// keeping returns an optimum with another strategy in its place, unless it beats that one.
func (s *study) keeping(at optimum, strategy model.Strategy, share float64) (_ optimum, rival query.Evaluation, kept bool, err error) {
	if maps.EqualFunc(at.strategy, strategy, model.SamePolicy) {
		return at, at.Evaluation, true, nil
	}
	if rival, err = s.evaluate(at.varied, strategy, share); s.IsOverLimit(err) {
		return at, query.Evaluation{ExpectedUtility: math.Inf(-1)}, false, nil
	} else if err != nil || s.beats(at.Evaluation, rival) {
		return at, rival, false, err
	}
	if at.strategy = strategy; !at.proven {
		claim := record.Claim{Value: rival.ExpectedUtility, StandardError: rival.StandardError, Bound: at.UpperBound}.Settled()
		at.Evaluation, at.UpperBound = query.Evaluation{ExpectedUtility: claim.Value, StandardError: claim.StandardError}, claim.Bound
	}
	return at, rival, true, nil
}

// A sweep draws a Curve from left to right.
type sweep struct {
	*study
	entry entry
	curve *query.Curve
	// share is the part of the remaining limits that the next step gets.
	share float64
}

// advance extends the curve from its last point to another, and returns the new last.
func (w *sweep) advance(from, to optimum) (optimum, error) {
	to, behind, kept, err := w.keeping(to, from.strategy, w.share/4)
	if err != nil {
		return from, err
	}
	if !kept {
		_, ahead, tied, err := w.keeping(from, to.strategy, w.share/4)
		if err != nil {
			return from, err
		}
		change := from
		if math.IsInf(ahead.ExpectedUtility+behind.ExpectedUtility, -1) {
			// A limit has moved past one of the two, so their values do not cross.
			change = to
		} else if !tied {
			lead, lag := from.ExpectedUtility-ahead.ExpectedUtility, behind.ExpectedUtility-to.ExpectedUtility
			var third bool
			if change, third, err = w.cross(from, to, lead, lag); err != nil {
				return from, err
			}
			if third {
				if change, err = w.advance(from, change); err != nil {
					return from, err
				}
				return w.advance(change, to)
			}
			w.curve.Points = append(w.curve.Points, change.Point)
		}
		w.change(change.Point, to.strategy)
	}
	w.curve.Points = append(w.curve.Points, to.Point)
	return to, nil
}

// cross solves where two strategies are worth the same, given by how much the first
// leads at either end. It reports whether a third strategy is proven to beat them there.
func (w *sweep) cross(from, to optimum, lead, lag float64) (at optimum, third bool, err error) {
	value, err := w.crossing(from, to, lead, lag)
	if err == nil {
		at, err = w.solutionAt(w.entry, value, w.share)
	}
	if err != nil {
		return at, false, err
	}
	at, _, kept, err := w.keeping(at, from.strategy, w.share/4)
	if err == nil && !kept {
		// Rounding may have put it just past the crossing.
		at, _, kept, err = w.keeping(at, to.strategy, w.share/4)
	}
	third = !kept && from.proven && at.proven && to.proven && from.Value < at.Value && at.Value < to.Value && w.Budget.Stopped() == ""
	w.curve.Exact = w.curve.Exact && at.proven && (kept || third)
	return at, third, err
}

// crossing is the value of the parameter at which two strategies are worth the same.
func (w *sweep) crossing(from, to optimum, lead, lag float64) (float64, error) {
	if w.entry.isCurved {
		return w.root(from, to, lead, lag)
	}
	// The lead is linear, but for a division by the probability of the evidence, which one more value reveals.
	weight := 1.0
	if len(w.Findings.Evidence)+len(w.Findings.Likelihoods) > 0 && w.entry.isProbability {
		between, err := w.leadAt((from.Value+to.Value)/2, from, to)
		if err != nil {
			return 0, err
		}
		if lag < between && between < lead {
			weight = (lead - between) / (between - lag)
		}
	}
	t := lead / (lead - float64(lag*weight))
	return from.Value + float64(t*(to.Value-from.Value)), nil
}

// leadAt is how much more the strategy of one optimum is worth than that of another, at some value.
func (w *sweep) leadAt(value float64, from, to optimum) (float64, error) {
	m, err := w.varied(w.entry, value)
	if err != nil {
		return 0, err
	}
	first, err := w.evaluate(m, from.strategy, w.share/4)
	if err != nil {
		return 0, err
	}
	second, err := w.evaluate(m, to.strategy, w.share/4)
	return first.ExpectedUtility - second.ExpectedUtility, err
}

// change notes a new best strategy. One that was best at a single point gives way to it.
func (w *sweep) change(at query.Point, strategy model.Strategy) {
	c := w.curve
	if at.Value == c.Points[0].Value {
		c.Strategies[0] = strategy
		return
	}
	if last := len(c.Changes) - 1; last >= 0 && c.Changes[last].Value == at.Value {
		c.Changes, c.Strategies = c.Changes[:last], c.Strategies[:last+1]
	}
	change, before := query.Change{Point: at}, c.Strategies[len(c.Strategies)-1]
	// Each may have policies for steps that the other leaves to the decision's own name.
	differing := model.Strategy{}
	for _, pair := range [][2]model.Strategy{{before, strategy}, {strategy, before}} {
		for name, policy := range pair[0] {
			if !model.SamePolicy(policy, w.PolicyOf(pair[1], name)) {
				differing[name] = policy
			}
		}
	}
	change.Decisions = model.InOrder(w.Names(), differing)
	c.Changes, c.Strategies = append(c.Changes, change), append(c.Strategies, strategy)
}
