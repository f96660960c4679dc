package kernel

import "math"

// Exp is the exponential, to within a few units of the last place, with the same bits on every host. Every
// rate becomes a probability through it, and it takes a fraction of the time of the library's in WebAssembly.
func Exp(x float64) float64 {
	// The first part of ln 2 has few enough bits that its multiples are exact.
	const ln2High, ln2Low = 0.693359375, math.Ln2 - 0.693359375
	if !(math.Abs(x) < 700) {
		return math.Exp2(x * math.Log2E)
	}
	// x = k ln 2 + r, and the rest is the Padé approximant of order 6.
	k := math.Floor(float64(x*math.Log2E) + 0.5)
	r := x - float64(k*ln2High) - float64(k*ln2Low)
	rr := r * r
	odd := float64(r * (1.0/2 + float64(rr*(1.0/66+float64(rr*(1.0/15840))))))
	even := 1 + float64(rr*(5.0/44+float64(rr*(1.0/792+float64(rr*(1.0/665280))))))
	return (1 + 2*odd/(even-odd)) * math.Float64frombits(uint64(int64(k)+1023)<<52)
}
