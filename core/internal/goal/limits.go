package goal

import (
	"context"

	"limid/core/internal/plan"
	"limid/core/query"
)

// Limits are the constraints of a call, for one who finds the strategies and their amounts by other means.
type Limits struct{ call *call }

// NewLimits checks the constraints among some options.
func NewLimits(ctx context.Context, m *plan.Model, o query.Options) (*Limits, error) {
	c, err := begin(ctx, m, o)
	if err != nil {
		return nil, err
	}
	c.enough(nil)
	return &Limits{c}, nil
}

// Excess has, by constraint, how far its amount lies above its most or, as a negative number, below its least. It is nil where all are met.
func (l *Limits) Excess(amounts []query.Estimate) (excess []float64) {
	for _, own := range l.call.inequalities {
		if slack := own.slack(amounts[own.constraint]); slack < 0 {
			excess = append(excess, make([]float64, len(amounts)-len(excess))...)
			excess[own.constraint] = own.sign * slack
		}
	}
	return excess
}

// Infeasible is the error where none of some strategies, which have these amounts by constraint, meets the constraints. It is proven if there are no others.
func (l *Limits) Infeasible(proven bool, candidates [][]query.Estimate) error {
	var nearest []query.Estimate
	least := 0.0
	for _, amounts := range candidates {
		var sides []query.Estimate
		miss := 0.0
		for _, own := range l.call.inequalities {
			sides = append(sides, amounts[own.constraint])
			miss += max(-own.slack(amounts[own.constraint]), 0) / max(own.amount, -own.amount, 1e-9)
		}
		if nearest == nil || miss < least {
			nearest, least = sides, miss
		}
	}
	return l.call.infeasible(proven, nearest)
}
