// Package conflict proves what forgetting costs, by abstraction refinement (Andriushchenko, Češka, Junges and Katoen 2022).
//
// A node of the search has, for each policy row, the actions still allowed. Its bound is the optimum where each decision also
// sees the hidden state. A row is in conflict where the best action depends on that state. The search splits
// the row that would lose most by one action for all states, and takes the node with the highest bound next.
package conflict

import (
	"math"

	"limid/core/internal/bestfirst"
	"limid/core/internal/budget"
	"limid/core/internal/diagram"
	"limid/core/internal/kernel"
	"limid/core/internal/method"
	"limid/core/internal/record"
	"limid/core/query"
)

// Search is that branch and bound. It also offers the strategies that it meets.
type Search struct{}

func (Search) Applies(p *method.Part) bool { return len(p.Diagram.Decisions()) > 0 && fits(p.Diagram) }

func (Search) Run(p *method.Part, b *budget.Budget) {
	// A pass costs a hundredth of building or less, and a few hundred passes already lower the bound.
	const buildingShare = 0.4
	if s := newSearcher(p, newRelaxation(p.Diagram, b.Capped(int64(buildingShare*float64(b.Left()))))); s != nil {
		defer s.close()
		s.search(b)
	}
}

// newSearcher gives nil for no relaxation.
func newSearcher(p *method.Part, r *relaxation) *searcher {
	if r == nil {
		return nil
	}
	return &searcher{tree: tree{relaxation: r}, part: p, Constrained: Constrained{Prices: []float64{1}, Ended: func() bool { return false }}}
}

func (s *searcher) close() { s.Budget.Release(s.bytes) }

func (s *searcher) proceeds() bool { return s.Settle() && !s.Ended() }

// search starts afresh, and reports whether it has ended in a proof.
func (s *searcher) search(b *budget.Budget) bool {
	defer s.moveTo(0)
	p := s.part
	s.Budget, s.nodes, s.open[own] = b, s.nodes[:0], nil
	for _, r := range append(s.twins, s.relaxation) {
		r.stale = len(r.layers) - 1
	}
	s.add(node{}, s.feasibleBound(), &s.open[own])
	if p.Slice != nil && !s.deal(p.Slice) {
		return false
	}
	// A few turns go to the others' nodes, so that this call's bound also falls as it runs.
	const othersEvery = 5
	for turn := 0; ; turn++ {
		mine, theirs := s.open[own].Top(), s.open[others].Top()
		if p.Slice != nil {
			p.Slice.Bound = max(mine, p.Value)
		}
		if !s.promising(min(max(mine, theirs), p.Bound)) {
			p.Cap(p.Value)
			return true
		}
		// A full memory is searched depth first, which needs a value to prune with.
		if p.Cap(max(mine, theirs)); !s.proceeds() || !p.Valued() && turn > 0 && !s.makeRoom(b) {
			return false
		}
		if !s.promising(mine) || theirs > mine && turn%othersEvery == 0 {
			s.expand(&s.open[others])
		} else {
			s.expand(&s.open[own])
		}
	}
}

const own, others = 0, 1

// deal grows the top of the tree in the way that every call does, whatever strategy it has, and keeps every Count-th open node as its own.
func (s *searcher) deal(slice *query.Slice) bool {
	const nodesEach = 64
	s.dealing = true
	all, key := &s.open[own], uint64(0)
	for len(*all) > 0 && len(*all) < nodesEach*slice.Count {
		if s.expand(all); !s.proceeds() {
			return false
		}
	}
	dealt := *all
	s.dealing, *all = false, nil
	for i := 0; len(dealt) > 0; i++ {
		q, owner := dealt.Pop(), others
		if key = kernel.Hash(key, math.Float64bits(q.Bound)^uint64(q.Node)); i%slice.Count == slice.Index {
			owner = own
		}
		s.open[owner].Push(q)
	}
	slice.Key = uint32(key>>32) | 1
	return true
}

type searcher struct {
	tree
	Constrained
	// values has that of each sum under the common actions.
	values   []float64
	part     *method.Part
	expanded int
	// hinted is the value of the part's hint.
	hinted float64
	// While dealing, nothing may depend on the part's strategy.
	dealing bool
	// drop is how far below its bound a node is searched depth first, once the memory is full.
	drop float64
}

func (s *searcher) promising(bound float64) bool { return s.dealing || s.part.Promises(bound) }

func (s *searcher) expand(from *bestfirst.Queue) {
	const trustedMultiple = 100
	q := from.Pop()
	if s.part.Valued() && !s.dealing {
		s.trusted = trustedMultiple * math.Abs(s.part.Value)
	}
	s.moveTo(q.Node)
	if s.drop > 0 || !s.makeRoom(s.Budget) && s.part.Valued() && !s.dealing {
		s.deepen(q, from)
	} else if at := s.choose(); at.loss > 0 {
		s.branch(at, q.Bound, func(m mask, bound float64) {
			if s.promising(bound) {
				s.add(node{q.Node, at.policy, at.row, m}, bound, from)
			}
		})
	}
}

// choose finds where to split the node whose masks are set, with no loss if it is solved. Now and then it rounds the node to a strategy.
func (s *searcher) choose() split {
	const roundEvery = 32
	s.expanded++
	bound := s.bound()
	worst := s.worstConflict()
	settled := worst.loss <= record.Rounding(bound)
	if s.twins != nil {
		s.play(true)
		s.offerFeasible()
	} else if settled || s.expanded%roundEvery == 1 {
		s.offer(s.play(true))
		if !settled {
			// Within the masks of many nodes, policy updating reaches local optima that random restarts seldom do.
			s.updatePolicies()
			s.stale = len(s.layers) - 1
			s.bound()
		}
	}
	switch {
	case !settled:
		return worst
	case s.twins != nil:
		// The rounded strategy reaches the Lagrangian, and yet the next best may be the one that is feasible.
		return s.freeRow()
	}
	// Where actions tie, a row may be in conflict only under the rounded strategy.
	return s.worstRounded()
}

// offer also keeps, as the hint, the best strategy since the last one was taken.
func (s *searcher) offer(value float64) {
	strategy := func() diagram.Strategy { return s.strategy(s.part.Diagram) }
	if s.part.Offer(value, strategy); s.part.Hint == nil || value > s.hinted {
		s.part.Hint, s.hinted = strategy(), value
	}
}

// branch shows visit each side of a split, with its masks set and its bound. It learns from how far the bounds fall.
func (s *searcher) branch(at split, bound float64, visit func(m mask, bound float64)) {
	const learningRate, leastYield = 0.1, 0.01
	p := s.policies[at.policy]
	old, side, meanFall := p.masks[at.row], s.evenSide(at), 0.0
	for _, m := range [2]mask{side, old &^ side} {
		s.restrict(p, at.row, m)
		own := min(s.feasibleBound(), bound)
		meanFall += (bound - own) / 2
		visit(m, own)
	}
	s.restrict(p, at.row, old)
	// Under constraints a bound also falls for what is infeasible, which says nothing of the loss.
	if s.twins == nil {
		p.yield[at.row] += float64(learningRate * (max(meanFall/at.loss, leastYield) - p.yield[at.row]))
	}
}

// deepen stores nothing. It searches below a node down to a threshold, and puts it back with the highest bound that is left.
func (s *searcher) deepen(q bestfirst.Open, from *bestfirst.Queue) {
	const steps = 64
	if s.drop == 0 {
		s.drop = (q.Bound - s.part.Value) / steps
	}
	threshold, left := q.Bound-s.drop, math.Inf(-1)
	var visit func(_ mask, bound float64)
	visit = func(_ mask, bound float64) {
		if bound <= threshold || !s.promising(bound) || !s.proceeds() {
			left = max(left, bound)
		} else if at := s.choose(); at.loss > 0 {
			s.branch(at, bound, visit)
		}
	}
	visit(0, min(s.feasibleBound(), q.Bound))
	if s.promising(left) {
		from.Push(bestfirst.Open{Bound: left, Node: q.Node})
	}
}
