package core_test

import (
	"cmp"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"limid/core"
	"limid/core/internal/oracle"
	"limid/core/model"
)

// A judged case has two criteria, and all its strategies listed.
type judged struct {
	oracle.Case
	all       [][]oracle.Outcome
	random    *rand.Rand
	tolerance float64
}

func judgedCases(n int) func(yield func(judged) bool) {
	return func(yield func(judged) bool) {
		for c := range oracle.Cases(n, oracle.Features{Evidence: true, Forbidden: true}) {
			j := judged{Case: c, random: rand.New(rand.NewPCG(c.Seed, 9)), tolerance: 10 * oracle.Tolerance(c.Model)}
			c.Criteria = []model.Criterion{{Name: "cost", Weight: -1}, {Name: "gain", Weight: 2}}
			for i := range c.Nodes {
				if c.Nodes[i].Type == model.Utility {
					c.Nodes[i].Criterion = c.Criteria[j.random.IntN(2)].Name
				}
			}
			if c.Each(3000, func(outcomes []oracle.Outcome) { j.all = append(j.all, outcomes) }) && len(j.all) > 2 && !yield(j) {
				return
			}
		}
	}
}

type measure func([]oracle.Outcome) float64

func meanOf(value func(oracle.Outcome) float64) measure {
	return func(outcomes []oracle.Outcome) float64 {
		sum, weight := 0.0, 0.0
		for _, o := range outcomes {
			sum, weight = sum+o.Weight*value(o), weight+o.Weight
		}
		return sum / weight
	}
}

func (j judged) total(o oracle.Outcome) float64 { return 2*j.Amount(o, "gain") - j.Amount(o, "cost") }

func (j judged) criterion(name string) measure {
	return meanOf(func(o oracle.Outcome) float64 { return j.Amount(o, name) })
}

// risk draws none, or one of either kind, with the objective that it stands for.
func (j judged) risk(kind uint64) (*core.Risk, measure) {
	switch kind {
	case 1:
		r := 1e7 * j.tolerance * math.Pow(10, 3*j.random.Float64())
		return &core.Risk{Exponential: r}, func(outcomes []oracle.Outcome) float64 {
			least := j.total(slices.MinFunc(outcomes, func(a, b oracle.Outcome) int { return cmp.Compare(j.total(a), j.total(b)) }))
			return least - r*math.Log(meanOf(func(o oracle.Outcome) float64 { return math.Exp((least - j.total(o)) / r) })(outcomes))
		}
	case 2:
		share := 0.05 + 0.95*j.random.Float64()
		return &core.Risk{CVaR: share}, func(outcomes []oracle.Outcome) (sum float64) {
			weight := 0.0
			for _, o := range outcomes {
				weight += o.Weight
			}
			left := share
			for _, o := range slices.SortedFunc(slices.Values(outcomes), func(a, b oracle.Outcome) int { return cmp.Compare(j.total(a), j.total(b)) }) {
				taken := min(left, o.Weight/weight)
				sum, left = sum+taken*j.total(o)/share, left-taken
			}
			return sum
		}
	}
	return nil, meanOf(j.total)
}

// constraint draws one whose limit lies a little beside what some strategy has.
func (j judged) constraint() (core.Constraint, func([]oracle.Outcome) bool) {
	c := core.Constraint{Criterion: j.Criteria[j.random.IntN(2)].Name}
	amount, spread := j.criterion(c.Criterion), 1e6*j.tolerance
	if j.random.IntN(2) == 0 {
		c, spread = core.Constraint{AnyOf: map[string][]string{}}, 0.02
		for _, i := range j.random.Perm(len(j.Nodes)) {
			if n := j.Nodes[i]; n.States != nil && len(c.AnyOf) < 2 {
				c.AnyOf[n.Name] = n.States[len(n.States)-1:]
			}
		}
		amount = meanOf(func(o oracle.Outcome) float64 {
			for i, n := range j.Nodes {
				if c.AnyOf[n.Name] != nil && o.States[i] == len(n.States)-1 {
					return 1
				}
			}
			return 0
		})
	}
	limit := amount(j.all[j.random.IntN(len(j.all))]) + spread*j.random.NormFloat64()
	if c.AnyOf != nil {
		limit = min(max(limit, 1e-3), 1-1e-3)
	}
	if j.random.IntN(3) == 0 {
		c.AtLeast = &limit
		return c, func(outcomes []oracle.Outcome) bool { return amount(outcomes) >= limit }
	}
	c.AtMost = &limit
	return c, func(outcomes []oracle.Outcome) bool { return amount(outcomes) <= limit }
}

func TestConstraintsAndRiskAreProvenAndHonestOnTheWay(t *testing.T) {
	counts := map[string]int{}
	for j := range judgedCases(1500) {
		o := core.Options{Evidence: j.Evidence}
		var objective measure
		var tests []func([]oracle.Outcome) bool
		o.Risk, objective = j.risk(j.Seed % 3)
		for range j.Seed / 3 % 3 {
			c, test := j.constraint()
			o.Constraints, tests = append(o.Constraints, c), append(tests, test)
		}
		feasible := func(outcomes []oracle.Outcome) bool {
			return !slices.ContainsFunc(tests, func(test func([]oracle.Outcome) bool) bool { return !test(outcomes) })
		}
		best := math.Inf(-1)
		for _, outcomes := range j.all {
			if feasible(outcomes) {
				best = max(best, objective(outcomes))
			}
		}
		for _, o.WorkLimit = range []int64{0, 1 + j.random.Int64N(3_000_000)} {
			s, err := core.Solve(t.Context(), j.Model, o)
			if failure, is := errors.AsType[*model.Error](err); is && (failure.Code == model.Infeasible || failure.Code == model.InvalidOption) {
				proven := failure.Message[:2] != "No"
				if counts["infeasible"]++; proven && !math.IsInf(best, -1) || !proven && o.WorkLimit == 0 {
					t.Fatalf("seed %d: %v, with the optimum at %v", j.Seed, err, best)
				}
				continue
			} else if err != nil {
				t.Fatalf("seed %d: %v", j.Seed, err)
			}
			played, claimed := j.Playing(s.Strategy), core.Estimate{Value: s.ExpectedUtility, Error: s.StandardError}
			if o.Risk != nil {
				claimed = *s.Details.Objective
			}
			near := func(e core.Estimate, want float64) bool { return math.Abs(e.Value-want) <= j.tolerance+6*e.Error }
			switch {
			case !feasible(played), s.UpperBound < best-j.tolerance, !near(claimed, objective(played)),
				!near(core.Estimate{Value: s.ExpectedUtility, Error: s.StandardError}, meanOf(j.total)(played)),
				!near(s.Details.Criteria["cost"], j.criterion("cost")(played)), len(s.Details.Criteria) != 2,
				s.Status == core.Optimal && !near(claimed, best), s.Status != core.Optimal && o.WorkLimit == 0:
				t.Fatalf("seed %d, work %d: %s at %v (truly %v, feasible: %v) under %v, with the optimum at %v", j.Seed, o.WorkLimit, s.Status, claimed, objective(played), feasible(played), s.UpperBound, best)
			}
			counts[string(s.Status)]++
		}
	}
	if counts["infeasible"] < 50 || counts["feasible"] < 50 || counts["optimal"] < 500 {
		t.Errorf("the cases are too much alike: %v", counts)
	}
}

func TestTheFrontierIsTheHullOfAllStrategies(t *testing.T) {
	long := 0
	for j := range judgedCases(1500) {
		m, o, isListed := j.Model, core.Options{Evidence: j.Evidence}, len(j.all) <= core.MaxListed && j.Seed%2 == 0
		if j.Seed%2 == 1 {
			m = unlisted(m)
		}
		if j.Seed%3 == 0 {
			most := j.criterion("cost")(j.all[j.random.IntN(len(j.all))]) + j.tolerance
			o.Constraints = []core.Constraint{{Criterion: "cost", AtMost: &most}}
			j.all = slices.DeleteFunc(j.all, func(outcomes []oracle.Outcome) bool { return j.criterion("cost")(outcomes) > most })
		}
		h, err := core.Frontier(t.Context(), m, core.FrontierOptions{Options: o, Cost: "cost", Effect: "gain"})
		if err != nil || !h.Exact || isListed && len(h.Points)+len(h.Dominated) < len(j.all) || m != j.Model && h.Dominated != nil {
			t.Fatalf("seed %d: %+v (%v)", j.Seed, h, err)
		}
		for _, d := range h.Dominated {
			beats := func(margin float64) bool {
				return slices.ContainsFunc(j.all, func(outcomes []oracle.Outcome) bool {
					saving, gain := d.Criteria["cost"].Value-j.criterion("cost")(outcomes), j.criterion("gain")(outcomes)-d.Criteria["gain"].Value
					return min(saving, gain) >= margin && max(saving, gain) > j.tolerance
				})
			}
			hasTwin := slices.ContainsFunc(h.Points, func(p core.Vertex) bool {
				return math.Abs(p.Criteria["cost"].Value-d.Criteria["cost"].Value)+math.Abs(p.Criteria["gain"].Value-d.Criteria["gain"].Value) <= 2*j.tolerance
			})
			if d.By == core.Strict && !beats(-j.tolerance) && !hasTwin || d.By == core.Extended && beats(0) {
				t.Fatalf("seed %d: %+v", j.Seed, d)
			}
		}
		prices := []float64{0, 1e-3, 1, 1e3}
		for i, p := range h.Points {
			if played := j.Playing(p.Strategy); math.Abs(j.criterion("gain")(played)-p.Criteria["gain"].Value) > j.tolerance || i > 0 && !(p.Ratio > 0) || i > 1 && !(p.Ratio > h.Points[i-1].Ratio) {
				t.Fatalf("seed %d: point %d is %+v", j.Seed, i, p)
			}
			if i > 0 {
				prices = append(prices, p.Ratio)
			}
		}
		for _, price := range prices {
			best, found := math.Inf(-1), math.Inf(-1)
			for _, outcomes := range j.all {
				best = max(best, price*j.criterion("gain")(outcomes)-j.criterion("cost")(outcomes))
			}
			for _, p := range h.Points {
				found = max(found, price*p.Criteria["gain"].Value-p.Criteria["cost"].Value)
			}
			if math.Abs(found-best) > j.tolerance*(1+price) {
				t.Fatalf("seed %d: at the price %v the frontier has %v, not %v", j.Seed, price, found, best)
			}
		}
		if len(h.Points) > 2 {
			long++
		}
	}
	if long < 20 {
		t.Errorf("only %d frontiers have three points", long)
	}
}
