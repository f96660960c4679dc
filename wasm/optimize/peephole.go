package main

import "slices"

const (
	opLastLoad = 0x35
	opEqual    = 0x51 // the first comparison of two i64s
	opAtLeastU = 0x5a // and the last
)

const (
	nop           instruction = "\x01"
	i64IsZero     instruction = "\x50"
	i64ShiftRight instruction = "\x88"
	i64Add        instruction = "\x7c"
	wrap          instruction = "\xa7"
	extend        instruction = "\xad"
)

// opposites has, for each comparison of two i64s, the one that holds where it does not.
const opposites = "\x52\x51\x59\x5a\x57\x58\x55\x56\x53\x54"

// shorten rewrites the short runs that Go's assembler writes the long way.
func shorten(f *function) {
	var out tail
	for _, i := range f.code {
		switch last := out.at(1); {
		case i == nop:
		case i == wrap && last == extend:
			out.drop(1)
		case i == i64IsZero && last == extend:
			out[len(out)-1] = i32IsZero
		case i == i32IsZero && last == i32IsZero && out.at(2) == i64IsZero:
			out.drop(1)
		case i.op() == opLocalTee && last == get(i.operand()):
		case i.op() == opLocalGet && i.operand() != spLocal && last == set(i.operand()):
			out[len(out)-1] = with(opLocalTee, i.operand())
		case i.op() == opLocalSet && last == with(opLocalTee, i.operand()):
			out[len(out)-1] = i
		case i == i32IsZero && last.op() >= opEqual && last.op() <= opAtLeastU:
			out[len(out)-1] = instruction(opposites[last.op()-opEqual:][:1])
		case i.op() == opLocalSet && last == get(i.operand()):
			out.drop(1)
		default:
			out.add(i)
		}
	}
	f.code = out
}

// A tail is code that is read from its end.
type tail []instruction

// at counts back from 1, and gives a nop before the start.
func (t tail) at(back int) instruction {
	if back > len(t) {
		return nop
	}
	return t[len(t)-back]
}

func (t *tail) drop(n int) { *t = (*t)[:len(*t)-n] }

// add appends an instruction. A constant added to the stack pointer becomes the offset of a load or store.
func (t *tail) add(i instruction) {
	back := t.afterAddress(i)
	if sum := t.at(back + 3); back >= 0 && t.at(back+1) == wrap && t.at(back+2) == i64Add && sum.op() == opI64Const &&
		sum[len(sum)-1] < 0x40 && t.at(back+4) == extend && t.at(back+5) == get(spLocal) {
		i = i.withOffset(i.offset() + sum.operand())
		*t = slices.Delete(*t, len(*t)-back-4, len(*t)-back)
	}
	*t = append(*t, i)
}

// afterAddress counts the instructions since the address that a load or store would use. It is -1 for any other.
func (t tail) afterAddress(i instruction) int {
	switch {
	case i.op() < opFirstLoad || i.op() > opLastStore:
		return -1
	case i.op() <= opLastLoad:
		return 0
	}
	return t.operandLength()
}

// operandLength counts the instructions that give the last value, or is -1 unless they are of the commonest kinds.
func (t tail) operandLength() int {
	for back, needed := 1, 1; ; back++ {
		switch i := t.at(back); {
		case i.op() == opLocalGet, i.op() >= opI32Const && i.op() <= opF64Const:
			if needed--; needed == 0 {
				return back
			}
		case i == i64Add:
			needed++
		case i != wrap && i != extend && i.op() != opLocalTee && (i.op() < opFirstLoad || i.op() > opLastLoad):
			return -1
		}
	}
}
