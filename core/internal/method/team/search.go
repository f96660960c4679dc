package team

import (
	"math"
	"math/bits"

	"limid/core/internal/bestfirst"
	"limid/core/internal/budget"
	"limid/core/internal/diagram"
	"limid/core/internal/method"
)

// Search is small-step A* with recursive bounds (Koops, Jansen, Junges and Simão 2023). It fixes the action of one
// type at a time, first round to last. A bound shows the agents each other's histories so far, and no later ones,
// which leaves a shorter problem of the same kind for each joint belief. The same search bounds those, as they are needed.
//
// It departs from the paper in running by passes, each of which lets the inner searches take more steps.
type Search struct{}

func (Search) Applies(p *method.Part) bool {
	t := remembering(p)
	return t != nil && t.agents <= mostSearched && t.rounds() != nil
}

type searcher struct {
	*team
	rounds []round
	part   *method.Part
	budget.Account
	// width is the bits of an agent's type in a key.
	width int

	pass int32
	// allowance is the steps of one inner search in this pass, and inner counts those of all.
	allowance, inner int64
	// frontiers has one for each depth of the recursion.
	frontiers []*frontier

	// scratch is the part of the memory that is scratch space.
	scratch float64
	stopped bool

	// The rest is scratch space, which an inner search overwrites.
	joints, sorted  []jointType
	clusters        []span
	weights, middle []float64
	actions, order  []int
	policy          policy
	responses       []int32
}

const (
	// The first pass is short, since rough bounds on all beliefs spare most of the long searches.
	firstAllowance, allowanceGrowth = 4, 8
	// The outer search takes as many steps as all the inner ones, and at least this many allowances.
	outerAllowances = 8
	// mostDepth keeps the recursion within the host's stack.
	mostDepth = 500
)

func (Search) Run(p *method.Part, b *budget.Budget) {
	t := teamOf(p)
	s := &searcher{team: t, rounds: t.rounds(), part: p, width: 64 / t.agents, Account: budget.Account{Budget: b, MostBytes: b.Room() / 2}}
	defer func() {
		s.Release(0)
		p.Cramped = p.Cramped || s.OutOfMemory
	}()
	if !s.link(p.Diagram, b) {
		return
	}
	p.Cap(s.rounds[0].relaxed[0][0])
	root := commonKnowledge(0, &jointBelief{states: []float64{1}})
	for s.allowance = firstAllowance; !s.stopped && !p.Proven(); s.allowance *= allowanceGrowth {
		s.pass, s.inner = s.pass+1, 0
		s.search(root, 0, p.Bound, 0)
	}
}

// search lowers a bound on a joint action in a game of one joint type, and reports whether it is then exact.
// The outer search, at depth 0, is that of the part itself.
func (s *searcher) search(from *game, action int, bound float64, depth int) (_ float64, exact bool) {
	if depth == len(s.frontiers) {
		s.frontiers = append(s.frontiers, &frontier{})
	}
	f, bytes := s.frontiers[depth], 0.0
	f.games, f.nodes, f.heap = f.games[:0], f.nodes[:0], f.heap[:0]
	defer func() {
		clear(f.games)
		s.Bytes -= bytes
	}()
	begin := func(g *game, parent int32) {
		if g != nil {
			size := s.gameBytes(g)
			f.games, bytes, s.Bytes = append(f.games, g), bytes+size, s.Bytes+size
			s.add(f, node{parent: parent, game: int32(len(f.games) - 1)}, bound)
		}
	}
	begin(s.advance(from, []int{action}), -1)
	for steps := int64(0); s.proceeds(); steps++ {
		if depth == 0 && len(f.heap) == 0 {
			s.part.Cap(s.part.Value)
			break
		}
		first := f.heap[0]
		bound = first.Bound
		if !s.goesOn(bound, steps, depth) {
			break
		}
		n := f.nodes[first.Node]
		g, r := f.games[n.game], &s.rounds[f.games[n.game].round]
		s.policy, _ = f.policy(first.Node, s.policy)
		s.Work += int64(100 + 8*len(s.policy) + 12*bits.Len(uint(len(f.heap))))
		// A node starts with its parent's bound, and gets its own only when it comes first. Rounding must not break a tie.
		own := s.completion(g, s.policy)
		if own < bound-float64(noise*math.Abs(bound)) {
			if depth == 0 && own <= s.part.Value {
				f.heap.Pop()
			} else {
				f.heap.ReplaceFirst(bestfirst.Open{Bound: own, Node: first.Node})
			}
			continue
		}
		mover, final := s.mover(g, len(s.policy)), g.round+1 == len(s.rounds)
		switch {
		case final && mover >= len(r.moves)-1:
			if depth == 0 {
				s.part.Offer(own, func() diagram.Strategy { return s.strategyAt(f, first.Node) })
				s.part.Cap(s.part.Value)
			}
			return own, true
		case !final && depth < mostDepth && s.refine(g, depth):
			// The node comes up again, with a bound that may be lower.
			steps--
		case !final && depth > 0 && len(g.joints) == 1:
			// The belief is common knowledge, so its own bounds are all there is to find.
			return min(own, bound), g.joints[0].belief.passes[s.actions[0]] == settled
		case mover == len(r.moves):
			f.heap.Pop()
			begin(s.advance(g, s.actions), first.Node)
		default:
			f.heap.Pop()
			for action := r.Decisions[mover].Size - 1; action >= 0; action-- {
				s.add(f, node{first.Node, n.game, n.assigned + 1, action}, bound)
			}
		}
	}
	return bound, false
}

// goesOn notes the bound of a search after some steps, and reports whether it may take another.
func (s *searcher) goesOn(bound float64, steps int64, depth int) bool {
	if depth > 0 {
		s.inner++
		return steps <= s.allowance
	}
	// The nodes that were pruned are worth no more than the best strategy.
	s.part.Cap(max(bound, s.part.Value))
	return !s.part.Proven() && steps <= max(s.inner, outerAllowances*s.allowance)
}

// add counts a frontier's memory as it grows. It is kept for the next search at that depth.
func (s *searcher) add(f *frontier, n node, bound float64) {
	before := cap(f.nodes)
	f.add(n, bound)
	s.Work, s.Bytes = s.Work+60, s.Bytes+nodeBytes*float64(cap(f.nodes)-before)
}

// gameBytes includes the beliefs of the last round, which no other game shares.
func (s *searcher) gameBytes(g *game) float64 {
	bytes, jointBytes := 300.0, 48.0
	for _, next := range g.reads {
		bytes += float64(4 * len(next))
	}
	if g.round+1 == len(s.rounds) {
		jointBytes += s.rounds[g.round].beliefBytes()
	}
	return bytes + float64(jointBytes*float64(len(g.joints)))
}

// refine searches from the first joint action of the completion whose bound this pass has not yet lowered, if there is one.
func (s *searcher) refine(g *game, depth int) bool {
	for i, joint := range g.joints {
		belief, action := joint.belief, s.actions[i]
		if belief.passes[action] < s.pass {
			bound, exact := s.search(commonKnowledge(g.round, belief), action, belief.bounds[action], depth+1)
			belief.bounds[action], belief.passes[action] = min(bound, belief.bounds[action]), s.pass
			if exact {
				belief.passes[action] = settled
			}
			return true
		}
	}
	return false
}

// strategyAt is that of a node in the last round, with the best responses of the last mover.
func (s *searcher) strategyAt(f *frontier, at int32) diagram.Strategy {
	layers := make([]layer, len(s.moves))
	for responses := s.responses; at >= 0; responses = nil {
		g := f.games[f.nodes[at].game]
		var p policy
		p, at = f.policy(at, nil)
		p = append(p, responses...)
		for i, k := range s.rounds[g.round].moves {
			types := g.types[s.moves[k].agent]
			layers[k], p = layer{g.reads[i], p[:types:types]}, p[types:]
		}
	}
	return s.strategy(layers)
}

// proceeds settles the account, and reports whether the search may go on.
func (s *searcher) proceeds() bool {
	s.stopped = !s.Settle() || s.stopped
	return !s.stopped
}
