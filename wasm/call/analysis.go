package call

import (
	"context"
	"math"

	"limid/core"
	"limid/core/model"
)

// Analysis returns the operations that explain a model. A module that does not call it links none of them.
func Analysis() Ops {
	return Ops{
		"marginals":          asking[beliefs](),
		"rankObservations":   asking[ranking](),
		"uncertainty":        asking[uncertainty](),
		"analyze":            asking[analysis](),
		"valueOfInformation": asking[information](),
		"sensitivity":        asking[sensitivity](),
		"frontier":           asking[frontier](),
		"tornado":            asking[tornado](),
		"trace":              asking[trace](),
		"rollback":           asking[rollback](),
	}
}

// A question is an operation with options of its own, which it holds.
type question interface {
	setters() map[string]Setter
	answer(context.Context, *job) (object, error)
}

// asking makes an operation that starts each call on a fresh question.
func asking[Q any, P interface {
	*Q
	question
}]() Op {
	return Op{
		Arguments: []string{"model", "options"},
		Options:   func() []string { return withCommon(P(new(Q)).setters()) },
		Run: func(ctx context.Context, r Request) ([]byte, error) {
			q := P(new(Q))
			return compute(ctx, r, q.setters(), q.answer)
		},
	}
}

func share(dst *float64, example string) Setter {
	return number(dst, "above 0 and at most 1, such as "+example, func(x float64) bool { return x > 0 && x <= 1 })
}

type analysis struct {
	core.AnalysisOptions
	strategy any
}

func (q *analysis) setters() map[string]Setter {
	return map[string]Setter{
		"strategy": later(&q.strategy),
		"alpha":    share(&q.Alpha, "0.05"),
		"maxRows":  Whole(&q.MaxRows, 1, math.MaxInt32),
	}
}

func (q *analysis) answer(ctx context.Context, j *job) (result object, err error) {
	if q.Strategy, err = j.optionalStrategy(q.strategy); err != nil {
		return nil, err
	}
	q.Options = j.options
	a, err := j.Compiled.Analyze(ctx, q.AnalysisOptions)
	if err != nil {
		return nil, err
	}
	result = make(object, 0, 4096).evaluation(a.Evaluation).
		number("variance", a.Variance.Value).
		number("varianceError", a.Variance.Error).
		number("conditionalValueAtRisk", a.ConditionalValueAtRisk.Value).
		number("conditionalValueAtRiskError", a.ConditionalValueAtRisk.Error).
		number("alpha", a.Alpha)
	result = list(result.key("distribution"), a.Distribution, func(o core.Outcome) object {
		return object{}.number("utility", o.Utility).probability(o.Probability, a.RiskPrecision)
	})
	names := model.NamesOf(j.model)
	result = result.json("marginals", marginals(a, names, func(e core.Estimate) float64 { return e.Value }))
	if a.BeliefPrecision == core.Sampled {
		result = result.json("marginalErrors", marginals(a, names, func(e core.Estimate) float64 { return e.Error }))
	}
	result = result.moments(a.Moments, names)
	var decisions object
	for _, name := range model.InOrder(names, a.ActionValues) {
		decisions = decisions.json(name, actionValues(a.ActionValues[name], names, name, a.BeliefPrecision))
	}
	precision := object{}.text("distribution", string(a.RiskPrecision)).text("marginals", string(a.BeliefPrecision)).text("actionValues", string(a.BeliefPrecision))
	result = result.json("actionValues", decisions.end()).json("precision", precision.end()).count("runs", int64(a.Runs))
	result = result.strategy(a.Strategy, j.model, j.FlatPolicies).evidence(a.Findings)
	if s := a.Solution; s != nil {
		whole := *s
		whole.StoppedBy = a.StoppedBy
		return result.resources(s.Resources).certificate(&whole, j.Began), nil
	}
	return result.stoppedBy(a.StoppedBy), nil
}

func (o object) probability(p core.Estimate, precision core.Precision) object {
	if o = o.number("probability", p.Value); precision == core.Sampled {
		return o.number("standardError", p.Error)
	}
	return o
}

func marginals(a *core.Analysis, names model.Names, part func(core.Estimate) float64) []byte {
	var nodes, states object
	for _, name := range model.InOrder(names, a.Marginals) {
		states = states[:0]
		for i, state := range names.Node(name).States {
			states = states.number(state, part(a.Marginals[name][i]))
		}
		nodes = nodes.json(name, states.end())
	}
	return nodes.end()
}

// occurringRows lists those that can occur, and in which the decision happens.
func occurringRows(values core.ActionValues, known model.Names, decision string) (rows []int) {
	possible := known.PossibleRows(decision, values.Observes)
	absent, isAbsent := known.Node(decision).Elsewhere()
	for index, row := range values.Rows {
		if (possible == nil || possible[index]) && (!isAbsent || !row.Actions[absent].Allowed) {
			rows = append(rows, index)
		}
	}
	return rows
}

func actionValues(values core.ActionValues, known model.Names, decision string, precision core.Precision) []byte {
	actions := known.Node(decision).States
	if _, isAbsent := known.Node(decision).Elsewhere(); isAbsent {
		actions = actions[:len(actions)-1]
	}
	observes, stride := values.Observes, len(values.Rows)
	// The node of a controller is no observation.
	hasNodes := len(observes) > 0 && observes[0].Name == ""
	if hasNodes {
		observes, stride = observes[1:], stride/len(observes[0].States)
	}
	names, nodeStride := make([]string, len(observes)), stride
	strides := make([]int, len(names))
	for i, v := range observes {
		stride /= len(v.States)
		if names[i], strides[i] = v.Name, stride; v.Previous {
			names[i] = "previous " + v.Name
		}
	}
	// The three are written anew for each row, in the same memory.
	var fields, inner, action object
	result := object{}.texts("observes", names).flag("grouped", values.Grouped)
	return list(result.key("rows"), occurringRows(values, known, decision), func(index int) object {
		row := values.Rows[index]
		inner = inner[:0]
		for i, v := range observes {
			inner = inner.text(names[i], v.States[index/strides[i]%len(v.States)])
		}
		if fields = fields[:0]; hasNodes {
			fields = fields.count("node", int64(index/nodeStride))
		}
		if fields = fields.json("given", inner.end()).probability(row.Probability, precision); values.Grouped {
			fields = fields.json("chosen", []byte("null"))
		} else {
			fields = fields.text("chosen", actions[row.Chosen])
		}
		inner = inner[:0]
		for i, a := range row.Actions[:len(actions)] {
			action = action[:0].flag("allowed", a.Allowed).number("expectedUtility", a.ExpectedUtility.Value).number("gain", a.Gain.Value)
			if values.Grouped {
				action = action.number("share", a.Share)
			}
			if precision == core.Sampled {
				action = action.number("standardError", a.ExpectedUtility.Error).number("gainError", a.Gain.Error)
			}
			inner = inner.json(actions[i], action.end())
		}
		fields = fields.json("actions", inner.end())
		return fields
	}).end()
}
