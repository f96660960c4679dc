package call

import (
	"context"
	"errors"
	"math"

	"limid/core"
	"limid/core/model"
	"limid/internal/lean"
)

// within reads an object of options that is the value of another.
func within(value any, what string, setters map[string]Setter) error {
	if _, ok := value.(map[string]any); !ok {
		return expected(what, value)
	}
	if failure, is := errors.AsType[*model.Error](ReadOptions(value, setters)); is {
		return errors.New(what + ". " + failure.Message)
	}
	return nil
}

func risk(dst **core.Risk) Setter {
	return func(value any) error {
		*dst = &core.Risk{}
		return within(value, `an object such as { "exponential": 500 } or { "cvar": 0.1 }`, map[string]Setter{
			"exponential": number(&(*dst).Exponential, "a risk tolerance above 0", positive),
			"cvar":        share(&(*dst).CVaR, "0.1"),
		})
	}
}

func constraints(dst *[]core.Constraint) Setter {
	const what = `a list of objects such as { "criterion": "cost", "atMost": 100 }`
	return func(value any) error {
		items, ok := value.([]any)
		if numbers, isNumbers := value.([]float64); !ok && (!isNumbers || len(numbers) > 0) {
			return expected(what, value)
		}
		*dst = make([]core.Constraint, len(items))
		for i, item := range items {
			c := &(*dst)[i]
			setters := map[string]Setter{"criterion": Text(&c.Criterion), "anyOf": events(&c.AnyOf), "atLeast": optional(&c.AtLeast), "atMost": optional(&c.AtMost)}
			if err := within(item, lean.Sprintf("%s, also at item %d", what, i), setters); err != nil {
				return err
			}
		}
		return nil
	}
}

func optional(dst **float64) Setter {
	return func(value any) error {
		*dst = new(float64)
		return number(*dst, "a finite number", func(x float64) bool { return !math.IsNaN(x) })(value)
	}
}

// events takes a state, or a list of them, for each of some nodes.
func events(dst *map[string][]string) Setter {
	return func(value any) error {
		byNode, ok := value.(map[string]any)
		if !ok {
			return expected(`an object of states by node, such as { "Pump": "failed" }`, value)
		}
		*dst = make(map[string][]string, len(byNode))
		for _, node := range lean.Keys(byNode) {
			listed, ok := model.StateNames(byNode[node])
			if state, isOne := model.StateName(byNode[node]); isOne {
				listed = []string{state}
			} else if !ok {
				return expected("a state or a list of states for "+model.Quote(node), byNode[node])
			}
			(*dst)[node] = listed
		}
		return nil
	}
}

type frontier struct{ core.FrontierOptions }

func (q *frontier) setters() map[string]Setter {
	return map[string]Setter{"cost": Text(&q.Cost), "effect": Text(&q.Effect)}
}

func (q *frontier) answer(ctx context.Context, j *job) (object, error) {
	q.Options = j.options
	h, err := j.Compiled.Frontier(ctx, q.FrontierOptions)
	if err != nil {
		return nil, err
	}
	result := list(object{}.key("points"), h.Points, func(p core.Vertex) object {
		return object{}.details(&core.Details{Criteria: p.Criteria}).number("ratio", p.Ratio).strategy(p.Strategy, j.model, false)
	})
	if h.Dominated != nil {
		result = list(result.key("dominated"), h.Dominated, func(d core.Dominated) object {
			return object{}.details(&core.Details{Criteria: d.Criteria}).text("by", string(d.By)).strategy(d.Strategy, j.model, false)
		})
	}
	return result.flag("exact", h.Exact).stoppedBy(h.StoppedBy), nil
}
