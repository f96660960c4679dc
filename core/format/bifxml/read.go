// Package bifxml reads and writes XMLBIF 0.3, with the decision and utility nodes that pyAgrum uses.
package bifxml

import (
	"math"
	"slices"
	"strings"

	"limid/core/format/internal/draft"
	"limid/core/format/internal/scan"
	"limid/core/format/internal/xmltree"
	"limid/core/internal/kernel"
	"limid/core/model"
)

var types = map[string]model.Type{"": model.Chance, "nature": model.Chance, "chance": model.Chance, "decision": model.Decision, "utility": model.Utility}

// Read returns the checked model, with limited recall.
func Read(text string) (_ *model.Model, err error) {
	defer scan.Catch(&err)
	network := xmltree.Parse(text, "BIF").Need("NETWORK").Only("NAME", "PROPERTY", "VARIABLE", "DEFINITION", "PROBABILITY")
	var b draft.Builder
	draft.Describe(&b.Notes, network.Child("NAME").Text(), "")
	for e := range network.All("VARIABLE") {
		readVariable(&b, e)
	}
	definitions := map[*draft.Node]*xmltree.Element{}
	for _, tag := range []string{"DEFINITION", "PROBABILITY"} { // the second is its older name
		for e := range network.All(tag) {
			n := b.Find(e.Line, e.Need("FOR").Text())
			if first := definitions[n]; first == nil {
				definitions[n] = e
				readDefinition(n, e)
			} else if !first.Equal(e) {
				scan.Fail(e.Line, "%s: this definition differs from the one on line %d. Keep one.", model.Label(n.Name), first.Line)
			}
		}
	}
	return b.Finish(model.Limited), nil
}

func readVariable(b *draft.Builder, e *xmltree.Element) {
	e.Only("NAME", "OUTCOME", "PROPERTY")
	n := b.Add(e.Line, e.Need("NAME").Text(), types[strings.ToLower(e.Attr("TYPE"))])
	if n.Type == "" {
		n.Refuse("variables of type "+model.Quote(e.Attr("TYPE")), "")
	}
	for outcome := range e.All("OUTCOME") {
		if n.Type != model.Utility {
			n.States = append(n.States, outcome.Text())
		}
	}
	for property := range e.All("PROPERTY") {
		if state, isFinding := strings.CutPrefix(property.Text(), "observed "); isFinding && slices.Contains(n.States, strings.TrimSpace(state)) {
			scan.Refuse(property.Line, n.Name, "findings in a property", "Remove it, and give the state as evidence.")
		}
		key, value, keyed := strings.Cut(property.Text(), "=")
		if !keyed {
			key, value = "description", key
		}
		switch key, value = strings.TrimSpace(key), strings.TrimSpace(value); {
		case key == "description" && value != n.Name:
			draft.Describe(&n.Notes, value, "")
		case key == "position":
			n.Place(strings.FieldsFunc(value, func(r rune) bool { return strings.ContainsRune("(, )", r) })...)
		}
	}
}

func readDefinition(n *draft.Node, e *xmltree.Element) {
	for given := range e.Only("FOR", "GIVEN", "TABLE", "PROPERTY").All("GIVEN") {
		n.Parents = append(n.Parents, given.Text())
	}
	// A decision's table is a policy that was found earlier, and binds nobody.
	if n.Line = e.Line; n.Type == model.Decision {
		return
	}
	n.Line, n.Table = e.Need("TABLE").Line, e.Need("TABLE").Numbers()
	if n.Type == model.Chance && len(n.States) > 0 && inPercent(n.Table, len(n.States)) {
		n.Table = draft.Scaled(n.Table, 0.01)
	}
}

// inPercent reports whether every row sums to 100. pyAgrum takes such a table, since the factor cancels.
func inPercent(table []float64, width int) bool {
	for row := range slices.Chunk(table, width) {
		if math.Abs(kernel.Sum(row)/100-1) > model.RoundingSlack {
			return false
		}
	}
	return true
}
