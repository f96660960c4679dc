package study

import (
	"cmp"
	"math"
	"slices"

	"limid/core/internal/kernel"
	"limid/core/query"
	"limid/internal/lean"
)

// leader is the index of the first contender that is worth most, up to rounding.
func (v *survey) leader(worth func(*contender) float64) (best int) {
	top := worth(v.contenders[0])
	for k, c := range v.contenders {
		if own := worth(c); v.exceeds(own, top) {
			best, top = k, own
		}
	}
	return best
}

// leaders is leader at every draw.
type leaders struct {
	value []float64
	index []int32
	slack float64
}

func (v *survey) newLeaders() *leaders {
	return &leaders{make([]float64, v.count), make([]int32, v.count), v.rounding()}
}

// enter takes the values of one contender after another, from the first.
func (l *leaders) enter(k int, values []float64) {
	if k == 0 {
		copy(l.value, values)
		clear(l.index)
		return
	}
	tops, index, slack := l.value[:len(values)], l.index[:len(values)], l.slack
	for i, x := range values {
		if x-tops[i] > slack+float64(1e-13*math.Abs(x)) {
			tops[i], index[i] = x, int32(k)
		}
	}
}

// missed is the error of a mean whose draws all agree: what one more could change, if it differed by a usual amount.
func (v *survey) missed(totals []float64) float64 {
	low, high := kernel.Extremes(totals, nil)
	return max(high-low, v.Drawn.Unit()) / float64(v.count)
}

// missedGain is missed for what information gains, which is exactly nothing where there is only one strategy.
func (v *survey) missedGain(totals []float64) float64 {
	if v.solves == nil && len(v.contenders) == 1 {
		return 0
	}
	return v.missed(totals)
}

// summary also puts the contenders in the order of the result.
func (v *survey) summary() *query.Prospects {
	own, leaders := v.contenders[0].total, v.newLeaders()
	for k, c := range v.contenders {
		leaders.enter(k, c.total)
	}
	for _, s := range v.solves {
		if v.exceeds(s.found, leaders.value[s.draw]) {
			leaders.value[s.draw], leaders.index[s.draw] = s.found, int32(len(v.contenders))
		}
	}
	counts, wins, regrets := make([]float64, len(v.contenders)+1), map[*contender]float64{}, leaders.value
	for i, k := range leaders.index {
		counts[k]++
		regrets[i] -= own[i]
	}
	for k, c := range v.contenders {
		wins[c] = counts[k]
	}
	lean.Sort(v.contenders[1:], func(a, b *contender) int { return cmp.Compare(wins[b], wins[a]) })

	missed := v.missed(own)
	r := &query.Prospects{Draws: v.count, Solved: v.count, ValueOfPerfectInformation: meanOf(regrets, v.missedGain(own))}
	if v.solves != nil {
		r.Solved = len(v.solves)
	}
	// A smooth value that never changes is exact, unless some parameter piles up at an end of its range.
	if r.Exact = v.exact && r.Solved == v.count; v.IsSmooth() && !slices.ContainsFunc(byDraw(len(v.parameters), v.prior), pilesUp) {
		missed = 0
	}
	for _, c := range v.contenders {
		r.Strategies = append(r.Strategies, v.describe(c, wins[c], missed))
	}
	first := r.Strategies[0]
	r.Strategy, r.ExpectedUtility, r.Details = first.Strategy, query.Estimate{Value: first.ExpectedUtility, Error: first.StandardError}, first.Details
	value := max(r.ValueOfPerfectInformation.Value, 0)
	r.ValueOfPerfectInformation.Value, r.Lower, r.Upper = value, max(value-v.gap, 0), value
	if !r.Exact {
		r.Upper = max(value, v.mostGain(regrets))
	}
	return r
}

// mostGain is the mean of the bounds over the first contender. A draw that is not solved may surprise as the others have.
func (v *survey) mostGain(regrets []float64) float64 {
	sum, surprises := meanOf(regrets, 0).Value*float64(v.count), 0.0
	for _, s := range v.solves {
		sum, surprises = sum+s.bound-v.contenders[0].total[s.draw]-regrets[s.draw], surprises+s.surprise
	}
	return (sum + surprises/float64(max(len(v.solves), 1))*float64(v.count-len(v.solves))) / float64(v.count)
}

func (v *survey) describe(c *contender, wins, missed float64) query.Contender {
	const describing = 20
	v.Budget.Spend(int64(describing * v.count * (1 + len(c.criteria))))
	// Two more wins and two more losses keep the error above 0.
	n, total := float64(v.count), meanOf(c.total, missed)
	share := (wins + 2) / (n + 4)
	listed := query.Contender{Strategy: v.spelt(c.strategy), Evaluation: query.Evaluation{ExpectedUtility: total.Value, StandardError: total.Error}}
	listed.Probability = query.Estimate{Value: wins / n, Error: math.Sqrt(share * (1 - share) / (n + 4))}
	if listed.Interval, listed.Intervals = intervalOf(c.total), map[string]query.Interval{}; v.Criteria != nil {
		listed.Details = &query.Details{Criteria: map[string]query.Estimate{}}
	}
	for k, values := range c.criteria {
		name := v.Criteria[k].Name
		listed.Details.Criteria[name], listed.Intervals[name] = meanOf(values, missed/cmp.Or(math.Abs(v.Criteria[k].Weight), 1)), intervalOf(values)
	}
	return listed
}

func (v *survey) samples() *query.Samples {
	s := &query.Samples{Parameters: map[string][]float64{}}
	for k, p := range v.parameters {
		s.Parameters[p.Name] = v.values[k][:v.count]
	}
	for _, c := range v.contenders {
		criteria := map[string][]float64{}
		for k, values := range c.criteria {
			criteria[v.Criteria[k].Name] = values
		}
		s.Criteria, s.ExpectedUtility = append(s.Criteria, criteria), append(s.ExpectedUtility, c.total)
	}
	return s
}
