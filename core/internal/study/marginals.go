package study

import (
	"context"
	"math"
	"slices"

	"limid/core/internal/analysis"
	"limid/core/internal/budget"
	"limid/core/internal/plan"
	"limid/core/internal/process"
	"limid/core/internal/solver"
	"limid/core/model"
	"limid/core/query"
)

// Marginals finds what the evidence says of some nodes, with no solve.
func Marginals(ctx context.Context, m *plan.Model, o query.MarginalsOptions) (*query.Beliefs, error) {
	c, err := solver.Open(ctx, m, o.Options, query.Auto)
	if err != nil {
		return nil, err
	}
	beliefs, err := findMarginals(c, m, o)
	if err != nil {
		return nil, err
	}
	beliefs.Moments = momentsOf(c.Checked, beliefs.Marginals, func(p float64) float64 { return p })
	return beliefs, nil
}

func findMarginals(c *solver.Call, m *plan.Model, o query.MarginalsOptions) (beliefs *query.Beliefs, err error) {
	for _, name := range o.Nodes {
		if n := c.Names().Node(name); n == nil {
			_, err = c.Find("nodes", name)
			return nil, err
		} else if n.Type == model.Utility {
			return nil, solver.InvalidOption("nodes", "%s is a utility, which has no states. Name its parents instead (nodes).", model.Label(name))
		}
	}
	strategy := c.Completed(o.Strategy)
	if !prefersProcess(c) {
		if whole, err := c.Whole(c.Budget); err == nil {
			return whole.Marginals(c.OwnFindings(), o.Nodes, strategy, c.Budget)
		} else if !m.IsOpening() {
			return nil, err
		}
	}
	request := plan.Request{Fixed: strategy, IsValued: true, IsOnlooker: strategy != nil, Traces: true, Nodes: o.Nodes}
	done, err := c.WithProcess(request, func(p *plan.Process) (err error) {
		beliefs, err = traceMarginals(p, strategy, o.Nodes, c.Budget)
		return err
	})
	if done {
		return beliefs, err
	}
	return c.Marginals(c.OwnFindings(), o.Nodes, strategy, c.Budget)
}

// prefersProcess reports whether the model's tables are so large, over all its steps, that a junction tree would be slow.
func prefersProcess(c *solver.Call) bool {
	const mostEntries = 1 << 24
	return c.IsEndless() || c.IsOpening() && (c.IsTree() || c.WholeSize().Entries > mostEntries)
}

func traceMarginals(p *plan.Process, strategy model.Strategy, nodes []string, b *budget.Budget) (*query.Beliefs, error) {
	follow, open := p.Playing, func(string) string { return "" }
	if strategy == nil {
		follow, open = p.Runs, p.OpenAncestor
	}
	for _, name := range nodes {
		if at, _ := p.Locate(name); !p.IsEndless() && at.Step == model.EveryStep {
			_, err := p.Find("nodes", name)
			return nil, err
		} else if decision := open(name); decision != "" {
			return nil, plan.StillOpen(name, decision)
		}
	}
	runs, err := follow(strategy)
	if err != nil {
		return nil, err
	}
	t, err := analysis.NewTrace(p, solver.ProblemOf(p, runs), b)
	if err != nil {
		return nil, err
	}
	if nodes == nil && !p.IsEndless() && t.StepsThatFit() < p.Written.Steps {
		return nil, process.ErrTooWide
	}
	marginals := t.Marginals(func(name string) bool {
		return slices.Contains(nodes, name) || nodes == nil && isReported(p, name) && open(name) == ""
	})
	return &query.Beliefs{Marginals: marginals, ProbabilityOfEvidence: math.Exp2(p.LogLikelihood * math.Log2E), Findings: p.Findings}, nil
}

// isReported leaves out the single steps of an endless model.
func isReported(p *plan.Process, name string) bool {
	at, _ := p.Locate(name)
	return !p.IsEndless() || at.Step == model.EveryStep || !p.Names().Node(name).Repeats
}
