package belief

import (
	"math"

	"limid/core/internal/budget"
	"limid/core/internal/kernel"
)

// vectors holds the values of some vectors state by state, so that a belief's zeros cost nothing.
type vectors struct {
	values []float64
	// room is how many fit. It is a multiple of four, which the kernel takes at once.
	count, room int
}

func inFours(n int) int { return (n + 3) &^ 3 }

// reset leaves no vector, and room for some.
func (v *vectors) reset(room, states int) {
	if v.count, v.room = 0, inFours(room); v.room*states > len(v.values) {
		v.values = make([]float64, v.room*states)
	}
}

func (v *vectors) set(count, states int, of func(int) []float64) {
	v.reset(count, states)
	for i := range count {
		v.add(of(i))
	}
}

func (v *vectors) add(values []float64) {
	if v.count == v.room {
		old := *v
		v.values, v.room = nil, 0
		v.reset(2*old.room+4, len(values))
		for state := range values {
			copy(v.values[state*v.room:], old.values[state*old.room:][:old.count])
		}
		v.count = old.count
	}
	for state, value := range values {
		v.values[state*v.room+v.count] = value
	}
	v.count++
}

// A scanner has the scratch space for finding the best vector at one belief.
type scanner struct {
	// These have room for any stage's states. They are the rows of a kernel's block.
	zeros, starts, counting []int32
	weights, sums           []float64
	budget.Account
}

func newScanner(states int) scanner {
	rows := inFours(states)
	return scanner{zeros: make([]int32, rows), starts: make([]int32, rows), counting: kernel.Counting[int32](rows), weights: make([]float64, rows)}
}

// cleared is some zeros in a buffer. It stores the buffer only if that grows, since each store of a pointer costs the collector.
func cleared(buffer *[]float64, length int) []float64 {
	if length > len(*buffer) {
		*buffer = make([]float64, 2*length)
	}
	clear((*buffer)[:length])
	return (*buffer)[:length]
}

// scan gives the value of each vector at a belief. It looks only at the states with more than a given probability.
func (s *scanner) scan(v *vectors, belief []float64, negligible float64) []float64 {
	starts, weights, rows := s.starts, s.weights, 0
	for state, p := range belief {
		if p > negligible {
			starts[rows], weights[rows] = int32(state*v.room), p
			rows++
		}
	}
	s.Work += int64(len(belief))
	return s.sum(v, rows)
}

// sum adds up the rows that starts and weights list.
func (s *scanner) sum(v *vectors, rows int) []float64 {
	for ; rows&3 != 0 && rows > 1; rows++ {
		s.starts[rows], s.weights[rows] = s.starts[0], 0
	}
	sums := cleared(&s.sums, inFours(v.count))
	kernel.MulAdd(&kernel.Block{Rows: [3][]int32{s.zeros[:rows], s.starts[:rows], s.counting[:rows]}, Step: [3]int{1, 1, 0}, N: len(sums)}, sums, v.values, s.weights)
	s.Work += int64(50 + rows*(3+v.count/8) + v.count)
	return sums[:v.count]
}

func (s *scanner) best(v *vectors, belief []float64, negligible float64) (best int, value float64) {
	value = math.Inf(-1)
	for i, sum := range s.scan(v, belief, negligible) {
		if sum > value {
			best, value = i, sum
		}
	}
	return best, value
}
