package pgmx

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"limid/core/format/internal/draft"
	"limid/core/format/internal/xmltree"
	"limid/core/internal/kernel"
	"limid/core/model"
)

// The distributions beside a potential's numbers become parameters, whose values are those numbers.

// uncertainties lists the elements that hold distributions, anywhere in a potential.
func uncertainties(potential *xmltree.Element) []*xmltree.Element {
	return slices.Concat(potential.Descendants("UncertainValues"), potential.Descendants("CovarianceMatrix"), potential.Descendants("CholeskyDecomposition"))
}

// readTerms gives a node whose table has been read the expressions of its entries.
func (r *reader) readTerms(n *draft.Node, potential *xmltree.Element) {
	if uncertainties(potential) == nil {
		return
	}
	c, terms := newCompiler(r, n, potential), *n
	c.wantsTerms = true
	if r.Tabulate(&terms, c.compile(potential, 0)); slices.Max(terms.Table) > 0 {
		n.Terms = terms.Table
	}
}

// noteUnread finds the distributions that no expression has taken up.
func (r *reader) noteUnread() {
	for n, potential := range r.defined {
		if slices.ContainsFunc(uncertainties(potential), func(e *xmltree.Element) bool { return r.drawn[cmp.Or(r.originals[e], e)] == nil }) {
			r.Unread(n)
		}
	}
}

// terms is compile for the numbers of the expressions.
func (c *compiler) terms(e *xmltree.Element) cell {
	if listed := e.Child("UncertainValues"); listed != nil && e.Child("Values") != nil {
		axes, values := c.values(e)
		texts := c.once(listed, func() []string { return c.entries(listed, axes, values) })
		for at, text := range texts {
			if values[at] = 0; text != "" {
				values[at] = c.Term(c.node, text)
			}
		}
		return draft.Lookup(values, axes, c.place)
	}
	if cmp.Or(e.Child("CovarianceMatrix"), e.Child("CholeskyDecomposition")) != nil && e.Child("Coefficients") != nil {
		return c.regressionTerms(e)
	}
	return constant(0)
}

// once reads some distributions the first time, so that a potential which is the same as the previous one shares its parameters.
func (c *compiler) once(e *xmltree.Element, read func() []string) []string {
	if e = cmp.Or(c.originals[e], e); c.drawn[e] == nil {
		c.drawn[e] = read()
	}
	return c.drawn[e]
}

// An uncertain value is one entry's distribution, as the file has it.
type uncertain struct {
	kind, name string
	arguments  []float64
}

// entries has the expression of each entry of a table, or none.
func (c *compiler) entries(listed *xmltree.Element, axes []*draft.Node, values []float64) []string {
	var all []uncertain
	for e := range listed.List("Value") {
		all = append(all, uncertain{e.Attr("distribution"), e.Attr("name"), e.Numbers()})
	}
	texts, width := make([]string, len(values)), 1
	if len(all) != len(values) {
		c.Unread(c.node)
		return texts
	} else if !c.isNumber() {
		width = len(c.node.States)
	}
	// describe names the node and the states of an entry, or of its row.
	describe := func(at int, axes []*draft.Node) string {
		var words []string
		for _, axis := range slices.Backward(axes) {
			words, at = append(words, axis.States[at%len(axis.States)]), at/len(axis.States)
		}
		return strings.Join(append([]string{c.baseName()}, words...), " ")
	}
	for at := 0; at < len(values); at += width {
		own, numbers, row := all[at:][:width], values[at:][:width], texts[at:][:width]
		for k := range own {
			own[k].name = cmp.Or(strings.TrimSpace(own[k].name), describe(at+k, axes))
		}
		known := len(c.Parameters)
		var isRead bool
		if c.isNumber() {
			row[0], isRead = c.parameter(own[0], numbers[0])
		} else {
			isRead = c.row(own, numbers, describe(at/width, axes[:len(axes)-1]), row)
		}
		if !isRead {
			clear(row)
			c.Parameters = c.Parameters[:known]
			c.Unread(c.node)
		}
	}
	return texts
}

func (c *compiler) baseName() string {
	if c.node.Slice != nil {
		return c.node.Slice.Base
	}
	return c.node.Name
}

// row follows OpenMarkov: a row's Dirichlet entries are drawn together, and its complements share what the others leave.
func (c *compiler) row(own []uncertain, numbers []float64, name string, texts []string) (isRead bool) {
	if !slices.ContainsFunc(own, func(u uncertain) bool { return u.kind != "" && u.kind != "Exact" && u.kind != "Complement" }) {
		return true
	}
	shares := draft.Scaled(numbers, 1/kernel.Sum(numbers))
	list := model.Parameter{Distribution: model.Dirichlet}
	var listed, complements []int
	var others []string
	weights, left := 0.0, 0.0
	for k, u := range own {
		switch isOne := len(u.arguments) == 1; {
		case u.kind == "Dirichlet" && isOne && u.arguments[0] > 0:
			listed, list.Counts, list.List = append(listed, k), append(list.Counts, u.arguments[0]), append(list.List, shares[k])
		case u.kind == "Complement" && isOne:
			complements, weights, left = append(complements, k), weights+u.arguments[0], left+shares[k]
		case u.kind == "Dirichlet" && shares[k] == 0:
		default:
			if texts[k], isRead = c.parameter(u, shares[k]); !isRead {
				return false
			} else if texts[k] == "" && shares[k] != 0 {
				texts[k] = draft.Spelt(shares[k])
			}
			if texts[k] != "" {
				others = append(others, texts[k])
			}
		}
	}
	if listed != nil {
		// Dirichlet entries take the whole row.
		if others != nil || left > 0 || len(listed) == 1 {
			return others == nil && left == 0
		}
		if name, isRead = c.declare(list, name); isRead {
			for j, k := range listed {
				texts[k] = model.ElementName(name, j)
			}
		}
		return isRead
	}
	for _, k := range complements {
		// The row's own numbers stand for the weights, unless the two disagree.
		share := own[k].arguments[0] / weights
		if math.Abs(share*left-shares[k]) > model.RoundingSlack {
			return false
		} else if left > 0 {
			share = shares[k] / left
		}
		if texts[k] = "rest"; len(complements) > 1 {
			texts[k] = draft.Spelt(share) + " * (1 - " + strings.Join(others, " - ") + ")"
		}
	}
	return complements != nil && weights > 0
}

// parameter declares that of one entry, and gives its name. An exact entry has none.
func (c *compiler) parameter(u uncertain, value float64) (name string, isRead bool) {
	families := map[string]model.Distribution{"Beta": model.Beta, "Gamma": model.Gamma, "Gamma-mv": model.Gamma, "Normal": model.Normal, "LogNormal": model.Lognormal, "Range": model.Uniform}
	p, x := model.Parameter{Value: value, Distribution: families[u.kind]}, u.arguments
	switch {
	case u.kind == "" || u.kind == "Exact":
		return "", true
	case u.kind == "Triangular" && len(x) == 3:
		p.Distribution, p.Likeliest = model.Triangular, x[2]
	case p.Distribution == "" || len(x) != 2:
		return "", false
	case u.kind == "Gamma-mv":
		x = []float64{x[0] * x[0] / (x[1] * x[1]), x[1] * x[1] / x[0]}
	}
	if p.Arguments = [2]float64(x); (p.Distribution == model.Uniform || p.Distribution == model.Triangular) && x[0] == x[1] {
		return "", true
	}
	return c.declare(p, u.name)
}

// declare adds a parameter, unless its distribution is not valid. Its name is the nearest to some words that is free.
func (c *compiler) declare(p model.Parameter, words string) (name string, isValid bool) {
	const longest, cellsPerParameter = 40, 64
	if p.Name = "x"; p.Distribution != "" {
		if _, err := model.Check(&model.Model{Parameters: []model.Parameter{p}}); err != nil {
			return "", false
		}
	}
	c.Spend(c.node.Line, c.node.Name, cellsPerParameter)
	letters := []rune(strings.Join(strings.FieldsFunc(words, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }), "_"))
	stem := string(letters[:min(len(letters), longest)])
	if !model.IsName(stem) {
		stem = "p_" + stem
	}
	if !model.IsName(stem) {
		stem = "p"
	}
	for p.Name = stem; c.taken[p.Name] > 0; p.Name = stem + "_" + strconv.Itoa(c.taken[stem]) {
		c.taken[stem]++
	}
	if c.taken[p.Name]++; p.Name != words {
		draft.Describe(&p.Notes, words, "")
	}
	c.Parameters = append(c.Parameters, p)
	return p.Name, true
}

// regressionTerms draws the coefficients from their joint normal distribution.
func (c *compiler) regressionTerms(e *xmltree.Element) cell {
	m := c.linearModel(e)
	names := c.once(cmp.Or(e.Child("CovarianceMatrix"), e.Child("CholeskyDecomposition")), func() []string { return c.coefficients(e, m) })
	if names == nil {
		return constant(0)
	}
	sum := func(states []int) string {
		var addends []string
		for k, covariate := range m.covariates {
			if x := covariate(states); x == 1 {
				addends = append(addends, names[k])
			} else if x != 0 {
				addends = append(addends, names[k]+" * "+draft.Spelt(x))
			}
		}
		return cmp.Or(strings.Join(addends, " + "), "0")
	}
	if !isHazard(e) {
		form := map[bool][2]string{true: {"exp(", ")"}}[e.Attr("type") == "Exponential"]
		return func(states []int) float64 { return c.Term(c.node, form[0]+sum(states)+form[1]) }
	}
	time, isLog := c.hazardTime(e)
	return func(states []int) float64 {
		t, rate := time(states), "("+sum(states)+")"
		if isLog {
			rate = "exp" + rate
		}
		if !(t > 0) || strings.Contains(rate, "Inf") || strings.Contains(rate, "NaN") {
			return 0
		} else if states[len(states)-1] > 0 {
			return c.Term(c.node, "rest")
		}
		exposure := draft.Spelt(min(t, 1))
		if m.gamma >= 0 {
			exposure = "(" + draft.Spelt(t) + " ^ exp(" + names[m.gamma] + ") - " + draft.Spelt(max(t-1, 0)) + " ^ exp(" + names[m.gamma] + "))"
		}
		return c.Term(c.node, "exp(-"+rate+" * "+exposure+")")
	}
}

// coefficients declares a standard normal parameter for each, and derives it from the first few of those. It gives nil if the matrix is not one of covariances.
func (c *compiler) coefficients(e *xmltree.Element, m linearModel) (names []string) {
	const mostCoefficients = 13
	given, n := cmp.Or(e.Child("CovarianceMatrix"), e.Child("CholeskyDecomposition")), len(m.coefficients)
	numbers := given.Numbers()
	if len(numbers) != n*(n+1)/2 || n > mostCoefficients {
		return nil
	}
	root := make([][]float64, n)
	for i := range root {
		root[i], numbers = numbers[:i+1], numbers[i+1:]
		for j := 0; given == e.Child("CovarianceMatrix") && j <= i; j++ {
			for k := range j {
				root[i][j] -= float64(root[i][k] * root[j][k])
			}
			if j == i {
				root[i][j] = math.Sqrt(root[i][j])
			} else if root[i][j] != 0 {
				root[i][j] /= root[j][j]
			}
		}
		if !(math.Abs(kernel.Sum(root[i])) <= math.MaxFloat64) {
			return nil
		}
	}
	var noises []string
	for i, row := range root {
		words := c.baseName() + " " + m.names[i]
		noise, _ := c.declare(model.Parameter{Distribution: model.Normal, Arguments: [2]float64{0, 1}}, "z "+strconv.Itoa(i+1)+" of "+c.baseName())
		text := draft.Spelt(m.coefficients[i])
		for j, name := range append(noises, noise) {
			text += " + " + draft.Spelt(row[j]) + " * " + name
		}
		name, _ := c.declare(model.Parameter{Expression: text}, words)
		noises, names = append(noises, noise), append(names, name)
	}
	return names
}
