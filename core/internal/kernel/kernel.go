// Package kernel holds the innermost loops. Go does not vectorise a loop, so for
// WebAssembly each is written in SIMD assembly. Each has a plain twin, which
// other targets run and which gives the same bits.
//
// The assembly checks no bounds; the twins do, and the native tests run them.
package kernel

import "math"

// A Block walks three arrays together: the output, then the two operands. From
// each row's offsets it takes N cells, Step apart.
type Block struct {
	Rows [3][]int32
	Step [3]int
	N    int
}

// Swapped is the same walk with two arrays in each other's role.
func (k *Block) Swapped(i, j int) Block {
	s := *k
	s.Rows[i], s.Rows[j] = s.Rows[j], s.Rows[i]
	s.Step[i], s.Step[j] = s.Step[j], s.Step[i]
	return s
}

// Conversions to float64 below forbid fused multiply-adds, which WebAssembly lacks.

func mulAddPlain(k *Block, out, a, b []float64) {
	n, so, sa, sb := k.N, k.Step[0], k.Step[1], k.Step[2]
	for row, first := range k.Rows[0] {
		o, i, j := int(first), int(k.Rows[1][row]), int(k.Rows[2][row])
		if so == 0 {
			out[o] += dotPlain(a[i:], b[j:], n, sa, sb)
			continue
		}
		for range n {
			out[o] += float64(a[i] * b[j])
			o, i, j = o+so, i+sa, j+sb
		}
	}
}

func dotPlain(a, b []float64, n, sa, sb int) (sum float64) {
	done := 0
	if sa == 1 && sb == 1 {
		var s0, s1, s2, s3 float64
		for ; done+4 <= n; done += 4 {
			x, y := (*[4]float64)(a[done:]), (*[4]float64)(b[done:])
			s0, s1 = s0+float64(x[0]*y[0]), s1+float64(x[1]*y[1])
			s2, s3 = s2+float64(x[2]*y[2]), s3+float64(x[3]*y[3])
		}
		sum = (s0 + s2) + (s1 + s3)
	}
	for ; done < n; done++ {
		sum += float64(a[done*sa] * b[done*sb])
	}
	return sum
}

// Each calls visit with the three offsets of every cell, for loops too rare to need assembly.
func (k *Block) Each(visit func(out, a, b int)) {
	for row, first := range k.Rows[0] {
		o, i, j := int(first), int(k.Rows[1][row]), int(k.Rows[2][row])
		for range k.N {
			visit(o, i, j)
			o, i, j = o+k.Step[0], i+k.Step[1], j+k.Step[2]
		}
	}
}

// SmoothMax sets out to max(a, b + raise), with the corner rounded off by a parabola
// where they are within softness of each other. That is convex and never below
// the maximum, like log-sum-exp, but takes no exponential.
func SmoothMax(k *Block, out, a, b []float64, raise, softness float64) {
	curve := 0.0
	if softness > 0 {
		curve = 0.25 / softness
	}
	smoothMax(k, out, a, b, raise, softness, curve)
}

func smoothMaxPlain(k *Block, out, a, b []float64, raise, softness, curve float64) {
	for row, first := range k.Rows[0] {
		o, i, j := int(first), int(k.Rows[1][row]), int(k.Rows[2][row])
		for range k.N {
			x, y := a[i], b[j]+raise
			near := max(softness-math.Abs(x-y), 0)
			out[o] = max(x, y) + float64(near*curve*near)
			o, i, j = o+k.Step[0], i+k.Step[1], j+k.Step[2]
		}
	}
}

// SmoothMaxBack adds the gradient of SmoothMax's output, with no raise, to those of its operands.
// Softness must be positive.
func SmoothMaxBack(k *Block, gradOut, a, b, gradA, gradB []float64, softness float64) {
	smoothMaxBack(k, gradOut, a, b, gradA, gradB, 0.5/softness)
}

func smoothMaxBackPlain(k *Block, gradOut, a, b, gradA, gradB []float64, slope float64) {
	for row, first := range k.Rows[0] {
		o, i, j := int(first), int(k.Rows[1][row]), int(k.Rows[2][row])
		for range k.N {
			share := float64(gradOut[o] * min(max(float64((a[i]-b[j])*slope)+0.5, 0), 1))
			gradA[i] += share
			gradB[j] += gradOut[o] - share
			o, i, j = o+k.Step[0], i+k.Step[1], j+k.Step[2]
		}
	}
}

var origin = [3][]int32{{0}, {0}, {0}}

// Dot is the inner product of two vectors of one length.
func Dot(a, b []float64) float64 {
	var sum [1]float64
	MulAdd(&Block{Rows: origin, Step: [3]int{0, 1, 1}, N: len(a)}, sum[:], a, b[:len(a)])
	return sum[0]
}

// AddScaled adds scale times a to out.
func AddScaled(out, a []float64, scale float64) {
	MulAdd(&Block{Rows: origin, Step: [3]int{1, 1, 0}, N: len(out)}, out, a[:len(out)], []float64{scale})
}

// Hash mixes one more number into a hash. Every bit of the number reaches the high bits and the low.
func Hash(hash, x uint64) uint64 {
	hash = (hash ^ x) * mixStep
	return hash ^ hash>>29
}
