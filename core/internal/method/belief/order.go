package belief

import (
	"slices"

	"limid/core/internal/chain"
	"limid/core/internal/diagram"
	"limid/core/internal/factor"
	"limid/core/internal/graph"
)

// mostOutcomes is the most joint states of a decision's new observations that are taken in at once. Beyond it they come one at a time.
const mostOutcomes = 64

// stepsOf puts the decisions in one sequence, in which each knows all that those before it did.
// It reports whether they really may: otherwise this is a relaxation, fit only for a bound.
func stepsOf(d *diagram.Diagram, sight *graph.Sight) (steps []chain.Step, playable bool) {
	// A decision that sees less comes first, but none comes before an ancestor.
	ranks := d.Times(func(n *diagram.Node, latest int) int {
		if n.IsDecision() {
			return max(latest, sight.Count(n.Var))
		}
		return latest
	})
	if steps, playable = stepsAlong(d, sight, d.DecisionsBy(ranks)); !playable {
		steps, _ = stepsAlong(d, sight, d.JustInTime())
	}
	return steps, playable
}

func stepsAlong(d *diagram.Diagram, sight *graph.Sight, decisions factor.Scope) (steps []chain.Step, playable bool) {
	steps, playable = []chain.Step{{}}, true
	var history factor.Scope
	known := make([]bool, len(d.Nodes))
	for k, decision := range decisions {
		playable = playable && (k == 0 || sight.Remembers(decision, decisions[k-1]) || sight.Covers(decision, history))
		news := d.Sort(slices.Clone(d.Node(decision).Parents.Filter(func(v factor.Var) bool { return !known[d.At(v)] })))
		apart := news.Cells() > mostOutcomes
		for i, v := range news {
			known[d.At(v)] = true
			if i > 0 && apart {
				steps = append(steps, chain.Step{})
			}
			last := &steps[len(steps)-1]
			last.Observed = append(last.Observed, v)
		}
		known[d.At(decision)], history, steps = true, append(history, news...), append(steps, chain.Step{Decisions: factor.Scope{decision}})
	}
	return steps, playable
}
