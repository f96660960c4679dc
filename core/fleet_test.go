package core_test

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"limid/core"
	"limid/core/internal/method/price"
	"limid/core/internal/oracle"
	"limid/core/internal/testbed"
	"limid/core/model"
)

// manyIdlers makes the groups of a small fleet too large to be written into its diagram.
const manyIdlers = 9

var never = math.Inf(1)

// byStep has a policy for each of some steps of a model.
func byStep(t *testing.T, m *model.Model, s model.Strategy, steps int) model.Strategy {
	t.Helper()
	finite := *m
	finite.Steps = steps
	c, err := model.Check(&finite)
	if err != nil {
		t.Fatal(err)
	}
	return c.Unfolded(s)
}

// checkFleet holds a solution to the joint optimum, and to the exact value of its strategy, which it returns.
func checkFleet(t *testing.T, seed uint64, f smallFleet, m *model.Model, s *core.Solution, best, penalty float64) float64 {
	t.Helper()
	worth := f.value(byStep(t, m, s.Strategy, f.steps), penalty)
	// Where parts are hidden, the optimum with all in sight is out of reach.
	if f.noise > 0 {
		best = worth
	}
	if s.UpperBound < best-1e-9 || s.Status == core.Optimal && worth < best-1e-9 {
		t.Fatalf("seed %d: %s with %v under %v, and the optimum is %v", seed, s.Status, worth, s.UpperBound, best)
	}
	if !(math.Abs(s.ExpectedUtility-worth) <= 5*s.StandardError+1e-8) {
		t.Fatalf("seed %d: %v ± %v, for a strategy worth %v", seed, s.ExpectedUtility, s.StandardError, worth)
	}
	return worth
}

func TestSmallFleetsEndInAProof(t *testing.T) {
	for seed := range uint64(30) {
		f := randomFleet(seed, false)
		if f.noise > 0 {
			continue
		}
		s := solve(t, f.model(0), core.Options{})
		checkFleet(t, seed, f, f.model(0), s, f.optimum(never), never)
		if s.Status != core.Optimal || s.Resources["r0"].Used > f.limits[0] {
			t.Fatalf("seed %d: %s, with %v", seed, s.Status, s.Resources)
		}
	}
}

func TestPricesAreHonestWhereverTheyStop(t *testing.T) {
	var shortfalls, slacks []float64
	for seed := range uint64(40) {
		f := randomFleet(seed, false)
		m, best := f.model(manyIdlers), f.optimum(never)
		for _, work := range []int64{1, 30_000 * int64(1+seed), 2e7} {
			s := solve(t, m, core.Options{WorkLimit: work, Seed: seed})
			worth := checkFleet(t, seed, f, m, s, best, never)
			if b := bound(t, m, core.Options{WorkLimit: work}); b.UpperBound < worth-1e-9 || f.noise == 0 && b.UpperBound < best-1e-9 {
				t.Fatalf("seed %d: the bound %v is below the optimum %v", seed, b.UpperBound, best)
			}
			if size := float64(len(f.parts) * f.steps); work == 2e7 && f.noise == 0 {
				shortfalls, slacks = append(shortfalls, (best-worth)/size), append(slacks, (s.UpperBound-best)/size)
			}
		}
	}
	// The utilities of a part at a step span about 10.
	slices.Sort(shortfalls)
	slices.Sort(slacks)
	if at := len(slacks) * 3 / 4; shortfalls[at] > 0.05 || slacks[at] > 0.4 {
		t.Errorf("a quarter of the strategies fall short by %v a part and step, and of the bounds are loose by %v", shortfalls[at], slacks[at])
	}
}

func TestALimitWrittenAsAPenaltyIsPricedToo(t *testing.T) {
	for seed := range uint64(24) {
		f := randomFleet(seed, true)
		form, penalty := []string{"gate", "chain", "table"}[seed%3], []float64{1e4, 1.5}[seed%2]
		if form == "chain" && seed > 9 {
			// The chain then has a total.
			f.parts[0].uses, f.limits[0] = [][]float64{{0, 1, 2}}, 2
		}
		m, best := f.penalized(form, penalty), f.optimum(penalty)
		if f.noise > 0 {
			best = solve(t, m, core.Options{Method: core.Temporal}).ExpectedUtility
		}
		priced := pricedBound(t, m)
		if declared := bound(t, f.model(manyIdlers), core.Options{WorkLimit: 1e7}).UpperBound; priced < best-1e-9 || penalty > 100 && priced > declared+0.1*float64(f.steps) {
			t.Fatalf("seed %d: a %s is bounded by %v, and a resource by %v. The optimum is %v", seed, form, priced, declared, best)
		}
		for _, work := range []int64{300_000 * int64(1+seed), 2e7} {
			if f.noise == 0 {
				checkFleet(t, seed, f, m, solve(t, m, core.Options{WorkLimit: work}), best, penalty)
			}
		}
	}
}

// Where parts are hidden, the best strategy that the other methods find stands in for the optimum.
func TestHiddenPartsAreBoundedBelowThoseInSight(t *testing.T) {
	cases, tighter := 0, 0
	for seed := uint64(0); cases < 16; seed++ {
		f := randomFleet(seed, true)
		if f.parts, f.noise, f.steps = f.parts[:2], 0.6, min(f.steps, 3); f.parts[0].neighbour >= 0 {
			f.parts[1].neighbour = 0
		}
		m, seen := f.model(0), f
		m.Recall, f.limits[0], m.Resources[0].AtMost, seen.noise = model.Full, 1, 1, 0
		reached := solve(t, m, core.Options{Method: core.Temporal}).ExpectedUtility
		priced := bound(t, f.model(manyIdlers), core.Options{WorkLimit: 2e7}).UpperBound
		if cases++; priced < reached-1e-9 {
			t.Fatalf("seed %d: the bound is %v, and %v is reached", seed, priced, reached)
		} else if priced < seen.optimum(never) {
			tighter++
		}
	}
	if tighter < cases/2 {
		t.Errorf("only %d of %d bounds are below the optimum with all in sight", tighter, cases)
	}
}

func TestALossWhereTooManyAreDownIsBoundedByIndependence(t *testing.T) {
	tighter := 0
	for seed := range uint64(12) {
		b := newBuilder(model.Limited)
		b.random = rand.New(rand.NewPCG(seed, 2))
		parts, steps := 4+int(seed%3), 3
		for step := range steps {
			var all []string
			for i := range parts {
				if step == 0 {
					b.chance(name("x", i, 0), nil, 0.9)
				}
				wear := 0.3 * b.random.Float64()
				b.chance(name("o", i, step), of(name("x", i, step)), 0.8, 0.3)
				b.decision(name("d", i, step), name("o", i, step))
				b.utility(name("c", i, step), of(name("d", i, step)), 0, -b.random.Float64())
				b.chance(name("x", i, step+1), of(name("x", i, step), name("d", i, step)), 0.9-wear, 0.85, 0.1, 0.8)
				all = append(all, name("x", i, step+1))
			}
			// With the last seeds one decision sees another part, and the parts are no longer independent.
			if seed >= 10 {
				b.Nodes[len(b.Nodes)-3].Parents = of(name("o", parts-1, step), name("o", 0, step))
			}
			gate := model.Node{Name: name("down", step), Type: model.Chance, States: of("a", "b"), Parents: all, Table: []float64{float64(2 + seed%2)}}
			gate.Gate = &model.Gate{Kind: model.AtLeast, Of: "b"}
			b.Nodes = append(b.Nodes, gate)
			b.utility(name("loss", step), of(gate.Name), 0, -30)
		}
		reached := solve(t, b.Model, core.Options{Method: core.Temporal}).ExpectedUtility
		_, in := testbed.Input(t, b.Model)
		p := testbed.Part(in, seed)
		ceiling := p.Bound
		price.Outages{}.Run(p, testbed.Budget(int64(1e6*(1+seed))))
		if p.Bound < reached-1e-9 || seed >= 10 && p.Bound != ceiling {
			t.Fatalf("seed %d: the bound is %v, and %v is reached", seed, p.Bound, reached)
		} else if p.Bound < reached/2 {
			tighter++
		}
	}
	if tighter < 5 {
		t.Errorf("only %d bounds come within half of the best that is known", tighter)
	}
}

func TestAnEndlessFleetFollowsOneList(t *testing.T) {
	for seed := range uint64(8) {
		f := randomFleet(seed, false)
		f.parts, f.steps, f.discount = f.parts[:2], 45, 0.6
		for i := range f.parts {
			f.parts[i].neighbour = min(f.parts[i].neighbour, 1-i)
			if f.parts[i].neighbour == i {
				f.parts[i].neighbour = -1
			}
		}
		for _, idlers := range []int{0, manyIdlers} {
			m := f.model(idlers)
			m.Steps = model.Forever
			if f.noise > 0 && idlers == 0 {
				continue
			}
			s := solve(t, m, core.Options{WorkLimit: 1e8})
			worth := checkFleet(t, seed, f, m, s, f.optimum(never)-1e-8, never)
			if e := evaluate(t, m, s.Strategy, core.Options{WorkLimit: 2e7}); !(math.Abs(e.ExpectedUtility-worth) <= 5*e.StandardError+1e-7) {
				t.Fatalf("seed %d: evaluate gives %+v, for a strategy worth %v", seed, e, worth)
			}
			if _, has := s.Strategy["Work0"]; !has || idlers > 0 && len(s.Strategy) != 2+idlers {
				t.Fatalf("seed %d: the strategy has %d policies", seed, len(s.Strategy))
			}
		}
	}
}

// wearing has parts that wear in three stages, and a crew that renews one at a step. Where they are hidden, an alarm tells of each.
func wearing(t *testing.T, parts int, isHidden bool, fields string) *model.Model {
	t.Helper()
	const part = `
		{"name": "Wear#", "type": "chance", "repeats": true, "range": [0, 2], "first": "0", "previous": ["Wear#", "Work#", "Shock#"],
			"formula": "if(previous.Work# == 1, 0, min(2, previous.Wear# + previous.Shock#))"},
		{"name": "Shock#", "type": "chance", "repeats": true, "range": [0, 1], "table": [0.7, 0.3]},
		{"name": "Alarm#", "type": "chance", "repeats": true, "range": [0, 1], "parents": ["Wear#"], "table": [0.9, 0.1, 0.5, 0.5, 0.1, 0.9]},
		{"name": "Work#", "type": "decision", "repeats": true, "range": [0, 1], "parents": ["Seen#"], "uses": {"crew": [0, 1]}},
		{"name": "Gain#", "type": "utility", "repeats": true, "parents": ["Wear#", "Work#"], "formula": "(3 + # / 4) * (2 - Wear#) - 2 * Work#"}`
	seen, nodes := map[bool]string{false: "Wear", true: "Alarm"}[isHidden], make([]string, parts)
	for i := range nodes {
		nodes[i] = strings.NewReplacer("Seen", seen, "#", numbered("", i)).Replace(part)
	}
	m, err := decoded(t, `{`+fields+`, "resources": {"crew": {"atMost": 1}}, "nodes": [`+strings.Join(nodes, ",")+`]}`)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestASmallFleetIsProvenWithLittleWorkAndCanBeFixed(t *testing.T) {
	for _, steps := range []string{`6`, `"forever"`} {
		m := wearing(t, 3, false, `"recall": "limited", "discount": 0.9, "steps": `+steps)
		s := solve(t, m, core.Options{WorkLimit: 1e7})
		if again := solve(t, m, core.Options{WorkLimit: 1e7, Fixed: s.Strategy}); s.Status != core.Optimal || math.Abs(again.ExpectedUtility-s.ExpectedUtility) > 1e-9 {
			t.Errorf("%s steps: %s at %v, and %v when fixed", steps, s.Status, s.ExpectedUtility, again.ExpectedUtility)
		}
		m.Resources[0].AtMost++
		if gain := solve(t, m, core.Options{}).ExpectedUtility - s.ExpectedUtility; gain <= 0 || math.Abs(s.Resources["crew"].Price-gain) > 1e-9 {
			t.Errorf("%s steps: one more gains %v, and the result has %v", steps, gain, s.Resources)
		}
	}
}

func TestAFewHiddenPartsWithNoEndAreSolvedTogether(t *testing.T) {
	m := wearing(t, 2, true, `"recall": "full", "discount": 0.6, "steps": "forever"`)
	s := solve(t, m, core.Options{WorkLimit: 3e8, Tolerance: 1e-4})
	if s.StandardError > 0 || s.Gap > 1e-4*s.UpperBound || math.Abs(evaluate(t, m, s.Strategy, core.Options{}).ExpectedUtility-s.ExpectedUtility) > 1e-8 {
		t.Errorf("%v ± %v under %v", s.ExpectedUtility, s.StandardError, s.UpperBound)
	}
	if b := bound(t, m, core.Options{WorkLimit: 1e7}); b.UpperBound < s.ExpectedUtility {
		t.Errorf("the bound is %v, and %v is reached", b.UpperBound, s.ExpectedUtility)
	}
}

func TestAnEndlessListHasTheGainsOfItsOwnStep(t *testing.T) {
	s := solve(t, wearing(t, 15, false, `"recall": "limited", "discount": 0.6, "steps": "forever"`), core.Options{WorkLimit: 1e8})
	// A worn part that is renewed gains 6 at the next step, and less at each later one.
	if gain := slices.Max(s.Strategy["Work0"].Rule.Scores[0].Points); gain < 0.6*6-2 || gain > 0.6*6/(1-0.6)-2 {
		t.Errorf("the gain is %v", gain)
	}
}

func decoded(t *testing.T, text string) (*model.Model, error) {
	t.Helper()
	var tree any
	if err := json.Unmarshal([]byte(text), &tree); err != nil {
		t.Fatal(err)
	}
	return model.Decode(tree, 1<<20)
}

func TestFaultsInResourcesAreNamed(t *testing.T) {
	const text = `{"recall": "limited", "parameters": {"size": 2}, "resources": {"crew": {"atMost": "size"}}, "nodes": [
		{"name": "A", "type": "decision", "states": ["idle", "work"], "uses": {"crew": [0, 1]}},
		{"name": "Seen", "type": "chance", "states": ["no", "yes"], "parents": ["A"], "table": [1, 0, 0, 1]},
		{"name": "B", "type": "decision", "range": [0, 3], "uses": {"crew": "B"}},
		{"name": "Gain", "type": "utility", "parents": ["A", "B"], "formula": "3 * (A == 'work') + 2 * B"}]}`
	for _, c := range [][]string{
		{"", ""},
		{`"crew": [0, 1]`, `"crow": [0, 1]`, `unknown resource "crow"`, `Did you mean "crew"?`, "nodes[0].uses.crow"},
		{`[0, 1]`, `[0, -1]`, "A: the action work uses -1 of crew"},
		{`"B"}`, `"B - size"}`, "B: the action 0 uses -2 of crew, where size = 2"},
		{`[0, 1]`, `[3, 4]`, "crew: the cheapest actions", "use 3, and the limit is 2"},
		{`[0, 1]`, `{"work": 3}, "x": 1`, "must have a number for each action"},
		{`[0, 1]}`, `{"work": 3}}, "allowed": [false, true]`, "use 3, and the limit is 2"},
		{`[0, 1]`, `[0, 1, 2]`, "has 3 values, not 2"},
		{`[0, 1]`, `{"wark": 1}`, `"wark", which is no action`},
		{`"size"}`, `-1}`, "crew: the limit is -1"},
		{`"size"}`, `"sise"}`, "crew: the limit", `"size"`},
		{`"range"`, `"parents": ["Seen"], "range"`, "B: the decisions that use crew are taken together, so it cannot see Seen"},
		{`"range"`, `"policy": "same", "range"`, "B:", "cannot follow a shared table"},
		{`"table"`, `"uses": {"crew": [0, 1]}, "table"`, "Seen: only a decision uses a resource"},
	} {
		m, err := decoded(t, strings.Replace(text, c[0], c[1], 1))
		var s *core.Solution
		if err == nil {
			s, err = core.Solve(t.Context(), m, core.Options{})
		}
		if c[0] != "" {
			checkError(t, err, model.InvalidModel, c[2:]...)
			continue
		}
		checkOptimal(t, s, 5, 1e-12)
		checkOptimal(t, solve(t, m, core.Options{Values: map[string]float64{"size": 3}}), 7, 1e-12)
		again, _ := decoded(t, string(model.AppendJSON(nil, m)))
		checkOptimal(t, solve(t, again, core.Options{}), 5, 1e-12)
	}
}

func always(action int32) model.Policy {
	return model.Policy{Actions: threeActions, Table: []int32{action}}
}

func TestNoStrategyMayBreakALimit(t *testing.T) {
	f := randomFleet(3, true)
	f.limits[0], f.noise = 1, 0
	for _, idlers := range []int{0, manyIdlers} {
		m, idle := f.model(idlers), model.Strategy{}
		for _, n := range m.Nodes {
			if n.Type == model.Decision {
				idle[n.Name] = always(0)
			}
		}
		// The first part gets the crew in one state of its own, and the second in the others.
		seen := []model.Variable{{Name: "State0", States: threeStates}}
		idle["Work0"], idle["Work1"] = model.Policy{Actions: threeActions, Observes: seen, Table: []int32{0, 0, 2}}, model.Policy{Actions: threeActions, Observes: seen, Table: []int32{1, 1, 0}}
		if e, want := evaluate(t, m, idle, core.Options{}), f.value(byStep(t, m, idle, f.steps), never); math.Abs(e.ExpectedUtility-want) > 1e-9 {
			t.Errorf("with %d idlers, turns are worth %v, not %v", idlers, e.ExpectedUtility, want)
		}
		idle["Work1"] = always(1)
		_, err := core.Evaluate(t.Context(), m, idle, core.Options{})
		checkError(t, err, model.InvalidStrategy, "2 of r0, and the limit is 1")
		_, err = core.Solve(t.Context(), m, core.Options{Fixed: model.Strategy{"Work0": always(1), "Work1": always(2)}})
		checkError(t, err, model.InvalidStrategy, "2 of r0, and the limit is 1")

		s := solve(t, m, core.Options{Fixed: model.Strategy{"Work2": always(1)}, WorkLimit: 1e7})
		if worth := f.value(byStep(t, m, s.Strategy, f.steps), never); math.Abs(worth-s.ExpectedUtility) > 5*s.StandardError+1e-9 || s.Resources["r0"].Used != 1 {
			t.Errorf("with %d idlers and the crew fixed: %v for a strategy worth %v, and %v", idlers, s.ExpectedUtility, worth, s.Resources)
		}
	}

	wider := f
	wider.limits = []float64{2}
	s := solve(t, wider.model(manyIdlers), core.Options{WorkLimit: 1e7})
	_, err := core.Evaluate(t.Context(), f.model(manyIdlers), s.Strategy, core.Options{})
	checkError(t, err, model.InvalidStrategy, "2 of r0, and the limit is 1")
	_, err = core.Solve(t.Context(), f.model(manyIdlers), core.Options{Method: core.Greedy})
	checkError(t, err, model.TooLarge, `"greedy" cannot take so many decisions that share r0`)
}

func TestASharedPolicyStaysOneTableBesideResources(t *testing.T) {
	for seed := range uint64(6) {
		f := randomFleet(seed, true)
		f.noise, f.steps, f.parts[0].uses = 0, 4, [][]float64{{0, 0, 0}}
		m := f.model(manyIdlers)
		m.Nodes[1].Uses, m.Nodes[1].Policy = nil, "one"
		s := solve(t, m, core.Options{WorkLimit: 2e7})
		checkFleet(t, seed, f, m, s, math.Inf(-1), never)
		if all := byStep(t, m, s.Strategy, f.steps); !slices.Equal(all["Work0_1"].Table, all["Work0_3"].Table) {
			t.Fatalf("seed %d: the steps follow %v and %v", seed, all["Work0_1"].Table, all["Work0_3"].Table)
		}
	}
}

func TestEqualPartsAreSolvedOnce(t *testing.T) {
	work := func(isEqual bool) int64 {
		f := randomFleet(1, true)
		part := f.parts[0]
		part.neighbour, f.noise, f.parts, f.limits[0] = -1, 0, nil, 10
		for i := range 60 {
			if !isEqual {
				part.rewards = append([]float64{part.rewards[0] + 1e-6*float64(i)}, part.rewards[1:]...)
			}
			f.parts = append(f.parts, part)
		}
		return bound(t, f.model(0), core.Options{}).Stats.Work
	}
	if equal, unequal := work(true), work(false); 2*equal > unequal {
		t.Errorf("equal parts take %d, and others %d", equal, unequal)
	}
}

// Random diagrams have common causes, hidden nodes and evidence in every arrangement. The exact methods know nothing of prices.
func TestPricesHoldOnAnyDiagram(t *testing.T) {
	const cases, plainCases = 2400, 300
	tried := 0
	for c := range oracle.Cases(cases, oracle.Features{Forbidden: true, Evidence: true}) {
		// Recall that passes through a decision which is taken is rare, so those cases go on for longer.
		if c.Seed > plainCases && (c.Recall != model.Full || len(c.Evidence) < 2) {
			continue
		}
		m, random := *c.Model, rand.New(rand.NewPCG(c.Seed, 3))
		m.Nodes, m.Resources = slices.Clone(m.Nodes), []model.Resource{{Name: "r0", AtMost: float64(1 + random.IntN(3))}}
		for i := range m.Nodes {
			if n := &m.Nodes[i]; n.Type == model.Decision && random.IntN(4) > 0 {
				n.Uses = []model.Use{{Resource: "r0", Amounts: make([]float64, len(n.States))}}
				for action := 1; action < len(n.States); action++ {
					n.Uses[0].Amounts[action] = float64(random.IntN(4))
				}
			}
		}
		best, err := core.Solve(t.Context(), &m, core.Options{Method: core.Exact, Evidence: c.Evidence})
		if err != nil {
			continue
		}
		for i := range manyIdlers {
			uses := []model.Use{{Resource: "r0", Amounts: []float64{0, 1, 1}}}
			m.Nodes = append(m.Nodes, model.Node{Name: numbered("Idler", i), Type: model.Decision, States: threeActions, Uses: uses})
		}
		o, tolerance := core.Options{WorkLimit: 3e6, Evidence: c.Evidence}, oracle.Tolerance(c.Model)
		s := solve(t, &m, o)
		worth := evaluate(t, &m, s.Strategy, o)
		if tried++; s.UpperBound < best.ExpectedUtility-tolerance || worth.ExpectedUtility > best.ExpectedUtility+tolerance+5*worth.StandardError {
			t.Fatalf("seed %d: %+v under %v, and the optimum is %v", c.Seed, worth, s.UpperBound, best.ExpectedUtility)
		}
		if math.Abs(worth.ExpectedUtility-s.ExpectedUtility) > tolerance+5*math.Hypot(worth.StandardError, s.StandardError) {
			t.Fatalf("seed %d: %+v, for a strategy worth %+v", c.Seed, s.Evaluation, worth)
		}
	}
	if tried < plainCases/2 {
		t.Errorf("only %d cases are valid", tried)
	}
}

func TestAPenaltyIsPricedSoundlyOnAnyDiagram(t *testing.T) {
	const cases = 1500
	priced := 0
	for c := range oracle.Cases(cases, oracle.Features{Agents: true, Forbidden: true}) {
		m, penalty, counts := *c.Model, model.Node{Name: "penalty", Type: model.Utility}, []int{0}
		for _, n := range m.Nodes {
			if n.Type != model.Decision {
				continue
			}
			var longer []int
			for _, count := range counts {
				for action := range n.States {
					longer = append(longer, count+min(action, 1))
				}
			}
			penalty.Parents, counts = append(penalty.Parents, n.Name), longer
		}
		for _, count := range counts {
			penalty.Table = append(penalty.Table, -float64(min(max(count-1, 0), 1)*(1+int(c.Seed%20))))
		}
		m.Nodes = append(slices.Clip(m.Nodes), penalty)
		best, isSolved := oracle.New(&m, nil).Optimum(600)
		if _, in := testbed.Input(t, &m); !isSolved || price.Recognize(in.Diagram, testbed.Budget(0)) == nil {
			continue
		}
		if priced++; pricedBound(t, &m) < best-oracle.Tolerance(&m) {
			t.Fatalf("seed %d: the bound is %v, and the optimum %v", c.Seed, pricedBound(t, &m), best)
		}
	}
	if priced < cases/30 {
		t.Errorf("only %d penalties are priced", priced)
	}
}

func TestAnUnrolledFleetIsTheSame(t *testing.T) {
	f := randomFleet(5, false)
	m := f.model(0)
	m.Resources[0] = model.Resource{Name: "r0", Expression: "1 + min(t, 1)"}
	unrolled, err := model.Unroll(m)
	if err != nil {
		t.Fatal(err)
	}
	if first, second := unrolled.Resources[0], unrolled.Resources[len(f.limits)]; first.Name != "r0_0" || first.AtMost != 1 || second.Name != "r0_1" || second.AtMost != 2 {
		t.Errorf("the resources are %v", unrolled.Resources)
	}
	checkOptimal(t, solve(t, unrolled, core.Options{}), solve(t, m, core.Options{}).ExpectedUtility, 1e-9)
}

// pricedBound is that of the prices alone, on a model with a penalty.
func pricedBound(t *testing.T, m *model.Model) float64 {
	t.Helper()
	unrolled, err := model.Unroll(m)
	if err != nil {
		t.Fatal(err)
	}
	_, in := testbed.Input(t, unrolled)
	p := testbed.Part(in, 0)
	price.Limits{BoundOnly: true}.Run(p, testbed.Budget(5e6))
	price.Tightening{}.Run(p, testbed.Budget(1e7))
	return p.Bound
}

// wornFleet has machines that share one mechanic, who hears only whether each is loud.
func wornFleet(t *testing.T, seed uint64, parts int, steps any, recall model.Recall) *model.Model {
	t.Helper()
	random := rand.New(rand.NewPCG(seed, 4))
	var nodes []string
	for i := range parts {
		wear, noise, gain, cost := 0.1+0.2*random.Float64(), 0.08+0.2*random.Float64(), 4+3*random.Float64(), 2+3*random.Float64()
		nodes = append(nodes, fmt.Sprintf(`
			{"name": "State%d", "type": "chance", "repeats": true, "states": ["ok", "worn", "down"], "first": [0.7, 0.3, 0], "previous": ["State%[1]d", "Work%[1]d"],
				"table": [[["rest", %[2]v, 0], [1, 0, 0]], [[0, "rest", %[2]v], [0.95, 0.05, 0]], [[0, 0, 1], [0.8, 0.2, 0]]]},
			{"name": "Sound%[1]d", "type": "chance", "repeats": true, "states": ["calm", "loud"], "parents": ["State%[1]d"], "table": [["rest", %[3]v], [0.45, 0.55], [%[3]v, "rest"]]},
			{"name": "Work%[1]d", "type": "decision", "repeats": true, "states": ["wait", "fix"], "parents": ["Sound%[1]d"], "uses": {"crew": [0, 1]}},
			{"name": "Gain%[1]d", "type": "utility", "repeats": true, "parents": ["State%[1]d", "Work%[1]d"], "table": [[%[4]v, "%[4]v - %[5]v"], ["0.6 * %[4]v", "0.6 * %[4]v - %[5]v"], [0, -%[5]v]]}`,
			i, wear, noise, gain, cost))
	}
	return fromJSON(t, fmt.Sprintf(`{"steps": %v, "discount": 0.9, "recall": %q, "resources": {"crew": {"atMost": 1}}, "nodes": [%s]}`, steps, recall, strings.Join(nodes, ",")))
}

func TestAFleetThatRemembersDoesNoWorseThanOneThatForgets(t *testing.T) {
	for _, c := range []struct {
		seed  uint64
		steps any
		work  int64
	}{{0, 10, 1e7}, {1, 20, 1e7}, {3, `"forever"`, 8e8}} {
		o := core.Options{WorkLimit: c.work}
		limited, full := solve(t, wornFleet(t, c.seed, 4, c.steps, model.Limited), o), solve(t, wornFleet(t, c.seed, 4, c.steps, model.Full), o)
		if full.ExpectedUtility < limited.ExpectedUtility-3*math.Hypot(full.StandardError, limited.StandardError) || full.UpperBound < limited.ExpectedUtility-3*limited.StandardError {
			t.Errorf("%+v: %v under %v with full recall, and %v with limited", c, full.ExpectedUtility, full.UpperBound, limited.ExpectedUtility)
		}
	}
}

func TestWithAnyWorkAFleetDoesAsWellAsFixingTheFirstThatIsLoud(t *testing.T) {
	const parts = 5
	var rules []string
	for i := range parts {
		rules = append(rules, fmt.Sprintf(`"Work%d": {"observes": ["Sound%[1]d"], "actions": ["wait", "fix"], "scores": [{"observes": ["Sound%[1]d"], "points": {"calm": [0, -1], "loud": [0, 1]}}],
			"quota": {"group": "Work0", "atMost": {"crew": 1}, "uses": {"crew": [0, 1]}, "rank": %[1]d, "default": "wait"}}`, i))
	}
	for seed, steps := range []any{20, `"forever"`} {
		m := wornFleet(t, uint64(seed), parts, steps, model.Full)
		rule := evaluate(t, m, must(decodeStrategy(t, "{"+strings.Join(rules, ",")+"}", m)), core.Options{WorkLimit: 5e7})
		for _, work := range []int64{1, 1e6, 1e7, 3e7} {
			if s := solve(t, m, core.Options{WorkLimit: work}); s.ExpectedUtility < rule.ExpectedUtility-3*math.Hypot(s.StandardError, rule.StandardError) {
				t.Errorf("%v steps, %d of work: %v, and the rule is worth %v", steps, work, s.ExpectedUtility, rule.ExpectedUtility)
			}
		}
	}
}

func TestAFleetWhoseActionsChangeNoStateTakesWorkInProportionToItsSteps(t *testing.T) {
	const parts, crew = 10, 2
	var nodes []string
	for i := range parts {
		nodes = append(nodes, strings.ReplaceAll(`
			{"name": "Ripe#", "type": "chance", "repeats": true, "range": [0, 1], "first": [0.5, 0.5], "previous": ["Ripe#"], "table": [0.9, 0.1, 0.1, 0.9]},
			{"name": "Pick#", "type": "decision", "repeats": true, "range": [0, 1], "parents": ["Ripe#"], "uses": {"crew": [0, 1]}},
			{"name": "Gain#", "type": "utility", "repeats": true, "parents": ["Ripe#", "Pick#"], "table": [0, -1, 0, 1]}`, "#", fmt.Sprint(i)))
	}
	// Each is ripe half of the time, so the crew is idle only where none or one is.
	const eachStep = crew - (2+parts)/1024.0
	for _, steps := range []int{30, 300} {
		m := must(decoded(t, fmt.Sprintf(`{"steps": %d, "recall": "limited", "resources": {"crew": {"atMost": %d}}, "nodes": [%s]}`, steps, crew, strings.Join(nodes, ","))))
		s, best := solve(t, m, core.Options{WorkLimit: int64(steps) * 500_000}), eachStep*float64(steps)
		if math.Abs(s.ExpectedUtility-best) > 4*s.StandardError+1e-9 || s.UpperBound < best || s.UpperBound > 1.02*best {
			t.Errorf("%d steps: %v ± %v under %v, and the best is %v", steps, s.ExpectedUtility, s.StandardError, s.UpperBound, best)
		}
	}
}
