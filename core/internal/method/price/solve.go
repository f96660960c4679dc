package price

import (
	"math"
	"slices"

	"limid/core/internal/budget"
	"limid/core/internal/diagram"
	"limid/core/internal/expect"
	"limid/core/internal/record"
	"limid/core/internal/sample"
	"limid/internal/lean"
)

// The temperatures of the descent, as shares of a step's utilities.
const hottest, hottestPaired, cooling, stages = 0.06, 0.03, 0.3, 7

// A search is a fleet with the best that is known of it.
type search struct {
	*division
	*record.Record
	// constant bounds the utilities that no decision affects.
	constant float64
	// prices are those of the least bound.
	prices []float64
}

func (f *Fleet) newSearch(r *record.Record, b *budget.Budget) *search {
	s := &search{division: f.divide(), Record: r}
	for _, n := range f.Nodes {
		b.Spend(int64(600 + 30*len(n.Parents)))
	}
	if s.unaffected != nil {
		rest, exact := f.Valuing(s.unaffected), false
		if s.constant, exact = expect.Value(rest, float64(b.Left())/8, b); !exact {
			s.constant = rest.Ceiling()
		}
		s.constant += record.Rounding(s.constant) / 8
	}
	return s
}

// Solve caps a record, and may suggest a strategy. With that it estimates what one more unit of each resource in every group would gain.
func (f *Fleet) Solve(r *record.Record, wantsStrategy bool, seed uint64, b *budget.Budget) map[string]float64 {
	s := f.newSearch(r, b)
	t := s.tie(false)
	d := t.newDual(false, b)
	if d == nil {
		r.Cramped = r.Cramped || b.Stopped() == ""
		return nil
	}
	defer d.Release(0)
	var cooled [][]float64
	if wantsStrategy {
		d.Budget = b.Share(0.5)
	}
	s.cool(d, hottest, func() { cooled = append(cooled, slices.Clone(d.prices)) })
	if !wantsStrategy {
		return nil
	}
	d.Budget = b.Share(0.2)
	worths := s.worths(d)
	d.Budget = b
	s.act(t, d, cooled, seed)
	return worths
}

// worths starts from the sums of the prices. Where a unit is much of a limit it is worth less than that, so the bound is found again with one more.
func (s *search) worths(d *dual) map[string]float64 {
	const coarseLimit, mostRaised = 20, 4
	places, worths := map[string][]int{}, map[string]float64{}
	for k, g := range s.Groups {
		for r := 0; r < len(g.Names) && g.MostPrices == nil; r++ {
			at := int(s.firstPrice[k]) + r
			places[g.Names[r]], worths[g.Names[r]] = append(places[g.Names[r]], at), worths[g.Names[r]]+s.prices[at]
		}
	}
	best := slices.Clone(s.prices)
	copy(d.prices, best)
	before, limits := d.bound(), d.limits
	for _, name := range lean.Keys(places) {
		if len(places) > mostRaised || worths[name] == 0 || limits[places[name][0]] > coarseLimit {
			continue
		}
		d.limits = slices.Clone(limits)
		for _, at := range places[name] {
			d.limits[at]++
		}
		copy(d.prices, best)
		for temperature := hottest * cooling; temperature > hottest/100 && d.Settle(); temperature *= cooling {
			d.descend(temperature, 12, func() { worths[name] = max(min(worths[name], d.bound()-before), 0) })
		}
	}
	d.limits = limits
	return worths
}

// Tighten follows each two neighbours together too, where parts depend on each other.
func (f *Fleet) Tighten(r *record.Record, b *budget.Budget) {
	s := f.newSearch(r, b)
	if !s.isCut {
		return
	}
	var start []float64
	for _, withPairs := range []bool{false, true} {
		d := s.tie(withPairs).newDual(false, b)
		if d == nil {
			r.Cramped = r.Cramped || b.Stopped() == ""
			return
		}
		if copy(d.prices, start); withPairs {
			s.cool(d, hottestPaired, func() {})
		} else {
			d.descend(hottestPaired, 30, func() {})
		}
		start = d.prices
		d.Release(0)
	}
}

// cool descends at falling temperatures, and calls cooled after each.
func (s *search) cool(d *dual, temperature float64, cooled func()) {
	least := math.Inf(1)
	report := func() {
		if bound := d.bound(); bound < least {
			least, s.prices = bound, append(s.prices[:0], d.prices...)
			s.Cap(bound + s.constant)
		}
	}
	report()
	for stage, more := 0, true; stage < stages && more; stage, temperature = stage+1, temperature*cooling {
		const leastSteps, mostSteps = 8, 400
		affordable := d.Budget.Left() / (4*d.work + 40*int64(len(d.prices)) + 1) / int64(max(4-stage, 2))
		more = d.descend(temperature, int(min(max(affordable, leastSteps), mostSteps)), report)
		cooled()
	}
}

// act tries the strategies of several temperatures on the same runs, and suggests the best.
func (s *search) act(t *tying, d *dual, cooled [][]float64, seed uint64) {
	const tryShare, mostRuns = 0.1, 2048
	b := d.Budget
	copy(d.prices, s.prices)
	if steady := s.regrets(d); steady != nil {
		s.Played, s.isSteady = steady, true
		if s.pack(b.Share(0.7)); s.Proven() {
			return
		}
	}
	// A part that sees all of its state mostly does best a little above the lowest temperatures.
	order := []int{2, 1, 3}
	if d.isHidden {
		if d, order = t.newDual(true, b), []int{0, 1, 2, 3}; d == nil {
			return
		}
		defer d.Release(0)
		copy(d.prices, cooled[0])
	}
	simulator, runs, top := sample.NewUnaimed(expect.Averaged(s.Played, b), seed, b), 0, math.Inf(-1)
	try := func(strategy diagram.Strategy) {
		simulator.Work += 2000 * int64(len(strategy))
		if simulator.Follow(strategy); runs == 0 {
			simulator.Settle()
			before, left := b.Spent(), float64(b.Left())
			simulator.Estimate(1)
			s.runWork = float64(b.Spent()-before) / float64(simulator.Length)
			runs = int(min(max(tryShare*left/s.runWork, 1), mostRuns))
		}
		simulator.Seed = seed
		if value := simulator.Estimate(runs); math.IsInf(top, -1) || value.Mean > top && b.Stopped() == "" {
			top = value.Mean
			s.Suggest(strategy, value.Mean, max(value.StandardError, record.Rounding(value.Mean)))
			s.Candidate.Diagram = s.Played
		}
	}
	gradient := make([]float64, len(d.prices))
	for k, stage := range order {
		temperature := hottest * math.Pow(cooling, float64(stage))
		if d.isHidden {
			d.respond(temperature, temperature*cooling, int(min(max(b.Left()/int64(2*(len(order)-k))/(5*d.work+1), 2), 60)))
		} else {
			copy(d.prices, cooled[min(stage, len(cooled)-1)])
			d.smooth(d.prices, temperature, 1, gradient, nil)
		}
		strategies := []diagram.Strategy{s.strategy(d)}
		if s.Restrict != nil {
			strategies = s.Restrict(strategies[0])
		}
		for _, strategy := range strategies {
			try(strategy)
		}
		// Too few runs would only choose by chance.
		const leastRuns = 128
		if !d.Settle() || runs < leastRuns && !d.isHidden {
			return
		}
	}
}

// Value is that of a strategy on fresh runs, where those are too costly to look for rare outcomes first and the regrets leave none.
func (f *Fleet) Value(strategy diagram.Strategy, seed uint64, b *budget.Budget) (value sample.Estimate, applies bool) {
	// A diagram with fewer nodes may well have an exact value.
	const ampleRuns, exactNodes = 8192, 100
	if !f.isSteady || ampleRuns*f.runWork < float64(b.Left()) || len(f.Nodes) < exactNodes {
		return value, false
	}
	simulator := sample.NewUnaimed(f.Played, seed, b)
	simulator.Follow(strategy)
	return simulator.Estimate(ampleRuns), true
}
