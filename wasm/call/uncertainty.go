package call

import (
	"context"
	"slices"

	"limid/core"
	"limid/core/model"
	"limid/internal/lean"
)

type uncertainty struct{ core.UncertaintyOptions }

func (q *uncertainty) setters() map[string]Setter {
	return map[string]Setter{
		"draws":   Whole(&q.Draws, 2, core.MaxDraws),
		"cost":    Text(&q.Cost),
		"effect":  Text(&q.Effect),
		"groups":  groups(&q.Groups),
		"samples": truth(&q.Samples),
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

func groups(dst *map[string][]string) Setter {
	return func(value any) error {
		byName, ok := value.(map[string]any)
		if !ok {
			return expected(`an object of lists of parameters, such as { "costs": ["costA", "costB"] }`, value)
		}
		*dst = make(map[string][]string, len(byName))
		for _, name := range lean.Keys(byName) {
			var members []string
			if numbers, isNumbers := byName[name].([]float64); !isNumbers || len(numbers) > 0 {
				if err := names(&members)(byName[name]); err != nil {
					return lean.Errorf("an object that has for %s %s", model.Quote(name), err)
				}
			}
			(*dst)[name] = members
		}
		return nil
	}
}

func truth(dst *bool) Setter {
	return func(value any) error {
		holds, ok := value.(bool)
		if *dst = holds; !ok {
			return expected("true or false", value)
		}
		return nil
	}
}

func (q *uncertainty) answer(ctx context.Context, j *job) (object, error) {
	q.Options = j.options
	r, err := j.Compiled.Uncertainty(ctx, q.UncertaintyOptions)
	if err != nil {
		return nil, err
	}
	if r.Part != nil {
		return part(r.Part, j.model), nil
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
		own := object{}.strategy(c.Strategy, j.model, false).evaluation(c.Evaluation).
			number("probability", c.Probability.Value).number("probabilityError", c.Probability.Error).numbers("interval", c.Interval[:]).open("intervals")
		for _, name := range lean.Keys(c.Intervals) {
			interval := c.Intervals[name]
			own = own.numbers(name, interval[:])
		}
		return own.end()
	})
	result = list(result.key("acceptability"), r.Acceptability, func(a core.Acceptance) object {
		return object{}.number("price", a.Price).count("best", int64(a.Best)).numbers("probabilities", a.Probabilities).
			number("valueOfPerfectInformation", a.ValueOfPerfectInformation.Value).number("standardError", a.ValueOfPerfectInformation.Error)
	})
	if r.Samples != nil {
		result = result.samples(r.Samples)
	}
	return result.count("draws", int64(r.Draws)).count("solved", int64(r.Solved)).flag("exact", r.Exact).flag("complete", r.Complete).stoppedBy(r.StoppedBy), nil
}

func (o object) samples(s *core.Samples) object {
	// Growing by doubling would hold the text three times over.
	const numberBytes = 20
	lists := len(s.Parameters) + len(s.Criteria)*(1+len(s.Criteria[0]))
	o = slices.Grow(o, numberBytes*lists*len(s.ExpectedUtility[0])).open("samples").open("parameters").lists(s.Parameters).end()
	o = appendList(o.key("criteria"), s.Criteria, func(dst []byte, own map[string][]float64) []byte { return object(append(dst, '{')).lists(own).end() })
	o = appendList(o.key("expectedUtility"), s.ExpectedUtility, func(dst []byte, own []float64) []byte { return appendList(dst, own, model.AppendJSONNumber) })
	return o.end()
}
