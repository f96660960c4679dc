package graph

import (
	"slices"

	"limid/core/internal/diagram"
	"limid/core/internal/factor"
)

// Reduce returns the minimal reduction of d (Lauritzen and Nilsson 2001): no
// barren node, and each decision with just its requisite observations as its
// parents. The optimum is unchanged. Removing one arc can free another, so it
// repeats until none goes.
func Reduce(d *diagram.Diagram) *diagram.Diagram {
	reduced, _ := ReduceWithin(d, nil, 0)
	return reduced
}

// ReduceRecalling is Reduce for decisions that start out with full recall. To stay linear in time,
// it gives up at a decision that needs to recall far more than any table could hold.
func ReduceRecalling(d *diagram.Diagram) (reduced *diagram.Diagram, first Recalled) {
	const mostRecalled = 64
	return ReduceWithin(d, FullRecall(d), mostRecalled)
}

// Recalled is a decision with the observations that it may need, among them some that are not its parents.
type Recalled struct {
	Decision factor.Var
	Needs    factor.Scope
}

// ReduceWithin is Reduce for decisions that start out with some recall, or none if that is nil. Where
// recall would give a decision more than the given number of arcs, it returns nil and the first decision that it met to need any.
// It also gives up where listing what is recalled would take too long, and may then have met no such decision.
func ReduceWithin(d *diagram.Diagram, recall *Recall, most int) (reduced *diagram.Diagram, first Recalled) {
	if d.SharesPolicies() {
		return reduceAroundShared(d, recall, most)
	}
	for {
		r := reduction{Sweep: NewSweep(d), memory: recall, most: most, listable: float64(most) * (4*float64(len(d.Nodes)) + 1000), siblings: NewSet(d), observed: NewSet(d)}
		if !r.pass() {
			return nil, r.first
		}
		nodes := slices.Clone(d.Nodes)
		for i := range nodes {
			nodes[i].Parents = r.links[i].parents
		}
		d, recall = diagram.New(nodes, nil).Valuing(d.Utilities), nil
		if !r.unstable || !r.changed {
			return d, first
		}
	}
}

// reduceAroundShared takes each decision with a shared policy for a chance node. What
// its table reads is for all copies together to need, so it keeps every arc, and recalls nothing.
func reduceAroundShared(d *diagram.Diagram, recall *Recall, most int) (reduced *diagram.Diagram, first Recalled) {
	nodes := slices.Clone(d.Nodes)
	for i, n := range nodes {
		if n.Policy > 0 {
			nodes[i] = diagram.Chance(&factor.Table{Scope: n.Family()})
		}
	}
	if reduced, first = ReduceWithin(diagram.New(nodes, d.Utilities), recall, most); reduced == nil {
		return nil, first
	}
	nodes = slices.Clone(reduced.Nodes)
	for i, n := range nodes {
		if own := d.Node(n.Var); own.Policy > 0 {
			nodes[i] = *own
		}
	}
	return diagram.New(nodes, d.Utilities), first
}

// A reduction is one pass over the decisions, last to first.
type reduction struct {
	*Sweep
	memory *Recall
	// most is how many arcs the memory may give a decision, and first is the first to get any.
	most int
	// listable is how many more recalled nodes the ball may be passed to.
	listable float64
	first    Recalled
	// siblings are the current stage, and observed is what it sees.
	siblings, observed *Set
	// unstable is set once a decision's best policy depends on another's. Until then one pass is enough.
	unstable, changed bool
}

func (r *reduction) pass() bool {
	for _, stage := range slices.Backward(r.stages()) {
		own, q := r.Node(stage[0]).Parents, r.question(stage)
		for _, decision := range slices.Backward(stage) {
			if r.links[r.At(decision)].settled || r.memory == nil && len(own) == 0 && r.unstable {
				continue
			}
			q.Decisions = factor.Scope{decision}
			if !r.keepRequisite(r.Relevant(q), own) {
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
		q.Observed, q.Observations, q.SkipUnaffected = r.observed.Fill(seen, stage).Has, &seen, r.Unaffected(seen)
		q.stopEarly, q.mostRequisite = true, len(seen)
	}
	own := r.Node(stage[0]).Parents
	if r.memory == nil {
		list(own)
		if len(r.Nodes) > smallDiagram {
			q.mostRequisite = len(own.Filter(func(v factor.Var) bool { return !r.separatedNearby(v, q.Observed) }))
		}
		return q
	}
	q.recalls = func(decision factor.Var) factor.Scope {
		// Each of a long line of decisions would list the whole of its past.
		if r.listable < 0 {
			return nil
		}
		all, _ := r.memory.Seen(decision, len(r.Nodes))
		r.listable -= float64(len(all))
		return all
	}
	if seen, short := r.memory.Seen(stage[0], len(own)+shortMemory); short {
		list(seen)
	} else {
		q.Observed = func(v factor.Var) bool { return r.siblings.Has(v) || r.memory.Sees(stage[0], v) }
	}
	return q
}

func (r *reduction) keepRequisite(found Relevance, own factor.Scope) bool {
	// The author's own parents keep their order, after those that are only recalled.
	wasSeen := func(v factor.Var) bool { return r.links[r.At(v)].visited == r.round }
	requisite := own.Filter(wasSeen)
	recalls := len(requisite) < len(found.Observed)
	if r.first.Needs == nil && recalls {
		r.first = Recalled{found.Decisions[0], found.Observed}
	}
	if len(found.Observed)-len(requisite) > r.most || r.listable < 0 {
		return false
	}
	if recalls {
		requisite = requisite.Union(r.Sort(found.Observed))
	}
	r.changed = r.changed || r.memory != nil || len(requisite) < len(own)
	stable := len(found.Policies) == 0
	r.unstable = r.unstable || !stable
	for _, decision := range found.Decisions {
		r.settle(decision, requisite)
	}
	if stable && len(found.Terms) > 0 {
		// To the decisions before, a stable submodel is one utility. That keeps a long chain linear.
		r.Replace(found.Terms, requisite)
	}
	return true
}
