package price

import (
	"slices"

	"limid/core/internal/factor"
)

// Where two regions both have some variables, a table of prices over those is paid to one and charged to the other. In any
// run of the real diagram the two cancel, so the bound holds at all prices, and is least where the regions agree in distribution.

// A tying is the regions of a division with their ties.
type tying struct {
	*division
	regions []region
	// prices counts those of the resources and the ties, and scales has one for each of a tie's.
	prices int32
	scales []float64
	// owed has the term with which a region pays for all the ties on some nodes.
	owed  map[string]*term
	pairs map[[2]int32]int
}

// mostTieCells keeps a tie, and so a pair of parts, small.
const mostTieCells = 256

// tie gives the parts their ties. With pairs, each two neighbours are also followed together, so that a part
// cannot choose its neighbours to be well just where it is well itself.
func (d *division) tie(withPairs bool) *tying {
	t := &tying{division: d, regions: slices.Clone(d.parts), prices: d.firstPrice[len(d.Groups)], owed: map[string]*term{}, pairs: map[[2]int32]int{}}
	for k := 0; k < len(d.parts) && d.isCut; k++ {
		t.regions[k].terms = slices.Clip(t.regions[k].terms)
	}
	for k := 0; k < len(d.parts) && d.isCut; k++ {
		for _, u := range d.parts[k].terms {
			for _, v := range u.scope {
				if owner := d.part[d.At(v)]; owner != none && int(owner) != k {
					own := t.charge(factor.Scope{v}, int(owner))
					t.regions[k].terms = append(t.regions[k].terms, own)
				}
			}
		}
		for _, i := range d.parts[k].nodes {
			t.tieParents(k, i, false)
		}
	}
	// The pairs come on top, so that prices without them are a start.
	for k := 0; k < len(d.parts) && withPairs; k++ {
		for _, i := range d.parts[k].nodes {
			t.tieParents(k, i, true)
		}
	}
	// Every pair of neighbours is known by now, and so is the last step at which it is asked for.
	for k := len(d.parts); k < len(t.regions); k++ {
		t.followPair(k)
	}
	return t
}

// charge makes a tie on some variables. It gives the term of one side, and adds the other to the region that follows them.
func (t *tying) charge(scope factor.Scope, owner int) *term {
	scope = t.Sort(slices.Clone(scope))
	key := scope.Key()
	if t.owed[key] == nil {
		t.owed[key] = &term{scope: scope, sign: -1}
		t.regions[owner].terms = append(t.regions[owner].terms, t.owed[key])
	}
	first := t.prices
	t.owed[key].prices, t.prices = append(t.owed[key].prices, first), first+int32(scope.Len())
	for range scope.Len() {
		t.scales = append(t.scales, t.scale[t.At(scope[0])])
	}
	return &term{scope: scope, prices: []int32{first}, sign: 1}
}

// tieParents ties each parent of the i-th node that a region does not follow. Only a part starts new pairs.
func (t *tying) tieParents(k int, i int32, withPairs bool, follows ...int32) {
	if !t.isCause[i] {
		return
	}
	var anchor factor.Var
	own, causes := t.part[i], t.causesOf(i)
	for _, v := range causes {
		if t.part[t.At(v)] == own && !t.Node(v).IsDecision() && (anchor.Size == 0 || t.place[t.At(v)] > t.place[t.At(anchor)]) {
			anchor = v
		}
	}
	for _, v := range causes {
		other := t.part[t.At(v)]
		if other == own || other == none || slices.Contains(follows, other) {
			continue
		}
		scope, owner := factor.Scope{v}, int(other)
		if pair := [2]int32{min(own, other), max(own, other)}; withPairs && anchor.Size > 0 && int64(anchor.Size)*int64(v.Size) <= mostTieCells {
			if t.pairs[pair] == 0 {
				t.pairs[pair], t.regions = len(t.regions), append(t.regions, region{})
			}
			scope, owner = factor.Scope{anchor, v}, t.pairs[pair]
		} else if withPairs && follows == nil {
			continue
		}
		tie := t.charge(scope, owner)
		if t.regions[k].ties == nil {
			t.regions[k].ties = map[int32][]*term{}
		}
		t.regions[k].ties[i] = append(t.regions[k].ties[i], tie)
	}
}

// followPair gives a pair all of its two parts that leads to what it pays for, and ties that to the parts themselves.
func (t *tying) followPair(k int) {
	var nodes []int32
	isFollowed, isRead := map[int32]bool{}, map[int32]bool{}
	first := t.regions[k].terms[0].scope
	parts := []int32{t.part[t.At(first[0])], t.part[t.At(first[1])]}
	follow := func(scope factor.Scope) {
		for _, v := range scope {
			if i := int32(t.At(v)); !isFollowed[i] && slices.Contains(parts, t.part[i]) {
				isFollowed[i], nodes = true, append(nodes, i)
			}
		}
	}
	for _, owed := range t.regions[k].terms {
		follow(owed.scope)
	}
	var ties []*term
	for at := 0; at < len(nodes); at++ {
		i := nodes[at]
		follow(t.causesOf(i))
		t.tieParents(k, i, true, parts...)
		if own := t.causesOf(i).Filter(func(v factor.Var) bool { return t.part[t.At(v)] == t.part[i] }); len(own) > 0 && own.Cells() <= mostTieCells {
			ties = append(ties, t.charge(own, int(t.part[i])))
			for _, v := range own {
				isRead[int32(t.At(v))] = true
			}
		}
	}
	for _, i := range nodes {
		if !isRead[i] {
			ties = append(ties, t.charge(factor.Scope{t.Nodes[i].Var}, int(t.part[i])))
		}
	}
	t.regions[k].nodes, t.regions[k].terms = nodes, append(t.regions[k].terms, ties...)
}
