package main

import "slices"

// Go calls a function by pushing a return address, which holds the caller's number and a PC, and passing the PC 0:
//
//	SP -= 8; store(SP, caller<<16 | PC); call(0)
//
// shortenCalls leaves the push to the callee, and has the caller write its number once, where all its calls will push:
//
//	SP -= frame; store(SP-8, caller<<16)
//	…
//	call(^PC)
//
// All that differs from call to call then stands together, and compresses. A negative PC tells the callee to push.
func shortenCalls(f *function) {
	writeNumber := []instruction{get(spLocal), constant(8), i32Sub, f.address(0), storeWord}
	code := slices.Concat(fetchSP, pushForCaller)
	// frameAt is the place just after the frame is taken. Calls before that stay as they are.
	frameAt, hasNumber := -1, false
	for rest := f.code[len(fetchSP):]; len(rest) > 0; {
		pc, call := f.callAt(rest)
		switch {
		case call != nil && frameAt >= 0:
			if !hasNumber {
				code, hasNumber = slices.Insert(code, frameAt, writeNumber...), true
			}
			code = append(code, call...)
			code[len(code)-len(call)+slices.Index(call, constant(0))] = constant(^pc)
			rest = rest[pushLength+len(call):]
		case call != nil:
			code, rest = append(code, rest[:pushLength+len(call)]...), rest[pushLength+len(call):]
		case frameAt < 0 && lowersSP(rest):
			code, rest = append(code, rest[:len(lowerSP(0))]...), rest[len(lowerSP(0)):]
			frameAt = len(code)
		case rest[0].op() == opCall && frameAt >= 0:
			// The runtime's helpers, such as the write barrier, are called without a push, and may write over the number.
			code, rest = append(append(code, rest[0]), writeNumber...), rest[1:]
		default:
			code, rest = append(code, rest[0]), rest[1:]
		}
	}
	f.code = code
}

var pushForCaller = slices.Concat(
	[]instruction{get(pcLocal), constant(0), i32LessS, ifTrue},
	lowerSP(8),
	[]instruction{get(spLocal), get(pcLocal), constant(-1), i32Xor, with(opI32Store16, 1, 0), constant(0), set(pcLocal), end},
)

func lowerSP(by int) []instruction {
	return []instruction{get(spLocal), constant(by), i32Sub, with(opLocalTee, spLocal), setSP}
}

func lowersSP(code []instruction) bool {
	return len(code) > 1 && code[1].op() == opI32Const && startsWith(code, lowerSP(code[1].operand())...)
}

// pushLength is the number of instructions that push a return address.
const pushLength = 8

// indirectCall follows the push, with the callee's address on the stack.
var indirectCall = []instruction{with(opI64Const, 16), i64ShiftRight, wrap, set(pcLocal), constant(0), get(pcLocal), with(opCallIndirect, 0, 0)}

// callAt returns, where code starts with a call, the PC that it pushes and the instructions after the push.
func (f *function) callAt(code []instruction) (pc int, call []instruction) {
	if len(code) < pushLength+2 || code[1] != constant(8) || !lowersSP(code) || code[pushLength-1] != storeWord {
		return 0, nil
	}
	pc, isReturn := f.returnAddress(code[pushLength-2])
	switch rest := code[pushLength:]; {
	case isReturn && rest[0] == constant(0) && rest[1].op() == opCall:
		return pc, rest[:2]
	case isReturn && startsWith(rest, indirectCall...):
		return pc, indirectCall
	}
	return 0, nil
}
