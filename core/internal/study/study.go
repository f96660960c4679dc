// Package study answers the questions that take many solves or one close look, all on one compiled model.
package study

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"limid/core/internal/factor"
	"limid/core/internal/goal"
	"limid/core/internal/plan"
	"limid/core/internal/record"
	"limid/core/internal/solver"
	"limid/core/internal/subsolve"
	"limid/core/model"
	"limid/core/query"
)

// A study is a call that solves a model, or variants of it, within one set of limits.
type study struct {
	subsolve.Series
	// finest is the size of the smallest utility but zero. Near a value of zero it sets what counts as rounding, which no penalty may.
	finest float64
	// lacksMemory is set where that, and no other limit, has cut a series short.
	lacksMemory bool
}

// resultBytes is the memory of one number of a result, which is held here, as text twice over, and by the host.
const resultBytes = 72

// forSeries gives many solves a default limit that they share.
func forSeries(o query.Options) query.Options { return subsolve.WithEffort(o, 4) }

// newPlainStudy is openStudy for a function that needs the plain expectation.
func newPlainStudy(ctx context.Context, m *plan.Model, o query.Options, function string) (*study, error) {
	if !goal.IsPlain(o) {
		return nil, solver.InvalidOption("", "%s takes neither constraints nor risk. Leave them out.", function)
	}
	return openStudy(ctx, m, o)
}

// openConstrained is openStudy for a function that takes constraints, but no risk. The limits are nil where there are none.
func openConstrained(ctx context.Context, m *plan.Model, o query.Options, function string) (s *study, limits *goal.Limits, err error) {
	if o.Risk != nil {
		return nil, nil, solver.InvalidOption("risk", "%s compares expectations, so it takes no risk. Leave that out (risk).", function)
	}
	if s, err = openStudy(ctx, m, o); err == nil && len(o.Constraints) > 0 {
		limits, err = goal.NewLimits(ctx, m, o)
	}
	return s, limits, err
}

func isInfeasible(err error) bool {
	failure, is := errors.AsType[*model.Error](err)
	return is && failure.Code == model.Infeasible
}

// spelt is a strategy in the form that a solve gives: with a policy for each step, unless that is large.
func (s *study) spelt(strategy model.Strategy) model.Strategy {
	const mostSteps = 1000
	if s.Written.Steps == 0 || s.Written.Steps > mostSteps {
		return strategy
	}
	return s.Folded(s.Unfolded(strategy))
}

// enter is Enter for a function that cannot do without every step written out.
func (s *study) enter(function string) error {
	if s.IsEndless() {
		return &model.Error{Code: model.InvalidModel, Path: "steps", Message: function + ` cannot take an endless model yet. Give "steps" a number (steps).`}
	}
	return s.Enter()
}

func openStudy(ctx context.Context, m *plan.Model, o query.Options) (*study, error) {
	plain := o
	plain.Constraints, plain.Risk = nil, nil
	c, err := solver.Open(ctx, m, plain, solver.SolveMethods...)
	if err == nil && !m.IsOpening() {
		err = c.Enter()
	}
	if err != nil {
		return nil, err
	}
	c.Options.Constraints, c.Options.Risk = o.Constraints, o.Risk
	s := &study{Series: subsolve.Series{Call: c, Context: ctx, Solving: c.Budget}, finest: c.Drawn.Unit()}
	for _, u := range c.Drawn.Utilities {
		for _, value := range u.Values {
			if value != 0 {
				s.finest = min(s.finest, math.Abs(value))
			}
		}
	}
	return s, nil
}

// variant compiles the model with one node changed, and counts the work of that.
func (s *study) variant(node int, change func(*model.Node)) (*plan.Model, error) {
	source := *s.Checked.Model
	source.Nodes = slices.Clone(source.Nodes)
	change(&source.Nodes[node])
	s.Budget.Spend(plan.CompileWork(&source))
	return s.Variant(&source)
}

// solve gives one solve a share of what is left of the limits.
func (s *study) solve(by subsolve.Solver, m *plan.Model, share float64) (*query.Solution, error) {
	return s.solveFrom(s.Options.Start, by, m, share)
}

// solveFrom is solve with a strategy to start from. Only the model itself reports progress.
func (s *study) solveFrom(start model.Strategy, by subsolve.Solver, m *plan.Model, share float64) (*query.Solution, error) {
	if !goal.IsPlain(s.Options) {
		by = goal.Solve
	}
	o := s.Within(share)
	if o.Start = start; m == s.Model {
		o.OnProgress = s.Options.OnProgress
	}
	solution, err := s.Solve(by, m, o)
	if err == nil {
		s.Note(solution.StoppedBy)
	}
	return solution, err
}

func (s *study) evaluate(m *plan.Model, strategy model.Strategy, share float64) (value query.Evaluation, err error) {
	err = s.Run(s.Context, m, s.Within(share), func(c *solver.Call) error {
		value, err = c.Value(strategy)
		s.Note(c.Stop)
		return err
	})
	return value, err
}

// beats reports whether a is above b by more than rounding or sampling explains.
func (s *study) beats(a, b query.Evaluation) bool {
	margin := record.Doubt*math.Hypot(a.StandardError, b.StandardError) + s.rounding()
	return factor.Exceeds(a.ExpectedUtility, b.ExpectedUtility+margin)
}

// rounding is what counts as that near a value of zero.
func (s *study) rounding() float64 { return 1e-11 * s.finest }

// cancelled reports whether a step failed only because the context ended.
func (s *study) cancelled(err error) bool {
	cause := context.Cause(s.Context)
	return cause != nil && errors.Is(err, cause)
}

// left is the share of the limits that is not yet used.
func (s *study) left() float64 {
	if s.Budget.Stopped() != "" {
		return 0
	}
	left := 1.0
	if limit := s.Options.WorkLimit; limit > 0 {
		left -= float64(s.Budget.Spent()) / float64(limit)
	}
	if limit := s.Options.TimeLimit; limit > 0 {
		left = min(left, 1-float64(s.Budget.Elapsed())/float64(limit))
	}
	return left
}

// ending is why a series has ended.
func (s *study) ending(exact, complete bool) query.Stop {
	switch {
	case exact && complete:
		return query.ByProof
	case !complete && s.Context.Err() != nil:
		return query.BySignal
	case s.lacksMemory:
		return query.ByMemory
	case !complete:
		return s.Limit()
	}
	return cmp.Or(s.Stop, query.ByConvergence)
}

// exceeds is beats for exact values.
func (s *study) exceeds(a, b float64) bool {
	return a > b && s.beats(query.Evaluation{ExpectedUtility: a}, query.Evaluation{ExpectedUtility: b})
}
