package sample

import (
	"math"
	"slices"

	"limid/core/internal/diagram"
	"limid/core/internal/factor"
	"limid/core/internal/kernel"
)

// A policy is a diagram.Policy laid out for batches.
type policy struct {
	diagram.Policy
	node    int32
	choices Lookup
	scores  []score
	// group has the policies of the quota, by rank. The first of them in the diagram acts for all.
	group []*policy
	leads bool
	// best and gain are, in a quota, each run's best action and its lead over the default.
	best []int32
	gain []float64
}

// A score has a table of points for each action, or nil where they are all zero.
type score struct {
	Lookup
	points [][]float64
}

// PolicyOf is the policy that a decision follows at the moment.
func (s *Simulator) PolicyOf(v factor.Var) diagram.Policy { return s.policies[s.At(v)].Policy }

// Follow sets every decision's policy.
func (s *Simulator) Follow(strategy diagram.Strategy) { s.Adopt(s.Decisions(), strategy) }

// Adopt sets the policies of some decisions, which hold whole quotas.
func (s *Simulator) Adopt(decisions factor.Scope, strategy diagram.Strategy) {
	for _, v := range decisions {
		s.policies[s.At(v)] = s.newPolicy(v, strategy.Of(v))
	}
	for _, v := range decisions {
		p := s.policies[s.At(v)]
		if p.Quota == nil || p.group != nil {
			continue
		}
		var group []*policy
		for _, member := range p.Quota.Members {
			group = append(group, s.policies[s.At(member)])
		}
		for _, member := range group {
			member.group, member.best, member.gain = group, make([]int32, s.Length), make([]float64, s.Length)
		}
		p.leads = true
	}
}

func (s *Simulator) newPolicy(v factor.Var, given diagram.Policy) *policy {
	p := &policy{Policy: given, node: int32(s.At(v))}
	if given.Choices != nil {
		p.choices = s.NewLookup(given.Choices.Scope, nil)
	}
	for _, t := range given.Scores {
		sc := score{s.NewLookup(t.Scope.Without(v), nil), make([][]float64, v.Size)}
		for action := range sc.points {
			if points := factor.Fix(t, v, action).Values; slices.ContainsFunc(points, func(x float64) bool { return x != 0 }) {
				sc.points[action] = points
			}
		}
		p.scores = append(p.scores, sc)
	}
	return p
}

func (s *Simulator) act(p *policy, states Batch) {
	switch {
	case p.Choices != nil:
		actions := states[p.node]
		for run, row := range p.choices.Rows(states, s.index) {
			actions[run] = p.Choices.Actions[row]
		}
		s.Work += p.choices.Cost(s.Length) + 2*int64(s.Length)
	case p.Quota == nil:
		s.weigh(p, states, states[p.node])
	case p.leads:
		s.applyQuota(p.group, states)
	}
}

// weigh finds each run's best action under a rule, and in a quota its gain.
func (s *Simulator) weigh(p *policy, states Batch, best []int32) {
	top, points := s.points[0], s.points[1]
	clear(best)
	for action := range s.Nodes[p.node].Size {
		sums := points
		if action == 0 {
			sums = top
		}
		clear(sums)
		for i := range p.scores {
			if sc := &p.scores[i]; sc.points[action] != nil {
				kernel.Gather(sums, sc.Rows(states, s.index), sc.points[action])
				s.Work += sc.Cost(s.Length)
			}
		}
		if p.gain != nil && action == p.Default {
			copy(p.gain, sums)
		}
		if action > 0 {
			kernel.KeepHigher(top, best, sums, action)
			s.Work += int64(s.Length)
		}
	}
	if p.gain != nil {
		// The default's points, less the best, turned round.
		kernel.AddScaled(top, p.gain, -1)
		copy(p.gain, top)
	}
}

// applyQuota lets the members of a quota that gain most leave their default.
func (s *Simulator) applyQuota(group []*policy, states Batch) {
	for _, p := range group {
		s.weigh(p, states, p.best)
		clear(states[p.node])
		if p.Default != 0 {
			for run := range states[p.node] {
				states[p.node][run] = p.Default
			}
		}
	}
	top, winners := s.points[0], s.index
	for range min(group[0].Quota.AtMost, len(group)) {
		clear(top)
		clear(winners)
		for rank, p := range group {
			kernel.KeepHigher(top, winners, p.gain, int32(rank+1))
		}
		for run, winner := range winners {
			if winner > 0 {
				p := group[winner-1]
				states[p.node][run], p.gain[run] = p.best[run], math.Inf(-1)
			}
		}
		s.Work += int64(s.Length * (4 + len(group)))
	}
}
