package chain

import (
	"limid/core/internal/budget"
	"limid/core/internal/diagram"
)

// A builder finds the states that can occur and the moves between them, one step at a time.
type builder struct {
	interpreter
	programs []program
	*program
	bytes float64

	// layer is the next one, with its stages by their known variables and its states by their codes.
	layer  []*Stage
	stages map[uint64]int32
	states map[code]int32
	// The joiner has the states in the middle of the step. These have their numbers, and those of the observations, by their codes.
	joiner
	numbers      map[code]int32
	observations map[uint64]int32
	scratch      []chance
}

// newBuilder gives nil where too many variables are held at once.
func newBuilder(d *diagram.Diagram, steps []Step, public bool, b *budget.Budget) *builder {
	programs, fits := programsOf(d, steps, public)
	if !b.Spend(1500*int64(len(d.Nodes)+len(d.Utilities))) || !fits {
		return nil
	}
	l := &builder{programs: programs, stages: map[uint64]int32{}, states: map[code]int32{}, numbers: map[code]int32{}, observations: map[uint64]int32{}}
	l.Budget, l.layer = b, []*Stage{{codes: []code{0}}}
	return l
}

func (l *builder) start(step int) {
	l.program, l.layer, l.middles = &l.programs[step], nil, l.middles[:0]
	clear(l.stages)
	clear(l.states)
	clear(l.numbers)
	clear(l.observations)
	l.reached, l.outcomes = l.reached[:0], l.outcomes[:0]
}

// appendMoves adds the row of a state and an action, given as one code. It fails where the states are too many or the budget stops.
func (l *builder) appendMoves(moves []Entry, row int32, from code) (_ []Entry, reward float64, ok bool) {
	reached, reward := l.run(l.moments[0], from)
	l.scratch = append(l.scratch[:0], reached...)
	for _, m := range l.scratch {
		to, met := l.numbers[m.code]
		if !met {
			if to = int32(len(l.middles)); !l.addMiddle(m.code) {
				return nil, 0, false
			}
		}
		moves, reward = append(moves, Entry{From: row, To: to, P: m.p}), reward+float64(m.p*l.middles[to].utility)
	}
	l.Work += 80 * int64(len(l.scratch))
	return moves, reward, reached != nil && l.Settle()
}

func (l *builder) addMiddle(from code) bool {
	reached, utility := l.run(l.moments[1], from)
	ends := make([]end, len(reached))
	for i, r := range reached {
		known := l.known.of(r.code)
		place, met := l.stages[known]
		if !met {
			place = int32(len(l.layer))
			l.layer, l.stages[known] = append(l.layer, &Stage{}), place
		}
		next, whole := l.layer[place], code(known+l.hidden.of(r.code))
		state, met := l.states[whole]
		if !met {
			state = int32(next.States())
			next.codes, l.states[whole] = append(next.codes, whole), state
		}
		observed := l.observed.of(r.code)
		outcome, met := l.observations[observed]
		if !met {
			outcome = int32(len(l.outcomes))
			l.outcomes, l.observations[observed] = append(l.outcomes, 0), outcome
		}
		ends[i] = end{int32(observed), outcome, place, state, r.p}
	}
	l.numbers[from] = int32(len(l.middles))
	l.middles, l.reached = append(l.middles, &middle{utility, ends}), append(l.reached, 0)
	l.Work += 300 + 100*int64(len(reached))
	return reached != nil && len(l.states) <= mostStates && len(l.middles) <= 4*mostStates
}
