package pgmx

import (
	"slices"
	"strconv"
	"strings"

	"limid/core/format/internal/scan"
	"limid/core/format/internal/xmltree"
	"limid/core/model"
)

// readFindings takes the first case of evidence, under which OpenMarkov resolves
// the network. The other cases are views of the strategy that results.
func (r *reader) readFindings(evidence, variables *xmltree.Element) {
	thresholds := map[string]*xmltree.Element{}
	for e := range variables.All("Variable") {
		thresholds[nameOf(e)] = e.Child("Thresholds")
	}
	cases := slices.Collect(evidence.List("EvidenceCase"))
	if len(cases) == 0 {
		return
	}
	for e := range cases[0].List("Finding") {
		variable := e.Attr("variable")
		if base, slice, found := strings.CutLast(variable, " ["); found && r.isTemporal() {
			variable = base + "_" + strings.TrimSuffix(slice, "]")
		}
		n, name := r.Find(e.Line, variable), e.Attr("state")
		if v := r.numerics[n]; v != nil {
			v.finding = new(number(e, "numericValue"))
			continue
		}
		state := slices.Index(n.States, name)
		if name == "" {
			value := scan.Token{Text: e.Attr("numericValue"), Line: e.Line}
			state, name = interval(readThresholds(thresholds[n.Name]), value.Number()), value.Text
		}
		if n.Type == model.Utility {
			scan.Refuse(e.Line, n.Name, "findings on a utility", "Remove the finding in OpenMarkov.")
		} else if state < 0 || state >= len(n.States) {
			scan.Fail(e.Line, "%s: the finding %s is in none of the node's states.%s", model.Label(n.Name), model.Quote(name), model.Suggest(name, n.States))
		}
		r.Observe(n, state)
	}
}

// A threshold is the least value of the interval to its right, or else the greatest of that to its left.
type threshold struct {
	at      float64
	isRight bool
}

func readThresholds(list *xmltree.Element) (thresholds []threshold) {
	for e := range list.List("Threshold") {
		at, err := strconv.ParseFloat(e.Attr("value"), 64) // which may be Infinity
		if err != nil {
			scan.Token{Text: e.Attr("value"), Line: e.Line}.Unexpected("a threshold")
		}
		side := scan.Token{Text: e.Attr("belongsTo"), Quoted: true, Line: e.Line}
		if side.Text != "left" && side.Text != "right" {
			side.Unexpected(`a threshold that belongsTo "left" or "right"`)
		}
		thresholds = append(thresholds, threshold{at, side.Text == "right"})
	}
	return thresholds
}

// interval numbers the one that holds x, from 0 between the first two thresholds.
func interval(thresholds []threshold, x float64) int {
	passed := 0
	for _, t := range thresholds {
		if x > t.at || x == t.at && t.isRight {
			passed++
		}
	}
	return passed - 1
}
