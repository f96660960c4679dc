package call

import (
	"context"

	"limid/core"
	"limid/core/model"
)

// Support returns the operations that the JavaScript package calls for itself. It writes their arguments, so those are not checked.
func Support() Ops {
	return Ops{
		"compile": computing(func(_ context.Context, j *job) (object, error) { return object{}, j.Compiled.Check() }),
		"merge":   computing(merge, "solutions"),
		"slice":   computing(slice, "index", "count"),
		"sight":   computing(sight, "decisions"),
	}
}

func (j *job) slice() core.Slice {
	return core.Slice{Index: int(j.Fields["index"].(float64)), Count: int(j.Fields["count"].(float64))}
}

// slice is solve as one of several, and adds what merge needs to know.
func slice(ctx context.Context, j *job) (object, error) {
	j.options.Slice = j.slice()
	s, err := j.Compiled.Solve(ctx, j.options)
	if err != nil {
		return nil, err
	}
	return j.solved(s).open("slice").count("index", int64(s.Slice.Index)).count("count", int64(s.Slice.Count)).
		count("key", int64(s.Slice.Key)).number("bound", s.Slice.Bound).end(), nil
}

// merge answers with the fields that change in the best of some solutions, and with its index.
func merge(ctx context.Context, j *job) (_ object, err error) {
	trees := j.Fields["solutions"].([]any)
	solutions := make([]*core.Solution, len(trees))
	for i, tree := range trees {
		if solutions[i], err = j.solution(tree.(map[string]any)); err != nil {
			return nil, err
		}
	}
	s, best, err := j.Compiled.Merge(ctx, solutions, j.options)
	if err != nil {
		return nil, err
	}
	return object{}.count("best", int64(best)).evaluation(s.Evaluation).certificate(s, j.Began), nil
}

func (j *job) solution(fields map[string]any) (*core.Solution, error) {
	stats := fields["stats"].(map[string]any)
	count := func(name string) int64 { return int64(stats[name].(float64)) }
	share := fields["slice"].(map[string]any)
	number := func(name string) float64 { return share[name].(float64) }
	strategy, err := j.optionalStrategy(fields["strategy"])
	return &core.Solution{
		Status:     core.Status(fields["status"].(string)),
		StoppedBy:  core.Stop(fields["stoppedBy"].(string)),
		Evaluation: core.Evaluation{ExpectedUtility: fields["expectedUtility"].(float64), StandardError: fields["standardError"].(float64)},
		UpperBound: fields["upperBound"].(float64),
		Strategy:   strategy,
		Recall:     model.Recall(fields["recall"].(string)),
		Slice:      core.Slice{Index: int(number("index")), Count: int(number("count")), Key: uint32(number("key")), Bound: number("bound")},
		Stats: core.Stats{
			Method: core.Method(stats["method"].(string)), Width: int(count("width")), Submodels: int(count("submodels")),
			Updates: count("updates"), Messages: count("messages"), Work: count("work"), PeakMemory: count("peakMemory"),
		},
	}, err
}

// sight lists what each of some decisions observes.
func sight(_ context.Context, j *job) (object, error) {
	result := object{}.open("sight")
	for _, decision := range j.Fields["decisions"].([]any) {
		seen, err := j.Compiled.Sight(decision.(string))
		if err != nil {
			return nil, err
		}
		result = result.texts(decision.(string), seen)
	}
	return result.end(), nil
}
