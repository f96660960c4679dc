package team

import (
	"math"
	"slices"

	"limid/core/internal/budget"
	"limid/core/internal/chain"
	"limid/core/internal/diagram"
	"limid/core/internal/kernel"
)

// A round is some simultaneous moves. Round 0 has none, and only leads to the first news.
type round struct {
	chain.Step
	*chain.Stage
	// moves has indices into the team's.
	moves []int
	// relaxed is, by joint action and then by state, the value to a team that sees the state from the next round on.
	relaxed [][]float64
	// beliefs is by hash.
	beliefs map[uint64]*jointBelief
}

// Beyond these, the tables of one round would be too large to search.
const mostJointActions, mostJointNews = 1 << 12, 1 << 30

// rounds gives nil where a round is too large.
func (t *team) rounds() []round {
	rounds := []round{{}}
	for k, m := range t.moves {
		if m.round == len(rounds) {
			rounds = append(rounds, round{})
		}
		before, r := &rounds[m.round-1], &rounds[m.round]
		r.moves, r.Decisions, before.Observed = append(r.moves, k), r.Decisions.With(m.decision), before.Observed.Union(m.news)
		if r.Decisions.Cells() > mostJointActions || before.Observed.Cells() > mostJointNews {
			return nil
		}
	}
	return rounds
}

// link gives the rounds their matrices, and reports whether the interface is narrow enough.
func (s *searcher) link(d *diagram.Diagram, b *budget.Budget) bool {
	steps := make([]chain.Step, len(s.rounds))
	for i := range steps {
		steps[i] = s.rounds[i].Step
	}
	c, bytes := chain.New(d, steps, false, b)
	if c == nil {
		return false
	}
	s.Bytes = bytes
	values := make([]float64, c[len(steps)][0].States())
	for i := len(steps) - 1; i >= 0; i-- {
		r := &s.rounds[i]
		r.Stage, r.beliefs = c[i][0], map[uint64]*jointBelief{}
		best := slices.Repeat([]float64{math.Inf(-1)}, r.States())
		for _, a := range r.Actions {
			middle, relaxed := make([]float64, a.Middle), slices.Clone(a.Rewards)
			for _, o := range a.Outcomes {
				kernel.Backward(middle, o.Entries, values)
				s.Work += int64(chain.EntryWork * len(o.Entries))
			}
			kernel.Backward(relaxed, a.Moves, middle)
			for state, value := range relaxed {
				best[state] = max(best[state], value)
			}
			r.relaxed = append(r.relaxed, relaxed)
			s.Work += int64(300 + chain.EntryWork*len(a.Moves))
			s.Bytes += float64(8 * len(relaxed))
		}
		if !s.proceeds() {
			return false
		}
		values = best
	}
	return true
}

// A jointBelief is the distribution of the state, given the histories of all the agents.
type jointBelief struct {
	states []float64
	// bounds is by joint action. None is below what the team could then reach if the belief were common knowledge.
	bounds []float64
	// passes has the pass that last lowered each bound, or settled. In the last round all are, and it is nil.
	passes []int32
	// collision is another belief with the same hash.
	collision *jointBelief
}

// settled marks a bound that is exact.
const settled = math.MaxInt32

// noise is the relative difference that rounding leaves between two ways to the same number.
const noise = 1e-13

// proportional reports whether x and y are the same, once each is divided by its total.
func proportional(x []float64, xTotal float64, y []float64, yTotal float64) bool {
	for i, p := range x {
		if p /= xTotal; math.Abs(p-y[i]/yTotal) > noise*p {
			return false
		}
	}
	return true
}

// beliefAt finds or makes the belief that some weights stand for. Those of the last round are cheaper to make again than to keep.
func (s *searcher) beliefAt(at int, weights []float64, total float64) *jointBelief {
	r, kept, hash := &s.rounds[at], at+1 < len(s.rounds), uint64(0)
	s.Work += int64(100 + 12*len(weights))
	if kept {
		for _, weight := range weights {
			hash = kernel.Hash(hash, uint64(math.Float32bits(float32(weight/total))))
		}
		for known := r.beliefs[hash]; known != nil; known = known.collision {
			s.Work += 20
			if proportional(known.states, 1, weights, total) {
				return known
			}
		}
	}
	numbers := make([]float64, len(weights)+len(r.Actions))
	made := &jointBelief{states: numbers[:len(weights)], bounds: numbers[len(weights):]}
	for state, weight := range weights {
		made.states[state] = weight / total
	}
	for a, relaxed := range r.relaxed {
		made.bounds[a] = kernel.Dot(made.states, relaxed)
	}
	s.Work += int64(300 + len(r.Actions)*(15+len(weights)))
	if kept {
		made.passes, made.collision, r.beliefs[hash] = make([]int32, len(r.Actions)), r.beliefs[hash], made
		s.Bytes += r.beliefBytes()
	}
	return made
}

func (r *round) beliefBytes() float64 { return float64(160 + 8*r.States() + 12*len(r.Actions)) }
