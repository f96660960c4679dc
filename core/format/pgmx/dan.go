package pgmx

import (
	"math"
	"slices"

	"limid/core/format/internal/draft"
	"limid/core/format/internal/scan"
	"limid/core/format/internal/xmltree"
	"limid/core/internal/kernel"
	"limid/core/model"
)

// In a decision analysis network, a link into a decision only orders it. What is seen, and what
// happens, is said by the links into chance variables. One that has no such links, and one order, is a diagram. Any other becomes a tree.

// asymmetry is what such a network has beyond its variables and their potentials.
type asymmetry struct {
	isAlwaysObserved map[*draft.Node]bool
	// links has those into each node that restrict or reveal.
	links map[*draft.Node][]specialLink
}

type specialLink struct {
	from *draft.Node
	// allows is by the child's state and then the parent's, and reveals by the parent's. Either may be nil.
	allows  []float64
	reveals []bool
}

func (r *reader) isDAN() bool { return r.kind == "DAN" }

func (r *reader) readSpecialLink(e *xmltree.Element, parent, child *draft.Node) {
	link := specialLink{from: parent}
	if parent.States == nil || child.States == nil {
		scan.Refuse(e.Line, child.Name, "links that restrict or reveal a number", "")
	}
	if restriction := e.Child("Potential"); restriction != nil {
		link.allows = restriction.Need("Values").Numbers()
		if !slices.Equal(r.scope(restriction), []*draft.Node{parent, child}) || len(link.allows) != len(parent.States)*len(child.States) {
			scan.Fail(restriction.Line, "%s: the restriction needs a table over %s and then the node, with %d values.", model.Label(child.Name), model.Label(parent.Name), len(parent.States)*len(child.States))
		}
	}
	for state := range e.Child("RevelationCondition").List("State") {
		if link.reveals == nil {
			link.reveals = make([]bool, len(parent.States))
		}
		link.reveals[parent.State(state.Attr("name"))] = true
	}
	r.links[child] = append(r.links[child], link)
}

// A variable is a node of the network, with its arcs resolved.
type variable struct {
	*draft.Node
	at      int
	parents []*variable
	links   []link
	// after has the decisions among its ancestors.
	after []*variable
	// isAlwaysObserved and canBeSeen are for a chance variable.
	isAlwaysObserved, canBeSeen bool
	// informs says of each action of a decision whether anything can be seen sooner by taking it sooner.
	informs []bool
}

type link struct {
	specialLink
	parent *variable
}

func (l link) permits(parent, child int) bool {
	return l.allows == nil || l.allows[child*len(l.parent.States)+parent] != 0
}

// resolve lists the variables with parents first.
func (r *reader) resolve() (all []*variable) {
	const mostVariables = 1000
	if len(r.Nodes) > mostVariables {
		scan.TooLarge(1, "the decision analysis network has more than %d variables, which is the limit.", mostVariables)
	}
	byNode := map[*draft.Node]*variable{}
	var place func(n *draft.Node) *variable
	place = func(n *draft.Node) *variable {
		if v, met := byNode[n]; met && v == nil {
			n.Fail("the links form a cycle through this node.")
		} else if met {
			return v
		}
		byNode[n] = nil
		v := &variable{Node: n, isAlwaysObserved: r.isAlwaysObserved[n], canBeSeen: r.isAlwaysObserved[n]}
		for _, name := range n.Parents {
			parent := place(r.Find(n.Line, name))
			if v.parents = append(v.parents, parent); parent.Type == model.Utility {
				n.Fail("the parent %s is a utility.", model.Quote(name))
			}
			for _, earlier := range append(slices.Clip(parent.after), parent) {
				if earlier.Type == model.Decision && !slices.Contains(v.after, earlier) {
					v.after = append(v.after, earlier)
				}
			}
		}
		for _, l := range r.links[n] {
			v.links, v.canBeSeen = append(v.links, link{l, byNode[l.from]}), v.canBeSeen || l.reveals != nil && n.Type == model.Chance
		}
		v.at, byNode[n], all = len(all), v, append(all, v)
		return v
	}
	for _, n := range r.Nodes {
		place(n)
	}
	for _, v := range all {
		if v.Type == model.Decision {
			v.findInforming(all)
		}
	}
	return all
}

// findInforming marks the actions after which some variable that waits for the decision may yet be seen.
func (d *variable) findInforming(all []*variable) {
	d.informs = make([]bool, len(d.States))
	for _, v := range all {
		if !v.canBeSeen || !slices.Contains(v.after, d) {
			continue
		}
		for action := range d.informs {
			isShown, isAbsent := v.isAlwaysObserved, false
			for _, l := range v.links {
				isShown = isShown || l.reveals != nil && (l.parent != d || l.reveals[action])
				isAbsent = isAbsent || l.parent == d && !slices.ContainsFunc(kernel.Counting[int](len(v.States)), func(state int) bool { return l.permits(action, state) })
			}
			d.informs[action] = d.informs[action] || isShown && !isAbsent
		}
	}
}

// finishDAN gives the checked model.
func (r *reader) finishDAN(line int) *model.Model {
	all := r.resolve()
	decisions := slices.DeleteFunc(slices.Clone(all), func(v *variable) bool { return v.Type != model.Decision })
	isOrdered := true
	for k, d := range decisions {
		isOrdered = isOrdered && len(d.after) == k
	}
	if isOrdered && len(r.links) == 0 {
		for k, d := range decisions {
			d.Parents = nil
			for _, v := range all {
				if k > 0 && v == decisions[k-1] || v.isAlwaysObserved && len(v.after) == k {
					d.Parents = append(d.Parents, v.Name)
				}
			}
		}
		return r.Finish(model.Full)
	}
	if len(r.Evidence) > 0 {
		scan.Refuse(line, "", "findings in a decision analysis network that restricts, reveals or leaves an order free", "Remove them, and give them as the option evidence.")
	}
	for _, v := range all {
		v.checkTable()
	}
	return r.FinishTree(line, (&unfolding{all: all, line: line}).tree())
}

// checkTable allows a row of zeros, where a chance variable does not happen.
func (v *variable) checkTable() {
	cells := max(len(v.States), 1)
	for _, parent := range v.parents {
		cells = model.Times(cells, len(parent.States))
	}
	if v.Type != model.Utility && len(v.States) == 0 || v.Type != model.Decision && len(v.Table) != cells {
		v.Fail("the node needs states, and a potential.")
	}
	for at := 0; v.Type == model.Chance && at < cells; at += len(v.States) {
		row := v.Table[at:][:len(v.States)]
		if sum := kernel.Sum(row); slices.Min(row) < 0 || sum != 0 && !(math.Abs(sum-1) <= model.RoundingSlack) {
			v.Fail("row %d of the probabilities is negative, or sums to %g and not to 1.", 1+at/len(v.States), sum)
		}
	}
}
