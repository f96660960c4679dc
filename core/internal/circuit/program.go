package circuit

import (
	"slices"

	"limid/core/internal/budget"
	"limid/core/internal/kernel"
)

// A Program computes some wires of a circuit, for one input in each lane.
type Program struct {
	// Work is that of one run.
	Work int64

	registers []kernel.Register
	// places has the register of each wire that is needed, and 0 for any other.
	places []int32
	stages []stage
}

// A stage runs some sums, and then a function or a loop.
type stage struct {
	code     []int32
	function Function
	// arguments has the registers of the function's result and its three arguments.
	arguments [4]int32
	loop      *loopCode
}

// A loopCode has two sets of registers for the state, and goes from one to the other.
type loopCode struct {
	// pair is two turns, and single the last of an odd number.
	pair, single []int32
	times        int
	// The registers from fading to end hold the states and the powers of the discounts.
	fading, end int32
}

// What an instruction, a product, and a function cost.
const instructionWork, productWork, functionWork = 3, 3, 12 * kernel.Width

func workOf(code []int32) (work int64) {
	for ; len(code) > 0; code = code[2+2*code[1]:] {
		work += int64(instructionWork + productWork*code[1])
	}
	return work
}

type compiler struct {
	*Circuit
	*Program
	// code has the sums that wait for the next stage.
	code  []int32
	count int32
}

// Compile leaves out all that the outputs do not need.
func (c *Circuit) Compile(outputs []Wire) *Program {
	k := compiler{Circuit: c, Program: &Program{places: make([]int32, len(c.gates))}}
	needed := c.needs(append([]Wire{Zero, One}, outputs...))
	for w, g := range c.gates {
		switch {
		case !needed[w] || g.varies:
		case g.kind == loopResult && k.places[w] == 0:
			k.addLoop(g.loop)
		case g.kind != loopResult:
			k.places[w] = k.fresh(1)
			k.addGate(&g, k.places[w])
		}
	}
	k.endStage(stage{})
	k.registers = append(k.registers, make([]kernel.Register, int(k.count)-len(k.registers))...)
	return k.Program
}

// needs marks some wires, and all that they read.
func (c *Circuit) needs(wires []Wire) []bool {
	needed := make([]bool, len(c.gates))
	mark := func(wires []Wire) {
		for _, w := range wires {
			needed[w] = true
		}
	}
	mark(wires)
	var last *loop
	for w := len(c.gates) - 1; w >= 0; w-- {
		if g := &c.gates[w]; needed[w] && g.loop != nil && g.loop != last {
			last = g.loop
			mark(last.start)
			mark(last.next)
		} else if needed[w] {
			mark(g.operands)
		}
	}
	return needed
}

func (k *compiler) fresh(count int) (first int32) {
	first, k.count = k.count, k.count+int32(count)
	return first
}

// set gives a register its number before any run.
func (k *compiler) set(register int32, x float64) {
	k.registers = append(k.registers, make([]kernel.Register, max(int(register)+1-len(k.registers), 0))...)
	for lane := range k.registers[register] {
		k.registers[register][lane] = x
	}
}

func (k *compiler) addGate(g *gate, out int32) {
	switch g.kind {
	case constant:
		k.set(out, g.value)
	case sum:
		k.code = k.appendSum(k.code, out, g.operands)
	case function:
		k.Work += functionWork
		k.endStage(stage{function: g.function, arguments: [4]int32{out, k.places[g.operands[0]], k.places[g.operands[1]], k.places[g.operands[2]]}})
	}
}

func (k *compiler) appendSum(code []int32, out int32, factors []Wire) []int32 {
	code = append(code, out, int32(len(factors)/2))
	for _, w := range factors {
		code = append(code, k.places[w])
	}
	return code
}

func (k *compiler) endStage(s stage) {
	s.code, k.code = k.code, nil
	k.stages, k.Work = append(k.stages, s), k.Work+workOf(s.code)
}

func (k *compiler) addLoop(l *loop) {
	n, one := int32(len(l.start)), k.places[One]
	states := k.fresh(2 * len(l.start))
	// Each discount has its powers at the two turns of a pair.
	powers := k.fresh(2 * len(l.discounts))
	code := &loopCode{times: l.times, fading: states, end: k.count}
	inner := k.innerGates(l)
	for i, w := range l.start {
		k.code = k.appendSum(k.code, states+int32(i), []Wire{One, w})
		k.places[l.results[0][i]] = states + int32(l.times%2)*n + int32(i)
	}
	code.pair = k.appendTurn(nil, l, inner, states, states+n)
	code.single = slices.Clone(code.pair)
	for j, discount := range l.discounts {
		factor, even, sums := k.fresh(1), powers+2*int32(j), k.fresh(len(l.start))
		k.set(factor, discount)
		k.code = append(k.code, even, 1, one, one)
		code.pair = append(code.pair, even+1, 1, even, factor)
		for i := range n {
			k.code, k.places[l.results[1+j][i]] = append(k.code, sums+i, 1, k.places[Zero], one), sums+i
			code.pair = append(code.pair, sums+i, 3, sums+i, one, even, states+i, even+1, states+n+i)
			code.single = append(code.single, sums+i, 2, sums+i, one, even, states+i)
		}
		code.pair = append(code.pair, even, 1, even+1, factor)
	}
	code.pair = k.appendTurn(code.pair, l, inner, states+n, states)
	k.Work += int64(l.times+1) / 2 * (workOf(code.pair) + 10)
	k.endStage(stage{loop: code})
}

// innerGates gives a register to each sum within a turn, and lists those in order.
func (k *compiler) innerGates(l *loop) (inner []Wire) {
	met := map[Wire]bool{}
	var visit func(w Wire)
	visit = func(w Wire) {
		for _, operand := range k.gates[w].operands {
			if g := &k.gates[operand]; g.varies && g.kind == sum && !met[operand] {
				visit(operand)
				met[operand], inner, k.places[operand] = true, append(inner, operand), k.fresh(1)
			}
		}
	}
	for _, w := range l.next {
		visit(w)
	}
	return inner
}

// appendTurn goes from the state in the registers that begin at from, to that in those at to.
func (k *compiler) appendTurn(code []int32, l *loop, inner []Wire, from, to int32) []int32 {
	for i := range l.start {
		k.places[k.variables[i]] = from + int32(i)
	}
	for _, w := range inner {
		code = k.appendSum(code, k.places[w], k.gates[w].operands)
	}
	for i, w := range l.next {
		factors := k.gates[w].operands
		if k.gates[w].kind != sum {
			factors = []Wire{One, w}
		}
		code = k.appendSum(code, to+int32(i), factors)
	}
	return code
}

// Register holds an input or an output. It is nil for a wire that the program does not need.
func (p *Program) Register(w Wire) *kernel.Register {
	if w != Zero && p.places[w] == 0 {
		return nil
	}
	return &p.registers[p.places[w]]
}

// Run reports whether it came to its end. Only a long loop heeds the budget, and the caller spends the work.
func (p *Program) Run(b *budget.Budget) bool {
	for i := range p.stages {
		s, r := &p.stages[i], p.registers
		if kernel.SumProducts(r, s.code); s.function != nil {
			s.function(&r[s.arguments[0]], &r[s.arguments[1]], &r[s.arguments[2]], &r[s.arguments[3]])
		} else if s.loop != nil && !s.loop.run(r, b) {
			return false
		}
	}
	return true
}

func (l *loopCode) run(registers []kernel.Register, b *budget.Budget) bool {
	const pairsAtOnce = 128
	for pair := 1; pair <= l.times/2; pair++ {
		if kernel.SumProducts(registers, l.pair); pair%pairsAtOnce == 0 {
			if flush(registers[l.fading:l.end]); !b.Spend(1) {
				return false
			}
		}
	}
	if l.times%2 == 1 {
		kernel.SumProducts(registers, l.single)
	}
	return true
}

// flush keeps what fades from becoming subnormal, where arithmetic is many times slower.
func flush(registers []kernel.Register) {
	for i := range registers {
		for lane, x := range &registers[i] {
			if x < 1e-150 {
				registers[i][lane] = 0
			}
		}
	}
}
