package format_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"limid/core"
	"limid/core/format"
	"limid/core/model"
)

func variable(name, role, inside string) string {
	name, slice, _ := strings.Cut(name, "@")
	if slice != "" {
		slice = ` timeSlice="` + slice + `"`
	}
	kind := "numeric"
	if strings.Contains(inside, "<States>") {
		kind = "finiteStates"
	}
	return fmt.Sprintf(`<Variable name="%s"%s type="%s" role="%s">%s</Variable>`, name, slice, kind, role, inside)
}

const noYes = `<States><State name="no"/><State name="yes"/></States>`

// potential has its variables in one text, with @ before a slice.
func potential(kind, variables, inside string) string {
	scope := ""
	for name := range strings.FieldsSeq(variables) {
		scope += variable(name, "", "")
	}
	return `<Potential type="` + kind + `"><Variables>` + scope + `</Variables>` + inside + `</Potential>`
}

func network(kind, variables, potentials, after string) format.Files {
	return format.Files{Data: fmt.Appendf(nil, `<ProbModelXML><ProbNet type="%s"><Variables>%s</Variables><Potentials>%s</Potentials></ProbNet>%s</ProbModelXML>`, kind, variables, potentials, after)}
}

// Each case draws every feature of the criteria by itself, so that they meet in pairs, and units from tiny to huge.
func TestCriteriaKeepTheirRolesScalesAndDiscounts(t *testing.T) {
	const cycles = 3
	asked, priced := 0, 0
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 5))
		pick := func(some ...float64) float64 { return some[random.IntN(len(some))] }
		selected, price := []string{"UNICRITERION", "COST_EFFECTIVENESS"}[random.IntN(2)], pick(1e-9, 3, 1e9)
		signOfCost, agree := pick(-1, 1), random.IntN(3) > 0
		variables, potentials, weights, scales, roles, rates := variable("Act", "decision", noYes), "", "", "", "", ""
		// Acting adds these to the cost, the effect and the unicriterion total. Not acting adds nothing.
		var cost, effect, total float64
		for _, name := range []string{"fees", "Effectiveness", "care"} {
			scale, rate, amount := pick(1, 1e-6, -1e6), pick(0, 0.05, 3), 1+random.Float64()
			utility, times := name+"Node", 1.0
			if random.IntN(2) == 0 {
				utility, times = utility+"@0", 0
				for step := range cycles {
					times += math.Pow(1+rate, -float64(step+1))
				}
			}
			weight, role := signOfCost*scale, "Cost"
			if name == "Effectiveness" {
				weight, role, effect = price*scale, name, amount*times
			} else if cost += amount * times; name == "care" && !agree {
				weight *= 2
			}
			total += weight / scale * amount * times
			variables += variable(utility, "utility", `<Criterion name="`+name+`"/>`)
			potentials += potential("Table", utility+" Act", fmt.Sprintf("<Values>0 %v</Values>", amount/scale))
			weights += fmt.Sprintf(`<Scale Criterion="%s" Value="%v"/>`, name, weight)
			scales += fmt.Sprintf(`<Scale Criterion="%s" Value="%v"/>`, name, scale)
			rates += fmt.Sprintf(`<DiscountRate Criterion="%s" value="%v" unit="YEAR"/>`, name, rate)
			if random.IntN(2) == 0 {
				roles += fmt.Sprintf(`<CE_Criterion Criterion="%s" Value="%s"/>`, name, role)
			}
		}
		m := parse(t, network("MID", variables, potentials, fmt.Sprintf(`<InferenceOptions><MulticriteriaOptions><SelectedAnalysisType>%s</SelectedAnalysisType>
			<Unicriterion><Scales>%s</Scales></Unicriterion><CostEffectiveness><Scales>%s</Scales><CE_Criteria>%s</CE_Criteria></CostEffectiveness></MulticriteriaOptions>
			<TemporalOptions><DiscountRates>%s</DiscountRates></TemporalOptions></InferenceOptions>`, selected, weights, scales, roles, rates)))
		m = parse(t, must(format.Serialize(m, format.JSON)))

		if selected != "UNICRITERION" || agree {
			hull := must(core.Frontier(t.Context(), m, core.FrontierOptions{Cost: "fees", Effect: "Effectiveness"}))
			if len(hull.Points) != 2 || !near(hull.Points[1].Ratio, cost/effect) {
				t.Fatalf("seed %d: the frontier is %+v, not a ratio of %v", seed, hull.Points, cost/effect)
			}
		}
		acting, o := model.Strategy{"Act": {Actions: []string{"no", "yes"}, Table: []int32{1}}}, core.Options{}
		if selected != "UNICRITERION" && (!agree || signOfCost > 0) {
			_, solving := core.Solve(t.Context(), m, o)
			_, writing := format.Serialize(m, format.NET)
			if asError(t, solving).Path != "values.price" || asError(t, writing).Path != "values.price" {
				t.Fatalf("seed %d: %v, and %v", seed, solving, writing)
			}
			asked, o.Values, total = asked+1, map[string]float64{"price": 7}, 7*effect-cost
		} else if selected != "UNICRITERION" {
			priced++
		}
		if got := must(core.Evaluate(t.Context(), m, acting, o)); !near(got.ExpectedUtility, total) {
			t.Fatalf("seed %d: acting is worth %v, not %v", seed, got.ExpectedUtility, total)
		}
	}
	if asked < 20 || priced < 20 {
		t.Errorf("only %d files had no price, and %d had one", asked, priced)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestOnlyAFindingEscapesThePrecision(t *testing.T) {
	branch := func(state, value string) string {
		return `<Branch><States><State name="` + state + `"/></States>` + potential("Delta", "Dose", "<NumericValue>"+value+"</NumericValue>") + `</Branch>`
	}
	tree := potential("Tree/ADD", "Dose Heavy", `<TopVariable name="Heavy"/><Branches>`+branch("no", "0.12")+branch("yes", "0.27")+`</Branches>`)
	even, certain := potential("Uniform", "Heavy", ""), potential("Table", "Heavy", "<Values>0 1</Values>")
	const finding = `<Evidence><EvidenceCase><Finding variable="Heavy" state="yes"/></EvidenceCase></Evidence>`
	for name, c := range map[string]struct {
		kind, potentials, after string
		want                    float64
	}{
		"open":           {"MID", even + tree, "", 0.2},
		"a finding":      {"MID", even + tree, finding, 0.27},
		"a delta":        {"MID", potential("Delta", "Heavy", "<State>no</State>") + tree, "", 0.12},
		"a certain row":  {"MID", certain + tree, "", 0.27},
		"not Markov":     {"InfluenceDiagram", even + tree, finding, 0.3},
		"a constant sum": {"MID", even + potential("Linear regression", "Dose", "<Coefficients>0.44</Coefficients>"), "", 0.4},
	} {
		variables := variable("Heavy", "chance", noYes) + variable("Dose", "chance", "<Precision>0.1</Precision>") + variable("Gain", "utility", "")
		gain := potential("Linear combination", "Gain Dose", "<Coefficients>0 1</Coefficients>")
		if got := solve(t, parse(t, network(c.kind, variables, c.potentials+gain, c.after))).ExpectedUtility; !near(got, c.want) {
			t.Errorf("%s: the dose is %v, not %v", name, got, c.want)
		}
	}
}

func TestSameAsPreviousMovesAPotentialOneSliceOn(t *testing.T) {
	variables := variable("Wet@0", "chance", noYes) + variable("Wet@1", "chance", noYes) + variable("Gain@0", "utility", "") + variable("Gain@1", "utility", "")
	potentials := potential("Table", "Wet@0", "<Values>1 0</Values>") + potential("Table", "Wet@1 Wet@0", "<Values>0.5 0.5 0 1</Values>") + potential("Same as previous", "Gain@1", "") +
		potential("Linear combination", "Gain@0 Wet@0", "<Coefficients>1 8</Coefficients><Covariates><Covariate>Constant</Covariate><Covariate>{Wet [0]}</Covariate></Covariates>")
	if got := solve(t, parse(t, network("MID", variables, potentials, ""))).ExpectedUtility; !near(got, 3+4+6+7) {
		t.Errorf("three cycles are worth %v, not 20", got)
	}
}

func TestAStateThatOnlyGoReadsAsANumberIsItsIndex(t *testing.T) {
	variables := variable("Case", "chance", `<States><State name="nan"/><State name="inf"/></States>`) + variable("Gain", "utility", "")
	potentials := potential("Uniform", "Case", "") + potential("Linear combination", "Gain Case", "<Coefficients>0 6</Coefficients>")
	if got := solve(t, parse(t, network("InfluenceDiagram", variables, potentials, ""))).ExpectedUtility; got != 3 {
		t.Errorf("it is worth %v, not 3", got)
	}
}

func TestAValueThatIsRoundedAtSomeStepsOnlyIsRefused(t *testing.T) {
	leaf := potential("Delta", "Dose@0", "<NumericValue>0.27</NumericValue>")
	variables := variable("Wet@0", "chance", noYes) + variable("Wet@1", "chance", noYes) + variable("Dose@0", "chance", "<Precision>0.1</Precision>")
	potentials := potential("Delta", "Wet@0", "<State>no</State>") + potential("Uniform", "Wet@1", "") +
		potential("Tree/ADD", "Dose@0 Wet@0", `<TopVariable name="Wet" timeSlice="0"/><Branches><Branch>`+noYes+leaf+`</Branch></Branches>`)
	_, err := format.Parse(network("MID", variables, potentials, ""), format.Options{Horizon: 2})
	if e := asError(t, err); !strings.Contains(e.Message, "Dose_0: values finer than the precision") {
		t.Error(e)
	}
}

func TestCovariatesMayBeExpressions(t *testing.T) {
	want := solve(t, parse(t, sample(t, "valve.pgmx"))).ExpectedUtility
	for _, same := range []string{"{Wear [0]}", "sqrt(Wear [0]*Wear [0])", "log(exp(({Wear [0]}-1)*2))/2 + (1 &lt; 2 &amp;&amp; 3 > 2)"} {
		if got := solve(t, parse(t, sample(t, "valve.pgmx", "Wear [0]", same))).ExpectedUtility; !near(got, want) {
			t.Errorf("with %s the value is %v, want %v", same, got, want)
		}
	}
	if got := solve(t, parse(t, sample(t, "valve.pgmx", "Wear [0]", "2*Wear [0]"))).ExpectedUtility; near(got, want) {
		t.Error("twice the wear changes nothing")
	}
}
