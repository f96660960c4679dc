package plan

import (
	"slices"

	"limid/core/internal/budget"
	"limid/core/internal/diagram"
	"limid/core/internal/factor"
	"limid/core/model"
	"limid/core/query"
)

// A Problem is a model with what is known to have happened.
type Problem struct {
	*Model
	// Findings are those that apply, of the model's and the call's.
	Findings query.Findings
	// Known has the state of each variable that evidence or its own table leaves only one.
	Known map[factor.Var]int

	// given is Drawn with the evidence entered, and without the known variables.
	given  *diagram.Diagram
	recall model.Recall
	// fixed has the policies that given follows already.
	fixed   model.Strategy
	lowered *diagram.Diagram
	// guardBytes is the memory of the guards in lowered.
	guardBytes float64
}

// Open is the problem before its findings are entered. It is all that a process needs.
func (m *Model) Open(findings query.Findings) *Problem {
	return &Problem{Model: m, Findings: m.applying(findings)}
}

// IsEntered reports whether the problem comes from Given.
func (p *Problem) IsEntered() bool { return p.given != nil }

// Given enters the model's findings, as a call's override them: their ancestors get the numbers of their posterior.
func (m *Model) Given(findings query.Findings, b *budget.Budget) (*Problem, error) {
	none := len(findings.Evidence)+len(findings.Likelihoods)+len(m.Evidence) == 0
	if none && m.unconditioned != nil {
		return m.unconditioned, nil
	}
	e, err := m.resolveBeforeChoice(findings)
	if err != nil {
		return nil, err
	}
	p, d := &Problem{Model: m, Findings: e.applied, Known: e.known, recall: m.Recall}, m.Drawn
	if len(e.likelihoods) > 0 {
		tables, later := m.past(d, e, nil)
		tree, _, err := e.condition(tables, b)
		if err != nil {
			return nil, err
		}
		past := tree.Network()
		for _, n := range past {
			// It lasts for the rest of the call, so this is never released.
			b.Reserve(8 * n.Table.Scope.Cells())
		}
		d = diagram.New(append(past, later...), d.Utilities)
	}
	if p.given = p.withoutCertain(d); none {
		m.unconditioned = p
	}
	return p, nil
}

// Allowed is 1 or 0 for each action of a decision, given the open parents that matter. It is nil where all are allowed.
func (p *Problem) Allowed(decision factor.Var) *factor.Table {
	if allowed := p.allowed[decision]; allowed != nil {
		return p.atKnown(allowed)
	}
	return nil
}

// UtilitiesOf lists those of one criterion, unweighted, for a diagram of this problem.
func (p *Problem) UtilitiesOf(criterion string) (utilities []*factor.Table) {
	for i := range p.Nodes {
		if p.Nodes[i].Criterion == criterion && p.Nodes[i].Type == model.Utility {
			utilities = append(utilities, centred(p.atKnown(factor.Given(p.ParentsOf(i), p.Tables[i])))...)
		}
	}
	return utilities
}

// OpenParents are the parents of a decision, as drawn, whose states are not known.
func (p *Problem) OpenParents(decision factor.Var) factor.Scope {
	return p.unknown(p.Drawn.Node(decision).Parents)
}

// atKnown is a table at the known states of its variables.
func (p *Problem) atKnown(t *factor.Table) *factor.Table { return sections(nil).fixed(t, p.Known) }

func (p *Problem) unknown(scope factor.Scope) factor.Scope {
	if len(p.Known) == 0 {
		return scope
	}
	return scope.Filter(func(v factor.Var) bool { _, known := p.Known[v]; return !known })
}

// withoutCertain takes out the known variables, and those that follow from them.
func (p *Problem) withoutCertain(d *diagram.Diagram) *diagram.Diagram {
	nodes, kept := make([]diagram.Node, 0, len(d.Nodes)), sections{}
	for _, n := range d.Nodes {
		if n.Size == 1 {
			p.Known[n.Var] = 0
			continue
		}
		if n.IsDecision() {
			n.Parents = p.unknown(n.Parents)
		} else if n = diagram.Chance(kept.fixed(n.Table, p.Known)); len(n.Parents) == 0 {
			if state := slices.Index(n.Table.Values, 1); state >= 0 && slices.Max(slices.Delete(slices.Clone(n.Table.Values), state, state+1)) == 0 {
				p.Known[n.Var] = state
				continue
			}
		}
		nodes = append(nodes, n)
	}
	utilities := make([]*factor.Table, len(d.Utilities))
	for i, u := range d.Utilities {
		utilities[i] = p.atKnown(u)
	}
	return diagram.New(nodes, utilities)
}
