package process

import "slices"

// An ImpossibleRow has occurred after all. The Witness has the states of some nodes in a run that comes to it.
type ImpossibleRow struct {
	Node, Row int
	Witness   map[int32]int32
}

func (ImpossibleRow) Error() string { return "a row that was given as impossible can occur" }

// canOccur reports whether the state in hand comes within the steps that there are. The cycle has all that any number of them reach.
func (b *builder) canOccur(l *Layer) bool {
	rounds := b.Steps - b.Cycle
	if b.Cycle == 0 || !b.Ends || b.segment <= b.Cycle {
		return b.Cycle == 0 || !b.Ends || b.segment < b.Cycle || b.round < rounds
	}
	last := b.Segments[b.segment]
	if b.live == nil {
		states := make([]bool, last[0].States())
		copy(states, slices.Repeat([]bool{true}, b.entering))
		for before := []bool(nil); rounds > 0 && !slices.Equal(before, states); rounds-- {
			before, states = states, b.Segments[b.Cycle].Reach(states, false)[len(b.Segments[b.Cycle])]
		}
		b.live = map[*Layer][]bool{last[0]: states}
	}
	if b.live[l] == nil {
		k := slices.Index(last, l)
		b.live[l] = last[:k].Reach(b.live[last[0]], false)[k]
	}
	return b.live[l][b.state]
}

// witness goes back from the state in hand to the start of its segment.
func (b *builder) witness(l *Layer) map[int32]int32 {
	segment, states, to := b.Segments[b.segment], map[int32]int32{}, int32(b.state)
	note := func(l *Layer) {
		for _, i := range slices.Concat(l.Held, l.events) {
			states[i] = b.values[i]
		}
	}
	note(l)
	for _, l := range slices.Backward(segment[:slices.Index(segment, l)]) {
		from, _ := slices.BinarySearch(l.Starts, int32(slices.Index(l.Columns, to)+1))
		outcomes, _, events := b.outcomes(l, from-1)
		for _, b.values[l.Node] = range outcomes {
			for _, i := range events {
				if n := &b.Nodes[i]; !n.isUtility() {
					b.values[i] = max(n.States[b.row(n.Parents)], 0)
				}
			}
			if l.next.states.find(b.row(l.next.Held)) == to {
				break
			}
		}
		note(l)
		to = int32(from - 1)
	}
	return states
}
