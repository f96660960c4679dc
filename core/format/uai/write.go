package uai

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"limid/core/format/internal/draft"
	"limid/core/format/internal/export"
	"limid/core/format/internal/recall"
	"limid/core/format/internal/scan"
	"limid/core/model"
)

// Write returns the model as an ID where its decisions forget nothing, and
// else as a LIMID. Variables are numbered with parents first, and lose their names.
func Write(m *model.Model) (_ Files, err error) {
	defer scan.Catch(&err)
	m = export.Plain(m)
	recall.WriteOut(m)
	w := newWriter(m)
	header := "ID"
	blocks, ok := w.nestedBlocks()
	if !ok {
		header, blocks = "LIMID", w.separateBlocks()
	}
	return Files{UAI: header + "\n" + w.tables(), ID: w.kinds(), PVO: w.order(blocks)}, nil
}

type function struct {
	kind  string
	scope []int
	table []float64
}

// stage is the decisions that see the same variables.
type stage struct{ sees, decisions []int }

type writer struct {
	draft.Budget
	sizes         []int
	variableKinds []string
	functions     []function
	// stages come in an order of time that the arcs allow.
	stages []*stage
}

func newWriter(m *model.Model) *writer {
	w := &writer{}
	number, stages := map[string]int{}, map[string]*stage{}
	for _, n := range m.Nodes {
		var parents []int
		for _, name := range n.Parents {
			parents = append(parents, number[name])
		}
		switch n.Type {
		case model.Utility:
			w.functions = append(w.functions, function{"U", parents, n.Table})
		case model.Chance:
			number[n.Name] = w.addChance(len(n.States), parents, n.Table)
		case model.Decision:
			number[n.Name] = w.addVariable("D", len(n.States))
			slices.Sort(parents)
			key := join(parents)
			if stages[key] == nil {
				stages[key] = &stage{sees: parents}
				w.stages = append(w.stages, stages[key])
			}
			stages[key].decisions = append(stages[key].decisions, number[n.Name])
		}
	}
	slices.SortStableFunc(w.stages, func(a, b *stage) int { return min(len(a.sees), 1) - min(len(b.sees), 1) })
	return w
}

func (w *writer) addVariable(kind string, size int) int {
	w.sizes, w.variableKinds = append(w.sizes, size), append(w.variableKinds, kind)
	return len(w.sizes) - 1
}

func (w *writer) addChance(size int, parents []int, table []float64) int {
	v := w.addVariable("C", size)
	w.functions = append(w.functions, function{"P", append(parents, v), table})
	return v
}

// nestedBlocks lays out, in order of time, stages that each see all of the one before.
func (w *writer) nestedBlocks() (blocks [][]int, ok bool) {
	listed := map[int]bool{}
	for _, s := range w.stages {
		fresh := slices.DeleteFunc(slices.Clone(s.sees), func(v int) bool { return listed[v] })
		if len(s.sees)-len(fresh) < len(listed) {
			return nil, false
		}
		blocks = append(blocks, fresh, s.decisions)
		for _, v := range slices.Concat(fresh, s.decisions) {
			listed[v] = true
		}
	}
	return blocks, true
}

// separateBlocks puts just what each stage sees in the block before it. A
// variable can be in one block only, so a later stage sees an exact copy.
func (w *writer) separateBlocks() (blocks [][]int) {
	listed := map[int]bool{}
	for _, s := range w.stages {
		var seen []int
		for _, v := range s.sees {
			if listed[v] || w.variableKinds[v] == "D" {
				v = w.addCopy(v)
			}
			listed[v], seen = true, append(seen, v)
		}
		blocks = append(blocks, seen, s.decisions)
	}
	return blocks
}

func (w *writer) addCopy(v int) int {
	const cellsPerVariable = 32
	size := w.sizes[v]
	w.Spend(0, "variable "+strconv.Itoa(v), cellsPerVariable+model.Times(size, size))
	identity := make([]float64, size*size)
	for k := range size {
		identity[k*size+k] = 1
	}
	return w.addChance(size, []int{v}, identity)
}

func join(numbers []int) string { return strings.Trim(fmt.Sprint(numbers), "[]") }

func (w *writer) tables() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%d\n%s\n%d\n", len(w.sizes), join(w.sizes), len(w.functions))
	for _, f := range w.functions {
		fmt.Fprintln(&text, join(append([]int{len(f.scope)}, f.scope...)))
	}
	for _, f := range w.functions {
		fmt.Fprintf(&text, "\n%d\n%s\n", len(f.table), export.Numbers(f.table))
	}
	return text.String()
}

func (w *writer) kinds() string {
	var kinds []string
	for _, f := range w.functions {
		kinds = append(kinds, f.kind)
	}
	return fmt.Sprintf("%d\n%s\n%d\n%s\n", len(w.sizes), strings.Join(w.variableKinds, " "), len(kinds), strings.Join(kinds, " "))
}

// order lists the blocks in reverse time, after one of the variables that nobody sees.
func (w *writer) order(blocks [][]int) string {
	listed := draft.Index(slices.Concat(blocks...))
	var hidden []int
	for v := range w.sizes {
		if _, seen := listed[v]; !seen {
			hidden = append(hidden, v)
		}
	}
	blocks = slices.DeleteFunc(append(blocks, hidden), func(block []int) bool { return len(block) == 0 })
	var text strings.Builder
	fmt.Fprintf(&text, "%d;\n%d;\n", len(w.sizes), len(blocks))
	for _, block := range slices.Backward(blocks) {
		fmt.Fprintf(&text, "%s;\n", join(block))
	}
	return text.String()
}
