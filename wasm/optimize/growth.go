package main

import "slices"

// growAhead makes the memory grow by an eighth more than Go asks for, which is
// as little as half a megabyte: V8 can answer each request by collecting the
// host's whole heap. Spare pages stay untouched. memory.grow becomes:
//
//	if spare < asked, try to grow by asked + size/8
//	if spare < asked, try to grow by asked - spare
//	if spare < asked, give -1, or else take asked from spare and give 0
//
// Go (runtime/mem_wasm.go) reads only the sign. It renews the host's view of
// the memory only after a success, so no attempt may grow by too little.
func growAhead(m *module) {
	spare := m.addGlobal()
	getSpare, setSpare := with(opGlobalGet, spare), with(opGlobalSet, spare)
	for _, f := range m.functions {
		at := slices.Index(f.code, memoryGrow)
		if at < 0 {
			continue
		}
		const asked, extra, granted = scratchA, scratchB, scratchC
		attempt := func(pages ...instruction) []instruction {
			return slices.Concat(
				[]instruction{getSpare, get(asked), i32LessU, ifTrue}, pages,
				[]instruction{set(extra), get(extra), memoryGrow, constant(1), i32Add, ifTrue},
				[]instruction{getSpare, get(extra), i32Add, setSpare, end, end},
			)
		}
		f.code = slices.Concat(
			f.code[:at], []instruction{set(asked)},
			attempt(get(asked), memorySize, constant(8), i32DivU, i32Add),
			attempt(get(asked), getSpare, i32Sub),
			[]instruction{getSpare, get(asked), i32LessU, i32IsZero, set(granted)},
			[]instruction{get(granted), ifTrue, getSpare, get(asked), i32Sub, setSpare, end},
			[]instruction{get(granted), constant(1), i32Sub},
			f.code[at+1:],
		)
	}
}
