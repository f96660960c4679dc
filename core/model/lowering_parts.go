package model

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"limid/internal/lean"
)

// narrow rewrites a term to read parts in place of its subexpressions, where that leaves fewer combinations of inputs.
func (l *lowering) narrow(t *term) *term {
	inputs := l.inputsOf(t)
	if len(inputs) < 2 {
		return t
	}
	var narrow *term
	if t.op == opAdd || t.op == opSubtract {
		narrow = l.narrowSum(t)
	} else {
		narrow = new(*t)
		narrow.args = slices.Clone(t.args)
		for k, arg := range t.args {
			narrow.args[k] = l.narrow(arg)
		}
		narrow = l.joined(narrow)
	}
	if cellsOf(l.inputsOf(narrow)) > cellsOf(inputs) {
		return l.part(t)
	}
	return narrow
}

// joined takes a term whose arguments are narrow. Where it reads several inputs, it makes a part of each argument and then of itself.
func (l *lowering) joined(t *term) *term {
	all := l.inputsOf(t)
	if len(all) < 2 {
		return t
	}
	apart := *t
	apart.args = slices.Clone(t.args)
	for k, arg := range t.args {
		if len(l.inputsOf(arg)) < len(all) {
			apart.args[k] = l.part(arg)
		}
	}
	if cellsOf(l.inputsOf(&apart)) < cellsOf(all) {
		t = &apart
	}
	return l.part(t)
}

// narrowSum adds up in a fixed order, from a positive first addend, so that sums which are written differently share their parts.
func (l *lowering) narrowSum(t *term) *term {
	addends := t.addends(nil, false, false)
	rankOf := func(a addend) (rank int) {
		inputs := l.inputsOf(a.term)
		for _, in := range inputs {
			if own := in.rank; in.isPrevious {
				rank = max(rank, own)
			} else {
				rank = max(rank, own+int(truth(in.repeats))*4*MaxNodes)
			}
		}
		if inputs == nil || !l.isFixed(a.term) {
			return math.MaxInt32
		}
		return rank
	}
	for k := range addends {
		addends[k].term = l.narrow(addends[k].term)
	}
	lean.Sort(addends, func(a, b addend) int { return cmp.Compare(rankOf(a), rankOf(b)) })
	first, sum := addends[0], addends[0].term
	for _, a := range addends[1:] {
		a.isNegative = a.isNegative != first.isNegative
		sum = l.joined(a.after(sum))
	}
	first.term = sum
	return first.signed()
}

// isFixed reports whether a term depends on no parameter and no step.
func (l *lowering) isFixed(t *term) bool {
	return !t.has(func(t *term) bool {
		return t.slot != nil || t.op == opStep || t.op == opParent && l.reads[t.index].points != nil
	})
}

// part replaces a term by one input that stands for it, if it takes few values. Otherwise it returns the term.
func (l *lowering) part(t *term) *term {
	inputs := l.inputsOf(t)
	if t.op == opParent || inputs == nil || !l.isFixed(t) {
		return t
	}
	// What reads only the step before is worked out in that step.
	own, isPrevious := t, inputs[0].isPrevious && !slices.ContainsFunc(inputs, func(in input) bool { return in.repeats && !in.isPrevious })
	if isPrevious {
		own = t.reading(func(k int32) int32 { return l.index(input{quantity: l.reads[k].quantity}) })
		inputs = l.inputsOf(own)
	}
	repeats := l.repeats && slices.ContainsFunc(inputs, func(in input) bool { return in.repeats })
	key := string(own.appendKey(strconv.AppendBool(nil, repeats)))
	q, met := l.parts[key]
	if cells := cellsOf(inputs); !met && cells <= MaxFormulaRows && l.work+cells <= MaxFormulaCells/2 {
		q, l.work = newPart(l.local(own, inputs), inputs, repeats), l.work+cells
		// A part with a fault is not shared, since the fault has a column in this formula's text.
		if q == nil || !slices.ContainsFunc(q.values, isFault) {
			l.parts[key] = q
		}
	}
	if q == nil {
		return t
	}
	return &term{op: opParent, at: t.at, index: l.index(input{q, isPrevious})}
}

// newPart works a term out for each combination of its inputs. It gives up where the values are not much fewer than those.
func newPart(t *term, inputs []input, repeats bool) *quantity {
	cells := cellsOf(inputs)
	q := &quantity{node: -1, repeats: repeats, inputs: inputs, codes: make([]int32, cells)}
	var axes [][]float64
	for _, in := range inputs {
		axes, q.rank = append(axes, in.values), max(q.rank, in.rank)
	}
	codes := q.codes
	values := valueIndex{whole: make([]int32, min(2*cells, mostValues)), others: map[uint64]int32{}}
	fits := t.sweep(&setting{parents: make([]float64, len(axes))}, axes, func(row []float64) bool {
		values.number(row, codes)
		codes = codes[len(row):]
		return len(values.met) <= min(cells*3/4, mostValues)
	})
	if q.values = values.met; !fits {
		return nil
	}
	return q
}

// A valueIndex numbers values in the order in which they are met.
type valueIndex struct {
	met []float64
	// whole has one more than the number of each small whole value, from the middle. A map has the others, by their bits.
	whole  []int32
	others map[uint64]int32
}

func (n *valueIndex) number(values []float64, numbers []int32) {
	whole, middle := n.whole, int64(len(n.whole)/2)
	for k, x := range values {
		at := int64(x)
		if at += middle; float64(at-middle) != x || uint64(at) >= uint64(len(whole)) {
			numbers[k] = n.other(tidy(x))
		} else if numbers[k] = whole[at] - 1; whole[at] == 0 {
			numbers[k] = n.other(tidy(x))
			whole[at] = numbers[k] + 1
		}
	}
}

func (n *valueIndex) other(x float64) int32 {
	number, met := n.others[math.Float64bits(x)]
	if !met {
		number, n.met = int32(len(n.met)), append(n.met, x)
		n.others[math.Float64bits(x)] = number
	}
	return number
}

// An addend is one term of a sum, with its sign.
type addend struct {
	*term
	isNegative bool
}

// addends appends those of a term. If it distributes, it also takes apart a sum that is scaled by what reads no parent.
func (t *term) addends(list []addend, isNegative, distributes bool) []addend {
	switch t.op {
	case opAdd, opSubtract:
		return t.args[1].addends(t.args[0].addends(list, isNegative, distributes), isNegative != (t.op == opSubtract), distributes)
	case opNegate:
		return t.args[0].addends(list, !isNegative, distributes)
	}
	for k, arg := range t.args {
		if distributes && (t.op == opMultiply || t.op == opDivide && k == 0) && !t.args[1-k].has(func(t *term) bool { return t.op == opParent }) {
			for _, a := range arg.addends(nil, isNegative, true) {
				scaled := *t
				scaled.args = slices.Clone(t.args)
				scaled.args[k], a.term = a.term, &scaled
				list = append(list, a)
			}
			return list
		}
	}
	return append(list, addend{t, isNegative})
}

func (a addend) signed() *term {
	if a.isNegative {
		return &term{op: opNegate, at: a.at, args: []*term{a.term}}
	}
	return a.term
}

// after is a sum with the addend at its end.
func (a addend) after(sum *term) *term {
	return &term{op: opAdd + op(truth(a.isNegative)), at: a.at, args: []*term{sum, a.term}}
}
