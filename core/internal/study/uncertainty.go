package study

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"limid/core/internal/factor"
	"limid/core/internal/plan"
	"limid/core/internal/solver"
	"limid/core/model"
	"limid/core/query"
	"limid/internal/lean"
)

// What is left of the limits when each stage of Uncertainty ends, at the latest.
const (
	afterSampling = 0.4
	afterAverage  = 0.8
	afterSolving  = 0.08
	// beforePrices takes the place of afterSolving where there are prices to solve at.
	beforePrices = 0.35
	afterPrices  = 0.04
)

// mostContenders is how many strategies are valued at every draw for the model's weights, and again for the prices.
const mostContenders = 32

// proofMargin is how many times its work a proof needs as its limit, to take the same course.
const proofMargin = 8

// A survey solves a model at one draw after another.
type survey struct {
	*draws
	// contenders begin with the best on average.
	contenders []*contender
	// found and bounds have, for each draw that is solved, the best value known and one that no strategy exceeds.
	found, bounds []float64
	// surprises has how far each bound lay above the contenders of the time, which speaks for the draws that are not solved.
	surprises []float64
	// leastWork is what each solve gets. Where that is more than an even share, only the first draws are solved.
	leastWork int64
	// isQuick says that this suffices for a proof.
	isQuick bool
	exact   bool
}

// Uncertainty is probabilistic sensitivity analysis. The strategy that is best on average is the optimum of a model in
// which one set of draws is a hidden node. On a second set it is compared with the optimum at each draw.
func Uncertainty(ctx context.Context, m *plan.Model, o query.UncertaintyOptions) (*query.Prospects, error) {
	wanted := cmp.Or(o.Draws, 1000)
	if wanted < 2 || wanted > query.MaxDraws {
		return nil, solver.InvalidOption("draws", "draws must be from 2 to %d.", query.MaxDraws)
	}
	report := o.OnProgress
	o.OnProgress = nil
	s, err := newPlainStudy(ctx, m, forSeries(o.Options), "uncertainty")
	if err == nil {
		err = s.enter("uncertainty")
	}
	if err != nil {
		return nil, err
	}
	parameters, err := s.uncertain()
	if err != nil {
		return nil, err
	}
	market, err := s.market(o)
	if err != nil {
		return nil, err
	}
	// With much less than leastSearch, a search on the screening example finds nothing. With much more, too few draws are solved.
	const leastSearch = 30_000_000
	whole := s.Budget.Left()
	searching := max(whole/200, min(leastSearch, whole/10))
	base, err := s.solve(solver.Solve, s.WithoutCriteria(), max(0.05, 2*float64(searching)/float64(whole+1)))
	if err != nil {
		return nil, err
	}
	training, err := s.newDraws(parameters)
	if err != nil {
		return nil, err
	}
	v := &survey{leastWork: min(proofMargin*base.Stats.Work, searching)}
	if v.draws, err = s.newDraws(parameters); err != nil {
		return nil, err
	}
	count, err := v.afford(training, base.Strategy, wanted)
	if err != nil || count < query.LeastDraws {
		return s.withheld(&query.Prospects{Draws: count}, wanted), err
	}
	p, err := training.problem()
	if err != nil {
		return nil, err
	}
	const leastShare = 0.1
	average, err := s.solveFrom(base.Strategy, solver.Solve, p.Model, max(1-afterAverage/s.left(), leastShare))
	if err == nil {
		err = v.extend(count)
	}
	if err != nil || v.Count < query.LeastDraws {
		return s.withheld(&query.Prospects{Draws: v.Count}, wanted), err
	}
	v.exact = average.Status == query.Optimal
	v.isQuick = base.Status == query.Optimal && proofMargin*base.Stats.Work <= max(s.Budget.Left()/int64(v.Count), searching)
	first, err := v.value(average.Strategy, s.Budget.Unstoppable())
	if err != nil {
		return nil, err
	}
	v.contenders = []*contender{first}
	until := afterSolving
	if market.prices != nil {
		until = beforePrices
	}
	if err := v.solveEach(until, report); err != nil {
		return nil, err
	}
	gap, err := v.reconsider(training, average)
	if err != nil {
		return nil, err
	}
	searched, err := v.searchPrices(market)
	if err != nil {
		return nil, err
	}
	r := v.summary(gap)
	if r.Solved < query.LeastDraws {
		return s.withheld(r, wanted), nil
	}
	r.Acceptability, r.Parameters = v.acceptability(market), v.valuesOfLearning(r.ValueOfPerfectInformation)
	r.Complete = r.Solved == wanted && searched && len(r.Acceptability) == len(market.prices) && len(r.Parameters) == len(parameters)
	r.StoppedBy = s.ending(false, r.Complete)
	return r, nil
}

// withheld takes from a result what rests on too few draws, and says why.
func (s *study) withheld(r *query.Prospects, wanted int) *query.Prospects {
	none := query.Estimate{Value: math.NaN(), Error: math.NaN()}
	r.ValueOfPerfectInformation, r.Lower, r.Upper, r.Strategies, r.Exact = none, none.Value, none.Value, nil, false
	had := lean.Sprintf("only %d were solved", r.Solved)
	if r.Strategy == nil {
		r.ExpectedUtility, had = none, lean.Sprintf("there were only %d", r.Draws)
	}
	r.StoppedBy = s.ending(false, wanted < query.LeastDraws)
	advice := map[query.Stop]string{query.ByTime: "Raise timeLimit.", query.ByWork: "Raise workLimit, or set timeLimit.", query.ByMemory: "Raise memoryLimit.", query.BySignal: "The call was interrupted."}[r.StoppedBy]
	if wanted < query.LeastDraws {
		advice = "Raise draws."
	}
	r.Withheld = lean.Sprintf("An estimate takes at least %d draws, and %s. %s", query.LeastDraws, had, advice)
	return r
}

// uncertain lists the parameters to draw.
func (s *study) uncertain() (parameters []model.Prior, err error) {
	if parameters = s.Priors(s.Options.Values); parameters == nil {
		err = &model.Error{Code: model.InvalidModel, Path: "parameters", Message: `There is nothing to draw. Give a parameter a distribution, as in { "value": 0.5, "beta": [50, 50] }, and leave it out of values (parameters).`}
	}
	return parameters, err
}

// afford makes the draws, and stacks those for training. It says at how many the limits can afford to value a strategy.
func (v *survey) afford(training *draws, start model.Strategy, wanted int) (int, error) {
	// The survey values a few dozen strategies, and a search goes over the model some hundreds of times.
	const valuations, searchPasses, copies = 50, 1000, 6
	own := 8 * float64(2*mostContenders*(1+len(v.Criteria))+2*len(v.parameters))
	fitting := v.Budget.Room() / own
	sets, err := v.sample(int(min(float64(wanted), fitting)))
	training.pool, v.pool = sets[0], sets[1]
	count := float64(len(training.pool))
	if err == nil && count >= query.LeastDraws {
		var cost factor.Cost
		if cost, err = training.costOfDraw(start); err != nil {
			return 0, err
		}
		passes := float64(v.Budget.Left()) / cost.Work
		fitting = v.Budget.Room() / (own + 2*cost.Bytes + 8*float64(copies*training.Cells()))
		if count = min(count, fitting, passes/valuations); count >= query.LeastDraws {
			err = training.extend(int(min(count, max(passes/searchPasses, query.LeastDraws))))
		}
	}
	v.lacksMemory = fitting < float64(wanted) && count >= math.Floor(fitting)
	return int(count), err
}

// share is that of the next of some solves, in a stage that ends when so much is left.
func (v *survey) share(solves int, until float64) float64 {
	even := (1 - until/v.left()) / float64(solves)
	return min(max(even, float64(v.leastWork)/float64(v.Budget.Left()+1)), 0.5)
}

func (v *survey) solveEach(until float64, report func(query.Progress)) error {
	const reports = 100
	for i := 0; i < v.Count && (i < 2 || v.left() > until); i++ {
		m, err := v.at(v.pool[i])
		if err != nil {
			return err
		}
		known := v.leaderAt(i).total[i]
		solution, err := v.challenge(m, func(c *contender) float64 { return c.total[i] }, v.share(v.Count-i, until), mostContenders)
		if i >= 2 && v.cancelled(err) {
			break
		}
		if err != nil {
			return err
		}
		// A simulated value may be too high by luck, so only an exact one counts as found.
		found := math.Inf(-1)
		if solution.StandardError == 0 {
			found = solution.ExpectedUtility
		}
		v.found, v.bounds = append(v.found, found), append(v.bounds, solution.UpperBound)
		v.surprises = append(v.surprises, max(solution.UpperBound-known, 0))
		if report != nil && i > 0 && (!v.isQuick || (i+1)%(v.Count/reports+1) == 0 || i+1 == v.Count) {
			report(query.Progress{ExpectedUtility: meanOf(v.contenders[0].total[:i+1], 0).Value, UpperBound: meanOf(v.bounds, 0).Value, Draws: i + 1, Elapsed: v.Budget.Elapsed()})
		}
	}
	return nil
}

// challenge solves one variant of the model, in which the contenders have some values.
// A strategy that beats them all joins them, while they are fewer than most.
func (v *survey) challenge(m *plan.Model, worth func(*contender) float64, share float64, most int) (solution *query.Solution, err error) {
	if m.Criteria != nil {
		m = m.WithoutCriteria()
	}
	leader := v.contenders[v.leader(worth)]
	isNew := func() bool {
		return len(v.contenders) < most && v.beats(solution.Evaluation, query.Evaluation{ExpectedUtility: worth(leader)})
	}
	if v.isQuick {
		solution, err = v.solveFrom(nil, solver.Worth, m, share)
	}
	if err == nil && (!v.isQuick || isNew()) {
		solution, err = v.solveFrom(leader.strategy, solver.Solve, m, share)
	}
	if err != nil {
		return nil, err
	}
	if v.exact = v.exact && solution.Status == query.Optimal; isNew() {
		c, err := v.value(solution.Strategy, v.Budget)
		if c != nil && v.exceeds(worth(c), worth(leader)) {
			v.contenders = append(v.contenders, c)
		} else if err != nil && !errors.Is(err, errTooWide) && !v.cancelled(err) {
			return nil, err
		}
	}
	return solution, nil
}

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

func (v *survey) leaderAt(draw int) *contender {
	return v.contenders[v.leader(func(c *contender) float64 { return c.total[draw] })]
}

// reconsider puts first a contender that does better on the training draws than the
// strategy that was searched for there. It gives how much better still a strategy might do.
func (v *survey) reconsider(training *draws, average *query.Solution) (gap float64, err error) {
	if average.Status == query.Optimal {
		return 0, nil
	}
	best, top := 0, average.ExpectedUtility
	for k := 0; k < len(v.contenders) && (k == 0 || v.left() > afterPrices); k++ {
		c, err := training.value(v.contenders[k].strategy, v.Budget.Unstoppable())
		if v.cancelled(err) || errors.Is(err, errTooWide) && k > 0 {
			continue
		}
		if err != nil {
			return 0, err
		}
		if mean := meanOf(c.total, 0).Value; k == 0 || v.exceeds(mean, top) {
			best, top = k, mean
		}
	}
	v.contenders[0], v.contenders[best] = v.contenders[best], v.contenders[0]
	return max(average.UpperBound-top, 0), nil
}

// summary also puts the contenders in the order of the result.
func (v *survey) summary(gap float64) *query.Prospects {
	own, solved, n := v.contenders[0].total, len(v.found), float64(v.Count)
	wins := map[*contender]float64{}
	regrets := byDraw(v.Count, func(i int) float64 {
		leader := v.leaderAt(i)
		if i < solved && v.exceeds(v.found[i], leader.total[i]) {
			return v.found[i] - own[i]
		}
		wins[leader]++
		return leader.total[i] - own[i]
	})
	lean.Sort(v.contenders[1:], func(a, b *contender) int { return cmp.Compare(wins[b], wins[a]) })

	// Where the draws all agree, the error is what one more could change if it differed by a usual amount.
	missed := max(slices.Max(own)-slices.Min(own), v.stacked.Drawn.Unit()) / n
	// A smooth value that never changes is exact, unless some parameter piles up at an end of its range.
	isSmooth := v.IsSmooth() && !slices.ContainsFunc(byDraw(len(v.parameters), v.prior), pilesUp)
	mean := func(values []float64, missed float64) query.Estimate {
		if isSmooth {
			missed = 0
		}
		return meanOf(values, missed)
	}
	r := &query.Prospects{Draws: v.Count, Solved: solved, Exact: v.exact && solved == v.Count, ValueOfPerfectInformation: meanOf(regrets, missed)}
	for _, c := range v.contenders {
		// Two more wins and two more losses keep the error above 0.
		total, share := mean(c.total, missed), (wins[c]+2)/(n+4)
		listed := query.Contender{Strategy: c.strategy, Evaluation: query.Evaluation{ExpectedUtility: total.Value, StandardError: total.Error}}
		listed.Probability = query.Estimate{Value: wins[c] / n, Error: math.Sqrt(share * (1 - share) / (n + 4))}
		if v.Criteria != nil {
			listed.Details = &query.Details{Criteria: map[string]query.Estimate{}}
		}
		for k, values := range c.criteria {
			listed.Details.Criteria[v.Criteria[k].Name] = mean(values, missed/cmp.Or(math.Abs(v.Criteria[k].Weight), 1))
		}
		r.Strategies = append(r.Strategies, listed)
	}
	r.Strategy, r.ExpectedUtility, r.Details = r.Strategies[0].Strategy, mean(own, missed), r.Strategies[0].Details
	value := max(r.ValueOfPerfectInformation.Value, 0)
	r.ValueOfPerfectInformation.Value, r.Lower, r.Upper = value, max(value-gap, 0), value
	if surprise := meanOf(v.surprises, 0).Value; !r.Exact {
		r.Upper = max(value, meanOf(byDraw(v.Count, func(i int) float64 {
			if i < solved {
				return v.bounds[i] - own[i]
			}
			return regrets[i] + surprise
		}), 0).Value)
	}
	return r
}
