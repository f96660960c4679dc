package plan

import (
	"limid/core/internal/diagram"
	"limid/core/internal/factor"
	"limid/core/internal/process"
	"limid/core/model"
)

// This file makes given policies part of a process, so that it can follow a controller with cycles.

// embeds reports whether a strategy has a controller that only a process can follow for long.
func (m *Model) embeds(s model.Strategy) bool {
	for name, policy := range s {
		if at, _ := m.Locate(name); policy.Controller != nil && (m.IsEndless() || at.Step == model.EveryStep) {
			return true
		}
	}
	return false
}

// embedded checks the policy that a strategy has for each decision of the opening.
func (p *Process) embedded(given model.Strategy) (diagram.Strategy, error) {
	strategy, named := diagram.Strategy{}, model.Strategy{}
	for _, decision := range p.decisions {
		name := p.Nodes[decision.ID].Name
		policy, exists := p.PolicyAt(given, name)
		_, isTaken := p.Known[decision]
		switch {
		case !exists:
		case policy.Rule != nil:
			return nil, unsuitedPolicy(name, ": in an endless model, a policy must be a table or a controller.")
		case policy.Controller != nil && p.Policies[decision.ID] > 0:
			return nil, p.policyError(decision, "it shares a policy, which must be a table")
		case policy.Controller != nil:
			named[name] = policy
		case !isTaken:
			own, err := p.checkedTable(decision, policy)
			if err != nil {
				return nil, err
			}
			strategy[decision] = own
		}
	}
	err := p.controllers(named, strategy)
	for _, decision := range p.decisions {
		if _, isTaken := p.Known[decision]; err == nil && !isTaken && p.GroupOf(decision) != nil && strategy[decision].Controller != nil {
			c := strategy[decision].Controller
			err = p.checkAllowed(decision, diagram.Choosing(byNode(c.Observes, c.Actions), c.Actions), p.allowed[decision])
		}
	}
	return strategy, err
}

// embed has a decision allow only what a policy does.
func (t *translation) embed(n *process.Node, decision factor.Var, policy diagram.Policy) {
	var actions []int32
	if c := policy.Controller; c == nil {
		n.Parents, actions = t.placesOf(policy.Choices.Scope), policy.Choices.Actions
	} else {
		n.Parents, actions = append(t.remember(decision, c), t.placesOf(c.Observes)...), c.Actions
	}
	n.Allowed = make([]float64, len(actions)*int(decision.Size))
	for row, action := range actions {
		n.Allowed[row*int(decision.Size)+int(action)] = 1
	}
}

// remember adds a certain node for each read of a controller, and lists the last if there is any.
func (t *translation) remember(decision factor.Var, c *diagram.Controller) (memory []int32) {
	if place, exists := t.memories[c.After]; exists {
		memory = []int32{place}
	}
	for k, read := range c.Reads {
		nodes := c.Nodes()
		if k+1 < len(c.Reads) {
			nodes = len(c.Reads[k+1].Next) / c.Reads[k+1].Observes.Len()
		}
		t.add(process.Node{Size: int32(nodes), Parents: append(memory, t.placesOf(read.Observes)...), States: read.Next}, factor.Var{}, int(decision.ID), firstRead-k)
		memory = []int32{int32(len(t.nodes) - 1)}
	}
	if memory != nil {
		t.memories[decision] = memory[0]
	}
	return memory
}
