package model

import (
	"cmp"
	"math"
	"slices"
)

// MaxPoints is the most that stand for a continuous distribution.
const MaxPoints = 64

// points are those of Gauss's quadrature, whose n weights keep a law's first 2n − 1 moments (Golub and Welsch 1969).
func (l law) points(n int) (numbers, weights []float64) {
	diagonal, squares := l.recurrence(n)
	// The points are the eigenvalues of a tridiagonal matrix. Bisection finds each, by counting those below it.
	below := func(x float64) (count int) {
		pivot := 1.0
		for k, centre := range diagonal {
			if pivot = centre - x - squares[k]/cmp.Or(pivot, 1e-300); pivot < 0 {
				count++
			}
		}
		return count
	}
	reach := max(slices.Max(diagonal), -slices.Min(diagonal)) + 2*math.Sqrt(slices.Max(squares))
	for i := range n {
		low, high := -reach, reach
		for middle := 0.0; low < middle && middle < high; middle = (low + high) / 2 {
			if below(middle) > i {
				high = middle
			} else {
				low = middle
			}
		}
		// The weight is one over the summed squares of the orthonormal polynomials there.
		before, now, sum := 0.0, 1.0, 1.0
		for k := range n - 1 {
			before, now = now, ((low-diagonal[k])*now-math.Sqrt(squares[k])*before)/math.Sqrt(squares[k+1])
			sum += now * now
		}
		if math.Abs(low) < 1e-15*reach && l.family != Lognormal {
			low = 0
		}
		numbers, weights = append(numbers, low), append(weights, 1/sum)
	}
	return numbers, weights
}

// recurrence has the coefficients of the law's orthogonal polynomials: p(k+1) = (x − diagonal[k]) p(k) − squares[k] p(k−1).
func (l law) recurrence(n int) (diagonal, squares []float64) {
	if l.family == Uniform || l.family == Triangular {
		return l.piecewiseRecurrence(n)
	}
	mean, deviation := l.moments()
	diagonal, squares = []float64{mean}, []float64{0}
	for k, a, b := 1.0, l.a, l.b; k < float64(n); k++ {
		centre, square := a, k*b*b
		switch l.family {
		case Gamma:
			centre, square = (2*k+a)*b, k*(k+a-1)*b*b
		case Lognormal:
			q := math.Exp(b * b)
			centre, square = math.Exp(a)*math.Pow(q, k-0.5)*((q+1)*math.Pow(q, k)-1), math.Exp(2*a)*math.Pow(q, 3*k-2)*math.Expm1(k*b*b)
		case Beta:
			s := 2*k + a + b - 2
			centre, square = (1+(a-b)*(a+b-2)/(s*(s+2)))/2, k*(k+a-1)*(k+b-1)*(k+a+b-2)/(s*s*(s+1)*(s-1))
		}
		if k == 1 {
			square = deviation * deviation
		}
		diagonal, squares = append(diagonal, centre), append(squares, square)
	}
	return diagonal, squares
}

// piecewiseRecurrence is Stieltjes's procedure, on the points of the beta distributions that a law is a mixture of.
func (l law) piecewiseRecurrence(n int) (diagonal, squares []float64) {
	var numbers, weights []float64
	add := func(a, b, from, to, share float64) {
		own, chances := law{family: Beta, a: a, b: b}.points(n + 1)
		for k, x := range own {
			numbers, weights = append(numbers, from+x*(to-from)), append(weights, share*chances[k])
		}
	}
	if l.family == Uniform {
		add(1, 1, l.a, l.b, 1)
	} else {
		add(2, 1, l.a, l.b, (l.b-l.a)/(l.c-l.a))
		add(1, 2, l.b, l.c, (l.c-l.b)/(l.c-l.a))
	}
	before, now, square := make([]float64, len(numbers)), slices.Repeat([]float64{1}, len(numbers)), 0.0
	for range n {
		centre, next := 0.0, 0.0
		for i, x := range numbers {
			centre += weights[i] * x * now[i] * now[i]
		}
		for i, x := range numbers {
			before[i], now[i] = now[i], (x-centre)*now[i]-math.Sqrt(square)*before[i]
			next += weights[i] * now[i] * now[i]
		}
		for i := range now {
			now[i] /= math.Sqrt(next)
		}
		diagonal, squares, square = append(diagonal, centre), append(squares, square), next
	}
	return diagonal, squares
}
