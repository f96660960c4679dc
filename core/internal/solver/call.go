// Package solver runs one call on a compiled model: it turns the options into a job for the schedule, and the outcome into a result.
package solver

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math"
	"slices"

	"limid/core/internal/budget"
	"limid/core/internal/plan"
	"limid/core/internal/record"
	"limid/core/internal/schedule"
	"limid/core/model"
	"limid/core/query"
)

// A Call is a problem with its options and its budget.
type Call struct {
	*plan.Problem
	Options query.Options
	Budget  *budget.Budget
	// Stop is the limit that has most held back a step of the call, if any has.
	Stop query.Stop
	// looping is the work that a model with steps has had as a loop.
	looping  int64
	reporter func(record.Claim)
}

// Note records why a step has ended.
func (c *Call) Note(stop query.Stop) {
	if stop == query.ByTime || stop == query.ByWork {
		stop = c.Limit()
	}
	rising := []query.Stop{"", query.ByMemory, query.ByWork, query.ByTime, query.BySignal}
	c.Stop = rising[max(slices.Index(rising, c.Stop), slices.Index(rising, stop))]
}

// Limit names the one of time and work of which the call has used more, as a share.
func (c *Call) Limit() query.Stop {
	if o := c.Options; o.TimeLimit > 0 && (o.WorkLimit == 0 || float64(c.Budget.Elapsed())/float64(o.TimeLimit) > float64(c.Budget.Spent())/float64(o.WorkLimit)) {
		return query.ByTime
	}
	return query.ByWork
}

// Open checks the options, of which the method must be one of those given. The model stays in its form, and no evidence is entered.
func Open(ctx context.Context, m *plan.Model, o query.Options, methods ...query.Method) (*Call, error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	err := check(o, methods)
	if err == nil {
		m, err = m.With(o.Values)
	}
	if err != nil {
		return nil, err
	}
	o = withDefaults(o)
	limits := budget.Limits{Time: o.TimeLimit, Work: o.WorkLimit, Memory: o.MemoryLimit, Began: o.Began, Yield: o.Yield}
	c := &Call{Options: o, Budget: budget.New(ctx, limits)}
	c.Problem = m.Open(c.OwnFindings())
	return c, nil
}

// Begin is Open followed by Enter.
func Begin(ctx context.Context, m *plan.Model, o query.Options, methods ...query.Method) (*Call, error) {
	c, err := Open(ctx, m, o, methods...)
	if err == nil {
		err = c.Enter()
	}
	return c, err
}

// Enter writes out every step, also of the policies in the options, and enters the evidence.
func (c *Call) Enter() error {
	if c.IsEntered() {
		return nil
	}
	m, err := c.Whole(c.Budget)
	if err == nil {
		err = cmp.Or(m.RequireValues(), m.CheckStrategy(c.Options.Fixed), m.CheckStrategy(c.Options.Start))
	}
	if err != nil {
		return err
	}
	p, err := m.Given(c.OwnFindings(), c.Budget)
	if err == nil {
		c.Problem, c.Options.Fixed, c.Options.Start = p, m.Unfolded(c.Options.Fixed), m.Unfolded(c.Options.Start)
	}
	return err
}

// OwnFindings are those that the call adds to the model's own.
func (c *Call) OwnFindings() query.Findings {
	return query.Findings{Evidence: c.Options.Evidence, Likelihoods: c.Options.Likelihoods}
}

// Completed is a strategy with the fixed policies in the place of its own.
func (c *Call) Completed(s model.Strategy) model.Strategy {
	if c.IsEntered() && c.Written.Steps > 0 && c.CheckStrategy(s) == nil {
		s = c.Unfolded(s)
	}
	if len(c.Options.Fixed) == 0 {
		return s
	}
	whole := model.Strategy{}
	for name, policy := range s {
		// A policy that is fixed under a decision's own name takes the place of all its steps.
		if n := c.Names().Node(name); n == nil || c.Options.Fixed[n.Name].Actions == nil {
			whole[name] = policy
		}
	}
	maps.Copy(whole, c.Options.Fixed)
	return whole
}

func (c *Call) job() schedule.Job {
	o := c.Options
	job := schedule.Job{Tolerance: o.Tolerance, Seed: o.Seed, Slice: o.Slice, MostNodes: o.MaxNodes}
	if o.TimeLimit == 0 && o.WorkLimit == 0 && o.Method != query.Exact {
		job.Effort = max(query.DefaultWork-c.looping, 1)
	}
	if o.OnProgress != nil {
		if c.reporter == nil {
			c.reporter = c.progress()
		}
		job.Progress = c.reporter
	}
	return job
}

// progress passes on only what improves on all that was reported before.
func (c *Call) progress() func(record.Claim) {
	best, least, doubt := math.Inf(-1), math.Inf(1), 0.0
	return func(claim record.Claim) {
		claim.Bound = min(claim.Bound, least)
		if claim = claim.Settled(); claim.Value <= best && claim.Bound >= least {
			return
		}
		if claim.Value > best {
			doubt = claim.StandardError
		}
		best, least = max(best, claim.Value), min(least, claim.Bound)
		p := query.Progress{ExpectedUtility: min(best, least), StandardError: doubt, UpperBound: least, Elapsed: c.Budget.Elapsed()}
		if math.IsInf(best, -1) {
			p.ExpectedUtility = math.NaN()
		}
		c.Options.OnProgress(p)
	}
}

// AppliedRecall is limited where the model leaves it out, as it then makes no difference. A tree's path nodes stand for full recall.
func (c *Call) AppliedRecall() model.Recall {
	if c.IsTree() {
		return model.Full
	}
	return cmp.Or(c.Recall, model.Limited)
}

func (c *Call) stats(r schedule.Result) query.Stats {
	return query.Stats{
		Method: c.Options.Method, Width: r.Width, Submodels: r.Submodels, Updates: r.Updates, Messages: r.Messages,
		Work: c.Budget.Total(), PeakMemory: c.Budget.Peak(), Elapsed: c.Budget.Elapsed(),
	}
}

func (c *Call) explain(err error) error {
	wide, is := errors.AsType[schedule.TooWide](err)
	if !is {
		return err
	}
	advice := `Raise memoryLimit, or use the method "auto", which fits any model.`
	if method := c.Options.Method; method == query.WMB || method == query.GDD {
		advice = "Lower iBound, or raise memoryLimit."
	}
	return plan.TooLarge(`The method "`+string(c.Options.Method)+`"`, wide.Bytes, c.Budget, advice)
}
