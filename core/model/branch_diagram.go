package model

import (
	"slices"
	"strconv"
)

// A decision tree becomes a chain of layers, one for each variable. A layer begins with a path node, whose states are
// the forks at which a run may be waiting. Where that is a fork of another variable, the layer's own is absent.
// The path node is certain and sparse, so the chain is a process whose states grow with the tree.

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
