package process

import (
	"cmp"
	"slices"

	"limid/core/internal/kernel"
	"limid/internal/lean"
)

// A Process is a diagram as a sequence of segments. The first has what comes before the first
// decision of step 0. Segment t + 1 goes from the first decision of step t to that of the next.
type Process struct {
	Shape
	Nodes    []Node
	Segments []Segment
	// Cycle is the segment that leads back to its own states, or 0 where every step is written out.
	// It stands for its own step and all that follow. If there is a last step, that is the next segment.
	Cycle int
	// Discounts has that of each column of the rewards. The rewards of a segment count from its own step.
	Discounts []float64
	Bytes     float64

	isTooWide bool
}

// MostHeld is the most variables of a state, and the most parents of a node.
const MostHeld = 64

// A Segment has at least one layer.
type Segment []*Layer

// A Layer leads from the joint states of some variables to those of the next layer.
type Layer struct {
	// Node is that of the first event, or -1 where there is none.
	Node       int32
	IsDecision bool
	// Held are the variables of its states.
	Held []int32
	// The Matrix has a row for each state. Its entries are the outcomes of a chance, with their probabilities, or the allowed actions.
	kernel.Matrix
	// Outcomes has the action of each entry. In a detailed segment, it has the state of a chance node too.
	Outcomes []int32
	// Rewards is by column, and then by entry for a decision, and by state for any other node. A column may be nil.
	Rewards [][]float64

	events []int32
	states *index
	next   *Layer
}

// States counts those that can occur.
func (l *Layer) States() int { return len(l.states.keys) }

// Decode writes the variables of one of a layer's states into values, which is by node.
func (p *Process) Decode(l *Layer, state int, values []int32) {
	key := l.states.keys[state]
	for _, i := range slices.Backward(l.Held) {
		size := uint64(p.Nodes[i].Size)
		key, values[i] = key/size, int32(key%size)
	}
}

// Width is the most variables of any state.
func (p *Process) Width() (width int) {
	for _, l := range slices.Concat(p.Segments...) {
		width = max(width, len(l.Held))
	}
	return width
}

// Key is the same for processes of one diagram that have the same layers.
func (p *Process) Key() (key []int32) {
	for _, l := range slices.Concat(p.Segments...) {
		key = append(append(append(append(key, l.Held...), -1), l.events...), -1)
	}
	return key
}

// A Shape says which steps some nodes stand for.
type Shape struct {
	// Span is the number of steps that they spell out.
	Span int
	// Repeats is set where the last but one of those stands for more than itself, and Ends where there is a last step.
	Repeats, Ends bool
	// Steps counts all that there are, if they end.
	Steps int
	// Detailed counts the first segments in which each node has a layer of its own, so that each path through the layers is one run.
	Detailed int
}

// WithFindings counts the first segments, in which any findings lie.
func (s Shape) WithFindings() int {
	if s.Repeats {
		return s.Span - 1
	}
	return s.Span + 1
}

// Lay lays a process out, which tells the variables of each layer. Build then finds the states.
func Lay(nodes []Node, shape Shape, discounts []float64) *Process {
	p := &Process{Shape: shape, Nodes: nodes, Discounts: discounts}
	for _, events := range order(nodes, shape.Span) {
		var segment Segment
		for k, i := range events {
			if k == 0 || nodes[i].branches() || len(p.Segments) < shape.Detailed {
				segment = append(segment, &Layer{Node: i, IsDecision: nodes[i].IsDecision})
			}
			segment[len(segment)-1].events = append(segment[len(segment)-1].events, i)
		}
		if segment == nil {
			segment = Segment{{Node: -1}}
		}
		p.Segments = append(p.Segments, segment)
	}
	opening, held := p.Segments, []int32(nil)
	if shape.Repeats {
		p.Cycle = shape.Span - 1
		opening, held = p.Segments[:p.Cycle], p.holdCycle()
	}
	for _, segment := range slices.Backward(opening) {
		held = p.hold(segment, held)
	}
	return p
}

// hold gives each layer the variables that it or a later one needs, from those that are needed after the segment.
func (p *Process) hold(segment Segment, held []int32) []int32 {
	for _, l := range slices.Backward(segment) {
		for _, i := range slices.Backward(l.events) {
			held = slices.DeleteFunc(slices.Concat(held, p.Nodes[i].Parents, p.Nodes[i].Reads), func(v int32) bool { return v == i })
		}
		held = p.sorted(held)
		// More would never fit a key, and Build refuses them.
		l.Held, held = held, held[:min(len(held), MostHeld+1)]
		p.isTooWide = p.isTooWide || len(l.Held) > MostHeld
	}
	return held
}

// sorted orders variables by kind and then by step, so that shifting all of them by a step keeps their order.
func (p *Process) sorted(variables []int32) []int32 {
	lean.Sort(variables, func(i, j int32) int {
		return cmp.Or(cmp.Compare(p.Nodes[i].Kind, p.Nodes[j].Kind), cmp.Compare(p.Nodes[i].Step, p.Nodes[j].Step))
	})
	return slices.Compact(variables)
}

// holdCycle finds the variables with which the cycle both begins and ends. They serve the last step too.
func (p *Process) holdCycle() (held []int32) {
	places := map[[2]int32]int32{}
	for i, n := range p.Nodes {
		places[[2]int32{n.Kind, n.Step}] = int32(i)
	}
	shifted := func(variables []int32, by int32) []int32 {
		moved := slices.Clone(variables)
		for k, i := range moved {
			if n := &p.Nodes[i]; n.Step != Once {
				moved[k] = places[[2]int32{n.Kind, n.Step + by}]
			}
		}
		return moved
	}
	cycle, last := p.Segments[p.Cycle], p.Segments[p.Cycle+1]
	if p.Ends {
		held = shifted(p.hold(last, nil), -1)
	}
	for before := -1; len(held) > before && !p.isTooWide; {
		before, held = len(held), p.sorted(slices.Concat(held, p.hold(cycle, shifted(held, 1))))
	}
	cycle[0].Held, last[0].Held = held, shifted(held, 1)
	return held
}

// Cells counts the joint states of some variables.
func (p *Process) Cells(variables []int32) float64 {
	cells := 1.0
	for _, i := range variables {
		cells *= float64(p.Nodes[i].Size)
	}
	return cells
}
