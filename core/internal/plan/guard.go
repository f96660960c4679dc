package plan

import (
	"slices"

	"limid/core/internal/budget"
	"limid/core/internal/diagram"
	"limid/core/internal/factor"
)

// unconstrained is the decision that stands for one that forbids some actions, and may take any.
func (m *Model) unconstrained(decision factor.Var) factor.Var {
	if m.allowed[decision] != nil {
		decision.ID += m.ids
	}
	return decision
}

// origin is the model's own variable for any of a diagram.
func (m *Model) origin(v factor.Var) factor.Var {
	v.ID %= m.ids
	return v
}

// filtered is the action taken in one row of allowed: the one chosen, or else the first that is allowed.
func filtered(allowed []float64, chosen int) int {
	if allowed[chosen] == 0 {
		return slices.Index(allowed, 1)
	}
	return chosen
}

// guarded splits each decision that forbids some actions into an unconstrained decision and a
// chance node, its guard, that filters it. The strategies of the result are exactly the allowed ones.
func (p *Problem) guarded(d *diagram.Diagram, b *budget.Budget) (*diagram.Diagram, error) {
	if len(p.allowed) == 0 {
		return d, nil
	}
	var nodes []diagram.Node
	// Steps that allow the same share one table.
	guards, bytes := map[*float64][]float64{}, 0.0
	for _, n := range d.Nodes {
		if !n.IsDecision() || p.allowed[n.Var] == nil {
			nodes = append(nodes, n)
			continue
		}
		allowed, free, actions := p.Allowed(n.Var), p.unconstrained(n.Var), int(n.Size)
		values := guards[&allowed.Values[0]]
		if values == nil {
			if bytes += 8 * allowed.Scope.Cells() * float64(actions); bytes > b.Room() {
				return nil, TooLarge("The allowed actions of "+p.Name(n.Var), bytes, b, "Raise memoryLimit, or give it fewer actions.")
			}
			values = make([]float64, len(allowed.Values)*actions)
			for cell := range allowed.Values {
				values[cell*actions+filtered(allowed.Values[cell-cell%actions:][:actions], cell%actions)] = 1
			}
			guards[&allowed.Values[0]] = values
		}
		guard := diagram.Chance(factor.Given(allowed.Scope.Without(n.Var).With(free).With(n.Var), values))
		guard.Guard, guard.Agent = true, n.Agent
		nodes = append(nodes, diagram.Node{Var: free, Parents: n.Parents, Agent: n.Agent, Policy: n.Policy}, guard)
	}
	p.guardBytes = bytes
	return diagram.New(nodes, d.Utilities), nil
}
