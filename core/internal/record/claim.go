package record

import (
	"math"

	"limid/core/internal/diagram"
)

// Doubt is how many standard errors a simulated value may be off by.
const Doubt = 3

// A Claim is what is said of a strategy: its value, and a bound on every strategy's.
// The rules here are the only ones by which claims are summed, merged and made public.
type Claim struct {
	// Value is minus infinity where there is no strategy, and StandardError is positive where it is simulated.
	Value, StandardError float64
	Bound                float64
	Proven               bool
}

// Best is the better of the record's two strategies.
func (r *Record) Best() (diagram.Strategy, Claim) {
	if r.Proven() {
		return r.Strategy, Claim{Value: r.Value, Bound: r.Value, Proven: true}
	}
	if c := r.Candidate; c.Value-Doubt*c.StandardError > r.Value {
		return c.Strategy, Claim{Value: c.Value, StandardError: c.StandardError, Bound: r.Bound}
	}
	return r.Strategy, Claim{Value: r.Value, Bound: r.Bound}
}

// Claim is that of Best.
func (r *Record) Claim() Claim {
	_, claim := r.Best()
	return claim
}

// Plus is the claim for two parts of a diagram together.
func (c Claim) Plus(d Claim) Claim {
	return Claim{c.Value + d.Value, math.Hypot(c.StandardError, d.StandardError), c.Bound + d.Bound, c.Proven && d.Proven}
}

// Assured is the value with no benefit of the doubt.
func (c Claim) Assured() float64 { return c.Value - Doubt*c.StandardError }

// Merge takes claims for the same diagram. It gives the first with a proof or else with the best assured value, under the least bound of all.
func Merge(claims ...Claim) (merged Claim, best int) {
	bound := math.Inf(1)
	for i, c := range claims {
		if c.Proven {
			return c, i
		}
		if bound = min(bound, c.Bound); c.Assured() > claims[best].Assured() {
			best = i
		}
	}
	merged = claims[best]
	merged.Bound = bound
	return merged, best
}

// Settled is the claim as a caller gets it, with a gap that is never negative, and zero only with a proof.
//
// An exact value that meets the bound is that proof. A simulated one that is above
// the bound is off by at least that much, and stays a standard error below it.
func (c Claim) Settled() Claim {
	switch {
	case c.StandardError > 0:
		c.StandardError = max(c.StandardError, c.Value-c.Bound)
		c.Value = min(c.Value, c.Bound-c.StandardError, math.Nextafter(c.Bound, math.Inf(-1)))
	case !math.IsInf(c.Value, -1) && c.Bound-c.Value <= Rounding(c.Value):
		c.Bound, c.Proven = c.Value, true
	}
	return c
}

// IsWithin reports whether the gap is at most a positive share of the bound. An infinite bound never is.
func (c Claim) IsWithin(tolerance float64) bool {
	return tolerance > 0 && !math.IsInf(c.Bound, 0) && c.Bound-c.Assured() <= tolerance*math.Abs(c.Bound)
}
