package study

import (
	"math"
	"math/rand/v2"

	"limid/core/internal/kernel"
	"limid/core/model"
)

// A stream is SplitMix64, which in WebAssembly is several times as fast as the library's generators.
type stream uint64

func (s *stream) Uint64() (z uint64) {
	*(*uint64)(s), z = kernel.SplitMix(uint64(*s))
	return z
}

// variate draws a parameter from its distribution.
func variate(p *model.Parameter, random *rand.Rand) float64 {
	a, b := p.Arguments[0], p.Arguments[1]
	switch p.Distribution {
	case model.Beta:
		x, y := gamma(a, random), gamma(b, random)
		if x+y == 0 {
			// Shapes so small that both underflow leave only the two ends.
			return math.Floor(random.Float64() + a/(a+b))
		}
		return x / (x + y)
	case model.Gamma:
		return b * gamma(a, random)
	case model.Normal:
		return a + float64(b*random.NormFloat64())
	case model.Lognormal:
		return exp(a + float64(b*random.NormFloat64()))
	case model.Triangular:
		// A mixture of the lesser and the greater of two uniform numbers (Stein and Keblis 2009).
		x, y := random.Float64(), random.Float64()
		return a + float64((b-p.Likeliest)*min(x, y)) + float64((p.Likeliest-a)*max(x, y))
	}
	return a + float64((b-a)*random.Float64())
}

// gamma draws with a scale of 1 (Marsaglia and Tsang 2000).
func gamma(shape float64, random *rand.Rand) float64 {
	if shape < 1 {
		return gamma(shape+1, random) * math.Pow(random.Float64(), 1/shape)
	}
	d := shape - 1.0/3
	for {
		x := random.NormFloat64()
		root := 1 + x/(3*math.Sqrt(d))
		// The first test spares nearly all the logarithms.
		v, u := root*root*root, random.Float64()
		if v > 0 && (u < 1-float64(0.0331*x*x*x*x) || math.Log(u) < x*x/2+float64(d*(1-v+math.Log(v)))) {
			return d * v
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
		return 1 / (1 + exp(-u))
	case model.Uniform, model.Triangular:
		return p.Arguments[0] + (p.Arguments[1]-p.Arguments[0])/(1+exp(-u))
	case model.Normal:
		return u
	}
	return exp(u)
}

// logDensity is that on the unbounded scale, up to a constant.
func logDensity(p *model.Parameter, u float64) float64 {
	a, b := p.Arguments[0], p.Arguments[1]
	switch p.Distribution {
	case model.Gamma:
		return float64(a*u) - exp(u)/b
	case model.Normal, model.Lognormal:
		return -(u - a) / b * ((u - a) / b) / 2
	case model.Uniform:
		a, b = 1, 1
	case model.Triangular:
		// Times the uniform's density is the height of the triangle.
		rising, falling := 1/((1+exp(-u))*(p.Likeliest-a)), 1/((1+exp(u))*(b-p.Likeliest))
		return logDensity(&model.Parameter{Distribution: model.Uniform}, u) + math.Log(min(rising, falling))
	}
	return float64(a*min(u, 0)) - float64(b*max(u, 0)) - float64((a+b)*math.Log(1+exp(-math.Abs(u))))
}

// exp gives the same bits on every host, unlike math.Exp.
func exp(x float64) float64 { return math.Exp2(x * math.Log2E) }
