package model

import (
	"math"
	"slices"
	"strconv"

	"limid/core/internal/circuit"
)

// A Wiring has the numbers of a model as wires of a circuit, whose inputs are some of its Values.
type Wiring struct {
	// Tables is by node. It has nil for one that reads none of those values, and for one that IsOpaque.
	Tables [][]circuit.Wire
	// IsOpaque marks the nodes whose tables read them in a way that only Recompute follows: through a gate, a distribution or the choice of a state.
	IsOpaque []bool
	Weights  []circuit.Wire
	// Checks all hold where the model is valid beyond doubt. Anywhere else, Recompute must judge it.
	Checks []Bounds

	c       *Checked
	circuit *circuit.Circuit
	inputs  map[int]circuit.Wire
	// isDrawn marks those of Values that are inputs, or derived from one.
	isDrawn []bool
	derived map[derivation]circuit.Wire
	checked map[Bounds]bool
}

// Bounds are those of a wire.
type Bounds struct {
	Wire      circuit.Wire
	Low, High float64
}

type derivation struct {
	parameter, step int
	isPrecise       bool
}

// Wire writes the expressions of an opening, or of a model without steps, into a circuit. The inputs are by index in Values.
func (c *Checked) Wire(into *circuit.Circuit, inputs map[int]circuit.Wire) *Wiring {
	w := &Wiring{
		Tables: make([][]circuit.Wire, len(c.Nodes)), IsOpaque: make([]bool, len(c.Nodes)), c: c, circuit: into, inputs: inputs,
		isDrawn: make([]bool, len(c.Values)), derived: map[derivation]circuit.Wire{}, checked: map[Bounds]bool{},
	}
	for k := range inputs {
		w.isDrawn[k] = true
	}
	for _, k := range c.derived {
		if w.isDrawn[k] = (c.pinned == nil || !c.pinned[k]) && w.isVariable(c.slots[k].derived); w.isDrawn[k] && !c.slots[k].usesStep {
			w.check(w.value(k, c.setting(0), false), -math.MaxFloat64, math.MaxFloat64)
		}
	}
	for _, s := range c.computed {
		w.addSheet(s)
	}
	for k, criterion := range c.Criteria {
		weight := into.Constant(criterion.Weight)
		if c.weights[k] != nil && w.isVariable(c.weights[k]) {
			weight = w.term(c.weights[k], c.setting(0), false)
		}
		w.Weights = append(w.Weights, w.checkSize(weight))
	}
	return w
}

// isVariable reports whether a term reads an input.
func (w *Wiring) isVariable(t *term) bool {
	return t.has(func(t *term) bool {
		return t.op == opParameter && w.isDrawn[t.index] || t.op == opElement && slices.Contains(w.isDrawn[t.slot.first:][:t.slot.length], true)
	})
}

func (w *Wiring) check(wire circuit.Wire, low, high float64) {
	b := Bounds{wire, low, high}
	if _, isConstant := w.circuit.Value(wire); !isConstant && !w.checked[b] {
		w.Checks, w.checked[b] = append(w.Checks, b), true
	}
}

// checkSize holds a utility or a weight to a size at which no sum of their products overflows.
func (w *Wiring) checkSize(wire circuit.Wire) circuit.Wire {
	w.check(wire, -1e140, 1e140)
	return wire
}

func (w *Wiring) addSheet(s *sheet) {
	n, moves := &s.Nodes[s.node], slices.ContainsFunc(s.movingTerms(), w.isVariable)
	if !moves && !slices.ContainsFunc(s.terms, w.isVariable) {
		return
	}
	var table []circuit.Wire
	// steady has the wires of the expressions that are the same at every step.
	steady := map[string]circuit.Wire{}
	for k, i := range s.copies {
		if w.IsOpaque[i] = moves || s.gate != nil || s.formula != nil && n.Type != Utility; w.IsOpaque[i] {
			continue
		}
		at, isNew := w.c.setting(s.firstStep+k), k == 0 || s.usesStep
		if isNew && s.formula != nil {
			table = w.formulaTable(s, at, w.c.ZeroRows[i])
		} else if at.isLenient = true; isNew {
			table = w.expressionTable(s, at, steady)
		}
		if isNew && n.Type == Chance {
			w.completeRows(s, table, w.c.Nodes[i].Table)
		}
		if w.Tables[i] = table; s.factor(at.step) != 1 {
			w.Tables[i] = make([]circuit.Wire, len(table))
			for cell, u := range table {
				w.Tables[i][cell] = w.circuit.Sum(u, w.circuit.Constant(s.factor(at.step)))
			}
		}
	}
}

// formulaTable is that of a utility, which has 0 in its faulty rows.
func (w *Wiring) formulaTable(s *sheet, at *setting, faulty []int) (table []circuit.Wire) {
	t, _ := s.formula.at(at)
	t.rows(func(row int) bool {
		u := circuit.Zero
		if _, isFaulty := slices.BinarySearch(faulty, row); !isFaulty {
			u = w.checkSize(w.term(t.terms[0], &t.setting, false))
		}
		table = append(table, u)
		return true
	})
	return table
}

func (w *Wiring) expressionTable(s *sheet, at *setting, steady map[string]circuit.Wire) []circuit.Wire {
	table, own := make([]circuit.Wire, len(s.table)), map[string]circuit.Wire{}
	for cell, x := range s.table {
		if x != 0 {
			table[cell] = w.circuit.Constant(x)
		}
	}
	for k, e := range s.expressions {
		wire, met := steady[e.Text]
		if !met {
			wire, met = own[e.Text]
		}
		if !met {
			wire = w.term(s.terms[k], at, false)
			if own[e.Text] = wire; !s.terms[k].usesStep() {
				steady[e.Text] = wire
			}
		}
		if table[e.At] = wire; s.Nodes[s.node].Type == Utility {
			w.checkSize(wire)
		}
	}
	return table
}

// completeRows works out each "rest", and mends the rows that are rounded or all zero. Written has their numbers at the model's own values.
func (w *Wiring) completeRows(s *sheet, table []circuit.Wire, written []float64) {
	c, rests := w.circuit, map[int]int{}
	for k, e := range s.expressions {
		if s.terms[k].op == opRest {
			from, _ := s.rowAround(e.At)
			rests[from] = e.At
		}
	}
	var factors []circuit.Wire
	for from, to := 0, 0; from < len(table); from = to {
		_, to = s.rowAround(from)
		row, usual := table[from:to], 0.0
		factors = factors[:0]
		for k, p := range row {
			if usual += written[from+k]; p != circuit.Zero {
				factors = append(factors, circuit.One, p)
				w.check(p, -noiseSlack, 2)
			}
		}
		total := c.Sum(factors...)
		if rest, has := rests[from]; has {
			table[rest] = c.Sum(circuit.One, circuit.One, c.Constant(-1), total)
			w.check(table[rest], -noiseSlack, 2)
			continue
		}
		if w.check(total, usual-noiseSlack, usual+noiseSlack); total == circuit.Zero {
			row[0] = circuit.One
		} else if math.Abs(usual-1) > noiseSlack {
			for k, p := range row {
				row[k] = c.Share(p, total)
			}
		}
	}
}

// value is one of Values.
func (w *Wiring) value(k int, at *setting, isPrecise bool) circuit.Wire {
	if wire, isInput := w.inputs[k]; isInput {
		return wire
	} else if !w.isDrawn[k] {
		return w.circuit.Constant(w.c.Values[k])
	}
	key, own := derivation{k, at.step, isPrecise}, at
	if !w.c.slots[k].usesStep {
		key.step, own = 0, w.c.setting(0)
	}
	if _, met := w.derived[key]; !met {
		w.derived[key] = w.term(w.c.slots[k].derived, own, isPrecise)
	}
	return w.derived[key]
}

// term is a wire for what run computes. Sums go to the fast kernel, which leaves their rounding where run
// gives 0. So they do not where the result must be precise, as it is compared, rounded or divided by.
func (w *Wiring) term(t *term, at *setting, isPrecise bool) circuit.Wire {
	c := w.circuit
	if t.op == opParameter && w.isDrawn[t.index] {
		return w.value(int(t.index), at, isPrecise)
	} else if t.args == nil {
		return c.Constant(t.run(at))
	}
	var args [3]circuit.Wire
	var numbers [3]float64
	isConstant, isSmooth := true, t.op == opAdd || t.op == opSubtract || t.op == opMultiply || t.op == opNegate || t.op == opExp
	for k, arg := range t.args {
		args[k] = w.term(arg, at, isPrecise || !isSmooth && (t.op != opIf || k == 0))
		x, isKnown := c.Value(args[k])
		if numbers[k], isConstant = x, isConstant && isKnown; t.op == opIf && k == 0 && isKnown && x == x {
			return w.term(t.args[2-int(truth(x != 0))], at, isPrecise)
		}
	}
	a, b := args[0], args[1]
	switch {
	case t.op == opElement && w.isVariable(t):
		return w.element(t, a)
	case isConstant:
		return c.Constant(t.apply(numbers[0], numbers[1], numbers[2], at))
	case t.op == opMultiply:
		return c.Sum(a, b)
	case t.op == opNegate:
		return c.Sum(c.Constant(-1), a)
	case t.op == opAdd && !isPrecise:
		return c.Sum(circuit.One, a, circuit.One, b)
	case t.op == opSubtract && !isPrecise:
		return c.Sum(circuit.One, a, c.Constant(-1), b)
	case t.op == opExp:
		return c.Apply("exp", circuit.Exp, a)
	}
	return w.apply(t, at.isLenient, args[:]...)
}

func (w *Wiring) apply(t *term, isLenient bool, args ...circuit.Wire) circuit.Wire {
	at := &setting{values: w.c.Values, isLenient: isLenient}
	name := strconv.Itoa(int(t.op)) + strconv.FormatBool(isLenient) + strconv.Itoa(int(t.index))
	return w.circuit.Apply(name, circuit.Lanewise(func(a, b, c float64) float64 { return t.apply(a, b, c, at) }), args...)
}

// element is the number of a list at an index, where either may read an input.
func (w *Wiring) element(t *term, index circuit.Wire) circuit.Wire {
	// The list's own numbers stand where none is drawn, and so does the fault of an index that is not in it.
	found := w.apply(t, false, index)
	for k := range t.slot.length {
		if wire, isInput := w.inputs[t.slot.first+k]; isInput {
			matches := w.apply(&term{op: opEqual}, false, index, w.circuit.Constant(float64(k)))
			if matches == circuit.One {
				return wire
			} else if matches != circuit.Zero {
				found = w.apply(&term{op: opIf}, false, matches, wire, found)
			}
		}
	}
	return found
}
