package plan

import (
	"math"

	"limid/core/internal/budget"
	"limid/core/internal/diagram"
	"limid/core/internal/factor"
	"limid/core/internal/posterior"
	"limid/core/model"
	"limid/core/query"
)

// Marginals finds the posterior of some nodes, or of all that it can if they are nil. Without a strategy those
// are the nodes that no open decision affects. With one, the evidence is what an onlooker sees while it is played.
func (m *Model) Marginals(findings query.Findings, names []string, strategy model.Strategy, b *budget.Budget) (*query.Beliefs, error) {
	nodes := make(factor.Scope, len(names))
	for k, name := range names {
		i, err := m.Find("nodes", name)
		if err != nil {
			return nil, err
		}
		nodes[k] = m.Var(i)
	}
	e, err := m.resolve(findings)
	if err != nil {
		return nil, err
	}
	d, open := m.Drawn, []factor.Var(nil)
	if strategy != nil {
		if d, err = m.played(strategy, b); err == nil {
			open = make([]factor.Var, len(d.Nodes))
		}
	} else {
		open, err = m.openAncestors(e, "Or give the strategy that is being played.")
	}
	if err != nil {
		return nil, err
	}
	for _, v := range nodes {
		if decision := open[d.At(v)]; decision.Size > 0 {
			return nil, StillOpen(m.Nodes[v.ID].Name, m.Nodes[decision.ID].Name)
		}
	}
	if names == nil {
		for i, n := range d.Nodes {
			if open[i].Size == 0 && m.isShown(n.Var) && !m.Nodes[n.ID].IsAuxiliary() {
				nodes = append(nodes, n.Var)
			}
		}
	}
	tree, logProbability, err := m.conditioned(d, e, nodes, b)
	if err != nil {
		return nil, err
	}

	beliefs := &query.Beliefs{Marginals: make(map[string][]float64, len(nodes)), ProbabilityOfEvidence: math.Exp2(logProbability * math.Log2E), Findings: e.applied}
	uncertain := nodes.Filter(func(v factor.Var) bool {
		state, known := e.known[v]
		if known = known && state != unsure || v.Size == 1; known {
			marginal := make([]float64, v.Size)
			marginal[state], beliefs.Marginals[m.Nodes[v.ID].Name] = 1, marginal
		}
		return !known
	})
	for i, marginal := range tree.Marginals(uncertain) {
		beliefs.Marginals[m.Nodes[uncertain[i].ID].Name] = marginal
	}
	return beliefs, nil
}

// LogLikelihood is the logarithm of the probability of findings that no open decision affects.
func (m *Model) LogLikelihood(findings query.Findings, b *budget.Budget) (float64, error) {
	e, err := m.resolve(findings)
	if err != nil {
		return 0, err
	}
	tables, _ := m.past(m.Drawn, e, nil)
	_, logSum, err := e.condition(tables, b)
	return logSum, err
}

// StillOpen is the error for a node that is asked for while a decision affects it.
func StillOpen(node, decision string) error {
	return &model.Error{Code: model.InvalidOption, Path: "nodes", Message: model.Label(node) + " has no probabilities while the decision " +
		model.Label(decision) + " is open. Give a strategy, or add the action taken there to the evidence (nodes)."}
}

// played is the model with every decision as a chance node that follows a strategy. Its policies need not be shared as the model's are.
func (m *Model) played(strategy model.Strategy, b *budget.Budget) (*diagram.Diagram, error) {
	p := &Problem{Model: m, given: m.Drawn}
	d, policies, err := p.followingAll(strategy)
	if err != nil {
		return nil, err
	}
	return p.asChances(d, policies, b)
}

// conditioned is a tree with the evidence entered, that has some nodes. It also gives the logarithm of the evidence's probability.
// The evidence is an input of the tree that the model keeps, where that serves. Otherwise a tree is made of just what matters.
func (m *Model) conditioned(d *diagram.Diagram, e *evidence, nodes factor.Scope, b *budget.Budget) (*posterior.Tree, float64, error) {
	serves, odds := d == m.Drawn, 0.0
	for _, v := range m.decisions {
		if e.likelihoods[v] != nil {
			serves, odds = serves && m.allowed[v] == nil, odds+math.Log(float64(v.Size))
		}
	}
	if !serves || m.network() == nil {
		tables, _ := m.past(d, e, nodes)
		return e.condition(tables, b)
	}
	m.network().Weigh(e.likelihoods)
	logSum, err := e.collect(m.network(), b)
	if len(e.likelihoods) == 0 {
		logSum = 0
	}
	return m.network(), logSum + odds, err
}

// newNetwork is the tree of the whole model with its actions taken at random, or nil unless that is small.
func (m *Model) newNetwork() *posterior.Tree {
	const mostCells = 1 << 16
	tables := make([]*factor.Table, len(m.Drawn.Nodes))
	for i, n := range m.Drawn.Nodes {
		if tables[i] = n.Table; n.IsDecision() {
			tables[i] = diagram.Uniform(n.Var).Table
		}
	}
	tree, _ := posterior.New(tables, mostCells, budget.Unmetered())
	return tree
}
