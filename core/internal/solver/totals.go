package solver

import "math"

// A total is what some parts have together.
type total struct {
	value, standardError, bound float64
	// open is set unless all are proven.
	open bool
}

func totalOf(p *part) total {
	t := total{standardError: p.StandardError, bound: p.Bound, open: !p.Proven()}
	if p.Proven() {
		t.bound = p.Value
	}
	// A simulated value above the bound is off by at least that much.
	if t.standardError > 0 {
		t.standardError = max(t.standardError, p.Value-t.bound)
	}
	t.value = min(p.Value, t.bound)
	return t
}

func (t total) plus(u total) total {
	return total{t.value + u.value, math.Hypot(t.standardError, u.standardError), t.bound + u.bound, t.open || u.open}
}

// totals is a binary tree of sums, so that news from one of thousands of parts does not cost a look
// at all. The parts are its second half, and each entry i before that is the sum of 2i and 2i + 1.
type totals []total

func newTotals(parts []*part) totals {
	t := make(totals, 2*len(parts))
	for i, p := range parts {
		t[len(parts)+i] = totalOf(p)
	}
	for i := len(parts) - 1; i > 0; i-- {
		t[i] = t[2*i].plus(t[2*i+1])
	}
	return t
}

func (t totals) all() total { return t[1] }

// update takes in a change of the part with the given number, and returns the total of all.
func (t totals) update(number int, p *part) total {
	i := len(t)/2 + number
	t[i] = totalOf(p)
	for i /= 2; i > 0; i /= 2 {
		t[i] = t[2*i].plus(t[2*i+1])
	}
	return t.all()
}
