package jtree

import (
	"math"
	"slices"

	"limid/core/internal/budget"
	"limid/core/internal/diagram"
	"limid/core/internal/factor"
	"limid/core/internal/graph"
	"limid/internal/lean"
)

// PlanForest is Plan for a diagram that is wide as a whole, though each of its utilities has a narrow
// ancestry. Groups of utilities get trees of their own, which share the policies.
//
// It serves policy updates only: the action values of a row are right but for a constant, and those constants sum to zero.
func PlanForest(d *diagram.Diagram, limit float64, b *budget.Budget) (*Tree, bool) {
	d = depthFirst(d)
	// In order of depth, utilities with much the same ancestors are adjacent.
	depths := d.Depths()
	utilities := lean.Sorted(d.Utilities, func(a, b *factor.Table) int { return d.Latest(a.Scope, depths) - d.Latest(b.Scope, depths) })
	// The deepest is the likeliest not to fit, and would be found only after every larger group.
	if deepest, _ := split(d, utilities[len(utilities)-1:], limit, b); deepest == nil {
		return nil, false
	}
	groups, _ := split(d, utilities, limit, b)
	if groups == nil {
		return nil, false
	}
	return planGroups(d, groups, b), true
}

// A group is a diagram with an order of elimination.
type group struct {
	*diagram.Diagram
	order factor.Scope
}

// leafCells is about what a leaf's messages cost beyond their cells.
const leafCells = 100

// split halves some utilities for as long as that saves much. It returns nil if one does not fit by itself.
func split(d *diagram.Diagram, utilities []*factor.Table, limit float64, b *budget.Budget) (groups []group, cells float64) {
	const leastSaving = 2
	whole := d.Valuing(utilities)
	overhead := leafCells * float64(len(whole.Nodes)+len(utilities))
	if !b.Spend(int64(len(d.Nodes)) + int64(10*overhead)) {
		return nil, 0
	}
	order, fits := graph.Ordering{Scopes: Scopes(whole), Rank: graph.AnyOrder, Limit: limit}.Best(b)
	if cells = math.Inf(1); fits {
		groups, cells = []group{{whole, order.Vars}}, order.Cells+overhead
	}
	if len(utilities) == 1 || cells <= 2*leastSaving*overhead {
		return groups, cells
	}
	// The later half is the likelier not to fit.
	later, laterCells := split(d, utilities[len(utilities)/2:], limit, b)
	if later == nil {
		return groups, cells
	}
	earlier, earlierCells := split(d, utilities[:len(utilities)/2], limit, b)
	if earlier == nil || leastSaving*(earlierCells+laterCells) > cells {
		return groups, cells
	}
	return append(earlier, later...), earlierCells + laterCells
}

// depthFirst orders the nodes so that each line of descent stands together. Neighbouring decisions are then near in the trees too.
func depthFirst(d *diagram.Diagram) *diagram.Diagram {
	type visit struct{ node, parent int }
	nodes, met := make([]diagram.Node, 0, len(d.Nodes)), make([]bool, len(d.Nodes))
	var path []visit
	meet := func(node int) {
		if !met[node] {
			met[node], path = true, append(path, visit{node, 0})
		}
	}
	for last := range slices.Backward(d.Nodes) {
		for meet(last); len(path) > 0; {
			top := &path[len(path)-1]
			if n := d.Nodes[top.node]; top.parent == len(n.Parents) {
				nodes, path = append(nodes, n), path[:len(path)-1]
			} else {
				top.parent++
				meet(d.At(n.Parents[top.parent-1]))
			}
		}
	}
	return diagram.New(nodes, d.Utilities)
}
