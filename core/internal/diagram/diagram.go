// Package diagram holds an influence diagram as the solver sees it: variables and tables, without names.
package diagram

import (
	"cmp"
	"math"
	"slices"

	"limid/core/internal/factor"
	"limid/internal/lean"
)

// Node is a chance variable or a decision.
type Node struct {
	factor.Var
	// Parents are, for a decision, all that it sees.
	Parents factor.Scope
	// Table is over the parents and then the node. A decision has none.
	Table *factor.Table
	// Guard marks a node that copies its last parent, a decision, except where that action is forbidden.
	Guard bool
	// Agent numbers who takes a decision, or the one that a guard copies. Full recall passes only among the decisions of one.
	Agent int32
	// Policy is the same positive number for decisions that follow one table, and otherwise 0. Their Parents correspond place by place.
	Policy int32
}

// Chance is the node that a table describes: its last variable, given the others.
func Chance(t *factor.Table) Node {
	last := len(t.Scope) - 1
	return Node{Var: t.Scope[last], Parents: t.Scope[:last:last], Table: t}
}

// IsDecision reports whether the node is still to be decided.
func (n *Node) IsDecision() bool { return n.Table == nil }

// Family is the node's parents and then the node.
func (n *Node) Family() factor.Scope { return n.Parents.With(n.Var) }

// Diagram is never changed once made. A variable keeps its ID in every diagram derived from it.
type Diagram struct {
	// Nodes has parents before children.
	Nodes     []Node
	Utilities []*factor.Table

	// places has one more than a node's index, by ID from firstID. Where the
	// IDs are far apart, as in a small part of a large model, scattered has it instead.
	firstID   int32
	places    []int32
	scattered map[int32]int32
}

// New makes a diagram of nodes that have parents before children.
func New(nodes []Node, utilities []*factor.Table) *Diagram {
	d := &Diagram{Nodes: nodes, Utilities: utilities, firstID: math.MaxInt32}
	lastID := int32(-1)
	for i := range nodes {
		d.firstID, lastID = min(d.firstID, nodes[i].ID), max(lastID, nodes[i].ID)
	}
	span := max(int(lastID)-int(d.firstID)+1, 0)
	const spanPerNode, smallSpan = 32, 1024
	if span > spanPerNode*len(nodes)+smallSpan {
		d.scattered = make(map[int32]int32, len(nodes))
		for i := range nodes {
			d.scattered[nodes[i].ID] = int32(i + 1)
		}
		return d
	}
	d.places = make([]int32, span)
	for i := range nodes {
		d.places[nodes[i].ID-d.firstID] = int32(i + 1)
	}
	return d
}

// index is the place in Nodes of the node with an ID, or -1.
func (d *Diagram) index(id int32) int {
	if i := uint(id - d.firstID); i < uint(len(d.places)) {
		return int(d.places[i]) - 1
	}
	return int(d.scattered[id]) - 1
}

// At is the index in Nodes of a variable that d has.
func (d *Diagram) At(v factor.Var) int { return d.index(v.ID) }

// Find returns the node with an ID, or nil.
func (d *Diagram) Find(id int32) *Node {
	if i := d.index(id); i >= 0 {
		return &d.Nodes[i]
	}
	return nil
}

// Node returns the node of a variable that d has.
func (d *Diagram) Node(v factor.Var) *Node { return &d.Nodes[d.At(v)] }

// Sort puts variables in the order of Nodes.
func (d *Diagram) Sort(vars factor.Scope) factor.Scope {
	lean.Sort(vars, func(a, b factor.Var) int { return d.At(a) - d.At(b) })
	return vars
}

// Decisions lists the open decisions in a temporal order.
func (d *Diagram) Decisions() (decisions factor.Scope) {
	for i := range d.Nodes {
		if d.Nodes[i].IsDecision() {
			decisions = append(decisions, d.Nodes[i].Var)
		}
	}
	return decisions
}

// Ancestors lists the variables of the tables and all their ancestors, in the order of Nodes.
func (d *Diagram) Ancestors(tables []*factor.Table) factor.Scope {
	return d.ancestors(tables, make([]bool, len(d.Nodes)))
}

// ancestors takes time in the size of its answer. It borrows a false flag for each node.
func (d *Diagram) ancestors(tables []*factor.Table, seen []bool) (found factor.Scope) {
	meet := func(scope factor.Scope) {
		for _, v := range scope {
			if i := d.At(v); !seen[i] {
				seen[i], found = true, append(found, v)
			}
		}
	}
	for _, t := range tables {
		meet(t.Scope)
	}
	for i := 0; i < len(found); i++ {
		meet(d.Node(found[i]).Parents)
	}
	for _, v := range found {
		seen[d.At(v)] = false
	}
	return d.Sort(found)
}

// Valuing returns d with other utilities, and without the nodes that are barren for them.
func (d *Diagram) Valuing(utilities []*factor.Table) *Diagram {
	return d.keeping(d.Ancestors(utilities), utilities)
}

func (d *Diagram) keeping(needed factor.Scope, utilities []*factor.Table) *Diagram {
	nodes := make([]Node, len(needed))
	for i, v := range needed {
		nodes[i] = *d.Node(v)
	}
	return New(nodes, utilities)
}

// Tables lists the chance nodes' tables, in the order of Nodes.
func (d *Diagram) Tables() (tables []*factor.Table) {
	for i := range d.Nodes {
		if t := d.Nodes[i].Table; t != nil {
			tables = append(tables, t)
		}
	}
	return tables
}

// Ceiling is the sum of the utilities' maxima, the bound of last resort.
func (d *Diagram) Ceiling() (sum float64) {
	for _, u := range d.Utilities {
		sum += slices.Max(u.Values)
	}
	return sum
}

// Unit is a typical difference between two outcomes of one utility. It scales
// with the utilities and stays when they shift. It steers heuristics, and no proof rests on it.
func (d *Diagram) Unit() float64 {
	const samples = 64
	var steps []float64
	for _, u := range d.Utilities {
		top := slices.Max(u.Values)
		var below []float64
		for i := 0; i < len(u.Values); i += 1 + len(u.Values)/samples {
			if u.Values[i] < top {
				below = append(below, top-u.Values[i])
			}
		}
		if lowest := slices.Min(u.Values); len(below) == 0 && lowest < top {
			below = append(below, top-lowest)
		}
		if len(below) > 0 {
			lean.Sort(below, cmp.Compare)
			steps = append(steps, below[len(below)/4])
		}
	}
	if len(steps) == 0 {
		return 1
	}
	lean.Sort(steps, cmp.Compare)
	return steps[len(steps)/4]
}
