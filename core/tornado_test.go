package core_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"limid/core"
)

func TestATornadoTakesItsRangesFromTheDistributions(t *testing.T) {
	const z = 1.959964
	for distribution, want := range map[string][2]float64{
		`"normal": [0, 100]`: {-100 * z, 100 * z}, `"normal": [0, 1e-200]`: {-1e-200 * z, 1e-200 * z}, `"normal": [1e12, 3]`: {1e12 - 3*z, 1e12 + 3*z},
		`"lognormal": [1, 2]`: {math.Exp(1 - 2*z), math.Exp(1 + 2*z)}, `"uniform": [-40, 40]`: {-38, 38},
		`"gamma": [1, 1e90]`: {-1e90 * math.Log(0.975), -1e90 * math.Log(0.025)}, `"beta": [200, 1]`: {math.Pow(0.025, 1.0/200), math.Pow(0.975, 1.0/200)},
		`"beta": [0.5, 0.5]`: {math.Pow(math.Sin(0.0125*math.Pi), 2), math.Pow(math.Cos(0.0125*math.Pi), 2)}, `"beta": [1e-9, 1e-9]`: {0, 1},
	} {
		r, err := core.Tornado(t.Context(), choosing(t, `"x": {"value": 0, `+distribution+`}`, "x"), core.TornadoOptions{})
		if err != nil {
			t.Fatal(err)
		}
		if got := r.Bars[0].Range; !(max(math.Abs(got.From-want[0]), math.Abs(got.To-want[1])) < 1e-4*(want[1]-want[0])) {
			t.Errorf("%s: %+v, not %v", distribution, got, want)
		}
	}
	coin := fromJSON(t, `{"parameters": {"p": {"value": 0.9, "normal": [0.9, 0.1]}}, "nodes": [{"name": "C", "type": "chance", "states": ["a", "b"], "table": ["p", "1 - p"]}]}`)
	if r, err := core.Tornado(t.Context(), coin, core.TornadoOptions{}); err != nil || r.Bars[0].Range.To != 1 || math.Abs(r.Bars[0].Range.From-0.704) > 1e-4 {
		t.Errorf("a probability must end at 1: %+v, %v", r, err)
	}
}

func TestTheLeadIsThatOverTheBestOtherAction(t *testing.T) {
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 4))
		unit := []float64{1e-100, 1, 1e100}[seed%3]
		var lines [4][2]float64
		var pays []string
		for k := range lines {
			lines[k] = [2]float64{unit * random.NormFloat64(), unit * random.NormFloat64()}
			pays = append(pays, fmt.Sprintf("%v + %v * x + %v * common", lines[k][0], lines[k][1], unit))
		}
		r, err := core.Tornado(t.Context(), choosing(t, `"common": 500, "x": {"value": 0, "uniform": [-1, 1]}`, pays...), core.TornadoOptions{RankBy: core.ByLead})
		if err != nil || r.Bars[0].Name != "x" || r.Bars[1].Swing > 1e-9*unit || !r.Exact {
			t.Fatalf("seed %d: %+v, %v", seed, r, err)
		}
		slices.SortFunc(lines[:], func(a, b [2]float64) int { return int(math.Copysign(1, b[0]-a[0])) })
		for x, got := range map[float64]float64{0: r.Lead, r.Bars[0].Low.Value: r.Bars[0].Low.Lead, r.Bars[0].High.Value: r.Bars[0].High.Lead} {
			at := func(k int) float64 { return lines[k][0] + lines[k][1]*x }
			if want := at(0) - max(at(1), at(2), at(3)); math.Abs(got-want) > 1e-9*unit {
				t.Errorf("seed %d: the lead at %v is %v, not %v", seed, x, got, want)
			}
		}
	}
}
