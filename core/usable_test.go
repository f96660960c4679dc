package core_test

import (
	"errors"
	"slices"
	"testing"

	"limid/core"
	"limid/core/internal/oracle"
	"limid/core/model"
)

func TestEveryStrategyFromSolveWorksEverywhere(t *testing.T) {
	for _, features := range []oracle.Features{{Forbidden: true}, {Forbidden: true, Evidence: true}, {Forbidden: true, Agents: true}, {Shared: true, Evidence: true}} {
		for c := range oracle.Cases(2500, features) {
			for _, recall := range []model.Recall{c.Recall, ""} {
				m, o := *c.Model, core.Options{Evidence: c.Evidence}
				m.Recall = recall
				s, err := core.Solve(t.Context(), &m, o)
				if failure, is := errors.AsType[*model.Error](err); is && failure.Path == "recall" {
					continue
				} else if err != nil {
					t.Fatalf("seed %d: %v", c.Seed, err)
				}
				for name, policy := range s.Strategy {
					sight := must(compile(t, &m).Sight(name))
					if slices.ContainsFunc(policy.Observes, func(v model.Variable) bool { return !slices.Contains(sight, v.Name) }) {
						t.Fatalf("seed %d, recall %q: %s reads %v, and sees %v", c.Seed, recall, name, policy.Observes, sight)
					}
				}
				checkUsable(t, c.Seed, &m, s, o)
			}
		}
	}
}
