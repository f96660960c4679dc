package study

import (
	"math"
	"math/rand/v2"

	"limid/core/internal/kernel"
	"limid/core/model"
)

// A stream is SplitMix64, which in WebAssembly is several times as fast as the library's generators.
type stream struct {
	state uint64
	*rand.Rand
}

func newStream(seed uint64) *stream {
	s := &stream{state: seed}
	s.Rand = rand.New(s)
	return s
}

func (s *stream) Uint64() (bits uint64) {
	s.state, bits = kernel.SplitMix(s.state)
	return bits
}

func (s *stream) uniform() float64 { return float64(int64(s.Uint64()>>11)) / (1 << 53) }

// variate draws a parameter from its distribution.
func (s *stream) variate(p *model.Parameter) float64 {
	var one [1]float64
	s.fill(one[:], p)
	return one[0]
}

// fill makes up to a chunk of draws.
func (s *stream) fill(values []float64, p *model.Parameter) {
	a, b := p.Arguments[0], p.Arguments[1]
	switch p.Distribution {
	case model.Beta:
		var others [chunk]float64
		s.gammas(values, a, 1)
		s.gammas(others[:len(values)], b, 1)
		for i, x := range values {
			// Shapes so small that both underflow leave only the two ends.
			if values[i] = x / (x + others[i]); x+others[i] == 0 {
				values[i] = math.Floor(s.uniform() + a/(a+b))
			}
		}
	case model.Gamma:
		s.gammas(values, a, b)
	case model.Normal, model.Lognormal:
		isLog := p.Distribution == model.Lognormal
		for i := range values {
			if values[i] = a + float64(b*s.NormFloat64()); isLog {
				values[i] = kernel.Exp(values[i])
			}
		}
	case model.Triangular:
		// A mixture of the lesser and the greater of two uniform numbers (Stein and Keblis 2009).
		for i := range values {
			x, y := s.uniform(), s.uniform()
			values[i] = a + float64((b-p.Likeliest)*min(x, y)) + float64((p.Likeliest-a)*max(x, y))
		}
	default:
		for i := range values {
			values[i] = a + float64((b-a)*s.uniform())
		}
	}
}

// gammas is the method of Marsaglia and Tsang (2000).
func (s *stream) gammas(values []float64, shape, scale float64) {
	if shape < 1 {
		s.gammas(values, shape+1, scale)
		for i := range values {
			values[i] *= math.Pow(s.uniform(), 1/shape)
		}
		return
	}
	d := shape - 1.0/3
	c := 1 / (3 * math.Sqrt(d))
	for i := 0; i < len(values); {
		x := s.NormFloat64()
		root := 1 + float64(c*x)
		v, u := root*root*root, s.uniform()
		// Where root is above 1/2, the first test implies the second, and spares nearly all its logarithms.
		if root > 0.5 && u < 1-float64(x*x*x*x*c*c/6) || v > 0 && math.Log(u) < x*x/2+float64(d*(1-v+math.Log(v))) {
			values[i] = d * v * scale
			i++
		}
	}
}

func pilesUp(p *model.Parameter) bool {
	return p.Distribution == model.Gamma && p.Arguments[0] < 1 || p.Distribution == model.Beta && min(p.Arguments[0], p.Arguments[1]) < 1
}

// unbounded puts a value on a scale that has no ends, where every density is log-concave. bounded takes it back.
func unbounded(p *model.Parameter, x float64) float64 {
	switch p.Distribution {
	case model.Beta:
		return math.Log(x / (1 - x))
	case model.Uniform, model.Triangular:
		return math.Log((x - p.Arguments[0]) / (p.Arguments[1] - x))
	case model.Normal:
		return x
	}
	return math.Log(x)
}

func bounded(p *model.Parameter, u float64) float64 {
	switch p.Distribution {
	case model.Beta:
		return 1 / (1 + kernel.Exp(-u))
	case model.Uniform, model.Triangular:
		return p.Arguments[0] + (p.Arguments[1]-p.Arguments[0])/(1+kernel.Exp(-u))
	case model.Normal:
		return u
	}
	return kernel.Exp(u)
}

// logDensity is that on the unbounded scale, up to a constant.
func logDensity(p *model.Parameter, u float64) float64 {
	a, b := p.Arguments[0], p.Arguments[1]
	switch p.Distribution {
	case model.Gamma:
		return float64(a*u) - kernel.Exp(u)/b
	case model.Normal, model.Lognormal:
		return -(u - a) / b * ((u - a) / b) / 2
	case model.Uniform:
		a, b = 1, 1
	case model.Triangular:
		// Times the uniform's density is the height of the triangle.
		rising, falling := 1/((1+kernel.Exp(-u))*(p.Likeliest-a)), 1/((1+kernel.Exp(u))*(b-p.Likeliest))
		return logDensity(&model.Parameter{Distribution: model.Uniform}, u) + math.Log(min(rising, falling))
	}
	return float64(a*min(u, 0)) - float64(b*max(u, 0)) - float64((a+b)*math.Log(1+kernel.Exp(-math.Abs(u))))
}
