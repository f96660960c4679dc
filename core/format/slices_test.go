package format_test

import (
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"limid/core/format"
	"limid/core/model"
)

// boiler is plate.xdsl by hand. Its parents are in the file's order.
func boiler(t *testing.T, steps int, anchored bool) *model.Model {
	t.Helper()
	m := &model.Model{Recall: model.Full}
	add := func(name string, kind model.Type, parents []string, table ...float64) {
		n := model.Node{Name: name, Type: kind, Parents: parents, Table: table}
		if kind != model.Utility {
			n.States = []string{"a", "b"}
		}
		m.Nodes = append(m.Nodes, n)
	}
	add("Water", model.Chance, nil, 0.6, 0.4)
	for step := range steps {
		at := func(name string, back int) string { return model.StepName(name, step-back) }
		later := []float64{0.9, 0.1, 1, 0, 0, 1, 0.95, 0.05, 0.5, 0.5, 0.8, 0.2, 0, 1, 0.7, 0.3}
		sees := []string{at("Noise", 0), at("Flush", 1)}
		switch parents := []string{"Water", at("Scale", 1), at("Flush", 1)}; {
		case step == 0:
			add("Scale_0", model.Chance, parents[:1], 0.9, 0.1, 0.7, 0.3)
			sees = sees[:1]
		case anchored:
			add(at("Scale", 0), model.Chance, parents[1:], later[:8]...)
		default:
			add(at("Scale", 0), model.Chance, parents, later...)
		}
		add(at("Noise", 0), model.Chance, []string{at("Scale", 0)}, 0.8, 0.2, 0.25, 0.75)
		add(at("Flush", 0), model.Decision, sees)
		add(at("Bill", 0), model.Utility, []string{at("Scale", 0), at("Flush", 0)}, -2, -5, -9, -12)
	}
	add("Resale", model.Utility, []string{model.StepName("Scale", steps-1)}, 6, 1)
	return m
}

func TestATemporalPlateBecomesSteps(t *testing.T) {
	for _, steps := range []int{1, 4} {
		m := parse(t, sample(t, "plate.xdsl", `numslices="4"`, `numslices="`+strconv.Itoa(steps)+`"`))
		if got, want := solve(t, m).ExpectedUtility, solve(t, boiler(t, steps, false)).ExpectedUtility; m.Steps != steps || len(m.Nodes) != 6 || !near(got, want) {
			t.Errorf("got %v, want %v, from %s", got, want, model.AppendJSON(nil, m))
		}
	}
}

func TestAnAnchorIsAParentOfTheFirstSliceOnly(t *testing.T) {
	m := parse(t, sample(t, "plate.xdsl", `id="Water"`, `id="Water" dynamic="anchor"`, " 0.5 0.5 0.8 0.2 0 1 0.7 0.3", ""))
	if got, want := solve(t, m).ExpectedUtility, solve(t, boiler(t, 4, true)).ExpectedUtility; !near(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAGateInAPlateKeepsItsCausesApart(t *testing.T) {
	text := string(sample(t, "plate.xdsl").Data)
	m := parseText(t, text[:strings.Index(text, `<cpt id="Scale" order`)]+`<noisymax id="Scale" order="1"><parents>Flush</parents>
		<strengths>0 1 0 1</strengths><parameters>0.5 0.5 0 1 0.2 0.8 0 1 0 1</parameters></noisymax></dynamic></smile>`)
	n := node(t, m, "Scale_2")
	if wantTable(t, n, 0.6, 0.4, 0.2, 0.8, 0.5, 0.5, 0, 1); n.Gate == nil || !slices.Equal(n.Parents, []string{"Flush_1", "Water"}) {
		t.Errorf("got %+v", n)
	}
}

func TestPOMDPsBecomeSteps(t *testing.T) {
	for name, want := range map[string]float64{"tiger.pgmx": 2.72, "tiger.pomdp": 2.72, "tiger.dpomdp": 5.1908125} {
		m, err := format.Parse(sample(t, name), format.Options{Horizon: 3, Discount: new(1.0)})
		if err != nil {
			t.Fatal(err)
		}
		if got := solve(t, m).ExpectedUtility; m.Steps != 3 || !near(got, want) {
			t.Errorf("%s has %d steps and is worth %v, want %v", name, m.Steps, got, want)
		}
	}
}

func TestARewardForTheOutcomeComesAtEveryStep(t *testing.T) {
	const drawn = `<Variable name="Reward" timeSlice="0" /><Variable name="Tiger" timeSlice="0" />`
	// The tiger stays put for a listener, and an opener meets it by even odds.
	for _, slice := range []string{`timeSlice="0"`, `timeSlice="1"`, ""} {
		m := parse(t, sample(t, "tiger.pgmx", drawn, `<Variable name="Reward" `+slice+` /><Variable name="Tiger" timeSlice="1" />`, `"Reward" timeSlice="0" type`, `"Reward" `+slice+` type`))
		if got := solve(t, m).ExpectedUtility; !near(got, -3) || !slices.Equal(node(t, m, "Reward_3").Parents, []string{"Tiger_3", "Act_2"}) {
			t.Errorf("with %s got %v from %s", slice, got, model.AppendJSON(nil, m))
		}
	}
}

func TestEachDecisionOfADecPOMDPHasAnAgent(t *testing.T) {
	const other = `<Variable name="Wait" timeSlice="0" role="decision"><Agent name="Bo" /><States><State name="on" /></States></Variable>
		<Variable name="Wait" timeSlice="1" role="decision"><Agent name="Bo" /><States><State name="no" /><State name="yes" /></States></Variable></Variables>`
	m := parse(t, sample(t, "tiger.pgmx", `"POMDP"`, `"DEC_POMDP"`, "</Variables>", other))
	for name, want := range map[string][]string{"Act_2": {"Act", "Act_1", "Growl_2"}, "Wait_2": {"Bo", "Wait_1"}} {
		if n := node(t, m, name); !slices.Equal(append([]string{n.Agent}, n.Parents...), want) {
			t.Errorf("got %+v, want the agent and parents %v", n, want)
		}
	}
}

func TestAnImposedPolicyMakesAChanceNode(t *testing.T) {
	const policy = `</ProbNet><Policies><Potential type="Table" role="policy"><Variables><Variable name="Spray" /></Variables><Values>0.25 0.75</Values></Potential></Policies>`
	n := node(t, parse(t, sample(t, "orchard.pgmx", "</ProbNet>", policy)), "Spray")
	if n.Type != model.Chance || !reflect.DeepEqual(n.Table, slices.Repeat([]float64{0.25, 0.75}, len(n.Table)/2)) {
		t.Errorf("got %+v", n)
	}
}

func TestOnlyJSONHoldsASharedPolicy(t *testing.T) {
	m := parse(t, sample(t, "plate.xdsl"))
	m.Recall, m.Nodes[3].Policy = model.Limited, "rule"
	if again := parse(t, format.Files{Data: model.AppendJSON(nil, m)}); !reflect.DeepEqual(again, m) {
		t.Errorf("got %s", model.AppendJSON(nil, again))
	}
	for _, f := range []format.Format{format.UAI, format.BIFXML, format.XDSL, format.NET} {
		if _, err := format.Serialize(m, f); asError(t, err).Path != "nodes[3].policy" {
			t.Errorf("%s gives %v", f, err)
		}
	}
}
