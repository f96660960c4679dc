package team

import (
	"cmp"
	"math/bits"
	"slices"

	"limid/core/internal/chain"
	"limid/core/internal/kernel"
	"limid/internal/lean"
)

// A game is one round after some policies for those before it: a Bayesian game, in which an agent's type is a set of equivalent histories.
type game struct {
	round int
	// reward is that of the earlier rounds.
	reward float64
	joints []jointType
	// types has the number of each agent's.
	types [mostSearched]int
	// reads has the next of a layer, for each of the round's moves.
	reads [][]int32
}

// A jointType is a type for each agent.
type jointType struct {
	// key has the types in fields of equal width.
	key         uint64
	probability float64
	// belief is set once the game is whole. Until then, weights is the place of the states' in the searcher's.
	belief  *jointBelief
	weights int
}

const (
	// mostSearched is the most agents of a team that is searched, which leaves each eight bits of a key.
	mostSearched = 8
	// mostTypeBits limits an agent's types before they are merged.
	mostTypeBits = 20
)

func (s *searcher) typeOf(key uint64, agent int) int {
	return int(key >> (agent * s.width) & (1<<s.width - 1))
}

func (s *searcher) withType(key uint64, agent, to int) uint64 {
	return key ^ uint64(s.typeOf(key, agent)^to)<<(agent*s.width)
}

// commonKnowledge is the game in which a belief is common knowledge.
func commonKnowledge(round int, belief *jointBelief) *game {
	return &game{round: round, joints: []jointType{{probability: 1, belief: belief}}, types: [mostSearched]int{1, 1, 1, 1, 1, 1, 1, 1}}
}

// advance gives the game that follows a joint action for each joint type, or nil once the search has to stop.
func (s *searcher) advance(g *game, actions []int) *game {
	r, following := &s.rounds[g.round], &s.rounds[g.round+1]
	next, states := &game{round: g.round + 1, reward: g.reward, types: g.types}, following.States()
	for _, k := range following.moves {
		m := &s.moves[k]
		if next.types[m.agent] *= m.news.Len(); next.types[m.agent] > 1<<min(s.width, mostTypeBits) {
			s.stopped = true
			return nil
		}
	}
	s.joints, s.weights = s.joints[:0], s.weights[:0]
	for i, joint := range g.joints {
		a := &r.Actions[actions[i]]
		next.reward += float64(joint.probability * kernel.Dot(joint.belief.states, a.Rewards))
		s.middle = zeroed(s.middle, a.Middle)
		kernel.Forward(s.middle, a.Moves, joint.belief.states)
		// What an agent knew no longer matters after its last move.
		for _, k := range r.moves {
			if m := &s.moves[k]; m.last {
				joint.key = s.withType(joint.key, m.agent, 0)
			}
		}
		for _, o := range a.Outcomes {
			start, total := len(s.weights), 0.0
			s.weights = append(s.weights, make([]float64, states)...)
			weights := s.weights[start:]
			kernel.Forward(weights, o.Entries, s.middle)
			for state := range weights {
				weights[state] = float64(weights[state] * joint.probability)
				total += weights[state]
			}
			s.Work += int64(60 + 3*states + chain.EntryWork*len(o.Entries))
			if total == 0 {
				s.weights = s.weights[:start]
				continue
			}
			s.joints = append(s.joints, jointType{key: s.informed(joint.key, g.round, int(o.Observed)), probability: total, weights: start})
		}
		s.Work += int64(100 + chain.EntryWork*len(a.Moves))
		grown := max(float64(8*cap(s.weights)+100*cap(s.joints))-s.scratch, 0)
		s.scratch, s.Bytes = s.scratch+grown, s.Bytes+grown
		if !s.proceeds() {
			return nil
		}
	}
	for _, k := range following.moves {
		next.reads = append(next.reads, s.cluster(next, s.moves[k].agent, states))
	}
	s.sortJoints(0, states)
	next.joints = slices.Clone(s.joints)
	for i := range next.joints {
		joint := &next.joints[i]
		joint.belief = s.beliefAt(next.round, s.weights[joint.weights:][:states], joint.probability)
		if !s.proceeds() {
			return nil
		}
	}
	s.Work += 1000
	return next
}

// informed extends the type of each agent that moves next by its own part of a round's observations.
func (s *searcher) informed(key uint64, round, observed int) uint64 {
	for _, k := range s.rounds[round+1].moves {
		m := &s.moves[k]
		history := s.typeOf(key, m.agent)
		for _, v := range m.news {
			history = history*int(v.Size) + observed/s.rounds[round].Observed.Stride(v)%int(v.Size)
			s.Work += 30
		}
		key = s.withType(key, m.agent, history)
	}
	return key
}

// sortJoints orders the joint types by one agent's type first, and adds up those that are the same.
func (s *searcher) sortJoints(agent, states int) {
	s.order, s.sorted = s.order[:0], s.sorted[:0]
	for i := range s.joints {
		s.order = append(s.order, i)
	}
	turn := 64 - (agent+1)*s.width
	lean.Sort(s.order, func(a, b int) int {
		return cmp.Compare(bits.RotateLeft64(s.joints[a].key, turn), bits.RotateLeft64(s.joints[b].key, turn))
	})
	for _, i := range s.order {
		joint := s.joints[i]
		if len(s.sorted) == 0 || s.sorted[len(s.sorted)-1].key != joint.key {
			s.sorted = append(s.sorted, joint)
			continue
		}
		same := &s.sorted[len(s.sorted)-1]
		same.probability += joint.probability
		for state, weight := range s.weights[joint.weights:][:states] {
			s.weights[same.weights+state] += weight
		}
		s.Work += int64(2 * states)
	}
	s.Work += int64(50 + 25*len(s.order)*bits.Len(uint(len(s.order))))
	s.joints, s.sorted = s.sorted, s.joints
}

// A span has the joint types in which one agent has some type, and their total probability.
type span struct {
	from, to    int
	probability float64
}

// cluster merges the types of an agent that give it the same belief about the state and the others' types, which
// loses nothing (Oliehoek, Spaan, Amato and Whiteson 2013). It numbers them likeliest first, and returns the new number of each.
func (s *searcher) cluster(g *game, agent, states int) []int32 {
	s.sortJoints(agent, states)
	numbers, clusters, totals := make([]int32, g.types[agent]), s.clusters[:0], s.middle[:0]
	for from := 0; from < len(s.joints) && s.proceeds(); {
		own, sp := s.typeOf(s.joints[from].key, agent), span{from: from, to: from}
		for ; sp.to < len(s.joints) && s.typeOf(s.joints[sp.to].key, agent) == own; sp.to++ {
			sp.probability += s.joints[sp.to].probability
		}
		number := 0
		for number < len(clusters) && !s.equivalent(clusters[number], sp, agent, states) {
			number++
		}
		if number == len(clusters) {
			clusters, totals = append(clusters, sp), append(totals, 0)
		}
		numbers[own], totals[number], from = int32(number), totals[number]+sp.probability, sp.to
	}
	if s.stopped {
		return nil
	}
	s.order, s.clusters, s.middle = s.order[:0], clusters, totals
	for number := range clusters {
		s.order = append(s.order, number)
	}
	lean.Sort(s.order, func(a, b int) int { return cmp.Compare(totals[b], totals[a]) })
	ranks := make([]int32, len(clusters))
	for rank, number := range s.order {
		ranks[number] = int32(rank)
	}
	for own, number := range numbers {
		numbers[own] = ranks[number]
	}
	for i := range s.joints {
		key := &s.joints[i].key
		*key = s.withType(*key, agent, int(numbers[s.typeOf(*key, agent)]))
	}
	g.types[agent] = len(clusters)
	s.Work += int64(300 + 3*len(numbers) + 20*len(s.joints))
	return numbers
}

func (s *searcher) equivalent(a, b span, agent, states int) bool {
	s.Work += 10
	if a.to-a.from != b.to-b.from {
		return false
	}
	for i := range a.to - a.from {
		x, y := &s.joints[a.from+i], &s.joints[b.from+i]
		s.Work += int64(20 + 2*states)
		if s.withType(x.key^y.key, agent, 0) != 0 || !proportional(s.weights[x.weights:][:states], a.probability, s.weights[y.weights:][:states], b.probability) {
			return false
		}
	}
	return true
}
