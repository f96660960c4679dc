package format_test

import (
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"limid/core/format"
	"limid/core/model"
)

func TestEveryFormatGivesTheSameOrchard(t *testing.T) {
	want := parse(t, sample(t, "orchard.json"))
	for _, name := range orchards[2:] {
		t.Run(name, func(t *testing.T) {
			got := parse(t, sample(t, name))
			if limited := name == "orchard.bifxml" || name == "orchard.net"; limited != (got.Recall == model.Limited) || len(got.Nodes) != len(want.Nodes) {
				t.Fatalf("got %s", model.AppendJSON(nil, got))
			}
			for _, w := range want.Nodes {
				n := node(t, got, w.Name)
				if wantTable(t, n, w.Table...); n.Type != w.Type || !slices.Equal(n.States, w.States) || !slices.Equal(n.Parents, w.Parents) {
					t.Errorf("got %+v, want %+v", n, w)
				}
			}
			meta := map[string]any{"title": "Blight in the café's orchard", "position": []float64{60, 40}}
			if got := node(t, got, "Blight").Meta; !reflect.DeepEqual(got, meta) {
				t.Errorf("got the meta %v", got)
			}
		})
	}
}

func TestKnownOptima(t *testing.T) {
	// Inspect, and spray if spotted: 0.45×100 + 0.12×50 − 0.03×20 + 0.05×70 + 0.18×65 + 0.17×40 − 2.5.
	want := map[string]float64{"tiger.pomdp": 2.72, "tiger.dpomdp": 5.1908125}
	for _, name := range orchards {
		want[name] = 69.9
	}
	for name, value := range want {
		if got := solve(t, parse(t, sample(t, name))).ExpectedUtility; !near(got, value) {
			t.Errorf("%s is worth %v, want %v", name, got, value)
		}
	}
}

func TestTheWayAFileIsSavedChangesNothing(t *testing.T) {
	comments := map[string]string{"uai": "# é\n", "net": "% é\n", "dne": "/* é */\n", "pomdp": "# é\n", "dpomdp": "# é\n"}
	for _, name := range samples {
		files := sample(t, name)
		text, want := string(files.Data), parse(t, files)
		utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		variants := map[string]string{
			"CRLF": strings.ReplaceAll(text, "\n", "\r\n"), "CR": strings.ReplaceAll(text, "\n", "\r"),
			"BOM": "\uFEFF" + text, "UTF-16": utf16, "no last newline": strings.TrimSpace(text),
			"exponents": strings.NewReplacer("0.3 ", "3E-1 ", "0.85", "85e-02", "0.25", "0.250").Replace(text),
		}
		if extension := name[strings.Index(name, ".")+1:]; comments[extension] != "" {
			variants["comments"] = comments[extension] + strings.Replace(text, "0.85", "0.85 "+comments[extension], 1)
		} else if extension != "json" {
			variants["comments"] = strings.ReplaceAll(text, ">\n", "><!-- é -->\n")
		}
		if name != "orchard.json" {
			variants["no-break spaces"] = strings.ReplaceAll(text, " 0.", "\u00A00.")
			variants["signs and bare points"] = strings.NewReplacer("0.85", "+.85", "100 ", "100. ").Replace(text)
		}
		if declared := strings.Replace(text, `"UTF-8"`, `"ISO-8859-1"`, 1); declared != text {
			variants["Latin-1"], _ = charmap.ISO8859_1.NewEncoder().String(declared)
			variants["Latin-1, already decoded"] = declared
		}
		for how, variant := range variants {
			files.Data, files.Decoded = []byte(variant), strings.HasSuffix(how, "decoded")
			if got := parse(t, files); !reflect.DeepEqual(got, want) {
				t.Errorf("%s with %s gives %s", name, how, model.AppendJSON(nil, got))
			}
		}
	}
}

func TestNoisyGatesMatchTheirDefinition(t *testing.T) {
	ofA, ofB, leak := [][]float64{{0, 0, 1}, {0.6, 0.3, 0.1}, {0.2, 0.3, 0.5}}, [][]float64{{0.1, 0.7, 0.2}, {0, 0, 1}}, []float64{0.05, 0.15, 0.8}
	enumerate := func(pick func(i, j, k int) int) []float64 {
		table := make([]float64, 3*2*3)
		for row := range 3 * 2 {
			for draw := range 27 {
				i, j, k := draw/9, draw/3%3, draw%3
				table[row*3+pick(i, j, k)] += ofA[row/2][i] * ofB[row%2][j] * leak[k]
			}
		}
		return table
	}
	first, last := enumerate(func(i, j, k int) int { return min(i, j, k) }), enumerate(func(i, j, k int) int { return max(i, j, k) })
	wantTable(t, node(t, parse(t, sample(t, "gates.xdsl")), "Y"), first...)
	wantTable(t, node(t, parse(t, sample(t, "gates.pgmx")), "Y"), first...)
	wantTable(t, node(t, parse(t, sample(t, "gates.pgmx", "AND / MIN", "OR / MAX")), "Y"), last...)
}

func TestDeterministicNodes(t *testing.T) {
	wantTable(t, node(t, parse(t, sample(t, "gates.xdsl")), "B"), 0, 1, 1, 0, 0, 1)
	m := parseText(t, `bnet N {
		node A { numstates = 3; probs = (0.5, 0.5, 0); };
		node Named { states = (x, y); parents = (A); functable = (y, #0, @imposs); };
		node Level { levels = (10, 20); parents = (A); probs = (1, 0, 0, 1, @imposs, @imposs); };
		node Range { discrete = FALSE; levels = (-INFINITY, 0, 5); parents = (A); functable = (-3, 0, 5); };
	};`)
	wantTable(t, node(t, m, "Named"), 0, 1, 1, 0, 0, 0)
	wantTable(t, node(t, m, "Level"), 1, 0, 0, 1, 0, 0)
	wantTable(t, node(t, m, "Range"), 1, 0, 0, 1, 0, 1)
	if got := node(t, m, "Range").States; !slices.Equal(got, []string{"-INFINITY to 0", "0 to 5"}) {
		t.Errorf("got the states %q", got)
	}
}

func TestAProductOfUtilitiesIsWrittenOut(t *testing.T) {
	m := parse(t, sample(t, "gates.pgmx"))
	wantTable(t, node(t, m, "Product"), (3+2)*2, (3+5)*5, 2*2, 5*5, (3+2)*2, (3+5)*5)
	if len(m.Nodes) != 4 || m.Recall != model.Limited {
		t.Errorf("got %s", model.AppendJSON(nil, m))
	}
}

func TestHuginsDefaults(t *testing.T) {
	m := parseText(t, `class C { inputs = (); node N { subtype = interval; states = ("" ""); state_values = (0 1 inf); } utility U { } potential (U | N) { } }`)
	wantTable(t, node(t, m, "N"), 0.5, 0.5)
	wantTable(t, node(t, m, "U"), 0, 0)
	if got := node(t, m, "N").States; !slices.Equal(got, []string{"0 to 1", "1 to inf"}) {
		t.Errorf("got the states %q", got)
	}
}

func TestBIFXMLInPercent(t *testing.T) {
	wantTable(t, node(t, parse(t, sample(t, "orchard.bifxml", "0.5 0.3 0.2", "50 30 20")), "Blight"), 0.5, 0.3, 0.2)
}

func TestUAIBlocks(t *testing.T) {
	files := sample(t, "orchard.uai")
	if got := node(t, parse(t, files), "x3").Parents; !slices.Equal(got, []string{"x1", "x2"}) {
		t.Errorf("in an ID, x3 has the parents %v", got)
	}
	if got := node(t, parse(t, sample(t, "orchard.uai", "ID", "LIMID")), "x3").Parents; !slices.Equal(got, []string{"x2"}) {
		t.Errorf("in a LIMID, x3 has the parents %v", got)
	}
}

func TestPOMDPForms(t *testing.T) {
	const header = "discount: 0.5 values: cost states: a b c actions: 1 observations: 2\n"
	const body = "\nT: 0 identity T: 0 : c reset O: * uniform R: * : * : b : * 8"
	for start, want := range map[string][]float64{
		"": {1. / 3, 1. / 3, 1. / 3}, "start: b": {0, 1, 0}, "start: 2": {0, 0, 1}, "start: 0 1 0": {0, 1, 0},
		"start include: a 2": {0.5, 0, 0.5}, "start exclude: a": {0, 0.5, 0.5},
	} {
		m := parseText(t, header+start+body)
		wantTable(t, node(t, m, "state_0"), want...)
		wantTable(t, node(t, m, "state_3"), append([]float64{1, 0, 0, 0, 1, 0}, want...)...)
		if wantTable(t, node(t, m, "reward_3"), 0, -2, 0); !slices.Equal(node(t, m, "reward_3").Parents, []string{"state_3"}) {
			t.Errorf("the last reward has the parents %v", node(t, m, "reward_3").Parents)
		}
	}
	mdp := parseText(t, "discount: 1 states: 2 actions: 2 T: * uniform R: 0 : 0 : * 1 R: 1 : 1 : * 1")
	if got := solve(t, mdp).ExpectedUtility; !near(got, 3) {
		t.Errorf("an agent that sees its state gets %v, want 3", got)
	}
}

func TestJointObservationsKeepTheirCorrelation(t *testing.T) {
	if got := node(t, parse(t, sample(t, "tiger.dpomdp")), "observation2_1").Parents; slices.Contains(got, "observation1_1") {
		t.Errorf("an independent observation has the parents %v", got)
	}
	m := parseText(t, "agents: 2\ndiscount: 1\nstates: 1\nactions:\n1\n1\nobservations:\n2\n3\nT: * :\nidentity\nO: * :\n0.1 0.1 0.2 0 0.6 0")
	wantTable(t, node(t, m, "observation1_1"), 0.4, 0.6)
	wantTable(t, node(t, m, "observation2_1"), 0.25, 0.25, 0.5, 0, 1, 0)
	if got := node(t, m, "action2_2").Parents; !slices.Equal(got, []string{"action2_1", "observation2_2"}) {
		t.Errorf("the second agent sees %v", got)
	}
}

func TestOptions(t *testing.T) {
	if m, err := format.Parse(sample(t, "orchard.net"), format.Options{Recall: model.Full}); err != nil || m.Recall != model.Full {
		t.Errorf("got %v, %v", m, err)
	}
	for path, options := range map[string]format.Options{"horizon": {Horizon: -1}, "recall": {Recall: "some"}, "format": {Format: "csv"}} {
		_, err := format.Parse(sample(t, "tiger.pomdp"), options)
		if e := asError(t, err); e.Code != model.InvalidOption || e.Path != path {
			t.Errorf("got %#v for a bad %s", e, path)
		}
	}
}

func TestOtherToolsRowsNeedOnlySumToNearlyOne(t *testing.T) {
	for _, name := range []string{"orchard.uai", "orchard.bifxml", "orchard.xdsl", "orchard.dne", "orchard.pgmx"} {
		files := sample(t, name)
		files.Data = regexp.MustCompile(`0\.5(,?\s+)0\.3(,?\s+)0\.2`).ReplaceAll(files.Data, []byte("0.501${1}0.305${2}0.201"))
		m := parse(t, files)
		wantTable(t, m.Nodes[slices.IndexFunc(m.Nodes, func(n model.Node) bool { return len(n.Table) == 3 })], 0.501/1.007, 0.305/1.007, 0.201/1.007)
	}
}

func TestRescaleOpensAJSONFileWhoseRowsSumToNearlyOne(t *testing.T) {
	for _, table := range []string{"[0.999, 0.01]", `{ "a": 0.999, "b": 0.01 }`} {
		files := format.Files{Data: []byte(`{ "nodes": [{ "name": "A", "type": "chance", "states": ["a", "b"], "table": ` + table + ` }] }`)}
		_, err := format.Parse(files, format.Options{})
		if e := asError(t, err); !strings.Contains(e.Message, "sum to 1.009") || !strings.Contains(e.Message, "rescale") {
			t.Errorf("got %q", e.Message)
		}
		m, err := format.Parse(files, format.Options{Rescale: true})
		if err != nil {
			t.Fatal(err)
		}
		wantTable(t, m.Nodes[0], 0.999/1.009, 0.01/1.009)
	}
}

func TestRewardsAddOrOverrideAsInTheFormatsOwnTool(t *testing.T) {
	const (
		ferry     = "discount: 1 states: near far start: near actions: row observations: dull clear\nT: * : * : far 1\nO: * uniform\n"
		ferryCrew = "agents: 2\ndiscount: 1\nstates: near far\nstart: near\nactions:\nrow\nsteer\nobservations:\ndull clear\n1\nT: * : * : far : 1\nO: * :\nuniform\n"
	)
	for text, want := range map[string]float64{
		ferry + "R: * : * : * : * - 4":                                      -4,
		ferry + "R: * : * : far\n+ 1 - 7":                                   -3,
		ferry + "R: * : * : * : * -4\nR: * : * : far : * 10":                10,
		ferryCrew + "R: * : * : * : * : -4\nR: * : * : far : * : 10":        6,
		ferryCrew + "R: * : * : * : * : -4\nR: * : * : * : clear 0 : 10":    1,
		ferryCrew + "R: * : * : * : * : -4\nR: * : * : * :\n2 4":            -1,
		ferryCrew + "R: * : * : far : * : 10\nR: * : near :\n0 0\n2 4":      13,
		ferryCrew + "R: * : * : far : * : 10\nR: row * : near : * : * : -4": -4,
	} {
		m, err := format.Parse(format.Files{Data: []byte(text)}, format.Options{Horizon: 1})
		if err != nil || !near(solve(t, m).ExpectedUtility, want) {
			t.Errorf("not worth %v (%v):\n%s", want, err, text)
		}
	}
}

func TestAnotherToolsLIMIDFileIsNotTakenForUAI(t *testing.T) {
	for _, text := range []string{"/* a bet */\nLIMID\n2 1 1\n", "LIMID\n2 1 1\n2 2 2\n"} {
		_, err := format.Parse(format.Files{Data: []byte(text)}, format.Options{})
		if e := asError(t, err); !strings.Contains(e.Message, ".limid files of kpu-pp are not supported") {
			t.Errorf("got %q", e.Message)
		}
	}
}

func TestADPOMDPGrowsInStepWithItsHorizonAndTakesADiscount(t *testing.T) {
	m, err := format.Parse(sample(t, "tiger.dpomdp"), format.Options{Horizon: 500, Discount: new(0.5)})
	if err != nil {
		t.Fatal(err)
	}
	if n := node(t, m, "action2_499"); m.Recall != model.Full || n.Agent != "2" || !slices.Equal(n.Parents, []string{"action2_498", "observation2_499"}) {
		t.Errorf("under %s recall, the last decision is %+v", m.Recall, n)
	}
	if first, third := node(t, m, "reward_0").Table[0], node(t, m, "reward_2").Table[0]; third != first/4 {
		t.Errorf("a reward of %v is %v two steps on", first, third)
	}
	if _, err := format.Parse(sample(t, "tiger.dpomdp"), format.Options{Horizon: 1, Discount: new(1.5)}); err == nil {
		t.Error("a discount above 1 is accepted")
	}
}
