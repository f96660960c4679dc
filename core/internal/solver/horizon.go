package solver

import (
	"math"
	"slices"

	"limid/core/internal/plan"
	"limid/core/internal/record"
	"limid/core/model"
	"limid/core/query"
	"limid/internal/lean"
)

// A tail is the least and the most that the steps beyond a horizon can add.
type tail struct{ least, most float64 }

// added is a claim for the endless model, from one up to the horizon.
func (t tail) added(c record.Claim) record.Claim {
	if t != (tail{}) {
		c.Value, c.StandardError, c.Bound, c.Proven = c.Value+(t.least+t.most)/2, c.StandardError+(t.most-t.least)/2, c.Bound+t.most, false
	}
	return c
}

func (c *Call) mildestDiscount() (discount float64) {
	for i := range c.Written.Nodes {
		if n := &c.Written.Nodes[i]; n.Type == model.Utility && n.Repeats {
			discount = max(discount, c.Written.DiscountOf(n))
		}
	}
	return discount
}

// undiscounted has the gains of each step's priority list as they count at that step, so that any step's list can serve at the others.
func (c *Call) undiscounted(s model.Strategy) model.Strategy {
	discount := c.mildestDiscount()
	for name, policy := range s {
		at, _ := c.Locate(name)
		weight := math.Pow(discount, float64(at.Step))
		if policy.Rule == nil || policy.Rule.Quota == nil || at.Step <= 0 || weight < leastDiscount {
			continue
		}
		rule := *policy.Rule
		rule.Scores = slices.Clone(rule.Scores)
		for k, score := range rule.Scores {
			rule.Scores[k].Points = make([]float64, len(score.Points))
			for cell, points := range score.Points {
				rule.Scores[k].Points[cell] = lean.Rounded(min(points/weight, math.MaxFloat64/2), 4)
			}
		}
		policy.Rule = &rule
		s[name] = policy
	}
	return s
}

// variant is the same call, within the same budget, on a model with other steps or limits.
func (c *Call) variant(source *model.Model) (*Call, error) {
	m, err := c.Altered(source)
	if err != nil {
		return nil, err
	}
	return &Call{Problem: m.Open(c.OwnFindings()), Options: c.Options, Budget: c.Budget}, nil
}

// toHorizon is the call, entered, for an endless model that stops where its discount leaves next to nothing.
func (c *Call) toHorizon() (*Call, tail, error) {
	const negligible, small, affordableNodes = 1e-5, 1e-3, 40_000
	discount, t := c.mildestDiscount(), tail{}
	if discount == 1 {
		return nil, t, &model.Error{Code: model.InvalidModel, Path: "discount", Message: `With no end, a priority list over the resources needs a "discount" below 1. Give it one, or give "steps" a number (discount).`}
	}
	stepsTo := func(share float64) float64 { return math.Ceil(math.Log(share) / math.Log(discount)) }
	source := *c.Source
	source.Steps = c.Span() + int(min(stepsTo(negligible), max(stepsTo(small), affordableNodes/float64(len(c.Written.Nodes))), model.MaxSteps/2))
	finite, err := c.variant(&source)
	if err != nil {
		return nil, t, err
	}
	if bytes := finite.WholeBytes(); bytes > c.Budget.Room() {
		what := lean.Sprintf("With no end, a priority list is worked out for the %d steps that count under this discount. That", source.Steps)
		return nil, t, plan.TooLarge(what, bytes, c.Budget, "Raise memoryLimit, or lower the discount.")
	} else if err = finite.Enter(); err != nil {
		return nil, t, err
	}
	for i := range finite.Written.Nodes {
		if n := &finite.Written.Nodes[i]; n.Type == model.Utility && n.Repeats {
			// The last step counts twice here, as a correction may have halved it.
			table, factor := finite.WeightedTable(finite.Copies(i)[source.Steps-1]), 2/(1-discount)
			t.least, t.most = t.least+factor*min(slices.Min(table), 0), t.most+factor*max(slices.Max(table), 0)
		}
	}
	return finite, t, nil
}

// evaluateToHorizon values a strategy of an endless model that no process can follow.
func (c *Call) evaluateToHorizon(s model.Strategy) (e query.Evaluation, err error) {
	finite, t, err := c.toHorizon()
	if err != nil {
		return e, err
	}
	e, err = finite.Evaluation(s)
	claim := t.added(record.Claim{Value: e.ExpectedUtility, StandardError: e.StandardError})
	if e.ExpectedUtility, e.StandardError = claim.Value, claim.StandardError; e.StoppedBy == query.ByProof && e.StandardError > 0 {
		e.StoppedBy = query.ByConvergence
	}
	c.Note(finite.Stop)
	return e, err
}
