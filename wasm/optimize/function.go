package main

// Go passes a function one parameter, the PC at which to enter it, and keeps the stack pointer in the next local.
// The i32s after those are this command's. They are the same in every function, so that code that is alike compresses.
const (
	pcLocal = iota
	spLocal
	// selfLocal and frameLocal hold two constants: the function's address, and the size of its frame.
	selfLocal
	frameLocal
	scratchA
	scratchB
	scratchC
	addedLocals = scratchC - spLocal
)

// fetchSP opens a function, and follows each call because the stack may have moved.
var fetchSP = []instruction{with(opGlobalGet, 0), set(spLocal)}

var setSP = with(opGlobalSet, 0)

// An address of code is a function's number times pcsOfFunction, plus a PC. The numbers start at firstFunction.
const pcsOfFunction, firstFunction = 1 << 16, 0x1000

type function struct {
	// index is the one that calls use.
	index, number int
	name          string
	locals        []locals
	code          []instruction
	record        *record
}

// locals are a run of one type.
type locals struct{ count, kind int }

func readFunction(body cursor, number int) *function {
	f := &function{number: number}
	for range body.number() {
		f.locals = append(f.locals, locals{body.number(), body.number()})
	}
	for len(body) > 0 {
		f.code = append(f.code, body.instruction())
	}
	if f.followsGo() {
		f.addLocals()
	}
	return f
}

func (f *function) encode() []byte {
	body := appendNumber(nil, len(f.locals))
	for _, run := range f.locals {
		body = appendNumber(appendNumber(body, run.count), run.kind)
	}
	for _, i := range f.code {
		body = append(body, i...)
	}
	return body
}

// followsGo is false for the few helpers in the runtime that have a calling convention of their own.
func (f *function) followsGo() bool { return startsWith(f.code, fetchSP...) }

// drop leaves a trap in place of the code.
func (f *function) drop() { f.locals, f.code = nil, []instruction{trap, end} }

func (f *function) isDropped() bool { return f.code[0] == trap }

func (f *function) address(pc int) instruction { return signed(opI64Const, f.number*pcsOfFunction+pc) }

// returnAddress returns the PC of a constant that is an address in the function.
func (f *function) returnAddress(i instruction) (pc int, ok bool) {
	if i.op() != opI64Const || len(i) != len(f.address(0)) {
		return 0, false
	}
	return i.operand() % pcsOfFunction, i.operand()/pcsOfFunction == f.number
}

// addLocals makes room after the stack pointer, which is the first run of locals.
func (f *function) addLocals() {
	f.locals[0].count += addedLocals
	for at, i := range f.code {
		if i.op() >= opLocalGet && i.op() <= opLocalTee && i.operand() > spLocal {
			f.code[at] = with(i.op(), i.operand()+addedLocals)
		}
	}
}
