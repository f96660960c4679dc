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
	// Groups names some sets of parameters, to ask what learning each set together is worth.
	Groups map[string][]string
	// Samples asks for the numbers of each draw.
	Samples bool
	// Parts, if set, has the Part of each Slice of the same call, in order. Their work is then not done again.
	Parts []Part
}

// A Part is what one Slice of Uncertainty has found. Only Uncertainty reads it.
type Part struct {
	Numbers    []float64
	Strategies []model.Strategy
}

// The limits of Uncertainty.
const (
	// LeastDraws is the fewest that an estimate may rest on.
	LeastDraws = 30
	MaxDraws   = 100_000
	MaxPrices  = 1_000
	MaxGroups  = 1_000
	// MaxListed is the most strategies of a model that Uncertainty and Frontier compare one by one.
	MaxListed = 64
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
	// Parameters fall by their value. A group stands among them under its name.
	Parameters []ParameterValue
	// Strategies are Strategy, and then the others by falling probability: all where there are at most MaxListed, or else some that are best at a draw or a price.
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
	// Samples is nil unless it was asked for.
	Samples *Samples
	// Part is all that is set where the call is a Slice.
	Part *Part
}

// Samples have a number for each draw.
type Samples struct {
	Parameters map[string][]float64
	// Criteria and ExpectedUtility are by strategy.
	Criteria        []map[string][]float64
	ExpectedUtility [][]float64
}

// An Interval holds the middle 95% of the draws.
type Interval [2]float64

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
	// Interval is that of the expected utility, and Intervals has that of each criterion.
	Interval  Interval
	Intervals map[string]Interval
}

// Acceptance compares the Strategies by price × effect − cost.
type Acceptance struct {
	Price float64
	// Probabilities has the chance that each is the best of them, and Best is the index of the best on average.
	Probabilities []float64
	Best          int
	// ValueOfPerfectInformation is what learning all the parameters would gain over that one, with a choice among the Strategies.
	ValueOfPerfectInformation Estimate
}
