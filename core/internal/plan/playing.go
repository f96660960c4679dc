package plan

import (
	"math"
	"slices"
	"strings"

	"limid/core/internal/budget"
	"limid/core/internal/diagram"
	"limid/core/internal/factor"
	"limid/core/internal/sample"
	"limid/core/model"
	"limid/internal/lean"
)

// Playing checks a strategy for the model. It returns the problem's diagram,
// barren nodes and all, with each decision seeing what its policy reads, and the policies for it.
// Controllers come as tables, with their nodes as further decisions, for which IsMemory holds.
func (p *Problem) Playing(named model.Strategy, b *budget.Budget) (*diagram.Diagram, diagram.Strategy, error) {
	if err := p.CheckOpenRecall(b); err != nil {
		return nil, nil, err
	}
	return p.followingAll(named)
}

func (p *Problem) followingAll(named model.Strategy) (*diagram.Diagram, diagram.Strategy, error) {
	d, strategy, err := p.following(named)
	if err != nil {
		return nil, nil, err
	}
	for _, decision := range d.Decisions() {
		if _, exists := strategy[decision]; !exists && decision.Size > 1 {
			return nil, nil, p.policyError(decision, "the strategy has no policy for it. Add one")
		}
	}
	return d, strategy, nil
}

// Fixing is the problem in which some decisions follow given policies, as chance nodes.
func (p *Problem) Fixing(named model.Strategy, b *budget.Budget) (*Problem, error) {
	if len(named) == 0 {
		return p, nil
	}
	d, strategy, err := p.following(named)
	if err != nil {
		return nil, err
	}
	if err := p.CheckSharing(named); err != nil {
		return nil, err
	}
	if d, err = p.asChances(d, strategy, b); err != nil {
		return nil, err
	}
	return &Problem{Model: p.Model, Findings: p.Findings, Known: p.Known, given: d, recall: p.recall, fixed: named}, nil
}

// asChances turns the decisions that a strategy has policies for into chance nodes.
func (p *Problem) asChances(d *diagram.Diagram, strategy diagram.Strategy, b *budget.Budget) (*diagram.Diagram, error) {
	tables, _ := sample.Tabulate(d, strategy, budget.Unlimited, b.Unstoppable())
	nodes := slices.Clone(d.Nodes)
	var bytes float64
	var decision factor.Var
	for i, n := range slices.Backward(nodes) {
		if _, isFixed := strategy[n.Var]; !isFixed {
			continue
		}
		// A controller's nodes come just before its decision.
		if !p.IsMemory(n.Var) {
			decision = n.Var
		}
		if bytes += 8 * n.Family().Cells(); tables[n.Var].Choices == nil || bytes > b.Room() {
			return nil, TooLarge("The policy of "+p.Name(decision)+", as a table,", 8*bytes, b, "Give one that reads less, or raise memoryLimit.")
		}
		nodes[i] = diagram.Certain(n.Var, tables[n.Var].Choices)
	}
	return diagram.New(nodes, d.Utilities), nil
}

// Unconstrained moves a strategy's policies to the decisions that the schedule knows. It leaves out those with memory.
func (p *Problem) Unconstrained(s diagram.Strategy) diagram.Strategy {
	moved := make(diagram.Strategy, len(s))
	for decision, policy := range s {
		if !p.IsMemory(decision) && !slices.ContainsFunc(policy.Observes(), p.IsMemory) {
			moved[p.unconstrained(decision)] = policy
		}
	}
	return moved
}

// following is Playing for the policies of only some decisions.
func (p *Problem) following(named model.Strategy) (*diagram.Diagram, diagram.Strategy, error) {
	if err := p.CheckStrategy(named); err != nil {
		return nil, nil, err
	}
	named = p.Unfolded(named)
	strategy := diagram.Strategy{}
	for _, decision := range p.given.Decisions() {
		given, exists := named[p.Nodes[decision.ID].Name]
		if !exists || given.Controller != nil {
			continue
		}
		policy, err := p.unnamed(decision, given)
		if err != nil {
			return nil, nil, err
		}
		strategy[decision] = policy
	}
	p.joinQuotas(named, strategy)
	nodes := slices.Clone(p.given.Nodes)
	err := p.seeReads(nodes, strategy)
	if err == nil {
		err = p.controllers(named, strategy)
	}
	if err == nil {
		err = p.checkUses(p.given, strategy)
	}
	if err != nil {
		return nil, nil, err
	}
	d, strategy := diagram.UnfoldFrom(diagram.New(nodes, p.given.Utilities), strategy, p.firstMemory())
	return d, strategy, nil
}

func (p *Problem) scopeOf(variables []model.Variable) (scope factor.Scope) {
	for _, variable := range variables {
		scope = append(scope, p.Var(p.Index[variable.Name]))
	}
	return scope
}

func (p *Problem) choicesAtKnown(scope factor.Scope, actions []int32) *diagram.Choices {
	choices := &diagram.Choices{Scope: scope, Actions: actions}
	for _, v := range scope {
		if state, known := p.Known[v]; known && state != unsure {
			choices = choices.Fix(v, state)
		}
	}
	return choices
}

func (p *Problem) unnamed(decision factor.Var, given model.Policy) (policy diagram.Policy, err error) {
	if given.Rule == nil {
		policy.Choices = p.choicesAtKnown(p.scopeOf(given.Observes), given.Table).Trim()
	} else {
		policy.Scores = []*factor.Table{factor.Filled(factor.Scope{decision}, 0)}
		for _, score := range given.Rule.Scores {
			policy.Scores = append(policy.Scores, p.atKnown(factor.Given(p.scopeOf(score.Observes).With(decision), score.Points)))
		}
	}
	allowed := p.ownOrAll(decision)
	if otherwise, _ := p.Nodes[decision.ID].Elsewhere(); otherwise >= 0 && allowed != nil && policy.Choices != nil {
		policy.Choices = whereItHappens(policy, p.atKnown(allowed), decision, otherwise)
	}
	if allowed != nil && given.Rule != nil && given.Rule.Quota != nil && given.Rule.Quota.Limits == nil {
		return policy, p.policyError(decision, `a quota without "uses" could hold it to an action that is not allowed. Take it out of the quota`)
	}
	return policy, p.checkAllowed(decision, policy, allowed)
}

// whereItHappens is a table that takes a decision's other state in the rows that allow nothing else. So a policy need not know of them.
func whereItHappens(policy diagram.Policy, allowed *factor.Table, decision factor.Var, otherwise int) *diagram.Choices {
	scope := policy.Choices.Scope.Union(allowed.Scope.Without(decision))
	actions := slices.Clone(policy.Over(scope))
	for row, cell := range scope.Project(allowed.Scope) {
		if own := allowed.Values[cell:][:decision.Size]; slices.Index(own, 1) == otherwise && !slices.Contains(own[otherwise+1:], 1) {
			actions[row] = int32(otherwise)
		}
	}
	return &diagram.Choices{Scope: scope, Actions: actions}
}

// checkAllowed refuses a policy that could take a forbidden action in any row, reached or not.
func (p *Problem) checkAllowed(decision factor.Var, policy diagram.Policy, allowed *factor.Table) error {
	if allowed == nil {
		return nil
	}
	allowed = p.atKnown(allowed)
	possible := slices.Repeat([]bool{policy.Choices == nil}, len(allowed.Values))
	if policy.Choices != nil {
		shared := policy.Choices.Scope.Filter(allowed.Scope.Has).With(decision)
		taken := make([]bool, shared.Len())
		for row, cell := range policy.Choices.Scope.Project(shared) {
			taken[int(cell)+int(policy.Choices.Actions[row])] = true
		}
		for i, cell := range allowed.Scope.Project(shared) {
			possible[i] = taken[cell]
		}
	}
	for _, score := range policy.Scores {
		if allowed.Scope.Covers(score.Scope) {
			for i, cell := range allowed.Scope.Project(score.Scope) {
				possible[i] = possible[i] && !math.IsInf(score.Values[cell], -1)
			}
		}
	}
	for cell, flag := range allowed.Values {
		if flag == 0 && possible[cell] {
			var when []string
			for _, v := range allowed.Scope.Without(decision) {
				state := cell / allowed.Scope.Stride(v) % int(v.Size)
				when = append(when, " when "+p.Name(v)+" = "+model.Label(p.Nodes[v.ID].States[state]))
			}
			action := p.Nodes[decision.ID].States[cell%int(decision.Size)]
			return p.policyError(decision, "its policy can take %s%s, which is not allowed. Choose another action there", model.Quote(action), strings.Join(when, " and"))
		}
	}
	return nil
}

func (p *Problem) unseen(decision, v factor.Var) error {
	return p.policyError(decision, "its policy observes %s, which it does not see. Add that to its parents, or leave it out of the policy", p.Name(v))
}

func (p *Problem) policyError(decision factor.Var, format string, args ...any) error {
	return &model.Error{Code: model.InvalidStrategy, Path: policyPath(p.Nodes[decision.ID].Name), Message: p.Name(decision) + ": " + lean.Sprintf(format, args...) + "."}
}

func policyPath(name string) string { return "strategy[" + model.Quote(name) + "]" }
