package solver

import (
	"limid/core/internal/diagram"
	"limid/core/internal/plan"
	"limid/core/model"
	"limid/core/query"
)

// Breakdown finds the expectation of each criterion under a strategy. It is nil for a model without any.
func (c *Call) Breakdown(s model.Strategy) (details *query.Details, err error) {
	if c.Criteria == nil {
		return nil, nil
	}
	s = c.Completed(s)
	done, err := c.WithProcess(plan.Request{Fixed: s, IsValued: true}, func(p *plan.Process) error {
		runs, err := p.Playing(s)
		if err == nil {
			details, err = c.breakdownIn(p, runs)
		}
		return err
	})
	if done {
		return details, err
	}
	d, strategy, err := c.Playing(s, c.Budget)
	if err != nil {
		return nil, err
	}
	details = &query.Details{Criteria: map[string]query.Estimate{}}
	for k, criterion := range c.Criteria {
		const effortShare = 0.25
		job, b := c.job().Sharing(effortShare/float64(len(c.Criteria))), c.Budget.Share(1/float64(len(c.Criteria)-k))
		details.Criteria[criterion.Name] = c.estimate(diagram.New(d.Nodes, c.UtilitiesOf(criterion.Name)), strategy, job, b)
	}
	return details, nil
}
