package model_test

import (
	"errors"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"limid/core/model"
)

const pig = `{
  "steps": 4, "recall": "limited",
  "parameters": { "cure": { "value": 0.5, "beta": [50, 50] }, "price": 100 },
  "nodes": [
    { "name": "Health", "type": "chance", "repeats": true, "states": ["ill", "well"], "first": [0.1, 0.9],
      "previous": ["Health", "Treat"], "table": [[["1 - cure", "cure"], [0.9, 0.1]], [[0.1, 0.9], [0.2, 0.8]]] },
    { "name": "Test", "type": "chance", "repeats": true, "states": ["positive", "negative"], "parents": ["Health"],
      "table": [[0.8, 0.2], [0.1, 0.9]] },
    { "name": "Treat", "type": "decision", "repeats": true, "states": ["treat", "leave"], "parents": ["Test"] },
    { "name": "Cost", "type": "utility", "repeats": true, "parents": ["Treat"], "table": ["-price", 0] },
    { "name": "Sale", "type": "utility", "parents": ["Health"], "table": [300, 1000] }
  ]
}`

// edited is the pig with some texts replaced, given as old and new in turn.
func edited(t *testing.T, pairs ...string) string {
	t.Helper()
	text := pig
	for pair := range slices.Chunk(pairs, 2) {
		if !strings.Contains(text, pair[0]) {
			t.Fatalf("the model has no %s", pair[0])
		}
		text = strings.Replace(text, pair[0], pair[1], 1)
	}
	return text
}

func TestExpressionsFollowTheRulesOfArithmetic(t *testing.T) {
	for text, want := range map[string]float64{
		"1 + 2 * 3": 7, "(1 + 2) * 3": 9, "8 / 4 / 2": 1, "5 - 2 - 1": 2, "-2 ^ 2": -4, "2 ^ 3 ^ 2": 512, "2 ^ -t": 0.125, "2 * -price": -200,
		"1e-3 + .5 + 2E+1": 20.501, "exp(log(price))": 100, "min(t, 7, cure)": 0.5, "max(-1, t) ": 3, "1--1": 2, "min(4,2,3)": 2, "min(4, max(2,3))": 3,
	} {
		c := mustLoad(t, edited(t, "-price", text))
		if got := c.Tables[c.Index["Cost_3"]][0]; math.Abs(got-want) > 1e-12 {
			t.Errorf("%s is %g, want %g", text, got, want)
		}
	}
}

func TestBadStepsExpressionsAndGatesAreNamed(t *testing.T) {
	const invalid, large, test = model.InvalidModel, model.TooLarge, `"table": [[0.8, 0.2], [0.1, 0.9]]`
	for _, c := range []struct {
		edits      []string
		code       model.Code
		path, says string
	}{
		{of("1 - cure", "1 - cur"), invalid, "nodes[0].table[0][0][0]", `Health: the entry for previous Health = ill, previous Treat = treat, Health = ill has the unknown parameter "cur" at column 5 of "1 - cur" (nodes[0].table[0][0][0]). Did you mean "cure"?`},
		{of("-price", "2 price"), invalid, "nodes[3].table[0]", `unexpected "p" at column 3`},
		{of("-price", "2 × price"), invalid, "nodes[3].table[0]", `unexpected "×" at column 3`},
		{of("-price", "min(1, 0,3*price)"), invalid, "nodes[3].table[0]", "comma between digits at column 9"},
		{of("-price", "max(2*0,5, price)"), invalid, "nodes[3].table[0]", "comma between digits at column 8"},
		{of("-price", "0,5"), invalid, "nodes[3].table[0]", "decimals with a point"},
		{of("-price", "(price"), invalid, "nodes[3].table[0]", `ends too soon at column 7`},
		{of("-price", ""), invalid, "nodes[3].table[0]", "It needs a number"},
		{of("-price", "min(price)"), invalid, "nodes[3].table[0]", `It needs ","`},
		{of("-price", "sin(price)"), invalid, "nodes[3].table[0]", `unknown function "sin"`},
		{of("-price", "1e999"), invalid, "nodes[3].table[0]", "no finite number"},
		{of("-price", "price / (t - 2)"), invalid, "nodes[3].table", `divides by zero at column 7 of "price / (t - 2)", where price = 100, t = 2`},
		{of("300", `"t"`), invalid, "nodes[4].table[0]", "Only a node that repeats"},
		{of("-price", strings.Repeat("(", 60)+"1"), large, "nodes[3].table[0]", "nested more than 50"},
		{of("-price", strings.Repeat("1+", 600)+"1"), large, "nodes[3].table[0]", "longer than 1000 bytes"},
		{of(`"value": 0.5`, `"value": 1.5`), invalid, "nodes[0].table", "is -0.5, where cure = 1.5"},
		{of("1 - cure", "0.3"), invalid, "nodes[0].table", "sum to 0.8, not 1, where cure = 0.5"},
		{of(`"price": 100`, `"price": 100, "t": 1`), invalid, "parameters.t", "already has a meaning"},
		{of(`"price": 100`, `"price": 100, "a b": 1`), invalid, `parameters["a b"]`, "letters, digits"},
		{of(`"price": 100`, `"price": true`), invalid, "parameters.price", "must be a number"},
		{of(`[50, 50]`, `[50, 0]`), invalid, "parameters.cure.beta", "above 0"},
		{of(`[50, 50]`, `[50]`), invalid, "parameters.cure.beta", "two numbers"},
		{of(`"first": [0.1, 0.9],`, ""), invalid, "nodes[0].first", `it needs "first"`},
		{of(`"first": [0.1, 0.9]`, `"first": [0.1, 0.8]`), invalid, "nodes[0].first", "sum to 0.9"},
		{of(`"first": [0.1, 0.9]`, `"first": false`), invalid, "nodes[0].previous[0]", "which has none"},
		{of(`"Sale"`, `"Test_2"`), invalid, "nodes[4].name", "also that of a step of Test"},
		{of(`"steps": 4,`, ""), invalid, "nodes[0].repeats", "no steps"},
		{of(`"steps": 4`, `"steps": 2.5`), invalid, "steps", "whole number"},
		{of(`"steps": 4`, `"steps": 1e12`), large, "steps", "more than 1000000 steps"},
		{of(`"steps": 4`, `"steps": 300000`), large, "nodes", "1200001 nodes"},
		{of(`"steps": 4`, `"steps": 4, "discount": 3.5`), invalid, "discount", "from 0 to 1"},
		{of(`"Health", "Treat"]`, `"Health", "Treats"]`), invalid, "nodes[0].previous[1]", `Did you mean "Treat"`},
		{of(`"previous": ["Health", "Treat"]`, `"previous": ["Health"], "parents": ["Treat"]`, `[0.1, 0.9],`, `[1, 0, 1, 0],`), invalid, "nodes[1].parents", "cycle"},
		{of(`"decision", "repeats": true`, `"decision"`), invalid, "nodes[0].previous[1]", "does not repeat"},
		{of(`"steps": 4`, `"steps": 4, "evidence": {"Test": "positive"}`), invalid, "evidence.Test", `such as "Test_3"`},
		{of(`"name": "Test",`, `"name": "Test", "policy": "rule",`), invalid, "nodes[1].policy", "only a decision"},
		{of(`["Test"] },`, `["Test"], "policy": "rule" }, { "name": "Sell", "type": "decision", "states": ["treat", "leave"], "parents": ["Health"], "policy": "rule" },`), invalid, "nodes[3].policy", "Health_3 has other states than Test_0"},
		{of(test, `"noisyOr": {"causes": [0.1, 0.2]}`), invalid, "nodes[1].noisyOr.causes", "needs 1 cause"},
		{of(test, `"noisyOr": {"causes": {"Helth": 0.1}}`), invalid, "nodes[1].noisyOr.causes.Helth", `Did you mean "Health"`},
		{of(test, `"noisyOr": {"causes": ["price"]}`), invalid, "nodes[1].noisyOr.causes[0]", "for Health = well is 100, where price = 100"},
		{of(test, `"noisyMax": {"leak": [0.5, 0.6], "causes": [[0.5, 0.5]]}`), invalid, "nodes[1].noisyMax.leak", "for the leak sum to 1.1"},
		{of(test, `"atLeast": {"count": 2, "of": "ill"}`), invalid, "nodes[1].atLeast.count", "up to its 1 parent"},
		{of(test, `"atLeast": {"count": 1, "of": "il"}`), invalid, "nodes[1].atLeast.of", `Did you mean "ill"`},
		{of(test, test+`, "atLeast": {"count": 1, "of": "ill"}`), invalid, "nodes[1].atLeast", "Keep one"},
	} {
		_, err := load(t, edited(t, c.edits...))
		if e, _ := errors.AsType[*model.Error](err); e == nil || e.Code != c.code || e.Path != c.path || !strings.Contains(e.Message, c.says) {
			t.Errorf("with %q got %v\nwant %s at %s with %q", c.edits, err, c.code, c.path, c.says)
		}
	}
}

func of(texts ...string) []string { return texts }

func TestStepsShareTheirTablesAtAnyValues(t *testing.T) {
	c := mustLoad(t, pig)
	with, err := c.With(map[string]float64{"cure": 0.75})
	if err != nil {
		t.Fatal(err)
	}
	first := func(c *model.Checked, name string) *float64 { return &c.Tables[c.Index[name]][0] }
	if first(with, "Health_1") != first(with, "Health_3") || first(with, "Test_0") != first(c, "Test_3") {
		t.Error("a table was copied")
	}
	if *first(with, "Health_1") != 0.25 || *first(c, "Health_1") != 0.5 {
		t.Error("the value must reach the new model, and not the old")
	}
	for name, says := range map[string]string{"cure": "where cure = 2", "cur": `Did you mean "cure"`} {
		_, err := c.With(map[string]float64{name: 2})
		if e, _ := errors.AsType[*model.Error](err); e == nil || e.Code != model.InvalidOption || !strings.Contains(e.Message, says) {
			t.Errorf("got %v, want %q", err, says)
		}
	}
}

func TestAFirstStepThatSeesLessHasAPolicyOfItsOwn(t *testing.T) {
	for previous, want := range map[string][]int32{"[]": {1, 1, 1, 1}, `["Treat"]`: {1, 2, 2, 2}} {
		c := mustLoad(t, edited(t, `["Test"] }`, `["Test"], "policy": "rule", "previous": `+previous+` }`))
		var got []int32
		for _, i := range c.Copies(2) {
			got = append(got, c.Policies[i])
		}
		if !slices.Equal(got, want) {
			t.Errorf("with previous %s the policies are %v, want %v", previous, got, want)
		}
	}
}

func TestAGateMayLeaveOutWhatHasNoEffect(t *testing.T) {
	for _, gate := range of(
		`"noisyOr": {"causes": [0.75]}`, `"noisyOr": {"leak": 0, "causes": {"Health": 0.75}}`, `"noisyMax": {"causes": [[0.25, 0.75]]}`,
		`"noisyMax": {"causes": [[[1, 0], [0.25, 0.75]]]}`, `"noisyMax": {"causes": {"Health": {"well": {"positive": 0.25, "negative": 0.75}}}}`,
	) {
		c := mustLoad(t, edited(t, `"table": [[0.8, 0.2], [0.1, 0.9]]`, gate))
		if got := c.Tabulate(c.Index["Test_0"], 4); !slices.Equal(got, []float64{1, 0, 0.25, 0.75}) {
			t.Errorf("%s gives %v", gate, got)
		}
		if again := mustLoad(t, string(model.AppendJSON(nil, c.Written))); !reflect.DeepEqual(again.Written, c.Written) {
			t.Errorf("%s changes in JSON", gate)
		}
	}
}
