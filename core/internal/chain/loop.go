package chain

import (
	"encoding/binary"
	"math"
	"slices"

	"limid/core/internal/budget"
	"limid/core/internal/process"
	"limid/internal/lean"
)

// A Loop is a chain whose last layer leads back to an earlier one. The discount is in the probabilities of its moves.
//
// A stage has the states that can occur with some observations. So whatever part of the state is seen, a belief is over the rest alone.
type Loop struct {
	// Chain has no layer for the end. Its first has one state and one action.
	Chain
	// Cycle is the layer that follows the last.
	Cycle    int
	Discount float64
	Turns    []Turn
}

// A Turn says what is seen at a layer of a loop, and who acts there.
type Turn struct {
	// Node is the decision in the process. Where nobody acts it is -1, and the stages have one action.
	Node int32
	// Stages has that of each joint state of what the decision reads, or -1 where that cannot occur.
	Stages []int32
}

// After is the layer that follows another.
func (l *Loop) After(layer int) int {
	if layer == len(l.Chain)-1 {
		return l.Cycle
	}
	return layer + 1
}

// Slot finds an action among those of a loop's stage. One that is not allowed gives way to the first that is.
func (s *Stage) Slot(action int32) int32 { return int32(max(slices.Index(s.Allowed, action), 0)) }

// MostRows is the most joint states of what one decision of a loop reads.
const MostRows = 1 << 20

// A link is a layer of a process, with its weighed rewards and the discount that follows it.
type link struct {
	*process.Layer
	rewards  []float64
	discount float64
}

// A stretch has the links from one turn to the next.
type stretch struct {
	links []link
	acts  bool
	// The states of the first link fall into the stages. A sample has, by stage, one for each of its states.
	rows, places []int32
	samples      [][]int32
}

// LoopOf takes the operators of a process up to its cycle. The decisions that are open act, and each sees its Reads.
// It also gives the loop's bytes, for the caller to claim, and returns nil where that is too wide for the budget.
func LoopOf(p *process.Process, operators []*process.Operator, discount float64, isOpen func(node int32) bool, b *budget.Budget) (_ *Loop, bytes float64) {
	l := &Loop{Chain: Chain{{{codes: []code{0}, Allowed: []int32{0}}}}, Discount: discount, Turns: []Turn{{Node: -1, Stages: []int32{0}}}}
	stretches := []stretch{{links: []link{{discount: 1}}, samples: [][]int32{{0}}}}
	for s, o := range operators[:p.Cycle+1] {
		for k, layer := range o.Segment {
			var reads []int32
			if layer.IsDecision {
				reads = p.Nodes[layer.Node].Reads
			}
			acts, beginsCycle := layer.IsDecision && isOpen(layer.Node), s == p.Cycle && k == 0
			if beginsCycle {
				l.Cycle = len(stretches)
			}
			if acts || beginsCycle || len(reads) > 0 {
				own := stretch{acts: acts, rows: p.Rows(layer, reads)}
				stages, turn := own.divide(link{layer, o.Rewards(k), 1}, p.Cells(reads))
				if stages == nil || !b.Spend(int64(300*len(own.rows)+30*len(layer.Columns))) {
					return nil, 0
				}
				stretches, l.Chain, l.Turns = append(stretches, own), append(l.Chain, stages), append(l.Turns, turn)
			}
			last := &stretches[len(stretches)-1]
			if last.links = append(last.links, link{layer, o.Rewards(k), 1}); s > 0 && k == len(o.Segment)-1 {
				last.links[len(last.links)-1].discount = discount
			}
		}
	}
	c := composer{}
	c.Budget = b
	for i := range stretches {
		if c.begin(&stretches[i], &stretches[l.After(i)], l.Turns[l.After(i)].Stages); !c.fill(l.Chain[i]) {
			return nil, 0
		}
	}
	return l, c.bytes
}

// divide finds the stages of a turn. States with the same future are one. Observations share a
// stage where the states of one are among those of the other, unless that would make its beliefs much longer.
func (s *stretch) divide(first link, rows float64) (stages []*Stage, turn Turn) {
	const fewStates, mostGrowth = 64, 4
	if rows > MostRows {
		return nil, turn
	}
	if turn = (Turn{Node: -1, Stages: slices.Repeat([]int32{-1}, int(rows))}); s.acts {
		turn.Node = first.Node
	}
	// Each state stands for itself, or has the first that is like it.
	representatives, seen := first.representatives(), make([][]int32, len(turn.Stages))
	var order []int
	for state, row := range s.rows {
		if seen[row] == nil {
			order = append(order, int(row))
		}
		seen[row] = append(seen[row], representatives[state])
	}
	for _, row := range order {
		slices.Sort(seen[row])
		seen[row] = slices.Compact(seen[row])
	}
	lean.Sort(order, func(a, b int) int { return len(seen[b]) - len(seen[a]) })
	holders := make([][]int32, len(representatives))
	for _, row := range order {
		own := seen[row]
		k := slices.IndexFunc(holders[own[0]], func(stage int32) bool {
			all := s.samples[stage]
			return len(all) <= max(fewStates, mostGrowth*len(own)) && !slices.ContainsFunc(own, func(state int32) bool {
				_, among := slices.BinarySearch(all, state)
				return !among
			})
		})
		if k >= 0 {
			turn.Stages[row] = holders[own[0]][k]
			continue
		}
		turn.Stages[row] = int32(len(stages))
		for _, state := range own {
			holders[state] = append(holders[state], turn.Stages[row])
		}
		stage := &Stage{codes: make([]code, len(own)), Allowed: []int32{0}}
		if s.acts {
			stage.Allowed = first.Outcomes[first.Starts[own[0]]:first.Starts[own[0]+1]]
		}
		stages, s.samples = append(stages, stage), append(s.samples, own)
	}
	s.places = make([]int32, len(representatives))
	for state, row := range s.rows {
		place, _ := slices.BinarySearch(s.samples[turn.Stages[row]], representatives[state])
		s.places[state] = int32(place)
	}
	return stages, turn
}

// representatives has, by state, the first with the same entries and rewards.
func (l link) representatives() []int32 {
	representatives, firsts := make([]int32, l.States()), map[string]int32{}
	var key []byte
	for state := range representatives {
		key = key[:0]
		for entry := l.Starts[state]; entry < l.Starts[state+1]; entry++ {
			probability, reward := l.at(int32(state), entry)
			if l.IsDecision {
				probability = float64(l.Outcomes[entry])
			}
			for _, number := range [...]uint64{uint64(l.Columns[entry]), math.Float64bits(probability), math.Float64bits(reward)} {
				key = binary.LittleEndian.AppendUint64(key, number)
			}
		}
		first, met := firsts[string(key)]
		if representatives[state] = first; !met {
			representatives[state], firsts[string(key)] = int32(state), int32(state)
		}
	}
	return representatives
}

// at gives the probability of one of a state's entries, and the reward on the way. That of a decision is 1.
func (l link) at(state, entry int32) (probability, reward float64) {
	if l.IsDecision {
		return 1, l.rewards[entry]
	}
	return l.Values[entry], l.rewards[state]
}
