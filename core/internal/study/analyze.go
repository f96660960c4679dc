package study

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strconv"

	"limid/core/internal/analysis"
	"limid/core/internal/budget"
	"limid/core/internal/diagram"
	"limid/core/internal/factor"
	"limid/core/internal/goal"
	"limid/core/internal/plan"
	"limid/core/internal/record"
	"limid/core/internal/sample"
	"limid/core/internal/solver"
	"limid/core/model"
	"limid/core/query"
)

// Analyze explains a strategy: exactly where that fits, and otherwise in bins or by simulation.
func Analyze(ctx context.Context, m *plan.Model, o query.AnalysisOptions) (*query.Analysis, error) {
	a := &query.Analysis{Strategy: o.Strategy, Alpha: cmp.Or(o.Alpha, 0.05)}
	if !(a.Alpha > 0 && a.Alpha <= 1) {
		return nil, solver.InvalidOption("alpha", "alpha must be a share of the outcomes, above 0 and at most 1.")
	}
	if o.MaxRows < 0 {
		return nil, solver.InvalidOption("maxRows", "maxRows must not be negative.")
	}
	s, err := openStudy(ctx, m, o.Options)
	if err != nil {
		return nil, err
	}
	if a.Findings = s.Findings; a.Strategy == nil {
		if a.Solution, err = s.solve(solver.Solve, s.Model, 0.6); err != nil {
			return nil, err
		}
		a.Strategy = a.Solution.Strategy
	}
	a.Strategy = s.Completed(a.Strategy)
	job := analysis.Job{Alpha: a.Alpha, Rows: o.MaxRows, Seed: o.Seed}
	if s.Options.TimeLimit == 0 && s.Options.WorkLimit == 0 {
		job.Effort = 2 * query.DefaultWork
	}
	var report analysis.Report
	done := false
	if prefersProcess(s.Call) || s.Enter() != nil {
		report, done, err = s.explainProcess(a, job)
	}
	if !done {
		report, err = s.explainWhole(a, job)
	}
	if err != nil {
		return nil, err
	}
	if variance := report.Risk.Variance; !(variance.Mean+variance.StandardError <= math.MaxFloat64) {
		return nil, &model.Error{Code: model.TooLarge, Message: "The variance of the total utility is beyond the largest number, 1.8e+308. Give the utilities in a larger unit."}
	}

	a.Evaluation, a.Runs = query.Evaluation{ExpectedUtility: report.Value.Mean, StandardError: report.Value.StandardError}, report.Runs
	if a.Solution != nil && o.Risk == nil && (a.Solution.ExpectedUtility != a.ExpectedUtility || a.Solution.StandardError != a.StandardError) {
		// The analysis has found the exact value of a strategy that was simulated.
		solver.Certify(a.Solution, record.Claim{Value: a.ExpectedUtility, Bound: a.Solution.UpperBound})
		a.Evaluation = a.Solution.Evaluation
	}
	if a.Solution != nil {
		a.Details = a.Solution.Details
	} else if s.Criteria != nil || !goal.IsPlain(o.Options) {
		valuing := s.Within(1)
		valuing.Method = query.Auto
		e, err := goal.Evaluate(context.WithoutCancel(ctx), s.Model, a.Strategy, valuing)
		if err != nil {
			return nil, err
		}
		a.Details = e.Details
		s.Note(e.StoppedBy)
	}
	if s.Note(query.Stop(report.Stop)); report.Risk.Precision != analysis.Exact {
		s.Note(query.Stop(s.Budget.Stopped()))
	}
	isProven := a.Solution == nil || a.Solution.Status == query.Optimal
	a.StoppedBy = s.ending(isProven && s.Stop == "" && report.Risk.Precision == analysis.Exact, true)
	a.Variance, a.ConditionalValueAtRisk = estimateOf(report.Risk.Variance), estimateOf(report.Risk.Tail)
	a.Moments = momentsOf(s.Checked, a.Marginals, func(e query.Estimate) float64 { return e.Value })
	a.RiskPrecision, a.BeliefPrecision = query.Precision(report.Risk.Precision), query.Precision(report.Beliefs)
	for _, outcome := range report.Risk.Outcomes {
		a.Distribution = append(a.Distribution, query.Outcome{Utility: outcome.Utility, Probability: estimateOf(outcome.Probability)})
	}
	return a, nil
}

// explainWhole also fills in the marginals and the action values, as explainProcess does.
func (s *study) explainWhole(a *query.Analysis, job analysis.Job) (report analysis.Report, err error) {
	if job.Problem = s.Problem; a.Solution != nil {
		job.Known = &sample.Estimate{Mean: a.Solution.ExpectedUtility, StandardError: a.Solution.StandardError}
	}
	if job.Diagram, job.Strategy, err = s.Playing(a.Strategy, s.Budget); err != nil {
		return report, err
	}
	report = analysis.Run(job, s.Budget)
	a.Marginals, a.ActionValues = s.marginals(job.Diagram, report.Marginals), map[string]query.ActionValues{}
	for _, policy := range report.Policies {
		if !s.IsMemory(policy.Decision) && s.MayDeviate(policy.Decision, job.Strategy) {
			a.ActionValues[s.Nodes[policy.Decision.ID].Name] = s.actionValues(policy)
		}
	}
	return report, nil
}

// explainProcess reports whether it is done. Otherwise the study is entered.
func (s *study) explainProcess(a *query.Analysis, job analysis.Job) (report analysis.Report, done bool, err error) {
	done, err = s.WithProcess(plan.Request{Fixed: a.Strategy, IsValued: true, Traces: true}, func(p *plan.Process) error {
		runs, err := p.Playing(a.Strategy)
		if err != nil {
			return err
		}
		t, err := analysis.NewTrace(p, solver.ProblemOf(p, runs), s.Budget)
		if err != nil {
			return err
		}
		value, err := s.ValueIn(t.Problem)
		if err != nil {
			return err
		} else if a.Solution != nil {
			value = query.Estimate{Value: a.Solution.ExpectedUtility, Error: a.Solution.StandardError}
		}
		report.Value, report.Beliefs = sample.Estimate{Mean: value.Value, StandardError: value.Error}, analysis.Exact
		a.Marginals = map[string][]query.Estimate{}
		// Where the marginals of all steps do not fit, a few tell as much as many.
		const fewSteps = 1000
		steps := t.StepsThatFit()
		if steps < p.Written.Steps {
			steps = min(steps, fewSteps)
		}
		for name, marginal := range t.Marginals(func(name string) bool {
			at, _ := p.Locate(name)
			return isReported(p, name) && int(at.Step) < steps
		}) {
			for _, probability := range marginal {
				a.Marginals[name] = append(a.Marginals[name], query.Estimate{Value: probability})
			}
		}
		if a.ActionValues, err = t.ActionValues(job.Rows); err != nil {
			return err
		}
		sampling := s.Budget.Capped(cmp.Or(job.Effort/8, budget.Unlimited))
		if report.Risk, report.Runs = t.Risk(job.Alpha, job.Seed, sampling); report.Runs > 0 {
			report.Stop = sampling.Stopped()
		}
		return nil
	})
	return report, done, err
}

func estimateOf(e sample.Estimate) query.Estimate {
	return query.Estimate{Value: e.Mean, Error: e.StandardError}
}

func (s *study) marginals(d *diagram.Diagram, found [][]sample.Estimate) map[string][]query.Estimate {
	marginals := make(map[string][]query.Estimate, len(s.Nodes))
	for i, n := range s.Nodes {
		if n.Type == model.Utility || n.IsAuxiliary() {
			continue
		}
		marginal := make([]query.Estimate, len(n.States))
		if state, known := s.Known[s.Var(i)]; known {
			marginal[state].Value = 1
		} else {
			for state, p := range found[d.At(s.Var(i))] {
				marginal[state] = estimateOf(p)
			}
		}
		marginals[n.Name] = marginal
	}
	return marginals
}

func (s *study) actionValues(p analysis.Policy) query.ActionValues {
	values := query.ActionValues{Grouped: p.Chosen == nil}
	for _, v := range p.Observes {
		values.Observes = append(values.Observes, s.observed(v))
	}
	actions := make([]query.ActionValue, len(p.Actions))
	for i, a := range p.Actions {
		actions[i] = query.ActionValue{Allowed: a.Allowed, Share: a.Share, ExpectedUtility: estimateOf(a.Value), Gain: estimateOf(a.Gain)}
	}
	for own := range slices.Chunk(actions, int(p.Decision.Size)) {
		row := query.Row{Probability: estimateOf(p.Reach[len(values.Rows)]), Chosen: -1, Actions: own}
		if !values.Grouped {
			row.Chosen = int(p.Chosen[len(values.Rows)])
		}
		values.Rows = append(values.Rows, row)
	}
	return values
}

// observed names a variable of a row. A controller's node has the empty name, which no node of a model can have.
func (s *study) observed(v factor.Var) model.Variable {
	if !s.IsMemory(v) {
		return model.Variable{Name: s.Nodes[v.ID].Name, States: s.Nodes[v.ID].States}
	}
	numbers := make([]string, v.Size)
	for node := range numbers {
		numbers[node] = strconv.Itoa(node)
	}
	return model.Variable{States: numbers}
}
