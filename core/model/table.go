package model

import (
	"slices"
	"unsafe"

	"limid/internal/lean"
)

// combinations counts the joint states of some variables, up to just past MaxCells.
func combinations(variables []Variable) int {
	n := 1
	for _, v := range variables {
		n = Times(n, len(v.States))
	}
	return n
}

// isNested tells a list of branches from a flat run of values.
func isNested(list []any) bool {
	if len(list) == 0 {
		return false
	}
	switch list[0].(type) {
	case []any, []float64, map[string]any:
		return true
	}
	return false
}

// decode fills in the sheet's node from its object in the tree, and takes what it must unfold from the room that is left.
func (s *sheet) decode(object map[string]any, room *int) *Error {
	n := &s.Nodes[s.node]
	misplaced := "allowed"
	if n.Type == Decision {
		misplaced = "table"
	}
	if object[misplaced] != nil {
		return s.misplacedTable(s.node, misplaced)
	}
	if s.source = object[s.field()]; s.source == nil || s.writtenFormula() != nil {
		return nil
	}
	flat, isFlat := s.source.([]float64)
	if s.table = flat; !isFlat || n.Type == Decision || len(flat) != s.size() {
		f := flattener{sheet: s, kind: n.Type, axes: s.axes()}
		if s.sparse = nil; s.keepsSparse() {
			s.sparse, f.shared = &Sparse{Starts: []int32{0}}, map[unsafe.Pointer]int32{}
		} else if !isFlat {
			if *room -= s.size(); *room < 0 {
				return s.unfoldsTooFar(" Write it as one flat list, or raise memoryLimit where the call takes one.")
			}
			f.cells = make([]float64, 0, s.size())
		}
		if err := f.read(); err != nil {
			return err
		}
	}
	if s.isFirst {
		*n.First = First{Table: s.table, Expressions: s.expressions, Allowed: s.allowed}
	} else {
		n.Table, n.Expressions, n.Allowed, n.Sparse = s.table, s.expressions, s.allowed, s.sparse
	}
	// Each step computes a table of its own where the expressions use t.
	if cells, _ := s.parse(); s.Steps != Forever && !s.isFirst {
		if *room -= Times(cells, s.Steps); *room < 0 {
			return s.unfoldsTooFar(" Use fewer steps, or raise memoryLimit where the call takes one.")
		}
	}
	return nil
}

func (s *sheet) unfoldsTooFar(advice string) *Error {
	problem := "with this table (" + shape(s.axes()) + ") the model unfolds to more than fits in memory"
	return errorAt(TooLarge, s.Nodes[s.node].Name, nodePath(s.node, "."+s.field()), problem, advice)
}

// read fills in the sheet from its source.
func (f *flattener) read() (err *Error) {
	var flaw *flaw
	if object, _ := f.source.(map[string]any); f.gate != nil {
		flaw = f.readGate(object)
	} else if f.sparse != nil {
		last := len(f.axes) - 1
		flaw = f.branch(f.source, 0, combinations(f.axes[:last])*len(f.axes[last].States))
		f.cells = f.entries
	} else {
		flaw = f.branch(f.source, 0, f.size())
	}
	if flaw != nil {
		return errorAt(flaw.code, f.Nodes[f.node].Name, nodePath(f.node, "."+f.field()+flaw.path), flaw.problem, flaw.advice)
	}

	// Check would find the same faults, but only here is the form known that the path must follow.
	switch f.table = f.cells; {
	case f.expressions != nil || f.gate != nil:
	case f.kind == Chance:
		err = f.unsoundRows(func(int, int, float64) {})
	case f.kind == Utility:
		_, err = f.utilities(0)
	default:
		f.table, f.allowed = nil, make([]bool, len(f.cells))
		for k, x := range f.cells {
			f.allowed[k] = x == 1
		}
		err = f.checkAllowed()
	}
	return err
}

// flaw is an error on its way up a tree, gathering its path.
type flaw struct {
	code                  Code
	path, problem, advice string
}

func (f *flaw) under(step string) *flaw {
	if f != nil {
		f.path = step + f.path
	}
	return f
}

// flattener turns any form of table into the flat one.
type flattener struct {
	*sheet
	kind  Type
	axes  []Variable
	cells []float64
	// base is where the cells of the axes begin, which in a gate are those of one part.
	base int
	// own is made for the first keyed row.
	own map[string]int
	// In a sparse table, entries takes over each row from cells, and shared has the number of each list or object that was read as one.
	entries []float64
	shared  map[unsafe.Pointer]int32
}

// branch reads the part of the table below the first depth axes, which has size cells.
func (f *flattener) branch(v any, depth, size int) *flaw {
	if f.sparse != nil && depth < len(f.axes) {
		return f.sparseBranch(v, depth, size)
	}
	return f.denseBranch(v, depth, size)
}

func (f *flattener) denseBranch(v any, depth, size int) *flaw {
	if depth > MaxNesting {
		return &flaw{code: TooLarge, problem: lean.Sprintf("the table is nested more than %d deep, which is the limit", MaxNesting), advice: " Write it flat."}
	}
	leaf := depth == len(f.axes)
	switch v := v.(type) {
	case []float64:
		if len(v) != size {
			return f.wrongSize(len(v), depth, size)
		}
		if f.kind != Decision {
			f.cells = append(f.cells, v...)
			return nil
		}
		list, _ := asList(v)
		return f.run(list, depth, size)
	case []any:
		if leaf || !isNested(v) {
			return f.run(v, depth, size)
		}
		return f.nested(v, depth, size)
	case map[string]any:
		if !leaf {
			return f.keyed(v, depth, size)
		}
	}
	if leaf {
		return f.value(v)
	}
	return f.flaw(depth, size, "must be a list or an object keyed by the states of "+Label(f.axes[depth].Name)+", not "+describe(v), "")
}

func (f *flattener) run(list []any, depth, size int) *flaw {
	if len(list) != size {
		return f.wrongSize(len(list), depth, size)
	}
	for k, item := range list {
		if flaw := f.value(item); flaw != nil {
			return flaw.under(indexStep(k))
		}
	}
	return nil
}

func (f *flattener) nested(list []any, depth, size int) *flaw {
	axis := f.axes[depth]
	if len(list) != len(axis.States) {
		problem := lean.Sprintf("has %s, but %s has %s", count(len(list), "part"), Label(axis.Name), count(len(axis.States), "state"))
		return f.flaw(depth, size, problem, " Nest one list for each of: "+shape(f.axes[depth:])+".")
	}
	for k, item := range list {
		if flaw := f.branch(item, depth+1, size/len(list)); flaw != nil {
			return flaw.under(indexStep(k))
		}
	}
	return nil
}

// adviceFor says what a stray key may have meant. A state of another level shows that the levels are in the wrong order.
func (f *flattener) adviceFor(key string, depth int) string {
	if slices.ContainsFunc(f.axes, func(v Variable) bool { return slices.Contains(v.States, key) }) {
		return " Nest the levels in this order: " + shape(f.axes) + "."
	}
	return Offer(key, f.axes[depth].States)
}

func (f *flattener) keyed(object map[string]any, depth, size int) *flaw {
	// A row of probabilities may leave out its zeros: the sum shows any other gap.
	axis, sparse := f.axes[depth], f.kind == Chance && depth == len(f.axes)-1
	if sparse && f.scatter(object, axis.States) {
		return nil
	}
	if key, found := strayKey(object, axis.States); found {
		return f.flaw(depth, size, "has the key "+Quote(key)+", which is no state of "+Label(axis.Name), f.adviceFor(key, depth)).under(keyStep(key))
	}
	for _, state := range axis.States {
		item, present := object[state]
		switch {
		case present:
			if flaw := f.branch(item, depth+1, size/len(axis.States)); flaw != nil {
				return flaw.under(keyStep(state))
			}
		case sparse:
			f.cells = append(f.cells, 0)
		default:
			problem := "the table has nothing" + given(f.axes[:depth+1], (len(f.cells)-f.base)/(size/len(axis.States)))
			return &flaw{code: InvalidModel, problem: problem, advice: " Add the key " + Quote(state) + "."}
		}
	}
	return nil
}

// scatter reads a sparse row with one look-up for each key, and not for each state.
// It adds nothing if the row has a flaw, which keyed then finds in a fixed order.
func (f *flattener) scatter(object map[string]any, states []string) bool {
	at := len(f.cells)
	f.cells = append(f.cells, make([]float64, len(states))...)
	for state, item := range object {
		k, known := f.places()[state]
		p, isNumber := item.(float64)
		if !known || !isNumber {
			f.cells = f.cells[:at]
			return false
		}
		f.cells[at+k] = p
	}
	return true
}

// places has that of each of the node's states.
func (f *flattener) places() map[string]int {
	if states := f.Nodes[f.node].States; f.own == nil {
		f.own = make(map[string]int, len(states))
		for k, state := range states {
			f.own[state] = k
		}
	}
	return f.own
}

func (f *flattener) value(v any) *flaw {
	x, ok := v.(float64)
	want := "a number"
	if f.kind == Decision {
		// A typed array can only say 0 and 1.
		allowed, isBool := v.(bool)
		if allowed {
			x = 1
		}
		ok, want = isBool || ok && (x == 0 || x == 1), "true or false"
	} else if text, isText := v.(string); isText {
		if _, flaw := f.Checked.parse(text, &f.Nodes[f.node]); flaw != nil {
			located := f.flaw(len(f.axes), 1, flaw.problem, flaw.advice)
			located.code = flaw.code
			return located
		}
		ok, f.expressions = true, append(f.expressions, Expression{len(f.cells), text})
	}
	if !ok {
		return f.flaw(len(f.axes), 1, "must be "+want+", not "+describe(v), "")
	}
	f.cells = append(f.cells, x)
	return nil
}

func (f *flattener) wrongSize(have, depth, size int) *flaw {
	advice := ""
	if depth < len(f.axes) || depth == 0 {
		advice = " It needs " + count(size, "value") + ": " + shape(f.axes[depth:]) + "."
	}
	return f.flaw(depth, size, lean.Sprintf("has %s, not %d", count(have, "value"), size), advice)
}

// flaw describes a problem with the branch that is being read.
func (f *flattener) flaw(depth, size int, problem, advice string) *flaw {
	what := "the table"
	if depth > 0 && depth == len(f.axes) {
		what = "the entry"
	} else if f.gate != nil {
		what = "this part of the gate"
	}
	return &flaw{code: InvalidModel, problem: what + given(f.axes[:depth], (len(f.cells)-f.base)/size) + " " + problem, advice: advice}
}
