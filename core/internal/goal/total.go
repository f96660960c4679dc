package goal

import (
	"cmp"
	"math"
	"slices"

	"limid/core/internal/factor"
	"limid/internal/lean"
)

// A runningTotal is a chain of hidden nodes that adds the utilities up. The total is a table of its last link and a few of the model's nodes.
type runningTotal struct {
	*lowering
	parents []string
	totals  []float64
	// exact is false where the sums were too many, and are spread over a grid with their mean kept.
	exact bool
}

// newRunningTotal gives nil where its tables would be too large.
func (c *call) newRunningTotal() *runningTotal {
	const mostSums, gridSums, mostCells = 512, 48, 1 << 22
	t, cells := &runningTotal{lowering: c.base.clone(), totals: []float64{0}, exact: true}, 0
	for i, term := range c.terms() {
		if i > 0 {
			sums := distinct(t.totals)
			if len(sums) > gridSums && (!t.exact || len(sums) > mostSums || cells+len(t.totals)*len(sums) > mostCells) {
				t.exact, sums = false, evenly(sums[0], sums[len(sums)-1], gridSums)
			}
			if cells += len(t.totals) * len(sums); cells > 4*mostCells {
				return nil
			}
			t.parents, t.totals = t.addLink(t.parents, nil, len(sums), spread(t.totals, sums, t.exact)), sums
		}
		if len(t.totals)*len(term.Values) > mostCells {
			return nil
		}
		var totals []float64
		for _, before := range t.totals {
			for _, u := range term.Values {
				totals = append(totals, before+u)
			}
		}
		for _, v := range term.Scope {
			t.parents = append(t.parents, c.Nodes[v.ID].Name)
		}
		t.totals = totals
	}
	return t
}

// terms lists the utilities in time. Neighbours are added into one table while that stays
// small: where they share a parent, most sums of one value of each cannot occur.
func (c *call) terms() (terms []*factor.Table) {
	const smallCells, few = 1 << 12, 8
	utilities := c.base.utilities()
	for _, i := range utilities {
		u := factor.Given(c.ParentsOf(i), c.WeightedTable(i))
		last := len(terms) - 1
		if last >= 0 && terms[last].Scope.UnionCells(u.Scope) <= smallCells && (len(utilities) <= few || slices.ContainsFunc(u.Scope, terms[last].Scope.Has)) {
			terms[last] = factor.Now(factor.Add(factor.Of(terms[last]), factor.Of(u)), c.Solving.Unstoppable())
		} else {
			terms = append(terms, u)
		}
	}
	return terms
}

// distinct sorts some sums, and keeps the least of those that differ only by rounding.
func distinct(sums []float64) []float64 {
	return slices.CompactFunc(lean.Sorted(sums, cmp.Compare), func(a, b float64) bool { return math.Abs(a-b) <= 1e-14*math.Abs(a) })
}

func evenly(least, most float64, count int) (points []float64) {
	for k := range count {
		points = append(points, least+float64((most-least)*float64(k)/float64(count-1)))
	}
	return points
}

// spread is the table that takes each total to its own among some sums, or else to its two neighbours.
func spread(totals, sums []float64, exact bool) []float64 {
	table := make([]float64, len(totals)*len(sums))
	for row, total := range totals {
		above, found := slices.BinarySearch(sums, total)
		if own := table[row*len(sums):]; found {
			own[above] = 1
		} else if exact || above == len(sums) {
			own[above-1] = 1
		} else {
			own[above] = (total - sums[above-1]) / (sums[above] - sums[above-1])
			own[above-1] = 1 - own[above]
		}
	}
	return table
}
