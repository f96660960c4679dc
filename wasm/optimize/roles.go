package main

import "slices"

// role is what a call means for the flow of control in its caller.
type role int

const (
	// ordinary calls return, at once or when their goroutine resumes.
	ordinary role = iota
	// Control never passes a final call: it panics, or starts the caller again on a larger stack.
	final
	// After it has recovered from a panic, the runtime enters the caller just before a recovering call.
	recovering
)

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
func rolesOf(functions []*function) map[instruction]role {
	roles := map[instruction]role{}
	for _, f := range functions {
		r := runtimeRoles[f.name]
		if r == ordinary && f.followsGo() && !slices.Contains(f.code, leave) {
			r = final
		}
		roles[with(opCall, f.index)] = r
	}
	return roles
}
