package diagram

import (
	"slices"

	"limid/core/internal/factor"
	"limid/core/internal/quota"
)

// Strategy has the policies of some decisions. One that is left out takes its first action.
type Strategy map[factor.Var]Policy

// Policy is a table of choices, a rule or a controller, as in package model.
type Policy struct {
	Choices *Choices
	// Scores stand in for Choices. Each has the decision as its last variable.
	Scores []*factor.Table
	Quota  *Quota
	// Default is the action of a decision that its Quota holds back, and Uses runs parallel to the quota's limits.
	Default int32
	Uses    quota.Uses
	// Controller, if set, stands in for all the rest. Only Unfold reads it.
	Controller *Controller
}

// Always is the policy that takes one action.
func Always(action int) Policy { return Policy{Choices: &Choices{Actions: []int32{int32(action)}}} }

// Of returns a decision's policy.
func (s Strategy) Of(decision factor.Var) Policy {
	if p, known := s[decision]; known {
		return p
	}
	return Always(0)
}

// Observes lists what the policy's own tables read.
func (p Policy) Observes() (scope factor.Scope) {
	if p.Choices != nil {
		return p.Choices.Scope
	}
	for _, score := range p.Scores {
		scope = score.Scope[:len(score.Scope)-1].Union(scope)
	}
	return scope
}

// Uniform is the chance node that takes each state alike.
func Uniform(v factor.Var) Node { return Chance(factor.Filled(factor.Scope{v}, 1/float64(v.Size))) }

// Replacing returns d with each decision replaced, and without the nodes that this leaves barren.
func (d *Diagram) Replacing(replace func(decision Node) Node) *Diagram {
	nodes := slices.Clone(d.Nodes)
	for i, n := range nodes {
		if n.IsDecision() {
			nodes[i] = replace(n)
		}
	}
	return New(nodes, nil).Valuing(d.Utilities)
}

// Following turns each decision that has a table of choices in s into a chance node.
func (d *Diagram) Following(s Strategy) *Diagram {
	return d.Replacing(func(n Node) Node {
		if choices := s[n.Var].Choices; choices != nil {
			return Certain(n.Var, choices)
		}
		return n
	})
}

// FitsDensely reports whether there is room for Following, whose tables grow with the square of a controller's nodes.
func (s Strategy) FitsDensely(room float64) bool {
	const assuredBytes = 1 << 20
	var cells int64
	for decision, policy := range s {
		if policy.Choices != nil {
			cells += int64(len(policy.Choices.Actions)) * int64(decision.Size)
		}
	}
	return 8*float64(cells) <= max(room, assuredBytes)
}

// Choosing is the policy with an action for each joint state of some observations. It copies the actions.
func Choosing(observes factor.Scope, actions []int32) Policy {
	return Policy{Choices: &Choices{observes, slices.Clone(actions)}}
}

// Over lists a table policy's action for each joint state of some observations, which include its own.
func (p Policy) Over(observes factor.Scope) []int32 {
	actions := observes.Project(p.Choices.Scope)
	for row, cell := range actions {
		actions[row] = p.Choices.Actions[cell]
	}
	return actions
}
