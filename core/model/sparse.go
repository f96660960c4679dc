package model

import (
	"slices"
	"unsafe"
)

// Sparse says where the entries of a table of probabilities stand, so that its zeros take no memory and a row that recurs is held once.
// Decode gives one to a large table of a repeating node, unless that is written as one flat list.
type Sparse struct {
	// Rows has, for each combination of the parents' states, the number of its row.
	Rows []int32
	// Starts has the first entry of each row, and then the number of entries. A row has at least one, which may be 0.
	Starts []int32
	// States has the node's own state at each entry. They rise within a row.
	States []int32
}

// keepsSparse reports whether a table that is about to be read is worth keeping sparse.
func (s *sheet) keepsSparse() bool {
	const leastCells = 1 << 12
	_, isFlat := s.source.([]float64)
	n := &s.Nodes[s.node]
	return n.Type == Chance && n.Repeats && !s.isFirst && s.gate == nil && !isFlat && s.size() >= leastCells && !s.hasConditions()
}

// sparseBranch reads a part of a table, and keeps the nonzero entries of its rows.
func (f *flattener) sparseBranch(v any, depth, size int) *flaw {
	width := len(f.Nodes[f.node].States)
	var identity unsafe.Pointer
	if list, isList := v.([]float64); isList && depth == len(f.axes)-1 && len(list) == width {
		identity = unsafe.Pointer(&list[0])
	}
	if row, met := f.shared[identity]; met {
		f.sparse.Rows, f.base = append(f.sparse.Rows, row), f.base-width
		return nil
	}
	if object, isKeyed := v.(map[string]any); isKeyed && depth == len(f.axes)-1 && f.keyedRow(object) {
		return nil
	}
	known := len(f.expressions)
	if flaw := f.denseBranch(v, depth, size); flaw != nil {
		return flaw
	}
	// What is in cells now was read by this branch itself, and so were the last expressions.
	for at, p := range f.cells {
		isExpression := known < len(f.expressions) && f.expressions[known].At == at
		if isExpression {
			f.expressions[known].At = len(f.entries)
			known++
		}
		if p != 0 || isExpression {
			f.entries, f.sparse.States = append(f.entries, p), append(f.sparse.States, int32(at%width))
		}
		if at%width == width-1 {
			f.endRow()
		}
	}
	if f.cells = f.cells[:0]; identity != nil {
		f.shared[identity] = int32(len(f.sparse.Starts) - 2)
	}
	return nil
}

// keyedRow reads a row of numbers by state, in time that does not depend on the states that it leaves out.
// It adds nothing if the row has anything else.
func (f *flattener) keyedRow(object map[string]any) bool {
	s, start := f.sparse, len(f.entries)
	for name := range object {
		state, known := f.places()[name]
		if _, isNumber := object[name].(float64); !known || !isNumber {
			s.States = s.States[:start]
			return false
		}
		s.States = append(s.States, int32(state))
	}
	slices.Sort(s.States[start:])
	for _, state := range s.States[start:] {
		f.entries = append(f.entries, object[f.Nodes[f.node].States[state]].(float64))
	}
	f.endRow()
	return true
}

func (f *flattener) endRow() {
	s := f.sparse
	if int(s.Starts[len(s.Starts)-1]) == len(f.entries) {
		f.entries, s.States = append(f.entries, 0), append(s.States, 0)
	}
	s.Rows, s.Starts = append(s.Rows, int32(len(s.Starts)-1)), append(s.Starts, int32(len(f.entries)))
	f.base -= len(f.Nodes[f.node].States)
}

// checkSparse checks one that a Go program may have built.
func (s *sheet) checkSparse() *Error {
	n, rows := &s.Nodes[s.node], len(s.sparse.Starts)-1
	fits := n.Type == Chance && n.Repeats && s.gate == nil && rows > 0 && s.sparse.Starts[0] == 0 &&
		int(s.sparse.Starts[rows]) == len(s.table) && len(s.sparse.States) == len(s.table) &&
		len(s.sparse.Rows) == combinations(s.axes()[:len(s.parents)]) && slices.Min(s.sparse.Rows) >= 0 && int(slices.Max(s.sparse.Rows)) < rows
	for row := 0; fits && row < rows; row++ {
		from, to := s.sparse.Starts[row], s.sparse.Starts[row+1]
		fits = from < to && int(to) <= len(s.table) && s.sparse.States[from] >= 0 && int(s.sparse.States[to-1]) < len(n.States)
		for at := from + 1; fits && at < to; at++ {
			fits = s.sparse.States[at-1] < s.sparse.States[at]
		}
	}
	if !fits {
		return s.invalid(s.node, ".table", "the sparse table does not match a repeating chance node of "+shape(s.axes()), "")
	}
	return nil
}

func (s *sheet) unsoundSparseRows(mend func(at, width int, sum float64)) *Error {
	for row, end := range s.sparse.Starts[1:] {
		at := int(s.sparse.Starts[row])
		if width := int(end) - at; soundPrefix(s.table[at:end], width) == 0 {
			sum, err := s.rowSum(at, width)
			if err != nil {
				return err
			}
			mend(at, width, sum)
		}
	}
	return nil
}

// withZero adds a zero to a row that leaves some states out.
func withZero(row []float64, states int) []float64 {
	if len(row) == states {
		return row
	}
	return append(slices.Clip(row), 0)
}

// position is where an entry stands in the flat form of the table. In a row that recurs, that is its first place.
func (s *sheet) position(entry int) int {
	if s.sparse == nil {
		return entry
	}
	first := max(slices.Index(s.sparse.Rows, int32(s.sparse.rowOf(entry))), 0)
	return first*len(s.Nodes[s.node].States) + int(s.sparse.States[entry])
}

func (s *Sparse) rowOf(entry int) int {
	after, _ := slices.BinarySearch(s.Starts, int32(entry+1))
	return after - 1
}

// zeroRows lists the combinations of the parents' states whose entries are all zero.
func (s *Sparse) zeroRows(entries []float64) (rows []int) {
	for at, row := range s.Rows {
		if slices.Max(entries[s.Starts[row]:s.Starts[row+1]]) == 0 {
			rows = append(rows, at)
		}
	}
	return rows
}

// Dense is the flat form of a table with these entries.
func (s *Sparse) Dense(entries []float64, width int) []float64 {
	table := make([]float64, len(s.Rows)*width)
	for at, row := range s.Rows {
		for entry := s.Starts[row]; entry < s.Starts[row+1]; entry++ {
			table[at*width+int(s.States[entry])] = entries[entry]
		}
	}
	return table
}

// denseBoth is Dense for the mended entries and the written ones, which share a table where they are the same.
func (s *Sparse) denseBoth(mended, written []float64, width int) (_, _ []float64) {
	table := s.Dense(mended, width)
	if &mended[0] == &written[0] {
		return table, table
	}
	return table, s.Dense(written, width)
}

// appendSparse writes a table as keyed rows, in a list for each parent. The sizes are those of the parents.
func appendSparse(dst []byte, n *Node, entries []any, rows []int32, sizes []int) []byte {
	if len(sizes) > 0 {
		return appendList(dst, slices.Collect(slices.Chunk(rows, len(rows)/sizes[0])), func(dst []byte, rows []int32) []byte {
			return appendSparse(dst, n, entries, rows, sizes[1:])
		})
	}
	from, to := n.Sparse.Starts[rows[0]], n.Sparse.Starts[rows[0]+1]
	dst = append(dst, '{')
	for k, state := range n.Sparse.States[from:to] {
		dst = appendTree(appendKey(appendComma(dst, k), n.States[state]), entries[int(from)+k])
	}
	return append(dst, '}')
}
