package conflict

import (
	"math"
	"math/rand/v2"
	"slices"

	"limid/core/internal/budget"
	"limid/core/internal/method"
	"limid/core/internal/record"
)

// Tabu is the tabu search with no constraints. Its steps cost a tenth of a junction tree's where tables are small,
// and it escapes local optima where several steps must change together.
type Tabu struct{}

func (Tabu) Applies(p *method.Part) bool { return Search{}.Applies(p) }

func (Tabu) Run(p *method.Part, b *budget.Budget) {
	const buildingShare = 0.25
	if s := newSearcher(p, newRelaxation(p.Diagram, b.Capped(int64(buildingShare*float64(b.Left()))))); s != nil {
		defer s.close()
		s.tabuSearch(b)
	}
}

// Climb rounds the relaxation and improves that strategy by policy updating. It reports whether the interface was narrow enough.
func Climb(p *method.Part, b *budget.Budget) bool {
	s := newSearcher(p, newRelaxation(p.Diagram, b))
	if s != nil {
		defer s.close()
		s.bound()
		s.play(true)
		s.updatePolicies()
	}
	return s != nil
}

// updatePolicies is single policy updating from the common actions, first decision to last, until a cycle gains nothing.
// One cycle on the matrices costs about as much as one step of the tabu search.
func (s *searcher) updatePolicies() {
	for before, value := math.Inf(-1), s.play(false); value-before > record.Rounding(value) && s.proceeds(); {
		s.follow()
		before, value = value, s.play(true)
		s.offer(value)
	}
}

// tabuSearch changes one row at a time, to the action that does best under a penalty for each limit that is missed, and
// leaves that row alone for a while. A penalty rises while its limit is missed and falls while it is met, so the search keeps crossing it.
func (s *searcher) tabuSearch(b *budget.Budget) {
	const swing, patience, widest = 1.15, 400, 1e6
	s.Budget = b
	sums, random := s.sums(), rand.New(rand.NewPCG(s.part.Random.Uint64(), 0))
	s.bound()
	s.play(true)
	for _, l := range s.layers[1:] {
		if parents, start := s.part.Diagram.Node(l.Decision).Parents, s.part.Start[l.Decision]; start.Choices != nil && parents.Covers(start.Choices.Scope) {
			copy(l.common, start.Over(parents))
		}
	}
	if s.twins == nil {
		s.updatePolicies()
	}
	free, rows := make([][]int, len(s.policies)), 0
	for i, p := range s.policies {
		free[i], rows = make([]int, len(p.common)), rows+len(p.common)
	}
	prices := slices.Clone(s.Prices)
	for k, price := range prices {
		if price == 0 {
			prices[k] = 1
		}
	}
	penalties, after := slices.Clone(prices), make([]float64, len(sums))
	for step, gained, best := 0, 0, s.part.Value; step-gained < patience*rows && s.proceeds(); step++ {
		if s.offerFeasible(); s.part.Value > best {
			gained, best = step, s.part.Value
		}
		for k, twin := range sums {
			if twin.follow(); s.values[k] < 0 {
				penalties[k] = min(penalties[k]*swing, prices[k]*widest)
			} else {
				penalties[k] = max(penalties[k]/swing, prices[k]/widest)
			}
		}
		move, top, movable := split{}, math.Inf(-1), 0
		for i, p := range s.policies {
			for row, held := range p.common {
				moves := false
				for action := range int32(p.actions) {
					if action == held {
						continue
					}
					score, feasible := 0.0, true
					for k, twin := range sums {
						after[k] = s.values[k] + twin.gainOf(p, row, action)
						if k > 0 && after[k] < 0 {
							score, feasible = score+float64(penalties[k]*after[k]), false
						}
					}
					if slices.Equal(after, s.values) {
						continue
					}
					if moves, score = true, score+after[0]; feasible && s.promising(after[0]) && len(p.layers) == 1 {
						score = math.Inf(1)
					} else if free[i][row] > step {
						continue
					}
					if score > top {
						move, top = split{policy: int32(i), row: int32(row), action: action}, score
					}
				}
				if moves {
					movable++
				}
			}
		}
		if movable == 0 {
			return
		}
		if !math.IsInf(top, -1) {
			s.policies[move.policy].common[move.row], free[move.policy][move.row] = move.action, step+2+random.IntN(1+movable/2)
		}
	}
}

// follow finds the values of the common actions, in place of the relaxed ones.
func (r *relaxation) follow() {
	for at := len(r.layers) - 1; at > 0; at-- {
		l := &r.layers[at]
		clear(l.before)
		for row, arrivals := range l.Arrivals {
			for _, e := range arrivals {
				l.before[e.From] += float64(e.P * l.values[int(e.To)*l.actions+int(l.common[row])])
			}
			r.Work += int64(4 + 2*len(arrivals))
		}
		r.findValues(at - 1)
	}
}

// gainOf is what one row adds by another action. For a shared policy that is only the first order.
func (r *relaxation) gainOf(p *policy, row int, action int32) (gain float64) {
	for _, at := range p.layers {
		l := &r.layers[at]
		for _, e := range l.Arrivals[row] {
			values := l.values[int(e.To)*p.actions:]
			gain += float64(l.mass[e.From] * e.P * (values[action] - values[p.common[row]]))
		}
		r.Work += int64(12 + 2*len(l.Arrivals[row]))
	}
	return gain
}
