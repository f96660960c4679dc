package learn_test

import (
	"math"
	"testing"

	"limid/core/internal/method/learn"
	"limid/core/internal/record"
	"limid/core/internal/sample"
	"limid/core/internal/testbed"
)

func TestLearnedRulesAreGoodAndTheirSimulatedValuesHonest(t *testing.T) {
	const cases = 100
	near, simulated, squares := 0, 0.0, 0.0
	for c := range testbed.Cases(t, cases, 2) {
		r := record.New(c.Diagram)
		learn.Learn(c.Diagram, r, c.Seed, testbed.Budget(8e6))
		worth := c.Worth(r.Candidate.Strategy)
		if c.Best-worth <= 0.02*r.Unit {
			near++
		}

		estimate := sample.Value(c.Diagram, r.Candidate.Strategy, 1<<13, c.Seed, testbed.Budget(0))
		// Where constant actions win, their value is exact.
		if miss := estimate.Mean - worth; estimate.StandardError > 0 {
			simulated, squares = simulated+1, squares+miss*miss/(estimate.StandardError*estimate.StandardError)
		}
		if !(math.Abs(estimate.Mean-worth) < 5*estimate.StandardError+1e-12*r.Unit) {
			t.Fatalf("seed %d: %+v, for a strategy worth %v", c.Seed, estimate, worth)
		}
		tables, _ := sample.Tabulate(c.Diagram, r.Candidate.Strategy, 1e9, testbed.Budget(0))
		if tabulated := c.Worth(tables); tabulated != worth {
			t.Fatalf("seed %d: as tables the rules are worth %v, not %v", c.Seed, tabulated, worth)
		}
	}
	if near < cases*3/4 {
		t.Errorf("%d of %d strategies are near the optimum", near, cases)
	}
	if spread := math.Sqrt(squares / simulated); simulated < cases/4 || spread < 0.5 || spread > 1.3 {
		t.Errorf("%v estimates are off by %v standard errors", simulated, spread)
	}
}
