package core_test

import (
	"errors"
	"math"
	"testing"

	"limid/core"
	"limid/core/model"
)

// errand has one decision of three actions, each worth more than the last.
func errand() *model.Model {
	return &model.Model{Nodes: []model.Node{
		{Name: "road", Type: model.Decision, States: []string{"lane", "street", "motorway"}},
		{Name: "saved", Type: model.Utility, Parents: of("road"), Table: []float64{2, 30, 45}},
	}}
}

func TestAnInfiniteBoundIsNeverWithinTheTolerance(t *testing.T) {
	start := model.Strategy{"road": {Actions: errand().Nodes[0].States, Table: []int32{0}}}
	for _, risk := range []*core.Risk{nil, {CVaR: 0.5}, {Exponential: 100}} {
		limit := core.Constraint{AnyOf: map[string][]string{"road": {"motorway"}}, AtMost: new(0.25)}
		s, err := core.Solve(t.Context(), errand(), core.Options{Start: start, Tolerance: 0.01, Risk: risk, Constraints: []core.Constraint{limit}})
		if err != nil || s.ExpectedUtility != 30 || math.IsInf(s.UpperBound, 0) {
			t.Errorf("risk %v: %+v, %v", risk, s, err)
		}
	}
}

// doses has independent steps, each with a limit of its own on the chance of the action that pays. That is the first or the second in turn.
func doses(steps int, alternates bool) (*model.Model, []core.Constraint) {
	b := newBuilder(model.Limited)
	var limits []core.Constraint
	for t := range steps {
		pays, gains := "a", []float64{9, 0, 3, 0}
		if alternates && t%2 == 1 {
			pays, gains = "b", []float64{0, 9, 0, 3}
		}
		b.chance(name("need", t), nil, 0.4)
		b.decision(name("dose", t), name("need", t))
		b.utility(name("gain", t), of(name("need", t), name("dose", t)), gains...)
		if t < 16 {
			limits = append(limits, core.Constraint{AnyOf: map[string][]string{}, AtMost: new(0.3)})
		}
		limits[len(limits)-1].AnyOf[name("dose", t)] = []string{pays}
	}
	return b.Model, limits
}

func TestManyLimitsThatDoingNothingMeetsAreFeasible(t *testing.T) {
	for _, alternates := range []bool{false, true} {
		m, limits := doses(16, alternates)
		s, err := core.Solve(t.Context(), m, core.Options{Constraints: limits, WorkLimit: 5e7})
		if err != nil || s.ExpectedUtility != 0 {
			t.Errorf("alternating %v: %+v, %v", alternates, s, err)
		}
	}
}

func TestOneBudgetOverMoreStepsThanASolveCanReachIsFeasible(t *testing.T) {
	m, _ := doses(1000, false)
	m.Criteria = []model.Criterion{{Name: "gain", Weight: 1}}
	for i := range m.Nodes {
		if m.Nodes[i].Type == model.Utility {
			m.Nodes[i].Criterion = "gain"
		}
	}
	s, err := core.Solve(t.Context(), m, core.Options{Constraints: []core.Constraint{{Criterion: "gain", AtMost: new(500.0)}}, WorkLimit: 2e8})
	if err != nil || s.ExpectedUtility > 500 {
		t.Errorf("%+v, %v", s, err)
	}
}

func TestASimulatedRiskIsNeverWorseThanTheStart(t *testing.T) {
	simulated := 0
	for j := range judgedCases(130) {
		o := core.Options{Evidence: j.Evidence}
		var objective measure
		o.Risk, objective = j.risk(1 + j.Seed%2)
		best, err := core.Solve(t.Context(), j.Model, o)
		if err != nil {
			t.Fatalf("seed %d: %v", j.Seed, err)
		}
		o.Start, o.MemoryLimit, o.WorkLimit = best.Strategy, 1+j.random.Int64N(200), 2e6
		s, err := core.Solve(t.Context(), j.Model, o)
		if failure, is := errors.AsType[*model.Error](err); is && failure.Code == model.TooLarge {
			continue
		} else if err != nil {
			t.Fatalf("seed %d: %v", j.Seed, err)
		}
		if got, want := objective(j.Playing(s.Strategy)), objective(j.Playing(o.Start)); got < want-j.tolerance {
			t.Errorf("seed %d: %v is below the start's %v", j.Seed, got, want)
		}
		if s.Details.Objective.Error > 0 {
			simulated++
		}
	}
	if simulated < 5 {
		t.Errorf("only %d objectives were simulated", simulated)
	}
}
