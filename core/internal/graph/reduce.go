package graph

import (
	"math"
	"slices"

	"limid/core/internal/diagram"
	"limid/core/internal/factor"
)

// Memory is what the decisions of a diagram see beyond their parents.
type Memory interface {
	Sees(decision, v factor.Var) bool
	// Seen lists all that a decision sees, or gives false if that is more than most.
	Seen(decision factor.Var, most int) (factor.Scope, bool)
	Stage(decision factor.Var) int
}

// Reduce returns the minimal reduction of d (Lauritzen and Nilsson 2001): no
// barren node, and each decision with just its requisite observations as its
// parents. The optimum is unchanged. Removing one arc can free another, so it
// repeats until none goes.
//
// With a memory, the decisions start out seeing all that it says. Each final
// set of parents is then shown to accept, and Reduce returns nil at a refusal.
func Reduce(d *diagram.Diagram, memory Memory, accept func(decision factor.Var, parents factor.Scope) bool) *diagram.Diagram {
	for {
		r := reduction{Sweep: NewSweep(d), memory: memory, accept: accept, siblings: NewSet(d), observed: NewSet(d)}
		if !r.pass() {
			return nil
		}
		nodes := slices.Clone(d.Nodes)
		for i := range nodes {
			nodes[i].Parents = r.links[i].parents
		}
		d, memory = diagram.New(nodes, nil).Valuing(d.Utilities), nil
		if !r.tangled {
			return d
		}
		if !r.changed {
			break
		}
	}
	for _, v := range d.Decisions() {
		if accept != nil && !accept(v, d.Node(v).Parents) {
			return nil
		}
	}
	return d
}

// A reduction is one pass over the decisions, last to first.
type reduction struct {
	*Sweep
	memory Memory
	accept func(factor.Var, factor.Scope) bool
	// siblings are the current stage, and observed is what it sees.
	siblings, observed *Set
	// tangled is set once a decision's best policy depends on another's. Until then one pass is enough.
	tangled, changed bool
}

func (r *reduction) pass() bool {
	for _, stage := range slices.Backward(r.stages()) {
		own, q := r.Node(stage[0]).Parents, r.question(stage)
		for _, decision := range slices.Backward(stage) {
			if r.links[r.At(decision)].settled || r.memory == nil && len(own) == 0 && r.tangled {
				continue
			}
			if q.Decisions = (factor.Scope{decision}); !r.keepRequisite(r.Relevant(q), own) {
				return false
			}
		}
	}
	return true
}

func (r *reduction) stages() []factor.Scope {
	if r.memory == nil {
		return Stages(r.Diagram)
	}
	return stagesBy(r.Diagram, func(n *diagram.Node) int { return r.memory.Stage(n.Var) })
}

// question asks about any decision of a stage, which the others join where they matter.
func (r *reduction) question(stage factor.Scope) Question {
	// Writing out a memory is worth it only if it is short, or a long chain would take quadratic time.
	const shortMemory = 16
	// In a small diagram no search is long.
	const smallDiagram = 256
	q := Question{before: r.At(stage[0]), joinsObserved: r.siblings.Fill(stage).Has}
	list := func(seen factor.Scope) {
		q.Observed, q.Listed, q.Skim = r.observed.Fill(seen, stage).Has, &seen, r.Unsteered(seen)
		q.hasty, q.enough = true, len(seen)
	}
	own := r.Node(stage[0]).Parents
	if r.memory == nil {
		if list(own); len(r.Nodes) > smallDiagram {
			q.enough = len(own.Filter(func(v factor.Var) bool { return !r.shielded(v, q.Observed) }))
		}
		return q
	}
	q.sees = func(decision factor.Var) factor.Scope {
		all, _ := r.recalled(decision, math.MaxInt)
		return all
	}
	if seen, short := r.recalled(stage[0], len(own)+shortMemory); short {
		list(seen)
	} else {
		q.Observed = func(v factor.Var) bool { return r.siblings.Has(v) || r.memory.Sees(stage[0], v) }
	}
	return q
}

// recalled is what a decision sees of this diagram, if its memory is no longer than most.
func (r *reduction) recalled(decision factor.Var, most int) (factor.Scope, bool) {
	seen, listed := r.memory.Seen(decision, most)
	return seen.Filter(func(v factor.Var) bool { return r.Find(v.ID) != nil }), listed
}

func (r *reduction) keepRequisite(found Relevance, own factor.Scope) bool {
	// The author's own parents keep their order, after those that are only recalled.
	wasSeen := func(v factor.Var) bool { return r.links[r.At(v)].seen == r.round }
	requisite := own.Filter(wasSeen)
	if len(requisite) < len(found.Observed) {
		requisite = requisite.Union(r.Sort(found.Observed))
	}
	r.changed = r.changed || r.memory != nil || len(requisite) < len(own)
	stable := len(found.Policies) == 0
	r.tangled = r.tangled || !stable
	for _, decision := range found.Decisions {
		r.settle(decision, requisite)
		if r.accept != nil && !r.tangled && !r.accept(decision, requisite) {
			return false
		}
	}
	if stable && len(found.Terms) > 0 {
		// To the decisions before, a stable submodel is one utility. That keeps a long chain linear.
		r.Replace(found.Terms, []*factor.Table{{Scope: requisite}})
	}
	return true
}
