package model

import (
	"slices"

	"limid/internal/lean"
)

// resolve checks all of a model but its tables and its cycles, and fills in Index and Parents.
// The limits count the steps that will be written out, which are at most span.
func resolve(m *Model, span int, form form) (*Checked, *Error) {
	if m == nil {
		return nil, errorAt(InvalidModel, "", "", "There is no model", "")
	}
	if m.Recall != "" && m.Recall != Limited && m.Recall != Full {
		return nil, errorAt(InvalidModel, "", "recall", "Unknown recall "+Quote(string(m.Recall)), ` Use "limited" or "full".`)
	}
	if len(m.Nodes) > MaxNodes {
		return nil, tooManyNodes(len(m.Nodes))
	}
	c := &Checked{Model: m, Source: m, Written: m, Index: make(map[string]int, len(m.Nodes)), span: min(span, m.Steps), form: form}
	c.written, c.vocabulary = c, &vocabulary{quantities: map[int]*quantity{}, nameNumbers: map[string]int32{}}
	if c.isWide = m.isChain && m.layout.isWide(); m.isChain && !c.isWide && form == opening {
		c.form = whole
	}
	err := m.checkSteps()
	if err == nil {
		err = c.declareParameters()
	}
	if err == nil {
		err = c.declareCriteria()
	}
	if err == nil {
		err = c.spellStates()
	}
	for i := 0; err == nil && i < len(m.Nodes); i++ {
		if err = c.declare(i); err == nil {
			err = c.checkCriterionOf(i)
		}
	}
	if err == nil {
		err = c.linkParents()
	}
	for i := 0; err == nil && i < len(m.Nodes); i++ {
		if err = c.checkRepeats(i); err == nil && m.Nodes[i].Gate != nil {
			err = c.checkGate(i)
		}
	}
	if err != nil {
		return nil, err
	}
	return c, c.checkCellCount()
}

func tooManyNodes(n int) *Error {
	return errorAt(TooLarge, "", "nodes", lean.Sprintf("The model has %d nodes, and the limit is %d", n, MaxNodes), "")
}

// invalid reports a problem with a node. The path continues from where the node was written.
func (c *Checked) invalid(node int, path, problem, advice string) *Error {
	if c.Source.isChain {
		return errorAt(InvalidModel, c.Nodes[node].Name, "tree", problem, advice)
	}
	return errorAt(InvalidModel, c.Nodes[node].Name, nodePath(int(c.Origin(node).Node), path), problem, advice)
}

func (c *Checked) declare(i int) *Error {
	n := &c.Nodes[i]
	if n.Name == "" {
		return c.invalid(i, ".name", "A node has no name", " Give it one that no other node has.")
	}
	if first, taken := c.Index[n.Name]; taken {
		return c.invalid(i, ".name", "this name is already that of "+nodePath(first, ""), " Rename one of the two.")
	}
	c.Index[n.Name] = i
	if n.Agent != "" && (n.Type == Chance || n.Type == Utility) {
		return c.invalid(i, ".agent", "only a decision has an agent", ` Remove "agent".`)
	}
	if n.Policy != "" && (n.Type == Chance || n.Type == Utility) {
		return c.invalid(i, ".policy", "only a decision has a policy", ` Remove "policy".`)
	}

	switch n.Type {
	case Chance, Decision:
		return c.checkStates(i)
	case Utility:
		if len(n.States) > 0 {
			return c.invalid(i, ".states", "a utility has no states", ` Remove "states", or make it a chance node.`)
		}
		return nil
	case "":
		return c.invalid(i, ".type", "the node has no type", ` Use "chance", "decision" or "utility".`)
	}
	types := []string{string(Chance), string(Decision), string(Utility)}
	return c.invalid(i, ".type", "unknown type "+Quote(string(n.Type)), Offer(string(n.Type), types))
}

func (c *Checked) checkStates(i int) *Error {
	states := c.Nodes[i].States
	if len(states) == 0 {
		return c.invalid(i, ".states", "the node has no states", ` List at least one, as in "states": ["yes", "no"].`)
	}
	if len(states) > MaxNodes {
		problem := lean.Sprintf("the node has %d states, and the limit is %d", len(states), MaxNodes)
		return errorAt(TooLarge, c.Nodes[i].Name, nodePath(i, ".states"), problem, "")
	}
	if c.Nodes[i].isPath {
		return nil
	}
	if k := slices.Index(states, ""); k >= 0 {
		return c.invalid(i, ".states"+indexStep(k), "a state has no name", " Give it one.")
	}
	if k := firstRepeat(states); k >= 0 {
		return c.invalid(i, ".states"+indexStep(k), "the state "+Quote(states[k])+" is listed twice", " Rename or remove one.")
	}
	return nil
}

// firstRepeat finds the first name that came before, or -1. Short lists, the usual ones, need no map.
func firstRepeat(names []string) int {
	if len(names) <= 16 {
		for k, name := range names {
			if slices.Contains(names[:k], name) {
				return k
			}
		}
		return -1
	}
	seen := make(map[string]bool, len(names))
	for k, name := range names {
		if seen[name] {
			return k
		}
		seen[name] = true
	}
	return -1
}

// linkParents counts what the steps will unroll to, before anything is allocated for them.
func (c *Checked) linkParents() *Error {
	written, arcs, nodes := 0, 0, 0
	for i := range c.Nodes {
		n, repeats := &c.Nodes[i], 1
		if n.Repeats {
			repeats = max(c.span, 1)
		}
		parents := len(n.Previous) + len(n.Parents)
		if written, arcs = written+parents, arcs+parents*repeats; arcs > MaxArcs {
			return errorAt(TooLarge, "", "nodes", lean.Sprintf("The model has more than %d arcs, which is the limit", MaxArcs), "")
		}
		if nodes += repeats; n.Gate != nil {
			nodes += parents * repeats
		}
	}
	if nodes > MaxNodes {
		return errorAt(TooLarge, "", "nodes", lean.Sprintf("With its steps and gates the model has %d nodes, and the limit is %d", nodes, MaxNodes), "")
	}
	c.Parents = make([][]int, len(c.Nodes))
	all := make([]int, 0, written)
	lastList := make([]int, len(c.Nodes)) // the last list of parents that a node was in, from 1
	for i := range c.Nodes {
		start := len(all)
		for k, names := range [...][]string{c.Nodes[i].Previous, c.Nodes[i].Parents} {
			for _, name := range names {
				p, known := c.Index[name]
				if !known || c.Nodes[p].Type == Utility || lastList[p] == 2*i+k+1 {
					return c.parentError(i, name, c.Nodes[i].parentPath(len(all)-start))
				}
				lastList[p] = 2*i + k + 1
				all = append(all, p)
			}
		}
		c.Parents[i] = all[start:len(all):len(all)]
	}
	return nil
}

func (c *Checked) parentError(i int, name, path string) *Error {
	p, known := c.Index[name]
	switch {
	case !known:
		return c.invalid(i, path, "unknown parent "+Quote(name), Suggest(name, c.names(Chance, Decision)))
	case c.Nodes[p].Type == Utility:
		return c.invalid(i, path, "the parent "+Quote(name)+" is a utility, and a utility has no children",
			" Utilities are summed as they are; to depend on one, use its parents.")
	}
	return c.invalid(i, path, "the parent "+Quote(name)+" is listed twice", " Remove one.")
}

// names lists the nodes of the given types.
func (m *Model) names(types ...Type) []string {
	var names []string
	for i := range m.Nodes {
		if slices.Contains(types, m.Nodes[i].Type) && !m.Nodes[i].isHidden {
			names = append(names, m.Nodes[i].Name)
		}
	}
	return names
}

func (c *Checked) checkCellCount() *Error {
	held, repeated := 0, 0
	sizes := map[*float64]int{}
	return c.eachSheet(func(s *sheet) *Error {
		// Each step has a name of its own.
		n, size := &c.Nodes[s.node], s.size()
		if held += (s.repeats() - 1) * (len(n.Name) / 8); n.Type == Decision && s.allowed == nil && s.formula == nil || s.writtenFormula() != nil && s.formula == nil {
			size = 0
		} else if s.isSparse() && c.form == opening {
			size = combinations(s.axes()[:len(s.parents)]) + len(s.table)
		}
		// The solver may need a copy of a utility for each node.
		if key := s.identity(); n.Type == Utility {
			held += size * s.repeats()
		} else if key == nil {
			held += size
		} else if sizes[key] != size {
			held, sizes[key] = held+size, size
		}
		if repeated += size * s.repeats(); held > MaxCells {
			return s.tooManyCells()
		} else if repeated > MaxRepeatedCells {
			problem := lean.Sprintf("with this node's table (%s) at every step, the model has more than %d entries, which is the limit", shape(s.axes()), MaxRepeatedCells)
			return errorAt(TooLarge, n.Name, nodePath(s.node, ""), problem, " Use fewer steps.")
		}
		return nil
	})
}

func (s *sheet) tooManyCells() *Error {
	problem := lean.Sprintf("with this node's table (%s) the model has more than %d entries, which is the limit", shape(s.axes()), MaxCells)
	advice := " Give nodes fewer parents or states."
	if s.repeats() > 1 {
		advice = " Give nodes fewer parents or states, or use fewer steps."
	}
	return errorAt(TooLarge, s.Nodes[s.node].Name, nodePath(s.node, ""), problem, advice)
}

func (m *Model) variable(i int) Variable {
	return Variable{Name: m.Nodes[i].Name, States: m.Nodes[i].States}
}

// sort fills in Order.
func (c *Checked) sort() *Error {
	order, cycle, k := parentsFirst(c.allBefore())
	if c.Order = order; cycle != nil {
		return c.cycleError(cycle, k)
	}
	return nil
}

// parentsFirst walks up the arcs depth first, on a stack of its own. Nodes that are listed with parents
// first keep their order. Where it meets a cycle it gives that instead, as cycleError takes one.
func parentsFirst(parents [][]int) (order, cycle []int, k int) {
	const unseen, open, placed = 0, 1, 2
	mark := make([]uint8, len(parents))
	next := make([]int32, len(parents))
	order = make([]int, 0, len(parents))
	var stack []int
	for root := range parents {
		if mark[root] == unseen {
			mark[root], stack = open, append(stack, root)
		}
		for len(stack) > 0 {
			i := stack[len(stack)-1]
			if int(next[i]) == len(parents[i]) {
				mark[i], stack = placed, stack[:len(stack)-1]
				order = append(order, i)
				continue
			}
			p := parents[i][next[i]]
			switch mark[p] {
			case open:
				return nil, stack[slices.Index(stack, p):], int(next[i])
			case unseen:
				mark[p], stack = open, append(stack, p)
			}
			next[i]++
		}
	}
	return order, nil, 0
}

// cycleError takes nodes that each have the next as a parent; the last one's parent k is the first.
func (c *Checked) cycleError(cycle []int, k int) *Error {
	last := cycle[len(cycle)-1]
	origin, path := c.Origin(last), ".parents"
	if n := &c.Written.Nodes[origin.Node]; origin.Step > 0 || !n.Repeats {
		path = n.parentPath(k)
	}
	if c.Written != c.Source {
		cycle = slices.DeleteFunc(cycle, func(i int) bool { return c.Nodes[i].isHidden })
		last, path = cycle[len(cycle)-1], ".parents"
	}
	arrows := joinSome(len(cycle), " → ", func(j int) string { return Label(c.Nodes[cycle[len(cycle)-1-j]].Name) })
	advice := " Remove one of them."
	if c.Written.Steps > 0 {
		advice = ` Remove one of them, or move it to "previous".`
	}
	problem := "the arcs form a cycle, " + arrows + " → " + Label(c.Nodes[last].Name)
	for j, i := range cycle {
		parent := c.Written.Nodes[c.Origin(cycle[(j+1)%len(cycle)]).Node].Name
		if own := c.Nodes[i].condition; own != nil && slices.Contains(own.added, parent) {
			return c.invalid(i, ".when", `with its "when", `+problem, " A condition can name only what is settled before the node.")
		}
	}
	return c.invalid(last, path, problem, advice)
}
