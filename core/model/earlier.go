package model

import (
	"slices"

	"limid/core/internal/diagram"
)

// Recall passes along arcs, and a decision of an earlier step is earlier whether or not its author drew a path from it.
// This file finds the arcs that such paths lack. They stand beside the parents, so that no table has to grow for them.

// A timeline finds those arcs in a written model.
type timeline struct {
	*Checked
	// groups joins the decisions that share a resource, and problems the nodes that may bear on each other.
	groups, problems diagram.Sets
	// members has the decisions of each group, and repeating those of each problem that repeat. Both are by root.
	members, repeating [][]int
	// walks counts the calls of walk, and metIn has the last of them that met each node.
	walks int
	metIn []int
}

func (c *Checked) newTimeline() *timeline {
	size := len(c.Nodes) + len(c.supplies)
	t := &timeline{c, diagram.NewSets(size), diagram.NewSets(size), make([][]int, size), make([][]int, size), 0, make([]int, size)}
	decisions, seers := 0, make([]int, size)
	for i := range c.Nodes {
		if n := &c.Nodes[i]; n.Type == Decision {
			decisions++
			for _, p := range c.Parents[i][len(n.Previous):] {
				seers[p]++
			}
		}
	}
	// Lowering may split a utility, and differently in each form of the model. So these are the parents that the user wrote.
	parentsOf := func(i int) []string { return slices.Concat(c.Source.Nodes[i].Previous, c.Source.Nodes[i].Parents) }
	// Problems are joined by what leads to a decision, and by the utilities of a single one. A shared penalty is neither.
	open, isMet := []int{}, make([]bool, size)
	for i := range c.Source.Nodes {
		kind, deciders := c.Source.Nodes[i].Type, 0
		for _, name := range parentsOf(i) {
			if c.Source.Nodes[c.Index[name]].Type == Decision {
				deciders++
			}
		}
		if isMet[i] = kind == Decision || kind == Utility && deciders == 1; isMet[i] {
			open = append(open, i)
		}
		for _, d := range c.demandsOf(i) {
			t.groups.Join(i, len(c.Nodes)+d.resource)
			t.problems.Join(i, len(c.Nodes)+d.resource)
		}
	}
	for ; len(open) > 0; open = open[1:] {
		for _, name := range parentsOf(open[0]) {
			// A cause that all see and nothing else moves, such as the weather, gives no decision a reason to watch another.
			p := c.Index[name]
			if n := &c.Source.Nodes[p]; seers[p] < decisions || len(n.Parents) > 0 || len(n.Previous) > 1 || len(n.Previous) == 1 && n.Previous[0] != name {
				t.problems.Join(open[0], p)
			}
			if !isMet[p] && c.Source.Nodes[open[0]].Type != Utility {
				open, isMet[p] = append(open, p), true
			}
		}
	}
	for i := range c.Nodes {
		if group, problem := t.groups.Root(i), t.problems.Root(i); c.Nodes[i].Type == Decision {
			if t.members[group] = append(t.members[group], i); c.Nodes[i].Repeats {
				t.repeating[problem] = append(t.repeating[problem], i)
			}
		}
	}
	return t
}

// walk meets some nodes and their ancestors in the same step, and lists the parents that those have in the step before.
// For a node that does not repeat, that is the last step.
func (t *timeline) walk(nodes []int, isFirst bool) (before []int) {
	t.walks++
	for open := slices.Clip(nodes); len(open) > 0; open = open[1:] {
		i := open[0]
		n, parents, previous := &t.Nodes[i], t.Parents[i], len(t.Nodes[i].Previous)
		if t.metIn[i] == t.walks {
			continue
		} else if t.metIn[i] = t.walks; isFirst && n.startsLate() {
			continue
		} else if isFirst {
			parents, previous = t.firstParents(i), 0
		}
		if root := t.groups.Root(i); !n.Repeats && t.metIn[root] != t.walks {
			// What one member follows, all do.
			open, t.metIn[root] = append(open, t.members[root]...), t.walks
		}
		for k, p := range parents {
			if k < previous || !n.Repeats && t.Nodes[p].Repeats {
				before = append(before, p)
			} else {
				open = append(open, p)
			}
		}
	}
	return before
}

// isInOrder reports whether the steps are an order of time. They are not where some nodes repeat only after others have ended.
func (t *timeline) isInOrder() bool {
	var constants []int
	for i := range t.Nodes {
		for _, p := range t.Parents[i] {
			if t.Nodes[i].Repeats && !t.Nodes[p].Repeats {
				constants = append(constants, p)
			}
		}
	}
	return t.walk(constants, false) == nil
}

// unlinked lists the repeating decisions of its agent from whose step before no path leads to a decision, or to some that pool what they recall.
func (t *timeline) unlinked(decision int, pooled []int) (missing []int) {
	before := t.walk(pooled, false)
	if before == nil && !t.Nodes[decision].Repeats {
		return nil
	}
	others := t.repeating[t.problems.Root(decision)]
	isLinked := make([]bool, len(others))
	t.walk(before, true)
	for k, i := range others {
		isLinked[k] = t.metIn[i] == t.walks || t.Nodes[i].startsLate()
	}
	t.walk(before, false)
	for k, i := range others {
		if t.Nodes[i].Agent == t.Nodes[decision].Agent && (!isLinked[k] || t.metIn[i] != t.walks) && (t.Recall == Full || t.hasNews(i, decision)) {
			missing = append(missing, i)
		}
	}
	return missing
}

// hasNews reports whether a decision sees anything that one of the next step does not. Otherwise recall of it cannot matter, and need not be asked for.
func (t *timeline) hasNews(earlier, later int) bool {
	return slices.ContainsFunc(t.Parents[earlier], func(p int) bool { return t.Nodes[p].Repeats || !slices.Contains(t.Parents[later], p) })
}

// addEarlier names the arcs that an unrolled model lacks. Its nodes keep them, and so does any variant that is made of those.
func (c *Checked) addEarlier() *Error {
	if c.Written.Steps == 0 || c.Recall == Limited {
		return nil
	}
	t, arcs := c.written.newTimeline(), 0
	if !t.isInOrder() {
		return nil
	}
	isDone := make([]bool, len(t.Nodes))
	for i := range t.Nodes {
		// A shared policy reads only its parents.
		if n := &t.Nodes[i]; n.Type != Decision || n.Policy != "" || isDone[i] {
			continue
		}
		var pooled []int
		for _, m := range t.members[t.groups.Root(i)] {
			if t.Nodes[m].Agent == t.Nodes[i].Agent {
				pooled, isDone[m] = append(pooled, m), true
			}
		}
		for _, from := range t.unlinked(i, pooled) {
			to := i
			if t.groups.Root(from) == t.groups.Root(i) && t.Nodes[from].Policy == "" {
				to = from
			}
			if arcs += c.span; arcs > MaxArcs {
				return errorAt(TooLarge, "", "recall", "The decisions need more than "+count(MaxArcs, "arc")+" to recall each other, which is the limit", ` Give each its own "agent".`)
			}
			for step, j := range c.copies[to] {
				if !t.Nodes[to].Repeats {
					step = c.span
				}
				if step > 0 && c.copies[from][step-1] >= 0 {
					c.Nodes[j].earlier = append(c.Nodes[j].earlier, c.Nodes[c.copies[from][step-1]].Name)
				}
			}
		}
	}
	return nil
}

// Before lists the i-th node's parents, and then the decisions of the step before that it sees under full recall, though no path leads from them.
// It is not inlined, which keeps the download small.
//
//go:noinline
func (c *Checked) Before(i int) []int {
	before := slices.Clip(c.Parents[i])
	for _, name := range c.Nodes[i].earlier {
		before = append(before, c.Index[name])
	}
	return before
}

func (c *Checked) allBefore() [][]int {
	all := make([][]int, len(c.Nodes))
	for i := range all {
		all[i] = c.Before(i)
	}
	return all
}

// Unrolled is the model with all that is Before a node as its parents, so that it means the same when it is written to a file.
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
		for _, e := range c.Before(i)[len(n.Parents):] {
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
