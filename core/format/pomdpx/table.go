package pomdpx

import (
	"cmp"
	"slices"
	"strings"

	"limid/core/format/internal/draft"
	"limid/core/format/internal/scan"
	"limid/core/format/internal/xmltree"
	"limid/core/model"
)

// fill gives a node the table of some entries, which name its first few parents. A later entry overrides an earlier one, and the rest is 0.
func (r *reader) fill(n *draft.Node, listed int, parameter *xmltree.Element) {
	if kind := cmp.Or(strings.TrimSpace(parameter.Attr("type")), "TBL"); kind != "TBL" {
		scan.Refuse(parameter.Line, n.Name, "parameters of type "+model.Quote(kind), `Write it as a table, of type "TBL".`)
	}
	axes := r.Axes(n)
	r.Spend(n.Line, n.Name, draft.Cells(axes))
	n.Table = make([]float64, draft.Cells(axes))
	for entry := range parameter.List("Entry") {
		instance := entry.Only("Instance", "ProbTable", "ValueTable").Need("Instance")
		tokens, wanted := strings.Fields(instance.Text()), len(axes)-len(n.Parents)+listed
		if len(tokens) != wanted {
			scan.Fail(instance.Line, "%s: the instance has %d values, and needs %d.", model.Label(n.Name), len(tokens), wanted)
		}
		tokens = slices.Insert(tokens, listed, slices.Repeat([]string{"*"}, len(n.Parents)-listed)...)
		var run, spread []*draft.Node
		fixed := make([]int, len(axes))
		for k, token := range tokens {
			if fixed[k] = slices.Index(axes[k].States, token); token == "-" {
				run = append(run, axes[k])
			} else if token != "*" && fixed[k] < 0 {
				scan.Fail(instance.Line, "%s has no value %s.%s", model.Label(axes[k].Slice.Base), model.Quote(token), model.Suggest(token, axes[k].States))
			}
			if fixed[k] < 0 {
				spread = append(spread, axes[k])
			}
		}
		// Overriding costs time and no memory, so it counts for less.
		r.Spend(entry.Line, n.Name, draft.Cells(spread)/32)
		numbers := numbersOf(n, entry, run)
		var walk func(k, cell, at int)
		walk = func(k, cell, at int) {
			if k == len(axes) {
				n.Table[cell] = numbers(at)
				return
			}
			size := len(axes[k].States)
			if fixed[k] >= 0 {
				walk(k+1, cell*size+fixed[k], at)
			}
			for state := 0; fixed[k] < 0 && state < size; state++ {
				if tokens[k] == "-" {
					walk(k+1, cell*size+state, at*size+state)
				} else {
					walk(k+1, cell*size+state, at)
				}
			}
		}
		walk(0, 0, 0)
	}
}

// numbersOf gives an entry's number for each combination of the variables that it runs through.
func numbersOf(n *draft.Node, entry *xmltree.Element, run []*draft.Node) func(at int) float64 {
	tag := "ProbTable"
	if n.Type == model.Utility {
		tag = "ValueTable"
	}
	list, size := entry.Need(tag), len(n.States)
	switch {
	case list.Text() == "uniform" && size > 0:
		return func(int) float64 { return 1 / float64(size) }
	case list.Text() == "identity" && size > 0:
		if len(run) != 2 || run[1] != n || len(run[0].States) != size {
			scan.Fail(list.Line, `%s: "identity" needs a "-" for the variable, and for one parent with as many values.`, model.Label(n.Name))
		}
		return func(at int) float64 {
			if at/size == at%size {
				return 1
			}
			return 0
		}
	}
	numbers := list.Numbers()
	if len(numbers) != draft.Cells(run) {
		scan.Fail(list.Line, "%s: the entry has %d numbers, and its instance needs %d.", model.Label(n.Name), len(numbers), draft.Cells(run))
	}
	return func(at int) float64 { return numbers[at] }
}
