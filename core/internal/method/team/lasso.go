package team

import (
	"slices"

	"limid/core/internal/chain"
)

// A flatLayer is one layer of a loop as two flat matrices. An arrival is a row of what is read and a state of its stage,
// and a cell is an action and a state of a stage. The cells lead to middle states, and those to the next layer's arrivals.
type flatLayer struct {
	chain.Turn
	stages []*chain.Stage
	// firstArrival is by row, and firstCell by stage.
	firstArrival, firstCell []int
	arrivals, middles       int
	rewards                 []float64
	moves, outcomes         []chain.Entry
	// agent is -1 where nobody acts, and actions the most of any stage.
	agent, actions int
}

func flatten(l *chain.Loop, agents []chain.Agent) []*flatLayer {
	flat := make([]*flatLayer, len(l.Chain))
	for i, stages := range l.Chain {
		s := &flatLayer{Turn: l.Turns[i], stages: stages, agent: slices.IndexFunc(agents, func(a chain.Agent) bool { return slices.Contains(a.Layers, i) })}
		for _, stage := range s.Stages {
			if s.firstArrival = append(s.firstArrival, s.arrivals); stage >= 0 {
				s.arrivals += stages[stage].States()
			}
		}
		flat[i] = s
	}
	for i, s := range flat {
		for _, stage := range s.stages {
			s.firstCell, s.actions = append(s.firstCell, len(s.rewards)), max(s.actions, int(slices.Max(stage.Allowed))+1)
			for _, a := range stage.Actions {
				for _, e := range a.Moves {
					s.moves = append(s.moves, chain.Entry{From: int32(len(s.rewards)) + e.From, To: int32(s.middles) + e.To, P: e.P})
				}
				for _, o := range a.Outcomes {
					for _, e := range o.Entries {
						s.outcomes = append(s.outcomes, chain.Entry{From: int32(s.middles) + e.From, To: int32(flat[l.After(i)].firstArrival[o.Observed]) + e.To, P: e.P})
					}
				}
				s.rewards, s.middles = append(s.rewards, a.Rewards...), s.middles+a.Middle
			}
		}
	}
	return flat
}

// A table has an action and the next memory, by an agent's memory and then the row that it reads.
type table struct{ actions, memories []int32 }

func (t *table) clone() *table { return &table{slices.Clone(t.actions), slices.Clone(t.memories)} }

// A lasso is a strategy for a loop: some turns that come once, and then a period of turns that repeat (Pajarinen and Peltonen 2011).
type lasso struct {
	// layers and tables are by turn. The turns of an agent that forgets may share a table.
	layers []int
	tables []*table
	// first is the turn at which the period begins, and width the number of each agent's memories.
	first, width int
	value        float64
}

func (l *lasso) clone() *lasso {
	c := &lasso{layers: slices.Clone(l.layers), tables: make([]*table, len(l.tables)), first: l.first, width: l.width, value: l.value}
	for t, own := range l.tables {
		if first := slices.Index(l.tables, own); first < t {
			c.tables[t] = c.tables[first]
		} else {
			c.tables[t] = own.clone()
		}
	}
	return c
}

func (l *lasso) after(turn int) int {
	if turn == len(l.layers)-1 {
		return l.first
	}
	return turn + 1
}
