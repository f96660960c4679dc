package core_test

import (
	"context"
	"errors"
	"math"
	"strings"
	"testing"
	"time"

	"limid/core"
	"limid/core/internal/oracle"
	"limid/core/model"
)

func checkOptimal(t *testing.T, s *core.Solution, want, tolerance float64) {
	t.Helper()
	if s.Status != core.Optimal || !(math.Abs(s.ExpectedUtility-want) <= tolerance) || s.Gap != 0 {
		t.Fatalf("%s at %v with a gap of %v, not optimal at %v", s.Status, s.ExpectedUtility, s.Gap, want)
	}
}

func checkError(t *testing.T, err error, code model.Code, words ...string) {
	t.Helper()
	failure, is := errors.AsType[*model.Error](err)
	if !is || failure.Code != code {
		t.Fatalf("got %v, not %s", err, code)
	}
	for _, word := range words {
		if !strings.Contains(failure.Message, word) {
			t.Errorf("%q does not say %q", failure.Message, word)
		}
	}
}

func TestPigBreedingHasItsKnownValues(t *testing.T) {
	checkOptimal(t, solve(t, pigs(3, model.Limited), core.Options{}), 726.8121, 1e-9)
	checkOptimal(t, solve(t, pigs(3, model.Full), core.Options{}), 729.225, 1e-9)
	checkOptimal(t, solve(t, pigs(7, model.Full), core.Options{}), 668.90919952, 1e-8)
	checkOptimal(t, solve(t, pigs(30, model.Limited), core.Options{Method: core.Exact}), 647.338004, 1e-6)
}

func TestRecallMayBeLeftOutOnlyWhereItMakesNoDifference(t *testing.T) {
	_, err := core.Solve(t.Context(), pigs(3, ""), core.Options{})
	checkError(t, err, model.InvalidModel, "recall", "d[2]")
	checkOptimal(t, solve(t, ring(2, 4, ""), core.Options{}), solve(t, ring(2, 4, model.Full), core.Options{}).ExpectedUtility, 1e-12)

	for c := range oracle.Cases(500, oracle.Features{}) {
		if s, err := core.Solve(t.Context(), &model.Model{Nodes: c.Nodes}, core.Options{}); err == nil {
			checkOptimal(t, s, c.Best, oracle.Tolerance(c.Model))
		} else {
			checkError(t, err, model.InvalidModel, "recall")
		}
	}
}

func TestEachTeamIsASubmodelOfItsOwn(t *testing.T) {
	m := teams(2, true)
	best, _ := oracle.New(m, nil).Optimum(math.MaxInt)
	s := solve(t, m, core.Options{})
	if checkOptimal(t, s, best, 1e-10); s.Stats.Submodels != 2 {
		t.Errorf("there are %d submodels, not 2", s.Stats.Submodels)
	}
}

func TestLongEvidenceDoesNotUnderflow(t *testing.T) {
	const steps = 1200
	evidence := map[string]string{}
	for step := range steps {
		evidence[name("o", step)] = []string{"a", "b"}[step%2]
	}
	// The readings before a step say the same as those after it, counted from their own end of the chain.
	hints := []float64{0.5} // the belief that a step is in the state that it reads, from the steps before it
	for range steps {
		hint := hints[len(hints)-1]
		belief := 0.8 * hint / (0.8*hint + 0.2*(1-hint))
		hints = append(hints, 0.1*belief+0.9*(1-belief))
	}
	want := 0.0
	for step := range steps {
		before, after := hints[step], hints[steps-1-step]
		agree, differ := 0.8*before*after, 0.2*(1-before)*(1-after)
		want += max(agree, differ) / (agree + differ)
	}
	checkOptimal(t, solve(t, tracking(steps), core.Options{Evidence: evidence}), want, 1e-8)
}

func TestBadEvidenceIsExplained(t *testing.T) {
	refuse := func(m *model.Model, evidence map[string]string, code model.Code, words ...string) {
		t.Helper()
		_, err := core.Solve(t.Context(), m, core.Options{Evidence: evidence})
		checkError(t, err, code, words...)
	}
	m := pigs(2, model.Limited)
	refuse(m, map[string]string{"t[1]": "a"}, model.InvalidOption, "t[1]", "d[0]", "still open")
	refuse(m, map[string]string{"prize": "a"}, model.InvalidOption, `Did you mean "price"`)
	refuse(m, map[string]string{"price": "a"}, model.InvalidOption, "utility")
	refuse(m, map[string]string{"h[0]": "c"}, model.InvalidOption, `no state "c"`)
	m.Nodes[0].Table = []float64{0, 1}
	refuse(m, map[string]string{"h[0]": "a"}, model.ImpossibleEvidence)
}

func TestAnAllZeroRowIsAnErrorOnlyWhereItCanOccur(t *testing.T) {
	b := newBuilder(model.Limited)
	b.decision("go")
	b.chance("copy", of("go"), 1, 0)
	b.chance("end", of("go", "copy"), 0.25, 0, 0, 0.5)
	b.utility("u", of("end"), 1, 0)
	copy(b.Nodes[2].Table[2:6], []float64{0, 0, 0, 0})
	checkOptimal(t, solve(t, b.Model, core.Options{}), 0.5, 0)

	b.Nodes[1].Table = []float64{1, 0, 1e-9, 1 - 1e-9}
	_, err := core.Solve(t.Context(), b.Model, core.Options{})
	checkError(t, err, model.InvalidModel, "end", "go = b", "copy = a")

	b.Nodes[0].Allowed = []bool{true, false}
	checkOptimal(t, solve(t, b.Model, core.Options{}), 0.25, 0)
}

func TestAHugePenaltyHidesNoSmallDifference(t *testing.T) {
	m := pigs(6, model.Limited)
	want := solve(t, m, core.Options{}).ExpectedUtility
	b := builder{Model: m}
	b.decision("gamble")
	b.utility("ruin", of("gamble", name("h", 6)), 0, 0, -1e15, -1e15)
	checkOptimal(t, solve(t, m, core.Options{}), want, 1e-8)
}

func TestModelsWithLittleInThemAreOrdinary(t *testing.T) {
	b := newBuilder("")
	b.chance("coin", nil, 0.25)
	checkOptimal(t, solve(t, b.Model, core.Options{}), 0, 0)
	b.utility("prize", of("coin"), 8, 0)
	b.utility("fee", nil, -1)
	checkOptimal(t, solve(t, b.Model, core.Options{Method: core.Temporal}), 1, 0)
	b.decision("idle", "coin")
	if s := solve(t, b.Model, core.Options{}); len(s.Strategy["idle"].Table) != 1 {
		t.Errorf("a decision that affects nothing has the policy %+v", s.Strategy["idle"])
	}
}

func TestAWideModelGetsRulesFromAutoAndARefusalFromTheRest(t *testing.T) {
	m := ring(40, 3, model.Full)
	s := solve(t, m, core.Options{WorkLimit: 3e8})
	if s.Status != core.Feasible || s.StoppedBy != core.ByWork || s.StandardError <= 0 || s.Gap > 0.1*s.UpperBound || s.Strategy[name("d", 0)].Rule == nil {
		t.Errorf("%s by %s: %+v with a gap of %v", s.Status, s.StoppedBy, s.Evaluation, s.Gap)
	}
	again := evaluate(t, m, s.Strategy, core.Options{WorkLimit: 1e8, Seed: 1})
	if math.Abs(again.ExpectedUtility-s.ExpectedUtility) > 4*math.Hypot(again.StandardError, s.StandardError) {
		t.Errorf("Solve says %+v, and Evaluate %+v", s.Evaluation, again)
	}
	for _, method := range []core.Method{core.Exact, core.Temporal, core.Greedy, core.Annealing, core.Restarts} {
		_, err := core.Solve(t.Context(), m, core.Options{Method: method})
		checkError(t, err, model.TooLarge, "TiB", "512 MiB", `"auto"`)
	}
	_, err := core.Bound(t.Context(), m, core.Options{Method: core.WMB, IBound: 35})
	checkError(t, err, model.TooLarge, "iBound")
}

func TestEveryLimitEndsACallWithTheBestSoFar(t *testing.T) {
	m := pigs(40, model.Full)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	last := core.Progress{ExpectedUtility: math.Inf(-1), UpperBound: math.Inf(1)}
	watch := func(p core.Progress) {
		if p.UpperBound > last.UpperBound || p.ExpectedUtility < last.ExpectedUtility {
			t.Errorf("%+v is reported after %+v", p, last)
		}
		if last = p; !math.IsNaN(p.ExpectedUtility) {
			cancel()
		}
	}
	for want, o := range map[core.Stop]core.Options{
		core.ByWork:        {WorkLimit: 1e7},
		core.ByTime:        {TimeLimit: time.Microsecond},
		core.ByConvergence: {Tolerance: 0.5},
		core.BySignal:      {OnProgress: watch},
	} {
		callContext := t.Context()
		if want == core.BySignal {
			callContext = ctx
		}
		s, err := core.Solve(callContext, m, o)
		if err != nil || s.StoppedBy != want || s.Status != core.Feasible || len(s.Strategy) != 40 || !(s.Gap > 0) {
			t.Errorf("%s: got %+v, %v", want, s, err)
		}
	}
	if _, err := core.Solve(ctx, m, core.Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled context gives %v", err)
	}
}

func TestTheSeedAloneDecidesTheResult(t *testing.T) {
	value := func(seed uint64) float64 {
		return solve(t, ring(30, 2, model.Full), core.Options{WorkLimit: 3e7, Seed: seed}).ExpectedUtility
	}
	if first, again, other := value(1), value(1), value(2); first != again || first == other {
		t.Errorf("one seed gives %v and %v, and another %v", first, again, other)
	}
}

func TestWrongOptionsAreRefused(t *testing.T) {
	for word, o := range map[string]core.Options{
		`Did you mean "greedy"`: {Method: "gready"},
		`"wmb"`:                 {Method: core.WMB},
		"tolerance":             {Tolerance: math.NaN()},
		"workLimit":             {WorkLimit: -1},
	} {
		_, err := core.Solve(t.Context(), pigs(1, ""), o)
		checkError(t, err, model.InvalidOption, word)
	}
}
