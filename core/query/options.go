// Package query declares the options and the results of package core, which has them under the same names.
package query

import (
	"time"

	"limid/core/model"
)

// Method names an algorithm. The zero value is Auto.
type Method string

// The methods of Solve, then those of Bound. Auto serves both.
const (
	Auto      Method = "auto"
	Exact     Method = "exact"
	Temporal  Method = "temporal"
	Greedy    Method = "greedy"
	Annealing Method = "annealing"
	Restarts  Method = "restarts"

	Additive Method = "additive"
	WMB      Method = "wmb"
	GDD      Method = "gdd"
)

// Options steer a call. The zero value of each field is its default.
type Options struct {
	Method Method
	// TimeLimit ends the call with the best so far.
	TimeLimit time.Duration
	// WorkLimit does the same without a clock. A unit is one to two nanoseconds in WebAssembly.
	WorkLimit int64
	// MemoryLimit caps the solver's tables, in bytes.
	MemoryLimit int64
	// Tolerance stops Solve once the gap is within this share of the bound.
	Tolerance float64
	Seed      uint64
	// Evidence is what has happened so far: a state by node name. It overrides
	// the model's own node by node, and model.Withdrawn takes a finding back.
	Evidence map[string]string
	// Likelihoods is evidence that leaves doubt: by node and state, how likely what was seen
	// is in that state. A state that is left out has 0, so 1 for each of some says that one of them holds.
	Likelihoods map[string]map[string]float64
	// Values overrides some of the model's parameters, by name.
	Values map[string]float64
	// Start is a strategy that the result is no worse than.
	Start model.Strategy
	// Fixed has policies for some decisions, which stay as they are.
	Fixed model.Strategy
	// Constraints are limits that the strategy must keep to.
	Constraints []Constraint
	// Risk, if set, is what to maximise in place of the expected utility.
	Risk *Risk

	// IBound is the most variables that a message of WMB or GDD may have: 10 and 5 by default.
	IBound int
	// AnnealingOdds and AnnealingCycles are x and y of SA(x, y): 6 and 3 by default.
	AnnealingOdds   float64
	AnnealingCycles int
	// Restarts is the number of climbs that the method of that name makes: 500 by default.
	Restarts int
	// MaxNodes is the most nodes of a controller. By default a strategy for an endless model stays under a megabyte.
	MaxNodes int

	// Slice says that this is one of several calls on the same problem, whose solutions go to Compiled.Merge.
	Slice Slice

	// Began is when the call began, if that was before now. The time limit counts from there.
	Began time.Time
	// OnProgress is called whenever the value or the bound improves.
	OnProgress func(Progress)
	// Yield is called every few milliseconds of work, so that a host with one
	// thread can handle its events and cancel the context.
	Yield func()
}

// A Slice is one call's share of a search for a proof.
type Slice struct {
	// Index counts from 0 to below Count.
	Index, Count int
	// In a Solution, Bound holds for this share of the strategies alone. Key is 0 where the search was
	// not shared, and otherwise the same only in calls that have cut it in the same way.
	Key   uint32
	Bound float64
}

const (
	// DefaultWork, about two seconds, goes to search and tightening where neither TimeLimit nor WorkLimit is set.
	DefaultWork = 1_500_000_000
	// DefaultMemory is safe in a browser tab.
	DefaultMemory = 512 << 20
)
