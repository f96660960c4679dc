// Package core solves influence diagrams and limited-memory influence diagrams.
//
// Each function here compiles its model and asks one question. To ask many, [Compile] it once.
//
// Every failure is a *model.Error, except that a context which ends before
// there is any result gives its own cause.
package core

import (
	"context"
	"time"

	"limid/core/model"
)

// Solve is [Compiled.Solve] for a model.
func Solve(ctx context.Context, m *model.Model, o Options) (*Solution, error) {
	return once(m, &o, func(c *Compiled) (*Solution, error) { return c.Solve(ctx, o) })
}

// Bound is [Compiled.Bound] for a model.
func Bound(ctx context.Context, m *model.Model, o Options) (*Ceiling, error) {
	return once(m, &o, func(c *Compiled) (*Ceiling, error) { return c.Bound(ctx, o) })
}

// Evaluate is [Compiled.Evaluate] for a model.
func Evaluate(ctx context.Context, m *model.Model, s model.Strategy, o Options) (*Evaluation, error) {
	return once(m, &o, func(c *Compiled) (*Evaluation, error) { return c.Evaluate(ctx, s, o) })
}

// Marginals is [Compiled.Marginals] for a model.
func Marginals(ctx context.Context, m *model.Model, o MarginalsOptions) (*Beliefs, error) {
	return once(m, &o.Options, func(c *Compiled) (*Beliefs, error) { return c.Marginals(ctx, o) })
}

// Analyze is [Compiled.Analyze] for a model.
func Analyze(ctx context.Context, m *model.Model, o AnalysisOptions) (*Analysis, error) {
	return once(m, &o.Options, func(c *Compiled) (*Analysis, error) { return c.Analyze(ctx, o) })
}

// ValueOfInformation is [Compiled.ValueOfInformation] for a model.
func ValueOfInformation(ctx context.Context, m *model.Model, node, decision string, o Options) (*Information, error) {
	return once(m, &o, func(c *Compiled) (*Information, error) { return c.ValueOfInformation(ctx, node, decision, o) })
}

// ValueOfInformationOnAll is [Compiled.ValueOfInformationOnAll] for a model.
func ValueOfInformationOnAll(ctx context.Context, m *model.Model, nodes []string, decision string, o Options) (*Information, error) {
	return once(m, &o, func(c *Compiled) (*Information, error) { return c.ValueOfInformationOnAll(ctx, nodes, decision, o) })
}

// RankObservations is [Compiled.RankObservations] for a model.
func RankObservations(ctx context.Context, m *model.Model, decision string, o ObservationOptions) (*Observations, error) {
	return once(m, &o.Options, func(c *Compiled) (*Observations, error) { return c.RankObservations(ctx, decision, o) })
}

// Uncertainty is [Compiled.Uncertainty] for a model.
func Uncertainty(ctx context.Context, m *model.Model, o UncertaintyOptions) (*Prospects, error) {
	return once(m, &o.Options, func(c *Compiled) (*Prospects, error) { return c.Uncertainty(ctx, o) })
}

// Sensitivity is [Compiled.Sensitivity] for a model.
func Sensitivity(ctx context.Context, m *model.Model, p Parameter, o SensitivityOptions) (*Curve, error) {
	return once(m, &o.Options, func(c *Compiled) (*Curve, error) { return c.Sensitivity(ctx, p, o) })
}

// Tornado is [Compiled.Tornado] for a model.
func Tornado(ctx context.Context, m *model.Model, o TornadoOptions) (*Ranking, error) {
	return once(m, &o.Options, func(c *Compiled) (*Ranking, error) { return c.Tornado(ctx, o) })
}

// Frontier is [Compiled.Frontier] for a model.
func Frontier(ctx context.Context, m *model.Model, o FrontierOptions) (*Hull, error) {
	return once(m, &o.Options, func(c *Compiled) (*Hull, error) { return c.Frontier(ctx, o) })
}

// Trace is [Compiled.Trace] for a model.
func Trace(ctx context.Context, m *model.Model, o TraceOptions) (*Course, error) {
	return once(m, &o.Options, func(c *Compiled) (*Course, error) { return c.Trace(ctx, o) })
}

// Rollback is [Compiled.Rollback] for a model.
func Rollback(ctx context.Context, m *model.Model, o RollbackOptions) (*DecisionTree, error) {
	return once(m, &o.Options, func(c *Compiled) (*DecisionTree, error) { return c.Rollback(ctx, o) })
}

// once counts compiling against the time limit.
func once[R any](m *model.Model, o *Options, ask func(*Compiled) (*R, error)) (*R, error) {
	if o.Began.IsZero() {
		o.Began = time.Now()
	}
	c, err := Compile(m)
	if err != nil {
		return nil, err
	}
	return ask(c)
}
