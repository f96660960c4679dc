package bound

import (
	"encoding/binary"
	"math"
	"slices"

	"limid/core/internal/diagram"
	"limid/core/internal/factor"
	"limid/core/internal/kernel"
	"limid/core/internal/record"
	"limid/internal/lean"
)

// A window is some consecutive rounds of decisions, as a diagram in which all that comes before is chosen at will.
// Its optimum bounds what its utilities add to any strategy. Windows that are alike have the same optimum, so one bound serves them all.
type window struct {
	*diagram.Diagram
	copies float64
	// total is the ceiling of all utilities, and rest that of those outside the copies.
	total, rest float64
}

// commonestWindow cuts a diagram into windows of at least one round, and of about some nodes. It gives nil unless there are several, and one has a utility.
func commonestWindow(d *diagram.Diagram, wanted int) *window {
	rounds := d.Rounds()
	last := slices.Max(append(rounds, 0))
	if last < 2 {
		return nil
	}
	length := max(min(last*wanted/len(d.Nodes), last/2), 1)
	utilities := make([][]*factor.Table, last/length+1)
	for _, u := range d.Utilities {
		if round := d.Latest(u.Scope, rounds); round > 0 {
			utilities[(round-1)/length] = append(utilities[(round-1)/length], u)
		}
	}
	var best *window
	alike, total := map[string]*window{}, d.Ceiling()
	known := contents{byAddress: map[*float64]int{}, byHash: map[uint64]int{}}
	for w, own := range utilities {
		if len(own) == 0 {
			continue
		}
		cut, key := cutOut(d, own, &known, func(v factor.Var) bool { return rounds[d.At(v)] > w*length })
		if alike[key] == nil {
			alike[key] = &window{Diagram: cut, total: total, rest: total}
		}
		found := alike[key]
		if found.copies, found.rest = found.copies+1, found.rest-cut.Ceiling(); best == nil || found.copies > best.copies {
			best = found
		}
	}
	if best != nil {
		best.Diagram = withMildPenalties(best.Diagram)
	}
	return best
}

// withMildPenalties raises the cells that lie far below their utility's best. That keeps every bound valid,
// and spares the shifts a long way: one split can turn a huge penalty into as huge a gain.
func withMildPenalties(d *diagram.Diagram) *diagram.Diagram {
	const mostUnits = 4
	utilities, unit := slices.Clone(d.Utilities), d.Unit()
	for i, u := range utilities {
		least := slices.Max(u.Values) - mostUnits*unit
		utilities[i] = factor.Map(u, func(value float64) float64 { return max(value, least) })
	}
	return diagram.New(d.Nodes, utilities)
}

// contents numbers tables from 1, so that only equal ones share a number. One that many steps share is read once.
type contents struct {
	tables    [][]float64
	byAddress map[*float64]int
	byHash    map[uint64]int
}

func (c *contents) number(values []float64) int {
	if k := c.byAddress[&values[0]]; k > 0 && len(c.tables[k-1]) == len(values) {
		return k
	}
	var hash uint64
	for _, value := range values {
		hash = kernel.Hash(hash, math.Float64bits(value))
	}
	k := c.byHash[hash]
	if k == 0 || !slices.Equal(c.tables[k-1], values) {
		c.tables = append(c.tables, values)
		k = len(c.tables)
	}
	c.byAddress[&values[0]], c.byHash[hash] = k, k
	return k
}

// cutOut gives the diagram of some utilities and their ancestors inside a window, and a key that only diagrams of the same form and numbers share.
func cutOut(d *diagram.Diagram, utilities []*factor.Table, known *contents, inside func(factor.Var) bool) (*diagram.Diagram, string) {
	var nodes []diagram.Node
	var key []byte
	numbers := map[factor.Var]int{}
	note := func(n uint64) { key = binary.AppendUvarint(key, n) }
	var visit func(scope factor.Scope, table *factor.Table)
	visit = func(scope factor.Scope, table *factor.Table) {
		note(uint64(len(scope)))
		for _, v := range scope {
			if numbers[v] == 0 {
				numbers[v] = len(numbers) + 1
				n := diagram.Node{Var: v}
				if inside(v) {
					if n = *d.Node(v); n.IsDecision() {
						n.Parents = n.Parents.Filter(inside)
					}
				}
				visit(n.Parents, n.Table)
				nodes = append(nodes, n)
			}
			note(uint64(numbers[v])<<32 | uint64(v.Size))
		}
		if note(0); table != nil {
			note(math.MaxUint64)
			note(uint64(known.number(table.Values)))
		}
	}
	for _, u := range utilities {
		visit(u.Scope, u)
	}
	lean.Sort(nodes, func(a, b diagram.Node) int { return d.At(a.Var) - d.At(b.Var) })
	return diagram.New(nodes, utilities), string(key)
}

// whole turns a bound on the window into one on the diagram.
func (w *window) whole(bound float64) float64 {
	copies := float64(w.copies * bound)
	return copies + w.rest + record.Rounding(math.Abs(copies)+math.Abs(w.total))
}
