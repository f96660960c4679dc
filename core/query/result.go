package query

import (
	"time"

	"limid/core/model"
)

// Status says whether a strategy is proven to be the best.
type Status string

// The statuses of a Solution.
const (
	Optimal  Status = "optimal"
	Feasible Status = "feasible"
)

// Stop is the reason that a call ended.
type Stop string

// The reasons to stop.
const (
	ByProof       Stop = "proof"
	ByConvergence Stop = "converged"
	ByTime        Stop = "time"
	ByWork        Stop = "work"
	ByMemory      Stop = "memory"
	BySignal      Stop = "signal"
)

// Evaluation is the value of a strategy.
type Evaluation struct {
	ExpectedUtility float64
	// StandardError is 0 where the value is exact.
	StandardError float64
	// Details is nil where the model has no criteria, and the call no risk and no constraints.
	Details *Details
	// StoppedBy is set in the results of Evaluate, Analyze and Tornado. A Solution has its own.
	StoppedBy Stop
}

// Details are the further values of a strategy.
type Details struct {
	// Criteria has the expectation of each, unweighted.
	Criteria map[string]Estimate
	// Objective is what a Risk maximises. A solution's status, bound and gap then refer to it.
	Objective *Estimate
	// Constraints has the expectation or the probability that each of the call's limits.
	Constraints []Estimate
}

// Findings are the evidence that applied, of the model's and the call's, in the forms of Options.
type Findings struct {
	Evidence    map[string]string
	Likelihoods map[string]map[string]float64
}

// Solution is a strategy with its certificate.
type Solution struct {
	Status    Status
	StoppedBy Stop
	Evaluation
	// UpperBound is a value that no strategy exceeds.
	UpperBound float64
	Gap        float64
	Strategy   model.Strategy
	// Resources has what the strategy makes of each of the model's.
	Resources map[string]Usage
	Recall    model.Recall
	Findings
	Stats Stats
	Slice Slice
}

// Usage describes a resource under a strategy.
type Usage struct {
	// Price estimates what one more unit in every step would gain, and Used is the mean use in a step.
	Price, Used float64
}

// Ceiling is a value that no strategy exceeds.
type Ceiling struct {
	UpperBound float64
	// Exact is set where some strategy is proven to reach it.
	Exact     bool
	StoppedBy Stop
	Recall    model.Recall
	Findings
	Stats Stats
}

// Stats describe the work behind a result.
type Stats struct {
	Method Method
	// Width is the most variables in one table of the plan, less one.
	Width int
	// Submodels counts the clusters of the submodel tree.
	Submodels int
	// Updates and Messages count policy updates and junction-tree messages.
	Updates, Messages int64
	// Work is in the unit of Options.WorkLimit.
	Work int64
	// PeakMemory is the most bytes that the solver's tables held at once.
	PeakMemory int64
	Elapsed    time.Duration
}

// Progress is the best so far. ExpectedUtility is NaN where there is no strategy, as in Bound.
type Progress struct {
	ExpectedUtility float64
	UpperBound      float64
	Elapsed         time.Duration
	// StandardError is that of ExpectedUtility, where it is simulated.
	StandardError float64
	// Draws counts those that Uncertainty has solved. The two values are then means, the bound with the parameters known.
	Draws int
	// Points counts the strategies that Frontier has so far. It has no value and no bound.
	Points int
}

// MarginalsOptions steer Marginals.
type MarginalsOptions struct {
	Options
	// Nodes are those to answer for: by default all that have an answer.
	Nodes []string
	// Strategy, if set, is being played, and the evidence is what an onlooker sees.
	Strategy model.Strategy
}

// Moments describe a node whose states are numbers.
type Moments struct{ Mean, StandardDeviation float64 }

// Beliefs are what the evidence says of some nodes.
type Beliefs struct {
	// Marginals has the probability of each state, by the name of a node.
	Marginals map[string][]float64
	// Moments has those of the nodes whose states all read as numbers.
	Moments map[string]Moments
	// ProbabilityOfEvidence is given the actions that were taken. With likelihoods it is their expected product.
	ProbabilityOfEvidence float64
	Findings
}
