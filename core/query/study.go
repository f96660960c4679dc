package query

import "limid/core/model"

// Information is what one more observation adds to the optimum.
type Information struct {
	// Value is the difference between the best strategies found with it and without it.
	Value float64
	// Lower and Upper enclose the difference between the optima. They allow a simulated value three standard errors.
	Lower, Upper float64
	// Exact is set where the difference is proven, and all three are the same.
	Exact bool
	// StandardError is that of Value, and 0 where nothing is simulated.
	StandardError float64
	// StoppedBy is empty within Observations, which have their own.
	StoppedBy Stop
}

// ObservationOptions steer RankObservations. The limits cover all its solves together.
type ObservationOptions struct {
	Options
	// Nodes are those to try: by default all that the decision could still observe.
	Nodes []string
}

// Observations are what a decision could still observe, best first.
type Observations struct {
	Ranked []Observation
	// Complete is false where a limit or the context ended it before the last node.
	Complete  bool
	StoppedBy Stop
}

// An Observation is a node with its value of information.
type Observation struct {
	Node string
	Information
}

// A Parameter is one of a model's named parameters, or else one probability or one utility.
type Parameter struct {
	// Name is that of a named parameter, which varies wherever it stands. The next three are then empty.
	Name string
	Node string
	// Given has the state of each of the node's parents.
	Given map[string]string
	// State is the one whose probability varies. A utility has none.
	State string
	// Range is what it varies over. Nil leaves that to the function.
	Range *Range
}

// A Range has both its ends.
type Range struct{ From, To float64 }

// SensitivityOptions steer Sensitivity. The limits cover all its solves together.
type SensitivityOptions struct {
	Options
	// Points is how many evenly spaced values are solved for: 11 by default.
	Points int
}

// A Point is the best strategy's value at one value of a parameter.
type Point struct {
	Value float64
	Evaluation
	UpperBound float64
}

// A Curve follows the optimum as one parameter varies.
type Curve struct {
	// Parameter has its Range filled in, and Value is what the model has.
	Parameter
	Value float64
	// Points rise by Value, and include the changes.
	Points []Point
	// Changes rise by Value. Strategies has the best strategy before the first, and after each.
	Changes    []Change
	Strategies []model.Strategy
	// Exact is set where no change is missing: every solve is proven, and each strategy's value is linear in the parameter.
	Exact bool
	// Complete is false where a limit or the context ended it before the end of the range.
	Complete  bool
	StoppedBy Stop
}

// A Change is where another strategy becomes the best.
type Change struct {
	Point
	// Decisions are those whose policies differ, in the model's order.
	Decisions []string
}

// MaxPoints is the most evenly spaced values of one Curve.
const MaxPoints = 10_000

// TornadoOptions steer Tornado. The limits cover all its solves together.
type TornadoOptions struct {
	Options
	// Parameters are by default the named ones, or with none the entries of every node. An entry that leaves out a parent or the
	// state stands for all that match, but for certainties and utilities of zero.
	Parameters []Parameter
	// Spread sets the range of a parameter that has none: 0.2 by default. A utility moves by that
	// share of itself either way, and a probability by that share of its distance to 0 or 1, whichever is nearer.
	// A named parameter moves as a utility does, or by that share of the way to where the model stops being valid.
	// One with a distribution takes the middle 95% of that instead.
	Spread float64
	// RankBy is what a Swing spans: ByValue by default.
	RankBy Measure
}

// A Measure is what a tornado follows.
type Measure string

// The measures.
const (
	ByValue Measure = "value"
	ByLead  Measure = "lead"
)

// A Ranking orders parameters by how far each moves the optimum.
type Ranking struct {
	// Evaluation is that of the model as it stands.
	Evaluation
	// Lead is the least that the best strategy loses by another action in one row. It is NaN unless ranking ByLead.
	Lead float64
	// Bars fall by Swing.
	Bars []Bar
	// Exact is set where every solve is proven.
	Exact bool
	// Complete is false where a limit or the context ended it before the last parameter.
	Complete bool
}

// A Bar is the optimum at both ends of one parameter's range.
type Bar struct {
	// Parameter is spelt out in full, and Value is what the model has.
	Parameter
	Value     float64
	Low, High End
	// Swing spans the optimum, or the lead, at both ends and in the model as it stands.
	Swing float64
}

// An End of a Bar says whether another strategy beats the model's own there.
type End struct {
	Point
	// Lead is that of the model's own strategy there. Where another beats it, it is below 0 by that much.
	Lead            float64
	StrategyChanges bool
}

// MaxParameters is the most that one Tornado varies.
const MaxParameters = 500
