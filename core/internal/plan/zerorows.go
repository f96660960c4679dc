package plan

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"limid/core/internal/budget"
	"limid/core/internal/diagram"
	"limid/core/internal/factor"
	"limid/core/internal/posterior"
	"limid/core/internal/process"
	"limid/core/internal/quota"
	"limid/core/internal/support"
	"limid/core/model"
	"limid/core/query"
)

// checkWork is the most that a check of the rows may take.
const checkWork = 500_000_000

// CheckRows proves that no strategy can reach a row that was given as all zeros or in which a formula fails, or refuses the model.
// An opening that is too wide to follow state by state, and too large to write out, passes: no call could go through it either.
func (m *Model) CheckRows() error {
	hasRows, hasFaults := false, false
	for i, rows := range m.ZeroRows {
		hasRows, hasFaults = hasRows || rows != nil, hasFaults || m.HasFaults(i)
	}
	if !hasRows {
		return nil
	} else if hasFaults || m.HasOpening() {
		if err := m.checkByStates(); !errors.Is(err, process.ErrTooWide) {
			return err
		}
	}
	if !m.IsOpening() {
		return m.checkByElimination()
	}
	_, err := m.Whole(budget.New(context.Background(), budget.Limits{Memory: query.DefaultMemory}))
	if failure, is := errors.AsType[*model.Error](err); is && (failure.Code == model.TooLarge || m.IsEndless()) {
		return nil
	}
	return err
}

// CheckDraw is CheckRows for the model at other values. It also refuses one that allows other actions.
func (m *Model) CheckDraw(draw *model.Checked) error {
	hasRows, differs := slices.ContainsFunc(draw.ZeroRows, func(rows []int) bool { return rows != nil }), false
	for k, g := range draw.Groups {
		isSame := func(a, b quota.Uses) bool { return slices.EqualFunc(a, b, slices.Equal) }
		if !slices.Equal(g.Limits, m.Groups[k].Limits) || !slices.EqualFunc(g.Uses, m.Groups[k].Uses, isSame) {
			return &model.Error{Code: model.InvalidModel, Path: "parameters", Message: model.Label(g.Names[0]) + ": its limit or its uses depend on a parameter that is not known when it is shared out."}
		}
	}
	for i, table := range draw.Tables {
		if n := &m.Nodes[i]; n.Allowed != nil && &n.Allowed[0] != &draw.Nodes[i].Allowed[0] && !slices.Equal(n.Allowed, draw.Nodes[i].Allowed) {
			return &model.Error{Code: model.InvalidModel, Path: "parameters", Message: model.Label(n.Name) + ": what it allows depends on a parameter that is not known when it is taken."}
		} else if hasRows && !differs {
			isSame := n.Type != model.Chance || &table[0] == &m.Tables[i][0] || slices.EqualFunc(table, m.Tables[i], func(p, q float64) bool { return p == 0 || q > 0 })
			differs = !isSame || !slices.Equal(draw.ZeroRows[i], m.ZeroRows[i])
		}
	}
	if !differs {
		return nil
	}
	other, err := inEitherForm(draw, m.shapes, &built{})
	if err == nil && other.IsOpening() {
		err = other.CheckRows()
	}
	return err
}

// checkByStates builds the process of the nodes that such rows depend on.
func (m *Model) checkByStates() error {
	opening, err := m.opening()
	if err != nil {
		return err
	}
	p := &Process{Problem: &Problem{Model: cmp.Or(opening, m)}, places: map[factor.Var]int32{}}
	nodes, _, err := p.nodes(&evidence{}, Request{isCheck: true})
	if err != nil {
		return err
	}
	b := budget.New(context.Background(), budget.Limits{Memory: query.DefaultMemory}).Capped(checkWork)
	return p.explain(process.Lay(nodes, p.stepsShape(), nil).Build(b))
}

// checkByElimination clears most rows by one pass over what is possible. Each of the others takes an exact elimination.
func (m *Model) checkByElimination() error {
	nodes, owners := m.anyAction(), map[factor.Var]int{}
	var suspects []*factor.Table
	for i, rows := range m.ZeroRows {
		if rows == nil {
			continue
		}
		v := m.Var(i)
		if m.Nodes[i].Type != model.Chance {
			v = factor.Var{ID: m.ids + int32(len(owners)), Size: 1}
			nodes = append(nodes, diagram.Chance(factor.Filled(append(m.ParentsOf(i), v), 1)))
		}
		owners[v], suspects = i, append(suspects, &factor.Table{Scope: append(m.ParentsOf(i), v)})
	}
	d, b := diagram.New(nodes, nil).Valuing(suspects), budget.Unmetered().Capped(checkWork)
	for n, possible := range support.Rows(d, func(v factor.Var) bool { _, is := owners[v]; return is }) {
		rows := slices.DeleteFunc(slices.Clone(m.ZeroRows[owners[n.Var]]), func(row int) bool { return !possible[row] })
		if len(rows) == 0 {
			continue
		}
		occurs, decided := anyOccurs(d, n, rows, b)
		if !decided {
			return m.UndecidedZeroRowError(owners[n.Var], rows[0])
		}
		if !occurs {
			continue
		}
		for len(rows) > 1 {
			half := len(rows) / 2
			if occurs, _ := anyOccurs(d, n, rows[:half], b.Unstoppable()); occurs {
				rows = rows[:half]
			} else {
				rows = rows[half:]
			}
		}
		return m.ZeroRowError(owners[n.Var], rows[0], nil)
	}
	return nil
}

// anyAction lists the nodes, with each decision as one that is positive at every allowed action.
func (m *Model) anyAction() []diagram.Node {
	nodes := slices.Clone(m.Drawn.Nodes)
	for i, n := range nodes {
		if allowed := m.allowed[n.Var]; allowed != nil {
			nodes[i] = diagram.Chance(allowed)
		} else if n.IsDecision() {
			nodes[i] = diagram.Uniform(n.Var)
		}
	}
	return nodes
}

// anyOccurs reports whether one of some rows of a node can occur, unless that does not fit the budget.
func anyOccurs(d *diagram.Diagram, n *diagram.Node, rows []int, b *budget.Budget) (occurs, decided bool) {
	wanted := factor.Filled(n.Parents, 0)
	for _, row := range rows {
		wanted.Values[row] = 1
	}
	tables := []*factor.Table{wanted}
	for _, t := range d.Valuing(tables).Tables() {
		// A parent that changes only the odds does not widen the elimination.
		tables = append(tables, factor.Trim(factor.Map(t, math.Ceil), 1))
	}
	if !b.Spend(int64(len(d.Nodes) + 5000*len(tables))) {
		return false, false
	}
	const mostCells = 1 << 22
	tree, fits := posterior.New(tables, mostCells, b)
	return fits && !math.IsInf(tree.Collect(b), -1), fits
}
