package plan

import (
	"math"
	"slices"

	"limid/core/internal/budget"
	"limid/core/internal/diagram"
	"limid/core/internal/factor"
	"limid/core/internal/kernel"
	"limid/core/internal/process"
	"limid/core/model"
	"limid/core/query"
)

// Follow fills in a course from its strategy, by one pass forward. The process must have a layer for each node of the course.
func (p *Process) Follow(course *query.Course, b *budget.Budget) error {
	runs, err := p.Playing(course.Strategy)
	if err == nil {
		err = p.CheckRecall()
	}
	steps := len(course.ExpectedUtility)
	if err != nil {
		return err
	} else if p.Steps.Bytes/float64(len(p.Steps.Segments))*float64(steps) > 100*query.DefaultWork {
		return process.ErrTooWide
	}
	weights, step := []float64{1}, -1
	for _, run := range runs {
		segment := p.Steps.Segments[run.Segment]
		choices := run.Choices.Completed(segment)
		for end := min(step+run.Times, steps); step < end; step++ {
			for k, l := range segment {
				if l.Node >= 0 {
					p.record(course, l, choices[k], weights, max(step, 0), p.Steps.Nodes[l.Node].IsAhead(run.Segment))
				}
				weights = l.Forward(weights, choices[k])
				b.Spend(int64(200 + 6*len(l.Columns)))
			}
		}
	}
	return nil
}

// record adds what a layer's node does, in the segment of some step.
func (p *Process) record(course *query.Course, l *process.Layer, entries []int32, weights []float64, step int, isAhead bool) {
	n, own := &p.Steps.Nodes[l.Node], step
	if isAhead {
		own++
	}
	if own >= len(course.ExpectedUtility) {
		return
	} else if n.Size == 0 && l.States() > 0 {
		p.addUtility(course, p.owners[l.Node], own, math.Pow(p.Steps.Discounts[n.Column], float64(step))*kernel.Dot(weights, l.Rewards[n.Column]))
	}
	if !p.isShown(p.vars[l.Node]) {
		return
	}
	states := course.Nodes[p.writtenNode(p.vars[l.Node]).Name]
	for state := 0; states != nil && state < len(weights); state++ {
		if l.IsDecision {
			states[l.Outcomes[entries[state]]][own] += weights[state]
			continue
		}
		for entry := l.Starts[state]; entry < l.Starts[state+1]; entry++ {
			share := &states[l.Outcomes[entry]][own]
			*share = min(*share+float64(weights[state]*l.Values[entry]), 1)
		}
	}
}

// addUtility counts the expectation of the i-th node at a step.
func (m *Model) addUtility(course *query.Course, i, step int, value float64) {
	if k := m.Criterion(m.Nodes[i].Criterion); k >= 0 {
		course.Criteria[m.Criteria[k].Name][step] += value
		value *= m.Criteria[k].Weight
	}
	course.ExpectedUtility[step] += value
}

// Follow is that of a Process for the whole diagram. Each utility gets two hidden nodes, whose chances are in
// proportion to its gain and its loss. One junction tree then gives every number.
func (p *Problem) Follow(course *query.Course, b *budget.Budget) error {
	d, policies, err := p.Playing(course.Strategy, b)
	if err == nil {
		d, err = p.asChances(d, policies, b)
	}
	if err != nil {
		return err
	}
	nodes, steps := slices.Clone(d.Nodes), len(course.ExpectedUtility)
	id, followers := p.ids, map[factor.Var]bool{}
	for _, n := range nodes {
		id = max(id, n.ID+1)
	}
	for _, n := range p.Drawn.Nodes {
		followers[n.Var] = p.isNamed(n.Var) && p.writtenNode(n.Var).Repeats || slices.ContainsFunc(n.Parents, func(v factor.Var) bool { return followers[v] })
	}
	var asked factor.Scope
	var readers []func(marginal []float64)
	for i, n := range p.Nodes {
		v, step, own := p.Var(i), int(p.Origin(i).Step), p.writtenNode(p.Var(i))
		if !own.Repeats && slices.ContainsFunc(p.ParentsOf(i), func(v factor.Var) bool { return followers[v] }) {
			step = p.Written.Steps - 1
		}
		states := course.Nodes[own.Name]
		switch state, known := p.Known[v]; {
		case step >= steps || n.Type != model.Utility && (states == nil || n.IsHidden()):
		case n.Type == model.Utility:
			u := p.atKnown(factor.Given(p.ParentsOf(i), p.Tables[i]))
			for _, unit := range []float64{max(slices.Max(u.Values), 0), min(slices.Min(u.Values), 0)} {
				if unit != 0 {
					nodes, id = append(nodes, indicator(u, unit, id)), id+1
					asked, readers = append(asked, nodes[len(nodes)-1].Var), append(readers, func(marginal []float64) { p.addUtility(course, i, step, unit*marginal[0]) })
				}
			}
		case known:
			states[state][step] = 1
		default:
			asked, readers = append(asked, v), append(readers, func(marginal []float64) {
				for state, share := range marginal {
					states[state][step] = share
				}
			})
		}
	}
	tree, _, err := (&evidence{}).condition(diagram.New(nodes, nil).Valuing([]*factor.Table{{Scope: asked}}).Tables(), b)
	if err != nil {
		return &model.Error{Code: model.TooLarge, Message: "The model is too wide for an exact trace. Raise memoryLimit, or let analyze simulate the strategy."}
	}
	for k, marginal := range tree.Marginals(asked) {
		readers[k](marginal)
	}
	return nil
}

// indicator is a node whose first state has the chance of a utility over some unit, where that is above 0.
func indicator(u *factor.Table, unit float64, id int32) diagram.Node {
	values := make([]float64, 0, 2*len(u.Values))
	for _, x := range u.Values {
		values = append(values, max(x/unit, 0), 1-max(x/unit, 0))
	}
	return diagram.Chance(factor.Given(u.Scope.With(factor.Var{ID: id, Size: 2}), values))
}
