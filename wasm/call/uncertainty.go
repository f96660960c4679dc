package call

import (
	"context"

	"limid/core"
	"limid/core/model"
)

type uncertainty struct{ core.UncertaintyOptions }

func (q *uncertainty) setters() map[string]Setter {
	return map[string]Setter{
		"draws":  Whole(&q.Draws, 2, core.MaxDraws),
		"cost":   Text(&q.Cost),
		"effect": Text(&q.Effect),
		"prices": func(value any) error {
			list, isList := value.([]any)
			numbers, isFlat := value.([]float64)
			q.Prices = append([]float64{}, numbers...)
			for _, item := range list {
				if price, isNumber := item.(float64); isNumber {
					q.Prices = append(q.Prices, price)
				}
			}
			if !isFlat && (!isList || len(q.Prices) < len(list)) {
				return expected("a list of numbers, such as [0, 20000, 40000]", value)
			}
			return nil
		},
	}
}

func (q *uncertainty) answer(ctx context.Context, j *job) (object, error) {
	q.Options = j.options
	r, err := j.Compiled.Uncertainty(ctx, q.UncertaintyOptions)
	if err != nil {
		return nil, err
	}
	result := object{}.json("strategy", []byte("null"))
	if r.Strategy != nil {
		result = object{}.strategy(r.Strategy, j.model, j.FlatPolicies)
	}
	if r.Withheld != "" {
		result = result.text("withheld", r.Withheld)
	}
	result = result.number("expectedUtility", r.ExpectedUtility.Value).number("expectedUtilityError", r.ExpectedUtility.Error).details(r.Details).
		number("valueOfPerfectInformation", r.ValueOfPerfectInformation.Value).number("standardError", r.ValueOfPerfectInformation.Error).
		number("lower", r.Lower).number("upper", r.Upper)
	result = list(result.key("parameters"), r.Parameters, func(p core.ParameterValue) object {
		return object{}.text("parameter", p.Parameter).number("value", p.Value).number("standardError", p.Error)
	})
	result = list(result.key("strategies"), r.Strategies, func(c core.Contender) object {
		return object{}.strategy(c.Strategy, j.model, false).evaluation(c.Evaluation).
			number("probability", c.Probability.Value).number("probabilityError", c.Probability.Error)
	})
	result = list(result.key("acceptability"), r.Acceptability, func(a core.Acceptance) object {
		return appendList(object{}.number("price", a.Price).count("best", int64(a.Best)).key("probabilities"), a.Probabilities, model.AppendJSONNumber)
	})
	return result.count("draws", int64(r.Draws)).count("solved", int64(r.Solved)).flag("exact", r.Exact).flag("complete", r.Complete).stoppedBy(r.StoppedBy), nil
}
