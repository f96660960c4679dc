package belief

import (
	"math"
	"slices"

	"limid/core/internal/chain"
	"limid/core/internal/kernel"
)

// This file has the first upper bounds of a loop: what an agent could reach that learned the state at the next turn, or two steps late.

// iterateValues backs some values up through the cycle until they settle within a tolerance, or some work is done, and then through
// all the layers. Each round ends in values that are an upper bound, by the largest of its changes (MacQueen 1966).
func (s *solver) iterateValues(tolerance float64, work int64, backUp func(layer int), head func() []float64, lift func(by float64)) {
	horizon, until := s.loop.Discount/(1-s.loop.Discount), s.Budget.Spent()+work
	for before, isSettled := slices.Clone(head()), false; !isSettled; {
		for layer := len(s.layers) - 1; layer >= s.loop.Cycle; layer-- {
			backUp(layer)
		}
		low, high, size := math.Inf(1), math.Inf(-1), 0.0
		for i, value := range head() {
			low, high, size = min(low, value-before[i]), max(high, value-before[i]), max(size, math.Abs(value))
		}
		s.Work += 12 * int64(len(before))
		if isSettled = !s.Settle() || s.Budget.Spent() > until || high-low <= max(tolerance/horizon, 1e-15*size); isSettled || high < 0 {
			lift(horizon * high)
		}
		copy(before, head())
	}
	for layer := len(s.layers) - 1; layer >= 0; layer-- {
		backUp(layer)
	}
}

// startInformed gives each stage the values of its actions to an agent that will see the state from the next turn on.
func (s *solver) startInformed() {
	corners := make([][]float64, len(s.layers))
	for i, layer := range s.layers {
		states := 0
		for _, at := range layer {
			states += at.States()
		}
		corners[i], states = make([]float64, states), 0
		for _, at := range layer {
			at.corners, at.points, states = corners[i][states:][:at.States()], map[uint64]*point{}, states+at.States()
			for action := range at.Actions {
				at.informed, at.informedActions = append(at.informed, make([]float64, at.States())), append(at.informedActions, int32(action))
			}
			s.Bytes += float64(16 * at.States() * (1 + len(at.Actions)))
		}
	}
	const mostWork = 2e8
	s.iterateValues(0, mostWork, func(layer int) {
		for _, at := range s.layers[layer] {
			for action, values := range at.informed {
				s.expect(values, &at.Actions[action], false, func(k int) []float64 { return at.later[at.Actions[action].Outcomes[k].Next].corners })
			}
		}
		for _, at := range s.layers[layer] {
			copy(at.corners, at.informed[0])
			for _, values := range at.informed {
				maxInto(at.corners, values)
			}
		}
	}, func() []float64 { return corners[s.loop.Cycle] }, func(by float64) { lift(corners[s.loop.Cycle], by) })
	for _, at := range slices.Concat(s.layers...) {
		at.informedValues.set(len(at.informed), at.States(), func(i int) []float64 { return at.informed[i] })
	}
}

func lift(values []float64, by float64) {
	for i := range values {
		values[i] += by
	}
}

// A oneStep is a one-step belief: one that a single turn leads to from a known state. It has an upper bound for each action.
type oneStep struct {
	belief       []weighted
	actionBounds []float64
}

type weighted struct {
	state int32
	p     float64
}

// A transition leads to a one-step belief. It adds the bounds of that, times a probability, to a place in the delayed vectors of the stage before.
type transition struct {
	place int32
	p     float64
	*oneStep
}

// A delayedStage has what the delayed bound needs of a stage while it is found. Its first one-step beliefs are the corners.
type delayedStage struct {
	oneSteps    []*oneStep
	byKey       map[uint64]*oneStep
	transitions []transition
	rewards     vectors
}

// delayedOf finds the delayed bound from the values of a stage's delayed vectors at a belief. Each
// action has one for its reward, and then for each of its outcomes one for each action that may follow.
func (s *scanner) delayedOf(at *stage, sums, actionBounds []float64) float64 {
	upper := math.Inf(-1)
	s.Work += int64(len(sums))
	for action := range at.Actions {
		actionBound, outcomes := sums[0], at.Actions[action].Outcomes
		sums = sums[1:]
		for k := range outcomes {
			actions, best := len(at.later[outcomes[k].Next].Actions), sums[0]
			for _, sum := range sums[1:actions] {
				if sum > best {
					best = sum
				}
			}
			actionBound, sums = actionBound+best, sums[actions:]
		}
		if upper = max(upper, actionBound); actionBounds != nil {
			actionBounds[action] = actionBound
		}
	}
	return upper
}

// startDelayed finds the tighter informed bound (Krale, Koops, Junges, Simão and Jansen 2025) within a tolerance, where that
// is affordable. Where the one-step beliefs would be too many, it uses the corners alone, which gives the fast informed bound.
func (s *solver) startDelayed(tolerance float64) {
	const mostCells, mostRound, mostWork = 1 << 21, 3e7, 3e8
	stages, cells := slices.Concat(s.layers...), 0
	for _, at := range stages {
		cells += at.States() * delayedCount(at)
	}
	if cells > mostCells || 64*float64(cells) > s.Budget.Room() {
		return
	}
	delays, round := s.delayedStages(stages, true)
	if round > mostRound {
		delays, _ = s.delayedStages(stages, false)
	}
	actionBounds := make([][]float64, len(s.layers))
	for _, at := range stages {
		for _, g := range delays[at].oneSteps {
			for _, values := range at.informed {
				actionBound := 0.0
				for _, w := range g.belief {
					actionBound += float64(w.p * values[w.state])
				}
				actionBounds[at.layer] = append(actionBounds[at.layer], actionBound)
			}
		}
	}
	for i, layer := range s.layers {
		rest := actionBounds[i]
		for _, at := range layer {
			for _, g := range delays[at].oneSteps {
				g.actionBounds, rest = rest[:len(at.Actions)], rest[len(at.Actions):]
			}
		}
	}
	s.Bytes += 8 * float64(cells)
	s.iterateValues(tolerance, mostWork, func(layer int) {
		for _, at := range s.layers[layer] {
			d := delays[at]
			at.delayed = vectors{append(at.delayed.values[:0], d.rewards.values...), d.rewards.count, d.rewards.room}
			for _, seen := range d.transitions {
				values := at.delayed.values[seen.place:][:len(seen.actionBounds)]
				for k, actionBound := range seen.actionBounds {
					values[k] += float64(seen.p * actionBound)
				}
			}
			s.Work += int64(len(d.rewards.values) + len(d.transitions)*(6+len(at.later[0].Actions)))
		}
		for _, at := range s.layers[layer] {
			for _, g := range delays[at].oneSteps {
				for row, w := range g.belief {
					s.starts[row], s.weights[row] = w.state*int32(at.delayed.room), w.p
				}
				s.delayedOf(at, s.sum(&at.delayed, len(g.belief)), g.actionBounds)
			}
		}
	}, func() []float64 { return actionBounds[s.loop.Cycle] }, func(by float64) { lift(actionBounds[s.loop.Cycle], by) })
	for _, at := range stages {
		for state, corner := range at.corners {
			at.corners[state] = min(corner, slices.Max(delays[at].oneSteps[state].actionBounds))
		}
	}
}

func delayedCount(at *stage) (count int) {
	for _, a := range at.Actions {
		count++
		for _, o := range a.Outcomes {
			count += len(at.later[o.Next].Actions)
		}
	}
	return count
}

// delayedStages finds the one-step beliefs, or just the corners, and the transitions to them. It also gives the work of a round.
func (s *solver) delayedStages(stages []*stage, oneSteps bool) (delays map[*stage]*delayedStage, round int) {
	delays = map[*stage]*delayedStage{}
	for _, at := range stages {
		d := &delayedStage{byKey: map[uint64]*oneStep{}}
		for state := range int32(at.States()) {
			d.oneSteps = append(d.oneSteps, &oneStep{belief: []weighted{{state, 1}}})
		}
		d.rewards.reset(delayedCount(at), at.States())
		d.rewards.count, delays[at] = delayedCount(at), d
	}
	for _, at := range stages {
		d, column := delays[at], 0
		for action := range at.Actions {
			a := &at.Actions[action]
			for state, reward := range a.Rewards {
				d.rewards.values[state*d.rewards.room+column] = reward
			}
			column++
			for _, o := range a.Outcomes {
				later := delays[at.later[o.Next]]
				s.eachRow(a, o, at.later[o.Next].States(), func(state int32, row []weighted) {
					place := state*int32(d.rewards.room) + int32(column)
					if oneSteps && len(row) > 1 {
						d.transitions = append(d.transitions, later.transition(place, row))
						return
					}
					for _, w := range row {
						d.transitions = append(d.transitions, transition{place, w.p, later.oneSteps[w.state]})
					}
				})
				column += len(at.later[o.Next].Actions)
			}
		}
	}
	for _, d := range delays {
		for _, g := range d.oneSteps {
			round += d.rewards.count * (2 + len(g.belief)/8)
		}
		s.Work += 400*int64(len(d.oneSteps)) + 100*int64(len(d.transitions))
	}
	return delays, round
}

// eachRow shows visit the next states that each state leads to, through an action and one of its outcomes.
func (s *solver) eachRow(a *chain.Action, o chain.Outcome, states int, visit func(state int32, row []weighted)) {
	// The entries of both matrices are in the order of their rows.
	starts := make([]int, a.Middle+1)
	for _, e := range o.Entries {
		starts[e.From+1]++
	}
	for middle := range a.Middle {
		starts[middle+1] += starts[middle]
	}
	var row []weighted
	places := make([]int, states)
	for i, move := range a.Moves {
		for _, e := range o.Entries[starts[move.To]:starts[move.To+1]] {
			if places[e.To] == 0 {
				row = append(row, weighted{state: e.To})
				places[e.To] = len(row)
			}
			row[places[e.To]-1].p += float64(move.P * e.P)
			s.Work += 10
		}
		if len(row) > 0 && (i == len(a.Moves)-1 || a.Moves[i+1].From != move.From) {
			visit(move.From, row)
			for _, w := range row {
				places[w.state] = 0
			}
			row = row[:0]
		}
	}
	s.Work += int64(200 + 6*len(a.Moves))
}

// transition leads to the one-step belief that some weights stand for, and adds that if it is new. Beliefs that differ by no more than rounding are one.
func (d *delayedStage) transition(place int32, row []weighted) transition {
	total, key, belief := 0.0, uint64(0), slices.Clone(row)
	for _, w := range row {
		total += w.p
	}
	for k := range belief {
		belief[k].p /= max(total, math.SmallestNonzeroFloat64)
		key += kernel.Hash(kernel.Hash(1, uint64(belief[k].state)), math.Float64bits(belief[k].p)>>3)
	}
	if d.byKey[key] == nil {
		d.byKey[key] = &oneStep{belief: belief}
		d.oneSteps = append(d.oneSteps, d.byKey[key])
	}
	return transition{place, total, d.byKey[key]}
}
