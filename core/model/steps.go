package model

import (
	"math"
	"slices"
	"strconv"
)

// Forever stands for the Steps of a model with no end.
const Forever = math.MaxInt32

// StepName is the name of a repeating node at a step.
func StepName(name string, step int) string { return name + "_" + strconv.Itoa(step) }

// Unroll returns the same model with every step written out, and numbers for its expressions. Steps share their tables.
func Unroll(m *Model) (*Model, error) {
	c, err := Check(m)
	if err != nil {
		return nil, err
	}
	return c.Unrolled()
}

// IsUnrolled reports whether a model has no steps, parameters, expressions, formulas or ranges.
func (m *Model) IsUnrolled() bool {
	for i := range m.Nodes {
		if n := &m.Nodes[i]; n.Expressions != nil || n.Formula != nil || n.Range != nil {
			return false
		}
	}
	return !m.isChain && m.Tree == nil && m.Steps == 0 && m.Parameters == nil && !m.computesUses() && !slices.ContainsFunc(m.Criteria, func(c Criterion) bool { return c.Expression != "" })
}

// startsLate reports whether a node has no step 0.
func (n *Node) startsLate() bool { return n.First != nil && n.First.Absent }

func (m *Model) checkSteps() *Error {
	switch {
	case m.Steps > MaxSteps && m.Steps != Forever:
		return errorAt(TooLarge, "", "steps", "The model has more than "+count(MaxSteps, "step")+", which is the limit", ` For a process with no end, use "forever".`)
	case m.Average && m.Steps != Forever:
		return errorAt(InvalidModel, "", "average", "The mean of a step in the long run needs a model with no end", ` Set "steps" to "forever", or remove it.`)
	case m.Average && (m.Discount != nil && *m.Discount != 1 || slices.ContainsFunc(m.Criteria, func(c Criterion) bool { return c.Discount != nil && *c.Discount != 1 })):
		return errorAt(InvalidModel, "", "average", "The mean of a step in the long run takes no discount", ` Remove "discount" or "average".`)
	case m.Correction != "" && m.Correction != Half:
		return errorAt(InvalidModel, "", "correction", "Unknown correction "+Quote(string(m.Correction)), ` Use "half".`)
	case m.Correction != "" && m.Steps == 0:
		return errorAt(InvalidModel, "", "correction", "The model has a correction, but no steps", ` Add "steps", or remove it.`)
	case m.Steps < 0:
		return errorAt(InvalidModel, "", "steps", "The number of steps must be 1 or more", "")
	case m.Discount != nil && m.Steps == 0:
		return errorAt(InvalidModel, "", "discount", "The model has a discount, but no steps", ` Add "steps", or remove it.`)
	case m.Discount != nil && !(*m.Discount >= 0 && *m.Discount <= 1):
		return errorAt(InvalidModel, "", "discount", "The discount must be a factor from 0 to 1", " A rate of 3% is 1 / 1.03, or 0.970874.")
	}
	return nil
}

// checkRepeats checks what a node says of steps, once its parents are known.
func (c *Checked) checkRepeats(i int) *Error {
	n := &c.Nodes[i]
	switch {
	case n.Repeats && c.Steps == 0:
		return c.invalid(i, ".repeats", "the node repeats, but the model has no steps", ` Say how many, as in "steps": 10.`)
	case !n.Repeats && n.Previous != nil:
		return c.invalid(i, ".previous", "only a node that repeats has a step before", ` Add "repeats": true.`)
	case !n.Repeats && n.First != nil:
		return c.invalid(i, ".first", "only a node that repeats has a first step", ` Add "repeats": true.`)
	case c.Steps == 0:
		return nil
	case c.Average && n.Type == Utility && !n.Repeats && !slices.ContainsFunc(c.Parents[i], func(p int) bool { return c.Nodes[p].Repeats }):
		return c.invalid(i, ".repeats", "a utility that comes once adds nothing to the mean of a step in the long run", ` Add "repeats": true, or use "discount" in place of "average".`)
	}
	for k, p := range c.Parents[i] {
		parent, isPrevious := &c.Nodes[p], k < len(n.Previous)
		if isPrevious && !parent.Repeats {
			return c.invalid(i, n.parentPath(k), Quote(parent.Name)+" does not repeat", ` Move it to "parents".`)
		}
		if c.Steps == Forever && parent.Repeats && !n.Repeats {
			return c.invalid(i, n.parentPath(k), "it follows the last step of "+Label(parent.Name)+", and an endless model has none", ` Add "repeats": true, or give "steps" a number.`)
		}
		if parent.startsLate() && (isPrevious || !n.Repeats && c.Steps == 1) {
			return c.invalid(i, n.parentPath(k), "this needs step 0 of "+Label(parent.Name)+", which has none", ` Give that a table as its "first".`)
		}
	}
	if n.First == nil && c.startsApart(i) && (n.Type != Decision || n.Allowed != nil || n.Formula != nil) {
		return c.invalid(i, ".first", `at step 0 the node lacks some of its parents, so it needs "first"`,
			" Give the table of that step: "+shape(c.sheet(i, true).axes())+".")
	}
	return nil
}

// parentPath leads to one of a node's parents, where those in the step before come first.
func (n *Node) parentPath(k int) string {
	if k < len(n.Previous) {
		return ".previous" + indexStep(k)
	}
	return ".parents" + indexStep(k-len(n.Previous))
}

// firstParents are those that a repeating node has at step 0.
func (c *Checked) firstParents(i int) (parents []int) {
	if first := c.Nodes[i].First; first != nil && first.parents != nil {
		return first.parents
	}
	for _, p := range c.Parents[i][len(c.Nodes[i].Previous):] {
		if !c.Nodes[p].startsLate() {
			parents = append(parents, p)
		}
	}
	return parents
}

// startsApart reports whether a node's step 0 differs from its others.
func (c *Checked) startsApart(i int) bool {
	n := &c.Nodes[i]
	return n.Repeats && (n.First != nil || len(c.firstParents(i)) < len(c.Parents[i]))
}

// An Origin is where a node of an unrolled model was written: an index into the written nodes, and a step.
type Origin struct{ Node, Step int32 }

// Origin finds where the i-th node was written. One that does not repeat has step 0.
func (c *Checked) Origin(i int) Origin {
	if c.origins == nil {
		return Origin{Node: int32(i)}
	}
	return c.origins[i]
}

// Copies lists the nodes that a written one stands for, by step. A step that it lacks has -1.
func (c *Checked) Copies(written int) []int {
	if c.copies == nil {
		return []int{written}
	}
	return c.copies[written]
}

// unroll writes out the structure of the steps in the span, where the first repeating node stood. The tables come later.
func (c *Checked) unroll() (*Checked, *Error) {
	if c.IsUnrolled() {
		return c, nil
	}
	u := &Checked{Model: &Model{Recall: c.Recall, Evidence: c.Evidence, Criteria: c.Criteria, Notes: c.Notes, layout: c.layout, isAsymmetric: c.isAsymmetric}, Source: c.Source, Written: c.Model}
	u.written, u.span, u.form, u.vocabulary, u.Values, u.pinned, u.missing = c, c.span, c.form, c.vocabulary, c.Values, c.pinned, c.missing
	u.copies = make([][]int, len(c.Nodes))
	var repeating []int
	policies := map[string]int{}
	for i := range c.Nodes {
		if policies[c.Nodes[i].Policy] = 1; c.Nodes[i].Repeats {
			repeating = append(repeating, i)
		} else if other, isStep := c.locateStep(c.Nodes[i].Name); isStep {
			return nil, c.invalid(i, ".name", "this name is also that of a step of "+Label(c.Nodes[other.Node].Name), " Rename one of the two.")
		}
	}
	place := func(i, step int) {
		at := -1
		if step > 0 || !c.Nodes[i].startsLate() {
			at, u.origins = len(u.origins), append(u.origins, Origin{int32(i), int32(step)})
		}
		u.copies[i] = append(u.copies[i], at)
	}
	for i := range c.Nodes {
		if !c.Nodes[i].Repeats {
			place(i, 0)
		} else if i == repeating[0] {
			for k := range c.span * len(repeating) {
				place(repeating[k%len(repeating)], k/len(repeating))
			}
		}
	}

	u.Nodes, u.Parents, u.Index = make([]Node, len(u.origins)), make([][]int, len(u.origins)), make(map[string]int, len(u.origins))
	var arcs []int
	for j, origin := range u.origins {
		i, step := int(origin.Node), int(origin.Step)
		n, own := &c.Nodes[i], &u.Nodes[j]
		own.Name, own.Type, own.States, own.Agent, own.Policy, own.Criterion, own.Notes = n.Name, n.Type, n.States, n.Agent, n.Policy, n.Criterion, n.Notes
		if n.Repeats {
			own.Name = StepName(n.Name, step)
		}
		own.condition, own.isPath, own.forbids = n.condition, n.isPath, n.forbids
		if own.isHidden = n.isHidden; !n.isHidden {
			u.Index[own.Name] = j
		}
		// A step that sees less cannot follow the table of the others.
		for step == 0 && n.Policy != "" && policies[own.Policy] > 0 && c.startsApart(i) {
			own.Policy = StepName(own.Policy, 0)
		}
		start := len(arcs)
		parents, previous := c.Parents[i], len(n.Previous)
		if step == 0 && n.Repeats {
			parents, previous = c.firstParents(i), 0
		}
		for k, p := range parents {
			at := len(u.copies[p]) - 1
			if k < previous {
				at = step - 1
			} else if n.Repeats {
				at = min(at, step)
			}
			arcs = append(arcs, u.copies[p][at])
		}
		u.Parents[j] = slices.Clip(arcs[start:])
	}
	names := make([]string, len(arcs))
	for k, p := range arcs {
		names[k] = u.Nodes[p].Name
	}
	for j, parents := range u.Parents {
		if len(parents) > 0 {
			u.Nodes[j].Parents, names = slices.Clip(names[:len(parents)]), names[len(parents):]
		}
	}
	return u, u.addEarlier()
}
