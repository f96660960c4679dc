package model

import (
	"math"
	"slices"
	"strconv"

	"limid/internal/lean"
)

// Lowering gives each part of a formula that takes few values a hidden node of its own, so that no table is over all the parents
// at once. "Stock + Order" is then one node, which the next stock, the cost and the allowed orders all read. A utility that is a
// sum becomes several. No hidden chance node depends on a parameter or the step, so the graph is the same at any values.

// A form is what a model is checked for.
type form byte

const (
	// opening writes out a few steps, and holds a certain node as a state for each row.
	opening form = iota
	// whole writes out all steps, and every table in full.
	whole
	// flat is whole, with no hidden node where a table fits without.
	flat
)

// unlowered is the size up to which a formula's table is over its parents as they are.
var unlowered = [...]int{opening: 1 << 10, whole: 1 << 14, flat: 1 << 22}

const (
	// MaxFormulaRows is the most rows of one table that a formula is worked out for, and MaxFormulaCells the most of all.
	MaxFormulaRows, MaxFormulaCells = 1 << 24, 1 << 27
	// mostValues is the most that a part may take.
	mostValues = 1 << 16
)

type lowering struct {
	*Checked
	// reads has the input for each index of a term, while that is being lowered.
	reads   []input
	indices map[input]int32
	// parts has those that were tried, by their terms. It has nil for one whose values are too many.
	parts map[string]*quantity
	// repeats is that of the node in hand.
	repeats bool
	work    int
}

// IsHidden reports whether a node stands for a part of another's formula. No result speaks of it.
func (n *Node) IsHidden() bool { return n.isHidden }

// lower parses the formulas, and gives the written model their hidden nodes after its own.
func (c *Checked) lower() *Error {
	var formulas []*formula
	err := c.eachSheet(func(s *sheet) *Error {
		if s.writtenFormula() == nil {
			return nil
		}
		f, err := c.parseFormula(s.node, s.isFirst, s.parents)
		formulas = append(formulas, f)
		return err
	})
	if err != nil || formulas == nil {
		return err
	}
	for _, f := range formulas {
		entries := f.entries(f.inputs)
		if c.isWide = c.isWide || entries > unlowered[flat]; entries > MaxFormulaRows {
			c.unloweredEntries = math.Inf(1)
		}
		c.unloweredEntries += float64(entries)
	}
	if c.form == opening && !c.HasOpening() {
		c.form = whole
	}
	c.Model = new(*c.Model)
	c.Written, c.Nodes = c.Model, slices.Clone(c.Nodes)
	l := lowering{Checked: c, indices: map[input]int32{}, parts: map[string]*quantity{}}
	l.rank()
	for _, f := range formulas {
		if err := l.add(f); err != nil {
			return err
		}
	}
	return c.checkCellCount()
}

// rank puts first what comes once, then the decisions and what they see. In a sum, those are added up before chance takes its turn.
func (l *lowering) rank() {
	for i, q := range l.quantities {
		if q.rank = i; q.repeats || l.Steps == 0 {
			q.rank += 2 * MaxNodes
		}
	}
	for i := range l.Nodes {
		for _, seen := range append(slices.Clip(l.Parents[i]), i) {
			if q := l.quantities[seen]; l.Nodes[i].Type == Decision && q != nil && q.rank >= 2*MaxNodes {
				q.rank -= MaxNodes
			}
		}
	}
}

// entries is the size of the formula's table over some inputs, written in full.
func (f *formula) entries(inputs []input) int {
	if n := &f.Nodes[f.node]; n.Type == Chance {
		return Times(cellsOf(inputs), len(n.States))
	}
	return cellsOf(inputs)
}

// add lowers one formula, and gives it to its node.
func (l *lowering) add(f *formula) *Error {
	n := &l.Nodes[f.node]
	if l.repeats = n.Repeats; n.Type == Chance {
		l.quantityOf(f.node)
	}
	terms := make([]*term, len(f.terms))
	for k, t := range f.terms {
		terms[k] = t.reading(func(k int32) int32 { return l.index(f.listed[k]) })
	}
	pieces := []*formula{l.over(f, terms)}
	if isLarge := f.entries(f.listed) > unlowered[l.form]; isLarge && n.Type == Utility && !f.isFirst {
		pieces = l.split(f, terms[0])
	} else if isLarge {
		pieces[0] = l.narrowed(f, terms)
	}
	for k, piece := range pieces {
		rows := cellsOf(piece.inputs)
		if n.Type == Decision {
			rows = max(rows, cellsOf(f.listed)/4)
		} else if f.Distribution != "" {
			rows = Times(piece.entries(piece.inputs), 4)
		}
		if l.work += rows; rows > MaxFormulaRows || l.work > MaxFormulaCells {
			return f.failure(TooLarge, "has too many cases to work through: "+shape(l.sheet(f.node, f.isFirst).axes()), " Use fewer states, or work it out in several nodes.")
		}
		l.attach(piece, k > 0)
	}
	return nil
}

func (l *lowering) index(in input) int32 {
	if _, met := l.indices[in]; !met {
		l.indices[in], l.reads = int32(len(l.reads)), append(l.reads, in)
	}
	return l.indices[in]
}

// inputsOf lists what some terms read. Those of the step before come first.
func (l *lowering) inputsOf(terms ...*term) []input {
	var lists [2][]input
	for _, t := range terms {
		t.has(func(t *term) bool {
			if t.op == opParent {
				if in, k := l.reads[t.index], int(truth(!l.reads[t.index].isPrevious)); !slices.Contains(lists[k], in) {
					lists[k] = append(lists[k], in)
				}
			}
			return false
		})
	}
	return append(lists[0], lists[1]...)
}

// over is a formula with other terms. A chance node keeps the parents that it does not read, since a path through it gives recall.
func (l *lowering) over(f *formula, terms []*term) *formula {
	piece := *f
	piece.inputs, piece.terms = l.inputsOf(terms...), nil
	for k, in := range f.listed {
		isRead := func(t *term) bool { return t.has(func(t *term) bool { return t.op == opParent && int(t.index) == k }) }
		if l.Nodes[f.node].Type == Chance && !slices.ContainsFunc(f.terms, isRead) {
			piece.inputs = lean.Insert(piece.inputs, len(piece.inputs)*int(truth(!in.isPrevious)), in)
		}
	}
	if len(piece.inputs) == len(f.listed) && lean.Covers(f.listed, piece.inputs) {
		piece.inputs = f.listed
	}
	for _, t := range terms {
		piece.terms = append(piece.terms, l.local(t, piece.inputs))
	}
	return &piece
}

func (l *lowering) local(t *term, inputs []input) *term {
	return t.reading(func(k int32) int32 { return int32(slices.Index(inputs, l.reads[k])) })
}

// narrowed is a formula over its parts, if that is the smaller. Written in full, a part takes an entry for each of its values.
func (l *lowering) narrowed(f *formula, terms []*term) *formula {
	narrow := slices.Clone(terms)
	for k, t := range terms {
		narrow[k] = l.narrow(t)
	}
	plain, lowered := l.over(f, terms), l.over(f, narrow)
	size := f.entries(lowered.inputs)
	if l.form != opening && l.Nodes[f.node].Type != Decision {
		size += newEntries(lowered.inputs)
	}
	if size > f.entries(plain.inputs) {
		return plain
	}
	return lowered
}

func newEntries(inputs []input) (entries int) {
	for _, in := range inputs {
		if in.node < 0 {
			entries = min(entries+Times(len(in.codes), len(in.values))+newEntries(in.inputs), MaxCells)
		}
	}
	return entries
}

// split gives a utility one formula for each of its addends, but joins those that another's inputs cover.
func (l *lowering) split(f *formula, t *term) (pieces []*formula) {
	type group struct {
		sum    *term
		inputs []input
	}
	var addends, groups []group
	for _, a := range t.addends(nil, false, true) {
		addends = append(addends, group{a.signed(), l.inputsOf(l.narrow(a.signed()))})
	}
	lean.Sort(addends, func(a, b group) int { return len(b.inputs) - len(a.inputs) })
	for _, a := range addends {
		if k := slices.IndexFunc(groups, func(g group) bool { return lean.Covers(g.inputs, a.inputs) }); k >= 0 {
			groups[k].sum = addend{term: a.sum}.after(groups[k].sum)
		} else {
			groups = append(groups, a)
		}
	}
	for _, g := range groups {
		pieces = append(pieces, l.narrowed(f, []*term{g.sum}))
	}
	return pieces
}

// attach makes a formula that of its node, or of a hidden utility beside it.
func (l *lowering) attach(f *formula, isBeside bool) {
	i, owner := f.node, l.Nodes[f.node]
	if owner.Type != Decision {
		for _, in := range f.inputs {
			l.place(in.quantity, &owner)
		}
	}
	if isBeside {
		i = l.hide(Node{Type: Utility, Criterion: owner.Criterion, Repeats: owner.Repeats}, &owner)
		if owner.First != nil {
			l.Nodes[i].First = &First{Absent: true}
		}
	}
	n := &l.Nodes[i]
	if n.First != nil && n.First.parents == nil {
		n.First = new(*n.First)
		n.First.parents = append([]int{}, l.firstParents(i)...)
	}
	switch {
	case f.isFirst && n.Type != Decision:
		n.First.formula, n.First.parents = f, nodesOf(f.inputs)
	case f.isFirst:
		n.First.formula = f
	case n.Type != Decision:
		l.link(i, f.inputs)
		fallthrough
	default:
		n.formula = f
	}
}

func nodesOf(inputs []input) []int {
	nodes := make([]int, len(inputs))
	for k, in := range inputs {
		nodes[k] = in.node
	}
	return nodes
}

// place gives a part its hidden node, unless it has one.
func (l *lowering) place(q *quantity, owner *Node) {
	if q.node >= 0 {
		return
	}
	n := Node{Type: Chance, Repeats: q.repeats, States: make([]string, len(q.values))}
	for _, in := range q.inputs {
		if l.place(in.quantity, owner); q.repeats && (in.isPrevious || l.Nodes[in.node].startsLate()) {
			n.First = &First{Absent: true}
		}
	}
	for k := range n.States {
		n.States[k] = "v" + strconv.Itoa(k)
	}
	n.Table, n.Sparse = certainly(q.codes, len(q.values))
	q.node = l.hide(n, owner)
	l.link(q.node, q.inputs)
}

func (l *lowering) hide(n Node, owner *Node) int {
	n.Name, n.isHidden = owner.Name+"_part"+strconv.Itoa(len(l.Nodes)-len(l.Source.Nodes)+1), true
	for _, taken := l.Index[n.Name]; taken; _, taken = l.Index[n.Name] {
		n.Name += "_"
	}
	l.Nodes, l.Parents = append(l.Nodes, n), append(l.Parents, nil)
	return len(l.Nodes) - 1
}

// link makes some inputs a node's parents.
func (l *lowering) link(i int, inputs []input) {
	n := &l.Nodes[i]
	n.Previous, n.Parents, l.Parents[i] = nil, nil, nodesOf(inputs)
	for _, in := range inputs {
		if in.isPrevious {
			n.Previous = append(n.Previous, l.Nodes[in.node].Name)
		} else {
			n.Parents = append(n.Parents, l.Nodes[in.node].Name)
		}
	}
}
