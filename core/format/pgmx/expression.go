package pgmx

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"limid/core/format/internal/draft"
	"limid/core/format/internal/scan"
	"limid/core/format/internal/xmltree"
	"limid/core/model"
)

func nameInExpression(v *draft.Node) string {
	if v.Slice == nil {
		return v.Name
	}
	return v.Slice.Base + " [" + strings.TrimPrefix(v.Name, v.Slice.Base+"_") + "]"
}

// expression reads one of the variables of a potential.
func (c *compiler) expression(e *xmltree.Element, text string) cell {
	variables := slices.DeleteFunc(c.scope(e), func(v *draft.Node) bool { return v == c.node })
	var inputs []cell
	for _, v := range variables {
		inputs = append(inputs, c.numberOf(e, v))
	}
	function, values := functionOf(e, c.node, text, variables), make([]float64, len(inputs))
	return func(states []int) float64 {
		for k, input := range inputs {
			values[k] = input(states)
		}
		return function(values)
	}
}

// functionOf parses a node's expression of some variables. Their names stand in braces, which older files leave out.
func functionOf(e *xmltree.Element, n *draft.Node, text string, variables []*draft.Node) func(values []float64) float64 {
	var names []string
	// The functions stand for themselves, so that a variable called "e" is not found in "exp".
	spellings := [][2]string{{"&&", " and "}, {"||", " or "}}
	for _, function := range strings.Fields("abs ceil exp floor log max min round sqrt") {
		spellings = append(spellings, [2]string{function + "(", function + "("})
	}
	for k, v := range variables {
		name := "__" + strconv.Itoa(k)
		names = append(names, name)
		spellings = append(spellings, [2]string{"{" + nameInExpression(v) + "}", "(" + name + ")"}, [2]string{nameInExpression(v), "(" + name + ")"})
	}
	slices.SortStableFunc(spellings, func(a, b [2]string) int { return len(b[0]) - len(a[0]) })
	var pairs []string
	for _, pair := range spellings {
		pairs = append(pairs, pair[:]...)
	}
	function := model.Function(strings.NewReplacer(pairs...).Replace(text), names)
	if function == nil {
		scan.Refuse(e.Line, n.Name, "expressions such as "+model.Quote(text), "Use the potential's own variables, arithmetic, comparisons, abs, exp, log, sqrt, min, max and rounding.")
	}
	return func(values []float64) float64 {
		x := function(values)
		if math.IsNaN(x) || math.IsInf(x, 0) {
			scan.Fail(e.Line, "%s: %s has no value for some values of its variables.", model.Label(n.Name), model.Quote(text))
		}
		return x
	}
}
