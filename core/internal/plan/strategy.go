package plan

import (
	"math"
	"slices"

	"limid/core/internal/diagram"
	"limid/core/internal/factor"
	"limid/core/model"
)

// Named writes a strategy for the reduced diagram as one for the model.
func (p *Problem) Named(s diagram.Strategy) model.Strategy {
	ranks := map[factor.Var]int{}
	named := make(model.Strategy, len(p.decisions))
	s = smallChainsAsTables(s)
	for _, decision := range p.decisions {
		policy, isOwn := s[decision]
		if !isOwn {
			policy = s.Of(p.unconstrained(decision))
		}
		if action, known := p.Known[decision]; known {
			policy = diagram.Always(action)
		} else if given, isFixed := p.fixed[p.Nodes[decision.ID].Name]; isFixed {
			named[p.Nodes[decision.ID].Name] = given
			continue
		}
		switch {
		case policy.Controller != nil:
			named[p.Nodes[decision.ID].Name] = p.namedController(decision, policy.Controller)
		case policy.Choices != nil:
			named[p.Nodes[decision.ID].Name] = p.namedTable(decision, policy)
		default:
			rule := p.namedRule(decision, policy)
			if policy.Quota != nil {
				if _, met := ranks[policy.Quota.Members[0]]; !met {
					for rank, v := range policy.Quota.Members {
						ranks[v] = rank
					}
				}
				rule.Quota = p.namedQuota(policy, ranks[decision])
			}
			named[p.Nodes[decision.ID].Name] = model.Policy{Actions: p.Nodes[decision.ID].States, Rule: rule}
		}
	}
	p.nameShared(s, named)
	return named
}

func (p *Problem) namedTable(decision factor.Var, policy diagram.Policy) model.Policy {
	policy.Choices = policy.Choices.Trim()
	observes, allowed := policy.Choices.Scope, p.allowed[decision]
	if allowed != nil {
		observes = observes.Union(allowed.Scope.Without(decision))
	}
	// The decision's own parents come first, and then what it recalls, latest
	// first: that tends to matter most, so the branches of the policy end soonest.
	own := p.Drawn.Node(decision).Parents
	recalled := p.Drawn.Sort(slices.Clone(observes).Filter(func(v factor.Var) bool { return !own.Has(v) }))
	slices.Reverse(recalled)
	observes = append(own.Filter(observes.Has), recalled...)
	actions := policy.Over(observes)
	if allowed != nil {
		for row, cell := range observes.Project(allowed.Scope) {
			actions[row] = int32(filtered(allowed.Values[cell:][:decision.Size], int(actions[row])))
		}
	}
	return model.Policy{Actions: p.Nodes[decision.ID].States, Observes: p.variables(observes), Table: actions}
}

func (p *Problem) namedRule(decision factor.Var, policy diagram.Policy) *model.Rule {
	rule := &model.Rule{}
	for _, score := range policy.Scores {
		// The mask that the solver used holds only at the evidence, so the model's own replaces it.
		isIdle := policy.Quota != nil && len(score.Scope) == 1 && slices.Max(score.Values) == 0 && slices.Min(score.Values) == 0
		if !isIdle && !slices.Contains(score.Values, math.Inf(-1)) {
			rule.Scores = append(rule.Scores, model.Score{Observes: p.variables(score.Scope[:len(score.Scope)-1]), Points: score.Values})
		}
	}
	allowed := p.allowed[decision]
	if policy.Quota != nil {
		allowed = p.ownOrAll(decision)
	}
	if allowed != nil {
		mask := model.Score{Observes: p.variables(allowed.Scope.Without(decision))}
		for _, flag := range allowed.Values {
			mask.Points = append(mask.Points, math.Log(flag))
		}
		rule.Scores = append(rule.Scores, mask)
	}
	return rule
}

func (p *Problem) variables(scope factor.Scope) []model.Variable {
	variables := make([]model.Variable, len(scope))
	for i, v := range scope {
		variables[i] = model.Variable{Name: p.Nodes[v.ID].Name, States: p.Nodes[v.ID].States}
	}
	return variables
}
