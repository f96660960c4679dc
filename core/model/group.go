package model

import (
	"slices"

	"limid/core/internal/quota"
	"limid/internal/lean"
)

// A Group is the decisions of one step that resources tie together. They are taken at once, and each sees what any of them does.
type Group struct {
	// Members are the decisions, and Sight all their parents. Both are indices into Nodes.
	Members, Sight []int
	// Follows has all that is Before a member. Sight has the earlier decisions among those only under full recall.
	Follows []int
	// Names are those of the resources as they were written, and Limits run parallel to them.
	Names  []string
	Limits []float64
	// Uses is by member.
	Uses []quota.Uses
	// Defaults has an action for each member. Together these keep every limit, also where the next cheapest must stand in for some.
	Defaults []int32

	// supplies has the written resource of each name.
	supplies []int
}

// MaxGroupCells is the most that the members of all groups, times their resources, may come to.
const MaxGroupCells = 1 << 24

// findGroups fills in their members, sight and resources, and puts all that a group sees before its members in Order.
func (c *Checked) findGroups() *Error {
	if c.demands == nil {
		return nil
	}
	// users has the decisions of each resource at each step, until their group is found.
	users, key := map[Origin][]int{}, func(i int, d demand) Origin { return Origin{int32(d.resource), c.Origin(i).Step} }
	for i := range c.Nodes {
		for _, d := range c.demandsOf(i) {
			users[key(i, d)] = append(users[key(i, d)], i)
		}
	}
	// A group is one more node, between its sight and its members. marks has the last such node that each has met.
	parents, marks, seen, cells := c.allBefore(), make([]int, len(c.Nodes)), make([]int, len(c.Nodes)), 0
	for first := range c.Nodes {
		if c.demandsOf(first) == nil || marks[first] > 0 {
			continue
		}
		g, meeting := Group{Members: []int{first}}, len(parents)
		marks[first] = meeting
		for k := 0; k < len(g.Members); k++ {
			for _, d := range c.demandsOf(g.Members[k]) {
				others := users[key(first, d)]
				if delete(users, key(first, d)); others != nil {
					g.supplies = append(g.supplies, d.resource)
				}
				for _, i := range others {
					if marks[i] == 0 {
						marks[i], g.Members = meeting, append(g.Members, i)
					}
				}
			}
		}
		slices.Sort(g.Members)
		slices.Sort(g.supplies)
		for _, k := range g.supplies {
			g.Names = append(g.Names, c.supplies[k].Name)
		}
		if cells += Times(len(g.Members), len(g.Names)); cells > MaxGroupCells {
			return errorAt(TooLarge, "", "resources", lean.Sprintf("The decisions that resources tie together, times those resources, are more than %d, which is the limit", MaxGroupCells), "")
		}
		for _, i := range g.Members {
			for k, p := range parents[i] {
				if seen[p] != meeting && (k < len(c.Parents[i]) || c.Recall == Full) {
					seen[p], g.Sight = meeting, append(g.Sight, p)
				}
			}
			g.Follows, parents[i] = append(g.Follows, parents[i]...), []int{meeting}
		}
		parents, c.Groups = append(parents, g.Follows), append(c.Groups, g)
	}
	order, cycle, _ := parentsFirst(parents)
	if at := slices.IndexFunc(cycle, func(i int) bool { return i >= len(c.Nodes) }); at >= 0 {
		g, seen := c.Groups[cycle[at]-len(c.Nodes)], cycle[(at+1)%len(cycle)]
		seer := g.Members[slices.IndexFunc(g.Members, func(i int) bool { return slices.Contains(c.Parents[i], seen) })]
		problem := "the decisions that use " + Label(g.Names[0]) + " are taken together, so it cannot see " + Label(c.Nodes[seen].Name) + ", which is or follows one of them"
		return c.invalid(seer, ".parents", problem, " Remove that parent, or give the later decisions a resource of their own.")
	}
	c.Order = slices.DeleteFunc(order, func(i int) bool { return i >= len(c.Nodes) })
	return nil
}

func (c *Checked) demandsOf(i int) []demand {
	if c.demands == nil {
		return nil
	}
	return c.demands[c.Origin(i).Node]
}

// computeGroups fills in their numbers, and gives an unrolled model a resource for each step.
func (c *Checked) computeGroups() (err *Error) {
	var unrolled []Resource
	for _, s := range c.supplies {
		if s.user < 0 && err == nil {
			unrolled = append(unrolled, Resource{Name: s.Name, Notes: s.Notes})
			unrolled[len(unrolled)-1].AtMost, err = c.limitAt(s, 0)
		}
	}
	c.Groups = slices.Clone(c.Groups)
	for k := 0; k < len(c.Groups) && err == nil; k++ {
		g := &c.Groups[k]
		origin, first := c.Origin(g.Members[0]), len(unrolled)
		g.Limits, g.Uses = make([]float64, len(g.Names)), make([]quota.Uses, len(g.Members))
		for r, name := range g.Names {
			if g.Limits[r], err = c.limitAt(c.supplies[g.supplies[r]], int(origin.Step)); err != nil {
				return err
			} else if c.Written.Nodes[origin.Node].Repeats {
				name = StepName(name, int(origin.Step))
			}
			unrolled = append(unrolled, Resource{Name: name, AtMost: g.Limits[r], Notes: c.supplies[g.supplies[r]].Notes})
		}
		for m, i := range g.Members {
			var uses []Use
			g.Uses[m] = make([][]float64, len(g.Names))
			for _, d := range c.demandsOf(i) {
				r, _ := slices.BinarySearch(g.supplies, d.resource)
				if g.Uses[m][r], err = c.amountsAt(d, i); err != nil {
					return err
				}
				uses = append(uses, Use{Resource: unrolled[first+r].Name, Amounts: g.Uses[m][r]})
			}
			if c.Model != c.Written {
				c.Nodes[i].Uses = uses
			}
		}
		err = c.chooseDefaults(g)
	}
	if c.Model == c.Written || err != nil {
		return err
	}
	names := make([]string, len(unrolled))
	for k, r := range unrolled {
		names[k] = r.Name
	}
	if k := firstRepeat(names); k >= 0 {
		return errorAt(InvalidModel, names[k], resourcePath(names[k]), "this name is also that of a step of another resource", " Rename one of the two.")
	}
	c.Resources = unrolled
	return nil
}

// reserved is the most of each resource that a member takes where it starts at an action.
func (c *Checked) reserved(g *Group, m int, usual int32) []float64 {
	n, most := &c.Nodes[g.Members[m]], make([]float64, len(g.Names))
	for row := 0; row < max(len(n.Allowed), 1); row += len(n.States) {
		action := g.Uses[m].Start(int32(len(n.States)), usual, func(a int32) bool { return n.Allowed == nil || n.Allowed[row+int(a)] })
		for r, amounts := range g.Uses[m] {
			if amounts != nil {
				most[r] = max(most[r], amounts[action])
			}
		}
	}
	return most
}

// chooseDefaults gives each member its cheapest action. Where those break a limit, it moves members to other resources while that helps.
func (c *Checked) chooseDefaults(g *Group) *Error {
	totals := make([]float64, len(g.Names))
	move := func(m int, action int32, sign float64) (excess float64) {
		for r, amount := range c.reserved(g, m, action) {
			if totals[r] += sign * amount; !quota.Within(totals[r], g.Limits[r]) {
				excess += 1 - g.Limits[r]/totals[r]
			}
		}
		return excess
	}
	excess := 0.0
	g.Defaults = make([]int32, len(g.Members))
	for m, i := range g.Members {
		g.Defaults[m] = g.Uses[m].Start(int32(len(c.Nodes[i].States)), -1, func(int32) bool { return true })
		excess = move(m, g.Defaults[m], 1)
	}
	const mostPasses, mostActions = 8, 64
	for pass := 0; pass < mostPasses && excess > 0 && len(g.Names) > 1; pass++ {
		for m, i := range g.Members {
			move(m, g.Defaults[m], -1)
			for action := range int32(min(len(c.Nodes[i].States), mostActions)) {
				if own := move(m, action, 1); own < excess {
					excess, g.Defaults[m] = own, action
				}
				move(m, action, -1)
			}
			move(m, g.Defaults[m], 1)
		}
	}
	for r, name := range g.Names {
		if excess > 0 && !quota.Within(totals[r], g.Limits[r]) {
			problem := "the cheapest actions that " + joinSome(len(g.Members), ", ", func(m int) string { return Label(c.Nodes[g.Members[m]].Name) }) +
				" may have to take use " + rounded(totals[r]) + ", and the limit is " + rounded(g.Limits[r])
			return errorAt(InvalidModel, name, resourcePath(name)+".atMost", problem, " Raise it, or allow actions that use less.")
		}
	}
	return nil
}
