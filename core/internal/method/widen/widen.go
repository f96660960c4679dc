// Package widen finds strategies in which the decisions see less than they may.
//
// A strategy for a diagram with fewer arcs is one for this diagram too, and fewer arcs make a smaller
// junction tree. So it starts from the best constant actions, and adds arcs from the strategy in hand.
package widen

import (
	"math"
	"slices"

	"limid/core/internal/budget"
	"limid/core/internal/diagram"
	"limid/core/internal/factor"
	"limid/core/internal/graph"
	"limid/core/internal/jtree"
	"limid/core/internal/method"
	"limid/core/internal/method/conflict"
	"limid/core/internal/method/search"
	"limid/core/internal/record"
)

// Search climbs with each set of arcs in turn. Where the part has no tree of its own, it then searches on at the one that did best.
type Search struct{}

func (Search) Applies(p *method.Part) bool { return len(p.Diagram.Decisions()) > 0 }

func (Search) Run(p *method.Part, b *budget.Budget) {
	// A climb takes a few cycles, and no one diagram may use up the budget.
	const room, cycles, climbShare = 0.4, 4, 0.5
	var best *search.Climber
	var bestTree *jtree.Tree
	defer func() {
		if bestTree != nil {
			p.Updates += best.Updates
			bestTree.Close()
		}
	}()
	// own has the best of this method alone, which the part's other methods may have beaten.
	own := record.New(p.Diagram)
	own.Changed = func() { p.Offer(own.Value, func() diagram.Strategy { return own.Strategy }) }
	for d, whole := range widenings(p) {
		if whole && p.Tree != nil || !b.Spend(2000*int64(len(d.Nodes))) {
			break
		}
		d = graph.Reduce(d)
		if len(d.Decisions()) == 0 {
			continue
		}
		tree := jtree.Afford(jtree.PlanForest, d, room*b.Room(), cycles, b)
		if tree == nil {
			// Sparse matrices may be affordable where the dense tables of a tree are not.
			if conflict.Climb(&method.Part{Record: own, Diagram: d}, b.Share(climbShare)) {
				continue
			}
			break
		}
		before, part := own.Value, b.Capped(int64(climbShare*float64(b.Left())))
		c := search.NewClimber(tree, own, part)
		c.ClimbFromEach(d, own.Strategy)
		// More arcs are worth a costlier tree only where they have gained something.
		if best == nil || own.Value-before > record.Rounding(own.Value) {
			c, tree, best, bestTree = best, bestTree, c, tree
		}
		if tree != nil {
			p.Updates += c.Updates
			tree.Close()
		}
	}
	if best != nil && p.Tree == nil {
		p.Widen(bestTree.Cost.Width)
		// It stops once learned rules, which observe more, have done better.
		for work := int64(5e7); b.Stopped() == "" && p.Candidate.Value-record.Doubt*p.Candidate.StandardError <= own.Value; work = min(2*work, budget.Unlimited) {
			p.Updates += best.Updates
			if best = search.NewClimber(bestTree, own, b.Capped(work)); best.ClimbFrom(own.Strategy) {
				best.Explore(p.Random, search.Endless, search.NoHint)
			}
		}
	}
}

// widenings yields ever wider diagrams, and says of each whether it has all the arcs. In the first the decisions
// see nothing, in the second what is new to them, and from then on more and more of the latest that they remember.
func widenings(p *method.Part) func(yield func(*diagram.Diagram, bool) bool) {
	const firstRows, mostRows = 64, 1 << 16
	return func(yield func(*diagram.Diagram, bool) bool) {
		arcs := -1
		for level, rows, remembered := 0, 1.0, 0; rows <= mostRows; level++ {
			narrowed, count, whole := narrow(p, rows, remembered)
			if count > arcs && !yield(narrowed, whole) || whole {
				return
			}
			if arcs, rows = count, max(4*rows, firstRows); level > 0 {
				remembered = max(2*remembered, 1)
			}
		}
	}
}

// narrow leaves a shared policy as it is, and each other decision its new observations and some that it remembers, within a number of rows.
func narrow(p *method.Part, rows float64, remembered int) (_ *diagram.Diagram, arcs int, whole bool) {
	d := p.Diagram
	// An observation is new to the decisions that come after just as many others as the first to see it does.
	nodes, rounds, firstSeen := slices.Clone(d.Nodes), d.Rounds(), slices.Repeat([]int{math.MaxInt}, len(d.Nodes))
	whole = !p.Recalls
	for i, n := range nodes {
		if n.IsDecision() || n.Guard {
			firstSeen[i] = 0
		}
		if !n.IsDecision() {
			continue
		}
		for _, v := range n.Parents {
			firstSeen[d.At(v)] = min(firstSeen[d.At(v)], rounds[i])
		}
		if n.Policy > 0 {
			arcs += len(n.Parents)
			continue
		}
		isOld := func(v factor.Var) bool { return firstSeen[d.At(v)] < rounds[i] }
		latest := d.Sort(slices.Clone(n.Parents))
		slices.Reverse(latest)
		news := latest.Filter(func(v factor.Var) bool { return !isOld(v) })
		if p.Recalls {
			latest = p.Sight.Latest(n.Var, len(n.Parents)+remembered)
		}
		memories := latest.Filter(isOld)
		var sees factor.Scope
		for _, v := range slices.Concat(news, memories[:min(remembered, len(memories))]) {
			if sees.Cells()*float64(v.Size) > rows {
				break
			}
			sees = append(sees, v)
		}
		nodes[i].Parents, arcs, whole = d.Sort(sees), arcs+len(sees), whole && len(sees) == len(n.Parents)
	}
	return diagram.New(nodes, d.Utilities), arcs, whole
}
