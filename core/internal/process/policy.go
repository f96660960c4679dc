package process

import "slices"

// A Table is a policy: an action for each combination of some variables' states, the first slowest.
type Table struct {
	Reads   []int32
	Actions []int32
}

// Unset is the action of a row that no state has come to.
const Unset = -1

// Rows gives the row of each state of a layer, in a table that reads some of its variables.
func (p *Process) Rows(l *Layer, reads []int32) []int32 {
	rows := make([]int32, l.States())
	if slices.Equal(reads, l.Held) {
		for state, key := range l.states.keys {
			rows[state] = int32(key)
		}
		return rows
	}
	b := builder{Process: p, values: make([]int32, len(p.Nodes))}
	for state := range rows {
		p.Decode(l, state, b.values)
		rows[state] = int32(b.row(reads))
	}
	return rows
}

// Choose finds the entries that a table takes in the layer of its decision. One that is not allowed gives way to the first.
func (p *Process) Choose(l *Layer, t Table) []int32 {
	entries := p.Rows(l, t.Reads)
	for state, row := range entries {
		entries[state] = l.entryOf(state, t.Actions[row])
	}
	return entries
}

func (l *Layer) entryOf(state int, action int32) int32 {
	at, found := slices.BinarySearch(l.Outcomes[l.Starts[state]:l.Starts[state+1]], action)
	if !found {
		at = 0
	}
	return l.Starts[state] + int32(at)
}

// Record gives the unset rows of a table the actions of some of a layer's states, or of all if those are nil. It reports whether the other rows agree.
func (p *Process) Record(t Table, l *Layer, entries []int32, states []bool) (agrees bool) {
	agrees = true
	for state, row := range p.Rows(l, t.Reads) {
		if action := l.Outcomes[entries[state]]; states != nil && !states[state] {
			continue
		} else if t.Actions[row] == Unset {
			t.Actions[row] = action
		} else if t.Actions[row] != action {
			agrees = false
		}
	}
	return agrees
}

// Counterparts finds, among the variables of a decision's layer, those that stand where some others do at a like decision of another step.
func (p *Process) Counterparts(l *Layer, variables []int32, other *Layer) (found []int32, all bool) {
	shift := p.Nodes[l.Node].Step - p.Nodes[other.Node].Step
	for _, v := range variables {
		at := slices.IndexFunc(l.Held, func(own int32) bool {
			return own == v && p.Nodes[v].Step == Once || p.Nodes[own].Kind == p.Nodes[v].Kind && p.Nodes[own].Step == p.Nodes[v].Step+shift
		})
		if at < 0 {
			return nil, false
		}
		found = append(found, l.Held[at])
	}
	return found, true
}

// InCycle finds the layer of the cycle that has the same decision as another, or gives -1.
func (p *Process) InCycle(l *Layer) int {
	return slices.IndexFunc(p.Segments[p.Cycle], func(own *Layer) bool {
		return own.IsDecision && l.IsDecision && p.Nodes[own.Node].Kind == p.Nodes[l.Node].Kind
	})
}

// CompletedLikeCycle completes some choices of an earlier segment with the cycle's, in the states that both have.
func (p *Process) CompletedLikeCycle(segment int, fixed, ofCycle Choices) Choices {
	choices := fixed.Completed(p.Segments[segment])
	for k, l := range p.Segments[segment] {
		at := p.InCycle(l)
		if at < 0 || fixed.IsSet(k) {
			continue
		}
		model := p.Segments[p.Cycle][at]
		if held, _ := p.Counterparts(l, model.Held, model); !slices.Equal(held, l.Held) {
			continue
		}
		for state, key := range l.states.keys {
			if like := model.states.find(key); like >= 0 {
				choices[k][state] = l.entryOf(state, model.Outcomes[ofCycle[at][like]])
			}
		}
	}
	return choices
}

// Reach marks the states of each layer, and then those after the segment, that some of its first
// states lead to under any of some choices, or under any at all if none is given. A cycle may be asked to go round.
func (s Segment) Reach(from []bool, goesRound bool, choices ...Choices) [][]bool {
	reached := make([][]bool, len(s)+1)
	for k, l := range s {
		reached[k], reached[k+1] = make([]bool, l.States()), make([]bool, l.next.States())
	}
	var open [][2]int32
	meet := func(k int, state int32) {
		if k == len(s) && goesRound {
			k = 0
		}
		if !reached[k][state] && k < len(s) {
			open = append(open, [2]int32{int32(k), state})
		}
		reached[k][state] = true
	}
	for state := range reached[0] {
		if from == nil || from[state] {
			meet(0, int32(state))
		}
	}
	for len(open) > 0 {
		k, state := int(open[len(open)-1][0]), int(open[len(open)-1][1])
		l := s[k]
		open = open[:len(open)-1]
		for entry := l.Starts[state]; entry < l.Starts[state+1]; entry++ {
			if isTaken := func(c Choices) bool { return c[k][state] == entry }; l.IsDecision && (choices == nil || slices.ContainsFunc(choices, isTaken)) || !l.IsDecision && l.Values[entry] > 0 {
				meet(k+1, l.Columns[entry])
			}
		}
	}
	return reached
}
