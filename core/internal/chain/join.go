package chain

// A middle state has the expected utility of the rest of its step, and the ways in which that can end.
type middle struct {
	utility float64
	ends    []end
}

type end struct {
	// observed is the row of what is observed, and outcome its place in a joiner's outcomes.
	observed, outcome int32
	next, state       int32
	p                 float64
}

// A joiner joins the moves of one action at a time to the ends of the middle states that they reach.
type joiner struct {
	middles []*middle
	// reached has one more than the number of each middle state in the action in hand, and outcomes of each observation.
	reached, outcomes []int32
	// met lists the middle states of that action.
	met []int32
}

// join numbers the middle states of some of an action's moves as its own, and adds their outcomes. It counts the new ends.
func (j *joiner) join(a *Action, moves []Entry) (ends int) {
	for i, move := range moves {
		m := j.middles[move.To]
		if j.reached[move.To] == 0 {
			for _, e := range m.ends {
				if j.outcomes[e.outcome] == 0 {
					a.Outcomes = append(a.Outcomes, Outcome{Observed: e.observed, Next: e.next})
					j.outcomes[e.outcome] = int32(len(a.Outcomes))
				}
				o := &a.Outcomes[j.outcomes[e.outcome]-1]
				o.Entries = append(o.Entries, Entry{From: int32(a.Middle), To: e.state, P: e.p})
			}
			a.Middle, j.met, ends = a.Middle+1, append(j.met, move.To), ends+len(m.ends)
			j.reached[move.To] = int32(a.Middle)
		}
		moves[i].To = j.reached[move.To] - 1
	}
	return ends
}

// finish makes ready for the next action.
func (j *joiner) finish() {
	for _, state := range j.met {
		j.reached[state] = 0
		for _, e := range j.middles[state].ends {
			j.outcomes[e.outcome] = 0
		}
	}
	j.met = j.met[:0]
}
