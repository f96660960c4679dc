// Package schedule decides which methods a diagram gets, in what order and with what share of the budget.
//
// A job passes exact messages as far as they fit. What is left falls into parts,
// and each part gets the methods of the table in table.go that suit it.
package schedule

import (
	"limid/core/internal/budget"
	"limid/core/internal/diagram"
	"limid/core/internal/graph"
	"limid/core/internal/method"
	"limid/core/internal/plan"
	"limid/core/internal/record"
	"limid/core/query"
)

// A Job is one call.
type Job struct {
	Goal Goal
	// Method is the one that the goal Climb runs.
	Method method.Method
	// ValueOnly spares the policies of exact messages. The result's strategy is then incomplete.
	ValueOnly bool
	// StrategyFirst gives most of the work to the methods that only find strategies.
	StrategyFirst bool
	// Start has policies for the local search to begin with.
	Start     diagram.Strategy
	Tolerance float64
	Seed      uint64
	Slice     query.Slice
	// MostNodes, if set, is the most that a controller may have.
	MostNodes int
	// Effort, if set, is the work of a job that has no limit. Only a proof by exact messages may take more.
	Effort int64
	// Progress, if set, is shown the totals after each change.
	Progress func(record.Claim)
}

// Sharing is the job with only a share of its Effort.
func (j Job) Sharing(share float64) Job {
	j.Effort = int64(share * float64(j.Effort))
	return j
}

// A Result is the best that a Job found. Its claim is not yet settled.
type Result struct {
	record.Claim
	Strategy diagram.Strategy
	// Stop is empty where every method came to its own end.
	Stop budget.Reason
	// Sliced is the job's Slice, with its bound.
	Sliced query.Slice

	Width, Submodels  int
	Updates, Messages int64
}

// TooWide is the failure of a Job whose method cannot fit the memory.
type TooWide struct{ Bytes float64 }

func (TooWide) Error() string { return "the plan does not fit the memory" }

// A run is a Job under way.
type run struct {
	Job
	traits
	Result
	table  []row
	budget *budget.Budget
	// recalls and sight are as in a method.Part.
	recalls bool
	sight   *graph.Sight
}

func newRun(job Job, table []row, b *budget.Budget) *run {
	return &run{Job: job, traits: goals[job.Goal], table: table, Result: Result{Strategy: diagram.Strategy{}}, budget: b}
}

// Run does a job. A result is complete even if the budget stopped at once, but
// for a signal before any strategy had a value: then Value is minus infinity.
func Run(in *plan.Input, job Job, b *budget.Budget) (Result, error) {
	rows := table
	if job.Method != nil {
		rows = append(rows[:len(rows):len(rows)], row{stage: anytime, method: job.Method, shares: always, underSharing: true})
	}
	r := newRun(job, rows, b)
	r.recalls, r.sight = in.Recalls, in.Sight
	return r.solve(in)
}

func (r *run) solve(in *plan.Input) (Result, error) {
	if in.Recalls || in.Diagram.SharesPolicies() || !r.budget.Spend(0) {
		return r.finish(in.Diagram, r.searching())
	}
	messages := r.planMessages(in)
	if r.worthAnInterim(in.Diagram, messages) {
		return r.solveWithInterim(in, messages)
	}
	return r.finish(r.send(in.Diagram, messages), r.searching())
}

// searching is the budget for all but exact messages. What they and their plan have taken beyond their share comes off the Effort.
func (r *run) searching() *budget.Budget {
	if r.Effort == 0 {
		return r.budget
	}
	effort := float64(r.Effort)
	return r.budget.Capped(int64(min(effort, max((1+partialShare)*effort-float64(r.budget.Spent()), leastSearch*effort))))
}

// finish solves what exact messages have left.
func (r *run) finish(d *diagram.Diagram, b *budget.Budget) (Result, error) {
	if len(d.Nodes) == 0 {
		total := d.Ceiling()
		r.report(record.Claim{Value: total, Bound: total, Proven: true})
		return r.Result, nil
	}
	err := r.solveParts(d, b)
	return r.Result, err
}

func (r *run) report(claim record.Claim) {
	r.Claim = claim
	if r.Progress != nil {
		r.Progress(claim)
	}
}

func (r *run) closeEnough() bool { return r.IsWithin(r.Tolerance) }
