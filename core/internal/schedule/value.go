package schedule

import (
	"cmp"
	"math"

	"limid/core/internal/budget"
	"limid/core/internal/diagram"
	"limid/core/internal/expect"
	"limid/core/internal/record"
	"limid/core/internal/sample"
)

// Value is a strategy's expected utility: exact where that fits the memory and
// the job's work, and otherwise from fresh runs, up to a million.
func Value(d *diagram.Diagram, strategy diagram.Strategy, job Job, b *budget.Budget) sample.Estimate {
	sampling := b
	if job.Effort > 0 {
		sampling = b.Capped(job.Effort)
	}
	return evaluate(d, strategy, job.Seed, max(job.exactWork(b), overtime), sampling, b)
}

// valueOf values a part's candidate.
func valueOf(c record.Candidate, plain *diagram.Diagram, seed uint64, exactWork float64, sampling, b *budget.Budget) sample.Estimate {
	// A diagram with fewer nodes may well have an exact value.
	const exactNodes, ampleRuns = 100, 1 << 14
	if !c.IsSteady || len(c.Diagram.Nodes) < exactNodes {
		return evaluate(cmp.Or(c.Diagram, plain), c.Strategy, seed, exactWork, sampling, b)
	}
	s := sample.NewUnaimed(expect.Averaged(c.Diagram, b), seed, sampling)
	s.Follow(c.Strategy)
	value := s.Estimate(ampleRuns)
	value.StandardError = max(value.StandardError, record.Rounding(value.Mean), math.SmallestNonzeroFloat64)
	return value
}

func evaluate(d *diagram.Diagram, strategy diagram.Strategy, seed uint64, exactWork float64, sampling, b *budget.Budget) sample.Estimate {
	if exactWork <= overtime {
		b = b.Unstoppable().Capped(int64(2*exactWork) + leastOvertime)
	}
	d, strategy = diagram.Unfold(d, strategy)
	strategy, allTables := sample.Tabulate(d, strategy, exactWork, b)
	if allTables && strategy.FitsDensely(b.Room()) {
		if value, exact := expect.Value(d.Following(strategy), exactWork, b); exact {
			return sample.Estimate{Mean: value}
		}
	}
	if sampling.Stopped() != "" || sampling.Left() < overtime {
		sampling = b.Unstoppable().Capped(int64(min(exactWork, overtime)))
	}
	return sample.Value(d, strategy, 1<<20, seed, sampling)
}
