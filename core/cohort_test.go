package core_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"limid/core"
	"limid/core/internal/oracle"
	"limid/core/model"
)

// unlisted is a model with one more decision, which matters to nothing but leaves too many strategies to list.
func unlisted(m *model.Model) *model.Model {
	other := *m
	other.Nodes = append(slices.Clone(m.Nodes), model.Node{Name: "Idle", Type: model.Decision, States: numerals(core.MaxListed + 1)})
	return &other
}

func drawOf(s *core.Samples, draw int) map[string]float64 {
	values := map[string]float64{}
	for name, own := range s.Parameters {
		values[name] = own[draw]
	}
	return values
}

// checkSamples values each strategy by itself at a few draws.
func checkSamples(t *testing.T, what any, m *model.Model, o core.Options, r *core.Prospects) {
	t.Helper()
	compiled := must(core.Compile(m))
	for k, c := range r.Strategies[:min(len(r.Strategies), 4)] {
		draw := (17 * k) % r.Draws
		o.Values = drawOf(r.Samples, draw)
		e, err := compiled.Evaluate(t.Context(), c.Strategy, o)
		if err != nil || !isClose(r.Samples.ExpectedUtility[k][draw], e.ExpectedUtility) {
			t.Fatalf("%v: strategy %d has %v at draw %d, not %+v (%v)", what, k, r.Samples.ExpectedUtility[k][draw], draw, e, err)
		}
		for name, own := range r.Samples.Criteria[k] {
			if !isClose(own[draw], e.Details.Criteria[name].Value) {
				t.Fatalf("%v: strategy %d has %v of %s, not %+v", what, k, own[draw], name, e.Details)
			}
		}
	}
}

func TestListedStrategiesAreAllThereAreWithTheirValuesAtEachDraw(t *testing.T) {
	listed := 0
	for seed := uint64(1); listed < 120; seed++ {
		w := newTwins(seed)
		m, count := w.written(t), 0
		m.Parameters[0].Distribution, m.Parameters[0].Arguments = model.Beta, [2]float64{2, 2}
		if !oracle.New(w.dense(0.5), nil).Each(core.MaxListed, func([]oracle.Outcome) { count++ }) {
			continue
		}
		r := mustSurvey(t, m, core.UncertaintyOptions{Options: core.Options{Seed: seed}, Draws: 40, Samples: true})
		// Only a gate that is drawn can hide that a case never occurs.
		hasGate := slices.ContainsFunc(m.Nodes, func(n model.Node) bool { return n.Gate != nil && n.Expressions != nil })
		if !r.Exact || !r.Complete || len(r.Strategies) != count && !hasGate {
			t.Fatalf("seed %d: %d strategies, not %d: %+v", seed, len(r.Strategies), count, r)
		}
		draw := int(seed % 40)
		world, top := oracle.New(w.dense(r.Samples.Parameters["p"][draw]), nil), math.Inf(-1)
		for k, c := range r.Strategies {
			if top = max(top, world.Value(c.Strategy)); !isClose(r.Samples.ExpectedUtility[k][draw], world.Value(c.Strategy)) {
				t.Fatalf("seed %d: strategy %d has %v, not %v", seed, k, r.Samples.ExpectedUtility[k][draw], world.Value(c.Strategy))
			}
		}
		if best, _ := world.Optimum(1000); !isClose(top, best) {
			t.Fatalf("seed %d: the best that is listed has %v, not %v", seed, top, best)
		}
		listed++
	}
}

// anyCohort is a random model with steps, many of whose numbers are drawn. Its repeating decisions share a policy, or have no choice.
func anyCohort(random *rand.Rand, steps int) *model.Model {
	m := anyRepeating(random, steps)
	m.Recall, m.Parameters = model.Limited, []model.Parameter{{Name: "p", Value: 0.5, Distribution: model.Beta, Arguments: [2]float64{2, 3}}}
	if random.IntN(3) == 0 {
		m.Correction = model.Half
	}
	for i := range m.Nodes {
		n := &m.Nodes[i]
		if n.Type == model.Decision && n.Repeats {
			n.Previous, n.First, n.Allowed, n.Parents, n.Policy = nil, nil, nil, n.Parents[:min(len(n.Parents), random.IntN(2))], n.Name
		}
		if n.Expressions == nil && n.Type == model.Utility {
			n.Expressions = []model.Expression{{Text: "exp(3 * p)"}}
		}
		for at := 0; n.Type == model.Chance && at < len(n.Table); at += len(n.States) * (1 + random.IntN(3)) {
			sum := n.Table[at] + n.Table[at+1]
			n.Expressions = append(n.Expressions, model.Expression{At: at, Text: fmt.Sprint(sum, " * p")}, model.Expression{At: at + 1, Text: "rest"})
		}
	}
	return m
}

func TestBatchesFollowRepeatingModelsOfAnyLength(t *testing.T) {
	checked := map[bool]int{}
	for seed := range uint64(150) {
		random := rand.New(rand.NewPCG(seed, 9))
		m := anyCohort(random, []int{1, 3, 4, 7, 8, 300, model.Forever}[seed%7])
		if m.Steps == model.Forever {
			m.Discount = new(0.8)
		}
		o := core.Options{Seed: seed, Evidence: anyFindings(m, random)}
		delete(o.Evidence, "Act_0")
		delete(o.Evidence, "Noise_0")
		r, err := core.Uncertainty(t.Context(), m, core.UncertaintyOptions{Options: core.Options{Seed: seed, Evidence: o.Evidence, WorkLimit: 3e7}, Draws: 32, Samples: true})
		if failure, is := errors.AsType[*model.Error](err); is && (failure.Code == model.ImpossibleEvidence || strings.Contains(failure.Message, "more than 64") || strings.Contains(failure.Message, "still open")) {
			continue
		} else if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		} else if r.Withheld == "" {
			checkSamples(t, seed, m, o, r)
			checked[m.Steps == model.Forever]++
		}
	}
	if checked[true] < 8 || checked[false] < 70 {
		t.Errorf("too few were checked: %v", checked)
	}
}

// cohort has a choice of therapy, and numbers in every form that a table can take.
func cohort(t *testing.T, steps any, well, more string) *model.Model {
	t.Helper()
	return fromJSON(t, fmt.Sprintf(`{"steps": %v, "correction": "half", "discount": 0.95, "criteria": {"cost": {"weight": -1, "discount": 0.9}, "years": {"weight": "price"}},
		"parameters": {"price": 900, "rate": {"gamma": {"mean": 0.2, "sd": 0.05}}, "ratio": {"triangular": [0.3, 0.6, 0.9]}, "fee": {"lognormal": {"mean": 300, "sd": 90}},
			"fate": {"dirichlet": [30, 60, 10]}, "risk": "1 - exp(-rate)", "treated": "1 - exp(-rate * ratio)", "ageing": [0.01, 0.02, 0.04, 0.08]},
		"nodes": [{"name": "Therapy", "type": "decision", "states": ["none", "drug"]},
			{"name": "Health", "type": "chance", "repeats": true, "states": ["well", "ill", "dead"], "previous": ["Health"], "parents": ["Therapy"], "first": [[0.7, 0.3, 0], ["rest", "risk", 0]],
				"table": [%s, [["fate[0]", "fate[1]", "fate[2]"], ["fate[0]", "rest", "fate[2] * ratio"]], [{"dead": 1}, {"dead": 1}]]},
			{"name": "Life", "type": "utility", "criterion": "years", "repeats": true, "parents": ["Health"], "table": [1, 0.6, 0]},
			{"name": "Bill", "type": "utility", "criterion": "cost", "repeats": true, "parents": ["Health", "Therapy"], "formula": "if(Health == 'dead', 0, 50 + if(Therapy == 'drug', max(fee, 250), 0))"}%s]}`,
		steps, well, more))
}

const plainRisks = `[["rest", "risk", 0], ["rest", "treated", 0]]`

func TestBatchesTakeEveryFormOfNumber(t *testing.T) {
	for name, m := range map[string]*model.Model{
		"derived":      cohort(t, 40, plainRisks, ""),
		"endless":      cohort(t, `"forever"`, plainRisks, ""),
		"long":         cohort(t, 20_001, plainRisks, ""),
		"by step":      cohort(t, 12, `[["rest", "risk", "ageing[floor(t / 3)]"], ["rest", "treated * t / 12", "ageing[min(t, 3)] * ratio"]]`, ""),
		"drawn index":  cohort(t, 9, `[["rest", "risk", "ageing[floor(4 * ratio)]"], ["rest", "fate[floor(3 * ratio)] / 2", 0]]`, ""),
		"rounded":      cohort(t, 9, `[[0.333, 0.333, 0.333], ["rest", "treated", 0]]`, ""),
		"at the end":   cohort(t, 9, plainRisks, `, {"name": "Estate", "type": "utility", "criterion": "cost", "parents": ["Health"], "table": [0, 0, "fee"]}`),
		"distribution": cohort(t, 9, plainRisks, `, {"name": "Visits", "type": "chance", "repeats": true, "range": [0, 12], "distribution": {"poisson": "2 * ratio"}}, {"name": "Care", "type": "utility", "criterion": "cost", "repeats": true, "parents": ["Visits"], "formula": "Visits^2 * rate"}`),
		"points":       cohort(t, 9, plainRisks, `, {"name": "Dose", "type": "chance", "points": 3, "distribution": {"normal": ["fee", 5]}}, {"name": "Care", "type": "utility", "criterion": "cost", "parents": ["Dose"], "formula": "Dose^2 / 100"}`),
		"state":        cohort(t, 9, plainRisks, `, {"name": "Tier", "type": "chance", "repeats": true, "range": [0, 3], "parents": ["Health"], "formula": "(Health == 'ill') + (fee > 300)"}, {"name": "Care", "type": "utility", "criterion": "cost", "repeats": true, "parents": ["Tier"], "table": [0, 10, 70, 0]}`),
	} {
		for _, evidence := range []map[string]string{nil, {"Therapy": "drug", "Health_0": "ill", "Health_2": "well"}} {
			r := mustSurvey(t, m, core.UncertaintyOptions{Options: core.Options{Evidence: evidence}, Draws: 40, Samples: true})
			if !r.Exact || !r.Complete || len(r.Strategies) != 2-min(len(evidence), 1) {
				t.Fatalf("%s: %+v", name, r)
			}
			checkSamples(t, name, m, core.Options{Evidence: evidence}, r)
		}
	}
}

func TestIntervalsAndValuesByPriceFollowFromTheSamples(t *testing.T) {
	r := mustSurvey(t, cohort(t, 30, plainRisks, ""), core.UncertaintyOptions{Cost: "cost", Effect: "years", Draws: 201, Samples: true})
	for k, c := range r.Strategies {
		costs := slices.Sorted(slices.Values(r.Samples.Criteria[k]["cost"]))
		if got := c.Intervals["cost"]; !isClose(got[0], costs[5]) || !isClose(got[1], costs[195]) {
			t.Errorf("the interval is %v, not from %v to %v", got, costs[5], costs[195])
		}
	}
	for _, at := range r.Acceptability {
		informed, blind := 0.0, [2]float64{}
		for draw := range r.Draws {
			var nets [2]float64
			for k, own := range r.Samples.Criteria {
				nets[k] = at.Price*own["years"][draw] - own["cost"][draw]
				blind[k] += nets[k] / 201
			}
			informed += max(nets[0], nets[1]) / 201
		}
		if want := informed - max(blind[0], blind[1]); !isClose(at.ValueOfPerfectInformation.Value, want) || !(at.ValueOfPerfectInformation.Error > 0) {
			t.Errorf("at %v information is worth %+v, not %v", at.Price, at.ValueOfPerfectInformation, want)
		}
	}
}

func TestAGroupIsWorthWhatItsParametersTellTogether(t *testing.T) {
	const normals = `"a": {"normal": [0, 1]}, "b": {"normal": [0, 1]}, "c": {"normal": [0, 1]}, "d": {"normal": [0, 1]}`
	for utility, want := range map[string]float64{
		"2 * a - b + 3 * c + 1": normalLoss(1, math.Sqrt(5)),
		// Neither tells anything alone. The mean of |ab| is 2/π.
		"a * b + c": 1 / math.Pi,
		"abs(a + b) - 2 / sqrt(3.14159265) + d / 3": 2 * math.Sqrt2 * normalLoss(math.Sqrt(2/math.Pi), 1),
	} {
		r := mustSurvey(t, choosing(t, normals, "0", utility), core.UncertaintyOptions{Draws: 20_000, Groups: map[string][]string{"pair": {"a", "b"}, "all": {"a", "b", "c", "d"}}})
		byName := map[string]core.Estimate{}
		for _, p := range r.Parameters {
			byName[p.Parameter] = p.Estimate
		}
		if isNear(t, utility, byName["pair"], want, 0.02); byName["all"] != r.ValueOfPerfectInformation || len(byName) != 6 {
			t.Errorf("%s: %+v", utility, r.Parameters)
		}
	}
}

func TestSlicesOfTheDrawsJoinIntoTheWhole(t *testing.T) {
	joined := func(m *model.Model, o core.UncertaintyOptions, lost ...int) *core.Prospects {
		var parts []core.Part
		for o.Slice.Count = 3; o.Slice.Index < 3; o.Slice.Index++ {
			parts = append(parts, *mustSurvey(t, m, o).Part)
		}
		for _, k := range lost {
			parts[k] = core.Part{}
		}
		o.Slice, o.Parts = core.Slice{}, parts
		return mustSurvey(t, m, o)
	}
	m, o := cohort(t, 6, plainRisks, ""), core.UncertaintyOptions{Cost: "cost", Effect: "years", Prices: []float64{0, 1e5}, Draws: 300, Samples: true}
	for _, o.Evidence = range []map[string]string{{"Therapy": "drug", "Health_1": "ill"}, nil} {
		if got, want := joined(m, o), mustSurvey(t, m, o); !reflect.DeepEqual(got, want) {
			t.Errorf("the parts give %+v, not %+v", got, want)
		}
	}
	for _, own := range []*model.Model{m, unlisted(m)} {
		rest := joined(own, o, 0)
		if checkSamples(t, "without the first part", own, core.Options{}, rest); rest.Complete || rest.Solved < 150 || rest.Solved > 200 {
			t.Errorf("without the first part: %+v", rest)
		}
	}
	got, want := joined(unlisted(m), o), mustSurvey(t, m, o)
	if !got.Exact || !got.Complete || len(got.Strategies) != 2 || !isClose(got.ValueOfPerfectInformation.Value, want.ValueOfPerfectInformation.Value) {
		t.Errorf("the searches give %+v, not %+v", got, want)
	}
}

func TestOnlyStrategiesThatMeetTheConstraintsOnAverageCompete(t *testing.T) {
	m := cohort(t, 6, plainRisks, "")
	o := core.UncertaintyOptions{Options: core.Options{Values: map[string]float64{"price": 1e4}}, Cost: "cost", Effect: "years", Draws: 64, Samples: true}
	free := mustSurvey(t, m, o)
	dies := []core.Constraint{{AnyOf: map[string][]string{"Health": {"dead"}}, AtLeast: new(0.0)}}
	deaths := 0.0
	for draw := range free.Draws {
		deaths += must(core.Evaluate(t.Context(), m, free.Strategy, core.Options{Values: drawOf(free.Samples, draw), Constraints: dies})).Details.Constraints[0].Value / 64
	}
	cost := free.Details.Criteria["cost"].Value
	for _, m := range []*model.Model{m, unlisted(m)} {
		for _, excess := range []float64{1e-6, -1e-6} {
			dies[0].AtLeast = new(deaths + excess)
			for _, o.Constraints = range [][]core.Constraint{dies, {{Criterion: "cost", AtMost: new(cost - excess)}}} {
				r := mustSurvey(t, m, o)
				if treats := r.Strategy["Therapy"].Table[0] == 1; excess > 0 && (treats || len(r.Strategies) != 1) || excess < 0 && !treats {
					t.Errorf("with %v too much under %+v: %+v", excess, o.Constraints, r)
				}
			}
		}
		o.Constraints = []core.Constraint{{Criterion: "cost", AtMost: new(1.0)}}
		if _, err := core.Uncertainty(t.Context(), m, o); err == nil || !strings.Contains(err.Error(), "no strategy meets") {
			t.Errorf("got %v", err)
		}
	}
}

func TestAnInvalidDrawNamesItsParameters(t *testing.T) {
	for _, m := range []*model.Model{cohort(t, 6, `[["rest", "risk", 0], ["rest", "treated * 5", 0]]`, ""), unlisted(cohort(t, 6, `[["rest", "risk", 0], ["rest", "treated * 5", 0]]`, ""))} {
		_, err := core.Uncertainty(t.Context(), m, core.UncertaintyOptions{})
		if err == nil || !strings.Contains(err.Error(), "The draw rat") || !strings.Contains(err.Error(), "Health: ") || strings.Contains(err.Error(), "fee") {
			t.Errorf("got %v", err)
		}
	}
}

func TestATraceAgreesWithBruteForce(t *testing.T) {
	traced := 0
	for seed := uint64(1); traced < 200; seed++ {
		random := rand.New(rand.NewPCG(seed, 5))
		w := newTwins(seed)
		m, whole := w.written(t), w.dense(0.5)
		if seed%2 == 0 {
			m = anyRepeating(random, 1+random.IntN(4))
			m.Correction = []model.Correction{"", model.Half}[random.IntN(2)]
			whole = must(model.Unroll(m))
		}
		outcomes, o := 1, core.Options{WorkLimit: 3e6, Evidence: anyFindings(m, random)}
		for _, n := range whole.Nodes {
			outcomes = model.Times(outcomes, max(len(n.States), 1))
		}
		s, err := core.Solve(t.Context(), m, o)
		if err != nil || outcomes > 70_000 {
			continue
		}
		c, err := core.Trace(t.Context(), m, core.TraceOptions{Options: o, Strategy: s.Strategy})
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		world := oracle.New(whole, o.Evidence)
		played, totals := world.Playing(s.Strategy), make([]float64, m.Steps)
		mean := func(of func(states []int) float64) float64 {
			own := slices.Clone(played)
			for k := range own {
				own[k].Utility = of(own[k].States)
			}
			return oracle.Mean(own)
		}
		for i, n := range whole.Nodes {
			name, digits, repeats := strings.Cut(n.Name, "_")
			step, _ := strconv.Atoi(digits)
			if !repeats && slices.ContainsFunc(world.Ancestors(i), func(a int) bool { return strings.Contains(whole.Nodes[a].Name, "_") }) {
				step = m.Steps - 1
			}
			for state := 0; repeats && state < len(n.States); state++ {
				if want := mean(func(states []int) float64 { return map[bool]float64{true: 1}[states[i] == state] }); !isClose(c.Nodes[name][state][step], want) {
					t.Fatalf("seed %d: %s is %d with chance %v, not %v", seed, n.Name, state, c.Nodes[name][state][step], want)
				}
			}
			if weight, parents := 1.0, must(model.Check(whole)).Parents[i]; n.Type == model.Utility {
				if n.Criterion != "" {
					weight = whole.Criteria[whole.Criterion(n.Criterion)].Weight
				}
				totals[step] += weight * mean(func(states []int) float64 { return n.Table[world.Row(parents, states)] })
			}
		}
		if !slices.EqualFunc(c.ExpectedUtility, totals, isClose) {
			t.Fatalf("seed %d: the steps add %v, not %v", seed, c.ExpectedUtility, totals)
		}
		for name, own := range c.Criteria {
			sum := 0.0
			for _, x := range own {
				sum += x
			}
			if !isClose(sum, s.Details.Criteria[name].Value) {
				t.Fatalf("seed %d: %s sums to %v, not %+v", seed, name, sum, s.Details)
			}
		}
		traced++
	}
}

func TestATraceOfAnEndlessModelBeginsAsThatOfALongOne(t *testing.T) {
	o := core.TraceOptions{Steps: 9, Strategy: model.Strategy{"Therapy": {Actions: of("none", "drug"), Table: []int32{1}}}}
	endless, long := must(core.Trace(t.Context(), cohort(t, `"forever"`, plainRisks, ""), o)), must(core.Trace(t.Context(), cohort(t, 1_000_000, plainRisks, ""), o))
	if !slices.EqualFunc(endless.Criteria["cost"], long.Criteria["cost"], isClose) || !slices.EqualFunc(endless.Nodes["Health"][2], long.Nodes["Health"][2], isClose) || !(endless.Nodes["Health"][2][8] > 0) {
		t.Errorf("%+v, not %+v", endless, long)
	}
}

func TestTheLeadOfATherapyCountsEveryStep(t *testing.T) {
	m, values := cohort(t, 30, plainRisks, ""), [2]float64{}
	for k := range values {
		values[k] = must(core.Evaluate(t.Context(), m, model.Strategy{"Therapy": {Actions: of("none", "drug"), Table: []int32{int32(k)}}}, core.Options{})).ExpectedUtility
	}
	if r := must(core.Tornado(t.Context(), m, core.TornadoOptions{RankBy: core.ByLead})); !isClose(r.Lead, math.Abs(values[1]-values[0])) {
		t.Errorf("the lead is %v, where the therapies are worth %v", r.Lead, values)
	}
}

func TestAModelTooWideForABatchStillListsItsStrategies(t *testing.T) {
	// Two chains read the same 30 coins. Going forward, one of them has to remember them all.
	m := tangled(2)
	for k := range 30 {
		coin := fmt.Sprint("Coin", k)
		m.Nodes = append(m.Nodes, model.Node{Name: coin, Type: model.Chance, States: of("a", "b"), Table: []float64{0.3, 0.7}})
		for _, chain := range of("Y", "Z") {
			link := model.Node{Name: fmt.Sprint(chain, k), Type: model.Chance, States: of("a", "b"), Parents: of(coin, fmt.Sprint(chain, k-1)), Table: m.Nodes[2].Table}
			switch k {
			case 0:
				link.Parents[1] = "0"
			case 29:
				m.Nodes = append(m.Nodes, model.Node{Name: chain, Type: model.Utility, Criterion: "gain", Parents: of(link.Name), Table: []float64{1, 2}})
			}
			m.Nodes = append(m.Nodes, link)
		}
	}
	m.Parameters[0].Distribution, m.Parameters[0].Arguments = model.Normal, [2]float64{0, 1}
	r := mustSurvey(t, m, core.UncertaintyOptions{Draws: 40, Samples: true})
	if len(r.Strategies) != 2 || !r.Exact || !r.Complete {
		t.Fatalf("%+v", r)
	}
	checkSamples(t, "tangled", m, core.Options{}, r)
}

func TestADrawMayNotReachARowOfZeros(t *testing.T) {
	m := fromJSON(t, `{"steps": 9, "parameters": {"leak": {"value": 0, "uniform": [0, 0.1]}}, "nodes": [
		{"name": "X", "type": "chance", "repeats": true, "states": ["a", "b"], "previous": ["X"], "first": [1, 0], "table": [["rest", "leak"], [0, 0]]},
		{"name": "U", "type": "utility", "repeats": true, "parents": ["X"], "table": [1, 0]}]}`)
	if _, err := core.Uncertainty(t.Context(), m, core.UncertaintyOptions{}); err == nil || !strings.Contains(err.Error(), "The draw leak = ") || !strings.Contains(err.Error(), "all zero") {
		t.Errorf("got %v", err)
	}
}

func TestWithAChoiceAtEachStepEachDrawGetsItsOwnOptimum(t *testing.T) {
	m := cohort(t, 12, plainRisks, "")
	therapy, health := &m.Nodes[0], &m.Nodes[1]
	m.Recall, therapy.Repeats, therapy.Parents = model.Limited, true, of("Health")
	health.Previous, health.Parents, health.First = of("Health", "Therapy"), nil, &model.First{Table: []float64{1, 0, 0}}
	o := core.UncertaintyOptions{Options: core.Options{Values: map[string]float64{"price": 3000}}, Draws: 30, Samples: true}
	roomy, informed := mustSurvey(t, m, o), 0.0
	for draw := range roomy.Draws {
		values := drawOf(roomy.Samples, draw)
		values["price"] = 3000
		informed += must(core.Solve(t.Context(), m, core.Options{Values: values})).ExpectedUtility / 30
	}
	// With little memory there is no stack of training draws.
	o.Samples, o.MemoryLimit = false, 300_000
	for _, r := range []*core.Prospects{roomy, mustSurvey(t, m, o)} {
		if !r.Complete || len(r.Strategies) < 3 || !isClose(r.ExpectedUtility.Value+r.Upper, informed) {
			t.Errorf("with the parameters known the mean is %v: %+v", informed, r)
		}
	}
}

func TestAnEndlessModelWithManyStrategiesIsSolvedAtEachDraw(t *testing.T) {
	m := fromJSON(t, `{"steps": "forever", "discount": 0.9, "recall": "limited", "parameters": {"wears": {"beta": [4, 6]}, "price": {"gamma": [4, 5]}}, "nodes": [
		{"name": "Wear", "type": "chance", "repeats": true, "range": [0, 9], "first": "0", "previous": ["Wear", "Renew", "Knock"],
			"formula": "if(previous.Renew == 1, 0, min(previous.Wear + previous.Knock, 9))"},
		{"name": "Knock", "type": "chance", "repeats": true, "range": [0, 1], "table": ["rest", "wears"]},
		{"name": "Renew", "type": "decision", "repeats": true, "range": [0, 1], "parents": ["Wear"]},
		{"name": "Cost", "type": "utility", "repeats": true, "parents": ["Wear", "Renew"], "formula": "-Wear - price * Renew"}]}`)
	r, informed := mustSurvey(t, unlisted(m), core.UncertaintyOptions{Draws: 40, Samples: true}), 0.0
	for draw := range r.Draws {
		informed += must(core.Solve(t.Context(), m, core.Options{Values: drawOf(r.Samples, draw)})).ExpectedUtility / 40
	}
	if got := r.ExpectedUtility.Value + r.ValueOfPerfectInformation.Value; !r.Complete || len(r.Strategies) < 3 || math.Abs(got-informed) > 1e-7 {
		t.Errorf("with the parameters known the mean is %v, not %v: %+v", informed, got, r)
	}
	checkSamples(t, "endless", unlisted(m), core.Options{}, r)
}

// newsvendor orders up to most, for a demand of up to twice that.
func newsvendor(t *testing.T, most int) *model.Model {
	t.Helper()
	return fromJSON(t, fmt.Sprintf(`{"parameters": {"mean": {"gamma": [50, %v]}, "price": {"normal": [3, 0.2]}}, "nodes": [
		{"name": "Order", "type": "decision", "range": [0, %d]},
		{"name": "Demand", "type": "chance", "range": [0, %d], "distribution": {"poisson": "mean"}},
		{"name": "Profit", "type": "utility", "parents": ["Order", "Demand"], "formula": "price * min(Order, Demand) - Order"}]}`, float64(most)/100, most, 2*most))
}

// bestProfit follows the critical ratio: each unit is ordered if its chance of a sale pays for it.
func bestProfit(mean, price float64, most int) (profit float64) {
	for units, chance, above := 1, math.Exp(-mean), 1.0; units <= most; units++ {
		above, chance = above-chance, chance*mean/float64(units)
		profit += max(price*above-1, 0)
	}
	return profit
}

func TestAWideFormulaIsSolvedAtEveryDraw(t *testing.T) {
	const most, draws = 150, 100
	// A stack of these draws does not fit, and the work is a tenth of the default.
	o := core.Options{WorkLimit: 4 * core.DefaultWork / 10, MemoryLimit: 64 << 20}
	r, informed := mustSurvey(t, newsvendor(t, most), core.UncertaintyOptions{Options: o, Draws: draws, Samples: true}), 0.0
	for draw := range r.Draws {
		informed += bestProfit(r.Samples.Parameters["mean"][draw], r.Samples.Parameters["price"][draw], most) / draws
	}
	if got := r.ExpectedUtility.Value + r.ValueOfPerfectInformation.Value; r.Solved != draws || math.Abs(got-informed) > 1e-6 {
		t.Errorf("%d draws are solved, with a mean of %v in place of %v", r.Solved, got, informed)
	}
	checkSamples(t, "newsvendor", newsvendor(t, most), core.Options{}, r)
}

func TestAWideFormulaIsWrittenOutWhereItsPlainTableFits(t *testing.T) {
	const most = 1450
	m := newsvendor(t, most)
	beliefs := must(core.Marginals(t.Context(), m, core.MarginalsOptions{Strategy: must(core.Solve(t.Context(), m, core.Options{})).Strategy}))
	if mean := beliefs.Moments["Demand"].Mean; math.Abs(mean-most/2) > 1e-6 {
		t.Errorf("the mean demand is %v", mean)
	}
}
