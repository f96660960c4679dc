package study

import (
	"cmp"
	"math"
	"slices"

	"limid/core/query"
	"limid/internal/lean"
)

// valuesOfLearning finds the value of partial perfect information of each parameter, by regression (Strong, Oakley
// and Brennan 2014). Unlike there, the fit only picks a contender for each draw, from the other draws, and the
// gain is that contender's own. So noise lowers the estimate, where it would raise a maximum of fitted values.
func (v *survey) valuesOfLearning(ofAll query.Estimate) (values []query.ParameterValue) {
	const sorting, fitting = 300, 120
	for k := range v.parameters {
		gain := ofAll
		if len(v.parameters) > 1 {
			if !v.Budget.Spend(int64(v.Count * (sorting + fitting*len(v.contenders)))) {
				break
			}
			gain = meanOf(v.gainsOfLearning(k), ofAll.Error)
			gain.Value = max(gain.Value, 0)
		}
		values = append(values, query.ParameterValue{Parameter: v.prior(k).Name, Estimate: gain})
	}
	lean.Sort(values, func(a, b query.ParameterValue) int { return cmp.Compare(b.Value, a.Value) })
	return values
}

func (v *survey) gainsOfLearning(k int) []float64 {
	order := byDraw(v.Count, func(i int) int { return i })
	values := byDraw(v.Count, func(i int) float64 { return v.valueAt(v.pool[i], k) })
	lean.Sort(order, func(i, j int) int { return cmp.Compare(values[i], values[j]) })
	x := byDraw(v.Count, func(i int) float64 { return values[order[i]] })
	hopes, gains, fitted := make([]float64, v.Count), make([]float64, v.Count), make([]float64, v.Count)
	for _, c := range v.contenders[1:] {
		leads := byDraw(v.Count, func(i int) float64 { return c.total[order[i]] - v.contenders[0].total[order[i]] })
		fitPieces(x, leads, fitted)
		for i, hope := range fitted {
			if hope > hopes[i] {
				hopes[i], gains[i] = hope, leads[i]
			}
		}
	}
	return gains
}

// fitPieces predicts each y from the others, by lines over the rising x, and gives the root of the summed squares of its errors.
// A stretch is halved where that explains more than noise would, so the pieces are short only where the curve bends.
func fitPieces(x, y, fitted []float64) (miss float64) {
	const leastPiece, penalty = 4, 12
	n, half := float64(len(x)), len(x)/2
	halved := math.Inf(1)
	if half >= leastPiece {
		halved = math.Hypot(fitPieces(x[:half], y[:half], fitted[:half]), fitPieces(x[half:], y[half:], fitted[half:]))
	}
	// In these units no square overflows.
	xs, _, _ := standardised(x)
	ys, _, unit := standardised(y)
	spread := max(dot(xs, xs), 1e-9)
	slope := dot(xs, ys) / spread
	for i := range ys {
		ys[i] = (ys[i] - float64(slope*xs[i])) / max(1-1/n-xs[i]*xs[i]/spread, 1e-9)
	}
	if miss = unit * math.Sqrt(dot(ys, ys)); halved*math.Sqrt(1+penalty/n) < miss {
		return halved * math.Sqrt(1+penalty/n)
	}
	for i := range ys {
		fitted[i] = y[i] - float64(unit*ys[i])
	}
	return miss
}

// standardised measures some numbers from their mean, in units of their range.
func standardised(values []float64) (deviations []float64, mean, unit float64) {
	// Measured from the first, numbers that are all alike are their own mean.
	for _, x := range values {
		mean += (x - values[0]) / float64(len(values))
	}
	mean, unit = mean+values[0], slices.Max(values)-slices.Min(values)
	return byDraw(len(values), func(i int) float64 { return (values[i] - mean) / cmp.Or(unit, 1) }), mean, unit
}

// meanOf has the given error where the values are all alike, since they then say nothing of what a further draw could be.
func meanOf(values []float64, ifAlike float64) query.Estimate {
	deviations, mean, unit := standardised(values)
	n := float64(len(values))
	return query.Estimate{Value: mean, Error: cmp.Or(unit*math.Sqrt(dot(deviations, deviations)/(n*(n-1))), ifAlike)}
}

func byDraw[T any](count int, of func(draw int) T) []T {
	all := make([]T, count)
	for i := range all {
		all[i] = of(i)
	}
	return all
}
