package learn

import (
	"slices"

	"limid/core/internal/diagram"
	"limid/core/internal/factor"
)

// A group is one decision, or simultaneous decisions that are tied through a
// count, a budget or a penalty, and so are improved together.
type group struct {
	members factor.Scope
	// idle is the action from which the members' other actions are measured.
	idle int32
}

// groupsOf ties the decisions of a stage that feed one utility or one chance
// node with nothing in between but other such nodes. No two stages join the same nodes, so they share the sets.
func (l *learner) groupsOf(stage int, sets diagram.Sets) (groups []group) {
	pure := map[int]bool{} // nodes that depend on this stage's decisions alone
	join := func(scope factor.Scope) {
		tied := scope.Filter(func(v factor.Var) bool { return pure[l.At(v)] })
		for _, v := range tied {
			sets.Join(l.At(v), l.At(tied[0]))
		}
	}
	for _, i := range l.segments[stage].nodes {
		n := &l.Nodes[i]
		if n.IsDecision() {
			pure[int(i)] = l.masks[n.Var] == nil
		} else if !slices.ContainsFunc(n.Parents, func(v factor.Var) bool { return !pure[l.At(v)] }) {
			pure[int(i)] = true
			join(n.Family())
		}
	}
	for _, u := range l.segments[stage].utilities {
		join(l.Utilities[u].Scope)
	}
	groupOf := map[int]int{}
	for _, v := range l.stages[stage] {
		root := sets.Root(l.At(v))
		if _, known := groupOf[root]; !known {
			groupOf[root], groups = len(groups), append(groups, group{})
		}
		groups[groupOf[root]].members = append(groups[groupOf[root]].members, v)
	}
	return groups
}
