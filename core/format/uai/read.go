// Package uai reads and writes the three files of the UAI format for influence
// diagrams: tables (.uai), kinds (.id) and the order in time (.pvo).
package uai

import (
	"strconv"

	"limid/core/format/internal/draft"
	"limid/core/format/internal/scan"
	"limid/core/model"
)

// Files are the texts of one model.
type Files struct{ UAI, ID, PVO string }

var syntax = scan.Syntax{Marks: ";", Comment: "#"}

// Read returns the checked model. Variable 7 is the node x7, and function 7, if it is a utility, u7.
func Read(files Files) (_ *model.Model, err error) {
	defer scan.Catch(&err)
	r := reader{}
	tables := scan.NewLexer(files.UAI, 1, syntax)
	header := tables.Next()
	recall := map[string]model.Recall{"ID": model.Full, "LIMID": model.Limited}[header.Text]
	if header.Is("BAYES") || header.Is("MARKOV") {
		scan.Refuse(header.Line, "", header.Text+" networks", "A UAI influence diagram starts with ID or LIMID.")
	} else if recall == "" {
		header.Unexpected("ID or LIMID")
	}
	if files.ID == "" || files.PVO == "" {
		scan.Fail(header.Line, "a UAI model is three files. Give its .id and .pvo files too, as { uai, id, pvo }.")
	}
	r.readKinds(files.ID)
	r.readTables(tables)
	r.connect(r.readBlocks(files.PVO), recall)
	return r.Finish(recall), nil
}

type reader struct {
	// The builder's first nodes are the variables, by number.
	draft.Builder
	isDecision, isUtility []bool
}

func (r *reader) readKinds(text string) {
	defer scan.Within("The .id file")
	l := scan.NewLexer(text, 1, syntax)
	r.isDecision = readFlags(l, "variables", "C", "D")
	r.isUtility = readFlags(l, "functions", "P", "U")
	l.Expect("")
}

func readFlags(l *scan.Lexer, what, off, on string) []bool {
	var flags []bool
	for range l.Next().Count("the number of " + what) {
		t := l.Next()
		if !t.Is(off) && !t.Is(on) {
			t.Unexpected(off + " or " + on)
		}
		flags = append(flags, t.Is(on))
	}
	return flags
}

// expectCount reads a count that the .id file has already given.
func expectCount(l *scan.Lexer, what string, want int) {
	if t := l.Next(); t.Count("the number of "+what) != want {
		scan.Fail(t.Line, "this declares %s %s, but the .id file has %d.", t.Text, what, want)
	}
}

func (r *reader) variable(t scan.Token) *draft.Node {
	v := t.Count("a variable's number")
	if v >= len(r.isDecision) {
		t.Unexpected("a variable's number, below " + strconv.Itoa(len(r.isDecision)))
	}
	return r.Nodes[v]
}

func (r *reader) readTables(l *scan.Lexer) {
	expectCount(l, "variables", len(r.isDecision))
	for v, isDecision := range r.isDecision {
		t := l.Next()
		n := r.Add(t.Line, "x"+strconv.Itoa(v), model.Chance)
		n.States = r.Numerals(t.Line, n.Name, t.Count("a number of states"))
		if isDecision {
			n.Type = model.Decision
		}
	}
	expectCount(l, "functions", len(r.isUtility))
	owners, sizes := make([]*draft.Node, len(r.isUtility)), make([]int, len(r.isUtility))
	for f := range owners {
		owners[f], sizes[f] = r.readScope(l, f)
	}
	for f, n := range owners {
		t := l.Next()
		if n.Line = t.Line; sizes[f] > model.MaxCells {
			scan.TooLarge(t.Line, "%s: the table has more than %d entries, which is the limit.", n.Name, model.MaxCells)
		}
		if t.Count("the size of a table") != sizes[f] {
			n.Fail("the table declares %s numbers, but its scope needs %d.", t.Text, sizes[f])
		}
		n.Table = l.Numbers(sizes[f])
	}
	l.Expect("")
}

// readScope returns the node that a function is the table of, and that table's size.
func (r *reader) readScope(l *scan.Lexer, f int) (owner *draft.Node, size int) {
	start, size := l.Next(), 1
	var scope []string
	for range start.Count("the size of a scope") {
		owner = r.variable(l.Next())
		scope, size = append(scope, owner.Name), model.Times(size, len(owner.States))
	}
	switch {
	case r.isUtility[f]:
		owner = r.Add(start.Line, "u"+strconv.Itoa(f), model.Utility)
	case owner == nil || owner.Type == model.Decision:
		scan.Fail(start.Line, "function %d holds probabilities, so its scope must end with a chance variable.", f)
	case owner.Table != nil:
		scan.Fail(start.Line, "%s has a second table of probabilities.", owner.Name)
	default:
		scope, owner.Table = scope[:len(scope)-1], []float64{}
	}
	if len(scope) > 0 {
		owner.Parents = scope
	}
	return owner, size
}

// readBlocks returns the blocks as they are listed, in reverse time.
func (r *reader) readBlocks(text string) (blocks [][]*draft.Node) {
	defer scan.Within("The .pvo file")
	l := scan.NewLexer(text, 1, syntax)
	expectCount(l, "variables", len(r.isDecision))
	l.Expect(";")
	count := l.Next().Count("the number of blocks")
	l.Expect(";")
	listed := map[*draft.Node]bool{}
	for range count {
		var block []*draft.Node
		for !l.Accept(";") {
			t := l.Next()
			n := r.variable(t)
			if listed[n] {
				scan.Fail(t.Line, "variable %s is listed twice.", t.Text)
			}
			listed[n], block = true, append(block, n)
		}
		blocks = append(blocks, block)
	}
	l.Expect("")
	for v := range r.isDecision {
		if !listed[r.Nodes[v]] {
			scan.Fail(l.Peek().Line, "variable %d is in no block.", v)
		}
	}
	return blocks
}

// connect gives each decision its parents: the block before it in time, and
// under full recall all back to the last block with a decision, which passes on the rest.
func (r *reader) connect(blocks [][]*draft.Node, recall model.Recall) {
	var seen []string
	for b := len(blocks) - 1; b >= 0; b-- {
		decides := false
		for _, n := range blocks[b] {
			if n.Type == model.Decision {
				r.Spend(n.Line, n.Name, 2*len(seen))
				n.Parents, decides = append(n.Parents, seen...), true
			}
		}
		if decides || recall == model.Limited {
			seen = seen[:0]
		}
		for _, n := range blocks[b] {
			seen = append(seen, n.Name)
		}
	}
}
