package model

import (
	"slices"
	"strconv"
	"strings"

	"limid/internal/lean"
)

// A decision tree becomes a chain of layers, one for each variable. A layer begins with a path node, whose states are
// the forks at which a run may be waiting. Where that is a fork of another variable, the layer's own is absent.
// The path node is certain and sparse, so the chain is a process whose states grow with the tree.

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

type chainBuilder struct {
	*Model
	*treeLayout
	taken map[string]bool
}

func (b *chainBuilder) fresh(name string) string {
	for b.taken[name] || b.variables[name] != nil {
		name += "'"
	}
	b.taken[name] = true
	return name
}

func (b *chainBuilder) addNode(n Node, layer int) {
	b.Nodes, b.layerOf = append(b.Nodes, n), append(b.layerOf, layer)
}

func (n *Node) set(cell int, a Amount) {
	if n.Table[cell] = a.Number; a.Expression != "" {
		n.Expressions = append(n.Expressions, Expression{cell, a.Expression})
	}
}

// pay enters a branch's payoffs into the utilities of its layer, which has one for each criterion that it pays towards.
func (b *chainBuilder) pay(utilities []Node, branch *Branch, cell, cells int) []Node {
	for _, p := range branch.Pays {
		if p.Amount == (Amount{}) {
			continue
		}
		k := slices.IndexFunc(utilities, func(n Node) bool { return n.Criterion == p.Criterion })
		if k < 0 {
			k, utilities = len(utilities), append(utilities, Node{Type: Utility, Criterion: p.Criterion, Table: make([]float64, cells)})
		}
		utilities[k].set(cell, p.Amount)
	}
	return utilities
}

func (b *chainBuilder) addUtilities(utilities []Node, where string, parents []string, layer int) {
	for _, n := range utilities {
		if n.Name = "Payoff"; n.Criterion != "" {
			n.Name = n.Criterion
		}
		n.Name, n.Parents = b.fresh(n.Name+where), parents
		b.addNode(n, layer)
	}
}

// addLayer adds the variable and its utilities. For each of their entries, it gives the fork at which a run then waits.
func (b *chainBuilder) addLayer(k int) (family []string, next []int32) {
	own, v := &b.layers[k], b.layers[k].variable
	width, places := len(own.states), make(map[string]int, len(own.states))
	for state, name := range own.states {
		places[name] = state
	}
	n, cells := Node{Name: own.name, Type: v.kind, States: own.states}, len(own.held)*width
	if own.path.Name != "" {
		n.Parents = []string{own.path.Name}
	}
	if own.states[width-1] == v.absent {
		n.condition = &condition{otherwise: width - 1, isAbsent: true}
	}
	if next = make([]int32, cells); v.kind == Decision {
		n.Allowed = make([]bool, cells)
	} else {
		n.Table = make([]float64, cells)
	}
	var utilities []Node
	enter := func(cell int, p Amount, to int32) {
		if next[cell] = to; v.kind == Decision {
			n.Allowed[cell] = true
		} else {
			n.set(cell, p)
		}
	}
	for row, f := range own.held {
		if f == ended || b.forks[f].variable != v {
			enter(row*width+width-1, Amount{Number: 1}, f)
			continue
		}
		for j := range b.forks[f].Branches {
			branch := &b.forks[f].Branches[j]
			enter(row*width+places[branch.Name], branch.P, b.forks[f].next[j])
			utilities = b.pay(utilities, branch, row*width+places[branch.Name], cells)
		}
	}
	if !slices.Contains(n.Allowed, false) {
		n.Allowed = nil
	}
	family = append(slices.Clip(n.Parents), n.Name)
	b.addNode(n, k)
	b.addUtilities(utilities, " of "+n.Name, family, k)
	return family, next
}

// diagramOfTree is the chain of a model that is a tree.
func (m *Model) diagramOfTree() (*Model, *Error) {
	if len(m.Nodes) > 0 || m.Steps != 0 || len(m.Resources) > 0 || m.Recall == Limited {
		return nil, errorAt(InvalidModel, "", "tree", `A model with "tree" has no "nodes", "steps", "resources" or limited "recall"`, " Remove them, or write the whole model with nodes.")
	}
	l, branches := &treeLayout{variables: map[string]*treeVariable{}}, 0
	_, err := l.add(m, m.Tree, ended, 0, 0, &branches)
	if err == nil {
		err = l.schedule()
	}
	if err != nil {
		return nil, err
	}
	b := chainBuilder{new(*m), l, map[string]bool{}}
	// The path node says all that a decision recalls.
	b.Tree, b.layout, b.isChain, b.Recall = nil, l, true, Limited
	b.addUtilities(b.pay(nil, m.Tree, 0, 1), " at the start", nil, -1)
	var family []string
	var next []int32
	// rows has the state of each fork in the path node in hand. A case that cannot occur leads to the root, and so to state 0.
	labels, rows := l.labels(), make([]int32, len(l.forks)+1)
	for k := range l.layers {
		own := &l.layers[k]
		v := own.variable
		if len(v.layers) > 1 {
			own.name = b.fresh(own.name + " (" + strconv.Itoa(slices.Index(v.layers, k)+1) + ")")
		}
		if len(own.held) > 1 {
			own.path = Variable{Name: b.fresh("Path to " + own.name), States: make([]string, len(own.held))}
			for row, f := range own.held {
				own.path.States[row], rows[f+1] = labels[f+1], int32(row)
			}
			for cell, f := range next {
				next[cell] = rows[f+1]
			}
			n := Node{Name: own.path.Name, Type: Chance, States: own.path.States, Parents: family, isPath: true}
			n.Table, n.Sparse = certainly(next, len(own.held))
			b.addNode(n, k)
		}
		family, next = b.addLayer(k)
	}
	return b.Model, nil
}

// isWide reports whether the path nodes are worth keeping sparse.
func (l *treeLayout) isWide() bool {
	const mostDense = 1 << 16
	cells := 0
	for k := 1; k < len(l.layers) && cells <= mostDense; k++ {
		cells += Times(len(l.layers[k-1].held)*len(l.layers[k-1].states), len(l.layers[k].held))
	}
	return cells > mostDense
}

// AddImplied adds to the findings on a tree that the decisions on the paths which they rule out are absent. Those would otherwise count as open.
func (m *Model) AddImplied(evidence map[string]string, likelihoods map[string]map[string]float64) {
	l := m.layout
	if l == nil || len(evidence)+len(likelihoods) == 0 {
		return
	}
	isReached, happens := make([]bool, len(l.forks)), make([]bool, len(l.layers))
	for f, own := range l.forks {
		if isReached[f] = f == 0; f > 0 && isReached[own.parent] {
			state, isFound := evidence[l.layers[l.forks[own.parent].layer].name]
			isReached[f] = !isFound || state == own.Name
		}
		happens[own.layer] = happens[own.layer] || isReached[f]
	}
	isBefore := false
	for k, own := range slices.Backward(l.layers) {
		_, isFound := evidence[own.name]
		isFound = isFound || likelihoods[own.name] != nil
		if isBefore = isBefore || isFound; isBefore && !isFound && !happens[k] && own.variable.kind == Decision {
			evidence[own.name] = own.variable.absent
		}
	}
}
