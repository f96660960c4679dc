package belief

import (
	"math"
	"slices"

	"limid/core/internal/chain"
	"limid/core/internal/kernel"
)

// start gives every stage its first bounds, from the last to the first.
func (s *solver) start() bool {
	for _, layer := range slices.Backward(s.layers) {
		for _, at := range layer {
			at.points = map[uint64]*point{}
			if at.Actions == nil {
				at.plans, at.informed = []*plan{{at: at, values: make([]float64, at.States())}}, [][]float64{make([]float64, at.States())}
			}
			for a := range at.Actions {
				s.addBlindPlan(at, int32(a))
				s.addInformed(at, int32(a))
			}
			at.corners = slices.Clone(at.informed[0])
			for _, values := range at.informed {
				maxInto(at.corners, values)
			}
			at.planValues.set(len(at.plans), at.States(), func(i int) []float64 { return at.plans[i].values })
			at.informedValues.set(len(at.informed), at.States(), func(i int) []float64 { return at.informed[i] })
			if s.Work += 2000; !s.Settle() {
				return false
			}
		}
	}
	return true
}

// addBlindPlan adds the plan that keeps to one action, whatever it sees.
func (s *solver) addBlindPlan(at *stage, action int32) {
	var next []*plan
	for _, o := range at.Actions[action].Outcomes {
		next = append(next, at.later[o.Next].plans[min(int(action), len(at.later[o.Next].plans)-1)])
	}
	at.plans = append(at.plans, s.newPlan(at, action, next))
}

// mostInformed is the most vectors that an action passes on as they are.
const mostInformed = 32

// addInformed adds the fast informed bound of an action (Hauskrecht 2000): its value to an agent
// that learns the state one step late. An action with one outcome need not be told anything.
func (s *solver) addInformed(at *stage, action int32) {
	a := &at.Actions[action]
	add := func(values []float64) {
		at.informed, at.informedActions = append(at.informed, values), append(at.informedActions, action)
	}
	middle := make([]float64, a.Middle)
	through := func(values []float64, o *chain.Outcome, next []float64) {
		clear(middle)
		kernel.Backward(middle, o.Entries, next)
		kernel.Backward(values, a.Moves, middle)
		s.Work += int64(100 + a.Middle + chain.EntryWork*(len(o.Entries)+len(a.Moves)))
	}
	if o := &a.Outcomes[0]; len(a.Outcomes) == 1 && len(at.later[o.Next].informed) <= mostInformed {
		for _, next := range at.later[o.Next].informed {
			values := slices.Clone(a.Rewards)
			through(values, o, next)
			add(values)
		}
		return
	}
	sum, best, values := slices.Clone(a.Rewards), make([]float64, at.States()), make([]float64, at.States())
	for i := range a.Outcomes {
		for state := range best {
			best[state] = math.Inf(-1)
		}
		for _, next := range at.later[a.Outcomes[i].Next].informed {
			clear(values)
			through(values, &a.Outcomes[i], next)
			maxInto(best, values)
		}
		for state, value := range best {
			sum[state] += value
		}
	}
	add(sum)
}

func maxInto(tops, values []float64) {
	for i, value := range values {
		if value > tops[i] {
			tops[i] = value
		}
	}
}
