// Package circuit writes a calculation down once, and then runs it on many inputs at a time.
//
// What is constant is worked out as it is written, a product with zero is left out, and equal gates are
// one. So strategies that move a cohort in the same way share that work, without anyone looking for it.
package circuit

import (
	"encoding/binary"
	"math"
	"slices"

	"limid/core/internal/kernel"
)

// A Wire is the result of a gate. Gates are numbered after those that they read.
type Wire int32

// The first two constants.
const (
	Zero Wire = iota
	One
)

// A Function sets each lane of out from those of its arguments.
type Function func(out, a, b, c *kernel.Register)

// Lanewise makes a Function of one on numbers.
func Lanewise(f func(a, b, c float64) float64) Function {
	return func(out, a, b, c *kernel.Register) {
		for lane := range out {
			out[lane] = f(a[lane], b[lane], c[lane])
		}
	}
}

// Exp is the exponential of the first argument.
func Exp(out, a, _, _ *kernel.Register) {
	for lane, x := range a {
		out[lane] = kernel.Exp(x)
	}
}

type kind byte

const (
	constant kind = iota
	input
	sum
	function
	// A variable is the state of a loop, before a turn.
	variable
	loopResult
)

type gate struct {
	kind kind
	// varies is set for a variable, and for all that reads one.
	varies bool
	value  float64
	// operands are the arguments of a function, or the two factors of each product of a sum.
	operands []Wire
	function Function
	loop     *loop
}

// A Circuit only ever grows.
type Circuit struct {
	gates     []gate
	constants map[uint64]Wire
	known     map[string]Wire
	loops     map[string]*loop
	variables []Wire
	// key and factors are scratch space.
	key     []byte
	factors []Wire
	// Size counts the gates and their operands.
	Size int
}

// New has Zero and One.
func New() *Circuit {
	c := &Circuit{constants: map[uint64]Wire{}, known: map[string]Wire{}, loops: map[string]*loop{}}
	c.add(gate{kind: constant})
	c.Constant(1)
	return c
}

// Bytes is about the memory of the circuit, and of a program for all of it.
func (c *Circuit) Bytes() float64 { return float64((200+8*kernel.Width)*len(c.gates) + 16*c.Size) }

func (c *Circuit) add(g gate) Wire {
	c.gates, c.Size = append(c.gates, g), c.Size+1+len(g.operands)
	return Wire(len(c.gates) - 1)
}

// Constant keeps every bit of a number, also the payload of a NaN.
func (c *Circuit) Constant(x float64) Wire {
	if x == 0 {
		return Zero
	}
	w, met := c.constants[math.Float64bits(x)]
	if !met {
		w = c.add(gate{kind: constant, value: x})
		c.constants[math.Float64bits(x)] = w
	}
	return w
}

// Value is that of a wire which reads no input.
func (c *Circuit) Value(w Wire) (x float64, isConstant bool) {
	return c.gates[w].value, c.gates[w].kind == constant
}

// Input is a wire that the user of a program sets.
func (c *Circuit) Input() Wire { return c.add(gate{kind: input}) }

// Sum adds the products of some factors, which come in pairs.
func (c *Circuit) Sum(factors ...Wire) Wire {
	kept, offset := c.factors[:0], 0.0
	for ; len(factors) > 0; factors = factors[2:] {
		a, b := min(factors[0], factors[1]), max(factors[0], factors[1])
		if x, y := &c.gates[a], &c.gates[b]; x.kind == constant && y.kind == constant {
			offset += float64(x.value * y.value)
		} else if a != Zero {
			kept = append(kept, a, b)
		}
	}
	if len(kept) == 0 {
		return c.Constant(offset)
	} else if offset != 0 {
		kept = append(kept, One, c.Constant(offset))
	}
	if c.factors = kept; len(kept) == 2 && kept[0] == One {
		return kept[1]
	}
	return c.intern(gate{kind: sum}, "", kept)
}

// Apply is a function of up to three wires. Functions with the same name must be the same.
func (c *Circuit) Apply(name string, f Function, arguments ...Wire) Wire {
	var operands [3]Wire
	copy(operands[:], arguments)
	if slices.ContainsFunc(arguments, func(w Wire) bool { return c.gates[w].kind != constant }) {
		return c.intern(gate{kind: function, function: f}, name, operands[:])
	}
	registers := make([]kernel.Register, 4)
	for k, w := range operands {
		registers[1+k][0] = c.gates[w].value
	}
	f(&registers[0], &registers[1], &registers[2], &registers[3])
	return c.Constant(registers[0][0])
}

// Share is a part over a whole, or 0 where that is 0.
func (c *Circuit) Share(part, whole Wire) Wire {
	if part == Zero {
		return Zero
	}
	return c.Apply("share", func(out, a, b, _ *kernel.Register) {
		for lane := range out {
			if out[lane] = 0; b[lane] != 0 {
				out[lane] = a[lane] / b[lane]
			}
		}
	}, part, whole)
}

func (c *Circuit) intern(g gate, name string, operands []Wire) Wire {
	c.key = appendWires(append(append(c.key[:0], name...), 0), operands)
	w, met := c.known[string(c.key)]
	if !met {
		g.operands, g.varies = slices.Clone(operands), slices.ContainsFunc(operands, func(w Wire) bool { return c.gates[w].varies })
		w = c.add(g)
		c.known[string(c.key)] = w
	}
	return w
}

func appendWires(key []byte, wires []Wire) []byte {
	for _, w := range wires {
		key = binary.LittleEndian.AppendUint32(key, uint32(w))
	}
	return key
}

// A loop takes a state through the same turn several times.
type loop struct {
	// next is the state after a turn, in terms of the variables.
	start, next []Wire
	times       int
	discounts   []float64
	// results has the last state, and then a sum for each discount.
	results [][]Wire
}

// Repeat takes a state through a turn, which must be linear and made of sums, some number of times. It gives
// the last state, and for each discount the sum of the states before each turn, times its powers from 0.
func (c *Circuit) Repeat(start []Wire, turn func(state []Wire) []Wire, times int, discounts []float64) (last []Wire, sums [][]Wire) {
	for len(c.variables) < len(start) {
		c.variables = append(c.variables, c.add(gate{kind: variable, varies: true}))
	}
	next := turn(c.variables[:len(start)])
	key := binary.AppendUvarint(appendWires(appendWires(binary.AppendUvarint(nil, uint64(len(start))), start), next), uint64(times))
	for _, discount := range discounts {
		key = binary.LittleEndian.AppendUint64(key, math.Float64bits(discount))
	}
	l := c.loops[string(key)]
	if l == nil {
		l = &loop{start: start, next: next, times: times, discounts: discounts, results: make([][]Wire, 1+len(discounts))}
		for k := range l.results {
			for range start {
				l.results[k] = append(l.results[k], c.add(gate{kind: loopResult, loop: l}))
			}
		}
		c.loops[string(key)] = l
	}
	return l.results[0], l.results[1:]
}
