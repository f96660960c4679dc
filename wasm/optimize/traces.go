package main

import (
	"bytes"
	"encoding/binary"
	"errors"
	"maps"
	"slices"
	"strings"
)

// The layout of the function table, from pcHeader and moduledata in
// runtime/symtab.go, _func in runtime/runtime2.go, and internal/abi/symtab.go.
var tableMagic = []byte{0xf1, 0xff, 0xff, 0xff, 0, 0, 1, 8}

// Offsets in the header.
const (
	headerCount     = 8
	headerNames     = 32
	headerPCTables  = 56
	headerFunctions = 64
)

// Offsets in a function's record, which ends in its lists of PC tables and of function data.
const (
	recordName      = 4
	recordSPTable   = 16
	recordFileTable = 20
	recordLineTable = 24
	recordPCCount   = 28
	recordUnit      = 32
	recordStartLine = 36
	recordDataCount = 43
	recordLists     = 44
)

// moduleFunctionData is the offset of gofunc in moduledata.
const moduleFunctionData = 344

const noData = 1<<32 - 1

// Inlined calls and the values of arguments matter only to a trace, and unsafe
// points only to preemption, which WebAssembly lacks. The rest serves the
// collector, stack growth, defer and the messages of panics.
var (
	tracePCTables = []int{0, 2, 3} // UnsafePoint, InlTreeIndex, ArgLiveIndex
	traceData     = []int{3, 5, 6} // InlTree, ArgInfo, ArgLiveInfo
)

type memory []byte

func (m memory) word(at int) int { return int(binary.LittleEndian.Uint32(m[at:])) }

func (m memory) setWord(at int, word uint32) { binary.LittleEndian.PutUint32(m[at:], word) }

// needed says, for each offset at which a piece of some table starts, whether any function still refers to it.
type needed map[int]bool

func (n needed) note(offset int, keep bool) { n[offset] = n[offset] || keep }

// eraseOthers zeroes each piece that is not needed, up to the start of the next.
func (n needed) eraseOthers(table []byte) {
	starts := slices.Sorted(maps.Keys(n))
	for i := 1; i < len(starts); i++ {
		if !n[starts[i-1]] {
			clear(table[starts[i-1]:starts[i]])
		}
	}
}

// eraseTraces zeroes file names, line numbers, inlining records and most
// function names in place, and marks them as absent in the way that the runtime expects.
func eraseTraces(m memory) error {
	if bytes.Count(m, tableMagic) != 1 {
		return errors.New("cannot find the function table")
	}
	header := bytes.Index(m, tableMagic)
	locate := func(field int) int { return header + m.word(header+field) }
	names, pcTables, functions := locate(headerNames), locate(headerPCTables), locate(headerFunctions)

	e := eraser{memory: m, names: names, pcTables: needed{}, data: needed{}}
	end := 0
	for i := range m.word(header + headerCount) {
		record := functions + m.word(functions+8*i+4)
		e.eraseName(record)
		end = e.erasePositions(record)
	}
	data := m.functionData(header, names)
	if data < end || data >= end+64 {
		return errors.New("the function data do not follow the last record")
	}
	clear(m[names:pcTables]) // the names of functions, then those of files
	copy(m[names:], keptNames)
	e.pcTables.eraseOthers(m[pcTables:])
	e.data.eraseOthers(m[data:])
	return nil
}

// functionData finds their address in moduledata, which opens with those of the header and the names.
func (m memory) functionData(header, names int) int {
	opening := binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(nil, uint64(header)), uint64(names))
	return m.word(bytes.Index(m, opening) + moduleFunctionData)
}

type eraser struct {
	memory
	names          int
	pcTables, data needed
}

// keptNames are the prefixes by which the runtime knows the stubs of reflect and its own goroutines.
const keptNames = "\x00reflect.makeFuncStub\x00reflect.methodValueCall\x00runtime.\x00"

// eraseName points a record at the one of keptNames that its name starts with, or at none.
func (e eraser) eraseName(record int) {
	name, offset := e.memory[e.names+e.word(record+recordName):], 0
	for prefix := range strings.SplitSeq(strings.Trim(keptNames, "\x00"), "\x00") {
		if bytes.HasPrefix(name, []byte(prefix)) {
			offset = strings.Index(keptNames, prefix)
		}
	}
	e.setWord(record+recordName, uint32(offset))
}

// erasePositions unlinks a record's trace tables, and returns where the record ends.
func (e eraser) erasePositions(record int) int {
	visit := func(table needed, slot int, keep bool, absent uint32) {
		if offset := e.word(slot); offset != int(absent) {
			table.note(offset, keep)
		}
		if !keep {
			e.setWord(slot, absent)
		}
	}
	visit(e.pcTables, record+recordSPTable, true, 0)
	visit(e.pcTables, record+recordFileTable, false, 0)
	visit(e.pcTables, record+recordLineTable, false, 0)
	e.setWord(record+recordUnit, 0)
	e.setWord(record+recordStartLine, 0)

	slot := record + recordLists
	for kind := range e.word(record + recordPCCount) {
		visit(e.pcTables, slot, !slices.Contains(tracePCTables, kind), 0)
		slot += 4
	}
	for kind := range int(e.memory[record+recordDataCount]) {
		visit(e.data, slot, !slices.Contains(traceData, kind), noData)
		slot += 4
	}
	return slot
}
