package process

import (
	"errors"
	"slices"

	"limid/core/internal/budget"
)

// ErrTooWide is the failure of a process whose states are too many for the budget.
var ErrTooWide = errors.New("the states are too many")

// Build finds the states that can occur under some strategy, and the entries between them.
func (p *Process) Build(b *budget.Budget) error {
	layers := slices.Concat(p.Segments...)
	end := &Layer{states: &index{}}
	for k, l := range layers {
		cells := p.Cells(l.Held)
		if cells > 1<<63 || p.isTooWide {
			return ErrTooWide
		}
		l.states, l.Starts, l.Rewards, l.next = newIndex(cells), []int32{0}, make([][]float64, len(p.Discounts)), end
		if k > 0 {
			layers[k-1].next = l
		}
	}
	layers[0].states.number(0)
	if p.Cycle > 0 {
		p.Segments[p.Cycle+1][0].states = p.Segments[p.Cycle][0].states
		if !p.Ends {
			p.Segments = p.Segments[:p.Cycle+1]
		}
	}
	builder := builder{Process: p, budget: b, values: make([]int32, len(p.Nodes)), columns: make([][]int32, len(p.Nodes))}
	for s, segment := range p.Segments {
		if s == p.Cycle {
			builder.entering = segment[0].States()
		}
		for builder.segment, builder.round = s, 0; segment[0].Rows() < segment[0].States(); builder.round++ {
			for _, l := range segment {
				if err := builder.expand(l); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// Fits reports whether there is room for the process, and for the shorter copies that its slices left behind as they grew.
func (p *Process) Fits(b *budget.Budget) bool { return 1.5*p.Bytes <= max(b.Room(), 1<<20) }

type builder struct {
	*Process
	budget *budget.Budget
	// These say where it is. In round k of the cycle, it expands the states that k steps lead to at the earliest.
	segment, round, state int
	// entering counts the states with which the cycle is entered.
	entering int
	// live marks, by layer, the states of the last step that can occur there. It is found when that first matters.
	live map[*Layer][]bool
	// values has the current state of each node.
	values []int32
	// entries has, by state of the next layer, the last entry that led there.
	entries []int32
	actions []int32
	// columns has, by node, its state after each outcome of the state in hand. It is empty where that is the one in values.
	columns [][]int32
	rows    []uint64
	sums    []float64
}

// row numbers the current states of some variables, the first slowest.
func (b *builder) row(variables []int32) (row uint64) {
	for _, i := range variables {
		row = row*uint64(b.Nodes[i].Size) + uint64(b.values[i])
	}
	return row
}

var certainly = []float64{1}

// outcomes enters a state of a layer, and lists what its first node may do there. The layer's other events follow.
func (b *builder) outcomes(l *Layer, state int) (outcomes []int32, weights []float64, events []int32) {
	if b.Decode(l, state, b.values); l.Node < 0 || !b.Nodes[l.Node].branches() {
		return []int32{0}, certainly, l.events
	}
	head := &b.Nodes[l.Node]
	if row := int(b.row(head.Parents)); head.IsDecision {
		b.actions = head.appendAllowed(b.actions[:0], row)
		outcomes = b.actions
	} else {
		outcomes, weights = head.Chances.Row(row)
	}
	return outcomes, weights, l.events[1:]
}

func (n *Node) appendAllowed(actions []int32, row int) []int32 {
	actions = slices.Grow(actions, int(n.Size))[:n.Size]
	allowed, count := n.Allowed, 0
	if allowed != nil {
		allowed = allowed[row*int(n.Size):][:n.Size]
	}
	for action := range actions {
		if allowed == nil || allowed[action] != 0 {
			actions[count] = int32(action)
			count++
		}
	}
	return actions[:count]
}
