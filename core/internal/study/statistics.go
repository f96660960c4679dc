package study

import (
	"cmp"
	"math"
	"slices"

	"limid/core/internal/kernel"
	"limid/core/query"
)

func byDraw[T any](count int, of func(draw int) T) []T {
	all := make([]T, count)
	for i := range all {
		all[i] = of(i)
	}
	return all
}

// standardise measures some numbers from their mean, in units of their range. In those no square overflows.
func standardise(values []float64) {
	mean, unit, _ := spreadOf(values)
	for i, x := range values {
		values[i] = (x - mean) / cmp.Or(unit, 1)
	}
}

// spreadOf gives the mean and the range of some numbers, and in units of that their summed squares about the mean.
func spreadOf(values []float64) (mean, unit, squares float64) {
	low, high := kernel.Extremes(values, nil)
	if low == high {
		return low, 0, 0
	}
	// Measured from one of them, the numbers keep the digits in which they differ.
	first, scale, sum := values[0], 1/max(high-low, 1e-300), 0.0
	for _, x := range values {
		deviation := float64((x - first) * scale)
		sum, squares = sum+deviation, squares+float64(deviation*deviation)
	}
	n := float64(len(values))
	return first + sum/n/scale, 1 / scale, max(squares-sum*sum/n, 0)
}

// meanOf has the given error where the values are all alike but for rounding, since they then say nothing of what a further draw could be.
func meanOf(values []float64, ifAlike float64) query.Estimate {
	mean, unit, squares := spreadOf(values)
	if unit <= 1e-15*math.Abs(mean) {
		unit = 0
	}
	n := float64(len(values))
	return query.Estimate{Value: mean, Error: cmp.Or(unit*math.Sqrt(squares/(n*(n-1))), ifAlike)}
}

func dot(a, b []float64) float64 {
	if len(a) == 0 {
		return 0
	}
	return kernel.Dot(a, b)
}

// intervalOf interpolates between the two nearest values, as spreadsheets do.
func intervalOf(values []float64) (interval query.Interval) {
	values = slices.Clone(values)
	for side, share := range [2]float64{0.025, 0.975} {
		rank, fraction := math.Modf(share * float64(len(values)-1))
		split(values, int(rank))
		next, _ := kernel.Extremes(values[int(rank)+1:], nil)
		interval[side] = values[int(rank)] + float64(fraction*(next-values[int(rank)]))
	}
	return interval
}

// split puts at some rank the value that sorting would, with none above it before and none below it after (Hoare 1961).
func split(values []float64, rank int) {
	for low, high := 0, len(values)-1; low < high; {
		pivot, i, j := values[rank], low, high
		for i <= j {
			for values[i] < pivot {
				i++
			}
			for values[j] > pivot {
				j--
			}
			if i <= j {
				values[i], values[j] = values[j], values[i]
				i, j = i+1, j-1
			}
		}
		if j < rank {
			low = i
		}
		if rank < i {
			high = j
		}
	}
}
