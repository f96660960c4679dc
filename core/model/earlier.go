package model

import (
	"slices"

	"limid/core/internal/diagram"
	"limid/internal/lean"
)

// Recall passes along arcs, and a decision of an earlier step is earlier whether or not its author drew a path from it.
// This file finds the arcs that such paths lack. They stand beside the parents, so that no table has to grow for them.

// A timeline finds those arcs in a written model.
type timeline struct {
	*Checked
	// groups joins the decisions that share a resource, and problems all that arcs or resources connect.
	groups, problems diagram.Sets
	// members has the decisions of each group, by its root.
	members map[int][]int
}

// missingArcs lists, for each written decision, the repeating ones whose step before it needs an arc from.
// For a decision that follows the steps, that is their last step.
func (c *Checked) missingArcs() (map[int][]int, *Error) {
	if c.Steps == 0 || c.Recall == Limited {
		return nil, nil
	}
	t := c.newTimeline()
	type owner struct {
		problem int
		agent   string
	}
	ownerOf := func(i int) owner { return owner{t.problems.Root(i), c.Nodes[i].Agent} }
	repeating, constants := map[owner][]int{}, []int{}
	for i := range c.Nodes {
		if c.Nodes[i].Repeats {
			constants = append(constants, slices.DeleteFunc(slices.Clone(c.Parents[i]), func(p int) bool { return c.Nodes[p].Repeats })...)
		}
		if c.Nodes[i].Repeats && c.Nodes[i].Type == Decision {
			repeating[ownerOf(i)] = append(repeating[ownerOf(i)], i)
		}
	}
	if _, last := t.ancestors(constants, false); last != nil {
		return nil, nil // Some nodes repeat only after others have ended, so the steps are no order of time.
	}
	missing, isDone, arcs := map[int][]int{}, map[int]bool{}, 0
	for i := range c.Nodes {
		// A shared policy reads only its parents.
		if n := &c.Nodes[i]; n.Type != Decision || n.Policy != "" || isDone[i] {
			continue
		}
		// The members of a group pool what they recall, so a path to one of them is enough.
		own := slices.DeleteFunc(slices.Clone(t.members[t.groups.Root(i)]), func(m int) bool { return c.Nodes[m].Agent != c.Nodes[i].Agent })
		for _, m := range own {
			isDone[m] = true
		}
		_, before := t.ancestors(own, false)
		if before == nil && !c.Nodes[i].Repeats {
			continue
		}
		atFirst, _ := t.ancestors(before, true)
		later, _ := t.ancestors(before, false)
		for _, e := range repeating[ownerOf(i)] {
			if later[e] && (atFirst[e] || c.Nodes[e].startsLate()) {
				continue
			}
			to := i
			if t.groups.Root(e) == t.groups.Root(i) && c.Nodes[e].Policy == "" {
				to = e
			}
			if missing[to], arcs = append(missing[to], e), arcs+c.span; arcs > MaxArcs {
				problem := lean.Sprintf("For its decisions to recall each other's steps, the model needs more than %d arcs, which is the limit", MaxArcs)
				return nil, errorAt(TooLarge, "", "recall", problem, ` Give each its own "agent", or set "recall" to "limited".`)
			}
		}
	}
	return missing, nil
}

func (c *Checked) newTimeline() *timeline {
	size := len(c.Nodes) + len(c.supplies)
	t := &timeline{c, diagram.NewSets(size), diagram.NewSets(size), map[int][]int{}}
	// Lowering may split a utility, and differently in each form of the model.
	for i := range c.Source.Nodes {
		for _, name := range slices.Concat(c.Source.Nodes[i].Previous, c.Source.Nodes[i].Parents) {
			t.problems.Join(i, c.Index[name])
		}
		for _, d := range c.demandsOf(i) {
			t.groups.Join(i, len(c.Nodes)+d.resource)
			t.problems.Join(i, len(c.Nodes)+d.resource)
		}
	}
	for i := range c.Nodes {
		if c.Nodes[i].Type == Decision {
			t.members[t.groups.Root(i)] = append(t.members[t.groups.Root(i)], i)
		}
	}
	return t
}

// ancestors marks some nodes and their ancestors in the same step, and lists the parents that those have in the step before.
func (t *timeline) ancestors(nodes []int, isFirst bool) (isMet map[int]bool, before []int) {
	isMet = map[int]bool{}
	for open := slices.Clone(nodes); len(open) > 0; open = open[1:] {
		i := open[0]
		if isMet[i] {
			continue
		}
		isMet[i] = true
		n, parents, previous := &t.Nodes[i], t.Parents[i], len(t.Nodes[i].Previous)
		if isFirst && n.startsLate() {
			continue
		} else if isFirst {
			parents, previous = t.firstParents(i), 0
		}
		if root := t.groups.Root(i); !n.Repeats && root != i && !isMet[root] {
			// What one member follows, all do.
			open, isMet[root] = append(open, t.members[root]...), true
		}
		for k, p := range parents {
			if k < previous || !n.Repeats && t.Nodes[p].Repeats {
				before = append(before, p)
			} else {
				open = append(open, p)
			}
		}
	}
	return isMet, before
}

// addEarlier names the arcs that an unrolled model lacks. Its nodes keep them, and so does any variant that is made of those.
func (c *Checked) addEarlier() *Error {
	missing, err := c.written.missingArcs()
	for i, decisions := range missing {
		for step, j := range c.copies[i] {
			if !c.Written.Nodes[i].Repeats {
				step = c.span
			}
			for _, e := range decisions {
				if step > 0 && c.copies[e][step-1] >= 0 {
					c.Nodes[j].earlier = append(c.Nodes[j].earlier, c.Nodes[c.copies[e][step-1]].Name)
				}
			}
		}
	}
	return err
}

// Earlier lists the decisions of the step before that the i-th node sees under full recall, though no path leads from them.
func (c *Checked) Earlier(i int) (decisions []int) {
	for _, name := range c.Nodes[i].earlier {
		decisions = append(decisions, c.Index[name])
	}
	return decisions
}

// Before lists the i-th node's parents, and then Earlier.
func (c *Checked) Before(i int) []int { return append(slices.Clip(c.Parents[i]), c.Earlier(i)...) }

func (c *Checked) allBefore() [][]int {
	all := make([][]int, len(c.Nodes))
	for i := range all {
		all[i] = c.Before(i)
	}
	return all
}

// Unrolled is the model with Earlier among its parents, so that it means the same when it is written to a file.
func (c *Checked) Unrolled() (*Model, error) {
	m, cells := c.Model, 0
	for i, n := range c.Nodes {
		if n.earlier == nil || c.Recall == Limited {
			continue
		} else if m == c.Model {
			m = new(*m)
			m.Nodes = slices.Clone(m.Nodes)
		}
		// As the first parents they are the slowest, so the allowed actions just repeat.
		rows := 1
		for _, e := range c.Earlier(i) {
			rows = Times(rows, len(c.Nodes[e].States))
		}
		if cells += Times(rows, len(n.Allowed)); cells > MaxCells {
			return nil, errorAt(TooLarge, n.Name, nodePath(int(c.Origin(i).Node), ".allowed"), "with the earlier decisions as its parents, the table of allowed actions is too large", " Keep the model in steps.")
		} else if n.Allowed != nil {
			n.Allowed = slices.Repeat(n.Allowed, rows)
		}
		n.Parents, n.earlier = slices.Concat(n.earlier, n.Parents), nil
		m.Nodes[i] = n
	}
	return m, nil
}
