package belief

import (
	"math"
	"slices"
)

// A candidate is a belief that the selected points of one layer lead to.
type candidate struct {
	at  *stage
	key uint64
	// start is the place of its belief in the solver's arena.
	start int
	// mass is the probability of coming there, and gap what may be gained there.
	mass, gap float64
}

func (c *candidate) priority() float64 { return c.mass * c.gap }

type placed struct {
	at  *stage
	key uint64
}

// open reports whether a point's bounds are further apart than a proof allows.
func (s *solver) open(p *point) bool { return p.upper-p.lower > s.negligible }

// A visit is a point that a sweep goes through at some depth, with the mass that it has there.
type visit struct {
	at    *stage
	point *point
	mass  float64
}

// explore selects up to a number of points at each depth, first to last: the beliefs that good actions lead to, by what
// may be gained there. It goes to the last decision of a chain. In a loop it narrows with the discount, until little is left.
func (s *solver) explore(width int) (whole, ok bool) {
	s.visits, whole = append(s.visits[:0], []visit{{s.layers[0][0], s.root, 1}}), true
	for depth, reach := 0, 1.0; depth < s.depth && len(s.visits[depth]) > 0; depth++ {
		s.candidates, s.arena = s.candidates[:0], s.arena[:0]
		clear(s.places)
		for _, v := range s.visits[depth] {
			if s.addSuccessors(v); !s.Settle() {
				return false, false
			}
		}
		if s.Work += 300; s.loop != nil && s.visits[depth][0].at.layer == len(s.layers)-1 {
			reach *= s.loop.Discount
		}
		own := int(math.Ceil(float64(width) * reach))
		whole = whole && len(s.candidates) <= own
		if !s.sample(own, reach) {
			return false, false
		}
	}
	return whole, true
}

// addSuccessors sends most of a point's mass through the action with the highest bound and that of its best plan, and a little through any other that could be better.
func (s *solver) addSuccessors(v visit) {
	const others = 0.08
	at, p := v.at, v.point
	optimistic, greedy := 0.8, 0.12
	if s.aim == atValue {
		optimistic, greedy = 0.3, 0.62
	}
	top := slices.Index(p.actionBounds, slices.Max(p.actionBounds))
	for action, actionBound := range p.actionBounds {
		gap, share := min(actionBound, p.upper)-p.lower, others/float64(len(p.actionBounds))
		if gap <= s.negligible {
			continue
		}
		if action == top {
			share += optimistic
		}
		if action == int(p.best.action) {
			share += greedy
		}
		a := &at.Actions[action]
		s.successors(at, a, p.belief, func(outcome int, probability float64, belief []float64) {
			s.addCandidate(at.later[a.Outcomes[outcome].Next], belief, v.mass*share*probability, gap)
		})
	}
}

func (s *solver) addCandidate(at *stage, belief []float64, mass, gap float64) {
	key := keyOf(belief)
	s.Work += 150
	if i, met := s.places[placed{at, key}]; met {
		s.candidates[i].mass += mass
		return
	}
	if p := at.points[key]; p != nil {
		if gap = p.upper - p.lower; !s.open(p) {
			return
		}
	}
	s.places[placed{at, key}] = len(s.candidates)
	s.candidates, s.arena = append(s.candidates, candidate{at, key, len(s.arena), mass, gap}), append(s.arena, belief...)
}

// sample selects the candidates above a threshold, and a fair sample of the rest, which takes
// over their mass (Fearnhead and Clifford 2003). So it is exhaustive where it can be.
func (s *solver) sample(width int, reach float64) bool {
	var visits []visit
	threshold, total := 0.0, 0.0
	for i := range s.candidates {
		total += s.candidates[i].mass
	}
	for sure := -1; len(s.candidates) > width; {
		above, rest := 0, 0.0
		for i := range s.candidates {
			if priority := s.candidates[i].priority(); sure >= 0 && priority >= threshold {
				above++
			} else {
				rest += priority
			}
		}
		s.Work += 4 * int64(len(s.candidates))
		if above <= sure || above >= width {
			break
		}
		sure, threshold = above, rest/float64(width-above)
	}
	due := s.random.Float64() * threshold
	for _, c := range s.candidates {
		if priority := c.priority(); priority < threshold {
			if due -= priority; due >= 0 {
				continue
			}
			due, c.mass = due+threshold, threshold/c.gap
		}
		p := c.at.points[c.key]
		if p == nil {
			p = s.newPoint(c.at, c.key, s.arena[c.start:][:c.at.States()])
		}
		// Each layer's mass is rescaled, so that a long chain does not underflow.
		if s.open(p) {
			visits = append(visits, visit{c.at, p, reach * c.mass / total})
		}
		if !s.Settle() {
			return false
		}
	}
	s.visits = append(s.visits, visits)
	return true
}
