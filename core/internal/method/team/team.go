// Package team solves diagrams in which several agents each remember their own past, and not that of the others.
package team

import (
	"math"
	"slices"

	"limid/core/internal/diagram"
	"limid/core/internal/factor"
	"limid/core/internal/method"
	"limid/core/internal/method/belief"
)

// A team has the decisions of a diagram as the moves of agents. An agent is a
// sequence of decisions in which each may read all that the earlier ones did.
type team struct {
	agents int
	// additions counts the moves that have both news and older observations.
	additions int
	// moves is in the order of the diagram's nodes.
	moves []move
}

type move struct {
	decision factor.Var
	// news is what the decision needs to see, and the agent has not yet seen or chosen.
	news  factor.Scope
	agent int
	// previous is the agent's move before this one, or -1.
	previous int
	last     bool
	// round counts from 1. A move depends only on those of earlier rounds.
	round int
}

// mostAgents is the bits of a set of agents, and mostNews the joint states of one move's news.
const mostAgents, mostNews = 64, 1 << 12

// teamOf gives nil beyond those limits.
func teamOf(p *method.Part) *team {
	if p.Sight == nil {
		return nil
	}
	d, t := p.Diagram, &team{}
	var histories []factor.Scope
	var latest []int
	// Both are by node: the agents that know it, and the last round that it depends on.
	knowers, rounds := make([]uint64, len(d.Nodes)), make([]int, len(d.Nodes))
	newsOf := func(n *diagram.Node, agent int, earlier factor.Var) factor.Scope {
		needs := n.Parents
		if p.Recalls {
			needs = p.Sight.Beyond(n.Var, earlier, math.MaxInt)
		}
		return d.Sort(slices.Clone(needs.Filter(func(v factor.Var) bool { return d.Find(v.ID) != nil && knowers[d.At(v)]>>agent&1 == 0 })))
	}
	for i := range d.Nodes {
		n := &d.Nodes[i]
		rounds[i] = d.Latest(n.Parents, rounds)
		if !n.IsDecision() {
			continue
		}
		// The decision goes to the agent with the least to learn. One that has to put it off must know something of use.
		best, least := move{n.Var, nil, t.agents, -1, true, rounds[i] + 1}, math.MaxInt
		for agent, k := range latest {
			before := &t.moves[k]
			if !p.Sight.Remembers(n.Var, before.decision) && !p.Sight.Covers(n.Var, histories[agent]) {
				continue
			}
			m := move{n.Var, newsOf(n, agent, before.decision), agent, k, true, max(rounds[i], before.round) + 1}
			cost := 2 * len(m.news)
			if before.round > rounds[i] {
				if len(histories[agent]) == 0 {
					continue
				}
				cost++
			}
			if cost < least {
				best, least = m, cost
			}
		}
		if best.previous >= 0 {
			t.moves[best.previous].last = false
		} else {
			t.agents++
			best.news, histories, latest = newsOf(n, best.agent, factor.Var{}), append(histories, nil), append(latest, 0)
		}
		if t.agents > mostAgents || best.news.Cells() > mostNews {
			return nil
		}
		if len(best.news) > 0 && len(histories[best.agent]) > 0 {
			t.additions++
		}
		for _, v := range best.news.With(n.Var) {
			knowers[d.At(v)] |= 1 << best.agent
		}
		histories[best.agent], latest[best.agent] = append(histories[best.agent], best.news...), len(t.moves)
		t.moves, rounds[i] = append(t.moves, best), best.round
	}
	return t
}

// remembering gives a part's team where there is more than one agent, and each on average adds to what it has seen.
// Other parts are better left to the methods for one agent and for tables.
func remembering(p *method.Part) *team {
	t := teamOf(p)
	if t == nil || t.agents < 2 || t.additions < t.agents || (belief.Solver{}).Applies(p) {
		return nil
	}
	return t
}

// A layer is the part of an agent's controller that belongs to one move.
type layer struct {
	// next is by the node of the previous move, and then by the joint state of the news.
	next []int32
	// actions is by node.
	actions []int32
}

// strategy takes a layer for each move.
func (t *team) strategy(layers []layer) diagram.Strategy {
	strategy := make(diagram.Strategy, len(layers))
	for k, g := range layers {
		m, c := &t.moves[k], &diagram.Controller{Actions: g.actions}
		if len(g.actions) > 1 {
			c.Reads = []diagram.Read{{Observes: m.news, Next: g.next}}
			if len(g.next) > m.news.Len() {
				c.After = t.moves[m.previous].decision
			}
		}
		strategy[m.decision] = diagram.Policy{Controller: c}
	}
	return strategy
}
