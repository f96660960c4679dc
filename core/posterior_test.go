package core_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"limid/core"
	"limid/core/model"
)

// tossed has tosses whose chance is an expression, some heads first, and one utility.
func tossed(t *testing.T, parameters, chance, pays string, tosses, heads int) *model.Model {
	t.Helper()
	m := fromJSON(t, fmt.Sprintf(`{"steps": %d, "parameters": {%s}, "nodes": [
		{"name": "Toss", "type": "chance", "repeats": true, "states": ["tails", "heads"], "table": ["1 - (%[3]s)", "%[3]s"]},
		{"name": "D", "type": "decision", "states": ["pass", "play"]},
		{"name": "U", "type": "utility", "parents": ["D"], "table": [0, "%[4]s"]}]}`, tosses, parameters, chance, pays))
	m.Evidence = map[string]string{}
	for k := range tosses {
		m.Evidence[fmt.Sprint("Toss_", k)] = map[bool]string{true: "heads", false: "tails"}[k < heads]
	}
	return m
}

// posteriorMean integrates over a grid.
func posteriorMean(from, to float64, logPrior, chance, of func(float64) float64, tosses, heads int) float64 {
	const cells = 20_000
	sum, mass, top := 0.0, 0.0, math.Inf(-1)
	for i := range cells {
		x := from + (to-from)*(float64(i)+0.5)/cells
		log := logPrior(x) + float64(heads)*math.Log(chance(x)) + float64(tosses-heads)*math.Log1p(-chance(x))
		if log > top {
			sum, mass, top = sum*math.Exp(top-log), mass*math.Exp(top-log), log
		}
		sum, mass = sum+of(x)*math.Exp(log-top), mass+math.Exp(log-top)
	}
	return sum / mass
}

// The findings are many, and at odds with the prior, in every family and in units from tiny to huge.
func TestDrawsFollowThePosterior(t *testing.T) {
	same := func(x float64) float64 { return x }
	rate := func(x float64) float64 { return -math.Expm1(-x) }
	families := []struct {
		prior, chance      string
		from, to           float64
		logPrior, chanceOf func(float64) float64
	}{
		{`"beta": [3, 30]`, "x", 0, 1, func(x float64) float64 { return 2*math.Log(x) + 29*math.Log(1-x) }, same},
		{`"uniform": [0.05, 0.6]`, "x", 0.05, 0.6, func(float64) float64 { return 0 }, same},
		{`"gamma": [2, 0.05]`, "1 - exp(-x)", 0, 5, func(x float64) float64 { return math.Log(x) - x/0.05 }, rate},
		{`"lognormal": [-3, 0.5]`, "1 - exp(-x)", 0, 8, func(x float64) float64 { return -math.Log(x) - 2*math.Pow(math.Log(x)+3, 2) }, rate},
		{`"normal": [4, 0.5]`, "1 / (1 + exp(x))", -5, 8, func(x float64) float64 { return -2 * (x - 4) * (x - 4) }, func(x float64) float64 { return 1 / (1 + math.Exp(x)) }},
		// This one has two modes.
		{`"uniform": [0, 1]`, "3.9 * x * (1 - x)", 0, 1, func(float64) float64 { return 0 }, func(x float64) float64 { return 3.9 * x * (1 - x) }},
	}
	squares, cases := 0.0, 0.0
	for seed := range uint64(24) {
		random, f := rand.New(rand.NewPCG(seed, 3)), families[seed%6]
		tosses, unit := 10+random.IntN(90), []float64{1e-150, 1, 1e150}[random.IntN(3)]
		heads := int(float64(tosses) * (0.2 + 0.6*random.Float64()))
		m := tossed(t, `"x": {"value": 0.1, `+f.prior+`}, "y": {"value": 1, "uniform": [0.9, 1.1]}`, f.chance, fmt.Sprintf("%v * (6 + x * y)", unit), tosses, heads)
		r := mustSurvey(t, m, core.UncertaintyOptions{Options: core.Options{Seed: seed}, Draws: 100})
		z := (r.ExpectedUtility.Value/unit - 6 - posteriorMean(f.from, f.to, f.logPrior, f.chanceOf, same, tosses, heads)) / (r.ExpectedUtility.Error / unit)
		if squares, cases = squares+z*z, cases+1; !(math.Abs(z) < 4) || !r.Complete {
			t.Errorf("seed %d: off by %v errors: %+v", seed, z, r)
		}
	}
	if spread := math.Sqrt(squares / cases); spread < 0.6 || spread > 1.5 {
		t.Errorf("the estimates are off by %v errors on average, not about 1", spread)
	}
}

func TestFindingsTooImprobableForANumberStillCount(t *testing.T) {
	r := mustSurvey(t, tossed(t, `"x": {"value": 0.1, "beta": [1, 9]}`, "x", "x - 0.4", 1190, 599), core.UncertaintyOptions{Draws: 40})
	isNear(t, "the mean", r.ExpectedUtility, 0.1, 0.004)
}

func TestParametersThatOnlyMatterTogetherAreDrawnTogether(t *testing.T) {
	// The tosses tell of the sum alone, and the difference keeps its prior.
	const parameters, chance = `"a": {"value": 0, "normal": [0, 1]}, "b": {"value": 0, "normal": [0, 1]}`, "1 / (1 + exp(-a - b))"
	logistic := func(x float64) float64 { return 1 / (1 + math.Exp(-x)) }
	want := 2 + posteriorMean(-10, 10, func(x float64) float64 { return -x * x / 4 }, logistic, func(x float64) float64 { return 3 * x }, 60, 54)
	r := mustSurvey(t, tossed(t, parameters, chance, "3 * (a + b) + (a - b)^2", 60, 54), core.UncertaintyOptions{Draws: 400})
	isNear(t, "the mean", r.ExpectedUtility, want, 0.2)
}

func TestDrawsThatAgreeProveNothing(t *testing.T) {
	const x = `"x": {"value": 0, "normal": [0, 1]}, "y": {"value": 0, "normal": [0, 1]}`
	r := mustSurvey(t, choosing(t, x, "0", "x + y - 9"), core.UncertaintyOptions{})
	if r.ValueOfPerfectInformation.Error <= 0 || r.Parameters[0].Error <= 0 || r.Strategies[0].Probability.Error <= 0 || r.ExpectedUtility != (core.Estimate{}) {
		t.Errorf("only the mean is exact: %+v", r)
	}
	for _, m := range []*model.Model{choosing(t, x, "min(1, 6 - x)"), choosing(t, `"x": {"value": 0, "beta": [1e-9, 1e-4]}`, "1 - x")} {
		if r := mustSurvey(t, m, core.UncertaintyOptions{}); r.ExpectedUtility.Value != 1 || r.ExpectedUtility.Error <= 0 {
			t.Errorf("the mean is a little below 1, not %+v", r.ExpectedUtility)
		}
	}
}

func TestTooFewDrawsGiveNoEstimate(t *testing.T) {
	m := choosing(t, `"x": {"value": 3, "normal": [3, 4]}`, "0", "x")
	for advice, o := range map[string]core.UncertaintyOptions{
		"draws":     {Draws: core.LeastDraws - 1},
		"workLimit": {Options: core.Options{WorkLimit: 1000}},
	} {
		r := mustSurvey(t, m, o)
		if !strings.Contains(r.Withheld, "Raise "+advice) || !math.IsNaN(r.ValueOfPerfectInformation.Value) || r.Strategies != nil || r.Exact || r.Complete {
			t.Errorf("%s: %+v", advice, r)
		}
	}
}

func TestTheValueOfOneParameterFollowsASpike(t *testing.T) {
	for _, unit := range []float64{1e-200, 1, 1e140} {
		spike := fmt.Sprintf("%v * max(-5, 40 - 1000 * max(x - 0.3, 0.3 - x))", unit)
		r := mustSurvey(t, choosing(t, `"x": {"value": 0, "uniform": [0, 1]}, "idle": {"value": 1, "lognormal": [0, 3]}`, "0", spike), core.UncertaintyOptions{})
		all, one, idle := r.ValueOfPerfectInformation, r.Parameters[0], r.Parameters[1]
		if one.Parameter != "x" || one.Value < 0.97*all.Value || idle.Value > 2*idle.Error || math.Abs(all.Value-1.6*unit) > 4*all.Error {
			t.Errorf("unit %v: all is worth %+v, and each %+v", unit, all, r.Parameters)
		}
	}
}
