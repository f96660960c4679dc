package core_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"limid/core"
	"limid/core/format"
	"limid/core/internal/oracle"
	"limid/core/model"
)

func fromJSON(t *testing.T, text string) *model.Model {
	t.Helper()
	m, err := format.Parse(format.Files{Data: []byte(text)}, format.Options{Format: format.JSON})
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func mustSurvey(t *testing.T, m *model.Model, o core.UncertaintyOptions) *core.Prospects {
	t.Helper()
	r, err := core.Uncertainty(t.Context(), m, o)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// isNear allows four standard errors, which must themselves be small.
func isNear(t *testing.T, what string, got core.Estimate, want, mostError float64) {
	t.Helper()
	if math.Abs(got.Value-want) > 4*got.Error+1e-9 || got.Error > mostError {
		t.Errorf("%s is %+v, not %v", what, got, want)
	}
}

// choosing has one decision, with an expression for the utility of each action.
func choosing(t *testing.T, parameters string, utilities ...string) *model.Model {
	t.Helper()
	var actions []string
	for k := range utilities {
		actions = append(actions, fmt.Sprint("a", k))
	}
	return fromJSON(t, fmt.Sprintf(`{"parameters": {%s}, "nodes": [{"name": "D", "type": "decision", "states": ["%s"]},
		{"name": "U", "type": "utility", "parents": ["D"], "table": ["%s"]}]}`, parameters, strings.Join(actions, `", "`), strings.Join(utilities, `", "`)))
}

func normalBelow(z float64) float64 { return math.Erfc(-z/math.Sqrt2) / 2 }

// normalLoss is E max(0, −X) for a normal X.
func normalLoss(mean, deviation float64) float64 {
	z := mean / deviation
	return deviation*math.Exp(-z*z/2)/math.Sqrt(2*math.Pi) - mean*normalBelow(-z)
}

func TestTheValueOfPerfectInformationIsTheNormalLoss(t *testing.T) {
	m := choosing(t, `"x": {"value": 3, "normal": [3, 4]}, "y": {"value": -1, "normal": [-1, 3]}, "idle": {"value": 0, "uniform": [0, 1]}`, "0", "x + y")
	r := mustSurvey(t, m, core.UncertaintyOptions{Draws: 20_000})
	if !r.Exact || !r.Complete || r.Draws != 20_000 || r.Lower != r.Upper || len(r.Strategies) != 2 {
		t.Fatalf("%+v", r)
	}
	isNear(t, "the mean", r.ExpectedUtility, 2, 0.04)
	isNear(t, "the value of all", r.ValueOfPerfectInformation, normalLoss(2, 5), 0.02)
	isNear(t, "the chance of the first", r.Strategies[0].Probability, normalBelow(0.4), 0.004)
	for k, want := range []core.ParameterValue{{Parameter: "x", Estimate: core.Estimate{Value: normalLoss(2, 4)}}, {Parameter: "y", Estimate: core.Estimate{Value: normalLoss(2, 3)}}, {Parameter: "idle"}} {
		if r.Parameters[k].Parameter != want.Parameter {
			t.Fatalf("the order is %+v", r.Parameters)
		}
		isNear(t, want.Parameter, r.Parameters[k].Estimate, want.Value, 0.03)
	}
	pinned := mustSurvey(t, m, core.UncertaintyOptions{Options: core.Options{Values: map[string]float64{"y": 1}}, Draws: 5000})
	isNear(t, "the value of x alone", pinned.ValueOfPerfectInformation, normalLoss(4, 4), 0.02)
}

func TestTheBestOnAverageMayBeBestAtNoDraw(t *testing.T) {
	// The first is best at the mean, and the next two away from it. The last is always second.
	best := "max(1 - 16 * x^2, 2 * max(x, -x))"
	r := mustSurvey(t, choosing(t, `"x": {"value": 0, "uniform": [-1, 1]}`, "1 - 16 * x^2", "2 * x", "-2 * x", best+" - 0.25"), core.UncertaintyOptions{})
	if r.Strategy["D"].Table[0] != 3 || r.Strategies[0].Probability.Value != 0 || len(r.Strategies) != 4 {
		t.Fatalf("%+v", r)
	}
	isNear(t, "the value of all", r.ValueOfPerfectInformation, 0.25, 0.02)
	if r.Parameters[0].Estimate != r.ValueOfPerfectInformation {
		t.Errorf("the only parameter is worth %+v, and all %+v", r.Parameters[0], r.ValueOfPerfectInformation)
	}
}

func TestEachDistributionHasItsMoments(t *testing.T) {
	for distribution, want := range map[string][2]float64{
		`"beta": [2, 6]`: {0.25, 1.0 / 12}, `"beta": [0.2, 0.3]`: {0.4, 0.32}, `"beta": [1e-9, 3e-9]`: {0.25, 0.25}, `"gamma": [3, 2]`: {6, 48}, `"gamma": [0.5, 2]`: {1, 3},
		`"normal": [-1, 2]`: {-1, 5}, `"lognormal": [1, 0.5]`: {math.Exp(1.125), math.Exp(2.5)}, `"uniform": [1, 4]`: {2.5, 7},
	} {
		for power, moment := range want {
			r := mustSurvey(t, choosing(t, `"x": {"value": 1, `+distribution+`}`, fmt.Sprint("x ^ ", power+1)), core.UncertaintyOptions{Draws: 4000})
			isNear(t, distribution, r.ExpectedUtility, moment, 0.06*math.Abs(moment))
		}
	}
}

func TestEvidenceWeighsTheDraws(t *testing.T) {
	// After one head, a uniform bias has the density 2p. The gate gives the next toss the same chance.
	m := fromJSON(t, `{"parameters": {"p": {"value": 0.5, "uniform": [0, 1]}}, "nodes": [
		{"name": "Seen", "type": "chance", "states": ["tails", "heads"], "table": ["1 - p", "p"]},
		{"name": "Next", "type": "chance", "states": ["tails", "heads"], "parents": ["Seen"], "noisyOr": {"leak": 0, "causes": ["p"]}},
		{"name": "Bet", "type": "decision", "states": ["tails", "heads"]},
		{"name": "Win", "type": "utility", "parents": ["Bet", "Next"], "table": [1, 0, 0, 1]}]}`)
	r := mustSurvey(t, m, core.UncertaintyOptions{Options: core.Options{Evidence: map[string]string{"Seen": "heads"}}, Draws: 4000})
	isNear(t, "the mean", r.ExpectedUtility, 2.0/3, 0.005)
	isNear(t, "the value of all", r.ValueOfPerfectInformation, 1.0/12, 0.004)
	isNear(t, "the chance of heads", r.Strategies[0].Probability, 0.75, 0.01)
}

func TestAcceptabilityIsTheChanceOfANetBenefit(t *testing.T) {
	m := fromJSON(t, `{"parameters": {"gain": {"value": 1, "normal": [1, 0.5]}, "fee": {"value": 10, "normal": [10, 2]}, "price": {"value": 1, "uniform": [0.5, 1.5]}},
		"criteria": {"cost": {"weight": -1}, "years": {"weight": "price"}}, "nodes": [
		{"name": "Treat", "type": "decision", "states": ["no", "yes"]},
		{"name": "Cost", "type": "utility", "criterion": "cost", "parents": ["Treat"], "table": [0, "fee"]},
		{"name": "Years", "type": "utility", "criterion": "years", "parents": ["Treat"], "table": [3, "3 + gain"]}]}`)
	r := mustSurvey(t, m, core.UncertaintyOptions{Cost: "cost", Effect: "years", Prices: []float64{40, 0, 8, 12}, Draws: 4000})
	if len(r.Strategies) != 2 || len(r.Acceptability) != 4 || !r.Complete {
		t.Fatalf("%+v", r)
	}
	isNear(t, "the mean", r.ExpectedUtility, 3, 0.02)
	isNear(t, "the cost of treating", r.Strategies[1].Details.Criteria["cost"], 10, 0.04)
	for k, price := range []float64{0, 8, 12, 40} {
		at, want := r.Acceptability[k], normalBelow((price-10)/math.Hypot(price/2, 2))
		if at.Price != price || math.Abs(at.Probabilities[1]-want) > 0.03 || math.Abs(at.Probabilities[0]+at.Probabilities[1]-1) > 1e-12 || (at.Best == 1) != (price > 10) {
			t.Errorf("%+v, where treating is best with chance %v", at, want)
		}
	}
	if usual := mustSurvey(t, m, core.UncertaintyOptions{Cost: "cost", Effect: "years", Draws: 30}).Acceptability; len(usual) != 21 || usual[20].Price != 2 {
		t.Errorf("the default prices are %+v", usual)
	}
}

// withCoin gives a model other numbers where a parameter falls on 1 and not on 0. It also returns that other model, and one with a hidden node for the coin.
func withCoin(m *model.Model, random *rand.Rand) (uncertain, other, hidden *model.Model) {
	uncertain, other, hidden = withNode(m, 0, func(*model.Node) {}), withNode(m, 0, func(*model.Node) {}), withNode(m, 0, func(*model.Node) {})
	uncertain.Parameters = []model.Parameter{{Name: "coin", Distribution: model.Beta, Arguments: [2]float64{1e-12, 1e-12}}}
	hidden.Nodes = append(hidden.Nodes, model.Node{Name: "Coin", Type: model.Chance, States: []string{"0", "1"}, Table: []float64{0.5, 0.5}})
	for i, n := range m.Nodes {
		if n.Type == model.Decision || random.IntN(3) == 0 {
			continue
		}
		table := slices.Clone(n.Table)
		if slices.Reverse(table); n.Type == model.Chance {
			table = oracle.RandomRows(random, len(table)/len(n.States), len(n.States), 0.2)
		}
		for at := range table {
			uncertain.Nodes[i].Expressions = append(uncertain.Nodes[i].Expressions, model.Expression{At: at, Text: fmt.Sprintf("(1 - coin) * (%v) + coin * (%v)", n.Table[at], table[at])})
		}
		other.Nodes[i].Table, hidden.Nodes[i].Table, hidden.Nodes[i].Parents = table, slices.Concat(n.Table, table), slices.Concat([]string{"Coin"}, n.Parents)
	}
	return uncertain, other, hidden
}

func TestUncertaintyAgreesWithBruteForce(t *testing.T) {
	const draws = 200
	gains, unproven := 0, 0
	for c := range oracle.Cases(200, oracle.Features{Forbidden: true}) {
		uncertain, other, hidden := withCoin(c.Model, rand.New(rand.NewPCG(c.Seed, 1)))
		if c.Seed%2 == 0 {
			uncertain = unlisted(uncertain)
		}
		otherWorld, hiddenWorld := oracle.New(other, nil), oracle.New(hidden, nil)
		otherBest, solved := otherWorld.Optimum(3000)
		best, solvedToo := hiddenWorld.Optimum(3000)
		if !solved || !solvedToo {
			continue
		}
		for _, work := range []int64{0, 1, 300_000, 3_000_000} {
			r := mustSurvey(t, uncertain, core.UncertaintyOptions{Options: core.Options{WorkLimit: work, Seed: c.Seed}, Draws: draws})
			if r.Withheld != "" {
				if work == 0 || r.Solved >= core.LeastDraws || r.StoppedBy != core.ByWork || !math.IsNaN(r.ValueOfPerfectInformation.Value) {
					t.Fatalf("seed %d, work %d: %+v", c.Seed, work, r)
				}
				continue
			}
			tolerance := 2 * oracle.Tolerance(hidden)
			values := [2]float64{c.Value(r.Strategy), otherWorld.Value(r.Strategy)}
			regrets := [2]float64{c.Best - values[0], otherBest - values[1]}
			// Some count of heads among the draws must explain the result exactly.
			explained := false
			for heads := range r.Draws + 1 {
				p := float64(heads) / float64(r.Draws)
				mean, regret := (1-p)*values[0]+p*values[1], (1-p)*regrets[0]+p*regrets[1]
				explained = explained || math.Abs(r.ExpectedUtility.Value-mean) <= tolerance && r.ValueOfPerfectInformation.Value <= regret+tolerance && (r.Solved < r.Draws || regret <= r.Upper+tolerance)
			}
			if !explained || r.Exact && r.Lower != r.Upper || r.Complete && r.Draws != draws || work == 0 && (!r.Exact || !r.Complete) {
				t.Fatalf("seed %d, work %d: %+v, where the values are %v and the regrets %v", c.Seed, work, r, values, regrets)
			}
			if !r.Exact {
				unproven++
			}
			if work > 0 {
				continue
			}
			// With a share p of heads in training, the strategy loses at most (max(p, 1 − p) / min(p, 1 − p)) times as much as the best.
			least := (c.Best+otherBest)/2 - best
			if loss := (regrets[0] + regrets[1]) / 2; loss > 1.7*least+tolerance {
				t.Fatalf("seed %d: the strategy loses %v on average, and the best %v", c.Seed, loss, least)
			}
			if least > tolerance {
				gains++
			}
		}
	}
	if gains < 20 || unproven < 20 {
		t.Errorf("only %d cases gain by information, and %d are unproven", gains, unproven)
	}
}

func TestUncertaintyUnderEvidenceAgreesWithAHiddenNode(t *testing.T) {
	sampled := 0
	for c := range oracle.Cases(200, oracle.Features{Evidence: true, Forbidden: true}) {
		uncertain, _, hidden := withCoin(c.Model, rand.New(rand.NewPCG(c.Seed, 1)))
		if c.Seed%3 == 0 {
			uncertain = unlisted(uncertain)
		}
		r := mustSurvey(t, uncertain, core.UncertaintyOptions{Options: core.Options{Evidence: c.Evidence, Seed: c.Seed}, Draws: 100})
		got, want := r.ExpectedUtility, oracle.New(hidden, c.Evidence).Value(r.Strategy)
		// A side of the coin that the evidence makes rare is met too seldom for the usual margin.
		if !(math.Abs(got.Value-want) <= 6*got.Error+2*oracle.Tolerance(hidden)) || !r.Complete {
			t.Errorf("seed %d: the mean is %+v, not %v", c.Seed, got, want)
		}
		if len(c.Evidence) > 0 && got.Error > 0 {
			sampled++
		}
	}
	if sampled < 50 {
		t.Errorf("only %d cases had evidence and an error", sampled)
	}
}

func TestUncertaintyRepeatsReportsAndStops(t *testing.T) {
	m := choosing(t, `"x": {"value": 3, "normal": [3, 4]}`, "0", "x")
	if a, b := mustSurvey(t, m, core.UncertaintyOptions{}), mustSurvey(t, m, core.UncertaintyOptions{}); !reflect.DeepEqual(a, b) {
		t.Error("two calls differ")
	}
	for _, own := range []*model.Model{m, unlisted(m)} {
		ctx, cancel := context.WithCancel(t.Context())
		var last core.Progress
		r, err := core.Uncertainty(ctx, own, core.UncertaintyOptions{Draws: 20_000, Options: core.Options{OnProgress: func(p core.Progress) {
			if last = p; p.Draws > 300 {
				cancel()
			}
		}}})
		cancel()
		if err != nil || r.Complete || r.StoppedBy != core.BySignal || r.Solved < last.Draws || r.Solved > 10_000 || last.UpperBound <= last.ExpectedUtility {
			t.Errorf("%+v after %+v (%v)", r, last, err)
		} else if own != m && (r.Exact || r.Upper <= r.Lower) {
			t.Errorf("some draws are not solved: %+v", r)
		}
	}
}

func TestUncertaintyRefusesWhatItCannotDraw(t *testing.T) {
	plain := choosing(t, `"x": {"value": 3, "normal": [3, 4]}`, "0", "x")
	priced := fromJSON(t, `{"parameters": {"p": {"value": 0.5, "normal": [0.5, 1]}}, "criteria": {"cost": {"weight": -1}, "years": {"weight": 0}}, "nodes": [
		{"name": "Cured", "type": "chance", "states": ["no", "yes"], "table": ["1 - p", "p"]}]}`)
	for _, c := range []struct {
		m    *model.Model
		o    core.UncertaintyOptions
		want string
	}{
		{choosing(t, `"x": 1`, "x"), core.UncertaintyOptions{}, "nothing to draw"},
		{plain, core.UncertaintyOptions{Draws: 1}, "draws must be from 2 to 100000"},
		{plain, core.UncertaintyOptions{Cost: "cost", Effect: "years"}, `no "criteria"`},
		{priced, core.UncertaintyOptions{Cost: "cost"}, "effect is missing"},
		{priced, core.UncertaintyOptions{Cost: "cost", Effect: "yeers"}, `Did you mean "years"?`},
		{priced, core.UncertaintyOptions{Cost: "cost", Effect: "cost"}, "two different criteria"},
		{priced, core.UncertaintyOptions{Cost: "cost", Effect: "years"}, "imply no price"},
		{priced, core.UncertaintyOptions{Cost: "cost", Effect: "years", Prices: []float64{-1}}, "none of them negative"},
		{priced, core.UncertaintyOptions{}, "narrow its distribution. Cured: "},
		{plain, core.UncertaintyOptions{Options: core.Options{MemoryLimit: 10_000}}, "Holding 1000 draws needs"},
		{plain, core.UncertaintyOptions{Options: core.Options{MemoryLimit: 200_000}, Samples: true}, "with their samples needs"},
		{plain, core.UncertaintyOptions{Options: core.Options{Risk: &core.Risk{CVaR: 0.5}}}, "takes no risk"},
		{plain, core.UncertaintyOptions{Groups: map[string][]string{"g": {"z"}}}, `no parameter "z"`},
		{plain, core.UncertaintyOptions{Groups: map[string][]string{"g": {}}}, "is empty"},
		{plain, core.UncertaintyOptions{Groups: map[string][]string{"x": {"x"}}}, "has the name of a parameter"},
	} {
		_, err := core.Uncertainty(t.Context(), c.m, c.o)
		if failure, is := errors.AsType[*model.Error](err); !is || !strings.Contains(failure.Message, c.want) {
			t.Errorf("got %v, not %q", err, c.want)
		}
	}
}
