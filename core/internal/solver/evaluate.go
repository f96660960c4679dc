package solver

import (
	"cmp"
	"context"

	"limid/core/internal/budget"
	"limid/core/internal/diagram"
	"limid/core/internal/plan"
	"limid/core/internal/schedule"
	"limid/core/model"
	"limid/core/query"
)

// Evaluate finds the expected utility of a strategy: exactly where that fits, and otherwise by simulation.
func Evaluate(ctx context.Context, m *plan.Model, s model.Strategy, o query.Options) (*query.Evaluation, error) {
	c, err := Open(ctx, m, o, query.Auto)
	if err != nil {
		return nil, err
	}
	value, err := c.Evaluation(s)
	if err != nil {
		return nil, err
	}
	return &value, nil
}

// Evaluation is Value with its Breakdown.
func (c *Call) Evaluation(s model.Strategy) (query.Evaluation, error) {
	if value, done, err := c.evaluateProcess(s, true); done {
		return value, err
	}
	whole := c.Budget
	if c.Criteria != nil {
		c.Budget = whole.Share(1 / float64(1+len(c.Criteria)))
	}
	value, err := c.wholeValue(s)
	if c.Budget = whole; err == nil {
		value.Details, err = c.Breakdown(s)
	}
	value.StoppedBy = cmp.Or(c.Stop, query.ByProof)
	return value, err
}

// Value is Evaluate within a call.
func (c *Call) Value(s model.Strategy) (query.Evaluation, error) {
	if value, done, err := c.evaluateProcess(s, false); done {
		return value, err
	}
	return c.wholeValue(s)
}

func (c *Call) wholeValue(s model.Strategy) (query.Evaluation, error) {
	d, strategy, err := c.Playing(c.Completed(s), c.Budget)
	if err != nil {
		return query.Evaluation{}, err
	}
	value := c.estimate(d, strategy, c.job(), c.Budget)
	return query.Evaluation{ExpectedUtility: value.Value, StandardError: value.Error}, nil
}

// estimate notes what has limited a simulated value. Where all the runs were made, only larger tables would help.
func (c *Call) estimate(d *diagram.Diagram, strategy diagram.Strategy, job schedule.Job, b *budget.Budget) query.Estimate {
	before := b.Spent()
	value := schedule.Value(d, strategy, job, b)
	if value.StandardError > 0 {
		if c.Note(cmp.Or(query.Stop(b.Stopped()), query.ByMemory)); job.Effort > 0 && b.Spent()-before >= job.Effort {
			c.Note(query.ByWork)
		}
	}
	return query.Estimate{Value: value.Mean, Error: value.StandardError}
}
