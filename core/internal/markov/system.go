package markov

import (
	"math/bits"
	"slices"

	"limid/core/internal/budget"
	"limid/core/internal/kernel"
)

// A system has the equations x = r + Qx of a chain that ends for certain. It solves them by elimination,
// which is exact and suits a chain with structure, or else by iteration, which suits one that mixes well.
//
// Its states are numbered in postorder, so that most of Q lies below the diagonal.
type system struct {
	// Iterates is set where elimination would fill in too much. The errors are then relative to the largest value, and not to each.
	Iterates bool
	// Failed is set once a solve was stopped, or has not converged.
	Failed bool

	order  []int32
	budget *budget.Budget
	// moves is Q without its diagonal. Both leaks and exits, which is 1 less that diagonal, are sums and so keep their digits.
	moves        kernel.Matrix
	leaks, exits []float64
	// lower and upper are the factors of I − Q, and pivots the diagonal of upper. Their entries have the other sign.
	lower, upper kernel.Matrix
	pivots       []float64
}

func newSystem(c *Chain, order []int32, classes [][]int32, iterate bool, b *budget.Budget) *system {
	n := len(order)
	s := &system{order: order, budget: b, leaks: make([]float64, n), exits: make([]float64, n)}
	s.moves = kernel.Matrix{Starts: make([]int32, 1, n+1), Columns: make([]int32, 0, len(c.Columns)), Values: make([]float64, 0, len(c.Columns))}
	places, isCut := make([]int32, n), make([]bool, n)
	for place, state := range order {
		places[state] = int32(place)
	}
	for _, class := range classes {
		isCut[class[0]] = true
	}
	for i, state := range order {
		columns, probabilities := c.Row(int(state))
		if s.leaks[i] = c.Leaks[state]; isCut[state] {
			columns, s.leaks[i] = nil, 1
		}
		s.exits[i] = s.leaks[i]
		for k, to := range columns {
			if to != state {
				s.moves.Add(places[to], probabilities[k])
				s.exits[i] += probabilities[k]
			}
		}
		s.moves.EndRow()
	}
	b.Spend(8 * int64(len(c.Columns)+2*n))
	const fillPerEntry, freeFill = 40, 20_000_000
	s.Iterates = iterate || !s.eliminate(b.Capped(fillPerEntry*int64(len(c.Columns))+freeFill))
	return s
}

// eliminate factors I − Q row by row, and reports whether that ended within a budget. Each pivot is the sum of
// what leaves its state, so nothing is ever subtracted, and rare events keep their digits (Grassmann, Taksar and Heyman 1985).
func (s *system) eliminate(b *budget.Budget) bool {
	n := len(s.order)
	s.lower, s.upper, s.pivots = kernel.Matrix{Starts: []int32{0}}, kernel.Matrix{Starts: []int32{0}}, make([]float64, n)
	row, present, leaks := make([]float64, n), make([]uint64, n/64+1), slices.Clone(s.leaks)
	for i := range n {
		first, last, work := i/64, i/64, 0
		add := func(m *kernel.Matrix, from int, weight float64) {
			columns, values := m.Row(from)
			for k, column := range columns {
				word := int(column >> 6)
				row[column] += float64(weight * values[k])
				present[word] |= 1 << (column & 63)
				first, last = min(first, word), max(last, word)
			}
			work += 10 + 4*len(columns)
		}
		add(&s.moves, i, 1)
		for word := first; word <= last; word++ {
			for ; present[word] != 0; work += 4 {
				j := 64*word + bits.TrailingZeros64(present[word])
				value := row[j]
				row[j], present[word] = 0, present[word]&(present[word]-1)
				if j < i {
					weight := value / s.pivots[j]
					s.lower.Add(int32(j), weight)
					add(&s.upper, j, weight)
					leaks[i] += float64(weight * leaks[j])
				} else if j > i {
					s.upper.Add(int32(j), value)
					s.pivots[i] += value
				}
			}
		}
		s.pivots[i] = max(s.pivots[i]+leaks[i], 1e-250)
		s.lower.EndRow()
		s.upper.EndRow()
		const entryBytes = 30
		if !b.Spend(int64(work+last-first)) || entryBytes*float64(len(s.lower.Values)+len(s.upper.Values)) > max(b.Room(), 1<<20) {
			s.lower, s.upper = kernel.Matrix{}, kernel.Matrix{}
			return false
		}
	}
	return true
}

// Totals gives each state the expected sum of some rewards, up to and including that of the state at which the chain ends.
func (s *system) Totals(rewards []float64) []float64 { return s.solve(rewards, false) }

// Visits gives the expected visits to each state until the chain ends, from some weights on the state at which it starts.
func (s *system) Visits(start []float64) []float64 { return s.solve(start, true) }

func (s *system) solve(given []float64, transposed bool) []float64 {
	x := make([]float64, len(given))
	for i, state := range s.order {
		x[i] = given[state]
	}
	// Where iteration does not converge, elimination gets all the work that it needs.
	if s.Iterates && !s.iterate(x, transposed) {
		s.Iterates = !s.eliminate(s.budget)
		s.Failed = s.Failed || s.Iterates
	}
	switch {
	case s.Iterates:
	case transposed:
		s.sweep(transpose(&s.upper), x, x, s.pivots, false)
		s.sweep(transpose(&s.lower), x, x, nil, true)
	default:
		s.sweep(&s.lower, x, x, nil, false)
		s.sweep(&s.upper, x, x, s.pivots, true)
	}
	solution := make([]float64, len(x))
	for i, state := range s.order {
		solution[state] = x[i]
	}
	return solution
}

// sweep is one pass of Gauss and Seidel over diagonal·x = given + m·x, which solves it where m is triangular. A nil diagonal is all ones.
func (s *system) sweep(m *kernel.Matrix, x, given, diagonal []float64, backward bool) {
	for k := range x {
		i := k
		if backward {
			i = len(x) - 1 - k
		}
		sum := given[i]
		columns, values := m.Row(i)
		for at, column := range columns {
			sum += float64(values[at] * x[column])
		}
		if x[i] = sum; diagonal != nil {
			x[i] /= diagonal[i]
		}
	}
	s.budget.Spend(int64(2*len(m.Values) + 8*len(x)))
}

func transpose(m *kernel.Matrix) *kernel.Matrix {
	t := &kernel.Matrix{Starts: make([]int32, m.Rows()+2), Columns: make([]int32, len(m.Columns)), Values: make([]float64, len(m.Values))}
	for _, column := range m.Columns {
		t.Starts[column+2]++
	}
	for i := range m.Rows() {
		t.Starts[i+2] += t.Starts[i+1]
	}
	for row := range m.Rows() {
		columns, values := m.Row(row)
		for k, column := range columns {
			at := t.Starts[column+1]
			t.Columns[at], t.Values[at], t.Starts[column+1] = int32(row), values[k], at+1
		}
	}
	t.Starts = t.Starts[:m.Rows()+1]
	return t
}

// iterate replaces the given side by the solution, and reports whether that converged.
func (s *system) iterate(given []float64, transposed bool) bool {
	m, x, zero := &s.moves, make([]float64, len(given)), make([]float64, len(given))
	if transposed {
		m = transpose(m)
	}
	converged := Iterate(x, 0, s.budget, func(x []float64, isHomogeneous bool) {
		if isHomogeneous {
			s.sweep(m, x, zero, s.exits, transposed)
		} else {
			s.sweep(m, x, given, s.exits, transposed)
		}
	})
	if converged {
		copy(given, x)
	}
	return converged
}
