package files

import (
	"slices"
	"strconv"

	"limid/core/model"
)

const (
	// largeTable is the number of entries from which a table crosses packed.
	largeTable = 256
	// shortestRepeat is the fewest entries that are worth a piece of their own.
	shortestRepeat = 8
)

// appendPacked writes a model whose large tables are empty, and come in
// "packedTables" instead: js/src/expand/packed.ts fills them in. A small file
// can stand for huge tables, whose text would take several times their memory.
func appendPacked(dst []byte, m *model.Model) []byte {
	hollow := *m
	hollow.Nodes = slices.Clone(m.Nodes)
	states := make(map[string]int, len(m.Nodes))
	for _, n := range m.Nodes {
		states[n.Name] = len(n.States)
	}
	// The steps of a POMDP share their tables.
	owners := map[*float64]int{}
	dst = append(dst, `{"packedTables":[`...)
	for i, n := range m.Nodes {
		if len(n.Table) < largeTable || n.Gate != nil || n.Sparse != nil || n.Expressions != nil {
			continue
		}
		if len(owners) > 0 {
			dst = append(dst, ',')
		}
		dst = append(dst, `{"node":`+strconv.Itoa(i)...)
		if owner, shared := owners[&n.Table[0]]; shared && len(m.Nodes[owner].Table) == len(n.Table) {
			dst = append(dst, `,"sameAs":`+strconv.Itoa(owner)+"}"...)
		} else {
			dst = append(dst, `,"length":`+strconv.Itoa(len(n.Table))+`,"pieces":[`...)
			dst = append(appendPieces(dst, n.Table, strides(n, states)), "]}"...)
			owners[&n.Table[0]] = i
		}
		hollow.Nodes[i].Table = []float64{}
	}
	return append(model.AppendJSON(append(dst, `],"model":`...), &hollow), '}')
}

// strides are the distances at which a table repeats where it ignores a variable.
func strides(n model.Node, states map[string]int) []int {
	strides := []int{1, max(len(n.States), 1)}
	for _, parent := range slices.Backward(slices.Concat(n.Previous, n.Parents)) {
		strides = append(strides, strides[len(strides)-1]*states[parent])
	}
	return slices.Compact(strides)
}

// appendPieces writes a list of entries, then a stride and how many entries repeat those that far back, and so on in turn.
func appendPieces(dst []byte, table []float64, strides []int) []byte {
	dst = append(dst, '[')
	for at := 0; at < len(table); {
		if stride, count := longestRepeat(table, at, strides); count >= shortestRepeat {
			dst = append(dst, "],"+strconv.Itoa(stride)+","+strconv.Itoa(count)+",["...)
			at += count
			continue
		}
		if dst[len(dst)-1] != '[' {
			dst = append(dst, ',')
		}
		dst = model.AppendJSONNumber(dst, table[at])
		at++
	}
	return append(dst, ']')
}

func longestRepeat(table []float64, at int, strides []int) (stride, count int) {
	for _, s := range strides {
		if s > at {
			break
		}
		end := at
		for end < len(table) && table[end] == table[end-s] {
			end++
		}
		if end-at > count {
			stride, count = s, end-at
		}
	}
	return stride, count
}
