package model

import (
	"maps"
	"slices"
)

// UndecidedZeroRowError reports one of ZeroRows that could not be shown never to occur.
func (c *Checked) UndecidedZeroRowError(node, row int) *Error {
	if c.formulaOf(node) != nil {
		err := c.ZeroRowError(node, row, nil)
		err.Message += " The model is too wide to show that this case cannot occur."
		return err
	}
	problem := "the probabilities" + c.zeroRow(node, row) + " are all zero, and the model is too wide to show that this case cannot occur"
	return c.invalid(node, c.tablePath(node), problem, " Fill the row in with probabilities that sum to 1. If it cannot occur, any will do.")
}

// ZeroRowError reports that one of ZeroRows can occur. The witness has the states of any nodes in a run that comes to it.
func (c *Checked) ZeroRowError(node, row int, witness map[int]int) *Error {
	f := c.formulaOf(node)
	if f == nil {
		problem := "the probabilities" + c.zeroRow(node, row) + " are all zero, but that case can occur"
		return c.invalid(node, c.tablePath(node), problem, " Give it probabilities that sum to 1.")
	}
	t, err := f.at(c.setting(int(c.Origin(node).Step)))
	if err != nil {
		return err
	}
	states := map[int]int{}
	maps.Copy(states, witness)
	named := c.traceBack(node, row, states)
	slices.Sort(named)
	named = slices.Compact(named)
	return t.fault(row, " for "+joinSome(len(named), ", ", func(k int) string {
		p, own := named[k], c.Origin(named[k])
		n := &c.Written.Nodes[own.Node]
		return Label(c.reference(n.Name, n.Repeats && own.Step < c.Origin(node).Step)) + " = " + Label(n.States[states[p]])
	}))
}

// traceBack lists the named nodes behind a row, and adds their states to those that are known.
func (c *Checked) traceBack(node, row int, states map[int]int) (named []int) {
	rowOf := func(node, row int) []int { return statesOf(c.sheet(node, false).axes()[:len(c.Parents[node])], row) }
	for k, state := range rowOf(node, row) {
		states[c.Parents[node][k]] = state
	}
	for _, p := range c.Parents[node] {
		if !c.Nodes[p].isHidden {
			named = append(named, p)
			continue
		}
		best, most := 0, -1
		for row, state := range c.Written.Nodes[c.Origin(p).Node].Sparse.Rows {
			if int(state) != states[p] {
				continue
			}
			agreeing := 0
			for k, own := range rowOf(p, row) {
				if known, isKnown := states[c.Parents[p][k]]; isKnown && known == own {
					agreeing++
				}
			}
			if agreeing > most {
				best, most = row, agreeing
			}
		}
		named = append(named, c.traceBack(p, best, states)...)
	}
	return named
}

// HasFormula reports whether the i-th node's table comes from one.
func (c *Checked) HasFormula(i int) bool { return c.formulaOf(i) != nil || c.Nodes[i].IsAuxiliary() }

// HasFaults reports whether the i-th node's formula fails in some row.
func (c *Checked) HasFaults(i int) bool { return c.ZeroRows[i] != nil && c.formulaOf(i) != nil }

func (c *Checked) formulaOf(i int) *formula {
	origin := c.Origin(i)
	if n := &c.Written.Nodes[origin.Node]; origin.Step > 0 || n.First == nil {
		return n.formula
	}
	return c.Written.Nodes[origin.Node].First.formula
}

func (c *Checked) zeroRow(node, row int) string {
	return given(c.sheet(node, false).axes()[:len(c.Parents[node])], row)
}

func (c *Checked) tablePath(node int) string {
	if origin := c.Origin(node); origin.Step == 0 && c.Written.Nodes[origin.Node].First != nil {
		return ".first"
	}
	return ".table"
}
