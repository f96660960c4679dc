package study

import (
	"cmp"
	"context"
	"slices"

	"limid/core/internal/budget"
	"limid/core/internal/diagram"
	"limid/core/internal/expect"
	"limid/core/internal/factor"
	"limid/core/internal/kernel"
	"limid/core/internal/plan"
	"limid/core/internal/sample"
	"limid/core/model"
	"limid/core/query"
)

// A stack is the whole model at the first of some draws, as one diagram. A search for the best strategy on
// average needs that. So does the value of a strategy, where the model is too wide for a batch.
type stack struct {
	*draws
	*plan.Stack
	// stacked is the problem of the Stack's model, once that is asked for.
	stacked *plan.Problem
	// fitting is the number of draws that fill has found memory for.
	fitting float64
}

// stackBytes is the memory of one number of a stack, with the copies that a search makes.
const stackBytes = 48

func (d *draws) newStack() *stack { return &stack{draws: d, Stack: d.NewStack()} }

// fill stacks as many draws as there is memory for, and work for some passes over them with a strategy like the given one.
func (d *stack) fill(like model.Strategy, passes float64) (cost factor.Cost, err error) {
	if cost, err = d.costOfDraw(like); err != nil {
		return cost, err
	}
	affordable := float64(d.Budget.Left()) / cost.Work
	least := min(affordable/valuations, query.LeastDraws)
	if passes <= valuations {
		least = fewestWorthValuing(affordable)
	}
	d.fitting = d.Budget.Room() / (2*cost.Bytes + stackBytes*float64(d.Cells()))
	count := min(float64(d.most), max(affordable/passes, least))
	if d.fitting < count {
		count, d.lacksMemory = d.fitting, d.fitting < query.LeastDraws || passes <= valuations
	}
	return cost, d.extend(int(count))
}

// extend stacks draws until there are so many, or it has used its share of what is left of the limits. It takes at least two.
func (d *stack) extend(count int) error {
	const share = 0.15
	until := (1 - share) * d.left()
	d.stacked = nil
	for d.Count < 2 || d.Count < count && d.left() > until {
		if err := d.turnTo(d.whole, d.Count); err != nil {
			return err
		}
		d.Add(d.whole.latest)
	}
	return nil
}

func (d *stack) problem() (_ *plan.Problem, err error) {
	if d.stacked == nil {
		// The draws follow the evidence already, so their odds undo what entering it does to them.
		logs := make([]float64, d.Count)
		copy(logs, d.logLikelihoods)
		least := slices.Min(logs)
		odds := byDraw(d.Count, func(i int) float64 { return kernel.Exp(least-logs[i]) / float64(d.Count) })
		d.stacked, err = d.Stack.Model(odds).Given(d.OwnFindings(), d.Budget.Unstoppable())
	}
	return d.stacked, err
}

// planValues plans a strategy's value at all the draws at once: a result for each criterion, or one in a model without any.
func (d *stack) planValues(named model.Strategy) (*factor.Plan, error) {
	p, err := d.problem()
	if err != nil {
		return nil, err
	}
	b := d.Budget.Unstoppable().Capped(query.DefaultWork)
	played, strategy, err := p.Playing(d.Completed(named), b)
	if err != nil {
		return nil, err
	}
	strategy, fits := sample.Tabulate(played, strategy, query.DefaultWork, b)
	fits = fits && strategy.FitsDensely(b.Room())
	var results []*factor.Expr
	for k := 0; fits && k < max(len(d.Criteria), 1); k++ {
		name := ""
		if d.Criteria != nil {
			name = d.Criteria[k].Name
		}
		own := diagram.New(played.Nodes, d.Stack.UtilitiesOf(name, p)).Following(strategy)
		var terms []*factor.Expr
		terms, fits = expect.Problem{
			Terms: factor.OfEach(own.Utilities), Tables: factor.OfEach(d.withDraw(own, played).Tables()),
			Observed: func(v factor.Var) bool { return v == d.Draw() }, Limit: expect.TableLimit(b.Room()),
		}.Plan(b)
		results = append(results, factor.Add(append(terms, factor.Of(factor.Filled(factor.Scope{d.Draw()}, 0)))...))
	}
	if fits {
		if planned := factor.NewPlan(results...); planned.Bytes <= b.Room() {
			return planned, nil
		}
	}
	// A signal ends the planning too, and says nothing of the model's width.
	return nil, cmp.Or(context.Cause(d.Context), error(errTooWide))
}

// costOfDraw is what one more draw adds to valuing a strategy. It makes the first few draws.
func (d *stack) costOfDraw(strategy model.Strategy) (cost factor.Cost, err error) {
	var last factor.Cost
	for _, count := range []int{2, 10} {
		before := d.Count
		if err := d.extend(min(count, d.most)); err != nil || d.Count == before {
			return cost, err
		}
		if stackBytes*float64(d.Cells()*d.Count) > d.Budget.Room() {
			// Not even these fit, so fill will add no more.
			return factor.Cost{Work: max(cost.Work, 1)}, nil
		}
		planned, err := d.planValues(strategy)
		if err != nil {
			return cost, err
		}
		if planned.Work > float64(d.Count)*query.DefaultWork {
			return cost, errTooWide
		}
		added := float64(d.Count - before)
		cost.Work, cost.Bytes, last = max((planned.Work-last.Work)/added, 1), max((planned.Bytes-last.Bytes)/added, 0), planned.Cost
	}
	return cost, nil
}

// withDraw keeps the draw and its ancestors, which evidence may have given it, where the utilities do not need them.
func (d *stack) withDraw(own, played *diagram.Diagram) *diagram.Diagram {
	needed := played.Ancestors([]*factor.Table{{Scope: factor.Scope{d.Draw()}}})
	var nodes []diagram.Node
	for _, n := range played.Nodes {
		if kept := own.Find(n.ID); kept != nil {
			nodes = append(nodes, *kept)
		} else if needed.Has(n.Var) {
			nodes = append(nodes, n)
		}
	}
	return diagram.New(nodes, nil)
}

var errTooWide = &model.Error{Code: model.TooLarge, Message: "The model is too wide to value a strategy exactly at every draw. Raise memoryLimit, or vary one parameter at a time with tornado."}

// value gives nil if the budget stops.
func (d *stack) value(strategy model.Strategy, b *budget.Budget) (*contender, error) {
	planned, err := d.planValues(strategy)
	if err != nil || !planned.Run(b) {
		return nil, err
	}
	c := &contender{strategy: strategy, total: planned.Results[0].Values}
	if d.Criteria != nil {
		c.total = make([]float64, d.Count)
	}
	for k := range d.Criteria {
		c.criteria = append(c.criteria, planned.Results[k].Values)
		for i, x := range c.criteria[k] {
			c.total[i] += float64(d.Weights[k][i] * x)
		}
	}
	return c, nil
}
