package study

import (
	"cmp"
	"math"
	"slices"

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

// searchPrices adds the strategies that are best at other prices. Each draw is solved at one
// price, so a strategy is found about as often as it has room under its curve.
func (v *survey) searchPrices(m market) (complete bool, err error) {
	solves, most := max(v.Count, len(m.prices)), len(v.contenders)+mostContenders
	for i := 0; m.prices != nil && i < solves && len(v.contenders) < most; i++ {
		if v.left() <= afterPrices {
			return false, nil
		}
		draw, price := i%v.Count, m.prices[spread(i, len(m.prices))]
		drawn, err := v.at(v.pool[draw])
		if err == nil {
			_, err = v.challenge(m.weighted(drawn, 1, price), m.netBenefit(price, draw), v.share(solves-i, afterPrices), most)
		}
		if v.cancelled(err) {
			return false, nil
		}
		if err != nil {
			return false, err
		}
	}
	return true, nil
}

func (v *survey) acceptability(m market) (curves []query.Acceptance) {
	for _, price := range m.prices {
		const comparing = 10
		if !v.Budget.Spend(int64(comparing * v.Count * len(v.contenders))) {
			break
		}
		at := query.Acceptance{Price: price, Probabilities: make([]float64, len(v.contenders))}
		for i := range v.Count {
			at.Probabilities[v.leader(m.netBenefit(price, i))]++
		}
		means := map[*contender]float64{}
		for k, c := range v.contenders {
			at.Probabilities[k] /= float64(v.Count)
			means[c] = m.net(price, meanOf(c.criteria[m.criteria[0]], 0).Value, meanOf(c.criteria[m.criteria[1]], 0).Value)
		}
		at.Best = v.leader(func(c *contender) float64 { return means[c] })
		curves = append(curves, at)
	}
	return curves
}

// spread is the i-th of a sequence of indices that covers them evenly wherever it is cut short.
func spread(i, count int) int {
	_, fraction := math.Modf(float64(i) * (math.Phi - 1))
	return int(fraction * float64(count))
}
