package draft

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"limid/core/format/internal/scan"
	"limid/core/model"
)

// A Slice places a node in a network of two time slices, of which the second stands for every later step.
// A node that only the first has stands for itself at every step, and one that only the second has begins at step 1.
type Slice struct {
	// Base is the name that the node has in both.
	Base string
	Time int
}

// AddInSlice declares a node of slice 0 or 1, under its name at that step.
func (b *Builder) AddInSlice(line int, base string, time int, kind model.Type) *Node {
	n := b.Add(line, model.StepName(base, time), kind)
	n.Slice = &Slice{base, time}
	return n
}

// A series is a node in both slices. Either may be nil.
type series [2]*Node

// at is the node that defines a step, if the series has that.
func (s *series) at(step int) *Node {
	if step > 0 && s[1] != nil {
		return s[1]
	}
	return s[0]
}

// timeline is a builder's nodes by series.
type timeline struct {
	*Builder
	series map[string]*series
	// order has each series once, as the second slice defines it.
	order []*Node
}

// A link is a parent, with how many steps it lies after its child. One outside the slices has none.
type link struct {
	*Node
	offset int
}

func (t timeline) links(n *Node) []link {
	links := make([]link, len(n.Parents))
	for k, name := range n.Parents {
		if links[k].Node = t.Find(n.Line, name); links[k].Slice != nil && n.Slice != nil {
			links[k].offset = links[k].Slice.Time - n.Slice.Time
		}
	}
	return links
}

// Repeat turns the slices into a model's steps. Where those cannot say what the slices do, it writes the steps
// out, with their tables shared. A node outside the slices takes a parent within them at the last step.
func (b *Builder) Repeat(steps int, discount float64) {
	t := timeline{Builder: b, series: map[string]*series{}}
	b.Discount = nil
	b.payOnArrival(steps, discount)
	for _, n := range b.Nodes {
		if n.Slice != nil {
			if t.series[n.Slice.Base] == nil {
				t.series[n.Slice.Base] = &series{}
			}
			t.series[n.Slice.Base][n.Slice.Time] = n
		}
	}
	// What depends on the last step goes after the steps.
	var before, after []*Node
	for _, n := range b.Nodes {
		if n.Slice == nil && slices.ContainsFunc(t.links(n), func(parent link) bool { return parent.Slice != nil }) {
			after = append(after, n)
		} else {
			before = append(before, n)
		}
	}
	b.Nodes = append(before, after...)
	fits, cells := !slices.ContainsFunc(after, func(n *Node) bool { return n.Anchored }), 0
	for _, n := range b.Nodes {
		if n.Slice == nil || t.series[n.Slice.Base].at(1) != n {
			continue
		}
		if first := t.series[n.Slice.Base][0]; first != nil && (first.Type != n.Type || !slices.Equal(first.States, n.States)) {
			n.Fail("the node has another type or other states than %s. Make them alike.", model.Label(first.Name))
		}
		const cellsPerNode = 64
		if cells += cellsPerNode + len(n.Parents); t.discountOf(n, discount) != 1 {
			cells += len(n.Table)
		}
		if t.order, fits = append(t.order, n), fits && t.fits(n) && n.Discount == nil; !fits && steps == model.Forever {
			n.Refuse("first steps that see less than the later ones, and utilities that look ahead, with no horizon", "Give a horizon.")
		}
	}
	if !fits {
		b.Spend(1, "Over "+strconv.Itoa(steps)+" steps", model.Times(steps, cells))
		t.writeOut(steps, discount)
		for k := range b.Criteria {
			b.Criteria[k].Discount = nil
		}
		return
	}
	t.fold()
	if b.Steps = steps; discount != 1 {
		b.Discount = &discount
	}
}

// discountOf is the factor of one step for a node, which a criterion may have of its own.
func (t timeline) discountOf(n *Node, discount float64) float64 {
	if n.Type != model.Utility {
		return 1
	}
	if n.Discount != nil {
		return *n.Discount
	}
	for _, c := range t.Criteria {
		if c.Name == n.Criterion && c.Discount != nil {
			return *c.Discount
		}
	}
	return discount
}

// fits reports whether a series can be one repeating node, whose step 0 has the parents that exist there.
func (t timeline) fits(n *Node) bool {
	early := map[string]bool{}
	for _, parent := range t.links(n) {
		switch {
		case parent.Slice == nil:
			early[parent.Name] = true
		case parent.offset > 0 || parent.offset < 0 && t.series[parent.Slice.Base][0] == nil:
			return false
		case parent.offset == 0 && t.series[parent.Slice.Base][0] != nil:
			early[model.StepName(parent.Slice.Base, 0)] = true
		}
	}
	first := t.series[n.Slice.Base][0]
	if first == nil {
		return true
	}
	// A table can ignore a parent, but a decision would see it.
	isWithin := !slices.ContainsFunc(first.Parents, func(name string) bool { return !early[name] })
	return isWithin && (n.Type != model.Decision || len(first.Parents) == len(early))
}

func (t timeline) fold() {
	folded := make([]*Node, 0, len(t.Nodes))
	for _, n := range t.Nodes {
		if n.Slice != nil && t.series[n.Slice.Base].at(1) != n {
			continue
		}
		own := *n
		own.Parents = nil
		var previous, same, early []string
		for _, parent := range t.links(n) {
			switch {
			case parent.Slice == nil:
				own.Parents, same, early = append(own.Parents, parent.Name), append(same, parent.Name), append(early, parent.Name)
			case parent.offset < 0:
				own.Previous, previous = append(own.Previous, parent.Slice.Base), append(previous, parent.Name)
			default:
				own.Parents, same = append(own.Parents, parent.Slice.Base), append(same, parent.Name)
				if first := t.series[parent.Slice.Base][0]; first != nil {
					early = append(early, first.Name)
				}
			}
		}
		if folded = append(folded, &own); n.Slice == nil {
			continue
		}
		own.Name, own.Repeats = n.Slice.Base, true
		if n.Type != model.Decision {
			own.Table, own.Terms = t.over(n, slices.Concat(previous, same), n.Gate != nil), t.termsOver(n, slices.Concat(previous, same))
		}
		if first := t.series[n.Slice.Base][0]; first == nil {
			own.First = &model.First{Absent: true}
		} else if n.Type != model.Decision {
			// Only a first step that differs is written.
			isAlike := len(early) == len(n.Parents) && (first.Gate == nil) == (n.Gate == nil) && (n.Gate == nil || *first.Gate == *n.Gate)
			if terms := t.termsOver(first, early); !isAlike || !slices.Equal(t.over(first, early, n.Gate != nil), own.Table) || !slices.Equal(terms, own.Terms) {
				own.First, own.firstTerms = &model.First{Table: t.over(first, early, false)}, terms
			}
		}
	}
	t.Nodes = folded
}

// over is a node's table, or the numbers of its gate, for its parents in another order and perhaps with more.
func (t timeline) over(n *Node, parents []string, asGate bool) []float64 {
	if slices.Equal(n.Parents, parents) && (asGate || n.Gate == nil) {
		return n.Table
	}
	other := *n
	other.Parents = parents
	axes, place := t.Axes(n), Index(t.Axes(&other))
	if n.Type != model.Utility {
		place[n] = len(parents)
	}
	if n.Gate == nil {
		if len(n.Table) != Cells(axes) {
			n.Fail("the table has %d values, not %d.", len(n.Table), Cells(axes))
		}
		t.Tabulate(&other, Lookup(n.Table, axes, place))
		return other.Table
	}
	moved := NoisyGate{Node: &other, NeutralLast: n.noisy.NeutralLast}
	for _, c := range n.noisy.causes {
		if c.axis != Leak {
			c.axis = place[axes[c.axis]]
		}
		moved.causes = append(moved.causes, c)
	}
	if asGate {
		t.Keep(&moved)
	} else {
		t.Tabulate(&other, moved.Probability)
	}
	return other.Table
}

// termsOver is over for a node's Terms.
func (t timeline) termsOver(n *Node, parents []string) []float64 {
	if n.Terms == nil {
		return nil
	}
	axes, other := t.Axes(n), *n
	other.Parents = parents
	place := Index(t.Axes(&other))
	place[n] = len(parents)
	t.Tabulate(&other, Lookup(n.Terms, axes, place))
	return other.Table
}

// writeOut gives each step its own nodes. Where a utility looks a step ahead, the outcome of the last step follows it.
func (t timeline) writeOut(steps int, discount float64) {
	var written []*Node
	looksAhead := false
	add := func(n *Node, step int) {
		own := *n
		own.Parents = nil
		for _, parent := range t.links(n) {
			name := parent.Name
			if parent.Slice != nil && !n.Anchored {
				name = model.StepName(parent.Slice.Base, step+parent.offset)
			}
			if own.Parents, looksAhead = append(own.Parents, name), looksAhead || parent.offset > 0; parent.offset > 0 && n.Type != model.Utility {
				n.Refuse("arcs back in time", "")
			}
		}
		if n.Slice != nil {
			if own.Name = model.StepName(n.Slice.Base, step); t.discountOf(n, discount) != 1 {
				t.Scale(&own, math.Pow(t.discountOf(n, discount), float64(step)))
			}
			// Each step spells out its states again, and a small table.
			const cellsPerName, smallTable = 2, 256
			t.Spend(1, "Over "+strconv.Itoa(steps)+" steps", cellsPerName*len(n.States)+min(len(n.Table), smallTable)+len(n.Terms))
		}
		written = append(written, &own)
	}
	for _, n := range t.Nodes {
		if n.Slice == nil {
			add(n, steps-1)
		}
	}
	for step := range steps {
		for _, n := range t.order {
			if n = t.series[n.Slice.Base].at(step); n != nil {
				add(n, step)
			}
		}
	}
	follows := map[*Node]bool{}
	for _, n := range t.order {
		if looksAhead && n.Type == model.Chance && !t.followsDecision(n, follows, 0) {
			add(n, steps)
		}
	}
	t.Nodes = written
}

// followsDecision reports whether a node is, or depends on, a decision of its own step.
func (t timeline) followsDecision(n *Node, known map[*Node]bool, depth int) bool {
	if _, met := known[n]; !met {
		scan.Descend(n.Line, depth)
		known[n] = n.Type == model.Decision
		for _, parent := range t.links(n) {
			if parent.Slice != nil && parent.offset == 0 && t.followsDecision(cmp.Or(t.Named(model.StepName(parent.Slice.Base, 1)), parent.Node), known, depth+1) {
				known[n] = true
			}
		}
	}
	return known[n]
}

// Remember lets each decision of the second slice see those of its agent in the first, so that full recall passes from step to step.
func (b *Builder) Remember() {
	earlier := map[string][]string{}
	for _, n := range slices.Clone(b.Nodes) {
		if n.Type != model.Decision || n.Slice == nil || n.Slice.Time > 0 {
			continue
		}
		if earlier[n.Agent] = append(earlier[n.Agent], n.Name); b.byName[model.StepName(n.Slice.Base, 1)] == nil {
			b.later(n)
		}
	}
	for _, n := range b.Nodes {
		if n.Type == model.Decision && n.Slice != nil && n.Slice.Time == 1 {
			b.Spend(n.Line, n.Name, len(earlier[n.Agent]))
			listed := Index(n.Parents)
			n.Parents = append(slices.DeleteFunc(slices.Clone(earlier[n.Agent]), func(name string) bool {
				_, is := listed[name]
				return is
			}), n.Parents...)
		}
	}
}

// SkipFirst makes the nodes of one type, which have no children, begin at step 1.
func (b *Builder) SkipFirst(kind model.Type) {
	isFirst := func(n *Node) bool { return n.Type == kind && n.Slice != nil && n.Slice.Time == 0 }
	for _, n := range slices.Clone(b.Nodes) {
		if isFirst(n) && b.byName[model.StepName(n.Slice.Base, 1)] == nil {
			b.later(n)
		}
	}
	b.Nodes = slices.DeleteFunc(b.Nodes, isFirst)
}

// later adds a copy of a node of the first slice to the second, and with it of each parent in the first that has none.
func (b *Builder) later(n *Node) {
	added := b.AddInSlice(n.Line, n.Slice.Base, 1, n.Type)
	for pending := [][2]*Node{{n, added}}; len(pending) > 0; pending = pending[1:] {
		first, later := pending[0][0], pending[0][1]
		name, slice := later.Name, later.Slice
		*later = *first
		later.Name, later.Slice, later.Parents = name, slice, slices.Clone(first.Parents)
		for k, name := range first.Parents {
			parent := b.Find(first.Line, name)
			if parent.Slice == nil {
				continue
			}
			if later.Parents[k] = model.StepName(parent.Slice.Base, 1); b.byName[later.Parents[k]] == nil {
				pending = append(pending, [2]*Node{parent, b.AddInSlice(parent.Line, parent.Slice.Base, 1, parent.Type)})
			}
		}
	}
}
