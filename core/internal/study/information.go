package study

import (
	"cmp"
	"context"
	"math"
	"slices"

	"limid/core/internal/factor"
	"limid/core/internal/plan"
	"limid/core/internal/record"
	"limid/core/internal/solver"
	"limid/core/model"
	"limid/core/query"
	"limid/internal/lean"
)

// ValueOfInformation finds the gain when a decision also has a node as a parent.
// Under full recall, the decisions after it then remember that node too.
func ValueOfInformation(ctx context.Context, m *plan.Model, node, decision string, o query.Options) (*query.Information, error) {
	q, err := newInquiry(ctx, m, decision, o)
	if err != nil {
		return nil, err
	}
	seen, err := q.observable("node", node)
	if err != nil {
		return nil, err
	}
	gain, err := q.gain(seen, 1)
	gain.StoppedBy = q.ending(gain.Exact, true)
	return &gain, err
}

// RankObservations finds the value of information of each node that a decision could still observe.
func RankObservations(ctx context.Context, m *plan.Model, decision string, o query.ObservationOptions) (*query.Observations, error) {
	q, err := newInquiry(ctx, m, decision, forSeries(o.Options))
	if err != nil {
		return nil, err
	}
	var nodes factor.Scope
	for _, name := range o.Nodes {
		seen, err := q.observable("nodes", name)
		if err != nil {
			return nil, err
		}
		if !nodes.Has(seen) {
			nodes = append(nodes, seen)
		}
	}
	if o.Nodes == nil {
		for i, n := range q.Nodes {
			if v := q.Var(i); n.Type != model.Utility && !n.IsHidden() && !q.affected[q.Drawn.At(v)] && q.tells(v) {
				nodes = append(nodes, v)
			}
		}
	}
	r := &query.Observations{}
	for i, v := range nodes {
		gain, err := q.gain(v, len(nodes)-i)
		if i > 0 && q.cancelled(err) {
			break
		}
		if err != nil {
			return nil, err
		}
		r.Ranked = append(r.Ranked, query.Observation{Node: q.Nodes[v.ID].Name, Information: gain})
		if q.Budget.Stopped() != "" {
			break
		}
	}
	r.Complete = len(r.Ranked) == len(nodes)
	r.StoppedBy = q.ending(!slices.ContainsFunc(r.Ranked, func(o query.Observation) bool { return !o.Exact }), r.Complete)
	lean.Sort(r.Ranked, func(a, b query.Observation) int { return cmp.Compare(b.Value, a.Value) })
	return r, nil
}

// An inquiry asks what one decision would gain by seeing more.
type inquiry struct {
	*study
	decision factor.Var
	// affected marks, by node of Drawn, the decision and all that depends on it.
	affected []bool
	// without is the model as it stands, once that is solved.
	without *query.Solution
}

func newInquiry(ctx context.Context, m *plan.Model, decision string, o query.Options) (*inquiry, error) {
	s, err := openStudy(ctx, m, o)
	if err == nil {
		err = s.enter("The value of information")
	}
	if err != nil {
		return nil, err
	}
	i, err := s.Find("decision", decision)
	if err != nil {
		return nil, err
	}
	_, taken := s.Known[s.Var(i)]
	_, fixed := s.Options.Fixed[decision]
	switch decision := model.Label(decision); {
	case s.Nodes[i].Type != model.Decision:
		return nil, solver.InvalidOption("decision", "%s is no decision, so it observes nothing. Name a decision (decision).", decision)
	case taken && s.Var(i).Size > 1:
		return nil, solver.InvalidOption("decision", "%s is in the evidence, so it has been taken already. Name a decision that is still open (decision).", decision)
	case s.Policies[i] > 0:
		return nil, solver.InvalidOption("decision", "%s follows a shared policy, so it cannot observe more by itself. Solve the model with that parent added to all its decisions (decision).", decision)
	case fixed:
		return nil, solver.InvalidOption("decision", "%s has a fixed policy, which would not read what it saw. Take it out of fixed (decision).", decision)
	}
	q := &inquiry{study: s, decision: s.Var(i), affected: make([]bool, len(s.Drawn.Nodes))}
	for at, n := range s.Drawn.Nodes {
		q.affected[at] = n.Var == q.decision || slices.ContainsFunc(n.Parents, func(v factor.Var) bool { return q.affected[s.Drawn.At(v)] })
	}
	return q, nil
}

// observable finds a node, given as the option at path, that the decision could observe.
func (q *inquiry) observable(path, name string) (factor.Var, error) {
	i, err := q.Find(path, name)
	if err != nil {
		return factor.Var{}, err
	}
	switch node, decision := model.Label(name), q.Name(q.decision); {
	case q.Nodes[i].Type == model.Utility:
		err = solver.InvalidOption(path, "%s is a utility, which cannot be observed. Name one of its parents (%s).", node, path)
	case q.Var(i) == q.decision:
		err = solver.InvalidOption(path, "%s cannot observe itself. Name another node (%s).", decision, path)
	case q.affected[q.Drawn.At(q.Var(i))]:
		err = solver.InvalidOption(path, "%s cannot observe %s, which depends on it and so is settled only afterwards. Name a node that %s does not affect (%s).", decision, node, decision, path)
	}
	return q.Var(i), err
}

// tells reports whether a node is news to the decision.
func (q *inquiry) tells(v factor.Var) bool {
	_, known := q.Known[v]
	return !known && !q.Sees(q.decision, v)
}

// gain values one observation, the first of some that share what is left of the limits.
func (q *inquiry) gain(seen factor.Var, among int) (_ query.Information, err error) {
	if q.Sees(q.decision, seen) {
		return query.Information{Exact: true}, nil
	}
	informed, err := q.observing(seen)
	if err == nil && q.without == nil {
		// Every gain is measured from this one, so it gets more than an even share.
		q.without, err = q.optimum(q.Model, max(0.25, 1/float64(among+1)))
	}
	if err != nil {
		return query.Information{}, err
	}
	with, err := q.optimum(informed, 1/float64(among))
	if err != nil {
		return query.Information{}, err
	}
	without := q.without
	gain := with.ExpectedUtility - without.ExpectedUtility
	if with.Status == query.Optimal && without.Status == query.Optimal {
		if !q.beats(with.Evaluation, without.Evaluation) {
			gain = 0
		}
		return query.Information{Value: gain, Lower: gain, Upper: gain, Exact: true}, nil
	}
	// An observation can be ignored, so it never costs anything.
	lower := max(0, with.ExpectedUtility-record.Doubt*with.StandardError-without.UpperBound)
	upper := max(lower, with.UpperBound-without.ExpectedUtility+record.Doubt*without.StandardError)
	return query.Information{Value: min(max(gain, lower), upper), Lower: lower, Upper: upper, StandardError: math.Hypot(with.StandardError, without.StandardError)}, nil
}

// optimum has the objective as its value. A sure payment lowers either measure of risk by just that much, so their difference is what one would pay.
func (q *inquiry) optimum(m *plan.Model, share float64) (*query.Solution, error) {
	s, err := q.solve(solver.Worth, m, share)
	if err == nil && q.Options.Risk != nil {
		s.ExpectedUtility, s.StandardError = s.Details.Objective.Value, s.Details.Objective.Error
	}
	return s, err
}

// observing is the model with one more parent for the decision.
func (q *inquiry) observing(seen factor.Var) (*plan.Model, error) {
	if model.Times(len(q.Nodes[q.decision.ID].Allowed), int(seen.Size)) > model.MaxCells {
		return nil, &model.Error{Code: model.TooLarge, Path: "node", Message: q.Name(q.decision) + ": one more parent makes its table of allowed actions too large. Give it fewer parents."}
	}
	return q.variant(int(q.decision.ID), func(n *model.Node) {
		// As the first parent it is the slowest, so the allowed actions just repeat.
		n.Parents = slices.Concat([]string{q.Nodes[seen.ID].Name}, n.Parents)
		if n.Allowed != nil {
			n.Allowed = slices.Repeat(n.Allowed, int(seen.Size))
		}
	})
}
