package diagram

import (
	"cmp"
	"math"
	"slices"

	"limid/core/internal/factor"
	"limid/internal/lean"
)

// Times is the pass behind every temporal order. It goes from parents to children, and gives
// each node a time from the latest of its parents', which is 0 for a node without any.
func (d *Diagram) Times(timeOf func(n *Node, latest int) int) []int {
	times := make([]int, len(d.Nodes))
	for i := range d.Nodes {
		times[i] = timeOf(&d.Nodes[i], d.Latest(d.Nodes[i].Parents, times))
	}
	return times
}

// Latest is the highest of the times of some variables, or 0.
func (d *Diagram) Latest(vars factor.Scope, times []int) (latest int) {
	for _, v := range vars {
		latest = max(latest, times[d.At(v)])
	}
	return latest
}

// Rounds has, for each node, the most decisions on any path that ends in it.
func (d *Diagram) Rounds() []int {
	return d.Times(func(n *Node, latest int) int {
		if n.IsDecision() {
			return latest + 1
		}
		return latest
	})
}

// Depths has, for each node, the most nodes on any path that ends in it.
func (d *Diagram) Depths() []int { return d.Times(func(_ *Node, latest int) int { return latest + 1 }) }

// DecisionsBy lists the decisions by their times. Those with the same time keep the order of Nodes.
func (d *Diagram) DecisionsBy(times []int) factor.Scope {
	return lean.Sorted(d.Decisions(), func(a, b factor.Var) int { return cmp.Compare(times[d.At(a)], times[d.At(b)]) })
}

// JustInTime lists the decisions in a temporal order in which each comes as late as it can.
// One that sees nothing could come first of all, but its action would then have to be kept until it matters.
func (d *Diagram) JustInTime() factor.Scope {
	depths, deadlines := d.Depths(), slices.Repeat([]int{math.MaxInt}, len(d.Nodes))
	neededAt := func(scope factor.Scope, depth int) {
		for _, v := range scope {
			deadlines[d.At(v)] = min(deadlines[d.At(v)], depth-1)
		}
	}
	for _, u := range d.Utilities {
		// A utility of a decision alone is no reason to take it early.
		if len(u.Scope) > 1 || len(u.Scope) == 1 && !d.Node(u.Scope[0]).IsDecision() {
			neededAt(u.Scope, d.Latest(u.Scope, depths))
		}
	}
	for i, n := range slices.Backward(d.Nodes) {
		neededAt(n.Parents, deadlines[i])
	}
	return d.DecisionsBy(deadlines)
}
