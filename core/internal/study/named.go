package study

import (
	"math"
	"slices"
	"strconv"

	"limid/core/internal/solver"
	"limid/core/model"
	"limid/core/query"
)

// namedEntries is one parameter, or each number of a list where more than one may be varied.
func (s *study) namedEntries(p query.Parameter, path string, most int) (entries []entry, err error) {
	for list := p.Name; most > 1 && len(entries) <= most; {
		p.Name = model.ElementName(list, len(entries))
		e, err := s.parameter(p, path)
		if p.Name = list; err != nil {
			break
		}
		entries = append(entries, e)
	}
	if entries != nil {
		return entries, nil
	}
	e, err := s.parameter(p, path)
	return []entry{e}, err
}

// parameter finds one of the model's named parameters.
func (s *study) parameter(p query.Parameter, path string) (entry, error) {
	k, known := s.Parameter(p.Name)
	switch r := p.Range; {
	case p.Node != "" || p.State != "" || len(p.Given) > 0:
		return entry{}, solver.InvalidOption(path+"parameter", "Vary either a parameter or an entry of a node, not both (%sparameter).", path)
	case !known:
		return entry{}, solver.InvalidOption(path+"parameter", "There is no parameter %s (%sparameter).%s", model.Quote(p.Name), path, s.OfferParameter(p.Name))
	case r != nil && !(r.From < r.To && r.To-r.From < math.Inf(1)):
		return entry{}, solver.InvalidOption(path+"from", "%s needs a finite range, with from below to (%sfrom).", model.Label(p.Name), path)
	}
	if s.DiffersByStep(k) {
		return entry{}, solver.InvalidOption(path+"parameter", "%s differs from step to step, so it has no one value to vary. Vary a parameter that it is derived from (%sparameter).", model.Label(p.Name), path)
	}
	inProbabilities, isLinear := s.Dependence(k)
	return entry{name: p.Name, value: s.Values[k], isProbability: inProbabilities, isCurved: !isLinear}, nil
}

// rangeOf is the middle 95% of a named parameter's distribution, or else a share of its size either way. The model stays valid within it.
func (s *study) rangeOf(e entry, spread float64) query.Range {
	priors := s.Priors(s.Options.Values)
	k := slices.IndexFunc(priors, func(p model.Prior) bool { return p.Name == e.name })
	if k < 0 {
		reach := spread * s.leeway(e, math.Abs(e.value), -1, 1)
		return query.Range{From: e.value - reach, To: e.value + reach}
	}
	var ends [2]float64
	ends[0], ends[1] = priors[k].Marginal.Quantile(0.025), priors[k].Marginal.Quantile(0.975)
	for i, end := range ends {
		if distance, sign := math.Abs(end-e.value), math.Copysign(1, end-e.value); !s.fits(e, end) {
			ends[i] = e.value + float64(sign*s.leeway(e, distance, sign))
		}
	}
	return query.Range{From: ends[0], To: ends[1]}
}

func (s *study) fits(e entry, value float64) bool {
	s.Budget.Spend(s.RecomputeWork())
	_, err := s.Checked.With(map[string]float64{e.name: value})
	return err == nil
}

// leeway is how far a named parameter can move in each of some directions with the model still valid, up to high.
func (s *study) leeway(e entry, high float64, signs ...float64) (low float64) {
	fits := func(distance float64) bool {
		return !slices.ContainsFunc(signs, func(sign float64) bool { return !s.fits(e, e.value+float64(sign*distance)) })
	}
	// Most parameters are bounded by nothing, or as a probability is.
	for _, usual := range []float64{high, 1 - e.value, e.value} {
		if usual > 0 && usual <= high && fits(usual) && (usual == high || !fits(usual*(1+1e-6))) {
			return usual
		}
	}
	const halvings, digits = 24, 4
	for i := 0; i < halvings && s.Budget.Stopped() == ""; i++ {
		if middle := (low + high) / 2; fits(middle) {
			low = middle
		} else {
			high = middle
		}
	}
	if short, _ := strconv.ParseFloat(strconv.FormatFloat(low, 'g', digits, 64), 64); fits(short) {
		return short
	}
	return low
}

// root finds where two strategies are worth the same, for a parameter in which their values are curved.
// It is regula falsi, with the weight of an end that stays halved (the Illinois method).
func (w *sweep) root(from, to optimum, lead, lag float64) (float64, error) {
	const mostSteps, precision = 40, 1e-12
	a, b, scale := from.Value, to.Value, lead-lag
	for i := 0; i < mostSteps && math.Abs(lag) > precision*scale && (i == 0 || w.Budget.Stopped() == ""); i++ {
		x := a + float64(lead/(lead-lag)*(b-a))
		between, err := w.leadAt(x, from, to)
		if err != nil {
			return 0, err
		}
		if (between > 0) == (lag > 0) {
			lead /= 2
		} else {
			a, lead = b, lag
		}
		b, lag = x, between
	}
	return b, nil
}
