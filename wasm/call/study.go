package call

import (
	"context"
	"errors"
	"math"
	"slices"

	"limid/core"
	"limid/core/model"
	"limid/internal/lean"
)

type information struct {
	node, decision string
	nodes          []string
}

func (q *information) setters() map[string]Setter {
	return map[string]Setter{"node": Text(&q.node), "nodes": names(&q.nodes), "decision": Text(&q.decision)}
}

func (q *information) answer(ctx context.Context, j *job) (_ object, err error) {
	var v *core.Information
	switch {
	case q.nodes == nil:
		v, err = j.Compiled.ValueOfInformation(ctx, q.node, q.decision, j.options)
	case q.node == "":
		v, err = j.Compiled.ValueOfInformationOnAll(ctx, q.nodes, q.decision, j.options)
	default:
		err = Invalid("nodes", "Give node or nodes, and not both (nodes).")
	}
	if err != nil {
		return nil, err
	}
	return object{}.information(*v).stoppedBy(v.StoppedBy), nil
}

func (o object) information(v core.Information) object {
	return o.number("value", v.Value).number("lower", v.Lower).number("upper", v.Upper).
		flag("exact", v.Exact).number("standardError", v.StandardError)
}

type ranking struct {
	core.ObservationOptions
	decision string
}

func (q *ranking) setters() map[string]Setter {
	return map[string]Setter{"decision": Text(&q.decision), "nodes": names(&q.Nodes)}
}

func (q *ranking) answer(ctx context.Context, j *job) (object, error) {
	q.Options = j.options
	r, err := j.Compiled.RankObservations(ctx, q.decision, q.ObservationOptions)
	if err != nil {
		return nil, err
	}
	return list(object{}.key("observations"), r.Ranked, func(o core.Observation) object {
		return object{}.text("node", o.Node).information(o.Information)
	}).flag("complete", r.Complete).stoppedBy(r.StoppedBy), nil
}

// parameterSetters leave an end of the range that is not given as NaN.
func parameterSetters(p *core.Parameter) map[string]Setter {
	p.Range = &core.Range{From: math.NaN(), To: math.NaN()}
	finite := func(x float64) bool { return !math.IsNaN(x) }
	return map[string]Setter{
		"parameter": Text(&p.Name),
		"node":      Text(&p.Node),
		"given":     states(&p.Given),
		"state":     state(&p.State),
		"from":      number(&p.Range.From, "a number", finite),
		"to":        number(&p.Range.To, "a number", finite),
	}
}

// settle drops a range of which neither end was given.
func settle(p *core.Parameter, path string) error {
	switch from, to := math.IsNaN(p.Range.From), math.IsNaN(p.Range.To); {
	case from != to:
		return Invalid(path+"from", "Give both from and to, or neither (%sfrom).", path)
	case from:
		p.Range = nil
	}
	return nil
}

type sensitivity struct {
	core.SensitivityOptions
	parameter core.Parameter
}

func (q *sensitivity) setters() map[string]Setter {
	setters := parameterSetters(&q.parameter)
	setters["points"] = Whole(&q.Points, 2, core.MaxPoints)
	return setters
}

func (q *sensitivity) answer(ctx context.Context, j *job) (object, error) {
	if err := settle(&q.parameter, ""); err != nil {
		return nil, err
	}
	q.Options = j.options
	c, err := j.Compiled.Sensitivity(ctx, q.parameter, q.SensitivityOptions)
	if err != nil {
		return nil, err
	}
	result := list(j.varied(c.Parameter, c.Value).key("points"), c.Points, point)
	result = list(result.key("changes"), c.Changes, func(c core.Change) object { return point(c.Point).texts("decisions", c.Decisions) })
	result = appendList(result.key("strategies"), c.Strategies, func(dst []byte, s model.Strategy) []byte {
		return model.AppendStrategyJSON(dst, s, j.model)
	})
	return result.flag("exact", c.Exact).flag("complete", c.Complete).stoppedBy(c.StoppedBy), nil
}

func point(p core.Point) object {
	return object{}.number("value", p.Value).evaluation(p.Evaluation).number("upperBound", p.UpperBound)
}

func (j *job) varied(p core.Parameter, value float64) object {
	if p.Name != "" {
		return object{}.text("parameter", p.Name).number("value", value).number("from", p.Range.From).number("to", p.Range.To)
	}
	nodes := j.Compiled.Model().Nodes
	n := &nodes[slices.IndexFunc(nodes, func(n model.Node) bool { return n.Name == p.Node })]
	var given object
	for _, parent := range n.Parents {
		given = given.text(parent, p.Given[parent])
	}
	fields := object{}.text("node", p.Node).json("given", given.end())
	if n.Type == model.Chance {
		fields = fields.text("state", p.State)
	}
	return fields.number("value", value).number("from", p.Range.From).number("to", p.Range.To)
}

type tornado struct {
	core.TornadoOptions
	parameters []any
}

func (q *tornado) setters() map[string]Setter {
	return map[string]Setter{
		"rankBy": Text(&q.RankBy),
		"spread": share(&q.Spread, "0.2"),
		"parameters": func(value any) error {
			list, ok := value.([]any)
			if numbers, flat := value.([]float64); !ok && (!flat || len(numbers) > 0) {
				return expected(`a list of names or objects, such as ["price", { "node": "Oil" }]`, value)
			}
			q.parameters, q.Parameters = list, make([]core.Parameter, len(list))
			return nil
		},
	}
}

func (q *tornado) answer(ctx context.Context, j *job) (object, error) {
	for i, tree := range q.parameters {
		if name, isName := tree.(string); isName {
			tree = map[string]any{"parameter": name}
		}
		place := lean.Sprintf("parameters[%d]", i)
		if failure, is := errors.AsType[*model.Error](ReadOptions(tree, parameterSetters(&q.Parameters[i]))); is {
			return nil, Invalid(place, "%s: %s", place, failure.Message)
		}
		if err := settle(&q.Parameters[i], place+"."); err != nil {
			return nil, err
		}
	}
	q.Options = j.options
	r, err := j.Compiled.Tornado(ctx, q.TornadoOptions)
	if err != nil {
		return nil, err
	}
	end := func(e core.End) []byte {
		return point(e.Point).number("lead", e.Lead).flag("strategyChanges", e.StrategyChanges).end()
	}
	result := list(object{}.evaluation(r.Evaluation).number("lead", r.Lead).key("bars"), r.Bars, func(b core.Bar) object {
		return j.varied(b.Parameter, b.Value).json("low", end(b.Low)).json("high", end(b.High)).number("swing", b.Swing)
	})
	return result.flag("exact", r.Exact).flag("complete", r.Complete).stoppedBy(r.StoppedBy), nil
}
