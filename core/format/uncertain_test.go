package format_test

import (
	"math"
	"strings"
	"testing"

	"limid/core"
	"limid/core/format"
	"limid/core/model"
)

// uncertainValues has a distribution and its arguments for each entry, between semicolons.
func uncertainValues(values, entries string) string {
	text := "<Values>" + values + "</Values><UncertainValues>"
	for entry := range strings.SplitSeq(entries, ";") {
		if kind, arguments, _ := strings.Cut(strings.TrimSpace(entry), " "); kind == "" {
			text += "<Value/>"
		} else {
			text += `<Value distribution="` + kind + `">` + arguments + "</Value>"
		}
	}
	return text + "</UncertainValues>"
}

// momentsOf gives the mean and the variance over the draws of a model's total, once it has been saved and opened.
func momentsOf(t *testing.T, files format.Files) (own, mean, variance float64) {
	t.Helper()
	m := parse(t, must(format.Serialize(parse(t, files), format.JSON)))
	r := must(core.Uncertainty(t.Context(), m, core.UncertaintyOptions{Draws: 20_000}))
	return must(core.Solve(t.Context(), m, core.Options{})).ExpectedUtility, r.ExpectedUtility.Value, r.ExpectedUtility.Error * r.ExpectedUtility.Error * 20_000
}

func TestOpenMarkovsDistributionsHaveTheirMoments(t *testing.T) {
	const three = `<States><State name="a"/><State name="b"/><State name="c"/></States>`
	utility := func(entry string) format.Files {
		return network("InfluenceDiagram", variable("U", "utility", ""), potential("Table", "U", uncertainValues("7", entry)), "")
	}
	row := func(entries string) format.Files {
		return network("InfluenceDiagram", variable("X", "chance", three)+variable("U", "utility", ""),
			potential("Table", "X", uncertainValues("0.2 0.2 0.6", entries))+potential("Table", "U X", "<Values>0 0 35</Values>"), "")
	}
	cycles := func(potentials string) format.Files {
		return network("MID", variable("X@0", "chance", noYes)+variable("X@1", "chance", noYes)+variable("U@0", "utility", ""), potentials,
			"<InferenceOptions><TemporalOptions><Transition>END</Transition></TemporalOptions></InferenceOptions>")
	}
	shape := math.Exp(0.3)
	later := math.Exp2(shape) - 1
	failures, byRate, byShape := 100*(2-1/math.E-math.Exp(-later)), 1/math.E+later*math.Exp(-later), math.Exp(-later)*(later+1)*math.Ln2*shape
	for name, c := range map[string]struct {
		files               format.Files
		own, mean, variance float64
	}{
		"gamma":       {utility("Gamma 8 0.5"), 7, 4, 2},
		"by moments":  {utility("Gamma-mv 6 2"), 7, 6, 4},
		"range":       {utility("Range 1 7"), 7, 4, 3},
		"triangular":  {utility("Triangular 0 6 6"), 7, 4, 2},
		"normal":      {utility("Normal -2 3"), 7, -2, 9},
		"lognormal":   {utility("LogNormal 0 0.3"), 7, math.Exp(0.045), math.Expm1(0.09) * math.Exp(0.09)},
		"dirichlet":   {row("Dirichlet 1; Dirichlet 1; Dirichlet 3"), 21, 21, 49},
		"complement":  {row("Beta 1 4; Exact 0.2; Complement 1"), 21, 21, -1},
		"complements": {row("Beta 1 4; Complement 1; Complement 3"), 21, 21, 26.25 * 26.25 * 0.16 / 6},
		"product": {network("InfluenceDiagram", variable("A", "utility", "")+variable("B", "utility", "")+variable("U", "utility", ""),
			potential("Table", "A", uncertainValues("2", "Normal 2 1"))+potential("Table", "B", "<Values>-3</Values>")+potential("Product", "U A B", ""), ""), -6, -6, 9},
		// All three steps have the same draw, so their variances do not just add.
		"same as previous": {cycles(potential("Table", "X@0", uncertainValues("0.5 0.5", "Complement 1; Range 0 1")) + potential("Same as previous", "X@1", "") +
			potential("Table", "U@0 X@0", "<Values>0 6</Values>")), 9, 9, 27},
		"regression": {network("InfluenceDiagram", variable("X", "chance", noYes)+variable("U", "utility", ""), potential("Table", "X", "<Values>0 1</Values>")+
			potential("Linear combination", "U X", "<Coefficients>1 2</Coefficients><CovarianceMatrix>4 -1 9</CovarianceMatrix>"), ""), 3, 3, 11},
		// So small a spread leaves the two chances all but linear in the coefficients.
		"hazard": {cycles(potential("Table", "X@0", "<Values>1 0</Values>") + potential("Hazard (Weibull)", "X@1", "<Coefficients>0.3 0</Coefficients><CholeskyDecomposition>0.01 0 0.01</CholeskyDecomposition>") +
			potential("Table", "U@0 X@0", "<Values>0 100</Values>")), failures, failures, byRate*byRate + byShape*byShape},
	} {
		if c.variance < 0 {
			// A share above 0.8 leaves no complement.
			if _, err := core.Uncertainty(t.Context(), parse(t, c.files), core.UncertaintyOptions{Draws: 20_000}); err == nil || !strings.Contains(err.Error(), "The draw X_a = 0.") {
				t.Errorf("%s: got %v", name, err)
			}
			continue
		}
		own, mean, variance := momentsOf(t, c.files)
		if !near(own, c.own) || math.Abs(mean-c.mean) > 0.03*math.Sqrt(c.variance) || math.Abs(variance/c.variance-1) > 0.05 {
			t.Errorf("%s: %v as it stands, and %v with a variance of %v", name, own, mean, variance)
		}
	}
}

func TestADistributionThatCannotBeReadIsNamed(t *testing.T) {
	for _, entry := range []string{"Weibull 1 2", "Beta 0 1", "Gamma 1", "Normal 1 1; Normal 1 1"} {
		m := parse(t, network("InfluenceDiagram", variable("Fee", "utility", ""), potential("Table", "Fee", uncertainValues("7", entry)), ""))
		if m.Parameters != nil || !strings.Contains(m.Description, "not drawn: in Fee.") || must(model.Unroll(m)).Nodes[0].Table[0] != 7 {
			t.Errorf("%s: %+v", entry, m)
		}
	}
}
