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
	// constant bounds the utilities that no decision affects, and may be their exact value.
	constant float64
	isExact  bool
	// prices are those of the least bound.
	prices []float64
}

func (f *Fleet) newSearch(r *record.Record, b *budget.Budget) *search {
	s := &search{division: f.divide(), Record: r}
	for _, n := range f.Nodes {
		b.Spend(int64(600 + 30*len(n.Parents)))
	}
	if s.isExact = true; s.unaffected != nil {
		rest := f.Valuing(s.unaffected)
		if s.constant, s.isExact = expect.Value(rest, float64(b.Left())/8, b); !s.isExact {
			s.constant = rest.Ceiling()
		}
	}
	return s
}

// Solve caps a record, and may suggest a strategy. With WantsWorths it estimates what one more unit of each resource in every group would gain.
func (f *Fleet) Solve(r *record.Record, wantsStrategy bool, seed uint64, b *budget.Budget) (worths map[string]float64) {
	s := f.newSearch(r, b)
	t := s.tie(false)
	d := t.newDual(bounding, b)
	if d == nil {
		r.Cramped = r.Cramped || b.Stopped() == ""
		return nil
	}
	defer d.Release(0)
	var cooled [][]float64
	f.IsObserved = !d.isHidden && !s.isCut
	if wantsStrategy {
		d.Budget = b.Share(0.5)
	}
	s.cool(d, hottest, stages, func() { cooled = append(cooled, slices.Clone(d.prices)) })
	if f.WantsWorths {
		d.Budget = b.Share(0.2)
		worths = s.worths(d)
	}
	if d.Budget = b; wantsStrategy {
		s.act(t, d, cooled, seed)
	}
	return worths
}

// Rough is a strategy for when Solve has had too little work for one. It is nil where even that does not fit.
func (f *Fleet) Rough(b *budget.Budget) diagram.Strategy {
	if d := f.divide().tie(false).roughDual(b); d != nil {
		defer d.Release(0)
		if strategies := f.strategies(d); strategies != nil {
			return strategies[0]
		}
	}
	return nil
}

// roughDual has each part's action values after a few passes, from prices of 0. The caller releases the memory.
func (t *tying) roughDual(b *budget.Budget) *dual {
	const passes = 4
	d := t.newDual(observing, b)
	if d != nil && !d.respond(hottest, hottest*cooling, passes) {
		d.Release(0)
		return nil
	}
	return d
}

// strategies has those that the caller can take, for a dual's last action values.
func (f *Fleet) strategies(d *dual) []diagram.Strategy {
	if f.Restrict != nil {
		return f.Restrict(f.strategy(d))
	}
	return []diagram.Strategy{f.strategy(d)}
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

// Tighten follows each two neighbours together too, where parts depend on each other, and else follows hidden parts by their beliefs.
func (f *Fleet) Tighten(r *record.Record, b *budget.Budget) {
	s := f.newSearch(r, b)
	if !s.isCut {
		s.tightenOnBeliefs(b)
		return
	}
	var start []float64
	for _, withPairs := range []bool{false, true} {
		d := s.tie(withPairs).newDual(bounding, b)
		if d == nil {
			r.Cramped = r.Cramped || b.Stopped() == ""
			return
		}
		if copy(d.prices, start); withPairs {
			s.cool(d, hottestPaired, stages, func() {})
		} else {
			d.descend(hottestPaired, 30, func() {})
		}
		start = d.prices
		d.Release(0)
	}
}

// The beliefs in a row, in the first bound and in the last.
const fewBeliefs, mostBeliefs = 12, 400

func (s *search) tightenOnBeliefs(b *budget.Budget) {
	t, temperature := s.tie(false), hottest
	for beliefs, more := fewBeliefs, true; beliefs <= mostBeliefs && more; beliefs, temperature = 3*beliefs, hottest*cooling*cooling {
		d := t.newDual(observing, b)
		if d == nil {
			return
		}
		if more = d.isHidden && t.believe(d, beliefs); more {
			copy(d.prices, s.prices)
			s.cool(d, temperature, 4, func() {})
		}
		d.Release(0)
	}
}

// cool descends at falling temperatures, and calls cooled after each. It returns the least bound.
func (s *search) cool(d *dual, temperature float64, stages int, cooled func()) float64 {
	least := math.Inf(1)
	report := func() {
		if bound := d.bound(); bound < least {
			least, s.prices = bound, append(s.prices[:0], d.prices...)
			s.Cap(bound + s.constant + record.Rounding(s.constant)/8)
		}
	}
	report()
	for stage, more := 0, true; stage < stages && more; stage, temperature = stage+1, temperature*cooling {
		const leastSteps, mostSteps = 8, 400
		affordable := d.Budget.Left() / (4*d.work + 40*int64(len(d.prices)) + 1) / int64(max(4-stage, 2))
		more = d.descend(temperature, int(min(max(affordable, leastSteps), mostSteps)), report)
		cooled()
	}
	return least
}

// act tries the strategies of several temperatures on the same runs, and suggests the best.
func (s *search) act(t *tying, d *dual, cooled [][]float64, seed uint64) {
	b := d.Budget
	copy(d.prices, s.prices)
	steady, isSteady := s.regrets(d)
	if steady != nil {
		s.Played = steady
		if s.pack(b.Share(0.7)); s.Proven() {
			return
		}
	}
	c := contest{search: s, Simulator: sample.NewUnaimed(expect.Averaged(s.Played, b), seed, b), seed: seed, top: math.Inf(-1), isSteady: isSteady}
	if d.isHidden {
		// The iteration may end too soon, or drift to policies that take turns from step to step, which no policy for all steps can follow.
		rough := t.roughDual(b)
		if rough == nil {
			return
		}
		c.try(rough)
		rough.Release(0)
		// More to go by can also lead the iteration astray. So it comes second, and takes nothing from the search that forgets.
		if c.respond(t, observing, cooled[0], b) && s.Recalls != nil {
			// Its lead must be more than luck.
			c.top += c.Candidate.StandardError
			c.respond(t, recalling, cooled[0], b)
		}
		return
	}
	// Parts that see all of their states mostly do best a little above the lowest temperatures.
	for _, stage := range []int{2, 1, 3} {
		copy(d.prices, cooled[min(stage, len(cooled)-1)])
		d.smooth(d.prices, hottest*math.Pow(cooling, float64(stage)), 1, make([]float64, len(d.prices)), nil)
		// The small differences between these would drown in a few runs, or in those with chance left in.
		const leastRuns = 128
		if c.try(d); !d.Settle() || c.runs < leastRuns || !isSteady {
			return
		}
	}
}

// A contest keeps the best of some strategies.
type contest struct {
	*search
	*sample.Simulator
	seed     uint64
	runs     int
	top      float64
	isSteady bool
}

// try values the strategy of a dual's last action values.
func (c *contest) try(d *dual) {
	const share, mostRuns = 0.1, 1024
	b := c.Budget
	for _, strategy := range c.strategies(d) {
		c.Follow(strategy)
		if b.Spend(2000 * int64(len(strategy))); c.runs == 0 {
			before, left := b.Spent(), float64(b.Left())
			c.Estimate(1)
			c.runs = int(min(max(share*left/float64(b.Spent()-before)*float64(c.Length), 1), mostRuns))
		}
		c.Seed = c.seed
		if value := c.Estimate(c.runs); math.IsInf(c.top, -1) || value.Mean > c.top && b.Stopped() == "" {
			c.top = value.Mean
			c.Suggest(strategy, value.Mean, max(value.StandardError, record.Rounding(value.Mean)))
			c.Candidate.Diagram, c.Candidate.IsSteady = c.Played, c.isSteady
		}
	}
}

// respond tries the policies of hidden parts as they cool. It reports whether more may follow.
func (c *contest) respond(t *tying, purpose purpose, start []float64, b *budget.Budget) bool {
	const rounds, mostSteps = 4, 60
	if d := t.newDual(purpose, b); d != nil {
		defer d.Release(0)
		copy(d.prices, start)
		for round, temperature, more := 0, hottest, true; round < rounds && more; round, temperature = round+1, temperature*cooling {
			more = d.respond(temperature, temperature*cooling, int(min(max(b.Left()/int64(2*(rounds-round))/(5*d.work+1), 2), mostSteps)))
			// Where a part guesses its neighbours, sharp guesses mislead it, and an early round may be the best.
			if round%2 == 1 || !more || c.isCut {
				c.try(d)
			}
		}
	}
	return c.Simulator.Settle()
}
