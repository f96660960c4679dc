package conflict

import (
	"limid/core/internal/chain"
	"limid/core/internal/kernel"
)

// hideEarlyStates shows the first few decisions their whole history in place of the state, which is a tighter relaxation.
// The first then sees just what it may. Histories multiply, so this goes on only while it adds little to the cost of a pass.
func hideEarlyStates(links []chain.Link) {
	const addedShare = 0.5
	allowed := 0.0
	for _, l := range links {
		allowed += addedShare * float64(len(l.Moves)+len(l.Rewards)+arrivalsOf(&l))
	}
	for at := 1; at < len(links); at++ {
		before, l, middles := &links[at-1], &links[at], 1
		if at+1 < len(links) {
			middles += links[at+1].Middles
		}
		allowed -= float64(len(before.Rewards)) * float64(len(l.Arrivals)) * float64(int(l.Decision.Size)*middles)
		if allowed < 0 {
			return
		}
		hideState(before, l, middles)
	}
}

func arrivalsOf(l *chain.Link) (n int) {
	for _, entries := range l.Arrivals {
		n += len(entries)
	}
	return n
}

// hideState gives a link a middle state for each state and action of the one before, and a state for each of those and each row.
func hideState(before, l *chain.Link, middles int) {
	actions := int(l.Decision.Size)
	hidden := chain.Link{Decision: l.Decision, Middles: len(before.Rewards), Arrivals: make([][]chain.Entry, len(l.Arrivals))}
	mass, belief, onward := make([]float64, l.Middles), make([]float64, l.States), make([]float64, actions*middles)
	moves := before.Moves
	before.Moves = nil
	for cell := range int32(len(before.Rewards)) {
		before.Moves = append(before.Moves, chain.Entry{From: cell, To: cell, P: 1})
		for clear(mass); len(moves) > 0 && moves[0].From == cell; moves = moves[1:] {
			mass[moves[0].To] += moves[0].P
		}
		for row, arrivals := range l.Arrivals {
			clear(belief)
			kernel.Forward(belief, arrivals, mass)
			total := kernel.Sum(belief)
			if total == 0 {
				continue
			}
			first := len(hidden.Rewards)
			hidden.Arrivals[row] = append(hidden.Arrivals[row], chain.Entry{From: cell, To: int32(hidden.States), P: total})
			hidden.States, hidden.Rewards = hidden.States+1, append(hidden.Rewards, make([]float64, actions)...)
			for from, reward := range l.Rewards {
				hidden.Rewards[first+from%actions] += float64(belief[from/actions] / total * reward)
			}
			clear(onward)
			for _, e := range l.Moves {
				onward[int(e.From)%actions*middles+int(e.To)] += float64(belief[int(e.From)/actions] / total * e.P)
			}
			for k, p := range onward {
				if p > 0 {
					hidden.Moves = append(hidden.Moves, chain.Entry{From: int32(first + k/middles), To: int32(k % middles), P: p})
				}
			}
		}
	}
	*l = hidden
}
