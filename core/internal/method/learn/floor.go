package learn

import (
	"math"

	"limid/core/internal/budget"
	"limid/core/internal/diagram"
	"limid/core/internal/method"
	"limid/core/internal/sample"
)

// Floor finds the best strategy in which decisions that look alike always take the same action.
// It takes a few plain runs, so it ends even in a model so large that no other method does.
type Floor struct{}

func (Floor) Applies(p *method.Part) bool { return len(p.Diagram.Decisions()) > 0 }

func (Floor) Run(p *method.Part, b *budget.Budget) {
	const runs = 128
	// With this much for each node, a tree's first cycle of updates is sure to end.
	const ampleWork = 15_000
	if p.Tree != nil && b.Left() >= ampleWork*int64(len(p.Diagram.Nodes)) {
		return
	}
	s := sample.NewSimulator(p.Plain, p.Random.Uint64(), b)
	seed, top := s.Seed, math.Inf(-1)
	p.Plain.ClimbConstants(func(strategy diagram.Strategy) (value float64, more bool) {
		s.Seed = seed
		s.Follow(strategy)
		if value = s.Estimate(runs).Mean; value > top && b.Stopped() == "" {
			// So few runs may miss what is rare, so nothing is claimed for it.
			top = value
			p.Suggest(strategy, math.Inf(-1), 0)
		}
		return value, b.Spend(200 * int64(len(strategy)))
	})
}
