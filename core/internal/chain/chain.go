// Package chain writes a diagram as a partially observed decision process, in sparse matrices. Its state is
// the interface: the variables that separate the past from the future, in the joint states that can occur.
package chain

import (
	"limid/core/internal/budget"
	"limid/core/internal/diagram"
	"limid/core/internal/factor"
	"limid/core/internal/kernel"
)

// A Step is some simultaneous decisions, or none, and then some observations, or none.
type Step struct{ Decisions, Observed factor.Scope }

// A Chain is a diagram along some steps. It has a layer of stages before each step, and then one for the end.
type Chain [][]*Stage

// A Stage is a place in a chain, at one joint state of the known variables that still matter.
type Stage struct {
	// codes has that of each state.
	codes []code
	// Actions is by the joint state of the step's decisions. In a Loop it has only those that are Allowed.
	Actions []Action
	Allowed []int32
}

// States is the number of the stage's states.
func (s *Stage) States() int { return len(s.codes) }

// An Action moves the state to one in the middle of the step, from which each outcome leads to the next stage.
type Action struct {
	// Rewards is by state.
	Rewards  []float64
	Moves    []Entry
	Middle   int
	Outcomes []Outcome
}

// An Outcome is one joint state of a step's observations.
type Outcome struct {
	Observed int32
	// Next is a place in the next layer.
	Next    int32
	Entries []Entry
}

// An Entry is one probability of a sparse matrix.
type Entry = kernel.Entry

const (
	// mostStates is the most states of all the stages of one layer. Beliefs over more are too slow to be of use.
	mostStates = 1 << 13
	entryBytes = 16
	stageBytes = 600
)

// New also gives the chain's bytes, for the caller to claim. It returns nil where the interface is too wide for the budget.
// Unless the steps are public, known to every later decision, each layer is a single stage.
func New(d *diagram.Diagram, steps []Step, public bool, b *budget.Budget) (_ Chain, bytes float64) {
	l := newBuilder(d, steps, public, b)
	if l == nil {
		return nil, 0
	}
	c, room, work := Chain{l.layer}, b.Room()/4, b.Spent()+b.Left()/4
	for s := range steps {
		l.start(s)
		for _, from := range c[s] {
			from.Actions = make([]Action, len(l.choices))
			for choice := range from.Actions {
				if !l.fill(&from.Actions[choice], from, choice) {
					return nil, 0
				}
			}
			if l.bytes += stageBytes; l.bytes > room || b.Spent() > work {
				return nil, 0
			}
		}
		c = append(c, l.layer)
	}
	return c, l.bytes
}

// fill gives an action its matrices, over just the middle states that it reaches.
func (l *builder) fill(a *Action, from *Stage, choice int) bool {
	a.Rewards = make([]float64, from.States())
	for state, c := range from.codes {
		first, ok := len(a.Moves), false
		if a.Moves, a.Rewards[state], ok = l.appendMoves(a.Moves, int32(state), c|l.choices[choice]); !ok {
			return false
		}
		ends := l.join(a, a.Moves[first:])
		l.bytes, l.Work = l.bytes+2*entryBytes*float64(ends), l.Work+60*int64(ends)
	}
	l.finish()
	l.bytes += float64(entryBytes*len(a.Moves) + 8*len(a.Rewards) + 64*len(a.Outcomes))
	l.Work += 1500
	return true
}

// EntryWork is the cost of one entry in either direction.
const EntryWork = 2
