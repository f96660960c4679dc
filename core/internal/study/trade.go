package study

import (
	"limid/core/internal/plan"
	"limid/core/internal/solver"
	"limid/core/model"
)

// A trade has the indices and the signs of a cost and an effect.
type trade struct {
	criteria [2]int
	signs    [2]float64
}

func (s *study) findTrade(cost, effect string) (t trade, err error) {
	for k, name := range [2]string{cost, effect} {
		path := [2]string{"cost", "effect"}[k]
		if t.criteria[k] = s.Criterion(name); name == "" {
			return t, solver.InvalidOption(path, "The option %s is missing. Name a criterion.%s", path, s.OfferCriterion(name))
		} else if t.criteria[k] < 0 {
			return t, solver.InvalidOption(path, "There is no criterion %s (%s).%s", model.Quote(name), path, s.OfferCriterion(name))
		}
		// A role, or else a weight, says which way is better: a profit is a cost below zero, and so are deaths an effect.
		c := s.Criteria[t.criteria[k]]
		better := map[model.Role]float64{"": c.Weight, model.Cost: -1, model.Effect: 1}[c.Role]
		if t.signs[k] = 1; better*float64(2*k-1) < 0 {
			t.signs[k] = -1
		}
	}
	if cost == effect {
		return t, solver.InvalidOption("effect", "cost and effect must be two different criteria (effect).")
	}
	return t, nil
}

// weighted is a model in which only these two count.
func (t trade) weighted(m *plan.Model, onCost, onEffect float64) *plan.Model {
	weights := make([]float64, len(m.Criteria))
	weights[t.criteria[0]], weights[t.criteria[1]] = -onCost*t.signs[0], onEffect*t.signs[1]
	return m.Weighted(weights)
}

// net is the net benefit at a price.
func (t trade) net(price, cost, effect float64) float64 {
	return float64(price*t.signs[1]*effect) - float64(t.signs[0]*cost)
}
