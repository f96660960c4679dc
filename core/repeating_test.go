package core_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"limid/core"
	"limid/core/internal/oracle"
	"limid/core/model"
)

// anyRepeating is a random model with steps whose decisions mostly see the state. It has each feature about one time in three:
// a constant, a decision before and after the steps, a second decision in each, forbidden actions, a final utility, criteria and t.
func anyRepeating(random *rand.Rand, steps int) *model.Model {
	m := &model.Model{Steps: steps, Recall: []model.Recall{model.Limited, model.Full, ""}[random.IntN(3)], Discount: new([]float64{0.9, 0.5, 1}[random.IntN(3)])}
	sometimes, isEndless := func() bool { return random.IntN(3) == 0 }, steps == model.Forever
	some := func(names ...string) []string {
		return slices.DeleteFunc(slices.Clone(names), func(string) bool { return sometimes() })
	}
	sizes := map[string]int{}
	add := func(kind model.Type, name string, repeats bool, previous, parents []string) {
		sizes[name] = 2 + random.IntN(5)/4
		m.Nodes = append(m.Nodes, model.Node{Name: name, Type: kind, Repeats: repeats, Previous: previous, Parents: slices.Clone(parents)})
	}
	var once []string
	if sometimes() {
		add(model.Chance, "Kind", false, nil, nil)
		once = append(once, "Kind")
	}
	if sometimes() {
		add(model.Decision, "Design", false, nil, some(once...))
		add(model.Utility, "Price", false, nil, of("Design"))
		once = append(once, "Design")
	}
	acts, seen := of("Act"), slices.Concat(of("X", "Y"), once)
	if sometimes() {
		acts = append(acts, "Also")
	}
	add(model.Chance, "X", true, some(slices.Concat(of("X", "Y", "Noise"), acts)...), some(once...))
	add(model.Chance, "Y", true, some("Y", "Act"), some("X"))
	add(model.Decision, "Act", true, slices.Repeat(of("Act"), random.IntN(4)/3), seen[:len(seen)-random.IntN(8)/7])
	add(model.Chance, "Noise", true, nil, some("X", "Act"))
	if len(acts) > 1 {
		add(model.Decision, "Also", true, nil, slices.Concat(seen, of("Act", "Noise")[:random.IntN(3)]))
	}
	add(model.Utility, "Gain", true, slices.Repeat(of("X"), random.IntN(4)/3), some(slices.Concat(of("X", "Noise"), acts)...))
	add(model.Utility, "Loss", true, nil, some(seen...))
	if !isEndless && sometimes() {
		add(model.Decision, "Sell", false, nil, of("X"))
		add(model.Utility, "Sale", false, nil, some("X", "Sell"))
	}
	if sometimes() {
		m.Criteria = []model.Criterion{{Name: "a", Weight: 2}, {Name: "b", Weight: -0.5}}
		if !isEndless && sometimes() {
			m.Criteria[1].Discount = new(0.7)
		}
	}
	for i := range m.Nodes {
		fillIn(&m.Nodes[i], sizes, random)
		if n := &m.Nodes[i]; n.Type == model.Utility && m.Criteria != nil {
			n.Criterion = m.Criteria[i%2].Name
		}
		if n := &m.Nodes[i]; n.Name == "Loss" && !isEndless && random.IntN(6) == 0 {
			n.Expressions = []model.Expression{{Text: "t / 3"}}
		}
	}
	return m
}

func fillIn(n *model.Node, sizes map[string]int, random *rand.Rand) {
	forbids := random.IntN(3) == 0
	draw := func(parents []string) (table []float64, allowed []bool) {
		rows := 1
		for _, parent := range parents {
			rows *= sizes[parent]
		}
		for _, p := range oracle.RandomRows(random, rows, sizes[n.Name], []float64{0, 0.3, 0.9}[random.IntN(3)]) {
			if n.Type == model.Decision && forbids {
				allowed = append(allowed, p > 0)
			} else if n.Type == model.Chance {
				table = append(table, p)
			}
		}
		for n.Type == model.Utility && len(table) < rows {
			table = append(table, 20*random.Float64()-12)
		}
		return table, allowed
	}
	if n.Type != model.Utility {
		n.States = numerals(sizes[n.Name])
	}
	if n.Table, n.Allowed = draw(slices.Concat(n.Previous, n.Parents)); len(n.Previous) > 0 && (n.Type != model.Decision || forbids) {
		n.First = &model.First{}
		n.First.Table, n.First.Allowed = draw(n.Parents)
	}
}

// anyFindings are on what no decision affects, or on the first decision too.
func anyFindings(m *model.Model, random *rand.Rand) map[string]string {
	evidence := map[string]string{}
	for _, name := range []string{"Design", "Kind", "X_0", "Act_0", "Noise_0"}[:random.IntN(2)*random.IntN(6)] {
		if model.NamesOf(m).Node(name) != nil {
			evidence[name] = strconv.Itoa(random.IntN(2))
		}
	}
	return evidence
}

func isClose(a, b float64) bool { return math.Abs(a-b) <= 1e-9*(10+math.Abs(b)) }

// checkUsable plays a strategy in every function that takes one.
func checkUsable(t *testing.T, seed uint64, m *model.Model, s *core.Solution, o core.Options) {
	t.Helper()
	o.WorkLimit = 1_000_000
	e, err := core.Evaluate(t.Context(), m, s.Strategy, o)
	if err != nil || !isClose(e.ExpectedUtility, s.ExpectedUtility) {
		t.Fatalf("seed %d: the strategy is valued at %v, %v, not %v", seed, e, err, s.ExpectedUtility)
	}
	if _, err := core.Analyze(t.Context(), m, core.AnalysisOptions{Options: o, Strategy: s.Strategy}); err != nil {
		t.Fatalf("seed %d: analyze: %v", seed, err)
	}
	_, err = core.Marginals(t.Context(), m, core.MarginalsOptions{Options: o, Strategy: s.Strategy})
	if err != nil {
		t.Fatalf("seed %d: marginals: %v", seed, err)
	}
}

func TestAProcessAgreesWithItsStepsWrittenOut(t *testing.T) {
	for seed := range uint64(500) {
		random := rand.New(rand.NewPCG(seed, 5))
		m := anyRepeating(random, 1+random.IntN(7))
		if random.IntN(5) == 0 {
			m.Nodes[slices.IndexFunc(m.Nodes, func(n model.Node) bool { return n.Name == "Act" })].Policy = "rule"
		}
		written, o := must(model.Unroll(m)), core.Options{Evidence: anyFindings(m, random), WorkLimit: 3_000_000}
		want, wantErr := core.Solve(t.Context(), written, o)
		got, err := core.Solve(t.Context(), m, o)
		if failure, is := errors.AsType[*model.Error](wantErr); is && (err != nil || failure.Path != "recall") {
			checkError(t, err, failure.Code)
			continue
		} else if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		} else if is {
			// Recall that is left open makes no difference where the decisions see the state.
			written.Recall = model.Full
			want = solve(t, written, o)
		}
		if got.StandardError+want.StandardError > 0 {
			continue
		}
		if got.UpperBound < want.ExpectedUtility && !isClose(got.UpperBound, want.ExpectedUtility) || want.UpperBound < got.ExpectedUtility && !isClose(want.UpperBound, got.ExpectedUtility) {
			t.Fatalf("seed %d: %v under %v, and written out %v under %v", seed, got.ExpectedUtility, got.UpperBound, want.ExpectedUtility, want.UpperBound)
		}
		played := evaluate(t, written, got.Strategy, core.Options{Evidence: o.Evidence})
		if !isClose(played.ExpectedUtility, got.ExpectedUtility) || m.Criteria != nil && !isClose(played.Details.Criteria["b"].Value, got.Details.Criteria["b"].Value) {
			t.Fatalf("seed %d: the strategy is worth %v %v, not %v %v", seed, played.ExpectedUtility, played.Details, got.ExpectedUtility, got.Details)
		}
		if wantErr == nil {
			checkUsable(t, seed, m, got, o)
			checkUsable(t, seed, m, want, o)
		}
	}
}

func TestAnEndlessModelAgreesWithALongOne(t *testing.T) {
	solved := 0
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 6))
		m := anyRepeating(random, model.Forever)
		m.Discount = new(0.5)
		o, long := core.Options{Evidence: anyFindings(m, random), WorkLimit: 5e6}, *m
		got, err := core.Solve(t.Context(), m, o)
		if failure, is := errors.AsType[*model.Error](err); is && (failure.Path == "steps" || failure.Path == "recall" || failure.Code == model.ImpossibleEvidence || failure.Code == model.InvalidOption) {
			continue
		} else if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		if got.Status == core.Optimal {
			solved++
		}
		long.Steps, long.Recall = 45, model.Full
		written := must(model.Unroll(&long))
		o.WorkLimit = 20_000_000
		if want := solve(t, written, o); want.StandardError == 0 && got.UpperBound < want.ExpectedUtility-1e-9 {
			t.Fatalf("seed %d: %s under %v, but %v is reached", seed, got.Status, got.UpperBound, want.ExpectedUtility)
		}
		unfolded := must(model.Check(&long)).Unfolded(got.Strategy)
		if played := evaluate(t, written, unfolded, core.Options{Evidence: o.Evidence}); !isClose(played.ExpectedUtility, got.ExpectedUtility) {
			t.Fatalf("seed %d: the strategy is worth %v, not %v", seed, played.ExpectedUtility, got.ExpectedUtility)
		}
		checkUsable(t, seed, m, got, o)
	}
	if solved < 220 {
		t.Errorf("only %d were proven", solved)
	}
}

// upkeep is a machine that is always worth repairing, but at the last step.
func upkeep(steps int, discount float64) *model.Model {
	return &model.Model{Steps: steps, Discount: &discount, Nodes: []model.Node{
		{Name: "Down", Type: model.Chance, Repeats: true, States: of("no", "yes"), Previous: of("Down", "Fix"), First: &model.First{Table: []float64{1, 0}}, Table: []float64{0.8, 0.2, 1, 0, 0, 1, 1, 0}},
		{Name: "Fix", Type: model.Decision, Repeats: true, States: of("no", "yes"), Parents: of("Down")},
		{Name: "Output", Type: model.Utility, Repeats: true, Parents: of("Down", "Fix"), Table: []float64{8, -4, 0, -3}},
	}}
}

func TestALongDiscountLeavesTheLateStepsTheirAdvice(t *testing.T) {
	for _, discount := range []float64{0.9, 1} {
		m := upkeep(1_000_000, discount)
		s, c := solve(t, m, core.Options{}), must(model.CheckOpening(m))
		if late, last := c.PolicyOf(s.Strategy, "Fix_900000"), c.PolicyOf(s.Strategy, "Fix_999999"); !slices.Equal(late.Table, []int32{0, 1}) || !slices.Equal(last.Table, []int32{0}) {
			t.Errorf("late in the day it does %v, and last %v", late.Table, last.Table)
		}
		if short := solve(t, upkeep(1000, discount), core.Options{}); s.Status != core.Optimal || s.Stats.Work > 2*short.Stats.Work || len(s.Strategy) > 5 {
			t.Errorf("%s after %d units of work, with %d policies. A thousand steps take %d", s.Status, s.Stats.Work, len(s.Strategy), short.Stats.Work)
		}
		checkOptimal(t, s, evaluate(t, m, s.Strategy, core.Options{}).ExpectedUtility, 1e-11*s.ExpectedUtility)
	}
}

func TestAProcessThatIsCutShortSaysSo(t *testing.T) {
	for seed := range uint64(200) {
		p := anyFlatProcess(seed)
		m := p.model()
		m.Steps, m.Average = 300, false
		best, cut := solve(t, m, core.Options{}), solve(t, m, core.Options{WorkLimit: 1 << (seed % 14)})
		own := evaluate(t, m, cut.Strategy, core.Options{}).ExpectedUtility
		if best.Status != core.Optimal || cut.UpperBound < best.ExpectedUtility-p.slack(own) || math.Abs(own-cut.ExpectedUtility) > p.slack(own) || (cut.Status == core.Optimal) == (cut.StoppedBy == core.ByWork) {
			t.Fatalf("seed %d: %v under %v, stopped by %s. It is worth %v, and the best %v", seed, cut.ExpectedUtility, cut.UpperBound, cut.StoppedBy, own, best.ExpectedUtility)
		}
	}
}
