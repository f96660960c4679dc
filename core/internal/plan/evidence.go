package plan

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"limid/core/internal/budget"
	"limid/core/internal/diagram"
	"limid/core/internal/factor"
	"limid/core/internal/graph"
	"limid/core/internal/posterior"
	"limid/core/model"
	"limid/core/query"
	"limid/internal/lean"
)

// evidence is findings with their names resolved.
type evidence struct {
	// applied are the model's findings, as a call's override them.
	applied query.Findings
	// likelihoods has those of every node with a finding, and known the state of each that has only one left.
	likelihoods map[factor.Var][]float64
	known       map[factor.Var]int
	// saved names one of the model's own findings that applies, if any does.
	saved string
}

// applying are the model's findings, as a call's override them.
func (m *Model) applying(given query.Findings) query.Findings {
	applied := query.Findings{Evidence: m.EvidenceWith(given.Evidence), Likelihoods: given.Likelihoods}
	for name := range given.Likelihoods {
		delete(applied.Evidence, name)
	}
	m.AddImplied(applied.Evidence, applied.Likelihoods)
	return applied
}

func (m *Model) resolve(given query.Findings) (*evidence, error) {
	e := &evidence{likelihoods: map[factor.Var][]float64{}, known: map[factor.Var]int{}}
	e.applied = m.applying(given)
	for name := range given.Likelihoods {
		if given.Evidence[name] != "" {
			return nil, evidenceError(name, "%s has both a state and likelihoods. Give one of them", model.Label(name))
		}
	}
	for name := range e.applied.Evidence {
		if _, overridden := given.Evidence[name]; !overridden && m.Evidence[name] != "" && (e.saved == "" || name < e.saved) {
			e.saved = name
		}
	}
	// A withdrawn finding counts too: under a misspelt name it would stay in force.
	names := slices.AppendSeq(slices.AppendSeq(slices.Collect(maps.Keys(given.Evidence)), maps.Keys(given.Likelihoods)), maps.Keys(e.applied.Evidence))
	lean.Sort(names, cmp.Compare)
	for _, name := range slices.Compact(names) {
		i, exists := m.Index[name]
		if !exists {
			return nil, evidenceError(name, "There is no node %s.%s", model.Quote(name), m.SuggestNode(name))
		}
		weights, soft := given.Likelihoods[name]
		if state, hard := e.applied.Evidence[name]; hard {
			weights = map[string]float64{state: 1}
		} else if !soft {
			continue
		}
		if err := e.add(m.Var(i), &m.Nodes[i], weights); err != nil {
			return nil, err
		}
	}
	return e, nil
}

func (e *evidence) add(v factor.Var, n *model.Node, weights map[string]float64) error {
	if n.Type == model.Utility {
		return evidenceError(n.Name, "%s is a utility. Give evidence on its parents instead", model.Label(n.Name))
	}
	likelihood, possible, found := make([]float64, v.Size), 0, 0
	for i, state := range n.States {
		weight, given := weights[state]
		if !(weight >= 0) || math.IsInf(weight, 1) {
			return evidenceError(n.Name, "the likelihood of %s = %s must be a finite number, and not negative", model.Label(n.Name), model.Label(state))
		}
		if given {
			found++
		}
		if likelihood[i] = weight; weight > 0 {
			e.known[v] = i
			possible++
		}
	}
	if found < len(weights) {
		state := slices.Min(slices.DeleteFunc(slices.Collect(maps.Keys(weights)), func(s string) bool { return slices.Contains(n.States, s) }))
		return evidenceError(n.Name, "%s has no state %s.%s", model.Label(n.Name), model.Quote(state), model.Offer(state, n.States))
	}
	switch {
	case possible == 0:
		return evidenceError(n.Name, "the finding on %s rules out all its states. Leave it at least one", model.Label(n.Name))
	case possible > 1 && n.Type == model.Chance:
		delete(e.known, v)
	case possible > 1:
		// Only an onlooker can be unsure of an action.
		e.known[v] = unsure
	}
	e.likelihoods[v] = likelihood
	return nil
}

// unsure stands for the action of a decision whose finding leaves several.
const unsure = -1

// taken reports whether the evidence leaves a decision no choice.
func (e *evidence) taken(decision factor.Var) bool {
	_, known := e.known[decision]
	return known || decision.Size == 1
}

// openAncestors has, by node, an open decision that affects it, or itself if it is one. Other nodes have the zero Var.
// It refuses evidence that has such an ancestor.
func (m *Model) openAncestors(e *evidence, advice string) ([]factor.Var, error) {
	d := m.Drawn
	open := make([]factor.Var, len(d.Nodes))
	for i, n := range d.Nodes {
		parents := n.Parents
		if n.IsDecision() {
			if !e.taken(n.Var) {
				open[i] = n.Var
				continue
			}
			if e.known[n.Var] == unsure {
				return nil, evidenceError(m.Nodes[n.ID].Name, "%s is a decision, so name the one action that was taken. %s", m.Name(n.Var), advice)
			}
			parents = m.shownBy(n.Var, e).Scope
		}
		for _, v := range parents {
			if open[d.At(v)].Size > 0 {
				open[i] = open[d.At(v)]
			}
		}
		if e.likelihoods[n.Var] != nil && open[i].Size > 0 {
			return nil, e.explain(evidenceError(m.Nodes[n.ID].Name,
				"%s depends on the decision %s, which is still open. Add the action taken there to the evidence. %s", m.Name(n.Var), m.Name(open[i]), advice))
		}
	}
	return open, nil
}

// shownBy is the likelihood of a decision's parents given its action, which shows only that it was allowed.
func (m *Model) shownBy(decision factor.Var, e *evidence) *factor.Table {
	if allowed := m.allowed[decision]; allowed != nil {
		return factor.Trim(factor.Fix(allowed, decision, e.known[decision]), 0)
	}
	return factor.Constant(1)
}

// past lists the tables behind the evidence and some further variables, at the known states. It also returns the other nodes.
func (m *Model) past(d *diagram.Diagram, e *evidence, further factor.Scope) (tables []*factor.Table, later []diagram.Node) {
	needed := make([]bool, len(d.Nodes))
	for _, v := range further {
		needed[d.At(v)] = true
	}
	for i, n := range slices.Backward(d.Nodes) {
		likelihood := e.likelihoods[n.Var]
		if likelihood == nil && !needed[i] {
			later = append(later, n)
			continue
		}
		table := n.Table
		if n.IsDecision() {
			table = m.shownBy(n.Var, e)
			if n.Size == 1 {
				e.known[n.Var] = 0
			}
		}
		for _, v := range table.Scope {
			needed[d.At(v)] = true
		}
		tables = append(tables, table)
		if state, known := e.known[n.Var]; likelihood != nil && (!known || state == unsure || likelihood[state] != 1) {
			tables = append(tables, factor.Given(factor.Scope{n.Var}, likelihood))
		}
	}
	kept := sections{}
	for i, t := range tables {
		tables[i] = kept.fixed(t, e.known)
	}
	slices.Reverse(later)
	return tables, later
}

// sections has the large tables that have been cut at a known state, so that steps which share a table share that too.
type sections map[section][]float64

type section struct {
	first                       *float64
	length, stride, size, state int
}

// fixed is a table at the known states of its variables. Nil sections keep nothing.
func (kept sections) fixed(t *factor.Table, known map[factor.Var]int) *factor.Table {
	const leastCells = 256
	if len(known) == 0 {
		return t
	}
	for _, v := range t.Scope {
		state, is := known[v]
		if !is || state == unsure {
			continue
		}
		key := section{&t.Values[0], len(t.Values), t.Scope.Stride(v), int(v.Size), state}
		if values := kept[key]; values != nil {
			t = factor.Given(t.Scope.Without(v), values)
		} else if t = factor.Fix(t, v, state); kept != nil && key.length >= leastCells {
			kept[key] = t.Values
		}
	}
	return t
}

// condition finds the posterior of some tables, and the logarithm of their sum. No limit on time or work stops it.
func (e *evidence) condition(tables []*factor.Table, b *budget.Budget) (*posterior.Tree, float64, error) {
	b = b.Unstoppable()
	tree, fits := posterior.New(tables, b.Room()/posterior.CellBytes, b)
	if !fits {
		need := posterior.CellBytes * graph.Need(graph.Scopes(tables), b)
		return nil, 0, TooLarge("Conditioning on the evidence", need, b, "Raise memoryLimit, or give evidence on more of the nodes before it.")
	}
	logSum, err := e.collect(tree, b)
	return tree, logSum, err
}

func (e *evidence) collect(tree *posterior.Tree, b *budget.Budget) (float64, error) {
	logSum := tree.Collect(b)
	if math.IsInf(logSum, -1) {
		return 0, e.impossible()
	}
	return logSum, nil
}

func (e *evidence) impossible() error {
	return e.explain(&model.Error{Code: model.ImpossibleEvidence, Path: "evidence",
		Message: "The evidence cannot occur: it has probability 0, or takes an action that is not allowed. Check its states against the model (evidence)."})
}

// explain adds to an error in evidence that the caller may not know to be there.
func (e *evidence) explain(failure *model.Error) error {
	if e.saved != "" {
		failure.Message += " The model has saved findings, such as that on " + model.Label(e.saved) + ", which can be withdrawn."
	}
	return failure
}

func evidenceError(name, format string, args ...any) *model.Error {
	message := "Evidence: " + lean.Sprintf(format, args...)
	if last := message[len(message)-1]; last != '.' && last != '?' {
		message += "."
	}
	return &model.Error{Code: model.InvalidOption, Path: "evidence[" + model.Quote(name) + "]", Message: message}
}

// resolveBeforeChoice is resolve for findings that are known before any open decision is taken.
func (m *Model) resolveBeforeChoice(findings query.Findings) (*evidence, error) {
	e, err := m.resolve(findings)
	if err == nil && len(e.likelihoods) > 0 {
		_, err = m.openAncestors(e, "For what an onlooker would believe while a strategy is played, use marginals.")
	}
	return e, err
}
