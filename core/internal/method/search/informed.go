package search

import (
	"slices"

	"limid/core/internal/budget"
	"limid/core/internal/diagram"
	"limid/core/internal/factor"
	"limid/core/internal/jtree"
	"limid/core/internal/record"
)

// Informed is a strategy to start from: what an agent would do that also saw the causes of its
// observations, as nearly as the real one can. Updates from the uniform strategy may never meet a distant reward.
//
// It solves for that agent, and then goes forward once. Each row gets the action that is best
// on average over the causes, if the agent is informed from then on. It is nil where that does not fit.
func Informed(d *diagram.Diagram, b *budget.Budget) diagram.Strategy {
	const room, cycles = 0.4, 4
	nodes, informs := slices.Clone(d.Nodes), false
	for i, n := range nodes {
		if !n.IsDecision() {
			continue
		}
		for _, v := range n.Parents {
			if seen := d.Node(v); !seen.IsDecision() && !seen.Guard && nodes[i].Parents.Cells() < b.Room() {
				nodes[i].Parents = nodes[i].Parents.Union(seen.Parents)
			}
		}
		informs = informs || len(nodes[i].Parents) > len(n.Parents)
	}
	if !informs {
		return nil
	}
	tree := jtree.Afford(jtree.Plan, diagram.New(nodes, d.Utilities), room*b.Room(), cycles, b)
	if tree == nil {
		return nil
	}
	defer tree.Close()
	c, strategy := NewClimber(tree, record.New(d), b), diagram.Strategy{}
	if !c.cycle(c.backwards, 0) {
		return nil
	}
	for i, decision := range tree.Decisions {
		values := tree.ActionValues(i)
		if values == nil {
			return nil
		}
		// The causes are the slowest variables.
		own := d.Node(decision.Var)
		sums := make([]float64, own.Family().Len())
		for cell, value := range values {
			sums[cell%len(sums)] += value
		}
		var actions []int32
		for row := range slices.Chunk(sums, int(own.Size)) {
			actions = append(actions, int32(factor.ArgMax(row)))
		}
		strategy[own.Var] = diagram.Choosing(own.Parents, actions)
		c.set(i, strategy[own.Var].Over(decision.Parents), 0)
		b.Spend(10 * int64(len(values)))
	}
	return strategy
}
