package draft

import (
	"strconv"

	"limid/core/model"
)

// An entry that depends on parameters has an expression beside its number. A node's Terms has the number
// of each entry's expression, or 0, so that it can be rearranged by the same code as the Table.

// Term gives an expression its number. One that is too long for a model gets none, so the entry stays as it is.
func (b *Builder) Term(n *Node, text string) float64 {
	if len(text) > model.MaxExpression {
		b.Unread(n)
		return 0
	}
	if b.termNumbers == nil {
		b.termNumbers = map[string]float64{}
	}
	if b.termNumbers[text] == 0 {
		b.Spend(n.Line, n.Name, len(text))
		b.terms = append(b.terms, text)
		b.termNumbers[text] = float64(len(b.terms))
	}
	return b.termNumbers[text]
}

// Unread notes that some distribution of a node is left out.
func (b *Builder) Unread(n *Node) {
	if b.unread == nil {
		b.unread = map[string]bool{}
	}
	b.unread[model.Label(n.Name)] = true
}

// Spelt is a number as an expression has it.
func Spelt(x float64) string {
	if x < 0 {
		return "(" + strconv.FormatFloat(x, 'g', -1, 64) + ")"
	}
	return strconv.FormatFloat(x, 'g', -1, 64)
}

// operand is an entry, as a part of a longer expression.
func (b *Builder) operand(term, number float64) string {
	if term == 0 {
		return Spelt(number)
	} else if text := b.terms[int(term)-1]; model.IsName(text) {
		return text
	}
	return "(" + b.terms[int(term)-1] + ")"
}

// Scale multiplies a utility, in tables of its own.
func (b *Builder) Scale(n *Node, factor float64) {
	if n.Table = Scaled(n.Table, factor); factor == 1 || n.Terms == nil {
		return
	}
	terms := make([]float64, len(n.Terms))
	for at, term := range n.Terms {
		if term != 0 {
			terms[at] = b.Term(n, Spelt(factor)+" * "+b.operand(term, 0))
		}
	}
	n.Terms = terms
}

func (b *Builder) expressions(terms []float64) (expressions []model.Expression) {
	for at, term := range terms {
		if term != 0 {
			expressions = append(expressions, model.Expression{At: at, Text: b.terms[int(term)-1]})
		}
	}
	return expressions
}
