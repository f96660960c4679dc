package study

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"limid/core/internal/kernel"
	"limid/core/internal/plan"
	"limid/core/model"
)

// chunk is how many draws of a parameter come from one random stream. So a draw is the same whoever makes it, and however many there are.
const chunk = 4 * kernel.Width

// draws are one set of values of the uncertain parameters.
type draws struct {
	*prospect
	set uint64
	// values is by parameter, and then by draw. It grows on demand, up to most.
	values [][]float64
	most   int
	// logLikelihoods is set where the draws follow the evidence, and so are all made at once.
	logLikelihoods []float64
	// opaque has, for the first draws, the cells of the tables that a batch cannot compute by itself.
	opaque [][]float64
}

func (q *prospect) newDraws(set uint64) *draws {
	return &draws{prospect: q, set: set, values: make([][]float64, len(q.parameters)), most: q.wanted}
}

// reach makes the draws from the prior that come before some number.
func (d *draws) reach(count int) {
	for len(d.values[0]) < min(count, d.most) {
		d.addChunk(len(d.values[0]) / chunk)
	}
}

// addChunk appends the draws of one.
func (d *draws) addChunk(number int) {
	const drawing = 20
	source, from, size := newStream(0), len(d.values[0]), min(chunk, d.wanted-number*chunk)
	for k, p := range d.parameters {
		source.state = kernel.Hash(kernel.Hash(kernel.Hash(d.set, d.Options.Seed), uint64(p.At)), uint64(number))
		var own [chunk]float64
		source.fill(own[:], d.prior(k))
		d.values[k] = append(slices.Grow(d.values[k], d.most-from), own[:size]...)
	}
	d.share(from)
	d.Budget.Spend(int64(drawing * size * len(d.parameters)))
}

// take makes some draws from the posterior all that there are.
func (d *draws) take(pool []draw) {
	for k := range d.values {
		d.values[k] = byDraw(len(pool), func(i int) float64 { return pool[i].values[k] })
	}
	d.most, d.logLikelihoods = len(pool), byDraw(len(pool), func(i int) float64 { return pool[i].logLikelihood })
	d.share(0)
}

// share turns the numbers of each Dirichlet list into shares of their sum, from some draw on.
func (d *draws) share(from int) {
	for k, p := range d.parameters {
		if p.Shares == nil || p.At != p.Shares[0] {
			continue
		}
		list := d.values[k:][:len(p.Shares)]
		for i := from; i < len(list[0]); i++ {
			sum := 0.0
			for _, own := range list {
				sum += own[i] + math.SmallestNonzeroFloat64
			}
			for _, own := range list {
				own[i] = (own[i] + math.SmallestNonzeroFloat64) / sum
			}
		}
	}
}

// A redrawn model is one form of the model, at the draw that was last asked for.
type redrawn struct {
	base   *plan.Model
	latest *model.Checked
	work   int64
}

func newRedrawn(m *plan.Model) (*redrawn, error) {
	latest, err := m.Checked.With(nil)
	return &redrawn{m, latest, m.RecomputeWork()}, err
}

func (r *redrawn) recompute() *model.Error {
	err := r.latest.Recompute()
	if err == nil {
		err = r.base.CheckDraw(r.latest)
	}
	failure, _ := errors.AsType[*model.Error](err)
	return failure
}

// turnTo computes a model at one draw.
func (d *draws) turnTo(r *redrawn, draw int) error {
	d.reach(draw + 1)
	for k, p := range d.parameters {
		r.latest.Values[p.At] = d.values[k][draw]
	}
	d.Budget.Spend(r.work)
	failure := r.recompute()
	if failure == nil {
		return nil
	}
	return d.blame(r, draw, failure)
}

// blame names the parameters without whose drawn values the model would be valid.
func (d *draws) blame(r *redrawn, draw int, failure *model.Error) *model.Error {
	const mostNamed, mostWork = 12, 500_000_000
	var culprits []string
	for k, tries := 0, 0; k < len(d.parameters); tries++ {
		// The numbers of a Dirichlet list are valid only together.
		together := d.parameters[k:][:max(len(d.parameters[k].Shares), 1)]
		for _, p := range together {
			r.latest.Values[p.At] = r.base.Values[p.At]
		}
		var without *model.Error
		if int64(tries)*r.work < mostWork {
			without = r.recompute()
		}
		for _, p := range together {
			if without == nil {
				r.latest.Values[p.At] = d.values[k][draw]
				culprits = append(culprits, model.Label(p.Name)+" = "+strconv.FormatFloat(d.values[k][draw], 'g', 10, 64))
			}
			k++
		}
		if without != nil {
			failure = without
		}
	}
	if len(culprits) > mostNamed {
		culprits = append(culprits[:mostNamed], "…")
	}
	advice := "their distributions"
	if len(culprits) == 1 {
		advice = "its distribution"
	}
	failure.Message = "The draw " + strings.Join(culprits, ", ") + " makes the model invalid, so narrow " + advice + ". " + failure.Message
	return failure
}

// at is the model at one draw. It is valid until another is asked for.
func (d *draws) at(draw int) (*plan.Model, error) {
	r := cmp.Or(d.process, d.whole)
	if err := d.turnTo(r, draw); err != nil {
		return nil, err
	}
	const drawing = 1000
	if d.Budget.Spend(drawing * int64(len(r.base.Nodes))); r == d.process {
		return r.base.OpeningAt(r.latest)
	}
	return r.base.At(r.latest), nil
}
