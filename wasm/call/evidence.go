package call

import (
	"cmp"
	"errors"
	"slices"

	"limid/core"
	"limid/core/model"
	"limid/internal/lean"
)

// findings takes evidence in all its forms.
func findings(o *core.Options) Setter {
	const what = `an object of states by node, such as { "Test": "yes" }`
	return func(value any) error {
		byNode, ok := value.(map[string]any)
		if !ok {
			return expected(what, value)
		}
		o.Evidence = make(map[string]string, len(byNode))
		for _, node := range lean.Keys(byNode) {
			switch finding := byNode[node].(type) {
			case nil:
				o.Evidence[node] = model.Withdrawn
			case string:
				if finding == "" {
					return lean.Errorf("%s: the state of %q is empty. To withdraw a finding, use null", what, node)
				}
				o.Evidence[node] = finding
			case float64:
				o.Evidence[node] = model.NumberName(finding)
			default:
				weights, err := likelihoods(finding)
				if err != nil {
					return lean.Errorf("%s: the finding on %q must be %s", what, node, err)
				}
				if o.Likelihoods == nil {
					o.Likelihoods = map[string]map[string]float64{}
				}
				o.Likelihoods[node] = weights
			}
		}
		return nil
	}
}

// likelihoods reads numbers by state, or a list of states, which have 1 each.
func likelihoods(finding any) (map[string]float64, error) {
	weights := map[string]float64{}
	switch finding := finding.(type) {
	case map[string]any:
		for _, state := range lean.Keys(finding) {
			weight, ok := finding[state].(float64)
			if !ok {
				return nil, expected(lean.Sprintf("a number for %q", state), finding[state])
			}
			weights[state] = weight
		}
	case []any, []float64:
		states, ok := model.StateNames(finding)
		if !ok {
			return nil, errors.New("a list of states, each a name or a number")
		}
		// Such numbers may well be meant as likelihoods.
		if numbers := model.NumbersIn(finding); numbers != nil && slices.Min(numbers) >= 0 && slices.Max(numbers) <= 1 {
			return nil, errors.New(`keyed by state to give likelihoods, as in { "dry": 0.8, "wet": 0.2 }, or a list of states in quotes`)
		}
		for _, state := range states {
			weights[state] = 1
		}
	default:
		return nil, expected("the name of a state, a list of them, or likelihoods by state", finding)
	}
	return weights, nil
}

// evidence adds the findings that applied, in the order of their names.
func (o object) evidence(f core.Findings) object {
	nodes := append(lean.Keys(f.Evidence), lean.Keys(f.Likelihoods)...)
	lean.Sort(nodes, cmp.Compare)
	o = o.open("evidence")
	for _, node := range nodes {
		weights, soft := f.Likelihoods[node]
		if !soft {
			o = o.text(node, f.Evidence[node])
			continue
		}
		o = o.open(node)
		for _, state := range lean.Keys(weights) {
			o = o.number(state, weights[state])
		}
		o = o.end()
	}
	return o.end()
}
