package diagram

import (
	"maps"
	"math"

	"limid/core/internal/factor"
)

// ClimbConstants is coordinate ascent over the strategies in which the decisions of one kind always take one action.
// It tries a few kinds and actions only, and ends early once worth asks for no more.
func (d *Diagram) ClimbConstants(worth func(Strategy) (value float64, more bool)) {
	const mostKinds, mostActions = 8, 8
	kinds, best := d.kinds(), Strategy{}
	top, more := worth(best)
	for before := math.Inf(-1); more && top > before; {
		from := best
		before = top
		for _, alike := range kinds[:min(len(kinds), mostKinds)] {
			for action := range min(alike[0].Size, mostActions) {
				if action == from.Of(alike[0]).Choices.Actions[0] {
					continue
				}
				strategy, always := maps.Clone(from), Always(int(action))
				for _, v := range alike {
					strategy[v] = always
				}
				value, more := worth(strategy)
				if !more {
					return
				} else if value > top {
					best, top = strategy, value
				}
			}
		}
	}
}

// kinds groups the decisions by their agent, their number of actions and whether they observe anything. Those that share a policy stay together.
func (d *Diagram) kinds() (kinds []factor.Scope) {
	type kind struct {
		agent, actions int32
		blind          bool
	}
	places := map[kind]int{}
	for _, v := range d.Decisions() {
		n := d.Node(v)
		own := kind{n.Agent, v.Size, len(n.Parents) == 0}
		if n.Policy > 0 {
			own.agent = -1
		}
		if _, met := places[own]; !met {
			places[own], kinds = len(kinds), append(kinds, nil)
		}
		kinds[places[own]] = append(kinds[places[own]], v)
	}
	return kinds
}
