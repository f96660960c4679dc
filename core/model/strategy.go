package model

// Strategy has one policy for each decision, by the decision's name.
// The own name of a repeating decision has the policy of every step that has none of its own.
type Strategy map[string]Policy

// Variable is a node as a policy observes it.
type Variable struct {
	Name   string
	States []string
	// Previous marks a node of the step before, in a policy under a repeating decision's own name.
	Previous bool
}

// Policy picks an action from what is observed, by a table, a rule or a controller.
type Policy struct {
	// Actions are the decision's states.
	Actions []string
	// Observes lists what Table is indexed by, first slowest.
	Observes []Variable
	// Table has an index into Actions for each combination of observed states.
	Table []int32
	// SameAs, if set, names a decision with the same Table, which alone holds it in JSON.
	SameAs string
	// Rule stands in for Observes and Table where a table would be too large.
	Rule *Rule
	// Controller, if set, finds a node from the history. Table then has the rows of each node in turn.
	Controller *Controller
}

// Rule adds up its scores, in order, and takes the action with the most
// points. Ties go to the first action.
type Rule struct {
	Scores []Score
	// Quota, if set, ties the choice to those of simultaneous decisions.
	Quota *Quota
}

// Score gives each action points, from a few observations.
type Score struct {
	Observes []Variable
	// Points has a row for each combination of observed states, and in it a
	// number for each action. Negative infinity forbids the action.
	Points []float64
	// Later may stand under a repeating decision's own name. It has the points of each step from 1, and leaves Points to step 0.
	Later [][]float64
}
