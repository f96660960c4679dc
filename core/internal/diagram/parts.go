package diagram

import "limid/core/internal/factor"

// Parts splits the utilities into diagrams that share no decision or policy, so that the
// optimum of d is the sum of theirs. Those that no decision affects form one part.
// Where the parts would each repeat a long common past, d stays whole.
func (d *Diagram) Parts() []*Diagram {
	const none = -1
	sets := NewSets(len(d.Nodes))
	affected := make([]bool, len(d.Nodes))
	link := func(scope factor.Scope) int { return d.JoinMarked(sets, scope, affected) }
	for i := range d.Nodes {
		set := link(d.Nodes[i].Parents)
		affected[i] = set != none || d.Nodes[i].IsDecision()
		if set != none {
			sets.Join(i, set)
		}
	}
	for _, copies := range Copies(len(d.Nodes), func(i int) int32 { return d.Nodes[i].Policy }) {
		for _, i := range copies[1:] {
			sets.Join(i, copies[0])
		}
	}
	for _, u := range d.Utilities {
		link(u.Scope)
	}

	var groups [][]*factor.Table
	groupOf := map[int]int{}
	for _, u := range d.Utilities {
		set := link(u.Scope)
		if set != none {
			set = sets.Root(set)
		}
		if _, known := groupOf[set]; !known {
			groupOf[set], groups = len(groups), append(groups, nil)
		}
		groups[groupOf[set]] = append(groups[groupOf[set]], u)
	}
	parts := make([]*Diagram, len(groups))
	room, flags := 16*len(d.Nodes)+1000, make([]bool, len(d.Nodes))
	for i, utilities := range groups {
		parts[i] = d.keeping(d.ancestors(utilities, flags), utilities)
		room -= len(parts[i].Nodes)
		if room < 0 {
			return []*Diagram{d}
		}
	}
	return parts
}

// JoinMarked joins the sets of the marked nodes in a scope. It returns the index of one of those, or -1 if there is none.
func (d *Diagram) JoinMarked(sets Sets, scope factor.Scope, marked []bool) int {
	last := -1
	for _, v := range scope {
		if i := d.At(v); marked[i] {
			if last >= 0 {
				sets.Join(i, last)
			}
			last = i
		}
	}
	return last
}
