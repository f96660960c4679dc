package search

import (
	"cmp"
	"slices"

	"limid/core/internal/diagram"
	"limid/core/internal/factor"
	"limid/core/internal/kernel"
	"limid/core/internal/record"
	"limid/internal/lean"
)

// respondShared is respond for a policy with several copies. The value is not linear in its table, so the
// sum of the copies' action values only suggests a change. It changes every row that promises a gain, or
// else the half of them that promise most, and so on, and then tries the next few rows alone.
func (c *Climber) respondShared(i int) (choices []int32, value float64, ok bool) {
	const mostAlone = 4
	actions, odds := int(c.tree.Decisions[i].Size), c.odds[i]
	held, sums := slices.Clone(c.choices[i]), make([]float64, actions*len(c.choices[i]))
	for _, k := range c.copies[i] {
		values := c.tree.ActionValues(k)
		if values == nil {
			return nil, 0, false
		}
		kernel.AddScaled(sums, values, 1)
	}
	best, gains, rows := slices.Clone(held), make([]float64, len(held)), []int(nil)
	for row := range held {
		values := sums[row*actions:][:actions]
		action := factor.ArgMax(values)
		if gains[row] = values[action] - values[held[row]]; odds > 0 || factor.Exceeds(values[action], values[held[row]]) {
			best[row], rows = int32(action), append(rows, row)
		}
	}
	defer c.set(i, held, odds)
	try := func(rows []int) (float64, bool) {
		choices = append(choices[:0], held...)
		for _, row := range rows {
			choices[row] = best[row]
		}
		c.set(i, choices, 0)
		return c.tree.Value()
	}
	if odds > 0 || rows == nil {
		value, ok = try(rows)
		return choices, value, ok && c.budget.Spend(int64(5*len(sums)*len(c.copies[i])))
	}
	lean.Sort(rows, func(a, b int) int { return cmp.Compare(gains[b], gains[a]) })
	before, ok := c.tree.Value()
	for from, to := 0, len(rows); ok && from < min(len(rows), mostAlone); {
		if value, ok = try(rows[from:to]); ok && value-before > record.Rounding(before) {
			return choices, value, true
		}
		if to-from > 1 {
			to /= 2
		} else {
			from, to = to, to+1
		}
	}
	return held, before, ok && c.budget.Spend(int64(5*len(sums)*len(c.copies[i])))
}

// climbFromUnshared first lets each copy have a policy of its own, where updates are exact and
// go much further. It then climbs from the policies of a few copies, evenly spread, each given to all.
func (c *Climber) climbFromUnshared(d *diagram.Diagram) bool {
	const starts = 4
	unshared := newClimber(c.tree, record.New(d), c.budget, func(int) int32 { return 0 })
	ended := unshared.ClimbFromEach(d.Replacing(func(n diagram.Node) diagram.Node { return diagram.Node{Var: n.Var, Parents: n.Parents} }), nil)
	c.Updates += unshared.Updates
	// The tree has had other policies than this climber knows of.
	for i, choices := range c.choices {
		c.tree.Choose(i, choices, c.odds[i])
	}
	for k := 0; k < starts && ended; k++ {
		for _, i := range c.backwards {
			chosen := &c.tree.Decisions[c.copies[i][(2*k+1)*len(c.copies[i])/(2*starts)]]
			c.set(i, unshared.record.Strategy[chosen.Var].Over(chosen.Parents), 0)
		}
		ended = c.climb(c.backwards)
	}
	return ended
}
