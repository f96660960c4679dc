package jtree

import (
	"limid/core/internal/budget"
	"limid/core/internal/diagram"
	"limid/core/internal/factor"
	"limid/core/internal/graph"
)

// PlanApart gives each utility a tree of its own, which no small diagram would get otherwise.
func PlanApart(d *diagram.Diagram, b *budget.Budget) *Tree {
	var groups []group
	for _, u := range d.Utilities {
		own := d.Valuing([]*factor.Table{u})
		order, _ := graph.Ordering{Scopes: Scopes(own), Rank: graph.AnyOrder, Limit: 1e6}.Best(b)
		groups = append(groups, group{own, order.Vars})
	}
	return planGroups(d, groups, b)
}
