package query

import "limid/core/model"

// MaxRollback is the most branches of a tree that Rollback gives.
const MaxRollback = 200_000

// RollbackOptions steer Rollback.
type RollbackOptions struct {
	Options
	// Strategy is the one whose actions are chosen. By default the model is solved.
	Strategy model.Strategy
	// Depth is the most forks on one path. By default the tree is whole, or where that is past MaxRollback, cut to about a thousand branches.
	Depth int
}

// A DecisionTree is a model rolled back under a strategy.
type DecisionTree struct {
	// Tree has a Value on every branch. Its payoffs are weighted sums of the criteria.
	Tree *model.Branch
	// Complete says that no branch is Cut.
	Complete bool
	// StoppedBy is ByProof unless a strategy was sought, and not proven to be the best.
	StoppedBy Stop
}
