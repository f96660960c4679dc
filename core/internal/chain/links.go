package chain

import (
	"limid/core/internal/budget"
	"limid/core/internal/diagram"
	"limid/core/internal/factor"
)

// A Link is one decision of a chain in which nothing is remembered but the state.
//
// It begins in some middle states. Each of those leads to a row of the decision's policy and to a state,
// and each state and action to a middle state of the next link.
type Link struct {
	Decision        factor.Var
	Middles, States int
	// Arrivals has, by row, the entries from the middle states to the states.
	Arrivals [][]Entry
	// Rewards is by state and then action, and so are the rows of Moves.
	Rewards []float64
	Moves   []Entry
}

// Links has one for each decision in turn, after a first that has one state and action. It is nil where the interface
// is too wide for the budget. The links depend on the utilities' scopes, and only the rewards on their numbers.
func Links(d *diagram.Diagram, b *budget.Budget) []Link {
	steps, links := []Step{{}}, []Link{{Decision: factor.Var{Size: 1}, States: 1}}
	for _, v := range d.JustInTime() {
		steps[len(steps)-1].Observed = d.Node(v).Parents
		steps, links = append(steps, Step{Decisions: factor.Scope{v}}), append(links, Link{Decision: v})
	}
	l := newBuilder(d, steps, false, b)
	if l == nil {
		return nil
	}
	links = append(links, Link{})
	for s, step := range steps {
		link, next, codes := &links[s], &links[s+1], l.layer[0].codes
		l.start(s)
		next.Arrivals = make([][]Entry, step.Observed.Len())
		l.bytes += float64(24 * len(next.Arrivals))
		for cell := range len(codes) * len(l.choices) {
			moves, reward, ok := l.appendMoves(link.Moves, int32(cell), codes[cell/len(l.choices)]|l.choices[cell%len(l.choices)])
			l.bytes += float64(3 * entryBytes * (1 + len(moves) - len(link.Moves)))
			for ; ok && next.Middles < len(l.middles); next.Middles++ {
				for _, e := range l.middles[next.Middles].ends {
					next.Arrivals[e.observed] = append(next.Arrivals[e.observed], Entry{From: int32(next.Middles), To: e.state, P: e.p})
					l.bytes += 4 * entryBytes
				}
			}
			if !ok || l.bytes > b.Room() {
				return nil
			}
			link.Moves, link.Rewards = moves, append(link.Rewards, reward)
		}
		next.States = len(l.states)
	}
	return links[:len(steps)]
}
