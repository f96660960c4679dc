package study

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"limid/core/internal/circuit"
	"limid/core/internal/kernel"
	"limid/core/internal/plan"
	"limid/core/model"
)

// A draw has a value for each uncertain parameter.
type draw struct {
	values        []float64
	logLikelihood float64
}

// A sampler draws the parameters given the evidence.
type sampler struct {
	*prospect
	random *stream
	// likelihood gives the logarithm of the evidence's at the one draw of trial.
	likelihood func(trial *draws) (float64, error)
	trial      *draws
	// informed lists the parameters that the evidence depends on.
	informed []int
	proposal
}

// A proposal is Student's t for the informed parameters on their unbounded scales. The zero value stands for the prior.
type proposal struct {
	centre []float64
	// root is the Cholesky factor of the spread.
	root [][]float64
}

// followEvidence gives two sets up to count draws each from the posterior, unless the evidence says nothing of the parameters.
// That is rejection sampling, with the highest weight that was met as the envelope.
func (q *prospect) followEvidence(sets [2]*draws, count int) error {
	if len(q.Findings.Evidence)+len(q.Findings.Likelihoods) == 0 {
		return nil
	}
	s := &sampler{prospect: q, random: newStream(kernel.Hash(3, q.Options.Seed)), trial: q.newDraws(0)}
	var err error
	if s.likelihood, err = q.likelihood(); s.likelihood == nil {
		return err
	}
	met, tried, err := s.adapt()
	// The lowest envelope accepts most. It covers all the rounds, so a proposal that has lost a mode is not chosen.
	top, best := math.Inf(1), proposal{}
	for _, s.proposal = range tried {
		envelope := math.Inf(-1)
		for _, x := range met {
			envelope = max(envelope, s.logWeight(x))
		}
		if envelope < top {
			top, best = envelope, s.proposal
		}
	}
	s.proposal = best
	var kept []draw
	var envelopes []float64
	for err == nil && len(kept) < 2*count && s.left() > afterSampling {
		var x draw
		if x, err = s.next(); s.logWeight(x) > top {
			top = s.logWeight(x)
			for i := len(kept) - 1; i >= 0; i-- {
				if envelopes[i] < top {
					kept, envelopes = slices.Delete(kept, i, i+1), slices.Delete(envelopes, i, i+1)
				}
			}
		}
		// This is the highest envelope under which the draw is accepted.
		if envelope := s.logWeight(x) + s.random.ExpFloat64(); envelope >= top {
			kept, envelopes = append(kept, x), append(envelopes, envelope)
		}
	}
	sets[0].take(kept[:len(kept)/2])
	sets[1].take(kept[len(kept)/2:][:len(kept)/2])
	return err
}

// adapt moves the proposal from the prior to the posterior by rounds of importance sampling, with
// the weights flattened until a third of the draws count. It gives all its draws and proposals.
func (s *sampler) adapt() (met []draw, tried []proposal, err error) {
	const mostRounds, leastRound, perParameter = 40, 40, 25
	for k := range s.parameters {
		const probes = 2
		for i := 0; i < probes && err == nil && s.left() > afterSampling; i++ {
			var x, y draw
			if x, err = s.next(); err != nil {
				break
			}
			y.values = slices.Clone(x.values)
			y.values[k] = s.random.variate(s.prior(k))
			if s.weigh(&y) != nil || y.logLikelihood != x.logLikelihood {
				s.informed, i = append(s.informed, k), probes
			}
		}
	}
	size := leastRound + perParameter*len(s.informed)
	for round := range mostRounds {
		logs := make([]float64, size)
		for i := range logs {
			x, failure := s.next()
			if err = cmp.Or(err, failure); err != nil || s.left() <= afterSampling {
				return met, nil, err
			}
			met, logs[i] = append(met, x), s.logWeight(x)
		}
		weights, isWhole := flattened(logs)
		if round > 0 || !isWhole {
			s.fit(met[len(met)-size:], weights)
		}
		if s.root != nil {
			tried = append(tried, s.proposal)
		}
		if isWhole {
			break
		}
	}
	if tried == nil {
		tried = []proposal{{}}
	}
	return met, tried, nil
}

// flattened gives weights that sum to 1, and says whether they needed no flattening.
func flattened(logs []float64) (weights []float64, isWhole bool) {
	weights = make([]float64, len(logs))
	top := slices.Max(logs)
	for power := 1.0; ; power *= 0.8 {
		sum, squares := 0.0, 0.0
		for i, l := range logs {
			weights[i] = kernel.Exp(power * (l - top))
			sum, squares = sum+weights[i], squares+float64(weights[i]*weights[i])
		}
		if !(3*sum*sum < squares*float64(len(logs))) {
			for i := range weights {
				weights[i] /= sum
			}
			return weights, power == 1
		}
	}
}

// fit gives the proposal the mean and the covariance of some draws. Where they have none, it stays as it is.
func (s *sampler) fit(points []draw, weights []float64) {
	centre, root := make([]float64, len(s.informed)), make([][]float64, len(s.informed))
	// The columns become orthonormal one by one, which factors their covariance.
	columns := make([][]float64, len(s.informed))
	for j, k := range s.informed {
		for i, x := range points {
			centre[j] += float64(weights[i] * unbounded(s.prior(k), x.values[k]))
		}
		for i, x := range points {
			columns[j] = append(columns[j], math.Sqrt(weights[i])*(unbounded(s.prior(k), x.values[k])-centre[j]))
		}
		for _, earlier := range columns[:j] {
			along := dot(columns[j], earlier)
			root[j] = append(root[j], along)
			for i := range earlier {
				columns[j][i] -= float64(along * earlier[i])
			}
		}
		if root[j] = append(root[j], math.Sqrt(dot(columns[j], columns[j]))); !(root[j][j] > 0) {
			return
		}
		for i := range points {
			columns[j][i] /= root[j][j]
		}
	}
	s.proposal = proposal{centre, root}
}

// freedom gives the proposal heavier tails than any posterior has, so that the weights are bounded.
func (s *sampler) freedom() float64 { return float64(5 + len(s.informed)) }

func (s *sampler) propose() (x draw) {
	for k := range s.parameters {
		x.values = append(x.values, s.random.variate(s.prior(k)))
	}
	if s.root != nil {
		var z []float64
		stretch := math.Sqrt(s.freedom() / 2 / s.random.variate(&model.Parameter{Distribution: model.Gamma, Arguments: [2]float64{s.freedom() / 2, 1}}))
		for j, k := range s.informed {
			z = append(z, stretch*s.random.NormFloat64())
			x.values[k] = bounded(s.prior(k), s.centre[j]+dot(z, s.root[j]))
		}
	}
	return x
}

// logWeight is the posterior over the proposal, up to a constant.
func (s *sampler) logWeight(x draw) float64 {
	if s.root == nil {
		return x.logLikelihood
	}
	var z []float64
	for j, k := range s.informed {
		u := unbounded(s.prior(k), x.values[k])
		if math.IsInf(u, 0) {
			return -math.MaxFloat64
		}
		z = append(z, (u-s.centre[j]-dot(z, s.root[j]))/s.root[j][j])
		x.logLikelihood += logDensity(s.prior(k), u) + math.Log(s.root[j][j])
	}
	return x.logLikelihood + float64((s.freedom()+float64(len(z)))/2*math.Log(1+dot(z, z)/s.freedom()))
}

// next proposes until a draw allows the evidence, but not for ever. Only the prior is to blame for an invalid model.
func (s *sampler) next() (x draw, err error) {
	const mostMisses = 1000
	for range mostMisses {
		x = s.propose()
		err = s.weigh(&x)
		if failure, is := errors.AsType[*model.Error](err); !is || failure.Code != model.ImpossibleEvidence && (s.root == nil || failure.Code != model.InvalidModel) {
			break
		}
	}
	return x, err
}

func (s *sampler) weigh(x *draw) (err error) {
	s.trial.take([]draw{*x})
	x.logLikelihood, err = s.likelihood(s.trial)
	return err
}

// likelihood is nil where it is the same at every draw.
func (q *prospect) likelihood() (func(*draws) (float64, error), error) {
	stage, err := q.stage()
	if plan.IsTooWide(err) {
		return func(d *draws) (float64, error) {
			m, err := d.at(0)
			if err != nil {
				return 0, err
			}
			return m.LogLikelihood(q.OwnFindings(), q.Budget)
		}, q.enterWhole()
	} else if err != nil {
		return nil, err
	}
	if x, isConstant := q.batch.Circuit.Value(stage.Flow.LogLikelihood); isConstant && math.IsInf(x, -1) {
		return nil, stage.Impossible
	} else if isConstant {
		return nil, nil
	}
	p := q.compile([]circuit.Wire{stage.Flow.LogLikelihood})
	return func(d *draws) (float64, error) {
		_, err := d.runLanes(p, 0, 1, q.Budget.Unstoppable())
		x := p.Register(stage.Flow.LogLikelihood)[0]
		if err == nil && !(x > math.Inf(-1)) {
			err = stage.Impossible
		}
		return x, err
	}, nil
}
