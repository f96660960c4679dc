package query

import "limid/core/model"

// AnalysisOptions steer Analyze. The limits cover the search for a strategy too.
type AnalysisOptions struct {
	Options
	// Strategy is the one to analyse. If nil, it is the best that Solve finds.
	Strategy model.Strategy
	// Alpha is the share of the worst outcomes that ConditionalValueAtRisk averages: 0.05 by default.
	Alpha float64
	// MaxRows is the most rows to list for one decision: by default 4,096, or 256 if they are sampled.
	MaxRows int
}

// Precision says how a part of an Analysis was found.
type Precision string

// The precisions.
const (
	Precise Precision = "exact"
	// Binned merges neighbouring outcomes. The mean and the variance stay exact.
	Binned  Precision = "binned"
	Sampled Precision = "sampled"
)

// An Estimate is a number with its standard error, which is 0 where the number is exact.
type Estimate struct{ Value, Error float64 }

// Analysis says how risky a strategy is, what happens under it, and what each other action would be worth.
type Analysis struct {
	Evaluation
	Strategy model.Strategy
	// Solution is where Strategy comes from, or nil if it was given.
	Solution *Solution
	Findings

	// Distribution lists the total utilities that can occur, from the worst.
	Distribution []Outcome
	Variance     Estimate
	// ConditionalValueAtRisk is the mean of the worst Alpha of the outcomes. If
	// they are binned, its Error is the most by which it can be too high.
	ConditionalValueAtRisk Estimate
	Alpha                  float64
	// RiskPrecision is that of the three fields above.
	RiskPrecision Precision

	// Marginals has the probability of each state, by the name of a chance node or decision.
	Marginals map[string][]Estimate
	// Moments has those of the nodes whose states all read as numbers.
	Moments map[string]Moments
	// ActionValues has each decision that is still open and has a choice, by name.
	ActionValues map[string]ActionValues
	// BeliefPrecision is that of the three fields above.
	BeliefPrecision Precision

	// Runs is the number of simulated runs, and 0 where nothing is sampled.
	Runs int
}

// An Outcome is a total utility, or the mean of a bin of them.
type Outcome struct {
	Utility     float64
	Probability Estimate
}

// ActionValues values a decision's actions in each combination of some observations.
type ActionValues struct {
	// Observes has the decision's parents and all else that its policy reads. Where that
	// gives too many rows it has just what the policy reads, or else what sways it most.
	// The node of a controller comes first, with no name and its numbers as states.
	Observes []model.Variable
	// Grouped is set where Observes leaves out some of what the policy reads.
	Grouped bool
	// Rows has the first observation slowest.
	Rows []Row
}

// A Row is one combination of observations.
type Row struct {
	// Probability is that of reaching the row.
	Probability Estimate
	// Chosen is the index of the strategy's action, or -1 if the rows are grouped.
	Chosen  int
	Actions []ActionValue
}

// An ActionValue is what taking an action in one row is worth, if the rest of the strategy stays.
type ActionValue struct {
	// Allowed is false where the action is forbidden anywhere in the row.
	Allowed bool
	// Share is the probability that the strategy takes the action, given the row.
	Share float64
	// ExpectedUtility is the total given the row, and Gain its lead over the strategy's own. They
	// are NaN where the action is not allowed, or the row is never reached or too seldom sampled.
	ExpectedUtility, Gain Estimate
}
