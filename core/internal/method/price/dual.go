package price

import (
	"math"
	"slices"

	"limid/core/internal/budget"
	"limid/core/internal/kernel"
	"limid/core/internal/lbfgs"
	"limid/core/internal/record"
)

// A dual is the bound as a function of the prices: first those of the resources, and then those of the ties.
type dual struct {
	budget.Account
	programs []*program
	owners   []owner
	// These are as in the builder.
	isHidden, sharesCause bool
	scratch
	prices []float64
	// These are by price of a resource: its limit, the most that it may be, and the largest use of one action.
	limits, highest, largest []float64
	// scales is by price, and work is that of one pass over all programs.
	scales []float64
	work   int64
}

// newDual builds the programs, and solves equal ones once. It gives nil where the budget stops it. The caller releases the memory.
func (t *tying) newDual(purpose purpose, b *budget.Budget) *dual {
	const priceBytes = 8 * (2*remembered + 8)
	d := &dual{Account: budget.Account{Budget: b, Bytes: priceBytes * float64(t.prices), MostBytes: b.Room() / 2}}
	maker := builder{division: t.division, Account: &d.Account, purpose: purpose, stamp: make([]int32, len(t.Nodes)), pending: make([]int32, len(t.Nodes))}
	known, cells, states := map[uint64]*program{}, 0, 0
	for k := range t.regions {
		before := d.Bytes
		p := maker.build(&t.regions[k])
		if p == nil {
			d.Release(0)
			return nil
		}
		if hash := p.hash(); known[hash] != nil && known[hash].equals(p) {
			p, d.Bytes = known[hash], before
			p.copies++
		} else {
			known[hash], d.programs, d.work = p, append(d.programs, p), d.work+p.work()
		}
		for at, own := range maker.owners {
			own.choice = p.choices[at]
			d.owners = append(d.owners, own)
		}
		cells, states = max(cells, len(p.next)), max(states, len(p.starts))
	}
	d.isHidden, d.sharesCause = maker.isHidden, maker.sharesCause
	d.scratch, d.prices = scratch{cells: make([]float64, cells), states: make([]float64, states)}, make([]float64, t.prices)
	for _, g := range t.Groups {
		for r, limit := range g.Ceilings {
			highest, largest := math.MaxFloat64, 0.0
			if g.MostPrices != nil {
				highest = g.MostPrices[r]
			}
			for _, uses := range g.Uses {
				largest = max(largest, slices.Max(append(slices.Clip(uses[r]), 0)))
			}
			if largest == 0 {
				largest = 1
			}
			// What rounding may add to a limit counts here too.
			d.limits, d.highest, d.largest = append(d.limits, limit*(1+1e-9)), append(d.highest, highest), append(d.largest, largest)
			d.scales = append(d.scales, t.scale[t.At(g.Members[0])])
		}
	}
	d.scales = append(d.scales, t.scales...)
	return d
}

// bound is valid at any prices within their ranges. It leaves out the utilities that no decision affects.
func (d *dual) bound() float64 {
	sum := kernel.Dot(d.limits, d.prices[:len(d.limits)])
	size := sum
	for _, p := range d.programs {
		value := float64(p.copies * p.backward(&d.scratch, d.prices, 0, 0))
		sum, size = sum+value, size+math.Abs(value)
	}
	d.Work += d.work
	return sum + record.Rounding(size)/8
}

// smooth is the bound with soft maxima. It fills in the gradient, and the second moments unless those are nil.
func (d *dual) smooth(prices []float64, temperature, share float64, gradient, squares []float64) float64 {
	clear(gradient)
	clear(squares)
	copy(gradient, d.limits)
	sum := kernel.Dot(d.limits, prices[:len(d.limits)])
	for _, p := range d.programs {
		sum += float64(p.copies * p.backward(&d.scratch, prices, temperature, share))
		p.forward(&d.scratch, gradient, squares)
	}
	d.Work += 3 * d.work
	return sum
}

// remembered is the number of steps from which the descent estimates the curvature.
const remembered = 6

// descend lowers the smooth bound by L-BFGS, with each step projected onto the prices' ranges.
// It calls report now and then, and ends after some steps or once they gain little.
func (d *dual) descend(temperature float64, steps int, report func()) bool {
	const window, leastShare, sufficient = 5, 0.02, 1e-4
	n := len(d.prices)
	gradient, inverse, direction := make([]float64, n), make([]float64, n), make([]float64, n)
	trial, trialGradient := make([]float64, n), make([]float64, n)
	values := []float64{d.smooth(d.prices, temperature, 0, gradient, inverse)}
	for k, square := range inverse {
		least := 0.01
		if k < len(d.limits) {
			least = d.largest[k] * max(d.limits[k], d.largest[k]) / 10
		}
		inverse[k] = temperature * d.scales[k] / (square + least)
	}
	memory, stretch := lbfgs.Memory{Most: remembered}, 1.0
	for step := 1; step <= steps; step++ {
		hold := func() {
			for k, highest := range d.highest {
				if d.prices[k] <= 0 && gradient[k] > 0 || d.prices[k] >= highest && gradient[k] < 0 {
					direction[k] = 0
				}
			}
		}
		copy(direction, gradient)
		hold()
		memory.Apply(direction, func(q []float64) {
			for k := range q {
				q[k] *= float64(stretch * inverse[k])
			}
		})
		hold()
		before, value, length := values[len(values)-1], math.Inf(1), 1.0
		for ; length > 1e-4; length /= 4 {
			copy(trial, d.prices)
			kernel.AddScaled(trial, direction, -length)
			for k, highest := range d.highest {
				trial[k] = min(max(trial[k], 0), highest)
			}
			value = d.smooth(trial, temperature, 0, trialGradient, nil)
			if d.Work += int64(n * (4*memory.Len() + 12)); !d.Settle() {
				return false
			}
			if value < before+sufficient*min(kernel.Dot(gradient, trial)-kernel.Dot(gradient, d.prices), 0) {
				break
			}
		}
		if !(value < before) {
			if memory.Len() == 0 {
				break
			}
			memory.Forget()
			stretch = 1
			continue
		}
		// Where the bound does not curve, the next step is longer.
		stretch *= 4
		if memory.Remember(d.prices, trial, gradient, trialGradient, func(curvature float64, _ []float64) bool { return curvature >= 1e-6*(before-value) }) {
			change, curvature := memory.Last()
			weighted := 0.0
			for k, x := range change {
				weighted += float64(x * x * inverse[k])
			}
			stretch = curvature / weighted
		}
		d.prices, trial, gradient, trialGradient = trial, d.prices, trialGradient, gradient
		if values = append(values, value); step%(2*window) == 0 {
			report()
		}
		if last := len(values) - 1; last >= window && values[last-window]-value < leastShare*(values[0]-value) {
			break
		}
	}
	report()
	return d.Settle()
}
