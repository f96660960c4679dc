package sample

import (
	"slices"

	"limid/core/internal/diagram"
	"limid/core/internal/factor"
	"limid/core/internal/kernel"
	"limid/core/internal/quota"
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
	// list is the leader's, once it has acted.
	list *quota.List
}

// A score has a table of points for each action, or nil where they are all zero.
type score struct {
	Lookup
	points [][]float64
}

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
			member.group = group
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
		s.applyQuota(p, states)
	}
}

// weigh finds each run's best action under a rule.
func (s *Simulator) weigh(p *policy, states Batch, best []int32) {
	top, points := s.points[0], s.points[1]
	clear(best)
	s.sum(top, p, 0, states)
	for action := int32(1); action < s.Nodes[p.node].Size; action++ {
		s.sum(points, p, action, states)
		kernel.KeepHigher(top, best, points, action)
		s.Work += int64(s.Length)
	}
}

// sum adds up the points of one action.
func (s *Simulator) sum(sums []float64, p *policy, action int32, states Batch) {
	clear(sums)
	for i := range p.scores {
		if sc := &p.scores[i]; sc.points[action] != nil {
			kernel.Gather(sums, sc.Rows(states, s.index), sc.points[action])
			s.Work += sc.Cost(s.Length)
		}
	}
}

// applyQuota has the leader of a quota decide for all its members.
func (s *Simulator) applyQuota(leader *policy, states Batch) {
	if leader.list == nil {
		leader.list = &quota.List{Limits: leader.Quota.Limits, MovesStart: leader.Quota.Names != nil}
		for _, p := range leader.group {
			leader.list.Members = append(leader.list.Members, quota.Member{Uses: p.Uses, Default: p.Default, Points: make([][]float64, s.Nodes[p.node].Size)})
		}
		leader.list.Prepare()
	}
	taken := 0
	for k, p := range leader.group {
		m := &leader.list.Members[k]
		for action := range m.Points {
			if taken == len(s.bids) {
				// The odd length spreads the points of one run over the cache.
				s.bids = append(s.bids, make([]float64, s.Length, s.Length+kernel.Lanes))
			}
			m.Points[action], taken = s.bids[taken], taken+1
			s.sum(m.Points[action], p, int32(action), states)
		}
		m.Actions = states[p.node]
	}
	for run := range s.Length {
		s.Work += int64(leader.list.Grant(run))
	}
}
