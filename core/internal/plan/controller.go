package plan

import (
	"maps"
	"slices"

	"limid/core/internal/diagram"
	"limid/core/internal/factor"
	"limid/core/internal/graph"
	"limid/core/model"
)

// firstMemory is the least ID for a controller's node, above those of the model and its unconstrained decisions.
func (m *Model) firstMemory() int32 { return 2 * m.ids }

// IsMemory reports whether a variable is the node of a controller, which the model does not have.
func (m *Model) IsMemory(v factor.Var) bool { return v.ID >= m.firstMemory() }

// byNode is the scope of one of a controller's tables, with a stand-in for the node.
func byNode(observes factor.Scope, table []int32) factor.Scope {
	return slices.Concat(factor.Scope{{ID: -1, Size: int32(len(table) / observes.Len())}}, observes)
}

// smallRows is the most rows of a table that is written in place of a controller.
const smallRows = 4096

// smallChainsAsTables replaces each chain of controllers in which every policy is a small table.
func smallChainsAsTables(s diagram.Strategy) diagram.Strategy {
	if !s.HasControllers() {
		return s
	}
	type link struct {
		first factor.Var
		// read is all that the chain has read so far, until that is too much.
		read factor.Scope
	}
	links, large := map[factor.Var]link{}, map[factor.Var]bool{}
	var order factor.Scope
	for decision := range s {
		var pending factor.Scope
		for v := decision; s[v].Controller != nil && links[v].first.Size == 0; v = s[v].Controller.After {
			pending = append(pending, v)
		}
		for _, v := range slices.Backward(pending) {
			c := s[v].Controller
			l, follows := links[c.After]
			if !follows {
				l.first = v
			}
			for i := 0; i < len(c.Reads) && l.read.Cells() <= smallRows; i++ {
				l.read = l.read.Union(c.Reads[i].Observes)
			}
			large[l.first] = large[l.first] || l.read.Union(c.Observes).Cells() > smallRows
			links[v], order = l, append(order, v)
		}
	}
	written, reached := make(diagram.Strategy, len(s)), map[factor.Var]*diagram.Choices{{}: diagram.Always(0).Choices}
	maps.Copy(written, s)
	for _, v := range order {
		if c := s[v].Controller; !large[links[v].first] {
			reached[v] = reached[c.After]
			for _, read := range c.Reads {
				reached[v] = lookUp(reached[v], read.Observes, read.Next)
			}
			written[v] = diagram.Policy{Choices: lookUp(reached[v], c.Observes, c.Actions)}
		}
	}
	return written
}

// lookUp gives the entry of a controller's table for each history, from the node that each history reaches.
func lookUp(reached *diagram.Choices, observes factor.Scope, table []int32) *diagram.Choices {
	scope, rows := reached.Scope.Union(observes), int32(observes.Len())
	entries := diagram.Policy{Choices: reached}.Over(scope)
	for history, row := range scope.Project(observes) {
		entries[history] = table[entries[history]*rows+row]
	}
	return &diagram.Choices{Scope: scope, Actions: entries}
}

func (p *Problem) namedController(decision factor.Var, c *diagram.Controller) model.Policy {
	named := &model.Controller{}
	if c.After.Size > 0 {
		named.After = p.Nodes[p.origin(c.After).ID].Name
	}
	for _, read := range c.Reads {
		named.Reads = append(named.Reads, model.Read{Observes: p.variables(read.Observes), Next: read.Next})
	}
	observes, actions := c.Observes, c.Actions
	if allowed := p.allowed[decision]; allowed != nil {
		observes = observes.Union(allowed.Scope.Without(decision))
		own := byNode(c.Observes, actions)
		rows := slices.Concat(own[:1], observes)
		actions = diagram.Choosing(own, actions).Over(rows)
		for row, cell := range rows.Project(allowed.Scope) {
			actions[row] = int32(filtered(allowed.Values[cell:][:decision.Size], int(actions[row])))
		}
	}
	return model.Policy{Actions: p.Nodes[decision.ID].States, Observes: p.variables(observes), Table: actions, Controller: named}
}

// controllers adds a strategy's controllers at the evidence. Those of decisions already taken are among them, for others to go on from.
func (p *Problem) controllers(named model.Strategy, strategy diagram.Strategy) error {
	atKnown := func(variables []model.Variable, table []int32) (factor.Scope, []int32) {
		choices := p.choicesAtKnown(byNode(p.scopeOf(variables), table), table)
		return choices.Scope[1:], choices.Actions
	}
	var decisions factor.Scope
	for _, decision := range p.decisions {
		given := named[p.Nodes[decision.ID].Name]
		if given.Controller == nil {
			continue
		}
		c := &diagram.Controller{Reads: make([]diagram.Read, len(given.Controller.Reads))}
		if after := given.Controller.After; after != "" {
			c.After = p.Var(p.Index[after])
		}
		for i, read := range given.Controller.Reads {
			c.Reads[i].Observes, c.Reads[i].Next = atKnown(read.Observes, read.Next)
		}
		c.Observes, c.Actions = atKnown(given.Observes, given.Table)
		strategy[decision], decisions = diagram.Policy{Controller: c}, append(decisions, decision)
		if _, isTaken := p.Known[decision]; p.allowed[decision] != nil && !isTaken {
			if err := p.checkAllowed(decision, diagram.Choosing(byNode(c.Observes, c.Actions), c.Actions), p.ownOrAll(decision)); err != nil {
				return err
			}
		}
	}
	return p.checkChainsSeen(decisions, strategy)
}

// checkChainsSeen refuses a controller whose chain reads what its decision does not see.
func (p *Problem) checkChainsSeen(decisions factor.Scope, strategy diagram.Strategy) error {
	sight := graph.NewSight(p.Drawn, p.Recall == model.Full)
	for _, decision := range decisions {
		read := slices.Clone(strategy[decision].Controller.Observes)
		// The chain up to a decision that this one remembers has its own check.
		for v := decision; v.Size > 0 && (v == decision || !sight.Remembers(decision, v)); v = strategy[v].Controller.After {
			for _, r := range strategy[v].Controller.Reads {
				read = append(read, r.Observes...)
			}
		}
		if !sight.Covers(decision, read) {
			unseen := read[slices.IndexFunc(read, func(v factor.Var) bool { return !p.Sees(decision, v) })]
			return p.policyError(decision, "its controller depends on %s, which it does not see. Add that to its parents, or leave it out of the chain", p.Name(unseen))
		}
	}
	return nil
}
