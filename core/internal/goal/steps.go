package goal

import (
	"cmp"

	"limid/core/internal/analysis"
	"limid/core/internal/budget"
	"limid/core/internal/plan"
	"limid/core/internal/solver"
	"limid/core/model"
	"limid/core/query"
)

// step has the options of one step with some work, within what is left of the time.
func (c *call) step(work int64) query.Options {
	o := c.Within(1)
	o.Start, o.Tolerance = nil, 0
	if o.TimeLimit > 0 {
		o.TimeLimit = max(1, o.TimeLimit-c.Options.TimeLimit/10)
	}
	if work < budget.Unlimited/1000 {
		o.WorkLimit = max(work, 1)
	}
	return o
}

// freshSeed gives runs that have chosen nothing.
const freshSeed = 1 << 62

func (c *call) closingWork() int64 { return min(c.Budget.Left()/2, query.DefaultWork) }

func (c *call) evaluate(m *plan.Model, s model.Strategy, work int64, seed uint64) (e query.Evaluation, err error) {
	err = c.Insist(m, work, seed, func(own *solver.Call) error {
		if err = own.Enter(); err == nil {
			e, err = own.Evaluation(s)
		}
		return err
	})
	return e, err
}

// distributionOf describes a strategy's total utility in the model itself.
func (c *call) distributionOf(s model.Strategy, work int64, seed uint64) (risk analysis.Risk, err error) {
	err = c.Insist(c.Model, min(work, query.DefaultWork), seed, func(own *solver.Call) error {
		if err := own.Enter(); err != nil {
			return err
		}
		job := analysis.Job{Problem: own.Problem, Alpha: cmp.Or(c.risk.CVaR, 1), Seed: own.Options.Seed}
		if job.Diagram, job.Strategy, err = own.Playing(own.Completed(s), own.Budget); err == nil {
			risk = analysis.RiskOf(job, own.Budget)
		}
		return err
	})
	return risk, err
}

// solve is one weighted sum, and counts towards the call's stats.
func (c *call) solve(m *plan.Model, o query.Options, wantsBound bool) (*query.Solution, error) {
	by := solver.Find
	if wantsBound {
		by = solver.Optimize
	}
	s, err := c.Solve(by, m, o)
	if err != nil {
		return nil, err
	}
	n := &c.counted
	n.Width, n.Submodels, n.PeakMemory = max(n.Width, s.Stats.Width), max(n.Submodels, s.Stats.Submodels), max(n.PeakMemory, s.Stats.PeakMemory)
	n.Updates, n.Messages = n.Updates+s.Stats.Updates, n.Messages+s.Stats.Messages
	if s.StoppedBy != query.ByProof {
		c.stop = s.StoppedBy
	}
	return s, nil
}

// ended reports whether no further step may begin.
func (c *call) ended() bool { return c.Solving.Stopped() != "" || c.Context.Err() != nil }
