package belief

import (
	"math"
	"slices"

	"limid/core/internal/chain"
	"limid/core/internal/kernel"
)

// successors shows visit each outcome of an action that can follow a belief, with its probability
// and the next belief. That lies in scratch space, which the next outcome overwrites.
func (s *solver) successors(at *stage, a *chain.Action, belief []float64, visit func(outcome int, probability float64, next []float64)) {
	middle := cleared(&s.middle, a.Middle)
	kernel.Forward(middle, a.Moves, belief)
	s.Work += int64(50 + chain.EntryWork*len(a.Moves))
	for i := range a.Outcomes {
		o := &a.Outcomes[i]
		next, probability := cleared(&s.next, at.later[o.Next].States()), 0.0
		for _, e := range o.Entries {
			p := float64(middle[e.From] * e.P)
			next[e.To], probability = next[e.To]+p, probability+p
		}
		s.Work += int64(30 + chain.EntryWork*len(o.Entries))
		// Anything rarer is lost to rounding anyway, and its inverse would overflow.
		if probability > 1e-300 {
			scale := 1 / probability
			for state := range next {
				next[state] *= scale
			}
			s.Work += int64(60 + 2*len(next))
			visit(i, probability, next)
		}
	}
}

// expect sets values to those of an action, from the values after each of its outcomes. It may leave out the rewards.
func (s *solver) expect(values []float64, a *chain.Action, isHomogeneous bool, after func(outcome int) []float64) {
	middle := cleared(&s.middle, a.Middle)
	for k := range a.Outcomes {
		kernel.Backward(middle, a.Outcomes[k].Entries, after(k))
		s.Work += int64(15 + len(a.Outcomes[k].Entries))
	}
	if clear(values); !isHomogeneous {
		copy(values, a.Rewards)
	}
	kernel.Backward(values, a.Moves, middle)
	s.Work += int64(60 + 3*len(a.Moves)/2)
}

// newPlan values an action that some plans follow.
func (s *solver) newPlan(at *stage, action int32, next []*plan) *plan {
	p := s.blankPlan(at, action, next)
	s.expect(p.values, &at.Actions[action], false, func(k int) []float64 { return next[k].values })
	return p
}

func (s *solver) blankPlan(at *stage, action int32, next []*plan) *plan {
	s.plans++
	s.Work, s.Bytes = s.Work+400, s.Bytes+float64(100+8*(at.States()+len(next)))
	return &plan{at: at, values: make([]float64, at.States()), action: action, next: next, id: s.plans}
}

// newPoint starts from the bounds that a stage has at a belief.
func (s *solver) newPoint(at *stage, key uint64, belief []float64) *point {
	numbers := make([]float64, len(belief)+len(at.Actions))
	p := &point{belief: numbers[:len(belief)], actionBounds: numbers[len(belief):]}
	copy(p.belief, belief)
	p.best, p.lower = s.lowerAt(at, belief)
	if p.upper = s.informedAt(at, belief, p.actionBounds); s.aim == atBound {
		p.upper = s.upperAt(at, belief)
	}
	at.points[key] = p
	s.Work += 500
	s.Bytes += float64(at.pointBytes())
	return p
}

// backUp tightens both bounds at a point, by those of the next stages.
func (s *solver) backUp(at *stage, p *point) {
	if best, value := s.lowerAt(at, p.belief); value > p.lower {
		p.best, p.lower = best, value
	}
	// The most promising action comes first, since its value may rule the others out.
	first, best, bestValue := slices.Index(p.actionBounds, slices.Max(p.actionBounds)), -1, math.Inf(-1)
	for k := range at.Actions {
		action := (first + k) % len(at.Actions)
		if p.actionBounds[action] < max(p.lower, bestValue) {
			continue
		}
		lower, upper := s.boundAction(at, &at.Actions[action], p)
		if s.aim == atBound {
			p.actionBounds[action] = min(p.actionBounds[action], upper)
		}
		if lower > bestValue {
			best, bestValue = action, lower
			s.chosen, s.following = s.following, s.chosen
		}
	}
	if bestValue > p.lower {
		p.best = s.planFor(at, int32(best), s.chosen)
		p.lower = kernel.Dot(p.belief, p.best.values)
	}
	p.upper, p.sweep = max(min(p.upper, slices.Max(p.actionBounds)), p.lower), s.sweeps
	if rounding := 0x1p-47 * math.Abs(p.lower); p.upper-p.lower <= rounding {
		p.upper = p.lower
	}
}

// backUpCorners lowers the corners, on which all interpolation rests. They take turns, a few for each sweep's points.
func (s *solver) backUpCorners(at *stage) {
	corner := make([]float64, at.States())
	for range min(at.States(), 2+len(at.selected)/4) {
		state := at.nextCorner
		at.nextCorner, corner[state] = (state+1)%at.States(), 1
		p := at.points[keyOf(corner)]
		if p == nil {
			p = s.newPoint(at, keyOf(corner), corner)
		}
		if p.sweep < s.sweeps && s.open(p) {
			p.mass = 0
			s.backUp(at, p)
		}
		at.corners[state], corner[state] = min(at.corners[state], p.upper), 0
	}
}

// boundAction bounds an action at a point, from above only if the sweep aims at that, and leaves the best plan for each of its outcomes in following.
func (s *solver) boundAction(from *stage, a *chain.Action, p *point) (lower, upper float64) {
	s.following = s.following[:0]
	for _, o := range a.Outcomes {
		s.following = append(s.following, from.later[o.Next].plans[0])
	}
	lower = kernel.Dot(p.belief, a.Rewards)
	upper = lower
	s.successors(from, a, p.belief, func(outcome int, probability float64, belief []float64) {
		at := from.later[a.Outcomes[outcome].Next]
		var best *plan
		var low, high float64
		var near *point
		if s.aim == atBound || len(a.Outcomes) <= 2 {
			near = at.points[keyOf(belief)]
			s.Work += int64(40 + 3*len(belief))
		}
		if near != nil && (near.sweep == s.sweeps || !s.open(near)) {
			best, low, high = near.best, kernel.Dot(belief, near.best.values), at.upperNear(near, belief)
			s.Work += int64(40 + 6*len(belief))
		} else if best, low = s.lowerAt(at, belief); s.aim == atBound {
			high = s.upperAt(at, belief)
			if near != nil {
				high = min(high, at.upperNear(near, belief))
			}
		}
		best.weight += p.mass * probability
		s.following[outcome] = best
		lower, upper = lower+float64(probability*low), upper+float64(probability*high)
	})
	return lower, upper
}

// planFor makes a plan, unless the stage has just made the same for another point.
func (s *solver) planFor(at *stage, action int32, next []*plan) *plan {
	key := uint64(action)
	for _, p := range next {
		key = kernel.Hash(key, p.id)
	}
	if made := s.made[key]; made != nil && made.at == at && made.action == action && slices.Equal(made.next, next) {
		return made
	}
	s.made[key] = s.newPlan(at, action, slices.Clone(next))
	return s.made[key]
}
