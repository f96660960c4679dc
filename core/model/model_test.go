package model_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"limid/core/model"
)

func tree(t testing.TB, text string) (v any) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &v); err != nil {
		t.Fatalf("%v in %s", err, text)
	}
	return v
}

func load(t testing.TB, text string) (*model.Checked, error) {
	t.Helper()
	m, err := model.Decode(tree(t, text), model.MaxCells)
	if err != nil {
		return nil, err
	}
	return model.Check(m)
}

func mustLoad(t testing.TB, text string) *model.Checked {
	t.Helper()
	c, err := load(t, text)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func wantError(t *testing.T, err error, code model.Code, path, words string) {
	t.Helper()
	e, ok := errors.AsType[*model.Error](err)
	if !ok || e.Code != code || e.Path != path || !strings.Contains(e.Message, words) {
		t.Errorf("got %#v\nwant %s at %s with %q", err, code, path, words)
	}
}

// after puts a node after Weather.
func after(node string) string {
	return `{"nodes": [{"name": "Weather", "type": "chance", "states": ["dry", "rain"], "table": [0.7, 0.3]}, ` + node + `]}`
}

func forecast(table string) string {
	return after(`{"name": "Forecast", "type": "chance", "states": ["sunny", "cloudy"], "parents": ["Weather"], "table": ` + table + `}`)
}

func umbrella(allowed string) string {
	return after(`{"name": "Umbrella", "type": "decision", "states": ["take", "leave"], "parents": ["Weather"], "allowed": ` + allowed + `}`)
}

func TestEveryFormGivesTheSameTable(t *testing.T) {
	for _, form := range []string{
		`[0.8, 0.2, 0, 1]`, `[[0.8, 0.2], [0, 1]]`,
		`{"rain": [0, 1], "dry": {"cloudy": 0.2, "sunny": 0.8}}`, `[{"cloudy": 0.2, "sunny": 0.8}, {"cloudy": 1}]`,
	} {
		if got := mustLoad(t, forecast(form)).Tables[1]; !slices.Equal(got, []float64{0.8, 0.2, 0, 1}) {
			t.Errorf("%s gives %v", form, got)
		}
	}
	for _, form := range []string{`[true, true, true, false]`, `[[1, 1], [1, 0]]`, `{"rain": {"take": true, "leave": false}, "dry": [true, true]}`} {
		if got := mustLoad(t, umbrella(form)).Nodes[1].Allowed; !slices.Equal(got, []bool{true, true, true, false}) {
			t.Errorf("%s gives %v", form, got)
		}
	}
	for _, form := range []string{`5`, `[5]`} {
		if got := mustLoad(t, after(`{"name": "U", "type": "utility", "table": `+form+`}`)).Tables[1]; !slices.Equal(got, []float64{5}) {
			t.Errorf("%s gives %v", form, got)
		}
	}
}

func TestBadModelsAreNamed(t *testing.T) {
	for _, c := range [][3]string{
		{`[]`, "", "A model must be an object, not a list."},
		{`{}`, "nodes", "must be a list"},
		{`{"node": []}`, "node", `Unknown field "node" (node). Did you mean "nodes"?`},
		{`{"nodes": [], "recall": "ful"}`, "recall", `"limited" or "full"`},
		{after(`3`), "nodes[1]", "A node must be an object"},
		{after(`{"type": "utility"}`), "nodes[1].name", "no name"},
		{after(`{"name": "Weather"}`), "nodes[1].name", "already that of nodes[0]"},
		{after(`{"name": "A\u001b", "type": "Chance"}`), "nodes[1].type", `"A\x1b": unknown type "Chance" (nodes[1].type). Did you mean "chance"?`},
		{after(`{"name": "A", "probs": []}`), "nodes[1].probs", `Did you mean "table"?`},
		{after(`{"name": "A", "parent": []}`), "nodes[1].parent", `Did you mean "parents"?`},
		{after(`{"name": "A", "type": "decision"}`), "nodes[1].states", "no states"},
		{after(`{"name": "A", "type": "decision", "states": [true, false]}`), "nodes[1].states[0]", "in quotes"},
		{after(`{"name": "A", "type": "decision", "states": ["a", "a"]}`), "nodes[1].states[1]", "twice"},
		{after(`{"name": "A", "type": "decision", "states": ["a"], "table": [1]}`), "nodes[1].table", "a decision has no table"},
		{after(`{"name": "A", "type": "decision", "states": ["a"], "parents": ["A"]}`), "nodes[1].parents[0]", "cycle, A → A"},
		{after(`{"name": "U", "type": "utility"}`), "nodes[1].table", "no table"},
		{after(`{"name": "U", "type": "utility", "states": ["a"]}`), "nodes[1].states", "no states"},
		{after(`{"name": "U", "type": "utility", "table": 1, "allowed": [true]}`), "nodes[1].allowed", "only a decision"},
		{after(`{"name": "U", "type": "utility", "parents": ["Waether"]}`), "nodes[1].parents[0]", `Did you mean "Weather"?`},
		{after(`{"name": "U", "type": "utility", "parents": ["Weather", "Weather"]}`), "nodes[1].parents[1]", "twice"},
		{after(`{"name": "U", "type": "utility"}, {"name": "V", "type": "utility", "parents": ["U"]}`), "nodes[2].parents[0]", "has no children"},
		{after(`{"name": "U", "type": "utility", "table": 9e299}, {"name": "V", "type": "utility", "table": 9e299}`), "nodes[2].table", "overflow"},
		{after(`{"name": "A", "type": "decision", "states": ["a"], "parents": ["C"]}, {"name": "B", "type": "decision", "states": ["a"], "parents": ["A"]},
			{"name": "C", "type": "decision", "states": ["a"], "parents": ["B"]}`), "nodes[2].parents[0]", "B → C → A → B"},
		{forecast(`[[0.8, 0.2], [0.2, 0.9]]`), "nodes[1].table[1]", "Forecast: the probabilities for Weather = rain sum to 1.1, not 1 (nodes[1].table[1])."},
		{forecast(`[0.8, 0.2, 0.2, 0.9]`), "nodes[1].table[2]", "Weather = rain"},
		{forecast(`{"dry": [80, 20], "rain": [10, 90]}`), "nodes[1].table.dry", "percentages"},
		{forecast(`[[0.8, 0.2], [1.1, -0.1]]`), "nodes[1].table[1][1]", "cloudy for Weather = rain is -0.1"},
		{forecast(`[[0.8, 0.2], [1, -1e-30]]`), "nodes[1].table[1][1]", "is -1e-30"},
		{forecast(`[0.8, 0.2, 1]`), "nodes[1].table", "2 states of Weather × 2 states of Forecast"},
		{forecast(`[[0.8, 0.2], [1]]`), "nodes[1].table[1]", "for Weather = rain has 1 value, not 2"},
		{forecast(`[[0.8, 0.2]]`), "nodes[1].table", "has 1 part, but Weather has 2 states"},
		{forecast(`[[0.8, 0.2], [0.1, true]]`), "nodes[1].table[1][1]", "Weather = rain, Forecast = cloudy must be a number"},
		{forecast(`{"dry": [1, 0]}`), "nodes[1].table", "nothing for Weather = rain"},
		{forecast(`{"dry": [1, 0], "rain y": [1, 0]}`), `nodes[1].table["rain y"]`, `Did you mean "rain"?`},
		{umbrella(`[[true, true], [false, false]]`), "nodes[1].allowed[1]", "no action is allowed for Weather = rain"},
		{umbrella(`[true, true, true, 2]`), "nodes[1].allowed[3]", "true or false"},
	} {
		_, err := load(t, c[0])
		wantError(t, err, model.InvalidModel, c[1], c[2])
	}
}

func TestNonFiniteNumbersAreRefused(t *testing.T) {
	for _, x := range []float64{math.NaN(), math.Inf(1), math.Inf(-1)} {
		m := mustLoad(t, after(`{"name": "U", "type": "utility", "parents": ["Weather"], "table": [3, 1]}`)).Model
		m.Nodes[1].Table[1] = x
		_, err := model.Check(m)
		wantError(t, err, model.InvalidModel, "nodes[1].table[1]", "utility for Weather = rain")
		m.Nodes[0].Table[1] = x
		_, err = model.Check(m)
		wantError(t, err, model.InvalidModel, "nodes[0].table[1]", "probability of rain")
	}
}

func TestRowsAreRepairedInACopy(t *testing.T) {
	c := mustLoad(t, after(`{"name": "A", "type": "chance", "states": ["a", "b", "c"], "parents": ["Weather"], "table": [0.33, 0.33, 0.33, 0, 0, 0]}`))
	if got := c.Tables[1]; math.Abs(got[0]-1.0/3) > 1e-15 || !slices.Equal(got[3:], []float64{1, 0, 0}) || !slices.Equal(c.ZeroRows[1], []int{1}) {
		t.Errorf("got %v with zero rows %v", got, c.ZeroRows[1])
	}
	if c.Nodes[1].Table[0] != 0.33 || c.Nodes[1].Table[3] != 0 || &c.Tables[0][0] != &c.Nodes[0].Table[0] {
		t.Error("the model was changed, or a sound table was copied")
	}
	wantError(t, c.ZeroRowError(1, 1, nil), model.InvalidModel, "nodes[1].table", "A: the probabilities for Weather = rain are all zero")
}

func TestAFaultIsFoundInEveryPlaceOfALongTable(t *testing.T) {
	const states = 11
	for cell := range states * states {
		for _, fault := range []float64{-1e-30, 0.5, math.NaN()} {
			m := chain(2, states)
			m.Nodes[1].Table = slices.Clone(m.Nodes[1].Table)
			m.Nodes[0].Table[cell] = fault
			_, err := model.Check(m)
			if err == nil || !strings.Contains(err.Error(), fmt.Sprintf("for 0 = %d ", cell/states)) {
				t.Fatalf("%v in cell %d gives %v", fault, cell, err)
			}
		}
	}
}

// chain lists its nodes children first. They share one table.
func chain(length, states int) *model.Model {
	names, table := make([]string, states), make([]float64, states*states)
	for k := range names {
		names[k], table[k*states+k] = fmt.Sprint(k), 1
	}
	m := &model.Model{}
	for i := length - 1; i > 0; i-- {
		m.Nodes = append(m.Nodes, model.Node{Name: fmt.Sprint(i), Type: model.Chance, States: names, Parents: []string{fmt.Sprint(i - 1)}, Table: table})
	}
	m.Nodes = append(m.Nodes, model.Node{Name: "0", Type: model.Chance, States: names, Table: table[:states]})
	return m
}

func TestALongChainIsSorted(t *testing.T) {
	c, err := model.Check(chain(70_000, 33))
	if err != nil {
		t.Fatal(err)
	}
	for k, i := range c.Order {
		if i != len(c.Nodes)-1-k {
			t.Fatalf("place %d has node %d", k, i)
		}
	}
}

func TestLimits(t *testing.T) {
	m := chain(70, 2)
	wide := model.Node{Name: "U", Type: model.Utility}
	for _, n := range m.Nodes {
		wide.Parents = append(wide.Parents, n.Name)
	}
	m.Nodes = append(m.Nodes, wide)
	_, err := model.Check(m)
	wantError(t, err, model.TooLarge, "nodes[70]", "limit")

	_, err = load(t, `{"nodes": [], "meta": `+strings.Repeat("[", 300)+strings.Repeat("]", 300)+`}`)
	wantError(t, err, model.TooLarge, "meta", "limit")
}

func TestJSONReadsBack(t *testing.T) {
	want := mustLoad(t, `{"$schema": "s", "title": "a \"b\"\n\u009b\\ é", "recall": "full", "meta": {"__proto__": [1e-9, null, true, {}]}, "nodes": [
		{"name": "D", "type": "decision", "states": ["a", "b"], "allowed": [true, false], "description": "d"},
		{"name": "U", "type": "utility", "parents": ["D"], "table": [0.1, -1e21], "meta": "m"}]}`).Model
	if got := mustLoad(t, string(model.AppendJSON(nil, want))).Model; !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v\nwant %+v", got, want)
	}
}

func BenchmarkCheck(b *testing.B) {
	m := chain(80, 5)
	for i := range m.Nodes[:24] {
		n := &m.Nodes[i]
		n.Parents, n.Table = []string{"0", "1", "2", "3"}, slices.Repeat(n.Table, 125)
	}
	for b.Loop() {
		if _, err := model.Check(m); err != nil {
			b.Fatal(err)
		}
	}
}
