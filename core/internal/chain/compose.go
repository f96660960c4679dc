package chain

import (
	"slices"

	"limid/core/internal/budget"
)

// A composer multiplies the links of a stretch into the matrices of its stages. The middle states are those of its narrowest link.
type composer struct {
	budget.Account
	bytes float64

	from, to *stretch
	stages   []int32
	cut      int
	joiner
	// now and next list some states of two links in a row, and places has one more than the place of each in next.
	now, next []weighted
	places    []int32
}

type weighted struct {
	state int32
	p     float64
}

// begin takes the stages of the next turn too, by what is seen there.
func (c *composer) begin(from, to *stretch, stages []int32) {
	c.from, c.to, c.stages, c.cut = from, to, stages, len(from.links)
	fewest, most := len(to.rows), len(to.rows)
	for k := len(from.links) - 1; k > 0; k-- {
		states := from.links[k].States()
		if most = max(most, states); states < fewest {
			c.cut, fewest = k, states
		}
	}
	c.middles, c.reached, c.outcomes, c.places = make([]*middle, fewest), make([]int32, fewest), make([]int32, len(stages)), make([]int32, most)
}

// through takes the weights in hand through some links, and gives their expected reward. At a decision each state takes the entry in one slot.
func (c *composer) through(links []link, slot int32) (reward float64) {
	for _, l := range links {
		if l.Layer == nil {
			continue
		}
		c.next = c.next[:0]
		for _, w := range c.now {
			first, end := l.Starts[w.state], l.Starts[w.state+1]
			if l.IsDecision {
				first, end = first+slot, first+slot+1
			}
			for entry := first; entry < end; entry++ {
				p, own := l.at(w.state, entry)
				reward += float64(w.p * p * own)
				to := l.Columns[entry]
				if c.places[to] == 0 {
					c.next = append(c.next, weighted{state: to})
					c.places[to] = int32(len(c.next))
				}
				c.next[c.places[to]-1].p += float64(w.p * p * l.discount)
			}
			c.Work += 10 + 12*int64(end-first)
		}
		for _, w := range c.next {
			c.places[w.state] = 0
		}
		c.now, c.next, slot = c.next, c.now, 0
	}
	return reward
}

func (c *composer) middleAt(state int32) *middle {
	if c.middles[state] == nil {
		c.now = append(c.now[:0], weighted{state, 1})
		m := &middle{utility: c.through(c.from.links[c.cut:], 0)}
		for _, w := range c.now {
			if row := c.to.rows[w.state]; w.p > 0 {
				m.ends = append(m.ends, end{row, row, c.stages[row], c.to.places[w.state], w.p})
			}
		}
		c.middles[state], c.Work = m, c.Work+200
	}
	return c.middles[state]
}

func (c *composer) fill(stages []*Stage) bool {
	for k, stage := range stages {
		stage.Actions = make([]Action, len(stage.Allowed))
		for slot := range stage.Actions {
			a := &stage.Actions[slot]
			a.Rewards = make([]float64, stage.States())
			for state, sample := range c.from.samples[k] {
				c.now = append(c.now[:0], weighted{sample, 1})
				a.Rewards[state] = c.through(c.from.links[:c.cut], int32(slot))
				for _, w := range c.now {
					if w.p > 0 {
						a.Moves = append(a.Moves, Entry{From: int32(state), To: w.state, P: w.p})
					}
				}
			}
			for _, move := range a.Moves {
				a.Rewards[move.From] += float64(move.P * c.middleAt(move.To).utility)
			}
			ends := c.join(a, a.Moves)
			c.finish()
			a.Moves, c.Work = slices.Clip(a.Moves), c.Work+500+30*int64(len(a.Moves))+20*int64(ends)
			if c.bytes += float64(200 + 2*entryBytes*(len(a.Moves)+ends) + 8*len(a.Rewards) + 64*len(a.Outcomes)); !c.Settle() || c.bytes > c.Budget.Room()/2 {
				return false
			}
		}
	}
	return true
}
