package price

import (
	"math"
	"slices"

	"limid/core/internal/budget"
	"limid/core/internal/diagram"
	"limid/core/internal/factor"
	"limid/core/internal/method"
	"limid/core/internal/sample"
)

type penalized struct{}

func (penalized) Applies(p *method.Part) bool {
	penalties, _ := penaltiesOf(p.Plain, false)
	return penalties != nil
}

// Limits prices the limits that a part has as penalties, for a bound, and unless BoundOnly also for a strategy.
type Limits struct {
	penalized
	BoundOnly bool
}

func (l Limits) Run(p *method.Part, b *budget.Budget) {
	if f := Recognize(p.Plain, b); f != nil {
		rival, first := p.Candidate.Strategy, p.Plain.Node(f.Groups[0].Members[0])
		if p.Recalls && !slices.ContainsFunc(p.Plain.Nodes, func(n diagram.Node) bool { return n.IsDecision() && n.Agent != first.Agent }) {
			// Whoever sees a decision of the same agent knows what that saw.
			f.Recalls = func(decision, earlier, _ factor.Var) bool { return f.observes(int32(f.At(decision)), earlier) }
		}
		if f.Solve(p.Record, !l.BoundOnly, p.Random.Uint64(), b); rival != nil && p.Candidate.Diagram != nil {
			// A mild penalty may be worth paying.
			s := sample.NewSimulator(p.Plain, p.Random.Uint64(), b)
			if s.Follow(rival); s.Estimate(s.Length).Mean > p.Candidate.Value {
				p.Suggest(rival, math.Inf(-1), 0)
			}
		}
	}
}

// Tightening is Tighten as a method.
type Tightening struct{ penalized }

func (Tightening) Run(p *method.Part, b *budget.Budget) {
	if f := Recognize(p.Plain, b); f != nil {
		f.Tighten(p.Record, b)
	}
}

// Outages bounds a part whose own parts are independent, and share only a loss where too many are down.
type Outages struct{}

func (Outages) Applies(p *method.Part) bool {
	penalties, _ := penaltiesOf(p.Diagram, true)
	return penalties != nil && len(p.Diagram.Decisions()) >= leastTied
}

// Run tries some caps on few beliefs, and then the best of those on more.
func (Outages) Run(p *method.Part, b *budget.Budget) {
	best, least := 1.0, math.Inf(1)
	for _, multiple := range []float64{0.7, 0.5, 1} {
		bound, applies := boundOutages(p.Diagram, multiple, fewBeliefs, p.Record, b)
		if !applies {
			return
		} else if bound < least {
			best, least = multiple, bound
		}
	}
	for beliefs, applies := 3*fewBeliefs, true; beliefs <= mostBeliefs && applies; beliefs *= 3 {
		_, applies = boundOutages(p.Diagram, best, beliefs, p.Record, b)
	}
}
