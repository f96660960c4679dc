// Package dne reads DNET, the text format of Netica.
package dne

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"limid/core/format/internal/draft"
	"limid/core/format/internal/scan"
	"limid/core/model"
)

var types = map[string]model.Type{"": model.Chance, "NATURE": model.Chance, "DECISION": model.Decision, "UTILITY": model.Utility}

// impossible marks the entries of a row that cannot occur.
const impossible = "@imposs"

// Read returns the checked model, with full recall.
func Read(text string) (_ *model.Model, err error) {
	defer scan.Catch(&err)
	p := parser{scan.NewLexer(text, 1, syntax)}
	if !p.Peek().Is("bnet") {
		p.Peek().Unexpected(`"bnet"`)
	}
	network := p.object(p.Next(), 0)
	p.Accept(";")
	if t := p.Peek(); t.Is("bnet") {
		scan.Refuse(t.Line, "", "files of several networks", "Save each by itself.")
	}
	p.Expect("")

	r := reader{earlier: map[string]*object{}}
	draft.Describe(&r.Notes, network.text("title"), network.text("comment"))
	var nodes []*object
	for _, o := range network.objects {
		if scan.CheckSpelling(o.line, o.kind, "node"); o.kind != "node" && o.kind != "param" {
			continue
		}
		// A constant only feeds equations, whose results are in the tables already.
		if r.inherit(o); !o.template && o.text("kind") != "CONSTANT" {
			nodes = append(nodes, o)
			r.declare(o)
		}
	}
	for i, o := range nodes {
		r.define(r.Nodes[i], o)
		r.readFindings(r.Nodes[i], o)
	}
	return r.Finish(model.Full), nil
}

type reader struct {
	draft.Builder
	earlier map[string]*object
}

func (r *reader) inherit(o *object) {
	if len(o.bases) > 1 {
		scan.Refuse(o.line, o.name, "nodes that inherit from several others", "")
	}
	for _, name := range o.bases {
		base := r.earlier[name.Text]
		if base == nil {
			name.Unexpected("the name of an earlier node to inherit from")
		}
		for key, f := range base.fields {
			if _, own := o.fields[key]; !own {
				r.Spend(o.line, o.name, 8+2*len(f.words))
				o.fields[key] = f
			}
		}
	}
	r.earlier[o.name] = o
}

func (r *reader) declare(o *object) {
	n := r.Add(o.line, o.name, types[o.text("kind")])
	for _, field := range slices.Sorted(maps.Keys(o.fields)) {
		scan.CheckSpelling(o.fields[field].line, field, "kind", "parents", "probs", "functable", "evidence", "likelihood", "delays")
	}
	n.Parents = o.texts("parents")
	switch {
	case n.Type == "":
		n.Refuse("nodes of kind "+model.Label(o.text("kind")), "")
	case slices.Contains(n.Parents, ""):
		n.Refuse("disconnected links", "")
	case slices.ContainsFunc(o.texts("delays"), func(delay string) bool { return delay != "0" && delay != "" }):
		n.Refuse("links with a time delay", "Expand the network in time in Netica and save that.")
	}
	draft.Describe(&n.Notes, o.text("title"), o.text("comment"))
	for _, visual := range o.objects {
		n.Place(visual.texts("center")...)
	}
	if n.Type != model.Utility {
		n.States = r.states(n, o)
	}
}

func isContinuous(o *object) bool { return o.text("discrete") == "FALSE" }

func (r *reader) states(n *draft.Node, o *object) []string {
	switch {
	case o.has("states"):
		return o.texts("states")
	case o.has("statetitles"):
		return draft.Distinct(o.texts("statetitles"))
	case isContinuous(o) && o.has("levels"):
		return draft.Distinct(draft.Intervals(o.texts("levels")))
	case isContinuous(o):
		n.Refuse("continuous nodes", "Discretize it in Netica.")
	case o.has("numstates"):
		return r.Numerals(n.Line, n.Name, o.fields["numstates"].words[0].Count("a number of states"))
	}
	return draft.Distinct(o.texts("levels"))
}

func (r *reader) define(n *draft.Node, o *object) {
	for _, name := range n.Parents {
		if parent := r.earlier[name]; parent != nil && parent.text("kind") == "CONSTANT" {
			n.Refuse("links from a constant, here "+model.Quote(name)+",", "")
		}
	}
	switch {
	case n.Type == model.Decision: // Its table is a policy that Netica found, and binds nobody.
	case n.Type == model.Chance && o.has("probs"):
		readNumbers(n, o.fields["probs"])
	case n.Type == model.Chance && o.has("functable"):
		n.Line = o.fields["functable"].line
		var results []int
		levels := levelsOf(o)
		for _, t := range o.fields["functable"].words {
			results = append(results, result(n, t, levels, isContinuous(o)))
		}
		r.Determine(n, results)
	case o.has("functable"):
		readNumbers(n, o.fields["functable"])
	case o.has("equation"):
		n.Refuse("equations without a table", "Use Equation to Table in Netica.")
	case o.has("probs"):
		n.Refuse("utilities with probabilities", "")
	case n.Type == model.Chance: // Netica gives a node without a table even odds.
		r.Tabulate(n, func([]int) float64 { return 1 / float64(len(n.States)) })
	}
}

func isUndefined(t scan.Token) bool { return t.Is("*") || !t.Quoted && strings.HasPrefix(t.Text, "@") }

func refuseUndefined(n *draft.Node, t scan.Token) {
	if isUndefined(t) {
		scan.Refuse(t.Line, n.Name, "table entries without a value ("+model.Label(t.Text)+")", "Fill them in.")
	}
}

func readNumbers(n *draft.Node, f field) {
	n.Line, n.Table = f.line, make([]float64, len(f.words))
	for k, t := range f.words {
		if n.Type == model.Utility || !t.Is(impossible) {
			refuseUndefined(n, t)
			n.Table[k] = t.Number()
		}
	}
}

func levelsOf(o *object) []float64 {
	var levels []float64
	for _, t := range o.fields["levels"].words {
		if x, err := strconv.ParseFloat(t.Text, 64); err == nil && math.IsInf(x, 0) {
			levels = append(levels, x)
		} else {
			levels = append(levels, t.Number())
		}
	}
	return levels
}

// result finds the state that an entry of a function table stands for, or -1.
func result(n *draft.Node, t scan.Token, levels []float64, continuous bool) int {
	if t.Is(impossible) {
		return -1
	}
	refuseUndefined(n, t)
	return stateOf(n, t, levels, continuous)
}

// stateOf finds a state by its name, by its index as in #2, or by a value among the node's levels.
func stateOf(n *draft.Node, t scan.Token, levels []float64, continuous bool) int {
	var state int
	if index, ok := strings.CutPrefix(t.Text, "#"); ok {
		state = scan.Token{Text: index, Line: t.Line}.Count("the index of a state")
	} else if x, ok := t.Float(); !ok || levels == nil {
		return n.State(t.Text)
	} else if continuous {
		state = interval(levels, x)
	} else {
		state = slices.Index(levels, x)
	}
	if state < 0 || state >= len(n.States) {
		scan.Fail(t.Line, "%s: %s is in none of the node's states.", model.Label(n.Name), t)
	}
	return state
}

// interval finds the one between two levels that holds x, or -1. Levels may
// rise or fall. A level belongs to the interval above it, if there is one.
func interval(levels []float64, x float64) int {
	found := -1
	for k := range len(levels) - 1 {
		low, high := min(levels[k], levels[k+1]), max(levels[k], levels[k+1])
		if x == low && x == high {
			return k
		} else if low <= x && x < high || x == high && found < 0 {
			found = k
		}
	}
	return found
}
