package plan

import (
	"errors"
	"math"
	"slices"

	"limid/core/internal/budget"
	"limid/core/internal/diagram"
	"limid/core/internal/factor"
	"limid/core/internal/quota"
	"limid/core/internal/sample"
	"limid/core/model"
	"limid/internal/lean"
)

// joinQuotas gives the policies of a strategy their quotas. A decision that the evidence has taken keeps what it used.
func (p *Problem) joinQuotas(named model.Strategy, strategy diagram.Strategy) {
	ruleOf := func(v factor.Var) *model.Rule { return named[p.Nodes[v.ID].Name].Rule }
	members := map[string]factor.Scope{}
	for _, v := range p.decisions {
		if rule := ruleOf(v); rule != nil && rule.Quota != nil {
			members[rule.Quota.Group] = append(members[rule.Quota.Group], v)
		}
	}
	for _, all := range members {
		lean.Sort(all, func(a, b factor.Var) int { return ruleOf(a).Quota.Rank - ruleOf(b).Quota.Rank })
		limits, places := map[string]float64{}, map[string]int{}
		for _, v := range all {
			for _, limit := range ruleOf(v).Quota.Counted(int(v.Size)) {
				if least, met := limits[limit.Resource]; !met || limit.AtMost < least {
					limits[limit.Resource] = limit.AtMost
				}
			}
		}
		q := &diagram.Quota{Names: lean.Keys(limits)}
		for r, name := range q.Names {
			places[name], q.Limits = r, append(q.Limits, limits[name])
		}
		if len(q.Names) == 1 && q.Names[0] == "" {
			q.Names = nil
		}
		for _, v := range all {
			policy, isOpen := strategy[v]
			policy.Quota, policy.Default, policy.Uses = q, ruleOf(v).Quota.Default, make(quota.Uses, len(q.Limits))
			for _, limit := range ruleOf(v).Quota.Counted(int(v.Size)) {
				policy.Uses[places[limit.Resource]] = limit.Uses
			}
			if isOpen {
				strategy[v], q.Members = policy, append(q.Members, v)
			} else if action, isTaken := p.Known[v]; isTaken && q.Names != nil {
				for r := range q.Limits {
					q.Limits[r] = max(q.Limits[r]-policy.Uses.Of(r, int32(action)), 0)
				}
			}
		}
	}
}

func (p *Problem) namedQuota(policy diagram.Policy, rank int) *model.Quota {
	q := policy.Quota
	named := &model.Quota{Group: p.Nodes[q.Members[0].ID].Name, Rank: rank, Default: policy.Default}
	if q.Names == nil {
		named.AtMost = int(q.Limits[0])
	}
	for r, name := range q.Names {
		if policy.Uses[r] != nil {
			named.Limits = append(named.Limits, model.Limit{Resource: name, AtMost: q.Limits[r], Uses: policy.Uses[r]})
		}
	}
	return named
}

// seeReads has each decision see what its policy reads, which it must be able to. In a wide quota the first member stands for what the others read.
func (p *Problem) seeReads(nodes []diagram.Node, strategy diagram.Strategy) error {
	const mostRead = 32
	reads, leaders, isShared := strategy.Reads(), map[*diagram.Quota]factor.Var{}, map[*diagram.Quota]bool{}
	for i, n := range nodes {
		policy, exists := strategy[n.Var]
		if !exists {
			continue
		}
		nodes[i].Parents = reads[n.Var]
		if _, met := leaders[policy.Quota]; !met && policy.Quota != nil {
			leaders[policy.Quota] = n.Var
			isShared[policy.Quota] = !slices.ContainsFunc(policy.Quota.Members, func(v factor.Var) bool { return p.GroupOf(v) == nil || p.GroupOf(v) != p.GroupOf(n.Var) })
		}
		read, leader := reads[n.Var], leaders[policy.Quota]
		if isShared[policy.Quota] {
			// The members of a group see what any of them does.
			if read = policy.Observes(); leader != n.Var && len(reads[n.Var]) > mostRead && p.IsLoose() {
				nodes[i].Parents = read.With(leader)
			}
		}
		for _, v := range read {
			if !p.Sees(n.Var, v) {
				return p.unseen(n.Var, v)
			}
		}
	}
	return nil
}

// checkUses refuses a strategy unless it surely keeps every limit. A member without a policy counts with its cheapest action.
func (p *Problem) checkUses(d *diagram.Diagram, strategy diagram.Strategy) error {
	for k := range p.Groups {
		g := &p.Groups[k]
		members := p.varsOf(g.Members)
		for r, limit := range g.Limits {
			most := p.mostUsed(g, r, strategy)
			if quota.Within(most, limit) || p.MayDeviate(members[0], strategy) {
				continue
			}
			if most = min(most, p.mostInAnyRow(g, r, d, strategy)); !quota.Within(most, limit) {
				first := members[max(slices.IndexFunc(members, func(v factor.Var) bool { _, has := strategy[v]; return has }), 0)]
				return p.policyError(first, `with the others of its step, its policy can use %g of %s, and the limit is %g. Let them use less, or give their rules a "quota"`, most, model.Label(g.Names[r]), limit)
			}
		}
	}
	return nil
}

// IsOverLimit reports whether an error is the refusal of a strategy that the solver made for other limits, or put together from others.
func (m *Model) IsOverLimit(err error) bool {
	failure, is := errors.AsType[*model.Error](err)
	return is && failure.Code == model.InvalidStrategy && m.Groups != nil
}

// keepsTie reports whether a member of a tied group has a policy that takes only what the members before it leave.
func (p *Problem) keepsTie(v factor.Var, strategy diagram.Strategy) bool {
	policy, has := strategy[v]
	if c := policy.Controller; c != nil {
		policy = diagram.Choosing(byNode(c.Observes, c.Actions), c.Actions)
	}
	return v.Size == 1 || has && policy.Quota == nil && p.checkAllowed(v, policy, p.allowed[v]) == nil
}

// mostUsed is an upper bound on what a group takes of one resource. Each quota counts at its best rate of exchange for that.
func (p *Problem) mostUsed(g *model.Group, r int, strategy diagram.Strategy) (total float64) {
	inQuota := map[*diagram.Quota][]int{}
	var quotas []*diagram.Quota
	for k, v := range p.varsOf(g.Members) {
		policy, has := strategy[v]
		least, most := span(g.Uses[k], r, p.possibleActions(v, policy))
		if _, known := p.Known[v]; !has && !known {
			most = least
		}
		if total += most; policy.Quota != nil {
			if inQuota[policy.Quota] = append(inQuota[policy.Quota], k); len(inQuota[policy.Quota]) == 1 {
				quotas = append(quotas, policy.Quota)
			}
		}
	}
	for _, q := range quotas {
		saved := 0.0
		for own := range q.Limits {
			saved = max(saved, p.savedBy(q, own, g, r, inQuota[q], strategy))
		}
		total -= saved
	}
	return total
}

// savedBy is how much less of a group's resource some members use under one limit of their quota than they could without it.
func (p *Problem) savedBy(q *diagram.Quota, own int, g *model.Group, r int, members []int, strategy diagram.Strategy) float64 {
	rate, spare, forced, saved := 0.0, q.Limits[own], 0.0, 0.0
	for pass := range 2 {
		for _, k := range members {
			v := p.Var(g.Members[k])
			policy := strategy[v]
			for action := range v.Size {
				rise, ownRise := g.Uses[k].Of(r, action)-g.Uses[k].Of(r, policy.Default), policy.Uses.Of(own, action)-policy.Uses.Of(own, policy.Default)
				if pass == 0 && ownRise > 0 {
					rate = max(rate, rise/ownRise)
				} else if pass == 1 && rise > rate*ownRise+1e-12*math.Abs(rise) {
					return 0
				}
			}
			if pass == 1 {
				_, most := span(g.Uses[k], r, p.possibleActions(v, policy))
				_, atStart := span(policy.Uses, own, possibleStarts(v, policy))
				saved += most - g.Uses[k].Of(r, policy.Default)
				spare, forced = spare-policy.Uses.Of(own, policy.Default), forced+atStart-policy.Uses.Of(own, policy.Default)
			}
		}
	}
	return saved - rate*max(spare, forced)
}

func (p *Problem) possibleActions(v factor.Var, policy diagram.Policy) []bool {
	possible := make([]bool, v.Size)
	if c := policy.Controller; c != nil {
		policy.Choices = &diagram.Choices{Actions: c.Actions}
	}
	if action, known := p.Known[v]; known {
		possible[action] = true
	} else if policy.Choices == nil {
		return slices.Repeat([]bool{true}, len(possible))
	} else {
		for _, action := range policy.Choices.Actions {
			possible[action] = true
		}
	}
	return possible
}

// possibleStarts marks the actions at which a member of a quota can start.
func possibleStarts(v factor.Var, policy diagram.Policy) []bool {
	possible, forbidding := make([]bool, v.Size), 0
	possible[policy.Default] = true
	for _, score := range policy.Scores {
		if policy.Quota.Names == nil || !slices.Contains(score.Values, math.Inf(-1)) {
			continue
		} else if forbidding++; forbidding > 1 {
			return slices.Repeat([]bool{true}, len(possible))
		}
		for row := range slices.Chunk(score.Values, len(possible)) {
			possible[policy.Uses.Start(v.Size, policy.Default, func(action int32) bool { return !math.IsInf(row[action], -1) })] = true
		}
	}
	return possible
}

// mostInAnyRow goes through every joint state of what a group's policies read. It is infinite where those are too many.
func (p *Problem) mostInAnyRow(g *model.Group, r int, d *diagram.Diagram, strategy diagram.Strategy) (most float64) {
	const mostRows = 1 << 16
	var scope factor.Scope
	var nodes []diagram.Node
	members := d.Sort(p.varsOf(g.Members).Filter(p.isOpen))
	for _, v := range members {
		if policy := strategy[v]; policy.Controller != nil || policy.Quota != nil && !members.Covers(policy.Quota.Members) {
			return math.Inf(1)
		} else if scope = scope.Union(policy.Observes().Filter(func(w factor.Var) bool { return !members.Has(w) })); scope.Cells() > mostRows {
			return math.Inf(1)
		}
	}
	own := diagram.Strategy{}
	for _, v := range scope {
		nodes = append(nodes, diagram.Uniform(v))
	}
	for _, v := range members {
		if nodes = append(nodes, diagram.Node{Var: v}); strategy[v].Choices != nil || strategy[v].Scores != nil {
			own[v] = strategy[v]
		}
	}
	tables, _ := sample.Tabulate(diagram.New(nodes, nil), own, budget.Unlimited, budget.Unmetered())
	states, totals := map[factor.Var][]int32{}, make([]float64, scope.Len())
	for _, v := range scope {
		states[v] = scope.Project(factor.Scope{v})
	}
	for _, v := range members {
		rows, choices := make([]int32, len(totals)), tables[v].Choices
		for _, w := range choices.Scope {
			for row, stride := 0, int32(choices.Scope.Stride(w)); row < len(rows); row++ {
				rows[row] += stride * states[w][row]
			}
		}
		for row, at := range rows {
			rows[row] = choices.Actions[at]
		}
		states[v] = rows
	}
	for k, v := range p.varsOf(g.Members) {
		least, _ := span(g.Uses[k], r, p.possibleActions(v, diagram.Policy{}))
		_, has := own[v]
		for row := range totals {
			if has {
				least = g.Uses[k].Of(r, states[v][row])
			}
			totals[row] += least
		}
	}
	return slices.Max(totals)
}
