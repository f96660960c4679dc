package model_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"limid/core/model"
)

const shop = `{
  "steps": 3, "recall": "limited", "correction": "half",
  "parameters": { "sales": { "gamma": { "mean": 2, "sd": 0.5 } }, "fees": [3, 4, 5], "fee": "2 * fees[t]", "mix": { "dirichlet": [1, 3] } },
  "nodes": [
    { "name": "Stock", "type": "chance", "repeats": true, "range": [0, 9], "first": "0",
      "previous": ["Stock", "Order", "Demand"], "formula": "max(previous.Stock + previous.Order - previous.Demand, 0)" },
    { "name": "Order", "type": "decision", "repeats": true, "range": [0, 9], "parents": ["Stock"], "allowed": "Stock + Order <= 9" },
    { "name": "Demand", "type": "chance", "repeats": true, "range": [0, 12], "distribution": { "poisson": "sales" } },
    { "name": "Cost", "type": "utility", "repeats": true, "parents": ["Order"], "formula": "-if(Order > 0, fee, 0)" },
    { "name": "Sky at noon", "type": "chance", "states": ["sun", "rain"], "table": ["mix[0]", "rest"] },
    { "name": "Price", "type": "chance", "points": 3, "distribution": { "normal": [10, 2] } },
    { "name": "Mood", "type": "utility", "parents": ["Sky at noon", "Price"], "formula": "([Sky at noon] == 'sun') * Price" }
  ]
}`

func isNear(a, b float64) bool { return math.Abs(a-b) <= 1e-9*max(1, math.Abs(b)) }

func TestNumbersGiveTheirTables(t *testing.T) {
	m, err := model.Decode(tree(t, shop), model.MaxCells)
	if err != nil {
		t.Fatal(err)
	}
	for _, text := range of(shop, string(model.AppendJSON(nil, m))) {
		c, root3 := mustLoad(t, text), math.Sqrt(3)
		for name, want := range map[string][]float64{
			"Cost_0": {0, -3, -3}, "Cost_1": {0, -8, -8}, "Cost_2": {0, -5, -5},
			"Demand_1":    {math.Exp(-2), 2 * math.Exp(-2), 2 * math.Exp(-2), 4 * math.Exp(-2) / 3},
			"Sky at noon": {0.25, 0.75},
			"Price":       {1.0 / 6, 2.0 / 3, 1.0 / 6},
			"Mood":        {10 - 2*root3, 10, 10 + 2*root3, 0, 0, 0},
		} {
			if got := c.Tables[c.Index[name]][:len(want)]; !slices.EqualFunc(got, want, isNear) {
				t.Errorf("%s has %v, want %v", name, got, want)
			}
		}
	}
}

func TestDistributionsKeepTheirMeanAndSpread(t *testing.T) {
	for distribution, want := range map[string][2]float64{
		`"beta": [2, 6]`: {0.25, math.Sqrt(1.0 / 48)}, `"beta": {"mean": 0.3, "sd": 0.1}`: {0.3, 0.1}, `"gamma": [4, 0.5]`: {2, 1},
		`"normal": [1, 0.3]`: {1, 0.3}, `"lognormal": {"mean": 2, "sd": 0.5}`: {2, 0.5}, `"uniform": [1, 4]`: {2.5, math.Sqrt(0.75)},
		`"triangular": [0, 1, 5]`: {2, math.Sqrt(21.0 / 18)}, `"poisson": 3`: {3, math.Sqrt(3)}, `"binomial": [10, 0.2]`: {2, math.Sqrt(1.6)},
	} {
		for states, tolerance := range map[string]float64{`"range": [-2, 25, 0.002]`: 1e-5, `"points": 2`: 1e-9, `"points": 9`: 1e-9} {
			if isDiscrete := strings.Contains(distribution, "poisson") || strings.Contains(distribution, "binomial"); isDiscrete && tolerance < 1e-5 {
				continue
			}
			c := mustLoad(t, `{"nodes": [{"name": "X", "type": "chance", `+states+`, "distribution": {`+distribution+`}}]}`)
			var mean, square float64
			for k, x := range c.Numbers("X") {
				mean, square = mean+c.Tables[0][k]*x, square+c.Tables[0][k]*x*x
			}
			if deviation := math.Sqrt(square - mean*mean); math.Abs(mean-want[0]) > tolerance || math.Abs(deviation-want[1]) > tolerance {
				t.Errorf("%s with %s has %v ± %v, want %v", distribution, states, mean, deviation, want)
			}
		}
	}
}

func TestBadNumbersAreNamed(t *testing.T) {
	const invalid, formula = model.InvalidModel, "nodes[3].formula"
	for _, c := range []struct {
		old, new    string
		code        model.Code
		path, words string
	}{
		{"Order > 0", "Order = 0", invalid, formula, `unexpected "=" at column 11`},
		{"Order > 0", "Ordre > 0", invalid, formula, `at column 5 of "-if(Ordre > 0, fee, 0)" (nodes[3].formula). Did you mean "Order"?`},
		{"Order > 0", "Demand > 0", invalid, formula, `Add it to "parents"`},
		{"Order > 0", "0 < Order < 3", invalid, formula, "two comparisons in a row"},
		{"fee, 0", "fees, 0", invalid, formula, "fees is a list"},
		{"'sun'", "'Sun'", invalid, "nodes[6].formula", `Did you mean "sun"?`},
		{`"2 * fees[t]"`, `"2 * fee"`, invalid, "parameters.fee", "form a cycle"},
		{"mix[0]", "mix[2]", invalid, "nodes[4].table", "not in its list"},
		{`["mix[0]", "rest"]`, `["rest", "rest"]`, invalid, "nodes[4].table", `"rest"`},
		{"[0, 12]", "[0, 4]", invalid, "nodes[2].distribution", "beyond the node's range"},
		{"[0, 12]", "[0, 12, 5]", invalid, "nodes[2].range", "does not come to 12"},
		{"[0, 12]", "[0, 1e12]", model.TooLarge, "nodes[2].range", "the limit is 1000000"},
		{`"poisson"`, `"poison"`, invalid, "nodes[2].distribution", `Did you mean "poisson"?`},
		{"[10, 2]", "[10, -2]", invalid, "nodes[5].distribution", "standard deviation above 0"},
		{`"sd": 0.5`, `"sd": 0`, invalid, "parameters.sales.gamma", "sd above 0"},
	} {
		_, err := load(t, strings.Replace(shop, c.old, c.new, 1))
		wantError(t, err, c.code, c.path, c.words)
	}
}

func TestAnyTextIsAFormulaOrAClearError(t *testing.T) {
	pieces := strings.Fields(`Order Order previous . Stock fee fees mix t if( min( round( ( ( ) ) [ ] [ ] , , + - * / ^ == = < >= and or not ' ' 0 1 2.5 1e 1e999 rest é ≤ __proto__`)
	random, accepted := rand.New(rand.NewPCG(23, 5)), 0
	m, err := model.Decode(tree(t, shop), model.MaxCells)
	if err != nil {
		t.Fatal(err)
	}
	for range 20000 {
		text := ""
		for range 1 + random.IntN(7) {
			text += pieces[random.IntN(len(pieces))] + " "[:random.IntN(2)]
		}
		m.Nodes[3].Formula = &model.Formula{Text: text}
		if _, err = model.Check(m); err == nil {
			accepted++
		} else if e, is := errors.AsType[*model.Error](err); !is || e.Code != model.InvalidModel || e.Path != "nodes[3].formula" || !strings.Contains(e.Message, "column") && !strings.Contains(e.Message, "gives") {
			t.Fatalf("%q gives %#v", text, err)
		}
	}
	if accepted < 100 {
		t.Errorf("only %d texts were formulas", accepted)
	}
}
