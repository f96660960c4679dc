package core_test

import (
	"encoding/json"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"limid/core"
	"limid/core/internal/oracle"
	"limid/core/model"
)

// The ways in which the decisions of a random model with hidden state may be taken.
const (
	oneAgent = iota
	twoDecisions
	twoAgents
	forgetful
	arrangements
)

// anyHidden has a hidden state, a part of the state that is seen, and a reading that may begin at the second step.
// At times a decision comes once, an action is forbidden, or a reward comes with the next state.
func anyHidden(random *rand.Rand, arrangement int) *model.Model {
	m := &model.Model{Steps: model.Forever, Discount: new(0.3 + 0.3*random.Float64()), Recall: model.Full}
	sizes, zeros, isLate := map[string]int{}, []float64{0, 0.5}[random.IntN(2)], random.IntN(2) == 0
	for _, name := range of("Survey", "Design", "Place", "State", "Sign", "Echo", "Act", "Also") {
		sizes[name] = 2
	}
	sizes["State"], sizes["Act"] = 2+random.IntN(2), 2+random.IntN(2)
	if arrangement == forgetful {
		m.Recall, sizes["Act"] = model.Limited, 2
	}
	some := func(names ...string) []string {
		return slices.DeleteFunc(names, func(string) bool { return random.IntN(3) == 0 })
	}
	add := func(kind model.Type, name string, previous, parents []string) *model.Node {
		table := func(parents []string) []float64 {
			rows := 1
			for _, parent := range parents {
				rows *= sizes[parent]
			}
			if kind == model.Chance {
				return oracle.RandomRows(random, rows, sizes[name], zeros)
			}
			pays := make([]float64, rows)
			for row := range pays {
				pays[row] = 10*random.Float64() - 5
			}
			return pays
		}
		n := model.Node{Name: name, Type: kind, Repeats: name != "Survey" && name != "Design", Previous: previous, Parents: parents, States: of("a", "b", "c")[:sizes[name]]}
		if kind != model.Decision {
			if n.Table = table(slices.Concat(previous, parents)); len(previous) > 0 {
				n.First = &model.First{Table: table(parents)}
			}
		}
		m.Nodes = append(m.Nodes, n)
		return &m.Nodes[len(m.Nodes)-1]
	}
	var once, seen, acts []string
	if acts = of("Act"); arrangement == twoDecisions || arrangement == twoAgents {
		acts = of("Act", "Also")
	}
	if random.IntN(4) == 0 {
		add(model.Chance, "Survey", nil, nil)
		add(model.Decision, "Design", nil, of("Survey"))
		once = of("Design", "Survey")[:1+random.IntN(2)]
	}
	if random.IntN(3) == 0 && len(acts) == 1 {
		add(model.Chance, "Place", some("Place", "Act"), nil)
		seen = of("Place")
	}
	add(model.Chance, "State", append(of("State"), acts...), slices.Concat(once, seen))
	if sign := add(model.Chance, "Sign", some("Act"), of("State")); isLate {
		sign.First = &model.First{Absent: true}
	}
	act := add(model.Decision, "Act", of(acts[len(acts)-1])[:random.IntN(2)], append(slices.Clone(seen), "Sign"))
	if arrangement == forgetful {
		act.Previous = nil
	} else if seen != nil && !isLate && len(act.Previous) == 0 {
		act.Allowed = slices.Repeat([]bool{true}, 4*sizes["Act"])
		act.Allowed[0], act.Allowed[sizes["Act"]] = false, false
	}
	switch arrangement {
	case twoDecisions:
		add(model.Chance, "Echo", nil, of("State", "Act"))
		add(model.Decision, "Also", nil, of("Echo"))
	case twoAgents:
		add(model.Chance, "Echo", nil, of("State"))
		add(model.Decision, "Also", nil, of("Echo")).Agent = "other"
	}
	add(model.Utility, "Pay", nil, append(of("State"), acts...))
	if random.IntN(3) == 0 {
		add(model.Utility, "Arrival", of("Act"), of("State")).First = &model.First{Absent: true}
	}
	return m
}

func withSteps(m *model.Model, steps int) *model.Model {
	other := *m
	other.Steps = steps
	return &other
}

// tailOf is the most that the steps from some step on can be worth, either way.
func tailOf(m *model.Model, step int) float64 {
	return 10 * math.Pow(*m.Discount, float64(step)) / (1 - *m.Discount)
}

// writtenOut has a node for each of some steps, so that no method for steps that repeat applies.
func writtenOut(t *testing.T, m *model.Model, steps int, s model.Strategy) (*model.Model, model.Strategy) {
	t.Helper()
	c, err := model.Check(withSteps(m, steps))
	if err != nil {
		t.Fatal(err)
	}
	unrolled, err := model.Unroll(withSteps(m, steps))
	if err != nil {
		t.Fatal(err)
	}
	return unrolled, c.Unfolded(s)
}

func TestEndlessHiddenModelsAgreeWithTheirStepsWrittenOut(t *testing.T) {
	const steps = 14
	proven, remembering := 0, 0
	for seed := range uint64(120) {
		random := rand.New(rand.NewPCG(seed, 24))
		m := anyHidden(random, int(seed%arrangements))
		unrolled, _ := writtenOut(t, m, steps, nil)
		finite, tail := solve(t, unrolled, core.Options{WorkLimit: 1e7}), tailOf(m, steps)
		before := math.Inf(-1)
		for _, work := range []int64{1, 1 + random.Int64N(1e6), 1e7} {
			got := solve(t, m, core.Options{WorkLimit: work})
			if got.UpperBound < finite.ExpectedUtility-tail && seed%arrangements != forgetful || got.ExpectedUtility > finite.UpperBound+tail || got.ExpectedUtility < before-1e-10 {
				t.Errorf("seed %d, work %d: %v under %v, after %v. Written out, %v under %v", seed, work, got.ExpectedUtility, got.UpperBound, before, finite.ExpectedUtility, finite.UpperBound)
			}
			before = got.ExpectedUtility
			if _, unfolded := writtenOut(t, m, steps, got.Strategy); math.Abs(evaluate(t, unrolled, unfolded, core.Options{}).ExpectedUtility-before) > tail {
				t.Errorf("seed %d, work %d: written out, the strategy is not worth %v", seed, work, before)
			}
			if again := evaluate(t, m, reread(t, m, got.Strategy), core.Options{}).ExpectedUtility; !isClose(again, before) {
				t.Errorf("seed %d, work %d: the strategy is worth %v, not %v", seed, work, again, before)
			}
			if work < 1e7 {
				continue
			}
			if seed%arrangements <= twoDecisions && before < finite.ExpectedUtility-tail-1e-3 {
				t.Errorf("seed %d: %v, where the steps written out reach %v", seed, before, finite.ExpectedUtility)
			}
			if got.Status == core.Optimal {
				proven++
			}
			if got.Strategy["Act"].Controller != nil {
				remembering++
			}
		}
	}
	if proven < 30 || remembering < 30 {
		t.Errorf("%d were proven, and %d had a controller", proven, remembering)
	}
}

func reread(t *testing.T, m *model.Model, s model.Strategy) model.Strategy {
	t.Helper()
	var tree any
	if err := json.Unmarshal(model.AppendStrategyJSON(nil, s, m), &tree); err != nil {
		t.Fatal(err)
	}
	read, err := model.DecodeStrategy(tree, m, model.MaxCells)
	if err != nil {
		t.Fatal(err)
	}
	return read
}

func TestAForgetfulDecisionGetsTheBestOfAllTables(t *testing.T) {
	for seed := range uint64(30) {
		m := anyHidden(rand.New(rand.NewPCG(seed, 25)), forgetful)
		got := solve(t, m, core.Options{WorkLimit: 1e7})
		var observes []model.Variable
		for _, parent := range m.Nodes[slices.IndexFunc(m.Nodes, func(n model.Node) bool { return n.Name == "Act" })].Parents {
			observes = append(observes, model.Variable{Name: parent, States: of("a", "b")})
		}
		for code := range 1 << (1 << len(observes)) {
			other := maps.Clone(got.Strategy)
			table := make([]int32, 1<<len(observes))
			for row := range table {
				table[row] = int32(code >> row & 1)
			}
			other["Act"] = model.Policy{Actions: of("a", "b"), Observes: observes, Table: table}
			if value := evaluate(t, m, other, core.Options{}).ExpectedUtility; value > got.ExpectedUtility+1e-9 {
				t.Errorf("seed %d: the table %v is worth %v, and the solution %v", seed, table, value, got.ExpectedUtility)
			}
		}
	}
}

func TestALongHiddenModelPlaysItsEndlessControllerUnderAValidBound(t *testing.T) {
	for seed := range uint64(24) {
		random := rand.New(rand.NewPCG(seed, 26))
		m, steps := anyHidden(random, int(seed%arrangements)), 40+random.IntN(5)
		if m.Discount = new(0.9); seed%3 == 0 {
			m.Discount = nil
		}
		got := solve(t, withSteps(m, steps), core.Options{WorkLimit: 2e7, MaxNodes: 3})
		unrolled, unfolded := writtenOut(t, m, steps, got.Strategy)
		if played := evaluate(t, unrolled, unfolded, core.Options{}); !isClose(played.ExpectedUtility, got.ExpectedUtility) {
			t.Errorf("seed %d: the strategy is worth %v, not %v", seed, played.ExpectedUtility, got.ExpectedUtility)
		}
		if other := solve(t, unrolled, core.Options{WorkLimit: 3e7}); got.UpperBound < other.ExpectedUtility-1e-9-3*other.StandardError {
			t.Errorf("seed %d: the bound is %v, and a strategy reaches %v", seed, got.UpperBound, other.ExpectedUtility)
		}
		for name, policy := range got.Strategy {
			if policy.Controller != nil && policy.Nodes() > 3 {
				t.Errorf("seed %d: %s has %d nodes", seed, name, policy.Nodes())
			}
		}
	}
}

func TestEndlessHiddenModelsTakeEvidenceFixedPoliciesAndAStart(t *testing.T) {
	const steps = 14
	for seed := range uint64(40) {
		m := anyHidden(rand.New(rand.NewPCG(seed, 27)), []int{twoDecisions, twoAgents}[seed%2])
		best := solve(t, m, core.Options{WorkLimit: 5e6})
		if resumed := solve(t, m, core.Options{WorkLimit: 1, Start: best.Strategy}); resumed.ExpectedUtility < best.ExpectedUtility-1e-9 {
			t.Errorf("seed %d: from a start worth %v, it reaches %v", seed, best.ExpectedUtility, resumed.ExpectedUtility)
		}
		echo := model.Policy{Actions: of("a", "b"), Observes: []model.Variable{{Name: "Echo", States: of("a", "b")}}, Table: []int32{1, 0}}
		found := map[string]string{"Act_0": "b", "Also_0": "a"}
		for _, o := range []core.Options{{Fixed: model.Strategy{"Also": echo}}, {Evidence: found}, {Fixed: best.Strategy}} {
			o.WorkLimit = 5e6
			got := solve(t, m, o)
			unrolled, unfolded := writtenOut(t, m, steps, got.Strategy)
			_, o.Fixed = writtenOut(t, m, steps, o.Fixed)
			if played := evaluate(t, unrolled, unfolded, core.Options{Evidence: o.Evidence}).ExpectedUtility; math.Abs(played-got.ExpectedUtility) > tailOf(m, steps) {
				t.Errorf("seed %d: the strategy is worth %v, not %v", seed, played, got.ExpectedUtility)
			}
			if other := solve(t, unrolled, o); got.UpperBound < other.ExpectedUtility-tailOf(m, steps)-3*other.StandardError {
				t.Errorf("seed %d, with %d fixed: the bound is %v, and a strategy reaches %v", seed, len(o.Fixed), got.UpperBound, other.ExpectedUtility)
			}
		}
	}
}
