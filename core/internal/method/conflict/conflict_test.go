package conflict

import (
	"math"
	"math/rand/v2"
	"testing"

	"limid/core/internal/budget"
	"limid/core/internal/method"
	"limid/core/internal/oracle"
	"limid/core/internal/plan"
	"limid/core/internal/testbed"
	"limid/core/query"
)

// The search starts with no strategy at all, so it has to find the optimum as well as prove it.
func TestTheSearchReachesTheOptimumAndIsValidOnTheWay(t *testing.T) {
	stopped := 0
	for c := range testbed.Cases(t, 600, 2) {
		for _, work := range []int64{0, 1 + int64(c.Seed*7919%2000)} {
			p, b := c.Part(), testbed.Budget(0)
			if work == 0 {
				Search{}.Run(p, b)
			} else {
				s := newSearcher(p, newRelaxation(p.Diagram, b))
				if s.search(b.Capped(work)); !p.Proven() {
					stopped++
				}
				s.close()
			}
			if p.Bound < c.Best-c.Tolerance || p.Valued() && math.Abs(c.Worth(p.Strategy)-p.Value) > c.Tolerance || work == 0 && !p.Proven() {
				t.Fatalf("seed %d: value %v and bound %v, with the optimum at %v", c.Seed, p.Value, p.Bound, c.Best)
			}
			if b.Room() != testbed.Budget(0).Room() {
				t.Fatalf("seed %d: memory is still claimed", c.Seed)
			}
		}
	}
	if stopped < 30 {
		t.Errorf("only %d searches were stopped", stopped)
	}
}

// process gives a diagram too long for brute force, with its optimum by a search with no limits.
func process(t *testing.T, seed uint64, steps int) (*plan.Input, float64) {
	_, in := testbed.Input(t, oracle.Forgetful(rand.New(rand.NewPCG(seed, 1)), steps, 2+int(seed%3), false))
	p := testbed.Part(in, seed)
	if (Search{}).Run(p, testbed.Budget(0)); !p.Proven() {
		t.Fatalf("seed %d: there is no proof", seed)
	}
	return in, p.Value
}

func TestAFullQueueStillEndsInAProof(t *testing.T) {
	deep := 0
	for seed := range uint64(60) {
		in, best := process(t, seed, 9)
		for _, work := range []int64{budget.Unlimited, int64(20_000 + seed*7919%300_000)} {
			p, b := testbed.Part(in, seed), testbed.Budget(0)
			r := newRelaxation(p.Diagram, b)
			b.Reserve(b.Room() - 5000)
			if newSearcher(p, r).search(b.Capped(work)); p.Bound < best-1e-9 || p.Value > best+1e-9 || work == budget.Unlimited && !p.Proven() {
				t.Fatalf("seed %d: value %v and bound %v, with the optimum at %v", seed, p.Value, p.Bound, best)
			}
			if b.Spent() > 1_000_000 {
				deep++
			}
		}
	}
	if deep < 10 {
		t.Errorf("only %d searches were long", deep)
	}
}

func TestSlicesTogetherBoundEveryStrategy(t *testing.T) {
	lower := 0
	for seed := range uint64(40) {
		in, best := process(t, seed, 15)
		parts, together, alone := make([]*method.Part, 2+seed%2), math.Inf(-1), math.Inf(1)
		for i := range parts {
			p, b := testbed.Part(in, seed), testbed.Budget(0)
			p.Slice = &query.Slice{Index: i, Count: len(parts)}
			// The calls have different strategies to prune with.
			p.Value = best - float64(i)
			newSearcher(p, newRelaxation(p.Diagram, b)).search(b.Capped(2_000_000))
			if parts[i] = p; p.Slice.Key == 0 || p.Slice.Key != parts[0].Slice.Key {
				t.Fatalf("seed %d: the slices are cut differently", seed)
			}
			together, alone = max(together, p.Slice.Bound), min(alone, p.Bound)
		}
		if together < best-1e-9 || alone < best-1e-9 {
			t.Fatalf("seed %d: the bounds are %v and %v, with the optimum at %v", seed, together, alone, best)
		}
		if together < alone {
			lower++
		}
	}
	if lower < 5 {
		t.Errorf("slices lowered only %d bounds", lower)
	}
}

func TestAPrizeOutOfReachCostsNoDigits(t *testing.T) {
	for seed := range uint64(30) {
		m := oracle.Forgetful(rand.New(rand.NewPCG(seed, 2)), 3, 3, false)
		for _, n := range m.Nodes {
			if n.Name == "U1" || n.Name == "U2" {
				n.Table[2], n.Table[5], n.Table[8] = 1e15, -1e17, -1e17
			}
		}
		best, _ := oracle.New(m, nil).Optimum(1e7)
		_, in := testbed.Input(t, m)
		p := testbed.Part(in, seed)
		if (Search{}).Run(p, testbed.Budget(0)); !p.Proven() || math.Abs(p.Value-best) > 1e-9*(1+math.Abs(best)) {
			t.Errorf("seed %d: value %v and bound %v, with the optimum at %v", seed, p.Value, p.Bound, best)
		}
	}
}

func TestTabuSearchMostlyFindsTheOptimumAndValuesItRight(t *testing.T) {
	found := 0
	for c := range testbed.Cases(t, 200, 2) {
		p := c.Part()
		if (Tabu{}).Run(p, testbed.Budget(3e6)); math.Abs(c.Worth(p.Strategy)-p.Value) > c.Tolerance {
			t.Fatalf("seed %d: the strategy is worth %v, not %v", c.Seed, c.Worth(p.Strategy), p.Value)
		}
		if p.Value > c.Best-c.Tolerance {
			found++
		}
	}
	if found < 195 {
		t.Errorf("it found the optimum in only %d cases", found)
	}
}
