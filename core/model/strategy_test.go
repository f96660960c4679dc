package model_test

import (
	"math"
	"reflect"
	"slices"
	"testing"

	"limid/core/model"
)

const twoDecisions = `{"nodes": [
	{"name": "a", "type": "chance", "states": ["up", "down"], "table": [0.5, 0.5]},
	{"name": "b", "type": "chance", "states": ["up", "down"], "table": [0.5, 0.5]},
	{"name": "Z", "type": "decision", "states": ["wait", "reboot"], "parents": ["a", "b"]},
	{"name": "D", "type": "decision", "states": ["wait", "reboot"], "parents": ["a", "b"]}]}`

func TestStrategiesReadBack(t *testing.T) {
	m := mustLoad(t, twoDecisions).Model
	read := func(text string) model.Strategy {
		s, err := model.DecodeStrategy(tree(t, text), m, model.MaxCells)
		if err != nil {
			t.Fatal(err)
		}
		if got := string(model.AppendStrategyJSON(nil, s, m)); got != text {
			t.Errorf("got  %s\nwant %s", got, text)
		}
		return s
	}
	tables := read(`{"Z": {"observes": ["b", "a"], "choose": {"up": {"up": "wait", "down": "reboot"}, "down": "reboot"}}, "D": {"observes": [], "choose": "reboot"}}`)
	if got := tables["Z"].Table; !slices.Equal(got, []int32{0, 1, 1, 1}) {
		t.Errorf("got the table %v", got)
	}
	if s, err := model.DecodeStrategy(tree(t, `{"D": "reboot"}`), m, model.MaxCells); err != nil || !reflect.DeepEqual(s["D"], tables["D"]) {
		t.Errorf("an action's name gives %v, %v", s, err)
	}

	const head = `{"observes": ["a", "b"], "actions": ["wait", "reboot"], "scores": `
	rules := read(`{"Z": ` + head + `[{"observes": ["a"], "points": {"up": [0, null], "down": [0, 2.1]}}, {"observes": [], "points": [0, 0.1]}], ` +
		`"quota": {"group": "g", "atMost": 1, "rank": 0, "default": "wait"}}, "D": ` + head + `[{"observes": ["b"], "points": {"up": [0, 1], "down": [0, 2]}}], ` +
		`"quota": {"group": "g", "atMost": 1, "rank": 1, "default": "wait"}}}`)
	if got := rules["Z"].Rule.Scores[0].Points; !slices.Equal(got, []float64{0, math.Inf(-1), 0, 2.1}) {
		t.Errorf("got the points %v", got)
	}
}

func TestBadStrategiesAreNamed(t *testing.T) {
	m := mustLoad(t, twoDecisions).Model
	quota := func(atMost, rank string) string {
		return `{"scores": [], "quota": {"group": "g", "default": "wait", "atMost": ` + atMost + `, "rank": ` + rank + `}}`
	}
	for _, c := range [][3]string{
		{`[]`, "", "keyed by decision name"},
		{`{"d": "wait"}`, "d", `Did you mean "D"?`},
		{`{"D": true}`, "D", "action's name"},
		{`{"D": "rebot"}`, "D", `Did you mean "reboot"?`},
		{`{"D": {"chose": "wait"}}`, "D.chose", `Did you mean "choose"?`},
		{`{"D": {"observes": ["c"], "choose": "wait"}}`, "D.observes[0]", `observes "c"`},
		{`{"D": {"observes": ["a", "a"], "choose": "wait"}}`, "D.observes[1]", "twice"},
		{`{"D": {"observes": ["a", "b"], "choose": {"up": "wait", "down": {"up": "wait"}}}}`, "D.choose.down.down", "D: the entry for a = down, b = down must be"},
		{`{"D": {"observes": ["a"], "choose": {"up": "wait", "dwon": "wait"}}}`, "D.choose.dwon", `Did you mean "down"?`},
		{`{"D": {"actions": ["reboot", "wait"], "scores": []}}`, "D.actions", "model's order"},
		{`{"D": {"scores": [{"points": [1]}]}}`, "D.scores[0].points", "2 numbers"},
		{`{"D": ` + quota("0.5", "0") + `}`, "D.quota.atMost", "whole number"},
		{`{"D": ` + quota("1", "0") + `, "Z": ` + quota("2", "1") + `}`, "Z.quota.atMost", "same limit"},
		{`{"D": ` + quota("1", "0") + `, "Z": ` + quota("1", "0") + `}`, "Z.quota.rank", "also that of D"},
	} {
		_, err := model.DecodeStrategy(tree(t, c[0]), m, model.MaxCells)
		wantError(t, err, model.InvalidStrategy, c[1], c[2])
	}
}

func TestStrategiesBuiltInGoAreChecked(t *testing.T) {
	c := mustLoad(t, twoDecisions)
	actions, a := c.Nodes[3].States, []model.Variable{{Name: "a", States: c.Nodes[0].States}}
	check := func(p model.Policy) error { return c.CheckStrategy(model.Strategy{"D": p}) }
	wantError(t, check(model.Policy{Table: []int32{0}}), model.InvalidStrategy, "D.actions", "not the decision's states")
	wantError(t, check(model.Policy{Actions: actions, Observes: a, Table: []int32{0}}), model.InvalidStrategy, "D.choose", "1 row, not 2")
	wantError(t, check(model.Policy{Actions: actions, Observes: a, Table: []int32{0, 2}}), model.InvalidStrategy, "D.choose", "for a = down")
	wantError(t, check(model.Policy{Actions: actions, Observes: []model.Variable{{Name: "a"}}}), model.InvalidStrategy, "D.observes[0]", "states of a")
	rule := &model.Rule{Scores: []model.Score{{Observes: a, Points: []float64{0, 0, 0, math.NaN()}}}}
	wantError(t, check(model.Policy{Actions: actions, Rule: rule}), model.InvalidStrategy, "D.scores[0].points", "reboot for a = down are NaN")
}
