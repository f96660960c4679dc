package main

import (
	"encoding/binary"
	"errors"
	"maps"
	"slices"
	"strings"
)

// A record is what the collector, stack growth and defer need of a function's _func (runtime/runtime2.go).
// The rest of that serves stack traces, or preemption, which WebAssembly lacks. recover also reads
// the tree of inlined calls, but finds the same without it while Go inlines no function that recovers.
type record struct {
	name, arguments, kind int
	// deferReturn is the PC at which the function goes on after it has recovered, or 0.
	deferReturn           int
	frameSizes, stackMaps pcTable
	// data are offsets from layout.functionData.
	data []int
}

// Offsets in a _func, which ends in its lists of PC tables and of data.
const (
	recordName        = 4
	recordArguments   = 8
	recordDeferReturn = 12
	recordFrameSizes  = 16
	recordTableCount  = 28
	recordKind        = 40 // a byte of ID, one of flags, and in the fourth the number of data
	recordLists       = 44
)

// Indices in those lists, from internal/abi/symtab.go. The data up to openDefers are kept, but for inlineTree.
const (
	stackMapIndex = 1
	inlineTree    = 3
	openDefers    = 4
	noData        = 1<<32 - 1
)

// recordSize is that of a record as it is written.
const recordSize = recordLists + 4*(stackMapIndex+1) + 4*(openDefers+1)

func (r *record) frameSize() int { return slices.Max(append(r.frameSizes, 0)) }

func (r *record) isAssembly() bool {
	const funcFlagAsm = 4 << 8
	return r.kind&funcFlagAsm != 0
}

// keptNames are the prefixes by which the runtime knows the stubs of reflect and its own goroutines.
const keptNames = "\x00reflect.makeFuncStub\x00reflect.methodValueCall\x00runtime.\x00"

func (m *module) readRecords() (err error) {
	if m.layout, err = m.memory.layout(); err != nil {
		return err
	}
	for i, f := range m.functions {
		at := m.layout.functions + m.memory.word(m.layout.functions+8*i+4)
		word := func(offset int) int { return m.memory.word(at + offset) }
		table := func(offset int) pcTable { return readPCTable(m.memory[m.layout.pcTables:], word(offset)) }
		r := &record{arguments: word(recordArguments), kind: word(recordKind) & 0xffff, deferReturn: word(recordDeferReturn), frameSizes: table(recordFrameSizes)}
		for prefix := range strings.SplitSeq(strings.Trim(keptNames, "\x00"), "\x00") {
			if string(m.memory[m.layout.names+word(recordName):][:len(prefix)]) == prefix {
				r.name = strings.Index(keptNames, prefix)
			}
		}
		if word(recordTableCount) > stackMapIndex {
			r.stackMaps = table(recordLists + 4*stackMapIndex)
		}
		for kind := range word(recordKind) >> 24 {
			r.data = append(r.data, word(recordLists+4*(word(recordTableCount)+kind)))
		}
		f.record = r
	}
	return nil
}

// writeRecords writes the tables about functions anew, with no more than the records hold.
func (m *module) writeRecords() error {
	at := m.layout
	pcTables, data := newHeap(1), newHeap(8)
	piece := m.functionData()
	// The records follow an index, which fillIndices writes.
	records := make([]byte, 8*(len(m.functions)+1))
	for _, f := range m.functions {
		r := *f.record
		if f.isDropped() {
			r = record{}
		}
		records = appendWords(records, 0, r.name, r.arguments, r.deferReturn, pcTables.add(r.frameSizes.encode()), 0, 0)
		records = appendWords(records, stackMapIndex+1, 0, 0, r.kind|(openDefers+1)<<24, 0, pcTables.add(r.stackMaps.encode()))
		for kind := range openDefers + 1 {
			if kind >= len(r.data) || kind == inlineTree || r.data[kind] == noData {
				records = appendWords(records, noData)
			} else {
				records = appendWords(records, data.add(piece[r.data[kind]]))
			}
		}
	}
	if len(pcTables.bytes) > at.functions-at.pcTables || len(records) > at.functionData-at.functions || len(data.bytes) > at.buckets-at.functionData {
		return errors.New("the new tables about functions are larger than the old")
	}
	clear(m.memory[at.names:at.end])
	copy(m.memory[at.names:], keptNames)
	copy(m.memory[at.pcTables:], pcTables.bytes)
	copy(m.memory[at.functions:], records)
	copy(m.memory[at.functionData:], data.bytes)
	return m.fillIndices()
}

// functionData returns each piece by its offset. One ends where the next starts.
func (m *module) functionData() map[int][]byte {
	all := m.memory[m.layout.functionData:m.layout.buckets]
	pieces := map[int][]byte{len(all): nil}
	for _, f := range m.functions {
		for _, offset := range f.record.data {
			pieces[min(offset, len(all))] = nil
		}
	}
	starts := slices.Sorted(maps.Keys(pieces))
	for i, end := range starts[1:] {
		pieces[starts[i]] = all[starts[i]:end]
	}
	return pieces
}

// fillIndices has the program write, as it starts, the numbers in the tables that just count up: gzip cannot shorten those.
func (m *module) fillIndices() error {
	start, err := m.named("runtime.rt0_go")
	if err != nil {
		return err
	}
	const bucketsOfFunction = 16 * 20 // its 65,536 PCs have a bucket of 20 bytes for each 4,096
	const i = scratchA
	count := len(m.functions)
	fill := func(address, stride, count, first, step int) []instruction {
		return []instruction{
			constant(0), set(i), loop,
			get(i), constant(stride), i32Mul, get(i), constant(step), i32Mul, constant(first), i32Add, with(opI32Store, 2, address),
			get(i), constant(1), i32Add, with(opLocalTee, i), constant(count), i32LessU, with(opBrIf, 0), end,
		}
	}
	index, indexSize := m.layout.functions, 8*(count+1)
	start.code = slices.Concat(
		fill(index, 8, count+1, firstFunction, 1),
		fill(index+4, 8, count, indexSize, recordSize),
		fill(index+indexSize, recordSize, count, firstFunction, 1),
		fill(m.layout.buckets, bucketsOfFunction, count, 0, 1),
		start.code,
	)
	return nil
}

// A heap holds each different piece once. The offset of the empty piece is 0.
type heap struct {
	bytes     []byte
	offsets   map[string]int
	alignment int
}

func newHeap(alignment int) *heap {
	return &heap{bytes: []byte{0}, offsets: map[string]int{"": 0}, alignment: alignment}
}

func (h *heap) add(piece []byte) int {
	offset, known := h.offsets[string(piece)]
	if !known {
		h.bytes = append(h.bytes, make([]byte, -len(h.bytes)&(h.alignment-1))...)
		offset, h.bytes = len(h.bytes), append(h.bytes, piece...)
		h.offsets[string(piece)] = offset
	}
	return offset
}

// A pcTable has a value for each PC of a function. The last holds from there on.
type pcTable []int

// readPCTable reads pairs of a change in the value and a number of PCs (step, in runtime/symtab.go).
func readPCTable(tables []byte, offset int) (t pcTable) {
	for c, value := cursor(tables[offset:]), -1; offset > 0 && (c[0] != 0 || t == nil); {
		change := c.number()
		value += change>>1 ^ -(change & 1)
		t = append(t, slices.Repeat([]int{value}, c.number())...)
	}
	return t
}

func (t pcTable) encode() (bytes []byte) {
	for previous := -1; len(t) > 0; {
		value := t[0]
		length := slices.IndexFunc(t, func(v int) bool { return v != value })
		if bytes = binary.AppendVarint(bytes, int64(value-previous)); length < 0 {
			return append(appendNumber(bytes, pcsOfFunction-1), 0)
		}
		bytes, previous, t = appendNumber(bytes, length), value, t[length:]
	}
	return nil
}
