package plan

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"limid/core/internal/diagram"
	"limid/core/internal/factor"
	"limid/core/internal/method/mdp"
	"limid/core/internal/process"
	"limid/core/model"
	"limid/internal/lean"
)

// Runs lists the process's segments as they come, with the choices of some given policies. The other decisions are left open.
func (p *Process) Runs(given model.Strategy) (runs mdp.Strategy, err error) {
	// changes has the steps at which a policy may differ from the one before.
	var changes []int
	for name := range given {
		if at, _ := p.Locate(name); at.Step >= 0 {
			changes = append(changes, int(at.Step), int(at.Step)+1)
		}
	}
	slices.Sort(changes)
	for s, segment := range p.Steps.Segments {
		step, end := s-1, s
		if cycle := p.Steps.Cycle; cycle > 0 && s == cycle {
			end = p.Written.Steps - 1
		} else if cycle > 0 && s > cycle {
			step, end = p.Written.Steps-1, p.Written.Steps
		}
		var before []model.Policy
		for step < end {
			times := end - step
			if next, _ := slices.BinarySearch(changes, step+1); next < len(changes) {
				times = min(times, changes[next]-step)
			}
			names, policies := p.policiesAt(segment, step, given)
			if step += times; before != nil && slices.EqualFunc(before, policies, model.SameTable) {
				runs[len(runs)-1].Times += times
				continue
			}
			choices := make(process.Choices, len(segment))
			for k, l := range segment {
				if names[k] != "" && p.embeds {
					choices[k] = l.Starts[:l.States()]
				} else if names[k] != "" && err == nil {
					choices[k], err = p.choose(l, names[k], policies[k])
				}
			}
			runs, before = append(runs, mdp.Run{Segment: s, Times: times, Choices: choices}), policies
		}
	}
	return runs, err
}

// policiesAt finds, by layer, the given policy that applies at a step, and the name that it stands under.
func (p *Process) policiesAt(segment process.Segment, step int, given model.Strategy) (names []string, policies []model.Policy) {
	names, policies = make([]string, len(segment)), make([]model.Policy, len(segment))
	for k, l := range segment {
		if !l.IsDecision {
			continue
		}
		n := p.writtenNode(p.vars[l.Node])
		name := n.Name
		if _, hasOwn := given[model.StepName(name, step)]; hasOwn && n.Repeats {
			name = model.StepName(name, step)
		}
		if _, applies := p.PolicyAt(given, p.Nodes[p.vars[l.Node].ID].Name); applies && p.embeds {
			names[k] = name
		} else if policy, exists := given[name]; exists && !p.embeds {
			policy, _ = p.relative(name, policy)
			if _, applies := p.AtStep(policy, p.stepOf(p.vars[l.Node])); applies {
				names[k], policies[k] = name, policy
			}
		}
	}
	return names, policies
}

// checkedTable refuses a table that reads what its decision does not see. It also holds a member of
// a group to what those before it leave, which is all that a process knows of the limits.
func (p *Process) checkedTable(decision factor.Var, policy model.Policy) (diagram.Policy, error) {
	own, err := p.unnamed(decision, policy)
	if err == nil && p.GroupOf(decision) != nil {
		err = p.checkAllowed(decision, own, p.allowed[decision])
	}
	for _, v := range own.Choices.Scope {
		if err == nil && !p.Sees(decision, v) {
			err = p.unseen(decision, v)
		}
	}
	return own, err
}

// entriesOf finds those that a table takes in the layer of its decision.
func (p *Process) entriesOf(l *process.Layer, table *diagram.Choices) []int32 {
	return p.Steps.Choose(l, process.Table{Reads: p.placesOf(table.Scope), Actions: table.Actions})
}

// choose checks a policy, and finds the entries that it takes.
func (p *Process) choose(l *process.Layer, name string, policy model.Policy) ([]int32, error) {
	decision := p.vars[l.Node]
	policy, _ = p.AtStep(policy, p.stepOf(decision))
	own, err := p.checkedTable(decision, policy)
	if failure, is := errors.AsType[*model.Error](err); is {
		failure.Path, failure.Message = policyPath(name), model.Label(name)+strings.TrimPrefix(failure.Message, p.Name(decision))
		return nil, failure
	}
	return p.entriesOf(l, own.Choices), nil
}

// Playing is Runs for a strategy that must leave no choice open.
func (p *Process) Playing(given model.Strategy) (mdp.Strategy, error) {
	runs, err := p.Runs(given)
	step := -1
	for _, run := range runs {
		for k, l := range p.Steps.Segments[run.Segment] {
			if err == nil && l.IsDecision && run.Choices[k] == nil && p.vars[l.Node].Size > 1 {
				name := p.NameAt(l.Node, step)
				err = &model.Error{Code: model.InvalidStrategy, Path: policyPath(name), Message: model.Label(name) + ": the strategy has no policy for it. Add one."}
			}
		}
		step += run.Times
	}
	return runs, err
}

// NameAt is that of a node of the process in results, where its segment stands for a step. It is empty for a node that the model lacks.
// In the cycle of an endless model it is the node's own.
func (p *Process) NameAt(node int32, step int) string {
	if node < 0 || !p.isShown(p.vars[node]) {
		return ""
	}
	n, own, cycle := p.writtenNode(p.vars[node]), int(p.Steps.Nodes[node].Step), p.Steps.Cycle
	switch {
	case !n.Repeats || p.IsEndless() && step >= cycle-1:
		return n.Name
	case cycle > 0 && step == p.Written.Steps-1:
		own += step - cycle
	case cycle > 0 && step >= cycle-1:
		own += step - (cycle - 1)
	}
	return model.StepName(n.Name, own)
}

// Observed names a variable as a decision sees it at a step, unless its state is known.
func (p *Process) Observed(node, decision int32, step int) (_ model.Variable, isOpen bool) {
	v, own := p.vars[node], p.Steps.Nodes[node].Step
	isPrevious := p.IsEndless() && own != process.Once && own < p.Steps.Nodes[decision].Step
	_, known := p.Known[v]
	return model.Variable{Name: p.NameAt(node, step), States: p.Nodes[v.ID].States, Previous: isPrevious}, !known && v.Size > 1
}

// A policyReader turns a process's choices into policies.
type policyReader struct {
	*Process
	strategy mdp.Strategy
	// entered marks, by segment, the first states that the strategy reaches. It is made when a decision misses a variable.
	entered [][]bool
}

// Named writes a strategy as one for the model. The given policies stay as they are.
func (p *Process) Named(s mdp.Strategy, given model.Strategy) (model.Strategy, error) {
	r, named, stretches := policyReader{Process: p, strategy: s}, model.Strategy{}, map[int][]model.Stretch{}
	maps.Copy(named, given)
	add := func(decision factor.Var, step, times int, policy model.Policy) {
		at, n := int(p.Origin(int(decision.ID)).Node), p.writtenNode(decision)
		if policy, _ = p.AtEveryStep(policy, p.stepOf(decision)); n.Repeats {
			stretches[at] = append(stretches[at], model.Stretch{From: step, Steps: times, Policy: policy})
		} else {
			named[n.Name], _ = p.AtStep(policy, p.Written.Steps-1)
		}
	}
	for _, decision := range p.decisions {
		if action, known := p.Known[decision]; known {
			add(decision, p.stepOf(decision), 1, p.namedTable(decision, diagram.Always(action)))
		}
	}
	step, follows := -1, map[*process.Layer]bool{}
	for _, run := range s {
		step += run.Times
	}
	for at, run := range slices.Backward(s) {
		step -= run.Times
		segment := p.Steps.Segments[run.Segment]
		names, _ := p.policiesAt(segment, step, given)
		for k, l := range segment {
			if !l.IsDecision || names[k] != "" || follows[l] {
				continue
			}
			table, err := r.table(at, k)
			if err != nil {
				return nil, err
			}
			if p.IsEndless() && run.Segment == p.Steps.Cycle {
				r.extend(table, l, follows)
			}
			add(p.vars[l.Node], step, run.Times, p.policyOf(l, table))
		}
	}
	for _, own := range stretches {
		lean.Sort(own, func(a, b model.Stretch) int { return cmp.Compare(a.From, b.From) })
	}
	p.AddStretches(named, stretches)
	return named, nil
}

// table reads the choices of one layer of a run, over the variables that its decision sees. It fails where states that look alike differ.
func (r *policyReader) table(at, k int) (t process.Table, err error) {
	const mostRows = 1 << 24
	run := r.strategy[at]
	segment := r.Steps.Segments[run.Segment]
	l, rows := segment[k], 1.0
	for _, node := range l.Held {
		if _, known := r.Known[r.vars[node]]; !known && !r.isHidden(l, node) && r.vars[node].Size > 1 {
			t.Reads, rows = append(t.Reads, node), rows*float64(r.vars[node].Size)
		}
	}
	if rows > mostRows {
		return t, unsuited(model.TooLarge, "", "%s: its policy would have more than %d rows, which is the limit.", model.Label(r.writtenNode(r.vars[l.Node]).Name), mostRows)
	}
	t.Actions = slices.Repeat([]int32{process.Unset}, int(rows))
	if len(t.Reads) < len(l.Held) {
		if !r.Steps.Record(t, l, run.Choices[k], r.reached(at)[k]) {
			return t, r.hiddenState(l)
		}
		// Where the strategy never comes, simultaneous decisions still act together.
		r.Steps.Record(t, l, run.Choices[k], segment.Reach(nil, false, run.Choices)[k])
	}
	r.Steps.Record(t, l, run.Choices[k], nil)
	return t, nil
}

// reached marks, by layer, the states that the strategy may come to in one of its runs.
func (r *policyReader) reached(at int) [][]bool {
	var from []bool
	for s := len(r.entered); s < len(r.Steps.Segments); s++ {
		var choices []process.Choices
		for _, run := range r.strategy {
			if run.Segment == s {
				choices = append(choices, run.Choices)
			}
		}
		goesRound := s > 0 && s == r.Steps.Cycle
		reached := r.Steps.Segments[s].Reach(from, goesRound, choices...)
		if r.entered, from = append(r.entered, reached[0]), reached[len(reached)-1]; goesRound {
			from = reached[0]
		}
	}
	run := r.strategy[at]
	return r.Steps.Segments[run.Segment].Reach(r.entered[run.Segment], false, run.Choices)
}

// extend gives the table of a decision in the cycle the rows that only earlier steps have. It marks the layers that then follow it.
func (r *policyReader) extend(t process.Table, of *process.Layer, follows map[*process.Layer]bool) {
	for at, run := range r.strategy[:r.Steps.Cycle] {
		for k, l := range r.Steps.Segments[at] {
			if like := r.Steps.InCycle(l); like < 0 || r.Steps.Segments[r.Steps.Cycle][like] != of || r.startsApart(r.vars[l.Node]) {
				continue
			}
			if reads, all := r.Steps.Counterparts(l, t.Reads, of); all {
				var states []bool
				if len(reads) < len(l.Held) {
					states = r.reached(at)[k]
				}
				follows[l] = r.Steps.Record(process.Table{Reads: reads, Actions: t.Actions}, l, run.Choices[k], states)
			}
		}
	}
}

// startsApart reports whether a decision is a step 0 that allows other actions than the later steps, or lacks some of their parents.
func (m *Model) startsApart(decision factor.Var) bool {
	n := m.writtenNode(decision)
	return n.Repeats && m.stepOf(decision) == 0 && (n.First != nil || len(m.Parents[decision.ID]) < len(n.Previous)+len(n.Parents))
}

// fillUnset has a row that cannot occur do as its neighbour, which keeps the policy short.
func fillUnset(actions []int32) {
	last := max(slices.IndexFunc(actions, func(action int32) bool { return action != process.Unset }), 0)
	for row, action := range actions {
		if action == process.Unset {
			actions[row] = max(actions[last], 0)
		}
		last = max(last, row)
	}
}

// policyOf names a table.
func (p *Process) policyOf(l *process.Layer, t process.Table) model.Policy {
	fillUnset(t.Actions)
	scope := make(factor.Scope, len(t.Reads))
	for k, node := range t.Reads {
		scope[k] = p.vars[node]
	}
	return p.namedTable(p.vars[l.Node], diagram.Policy{Choices: &diagram.Choices{Scope: scope, Actions: t.Actions}})
}
