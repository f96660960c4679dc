package model

import (
	"slices"

	"limid/internal/lean"
)

// Absent is the state of a node where it does not happen, unless it names one as its Otherwise.
const Absent = "absent"

// AbsentAmong is Absent, in as many brackets as tell it from some states.
func AbsentAmong(states []string) string {
	name := Absent
	for slices.Contains(states, name) {
		name = "(" + name + ")"
	}
	return name
}

// A condition says where a node of a plain model happens.
type condition struct {
	// otherwise is its state elsewhere. With isAbsent that is one more than it was written with.
	otherwise int
	isAbsent  bool
	// happens is over reads, the first slowest. It is nil where it differs by step.
	reads   []Variable
	happens []bool
	// added has the parents that only "when" has brought.
	added []string
}

// Elsewhere is the state that a node takes where it does not happen, or -1 for one that always does.
// It is for the nodes of a model that has been checked.
func (n *Node) Elsewhere() (state int, isAbsent bool) {
	if n.condition == nil {
		return -1, false
	}
	return n.condition.otherwise, n.condition.isAbsent
}

// Happens reports whether the i-th node may happen, given a state for each of its parents.
func (c *Checked) Happens(i int, states []int) bool {
	own, row := c.Nodes[i].condition, 0
	if own == nil || own.happens == nil {
		return true
	}
	for _, read := range own.reads {
		// Of a parent that is there for two steps, the condition reads the later.
		state := -1
		for k, p := range c.Parents[i] {
			if c.Written.Nodes[c.Origin(p).Node].Name == read.Name {
				state = states[k]
			}
		}
		if state < 0 {
			return true
		}
		row = row*len(read.States) + state
	}
	return own.happens[row]
}

// IsAsymmetric reports whether a model that has been checked is a tree, or has nodes that do not always happen.
func (m *Model) IsAsymmetric() bool { return m.isAsymmetric || m.IsTree() }

func (m *Model) hasConditions() bool {
	return slices.ContainsFunc(m.Nodes, func(n Node) bool { return n.When != "" || n.Otherwise != "" })
}

// plain is the model as a diagram in which every node has a state in every run. That is all that the other passes know.
func (m *Model) plain() (*Model, *Error) {
	switch {
	case m != nil && m.Tree != nil:
		return m.diagramOfTree()
	case m == nil || !m.hasConditions():
		return m, nil
	}
	c, err := resolve(m, 1, opening)
	if err != nil {
		return nil, err
	}
	e := expansion{written: c, Checked: new(*c)}
	e.Model = new(*c.Model)
	e.Written, e.Nodes, e.isAsymmetric, e.quantities = e.Model, slices.Clone(c.Nodes), true, map[int]*quantity{}
	e.addAbsentStates()
	for i := 0; err == nil && i < len(c.Nodes); i++ {
		err = e.expand(i)
	}
	return e.Model, err
}

// An expansion writes conditions into the states, the parents and the tables of a copy of a model.
type expansion struct {
	*Checked
	written *Checked
	cells   int
}

// addAbsentStates gives one to each node with a condition, and to its chance descendants, unless they have an "otherwise".
func (e *expansion) addAbsentStates() {
	children := make([][]int, len(e.Nodes))
	var absent []int
	for i := range e.Nodes {
		for _, p := range e.Parents[i] {
			if e.Nodes[i].Type == Chance {
				children[p] = append(children[p], i)
			}
		}
		if e.Nodes[i].When != "" && e.Nodes[i].Type != Utility {
			absent = append(absent, i)
		}
	}
	for k := 0; k < len(absent); k++ {
		n := &e.Nodes[absent[k]]
		if n.Otherwise != "" || n.condition != nil {
			continue
		}
		n.condition = &condition{otherwise: len(n.States), isAbsent: true}
		n.States, n.Range, absent = append(slices.Clip(n.States), AbsentAmong(n.States)), nil, append(absent, children[absent[k]]...)
	}
}

// canBeAbsent reports whether a node has gained that state.
func (e *expansion) canBeAbsent(i int) bool {
	return len(e.Nodes[i].States) > len(e.written.Nodes[i].States)
}

func (e *expansion) lacksAtFirst(in input) bool {
	return in.isPrevious || e.Nodes[in.node].startsLate()
}

// parseCondition reads a node's "when". The formula lists the nodes that it names.
func (e *expansion) parseCondition(i int) (*formula, *Error) {
	n := &e.Nodes[i]
	f := &formula{Checked: e.Checked, Formula: &Formula{Text: n.When}, node: i, isCondition: true}
	if n.When == "" {
		return f, nil
	}
	t, flaw := parser{Checked: e.Checked, text: n.When, repeats: n.Repeats, formula: f}.whole()
	if flaw != nil {
		return nil, f.failure(flaw.code, flaw.problem, flaw.advice)
	}
	if f.terms, f.inputs = []*term{t}, f.listed; f.isVariable() || t.usesStep() {
		return nil, f.failure(InvalidModel, "depends on a parameter or on the step t", " Work that out in a node with a formula, and name that node here.")
	}
	return f, nil
}

func (e *expansion) expand(i int) *Error {
	n, was := &e.Nodes[i], &e.written.Nodes[i]
	n.forbids = was.Allowed != nil || was.Formula != nil || was.First != nil && !was.First.Absent
	hasAbsentParent := slices.ContainsFunc(e.Parents[i], e.canBeAbsent)
	otherwise := slices.Index(n.States, n.Otherwise)
	switch isConditional := n.When != "" || hasAbsentParent && n.Type != Decision; {
	case n.Otherwise != "" && n.Type == Utility:
		return e.invalid(i, ".otherwise", "a utility is 0 where it does not happen", ` Remove "otherwise".`)
	case n.Otherwise != "" && !isConditional:
		return e.invalid(i, ".otherwise", `the node has "otherwise", but it always happens`, ` Add "when", or remove it.`)
	case n.Otherwise != "" && otherwise < 0:
		return e.invalid(i, ".otherwise", Quote(n.Otherwise)+" is none of the node's states", Offer(n.Otherwise, n.States))
	case !isConditional && (!hasAbsentParent || !n.forbids):
		return nil
	case n.Gate != nil || n.Sparse != nil || n.Formula != nil && n.Formula.Distribution != "":
		return e.invalid(i, "", "a node with a gate or a distribution must always happen, and so must its parents",
			` Give such a parent an "otherwise". Put "when" on a child that copies this node.`)
	case len(n.Uses) > 0 && n.When != "":
		return e.invalid(i, ".when", `a decision that uses resources cannot have "when"`, ` Use "allowed".`)
	case n.Otherwise != "":
		n.condition = &condition{otherwise: otherwise}
	case n.Type == Utility:
		n.condition = &condition{}
	}
	when, err := e.parseCondition(i)
	if err != nil {
		return err
	}
	own := e.asInputs(e.Parents[i], len(was.Previous))
	all := slices.Clone(own)
	for _, in := range when.listed {
		if name := e.Nodes[in.node].Name; slices.Contains(all, in) {
			continue
		} else if in.isPrevious {
			all, n.Previous = lean.Insert(all, len(n.Previous), in), append(slices.Clip(n.Previous), name)
		} else {
			all, n.Parents, n.condition.added = append(all, in), append(slices.Clip(n.Parents), name), append(n.condition.added, name)
		}
	}
	main, err := e.rewrite(e.written.sheet(i, false), when, own, all)
	if err != nil {
		return err
	}
	n.Table, n.Expressions, n.Allowed, n.Formula = main.Table, main.Expressions, main.Allowed, main.Formula
	if first := slices.DeleteFunc(slices.Clone(all), e.lacksAtFirst); n.Repeats && !n.startsLate() && (n.First != nil || len(first) < len(all)) {
		n.First, err = e.rewrite(e.written.sheet(i, n.First != nil), when, slices.DeleteFunc(slices.Clone(own), e.lacksAtFirst), first)
	}
	if err == nil && n.condition != nil {
		err = e.noteWhere(i, when, own, all)
	}
	n.When, n.Otherwise = "", ""
	return err
}

// noteWhere keeps in a node's condition where it happens, so that policies can leave out the rows that cannot occur.
func (e *expansion) noteWhere(i int, when *formula, own, all []input) *Error {
	const mostRows = 1 << 12
	reads := slices.DeleteFunc(slices.Clone(all), func(in input) bool {
		return !slices.Contains(when.listed, in) && (e.Nodes[i].Type == Decision || !e.canBeAbsent(in.node))
	})
	if cellsOf(reads) > mostRows || slices.ContainsFunc(reads, e.lacksAtFirst) {
		return nil
	}
	c := e.Nodes[i].condition
	for _, in := range reads {
		c.reads = append(c.reads, e.variable(in.node))
	}
	return e.eachCase(when, own, reads, func(_ int, happens bool) { c.happens = append(c.happens, happens) })
}

// eachCase visits the rows of all a node's inputs. It gives the row of its own, as they were written, or -1 where one is absent.
func (e *expansion) eachCase(when *formula, own, all []input, visit func(row int, happens bool)) *Error {
	states, at := make([]int, len(all)), &setting{parents: make([]float64, len(when.listed))}
	for range cellsOf(all) {
		row := 0
		for _, in := range own {
			if k, size := slices.Index(all, in), len(e.written.Nodes[in.node].States); k >= 0 && states[k] == size {
				row = -1
				break
			} else if k >= 0 {
				row = row*size + states[k]
			}
		}
		for k, in := range when.listed {
			// What step 0 lacks equals no state.
			if at.parents[k] = e.valueOfState(AbsentAmong(e.written.Nodes[in.node].States)); slices.Contains(all, in) {
				at.parents[k] = in.values[states[slices.Index(all, in)]]
			}
		}
		happens := row >= 0 || e.Nodes[when.node].Type == Decision
		if happens && when.terms != nil {
			x := when.terms[0].asNumber(when.terms[0].run(at))
			if happens = x != 0; x != x {
				return when.failure(InvalidModel, faultIn(when.Text, x), " Where a node may be absent, test for that first, as in Size != 'absent' and Size > 3.")
			}
		}
		visit(row, happens)
		for k := len(all) - 1; k >= 0; k-- {
			if states[k] = (states[k] + 1) % len(all[k].values); states[k] > 0 {
				break
			}
		}
	}
	return nil
}

// rewrite is a table or a formula over a node's own inputs, as one over all.
func (e *expansion) rewrite(s *sheet, when *formula, own, all []input) (*First, *Error) {
	n := &e.Nodes[s.node]
	if f := s.writtenFormula(); f != nil {
		if !lean.Covers(all, when.listed) {
			return nil, when.failure(InvalidModel, "names a node that step 0 lacks", ` Give "first" as a table.`)
		}
		return &First{Formula: &Formula{Text: f.Text, guard: e.guardOf(s, own)}}, nil
	}
	if err := s.checkSize(); err != nil {
		return nil, err
	}
	was, width := max(len(s.Nodes[s.node].States), 1), max(len(n.States), 1)
	cells := Times(cellsOf(all), width)
	if e.cells += cells; e.cells > MaxFormulaRows {
		return nil, errorAt(TooLarge, n.Name, nodePath(s.node, ""), "with the cases in which nodes do not happen, the tables have more than "+count(MaxFormulaRows, "cell")+", which is the limit", " Give nodes fewer parents.")
	}
	texts := map[int]string{}
	for _, x := range s.expressions {
		texts[x.At] = x.Text
	}
	table, at := &First{}, 0
	if n.Type == Decision {
		table.Allowed = make([]bool, cells)
	} else {
		table.Table = make([]float64, cells)
	}
	return table, e.eachCase(when, own, all, func(row int, happens bool) {
		switch {
		case !happens && n.Type == Decision:
			table.Allowed[at+n.condition.otherwise] = true
		case !happens && n.Type == Chance:
			table.Table[at+n.condition.otherwise] = 1
		}
		for k := 0; happens && k < was; k++ {
			if n.Type == Decision {
				table.Allowed[at+k] = row < 0 || s.allowed == nil || s.allowed[row*was+k]
				continue
			}
			table.Table[at+k] = s.table[row*was+k]
			if text, is := texts[row*was+k]; is {
				table.Expressions = append(table.Expressions, Expression{at + k, text})
			}
		}
		at += width
	})
}
