package main

import "slices"

// longestInline is the most bytes that are moved without the host's help.
const longestInline = 256

// inlineBulk turns short copies and clears into loads and stores. Go uses
// memory.copy for anything longer than two words, and V8 leaves WebAssembly for each.
func inlineBulk(f *function) {
	var m mover
	for at, i := range f.code {
		switch {
		case i != memoryCopy && i != memoryFill:
			m.write(i)
		case f.code[at-1].op() != opI32Const:
			m.variable(i)
		case f.code[at-1].operand() <= longestInline:
			m.code = m.code[:len(m.code)-1]
			m.fixed(i, f.code[at-1].operand())
		default:
			m.write(i)
		}
	}
	f.code = m.code
}

// mover writes code with the operands in locals. Go (cmd/compile/internal/wasm) fills with zeros only.
type mover struct{ code []instruction }

const toLocal, fromLocal, sizeLocal = scratchA, scratchB, scratchC

func (m *mover) write(code ...instruction) { m.code = append(m.code, code...) }

// piece is some bytes at an offset, from the start or from where the last span starts.
type piece struct {
	offset, width int
	late          bool
}

// cover returns pieces for a span of bytes. The last may overlap the one before.
func cover(span int, late bool) (pieces []piece) {
	width := 16
	for width > span {
		width /= 2
	}
	for offset := 0; offset < span; offset += width {
		pieces = append(pieces, piece{min(offset, span-width), width, late})
	}
	return pieces
}

func (m *mover) fixed(op instruction, size int) {
	m.write(set(fromLocal), set(toLocal))
	m.move(op, cover(size, false))
}

// variable moves a size from span to twice that as its first span bytes and its last.
func (m *mover) variable(op instruction) {
	m.write(set(sizeLocal), set(fromLocal), set(toLocal), block)
	m.write(get(sizeLocal), constant(longestInline+1), i32LessU, ifTrue)
	for span := longestInline / 2; span > 0; span /= 2 {
		m.write(constant(span-1), get(sizeLocal), i32LessU, ifTrue)
		m.write(get(sizeLocal), constant(span), i32Sub, set(sizeLocal))
		m.move(op, append(cover(span, false), cover(span, true)...))
		m.write(with(opBr, 2), end)
	}
	m.write(with(opBr, 1), end, get(toLocal), get(fromLocal), get(sizeLocal), op, end)
}

// The opcodes by width in bytes.
var (
	loads  = map[int]instruction{1: "\x31", 2: "\x33", 4: "\x35", 8: "\x29", 16: "\xfd\x00"}
	stores = map[int]instruction{1: "\x3c", 2: "\x3d", 4: "\x3e", 8: "\x37", 16: "\xfd\x0b"}
)

// move loads every piece before it stores any, so the two ranges may overlap.
func (m *mover) move(op instruction, pieces []piece) {
	const unaligned = 0
	for _, p := range pieces {
		m.address(toLocal, p)
		switch {
		case op == memoryCopy:
			m.address(fromLocal, p)
			m.write(loads[p.width] + with(unaligned, p.offset))
		case p.width == 16:
			m.write(with(opI64Const, 0), "\xfd\x12") // i64x2.splat
		default:
			m.write(with(opI64Const, 0))
		}
	}
	for _, p := range slices.Backward(pieces) {
		m.write(stores[p.width] + with(unaligned, p.offset))
	}
}

func (m *mover) address(local int, p piece) {
	m.write(get(local))
	if p.late {
		m.write(get(sizeLocal), i32Add)
	}
}
