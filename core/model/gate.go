package model

import (
	"iter"
	"math"
	"slices"
)

// A Gate gives a node's probabilities by a rule, so that it can have more parents than a table could.
// The node's Table then holds the rule's numbers.
type Gate struct {
	Kind GateKind
	// Of is the state that AtLeast counts.
	Of string
}

// GateKind names the rule of a gate.
type GateKind string

// The kinds of gate.
const (
	// NoisyOr is for two-state nodes, whose second state means "present". Its numbers
	// are the chance of that with no cause, and then for each parent the chance that it brings that about.
	NoisyOr GateKind = "noisyOr"
	// NoisyMax takes the last of the states that its causes draw. Its numbers are rows
	// over its own states: the leak's, and then one for each state of each parent.
	NoisyMax GateKind = "noisyMax"
	// NoisyMin takes the first of them.
	NoisyMin GateKind = "noisyMin"
	// AtLeast is in the second of two states where enough parents are in the state Of. Its one number says how many.
	AtLeast GateKind = "atLeast"
)

var gateFields = []string{string(NoisyOr), string(NoisyMax), string(NoisyMin), string(AtLeast)}

// checkGate checks that a gate suits its node and the parents.
func (c *Checked) checkGate(i int) *Error {
	n := &c.Nodes[i]
	kind := string(n.Gate.Kind)
	const wider = ` For more, use "noisyMax".`
	switch {
	case !slices.Contains(gateFields, kind):
		return c.invalid(i, "", "unknown gate "+Quote(kind), Offer(kind, gateFields))
	case n.Type != Chance:
		return c.invalid(i, "."+kind, "only a chance node has a gate", " Remove it.")
	case n.Gate.Kind == NoisyOr && len(n.States) != 2:
		return c.invalid(i, ".states", "a noisyOr has two states, of which the second means present", wider)
	case n.Gate.Kind == AtLeast && len(n.States) != 2:
		return c.invalid(i, ".states", "an atLeast has two states, of which the second means that the count is reached", "")
	}
	for k, p := range c.Parents[i] {
		parent := &c.Nodes[p]
		if n.Gate.Kind == NoisyOr && len(parent.States) != 2 {
			return c.invalid(i, n.parentPath(k), "a cause of a noisyOr has two states, and "+Label(parent.Name)+" has "+count(len(parent.States), "state"), wider)
		}
		if n.Gate.Kind == AtLeast && !slices.Contains(parent.States, n.Gate.Of) {
			return c.invalid(i, ".atLeast.of", "the parent "+Label(parent.Name)+" has no state "+Quote(n.Gate.Of), Offer(n.Gate.Of, parent.States))
		}
	}
	return nil
}

// partCells is the size of a noisy gate's leak, which is part -1, or of the part for one of its parents.
func (s *sheet) partCells(part int) int {
	switch width := len(s.Nodes[s.node].States); {
	case s.gate.Kind == NoisyOr:
		return 1
	case part < 0:
		return width
	default:
		return Times(width, len(s.Nodes[s.parents[part]].States))
	}
}

// gatePart describes the part of a gate that holds a cell, and leads to it.
func (s *sheet) gatePart(cell int) (given, path string) {
	if s.gate.Kind == AtLeast {
		return "", ".count"
	}
	part := -1
	for ; cell >= s.partCells(part); part++ {
		cell -= s.partCells(part)
	}
	if part < 0 {
		return " for the leak", ".leak"
	}
	cause, state := s.axes()[part], 1
	if s.gate.Kind != NoisyOr {
		state = cell / s.partCells(-1)
	}
	return " for " + Label(cause.Name) + " = " + Label(cause.States[state]), ".causes" + indexStep(part)
}

// gateNumbers checks those of a NoisyOr or an AtLeast. The others have rows, as a table does.
func (s *sheet) gateNumbers() *Error {
	for at, x := range s.table {
		if s.gate.Kind == NoisyOr && !(x >= 0 && x <= 1) {
			return s.cellError(at, "the probability"+s.given(at)+" is "+rounded(x), " Use a number from 0 to 1.")
		}
		if s.gate.Kind == AtLeast && !(x >= 1 && x <= float64(len(s.parents)) && x == math.Trunc(x)) {
			return s.cellError(at, "the count is "+rounded(x), " Use a whole number from 1 up to its "+count(len(s.parents), "parent")+".")
		}
	}
	return nil
}

// countLinks adds the tables of a gate's Chain to a tally, and refuses a model in which they are too many.
func (s *sheet) countLinks(t *tally) *Error {
	if s.gate.Kind != AtLeast {
		width := len(s.Nodes[s.node].States)
		for _, p := range s.parents {
			t.links += Times(Times(width, width), len(s.Nodes[p].States))
		}
	} else {
		met := map[countLink]bool{}
		for link := range s.countLinksOf(s.node, s.parents, int(s.table[0])) {
			cells := link.before * link.parentStates * link.states
			if t.sharedLinks += cells; !met[link] {
				t.links, met[link] = t.links+cells, true
			}
		}
	}
	if t.links > MaxCells || t.sharedLinks > MaxRepeatedCells {
		problem := "the gate takes too many steps to work through: it has " + count(len(s.parents), "parent")
		return errorAt(TooLarge, s.Nodes[s.node].Name, nodePath(s.node, "."+s.field()), problem, " Give it fewer parents or states.")
	}
	return nil
}

// A Link is a node that sums up a gate's first few parents. Its Table is over the link before it, one more parent, and its own states.
type Link struct {
	States int
	Table  []float64
}

// Chain writes the gate of the i-th node as a link for each parent (Heckerman 1993). The first has no link before
// it, and the last is the node itself. With no parents it is the only one.
func (c *Checked) Chain(i int) []Link {
	n, numbers := &c.Nodes[i], c.Tables[i]
	if n.Gate.Kind == AtLeast {
		var links []Link
		tables := map[countLink][]float64{}
		for link := range c.countLinksOf(i, c.Parents[i], int(numbers[0])) {
			if tables[link] == nil {
				tables[link] = link.table()
			}
			links = append(links, Link{link.states, tables[link]})
		}
		return links
	}
	if n.Gate.Kind == NoisyOr {
		rows := []float64{1 - numbers[0], numbers[0]}
		for _, p := range numbers[1:] {
			rows = append(rows, 1, 0, 1-p, p)
		}
		numbers = rows
	}
	width := len(n.States)
	leak, numbers := numbers[:width], numbers[width:]
	links := []Link{{width, leak}}
	for k, p := range c.Parents[i] {
		size := len(c.Nodes[p].States) * width
		table := make([]float64, size*min(1+k*width, width))
		for sofar := range width {
			block, weight := table, leak[sofar]
			if k > 0 {
				block, weight = table[sofar*size:], 1
			}
			for cell, chance := range numbers[:size] {
				drawn := cell % width
				state := max(sofar, drawn)
				if n.Gate.Kind == NoisyMin {
					state = min(sofar, drawn)
				}
				block[cell-drawn+state] += float64(weight * chance)
			}
		}
		links, numbers = append(links[:k], Link{width, table}), numbers[size:]
	}
	return links
}

// A countLink is all that the table of one link of an AtLeast depends on.
type countLink struct {
	// before and states are the numbers of counts that it tells apart, before its parent and after. The least after is higher by rise.
	before, states, rise int
	// counted is the one of the parent's states that counts.
	parentStates, counted int
}

// countLinksOf yields the chain of an AtLeast. Counts that have reached the goal are one state, and so are those that
// no longer can. A wide chain keeps a few counts more than it needs, so that runs of its links share a table.
func (c *Checked) countLinksOf(i int, parents []int, goal int) iter.Seq[countLink] {
	const grains = 16
	grain := max(min(goal, len(parents)-goal)/grains, 1)
	return func(yield func(countLink) bool) {
		low, high := 0, 0
		for k, p := range parents {
			nextLow, nextHigh := max(0, goal-len(parents)+k), min((k+grain)/grain*grain, goal)
			if k < len(parents)-1 {
				nextLow -= nextLow % grain
			}
			states := c.Nodes[p].States
			if !yield(countLink{high - low + 1, nextHigh - nextLow + 1, nextLow - low, len(states), slices.Index(states, c.Nodes[i].Gate.Of)}) {
				return
			}
			low, high = nextLow, nextHigh
		}
	}
}

func (l countLink) table() []float64 {
	table := make([]float64, l.before*l.parentStates*l.states)
	for row := range l.before * l.parentStates {
		next := row/l.parentStates - l.rise
		if row%l.parentStates == l.counted {
			next++
		}
		table[row*l.states+min(max(next, 0), l.states-1)] = 1
	}
	return table
}

// Tabulate writes the gate of the i-th node out as a table. It gives nil where that takes more than some entries.
func (c *Checked) Tabulate(i, most int) []float64 {
	links := c.Chain(i)
	table, width := links[0].Table, links[0].States
	for _, link := range links[1:] {
		block := len(link.Table) / width
		if Times(len(table)/width, block) > most {
			return nil
		}
		next := make([]float64, len(table)/width*block)
		for cell, p := range table {
			for k, q := range link.Table[cell%width*block:][:block] {
				next[cell/width*block+k] += float64(p * q)
			}
		}
		table, width = next, link.States
	}
	return table
}
