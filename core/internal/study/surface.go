package study

import (
	"math"
	"slices"

	"limid/core/internal/budget"
	"limid/core/internal/kernel"
)

// folds is the number of parts of the draws. Each is predicted from the others.
const folds = 10

// A surface predicts a number from several parameters, by least squares on a growing list of terms: the
// parameters, their squares, their products, and hinges. It takes as many as predict best.
type surface struct {
	// terms is by term, and then by draw. ends has the lengths of the list that are tried.
	terms [][]float64
	ends  []int
	// grams has the lower triangle of the terms' products within each fold, and roots the Cholesky factor of those of the other folds.
	grams, roots [folds][][]float64
	// work is that of a fit.
	work int64
}

// newSurface gives nil if the budget stops.
func newSurface(parameters [][]float64, b *budget.Budget) *surface {
	const drawsPerTerm, mostTerms, mostCells = 10, 200, 1 << 23
	n := len(parameters[0])
	most := max(min(n/drawsPerTerm, mostTerms, int(min(mostCells, b.Room()/8))/n), 1+min(len(parameters), n/2))
	s := &surface{}
	s.addTerms(parameters, most)
	size := len(s.terms)
	s.work = int64(size * (2*n + 4*folds*size))
	for f := range folds {
		if !b.Spend(int64(size * size * (n/folds + size) / 2)) {
			return nil
		}
		for j, term := range s.terms {
			s.grams[f] = append(s.grams[f], byDraw(j+1, func(k int) float64 { return dot(fold(term, f), fold(s.terms[k], f)) }))
		}
	}
	for f := range folds {
		for j := range size {
			row := make([]float64, j+1)
			for other := range folds {
				if other != f {
					kernel.AddScaled(row, s.grams[other][j], 1)
				}
			}
			// A term that the earlier ones explain gets no weight.
			square := row[j]
			solveLower(s.roots[f], row[:j])
			if row[j] = math.Sqrt(square - dot(row[:j], row[:j])); !(row[j] > 1e-5*math.Sqrt(square)) {
				row[j] = math.Inf(1)
			}
			s.roots[f] = append(s.roots[f], row)
		}
	}
	return s
}

func (s *surface) addTerms(parameters [][]float64, most int) {
	n := len(parameters[0])
	add := func(of func(i int) float64) {
		if len(s.terms) < most {
			s.terms = append(s.terms, byDraw(n, of))
		}
	}
	add(func(int) float64 { return 1 })
	for _, values := range parameters {
		add(func(i int) float64 { return values[i] })
	}
	linear := s.terms[1:]
	for _, x := range linear {
		standardise(x)
	}
	s.ends = append(s.ends, len(s.terms))
	for _, x := range linear {
		add(func(i int) float64 { return x[i] * x[i] })
	}
	s.ends = append(s.ends, len(s.terms))
	for k, x := range linear {
		for _, y := range linear[:k] {
			add(func(i int) float64 { return x[i] * y[i] })
		}
	}
	s.ends = append(s.ends, len(s.terms))
	for _, x := range linear {
		deviation := math.Sqrt(dot(x, x) / float64(n))
		for _, knot := range []float64{-deviation, 0, deviation} {
			add(func(i int) float64 { return max(x[i]-knot, 0) })
		}
	}
	s.ends = slices.Compact(append(s.ends, len(s.terms)))
}

func fold(values []float64, f int) []float64 {
	return values[f*len(values)/folds : (f+1)*len(values)/folds]
}

// solveLower divides a vector by the first rows of a lower triangle, in place.
func solveLower(root [][]float64, x []float64) {
	for k := range x {
		x[k] = (x[k] - dot(root[k][:k], x[:k])) / root[k][k]
	}
}

// fit writes predictions into fitted, on a scale of their own, and returns that.
func (s *surface) fit(y, fitted []float64) []float64 {
	copy(fitted, y)
	standardise(fitted)
	var products [folds][]float64
	all := make([]float64, len(s.terms))
	for f := range folds {
		products[f] = byDraw(len(s.terms), func(j int) float64 { return dot(fold(s.terms[j], f), fold(fitted, f)) })
		kernel.AddScaled(all, products[f], 1)
	}
	var best [folds][]float64
	least := math.Inf(1)
	for _, end := range s.ends {
		var weights [folds][]float64
		// miss is the summed squares of the errors, less those of y.
		miss := 0.0
		for f := range folds {
			w := byDraw(end, func(j int) float64 { return all[j] - products[f][j] })
			solveLower(s.roots[f], w)
			for j := end - 1; j >= 0; j-- {
				if w[j] /= s.roots[f][j][j]; j > 0 {
					kernel.AddScaled(w[:j], s.roots[f][j], -w[j])
				}
			}
			for j, row := range s.grams[f][:end] {
				miss += float64(w[j] * (2*dot(row[:j], w[:j]) + float64(row[j]*w[j]) - 2*products[f][j]))
			}
			weights[f] = w
		}
		if miss < least {
			best, least = weights, miss
		}
	}
	clear(fitted)
	for f, weights := range best {
		for j, weight := range weights {
			kernel.AddScaled(fold(fitted, f), fold(s.terms[j], f), weight)
		}
	}
	return fitted
}
