package learn

import (
	"maps"
	"math"
	"slices"

	"limid/core/internal/diagram"
	"limid/core/internal/factor"
	"limid/core/internal/record"
	"limid/core/internal/sample"
)

// improveTied improves a group of several decisions, and returns the groups that they form from then on.
//
// A quota suits decisions that compete for something scarce. Any other tie is
// better served by each member answering the others in turn. The first sweep
// tries both, unless a quota has already won for a group of the same size.
func (l *learner) improveTied(w sample.Window, g group, first bool) ([]group, bool) {
	var singles []group
	for _, v := range g.members {
		singles = append(singles, group{members: factor.Scope{v}})
	}
	var constant, inTurn diagram.Strategy
	var inTurnReturns []float64
	if first {
		g.idle = l.idlest(w, g)
		l.hold(g.members, g.idle)
		constant = l.playing(g.members)
		if !l.quotaWon[len(g.members)] && l.improveEach(w, singles) {
			inTurn, inTurnReturns = l.playing(g.members), l.trialRuns(w, 4*l.Length)
		}
	}
	rationed := l.Settle() && l.improve(w, g) && l.ration(w, g)
	// Rules learned in turn clash now and then in states that no stored run has, so they must win plainly.
	turnsWin := inTurnReturns != nil && plainlyAbove(inTurnReturns, l.trialRuns(w, 4*l.Length))
	switch {
	case !l.Settle():
		// Rules that are only partly learned can be far worse than constant actions.
		maps.Copy(l.strategy, constant)
		return nil, false
	case turnsWin:
		maps.Copy(l.strategy, inTurn)
		l.Adopt(g.members, inTurn)
	case rationed:
		l.quotaWon[len(g.members)] = true
		return []group{g}, true
	}
	return singles, true
}

// improveEach improves groups one after another, and gives false if it was stopped.
func (l *learner) improveEach(w sample.Window, groups []group) bool {
	for _, g := range groups {
		if !l.improve(w, g) {
			return false
		}
	}
	return true
}

// playing is the policies that some decisions follow at the moment.
func (l *learner) playing(members factor.Scope) diagram.Strategy {
	strategy := make(diagram.Strategy, len(members))
	for _, v := range members {
		strategy[v] = l.PolicyOf(v)
	}
	return strategy
}

// plainlyAbove compares two sets of returns on the same runs.
func plainlyAbove(a, b []float64) bool {
	lead, spread := mean(a)-mean(b), 0.0
	for run := range b {
		spread += math.Abs(a[run]-b[run]-lead) / float64(len(b))
	}
	return lead > record.Doubt*spread/math.Sqrt(float64(len(b)))
}

// hold fixes each member at an action.
func (l *learner) hold(members factor.Scope, action int32) {
	held := diagram.Strategy{}
	for _, v := range members {
		held[v] = diagram.Always(int(min(action, v.Size-1)))
	}
	l.Adopt(members, held)
	l.Work += 500 * int64(len(members))
}

// trial is the mean return of a window on a few stored runs, always with the same noise.
func (l *learner) trial(w sample.Window) float64 { return mean(l.trialRuns(w, 4*l.Length)) }

func (l *learner) trialRuns(w sample.Window, runs int) []float64 {
	seed := l.Seed
	defer func() { l.Seed = seed }()
	return l.Returns(w, min(runs, l.Count))
}

func mean(values []float64) (mean float64) {
	for _, value := range values {
		mean += value / float64(len(values))
	}
	return mean
}

// ration finds how many members may act at once. It reports false, and sets no quota, where all may.
func (l *learner) ration(w sample.Window, g group) bool {
	set := func(quota *diagram.Quota) {
		for _, v := range g.members {
			rule := l.strategy[v]
			rule.Quota, rule.Uses = quota, [][]float64{slices.Repeat([]float64{1}, int(v.Size))}
			rule.Uses[0][rule.Default] = 0
			l.strategy[v] = rule
		}
		l.Adopt(g.members, l.strategy)
	}
	var best *diagram.Quota
	free, top := l.trial(w), math.Inf(-1)
	for atMost := 1; atMost < len(g.members); atMost += 1 + atMost/8 {
		quota := &diagram.Quota{Members: g.members, Limits: []float64{float64(atMost)}}
		set(quota)
		value := l.trial(w)
		if value <= top {
			break
		}
		best, top = quota, value
	}
	// A quota stays while it does no harm: the rules may not have pressed against it yet.
	if free > top {
		best = nil
	}
	set(best)
	return best != nil
}

// idlest is the action that does best when every member takes it.
func (l *learner) idlest(w sample.Window, g group) (idle int32) {
	const mostActions = 8
	top := math.Inf(-1)
	for action := range min(slices.MinFunc(g.members, func(a, b factor.Var) int { return int(a.Size - b.Size) }).Size, mostActions) {
		l.hold(g.members, action)
		if value := mean(l.trialRuns(w, l.Length)); value > top && l.Settle() {
			idle, top = action, value
		}
	}
	return idle
}
