package price

import (
	"math"

	"limid/core/internal/budget"
	"limid/core/internal/method"
	"limid/core/internal/sample"
)

type penalized struct{}

func (penalized) Applies(p *method.Part) bool {
	penalties, _ := penaltiesOf(p.Plain)
	return penalties != nil
}

// Limits prices the limits that a part has as penalties, for a bound, and unless BoundOnly also for a strategy.
type Limits struct {
	penalized
	BoundOnly bool
}

func (l Limits) Run(p *method.Part, b *budget.Budget) {
	if f := Recognize(p.Plain, b); f != nil {
		rival := p.Candidate.Strategy
		if f.Solve(p.Record, !l.BoundOnly, p.Random.Uint64(), b); rival != nil && p.Candidate.Diagram != nil {
			// A mild penalty may be worth paying.
			s := sample.NewSimulator(p.Plain, p.Random.Uint64(), b)
			if s.Follow(rival); s.Estimate(s.Length).Mean > p.Candidate.Value {
				p.Suggest(rival, math.Inf(-1), 0)
			}
		}
	}
}

// Neighbours is Tighten as a method.
type Neighbours struct{ penalized }

func (Neighbours) Run(p *method.Part, b *budget.Budget) {
	if f := Recognize(p.Plain, b); f != nil {
		f.Tighten(p.Record, b)
	}
}
