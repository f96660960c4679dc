package core_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"limid/core"
	"limid/core/model"
)

// checkBranch holds the value of each fork to that of its branches.
func checkBranch(t *testing.T, seed uint64, b *model.Branch, paid float64) {
	t.Helper()
	for _, payoff := range b.Pays {
		paid += payoff.Number
	}
	want := 0.0
	if b.Branches == nil {
		want = paid
	}
	for _, own := range b.Branches {
		if checkBranch(t, seed, &own, paid); own.Chosen {
			want = *own.Value
		}
		want += own.P.Number * *own.Value
	}
	if !isClose(*b.Value, want) {
		t.Fatalf("seed %d: a branch is worth %v, and what follows it %v", seed, *b.Value, want)
	}
}

func TestAShallowTreeOfManyStepsFitsWhereDecisionsSeldomFork(t *testing.T) {
	for seed := range uint64(90) {
		random := rand.New(rand.NewPCG(seed, 5))
		m := anyRepeating(random, 20+random.IntN(10))
		m.Recall = model.Limited
		for i := range m.Nodes {
			switch n := &m.Nodes[i]; {
			case n.Type != model.Decision || !n.Repeats:
			case seed%3 == 1:
				n.When, n.Otherwise = "X == 0 and Y == 1", "0"
			case seed%3 == 2:
				even := slices.Repeat([]float64{1 / float64(len(n.States))}, len(n.States))
				*n = model.Node{Name: n.Name, Type: model.Chance, Repeats: true, States: n.States, Table: even}
			}
		}
		s := solve(t, m, core.Options{WorkLimit: 500_000})
		rolled, err := core.Rollback(t.Context(), m, core.RollbackOptions{Strategy: s.Strategy, Depth: 2, Options: core.Options{WorkLimit: 100_000_000}})
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		if checkBranch(t, seed, rolled.Tree, 0); s.StandardError == 0 && !isClose(*rolled.Tree.Value, s.ExpectedUtility) {
			t.Fatalf("seed %d: the tree is worth %v, not %v", seed, *rolled.Tree.Value, s.ExpectedUtility)
		}
	}
}
