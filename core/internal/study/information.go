package study

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"limid/core/internal/factor"
	"limid/core/internal/plan"
	"limid/core/internal/record"
	"limid/core/internal/solver"
	"limid/core/model"
	"limid/core/query"
	"limid/internal/lean"
)

// ValueOfInformation finds the gain when a decision also has some nodes, given as the option at path, as parents.
// Under full recall, the decisions after it then remember those too.
func ValueOfInformation(ctx context.Context, m *plan.Model, path string, nodes []string, decision string, o query.Options) (*query.Information, error) {
	q, err := newInquiry(ctx, m, decision, o)
	if err != nil {
		return nil, err
	}
	if len(nodes) == 0 {
		return nil, solver.InvalidOption(path, "The option %s is empty. Name at least one node (%s).", path, path)
	}
	seen, err := q.allObservable(path, nodes)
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
	nodes, err := q.allObservable("nodes", o.Nodes)
	if err != nil {
		return nil, err
	}
	if o.Nodes == nil {
		for i, n := range q.Nodes {
			if v := q.Var(i); n.Type != model.Utility && !n.IsAuxiliary() && !q.affected[q.Drawn.At(v)] && q.tells(v) {
				nodes = append(nodes, v)
			}
		}
	}
	r := &query.Observations{}
	for i, v := range nodes {
		gain, err := q.gain(factor.Scope{v}, len(nodes)-i)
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
		err = solver.InvalidOption(path, "%s cannot observe %s, which depends on it and so is settled only afterwards (%s). %s", decision, node, path, q.insteadOf(i))
	}
	return q.Var(i), err
}

func (q *inquiry) allObservable(path string, names []string) (nodes factor.Scope, _ error) {
	for _, name := range names {
		seen, err := q.observable(path, name)
		if err != nil {
			return nil, err
		}
		if !nodes.Has(seen) {
			nodes = append(nodes, seen)
		}
	}
	return nodes, nil
}

// insteadOf says what to ask in place of a node that the decision affects: its nearest causes that the decision does not.
func (q *inquiry) insteadOf(node int) string {
	var causes []string
	open, isMet := []int{node}, map[int]bool{}
	for k := 0; k < len(open); k++ {
		for _, p := range q.Parents[open[k]] {
			if isMet[p] || q.Nodes[open[k]].Type == model.Decision {
				continue
			}
			if isMet[p] = true; q.affected[q.Drawn.At(q.Var(p))] || q.Nodes[p].IsAuxiliary() {
				open = append(open, p)
			} else if q.tells(q.Var(p)) {
				causes = append(causes, model.Quote(q.Nodes[p].Name))
			}
		}
	}
	const mostNamed = 12
	if q.IsTree() {
		return `A tree does not say what would have come of it on another branch. Write the model with "nodes", and ask for a cause that ` + q.Name(q.decision) + " does not affect."
	} else if causes != nil {
		return "Ask for what lies behind it, with nodes: [" + strings.Join(causes[:min(len(causes), mostNamed)], ", ") + "]."
	}
	return "Give it a parent with no parents that says what would come of each action, and ask for that."
}

// tells reports whether a node is news to the decision.
func (q *inquiry) tells(v factor.Var) bool {
	_, known := q.Known[v]
	return !known && !q.Sees(q.decision, v) && !q.IsTree()
}

// gain values one observation of some nodes, the first of several that share what is left of the limits.
func (q *inquiry) gain(seen factor.Scope, among int) (_ query.Information, err error) {
	// In a tree, all that does not depend on a decision is on the path to it, or happens only where the decision does not.
	if seen = seen.Filter(func(v factor.Var) bool { return !q.Sees(q.decision, v) }); len(seen) == 0 || q.IsTree() {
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

// observing is the model with more parents for the decision.
func (q *inquiry) observing(seen factor.Scope) (*plan.Model, error) {
	if float64(len(q.Nodes[q.decision.ID].Allowed))*seen.Cells() > model.MaxCells {
		return nil, &model.Error{Code: model.TooLarge, Path: "node", Message: q.Name(q.decision) + ": what it would observe makes its table of allowed actions too large. Give it fewer parents."}
	}
	return q.variant(int(q.decision.ID), func(n *model.Node) {
		// As the first parents they are the slowest, so the allowed actions just repeat.
		for _, v := range seen {
			n.Parents = slices.Concat([]string{q.Nodes[v.ID].Name}, n.Parents)
		}
		if n.Allowed != nil {
			n.Allowed = slices.Repeat(n.Allowed, seen.Len())
		}
	})
}
