package study

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"limid/core/internal/kernel"
)

// pieces predicts each y from the others, by lines over x. The draws are put in bins of about equal counts, and a stretch
// of bins is halved where that explains more than noise would. So the pieces are short only where the curve bends.
type pieces struct {
	// bins has that of each draw, and offsets its x from the mean of that bin, in units of the range.
	bins    []uint8
	offsets []float64
	// stretches is a binary tree: the halves of k are 2k and 2k + 1, and the second half of the list has the bins.
	stretches []stretch
}

// A stretch has the means of its draws, and their summed products about those.
type stretch struct {
	count, x, y, xx, xy, yy float64
	// miss is the summed squares of the errors of its best pieces, which are those of its halves if it isHalved.
	miss     float64
	isHalved bool
}

const mostBins, leastPiece = 256, 4

func newPieces(count int) *pieces {
	bins := min(1<<(bits.Len(uint(count/leastPiece))-1), mostBins)
	return &pieces{make([]uint8, count), make([]float64, count), make([]stretch, 2*bins)}
}

func (p *pieces) leaves() []stretch { return p.stretches[len(p.stretches)/2:] }

// over takes the x of each draw.
func (p *pieces) over(x []float64) {
	leaves := p.leaves()
	clear(leaves)
	// The draws come in no order, so the first few stand for all.
	some := slices.Clone(x[:min(len(x), leastPiece*len(leaves))])
	slices.Sort(some)
	low, high := kernel.Extremes(x, nil)
	scale, bins, offsets := 1/max(high-low, 1e-300), p.bins[:len(x)], p.offsets[:len(x)]
	var ends [mostBins]float64
	for k := range leaves[1:] {
		ends[k] = (some[(k+1)*len(some)/len(leaves)] - low) * scale
	}
	ends[len(leaves)-1] = math.Inf(1)
	// An even grid has the first bin of each of its cells, so that most draws need no search.
	const cells = 1 << 12
	var grid [2 * cells]uint8
	for cell, bin := 0, uint8(0); cell <= cells; cell++ {
		for ends[bin] <= float64(cell)/cells {
			bin++
		}
		grid[cell] = bin
	}
	for i, own := range x {
		own = (own - low) * scale
		bin := grid[int(own*cells)&(len(grid)-1)]
		for own >= ends[bin] {
			bin++
		}
		leaf := &leaves[bin]
		bins[i], offsets[i], leaf.count, leaf.x = bin, own, leaf.count+1, leaf.x+own
	}
	for k := range leaves {
		leaves[k].x /= max(leaves[k].count, 1)
	}
	for i, bin := range bins {
		offsets[i] -= leaves[bin].x
		leaves[bin].xx += float64(offsets[i] * offsets[i])
	}
}

// fit writes the predictions into fitted, and returns that.
func (p *pieces) fit(y, fitted []float64) []float64 {
	const penalty = 12
	low, high := kernel.Extremes(y, nil)
	unit, bins, offsets := max(high-low, 1e-300), p.bins[:len(y)], p.offsets[:len(y)]
	var sums [mostBins]struct{ y, xy, yy float64 }
	first, scale := y[0], 1/unit
	for i, own := range y {
		s, own := &sums[bins[i]], (own-first)*scale
		s.y, s.xy, s.yy = s.y+own, s.xy+float64(offsets[i]*own), s.yy+float64(own*own)
	}
	for k := len(p.stretches) - 1; k > 0; k-- {
		s, halves := &p.stretches[k], math.Inf(1)
		if bin := k - len(p.stretches)/2; bin >= 0 {
			s.y = sums[bin].y / max(s.count, 1)
			s.xy, s.yy = sums[bin].xy, sums[bin].yy-float64(s.y*sums[bin].y)
		} else {
			*s = joined(&p.stretches[2*k], &p.stretches[2*k+1])
			halves = (p.stretches[2*k].miss + p.stretches[2*k+1].miss) * (1 + penalty/max(s.count, 1))
		}
		// Generalised cross-validation stands in for leaving each draw out.
		if s.miss = math.Inf(1); s.count == 0 {
			s.miss = 0
		} else if s.count >= leastPiece {
			s.miss = max(s.yy-float64(s.slope()*s.xy), 0) / ((1 - 2/s.count) * (1 - 2/s.count))
		}
		s.miss, s.isHalved = min(s.miss, halves), halves < s.miss
	}
	// Each bin gets the line of its piece, in the units of y: the value at its own mean, and what gives a draw's leverage.
	var lines [mostBins]struct{ y, slope, shift, others, spread float64 }
	for bin, leaf := range p.leaves() {
		depth := bits.Len(uint(len(p.stretches))) - 2
		for ; p.stretches[(len(p.stretches)/2+bin)>>depth].isHalved; depth-- {
		}
		s, line := &p.stretches[(len(p.stretches)/2+bin)>>depth], &lines[bin]
		line.y, line.slope, line.shift, line.others = first+float64(unit*s.y), unit*s.slope(), leaf.x-s.x, 1-1/max(s.count, 2)
		line.spread = 1 / cmp.Or(s.xx, math.Inf(1))
	}
	for i, own := range y {
		line := &lines[bins[i]]
		x := offsets[i] + line.shift
		room := line.others - float64(x*x*line.spread)
		if !(room > 1e-9) {
			room = 1e-9
		}
		fitted[i] = own - (own-line.y-float64(line.slope*x))/room
	}
	return fitted
}

func (s *stretch) slope() float64 { return s.xy / cmp.Or(s.xx, math.Inf(1)) }

// joined is the stretch of two (Chan, Golub and LeVeque 1979).
func joined(a, b *stretch) stretch {
	count := a.count + b.count
	share, dx, dy := b.count/max(count, 1), b.x-a.x, b.y-a.y
	weight := a.count * share
	return stretch{
		count: count, x: a.x + float64(share*dx), y: a.y + float64(share*dy),
		xx: a.xx + b.xx + float64(weight*dx*dx), xy: a.xy + b.xy + float64(weight*dx*dy), yy: a.yy + b.yy + float64(weight*dy*dy),
	}
}
