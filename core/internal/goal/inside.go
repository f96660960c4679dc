package goal

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"limid/core/internal/diagram"
	"limid/core/internal/factor"
	"limid/core/internal/method"
	"limid/core/internal/method/conflict"
	"limid/core/internal/record"
)

// cross copies policies from the best infeasible strategy into the best feasible one, while it stays feasible.
func (p *program) cross(w prices, work int64) error {
	outside := w.best(p.points, func(q *point) bool { return !q.feasible() })
	if p.best == nil || outside == nil {
		return nil
	}
	inside := w.best(p.points, (*point).feasible)
	var differing []string
	for _, v := range p.Drawn.JustInTime() {
		name := p.Nodes[v.ID].Name
		a, b := inside.strategy[name], outside.strategy[name]
		if a.Table == nil || b.Table == nil || a.Controller != nil || b.Controller != nil || p.Policies[v.ID] > 0 {
			return nil
		}
		if !slices.Equal(a.Table, b.Table) || len(a.Observes) != len(b.Observes) {
			differing = append(differing, name)
		}
	}
	for low, high := 0, len(differing); high-low > 1 && !p.done(); {
		middle, mixed := (low+high)/2, maps.Clone(inside.strategy)
		for _, name := range differing[:middle] {
			mixed[name] = outside.strategy[name]
		}
		found, err := p.add(mixed, work/2)
		if p.IsOverLimit(err) {
			return nil
		} else if err != nil {
			return err
		}
		if found.feasible() {
			low = middle
		} else {
			high = middle
		}
	}
	return nil
}

// search looks inside the hull, where the diagram is narrow enough. An observation that tells nothing may
// still serve to mix two actions there, so it works on the diagram with every arc.
func (p *program) search(w prices) error {
	weights := make([]float64, len(p.model.Criteria))
	for k, criterion := range p.model.Criteria {
		weights[k] = criterion.Weight
	}
	counted := slices.Clone(weights)
	for _, l := range p.inequalities {
		counted[l.criterion] = 1
	}
	m := p.model.Weighted(counted)
	b := p.Solving.Capped(p.left())
	problem, err := m.Given(p.OwnFindings(), b)
	if err == nil {
		problem, err = problem.Fixing(p.Options.Fixed, b)
	}
	var d *diagram.Diagram
	if err == nil {
		d, err = problem.WithEveryArc(b)
	}
	if d == nil {
		return err
	}
	scaled := func(criterion int, by float64) (tables []*factor.Table) {
		for _, u := range problem.UtilitiesOf(m.Criteria[criterion].Name) {
			tables = append(tables, factor.Map(u, func(value float64) float64 { return by * value }))
		}
		return tables
	}
	part := &method.Part{Record: record.New(d), Diagram: d, Random: rand.New(rand.NewPCG(p.Options.Seed, 1))}
	task := conflict.Constrained{Prices: w, Ended: func() bool { return p.Context.Err() != nil }}
	task.Sums = make([][]*factor.Table, 1, 1+len(p.inequalities))
	for k, weight := range weights {
		if weight != 0 {
			task.Sums[0] = append(task.Sums[0], scaled(k, weight)...)
		}
	}
	for _, l := range p.inequalities {
		// With half the rounding, what meets a limit here meets it when it is valued again.
		task.Sums = append(task.Sums, append(scaled(l.criterion, l.sign), factor.Constant(l.rounding/2-l.sign*l.amount)))
	}
	r, from := part.Record, nearest(p.points)
	if r.Bound = p.bound; p.best != nil {
		if from = p.best; !p.best.simulated() {
			r.Value = p.best.objective.Value
		}
	}
	if _, start, err := problem.Playing(from.strategy, b); err == nil {
		part.Start = problem.Unconstrained(start)
	}
	r.Changed = func() { p.report(record.Claim{Value: r.Value, Bound: r.Bound}) }
	task.Run(part, b)
	if r.Strategy != nil {
		if _, err = p.add(problem.Named(r.Strategy), p.closingWork()); err != nil {
			return err
		}
	}
	if p.bound = r.Bound; r.Proven() && p.best != nil && !p.best.simulated() && p.best.objective.Value >= r.Value-1e-9*math.Abs(r.Value)-1e-12*r.Unit {
		// The two values are one, computed in different orders.
		p.bound = p.best.objective.Value
	}
	return nil
}
