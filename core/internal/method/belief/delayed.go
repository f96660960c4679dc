package belief

import (
	"math"
	"slices"

	"limid/core/internal/chain"
	"limid/core/internal/kernel"
)

// This file has the first upper bounds of a loop: what an agent could reach that learned the state in time, or two steps late.

// iterate backs some values up through the cycle until they settle within a tolerance, or some work is done, and then through
// all the layers. Each round ends in values that are an upper bound, by the largest of its changes (MacQueen 1966).
func (s *solver) iterate(tolerance float64, work int64, backUp func(layer int), head func() []float64, lift func(by float64)) {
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
	s.iterate(0, mostWork, func(layer int) {
		for _, at := range s.layers[layer] {
			for action, values := range at.informed {
				s.expect(values, &at.Actions[action], false, func(k int) []float64 { return at.later[at.Actions[action].Outcomes[k].Next].corners })
			}
		}
		for _, at := range s.layers[layer] {
			copy(at.corners, at.informed[0])
			for _, values := range at.informed {
				raise(at.corners, values)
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

// A glimpse is a belief that one turn leads to from a known state, or that state itself. It has a ceiling for each action.
type glimpse struct {
	belief   []weighted
	ceilings []float64
}

type weighted struct {
	state int32
	p     float64
}

// A sighting adds the ceilings of a glimpse, times a probability, to a place in the delayed vectors of the stage before.
type sighting struct {
	place int32
	p     float64
	*glimpse
}

// A delay has what the delayed bound needs of a stage while it is found. The first glimpses are its corners.
type delay struct {
	glimpses  []*glimpse
	byKey     map[uint64]*glimpse
	sightings []sighting
	rewards   vectors
}

// delayedOf finds the delayed bound from the values of a stage's delayed vectors at a belief. Each
// action has one for its reward, and then for each of its outcomes one for each action that may follow.
func (s *scanner) delayedOf(at *stage, sums, ceilings []float64) float64 {
	upper := math.Inf(-1)
	s.Work += int64(len(sums))
	for action := range at.Actions {
		ceiling, outcomes := sums[0], at.Actions[action].Outcomes
		sums = sums[1:]
		for k := range outcomes {
			actions, best := len(at.later[outcomes[k].Next].Actions), sums[0]
			for _, sum := range sums[1:actions] {
				if sum > best {
					best = sum
				}
			}
			ceiling, sums = ceiling+best, sums[actions:]
		}
		if upper = max(upper, ceiling); ceilings != nil {
			ceilings[action] = ceiling
		}
	}
	return upper
}

// startDelayed finds the tighter informed bound (Krale, Koops, Junges, Simão and Jansen 2025) within a tolerance, where that
// is affordable. Where the glimpses would be too many, they are the corners alone, which gives the fast informed bound.
func (s *solver) startDelayed(tolerance float64) {
	const mostCells, mostRound, mostWork = 1 << 21, 3e7, 3e8
	stages, cells := slices.Concat(s.layers...), 0
	for _, at := range stages {
		cells += at.States() * delayedCount(at)
	}
	if cells > mostCells || 64*float64(cells) > s.Budget.Room() {
		return
	}
	delays, round := s.sight(stages, true)
	if round > mostRound {
		delays, _ = s.sight(stages, false)
	}
	ceilings := make([][]float64, len(s.layers))
	for _, at := range stages {
		for _, g := range delays[at].glimpses {
			for _, values := range at.informed {
				ceiling := 0.0
				for _, w := range g.belief {
					ceiling += float64(w.p * values[w.state])
				}
				ceilings[at.layer] = append(ceilings[at.layer], ceiling)
			}
		}
	}
	for i, layer := range s.layers {
		rest := ceilings[i]
		for _, at := range layer {
			for _, g := range delays[at].glimpses {
				g.ceilings, rest = rest[:len(at.Actions)], rest[len(at.Actions):]
			}
		}
	}
	s.Bytes += 8 * float64(cells)
	s.iterate(tolerance, mostWork, func(layer int) {
		for _, at := range s.layers[layer] {
			d := delays[at]
			at.delayed = vectors{append(at.delayed.values[:0], d.rewards.values...), d.rewards.count, d.rewards.room}
			for _, seen := range d.sightings {
				values := at.delayed.values[seen.place:][:len(seen.ceilings)]
				for k, ceiling := range seen.ceilings {
					values[k] += float64(seen.p * ceiling)
				}
			}
			s.Work += int64(len(d.rewards.values) + len(d.sightings)*(6+len(at.later[0].Actions)))
		}
		for _, at := range s.layers[layer] {
			for _, g := range delays[at].glimpses {
				for row, w := range g.belief {
					s.starts[row], s.weights[row] = w.state*int32(at.delayed.room), w.p
				}
				s.delayedOf(at, s.sum(&at.delayed, len(g.belief)), g.ceilings)
			}
		}
	}, func() []float64 { return ceilings[s.loop.Cycle] }, func(by float64) { lift(ceilings[s.loop.Cycle], by) })
	for _, at := range stages {
		for state, corner := range at.corners {
			at.corners[state] = min(corner, slices.Max(delays[at].glimpses[state].ceilings))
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

// sight finds the glimpses, or just the corners, and the sightings of them. It also gives the work of a round.
func (s *solver) sight(stages []*stage, glimpses bool) (delays map[*stage]*delay, round int) {
	delays = map[*stage]*delay{}
	for _, at := range stages {
		d := &delay{byKey: map[uint64]*glimpse{}}
		for state := range int32(at.States()) {
			d.glimpses = append(d.glimpses, &glimpse{belief: []weighted{{state, 1}}})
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
					if glimpses && len(row) > 1 {
						d.sightings = append(d.sightings, later.sighting(place, row))
						return
					}
					for _, w := range row {
						d.sightings = append(d.sightings, sighting{place, w.p, later.glimpses[w.state]})
					}
				})
				column += len(at.later[o.Next].Actions)
			}
		}
	}
	for _, d := range delays {
		for _, g := range d.glimpses {
			round += d.rewards.count * (2 + len(g.belief)/8)
		}
		s.Work += 400*int64(len(d.glimpses)) + 100*int64(len(d.sightings))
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

// sighting finds the glimpse of some weights, or adds it. Beliefs that differ by no more than rounding are one.
func (d *delay) sighting(place int32, row []weighted) sighting {
	total, key, belief := 0.0, uint64(0), slices.Clone(row)
	for _, w := range row {
		total += w.p
	}
	for k := range belief {
		belief[k].p /= max(total, math.SmallestNonzeroFloat64)
		key += kernel.Hash(kernel.Hash(1, uint64(belief[k].state)), math.Float64bits(belief[k].p)>>3)
	}
	if d.byKey[key] == nil {
		d.byKey[key] = &glimpse{belief: belief}
		d.glimpses = append(d.glimpses, d.byKey[key])
	}
	return sighting{place, total, d.byKey[key]}
}
