// Package subsolve runs several solves of one problem, or of variants of it, within one set of limits.
package subsolve

import (
	"context"
	"time"

	"limid/core/internal/budget"
	"limid/core/internal/plan"
	"limid/core/internal/solver"
	"limid/core/query"
)

// A Series is a call whose steps are calls of their own.
type Series struct {
	*solver.Call
	// Context ends the steps, and Solving is the part of the call's budget that they spend.
	Context context.Context
	Solving *budget.Budget
}

// A Solver is solver.Optimize, solver.Find or solver.Worth, or the like.
type Solver func(context.Context, *plan.Model, query.Options) (*query.Solution, error)

// WithEffort gives options that have no limit the work of some plain solves, for all the steps together.
func WithEffort(o query.Options, solves int64) query.Options {
	if o.TimeLimit == 0 && o.WorkLimit == 0 && o.Method != query.Exact {
		o.WorkLimit = solves * query.DefaultWork
	}
	return o
}

// Within has the options of a step with a share of what is left of the limits. It reports no progress.
func (s *Series) Within(share float64) query.Options {
	o := s.Options
	o.Began, o.Values, o.OnProgress = time.Time{}, nil, nil
	if o.TimeLimit > 0 {
		o.TimeLimit = max(1, time.Duration(share*float64(o.TimeLimit-s.Budget.Elapsed())))
	}
	if o.WorkLimit > 0 {
		o.WorkLimit = max(1, int64(share*float64(o.WorkLimit-s.Budget.Spent())))
	}
	return o
}

// Solve is one step.
func (s *Series) Solve(by Solver, m *plan.Model, o query.Options) (*query.Solution, error) {
	solution, err := by(s.Context, m, o)
	if err == nil {
		s.Solving.Spend(solution.Stats.Work)
	}
	return solution, err
}

// Run takes a step that searches for nothing, such as the value of a strategy.
func (s *Series) Run(ctx context.Context, m *plan.Model, o query.Options, step func(*solver.Call) error) error {
	o.Method = query.Auto
	c, err := solver.Open(ctx, m, o, query.Auto)
	if err == nil {
		err = step(c)
		s.Solving.Spend(c.Budget.Total())
	}
	return err
}

// Insist is Run for a step without which there is no answer, so that neither the time nor a signal
// ends it. It has the given work, or the default for no limit, and always enough to value a strategy of a small model exactly.
func (s *Series) Insist(m *plan.Model, work int64, seed uint64, step func(*solver.Call) error) error {
	const leastWork = 2e7
	o := s.Within(1)
	o.Start, o.Seed, o.TimeLimit, o.WorkLimit = nil, o.Seed^seed, 0, max(work, leastWork)
	if s.Budget.Stopped() != "" {
		o.WorkLimit = leastWork
	} else if work >= budget.Unlimited/1000 {
		o.WorkLimit = 0
	}
	return s.Run(context.WithoutCancel(s.Context), m, o, step)
}
