package call

import (
	"context"

	"limid/core"
	"limid/core/model"
)

type beliefs struct {
	core.MarginalsOptions
	strategy any
}

func (q *beliefs) setters() map[string]Setter {
	return map[string]Setter{"nodes": names(&q.Nodes), "strategy": later(&q.strategy)}
}

func (q *beliefs) answer(ctx context.Context, j *job) (result object, err error) {
	if q.Strategy, err = j.optionalStrategy(q.strategy); err != nil {
		return nil, err
	}
	q.Options = j.options
	b, err := j.Compiled.Marginals(ctx, q.MarginalsOptions)
	if err != nil {
		return nil, err
	}
	result = make(object, 0, 512+64*len(b.Marginals)).open("marginals")
	names := model.NamesOf(j.model)
	for _, name := range model.InOrder(names, b.Marginals) {
		result = result.open(name)
		for k, state := range names.Node(name).States {
			result = result.number(state, b.Marginals[name][k])
		}
		result = result.end()
	}
	return result.end().moments(b.Moments, names).number("probabilityOfEvidence", b.ProbabilityOfEvidence).evidence(b.Findings), nil
}

func (o object) moments(byNode map[string]core.Moments, names model.Names) object {
	o = o.open("moments")
	for _, name := range model.InOrder(names, byNode) {
		o = o.open(name).number("mean", byNode[name].Mean).number("standardDeviation", byNode[name].StandardDeviation).end()
	}
	return o.end()
}
