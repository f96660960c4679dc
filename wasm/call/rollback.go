package call

import (
	"context"

	"limid/core"
	"limid/core/model"
)

type rollback struct {
	core.RollbackOptions
	strategy any
}

func (q *rollback) setters() map[string]Setter {
	return map[string]Setter{"strategy": later(&q.strategy), "depth": Whole(&q.Depth, 1, model.MaxTreeDepth)}
}

func (q *rollback) answer(ctx context.Context, j *job) (result object, err error) {
	if q.Strategy, err = j.optionalStrategy(q.strategy); err != nil {
		return nil, err
	}
	q.Options = j.options
	t, err := j.Compiled.Rollback(ctx, q.RollbackOptions)
	if err != nil {
		return nil, err
	}
	return object(model.AppendTreeJSON(result.key("tree"), t.Tree, "")).flag("complete", t.Complete).stoppedBy(t.StoppedBy), nil
}
