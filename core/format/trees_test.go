package format_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"limid/core"
	"limid/core/format"
	"limid/core/model"
)

func provenValue(t *testing.T, files format.Files) float64 {
	t.Helper()
	s, err := core.Solve(t.Context(), parse(t, files), core.Options{})
	if err != nil || s.Status != core.Optimal {
		t.Fatalf("got %+v and %v", s, err)
	}
	return s.ExpectedUtility
}

func TestTreesInFilesHaveTheirValues(t *testing.T) {
	const restriction = `<Potential type="Table" role="linkRestriction"><Variables><Variable name="Probe" /><Variable name="Reading" /></Variables><Values>0 1 0 1</Values></Potential>`
	const revelation = `<RevelationCondition><State name="yes" /></RevelationCondition>`
	for name, c := range map[string]struct {
		files format.Files
		want  float64
	}{
		"probe after a stain": {sample(t, "leak.pgmx"), -0.4*5 - 0.2*30},
		"no stain is seen":    {sample(t, "leak.pgmx", "<AlwaysObserved />", ""), -5 - 0.2*30},
		"nothing is revealed": {sample(t, "leak.pgmx", revelation, ""), -0.4 * 30},
		"dig before probing":  {sample(t, "leak.pgmx", "</Links>", `<Link directed="true"><Variable name="Dig" /><Variable name="Probe" /></Link></Links>`), -0.4 * 30},
		"a plain diagram": {sample(t, "leak.pgmx", restriction, "", revelation, "", "0 0 1 0 0 0 0 1", "1 0 1 0 0 1 0 1", `"Reading" type="finiteStates" role="chance">`, `"Reading" type="finiteStates" role="chance"><AlwaysObserved />`,
			"</Links>", `<Link directed="true"><Variable name="Probe" /><Variable name="Dig" /></Link></Links>`), -0.2 * 30},
		"kiosk":         {sample(t, "kiosk.silverdecisions"), -20 + 0.4*100 + 0.3*50 + 0.3*0.5},
		"minimised":     {sample(t, "kiosk.silverdecisions", "maximization", "minimization"), -5},
		"second payoff": {sample(t, "kiosk.silverdecisions", `"title"`, `"viewMode": "criterion2", "title"`), 8},
		"two criteria":  {sample(t, "kiosk.silverdecisions", "expected-value-maximization", "max-min"), 2*35.15 - 8},
	} {
		if got := provenValue(t, c.files); math.Abs(got-c.want) > 1e-9 {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

// A clinic has tests in free order, each with a fee and its chances of a positive result without and with the disease.
type clinic struct {
	fees    []float64
	chances [][2]float64
}

var payoffs = [2][2]float64{{0, -100}, {-30, -40}}

// best tries every order. It takes the weights of health and disease, and the tests that are done.
func (c clinic) best(weights [2]float64, done int) float64 {
	best := max(weights[0]*payoffs[0][0]+weights[1]*payoffs[0][1], weights[0]*payoffs[1][0]+weights[1]*payoffs[1][1])
	for k, p := range c.chances {
		if done&(1<<k) == 0 {
			positive, negative := [2]float64{weights[0] * p[0], weights[1] * p[1]}, [2]float64{weights[0] * (1 - p[0]), weights[1] * (1 - p[1])}
			best = max(best, c.best(positive, done|1<<k)+c.best(negative, done|1<<k)-c.fees[k]*(weights[0]+weights[1]))
		}
	}
	return best
}

func (c clinic) file() format.Files {
	const states = `<States><State name="no"/><State name="yes"/></States>`
	names := func(names ...string) string {
		return `<Variable name="` + strings.Join(names, `"/><Variable name="`) + `"/>`
	}
	node := func(name, role string) string {
		return fmt.Sprintf(`<Variable name=%q role=%q>%s</Variable>`, name, role, states)
	}
	table := func(values []float64, scope ...string) string {
		return `<Potential type="Table"><Variables>` + names(scope...) + "</Variables><Values>" + strings.Trim(fmt.Sprint(values), "[]") + "</Values></Potential>"
	}
	variables, links := node("Ill", "chance")+node("Treat", "decision")+node("Health", "utility"), ""
	potentials := table([]float64{0.7, 0.3}, "Ill") + table(slices.Concat(payoffs[0][:], payoffs[1][:]), "Health", "Ill", "Treat")
	for k, p := range c.chances {
		test, result, fee := fmt.Sprint("Test", k), fmt.Sprint("Result", k), fmt.Sprint("Fee", k)
		variables += node(test, "decision") + node(result, "chance") + node(fee, "utility")
		links += `<Link directed="true">` + names(test, result) + table([]float64{0, 1, 0, 1}, test, result) + `<RevelationCondition><State name="yes"/></RevelationCondition></Link>`
		potentials += table([]float64{0, 0, 1 - p[0], p[0], 0, 0, 1 - p[1], p[1]}, result, test, "Ill") + table([]float64{0, -c.fees[k]}, fee, test)
	}
	return format.Files{Data: fmt.Appendf(nil, `<ProbModelXML><ProbNet type="DAN"><Variables>%s</Variables><Links>%s</Links><Potentials>%s</Potentials></ProbNet></ProbModelXML>`, variables, links, potentials)}
}

func randomClinic(seed, tests int) (c clinic) {
	random := rand.New(rand.NewPCG(uint64(seed), 0))
	for range tests {
		c.fees, c.chances = append(c.fees, 3*random.Float64()), append(c.chances, [2]float64{0.4 * random.Float64(), 1 - 0.4*random.Float64()})
	}
	return c
}

func TestDecisionsInFreeOrderAgreeWithEveryOrder(t *testing.T) {
	for seed := range 20 {
		c := randomClinic(seed, seed%5)
		if got, want := provenValue(t, c.file()), c.best([2]float64{0.7, 0.3}, 0); math.Abs(got-want) > 1e-9 {
			t.Errorf("seed %d: got %v, want %v", seed, got, want)
		}
	}
	_, err := format.Parse(randomClinic(1, 12).file(), format.Options{})
	if e := asError(t, err); e.Code != model.TooLarge || !strings.Contains(e.Message, "the limit is 5") {
		t.Errorf("got %v", e)
	}
}

func TestWhatATreeCannotHoldIsRefusedWithItsLine(t *testing.T) {
	for _, c := range []struct {
		file, from, to string
		line           int
		want           string
	}{
		{"kiosk.silverdecisions", `"2 * t"`, `"process.exit(1)"`, 13, "childEdges[0].payoff[0]"},
		{"kiosk.silverdecisions", "t = 100", "f(x) = x", 6, "only assignments"},
		{"kiosk.silverdecisions", "expected-value-maximization", "maxi-min", 3, `the rule "maxi-min"`},
		{"kiosk.silverdecisions", `"probability": "#"`, `"probability": 0.9`, 12, "sum to 1.3"},
		{"leak.pgmx", "0 1 0 1", "0 1", 17, "the restriction needs"},
		{"leak.pgmx", "0.8 0.2", "0.8 0.4", 25, "sums to 1.2"},
		{"leak.pgmx", "</Links>", `<Link directed="true"><Variable name="Reading" /><Variable name="Probe" /></Link></Links>`, 7, "cycle"},
	} {
		_, err := format.Parse(sample(t, c.file, c.from, c.to), format.Options{})
		if e := asError(t, err); e.Line != c.line || !strings.Contains(e.Message, c.want) {
			t.Errorf("%s: got %v", c.to, e)
		}
	}
}

func TestAUtilityMayBeAFunctionOfOthers(t *testing.T) {
	got := provenValue(t, sample(t, "leak.pgmx", "</Variables>", `<Variable name="Net" type="numeric" role="utility" /></Variables>`,
		"</Potentials>", `<Potential type="Function"><UtilityVariable name="Net" /><Variables><Variable name="Damage" /></Variables><Function>-abs({Damage}) * 2</Function></Potential></Potentials>`))
	if want := -0.4*5 - 0.2*60; math.Abs(got-want) > 1e-9 {
		t.Errorf("got %v, want %v", got, want)
	}
}
