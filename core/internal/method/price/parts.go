package price

import (
	"cmp"
	"math"
	"slices"

	"limid/core/internal/diagram"
	"limid/core/internal/factor"
	"limid/internal/lean"
)

// A region is some nodes that one program follows. It chooses the states of their other parents itself.
type region struct {
	nodes []int32
	// terms count as soon as their variables are known, and ties has those that come with a node's choice of its parents.
	terms []*term
	ties  map[int32][]*term
	// decides is set for a part, whose decisions pay for their resources. A pair of parts only follows them.
	decides bool
}

// A term is a utility, or the sum of some tables of prices with a sign. Each of those is the number of its first.
type term struct {
	scope  factor.Scope
	values []float64
	prices []int32
	sign   float64
	// amounts, if set, are to be paid for at the one price.
	amounts []float64
}

// A division is a fleet in parts.
type division struct {
	*Fleet
	// part is by node. It is none for what no decision affects, which every part that depends on it has a copy of.
	part  []int32
	parts []region
	// isCause marks the nodes that a utility depends on, other than by being observed.
	isCause []bool
	hidings []hiding
	// unaffected are the utilities of no part. isCut is set where some part depends on another.
	unaffected []*factor.Table
	isCut      bool
}

// mostMembers is how many of one group a part may have before it is cut.
const mostMembers = 3

// divide finds the parts. Where they hang together, it cuts the weakest arcs that leave each with one member of a group.
func (f *Fleet) divide() *division {
	f.lay()
	d := &division{Fleet: f, isCause: make([]bool, len(f.Nodes))}
	mark := func(flags []bool, scope factor.Scope) {
		for _, v := range scope {
			flags[f.At(v)] = true
		}
	}
	isSeen := make([]bool, len(f.Nodes))
	for _, u := range f.Utilities {
		mark(d.isCause, u.Scope)
	}
	for i, n := range slices.Backward(f.Nodes) {
		if d.isCause[i] {
			mark(d.isCause, f.causesOf(int32(i)))
		}
		if n.IsDecision() || isSeen[i] {
			mark(isSeen, n.Parents)
		}
	}
	sets, isOwned := diagram.NewSets(len(f.Nodes)), make([]bool, len(f.Nodes))
	join := func(scope factor.Scope) int { return f.JoinMarked(sets, scope, isOwned) }
	for i, n := range f.Nodes {
		if d.isCause[i] || isSeen[i] {
			last := join(f.causesOf(int32(i)))
			if isOwned[i] = n.IsDecision() || last != none; last != none {
				sets.Join(i, last)
			}
		}
	}
	for _, u := range f.Utilities {
		join(u.Scope)
	}
	isWide := make([]bool, len(f.Nodes))
	for _, g := range f.Groups {
		counts := map[int]int{}
		for _, v := range g.Members {
			root := sets.Root(f.At(v))
			if counts[root]++; counts[root] > mostMembers {
				isWide[root], d.isCut = true, true
			}
		}
	}
	if d.isCut {
		sets = d.cut(sets, isWide, isOwned)
	}
	d.joinWatchers(sets, isOwned)
	d.gather(sets, isOwned)
	d.findSensors()
	return d
}

// causesOf lists a chance node's parents, or what a decision's allowed actions depend on.
func (f *Fleet) causesOf(i int32) factor.Scope {
	if n := &f.Nodes[i]; !n.IsDecision() {
		return n.Parents
	} else if allowed := f.allowed(n.Var); allowed != nil {
		return allowed.Scope.Without(n.Var)
	}
	return nil
}

// cut joins the nodes of the wide sets anew, strongest arc first as in Kruskal's algorithm.
func (d *division) cut(whole diagram.Sets, isWide, isOwned []bool) diagram.Sets {
	type arc struct {
		from, to int
		strength float64
	}
	var arcs []arc
	sets, groups := diagram.NewSets(len(d.Nodes)), make([]map[int32]bool, len(d.Nodes))
	isCut := make([]bool, len(d.Nodes))
	for i := range d.Nodes {
		if isCut[i] = isOwned[i] && isWide[whole.Root(i)]; !isCut[i] {
			sets.Join(i, whole.Root(i))
		} else if d.group[i] != none {
			groups[i] = map[int32]bool{d.group[i]: true}
		}
	}
	for i, n := range slices.Backward(d.Nodes) {
		for _, v := range d.causesOf(int32(i)) {
			// What no decision affects is shared out too, or every part would follow its neighbours' past.
			if from := d.At(v); isCut[i] && (isCut[from] || !isOwned[from]) {
				isCut[from], isOwned[from], arcs = true, true, append(arcs, arc{from, i, strength(n.Table, v)})
			}
		}
	}
	for _, u := range d.Utilities {
		for k := 1; k < len(u.Scope); k++ {
			if from, to := d.At(u.Scope[k-1]), d.At(u.Scope[k]); isCut[from] && isCut[to] {
				arcs = append(arcs, arc{from, to, 0.5})
			}
		}
	}
	lean.Sort(arcs, func(a, b arc) int { return cmp.Compare(b.strength, a.strength) })
	for _, a := range arcs {
		small, large := sets.Root(a.from), sets.Root(a.to)
		if len(groups[small]) > len(groups[large]) {
			small, large = large, small
		}
		clashes := small == large
		for g := range groups[small] {
			if clashes = clashes || groups[large][g]; clashes {
				break
			}
		}
		if !clashes {
			for g := range groups[small] {
				groups[large][g] = true
			}
			sets.Join(small, large)
		}
	}
	return sets
}

// strength is the most that a parent moves a table's distribution, in total variation. What a decision allows has the most.
func strength(t *factor.Table, parent factor.Var) (most float64) {
	if t == nil {
		return 1
	}
	stride, width := t.Scope.Stride(parent), int(t.Scope[len(t.Scope)-1].Size)
	for row := 0; row < len(t.Values); row += width {
		first, distance := row-row/stride%int(parent.Size)*stride, 0.0
		for k := range width {
			distance += math.Abs(t.Values[row+k] - t.Values[first+k])
		}
		most = max(most, distance/2)
	}
	return most
}

// gather gives each set its region. A utility goes to the part of its latest node.
func (d *division) gather(sets diagram.Sets, isOwned []bool) {
	d.part = slices.Repeat([]int32{none}, len(d.Nodes))
	for i := range d.Nodes {
		if !isOwned[i] {
			continue
		}
		root := sets.Root(i)
		if d.part[root] == none {
			d.part[root], d.parts = int32(len(d.parts)), append(d.parts, region{decides: true})
		}
		d.part[i] = d.part[root]
		d.parts[d.part[i]].nodes = append(d.parts[d.part[i]].nodes, int32(i))
	}
	for _, u := range d.Utilities {
		latest := none
		for _, v := range u.Scope {
			if i := d.At(v); isOwned[i] && (latest == none || d.place[i] > d.place[latest]) {
				latest = i
			}
		}
		if latest == none {
			d.unaffected = append(d.unaffected, u)
			continue
		}
		t := &term{scope: u.Scope, values: u.Values}
		if price, isCharge := d.charges[u]; isCharge {
			t = &term{scope: u.Scope, amounts: u.Values, prices: []int32{price}}
		}
		d.parts[d.part[latest]].terms = append(d.parts[d.part[latest]].terms, t)
	}
}
