package main

import "slices"

// prune drops the functions and messages that nothing leads to once the faults are traps,
// and zeroes all that the runtime does not read of the types. It takes any constant or
// datum that could be an address for one, as a conservative collector does.
func prune(m *module, messages []span) {
	p := &pruner{module: m, live: map[*function]bool{}, types: newKeptTypes(m), isNamed: make([]bool, m.layout.header)}
	for _, f := range m.functions {
		// The host enters by those with a calling convention of their own.
		if !f.followsGo() {
			p.keep(f)
		}
	}
	at := m.layout
	for datum := 0; datum < len(m.memory); datum += 8 {
		if (datum < at.header || datum >= at.end) && (datum < at.types || datum >= at.itabs) {
			p.follow(m.memory.pointer(datum))
		}
	}
	for _, f := range m.functions {
		if !p.live[f] {
			f.drop()
		}
	}
	p.types.eraseOthers()
	for _, text := range messages {
		if !slices.Contains(p.isNamed[text.start:text.end], true) {
			clear(m.memory[text.start:text.end])
		}
	}
}

type pruner struct {
	*module
	live  map[*function]bool
	types *keptTypes
	// isNamed marks the addresses of constant data that were met.
	isNamed []bool
}

func (p *pruner) follow(address int) {
	if n := address/pcsOfFunction - firstFunction; n >= 0 && n < len(p.functions) {
		p.keep(p.functions[n])
	} else if address >= p.layout.types && address < p.layout.itabs {
		for _, next := range p.types.keep(address) {
			p.follow(next)
		}
	} else if address >= 0 && address < len(p.isNamed) {
		p.isNamed[address] = true
	}
}

func (p *pruner) keep(f *function) {
	if p.live[f] {
		return
	}
	p.live[f] = true
	for _, i := range f.code {
		switch i.op() {
		case opCall:
			if n := i.operand() - p.functions[0].index; n >= 0 {
				p.keep(p.functions[n])
			}
		case opI32Const, opI64Const:
			if len(i) <= len(f.address(0)) {
				p.follow(i.operand())
			}
		}
	}
}
