package study

import (
	"math"

	"limid/core/model"
	"limid/core/query"
)

// momentsOf has the mean and the spread of each node whose states all read as numbers.
func momentsOf[Share any](c *model.Checked, marginals map[string][]Share, probability func(Share) float64) map[string]query.Moments {
	moments, numbers := map[string]query.Moments{}, map[*string][]float64{}
	for name, shares := range marginals {
		// The steps of a node share their states, which are read once.
		states := c.Names().Node(name).States
		values, isRead := numbers[&states[0]]
		if !isRead {
			values = c.Numbers(name)
			numbers[&states[0]] = values
		}
		if values == nil {
			continue
		}
		var m query.Moments
		for k, value := range values {
			m.Mean += float64(probability(shares[k]) * value)
		}
		// Hypot does not overflow where the squares would.
		for k, value := range values {
			root := math.Sqrt(max(probability(shares[k]), 0))
			m.StandardDeviation = math.Hypot(m.StandardDeviation, float64(root*value)-float64(root*m.Mean))
		}
		moments[name] = m
	}
	return moments
}
