package price

import (
	"math"
	"slices"

	"limid/core/internal/diagram"
	"limid/core/internal/factor"
	"limid/internal/lean"
)

// Cheapest is the strategy in which every decision keeps to where it starts. It keeps every limit.
func (f *Fleet) Cheapest() diagram.Strategy {
	f.lay()
	strategy := diagram.Strategy{}
	for i, n := range f.Nodes {
		if n.IsDecision() {
			strategy[n.Var] = f.policy(int32(i), nil, make([]float64, n.Size), nil)
		}
	}
	return strategy
}

// strategy acts on the action values that the programs last found.
func (f *Fleet) strategy(d *dual) diagram.Strategy {
	strategy := diagram.Strategy{}
	for _, own := range d.owners {
		strategy[f.Nodes[own.node].Var] = f.policy(own.node, own.rows, own.values, d)
		d.Work += 1500 + 150*int64(len(own.values))
	}
	for i, n := range f.Nodes {
		if !n.IsDecision() {
			continue
		} else if _, matters := strategy[n.Var]; !matters {
			strategy[n.Var] = f.policy(int32(i), nil, make([]float64, n.Size), nil)
		}
	}
	return strategy
}

// policy is that of the i-th node, from its action values in some rows. Without a dual these are free of prices.
func (f *Fleet) policy(i int32, rows factor.Scope, values []float64, d *dual) diagram.Policy {
	v, allowed := f.Nodes[i].Var, f.allowed(f.Nodes[i].Var)
	scope := rows.Union(allowed.Variables().Without(v))
	gains := factor.Filled(scope.With(v), 0)
	flags := slices.Repeat([]bool{true}, len(gains.Values))
	for cell, own := range gains.Scope.Project(rows.With(v)) {
		gains.Values[cell] = max(values[own], -math.MaxFloat64)
	}
	if allowed != nil {
		for cell, own := range gains.Scope.Project(allowed.Scope) {
			if flags[cell] = allowed.Values[own] == 1; !flags[cell] {
				gains.Values[cell] = math.Inf(-1)
			}
		}
	}
	if f.group[i] == none {
		var actions []int32
		for row := range slices.Chunk(gains.Values, int(v.Size)) {
			actions = append(actions, int32(slices.Index(row, slices.Max(row))))
		}
		return diagram.Policy{Choices: &diagram.Choices{Scope: scope, Actions: actions}}
	}
	g := &f.Groups[f.group[i]]
	p := diagram.Policy{Quota: &g.Quota, Uses: g.Uses[f.rank[i]], Default: g.Defaults[f.rank[i]], Scores: []*factor.Table{gains}}
	for row := 0; row < len(flags); row += int(v.Size) {
		own := gains.Values[row:][:v.Size]
		// An action pays for its resources in the steps to come. In its own step, the list decides.
		for r := 0; d != nil && r < len(p.Uses); r++ {
			for action, amount := range p.Uses[r] {
				own[action] += float64(d.prices[int(f.firstPrice[f.group[i]])+r] * amount)
			}
		}
		base := own[p.Uses.Start(v.Size, p.Default, func(action int32) bool { return flags[row+int(action)] })]
		for action, value := range own {
			if own[action] = 0; value > base {
				own[action] = lean.Rounded(min(value-base, math.MaxFloat64/2), 4)
			}
		}
	}
	if allowed != nil {
		p.Scores = append(p.Scores, factor.Map(allowed, math.Log))
	}
	return p
}

// respond finds policies for parts that do not see all of their state, by soft policy iteration. The temperature
// falls while the prices follow the use: a sharp start would never inspect, as nothing would yet answer an inspection.
func (d *dual) respond(from, to float64, steps int) bool {
	gradient := make([]float64, len(d.prices))
	for step := range steps {
		temperature := from * exp(math.Log(to/from)*float64(step)/float64(steps))
		d.smooth(d.prices, temperature, 0.5, gradient, nil)
		for k, limit := range d.limits {
			excess := -gradient[k] / max(limit, limit-gradient[k], 1e-9*d.largest[k])
			pace := temperature*d.scales[k]/d.largest[k] + 0.05*d.prices[k]
			d.prices[k] = min(max(d.prices[k]+float64(pace*excess), 0), d.highest[k])
		}
		if d.Work += 2 * d.work; !d.Settle() {
			return false
		}
	}
	return true
}
