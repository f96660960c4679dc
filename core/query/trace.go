package query

import "limid/core/model"

// TraceOptions steer Trace.
type TraceOptions struct {
	Options
	// Nodes are the own names of some that repeat: all by default.
	Nodes []string
	// Strategy is the one to follow: by default the best that a solve finds.
	Strategy model.Strategy
	// Steps is how many of the first steps to give: all by default. An endless model needs it.
	Steps int
}

// A Course is what happens under a strategy, step by step. Its numbers are exact.
type Course struct {
	// Nodes has, by own name and state, the probability at each step.
	Nodes map[string][][]float64
	// Criteria and ExpectedUtility have what each step adds, discounted. A utility that does not
	// repeat counts at the first step, or at the last if it follows a node that does.
	Criteria        map[string][]float64
	ExpectedUtility []float64
	Strategy        model.Strategy
	// StoppedBy is that of the solve, or a proof where the strategy was given.
	StoppedBy Stop
}
