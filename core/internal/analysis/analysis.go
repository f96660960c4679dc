// Package analysis explains a strategy: how risky it is, what happens under
// it, and what each other action would be worth.
//
// Each part is exact where that fits the budget. Marginals and action values
// are read from one junction tree, and the distribution of utility comes from
// one elimination. What is left is counted in simulated runs.
package analysis

import (
	"cmp"

	"limid/core/internal/budget"
	"limid/core/internal/diagram"
	"limid/core/internal/expect"
	"limid/core/internal/factor"
	"limid/core/internal/plan"
	"limid/core/internal/sample"
)

// Precision says how a part of a Report was found.
type Precision string

// The precisions.
const (
	Exact   Precision = "exact"
	Binned  Precision = "binned"
	Sampled Precision = "sampled"
)

// A Job is a strategy to explain, as Problem.Playing gives it.
type Job struct {
	Problem  *plan.Problem
	Diagram  *diagram.Diagram
	Strategy diagram.Strategy
	// Alpha is the share of the worst outcomes that make up the value at risk.
	Alpha float64
	// Rows is the most to list for one decision, or 0 for a default.
	Rows int
	Seed uint64
	// Known, if set, is the strategy's value. Only an exact one replaces it.
	Known *sample.Estimate
	// Effort, if set, stands in for the work that is left at each step.
	Effort int64
}

// A Report is all that is found out about a strategy.
type Report struct {
	Value sample.Estimate
	Risk  Risk
	// Marginals run parallel to the diagram's nodes.
	Marginals [][]sample.Estimate
	// Policies are in a temporal order.
	Policies []Policy
	// Beliefs is the precision of Marginals and Policies.
	Beliefs Precision
	// Runs is the number of simulated runs behind what is sampled.
	Runs int
	// Stop is what ended those runs.
	Stop budget.Reason
}

// An analyst is a Job under way.
type analyst struct {
	Job
	Report
	budget *budget.Budget
	valued bool
}

// Run does a job. The report is complete even if the budget stopped at once.
func Run(job Job, b *budget.Budget) Report {
	a := &analyst{Job: job, budget: b}
	if job.Known != nil {
		a.Value, a.valued = *job.Known, job.Known.StandardError == 0
	}
	if a.tabulate() {
		a.propagate()
		if a.Risk.Precision == "" {
			a.eliminate()
		}
	}
	if a.Beliefs == "" || a.Risk.Precision == "" {
		a.simulate()
	}
	return a.Report
}

// RiskOf is Run for just the distribution of utility.
func RiskOf(job Job, b *budget.Budget) Risk {
	a := &analyst{Job: job, Report: Report{Beliefs: Exact}, budget: b, valued: true}
	if a.tabulate() {
		a.eliminate()
	}
	if a.Risk.Precision == "" {
		a.simulate()
	}
	return a.Risk
}

// tabulate turns what policies it can into tables, and reports whether all are now.
func (a *analyst) tabulate() (allTables bool) {
	work, tabulating := a.afford(0.1)
	a.Strategy, allTables = sample.Tabulate(a.Diagram, a.Strategy, work, tabulating)
	return allTables
}

// overtime is the work that a step may do past a limit, to have an answer at all.
const overtime = 5_000_000

// afford gives a step a share of the work that is left, and the budget to spend it from.
func (a *analyst) afford(share float64) (float64, *budget.Budget) {
	work := share * float64(cmp.Or(a.Effort, a.budget.Left()))
	if work <= overtime || a.budget.Stopped() != "" {
		return overtime, a.budget.Unstoppable()
	}
	return work, a.budget.Share(share)
}

// planning is about the work of laying out an exact step, which cannot be stopped.
func (a *analyst) planning() float64 {
	return 20_000 * float64(len(a.Diagram.Nodes)+len(a.Diagram.Utilities))
}

// eliminate finds the distribution of utility, in ever fewer bins until that fits, or else just its mean.
func (a *analyst) eliminate() {
	work, b := a.afford(0.5)
	if a.planning() > work || !a.Strategy.FitsDensely(b.Room()) {
		return
	}
	played := a.Diagram.Following(a.Strategy)
	if outcomes, binned, fits := distribution(played, work, b); fits {
		a.Risk = riskOf(outcomes, binned, a.Alpha, played)
		a.value(a.Risk.mean, true)
	} else if !a.valued {
		a.value(expect.Value(played, work, b))
	}
}

func (a *analyst) value(mean float64, exact bool) {
	if exact && !a.valued {
		a.Value, a.valued = sample.Estimate{Mean: mean}, true
	}
}

// uncertain lists the utilities that are no constant, and sums the others. Adding
// those last keeps a large constant from rounding the differences away.
func uncertain(d *diagram.Diagram) (utilities []*factor.Table, constant float64) {
	for _, u := range d.Utilities {
		if len(u.Scope) > 0 {
			utilities = append(utilities, u)
		} else {
			constant += u.Values[0]
		}
	}
	return utilities, constant
}
