package belief

import (
	"slices"

	"limid/core/internal/chain"
	"limid/core/internal/kernel"
	"limid/core/internal/markov"
)

// A controller is a graph with cycles. Its first node is at the root.
type controller struct {
	nodes []*node
	// values and visits have those of all the nodes, one after another.
	values, visits []float64
	value          float64
}

// A node takes an action, and has a node for each of its outcomes.
type node struct {
	at     *stage
	action int32
	next   []*node
	// values and visits are by state. The visits are discounted, and their shares are the node's belief.
	values, visits []float64
	// number is its place in its graph, and offset that of its values.
	number, offset int
}

func (n *node) act() *chain.Action { return &n.at.Actions[n.action] }

// graphFrom copies the nodes that a root leads to, breadth first.
func (s *solver) graphFrom(root *node) *controller {
	g, originals, copies, cells := &controller{}, []*node{root}, map[*node]*node{root: {}}, 0
	for k := 0; k < len(originals); k++ {
		from, n := originals[k], copies[originals[k]]
		*n = node{at: from.at, action: from.action, next: make([]*node, len(from.next)), number: k, offset: cells}
		for i, next := range from.next {
			if copies[next] == nil {
				copies[next], originals = &node{}, append(originals, next)
			}
			n.next[i] = copies[next]
		}
		g.nodes, cells, s.Work = append(g.nodes, n), cells+n.at.States(), s.Work+int64(500+60*len(n.next))
	}
	g.values, g.visits, s.Work = make([]float64, cells), make([]float64, cells), s.Work+2*int64(cells)
	for k, n := range g.nodes {
		n.values, n.visits = g.values[n.offset:][:n.at.States()], g.visits[n.offset:][:n.at.States()]
		copy(n.values, originals[k].values)
		copy(n.visits, originals[k].visits)
	}
	return g
}

// evaluate finds the values within a share of the largest, or up to rounding. It reports whether the budget let it.
func (s *solver) evaluate(g *controller, share float64) bool {
	ok := markov.Contract(g.values, share*(1-s.loop.Discount), s.Budget, func(x []float64, isHomogeneous bool) {
		for _, n := range slices.Backward(g.nodes) {
			s.expect(x[n.offset:][:len(n.values)], n.act(), isHomogeneous, func(k int) []float64 { return x[n.next[k].offset:] })
		}
		s.Settle()
	})
	g.value = g.values[0]
	return ok
}

// findVisits finds the visits within a share of the most.
func (s *solver) findVisits(g *controller, share float64) bool {
	type arc struct {
		entries []chain.Entry
		middle  []float64
	}
	arcs, middles := make([][]arc, len(g.nodes)), make([][]float64, len(g.nodes))
	for k, n := range g.nodes {
		middles[k] = make([]float64, n.act().Middle)
		for i, next := range n.next {
			arcs[next.number] = append(arcs[next.number], arc{n.act().Outcomes[i].Entries, middles[k]})
		}
		s.Work += int64(200 + 60*len(n.next))
	}
	move := func(n *node, x []float64) {
		clear(middles[n.number])
		kernel.Forward(middles[n.number], n.act().Moves, x[n.offset:])
		s.Work += int64(30 + 3*len(n.act().Moves)/2)
	}
	ok := markov.Contract(g.visits, share*(1-s.loop.Discount), s.Budget, func(x []float64, isHomogeneous bool) {
		for _, n := range g.nodes {
			move(n, x)
		}
		for k, n := range g.nodes {
			if clear(x[n.offset:][:len(n.visits)]); k == 0 && !isHomogeneous {
				x[0] = 1
			}
			for _, a := range arcs[k] {
				kernel.Forward(x[n.offset:], a.entries, a.middle)
				s.Work += int64(10 + len(a.entries))
			}
			move(n, x)
		}
		s.Settle()
	})
	for i, visits := range g.visits {
		g.visits[i] = max(visits, 0)
	}
	return ok
}

// indexNodes gives each stage the list of its nodes in a graph, and their values to scan.
func (s *solver) indexNodes(g *controller) {
	for _, layer := range s.layers {
		for _, at := range layer {
			at.nodes, at.nodeValues.count = at.nodes[:0], 0
		}
	}
	for _, n := range g.nodes {
		s.addNode(n)
	}
}

func (s *solver) addNode(n *node) {
	n.at.nodes, s.Work = append(n.at.nodes, n), s.Work+int64(50+3*len(n.values))
	n.at.nodeValues.add(n.values)
}

// blind is the graph that keeps to one action, whatever it sees. It has a node at every stage.
func (s *solver) blind(action int32) *controller {
	nodes := map[*stage]*node{}
	// For the copy, the root gets an arc to every node, so that none is left out. Those arcs are then dropped.
	var all []*node
	for _, at := range slices.Concat(s.layers...) {
		nodes[at] = &node{at: at, action: at.Slot(action)}
		all = append(all, nodes[at])
	}
	for _, n := range all {
		for _, o := range n.act().Outcomes {
			n.next = append(n.next, nodes[n.at.later[o.Next]])
		}
	}
	all[0].next = append(all[0].next, all[1:]...)
	g := s.graphFrom(all[0])
	g.nodes[0].next = g.nodes[0].next[:len(g.nodes[0].act().Outcomes)]
	return g
}

// addPlans adds the nodes of a graph to the lower bounds of their stages. Its values must be exact.
func (s *solver) addPlans(g *controller) {
	plans := make([]*plan, len(g.nodes))
	for k, n := range g.nodes {
		plans[k] = s.blankPlan(n.at, n.action, make([]*plan, len(n.next)))
		copy(plans[k].values, n.values)
	}
	for k, n := range g.nodes {
		for i, next := range n.next {
			plans[k].next[i] = plans[next.number]
		}
		plans[k].weight = kernel.Sum(n.visits)
		s.Work += n.at.addPlan(plans[k])
	}
}

// export writes a graph for the one agent that takes every turn. An observation that a node
// holds impossible leads to the node that is best where nothing but that observation is known.
func (s *solver) export(g *controller) chain.Strategy {
	s.indexNodes(g)
	turns, exported := s.loop.Turns, make(chain.Graph, len(g.nodes))
	otherwise := make([][]int32, len(turns))
	for i, layer := range s.layers {
		best, anyNode := make([]int32, len(layer)), int32(slices.IndexFunc(g.nodes, func(n *node) bool { return n.at.layer == i }))
		for k, at := range layer {
			if best[k] = anyNode; len(at.nodes) > 0 {
				place, _ := s.best(&at.nodeValues, slices.Repeat([]float64{1}, at.States()), 0)
				best[k] = int32(at.nodes[place].number)
			}
		}
		for _, stage := range turns[i].Stages {
			otherwise[i] = append(otherwise[i], best[max(stage, 0)])
		}
	}
	for k, n := range g.nodes {
		exported[k] = chain.Node{Layer: n.at.layer, Action: n.at.Allowed[n.action]}
		if next := s.loop.After(n.at.layer); turns[next].Node >= 0 {
			exported[k].Next = slices.Clone(otherwise[next])
			for i, o := range n.act().Outcomes {
				exported[k].Next[o.Observed] = int32(n.next[i].number)
			}
		}
	}
	return chain.Strategy{Graphs: []chain.Graph{exported}}
}
