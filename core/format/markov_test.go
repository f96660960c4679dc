package format_test

import (
	"math"
	"testing"

	"limid/core"
	"limid/core/format"
	"limid/core/model"
)

// A valve is what valve.pgmx says, or an edit of it.
type valve struct {
	first, last   int
	age           float64
	costs, effect float64
}

// followed gives the discounted cost and years of one choice, from the chance of each amount of wear.
func (v valve) followed(choice float64) (cost, years float64) {
	cost = 100 + 300*choice
	worn, fails := map[float64]float64{0: 1}, 0.0
	for step := range v.last + 1 {
		if t := float64(step); step > 0 {
			next, shape := map[float64]float64{}, math.Exp(0.3)
			for wear, p := range worn {
				holds := math.Exp(math.Exp(-2-choice+0.02*wear) * (math.Pow(t-1, shape) - math.Pow(t, shape)))
				next[wear+6], next[0] = p*holds, next[0]+p*(1-holds)
			}
			worn, fails = next, next[0]
		}
		life := 0.5 - 0.3*fails
		if v.age+6*float64(step) > 612 {
			life -= 0.1
		}
		if step >= v.first {
			cost, years = cost+60*fails*math.Pow(v.costs, float64(step)), years+life*math.Pow(v.effect, float64(step))
		}
	}
	return cost, years
}

func TestAMarkovDiagramHasTheCostsAndEffectsOfItsCohort(t *testing.T) {
	const finding = `</ProbNet><Evidence><EvidenceCase><Finding variable="Age [0]" numericValue="594.5" /></EvidenceCase></Evidence>`
	anchored := []string{`<Variable name="Valve" /></Variables><Values>100 400`, `<Variable name="Valve" /><Variable name="Fails" timeSlice="0" /></Variables><Values>100 400 0 0`}
	for name, c := range map[string]struct {
		edits   []string
		options format.Options
		steps   int
		valve
	}{
		"as saved":     {nil, format.Options{}, 6, valve{1, 5, 600, 1 / 1.1, 1 / 1.02}},
		"at the end":   {[]string{"BEGINNING", "END"}, format.Options{}, 5, valve{0, 4, 600, 1 / 1.1, 1 / 1.02}},
		"one cycle":    {[]string{"BEGINNING", "END"}, format.Options{Horizon: 1}, 1, valve{0, 0, 600, 1, 1}},
		"overridden":   {nil, format.Options{Horizon: 40, Discount: new(0.9)}, 41, valve{1, 40, 600, 0.9, 0.9}},
		"its old name": {[]string{`"MID"`, `"MPAD"`}, format.Options{}, 6, valve{1, 5, 600, 1 / 1.1, 1 / 1.02}},
		"own discount": {[]string{`"travel" value="0.21"`, `"travel" value="0.44"`}, format.Options{}, 0, valve{1, 5, 600, 1 / 1.2, 1 / 1.02}},
		"no role":      {[]string{`<CE_Criterion Criterion="travel" Value="Cost" />`, ""}, format.Options{}, 6, valve{1, 5, 600, 1 / 1.1, 1 / 1.02}},
		"unicriterion": {[]string{"COST_EFFECTIVENESS", "UNICRITERION"}, format.Options{}, 6, valve{1, 5, 600, 1 / 1.1, 1 / 1.02}},
		"a finding":    {[]string{"</ProbNet>", finding}, format.Options{}, 6, valve{1, 5, 594.5, 1 / 1.1, 1 / 1.02}},
		"outside time": {anchored, format.Options{}, 0, valve{1, 5, 600, 1 / 1.1, 1 / 1.02}},
	} {
		m, err := format.Parse(sample(t, "valve.pgmx", c.edits...), c.options)
		if err != nil || m.Steps != c.steps {
			t.Fatalf("%s: %v, %+v", name, err, m)
		}
		for choice := range int32(2) {
			got, err := core.Evaluate(t.Context(), m, model.Strategy{"Valve": {Actions: []string{"old", "new"}, Table: []int32{choice}}}, core.Options{})
			if err != nil {
				t.Fatal(name, err)
			}
			cost, years := c.followed(float64(choice))
			if own := got.Details.Criteria; len(own) != 2 || !near(own["money"].Value, cost) || !near(own["years"].Value, years) || !near(got.ExpectedUtility, 5000*years-cost) {
				t.Errorf("%s, valve %d: %v and %v, not a cost of %v for %v years", name, choice, got.ExpectedUtility, own, cost, years)
			}
		}
	}
}

func TestAScaleOfZeroOnlyReportsACriterion(t *testing.T) {
	ignored := solve(t, parse(t, sample(t, "valve.pgmx", `"travel" Value="2.0"`, `"travel" Value="0"`)))
	if own := ignored.Details.Criteria; own["travel"].Value <= 0 || !near(ignored.ExpectedUtility, 5000*own["years"].Value-own["money"].Value) {
		t.Errorf("a criterion with a scale of 0 counts, or is lost: %v", own)
	}
}
