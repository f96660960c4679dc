// Package tape reads the plain data that js/src/tape.ts packs into one run of
// float64 cells, so that a whole request crosses into WebAssembly in one copy.
//
// Each value starts with a cell that holds kind + 8 × n.
package tape

import (
	"unsafe"

	"limid/core/model"
)

// The kinds of value, with the meaning of n and of the cells that follow.
const (
	constant = iota // null, false or true for n = 0, 1 or 2
	number          // the next cell
	text            // n bytes of UTF-8, padded to whole cells
	bytes           // n bytes, likewise
	numbers         // a list of the next n cells
	list            // n values
	record          // n pairs of a text and a value
	again           // the nth of the texts, lists and records that have been completed
)

// Read returns the first value on the tape, as nil, bool, float64, string, []byte,
// []float64, []any or map[string]any. Its lists of numbers and of bytes are
// views of cells.
func Read(cells []float64) any {
	r := reader{cells: cells, completed: make([]any, 0, min(len(cells)/2, 256)), keys: map[int][]string{}}
	return r.value(false)
}

type reader struct {
	cells     []float64
	completed []any
	// keys has those of each record that stands under "branches", by its place among the completed.
	keys map[int][]string
}

func (r *reader) take(n int) []float64 {
	taken := r.cells[:n:n]
	r.cells = r.cells[n:]
	return taken
}

func (r *reader) takeBytes(n int) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(r.take((n+7)/8)))), n)
}

func (r *reader) value(isOrdered bool) any {
	head := int(r.take(1)[0])
	n := head / 8
	var value any
	switch head % 8 {
	case constant:
		return [...]any{nil, false, true}[n]
	case number:
		return r.take(1)[0]
	case bytes:
		return r.takeBytes(n)
	case again:
		return r.completed[n]
	case text:
		value = string(r.takeBytes(n))
	case numbers:
		value = r.take(n)
	case list:
		items := make([]any, n)
		for i := range items {
			items[i] = r.value(false)
		}
		value = items
	case record:
		value = r.record(n, isOrdered)
	}
	r.completed = append(r.completed, value)
	return value
}

func (r *reader) record(n int, isOrdered bool) map[string]any {
	fields := make(map[string]any, n)
	var keys, branches []string
	for range n {
		name := r.value(false).(string)
		head := int(r.cells[0])
		if fields[name] = r.value(name == "branches"); isOrdered {
			keys = append(keys, name)
		}
		if name == "branches" && head%8 == record {
			branches = r.keys[len(r.completed)-1]
		} else if name == "branches" && head%8 == again {
			branches = r.keys[head/8]
		}
	}
	if isOrdered {
		r.keys[len(r.completed)] = keys
	}
	if branches != nil {
		model.NoteBranchOrder(fields, branches)
	}
	return fields
}
