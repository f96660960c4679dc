package main

import "slices"

// growAhead makes the memory grow by a quarter more where it can. Go asks for
// half a megabyte, and V8 can answer each request by collecting the host's whole
// heap. The pages in hand are not touched until Go asks for them.
//
// memory.grow gives -1 where it fails. Its replacement gives 0 otherwise, as Go reads only the sign.
func growAhead(m *module) {
	spare := m.addGlobal()
	getSpare, setSpare := with(opGlobalGet, spare), with(opGlobalSet, spare)
	for _, f := range m.functions {
		at := slices.Index(f.code, memoryGrow)
		if at < 0 {
			continue
		}
		asked := f.addIntegers(3)
		extra, granted := asked+1, asked+2
		// attempt grows by the pages that some code counts, if too few are in hand. Each asks
		// for enough, since Go renews the host's view of the memory only after a success.
		attempt := func(pages ...instruction) []instruction {
			return slices.Concat(
				[]instruction{getSpare, get(asked), i32LessU, ifTrue}, pages,
				[]instruction{set(extra), get(extra), memoryGrow, constant(1), i32Add, ifTrue},
				[]instruction{getSpare, get(extra), i32Add, setSpare, end, end},
			)
		}
		f.code = slices.Concat(
			f.code[:at], []instruction{set(asked)},
			attempt(get(asked), memorySize, constant(4), i32DivU, i32Add),
			attempt(get(asked), getSpare, i32Sub),
			[]instruction{getSpare, get(asked), i32LessU, i32IsZero, set(granted)},
			[]instruction{get(granted), ifTrue, getSpare, get(asked), i32Sub, setSpare, end},
			[]instruction{get(granted), constant(1), i32Sub},
			f.code[at+1:],
		)
	}
}
