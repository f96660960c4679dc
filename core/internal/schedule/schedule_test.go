package schedule

import (
	"errors"
	"math"
	"slices"
	"testing"

	"limid/core/internal/budget"
	"limid/core/internal/method"
	"limid/core/internal/plan"
	"limid/core/internal/testbed"
)

// A spy is a method that notes its runs, and spends until it is stopped or has done its work.
type spy struct {
	name   string
	log    *[]string
	work   int64
	spent  *int64
	refuse bool
	gains  bool
	then   func(*method.Part)
}

func (s spy) Applies(*method.Part) bool { return !s.refuse }

func (s spy) Run(p *method.Part, b *budget.Budget) {
	*s.log = append(*s.log, s.name)
	for b.Spent() < s.work && b.Spend(1000) {
		if s.gains {
			p.Value = p.Bound - 1e12/float64(b.Total())
		}
	}
	if s.spent != nil {
		*s.spent = b.Spent()
	}
	if s.then != nil {
		s.then(p)
	}
}

// hard is a case that falls into one part, with a gap between its optimum and the bound of last resort.
func hard(t *testing.T) testbed.Case {
	t.Helper()
	for c := range testbed.Cases(t, 100, 2) {
		if len(c.Diagram.Parts()) == 1 && c.Diagram.Ceiling() > c.Best+0.1 {
			return c
		}
	}
	panic("no such case")
}

func runRows(t *testing.T, job Job, work int64, recalls bool, rows ...row) (Result, error) {
	t.Helper()
	r := newRun(job, rows, testbed.Budget(work))
	r.recalls = recalls
	return r.finish(hard(t).Diagram, r.searching())
}

func TestRowsRunByStageGoalAndRecall(t *testing.T) {
	var log []string
	rows := []row{
		{stage: closing, method: spy{name: "closing", log: &log}, shares: always, underRecall: true},
		{stage: anytime, method: spy{name: "anytime", log: &log}, shares: shares{Best: 1}},
		{stage: opening, method: spy{name: "opening", log: &log}, shares: always, underRecall: true},
		{stage: opening, method: spy{name: "unsuited", log: &log, refuse: true}, shares: always},
		{stage: opening, method: spy{name: "among many", log: &log}, shares: always, amongMany: true},
	}
	for _, c := range []struct {
		goal    Goal
		recalls bool
		want    []string
	}{
		{Best, false, []string{"opening", "anytime", "closing"}},
		{Best, true, []string{"opening", "closing"}},
		{Ceiling, false, []string{"opening"}},
	} {
		log = nil
		if _, err := runRows(t, Job{Goal: c.goal}, 0, c.recalls, rows...); err != nil || !slices.Equal(log, c.want) {
			t.Errorf("goal %d ran %v, not %v (%v)", c.goal, log, c.want, err)
		}
	}
}

func TestAnytimeMethodsShareTheEffortByTheirWeights(t *testing.T) {
	var log []string
	var spent [3]int64
	result, _ := runRows(t, Job{Goal: Ceiling, Effort: 4e9}, 0, false,
		row{stage: anytime, method: spy{log: &log, work: math.MaxInt64, spent: &spent[0], gains: true}, shares: shares{Ceiling: 3}},
		row{stage: anytime, method: spy{log: &log, work: math.MaxInt64, spent: &spent[1], gains: true}, shares: shares{Ceiling: 1}},
		row{stage: anytime, method: spy{log: &log, work: 1000, spent: &spent[2]}, shares: shares{Ceiling: 50}})
	if math.Abs(float64(spent[0])/3e9-1) > 0.02 || math.Abs(float64(spent[1])/1e9-1) > 0.06 || result.Stop != budget.Work {
		t.Errorf("they spent %v, and were stopped by %q", spent, result.Stop)
	}
}

func TestAProofOrTheToleranceEndsEveryMethod(t *testing.T) {
	c := hard(t)
	for _, tolerance := range []float64{0, 0.5} {
		var log []string
		nearly := func(p *method.Part) {
			p.Value = c.Best - tolerance/2*math.Abs(c.Best)
			p.Cap(c.Best)
		}
		result, _ := runRows(t, Job{Goal: Ceiling, Tolerance: tolerance}, 0, false,
			row{stage: anytime, method: spy{log: &log, work: math.MaxInt64}, shares: always},
			row{stage: anytime, method: spy{log: &log, work: 1e6, then: nearly}, shares: always})
		if result.Proven != (tolerance == 0) || result.Stop != "" || result.Bound != c.Best {
			t.Errorf("with a tolerance of %v the result is %+v", tolerance, result)
		}
	}
}

func TestAGoalThatInsistsRefusesAPartWithoutATree(t *testing.T) {
	if _, err := runRows(t, Job{Goal: Proof}, 0, false); !errors.As(err, &TooWide{}) {
		t.Errorf("got %v", err)
	}
}

func TestWithNoMethodThereIsStillAnHonestAnswer(t *testing.T) {
	c := hard(t)
	result, err := runRows(t, Job{Goal: Best}, 1, false)
	if err != nil || result.Proven || result.Bound != c.Diagram.Ceiling() || math.Abs(result.Value-c.Worth(result.Strategy)) > c.Tolerance {
		t.Errorf("the result is %+v (%v)", result, err)
	}
}

// Exact messages settle most small cases before the table is reached, so this goes round them.
func TestTheTableAloneProvesSmallModels(t *testing.T) {
	for c := range testbed.Cases(t, 400, 1) {
		_, in := testbed.Input(t, c.Model)
		for _, goal := range []Goal{Best, Proof, Ceiling} {
			r := newRun(Job{Goal: goal}, table, testbed.Budget(1e9))
			r.sight = in.Sight
			if result, err := r.finish(in.Diagram, r.budget); err != nil || !result.Proven || math.Abs(result.Bound-c.Best) > c.Tolerance {
				t.Fatalf("seed %d, goal %d: %+v (%v), with the optimum at %v", c.Seed, goal, result.Claim, err, c.Best)
			}
		}
	}
}

// A long memory is never written out, so each method that runs under it must be valid for more arcs than it is shown.
func TestUnderRecallNoBoundFallsBelowTheOptimum(t *testing.T) {
	recalling := 0
	for c := range testbed.Cases(t, 1500, 2) {
		if c.Recall != "full" {
			continue
		}
		recalling++
		in := &plan.Input{Diagram: c.Part().Sight.Diagram(), Recalls: true, Sight: c.Part().Sight}
		for _, rows := range [][]row{table, slices.DeleteFunc(slices.Clone(table), func(r row) bool { return r.provesAlone || r.stage == opening })} {
			r := newRun(Job{Goal: Best}, rows, testbed.Budget(2e6))
			r.recalls, r.sight = true, in.Sight
			if result, err := r.solve(in); err != nil || result.Bound < c.Best-c.Tolerance || result.Assured() > c.Best+c.Tolerance+result.StandardError {
				t.Fatalf("seed %d: %+v (%v), with the optimum at %v", c.Seed, result.Claim, err, c.Best)
			}
		}
	}
	if recalling < 200 {
		t.Errorf("only %d cases have full recall", recalling)
	}
}
