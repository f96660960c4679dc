package sample

import (
	"cmp"
	"math"
	"slices"

	"limid/core/internal/factor"
	"limid/core/internal/kernel"
	"limid/internal/lean"
)

// A hazard is a utility with cells that plain runs seldom reach, and that lie so far from
// its usual value that missing them would spoil a mean. They may be gains as well as losses.
type hazard struct {
	Lookup
	// stakes has, for each such cell, its distance from the usual value, and 0 for any other.
	stakes []float64
	// sums and squares add up the weights of the runs in each cell, and their squares.
	sums, squares []float64
}

// hazards is what a pilot of plain runs shows of a strategy.
type hazards struct {
	all []*hazard
	// typicalTotal is the median of the pilot.
	typicalTotal float64
	// unit is positive, and no smaller than any stake. ordinary is the largest stake outside the hazards.
	unit, ordinary float64
}

const (
	pilotRuns = 1024
	// A cell is seldom reached if its share of the pilot is below this.
	seldom = 0.01
	// Stakes that add up to fewer mean deviations of the total than this hide in the standard error of a few thousand runs.
	harmless = 50
	// A cell's share is known once its runs are worth this many of equal weight.
	enoughRuns = 30
)

// findHazards plays a pilot. It leaves out the cells that the marginals, by node, show to be impossible.
func (s *Simulator) findHazards(marginals [][]float64) (h hazards) {
	counts, totals := s.pilot()
	lean.Sort(totals, cmp.Compare)
	h.typicalTotal = totals[len(totals)/2]
	deviation := 0.0
	for _, total := range totals {
		deviation += math.Abs(total-h.typicalTotal) / float64(len(totals))
	}
	for i, u := range s.Terms {
		usual, stakes := u.Values[slices.Index(counts[i], slices.Max(counts[i]))], s.product(u.Scope, marginals)
		for cell, probability := range stakes {
			stake := math.Abs(u.Values[cell] - usual)
			stakes[cell] = 0
			switch {
			case probability == 0:
			case counts[i][cell] < seldom*float64(len(totals)):
				stakes[cell] = stake
			default:
				h.ordinary = max(h.ordinary, stake)
			}
		}
		h.all = append(h.all, &hazard{Lookup: u, stakes: stakes})
		s.Work += 200 + 20*int64(len(stakes))
	}
	largest := make(map[*hazard]float64, len(h.all))
	for _, candidate := range h.all {
		largest[candidate] = slices.Max(candidate.stakes)
		h.unit = max(h.unit, largest[candidate])
	}
	lean.Sort(h.all, func(a, b *hazard) int { return cmp.Compare(largest[a], largest[b]) })
	for room := harmless * deviation; len(h.all) > 0 && largest[h.all[0]] <= room; h.all = h.all[1:] {
		room, h.ordinary = room-largest[h.all[0]], max(h.ordinary, largest[h.all[0]])
	}
	for _, kept := range h.all {
		kept.sums, kept.squares = make([]float64, len(kept.stakes)), make([]float64, len(kept.stakes))
	}
	h.unit = cmp.Or(max(h.unit, h.ordinary), 1)
	return h
}

// pilot counts the runs in each cell of each utility, and lists their totals.
func (s *Simulator) pilot() (counts [][]float64, totals []float64) {
	for _, u := range s.Terms {
		counts = append(counts, make([]float64, len(u.Values)))
	}
	s.simulate(func(r Runs) bool {
		for i := range counts {
			kernel.Scatter(counts[i], s.Terms[i].Rows(r.States, s.index), r.Weights)
			s.Work += 2 * s.Terms[i].Cost(s.Length)
		}
		totals = append(totals, r.Totals...)
		s.Work += 100 * int64(s.Length)
		return len(totals) < pilotRuns
	})
	return counts, totals
}

func (h *hazards) clear() {
	for _, own := range h.all {
		clear(own.sums)
		clear(own.squares)
	}
}

func (s *Simulator) countHazards(r Runs) {
	if len(s.hazards.all) == 0 {
		return
	}
	squares := s.points[0]
	for run, weight := range r.Weights {
		squares[run] = weight * weight
	}
	for _, h := range s.hazards.all {
		cells := h.Rows(r.States, s.index)
		kernel.Scatter(h.sums, cells, r.Weights)
		kernel.Scatter(h.squares, cells, squares)
		s.Work += 3 * h.Cost(s.Length)
	}
}

// reached reports whether any run that was counted has met a hazard.
func (h *hazards) reached() bool {
	return slices.ContainsFunc(h.all, (*hazard).reached)
}

func (h *hazard) reached() bool {
	for cell, stake := range h.stakes {
		if stake > 0 && h.sums[cell] > 0 {
			return true
		}
	}
	return false
}

// unseen is what the runs that were counted cannot vouch for: how much two more could add to their
// weighted sum, in the cells that too few have reached. Those cells that are known to occur
// may share a cause, so they add up. Of the others, which mostly cannot occur, the largest counts.
func (h *hazards) unseen() float64 {
	together, alone := 0.0, h.ordinary
	for _, own := range h.all {
		reached, unreached := own.unseen()
		together, alone = together+reached, max(alone, unreached)
	}
	return 2 * max(together, alone)
}

// unseen gives the most at stake in a cell that some runs have reached, and in one that none has.
func (h *hazard) unseen() (reached, unreached float64) {
	// A run in a cell weighs no more than is usual for a run with any one of the cell's states.
	weights := slices.Repeat([]float64{1}, len(h.stakes))
	for _, v := range h.Scope {
		states := h.Scope.Project(factor.Scope{v})
		sums, squares := make([]float64, v.Size), make([]float64, v.Size)
		for cell, state := range states {
			sums[state], squares[state] = sums[state]+h.sums[cell], squares[state]+h.squares[cell]
		}
		for cell, state := range states {
			if wellKnown(sums[state], squares[state]) {
				weights[cell] = min(weights[cell], squares[state]/sums[state])
			}
		}
	}
	for cell, stake := range h.stakes {
		if h.sums[cell] == 0 {
			unreached = max(unreached, stake*weights[cell])
		} else if !wellKnown(h.sums[cell], h.squares[cell]) {
			reached = max(reached, stake*weights[cell])
		}
	}
	return reached, unreached
}

// wellKnown compares the effective size of a weighted sample (Kish 1965) with enoughRuns.
func wellKnown(sum, squares float64) bool { return squares > 0 && sum*sum >= enoughRuns*squares }
