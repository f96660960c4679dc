package main

import (
	"bytes"
	"encoding/binary"
	"errors"
)

// memory is a module's data as the program finds it.
type memory []byte

func (m memory) half(at int) int { return int(binary.LittleEndian.Uint16(m[at:])) }

func (m memory) word(at int) int { return int(binary.LittleEndian.Uint32(m[at:])) }

func (m memory) pointer(at int) int { return int(binary.LittleEndian.Uint64(m[at:])) }

func appendWords(to []byte, words ...int) []byte {
	for _, word := range words {
		to = binary.LittleEndian.AppendUint32(to, uint32(word))
	}
	return to
}

// layout has the addresses of the runtime's tables, in the order in which they lie.
type layout struct {
	// header is the start of the tables about functions, and end their end.
	header, names, pcTables, functions, functionData, buckets, end int
	// The descriptors of types end where the itabs start.
	types, itabs int
}

// headerMagic opens pcHeader, in runtime/symtab.go.
var headerMagic = []byte{0xf1, 0xff, 0xff, 0xff, 0, 0, 1, 8}

// layout reads moduledata (runtime/symtab.go), which opens with the addresses of the header and the names.
func (m memory) layout() (layout, error) {
	if bytes.Count(m, headerMagic) != 1 {
		return layout{}, errors.New("cannot find the function table")
	}
	const headerNames = 32
	header := bytes.Index(m, headerMagic)
	start := bytes.Index(m, appendWords(nil, header, 0, header+m.word(header+headerNames), 0))
	field := func(index int) int { return m.pointer(start + 8*index) }
	const funcnametab, pctab, pclntable, findfunctab, types, itaboffset, gofunc, epclntab = 1, 10, 13, 19, 37, 40, 43, 44
	return layout{
		header: header, names: field(funcnametab), pcTables: field(pctab), functions: field(pclntable),
		functionData: field(gofunc), buckets: field(findfunctab), end: field(epclntab),
		types: field(types), itabs: field(types) + field(itaboffset),
	}, nil
}
