package core_test

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"limid/core"
	"limid/core/format"
	"limid/core/internal/oracle"
	"limid/core/model"
)

// watching has a coin that never changes, a sensor that is right four times in five, and a guess that changes neither.
func watching(t *testing.T, fields string) *model.Model {
	t.Helper()
	return must(decoded(t, `{`+fields+`, "nodes": [
		{"name": "Coin", "type": "chance", "range": [0, 1], "table": [0.5, 0.5]},
		{"name": "Sensor", "type": "chance", "repeats": true, "range": [0, 1], "parents": ["Coin"], "table": [0.8, 0.2, 0.2, 0.8]},
		{"name": "Guess", "type": "decision", "repeats": true, "range": [0, 1], "parents": ["Sensor"]},
		{"name": "Prize", "type": "utility", "repeats": true, "parents": ["Coin", "Guess"], "table": [1, 0, 0, 1]}]}`))
}

func TestADecisionThatOnlyWatchesRemembers(t *testing.T) {
	m := watching(t, `"steps": 3, "recall": "full"`)
	forms := []*model.Model{m, must(model.Unroll(m))}
	for _, f := range []format.Format{format.XDSL, format.BIFXML, format.NET} {
		forms = append(forms, must(format.Parse(must(format.Serialize(m, f)), format.Options{Format: f})))
	}
	for k, form := range forms {
		if s := solve(t, form, core.Options{}); !isClose(s.ExpectedUtility, 2.496) || s.Status != core.Optimal {
			t.Errorf("form %d is worth %v, and is %s", k, s.ExpectedUtility, s.Status)
		}
	}
	forgetful := solve(t, watching(t, `"steps": 3, "recall": "limited"`), core.Options{})
	if e := must(core.Evaluate(t.Context(), m, forgetful.Strategy, core.Options{})); !isClose(e.ExpectedUtility, 2.4) {
		t.Errorf("a strategy that forgets is worth %v", e.ExpectedUtility)
	}
	_, err := core.Solve(t.Context(), watching(t, `"steps": 3`), core.Options{})
	checkError(t, err, model.InvalidModel)

	for _, fields := range []string{`"steps": "forever"`, `"steps": 60`} {
		m := watching(t, fields+`, "discount": 0.6, "recall": "full"`)
		got := solve(t, m, core.Options{WorkLimit: 5_000_000})
		m.Nodes[2].Previous = of("Guess")
		if want := solve(t, m, core.Options{WorkLimit: 5_000_000}); got.ExpectedUtility < want.ExpectedUtility-1e-6 || got.UpperBound < want.ExpectedUtility-1e-9 {
			t.Errorf("%s: %v under the bound %v, and %v with an arc", fields, got.ExpectedUtility, got.UpperBound, want.ExpectedUtility)
		}
	}
}

// anyWatchers has two decisions at each of two steps, which may or may not affect or see each other, and at times one after the steps.
func anyWatchers(random *rand.Rand) *model.Model {
	m, sizes := &model.Model{Steps: 2, Recall: model.Full}, map[string]int{"Act": 2, "Also": 2}
	seldom := func(names ...string) []string {
		return slices.DeleteFunc(names, func(string) bool { return random.IntN(3) > 0 })
	}
	add := func(kind model.Type, name string, previous, parents []string) *model.Node {
		n := model.Node{Name: name, Type: kind, Repeats: name != "Coin" && name != "Last" && name != "End", Previous: previous, Parents: parents}
		sizes[name] = 2
		fillIn(&n, sizes, random)
		m.Nodes = append(m.Nodes, n)
		return &m.Nodes[len(m.Nodes)-1]
	}
	add(model.Chance, "Coin", nil, nil)
	add(model.Chance, "Sign", seldom("Act", "Also"), of("Coin"))
	add(model.Decision, "Act", nil, of("Sign"))
	also := add(model.Decision, "Also", nil, seldom("Act", "Sign"))
	if also.Agent = []string{"", "", "other"}[random.IntN(3)]; also.Parents == nil && random.IntN(2) == 0 {
		also.First = &model.First{Absent: true}
		m.Nodes[1].Previous, m.Nodes[1].First = nil, nil
		fillIn(&m.Nodes[1], sizes, random)
	}
	add(model.Utility, "Gain", nil, of("Coin", "Act"))
	if pay := add(model.Utility, "Pay", nil, of("Coin", "Also")); m.Nodes[3].First != nil {
		pay.First = &model.First{Absent: true}
	}
	if random.IntN(3) == 0 {
		add(model.Decision, "Last", nil, of([]string{"Sign", "Also"}[random.IntN(2)]))
		add(model.Utility, "End", nil, of("Coin", "Last"))
	}
	return m
}

// withEveryStepBefore writes the steps out, and gives each decision an arc from each of its agent's in the step before.
func withEveryStepBefore(m *model.Model) *model.Model {
	limited := *m
	limited.Recall = model.Limited
	c := must(model.Check(&limited))
	stepOf := func(i int) int {
		if c.Nodes[i].Name == "Last" {
			return m.Steps
		}
		return int(c.Origin(i).Step)
	}
	for i := range c.Nodes {
		for k, other := range c.Nodes {
			if n := &c.Nodes[i]; n.Type == model.Decision && other.Type == model.Decision && n.Agent == other.Agent && stepOf(k) == stepOf(i)-1 && !slices.Contains(n.Parents, other.Name) {
				if n.Parents = slices.Concat(of(other.Name), n.Parents); n.Allowed != nil {
					n.Allowed = slices.Repeat(n.Allowed, len(other.States))
				}
			}
		}
	}
	return &model.Model{Recall: model.Full, Nodes: c.Nodes}
}

func TestFullRecallHasEveryEarlierStep(t *testing.T) {
	compared := 0
	for seed := range uint64(80) {
		m := anyWatchers(rand.New(rand.NewPCG(seed, 9)))
		want, isKnown := oracle.New(withEveryStepBefore(m), nil).Optimum(2000)
		if !isKnown {
			continue
		}
		compared++
		for _, form := range []*model.Model{m, must(model.Unroll(m))} {
			s := solve(t, form, core.Options{})
			if !isClose(s.ExpectedUtility, want) {
				t.Fatalf("seed %d: %v, not %v", seed, s.ExpectedUtility, want)
			}
			checkUsable(t, seed, m, s, core.Options{})
		}
		m.Recall = ""
		if s, err := core.Solve(t.Context(), m, core.Options{}); err == nil && !isClose(s.ExpectedUtility, want) {
			t.Fatalf("seed %d: with recall left open, %v and not %v", seed, s.ExpectedUtility, want)
		}
	}
	if compared < 30 {
		t.Errorf("only %d models were compared", compared)
	}
}

// wornParts returns the nodes of some machines, each of which has its own decision.
func wornParts(count int) (nodes string) {
	for i := range count {
		nodes += strings.ReplaceAll(`
			{"name": "Worn#", "type": "chance", "repeats": true, "range": [0, 1], "first": [1, 0], "previous": ["Worn#", "Fix#"], "table": [0.8, 0.2, 1, 0, 0, 1, 0.9, 0.1]},
			{"name": "Fix#", "type": "decision", "repeats": true, "range": [0, 1], "parents": ["Worn#"]},
			{"name": "Gain#", "type": "utility", "repeats": true, "parents": ["Worn#", "Fix#"], "table": [3, 1, 0, -2]},`, "#", strconv.Itoa(i))
	}
	return nodes
}

func TestRecallIsAskedForWhereItIsTooLongToFollow(t *testing.T) {
	var fixes []string
	for i := range 20 {
		fixes = append(fixes, "Fix"+strconv.Itoa(i))
	}
	fine := `{"name": "Fine", "type": "utility", "repeats": true, "parents": ["` + strings.Join(fixes, `", "`) + `"], "formula": "-max(0, ` + strings.Join(fixes, " + ") + ` - 4)"}`
	_, err := core.Solve(t.Context(), must(decoded(t, `{"steps": 20, "nodes": [`+wornParts(20)+fine+`]}`)), core.Options{WorkLimit: 1e6})
	if checkError(t, err, model.InvalidModel); !strings.Contains(err.Error(), "too large to tell") {
		t.Error(err)
	}
}

func TestPartsThatMeetOnlyInAPenaltyDoNotRecallEachOther(t *testing.T) {
	for _, penalty := range []string{
		`{"name": "Fine", "type": "utility", "repeats": true, "parents": ["Fix0", "Fix1"], "table": [0, 0, 0, -9]}`,
		`{"name": "Down", "type": "chance", "repeats": true, "range": [0, 1], "parents": ["Worn0", "Worn1"], "formula": "Worn0 * Worn1"},
		{"name": "Fine", "type": "utility", "repeats": true, "parents": ["Down"], "table": [0, -9]}`,
	} {
		m := must(decoded(t, `{"steps": 3, "recall": "full", "nodes": [`+wornParts(2)+penalty+`]}`))
		for _, n := range must(model.Unroll(m)).Nodes {
			if n.Type == model.Decision && len(n.Parents) != 1 {
				t.Errorf("%s sees %v", n.Name, n.Parents)
			}
		}
	}
}
