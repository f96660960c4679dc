package schedule

import (
	"limid/core/internal/budget"
	"limid/core/internal/diagram"
	"limid/core/internal/method/bound"
	"limid/core/internal/plan"
	"limid/core/internal/record"
)

// A Bounder plans one named method of bounding.
type Bounder func(d *diagram.Diagram, r *record.Record, b *budget.Budget) bound.Planned

// RunBounder bounds a diagram by one method alone. The job's Effort comes on top of the method's first pass.
func RunBounder(in *plan.Input, bounder Bounder, job Job, b *budget.Budget) (Result, error) {
	r := record.New(in.Diagram)
	if job.Progress != nil {
		r.Changed = func() { job.Progress(r.Claim()) }
		r.Changed()
	}
	planned := bounder(in.Diagram, r, b)
	if planned.Bytes > b.Room() {
		return Result{}, TooWide{planned.Bytes}
	}
	if job.Effort > 0 {
		b = b.Capped(job.Effort + int64(2*planned.Work))
	}
	planned.Run(b)
	result := Result{Claim: r.Claim(), Width: r.Width, Stop: b.Stopped()}
	if !in.Recalls {
		result.Submodels = len(in.Tree())
	}
	if result.Stop == "" && r.Cramped {
		result.Stop = budget.Memory
	}
	return result, nil
}
