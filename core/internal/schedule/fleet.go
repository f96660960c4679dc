package schedule

import (
	"math"
	"math/rand/v2"

	"limid/core/internal/budget"
	"limid/core/internal/method/price"
	"limid/core/internal/record"
)

// The shares of a fleet's work: for the prices and the strategy, and of what is left for the pairs of neighbours. The rest is for the value.
const pricingShare, pairingShare = 0.75, 0.75

// pastTheLimit is the budget for a first strategy. Except after a signal, it may take about what writing the nodes out did.
func pastTheLimit(f *price.Fleet, b *budget.Budget) *budget.Budget {
	if b.Stopped() == budget.Signal {
		return b.Unstoppable().Capped(overtime)
	}
	return b.Unstoppable().Capped(overtime + nodeWork*int64(len(f.Nodes)))
}

// RunFleet does a job by prices alone, and says what one more of each resource would gain. A result is complete even if the budget stopped at once.
func RunFleet(f *price.Fleet, job Job, b *budget.Budget) (result Result, prices map[string]float64) {
	if job.Effort > 0 {
		b = b.Capped(job.Effort)
	}
	r, random, wantsStrategy := record.New(f.Diagram), rand.New(rand.NewPCG(job.Seed, 0)), goals[job.Goal].wantsStrategy
	if job.Progress != nil {
		r.Changed = func() { job.Progress(r.Claim()) }
	}
	working := b.Share(pricingShare)
	prices = f.Solve(r, wantsStrategy, random.Uint64(), working)
	if r.Proven() {
		result.Strategy, result.Claim = r.Best()
		return result, prices
	}
	if result.Stop = working.Stopped(); !f.IsObserved && !r.Claim().IsWithin(job.Tolerance) {
		if working = b; wantsStrategy {
			working = b.Share(pairingShare)
		}
		if f.Tighten(r, working); result.Stop == "" {
			result.Stop = working.Stopped()
		}
	}
	if result.Stop == "" && r.Cramped {
		result.Stop = budget.Memory
	}
	if result.Claim = (record.Claim{Value: math.Inf(-1), Bound: r.Bound}); !wantsStrategy {
		return result, prices
	}
	if r.Candidate.Strategy == nil {
		r.Candidate.Strategy = f.Rough(pastTheLimit(f, b))
	}
	if r.Candidate.Strategy == nil {
		r.Candidate.Strategy = f.Cheapest()
	}
	// More runs than this would only shrink an error that is already far below the gap.
	const mostWork = 600_000_000
	valuing := b.Capped(max(mostWork, b.Left()/4))
	value := valueOf(r.Candidate, f.Played, random.Uint64(), max(float64(valuing.Left())/2, overtime), valuing, b)
	result.Strategy, result.Value, result.StandardError = r.Candidate.Strategy, value.Mean, value.StandardError
	return result, prices
}
