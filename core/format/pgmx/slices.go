package pgmx

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"limid/core/format/internal/draft"
	"limid/core/format/internal/scan"
	"limid/core/format/internal/xmltree"
	"limid/core/model"
)

// sliced splits a name such as "State [1]" or "State" in a time slice. The slice is -1 where there is none.
func sliced(name, timeSlice string, line int) (base string, slice int) {
	if timeSlice == "" {
		return name, -1
	}
	slice = scan.Token{Text: timeSlice, Line: line}.Count("the number of a time slice")
	// A potential that has been moved on still has the slice before in its names.
	return strings.TrimSuffix(strings.TrimSuffix(name, " ["+timeSlice+"]"), " ["+strconv.Itoa(slice-1)+"]"), slice
}

// nameOf is that of the node which an element stands for.
func nameOf(e *xmltree.Element) string {
	base, slice := sliced(e.Attr("name"), e.Attr("timeSlice"), e.Line)
	if slice < 0 {
		return base
	}
	return model.StepName(base, slice)
}

// declare adds the node of a variable. In a Dec-POMDP, a decision that names no agent has one of its own.
func (r *reader) declare(e *xmltree.Element) *draft.Node {
	base, slice := sliced(e.Attr("name"), e.Attr("timeSlice"), e.Line)
	kind := types[e.Attr("role")]
	switch {
	case slice < 0:
		return r.Add(e.Line, base, kind)
	case !r.isTemporal():
		scan.Refuse(e.Line, base, "temporal variables outside a POMDP, Dec-POMDP or Markov influence diagram", "")
	case slice > 1:
		scan.Refuse(e.Line, base, "time slices after 0 and 1", "")
	}
	n := r.AddInSlice(e.Line, base, slice, kind)
	if kind == model.Decision && r.kind == "DEC_POMDP" {
		n.Agent = cmp.Or(e.Child("Agent").Attr("name"), base)
	}
	return n
}

// previous is the potential that another says it is the same as, moved one slice on.
func (r *reader) previous(e *xmltree.Element, potentials []*xmltree.Element) *xmltree.Element {
	scope := r.scope(e)
	if len(scope) == 0 {
		return e
	}
	n := scope[0]
	at := slices.IndexFunc(potentials, func(other *xmltree.Element) bool {
		own := r.scope(other)
		return n.Slice != nil && n.Slice.Time == 1 && len(own) > 0 && own[0].Name == model.StepName(n.Slice.Base, 0)
	})
	if at < 0 {
		scan.Fail(e.Line, "%s: the potential is the same as the previous one, but no slice before it has one.", model.Label(n.Name))
	}
	later := strings.NewReplacer(" [0]", " [1]", " [1]", " [2]")
	moved := potentials[at].Rewritten(func(name, value string) string {
		if slice, err := strconv.Atoi(value); name == "timeSlice" && err == nil {
			return strconv.Itoa(slice + 1)
		}
		if name == "Covariate" {
			return later.Replace(value)
		}
		return value
	})
	originals := uncertainties(potentials[at])
	for k, own := range uncertainties(moved) {
		r.originals[own] = originals[k]
	}
	return moved
}

func (r *reader) isPOMDP() bool { return strings.HasSuffix(r.kind, "POMDP") }

func (r *reader) isTemporal() bool { return r.isPOMDP() || r.isMarkov() }

// placeUtilities follows MADP, which solves these files: each step has one of every
// reward, whichever slice that is drawn in, and a reward may depend on the step's outcome.
func (r *reader) placeUtilities() {
	drawnFirst := map[string]bool{}
	for _, n := range r.Nodes {
		if n.Slice != nil && n.Slice.Time == 0 {
			drawnFirst[n.Slice.Base] = true
		}
	}
	for _, n := range r.Nodes {
		hasSlicedParent, hasLaterDecision := false, false
		for _, name := range n.Parents {
			parent := r.Find(n.Line, name)
			hasSlicedParent = hasSlicedParent || parent.Slice != nil
			hasLaterDecision = hasLaterDecision || parent.Slice != nil && parent.Slice.Time == 1 && parent.Type == model.Decision
		}
		switch {
		case n.Slice == nil && hasSlicedParent && n.Type != model.Utility:
			n.Refuse("variables outside the time slices that depend on one", "")
		case n.Slice == nil && hasSlicedParent:
			n.Slice = &draft.Slice{Base: n.Name}
		case n.Slice != nil && n.Type == model.Utility && !drawnFirst[n.Slice.Base] && !hasLaterDecision:
			n.Slice.Time = 0
		}
	}
}

// copyActions follows MADP, for which a decision of the second slice that no table depends on only shows what is observed.
func (r *reader) copyActions() {
	actions, isRead := map[string][]string{}, map[string]bool{}
	for _, n := range r.Nodes {
		if n.Type != model.Decision {
			for _, parent := range n.Parents {
				isRead[parent] = true
			}
		} else if n.Slice != nil && n.Slice.Time == 0 {
			actions[model.StepName(n.Slice.Base, 1)] = n.States
		}
	}
	for _, n := range r.Nodes {
		if n.Type == model.Decision && actions[n.Name] != nil && !isRead[n.Name] {
			n.States = actions[n.Name]
		}
	}
}

func (r *reader) repeat(root *xmltree.Element, horizon int, discount *float64) {
	for _, e := range root.Child("ProbNet").Child("AdditionalProperties").Descendants("Property") {
		if e.Attr("name") == "EventDriven" && e.Attr("value") != "0" {
			scan.Refuse(e.Line, "", "event-driven models", "")
		}
	}
	for _, e := range root.Child("InferenceOptions").Descendants("DiscountRate") {
		if rate := (scan.Token{Text: e.Attr("value"), Line: e.Line}); discount == nil && rate.Number() != 0 {
			scan.Refuse(e.Line, "", "discount rates", "Give the factor of one step as the option discount.")
		}
	}
	r.placeUtilities()
	r.copyActions()
	r.Remember()
	r.Repeat(cmp.Or(horizon, model.Forever), *cmp.Or(discount, new(1.0)))
}
