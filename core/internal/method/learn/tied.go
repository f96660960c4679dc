package learn

import (
	"maps"
	"math"
	"slices"

	"limid/core/internal/diagram"
	"limid/core/internal/factor"
	"limid/core/internal/sample"
)

// groupsOf ties the decisions of a stage that feed one utility or one chance
// node with nothing in between but other such nodes. No two stages join the same nodes, so they share the sets.
func (l *learner) groupsOf(stage int, sets diagram.Sets) (groups []factor.Scope) {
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
			groupOf[root], groups = len(groups), append(groups, nil)
		}
		groups[groupOf[root]] = append(groups[groupOf[root]], v)
	}
	return groups
}

// improveEach has some decisions answer each other in turn. In the first sweep, those that are tied start from the action that does best when all take it.
func (l *learner) improveEach(w sample.Window, members factor.Scope, first bool) bool {
	var constant diagram.Strategy
	if first && len(members) > 1 {
		constant = l.hold(members, l.idlest(w, members))
	}
	for _, v := range members {
		if !l.improve(w, v) {
			// Rules that are only partly learned can be far worse than constant actions.
			maps.Copy(l.strategy, constant)
			return false
		}
	}
	return true
}

// hold fixes each member at an action.
func (l *learner) hold(members factor.Scope, action int32) diagram.Strategy {
	held := diagram.Strategy{}
	for _, v := range members {
		held[v] = diagram.Always(int(min(action, v.Size-1)))
	}
	l.Adopt(members, held)
	l.Work += 500 * int64(len(members))
	return held
}

// idlest compares the actions on a few stored runs, always with the same noise.
func (l *learner) idlest(w sample.Window, members factor.Scope) (idle int32) {
	const mostActions = 8
	top, seed := math.Inf(-1), l.Seed
	for action := range min(slices.MinFunc(members, func(a, b factor.Var) int { return int(a.Size - b.Size) }).Size, mostActions) {
		l.hold(members, action)
		sum := 0.0
		for _, total := range l.Returns(w, l.Length) {
			sum += total / float64(l.Length)
		}
		if l.Seed = seed; sum > top && l.Settle() {
			idle, top = action, sum
		}
	}
	return idle
}
