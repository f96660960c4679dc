package conflict

import (
	"math"
	"math/bits"
	"slices"

	"limid/core/internal/budget"
	"limid/core/internal/diagram"
	"limid/core/internal/factor"
	"limid/core/internal/method"
)

// Constrained maximises the expectation of one sum of utilities, while those of some others stay at or above 0.
type Constrained struct {
	// Sums has the objective first.
	Sums [][]*factor.Table
	// Prices weigh the sums into a Lagrangian. That of the objective is 1, or 0 if nothing is known to be feasible.
	Prices []float64
	// Ended is one more reason to stop.
	Ended func() bool
}

// Run tries for a quick proof, then improves the strategy by tabu search, and then tries again with all the work that is left.
// The part gets only feasible strategies, and its bound falls to minus infinity where it is proven that there is none.
func (c Constrained) Run(p *method.Part, b *budget.Budget) {
	const quickWork, tabuShare = 2e7, 0.5
	if s := c.newSearcher(p, b); s != nil {
		defer s.close()
		if !s.search(b.Capped(quickWork)) {
			s.tabuSearch(b.Share(tabuShare))
			s.search(b)
		}
	}
}

// newSearcher has the Lagrangian as its relaxation, and one twin of that for each sum. It is nil where they are too wide.
func (c Constrained) newSearcher(p *method.Part, b *budget.Budget) *searcher {
	const buildingShare = 0.25
	building := b.Capped(int64(buildingShare * float64(b.Left())))
	relax := func(weights []float64) *relaxation {
		var utilities []*factor.Table
		for k, sum := range c.Sums {
			for _, u := range sum {
				utilities = append(utilities, factor.Map(u, func(value float64) float64 { return weights[k] * value }))
			}
		}
		return newRelaxation(diagram.New(p.Diagram.Nodes, utilities), building)
	}
	s := newSearcher(p, relax(c.Prices))
	if s == nil {
		return nil
	}
	s.Constrained = c
	for k := range c.Sums {
		alone := make([]float64, len(c.Sums))
		alone[k] = 1
		twin := relax(alone)
		if twin == nil {
			s.close()
			return nil
		}
		for at := range twin.layers {
			twin.layers[at].policy = s.layers[at].policy
		}
		s.twins, s.bytes, twin.Account = append(s.twins, twin), s.bytes+twin.bytes, s.Account
	}
	return s
}

// offerFeasible values each sum under the common actions, and records them if they are feasible.
func (s *searcher) offerFeasible() {
	s.values = s.values[:0]
	for _, r := range s.sums() {
		s.values = append(s.values, r.play(false))
	}
	if !slices.ContainsFunc(s.values[1:], func(slack float64) bool { return slack < 0 }) {
		s.part.Offer(s.values[0], func() diagram.Strategy { return s.strategy(s.part.Diagram) })
	}
}

// sums has a relaxation for the objective, and then one for each constraint.
func (s *searcher) sums() []*relaxation {
	if s.twins == nil {
		return []*relaxation{s.relaxation}
	}
	return s.twins
}

// feasibleBound is minus infinity where no strategy within the masks is feasible.
func (s *searcher) feasibleBound() float64 {
	switch {
	case s.twins == nil:
		return s.bound()
	case slices.ContainsFunc(s.twins[1:], func(twin *relaxation) bool { return twin.bound() < 0 }):
		return math.Inf(-1)
	case s.Prices[0] > 0:
		return min(s.twins[0].bound(), s.bound())
	case s.bound() < 0:
		return math.Inf(-1)
	}
	return s.twins[0].bound()
}

// freeRow is a row with several actions left that the common actions reach, the one where a change costs most. With none, they are the node's only strategy.
func (s *searcher) freeRow() (found split) {
	for i, p := range s.policies {
		for row, m := range p.masks {
			if m&(m-1) == 0 || !s.reaches(p, row) {
				continue
			}
			least := math.Inf(1)
			for rest := m &^ (1 << p.common[row]); rest != 0; rest &= rest - 1 {
				least = min(least, s.lossOf(p, row, bits.TrailingZeros64(uint64(rest))))
			}
			if least = max(least, math.SmallestNonzeroFloat64); least > found.loss {
				found = split{int32(i), int32(row), p.common[row], least}
			}
		}
	}
	return found
}

func (r *relaxation) reaches(p *policy, row int) bool {
	for _, at := range p.layers {
		for _, e := range r.layers[at].Arrivals[row] {
			if r.Work++; r.layers[at].mass[e.From] > 0 {
				return true
			}
		}
	}
	return false
}
