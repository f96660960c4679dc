package sample

import (
	"math"

	"limid/core/internal/factor"
)

// idlest is the action that does best when every member takes it.
func (l *learner) idlest(w window, g group) (idle int32) {
	const mostActions = 8
	top := math.Inf(-1)
	for action := range min(g.fewestActions(), mostActions) {
		l.hold(g.members, func(int) int32 { return action })
		if value := mean(l.trialRuns(w, l.runs)); value > top && l.Settle() {
			idle, top = action, value
		}
	}
	return idle
}

// startConstant holds a group at good actions that ignore all observations.
func (l *learner) startConstant(w window, g group) {
	const mostPasses = 8
	idle, actions := g.idle, g.fewestActions()
	best, top := func(int) int32 { return idle }, math.Inf(-1)
	try := func(action func(member int) int32) {
		l.hold(g.members, action)
		if value := mean(l.trialRuns(w, l.runs)); value > top && l.Settle() {
			best, top = action, value
		}
	}
	try(best)
	// Choosing each in turn, while those after it act at random, suits ties between neighbours.
	for _, v := range g.members {
		l.policies[l.At(v)] = &policy{node: int32(l.At(v)), atRandom: true}
	}
	chosen := make([]int32, len(g.members))
	for m, v := range g.members {
		l.hold(g.members[m:m+1], func(int) int32 { return 0 })
		l.switchConstant(w, v)
		chosen[m] = l.held(v)
	}
	try(func(member int) int32 { return chosen[member] })
	// No single change leads to "exactly so many act", so small numbers are tried as they are.
	for acting := 1; acting < len(g.members) && l.Settle(); acting += 1 + acting/12 {
		try(func(member int) int32 {
			if member < acting {
				return (idle + 1) % actions
			}
			return idle
		})
	}
	l.hold(g.members, best)
	for pass, changed := 0, true; changed && pass < mostPasses; pass++ {
		changed = false
		for _, v := range g.members {
			changed = l.switchConstant(w, v) || changed
		}
	}
}

// switchConstant moves a held decision to its best action, and reports whether that is another.
func (l *learner) switchConstant(w window, v factor.Var) bool {
	if !l.Settle() {
		return false
	}
	held := group{members: factor.Scope{v}, idle: l.held(v)}
	seed := l.seed
	gains := l.advantages(w, held, l.runs, false)
	if l.seed = seed; gains == nil {
		return false
	}
	best, top := held.idle, 0.0
	for k, gain := range gains[0] {
		if mean(gain) > top {
			best, top = held.other(k), mean(gain)
		}
	}
	l.hold(held.members, func(int) int32 { return best })
	return best != held.idle
}

func (g group) fewestActions() int32 {
	fewest := g.members[0].Size
	for _, v := range g.members {
		fewest = min(fewest, v.Size)
	}
	return fewest
}

func (l *learner) held(v factor.Var) int32 { return l.policies[l.At(v)].Choices.Actions[0] }
