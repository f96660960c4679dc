package chain

import (
	"math"
	"slices"

	"limid/core/internal/diagram"
)

// A timetable says when each node and utility comes into a chain, so that few variables are held at once.
// Step s has the moments 2s, just after its decisions, and 2s + 1, just before its observations are seen.
type timetable struct {
	// nodes and utilities are by moment, with parents before children.
	nodes, utilities [][]int
	// seen is, by node, the moment at which it is first known.
	seen []int
}

const never = math.MaxInt32

func timetableOf(d *diagram.Diagram, steps []Step) timetable {
	seen := slices.Repeat([]int{never}, len(d.Nodes))
	for s, step := range steps {
		for _, v := range step.Decisions {
			seen[d.At(v)] = 2 * s
		}
		for _, v := range step.Observed {
			seen[d.At(v)] = min(seen[d.At(v)], 2*s+1)
		}
	}
	// What an observation depends on comes as late as it can.
	moments := slices.Clone(seen)
	for i, n := range slices.Backward(d.Nodes) {
		if n.IsDecision() || moments[i] == never {
			continue
		}
		for _, v := range n.Parents {
			if at := d.At(v); moments[at] > moments[i] {
				moments[at] = moments[i] - moments[i]%2
			}
		}
	}
	// What leads only to utilities comes as early as it can, to let its parents go.
	free, lastUse, firstUse := make([]bool, len(d.Nodes)), make([]int, len(d.Nodes)), slices.Repeat([]int{never}, len(d.Nodes))
	for i, n := range d.Nodes {
		if free[i] = moments[i] == never; free[i] {
			moments[i] = d.Latest(n.Parents, moments)
		}
		for _, v := range n.Parents {
			if !n.IsDecision() {
				lastUse[d.At(v)] = max(lastUse[d.At(v)], moments[i])
			}
		}
	}
	t := timetable{nodes: make([][]int, 2*len(steps)), utilities: make([][]int, 2*len(steps)), seen: seen}
	for u, table := range d.Utilities {
		moment := d.Latest(table.Scope, moments)
		t.utilities[moment] = append(t.utilities[moment], u)
		for _, v := range table.Scope {
			lastUse[d.At(v)], firstUse[d.At(v)] = max(lastUse[d.At(v)], moment), min(firstUse[d.At(v)], moment)
		}
	}
	// But it waits for its first use, as long as its parents are held anyway or can wait too.
	for i, n := range slices.Backward(d.Nodes) {
		if free[i] {
			moment := min(firstUse[i], 2*len(steps)-1)
			for _, v := range n.Parents {
				if at := d.At(v); !free[at] || moments[at] > 0 {
					moment = min(moment, lastUse[at])
				}
			}
			moments[i] = moment
		}
		for _, v := range n.Parents {
			firstUse[d.At(v)] = min(firstUse[d.At(v)], moments[i])
		}
	}
	for i, moment := range moments {
		t.nodes[moment] = append(t.nodes[moment], i)
	}
	return t
}
