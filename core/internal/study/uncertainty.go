package study

import (
	"cmp"
	"context"
	"math"

	"limid/core/internal/goal"
	"limid/core/internal/plan"
	"limid/core/internal/solver"
	"limid/core/model"
	"limid/core/query"
	"limid/internal/lean"
)

// What is left of the limits when each stage of Uncertainty ends, at the latest.
const (
	afterSampling = 0.4
	// Where the strategies are listed:
	afterValuing  = 0.3
	afterChoosing = 0.15
	// Where they are searched for:
	afterAverage = 0.8
	afterSolving = 0.08
	// beforePrices takes the place of afterSolving where there are prices to solve at.
	beforePrices = 0.35
	afterPrices  = 0.04
)

// A prospect is what the sets of draws of one call share.
type prospect struct {
	*study
	parameters []model.Prior
	wanted     int
	// batch is nil where the model is too large for one.
	batch *plan.Batch
	// keepsOpaque is set where the opaque tables of a draw are computed once for all strategies.
	isOpaque, keepsOpaque bool
	// given is the model as the call has it, and opening that of the batch. whole is set once the study is entered.
	given          *plan.Model
	opening, whole *redrawn
	// process is set where each draw is solved on the given model's repeating step.
	process *redrawn
	// limits is nil where there are no constraints, and events has those of the constraints that have any.
	limits *goal.Limits
	events []plan.Events
}

func (q *prospect) prior(k int) *model.Parameter { return &q.parameters[k].Parameter }

func (q *prospect) enterWhole() (err error) {
	if q.IsEndless() {
		return &model.Error{Code: model.InvalidModel, Path: "steps", Message: `uncertainty takes an endless model only with a discount and few enough states. ` +
			`With more than 64 strategies, its decisions must also see the state, and have no constraints. Give it a "discount", fix some policies, or give "steps" a number (steps).`}
	}
	if err = q.Enter(); err == nil && q.whole == nil {
		q.whole, err = newRedrawn(q.Model)
	}
	return err
}

// A survey compares strategies at one draw after another.
type survey struct {
	*draws
	// training has the draws on which the strategy is chosen.
	training *draws
	market   market
	report   func(query.Progress)
	// contenders begin with the best on average, and have values at count draws.
	contenders []*contender
	count      int
	// solves has those of single draws. It is nil where the contenders are all the strategies there are.
	solves []drawSolve
	// gap is how much better a strategy might do on the training draws.
	gap float64
	// exact says that every solve so far is proven, and isCut that a limit has ended a stage early.
	exact, isCut bool
}

// Uncertainty is probabilistic sensitivity analysis. The strategy that is best on average is chosen on one set of draws.
// On a second set it is compared with the best at each draw.
func Uncertainty(ctx context.Context, m *plan.Model, o query.UncertaintyOptions) (*query.Prospects, error) {
	v, err := openSurvey(ctx, m, o)
	if err != nil {
		return nil, err
	}
	groups, err := v.groups(o.Groups)
	if err != nil {
		return nil, err
	}
	menu, err := v.menu(v.batch)
	if err == nil {
		err = v.reserve(menu, o.Samples)
	}
	if err == nil && v.wanted >= query.LeastDraws {
		err = v.compare(menu, o.Slice, o.Parts)
	}
	if err != nil {
		return nil, err
	} else if o.Slice.Count > 0 {
		return &query.Prospects{Part: v.part()}, nil
	} else if v.count < query.LeastDraws {
		return v.withheld(&query.Prospects{Draws: v.count}), nil
	}
	r := v.summary()
	if r.Solved < query.LeastDraws {
		return v.withheld(r), nil
	}
	if r.Acceptability, r.Parameters = v.acceptability(v.market), v.valuesOfLearning(groups, r.ValueOfPerfectInformation); o.Samples {
		r.Samples = v.samples()
	}
	r.Complete = r.Solved == v.wanted && !v.isCut && len(r.Acceptability) == len(v.market.prices) && len(r.Parameters) == len(v.parameters)+len(groups)
	r.StoppedBy = v.ending(false, r.Complete)
	return r, nil
}

func openSurvey(ctx context.Context, m *plan.Model, o query.UncertaintyOptions) (v *survey, err error) {
	q := &prospect{wanted: cmp.Or(o.Draws, 1000)}
	if q.wanted < 2 || q.wanted > query.MaxDraws {
		return nil, solver.InvalidOption("draws", "draws must be from 2 to %d.", query.MaxDraws)
	}
	v = &survey{report: o.OnProgress, exact: true}
	o.OnProgress, o.Slice = nil, query.Slice{}
	if q.study, q.limits, err = openConstrained(ctx, m, forSeries(o.Options), "uncertainty"); err == nil {
		err = q.RequireValues()
	}
	if err != nil {
		return nil, err
	}
	if q.given, q.parameters = q.Model, q.Priors(q.Options.Values); q.parameters == nil {
		return nil, &model.Error{Code: model.InvalidModel, Path: "parameters", Message: `There is nothing to draw. Give a parameter a distribution, as in { "value": 0.5, "beta": [50, 50] }, and leave it out of values (parameters).`}
	}
	if v.market, err = q.market(o); err != nil {
		return nil, err
	}
	for _, c := range o.Constraints {
		if c.Criterion == "" {
			q.events = append(q.events, c.AnyOf)
		}
	}
	if q.batch, err = q.newBatch(byDraw(len(q.parameters), func(k int) int { return q.parameters[k].At }), q.events); q.batch != nil {
		q.isOpaque = q.batch.IsOpaque()
		q.opening, err = newRedrawn(q.batch.Model)
	}
	v.training, v.draws = q.newDraws(1), q.newDraws(2)
	return v, err
}

// reserve claims the memory that grows with the draws.
func (v *survey) reserve(menu *plan.Menu, withSamples bool) error {
	const scratch = 10
	strategies := 2 * mostContenders
	if menu != nil {
		strategies = len(menu.Strategies)
	}
	numbers := len(v.parameters) + strategies*(1+len(v.Criteria)+len(v.events))
	bytes, job, advice := 8*float64(2*numbers+scratch), lean.Sprintf("Holding %d draws", v.wanted), "Lower draws, or raise memoryLimit."
	if menu == nil {
		bytes = 8 * float64(numbers+len(v.parameters)+scratch)
	}
	if withSamples {
		bytes, job, advice = bytes+resultBytes*float64(numbers), job+" with their samples", "Lower draws, leave out samples, or raise memoryLimit."
	}
	if bytes *= float64(v.wanted); !v.Budget.Reserve(bytes) {
		failure := plan.TooLarge(job, bytes, v.Budget, advice)
		failure.Path = "draws"
		return failure
	}
	return nil
}

// compare finds the contenders and their values: all, or one slice's share, or the rest after some parts.
func (v *survey) compare(menu *plan.Menu, slice query.Slice, parts []query.Part) (err error) {
	hasFindings := len(v.Findings.Evidence)+len(v.Findings.Likelihoods) > 0
	if hasFindings && slice.Count > 0 {
		// Draws from a posterior depend on one another, so they cannot be shared out.
		if likelihood, err := v.likelihood(); likelihood != nil || err != nil {
			return err
		}
	}
	if err := v.followEvidence([2]*draws{v.training, v.draws}, v.wanted); err != nil || v.most < query.LeastDraws {
		v.count = v.most
		return err
	}
	if menu == nil {
		return v.search(slice, parts)
	}
	return v.compareListed(menu, slice, parts)
}

// constrained has, by draw, what each constraint is on.
func (v *survey) constrained(c *contender) (columns [][]float64) {
	events := c.events
	for _, constraint := range v.Options.Constraints {
		if constraint.Criterion == "" {
			columns, events = append(columns, events[0]), events[1:]
		} else {
			columns = append(columns, c.criteria[v.Criterion(constraint.Criterion)])
		}
	}
	return columns
}

// amounts has the means of those.
func (v *survey) amounts(c *contender) (amounts []query.Estimate) {
	for _, values := range v.constrained(c) {
		amounts = append(amounts, query.Estimate{Value: meanOf(values, 0).Value})
	}
	return amounts
}

func (v *survey) isFeasible(c *contender) bool {
	return v.limits == nil || v.limits.Excess(v.amounts(c)) == nil
}

var errEventsTooWide = &model.Error{Code: model.InvalidOption, Path: "constraints", Message: "The model is too wide for uncertainty to follow the events of a constraint. Count them in a criterion, and constrain that (constraints)."}

// withheld takes from a result what rests on too few draws, and says why.
func (v *survey) withheld(r *query.Prospects) *query.Prospects {
	none := query.Estimate{Value: math.NaN(), Error: math.NaN()}
	r.ValueOfPerfectInformation, r.Lower, r.Upper, r.Strategies, r.Exact = none, none.Value, none.Value, nil, false
	r.StoppedBy = v.ending(false, v.wanted < query.LeastDraws)
	advice := map[query.Stop]string{query.ByTime: "Raise timeLimit.", query.ByWork: "Raise workLimit, or set timeLimit.", query.ByMemory: "Raise memoryLimit.", query.BySignal: "The call was interrupted."}[r.StoppedBy]
	if v.wanted < query.LeastDraws {
		r.Draws, advice = v.wanted, "Raise draws."
	}
	had := lean.Sprintf("only %d were solved", r.Solved)
	if r.Strategy == nil {
		r.ExpectedUtility, had = none, lean.Sprintf("there were only %d", r.Draws)
	}
	r.Withheld = lean.Sprintf("An estimate takes at least %d draws, and %s. %s", query.LeastDraws, had, advice)
	return r
}
