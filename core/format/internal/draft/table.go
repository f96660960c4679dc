package draft

import (
	"math"
	"slices"

	"limid/core/internal/kernel"
	"limid/core/model"
)

// Axes returns the dimensions of a node's table: its parents, then itself unless it is a utility.
func (b *Builder) Axes(n *Node) []*Node {
	var axes []*Node
	for _, name := range n.Parents {
		parent := b.Find(n.Line, name)
		if parent.Type == model.Utility {
			n.Refuse("tables that depend on a utility, here "+model.Quote(name)+",", "")
		}
		axes = append(axes, parent)
	}
	if n.Type != model.Utility {
		axes = append(axes, n)
	}
	for _, axis := range axes {
		if len(axis.States) == 0 {
			axis.Fail("the node has no states.")
		}
	}
	return axes
}

// Cells is the size of a table, or just past model.MaxCells.
func Cells(axes []*Node) int {
	size := 1
	for _, axis := range axes {
		size = model.Times(size, len(axis.States))
	}
	return size
}

// Tabulate fills a node's table from a function of one state for each of its Axes.
func (b *Builder) Tabulate(n *Node, cell func(states []int) float64) {
	axes := b.Axes(n)
	b.Spend(n.Line, n.Name, Cells(axes))
	table := make([]float64, Cells(axes))
	states := make([]int, len(axes))
	for at := range table {
		table[at] = cell(states)
		for k := len(axes) - 1; k >= 0; k-- {
			if states[k]++; states[k] < len(axes[k].States) {
				break
			}
			states[k] = 0
		}
	}
	n.Table = table
}

// Determine fills the table of a deterministic node from its state in each
// row. A state of -1 marks a row that cannot occur.
func (b *Builder) Determine(n *Node, results []int) {
	axes := b.Axes(n)
	if rows := Cells(axes[:len(axes)-1]); len(results) != rows {
		n.Fail("expected %d resulting states, one for each combination of the parents, but found %d.", rows, len(results))
	}
	b.Spend(n.Line, n.Name, Cells(axes))
	n.Table = make([]float64, Cells(axes))
	for row, state := range results {
		if state >= 0 {
			n.Table[row*len(n.States)+state] = 1
		}
	}
}

// State finds one of a node's states by its name.
func (n *Node) State(name string) int {
	if n.stateIndex == nil {
		n.stateIndex = Index(n.States)
	}
	k, ok := n.stateIndex[name]
	if !ok {
		n.Fail("unknown state %s.%s", model.Quote(name), model.Suggest(name, n.States))
	}
	return k
}

// Index maps each item to its place.
func Index[T comparable](items []T) map[T]int {
	index := make(map[T]int, len(items))
	for k, item := range items {
		index[item] = k
	}
	return index
}

// Scaled returns a copy of a table with each entry times a factor.
func Scaled(table []float64, factor float64) []float64 {
	scaled := slices.Clone(table)
	for k := range scaled {
		scaled[k] *= factor
	}
	return scaled
}

// NoisyGate is a noisy-max node. Each cause draws a state by itself, and the
// node takes the one farthest from its neutral state. So the chance of going
// no farther than some state is the product of that chance for each cause.
type NoisyGate struct {
	Node *Node
	// NeutralLast makes the last state the neutral one, and not the first.
	NeutralLast bool
	causes      []cause
}

type cause struct {
	axis int
	rows []float64
	// within has, for each state of the cause, the chance of going at most k states from neutral.
	within []float64
}

// Leak is the axis of a cause that is always there.
const Leak = -1

// Add takes a cause's rows of probabilities: one for each state of the parent on that axis.
func (g *NoisyGate) Add(axis int, rows []float64) {
	within := slices.Clone(rows)
	for row := range slices.Chunk(within, len(g.Node.States)) {
		sum, sofar := kernel.Sum(row), 0.0
		if math.Abs(sum-1) > model.RoundingSlack || slices.Min(row) < 0 {
			g.Node.Fail("each row of noisy parameters must be probabilities that sum to 1, and one sums to %.10g.", sum)
		}
		if g.NeutralLast {
			slices.Reverse(row)
		}
		for k, p := range row {
			sofar += p
			row[k] = sofar / sum
		}
	}
	g.causes = append(g.causes, cause{axis, rows, within})
}

// Keep gives a gate to its node. A parent that is no cause has no effect. One that is several takes a table.
func (b *Builder) Keep(g *NoisyGate) {
	n, axes := g.Node, b.Axes(g.Node)
	rows, nothing, kind := map[int][]float64{}, make([]float64, len(n.States)), model.NoisyMax
	for _, c := range g.causes {
		rows[c.axis] = c.rows
	}
	if len(rows) < len(g.causes) {
		b.Tabulate(n, g.Probability)
		return
	}
	if nothing[0] = 1; g.NeutralLast {
		slices.Reverse(nothing)
		kind = model.NoisyMin
	}
	n.Gate, n.Table, n.noisy = &model.Gate{Kind: kind}, nil, g
	for axis := Leak; axis < len(n.Parents); axis++ {
		if rows[axis] == nil {
			states := 1
			if axis != Leak {
				states = len(axes[axis].States)
			}
			b.Spend(n.Line, n.Name, model.Times(states, len(nothing)))
			rows[axis] = slices.Repeat(nothing, states)
		}
		n.Table = append(n.Table, rows[axis]...)
	}
}

// Probability is a cell of the gate's table. The node's own state comes last in states.
func (g *NoisyGate) Probability(states []int) float64 {
	width, distance := len(g.Node.States), states[len(states)-1]
	if g.NeutralLast {
		distance = width - 1 - distance
	}
	within := func(distance int) float64 {
		if distance < 0 {
			return 0
		}
		p := 1.0
		for _, c := range g.causes {
			if c.axis == Leak {
				p *= c.within[distance]
			} else {
				p *= c.within[states[c.axis]*width+distance]
			}
		}
		return p
	}
	return within(distance) - within(distance-1)
}

// Lookup reads a table, first axis slowest, at the states of a wider one. It
// is given each of its own axes, and their places among the wider one's.
func Lookup(table []float64, axes []*Node, place map[*Node]int) func(states []int) float64 {
	places, sizes := make([]int, len(axes)), make([]int, len(axes))
	for k, axis := range axes {
		places[k], sizes[k] = place[axis], len(axis.States)
	}
	return func(states []int) float64 {
		at := 0
		for k, p := range places {
			at = at*sizes[k] + states[p]
		}
		return table[at]
	}
}
