package main

import "slices"

// Go passes a function one parameter, the PC at which to enter it, and keeps the stack pointer in the next local.
const (
	pcLocal = 0
	spLocal = 1
)

// fetchSP opens a function, and follows each call because the stack may have moved.
var fetchSP = []instruction{with(opGlobalGet, 0), set(spLocal)}

type function struct {
	index  int
	name   string
	locals []locals
	code   []instruction
}

// locals are a run of one type.
type locals struct{ count, kind int }

func readFunction(body cursor) *function {
	f := &function{}
	for range body.number() {
		f.locals = append(f.locals, locals{body.number(), body.number()})
	}
	for len(body) > 0 {
		f.code = append(f.code, body.instruction())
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
func (f *function) followsGo() bool {
	return len(f.code) >= len(fetchSP) && slices.Equal(f.code[:len(fetchSP)], fetchSP)
}

// addIntegers gives a function that follows Go more i32 locals, and returns the first.
func (f *function) addIntegers(count int) int {
	first := pcLocal + 1
	for _, run := range f.locals {
		first += run.count
	}
	f.locals = append(f.locals, locals{count, i32})
	return first
}
