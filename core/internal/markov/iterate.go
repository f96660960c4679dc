package markov

import (
	"math"
	"slices"

	"limid/core/internal/budget"
	"limid/core/internal/kernel"
)

// Iterate moves x to the fixed point of a linear sweep, and reports whether it came there: until a sweep changes
// nothing by more than a share of the largest value, or by more than rounding. A homogeneous sweep leaves out the constant term.
//
// It is BiCGSTAB (van der Vorst 1992) on what a sweep changes, restarted for as long as that gains.
func Iterate(x []float64, share float64, b *budget.Budget, sweep func(x []float64, isHomogeneous bool)) bool {
	const rounding, restartAfter = 2e-15, 500
	share = max(share, rounding)
	vector := func() []float64 { return make([]float64, len(x)) }
	residual, direction, first, second := vector(), vector(), vector(), vector()
	change := func(out, from []float64, isHomogeneous bool) bool {
		copy(out, from)
		sweep(out, isHomogeneous)
		kernel.AddScaled(out, from, -1)
		return b.Spend(8 * int64(len(x)))
	}
	for before := math.Inf(1); change(residual, x, false); {
		now := largest(residual)
		if now <= share*largest(x) || !(now < before/2) {
			return now <= 10*share*largest(x)
		}
		shadow := slices.Clone(residual)
		copy(direction, residual)
		before = now
		for i, rho := 0, kernel.Dot(shadow, residual); i < restartAfter && change(first, direction, true); i++ {
			alpha := -rho / kernel.Dot(shadow, first)
			if !(math.Abs(alpha) < math.MaxFloat64) {
				break
			}
			kernel.AddScaled(x, direction, alpha)
			kernel.AddScaled(residual, first, alpha)
			if largest(residual) <= share/4*largest(x) {
				break
			}
			change(second, residual, true)
			omega := -kernel.Dot(second, residual) / kernel.Dot(second, second)
			if !(math.Abs(omega) > 0) {
				break
			}
			kernel.AddScaled(x, residual, omega)
			kernel.AddScaled(residual, second, omega)
			next := kernel.Dot(shadow, residual)
			beta := next / rho * (alpha / omega)
			for k, r := range residual {
				direction[k] = r + float64(beta*(direction[k]+float64(omega*first[k])))
			}
			rho = next
		}
	}
	return false
}

// Contract is Iterate for a sweep that shrinks all differences, as under a discount, and so fails only where the budget stops.
func Contract(x []float64, share float64, b *budget.Budget, sweep func(x []float64, isHomogeneous bool)) bool {
	for sweeps := 8; !Iterate(x, share, b, sweep); sweeps *= 2 {
		if math.IsNaN(kernel.Dot(x, x)) {
			clear(x)
		}
		for k := 0; k < sweeps && b.Stopped() == ""; k++ {
			sweep(x, false)
		}
		if b.Stopped() != "" {
			return false
		}
	}
	return true
}

func largest(values []float64) (size float64) {
	for _, x := range values {
		if x = math.Abs(x); x > size || x != x {
			size = x
		}
	}
	return size
}
