package model

import (
	"cmp"
	"math"

	"gonum.org/v1/gonum/mathext"
)

// Distribution names a family of distributions.
type Distribution string

// The distributions, with their arguments. The last two are for nodes alone, and Dirichlet for a list parameter.
const (
	Beta       Distribution = "beta"       // α and β
	Gamma      Distribution = "gamma"      // shape and scale
	Normal     Distribution = "normal"     // mean and standard deviation
	Lognormal  Distribution = "lognormal"  // the same, of the logarithm
	Uniform    Distribution = "uniform"    // the two ends
	Triangular Distribution = "triangular" // the least, the likeliest and the most
	Dirichlet  Distribution = "dirichlet"  // a count for each number of the list
	Poisson    Distribution = "poisson"    // the mean
	Binomial   Distribution = "binomial"   // the trials and the chance of each
)

var families = []string{"dirichlet", "beta", "gamma", "normal", "lognormal", "uniform", "triangular", "poisson", "binomial"}

// arity is the number of a family's arguments.
func (d Distribution) arity() int {
	switch d {
	case Poisson:
		return 1
	case Triangular:
		return 3
	}
	return 2
}

func (d Distribution) takesMoments() bool {
	return d == Beta || d == Gamma || d == Normal || d == Lognormal
}

func (d Distribution) isDiscrete() bool { return d == Poisson || d == Binomial }

// A law is a distribution of one number, with its arguments.
type law struct {
	family  Distribution
	a, b, c float64
}

// withMoments is the law of a family that has a mean and a standard deviation.
func withMoments(family Distribution, mean, deviation float64) law {
	variance := deviation * math.Abs(deviation)
	switch family {
	case Beta:
		size := mean*(1-mean)/variance - 1
		return law{family: family, a: mean * size, b: (1 - mean) * size}
	case Gamma:
		return law{family: family, a: mean * mean / variance, b: variance / mean}
	case Lognormal:
		spread := math.Log1p(variance / (mean * mean))
		return law{family: family, a: math.Log(mean) - spread/2, b: math.Sqrt(spread)}
	}
	return law{family: family, a: mean, b: deviation}
}

// needs says what a law lacks, if anything.
func (l law) needs() string {
	switch d, a, b := l.family, l.a, l.b; {
	case !isFinite(a) || !isFinite(b) || !isFinite(l.c):
		return "finite numbers"
	case (d == Beta || d == Gamma) && min(a, b) <= 0:
		return "two numbers above 0"
	case (d == Normal || d == Lognormal) && b <= 0:
		return "a mean, and then a standard deviation above 0"
	case d == Uniform && a >= b:
		return "its lower end first"
	case d == Triangular && !(a <= b && b <= l.c && a < l.c):
		return "its least, its likeliest and its most, in that order"
	case d == Poisson && a < 0:
		return "a mean of 0 or more"
	case d == Binomial && (a < 0 || !isAlike(a, math.Round(a)) || b < 0 || b > 1):
		return "a whole number of trials, and then a chance from 0 to 1"
	}
	return ""
}

const needsMoments = "a mean that it can have, and an sd above 0 that is possible with that mean"

// moments are the mean and the standard deviation.
func (l law) moments() (mean, deviation float64) {
	a, b, c := l.a, l.b, l.c
	switch l.family {
	case Beta:
		return a / (a + b), math.Sqrt(a*b/(a+b+1)) / (a + b)
	case Gamma:
		return a * b, math.Sqrt(a) * b
	case Lognormal:
		mean = math.Exp(a + b*b/2)
		return mean, mean * math.Sqrt(math.Expm1(b*b))
	case Uniform:
		return (a + b) / 2, (b - a) / math.Sqrt(12)
	case Triangular:
		return (a + b + c) / 3, math.Sqrt(((b-a)*(b-a) + (c-a)*(c-b)) / 18)
	case Poisson:
		return a, math.Sqrt(a)
	case Binomial:
		return a * b, math.Sqrt(a * b * (1 - b))
	}
	return a, b
}

// tails are the chances below x, and from x up. Each keeps its digits where it is small.
func (l law) tails(x float64) (below, above float64) {
	a, b, c := l.a, l.b, l.c
	switch l.family {
	case Poisson:
		if k := math.Ceil(x); k > 0 && a > 0 {
			above, below = law{family: Gamma, a: k, b: 1}.tails(a)
			return below, above
		}
		below = truth(x > 0)
	case Binomial:
		if k, n := math.Ceil(x), math.Round(a); k > 0 && k <= n {
			above, below = law{family: Beta, a: k, b: n - k + 1}.tails(b)
			return below, above
		}
		below = truth(x > 0)
	case Beta:
		x = min(max(x, 0), 1)
		if x < a/(a+b) {
			below = mathext.RegIncBeta(a, b, x)
			break
		}
		above = mathext.RegIncBeta(b, a, 1-x)
		return 1 - above, above
	case Gamma:
		if x = max(x/b, 0); x < a {
			below = mathext.GammaIncReg(a, x)
			break
		}
		above = mathext.GammaIncRegComp(a, x)
		return 1 - above, above
	case Lognormal:
		return law{family: Normal, a: a, b: b}.tails(math.Log(max(x, 0)))
	case Normal:
		z := (x - a) / (b * math.Sqrt2)
		return math.Erfc(-z) / 2, math.Erfc(z) / 2
	case Uniform:
		below = min(max((x-a)/(b-a), 0), 1)
	default:
		if x = min(max(x, a), c); x > b {
			above = (c - x) * (c - x) / ((c - a) * (c - b))
			return 1 - above, above
		} else if x > a {
			below = (x - a) * (x - a) / ((c - a) * (b - a))
		}
	}
	return below, 1 - below
}

// quantile bisects within Chebyshev's bounds.
func (l law) quantile(share float64) float64 {
	mean, deviation := l.moments()
	low, high := mean-deviation/math.Sqrt(share), mean+deviation/math.Sqrt(1-share)
	if l.family == Lognormal {
		return math.Exp(law{family: Normal, a: l.a, b: l.b}.quantile(share))
	}
	for middle := (low + high) / 2; low < middle && middle < high; middle = (low + high) / 2 {
		if below, _ := l.tails(middle); below < share {
			low = middle
		} else {
			high = middle
		}
	}
	return high
}

// mostBeyond is the most of a distribution that may lie beyond a node's states.
const mostBeyond = 0.001

// spread gives each of some rising numbers the mass that is nearest to it. It also returns how much lies beyond the ends, by over half a stride.
func (l law) spread(numbers, row []float64) (beyond float64) {
	last := len(numbers) - 1
	lastBelow, lastAbove := 0.0, 1.0
	for k := range last {
		below, above := l.tails((numbers[k] + numbers[k+1]) / 2)
		if row[k] = max(below-lastBelow, 0); below > 0.5 {
			row[k] = max(lastAbove-above, 0)
		}
		if lastBelow, lastAbove = below, above; above == 0 {
			clear(row[k+1:])
			break
		}
	}
	row[last] = lastAbove
	below, _ := l.tails(numbers[0] - (numbers[min(1, last)]-numbers[0])/2)
	_, above := l.tails(math.Nextafter(numbers[last]+(numbers[last]-numbers[max(last-1, 0)])/2, math.Inf(1)))
	return below + above
}

// rangeFor widens that of some numbers, until it holds all but a tenth of what may lie beyond one.
func (l law) rangeFor(numbers []float64) string {
	mean, deviation := l.moments()
	first, last := numbers[0], numbers[len(numbers)-1]
	stride := cmp.Or((last-first)/float64(max(len(numbers)-1, 1)), 1)
	from, to := min(math.Floor((mean-first)/stride), 0), max(math.Ceil((mean-first)/stride), float64(len(numbers)-1))
	for step, tries := math.Ceil(deviation/stride/8), 0; tries < 10000; tries++ {
		below, _ := l.tails(first + from*stride)
		_, above := l.tails(first + to*stride + stride/2)
		if max(below, above) <= mostBeyond/20 {
			break
		}
		from, to = from-step*truth(below > mostBeyond/20), to+step*truth(above > mostBeyond/20)
	}
	if isAlike(stride, 1) {
		return "[" + rounded(first+from) + ", " + rounded(first+to) + "]"
	}
	return "[" + rounded(first+from*stride) + ", " + rounded(first+to*stride) + ", " + rounded(stride) + "]"
}
