// Package game solves zero-sum matrix games.
package game

import (
	"math"
	"slices"

	"limid/core/internal/budget"
	"limid/core/internal/kernel"
)

// Solve finds the best mixed strategies of a zero-sum game by the simplex
// method: that of the row player, who maximises, and that of the column player.
// It overwrites the payoffs.
func Solve(payoffs [][]float64, b *budget.Budget) (rows, columns []float64) {
	const tiny = 1e-14
	m, n, size := len(payoffs), len(payoffs[0]), 0.0
	for _, row := range payoffs {
		size = max(size, slices.Max(row), -slices.Min(row))
	}
	// With payoffs made positive, the columns' weights are the y that maximise Σy where each row's payoff·y ≤ 1.
	for i, row := range payoffs {
		for k := range row {
			row[k] = row[k]/size + 2
		}
		payoffs[i] = append(row, 1)
	}
	tableau := append(payoffs, append(slices.Repeat([]float64{-1}, n), 0))
	labels := kernel.Counting[int](m + n) // what is basic in each row, and then what each column stands for
	for range 20 * (m + 2) {
		k := slices.Index(tableau[m], slices.Min(tableau[m][:n]))
		pivot := -1
		for i, row := range tableau[:m] {
			if row[k] > tiny && (pivot < 0 || row[n]*tableau[pivot][k] < tableau[pivot][n]*row[k]) {
				pivot = i
			}
		}
		if tableau[m][k] > -tiny || pivot < 0 || !b.Spend(int64((m+8)*(n+60))) {
			break
		}
		exchange(tableau, pivot, k)
		labels[pivot], labels[m+k] = labels[m+k], labels[pivot]
	}
	rows, columns = make([]float64, m), make([]float64, n)
	for place, label := range labels {
		if place < m && label >= m {
			columns[label-m] = tableau[place][n]
		} else if place >= m && label < m {
			rows[label] = tableau[m][place-m]
		}
	}
	return normalized(rows), normalized(columns)
}

func exchange(tableau [][]float64, pivot, column int) {
	pivotRow := tableau[pivot]
	scale := 1 / pivotRow[column]
	pivotRow[column] = 1
	for k := range pivotRow {
		pivotRow[k] *= scale
	}
	for i, row := range tableau {
		if multiple := row[column]; i != pivot {
			row[column] = 0
			kernel.AddScaled(row, pivotRow, -multiple)
		}
	}
}

// normalized returns all zeros where no weight is positive.
func normalized(weights []float64) []float64 {
	sum := 0.0
	for i, weight := range weights {
		if !(weight > 0) || math.IsInf(weight, 1) {
			weights[i] = 0
		}
		sum += weights[i]
	}
	for i := range weights {
		if sum > 0 {
			weights[i] /= sum
		}
	}
	return weights
}
