package pgmx

import (
	"math"
	"slices"

	"limid/core/format/internal/draft"
	"limid/core/format/internal/scan"
	"limid/core/format/internal/xmltree"
	"limid/core/model"
)

// cell gives an entry of a node's table, from a state for each of its axes.
type cell = func(states []int) float64

// compiler turns the potential of one node, and those nested in it, into cells.
type compiler struct {
	*reader
	node *draft.Node
	// place is each variable's axis in the node's table.
	place map[*draft.Node]int
	// done has the potentials that are compiled so far.
	done map[*xmltree.Element]cell
	// wantsTerms asks for a node's Terms in place of its Table.
	wantsTerms bool
}

func newCompiler(r *reader, n *draft.Node, potential *xmltree.Element) *compiler {
	c := &compiler{reader: r, node: n, done: map[*xmltree.Element]cell{}}
	c.place = map[*draft.Node]int{}
	for k, name := range n.Parents {
		parent := r.Find(n.Line, name)
		if c.place[parent] = k; parent.Type == model.Utility && potential.Child("Values") == nil {
			c.refuse(potential) // by its own name, and not for its parents
		}
	}
	if !c.isNumber() {
		c.place[n] = len(n.Parents)
	}
	if r.numerics[n] == nil {
		r.Axes(n) // which checks them
	}
	return c
}

// isNumber reports whether the potential gives a number for each row, and not probabilities.
func (c *compiler) isNumber() bool { return c.node.Type == model.Utility || c.numerics[c.node] != nil }

func (c *compiler) refuse(e *xmltree.Element) {
	if c.numerics[c.node] != nil {
		scan.Refuse(e.Line, c.node.Name, "continuous variables", "Discretize it in OpenMarkov.")
	}
	scan.Refuse(e.Line, c.node.Name, "potentials of type "+model.Quote(e.Attr("type")), "Convert it to a table in OpenMarkov.")
}

func (c *compiler) compile(e *xmltree.Element, depth int) cell {
	scan.Descend(e.Line, depth)
	if c.done[e] != nil {
		return c.done[e]
	}
	switch kind, chance := e.Attr("type"), !c.isNumber(); {
	case c.wantsTerms && kind != "Tree/ADD":
		c.done[e] = c.terms(e)
	case kind == "Table" || kind == "ProbTable":
		c.done[e] = c.table(e)
	case !chance && (kind == "Exact" || kind == "UnivariateDistr" && e.Attr("distribution") == "Exact" && e.Child("Functions") == nil):
		c.done[e] = c.table(e)
	case kind == "Uniform" && chance:
		c.done[e] = constant(1 / float64(len(c.node.States)))
	case kind == "Uniform" && c.node.Type == model.Utility:
		c.done[e] = constant(0)
	case kind == "Delta":
		c.done[e] = c.delta(e)
	case kind == "Tree/ADD":
		c.done[e] = c.tree(e, depth)
	case kind == "ICIModel" && chance:
		c.done[e] = c.gate(e).Probability
	case isHazard(e) && chance:
		c.done[e] = c.hazard(e)
	case (kind == "Linear combination" || kind == "Linear regression") && !chance:
		c.done[e] = c.linearModel(e).sum
	case kind == "Function" && !chance:
		c.done[e] = c.expression(e, e.Need("Function").Text())
	case kind == "Exponential" && !chance:
		sum := c.linearModel(e).sum
		c.done[e] = func(states []int) float64 { return math.Exp(sum(states)) }
	case kind == "CycleLengthShift" && c.numerics[c.node] != nil && len(c.scope(e)) == 2:
		before := c.numberOf(e, c.scope(e)[1])
		c.done[e] = func(states []int) float64 { return before(states) + c.length }
	default:
		c.refuse(e)
	}
	return c.done[e]
}

func constant(x float64) cell { return func([]int) float64 { return x } }

func (c *compiler) axis(e *xmltree.Element, v *draft.Node) int {
	axis, known := c.place[v]
	if !known {
		scan.Fail(e.Line, "%s: the potential depends on %s, which is not a parent.", model.Label(c.node.Name), model.Label(v.Name))
	}
	return axis
}

// values reads a table, in which the first variable is fastest, and returns its axes slowest first.
func (c *compiler) values(e *xmltree.Element) (axes []*draft.Node, values []float64) {
	axes = c.scope(e)
	if len(axes) > 0 && axes[0] == c.node && c.isNumber() {
		axes = axes[1:]
	} else if !c.isNumber() && (len(axes) == 0 || axes[0] != c.node) {
		scan.Fail(e.Line, "%s: the table's first variable must be the node itself.", model.Label(c.node.Name))
	}
	for _, v := range axes {
		if c.axis(e, v); c.numerics[v] != nil {
			scan.Refuse(e.Line, c.node.Name, "tables over a numeric variable, here "+model.Quote(v.Name)+",", "Use a tree with thresholds.")
		}
	}
	slices.Reverse(axes)
	list := e.Need("Values")
	if values = list.Numbers(); len(values) != draft.Cells(axes) {
		scan.Fail(list.Line, "%s: the table has %d values, not %d.", model.Label(c.node.Name), len(values), draft.Cells(axes))
	}
	return axes, values
}

func (c *compiler) table(e *xmltree.Element) cell {
	axes, values := c.values(e)
	return draft.Lookup(values, axes, c.place)
}

// deltaOf is the number, or the index of the state, that a delta gives its node.
func deltaOf(e *xmltree.Element, n *draft.Node, isNumber bool) float64 {
	if isNumber {
		value := e.Need("NumericValue")
		return scan.Token{Text: value.Text(), Line: value.Line}.Number()
	}
	index := e.Child("StateIndex")
	if index == nil {
		return float64(n.State(e.Need("State").Text()))
	}
	certain := scan.Token{Text: index.Text(), Line: index.Line}.Count("the index of a state")
	if certain >= len(n.States) {
		n.Fail("the node has no state %d.", certain)
	}
	return float64(certain)
}

func (c *compiler) delta(e *xmltree.Element) cell {
	x := deltaOf(e, c.node, c.isNumber())
	if c.isNumber() {
		return constant(x)
	}
	return func(states []int) float64 {
		if states[len(states)-1] == int(x) {
			return 1
		}
		return 0
	}
}

func (c *compiler) tree(e *xmltree.Element, depth int) cell {
	top := c.variable(e.Need("TopVariable"))
	if c.numerics[top] != nil {
		return c.intervals(e, top, depth)
	}
	axis := c.axis(e, top)
	c.Spend(e.Line, c.node.Name, len(top.States))
	branches := make([]cell, len(top.States))
	for branch := range e.Need("Branches").List("Branch") {
		potential := c.potentialOf(branch, c.node)
		for state := range branch.Need("States").List("State") {
			k := top.State(state.Attr("name"))
			if branches[k] != nil {
				scan.Fail(state.Line, "%s: two branches have the state %s.", model.Label(c.node.Name), model.Quote(top.States[k]))
			}
			branches[k] = c.compile(potential, depth+1)
		}
	}
	return func(states []int) float64 {
		// A tree within a branch on the same variable needs only that branch's states.
		if branches[states[axis]] == nil {
			scan.Fail(e.Line, "%s: no branch has %s = %s.", model.Label(c.node.Name), model.Label(top.Name), model.Label(top.States[states[axis]]))
		}
		return branches[states[axis]](states)
	}
}

// potentialOf is a branch's own, or that of the branch that it refers to in the potential of a node.
func (r *reader) potentialOf(branch *xmltree.Element, n *draft.Node) *xmltree.Element {
	if potential := branch.Child("Potential"); potential != nil {
		return potential
	}
	if r.labelled[n] == nil {
		r.labelled[n] = map[string]*xmltree.Element{}
		for _, other := range r.defined[n].Descendants("Branch") {
			label := other.Child("Label")
			if label == nil {
				continue
			}
			if first := r.labelled[n][label.Text()]; first != nil && !first.Equal(other.Need("Potential")) {
				scan.Fail(label.Line, "two branches have the label %s. Rename one.", model.Quote(label.Text()))
			}
			r.labelled[n][label.Text()] = other.Need("Potential")
		}
	}
	reference := branch.Need("Reference")
	potential := r.labelled[n][reference.Text()]
	if potential == nil {
		scan.Fail(reference.Line, "no branch has the label %s.", model.Quote(reference.Text()))
	}
	return potential
}

// gate reads a noisy max or min. Each subpotential is the effect of one parent, or with none the leak.
func (c *compiler) gate(e *xmltree.Element) *draft.NoisyGate {
	g := &draft.NoisyGate{Node: c.node}
	switch name := e.Need("Model").Text(); name {
	case "OR / MAX", "GeneralizedMax":
	case "AND / MIN", "GeneralizedMin":
		g.NeutralLast = true
	default:
		c.node.Refuse("canonical models of type "+model.Quote(name), "Convert it to a table in OpenMarkov.")
	}
	covered := map[*draft.Node]bool{c.node: true}
	for sub := range e.Need("Subpotentials").List("Potential") {
		switch axes, values := c.values(sub); len(axes) {
		case 1:
			g.Add(draft.Leak, values)
		case 2:
			g.Add(c.place[axes[0]], values)
			covered[axes[0]] = true
		default:
			scan.Fail(sub.Line, "%s: a subpotential has the node and at most one parent.", model.Label(c.node.Name))
		}
	}
	for _, parent := range c.scope(e) {
		if !covered[parent] {
			c.node.Fail("no subpotential gives the effect of %s.", model.Label(parent.Name))
		}
	}
	return g
}
