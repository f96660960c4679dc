package belief

import "math"

const firstWidth = 4

// A pace widens the sweeps of one aim so that each takes about twice the work of the last, but not so far that one cannot end.
type pace struct {
	// width, work and bytes are those of the last sweep, and whole says that a wider one would have been the same.
	width, work, bytes float64
	whole              bool
	// The work grows with this power of the width: 1 while plans are few, and up to 2.
	power, lastWidth float64
	// gainRate is what the last sweep gained for each unit of work.
	gainRate float64
}

// leads reports whether the sweeps for the value should go on before those for the bound. One narrow sweep
// may gain nothing by chance, so they never fall far behind while a wider one could find more.
func (p *pace) leads(other *pace) bool {
	return p.gainRate > other.gainRate || !p.whole && 2*p.work < other.work
}

// next is the width of the next sweep, with some work and memory left.
func (p *pace) next(left, room float64) int {
	const growth, mostOfLeft = 2, 0.7
	p.lastWidth = p.width
	if p.work > 0 && !p.whole {
		wanted := growth * p.work
		if (1+growth)*wanted > left {
			wanted = mostOfLeft * left
		}
		wider := min(math.Exp2(math.Log2(wanted/p.work)/p.power), mostOfLeft*room/max(p.bytes, 1))
		p.width = max(p.width*wider, firstWidth)
	}
	return int(p.width)
}

func (p *pace) note(work float64, whole bool, gain float64) {
	p.power = 2
	if p.width > 1.2*p.lastWidth {
		p.power = min(max(math.Log2(work/p.work)/math.Log2(p.width/p.lastWidth), 1), 2)
	}
	// Sweeps that find nothing to do still give way in time.
	if whole && p.whole && gain/work >= p.gainRate {
		gain = p.gainRate * work / 2
	}
	p.work, p.whole, p.gainRate = work, whole, gain/work
}
