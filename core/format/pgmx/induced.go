package pgmx

import (
	"math"
	"slices"

	"limid/core/format/internal/draft"
	"limid/core/format/internal/scan"
	"limid/core/format/internal/xmltree"
	"limid/core/model"
)

// An occurrence is a variable at one step, under the node that defines it there.
type occurrence struct {
	*draft.Node
	step int
}

// occurrenceOf places a variable of an occurrence's potential in time.
func (r *reader) occurrenceOf(v *draft.Node, child occurrence) occurrence {
	if v.Slice == nil {
		return occurrence{v, 0}
	}
	step := child.step + v.Slice.Time
	if child.Slice != nil {
		step -= child.Slice.Time
	}
	if own := r.Named(model.StepName(v.Slice.Base, min(step, 1))); own != nil {
		v = own
	}
	return occurrence{v, step}
}

// induced is the value, or the index of the state, that OpenMarkov takes as a finding in a Markov model. It follows
// the file's findings and the deltas through trees, shifts and certain rows. It is NaN where they fix none.
func (r *reader) induced(o occurrence, depth int) float64 {
	x, met := r.findings[o]
	if met {
		return x
	}
	scan.Descend(o.Line, depth)
	state, isFound := r.Evidence[o.Name]
	switch v := r.numerics[o.Node]; {
	case v != nil && v.finding != nil:
		x = *v.finding
	case isFound && (o.Slice == nil || o.Slice.Time == o.step):
		x = float64(o.State(state))
	case r.isMarkov() && r.defined[o.Node] != nil && o.step >= 0:
		x = r.inducedBy(r.defined[o.Node], o, depth)
	default:
		x = math.NaN()
	}
	const cellsPerFinding = 8
	r.Spend(o.Line, o.Name, cellsPerFinding)
	r.findings[o] = x
	return x
}

func (r *reader) inducedBy(e *xmltree.Element, o occurrence, depth int) float64 {
	scan.Descend(e.Line, depth)
	given := func(v *draft.Node) float64 { return r.induced(r.occurrenceOf(v, o), depth+1) }
	switch kind, isNumber := e.Attr("type"), r.numerics[o.Node] != nil; {
	case kind == "Delta":
		return deltaOf(e, o.Node, isNumber)
	case kind == "CycleLengthShift" && len(r.scope(e)) == 2:
		return given(r.scope(e)[1]) + r.length
	case kind == "Tree/ADD":
		top := r.variable(e.Need("TopVariable"))
		x := given(top)
		for branch := range e.Need("Branches").All("Branch") {
			if r.isTaken(branch, top, x) {
				return r.inducedBy(r.potentialOf(branch, o.Node), o, depth+1)
			}
		}
	case (kind == "Table" || kind == "ProbTable") && !isNumber && len(r.scope(e)) > 0:
		at, stride := 0.0, len(o.States)
		for _, parent := range r.scope(e)[1:] {
			at, stride = at+float64(stride)*given(parent), stride*len(parent.States)
		}
		if !math.IsNaN(at) && stride > 0 {
			return onlyState(e.Need("Values").Numbers(), int(at), len(o.States))
		}
	}
	return math.NaN()
}

// onlyState is the one that a row of a table allows, or NaN.
func onlyState(table []float64, at, states int) float64 {
	if at+states <= len(table) {
		row, isPossible := table[at:at+states], func(p float64) bool { return p != 0 }
		if k := slices.IndexFunc(row, isPossible); k >= 0 && !slices.ContainsFunc(row[k+1:], isPossible) {
			return float64(k)
		}
	}
	return math.NaN()
}

func (r *reader) isTaken(branch *xmltree.Element, top *draft.Node, x float64) bool {
	if r.numerics[top] != nil {
		return interval(readThresholds(branch.Need("Thresholds")), tidy(x)) == 0
	}
	for state := range branch.Need("States").All("State") {
		if float64(top.State(state.Attr("name"))) == x {
			return true
		}
	}
	return false
}
