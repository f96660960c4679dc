package core_test

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"limid/core"
	"limid/core/model"
)

// A phrase is a random expression, with its value by an evaluator that shares nothing with the product's.
type phrase struct {
	text  string
	value func(map[string]float64) float64
}

func phrased(format string, apply func(x []float64) float64, args ...phrase) phrase {
	var texts []any
	for _, arg := range args {
		texts = append(texts, arg.text)
	}
	return phrase{fmt.Sprintf(format, texts...), func(at map[string]float64) float64 {
		var x [3]float64
		for k, arg := range args {
			x[k] = arg.value(at)
		}
		return apply(x[:])
	}}
}

func named(name string) phrase {
	return phrase{name, func(at map[string]float64) float64 { return at[name] }}
}

func oneIf(holds bool) float64 { return map[bool]float64{true: 1}[holds] }

// anyPhrase takes whole values, and reads each of some names.
func anyPhrase(random *rand.Rand, names []string) phrase {
	var s phrase
	if names = slices.Clone(names); len(names) == 0 {
		x := float64(random.IntN(4))
		return phrase{fmt.Sprint(x), func(map[string]float64) float64 { return x }}
	} else if len(names) == 1 {
		s = named(names[0])
	} else {
		random.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
		cut := 1 + random.IntN(len(names)-1)
		a, b := anyPhrase(random, names[:cut]), anyPhrase(random, names[cut-random.IntN(5)/4:])
		s = []phrase{
			phrased("(%s + %s)", func(x []float64) float64 { return x[0] + x[1] }, a, b),
			phrased("(%s + %s)", func(x []float64) float64 { return x[0] + x[1] }, a, b),
			phrased("(%s - %s)", func(x []float64) float64 { return x[0] - x[1] }, a, b),
			phrased("(-%s - %s)", func(x []float64) float64 { return -x[0] - x[1] }, a, b),
			phrased("(%s * %s)", func(x []float64) float64 { return x[0] * x[1] }, a, b),
			phrased("min(%s, %s)", func(x []float64) float64 { return min(x[0], x[1]) }, a, b),
			phrased("(%s >= %s)", func(x []float64) float64 { return oneIf(x[0] >= x[1]) }, a, b),
			phrased("(%s > 1 and not %s == 2)", func(x []float64) float64 { return oneIf(x[0] > 1 && x[1] != 2) }, a, b),
			phrased("if(%s < 2, %s, 1)", func(x []float64) float64 { return oneIf(x[0] < 2)*(x[1]-1) + 1 }, a, b),
		}[random.IntN(9)]
	}
	return []phrase{
		phrased("abs(%s)", func(x []float64) float64 { return math.Abs(x[0]) }, s),
		phrased("floor(%s / 3)", func(x []float64) float64 { return math.Floor(x[0] / 3) }, s),
		phrased("max(%s - two, 0)", func(x []float64) float64 { return max(x[0]-2, 0) }, s),
		phrased("(two * %s)", func(x []float64) float64 { return 2 * x[0] }, s),
		s,
	}[min(random.IntN(14), 4)]
}

// anyInNumbers is a random model in formulas, and the same in tables. A row whose result is no state is all zeros.
func anyInNumbers(random *rand.Rand, steps int) (formulas, tables *model.Model) {
	formulas = &model.Model{Steps: steps, Recall: []model.Recall{model.Limited, model.Full}[random.IntN(2)], Parameters: []model.Parameter{{Name: "two", Value: 2}}}
	if steps > 0 {
		formulas.Discount = new(0.8)
	}
	tables = new(*formulas)
	ranges := map[string]model.Range{}
	for _, name := range of("NoiseOnce", "X", "Y", "Act", "Noise") {
		ranges[name] = model.Range{From: float64(-random.IntN(2)), To: float64(4 + random.IntN(3)), Stride: 1}
	}
	some := func(names ...string) []string {
		return slices.DeleteFunc(names, func(string) bool { return random.IntN(5) == 0 })
	}
	add := func(kind model.Type, name string, repeats bool, previous, parents []string) {
		if steps == 0 {
			repeats, previous = false, nil
		}
		n, r := model.Node{Name: name, Type: kind, Repeats: repeats, Previous: previous, Parents: parents}, ranges[name]
		plain := n
		if kind != model.Utility {
			for x := r.From; x <= r.To; x++ {
				n.Range, plain.States = &r, append(plain.States, fmt.Sprint(x))
			}
		}
		spell := func(previous []string) (*model.Formula, []float64, []bool) {
			var names []string
			for _, parent := range previous {
				names, ranges["previous."+parent] = append(names, "previous."+parent), ranges[parent]
			}
			names = append(names, parents...)
			if kind == model.Decision {
				names = append(names, name)
			}
			s := anyPhrase(random, names)
			if kind == model.Decision {
				s = phrased("%s <= 5 or %s == 1", func(x []float64) float64 { return oneIf(x[0] <= 5 || x[1] == 1) }, s, named(name))
			} else if kind == model.Chance && (random.IntN(12) > 0 || names == nil) {
				s = phrased("min(abs(%s), 4)", func(x []float64) float64 { return min(math.Abs(x[0]), 4) }, s)
			}
			f := &model.Formula{Text: s.text}
			if kind == model.Chance && strings.HasPrefix(name, "Noise") {
				f = &model.Formula{Distribution: model.Binomial, Arguments: []string{"min(abs(" + s.text + ") + 1, 4)", "0.3"}}
			}
			table, allowed := tabulated(&plain, f, s, names, ranges)
			return f, table, allowed
		}
		if n.Formula, plain.Table, plain.Allowed = spell(previous); len(previous) > 0 {
			n.First, plain.First = &model.First{}, &model.First{}
			n.First.Formula, plain.First.Table, plain.First.Allowed = spell(nil)
		}
		formulas.Nodes, tables.Nodes = append(formulas.Nodes, n), append(tables.Nodes, plain)
	}
	add(model.Chance, "NoiseOnce", false, nil, nil)
	add(model.Chance, "X", true, some("X", "Act", "Noise"), some("NoiseOnce"))
	add(model.Chance, "Y", true, some("Y", "Noise"), some("X"))
	add(model.Decision, "Act", true, nil, of("X", "Y", "NoiseOnce")[:3-random.IntN(6)/5*int(oneIf(steps < 4))])
	add(model.Chance, "Noise", true, nil, some("X", "Y", "Act", "NoiseOnce"))
	add(model.Utility, "Gain", true, nil, some("X", "Y", "Act", "Noise", "NoiseOnce"))
	add(model.Utility, "Loss", true, slices.Repeat(of("X", "Noise"), random.IntN(2)), some("X", "Y", "Noise"))
	if steps != model.Forever {
		add(model.Utility, "Sale", false, nil, some("X", "Y", "Act", "Noise"))
	}
	return formulas, tables
}

// tabulated works a phrase out for each combination of some names.
func tabulated(n *model.Node, f *model.Formula, s phrase, names []string, ranges map[string]model.Range) (table []float64, allowed []bool) {
	at := map[string]float64{}
	var walk func(k int)
	walk = func(k int) {
		if k < len(names) {
			for at[names[k]] = ranges[names[k]].From; at[names[k]] <= ranges[names[k]].To; at[names[k]]++ {
				walk(k + 1)
			}
			return
		}
		switch x := s.value(at); n.Type {
		case model.Utility:
			table = append(table, x)
		case model.Decision:
			allowed = append(allowed, x != 0)
		default:
			for state := ranges[n.Name].From; state <= ranges[n.Name].To; state++ {
				p := oneIf(state == x)
				if trials := min(math.Abs(x)+1, 4); f.Distribution != "" {
					if p = 0; state >= 0 && state <= trials {
						p = math.Gamma(trials+1) / math.Gamma(state+1) / math.Gamma(trials-state+1) * math.Pow(0.3, state) * math.Pow(0.7, trials-state)
					}
				}
				table = append(table, p)
			}
		}
	}
	walk(0)
	return table, allowed
}

func TestFormulasAgreeWithTheirTables(t *testing.T) {
	refused, hidden := 0, 0
	for seed := range uint64(240) {
		steps := []int{0, 1, 2, 3, 7, model.Forever}[seed%6]
		formulas, tables := anyInNumbers(rand.New(rand.NewPCG(seed, 23)), steps)
		o := core.Options{WorkLimit: 2e8}
		want, wanted := core.Solve(t.Context(), tables, o)
		got, err := core.Solve(t.Context(), formulas, o)
		if wanted != nil && strings.Contains(wanted.Error(), "all zero") {
			checkError(t, err, model.InvalidModel, "none of the node's states")
			refused++
			continue
		} else if wanted != nil || err != nil {
			t.Fatalf("seed %d: as tables %v, in formulas %v", seed, wanted, err)
		}
		if want.Status == core.Optimal && !isClose(got.ExpectedUtility, want.ExpectedUtility) || got.UpperBound < want.ExpectedUtility-1e-8 {
			t.Errorf("seed %d: %v under %v, want %v", seed, got.ExpectedUtility, got.UpperBound, want.ExpectedUtility)
		}
		if played := evaluate(t, tables, got.Strategy, o); !isClose(played.ExpectedUtility, got.ExpectedUtility) {
			t.Errorf("seed %d: the strategy is worth %v in the tables, and %v in formulas", seed, played.ExpectedUtility, got.ExpectedUtility)
		}
		if steps > 3 {
			continue
		}
		// An analysis goes through every step written out, and must name no hidden node.
		own, other := analyze(t, formulas, core.AnalysisOptions{Strategy: got.Strategy}), analyze(t, tables, core.AnalysisOptions{Strategy: got.Strategy})
		if !maps.EqualFunc(own.Marginals, other.Marginals, func(a, b []core.Estimate) bool {
			return slices.EqualFunc(a, b, func(x, y core.Estimate) bool { return isClose(x.Value, y.Value) })
		}) {
			t.Errorf("seed %d: the marginals are %v, want %v", seed, own.Marginals, other.Marginals)
		}
		if slices.ContainsFunc(compile(t, formulas).Model().Nodes, func(n model.Node) bool { return n.IsHidden() }) {
			hidden++
		}
	}
	if refused == 0 || hidden < 5 {
		t.Errorf("%d models were refused, and %d had hidden nodes", refused, hidden)
	}
}
