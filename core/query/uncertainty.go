package query

import "limid/core/model"

// UncertaintyOptions steer Uncertainty. The limits cover all its solves together.
type UncertaintyOptions struct {
	Options
	// Draws is how often the parameters are drawn: 1,000 by default. A parameter in Values is not drawn.
	Draws int
	// Cost and Effect name two criteria, to ask for acceptability curves.
	Cost, Effect string
	// Prices are those of one unit of Effect: by default 21, from 0 to twice what the weights imply.
	Prices []float64
}

// The limits of Uncertainty.
const (
	// LeastDraws is the fewest that an estimate may rest on.
	LeastDraws = 30
	MaxDraws   = 100_000
	MaxPrices  = 1_000
)

// Prospects are what follows from the distributions of a model's parameters. Each Estimate is a mean over the draws.
type Prospects struct {
	// Strategy is the best found on average. It is chosen on other draws than those that value it.
	Strategy        model.Strategy
	ExpectedUtility Estimate
	// Details has the criteria of Strategy, and is nil for a model without any.
	Details *Details
	// ValueOfPerfectInformation is what learning all the parameters before the first decision would gain.
	ValueOfPerfectInformation Estimate
	// Lower and Upper enclose it but for the error of sampling. They differ from it where a solve is not proven.
	Lower, Upper float64
	// Parameters fall by their value.
	Parameters []ParameterValue
	// Strategies are Strategy, and then others that are best at some draw or price, by falling probability.
	Strategies []Contender
	// Acceptability rises by price.
	Acceptability []Acceptance
	// Draws is how many were used, and Solved at how many the model was solved. At the others the Strategies alone compete.
	Draws, Solved int
	// Complete is false where the limits or the context cut anything short.
	Complete bool
	// Exact is set where every draw is solved, and every solve proven.
	Exact     bool
	StoppedBy Stop
	// Withheld says why there are no estimates, where fewer than LeastDraws are solved. They are then NaN, and the lists empty.
	// Strategy and its means remain if there were enough Draws.
	Withheld string
}

// A ParameterValue is what learning one parameter alone would gain, with a choice among the Strategies.
type ParameterValue struct {
	Parameter string
	Estimate
}

// A Contender is a strategy with its mean over the draws, and the chance that no other is known to beat it.
type Contender struct {
	Strategy model.Strategy
	Evaluation
	Probability Estimate
}

// Acceptance compares the Strategies by price × effect − cost.
type Acceptance struct {
	Price float64
	// Probabilities has the chance that each is the best of them, and Best is the index of the best on average.
	Probabilities []float64
	Best          int
}
