package kernel

import "math"

// This file has loops that many packages need, and that are too cold for assembly.

// Sum adds up some values, first to last.
func Sum(values []float64) (sum float64) {
	for _, x := range values {
		sum += x
	}
	return sum
}

// Normalize rescales weights in place to a sum of 1.
func Normalize(weights []float64) []float64 {
	sum := Sum(weights)
	for i := range weights {
		weights[i] /= sum
	}
	return weights
}

// Extremes are the least and the greatest of some values, less others unless those are nil.
func Extremes(values, less []float64) (low, high float64) {
	low, high = math.Inf(1), math.Inf(-1)
	for i, value := range values {
		if less != nil {
			value -= less[i]
		}
		if value < low {
			low = value
		}
		if value > high {
			high = value
		}
	}
	return low, high
}

// Counting lists the whole numbers from 0 to n − 1.
func Counting[T int | int32](n int) []T {
	numbers := make([]T, n)
	for k := range numbers {
		numbers[k] = T(k)
	}
	return numbers
}
