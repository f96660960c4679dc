package study

import (
	"cmp"
	"math"
	"slices"

	"limid/core/internal/kernel"
	"limid/core/internal/solver"
	"limid/core/model"
	"limid/core/query"
	"limid/internal/lean"
)

// A market has the prices of an effect. With none there are no curves.
type market struct {
	trade
	prices []float64
}

func (s *study) market(o query.UncertaintyOptions) (m market, err error) {
	if o.Cost == "" && o.Effect == "" && o.Prices == nil {
		return m, nil
	}
	if m.trade, err = s.findTrade(o.Cost, o.Effect); err != nil {
		return m, err
	}
	if m.prices = slices.Clone(o.Prices); m.prices == nil {
		price := math.Abs(s.Criteria[m.criteria[1]].Weight / s.Criteria[m.criteria[0]].Weight)
		if !(price > 0 && price < math.MaxFloat64/2) {
			return m, solver.InvalidOption("prices", "The weights of %s and %s imply no price, so give a list of them (prices).", model.Label(o.Cost), model.Label(o.Effect))
		}
		const stepsToPrice = 10
		for k := range 2*stepsToPrice + 1 {
			m.prices = append(m.prices, price/stepsToPrice*float64(k))
		}
	}
	isWrong := func(price float64) bool { return !(price >= 0) || math.IsInf(price, 1) }
	if len(m.prices) == 0 || len(m.prices) > query.MaxPrices || slices.ContainsFunc(m.prices, isWrong) {
		return m, solver.InvalidOption("prices", "prices must be 1 to %d finite numbers, none of them negative.", query.MaxPrices)
	}
	lean.Sort(m.prices, cmp.Compare)
	return m, nil
}

// netBenefit gives a contender's at one draw.
func (m market) netBenefit(price float64, draw int) func(*contender) float64 {
	return func(c *contender) float64 {
		return m.net(price, c.criteria[m.criteria[0]][draw], c.criteria[m.criteria[1]][draw])
	}
}

func (v *survey) acceptability(m market) (curves []query.Acceptance) {
	if m.prices == nil {
		return nil
	}
	means, leaders := make([][2]float64, len(v.contenders)), v.newLeaders()
	for k, c := range v.contenders {
		means[k] = [2]float64{meanOf(c.criteria[m.criteria[0]], 0).Value, meanOf(c.criteria[m.criteria[1]], 0).Value}
	}
	net, regrets := make([]float64, v.count), make([]float64, v.count)
	netOf := func(k int, price float64) []float64 {
		clear(net)
		kernel.AddScaled(net, v.contenders[k].criteria[m.criteria[1]], price*m.signs[1])
		kernel.AddScaled(net, v.contenders[k].criteria[m.criteria[0]], -m.signs[0])
		return net
	}
	for _, price := range m.prices {
		const comparing, averaging = 3, 10
		if !v.Budget.Spend(int64(v.count * (averaging + comparing*len(means)))) {
			break
		}
		at := query.Acceptance{Price: price, Probabilities: make([]float64, len(means))}
		for k := range means {
			if leaders.enter(k, netOf(k, price)); v.exceeds(m.net(price, means[k][0], means[k][1]), m.net(price, means[at.Best][0], means[at.Best][1])) {
				at.Best = k
			}
		}
		own := netOf(at.Best, price)
		for i, k := range leaders.index {
			at.Probabilities[k]++
			regrets[i] = leaders.value[i] - own[i]
		}
		for k := range at.Probabilities {
			at.Probabilities[k] /= float64(v.count)
		}
		at.ValueOfPerfectInformation = meanOf(regrets, v.missedGain(own))
		at.ValueOfPerfectInformation.Value = max(at.ValueOfPerfectInformation.Value, 0)
		curves = append(curves, at)
	}
	return curves
}

// spread is the i-th of a sequence of indices that covers them evenly wherever it is cut short.
func spread(i, count int) int {
	_, fraction := math.Modf(float64(i) * (math.Phi - 1))
	return int(fraction * float64(count))
}
