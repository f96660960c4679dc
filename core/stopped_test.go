package core_test

import (
	"fmt"
	"testing"

	"limid/core"
	"limid/core/model"
)

// tangled has two criteria, and a square of chance nodes that is as wide as its side.
func tangled(side int) *model.Model {
	states := []string{"a", "b"}
	m := &model.Model{
		Parameters: []model.Parameter{{Name: "fee", Value: 1}}, Criteria: []model.Criterion{{Name: "cost", Weight: -1}, {Name: "gain", Weight: 1}},
		Nodes: []model.Node{{Name: "Luck", Type: model.Chance, States: states, Table: []float64{0.4, 0.6}}, {Name: "0", Type: model.Decision, States: states}},
	}
	for k := 1; k < side*side; k++ {
		parents := []string{fmt.Sprint(k - 1), "Luck"}
		if k >= side {
			parents[1] = fmt.Sprint(k - side)
		}
		m.Nodes = append(m.Nodes, model.Node{Name: fmt.Sprint(k), Type: model.Chance, States: states, Parents: parents, Table: []float64{0.9, 0.1, 0.3, 0.7, 0.6, 0.4, 0.2, 0.8}})
	}
	m.Nodes = append(m.Nodes,
		model.Node{Name: "Gain", Type: model.Utility, Criterion: "gain", Parents: []string{fmt.Sprint(side*side - 1)}, Table: []float64{9, 0}},
		model.Node{Name: "Cost", Type: model.Utility, Criterion: "cost", Parents: []string{"0"}, Table: []float64{1, 0}, Expressions: []model.Expression{{Text: "fee"}}})
	return m
}

func TestEveryFunctionSaysWhatStoppedIt(t *testing.T) {
	ctx, strategy := t.Context(), model.Strategy{"0": {Actions: []string{"a", "b"}, Table: []int32{0}}}
	check := func(m *model.Model, o core.Options, want core.Stop) {
		t.Helper()
		risky := o
		risky.Risk = &core.Risk{CVaR: 0.5}
		for name, got := range map[string]core.Stop{
			"evaluate":            must(core.Evaluate(ctx, m, strategy, o)).StoppedBy,
			"evaluate under risk": must(core.Evaluate(ctx, m, strategy, risky)).StoppedBy,
			"analyze":             must(core.Analyze(ctx, m, core.AnalysisOptions{Options: o, Strategy: strategy})).StoppedBy,
			"valueOfInformation":  must(core.ValueOfInformation(ctx, m, "Luck", "0", o)).StoppedBy,
			"rankObservations":    must(core.RankObservations(ctx, m, "0", core.ObservationOptions{Options: o})).StoppedBy,
			"sensitivity":         must(core.Sensitivity(ctx, m, core.Parameter{Node: "Luck", State: "a"}, core.SensitivityOptions{Options: o, Points: 2})).StoppedBy,
			"tornado":             must(core.Tornado(ctx, m, core.TornadoOptions{Options: o})).StoppedBy,
			"frontier":            must(core.Frontier(ctx, m, core.FrontierOptions{Options: o, Cost: "cost", Effect: "gain"})).StoppedBy,
		} {
			if got != want {
				t.Errorf("%s is stopped by %q, not %q", name, got, want)
			}
		}
	}
	check(tangled(2), core.Options{}, core.ByProof)
	check(tangled(22), core.Options{WorkLimit: 1000}, core.ByWork)
	// A nanosecond has passed before any call begins.
	check(tangled(22), core.Options{TimeLimit: 1}, core.ByTime)
	if got := must(core.Evaluate(ctx, tangled(12), strategy, core.Options{MemoryLimit: 500, WorkLimit: 1e12})); got.StoppedBy != core.ByMemory {
		t.Errorf("with little memory: %+v", got)
	}
}
