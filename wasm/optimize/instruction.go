package main

import "slices"

// instruction is the bytes of one, so that equal instructions compare equal.
type instruction string

// i32 is the type of that name.
const i32 = 0x7f

// The opcodes that have operands.
const (
	opBlock        = 0x02
	opLoop         = 0x03
	opIf           = 0x04
	opEnd          = 0x0b
	opBr           = 0x0c
	opBrIf         = 0x0d
	opBrTable      = 0x0e
	opCall         = 0x10
	opCallIndirect = 0x11
	opLocalGet     = 0x20
	opLocalSet     = 0x21
	opLocalTee     = 0x22
	opGlobalGet    = 0x23
	opGlobalSet    = 0x24
	opFirstLoad    = 0x28
	opF64Load      = 0x2b
	opI32Store     = 0x36
	opF64Store     = 0x39
	opI32Store16   = 0x3b
	opLastStore    = 0x3e
	opMemorySize   = 0x3f
	opI32Const     = 0x41
	opI64Const     = 0x42
	opF32Const     = 0x43
	opF64Const     = 0x44
	opBulk         = 0xfc
	opVector       = 0xfd
)

const (
	trap       instruction = "\x00"
	block      instruction = "\x02\x40"
	loop       instruction = "\x03\x40"
	ifTrue     instruction = "\x04\x40"
	end        instruction = "\x0b"
	ret        instruction = "\x0f"
	storeWord  instruction = "\x37\x03\x00"
	discard    instruction = "\x1a"
	memorySize instruction = "\x3f\x00"
	memoryGrow instruction = "\x40\x00"
	i32IsZero  instruction = "\x45"
	i32LessS   instruction = "\x48"
	i32LessU   instruction = "\x49"
	i32AtMostU instruction = "\x4d"
	i32Add     instruction = "\x6a"
	i32Sub     instruction = "\x6b"
	i32Mul     instruction = "\x6c"
	i32DivU    instruction = "\x6e"
	i32Xor     instruction = "\x73"
	memoryCopy instruction = "\xfc\x0a\x00\x00"
	memoryFill instruction = "\xfc\x0b\x00"
)

// with returns an opcode with unsigned operands.
func with(op byte, operands ...int) instruction {
	bytes := []byte{op}
	for _, n := range operands {
		bytes = appendNumber(bytes, n)
	}
	return instruction(bytes)
}

func get(local int) instruction { return with(opLocalGet, local) }

func set(local int) instruction { return with(opLocalSet, local) }

func constant(n int) instruction { return signed(opI32Const, n) }

func signed(op byte, n int) instruction {
	bytes := []byte{op}
	for ; n >= 0x40 || n < -0x40; n >>= 7 {
		bytes = append(bytes, byte(n)|0x80)
	}
	return instruction(append(bytes, byte(n)&0x7f))
}

func startsWith(code []instruction, start ...instruction) bool {
	return len(code) >= len(start) && slices.Equal(code[:len(start)], start)
}

func (i instruction) op() byte { return i[0] }

func (i instruction) operands() *cursor { return new(cursor(i[1:])) }

func (i instruction) operand() int { return i.operands().number() }

// offset is that of a load or store, which follows its alignment.
func (i instruction) offset() int {
	operands := i.operands()
	operands.number()
	return operands.number()
}

func (i instruction) withOffset(offset int) instruction { return with(i.op(), i.operand(), offset) }

// depth is how many constructs the instruction opens, or -1 where it closes one.
func (i instruction) depth() int {
	switch i.op() {
	case opBlock, opLoop, opIf:
		return 1
	case opEnd:
		return -1
	}
	return 0
}

// instruction knows the operands that Go's assembler (cmd/internal/obj/wasm) writes.
func (c *cursor) instruction() instruction {
	start := *c
	switch op := c.take(1)[0]; {
	case op == opBrTable:
		c.skipNumbers(c.number() + 1)
	case op == opCallIndirect, op >= opFirstLoad && op <= opLastStore:
		c.skipNumbers(2)
	case op >= opBlock && op <= opIf, op >= opBr && op <= opBrIf, op == opCall,
		op >= opLocalGet && op <= opGlobalSet, op >= opMemorySize && op <= opI64Const:
		c.skipNumbers(1)
	case op == opF32Const:
		c.take(4)
	case op == opF64Const:
		c.take(8)
	case op == opBulk:
		c.take(map[int]int{0x0a: 2, 0x0b: 1}[c.number()])
	case op == opVector:
		c.skipVectorOperands()
	}
	return instruction(start[:len(start)-len(*c)])
}

func (c *cursor) skipVectorOperands() {
	switch op := c.number(); {
	case op <= 0x0b: // loads and the store
		c.skipNumbers(2)
	case op <= 0x0d: // the constant and the shuffle
		c.take(16)
	case op >= 0x15 && op <= 0x22: // lanes
		c.take(1)
	}
}

// skipNumbers passes LEB128 numbers of any sign and width.
func (c *cursor) skipNumbers(n int) {
	for n > 0 {
		if c.take(1)[0] < 0x80 {
			n--
		}
	}
}
