package study

import (
	"errors"
	"math"
	"slices"

	"limid/core/internal/budget"
	"limid/core/internal/kernel"
	"limid/core/internal/plan"
	"limid/core/internal/solver"
	"limid/core/model"
	"limid/core/query"
)

// mostContenders is how many strategies are valued at every draw for the model's weights, and again for the prices.
const mostContenders = 32

// proofMargin is how many times its work a proof needs as its limit, to take the same course.
const proofMargin = 8

// The survey values a few dozen strategies, and a search goes over the model some hundreds of times.
const valuations, searchPasses = 50, 1000

// fewestWorthValuing is the number of draws for which it is better to value fewer strategies, given the valuations of one draw that the work allows.
func fewestWorthValuing(affordable float64) float64 {
	const leastValuations, fewDraws = 12, 3 * query.LeastDraws
	return min(affordable/leastValuations, fewDraws)
}

// A drawSolve is what a solve at one draw has shown.
type drawSolve struct {
	draw int
	// found is the best value known, and bound one that no strategy exceeds.
	found, bound float64
	// surprise is how far the bound lay above the contenders of the time, which speaks for the draws that are not solved.
	surprise float64
}

// A strategySearch finds the contenders of a model with too many strategies to list, by solving it at one draw after another.
type strategySearch struct {
	*survey
	slice query.Slice
	// value gives nil if the budget stops.
	value func(model.Strategy, *budget.Budget) (*contender, error)
	// leastWork is what each solve gets. Where that is more than an even share, only the first draws are solved.
	leastWork int64
	// isQuick says that this suffices for a proof.
	isQuick bool
	// allowance is the share of the limits that the values of new contenders may still take.
	allowance float64
}

// search begins with the optimum of a model in which the training draws are a hidden node.
func (v *survey) search(slice query.Slice, parts []query.Part) error {
	h := &strategySearch{survey: v, slice: query.Slice{Index: slice.Index, Count: max(slice.Count, 1)}}
	start, err := v.formToSolve()
	if err != nil {
		return err
	} else if v.solves = []drawSolve{}; isShared(parts) {
		return h.joinSolves(parts)
	}
	// With much less than leastSearch, a search on the screening example finds nothing. With much more, too few draws are solved.
	const leastSearch = 30_000_000
	whole := v.Budget.Left()
	searching := max(whole/200, min(leastSearch, whole/10))
	base, err := v.solve(solver.Optimize, v.unlessConstrained(start), max(0.05, 2*float64(searching)/float64(whole+1)))
	if err != nil {
		return err
	}
	training, stacked, err := h.stackTraining(base.Strategy)
	if err != nil {
		return err
	}
	average, err := h.average(training, base)
	if err == nil {
		err = h.prepareValues(average.Strategy, stacked, v.most)
	}
	if err != nil || v.count < query.LeastDraws {
		return err
	}
	v.exact, h.leastWork = v.limits == nil && (average.Status == query.Optimal || slice.Index > 0), min(proofMargin*base.Stats.Work, searching)
	h.isQuick = v.limits == nil && base.Status == query.Optimal && proofMargin*base.Stats.Work <= max(v.Budget.Left()/int64(v.count), searching)
	if err := h.begin(average); err != nil {
		return err
	}
	until := afterSolving
	if v.market.prices != nil {
		until = beforePrices
	}
	if err = h.solveEach(until); err == nil && slice.Index == 0 {
		err = h.reconsider(training, average)
	}
	if err != nil {
		return err
	}
	return h.searchPrices()
}

// formToSolve is the opening where the decisions see the state, which backward induction then solves at once. Otherwise it is the whole model.
func (v *survey) formToSolve() (_ *plan.Model, err error) {
	const building = query.DefaultWork / 8
	if v.given.IsOpening() && v.limits == nil && slices.Max(append([]int32{0}, v.Policies...)) == 0 {
		if p, unsuited := v.given.Process(plan.Request{Findings: v.OwnFindings(), Fixed: v.Options.Fixed}, v.Budget.Unstoppable().Capped(building)); unsuited == nil {
			p.Release(v.Budget)
			v.process, err = newRedrawn(v.given)
			return v.given, err
		}
	}
	err = v.enterWhole()
	return v.Model, err
}

// unlessConstrained spares the solves of a whole model their breakdown by criteria, where no constraint needs those.
func (v *survey) unlessConstrained(m *plan.Model) *plan.Model {
	if m.Criteria == nil || v.limits != nil || m.IsOpening() {
		return m
	}
	return m.WithoutCriteria()
}

// A capacity is what a stack would make of the draws: the work of valuing a strategy at one, and how many fit in memory.
type capacity struct{ work, draws float64 }

// stackTraining gives a nil stack where too few draws fit the limits.
func (h *strategySearch) stackTraining(like model.Strategy) (*stack, capacity, error) {
	if h.process != nil && (h.IsEndless() || stackBytes*h.WholeSize().Entries*query.LeastDraws > h.Budget.Room()) {
		return nil, capacity{}, nil
	} else if err := h.enterWhole(); err != nil {
		return nil, capacity{}, err
	}
	training := h.training.newStack()
	cost, err := training.fill(like, searchPasses)
	stacked := capacity{cost.Work, training.fitting}
	if err != nil || training.Count < query.LeastDraws {
		training, h.lacksMemory = nil, false
	}
	return training, stacked, err
}

// average is the best found on the training draws. With no stack of those, under constraints, and in a
// slice that leaves the choice to the first, the model's own optimum stands in.
func (h *strategySearch) average(training *stack, base *query.Solution) (*query.Solution, error) {
	if training == nil || h.limits != nil || h.slice.Index > 0 {
		return &query.Solution{Strategy: base.Strategy, Evaluation: base.Evaluation, UpperBound: math.Inf(1)}, nil
	}
	p, err := training.problem()
	if err != nil {
		return nil, err
	}
	const leastShare = 0.1
	return h.solveFrom(base.Strategy, solver.Optimize, p.Model, max(1-afterAverage/h.left(), leastShare))
}

// prepareValues picks the better way to value strategies like a given one, and the number of draws that the limits allow.
func (h *strategySearch) prepareValues(like model.Strategy, stacked capacity, most int) error {
	before := h.Budget.Spent()
	trial, err := h.valuationOf(like)
	if err != nil && !errors.Is(err, errTooWide) {
		return err
	} else if err == nil {
		// A stack takes memory, and each draw a pass over all the tables.
		const stacking = 4
		building, each, once := float64(h.Budget.Spent()-before), float64(trial.Work)/kernel.Width, 0.0
		if h.isOpaque {
			// The training draws are kept too.
			bytes := 2 * 8 * float64(h.batch.OpaqueCells()) * float64(most)
			each += float64(loadingWork * h.batch.OpaqueCells())
			if h.keepsOpaque = bytes < h.Budget.Room()/4 && h.Budget.Reserve(bytes); h.keepsOpaque {
				once = float64(h.opening.work)
			} else {
				each += float64(h.opening.work)
			}
		}
		// What is computed once may take a fifth of the work.
		left := float64(h.Budget.Left())
		count := min(float64(most), max(left/valuations/each, fewestWorthValuing(left/each)), left/5/(once+1))
		if h.events != nil || count > stacked.draws || building+each*float64(most) <= stacking*stacked.work*float64(most) {
			h.count = int(count)
			h.value = func(s model.Strategy, b *budget.Budget) (*contender, error) { return h.valueInBatches(s, h.count, b) }
			return nil
		}
	}
	if h.events != nil {
		return errEventsTooWide
	} else if err := h.enterWhole(); err != nil {
		return err
	}
	h.most = most
	stack := h.newStack()
	_, err = stack.fill(like, valuations)
	h.count, h.value = stack.Count, stack.value
	return err
}

// begin finds the first contender. Where a strategy meets the constraints at the model's values but not on average, it solves again with less room.
func (h *strategySearch) begin(solution *query.Solution) error {
	const tries, share = 4, 0.1
	given, margin := h.Options.Constraints, 1.0
	defer func() { h.Options.Constraints = given }()
	var misses [][]query.Estimate
	for {
		c, err := h.value(solution.Strategy, h.Budget.Unstoppable())
		if err != nil {
			return err
		} else if h.isFeasible(c) {
			h.contenders = []*contender{c}
			return nil
		}
		misses, h.Options.Constraints = append(misses, h.amounts(c)), slices.Clone(h.Options.Constraints)
		for k, excess := range h.limits.Excess(h.amounts(c)) {
			if own, limit := &h.Options.Constraints[k], solution.Details.Constraints[k].Value-margin*excess; excess > 0 {
				own.AtMost = &limit
			} else if excess < 0 {
				own.AtLeast = &limit
			}
		}
		solution, err = h.solveFrom(nil, solver.Optimize, h.Model, share)
		if h.cancelled(err) {
			return err
		} else if err != nil || len(misses) == tries {
			return h.limits.Infeasible(false, misses)
		}
		margin *= 3
	}
}

// share is that of the next of some solves, in a stage that ends when so much is left.
func (h *strategySearch) share(solves int, until float64) float64 {
	even := (1 - until/h.left()) / float64(max(solves/h.slice.Count, 1))
	return min(max(even, float64(h.leastWork)/float64(h.Budget.Left()+1)), 0.5)
}

func (h *strategySearch) solveEach(until float64) error {
	const reports, leastSolves = 100, 2
	own, bounds := 0.0, 0.0
	// Where nearly every draw has a strategy of its own, their values would leave no work for the solves.
	h.allowance = (h.left() - until) / 2
	goesOn := func() bool {
		// With too few solves there are no estimates, so those may take the share of the prices too.
		isShort := len(h.solves)*h.slice.Count < query.LeastDraws
		return len(h.solves) < leastSolves || h.left() > until || isShort && h.left() > afterSolving
	}
	for i := h.slice.Index; i < h.count && goesOn(); i += h.slice.Count {
		m, err := h.at(i)
		if err != nil {
			return err
		}
		worth := func(c *contender) float64 { return c.total[i] }
		known := worth(h.contenders[h.leader(worth)])
		solution, err := h.challenge(m, i, worth, h.share(h.count-i, until), mostContenders)
		if len(h.solves) >= leastSolves && h.cancelled(err) {
			break
		}
		if err != nil {
			return err
		}
		// A simulated value may be too high by luck, so only an exact one counts as found. What meets the constraints at one draw says nothing of what does on average.
		s := drawSolve{draw: i, found: math.Inf(-1), bound: math.Inf(1)}
		if h.limits == nil {
			if s.bound, s.surprise = solution.UpperBound, max(solution.UpperBound-known, 0); solution.StandardError == 0 {
				s.found = solution.ExpectedUtility
			}
		}
		h.solves, own, bounds = append(h.solves, s), own+h.contenders[0].total[i], bounds+s.bound
		if n := len(h.solves); h.report != nil && n > 1 && (!h.isQuick || n%(h.count/reports+1) == 0 || i+h.slice.Count >= h.count) {
			h.report(query.Progress{ExpectedUtility: own / float64(n), UpperBound: bounds / float64(n), Draws: n, Elapsed: h.Budget.Elapsed()})
		}
	}
	return nil
}

// challenge solves the model at one draw, where the contenders have some values.
// A strategy that beats them all joins them, while they are fewer than most. There is no solution where none meets the constraints.
func (h *strategySearch) challenge(m *plan.Model, draw int, worth func(*contender) float64, share float64, most int) (solution *query.Solution, err error) {
	m, leader := h.unlessConstrained(m), h.contenders[h.leader(worth)]
	isNew := func() bool {
		return len(h.contenders) < most && h.allowance > 0 && h.beats(solution.Evaluation, query.Evaluation{ExpectedUtility: worth(leader)})
	}
	if h.isQuick {
		solution, err = h.solveFrom(nil, solver.Worth, m, share)
	}
	if given := h.Options.Constraints; err == nil && (!h.isQuick || isNew()) {
		h.Options.Constraints = h.constraintsAt(draw, leader)
		solution, err = h.solveFrom(leader.strategy, solver.Optimize, m, share)
		h.Options.Constraints = given
	}
	if isInfeasible(err) {
		h.Budget.Spend(h.leastWork)
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if h.exact = h.exact && solution.Status == query.Optimal; isNew() {
		before := h.left()
		c, err := h.value(solution.Strategy, h.Budget)
		h.allowance -= before - h.left()
		if c != nil && h.exceeds(worth(c), worth(leader)) && h.isFeasible(c) {
			h.contenders = append(h.contenders, c)
		} else if err != nil && !errors.Is(err, errTooWide) && !h.cancelled(err) {
			return nil, err
		}
	}
	return solution, nil
}

// constraintsAt moves each limit by how far a draw takes a contender's amount from its mean. What keeps within them there is likely to do so on average.
func (h *strategySearch) constraintsAt(draw int, c *contender) []query.Constraint {
	moved := slices.Clone(h.Options.Constraints)
	for k, values := range h.constrained(c) {
		shift := values[draw] - meanOf(values, 0).Value
		h.Budget.Spend(int64(4 * len(values)))
		for _, limit := range []**float64{&moved[k].AtLeast, &moved[k].AtMost} {
			if *limit != nil && moved[k].Criterion == "" {
				*limit = new(min(max(**limit+shift, 0), 1))
			} else if *limit != nil {
				*limit = new(**limit + shift)
			}
		}
	}
	return moved
}

// reconsider puts first a contender that does better on the training draws than the strategy that was searched for there.
func (h *strategySearch) reconsider(training *stack, average *query.Solution) error {
	if average.Status == query.Optimal {
		return nil
	}
	value := func(s model.Strategy, b *budget.Budget) (*contender, error) {
		const share = 4
		return h.training.valueInBatches(s, max(h.count/share, query.LeastDraws), b)
	}
	if training != nil {
		value = training.value
	}
	best, top := 0, average.ExpectedUtility
	for k := 0; k < len(h.contenders) && (k == 0 || h.left() > afterPrices); k++ {
		c, err := value(h.contenders[k].strategy, h.Budget.Unstoppable())
		if h.cancelled(err) || errors.Is(err, errTooWide) && (k > 0 || training == nil) {
			continue
		}
		if err != nil {
			return err
		}
		if mean := meanOf(c.total, 0).Value; k == 0 || h.exceeds(mean, top) {
			best, top = k, mean
		}
	}
	h.promote(best)
	h.gap = max(average.UpperBound-top, 0)
	return nil
}

// searchPrices adds the strategies that are best at other prices. Each draw is solved at one
// price, so a strategy is found about as often as it has room under its curve.
func (h *strategySearch) searchPrices() error {
	m := h.market
	h.allowance = h.left()
	solves, most := max(h.count, len(m.prices)), len(h.contenders)+mostContenders
	for i := h.slice.Index; m.prices != nil && i < solves && len(h.contenders) < most; i += h.slice.Count {
		if h.isCut = h.left() <= afterPrices; h.isCut {
			return nil
		}
		draw, price := i%h.count, m.prices[spread(i, len(m.prices))]
		drawn, err := h.at(draw)
		if err == nil {
			_, err = h.challenge(m.weighted(drawn, 1, price), draw, m.netBenefit(price, draw), h.share(solves-i, afterPrices), most)
		}
		if h.isCut = h.cancelled(err); h.isCut {
			return nil
		} else if err != nil {
			return err
		}
	}
	return nil
}
