package study

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"limid/core/internal/budget"
	"limid/core/internal/diagram"
	"limid/core/internal/expect"
	"limid/core/internal/factor"
	"limid/core/internal/plan"
	"limid/core/internal/sample"
	"limid/core/model"
	"limid/core/query"
)

// draws are values of the uncertain parameters, with the model at all of them.
type draws struct {
	*study
	*plan.Stack
	parameters []model.Prior
	// pool has the draws, of which the first are in the Stack.
	pool []draw
	// stacked is the problem of the Stack's model, once that is asked for.
	stacked *plan.Problem
	// latest is the model at the draw that was last asked for, and redoing the work of computing that.
	latest  *model.Checked
	redoing int64
}

func (s *study) newDraws(parameters []model.Prior) (*draws, error) {
	latest, err := s.Checked.With(nil)
	return &draws{study: s, Stack: s.NewStack(), parameters: parameters, latest: latest, redoing: s.RecomputeWork()}, err
}

func (d *draws) prior(k int) *model.Parameter { return &d.parameters[k].Parameter }

// valueAt is that of a parameter at a draw, in which the numbers of a Dirichlet list are not yet shares.
func (d *draws) valueAt(x draw, k int) float64 {
	p, sum := &d.parameters[k], 0.0
	if p.Shares == nil {
		return x.values[k]
	}
	for _, own := range x.values[k-(p.At-p.Shares[0]):][:len(p.Shares)] {
		sum += own + math.SmallestNonzeroFloat64
	}
	return (x.values[k] + math.SmallestNonzeroFloat64) / sum
}

// turnTo computes latest.
func (d *draws) turnTo(x draw) error {
	for k, p := range d.parameters {
		d.latest.Values[p.At] = d.valueAt(x, k)
	}
	d.Budget.Spend(d.redoing)
	err := d.latest.Recompute()
	if err == nil {
		err = d.CheckDraw(d.latest)
	}
	if failure, is := errors.AsType[*model.Error](err); is {
		failure.Message = "A draw of the parameters makes the model invalid, so narrow their distributions. " + failure.Message
		return failure
	}
	return nil
}

// at is the model at one draw. It is valid until another is asked for.
func (d *draws) at(x draw) (*plan.Model, error) {
	if err := d.turnTo(x); err != nil {
		return nil, err
	}
	const drawing = 1000
	d.Budget.Spend(drawing * int64(len(d.Nodes)))
	return d.At(d.latest), nil
}

// extend stacks draws until there are so many, or it has used its share of what is left of the limits. It takes at least two.
func (d *draws) extend(count int) error {
	const share = 0.15
	until := (1 - share) * d.left()
	d.stacked = nil
	for d.Count < 2 || d.Count < min(count, len(d.pool)) && d.left() > until {
		if err := d.turnTo(d.pool[d.Count]); err != nil {
			return err
		}
		d.Add(d.latest)
	}
	return nil
}

func (d *draws) problem() (_ *plan.Problem, err error) {
	if d.stacked == nil {
		// The draws follow the evidence already, so their odds undo what entering it does to them.
		logs := byDraw(d.Count, func(i int) float64 { return d.pool[i].logLikelihood })
		least := slices.Min(logs)
		odds := byDraw(d.Count, func(i int) float64 { return exp(least-logs[i]) / float64(d.Count) })
		d.stacked, err = d.Stack.Model(odds).Given(d.OwnFindings(), d.Budget.Unstoppable())
	}
	return d.stacked, err
}

// planValues plans a strategy's value at all the draws at once: a result for each criterion, or one in a model without any.
func (d *draws) planValues(named model.Strategy) (*factor.Plan, error) {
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
func (d *draws) costOfDraw(strategy model.Strategy) (cost factor.Cost, err error) {
	var last factor.Cost
	for _, count := range []int{2, 10} {
		before := d.Count
		if err := d.extend(count); err != nil || d.Count == before {
			return cost, err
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
func (d *draws) withDraw(own, played *diagram.Diagram) *diagram.Diagram {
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

// A contender is a strategy with its values by draw.
type contender struct {
	strategy model.Strategy
	total    []float64
	criteria [][]float64
}

// value gives nil if the budget stops.
func (d *draws) value(strategy model.Strategy, b *budget.Budget) (*contender, error) {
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
