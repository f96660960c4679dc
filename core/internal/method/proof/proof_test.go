package proof

import (
	"math"
	"testing"

	"limid/core/internal/budget"
	"limid/core/internal/diagram"
	"limid/core/internal/method"
	"limid/core/internal/method/bound"
	"limid/core/internal/record"
	"limid/core/internal/testbed"
)

type prover func(*diagram.Diagram, *record.Record, *budget.Budget)

// Each prover starts with no strategy at all, so it has to find the optimum as well as prove it.
func TestProversReachTheOptimumAndAreValidOnTheWay(t *testing.T) {
	for name, prove := range map[string]prover{
		"BranchAndBound": func(d *diagram.Diagram, r *record.Record, b *budget.Budget) {
			BranchAndBound{}.Run(&method.Part{Diagram: d, Record: r}, b)
		},
		"a loose relaxation": func(d *diagram.Diagram, r *record.Record, b *budget.Budget) {
			branchWith(d, bound.Shape{Cells: 2}, r, b)
		},
	} {
		proven := 0
		for c := range testbed.Cases(t, 400, 2) {
			for _, work := range []int64{0, 1 + int64(c.Seed*7919%500_000)} {
				r := record.New(c.Diagram)
				prove(c.Diagram, r, testbed.Budget(work))
				if r.Bound < c.Best-c.Tolerance || r.Valued() && math.Abs(c.Worth(r.Strategy)-r.Value) > c.Tolerance {
					t.Fatalf("%s, seed %d: value %v and bound %v, with the optimum at %v", name, c.Seed, r.Value, r.Bound, c.Best)
				}
				if work == 0 && r.Proven() {
					proven++
				}
			}
		}
		if proven < 400 {
			t.Errorf("%s proved only %d cases", name, proven)
		}
	}
}
