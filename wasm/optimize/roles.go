package main

import "slices"

// role is what a call means for the flow of control in its caller. Most have
// none: they return, at once or when their goroutine resumes.
type role int

const (
	// Control never passes a final call: it panics, or starts the caller again on a larger stack.
	final role = iota + 1
	// After it has recovered from a panic, the runtime enters the caller just before a recovering call.
	recovering
	// A faulting call is final, and a trap takes its place.
	faulting
	// A leaf calls nothing. So it cannot pause or move the stack, and nothing reads its return address.
	leaf
	// Go calls the runtime for the minimum and the maximum of two float64s. An instruction has the same rules for NaN and -0.
	minimum
	maximum
)

var instructionOf = map[role]instruction{minimum: "\xa4", maximum: "\xa5"}

// runtimeRoles are those that a function's code does not show. They are in runtime/panic.go and asm_wasm.s.
var runtimeRoles = map[string]role{
	"runtime.gopanic":          final,
	"runtime.sigpanic":         final,
	"runtime.throw":            final,
	"runtime.fatal":            final,
	"runtime.morestack_noctxt": final,
	"runtime.deferreturn":      recovering,
}

// rolesOf returns the role of a call to each function.
func rolesOf(m *module) (map[instruction]role, error) {
	roles := map[instruction]role{}
	for _, f := range m.functions {
		switch call := with(opCall, f.index); {
		case !f.followsGo():
		case f.name == "runtime.fmin64":
			roles[call] = minimum
		case f.name == "runtime.fmax64":
			roles[call] = maximum
		case !slices.Contains(f.code, ret):
			// Each return in Go is a return here. A function without one can only unwind.
			roles[call] = final
		case f.isLeaf():
			roles[call] = leaf
		}
	}
	for name, r := range runtimeRoles {
		f, err := m.named(name)
		if err != nil {
			return nil, err
		}
		roles[with(opCall, f.index)] = r
	}
	return roles, nil
}

// isLeaf is false, too, for assembly that returns 1 to unwind.
func (f *function) isLeaf() bool {
	for at, i := range f.code {
		if i.op() == opCall || i.op() == opCallIndirect || i == ret && f.code[at-1] != constant(0) {
			return false
		}
	}
	return true
}
