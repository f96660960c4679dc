package draft

import (
	"slices"
	"strings"

	"limid/core/format/internal/scan"
	"limid/core/model"
)

// Combination makes a utility node a function of its parents, which are utilities too.
type Combination struct {
	// Weights, one for each parent, make it their weighted sum. Nil makes it their product, unless it has a Function of them.
	Weights  []float64
	Function func(parts []float64) float64
}

// FlattenUtilities leaves only plain utility nodes, whose sum is that of the
// utilities without children. A weighted sum hands its weights down and goes,
// so tables stay small; only a product is written out.
func (b *Builder) FlattenUtilities() {
	children := map[*Node]int{}
	for _, n := range b.Nodes {
		for _, part := range b.parts(n) {
			children[part]++
		}
	}
	weight := map[*Node]float64{}
	var order []*Node // children first
	for _, n := range b.Nodes {
		if n.Type == model.Utility && children[n] == 0 {
			weight[n], order = 1, append(order, n)
		}
	}
	for i := 0; i < len(order); i++ {
		n := order[i]
		w, counts := weight[n]
		for k, part := range b.parts(n) {
			if counts && n.Combination.Weights != nil {
				weight[part] += w * n.Combination.Weights[k]
			}
			if children[part]--; children[part] == 0 {
				order = append(order, part)
			}
		}
	}
	for _, n := range b.Nodes {
		if children[n] > 0 {
			n.Fail("the utilities that this one is part of form a cycle.")
		}
	}

	isSum := func(n *Node) bool { return n.Combination != nil && n.Combination.Weights != nil }
	b.Nodes = slices.DeleteFunc(b.Nodes, func(n *Node) bool {
		_, counts := weight[n]
		return n.Type == model.Utility && (!counts || isSum(n))
	})
	for _, n := range b.Nodes {
		b.writeOut(n, 0)
	}
	for _, n := range b.Nodes {
		if n.Type == model.Utility {
			b.Scale(n, weight[n])
		}
	}
}

func (b *Builder) parts(n *Node) []*Node {
	if n.Combination == nil {
		return nil
	}
	parts := make([]*Node, len(n.Parents))
	for k, name := range n.Parents {
		if parts[k] = b.Find(n.Line, name); parts[k].Type != model.Utility {
			n.Refuse("combinations of utilities with a parent of another kind, here "+model.Quote(name)+",", "")
		}
		if a, b := n.Slice, parts[k].Slice; (a == nil) != (b == nil) || a != nil && a.Time != b.Time {
			n.Refuse("combinations of utilities across time", "Leave them apart: they are summed as they are.")
		}
	}
	return parts
}

// writeOut turns a combination into one table over all that its parts depend on.
func (b *Builder) writeOut(n *Node, depth int) {
	if n.Combination == nil {
		return
	}
	scan.Descend(n.Line, depth)
	parts, weights, function := b.parts(n), n.Combination.Weights, n.Combination.Function
	n.Parents, n.Combination = nil, nil
	place := map[*Node]int{}
	var terms []func([]int) float64
	for _, part := range parts {
		b.writeOut(part, depth+1)
		axes := b.Axes(part)
		for _, axis := range axes {
			if _, known := place[axis]; !known {
				place[axis], n.Parents = len(n.Parents), append(n.Parents, axis.Name)
			}
		}
		if len(part.Table) != Cells(axes) {
			part.Fail("the table has %d values, not %d.", len(part.Table), Cells(axes))
		}
		terms = append(terms, Lookup(part.Table, axes, place))
	}
	values := make([]float64, len(terms))
	b.Tabulate(n, func(states []int) float64 {
		sum, product := 0.0, 1.0
		for k, term := range terms {
			if values[k] = term(states); weights == nil {
				product *= values[k]
			} else {
				sum += weights[k] * values[k]
			}
		}
		if function != nil {
			return function(values)
		} else if weights == nil {
			return product
		}
		return sum
	})
	if slices.ContainsFunc(parts, func(part *Node) bool { return part.Terms != nil }) {
		if function != nil {
			n.Refuse("functions of utilities that have distributions", "Use a sum or a product.")
		}
		b.combineTerms(n, parts, weights, place)
	}
}

// combineTerms gives a combination that has been written out the expressions of its entries.
func (b *Builder) combineTerms(n *Node, parts []*Node, weights []float64, place map[*Node]int) {
	var numbers, terms []func([]int) float64
	for _, part := range parts {
		own := part.Terms
		if own == nil {
			own = make([]float64, len(part.Table))
		}
		numbers, terms = append(numbers, Lookup(part.Table, b.Axes(part), place)), append(terms, Lookup(own, b.Axes(part), place))
	}
	combined := *n
	b.Tabulate(&combined, func(states []int) float64 {
		if !slices.ContainsFunc(terms, func(term func([]int) float64) bool { return term(states) != 0 }) {
			return 0
		}
		operands, sign := make([]string, len(parts)), " * "
		for k := range parts {
			if operands[k] = b.operand(terms[k](states), numbers[k](states)); weights != nil {
				operands[k], sign = Spelt(weights[k])+" * "+operands[k], " + "
			}
		}
		return b.Term(n, strings.Join(operands, sign))
	})
	n.Terms = combined.Table
}
