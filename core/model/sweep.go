package model

import (
	"math"
	"slices"
)

// sweepLength is how many values a sweep works out at a time.
const sweepLength = 256

// A sweep runs a term on many values of its last parent at once. So the term is walked once for all of them, and what does not read that parent is worked out once.
type sweep struct {
	*setting
	axis []float64
	// room has the values of the terms in hand, by level.
	room []*[sweepLength]float64
}

// sweep visits what run gives for each combination of the parents' values, some at a time. The last parent is fastest.
func (t *term) sweep(s *setting, axes [][]float64, visit func([]float64) bool) bool {
	if len(axes) == 0 {
		return visit([]float64{t.run(s)})
	}
	w, last := sweep{setting: s}, len(axes)-1
	return eachRow(axes[:last], s.parents, func() bool {
		for rest := axes[last]; len(rest) > 0; rest = rest[len(w.axis):] {
			w.axis = rest[:min(len(rest), sweepLength)]
			values := w.run(t, 0)
			if len(values) < len(w.axis) {
				values = slices.Repeat(values, len(w.axis))
			}
			if !visit(values) {
				return false
			}
		}
		return true
	})
}

// run gives just one value for a term that does not read the last parent.
func (w *sweep) run(t *term, level int) []float64 {
	if t.op == opParent && int(t.index) == len(w.parents)-1 {
		return w.axis
	}
	for len(w.room) <= level {
		w.room = append(w.room, new([sweepLength]float64))
	}
	out := w.room[level][:1]
	if t.args == nil {
		out[0] = t.run(w.setting)
		return out
	}
	// A stride of 0 reads one value again and again.
	args, strides := [3][]float64{zero, zero, zero}, [3]int{}
	for k, arg := range t.args {
		if args[k] = w.run(arg, level+1+k); len(args[k]) > 1 {
			strides[k], out = 1, out[:len(w.axis)]
		}
	}
	as, bs, strideA, strideB, op, unknown := args[0], args[1], strides[0], strides[1], t.op, math.NaN()
	for k := range out {
		// The commonest operations need no call, where their result is a number.
		a, b, x := as[k*strideA], bs[k*strideB], unknown
		switch {
		case op == opMultiply:
			x = a * b
		case op == opAdd:
			x = sum(a, b)
		case op == opSubtract:
			x = sum(a, -b)
		case op == opMin && a < b, op == opMax && a > b:
			x = a
		case op == opMin && b < a, op == opMax && b > a:
			x = b
		}
		if x != x {
			x = t.apply(a, b, args[2][k*strides[2]], w.setting)
		}
		out[k] = x
	}
	return out
}

var zero = []float64{0}
