package format_test

import (
	"errors"
	"math"
	"strings"
	"testing"

	"limid/core/format"
	"limid/core/model"
)

// cellarWorth goes through every history of the cellar, from the weights of a sound and a sour cask.
func cellarWorth(steps, room int, sound, sour float64) float64 {
	if steps == 0 {
		return 0
	}
	best := math.Inf(-1)
	for _, task := range []string{"walk", "sip", "sell"} {
		next, good, bad, value, sweet := room, sound, sour, 0.0, [2]float64{0.5, 0.5}
		switch {
		case task == "walk":
			next = 1 - room
		case task == "sip" && room == 1:
			sweet = [2]float64{0.9, 0.2}
		case task == "sell" && room == 1:
			value, good, bad = 10*sound-16*sour, 0.6*(sound+sour), 0.4*(sound+sour)
		}
		value += 0.1 * float64(1-next) * (sound + sour)
		best = max(best, value+0.8*(cellarWorth(steps-1, next, good*sweet[0], bad*sweet[1])+cellarWorth(steps-1, next, good*(1-sweet[0]), bad*(1-sweet[1]))))
	}
	return best
}

func TestAPOMDPXFileHasTheValueOfItsHistories(t *testing.T) {
	for _, horizon := range []int{1, 2, 6} {
		m, err := format.Parse(sample(t, "cellar.pomdpx"), format.Options{Horizon: horizon})
		if err != nil {
			t.Fatal(err)
		}
		if got, want := solve(t, m).ExpectedUtility, cellarWorth(horizon, 0, 0.25, 0.25)+cellarWorth(horizon, 1, 0.375, 0.125); !near(got, want) {
			t.Errorf("%d steps are worth %v, want %v", horizon, got, want)
		}
	}
	if m, err := format.Parse(sample(t, "cellar.pomdpx"), format.Options{}); err != nil || m.Steps != model.Forever || len(m.Nodes) != 6 {
		t.Errorf("with no horizon, it gives %v, %v", m, err)
	}
}

func TestABadPOMDPXFileGivesItsLine(t *testing.T) {
	for _, c := range []struct {
		old, new string
		line     int
		words    string
	}{
		{">0.8<", ">1.8<", 4, "from 0 to 1"},
		{`fullyObs="true"`, `fullyObs="yes"`, 6, "true or false"},
		{`vname="comfort"`, `vname="taste"`, 11, "no other variable has"},
		{"<Parent>task room_0</Parent>", "<Parent>task rooom_0</Parent>", 22, `Did you mean "room_0"?`},
		{"walk - -", "wlak - -", 24, `Did you mean "walk"?`},
		{"walk - -", "walk -", 24, "has 2 values, and needs 3"},
		{"0 1 1 0", "0 1 1", 24, "has 3 numbers"},
		{"0.6 0.4", "0,6 0,4", 29, "0,6"},
		{"0.6 0.4", "0.6 0.6", 26, "sum to 1.2"},
		{"* - -", "* * -", 23, `"identity" needs`},
		{`<Parameter>`, `<Parameter type="DD">`, 17, `type "DD"`},
		{"<Var>taste</Var>", "<Var>task</Var>", 33, "an observation"},
		{"<Var>comfort</Var>", "<Var>takings</Var>", 42, "second table"},
		{"<Discount>", "<Terminal/><Discount>", 4, "<Terminal> is not supported"},
	} {
		_, err := format.Parse(sample(t, "cellar.pomdpx", c.old, c.new), format.Options{})
		if e, is := errors.AsType[*model.Error](err); !is || e.Line != c.line || !strings.Contains(e.Message, c.words) {
			t.Errorf("%s gives %v, want line %d with %q", c.new, err, c.line, c.words)
		}
	}
}
