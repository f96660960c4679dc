package query

import "limid/core/model"

// A Constraint limits the expectation of a Criterion, or the probability that AnyOf some events happens. It has one or both limits.
type Constraint struct {
	Criterion string
	// AnyOf has some states by node. A repeating node's own name means any step.
	AnyOf           map[string][]string
	AtLeast, AtMost *float64
}

// MaxConstraints is the most of one call.
const MaxConstraints = 16

// A Risk replaces the expected utility by another objective. It has one of the two.
type Risk struct {
	// Exponential is the risk tolerance R of the certain equivalent −R·log E[exp(−U/R)].
	Exponential float64
	// CVaR is the share of the worst outcomes whose mean counts.
	CVaR float64
}

// FrontierOptions steer Frontier. The limits cover all its solves together.
type FrontierOptions struct {
	Options
	// Cost and Effect name two criteria.
	Cost, Effect string
}

// A Hull has the strategies that are best at some price of the effect, cheapest first.
type Hull struct {
	Points []Vertex
	// Dominated has the other strategies that meet the constraints, cheapest first. It is nil where the model has more than MaxListed.
	Dominated []Dominated
	// Exact is set where it is proven that no strategy lies beyond them.
	Exact     bool
	StoppedBy Stop
}

// A Vertex is one strategy of a Hull.
type Vertex struct {
	Criteria map[string]Estimate
	// Ratio is the further cost over the further effect, beside the one before. It is NaN at first.
	Ratio    float64
	Strategy model.Strategy
}

// A Dominated strategy is best at no price.
type Dominated struct {
	Criteria map[string]Estimate
	By       Dominance
	Strategy model.Strategy
}

// Dominance says what does at least as well in both cost and effect.
type Dominance string

// One other strategy does, or only a mixture of two.
const (
	Strict   Dominance = "strict"
	Extended Dominance = "extended"
)
