package belief

import (
	"cmp"
	"math"
	"slices"

	"limid/core/internal/bestfirst"
	"limid/core/internal/chain"
	"limid/core/internal/kernel"
	"limid/internal/lean"
)

// This file improves a graph by policy iteration (Hansen 1998), with each node judged at the belief that it has when the graph is played.
// The gain of a change is then exact to the first order, and a graph is valued anew before it is kept.

// unlikely is a probability that seldom changes which node is best.
const unlikely = 1e-6

// beliefOf gives a node's belief and its visits in all.
func beliefOf(n *node) (belief []float64, mass float64) {
	belief, mass = make([]float64, len(n.visits)), kernel.Sum(n.visits)
	if mass > 1e-200 {
		kernel.AddScaled(belief, n.visits, 1/mass)
	}
	return belief, mass
}

// extended is a graph with up to some more nodes, which are copies of plans. They go where they gain most, if that is more than a least gain.
func (s *solver) extended(from *controller, more int, least float64) *controller {
	type lead struct {
		from    *node
		outcome int
		visits  []float64
		best    *plan
	}
	var leads []lead
	var queue bestfirst.Queue
	g, copies := s.graphFrom(from.nodes[0]), map[*plan]*node{}
	// link sends an outcome to the best node, and gives what a plan would gain over that.
	link := func(l lead, belief []float64) float64 {
		at := l.best.at
		if len(at.nodes) == 0 {
			return math.Inf(1)
		}
		best, _ := s.best(&at.nodeValues, belief, unlikely*slices.Max(belief))
		l.from.next[l.outcome] = at.nodes[best]
		return kernel.Dot(l.visits, l.best.values) - kernel.Dot(l.visits, at.nodes[best].values)
	}
	open := func(n *node, own []*plan) {
		belief, mass := beliefOf(n)
		push := func(l lead) {
			if gain := link(l, l.visits); gain > least {
				queue.Push(bestfirst.Open{Bound: gain, Node: int32(len(leads))})
				leads = append(leads, l)
			}
		}
		s.successors(n.at, n.act(), belief, func(outcome int, probability float64, next []float64) {
			l := lead{n, outcome, make([]float64, len(next)), nil}
			var value float64
			if l.best, value = s.lowerAt(n.at.later[n.act().Outcomes[outcome].Next], next); own != nil && kernel.Dot(next, own[outcome].values) >= value {
				l.best = own[outcome]
			}
			kernel.AddScaled(l.visits, next, mass*probability)
			s.Work += int64(200 + 4*len(next))
			push(l)
		})
		for outcome := range own {
			if n.next[outcome] == nil && !slices.ContainsFunc(leads[max(len(leads)-len(own), 0):], func(l lead) bool { return l.from == n && l.outcome == outcome }) {
				push(lead{n, outcome, make([]float64, len(own[outcome].values)), own[outcome]})
			}
		}
	}
	s.indexNodes(g)
	for _, n := range g.nodes {
		if open(n, nil); !s.Settle() {
			return nil
		}
	}
	for len(queue) > 0 {
		l := leads[queue.Pop().Node]
		// Nodes that have come since may leave less to gain.
		if gain := link(l, l.visits); gain <= least || copies[l.best] != nil || more <= 0 && !math.IsInf(gain, 1) {
			continue
		}
		n := &node{at: l.best.at, action: l.best.action, next: make([]*node, len(l.best.next)), values: l.best.values, visits: l.visits}
		l.from.next[l.outcome], copies[l.best], more = n, n, more-1
		s.addNode(n)
		if open(n, l.best.next); !s.Settle() {
			return nil
		}
	}
	return s.graphFrom(g.nodes[0])
}

// A change gives a node another action or other nodes to follow.
type change struct {
	number int
	action int32
	next   []*node
	gain   float64
}

// changes lists the best for each node that has any, with the greatest gain first.
func (s *solver) changes(g *controller) (changes []change, ok bool) {
	s.indexNodes(g)
	var next []*node
	for _, n := range g.nodes {
		belief, mass := beliefOf(n)
		actionBounds, best := make([]float64, len(n.at.Actions)), change{number: n.number, gain: math.Inf(-1)}
		s.informedAt(n.at, belief, actionBounds)
		own := 0.0
		for k := range n.at.Actions {
			action := (int(n.action) + k) % len(n.at.Actions)
			a := &n.at.Actions[action]
			if k > 0 && actionBounds[action] <= best.gain || slices.ContainsFunc(a.Outcomes, func(o chain.Outcome) bool { return len(n.at.later[o.Next].nodes) == 0 }) {
				continue
			}
			next = next[:0]
			for _, o := range a.Outcomes {
				next = append(next, n.at.later[o.Next].nodes[0])
			}
			value := kernel.Dot(belief, a.Rewards)
			if k == 0 {
				own = value
				copy(next, n.next)
			}
			s.successors(n.at, a, belief, func(outcome int, probability float64, after []float64) {
				at := next[outcome].at
				i, _ := s.best(&at.nodeValues, after, unlikely)
				old, better := kernel.Dot(after, next[outcome].values), kernel.Dot(after, at.nodes[i].values)
				if k == 0 {
					own += float64(probability * old)
				}
				if better > old {
					next[outcome] = at.nodes[i]
				}
				value += float64(probability * max(old, better))
				s.Work += int64(60 + len(after))
			})
			if value > best.gain {
				best.action, best.next, best.gain = int32(action), slices.Clone(next), value
			}
		}
		if best.gain = mass * (best.gain - own); best.gain > 0 {
			changes = append(changes, best)
		}
		if s.Work += 500; !s.Settle() {
			return nil, false
		}
	}
	lean.Sort(changes, func(a, b change) int { return cmp.Compare(b.gain, a.gain) })
	return changes, true
}

// changed is a copy of a graph with some changes.
func (s *solver) changed(g *controller, changes []change) *controller {
	swap := func() {
		for k := range changes {
			c, n := &changes[k], g.nodes[changes[k].number]
			n.action, n.next, c.action, c.next = c.action, c.next, n.action, n.next
		}
	}
	swap()
	defer swap()
	return s.graphFrom(g.nodes[0])
}

// improved values a graph within a share, and improves it for some rounds. Changes that are each good may be bad together, so it then tries fewer.
func (s *solver) improved(g *controller, rounds int, share float64) *controller {
	if g == nil || !s.evaluate(g, share) || !s.findVisits(g, visitShare*share) {
		return nil
	}
	for range rounds {
		changes, ok := s.changes(g)
		better := g
		for count, tries := len(changes), 0; ok && count > 0 && tries < 3 && better.value <= g.value; count, tries = count/3, tries+1 {
			better = s.changed(g, changes[:count])
			ok = s.evaluate(better, share)
		}
		if !ok || better.value > g.value && !s.findVisits(better, visitShare*share) {
			return nil
		} else if better.value <= g.value {
			break
		}
		g = better
	}
	return g
}

// The visits only say where to look, so they may be less exact than the values.
const visitShare = 30

// pruned is a graph without the nodes that others replace at the least loss: all where that is below a least loss, and more
// down to some number. No node that replaces another goes, so some may be left over. It may skip some at random.
func (s *solver) pruned(g *controller, keep int, least float64, skipsSome bool) *controller {
	type detour struct {
		from    *node
		outcome int
		to      *node
	}
	g = s.graphFrom(g.nodes[0])
	s.indexNodes(g)
	losses, detours := make([]float64, len(g.nodes)), make([][]detour, len(g.nodes))
	for _, n := range g.nodes {
		belief, mass := beliefOf(n)
		others := make([]*node, len(n.next))
		s.successors(n.at, n.act(), belief, func(outcome int, probability float64, after []float64) {
			old, best := n.next[outcome], math.Inf(-1)
			for i, value := range s.scan(&old.at.nodeValues, after, unlikely) {
				if value > best && old.at.nodes[i] != old {
					others[outcome], best = old.at.nodes[i], value
				}
			}
			if others[outcome] != nil {
				losses[old.number] += float64(mass*probability) * (kernel.Dot(after, old.values) - kernel.Dot(after, others[outcome].values))
			}
		})
		for outcome, next := range n.next {
			detours[next.number] = append(detours[next.number], detour{n, outcome, others[outcome]})
		}
		if s.Work += int64(500 + 100*len(n.next)); !s.Settle() {
			return nil
		}
	}
	order := lean.Sorted(slices.Clone(g.nodes[1:]), func(a, b *node) int { return cmp.Compare(losses[a.number], losses[b.number]) })
	isGone, isNeeded, left := make([]bool, len(g.nodes)), make([]bool, len(g.nodes)), len(order)
	for _, n := range order {
		if left <= keep && losses[n.number] > least {
			break
		}
		// An outcome that does not occur may go to any node that stays.
		spare := slices.IndexFunc(n.at.nodes, func(other *node) bool { return other != n && !isGone[other.number] })
		if spare < 0 || skipsSome && s.random.IntN(2) == 0 || isNeeded[n.number] || slices.ContainsFunc(detours[n.number], func(d detour) bool { return d.to != nil && isGone[d.to.number] && !isGone[d.from.number] }) {
			continue
		}
		for _, d := range detours[n.number] {
			if d.to == nil {
				d.to = n.at.nodes[spare]
				detours[d.to.number] = append(detours[d.to.number], detour{d.from, d.outcome, nil})
			} else if !isGone[d.from.number] {
				isNeeded[d.to.number] = true
			}
			d.from.next[d.outcome] = d.to
		}
		isGone[n.number], left = true, left-1
	}
	return s.graphFrom(g.nodes[0])
}
