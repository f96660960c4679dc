package goal

import (
	"cmp"
	"math"
	"slices"

	"limid/core/internal/analysis"
	"limid/core/internal/budget"
	"limid/core/internal/record"
	"limid/core/model"
	"limid/core/query"
)

// An exponential lowers exponential utility, which is a product over the utility nodes, to a chain of two-state nodes.
// Each link survives with probability exp(−(u − least u)/R), so the last does with E[exp(−U/R)], up to a constant.
type exponential struct {
	*lowering
	criterion              int
	tolerance, least, most float64
	// countsDeaths is set where the chain mostly survives. Whichever end is the rarer keeps its digits.
	countsDeaths bool
}

func (c *call) newExponential(tolerance float64) *exponential {
	e := &exponential{lowering: c.base.clone(), tolerance: tolerance}
	var last []string
	for _, i := range e.utilities() {
		values := c.WeightedTable(i)
		least, most := slices.Min(values), slices.Max(values)
		if e.least, e.most = e.least+least, e.most+most; least == most {
			continue
		}
		var table []float64
		for _, u := range values {
			table = append(table, math.Exp((least-u)/e.tolerance), -math.Expm1((least-u)/e.tolerance))
		}
		table = append(table, slices.Repeat([]float64{0, 1}, len(last)*len(values))...)
		last = e.addLink(last, c.Nodes[i].Parents, 2, table)
	}
	ends := []float64{-1, 0}
	if e.countsDeaths = e.most-e.least < e.tolerance; e.countsDeaths {
		ends = []float64{0, 1}
	}
	e.criterion = e.addUtility(e.addCriterion(), last, ends[:1+len(last)])
	return e
}

// equivalent turns an exact claim on the chain's utility into one on the certain equivalent.
func (e *exponential) equivalent(claim record.Claim) record.Claim {
	of := func(value float64) float64 {
		if math.IsInf(value, -1) {
			return value
		}
		if e.countsDeaths {
			return min(e.least-e.tolerance*math.Log1p(-min(value, 1)), e.most)
		}
		return min(e.least-e.tolerance*math.Log(-min(value, 0)), e.most)
	}
	return record.Claim{Value: of(claim.Value), Bound: of(claim.Bound), Proven: claim.Proven}
}

// check refuses a value that has lost its digits.
func (e *exponential) check(value float64) error {
	if e.countsDeaths || value < -1e-280 {
		return nil
	}
	return &model.Error{Code: model.TooLarge, Path: "risk", Message: "The risk tolerance is too small beside the range of the utilities: exp(−U/R) is beyond the range of numbers. Raise it (risk.exponential)."}
}

// bestEquivalent first finds the best for the mean. That is far easier, often nearly as good, and bounds every certain equivalent.
func (c *call) bestEquivalent() (outcome, error) {
	e, start, work := c.newExponential(c.risk.Exponential), c.Options.Start, c.Solving.Left()/2
	if c.Options.WorkLimit == 0 && c.Options.TimeLimit == 0 {
		work = query.DefaultWork
	}
	mean, err := c.maximize(c.base, c.weights, start, work, nil)
	if err != nil {
		return mean, err
	}
	if e.most = min(e.most, mean.Bound+record.Rounding(mean.Bound)); start == nil {
		start = mean.strategy
	}
	if work = c.Solving.Left(); c.inequalities == nil && c.Options.WorkLimit == 0 {
		work = budget.Unlimited
	}
	best, err := c.maximize(e.lowering, only(e.criterion), start, work, func(claim record.Claim) {
		c.report(e.equivalent(claim))
	})
	switch {
	case err != nil && c.Context.Err() != nil:
		mean.Claim = record.Claim{Bound: e.most}
		return c.withFreshEquivalent(mean)
	case err != nil:
		return best, err
	case best.StandardError == 0:
		err = e.check(best.Value)
		best.Claim = e.equivalent(best.Claim)
		return best, err
	}
	// The chain's survival is mostly too rare to simulate, and the total utility is not.
	best.Claim = e.equivalent(best.Claim)
	var values [2]query.Estimate
	for k, s := range []model.Strategy{best.strategy, mean.strategy} {
		if values[k], err = c.equivalentOfTotal(s, c.closingWork()/4, 0); err != nil {
			return best, err
		}
	}
	if values[1].Value > values[0].Value {
		best.strategy, best.amounts = mean.strategy, mean.amounts
	}
	return c.withFreshEquivalent(best)
}

// withFreshEquivalent values a strategy on runs that had no part in choosing it.
func (c *call) withFreshEquivalent(best outcome) (outcome, error) {
	value, err := c.equivalentOfTotal(best.strategy, c.closingWork()/2, freshSeed)
	best.Value, best.StandardError = value.Value, value.Error
	return best, err
}

func (c *call) equivalentOf(s model.Strategy, work int64) (query.Estimate, error) {
	e := c.newExponential(c.risk.Exponential)
	m, err := c.compile(e.lowering, only(e.criterion))
	if err != nil {
		return query.Estimate{}, err
	}
	value, err := c.evaluate(m, s, work, 0)
	if err != nil || value.StandardError == 0 {
		return query.Estimate{Value: e.equivalent(record.Claim{Value: value.ExpectedUtility}).Value}, cmp.Or(err, e.check(value.ExpectedUtility))
	}
	return c.equivalentOfTotal(s, work, 0)
}

// equivalentOfTotal works from the distribution of the total utility.
func (c *call) equivalentOfTotal(s model.Strategy, work int64, seed uint64) (query.Estimate, error) {
	risk, err := c.distributionOf(s, work, seed)
	if err != nil {
		return query.Estimate{}, err
	}
	tolerance, least := c.risk.Exponential, risk.Outcomes[0].Utility
	// survives is the mean of exp((least − U)/R), and mean is that less 1, with its own digits.
	var survives, mean, doubt float64
	for _, o := range risk.Outcomes {
		mean += float64(o.Probability.Mean * math.Expm1((least-o.Utility)/tolerance))
		survives += float64(o.Probability.Mean * math.Exp((least-o.Utility)/tolerance))
	}
	binning := 0.0
	for k, o := range risk.Outcomes {
		doubt = math.Hypot(doubt, o.Probability.StandardError*(math.Expm1((least-o.Utility)/tolerance)-mean))
		if k > 0 && risk.Precision == analysis.Binned {
			binning += float64(o.Probability.Mean * (o.Utility - risk.Outcomes[k-1].Utility))
		}
	}
	logarithm := math.Log(survives)
	if survives > 0.5 {
		logarithm = math.Log1p(mean)
	}
	return query.Estimate{Value: least - tolerance*logarithm, Error: tolerance*doubt/survives + binning}, nil
}
