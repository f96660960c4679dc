package core_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"limid/core"
	"limid/core/internal/method/learn"
	"limid/core/internal/oracle"
	"limid/core/internal/record"
	"limid/core/internal/testbed"
	"limid/core/model"
)

// A hazardous model has a rare outcome that matters behind a decision too wide for a table, and a value in closed form.
type hazardous struct {
	builder
	strategy model.Strategy
	// worth is the value of any strategy whose rule for "run" reads the alarm as this one does.
	worth float64
}

// newHazardous hides an outcome of 1e-4 to 1e-9 in one of several ways. The decision gains 1 for each hint that it matches.
func newHazardous(seed uint64) hazardous {
	const hints = 30
	random := rand.New(rand.NewPCG(seed, 0))
	h := hazardous{builder: newBuilder(model.Limited)}
	p := math.Pow(10, -4-5*random.Float64())
	// The first state is the bad one. A chain passes it on with some probability at each link.
	chain := func(links int, each float64) {
		h.chance(name("link", 0), nil, each)
		for i := 1; i < links; i++ {
			h.chance(name("link", i), of(name("link", i-1)), each, 0)
		}
		h.chance("fault", of(name("link", links-1)), 1, 0)
	}
	switch seed % 5 {
	case 0:
		h.chance("fault", nil, p)
	case 1:
		links := 2 + random.IntN(25)
		chain(links, math.Pow(p, 1/float64(links)))
	case 2:
		for i := range 3 {
			h.chance(name("pump", i), nil, math.Cbrt(p))
		}
		h.chance("fault", of(name("pump", 0), name("pump", 1), name("pump", 2)), 1, 0, 0, 0, 0, 0, 0, 0)
	case 3:
		h.chance("coin", nil, 0.5)
		h.chance("copy", of("coin"), 1-p, p)
		h.chance("fault", of("coin", "copy"), 0, 1, 1, 0)
	case 4:
		h.chance("fault", nil, math.Sqrt(p))
	}
	missed := []float64{0.5, 0.5, 0.5, 0.5, math.Sqrt(p)}[seed%5]
	h.chance("alarm", of("fault"), 1-missed, 0)
	seen, rule := of("alarm"), &model.Rule{}
	score := func(node string, points ...float64) {
		rule.Scores = append(rule.Scores, model.Score{Observes: []model.Variable{{Name: node, States: of("a", "b")}}, Points: points})
	}
	// An alarm always makes the plant stop, which is its second action.
	score("alarm", 0, 100, 0, 0)
	h.chance("demand", nil, 0.5)
	for i := range hints {
		h.chance(name("hint", i), of("demand"), 0.5, 0.5)
		seen = append(seen, name("hint", i))
		score(name("hint", i), 1, 0, 0, 1.001)
	}
	h.decision("run", seen...)
	h.utility("sales", of("demand", "run"), 100, 0, 0, 100)
	stake := (50 + 500*random.Float64()) / p * []float64{-1, -1, 1}[random.IntN(3)]
	h.chance("burst", of("fault", "run"), 1, 0, 0, 0)
	h.chance("spill", of("burst"), 1, 0)
	h.utility("loss", of("spill"), stake, 0)
	// The plant runs on where more than half of the fair hints say so.
	runs, ways := 0.0, 1.0
	for k := range hints / 2 {
		runs, ways = runs+ways/(1<<hints), ways*float64(hints-k)/float64(k+1)
	}
	if h.worth = 50 + stake*runs*p*missed; seed%5 == 4 {
		h.worth = 50 + stake*runs*p
	}
	h.strategy = model.Strategy{"run": {Actions: of("a", "b"), Rule: rule}}
	return h
}

// coverage counts the estimates that miss the truth by more than four standard errors, and those too vague to use.
type coverage struct{ count, missed, vague int }

func (c *coverage) note(t *testing.T, seed uint64, got core.Evaluation, want float64) {
	t.Helper()
	if got.StandardError == 0 {
		t.Fatalf("seed %d: %+v is not simulated", seed, got)
	}
	if c.count++; !(math.Abs(got.ExpectedUtility-want) <= 4*got.StandardError) {
		c.missed++
		t.Logf("seed %d: %+v, for a value of %v", seed, got, want)
	}
	if got.StandardError > 25 {
		c.vague++
		t.Logf("seed %d: %+v is vague", seed, got)
	}
}

func (c *coverage) check(t *testing.T) {
	t.Helper()
	if 100*c.missed > c.count || 10*c.vague > c.count {
		t.Errorf("%+v", *c)
	}
}

func TestASimulatedValueSeesRareOutcomes(t *testing.T) {
	var evaluated, analysed coverage
	for seed := range uint64(100) {
		h, o := newHazardous(seed), core.Options{WorkLimit: 3e7, Seed: seed}
		value, err := core.Evaluate(t.Context(), h.Model, h.strategy, o)
		if err != nil {
			t.Fatal(err)
		}
		evaluated.note(t, seed, *value, h.worth)
		a, err := core.Analyze(t.Context(), h.Model, core.AnalysisOptions{Options: o, Strategy: h.strategy})
		if err != nil {
			t.Fatal(err)
		}
		analysed.note(t, seed, a.Evaluation, h.worth)
		if !slices.ContainsFunc(a.Distribution, func(o core.Outcome) bool { return math.Abs(o.Utility) > 1e5 }) {
			t.Errorf("seed %d: the rare outcome is not among %v", seed, a.Distribution)
		}
	}
	evaluated.check(t)
	analysed.check(t)
}

// endangered adds to a small model a rare fault, which is costly under one action of a decision.
func endangered(c oracle.Case) *model.Model {
	random := rand.New(rand.NewPCG(c.Seed, 1))
	b := builder{&model.Model{Recall: c.Recall, Nodes: slices.Clone(c.Nodes)}, random}
	p, decision := math.Pow(10, -4-5*random.Float64()), c.Nodes[c.Open[0]]
	b.chance("crack", nil, math.Sqrt(p))
	b.chance("fault", of("crack"), math.Sqrt(p), 0)
	b.decision("notice", "crack", "fault")
	loss := make([]float64, 2*len(decision.States))
	loss[random.IntN(len(decision.States))] = -1e10 * oracle.Tolerance(c.Model) * random.Float64() / p
	b.utility("loss", of("fault", decision.Name), loss...)
	b.Nodes[len(b.Nodes)-1].Table = loss
	b.utility("fuss", of("notice", "fault"), 0, 0, 0, -1e8*oracle.Tolerance(c.Model))
	return b.Model
}

func TestSolveSeesRareOutcomesWhereItMustSimulate(t *testing.T) {
	var solved coverage
	for c := range oracle.Cases(900, oracle.Features{}) {
		if len(c.Open) == 0 {
			continue
		}
		m := endangered(c)
		s := solve(t, m, core.Options{MemoryLimit: 40, WorkLimit: 1e7, Seed: c.Seed})
		if s.StandardError == 0 {
			continue
		}
		if s.Gap <= 0 || s.Gap != s.UpperBound-s.ExpectedUtility {
			t.Errorf("seed %d: the value is %+v, the bound %v and the gap %v", c.Seed, s.Evaluation, s.UpperBound, s.Gap)
		}
		// In these units a typical utility is 100.
		scale := 1e-8 / oracle.Tolerance(c.Model)
		solved.note(t, c.Seed, core.Evaluation{ExpectedUtility: scale * s.ExpectedUtility, StandardError: scale * s.StandardError}, scale*oracle.New(m, nil).Value(s.Strategy))
	}
	if solved.check(t); solved.count < 100 {
		t.Errorf("only %d values were simulated", solved.count)
	}
}

// design has a cheap choice that cracks once in so many times, and then loses a thousand times that number.
func design(readings int, odds float64) *model.Model {
	b, seen := newBuilder(model.Limited), of("alarm")
	b.chance("demand", nil, 0.5)
	for i := range readings {
		b.chance(name("reading", i), of("demand"), 0.7, 0.3)
		seen = append(seen, name("reading", i))
	}
	b.decision("design")
	b.chance("crack", of("design"), 1/odds, 0)
	b.chance("alarm", of("crack"), 0.5, 0.01)
	b.decision("run", seen...)
	b.chance("burst", of("crack", "run"), 1, 0.9, 0, 0)
	b.utility("sales", of("demand", "run"), 100, 0, 0, 100)
	b.utility("cost", of("design"), 0, -10)
	b.utility("loss", of("burst"), -1000*odds, 0)
	return b.Model
}

func TestAWideModelPaysToAvoidARareRuin(t *testing.T) {
	for _, odds := range []float64{1e4, 1e7, 1e12} {
		a := analyze(t, design(40, odds), core.AnalysisOptions{Options: core.Options{WorkLimit: 4e8}})
		if a.Marginals["design"][1].Value != 1 || a.ExpectedUtility < 88 || a.ExpectedUtility > a.Solution.UpperBound || a.StandardError > 0.2 {
			t.Errorf("at odds of %g, the safe design is worth about 89.5, and the result is %+v", odds, a.Evaluation)
		}
		if cheap := a.ActionValues["design"].Rows[0].Actions[0].Gain; cheap.Value > -800 || cheap.Value < -1100 {
			t.Errorf("at odds of %g, the cheap design loses about 940, not %+v", odds, cheap)
		}
	}
}

func TestTheLearnerAloneAvoidsARareRuin(t *testing.T) {
	for _, odds := range []float64{1e4, 1e7, 1e12} {
		problem, in := testbed.Input(t, design(40, odds))
		r := record.New(in.Diagram)
		learn.Learn(in.Diagram, r, 1, testbed.Budget(5e7))
		if value := evaluate(t, problem.Model.Model, problem.Named(r.Candidate.Strategy), core.Options{WorkLimit: 1e8}); value.ExpectedUtility < 70 {
			t.Errorf("at odds of %g, its rules are worth %+v", odds, value)
		}
	}
}
