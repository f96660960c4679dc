package main

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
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
	memory    memory
	layout    layout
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
	m := &module{preamble: file[:preambleSize]}
	for rest := cursor(file[preambleSize:]); len(rest) > 0; {
		id, content := rest.number(), rest.sized()
		m.sections = append(m.sections, section{id, content})
		switch {
		case id == codeSection:
			for range content.number() {
				m.functions = append(m.functions, readFunction(content.sized(), firstFunction+len(m.functions)))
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

func (m *module) named(name string) (*function, error) {
	at := slices.IndexFunc(m.functions, func(f *function) bool { return f.name == name })
	if at < 0 {
		return nil, fmt.Errorf("no function is named %s: was the module linked with -s?", name)
	}
	return m.functions[at], nil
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
		// The linker leaves out zeros at the end, even those of an address.
		wordsEnd := (address + len(data) + 7) &^ 7
		if missing := wordsEnd - len(m.memory); missing > 0 {
			m.memory = append(m.memory, make([]byte, missing)...)
		}
		copy(m.memory[address:], data)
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
			s.content = m.encodeSegments()
		}
		file = appendSized(appendNumber(file, s.id), s.content)
	}
	return file
}

// encodeSegments leaves out only long runs of zeros. The linker skips short ones too,
// with tens of thousands of segments, whose addresses compress far worse than the zeros do.
func (m *module) encodeSegments() []byte {
	const firstMemory = 0
	var segments []byte
	count := 0
	for rest := bytes.TrimLeft(m.memory, "\x00"); len(rest) > 0; count++ {
		segments = append(append(segments, firstMemory), constant(len(m.memory)-len(rest))+end...)
		data, after, _ := bytes.Cut(rest, make([]byte, 1024))
		segments, rest = appendSized(segments, data), bytes.TrimLeft(after, "\x00")
	}
	return append(appendNumber(nil, count), segments...)
}
