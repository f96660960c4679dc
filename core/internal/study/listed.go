package study

import (
	"math"
	"slices"

	"limid/core/internal/budget"
	"limid/core/internal/kernel"
	"limid/core/internal/plan"
	"limid/core/model"
	"limid/core/query"
)

// newBatch gives nil where the model is too large for one.
func (s *study) newBatch(drawn []int, events []plan.Events) (*plan.Batch, error) {
	batch, err := s.NewBatch(drawn, s.OwnFindings(), events, s.SpanOfMenu(s.Options.Fixed), s.Budget)
	if plan.IsTooWide(err) {
		return nil, nil
	}
	return batch, err
}

// menu lists the strategies where they are few. It makes the checks that a solve would have made.
func (s *study) menu(batch *plan.Batch) (*plan.Menu, error) {
	if batch == nil {
		return nil, nil
	}
	menu, err := batch.Menu(s.Options.Fixed, s.Budget)
	if menu == nil {
		return nil, err
	}
	if err := s.CheckStrategy(s.Options.Start); err != nil {
		return nil, err
	}
	sharesFixed := len(s.Options.Fixed) > 0 && slices.Max(append(slices.Clip(batch.Policies), 0)) > 0
	if mayRecall := s.Recall == "" && len(batch.Drawn.Decisions()) > 1; !s.IsEndless() && (mayRecall || sharesFixed) {
		var p *plan.Problem
		if err = s.Enter(); err == nil {
			p, err = s.Fixing(s.Options.Fixed, s.Budget)
		}
		if err == nil {
			_, err = p.Input(true, s.Budget)
		}
	}
	return menu, err
}

// compareListed values every strategy at every draw, which leaves nothing to search for.
func (v *survey) compareListed(menu *plan.Menu, slice query.Slice, parts []query.Part) (err error) {
	var all *valuation
	if menu.Stage != nil {
		if all, err = v.newValuation(menu.Stage, menu.Strategies...); err != nil && !plan.IsTooWide(err) {
			return err
		}
	}
	switch {
	case all == nil && slice.Count > 0:
		return nil
	case all == nil:
		err = v.valueStacked(menu.Strategies)
	case isShared(parts):
		v.contenders = all.contenders
		err = v.joinValues(all, parts)
	default:
		v.contenders = all.contenders
		err = v.valueListed(all, slice)
	}
	if err != nil || slice.Count > 0 || v.count < query.LeastDraws {
		return err
	}
	var amounts [][]query.Estimate
	for k := 0; v.limits != nil && k < len(v.contenders); k++ {
		amounts = append(amounts, v.amounts(v.contenders[k]))
	}
	if v.contenders = slices.DeleteFunc(slices.Clone(v.contenders), func(c *contender) bool { return !v.isFeasible(c) }); len(v.contenders) == 0 {
		return v.limits.Infeasible(true, amounts)
	}
	if all == nil {
		menu.Stage = nil
	}
	return v.choose(menu.Stage)
}

// valueListed takes every chunk of the draws, or those of a slice.
func (v *survey) valueListed(all *valuation, slice query.Slice) error {
	const reports = 100
	sums, best, reported := make([]float64, len(all.contenders)), 0.0, 0
	for number := slice.Index; number*chunk < v.most && v.left() > afterValuing; number += max(slice.Count, 1) {
		if v.logLikelihoods == nil {
			v.addChunk(number)
		}
		from, to := v.count, v.count+min(chunk, v.most-number*chunk)
		if err := all.extend(v.draws, to, v.Budget); err != nil {
			return err
		}
		if v.count = all.count(); v.report == nil || v.count < to {
			continue
		}
		for i := from; i < to; i++ {
			top := math.Inf(-1)
			for k, c := range all.contenders {
				sums[k], top = sums[k]+c.total[i], max(top, c.total[i])
			}
			best += top
		}
		if isLast := (number+max(slice.Count, 1))*chunk >= v.most; isLast || to-reported >= v.most/reports {
			reported = to
			v.report(query.Progress{ExpectedUtility: slices.Max(sums) / float64(to), UpperBound: best / float64(to), Draws: to, Elapsed: v.Budget.Elapsed()})
		}
	}
	return nil
}

// valueStacked is for a model that is too wide for a batch.
func (v *survey) valueStacked(strategies []model.Strategy) error {
	if v.events != nil {
		return errEventsTooWide
	} else if err := v.enterWhole(); err != nil {
		return err
	}
	stack := v.newStack()
	_, err := stack.fill(strategies[0], 4*float64(len(strategies)))
	for k := 0; err == nil && k < len(strategies) && stack.Count >= query.LeastDraws; k++ {
		var c *contender
		if c, err = stack.value(strategies[k], v.Budget); c == nil {
			return err
		}
		v.contenders = append(v.contenders, c)
	}
	v.count = stack.Count
	return err
}

// choose puts first the contender that is best on average. Where it leads so clearly that other draws would
// agree, no luck is in its mean. Otherwise the training draws decide among those that are close.
func (v *survey) choose(stage *plan.Stage) error {
	const clearly = 5
	means := map[*contender]float64{}
	for _, c := range v.contenders {
		means[c] = meanOf(c.total, 0).Value
	}
	v.promote(v.leader(func(c *contender) float64 { return means[c] }))
	places, strategies, leads := []int{0}, []model.Strategy{v.contenders[0].strategy}, make([]float64, v.count)
	for k, c := range v.contenders {
		copy(leads, v.contenders[0].total)
		kernel.AddScaled(leads, c.total, -1)
		if lead := meanOf(leads, 0); lead.Value < clearly*lead.Error && v.exceeds(means[c]+lead.Error, means[c]) {
			places, strategies = append(places, k), append(strategies, c.strategy)
		}
	}
	if v.Budget.Spend(int64(10 * v.count * len(v.contenders))); len(places) == 1 {
		return nil
	}
	trained, err := v.train(stage, strategies, v.Budget.Share(1-afterChoosing/max(v.left(), afterChoosing)))
	if err != nil {
		return err
	}
	best := 0
	for k := range trained {
		if v.exceeds(trained[k], trained[best]) {
			best = k
		}
	}
	v.promote(places[best])
	return nil
}

// train gives the means of some strategies over as many training draws as the budget allows, and at least a few.
func (v *survey) train(stage *plan.Stage, strategies []model.Strategy, b *budget.Budget) (means []float64, err error) {
	var contenders []*contender
	if stage == nil {
		stack := v.training.newStack()
		err = stack.extend(v.count)
		for k := 0; err == nil && k < len(strategies); k++ {
			var c *contender
			c, err = stack.value(strategies[k], b.Unstoppable())
			contenders = append(contenders, c)
		}
	} else {
		var some *valuation
		if some, err = v.newValuation(stage, strategies...); err == nil {
			contenders, err = some.contenders, some.extend(v.training, min(2*kernel.Width, v.count), b.Unstoppable())
		}
		for err == nil && some.count() < v.count && b.Stopped() == "" {
			err = some.extend(v.training, min(some.count()+chunk, v.count), b)
		}
	}
	if v.cancelled(err) {
		v.isCut = true
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	for _, c := range contenders {
		means, v.isCut = append(means, meanOf(c.total, 0).Value), v.isCut || len(c.total) < v.count
	}
	return means, nil
}

// promote moves a contender to the front.
func (v *survey) promote(k int) {
	c := v.contenders[k]
	copy(v.contenders[1:], v.contenders[:k])
	v.contenders[0] = c
}
