package price

import (
	"slices"

	"limid/core/internal/diagram"
	"limid/core/internal/factor"
)

// joinWatchers makes one part of those that depend on the same unaffected process, if no two of them are in one group.
// Those are the steps of a decision that changes no state. Apart, each would follow the process from its start, in quadratic time.
func (d *division) joinWatchers(sets diagram.Sets, isOwned []bool) {
	processes := diagram.NewSets(len(d.Nodes))
	for i, n := range d.Nodes {
		for k := 0; d.isCause[i] && !isOwned[i] && k < len(n.Parents); k++ {
			processes.Join(i, d.At(n.Parents[k]))
		}
	}
	// watchers is by the root of a process, and groups by that of a part.
	watchers, groups := make([][]int, len(d.Nodes)), make([][]int32, len(d.Nodes))
	watch := func(owned int, scope factor.Scope) {
		for _, v := range scope {
			if process := processes.Root(d.At(v)); !isOwned[d.At(v)] {
				watchers[process] = append(watchers[process], owned)
			}
		}
	}
	for i := range d.Nodes {
		if isOwned[i] {
			watch(i, d.causesOf(int32(i)))
		}
		if root := sets.Root(i); d.group[i] != none {
			groups[root] = append(groups[root], d.group[i])
		}
	}
	for _, u := range d.Utilities {
		if k := slices.IndexFunc(u.Scope, func(v factor.Var) bool { return isOwned[d.At(v)] }); k >= 0 {
			watch(d.At(u.Scope[k]), u.Scope)
		}
	}
	for _, nodes := range watchers {
		// partIn has, for each group, one more than the root of the part that was met in it. A part in no group may be of any size, and stays apart.
		partIn := map[int32]int{}
		isRival := func(node int) bool {
			part := sets.Root(node)
			if len(groups[part]) > 0 && partIn[groups[part][0]] == part+1 {
				return false
			}
			for _, g := range groups[part] {
				if partIn[g] != 0 {
					return true
				}
				partIn[g] = part + 1
			}
			return groups[part] == nil
		}
		if len(nodes) < 2 || slices.ContainsFunc(nodes, isRival) {
			continue
		}
		for _, node := range nodes {
			if first, other := sets.Root(nodes[0]), sets.Root(node); first != other {
				both := append(groups[first], groups[other]...)
				sets.Join(other, first)
				groups[sets.Root(first)] = both
			}
		}
	}
}
