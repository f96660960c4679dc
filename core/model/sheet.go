package model

import (
	"cmp"
	"math"
	"slices"
	"strconv"
)

// A sheet is one table of a node as it was written: its own, or that of its first step.
type sheet struct {
	// Checked is the written model, with its names resolved.
	*Checked
	node    int
	isFirst bool
	parents []int

	table       []float64
	expressions []Expression
	allowed     []bool
	gate        *Gate
	sparse      *Sparse

	// source is the table as the user wrote it, for the path in an error. Nil stands for the flat form.
	source any
	// programs are the expressions, parsed.
	programs []program
	usesStep bool
	// copies are the nodes of the unrolled model that take this table, from the step firstStep on.
	copies    []int
	firstStep int
	// values and step are those that the expressions were last computed at.
	values     []float64
	step       int
	isComputed bool
}

func (c *Checked) sheet(i int, isFirst bool) *sheet {
	n := &c.Nodes[i]
	s := &sheet{Checked: c, node: i, isFirst: isFirst}
	if !isFirst {
		s.parents, s.table, s.expressions, s.allowed, s.gate, s.sparse = c.Parents[i], n.Table, n.Expressions, n.Allowed, n.Gate, n.Sparse
	} else if s.parents = c.firstParents(i); n.First != nil {
		s.table, s.expressions, s.allowed = n.First.Table, n.First.Expressions, n.First.Allowed
	}
	return s
}

// eachSheet visits every table, and stops at an error. The sheet lasts for its visit.
func (c *Checked) eachSheet(visit func(*sheet) *Error) (err *Error) {
	s := new(sheet)
	for i := 0; err == nil && i < len(c.Nodes); i++ {
		n := &c.Nodes[i]
		*s = sheet{Checked: c, node: i, parents: c.Parents[i], table: n.Table, expressions: n.Expressions, allowed: n.Allowed, gate: n.Gate, sparse: n.Sparse}
		if err = visit(s); err == nil && n.First != nil && !n.First.Absent {
			err = visit(c.sheet(i, true))
		}
	}
	return err
}

// field names where the sheet stands in its node.
func (s *sheet) field() string {
	switch {
	case s.isFirst:
		return "first"
	case s.gate != nil:
		return string(s.gate.Kind)
	case s.Nodes[s.node].Type == Decision:
		return "allowed"
	}
	return "table"
}

// axes are the dimensions of the table: its parents, then the node unless it is a utility.
func (s *sheet) axes() []Variable {
	n, axes := &s.Nodes[s.node], make([]Variable, 0, len(s.parents)+1)
	for k, p := range s.parents {
		if axes = append(axes, s.variable(p)); k < len(n.Previous) && !s.isFirst {
			axes[k].Name = "previous " + axes[k].Name
		}
	}
	if n.Type != Utility {
		axes = append(axes, s.variable(s.node))
	}
	return axes
}

// size is the number of entries that the sheet needs, or just past MaxCells.
func (s *sheet) size() int {
	if s.gate != nil {
		size := 0
		for part := -1; part < len(s.parents) && s.gate.Kind != AtLeast; part++ {
			size = min(size+s.partCells(part), MaxCells+1)
		}
		return max(size, 1)
	}
	size := max(len(s.Nodes[s.node].States), 1)
	for _, p := range s.parents {
		size = Times(size, len(s.Nodes[p].States))
	}
	return size
}

// repeats is at least the number of nodes that take the table.
func (s *sheet) repeats() int {
	if s.Nodes[s.node].Repeats && !s.isFirst {
		return s.span
	}
	return 1
}

// DiscountOf is the factor by which the utility of a written node shrinks at each step.
func (m *Model) DiscountOf(n *Node) float64 {
	discount := m.Discount
	if n.Criterion != "" {
		discount = cmp.Or(m.Criteria[m.Criterion(n.Criterion)].Discount, discount)
	}
	if discount != nil && n.Type == Utility && n.Repeats {
		return *discount
	}
	return 1
}

// discount is the factor by which the table shrinks at each step. An opening leaves that to its reader.
func (s *sheet) discount() float64 {
	if !s.isWhole {
		return 1
	}
	return s.DiscountOf(&s.Nodes[s.node])
}

// parse reads the expressions. The result is the room that computing them and discounting takes, over all steps.
func (s *sheet) parse() (room int, err *Error) {
	s.programs = make([]program, len(s.expressions))
	for k, e := range s.expressions {
		if e.At < 0 || e.At >= len(s.table) {
			return 0, s.invalid(s.node, "."+s.field(), "the expression "+Quote(e.Text)+" stands for no entry of the table", "")
		}
		p, flaw := s.Checked.parse(e.Text, s.Nodes[s.node].Repeats)
		if flaw != nil {
			err = s.cellError(e.At, "the entry"+s.given(e.At)+" "+flaw.problem, flaw.advice)
			err.Code = flaw.code
			return 0, err
		}
		s.programs[k], s.usesStep, room = p, s.usesStep || p.uses(opStep), room+len(p)
	}
	if !s.usesStep && s.discount() == 1 {
		return 0, nil
	}
	return Times(s.repeats(), room+len(s.table)), nil
}

// compute fills in the expressions, in a copy of the table.
func (s *sheet) compute(values []float64, step int) {
	s.table, s.isComputed, s.values, s.step = slices.Clone(s.table), true, values, step
	for k, e := range s.expressions {
		x := s.programs[k].run(values, step)
		// What is left of a row, as in 1 − 0.9 − 0.1, may be rounding.
		if s.Nodes[s.node].Type == Chance && x < 0 && x > -noiseSlack {
			x = 0
		}
		s.table[e.At] = x
	}
}

// circumstances names the step and the parameters that some cells were computed at.
func (s *sheet) circumstances(from, to int) string {
	var used []string
	for k, p := range s.programs {
		for _, op := range p {
			if at := s.expressions[k].At; at < from || at >= to || len(used) > longestList {
				break
			}
			text := ""
			switch op.code {
			case opStep:
				text = "t = " + strconv.Itoa(s.step)
			case opParameter:
				text = Label(s.Parameters[op.parameter].Name) + " = " + rounded(s.values[op.parameter])
			}
			if text != "" && !slices.Contains(used, text) {
				used = append(used, text)
			}
		}
	}
	if used == nil {
		return ""
	}
	return ", where " + joinSome(len(used), ", ", func(k int) string { return used[k] })
}

// given describes the parents' states at a cell.
func (s *sheet) given(cell int) string {
	if s.gate != nil {
		given, _ := s.gatePart(cell)
		return given
	}
	return given(s.axes()[:len(s.parents)], s.position(cell)/max(len(s.Nodes[s.node].States), 1))
}

func (s *sheet) rowError(cell int, problem, advice string) *Error {
	width := len(s.Nodes[s.node].States)
	if s.sparse != nil {
		width = int(s.sparse.Starts[s.sparse.rowOf(cell)+1]) - cell
	}
	return s.errorIn(cell, width, len(s.parents), problem, advice)
}

func (s *sheet) cellError(cell int, problem, advice string) *Error {
	return s.errorIn(cell, 1, len(s.axes()), problem, advice)
}

// errorIn reports a problem with some cells, which lie below the given number of axes.
func (s *sheet) errorIn(cell, cells, depth int, problem, advice string) *Error {
	path := "." + s.field()
	if s.isComputed {
		problem += s.circumstances(cell, cell+cells)
	}
	if s.gate != nil {
		_, part := s.gatePart(cell)
		path += part
	} else if !s.isComputed {
		// A computed table no longer knows the form that it was written in.
		path += s.path(s.position(cell), depth)
	}
	return s.invalid(s.node, path, problem, advice)
}

// path follows the source towards a cell, through the given number of axes.
func (s *sheet) path(cell, depth int) (path string) {
	axes, v := s.axes(), s.source
	for k, state := range statesOf(axes, cell)[:depth] {
		if object, keyed := v.(map[string]any); keyed {
			key := axes[k].States[state]
			path, v = path+keyStep(key), object[key]
		} else if list, _ := v.([]any); isNested(list) {
			path, v = path+indexStep(state), list[state]
		} else {
			return path + indexStep(cell%combinations(axes[k:]))
		}
	}
	return path
}

// A tally is what the tables so far have used of the limits.
type tally struct {
	// reach is the sum of each utility's largest magnitude, and links the size of the gates' chains. In sharedLinks a table counts for each link that has it.
	reach              float64
	links, sharedLinks int
}

// fill checks a sheet and gives its numbers to its copies in c. They share them, unless they differ by step.
func (c *Checked) fill(s sheet, t *tally) (err *Error) {
	n, largest, discount := &s.Nodes[s.node], 0.0, s.discount()
	var table, written []float64
	var zeroRows []int
	for k, i := range s.copies {
		step := s.firstStep + k
		if k == 0 || s.usesStep {
			if s.expressions != nil {
				s.compute(c.Values, step)
			}
			switch table = s.table; {
			case n.Type == Decision:
				err = s.checkAllowed()
			case n.Type == Utility:
				largest, err = s.utilities(t.reach)
			case s.gate != nil && (s.gate.Kind == NoisyOr || s.gate.Kind == AtLeast):
				err = s.gateNumbers()
			default:
				table, zeroRows, err = s.probabilities()
			}
			if written = s.table; s.sparse != nil && s.isWhole && err == nil {
				table, written = s.sparse.denseBoth(table, written, len(n.States))
			}
		} else if t.reach+largest > MaxUtility {
			_, err = s.utilities(t.reach)
		}
		if err != nil {
			return err
		}
		if t.reach += largest; s.gate != nil {
			if err := s.countLinks(t); err != nil {
				return err
			}
		}
		c.Tables[i], c.ZeroRows[i] = table, zeroRows
		if c.Model == c.Written {
			continue
		}
		own := &c.Nodes[i]
		if own.Table, own.Allowed, own.Gate = written, s.allowed, s.gate; !s.isWhole {
			own.Sparse = s.sparse
		}
		if factor := math.Pow(discount, float64(step)); factor != 1 {
			own.Table = make([]float64, len(table))
			for at, u := range table {
				own.Table[at] = factor * u
			}
			c.Tables[i] = own.Table
		}
	}
	// The steps that an opening leaves out count too.
	if n.Repeats && !s.isFirst {
		t.reach += largest * float64(min(s.Steps, MaxSteps)-s.span)
	}
	if t.reach > MaxUtility {
		_, err = s.utilities(t.reach)
	}
	return err
}

// computeTables fills in those that have expressions.
func (c *Checked) computeTables() (err *Error) {
	t := c.constants
	for k := 0; err == nil && k < len(c.computed); k++ {
		err = c.fill(*c.computed[k], &t)
	}
	if err == nil {
		err = c.computeWeights(t.reach)
	}
	return err
}
