// Package search improves a strategy by policy updates in a junction tree:
// the methods of Nilsson and Höhle (2005), and iterated local search over them.
package search

import (
	"math"
	"slices"

	"limid/core/internal/budget"
	"limid/core/internal/diagram"
	"limid/core/internal/factor"
	"limid/core/internal/jtree"
	"limid/core/internal/kernel"
	"limid/core/internal/record"
)

// A Climber holds a current strategy in an open tree, and offers each pure one
// that it settles on to a record. Its methods give false once they were stopped.
type Climber struct {
	// Updates counts single policy updates.
	Updates int64

	tree   *jtree.Tree
	record *record.Record
	budget *budget.Budget

	choices [][]int32
	// odds are those of each policy's other actions: 0 for a pure policy, 1 for the uniform one.
	odds []float64
	// value is that of the current strategy, as of the last update.
	value float64
	// best is the most that this climber has offered.
	best float64
	// toBeat is a value below which a slow climb is given up.
	toBeat float64
	// copies has, for each decision, all that follow its policy. backwards lists one of each, last to first.
	copies    [][]int
	backwards []int
	scratch   []int32
}

// NewClimber takes a tree over, and starts it from the uniform strategy.
func NewClimber(tree *jtree.Tree, r *record.Record, b *budget.Budget) *Climber {
	return newClimber(tree, r, b, func(i int) int32 { return tree.Decisions[i].Policy })
}

func newClimber(tree *jtree.Tree, r *record.Record, b *budget.Budget, policyOf func(decision int) int32) *Climber {
	tree.SwitchBudget(b)
	tree.Open()
	c := &Climber{tree: tree, record: r, budget: b, best: math.Inf(-1), toBeat: math.Inf(-1), odds: slices.Repeat([]float64{1}, len(tree.Decisions))}
	for i := range tree.Decisions {
		rows := tree.Decisions[i].Rows()
		c.choices = append(c.choices, make([]int32, rows))
		if rows > len(c.scratch) {
			c.scratch = make([]int32, rows)
		}
	}
	c.copies = make([][]int, len(tree.Decisions))
	for _, copies := range slices.Backward(diagram.Copies(len(tree.Decisions), policyOf)) {
		c.backwards = append(c.backwards, copies[0])
		for _, i := range copies {
			c.copies[i] = copies
		}
	}
	return c
}

// set changes a policy, in all its copies. One that stays the same leaves every message standing.
func (c *Climber) set(i int, choices []int32, odds float64) {
	if odds == c.odds[i] && slices.Equal(choices, c.choices[i]) {
		return
	}
	for _, k := range c.copies[i] {
		copy(c.choices[k], choices)
		c.odds[k] = odds
		c.tree.Choose(k, choices, odds)
	}
}

func (c *Climber) makeUniform() {
	for i, choices := range c.choices {
		c.set(i, choices, 1)
	}
}

// respond finds a local maximum policy, in memory that the next call reuses, and the strategy's value with it.
func (c *Climber) respond(i int) (choices []int32, value float64, ok bool) {
	if len(c.copies[i]) > 1 {
		return c.respondShared(i)
	}
	actionValues := c.tree.ActionValues(i)
	if actionValues == nil {
		return nil, 0, false
	}
	actions := int(c.tree.Decisions[i].Size)
	choices = c.scratch[:len(c.choices[i])]
	for row := range choices {
		values := actionValues[row*actions : (row+1)*actions]
		best := factor.ArgMax(values)
		choices[row], value = int32(best), value+values[best]
	}
	return choices, value, c.budget.Spend(int64(200 + 5*len(actionValues)))
}

// update is single policy updating, to a policy that errs with the given odds.
func (c *Climber) update(i int, odds float64) bool {
	choices, value, ok := c.respond(i)
	if !ok {
		return false
	}
	c.set(i, choices, odds)
	c.value = value
	if odds > 0 {
		values := c.tree.ActionValues(i)
		if values == nil {
			return false
		}
		c.value = kernel.Dot(c.tree.Policy(i), values)
	}
	// Listing the cells that are not zero pays off only over many cycles.
	const cyclesBeforeTuning = 8
	c.Updates++
	if c.Updates == cyclesBeforeTuning*int64(len(c.backwards)) {
		c.tree.SkipZeros()
	}
	return true
}

func (c *Climber) cycle(order []int, odds float64) bool {
	for _, i := range order {
		if !c.update(i, odds) {
			return false
		}
	}
	return true
}

// climb repeats cycles of pure updates until one gains nothing, or a few more at that pace would not reach toBeat. All other policies must be pure.
func (c *Climber) climb(order []int) bool {
	const cyclesAhead = 3
	for before := math.Inf(-1); c.cycle(order, 0); before = c.value {
		c.offer()
		if !c.gained(before) || c.value+float64(cyclesAhead*(c.value-before)) < c.toBeat {
			return true
		}
	}
	return false
}

func (c *Climber) gained(before float64) bool { return c.value-before > record.Rounding(c.value) }

func (c *Climber) offer() {
	c.best = max(c.best, c.value)
	c.record.Offer(c.value, c.Strategy)
}

// Strategy is the current one, made pure.
func (c *Climber) Strategy() diagram.Strategy {
	strategy := make(diagram.Strategy, len(c.choices))
	for i, choices := range c.choices {
		d := &c.tree.Decisions[i]
		strategy[d.Var] = diagram.Choosing(d.Parents, choices)
		c.budget.Spend(int64(300 + 2*len(choices)))
	}
	return strategy
}

// adopt sets each policy to a strategy's table, with what it reads beyond the decision's parents in its first state.
func (c *Climber) adopt(s diagram.Strategy) {
	for i := range c.choices {
		d := &c.tree.Decisions[i]
		if policy := s.Of(d.Var); policy.Choices != nil {
			c.set(i, policy.Over(d.Parents), 0)
		}
	}
}

// ClimbFrom climbs from a strategy's tables.
func (c *Climber) ClimbFrom(s diagram.Strategy) bool {
	c.adopt(s)
	c.toBeat = math.Inf(-1)
	return c.climb(c.backwards)
}

// FillUnreached gives each row that the record's strategy never reaches the
// action that is best if an earlier decision slips. That leaves the value as it is.
func (c *Climber) FillUnreached() {
	const slip = 1e-3
	c.adopt(c.record.Strategy)
	reach := make([][]float64, len(c.choices))
	for i := range reach {
		if reach[i] = slices.Clone(c.tree.Reach(i)); reach[i] == nil {
			return
		}
	}
	for i, choices := range c.choices {
		c.set(i, choices, slip)
	}
	for _, i := range c.backwards {
		choices, _, ok := c.respond(i)
		if !ok {
			return
		}
		for row, probability := range reach[i] {
			if probability > 0 {
				choices[row] = c.choices[i][row]
			}
		}
		c.set(i, choices, 0)
	}
	c.record.Strategy = c.Strategy()
}
