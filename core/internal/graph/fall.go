package graph

import (
	"slices"

	"limid/core/internal/factor"
)

// A fall is the ball's way down from hidden nodes, which matters only where it ends at an observation. A
// cause with thousands of effects makes that way long, and a long hidden past does the same for the way
// up from the observations. So the two take turns, and the cost is about that of the shorter.
type fall struct {
	// steps counts the arcs that the ball has gone down, and tried is their number at the last try from below.
	steps, tried int
	// leads has, once a try has ended, the children of each hidden node that lead to an observation.
	leads map[int][]int32
	// At a node with many children, a glance makes do with a short try even if that does not end. It is then partial.
	glance, partial bool
}

// below lists the children of a hidden node that the ball must visit. Settled decisions
// may be among them, but lie at or after q.before, where the ball does not go.
func (s *Sweep) below(i int, q *Question) []int32 {
	const short = 32
	f, children := &s.fall, s.links[i].children
	if f.steps += len(children); f.leads == nil && q.Listed != nil && f.steps > 4*f.tried+short {
		steps, glancing := f.steps/4, f.glance && len(children) > short
		if glancing {
			steps = short * len(*q.Listed)
		}
		leads, whole := s.leadsTo(*q.Listed, q.Observed, steps)
		if f.tried = f.steps; whole || glancing {
			f.leads, f.partial = leads, !whole
		}
	}
	if f.leads != nil {
		return f.leads[i]
	}
	return children
}

// leadsTo goes up from the observations through hidden nodes, for at most the given steps.
func (s *Sweep) leadsTo(observations factor.Scope, observed func(factor.Var) bool, steps int) (leads map[int][]int32, whole bool) {
	leads = map[int][]int32{}
	for pending := slices.Clip(observations); len(pending) > 0; pending = pending[1:] {
		child := s.At(pending[0])
		if steps -= 1 + len(s.links[child].parents); steps < 0 {
			return leads, false
		}
		for _, v := range s.links[child].parents {
			if observed(v) {
				continue
			}
			i := s.At(v)
			if leads[i] = append(leads[i], int32(child)); len(leads[i]) == 1 {
				pending = append(pending, v)
			}
		}
	}
	return leads, true
}
