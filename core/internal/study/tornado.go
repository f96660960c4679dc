package study

import (
	"cmp"
	"context"
	"math"
	"slices"

	"limid/core/internal/analysis"
	"limid/core/internal/plan"
	"limid/core/internal/solver"
	"limid/core/model"
	"limid/core/query"
	"limid/internal/lean"
)

// Tornado solves at both ends of the range of each of many parameters, one at a time.
func Tornado(ctx context.Context, m *plan.Model, o query.TornadoOptions) (*query.Ranking, error) {
	spread := cmp.Or(o.Spread, 0.2)
	if !(spread > 0 && spread <= 1) {
		return nil, solver.InvalidOption("spread", "spread must be above 0 and at most 1.")
	}
	if o.RankBy != "" && o.RankBy != query.ByValue && o.RankBy != query.ByLead {
		return nil, solver.InvalidOption("rankBy", `rankBy cannot be %s. Use "value" or "lead".`, model.Quote(string(o.RankBy)))
	}
	s, err := newPlainStudy(ctx, m, forSeries(o.Options), "tornado")
	if err != nil {
		return nil, err
	}
	entries, err := s.ranged(o.Parameters, spread)
	if err != nil {
		return nil, err
	}
	base, err := s.solve(solver.Optimize, s.Model, 0.25)
	if err != nil {
		return nil, err
	}
	r := &query.Ranking{Evaluation: base.Evaluation, Lead: math.NaN(), Exact: base.Status == query.Optimal}
	if o.RankBy == query.ByLead {
		if r.Lead, err = s.lead(s.Model, base.Strategy, 0.1); err != nil {
			return nil, err
		}
	}
	for i := 0; i < len(entries) && s.Budget.Stopped() == ""; i++ {
		bar, proven, err := s.bar(entries[i], base, r.Lead, 0.35/float64(len(entries)-i))
		if s.cancelled(err) {
			break
		}
		if err != nil {
			return nil, err
		}
		r.Bars, r.Exact = append(r.Bars, bar), r.Exact && proven
	}
	r.Complete, r.Exact = len(r.Bars) == len(entries), r.Exact && s.Stop == ""
	r.StoppedBy = s.ending(r.Exact, r.Complete)
	lean.Sort(r.Bars, func(a, b query.Bar) int { return cmp.Compare(b.Swing, a.Swing) })
	return r, nil
}

// ranged lists the entries that some parameters match, each with its range.
func (s *study) ranged(parameters []query.Parameter, spread float64) (all []entry, err error) {
	if parameters == nil {
		for _, p := range s.Written.Parameters {
			if p.Expression == "" && (p.List == nil || p.Distribution != "") {
				parameters = append(parameters, query.Parameter{Name: p.Name})
			}
		}
	}
	if parameters == nil && !s.IsEndless() {
		if err := s.Enter(); err != nil {
			return nil, err
		}
	}
	if parameters == nil {
		for i, n := range s.Nodes {
			if n.Type != model.Decision && len(n.States) != 1 && !s.HasFormula(i) {
				parameters = append(parameters, query.Parameter{Node: n.Name})
			}
		}
	}
	for i, p := range parameters {
		found, err := s.entries(p, lean.Sprintf("parameters[%d].", i), query.MaxParameters)
		if err != nil {
			return nil, err
		}
		for _, e := range found {
			reach := float64(spread * math.Abs(e.value))
			if e.isProbability {
				reach = float64(spread * min(e.value, 1-e.value))
			}
			if e.Range = *cmp.Or(p.Range, &query.Range{From: e.value - reach, To: e.value + reach}); e.name != "" && p.Range == nil {
				e.Range = s.rangeOf(e, spread)
			}
			all = append(all, e)
		}
		if len(all) > query.MaxParameters {
			message := lean.Sprintf("A tornado varies at most %d numbers, and there are more. Name the nodes or rows to vary (parameters).", query.MaxParameters)
			return nil, &model.Error{Code: model.TooLarge, Path: "parameters", Message: message}
		}
	}
	return all, nil
}

// bar spans the lead where the model has one, and otherwise the optimum.
func (s *study) bar(e entry, base *query.Solution, lead, share float64) (bar query.Bar, proven bool, err error) {
	var ends [2]query.End
	proven = true
	for i, value := range []float64{e.From, e.To} {
		at, err := s.solutionAt(e, value, share)
		if err != nil {
			return bar, false, err
		}
		best := at.strategy
		at, own, kept, err := s.keeping(at, base.Strategy, share/3)
		ends[i], proven = query.End{Point: at.Point, Lead: lead, StrategyChanges: !kept}, proven && at.proven
		if err == nil && !math.IsNaN(lead) {
			if ends[i].Lead = own.ExpectedUtility - at.ExpectedUtility; kept {
				ends[i].Lead, err = s.lead(at.varied, best, share/3)
			}
		}
		if err != nil {
			return bar, false, err
		}
	}
	values := []float64{lead, ends[0].Lead, ends[1].Lead}
	if math.IsNaN(lead) {
		values = []float64{base.ExpectedUtility, ends[0].ExpectedUtility, ends[1].ExpectedUtility}
	}
	return query.Bar{Parameter: s.named(e), Value: e.value, Low: ends[0], High: ends[1], Swing: slices.Max(values) - slices.Min(values)}, proven, nil
}

// lead is the least that a strategy loses by another action in one row. Actions that tie do not count, and with no others it is 0.
func (s *study) lead(m *plan.Model, strategy model.Strategy, share float64) (lead float64, err error) {
	if m.IsEndless() {
		return 0, solver.InvalidOption("rankBy", `An endless model cannot rank by the lead yet. Use "value", or give "steps" a number (rankBy).`)
	}
	room := s.Budget.Room()
	if m, err = m.Whole(s.Budget); err != nil {
		return 0, err
	}
	defer s.Budget.Release(room - s.Budget.Room())
	job := analysis.Job{Alpha: 1, Seed: s.Options.Seed, Effort: min(query.DefaultWork, s.Budget.Share(share).Left())}
	if job.Problem, err = m.Given(s.OwnFindings(), s.Budget); err == nil {
		job.Diagram, job.Strategy, err = job.Problem.Playing(strategy, s.Budget)
	}
	if err != nil {
		return 0, err
	}
	report := analysis.Run(job, s.Budget)
	if report.Beliefs != analysis.Exact {
		s.Note(query.Stop(report.Stop))
	}
	for _, p := range report.Policies {
		if m.IsMemory(p.Decision) || !job.Problem.MayDeviate(p.Decision, job.Strategy) {
			continue
		}
		_, isFixed := s.Options.Fixed[s.Nodes[p.Decision.ID].Name]
		for i, a := range p.Actions {
			if !isFixed && s.exceeds(a.Value.Mean-a.Gain.Mean, a.Value.Mean) {
				loss := -a.Gain.Mean * p.Reach[i/int(p.Decision.Size)].Mean
				lead = min(cmp.Or(lead, loss), loss)
			}
		}
	}
	return lead, nil
}
