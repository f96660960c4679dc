// Package net reads and writes Hugin's NET language.
package net

import (
	"maps"
	"math"
	"slices"

	"limid/core/format/internal/draft"
	"limid/core/format/internal/scan"
	"limid/core/internal/kernel"
	"limid/core/model"
)

var syntax = scan.Syntax{Marks: "{}()=;|,:", Comment: "%", Strings: true}

// Read returns the checked model, with limited recall.
func Read(text string) (_ *model.Model, err error) {
	defer scan.Catch(&err)
	r := reader{Lexer: scan.NewLexer(text, 1, syntax), defined: map[*draft.Node]bool{}}
	if r.Accept("class") {
		r.Word("the name of the class")
		r.Expect("{")
		r.readUntil("}")
		if t := r.Peek(); t.Is("class") {
			scan.Refuse(t.Line, "", "files of several classes", flatten)
		}
		r.Expect("")
	} else {
		r.readUntil("")
	}
	for _, n := range r.Nodes {
		r.complete(n)
	}
	return r.Finish(model.Limited), nil
}

const flatten = "Save the network from Hugin as a plain NET file."

type reader struct {
	*scan.Lexer
	draft.Builder
	defined map[*draft.Node]bool
}

func (r *reader) readUntil(end string) {
	const want = "net, node, decision, utility or potential"
	for !r.Accept(end) {
		r.Accept("discrete")
		switch t := r.Word(want); t.Text {
		case "net":
			a := r.attributes()
			draft.Describe(&r.Notes, "", a.text("HR_Desc"))
		case "node":
			r.readNode(model.Chance)
		case "decision":
			r.readNode(model.Decision)
		case "utility":
			r.readNode(model.Utility)
		case "potential":
			r.readPotential()
		case "continuous", "function", "temporal":
			r.Accept("node")
			scan.Refuse(t.Line, r.Next().Text, t.Text+" nodes", "")
		case "instance":
			scan.Refuse(t.Line, r.Next().Text, "instances of classes", flatten)
		default:
			if end == "" {
				t.Unexpected(want)
			}
			r.value() // an attribute of the class
		}
	}
}

// attribute is the words of a value, less its brackets.
type attribute struct {
	line  int
	words []scan.Token
}

type attributes map[string]attribute

func (a attributes) texts(name string) []string {
	var texts []string
	for _, t := range a[name].words {
		texts = append(texts, t.Text)
	}
	return texts
}

func (a attributes) text(name string) string {
	if words := a[name].words; len(words) > 0 {
		return words[0].Text
	}
	return ""
}

func (r *reader) attributes() attributes {
	r.Expect("{")
	all := attributes{}
	for !r.Accept("}") {
		name := r.Word(`an attribute or "}"`)
		if _, repeated := all[name.Text]; repeated && slices.Contains([]string{"states", "data"}, name.Text) {
			scan.Fail(name.Line, "%s is given twice. Keep one.", name)
		}
		all[name.Text] = r.value()
	}
	return all
}

// value reads from "=" to ";". Nesting means nothing in NET, as long as it balances.
func (r *reader) value() attribute {
	a, depth := attribute{line: r.Peek().Line}, 0
	r.Expect("=")
	for depth > 0 || !r.Accept(";") {
		switch t := r.Peek(); {
		case depth == 0 && a.words != nil:
			t.Unexpected(`";"`)
		case r.Accept("("):
			scan.Descend(t.Line, depth)
			depth++
		case depth > 0 && r.Accept(")"):
			depth--
		case t.Is(","):
			scan.Fail(t.Line, "found a comma. NET has spaces between values, and a point for decimals.")
		default:
			a.words = append(a.words, r.Word(`a value or ")"`))
		}
	}
	return a
}

func (r *reader) readNode(kind model.Type) {
	name := r.Word("the name of a node")
	n := r.Add(name.Line, name.Text, kind)
	a := r.attributes()
	draft.Describe(&n.Notes, a.text("label"), a.text("HR_Desc"))
	n.Place(a.texts("position")...)
	if kind == model.Utility {
		return
	}
	// Numbered, interval and boolean nodes usually leave their labels empty.
	labels, values := a.texts("states"), a.texts("state_values")
	switch a.text("subtype") {
	case "interval":
		values = draft.Intervals(values)
	case "boolean":
		values = []string{"false", "true"}
	}
	if labels == nil || len(labels) == len(values) && slices.Contains(labels, "") {
		labels = values
	}
	n.States = draft.Distinct(labels)
}

func (r *reader) readPotential() {
	r.Expect("(")
	name := r.Word("the name of a node")
	n := r.Find(name.Line, name.Text)
	if n.Line = name.Line; r.defined[n] {
		n.Fail("the node has a second potential. Keep one.")
	}
	r.defined[n] = true
	if r.AtWord() {
		n.Refuse("potentials for several nodes at once", "")
	}
	for given := r.Accept("|"); given && r.AtWord(); {
		n.Parents = append(n.Parents, r.Next().Text)
	}
	r.Expect(")")
	r.refuseExpressions(n)
	a := r.attributes()
	for _, field := range slices.Sorted(maps.Keys(a)) {
		scan.CheckSpelling(a[field].line, field, "data", "model_data")
	}
	// A decision's data is the policy that Hugin's search starts from, and binds nobody.
	if data, given := a["data"]; given && n.Type != model.Decision {
		n.Line, n.Table = data.line, make([]float64, len(data.words))
		for k, t := range data.words {
			n.Table[k] = t.Number()
		}
	}
}

// refuseExpressions looks ahead, since expressions have a grammar of their own.
// Hugin computes the table from them anew, so any data beside them may be stale.
func (r *reader) refuseExpressions(n *draft.Node) {
	for ahead := *r.Lexer; !ahead.Peek().Is("}") && !ahead.Peek().Is(""); {
		if t := ahead.Next(); t.Is("model_data") && ahead.Accept("=") && ahead.Accept("(") && !ahead.Accept(")") {
			scan.Refuse(t.Line, n.Name, "tables given by expressions (model_data)", "Switch the table to manual entry in Hugin.")
		}
	}
}

// complete does as Hugin does: it takes missing data as even odds or as no
// utility, and scales each row of a chance node to sum to 1.
func (r *reader) complete(n *draft.Node) {
	if n.Table == nil && n.Type != model.Decision {
		r.Tabulate(n, func([]int) float64 { return float64(min(len(n.States), 1)) })
	}
	if n.Type != model.Chance || len(n.States) == 0 {
		return
	}
	for row := range slices.Chunk(n.Table, len(n.States)) {
		const noise = 1e-14
		if sum := kernel.Sum(row); sum > 0 && !math.IsInf(sum, 0) && math.Abs(sum-1) > noise {
			for k := range row {
				row[k] /= sum
			}
		}
	}
}
