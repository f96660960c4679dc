package call

import (
	"context"
	"time"

	"limid/core"
	"limid/core/model"
	"limid/internal/lean"
)

// Solver returns the operations that compute.
func Solver() Ops {
	return Ops{
		"solve":    computing(solve),
		"bound":    computing(bound),
		"evaluate": computing(evaluate, "strategy"),
	}
}

func (o object) stats(s core.Stats, began time.Time) object {
	return o.open("stats").
		text("method", string(s.Method)).
		count("width", int64(s.Width)).
		count("submodels", int64(s.Submodels)).
		count("updates", s.Updates).
		count("messages", s.Messages).
		count("work", s.Work).
		count("peakMemory", s.PeakMemory).
		number("milliseconds", Milliseconds(time.Since(began))).
		end()
}

func (o object) evaluation(e core.Evaluation) object {
	return o.number("expectedUtility", e.ExpectedUtility).number("standardError", e.StandardError).details(e.Details)
}

// details adds the values, and where any is simulated their standard errors in the same form.
func (o object) details(d *core.Details) object {
	if d == nil {
		return o
	}
	simulated := false
	o = o.eachDetail(d, func(e core.Estimate) float64 {
		simulated = simulated || e.Error > 0
		return e.Value
	})
	if !simulated {
		return o
	}
	return o.open("standardErrors").eachDetail(d, func(e core.Estimate) float64 { return e.Error }).end()
}

func (o object) eachDetail(d *core.Details, part func(core.Estimate) float64) object {
	if d.Criteria != nil {
		o = o.open("criteria")
		for _, name := range lean.Keys(d.Criteria) {
			o = o.number(name, part(d.Criteria[name]))
		}
		o = o.end()
	}
	if d.Objective != nil {
		o = o.number("objective", part(*d.Objective))
	}
	if d.Constraints != nil {
		o = appendList(o.key("constraints"), d.Constraints, func(dst []byte, e core.Estimate) []byte { return model.AppendJSONNumber(dst, part(e)) })
	}
	return o
}

func (o object) resources(usage map[string]core.Usage) object {
	if usage == nil {
		return o
	}
	o = o.open("resources")
	for _, name := range lean.Keys(usage) {
		o = o.open(name).number("price", usage[name].Price).number("used", usage[name].Used).end()
	}
	return o.end()
}

func (o object) stoppedBy(stop core.Stop) object { return o.text("stoppedBy", string(stop)) }

// certificate adds what a solution proves, and how it was found.
func (o object) certificate(s *core.Solution, began time.Time) object {
	return o.text("status", string(s.Status)).stoppedBy(s.StoppedBy).
		number("upperBound", s.UpperBound).number("gap", s.Gap).text("recall", string(s.Recall)).stats(s.Stats, began)
}

func solve(ctx context.Context, j *job) (object, error) {
	s, err := j.Compiled.Solve(ctx, j.options)
	if err != nil {
		return nil, err
	}
	return j.solved(s), nil
}

func (j *job) solved(s *core.Solution) object {
	return make(object, 0, 768).
		text("status", string(s.Status)).
		stoppedBy(s.StoppedBy).
		evaluation(s.Evaluation).
		number("upperBound", s.UpperBound).
		number("gap", s.Gap).
		strategy(s.Strategy, j.model, j.FlatPolicies).
		resources(s.Resources).
		text("recall", string(s.Recall)).
		evidence(s.Findings).
		stats(s.Stats, j.Began)
}

func bound(ctx context.Context, j *job) (object, error) {
	c, err := j.Compiled.Bound(ctx, j.options)
	if err != nil {
		return nil, err
	}
	return object{}.
		number("upperBound", c.UpperBound).
		flag("exact", c.Exact).
		stoppedBy(c.StoppedBy).
		text("recall", string(c.Recall)).
		evidence(c.Findings).
		stats(c.Stats, j.Began), nil
}

func evaluate(ctx context.Context, j *job) (object, error) {
	strategy, err := j.strategy(j.Fields["strategy"])
	if err != nil {
		return nil, err
	}
	e, err := j.Compiled.Evaluate(ctx, strategy, j.options)
	if err != nil {
		return nil, err
	}
	return object{}.evaluation(*e).stoppedBy(e.StoppedBy), nil
}
