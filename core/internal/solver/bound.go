package solver

import (
	"cmp"
	"context"
	"math"

	"limid/core/internal/budget"
	"limid/core/internal/diagram"
	"limid/core/internal/method/bound"
	"limid/core/internal/plan"
	"limid/core/internal/record"
	"limid/core/internal/schedule"
	"limid/core/query"
)

// Bound finds a value that no strategy exceeds.
func Bound(ctx context.Context, m *plan.Model, o query.Options) (*query.Ceiling, error) {
	c, err := Open(ctx, m, o, boundMethods...)
	if err != nil {
		return nil, err
	}
	if report := o.OnProgress; report != nil {
		c.Options.OnProgress = func(p query.Progress) {
			report(query.Progress{ExpectedUtility: math.NaN(), UpperBound: p.UpperBound, Elapsed: p.Elapsed})
		}
	}
	if m.Groups == nil {
		return c.bound(ctx)
	}
	s, err := c.solveFleet(ctx, schedule.Ceiling, wish{valueOnly: true}, func() (*query.Solution, error) {
		found, err := c.bound(ctx)
		if err != nil {
			return nil, err
		}
		s := &query.Solution{UpperBound: found.UpperBound, StoppedBy: found.StoppedBy, Recall: found.Recall, Findings: found.Findings, Stats: found.Stats}
		if s.ExpectedUtility = math.Inf(-1); found.Exact {
			s.ExpectedUtility, s.Status = s.UpperBound, query.Optimal
		}
		return s, nil
	})
	if err != nil {
		return nil, err
	}
	return CeilingOf(s), nil
}

func (c *Call) bound(ctx context.Context) (*query.Ceiling, error) {
	s, done, err := c.solveProcess(ctx)
	if err != nil {
		return nil, err
	} else if done {
		return CeilingOf(s), nil
	}
	known := math.Inf(1)
	if s != nil {
		known = s.UpperBound
	}
	p, err := c.Fixing(c.Options.Fixed, c.Budget)
	if err != nil {
		return nil, err
	}
	in, err := p.Input(true, c.Budget)
	if err != nil {
		return nil, err
	}
	job := c.job()
	job.Goal = schedule.Ceiling
	var result schedule.Result
	if c.Options.Method == query.Auto {
		result, err = schedule.Run(in, job, c.Budget)
	} else {
		result, err = schedule.RunBounder(in, c.planBound, job, c.Budget)
	}
	if err != nil {
		return nil, c.explain(err)
	}
	stop := cmp.Or(query.Stop(result.Stop), query.ByConvergence)
	if result.Proven {
		stop = query.ByProof
	}
	return &query.Ceiling{UpperBound: min(result.Bound, known), Exact: result.Proven, StoppedBy: stop, Recall: c.AppliedRecall(), Findings: c.Findings, Stats: c.stats(result)}, nil
}

// CeilingOf is what a solution says of the bound.
func CeilingOf(s *query.Solution) *query.Ceiling {
	return &query.Ceiling{UpperBound: s.UpperBound, Exact: s.Status == query.Optimal, StoppedBy: s.StoppedBy, Recall: s.Recall, Findings: s.Findings, Stats: s.Stats}
}

func (c *Call) planBound(d *diagram.Diagram, r *record.Record, b *budget.Budget) bound.Planned {
	switch c.Options.Method {
	case query.WMB:
		return bound.MiniBuckets(d, c.Options.IBound, r, b)
	case query.GDD:
		return bound.Dual(d, c.Options.IBound, r, b)
	default:
		return bound.Additive(d, r)
	}
}
