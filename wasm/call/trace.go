package call

import (
	"context"

	"limid/core"
	"limid/core/model"
)

type trace struct {
	core.TraceOptions
	strategy any
}

func (q *trace) setters() map[string]Setter {
	return map[string]Setter{"nodes": names(&q.Nodes), "strategy": later(&q.strategy), "steps": Whole(&q.Steps, 1, model.MaxSteps)}
}

func (q *trace) answer(ctx context.Context, j *job) (result object, err error) {
	if q.Strategy, err = j.optionalStrategy(q.strategy); err != nil {
		return nil, err
	}
	q.Options = j.options
	c, err := j.Compiled.Trace(ctx, q.TraceOptions)
	if err != nil {
		return nil, err
	}
	result = result.open("nodes")
	names := model.NamesOf(j.model)
	for _, name := range model.InOrder(names, c.Nodes) {
		result = result.open(name)
		for k, state := range names.Node(name).States {
			result = result.numbers(state, c.Nodes[name][k])
		}
		result = result.end()
	}
	result = result.end().open("criteria").lists(c.Criteria).end().numbers("expectedUtility", c.ExpectedUtility)
	return result.strategy(c.Strategy, j.model, j.FlatPolicies).stoppedBy(c.StoppedBy), nil
}
