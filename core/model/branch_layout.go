package model

import (
	"slices"
	"strconv"
	"strings"

	"limid/internal/lean"
)

// A treeLayout says which nodes and rows of the chain stand for the forks of a tree.
type treeLayout struct {
	forks     []fork
	variables map[string]*treeVariable
	layers    []layer
	// layerOf is by node. The payoffs of the root have -1.
	layerOf []int
}

type fork struct {
	*Branch
	variable *treeVariable
	// parent is -1 at the root. via is the number of the parent's branch that leads here.
	parent, via int32
	// next has the fork at the end of each branch, or ended.
	next []int32
	// row is its state in the path node of its layer.
	layer, row int32
}

const ended = -1

type treeVariable struct {
	name string
	kind Type
	// absent is its state where it does not happen, and likeAbsent has the branches that it could be taken for.
	absent     string
	likeAbsent []string
	forks      []int32
	// layers has more than one where the paths disagree on which variable comes first.
	layers   []int
	isOnPath bool
	// waiting counts its forks that a layer could take now, and taken those that one has.
	waiting, taken int
}

type layer struct {
	variable *treeVariable
	name     string
	states   []string
	// path is the path node. It has no name where it would have just one state.
	path Variable
	// held has the fork of each of those states.
	held []int32
}

// IsTree reports whether the model is a decision tree, or the diagram of one.
func (m *Model) IsTree() bool { return m.Tree != nil || m.layout != nil }

// IsAuxiliary reports whether a node is hidden, or the path node of a tree.
func (n *Node) IsAuxiliary() bool { return n.isHidden || n.isPath }

// WrittenName is that of the i-th node, but for one of several that a tree's variable has become.
func (m *Model) WrittenName(i int) string {
	if l := m.layout; l != nil && i < len(l.layerOf) && l.layerOf[i] >= 0 && l.layers[l.layerOf[i]].name == m.Nodes[i].Name {
		return l.layers[l.layerOf[i]].variable.name
	}
	return m.Nodes[i].Name
}

// trailTo leads to the branch that ends at a fork.
func (l *treeLayout) trailTo(f int32) (t trail) {
	for ; f > 0; f = l.forks[f].parent {
		t = append(t, l.forks[f].Name)
	}
	slices.Reverse(t)
	return t
}

// history spells out the way to a fork, as in "Test = yes, Result = open".
func (l *treeLayout) history(f int32) (text string) {
	for separator := ""; f > 0; f, separator = l.forks[f].parent, ", " {
		text = Label(l.forks[l.forks[f].parent].Variable) + " = " + Label(l.forks[f].Name) + separator + text
	}
	return text
}

func (l *treeLayout) after(f int32) string {
	if f <= 0 {
		return ""
	}
	return " after " + l.history(f)
}

// cellAt describes an entry in the table of a node, and gives its path in the tree.
func (l *treeLayout) cellAt(n *Node, node, cell int, isRow bool) (given, path string) {
	if l.layerOf[node] < 0 {
		return "", "tree.pays"
	}
	own := &l.layers[l.layerOf[node]]
	f, state := own.held[cell/len(own.states)], own.states[cell%len(own.states)]
	given, path = l.after(f), l.trailTo(f).path()+".branches"
	if n.Type == Utility {
		return " of " + Label(state) + given, path + keyStep(state) + ".pays"
	} else if !isRow {
		path += keyStep(state) + ".p"
	}
	return given, path
}

// add checks a branch and lists the forks from there on. It gives the first, or ended.
func (l *treeLayout) add(m *Model, b *Branch, parent, via int32, depth int, branches *int) (int32, *Error) {
	f := int32(len(l.forks))
	fail := func(step, problem, advice string) (int32, *Error) {
		at := l.trailTo(parent)
		if parent >= 0 {
			at = append(at, b.Name)
		}
		if b.Variable == "" {
			problem = "The branch " + problem
		}
		return 0, errorAt(InvalidModel, b.Variable, at.path()+step, problem, advice)
	}
	if *branches++; *branches > MaxBranches || depth > MaxTreeDepth {
		return 0, treeTooLarge()
	}
	for k, p := range b.Pays {
		if slices.ContainsFunc(b.Pays[:k], func(q Payoff) bool { return q.Criterion == p.Criterion }) {
			return fail(".pays", "pays twice towards one criterion", " Add the two up.")
		} else if p.Criterion != "" && m.Criterion(p.Criterion) < 0 {
			return fail(".pays", "pays towards the unknown criterion "+Quote(p.Criterion), m.OfferCriterion(p.Criterion))
		} else if p.Criterion == "" && m.Criteria != nil && p.Amount != (Amount{}) {
			return fail(".pays", "pays towards none of the model's criteria", ` Name one, as in { `+Quote(m.Criteria[0].Name)+`: 10 }.`)
		}
	}
	if b.Type == "" && b.Variable == "" && b.Branches == nil {
		return ended, nil
	} else if b.Variable == "" || b.Type != Chance && b.Type != Decision {
		return fail("", "has a fork with no name", ` Give it one, as in "decision": "Launch" or "chance": "Market".`)
	}
	v := l.variables[b.Variable]
	if v == nil {
		v = &treeVariable{name: b.Variable, kind: b.Type, absent: Absent}
		l.variables[b.Variable] = v
	}
	names, isPossible := make([]string, len(b.Branches)), b.Type == Decision
	for k := range names {
		names[k], isPossible = b.Branches[k].Name, isPossible || b.Branches[k].P != Amount{}
	}
	switch {
	case v.kind != b.Type:
		return fail("."+string(b.Type), "this name is a "+string(b.Type)+" here, and a "+string(v.kind)+" at "+l.trailTo(v.forks[0]).path(), " Rename one of the two.")
	case v.isOnPath:
		return fail("."+string(b.Type), "this name comes twice on one path", " Rename the later one.")
	case len(names) == 0 || slices.Contains(names, "") || firstRepeat(names) >= 0:
		return fail(".branches", "the fork needs branches, each with a name of its own", "")
	case !isPossible:
		return fail(".branches", "the probabilities sum to 0, not 1", "")
	}
	for _, name := range names {
		if strings.Trim(name, "()") == Absent && !slices.Contains(v.likeAbsent, name) {
			v.likeAbsent = append(v.likeAbsent, name)
			v.absent = AbsentAmong(v.likeAbsent)
		}
	}
	next := make([]int32, len(names))
	l.forks, v.forks, v.isOnPath = append(l.forks, fork{Branch: b, variable: v, parent: parent, via: via, next: next}), append(v.forks, f), true
	for k := range next {
		var err *Error
		if next[k], err = l.add(m, &b.Branches[k], f, int32(k), depth+1, branches); err != nil {
			return 0, err
		}
	}
	v.isOnPath = false
	return f, nil
}

// schedule gives the forks their layers. A variable waits until all its forks do, unless every variable would wait for ever.
func (l *treeLayout) schedule() *Error {
	const mostCells = 1 << 26
	cells := 0
	if len(l.forks) > 0 {
		l.forks[0].variable.waiting++
	}
	for held := []int32{0}; len(l.forks) > 0; {
		var v *treeVariable
		isReady := func(v *treeVariable) bool { return v.waiting+v.taken == len(v.forks) }
		for _, f := range held {
			if f == ended {
				continue
			}
			if own := l.forks[f].variable; v == nil || !isReady(v) && (isReady(own) || own.waiting > v.waiting) {
				v = own
			}
		}
		if v == nil {
			break
		}
		own, states, hasEnded := layer{variable: v, name: v.name, held: held}, map[string]bool{}, false
		var later []int32
		wait := func(f int32) {
			if f != ended || !hasEnded {
				later, hasEnded = append(later, f), hasEnded || f == ended
			}
		}
		isAbsent := v.waiting < len(held)
		v.layers, v.taken, v.waiting = append(v.layers, len(l.layers)), v.taken+v.waiting, 0
		for row, f := range held {
			if f == ended || l.forks[f].variable != v {
				wait(f)
				continue
			}
			l.forks[f].layer, l.forks[f].row = int32(len(l.layers)), int32(row)
			for k, next := range l.forks[f].next {
				if name := l.forks[f].Branches[k].Name; !states[name] {
					states[name], own.states = true, append(own.states, name)
				}
				if wait(next); next != ended {
					l.forks[next].variable.waiting++
				}
			}
		}
		if isAbsent {
			own.states = append(own.states, v.absent)
		}
		if cells += Times(len(held), len(own.states)); cells > mostCells {
			problem := lean.Sprintf("As a diagram the tree has more than %d entries, which is the limit", mostCells)
			return errorAt(TooLarge, "", "tree", problem, " Give forks that are alike one name, and their branches the same names.")
		}
		l.layers, held = append(l.layers, own), later
	}
	return nil
}

// labels name the states of the path nodes: by fork, after that of a run which has ended. A large tree has numbers.
func (l *treeLayout) labels() []string {
	const mostSpelt = 2000
	labels := append(make([]string, 0, len(l.forks)+1), "ended")
	for f := range l.forks {
		if labels = append(labels, "fork "+strconv.Itoa(f)); f > 0 && len(l.forks) <= mostSpelt {
			labels[f+1] = l.history(int32(f))
		}
	}
	if len(l.forks) <= mostSpelt && firstRepeat(labels) >= 0 {
		for f := range l.forks {
			labels[f+1] += " (" + strconv.Itoa(f) + ")"
		}
	}
	return labels
}
