package solver

import (
	"context"
	"math"

	"limid/core/internal/plan"
	"limid/core/internal/record"
	"limid/core/query"
)

// Merge makes one solution of those that several searches found for the same model and evidence, and says whose strategy it has.
// The best of several simulated values is too hopeful, so that one is valued again, with the options' seed and limits.
func Merge(ctx context.Context, m *plan.Model, solutions []*query.Solution, o query.Options) (*query.Solution, int, error) {
	if len(solutions) == 0 {
		return nil, 0, InvalidOption("solutions", "There are no solutions to merge. Give at least one (solutions).")
	}
	claims, stats := make([]record.Claim, len(solutions)), query.Stats{}
	for i, s := range solutions {
		claims[i] = record.Claim{Value: s.ExpectedUtility, StandardError: s.StandardError, Bound: s.UpperBound, Proven: s.Status == query.Optimal}
		stats.Updates, stats.Messages = stats.Updates+s.Stats.Updates, stats.Messages+s.Stats.Messages
		stats.Work, stats.PeakMemory, stats.Elapsed = stats.Work+s.Stats.Work, stats.PeakMemory+s.Stats.PeakMemory, max(stats.Elapsed, s.Stats.Elapsed)
	}
	claim, best := record.Merge(claims...)
	claim.Bound = min(claim.Bound, boundOfSlices(solutions))
	merged := *solutions[best]
	merged.Slice = query.Slice{}
	stats.Method, stats.Width, stats.Submodels = merged.Stats.Method, merged.Stats.Width, merged.Stats.Submodels
	if claim.StandardError > 0 && len(solutions) > 1 {
		c, err := Open(ctx, m, o, SolveMethods...)
		if err != nil {
			return nil, 0, err
		}
		value, err := c.Value(merged.Strategy)
		if err != nil {
			return nil, 0, err
		}
		claim.Value, claim.StandardError = value.ExpectedUtility, value.StandardError
		stats.Work, stats.Elapsed = stats.Work+c.Budget.Total(), stats.Elapsed+c.Budget.Elapsed()
	}
	merged.Stats = stats
	Certify(&merged, claim)
	return &merged, best, nil
}

// boundOfSlices is infinite unless the solutions are all the slices of one search, in order.
func boundOfSlices(solutions []*query.Solution) float64 {
	bound := math.Inf(-1)
	for i, s := range solutions {
		if s.Slice.Key == 0 || s.Slice.Key != solutions[0].Slice.Key || s.Slice.Index != i || s.Slice.Count != len(solutions) {
			return math.Inf(1)
		}
		bound = max(bound, s.Slice.Bound)
	}
	return bound
}
