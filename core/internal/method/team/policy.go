package team

import "math"

// A policy has the actions of the first few types of a game: all those of its first move, then those of the next, and so on.
type policy []int32

// completion gives a bound on a game under all the policies that begin with one, and leaves in the searcher's actions the
// joint actions that reach it. The last mover keeps to one action for each type, and the others' open types see everything.
func (s *searcher) completion(g *game, p policy) float64 {
	r := &s.rounds[g.round]
	others, last := r.moves[:len(r.moves)-1], &s.moves[r.moves[len(r.moves)-1]]
	size := int(last.decision.Size)
	values := zeroed(s.middle, g.types[last.agent]*size)
	s.actions, s.order, s.middle = s.actions[:0], s.order[:0], values
	first, work := 0, 60+3*len(values)
	for i := range g.joints {
		joint := &g.joints[i]
		// The joint actions that agree with the policy are next to each other.
		start, count := 0, len(r.Actions)
		first = 0
		for _, k := range others {
			m := &s.moves[k]
			if at := first + s.typeOf(joint.key, m.agent); at < len(p) {
				count /= int(m.decision.Size)
				start += int(p[at]) * count
			}
			first += g.types[m.agent]
		}
		s.actions, s.order, work = append(s.actions, start), append(s.order, count), work+40+3*count
		bounds, own := joint.belief.bounds[start:start+count], values[s.typeOf(joint.key, last.agent)*size:][:size]
		for action := range own {
			best := bounds[action]
			for a := action + size; a < len(bounds); a += size {
				if bounds[a] > best {
					best = bounds[a]
				}
			}
			own[action] += float64(joint.probability * best)
		}
	}
	bound := g.reward
	s.responses = s.responses[:0]
	for own := range g.types[last.agent] {
		values, best := values[own*size:][:size], 0
		for action, value := range values {
			if value > values[best] {
				best = action
			}
		}
		if first+own < len(p) {
			best = int(p[first+own])
		}
		bound, s.responses = bound+values[best], append(s.responses, int32(best))
	}
	// In the last round, only the bound is of use.
	for i := 0; i < len(g.joints) && g.round+1 < len(s.rounds); i++ {
		joint, start, best := &g.joints[i], s.actions[i], math.Inf(-1)
		for a := start + int(s.responses[s.typeOf(joint.key, last.agent)]); a < start+s.order[i]; a += size {
			if joint.belief.bounds[a] > best {
				s.actions[i], best = a, joint.belief.bounds[a]
			}
		}
		work += 20
	}
	s.Work += int64(work)
	return bound
}

// mover gives the place among a game's moves of the one that is next to get an action, or their number if none is.
func (s *searcher) mover(g *game, assigned int) int {
	moves := s.rounds[g.round].moves
	for i, k := range moves {
		if assigned -= g.types[s.moves[k].agent]; assigned < 0 {
			return i
		}
	}
	return len(moves)
}
