// Package record keeps the best that all methods together have found for one diagram.
package record

import (
	"math"

	"limid/core/internal/diagram"
)

// A Record holds a strategy with its value, and a bound on every strategy. It is valid at every moment.
type Record struct {
	// Strategy is the best so far whose Value is exact. Until there is one, Value is minus infinity.
	Strategy diagram.Strategy
	Value    float64
	Bound    float64
	// Candidate is the latest strategy that has no exact value.
	Candidate Candidate

	// Width is that of the widest plan that was run.
	Width int
	// Cramped is set where some method could have done more with more memory.
	Cramped bool
	// Changed, if set, is called after each improvement.
	Changed func()
	// MostNodes, if set, is the most that a controller may have.
	MostNodes int
	// Unit is the diagram's.
	Unit float64
}

// A Candidate has a simulated value, or else minus infinity.
type Candidate struct {
	Strategy             diagram.Strategy
	Value, StandardError float64
	// Diagram, if set, has other utilities, under which the strategy has the same value and its runs vary less.
	Diagram *diagram.Diagram
	// IsSteady says that no rare outcome hides in the runs of Diagram.
	IsSteady bool
}

// New starts a record with no strategy and the bound of last resort.
func New(d *diagram.Diagram) *Record {
	return &Record{Value: math.Inf(-1), Candidate: Candidate{Value: math.Inf(-1)}, Bound: d.Ceiling(), Unit: d.Unit()}
}

// Rounding is how far two computations of the same value may differ. It has no
// absolute part: no scale of a model's is safe from its penalties or its rare events.
func Rounding(value float64) float64 { return 1e-11 * math.Abs(value) }

// Valued reports whether there is a strategy with a value.
func (r *Record) Valued() bool { return !math.IsInf(r.Value, -1) }

// Proven reports whether the strategy is optimal.
func (r *Record) Proven() bool {
	return r.Valued() && r.Bound-r.Value <= Rounding(r.Value)
}

// Gap is how far the bound lies above the better value, exact or simulated. It stays finite where there is neither.
func (r *Record) Gap() float64 {
	if best := max(r.Value, r.Candidate.Value); !math.IsInf(best, -1) {
		return r.Bound - best
	}
	return math.MaxFloat64
}

// Offer keeps a strategy, which it builds only then, if its exact value is the best so far.
func (r *Record) Offer(value float64, strategy func() diagram.Strategy) {
	if !(value > r.Value) {
		return
	}
	if s := strategy(); r.MostNodes == 0 || s.MostNodes() <= r.MostNodes {
		r.Strategy, r.Value = s, value
		r.notify()
	}
}

// Suggest replaces the candidate.
func (r *Record) Suggest(strategy diagram.Strategy, value, standardError float64) {
	r.Candidate = Candidate{Strategy: strategy, Value: value, StandardError: standardError}
	r.notify()
}

// Settle notes the exact value of a diagram that has nothing to decide.
func (r *Record) Settle(value float64) {
	r.Value, r.Bound = value, value
	r.notify()
}

// Cap notes a value that no strategy exceeds.
func (r *Record) Cap(bound float64) {
	if bound < r.Bound {
		r.Bound = bound
		r.notify()
	}
}

// Widen notes the width of a plan.
func (r *Record) Widen(width int) { r.Width = max(r.Width, width) }

func (r *Record) notify() {
	if r.Changed != nil {
		r.Changed()
	}
}

// Promises reports whether something with the given bound could be better than the strategy.
func (r *Record) Promises(bound float64) bool {
	return bound > math.Inf(-1) && (!r.Valued() || bound > r.Value+Rounding(r.Value)/2)
}
