package study

import (
	"context"
	"errors"

	"limid/core/internal/budget"
	"limid/core/internal/diagram"
	"limid/core/internal/plan"
	"limid/core/internal/rollback"
	"limid/core/internal/sample"
	"limid/core/internal/solver"
	"limid/core/model"
	"limid/core/query"
	"limid/internal/lean"
)

// Rollback writes a model as a decision tree, with the value of each branch under a strategy.
func Rollback(ctx context.Context, m *plan.Model, o query.RollbackOptions) (*query.DecisionTree, error) {
	if o.Depth < 0 || o.Depth > model.MaxTreeDepth {
		return nil, solver.InvalidOption("depth", "depth must be from 1 to %d (depth).", model.MaxTreeDepth)
	}
	s, err := openStudy(ctx, m, o.Options)
	if err != nil {
		return nil, err
	}
	if !s.IsTree() || len(s.Findings.Evidence)+len(s.Findings.Likelihoods) > 0 {
		if err := s.enter("rollback"); err != nil {
			return nil, err
		} else if s.IsLoose() {
			return nil, s.TooManyShare("rollback")
		}
	}
	result := &query.DecisionTree{StoppedBy: query.ByProof}
	if o.Strategy == nil {
		solution, err := s.solve(solver.Optimize, s.Model, 0.6)
		if err != nil {
			return nil, err
		}
		o.Strategy, result.StoppedBy = solution.Strategy, s.ending(solution.Status == query.Optimal, true)
	}
	job := rollback.Job{Problem: s.Problem, Depth: o.Depth}
	if job.Diagram, job.Strategy, err = s.tables(s.Completed(o.Strategy)); err != nil {
		return nil, err
	}
	b := s.Budget
	if o.TimeLimit == 0 && o.WorkLimit == 0 {
		b = b.Capped(2 * query.DefaultWork)
	}
	failure := &model.Error{Code: model.TooLarge}
	switch result.Tree, result.Complete, err = rollback.Run(job, b); {
	case err == nil:
		return result, nil
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case errors.Is(err, rollback.ErrTooMany):
		failure.Path, failure.Message = "depth", lean.Sprintf("The tree has more than %d branches, which is the limit. Lower its depth (depth).", query.MaxRollback)
	case errors.Is(err, rollback.ErrTooWide):
		failure.Message = "The model is too wide to roll back: the joint states of its hidden nodes do not fit in memory. Raise memoryLimit, or use analyze."
	default:
		failure.Message = "The tree was not rolled back within the limits. Lower its depth, or raise timeLimit or workLimit."
	}
	return nil, failure
}

// tables checks a strategy, and gives the diagram that it is played on, with a table for each decision.
// A large tree stays sparse, and has no evidence to enter.
func (s *study) tables(strategy model.Strategy) (*diagram.Diagram, diagram.Strategy, error) {
	if s.IsEntered() {
		d, policies, err := s.Playing(strategy, s.Budget)
		if err != nil {
			return nil, nil, err
		}
		tables, fit := sample.Tabulate(d, policies, budget.Unlimited, s.Budget.Unstoppable())
		if !fit {
			err = &model.Error{Code: model.TooLarge, Message: "A rule of the strategy reads too much to be rolled back. Raise memoryLimit, or use analyze."}
		}
		return d, tables, err
	}
	if _, err := s.evaluate(s.Model, strategy, 0.5); err != nil {
		return nil, nil, err
	}
	tables := diagram.Strategy{}
	for _, decision := range s.Drawn.Decisions() {
		choices := &diagram.Choices{Scope: s.Drawn.Node(decision).Parents}
		choices.Actions = make([]int32, choices.Scope.Len())
		if policy, isGiven := strategy[s.Nodes[decision.ID].Name]; isGiven {
			for row := range choices.Actions {
				choices.Actions[row] = int32(policy.ActionAt(row))
			}
		}
		tables[decision] = diagram.Policy{Choices: choices}
	}
	return s.Drawn, tables, nil
}
