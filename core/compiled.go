package core

import (
	"context"

	"limid/core/internal/budget"
	"limid/core/internal/plan"
	"limid/core/internal/solver"
	"limid/core/internal/study"
	"limid/core/model"
)

// A Compiled model has been checked, and keeps its plans from one question to the next. Its answers
// do not depend on what was asked before. It serves one call at a time, so goroutines must not share it.
type Compiled struct{ plan *plan.Model }

// Compile checks a model, which must not change while the result is in use.
func Compile(m *model.Model) (*Compiled, error) {
	compiled, err := plan.Compile(m)
	if err != nil {
		return nil, err
	}
	return &Compiled{compiled}, nil
}

// Model is the one that was compiled, unrolled: results speak of its nodes. One that is endless, or too large to write out, stays as it was written.
func (c *Compiled) Model() *model.Model {
	if whole, err := c.plan.Whole(budget.Unmetered()); err == nil {
		return whole.Model
	}
	return c.plan.Source
}

// Written is the model as it was given.
func (c *Compiled) Written() *model.Model { return c.plan.Source }

// Check proves that no formula fails in a case that can occur. Every other call finds that out on its way.
func (c *Compiled) Check() error { return c.plan.CheckRows() }

// Sight lists the nodes that a decision observes, under the model's rule of recall.
func (c *Compiled) Sight(decision string) ([]string, error) { return c.plan.Sight(decision) }

// Solve finds a strategy, its expected utility and a bound on every other strategy's.
func (c *Compiled) Solve(ctx context.Context, o Options) (*Solution, error) {
	return solve(ctx, c.plan, o)
}

// Bound finds a value that no strategy exceeds.
func (c *Compiled) Bound(ctx context.Context, o Options) (*Ceiling, error) {
	return bound(ctx, c.plan, o)
}

// Evaluate finds the expected utility of a strategy: exactly where that fits, and otherwise by simulation.
func (c *Compiled) Evaluate(ctx context.Context, s model.Strategy, o Options) (*Evaluation, error) {
	return evaluate(ctx, c.plan, s, o)
}

// Merge makes one solution of those of several searches, and gives the index of the one whose strategy it has.
// Only a solution with a simulated value needs its Strategy: if that wins, it is valued again under the options.
func (c *Compiled) Merge(ctx context.Context, solutions []*Solution, o Options) (*Solution, int, error) {
	return solver.Merge(ctx, c.plan, solutions, o)
}

// Marginals finds what the evidence says of some nodes, with no solve.
func (c *Compiled) Marginals(ctx context.Context, o MarginalsOptions) (*Beliefs, error) {
	return study.Marginals(ctx, c.plan, o)
}

// Analyze explains a strategy: exactly where that fits, and otherwise in bins or by simulation.
func (c *Compiled) Analyze(ctx context.Context, o AnalysisOptions) (*Analysis, error) {
	return study.Analyze(ctx, c.plan, o)
}

// ValueOfInformation finds the gain when a decision also has a node as a parent.
// Under full recall, the decisions after it then remember that node too.
func (c *Compiled) ValueOfInformation(ctx context.Context, node, decision string, o Options) (*Information, error) {
	return study.ValueOfInformation(ctx, c.plan, "node", []string{node}, decision, o)
}

// ValueOfInformationOnAll is ValueOfInformation for a set of nodes that are learnt together.
func (c *Compiled) ValueOfInformationOnAll(ctx context.Context, nodes []string, decision string, o Options) (*Information, error) {
	return study.ValueOfInformation(ctx, c.plan, "nodes", nodes, decision, o)
}

// Rollback writes the model as a decision tree, with the value of each branch under a strategy.
func (c *Compiled) Rollback(ctx context.Context, o RollbackOptions) (*DecisionTree, error) {
	return study.Rollback(ctx, c.plan, o)
}

// RankObservations finds the value of information of each node that a decision could still observe.
func (c *Compiled) RankObservations(ctx context.Context, decision string, o ObservationOptions) (*Observations, error) {
	return study.RankObservations(ctx, c.plan, decision, o)
}

// Uncertainty draws the parameters from their distributions. It finds the strategy that is best on average, and what learning them would gain.
func (c *Compiled) Uncertainty(ctx context.Context, o UncertaintyOptions) (*Prospects, error) {
	return study.Uncertainty(ctx, c.plan, o)
}

// Sensitivity varies one parameter, by default from 0 to 1. One that is in no probability needs a range.
func (c *Compiled) Sensitivity(ctx context.Context, p Parameter, o SensitivityOptions) (*Curve, error) {
	return study.Sensitivity(ctx, c.plan, p, o)
}

// Tornado solves at both ends of the range of each of many parameters, one at a time.
func (c *Compiled) Tornado(ctx context.Context, o TornadoOptions) (*Ranking, error) {
	return study.Tornado(ctx, c.plan, o)
}

// Frontier finds the strategies that are best at some price of an effect, with their cost-effectiveness ratios.
func (c *Compiled) Frontier(ctx context.Context, o FrontierOptions) (*Hull, error) {
	return study.Frontier(ctx, c.plan, o)
}

// Trace follows a strategy step by step: the probabilities of the repeating nodes, and what each step adds to the criteria.
func (c *Compiled) Trace(ctx context.Context, o TraceOptions) (*Course, error) {
	return study.Trace(ctx, c.plan, o)
}
