package bound

import (
	"math"

	"limid/core/internal/budget"
	"limid/core/internal/factor"
	"limid/core/internal/kernel"
	"limid/core/internal/lbfgs"
)

// A descent lowers a bound by L-BFGS on its inputs, with its maxima softened.
// Every point that it visits is a valid bound.
type descent struct {
	tape   *factor.Tape
	budget *budget.Budget
	// unit is the scale of the bound and of the inputs, which all numbers here are divided by.
	unit float64

	point, gradient, trial, to []float64
	value                      float64
	memory                     lbfgs.Memory
}

// newDescent starts where the inputs are. It returns nil if they make no difference, the budget stops or memory is short.
func newDescent(e *factor.Engine, total *factor.Expr, inputs []*factor.Expr, unit float64) *descent {
	if !total.Varies() || e.Compute(total) == nil {
		return nil
	}
	d := &descent{tape: factor.NewTape(e, total, inputs), budget: e.Budget, unit: unit}
	if d.tape == nil {
		return nil
	}
	// It remembers as many steps as cost little beside a pass.
	n := len(d.tape.Point)
	d.memory.Most = min(max(int(d.tape.Work)/(4*n), 6), 30)
	if !e.Reserve(float64(8 * n * (2*d.memory.Most + 4))) {
		return nil
	}
	d.point, d.gradient, d.trial, d.to = make([]float64, n), make([]float64, n), make([]float64, n), make([]float64, n)
	kernel.AddScaled(d.point, d.tape.Point, 1/unit)
	return d
}

func (d *descent) evaluate(point []float64) (float64, bool) {
	clear(d.tape.Point)
	kernel.AddScaled(d.tape.Point, point, d.unit)
	value, ok := d.tape.Forward(d.budget)
	return value / d.unit, ok
}

// soften changes the objective, and keeps what is known of its curvature.
func (d *descent) soften(softness float64) (ok bool) {
	d.tape.Softness = softness * d.unit
	if d.value, ok = d.evaluate(d.point); !ok || !d.tape.Backward(d.budget) {
		return false
	}
	copy(d.gradient, d.tape.Gradient)
	return true
}

// step makes one move downhill. It reports false where it found none or was stopped.
func (d *descent) step(firstLength float64) bool {
	const sufficient, mostTries = 1e-4, 12
	slope := d.aim(firstLength)
	if !(slope < 0) {
		return false
	}
	for try, length := 0, 1.0; try < mostTries; try++ {
		copy(d.trial, d.point)
		kernel.AddScaled(d.trial, d.to, length)
		value, ok := d.evaluate(d.trial)
		if !ok {
			return false
		}
		if value <= d.value+sufficient*length*slope {
			if !d.tape.Backward(d.budget) {
				return false
			}
			d.memory.Remember(d.point, d.trial, d.gradient, d.tape.Gradient, func(curvature float64, change []float64) bool {
				return curvature > 1e-10*kernel.Dot(change, change)
			})
			d.point, d.trial, d.value = d.trial, d.point, value
			copy(d.gradient, d.tape.Gradient)
			return true
		}
		// The lowest point of the parabola through what is known.
		shrink := -slope * length / (2 * (value - d.value - slope*length))
		if math.IsNaN(shrink) {
			shrink = 0
		}
		length *= min(max(shrink, 0.1), 0.5)
	}
	d.memory.Forget()
	return false
}

// aim sets the direction, and returns the slope along it.
func (d *descent) aim(firstLength float64) float64 {
	scale := firstLength
	if d.memory.Len() > 0 {
		change, curvature := d.memory.Last()
		scale = curvature / kernel.Dot(change, change)
	}
	clear(d.to)
	kernel.AddScaled(d.to, d.gradient, -1)
	d.memory.Apply(d.to, func(q []float64) {
		copy(d.trial, q)
		clear(q)
		kernel.AddScaled(q, d.trial, scale)
	})
	d.budget.Spend(int64(len(d.to) * (2*d.memory.Len() + 4)))
	return kernel.Dot(d.to, d.gradient)
}

// The softness, in units, at which a descent starts, starts again, and has done most of what it can.
const hot, warm, cold = 1.0, 0.3, 0.05

// cool descends for about the given work while the softness falls, and shows
// report the bound at each softness with the inputs there. With work to spare
// it goes on below cold, and then reports whether it has settled.
func (d *descent) cool(softness, work float64, report func(bound float64, inputs []float64)) (settled bool) {
	const phases, frozen = 9, 1e-3
	end := d.budget.Spent() + int64(work)
	// The eighth root, by square roots, which give the same bits on every host.
	ratio := math.Sqrt(math.Sqrt(math.Sqrt(cold / softness)))
	for left := phases + 1; softness > frozen && d.budget.Spent() < end; left = max(left-1, 2) {
		if !d.descend(softness, (end-d.budget.Spent())/int64(left)) {
			return false
		}
		d.tape.Softness = 0
		if value, ok := d.evaluate(d.point); ok {
			report(value*d.unit, d.tape.Point)
		}
		softness *= ratio
		if softness < cold {
			ratio = 0.4
		}
	}
	return softness <= frozen && float64(end-d.budget.Spent()) > work/4
}

// descend takes steps at one softness until they gain little or the work is spent. It gives false if it was stopped.
func (d *descent) descend(softness float64, work int64) bool {
	const stepsToCheck, little = 15, 0.01
	end := d.budget.Spent() + work
	if !d.soften(softness) {
		return false
	}
	checked := d.value
	for steps := 1; d.step(softness) && d.budget.Spent() < end; steps++ {
		if steps%stepsToCheck == 0 {
			if checked-d.value < little*softness {
				break
			}
			checked = d.value
		}
	}
	return d.budget.Stopped() == ""
}
