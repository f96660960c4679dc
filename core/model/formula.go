package model

import (
	"math"
	"slices"

	"limid/core/internal/kernel"
)

// A quantity is what a formula reads: a node, or a part, which is a subexpression that takes few values.
type quantity struct {
	// node is its place among the written nodes. A part has none, and so -1, until some table needs it.
	node    int
	values  []float64
	repeats bool
	// points is set where the values are those of a distribution, and move with the parameters.
	points *formula
	// A part has the number of its value for each combination of its inputs.
	inputs []input
	codes  []int32
	// rank is lower for what is known earlier in a step.
	rank int
}

type input struct {
	*quantity
	isPrevious bool
}

// cellsOf counts the combinations of some inputs, up to just past MaxCells.
func cellsOf(inputs []input) int {
	cells := 1
	for _, in := range inputs {
		cells = Times(cells, len(in.values))
	}
	return cells
}

// A formula is a Formula, parsed. Its terms read its inputs.
type formula struct {
	// Checked is the written model.
	*Checked
	*Formula
	node    int
	isFirst bool
	terms   []*term
	inputs  []input
	// listed has the parents that the table would have. Those of a decision end with itself.
	listed []input
	// isCondition is set for a "when", which lists each node as it is named.
	isCondition bool
}

// quantityOf is that of a written node with states.
func (c *Checked) quantityOf(i int) *quantity {
	if c.quantities[i] == nil {
		q := &quantity{node: i, repeats: c.Nodes[i].Repeats}
		for _, state := range c.Nodes[i].States {
			q.values = append(q.values, c.valueOfState(state))
		}
		if c.quantities[i] = q; c.Nodes[i].Points > 0 {
			if f, _ := c.parseFormula(i, false, nil); f.isVariable() {
				q.points = f
			}
		}
	}
	return c.quantities[i]
}

// asInputs takes some parents of a node, of which the first few are in the step before.
func (c *Checked) asInputs(parents []int, previous int) (inputs []input) {
	for k, p := range parents {
		inputs = append(inputs, input{c.quantityOf(p), k < previous})
	}
	return inputs
}

// parseFormula reads that of a node or of its first step, which has some parents.
func (c *Checked) parseFormula(i int, isFirst bool, parents []int) (*formula, *Error) {
	n := &c.Nodes[i]
	written, previous := n.Formula, len(n.Previous)
	if isFirst {
		written, previous = n.First.Formula, 0
	}
	f := &formula{Checked: c, Formula: written, node: i, isFirst: isFirst, listed: c.asInputs(parents, previous)}
	if n.Type == Decision {
		f.listed = append(f.listed, input{quantity: c.quantityOf(i)})
	}
	if f.inputs = f.listed; f.Distribution != "" {
		if err := f.checkDistribution(); err != nil {
			return nil, err
		}
	}
	for _, text := range f.texts() {
		t, flaw := parser{Checked: c, text: text, repeats: n.Repeats && n.Points == 0, formula: f}.whole()
		if flaw != nil {
			return nil, f.failure(flaw.code, flaw.problem, flaw.advice)
		}
		if f.guard != nil {
			t = f.guarded(t)
		}
		f.terms = append(f.terms, t)
	}
	return f, nil
}

func (f *formula) texts() []string {
	if f.Distribution != "" {
		return f.Arguments
	}
	return []string{f.Text}
}

func (f *formula) checkDistribution() *Error {
	n := &f.Nodes[f.node]
	if n.Type != Chance || !slices.Contains(families[1:], string(f.Distribution)) || len(f.Arguments) != f.Distribution.arity() {
		return f.failure(InvalidModel, "needs a chance node, a known family and each of its arguments", "")
	}
	last := math.Inf(-1)
	for _, state := range n.States {
		x, isNumber := numberIn(state)
		if !isNumber || x <= last {
			return f.failure(InvalidModel, "needs states that are rising numbers, and has "+Quote(state), ` Give the node a "range".`)
		}
		last = x
	}
	return nil
}

// failure takes a problem that goes on from "the formula".
func (f *formula) failure(code Code, problem, advice string) *Error {
	n, subject := &f.Nodes[f.node], "the formula "
	field := f.field(n)
	if f.Distribution != "" {
		subject = "the distribution "
	}
	if f.isFirst && (f.guard == nil || f.guard.isOfFirst) {
		field = "first"
	} else if f.isCondition {
		field, subject = "when", "the condition "
	}
	return errorAt(code, n.Name, nodePath(f.node, "."+field), subject+problem, advice)
}

// find gives the place of a parent among the listed ones, or -1.
func (f *formula) find(name string, isPrevious bool) int {
	if i, isNode := f.Index[name]; f.isCondition && isNode && f.Nodes[i].Type != Utility && (!isPrevious || f.Nodes[i].Repeats && f.Nodes[f.node].Repeats) {
		if in := (input{f.quantityOf(i), isPrevious}); !slices.Contains(f.listed, in) {
			f.listed = append(f.listed, in)
		}
	}
	return slices.IndexFunc(f.listed, func(in input) bool { return in.isPrevious == isPrevious && f.Nodes[in.node].Name == name })
}

// reference is how a formula names a parent.
func (c *Checked) reference(name string, isPrevious bool) string {
	if _, isParameter := c.parameters[name]; isParameter || nameLength(name) < len(name) {
		name = "[" + name + "]"
	}
	if isPrevious {
		return "previous." + name
	}
	return name
}

// adviceFor says what a name that the formula cannot read may have meant.
func (f *formula) adviceFor(name string, isPrevious bool) string {
	_, isNode := f.Index[name]
	var names []string
	isState := slices.Contains(f.Nodes[f.node].States, name)
	for _, in := range f.listed {
		names, isState = append(names, f.reference(f.Nodes[in.node].Name, in.isPrevious)), isState || slices.Contains(f.Nodes[in.node].States, name)
	}
	switch {
	case f.isCondition && !isState:
		return Offer(f.reference(name, isPrevious), f.names(Chance, Decision))
	case f.find(name, !isPrevious) >= 0:
		return " Did you mean " + Quote(f.reference(name, !isPrevious)) + "?"
	case isNode && f.isFirst && (isPrevious || slices.Contains(f.Nodes[f.node].Parents, name)):
		return " The first step does not have it."
	case isNode && isPrevious:
		return ` Add it to "previous".`
	case isNode:
		return ` Add it to "parents".`
	case isState:
		return " For the state, write '" + Label(name) + "'."
	}
	for _, p := range f.Parameters {
		names = append(names, p.Name)
	}
	return Offer(f.reference(name, isPrevious), names)
}

// isVariable reports whether the table depends on a parameter.
func (f *formula) isVariable() bool {
	return slices.ContainsFunc(f.terms, (*term).isVariable) || slices.ContainsFunc(f.inputs, func(in input) bool { return in.points != nil })
}

// law is the distribution in a setting, or else says why there is none.
func (f *formula) law(s *setting) (_ law, problem string) {
	var x [3]float64
	for k, t := range f.terms {
		if x[k] = t.asNumber(t.run(s)); x[k] != x[k] {
			return law{}, faultIn(f.Arguments[k], x[k])
		}
	}
	l := law{f.Distribution, x[0], x[1], x[2]}
	if f.ByMoments {
		l = withMoments(f.Distribution, x[0], x[1])
	}
	if problem = l.needs(); problem == "" {
		return l, ""
	} else if f.ByMoments {
		problem = needsMoments
	}
	return l, "needs " + problem + ", and has " + joinSome(len(f.terms), " and ", func(k int) string { return rounded(x[k]) })
}

// points are the numbers that stand for the node's distribution, with their probabilities.
func (f *formula) points(s *setting) (numbers, weights []float64, err *Error) {
	l, problem := f.law(s)
	if problem == "" {
		numbers, weights = l.points(f.Nodes[f.node].Points)
		sum := 0.0
		for k, x := range numbers {
			if sum += weights[k]; k > 0 && !(x > numbers[k-1]+1e-10*math.Abs(x)) {
				sum = 0
				break
			}
		}
		if !(math.Abs(sum-1) < 1e-9) {
			problem = "is too narrow or too skewed for " + count(len(numbers), "point")
		}
	}
	if problem != "" {
		return nil, nil, f.failure(InvalidModel, problem+f.circumstances(s, f.terms...), "")
	}
	kernel.Normalize(weights)
	return numbers, weights, nil
}

// Numbers has the number that each state of a node stands for, or is nil where one is a name.
func (c *Checked) Numbers(name string) (numbers []float64) {
	at, _ := c.Locate(name)
	if c.Written.Nodes[at.Node].Points > 0 {
		if f := c.Written.Nodes[at.Node].formula; f.isVariable() {
			numbers, _, _ = f.points(c.setting(0))
			return numbers
		}
	}
	for _, state := range c.Written.Nodes[at.Node].States {
		x, isNumber := numberIn(state)
		if numbers = append(numbers, x); !isNumber {
			return nil
		}
	}
	return numbers
}
