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

// expression reads one of the variables of a potential. Their names stand in braces, which older files leave out.
func (c *compiler) expression(e *xmltree.Element, text string) cell {
	var names []string
	var inputs []cell
	// The functions stand for themselves, so that a variable called "e" is not found in "exp".
	spellings := [][2]string{{"&&", " and "}, {"||", " or "}}
	for _, function := range strings.Fields("abs ceil exp floor log max min round sqrt") {
		spellings = append(spellings, [2]string{function + "(", function + "("})
	}
	for _, v := range c.scope(e) {
		if v != c.node {
			name := "__" + strconv.Itoa(len(names))
			names, inputs = append(names, name), append(inputs, c.numberOf(e, v))
			spellings = append(spellings, [2]string{"{" + nameInExpression(v) + "}", "(" + name + ")"}, [2]string{nameInExpression(v), "(" + name + ")"})
		}
	}
	slices.SortStableFunc(spellings, func(a, b [2]string) int { return len(b[0]) - len(a[0]) })
	var pairs []string
	for _, pair := range spellings {
		pairs = append(pairs, pair[:]...)
	}
	function := model.Function(strings.NewReplacer(pairs...).Replace(text), names)
	if function == nil {
		scan.Refuse(e.Line, c.node.Name, "expressions such as "+model.Quote(text), "Use the potential's own variables, arithmetic, comparisons, abs, exp, log, sqrt, min, max and rounding.")
	}
	values := make([]float64, len(inputs))
	return func(states []int) float64 {
		for k, input := range inputs {
			values[k] = input(states)
		}
		x := function(values)
		if math.IsNaN(x) || math.IsInf(x, 0) {
			scan.Fail(e.Line, "%s: %s has no value for some values of its variables.", model.Label(c.node.Name), model.Quote(text))
		}
		return x
	}
}
