package model

import (
	"cmp"
	"math"
	"slices"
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
	formula     *formula

	// source is the table as the user wrote it, for the path in an error. Nil stands for the flat form.
	source any
	// terms are the expressions, parsed, or those of the formula.
	terms    []*term
	usesStep bool
	// copies are the nodes of the unrolled model that take this table, from the step firstStep on.
	copies    []int
	firstStep int
	// computedAt is the setting that the expressions were last computed in.
	computedAt *setting
}

func (c *Checked) sheet(i int, isFirst bool) *sheet { return new(c.sheetOf(i, isFirst)) }

func (c *Checked) sheetOf(i int, isFirst bool) sheet {
	n := &c.Nodes[i]
	s := sheet{Checked: c, node: i, isFirst: isFirst}
	if !isFirst {
		s.parents, s.table, s.expressions, s.allowed, s.gate, s.sparse, s.formula = c.Parents[i], n.Table, n.Expressions, n.Allowed, n.Gate, n.Sparse, n.formula
	} else if s.parents = c.firstParents(i); n.First != nil {
		s.table, s.expressions, s.allowed, s.formula = n.First.Table, n.First.Expressions, n.First.Allowed, n.First.formula
	}
	return s
}

// eachSheet visits every table, and stops at an error. The sheet lasts for its visit.
func (c *Checked) eachSheet(visit func(*sheet) *Error) (err *Error) {
	s := new(sheet)
	for i := 0; err == nil && i < len(c.Nodes); i++ {
		*s = c.sheetOf(i, false)
		if err = visit(s); err == nil && c.Nodes[i].First != nil && !c.Nodes[i].First.Absent {
			err = visit(c.sheet(i, true))
		}
	}
	return err
}

// writtenFormula is the sheet's formula as it was given, if it has one.
func (s *sheet) writtenFormula() *Formula {
	if s.isFirst {
		return s.Nodes[s.node].First.Formula
	}
	return s.Nodes[s.node].Formula
}

// isSparse reports whether an opening holds the table without its zeros.
func (s *sheet) isSparse() bool {
	return s.sparse != nil || s.formula != nil && s.formula.Distribution == "" && s.Nodes[s.node].Type == Chance
}

// isComputed reports whether the table may differ by the values of the parameters, or by step.
func (s *sheet) isComputed() bool {
	return s.expressions != nil || s.formula != nil && (s.formula.isVariable() || slices.ContainsFunc(s.formula.terms, (*term).usesStep))
}

// field names where the sheet stands in its node.
func (s *sheet) field() string {
	switch {
	case s.isFirst:
		return "first"
	case s.formula != nil:
		return s.formula.field(&s.Nodes[s.node])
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
	if s.form == opening {
		return 1
	}
	return s.DiscountOf(&s.Nodes[s.node])
}

// IsHalved reports whether a written node is a utility that counts half at the ends.
func (m *Model) IsHalved(n *Node) bool { return m.Correction == Half && n.Type == Utility && n.Repeats }

// factor is what the table counts at a step. The last step of an opening stands for that of the model.
func (s *sheet) factor(step int) float64 {
	factor := math.Pow(s.discount(), float64(step))
	if s.IsHalved(&s.Nodes[s.node]) && (step == 0 || step == s.span-1 && s.Steps != Forever) {
		factor /= 2
	}
	return factor
}

// parse reads the expressions. The result is the room that computing them and discounting takes, over all steps.
func (s *sheet) parse() (room int, err *Error) {
	s.terms = make([]*term, len(s.expressions))
	for k, e := range s.expressions {
		if e.At < 0 || e.At >= len(s.table) {
			return 0, s.invalid(s.node, "."+s.field(), "the expression "+Quote(e.Text)+" stands for no entry of the table", "")
		}
		t, flaw := s.Checked.parse(e.Text, &s.Nodes[s.node])
		if flaw != nil {
			err = s.cellError(e.At, "the entry"+s.given(e.At)+" "+flaw.problem, flaw.advice)
			err.Code = flaw.code
			return 0, err
		}
		s.terms[k], room = t, room+len(e.Text)/2
	}
	if room += len(s.table); s.formula != nil {
		if s.terms, room = s.formula.terms, s.size(); s.isSparse() && s.form == opening {
			room = cellsOf(s.formula.inputs)
		}
	}
	if s.usesStep = slices.ContainsFunc(s.terms, (*term).usesStep); !s.usesStep && s.discount() == 1 {
		return 0, nil
	}
	return Times(s.repeats(), room), nil
}

// compute fills in the expressions, in a copy of the table.
func (s *sheet) compute(at *setting) *Error {
	s.table, s.computedAt = slices.Clone(s.table), at
	lenient, isChance := *at, s.Nodes[s.node].Type == Chance
	lenient.isLenient = true
	for k, e := range s.expressions {
		x := s.terms[k].run(&lenient)
		if !isFinite(x) {
			if problem := faultIn(e.Text, s.terms[k].run(at)); problem != "" {
				return s.cellError(e.At, "the entry"+s.given(e.At)+" "+problem, "")
			}
		}
		// What is left of a row, as in 1 − 0.9 − 0.1, may be rounding.
		if isChance && x < 0 && x > -noiseSlack {
			x = 0
		}
		s.table[e.At] = x
	}
	last := -1
	for k, e := range s.expressions {
		if s.terms[k].op != opRest {
			continue
		}
		from, to := s.rowAround(e.At)
		if from == last {
			return s.rowError(from, "the row"+s.given(from)+` has "rest" twice`, " Keep one.")
		}
		rest := 1.0
		for _, p := range s.table[from:to] {
			rest -= p
		}
		if s.table[e.At], last = rest*truth(math.Abs(rest) > noiseSlack), from; rest < -noiseSlack {
			return s.rowError(from, "the probabilities"+s.given(from)+" sum to "+rounded(1-rest)+`, which leaves no "rest"`, "")
		}
	}
	return nil
}

// rowAround gives the entries of the row that has a cell.
func (s *sheet) rowAround(cell int) (from, to int) {
	if s.sparse != nil {
		row := s.sparse.rowOf(cell)
		return int(s.sparse.Starts[row]), int(s.sparse.Starts[row+1])
	}
	width := len(s.Nodes[s.node].States)
	return cell - cell%width, cell - cell%width + width
}

// jumps reports whether the table may stay the same over some range of its terms, and then change.
func (s *sheet) jumps() bool {
	return s.formula != nil && s.Nodes[s.node].Type != Utility && s.formula.Distribution == ""
}

// given describes the parents' states at a cell.
func (s *sheet) given(cell int) string {
	if s.isChain {
		given, _ := s.layout.cellAt(&s.Nodes[s.node], s.node, cell, false)
		return given
	} else if s.gate != nil {
		given, _ := s.gatePart(cell)
		return given
	}
	return given(s.axes()[:len(s.parents)], s.position(cell)/max(len(s.Nodes[s.node].States), 1))
}

func (s *sheet) rowError(cell int, problem, advice string) *Error {
	_, end := s.rowAround(cell)
	return s.errorIn(cell, end-cell, len(s.parents), problem, advice)
}

func (s *sheet) cellError(cell int, problem, advice string) *Error {
	return s.errorIn(cell, 1, len(s.axes()), problem, advice)
}

// errorIn reports a problem with some cells, which lie below the given number of axes.
func (s *sheet) errorIn(cell, cells, depth int, problem, advice string) *Error {
	path := "." + s.field()
	if s.formula != nil {
		return s.formula.failure(InvalidModel, "is too large: "+problem, advice)
	} else if s.computedAt != nil {
		var terms []*term
		for k, e := range s.expressions {
			if e.At >= cell && e.At < cell+cells {
				terms = append(terms, s.terms[k])
			}
		}
		problem += s.circumstances(s.computedAt, terms...)
	}
	if s.isChain {
		_, path = s.layout.cellAt(&s.Nodes[s.node], s.node, cell, depth == len(s.parents))
		return errorAt(InvalidModel, s.Nodes[s.node].Name, path, problem, advice)
	} else if s.gate != nil {
		_, part := s.gatePart(cell)
		path += part
	} else if s.computedAt == nil {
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
