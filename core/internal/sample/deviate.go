package sample

import (
	"slices"

	"limid/core/internal/budget"
	"limid/core/internal/diagram"
	"limid/core/internal/factor"
	"limid/core/internal/kernel"
)

// Deviations plays batches of runs, and plays each again from every decision but those to skip,
// with each action that was not taken, on the same random numbers. It shows
// visit the decision's index in d.Decisions, the runs as first played, and what the other
// actions gain in them, already weighted. It ends after the given runs or with the budget.
func Deviations(d *diagram.Diagram, strategy diagram.Strategy, skip func(factor.Var) bool, runs int, seed uint64, b *budget.Budget,
	visit func(decision int, played Runs, actions []int32, gains []float64),
) {
	s := NewSimulator(d, seed, b)
	s.Follow(strategy)
	s.AimAtHazards(AnyAction)
	nodes, weights := kernel.Counting[int32](len(s.Nodes)), make([]float64, s.Length)
	decisions, spare, replayed := d.Decisions(), s.newBatch(s.Length), make(Batch, len(d.Nodes))
	before, gains := make([]float64, s.Length), make([]float64, s.Length)
	after, changed := Window{}, make([]bool, len(d.Nodes))
	s.simulate(func(played Runs) bool {
		states := played.States
		for i, v := range decisions {
			if skip(v) {
				continue
			}
			s.findAfter(v, &after, changed)
			copy(replayed, states)
			for _, node := range after.Nodes {
				replayed[node] = spare[node]
			}
			taken, actions := states[d.At(v)], spare[d.At(v)]
			replayed[d.At(v)] = actions
			clear(before)
			s.add(before, after.Tables, states)
			kernel.Multiply(before, played.Weights)
			for shift := int32(1); shift < v.Size; shift++ {
				for run := range actions {
					actions[run] = (taken[run] + shift) % v.Size
					gains[run] = 0
				}
				s.play(after.Nodes, replayed)
				s.add(gains, after.Tables, replayed)
				if s.mixture != nil {
					s.weights(weights, nil, nodes, replayed)
					kernel.Multiply(gains, weights)
				}
				subtractInUnits(gains, before, 1)
				visit(i, played, actions, gains)
				if s.Work += 20 * int64(s.Length); !s.Settle() {
					return false
				}
			}
		}
		runs -= s.Length
		return runs > 0
	})
}

// findAfter sets a window to the descendants of a decision, with the utilities that it or they feed.
func (s *Simulator) findAfter(decision factor.Var, w *Window, changed []bool) {
	w.Nodes, w.Tables = w.Nodes[:0], w.Tables[:0]
	clear(changed)
	changed[s.At(decision)] = true
	touches := func(scope factor.Scope) bool {
		s.Work += int64(20 + 6*len(scope))
		return slices.ContainsFunc(scope, func(v factor.Var) bool { return changed[s.At(v)] })
	}
	for i := s.At(decision) + 1; i < len(s.Nodes); i++ {
		if touches(s.Nodes[i].Parents) {
			changed[i], w.Nodes = true, append(w.Nodes, int32(i))
		}
	}
	for i, u := range s.Utilities {
		if touches(u.Scope) {
			w.Tables = append(w.Tables, s.Terms[i])
		}
	}
}
