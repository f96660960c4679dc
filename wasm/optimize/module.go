package main

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"
)

const preambleSize = 8

// The IDs of sections.
const (
	customSection = 0
	globalSection = 6
	codeSection   = 10
	dataSection   = 11
)

// module is a binary with its code decoded, and its data laid out as memory.
type module struct {
	preamble  []byte
	sections  []section
	functions []*function
	memory    []byte
	// start is the address of the first datum.
	start int
}

type section struct {
	id      int
	content cursor
}

// cursor reads LEB128 numbers. The signed ones that matter here are not negative, and read the same as unsigned.
type cursor []byte

func (c *cursor) number() int {
	n, size := binary.Uvarint(*c)
	*c = (*c)[size:]
	return int(n)
}

func (c *cursor) take(n int) cursor {
	taken := (*c)[:n]
	*c = (*c)[n:]
	return taken
}

// sized takes a length, and then that many bytes.
func (c *cursor) sized() cursor { return c.take(c.number()) }

func appendNumber(to []byte, n int) []byte { return binary.AppendUvarint(to, uint64(n)) }

func appendSized(to, content []byte) []byte {
	return append(appendNumber(to, len(content)), content...)
}

func readModule(file []byte) (*module, error) {
	m := &module{preamble: file[:preambleSize], start: math.MaxInt}
	for rest := cursor(file[preambleSize:]); len(rest) > 0; {
		id, content := rest.number(), rest.sized()
		m.sections = append(m.sections, section{id, content})
		switch {
		case id == codeSection:
			for range content.number() {
				m.functions = append(m.functions, readFunction(content.sized()))
			}
		case id == dataSection:
			if err := m.readSegments(content); err != nil {
				return nil, err
			}
		case id == customSection && string(content.sized()) == "name":
			m.readNames(content)
		}
	}
	return m, nil
}

// readNames reads the linker's last section, which names each function in order.
func (m *module) readNames(content cursor) {
	_, names := content.number(), content.sized()
	for i := range names.number() {
		m.functions[i].index, m.functions[i].name = names.number(), string(names.sized())
	}
}

func (m *module) readSegments(content cursor) error {
	for range content.number() {
		memory, op, address, last := content.number(), content.number(), content.number(), content.number()
		if memory != 0 || op != opI32Const || last != opEnd {
			return errors.New("the data segments are not as the Go linker writes them")
		}
		data := content.sized()
		if missing := address + len(data) - len(m.memory); missing > 0 {
			m.memory = append(m.memory, make([]byte, missing)...)
		}
		copy(m.memory[address:], data)
		m.start = min(m.start, address)
	}
	return nil
}

// addGlobal adds an i32 that starts at 0, and returns its index.
func (m *module) addGlobal() int {
	const mutable = 1
	s := &m.sections[slices.IndexFunc(m.sections, func(s section) bool { return s.id == globalSection })]
	count := s.content.number()
	s.content = slices.Concat(appendNumber(nil, count+1), s.content, []byte{i32, mutable}, []byte(constant(0)+end))
	return count
}

func (m *module) dropCustomSections() {
	m.sections = slices.DeleteFunc(m.sections, func(s section) bool { return s.id == customSection })
}

func (m *module) encode() []byte {
	file := slices.Clone(m.preamble)
	for _, s := range m.sections {
		switch s.id {
		case codeSection:
			s.content = appendNumber(nil, len(m.functions))
			for _, f := range m.functions {
				s.content = appendSized(s.content, f.encode())
			}
		case dataSection:
			// The linker skips runs of zeros with tens of thousands of segments,
			// whose addresses compress far worse than the zeros do.
			const segments, firstMemory = 1, 0
			s.content = append([]byte{segments, firstMemory}, constant(m.start)+end...)
			s.content = appendSized(s.content, m.memory[m.start:])
		}
		file = appendSized(appendNumber(file, s.id), s.content)
	}
	return file
}
