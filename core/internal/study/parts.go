package study

import (
	"errors"
	"math"
	"slices"

	"limid/core/internal/solver"
	"limid/core/query"
)

// Several threads can each take a slice of the draws. One more call then joins their parts. A slice
// that could not take a share gives an empty part, and that call then does all the work.

func isShared(parts []query.Part) bool {
	return slices.ContainsFunc(parts, func(p query.Part) bool { return len(p.Numbers) > 0 })
}

func foreignParts() error {
	return solver.InvalidOption("parts", "The parts are not those of this call.")
}

// The numbers of a search's part begin with these, and go on with those of each solve.
const (
	countOfPart = iota
	gapOfPart
	exactOfPart
	cutOfPart
	solvesOfPart
	numbersOfSolve = 4
)

// part has the columns of listed strategies, or else the solves and the contenders of a search.
func (v *survey) part() *query.Part {
	p := &query.Part{}
	if v.solves == nil {
		for _, c := range v.contenders {
			for _, column := range c.columns() {
				p.Numbers = append(p.Numbers, *column...)
			}
		}
		return p
	}
	flags := map[bool]float64{true: 1}
	p.Numbers = []float64{countOfPart: float64(v.count), gapOfPart: v.gap, exactOfPart: flags[v.exact], cutOfPart: flags[v.isCut]}
	for _, s := range v.solves {
		p.Numbers = append(p.Numbers, float64(s.draw), s.found, s.bound, s.surprise)
	}
	for _, c := range v.contenders {
		p.Strategies = append(p.Strategies, c.strategy)
	}
	return p
}

// joinValues takes the chunks in turn from the parts, but for any that a limit has cut short.
func (v *survey) joinValues(all *valuation, parts []query.Part) error {
	for number := 0; number*chunk < v.most; number++ {
		numbers, from, size := parts[number%len(parts)].Numbers, number/len(parts)*chunk, min(chunk, v.most-number*chunk)
		length := len(numbers) / len(all.columns)
		if length*len(all.columns) != len(numbers) {
			return foreignParts()
		} else if from+size > length {
			continue
		}
		for k, column := range all.columns {
			*column = append(slices.Grow(*column, v.most-v.count), numbers[k*length+from:][:size]...)
		}
		v.count += size
		v.addChunk(number)
	}
	return nil
}

// joinSolves values the parts' contenders at all the draws, each part's first before any part's second.
func (h *strategySearch) joinSolves(parts []query.Part) error {
	// Only the first slice has looked for the best on average.
	if len(parts[0].Strategies) == 0 {
		h.gap = math.Inf(1)
	}
	found := slices.DeleteFunc(slices.Clone(parts), func(p query.Part) bool { return len(p.Strategies) == 0 || len(p.Numbers) < solvesOfPart })
	if parts, h.isCut = found, len(found) < len(parts); len(parts) == 0 {
		return nil
	}
	most := h.most
	for _, p := range parts {
		if (len(p.Numbers)-solvesOfPart)%numbersOfSolve != 0 {
			return foreignParts()
		}
		most = min(most, int(p.Numbers[countOfPart]))
		h.gap, h.exact, h.isCut = max(h.gap, p.Numbers[gapOfPart]), h.exact && p.Numbers[exactOfPart] == 1, h.isCut || p.Numbers[cutOfPart] == 1
		for own := range slices.Chunk(p.Numbers[solvesOfPart:], numbersOfSolve) {
			h.solves = append(h.solves, drawSolve{int(own[0]), own[1], own[2], own[3]})
		}
	}
	err := h.prepareValues(parts[0].Strategies[0], capacity{}, most)
	if err != nil || h.count < query.LeastDraws {
		return err
	}
	h.solves = slices.DeleteFunc(h.solves, func(s drawSolve) bool { return s.draw < 0 || s.draw >= h.count })
	for k := 0; k < 2*mostContenders*len(parts) && len(h.contenders) < 2*mostContenders; k++ {
		strategies, b := parts[k%len(parts)].Strategies, h.Budget
		if k/len(parts) >= len(strategies) {
			continue
		} else if k == 0 {
			b = b.Unstoppable()
		} else if h.left() <= afterChoosing {
			h.isCut = true
			break
		}
		c, err := h.value(strategies[k/len(parts)], b)
		if err != nil && (k == 0 || !errors.Is(err, errTooWide) && !h.cancelled(err)) {
			return err
		} else if c != nil && !slices.ContainsFunc(h.contenders, func(other *contender) bool { return slices.Equal(c.total, other.total) }) {
			h.contenders = append(h.contenders, c)
		}
	}
	return nil
}
