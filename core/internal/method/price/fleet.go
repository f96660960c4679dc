// Package price solves diagrams of many parts that only some limits tie together.
//
// With a price on each resource at each step the parts come apart, and any prices give a bound (Hawkins 2003; Adelman
// and Mersereau 2008). Acting on the priced action values within the limits gives a strategy (Brown and Smith 2020).
// Where a part depends on its neighbours it chooses their states itself, and pays for disagreeing with them.
package price

import (
	"cmp"
	"math"
	"slices"

	"limid/core/internal/diagram"
	"limid/core/internal/factor"
	"limid/internal/lean"
)

// A Fleet is a diagram with groups of decisions that must keep some limits. In its order, all that a group sees comes before the members.
type Fleet struct {
	*diagram.Diagram
	Groups []diagram.Group
	// Allowed, if set, gives the actions that a decision may take, or nil for all.
	Allowed func(factor.Var) *factor.Table
	// Recalls, if set, reports whether a decision and its group know a variable that an earlier decision saw.
	Recalls func(decision, earlier, v factor.Var) bool
	// Played is the diagram on which a strategy that keeps the limits is valued.
	// Solve may replace it with one whose runs vary less.
	Played *diagram.Diagram
	// Restrict, if set, gives the strategies to try in place of one that the caller cannot take as it is.
	Restrict func(diagram.Strategy) []diagram.Strategy
	// WantsWorths asks Solve what the resources are worth.
	WantsWorths bool
	// IsObserved is set by Solve where the parts are independent and see all of their states, so that Tighten has nothing to add.
	IsObserved bool

	// charges has the utilities that are no utilities, but amounts to pay a price for, with the number of that price.
	charges map[*factor.Table]int32
	// These are by node. group is -1 outside any, and place is the node's in a temporal order.
	group, rank, place []int32
	// scale is the size of the utilities that come next, which under a discount shrinks from step to step.
	scale []float64
	// firstPrice has the number of each group's first, and then of all. sees has each group with all that it sees.
	firstPrice []int32
	sees       map[[2]int32]bool
}

const none = -1

func (f *Fleet) allowed(v factor.Var) *factor.Table {
	if f.Allowed == nil {
		return nil
	}
	return f.Allowed(v)
}

// observes reports whether a strategy may have the i-th node, a decision, read a variable.
func (f *Fleet) observes(i int32, v factor.Var) bool {
	if f.group[i] == none {
		return f.Nodes[i].Parents.Has(v)
	}
	return f.sees[[2]int32{f.group[i], v.ID}]
}

func (f *Fleet) lay() {
	if f.place != nil {
		return
	}
	f.group, f.rank = slices.Repeat([]int32{none}, len(f.Nodes)), make([]int32, len(f.Nodes))
	f.firstPrice, f.sees = []int32{0}, map[[2]int32]bool{}
	for k, g := range f.Groups {
		for rank, v := range g.Members {
			f.group[f.At(v)], f.rank[f.At(v)] = int32(k), int32(rank)
		}
		for _, v := range g.Sight {
			f.sees[[2]int32{int32(k), v.ID}] = true
		}
		f.firstPrice = append(f.firstPrice, f.firstPrice[k]+int32(len(g.Limits)))
	}
	times := f.times()
	order := make([]int32, len(f.Nodes))
	for i := range order {
		order[i] = int32(i)
	}
	// In a bound a decision sees all that comes before it, so it goes first among its equals.
	turn := func(i int32) int {
		if f.Nodes[i].IsDecision() {
			return 2 * times[i]
		}
		return 2*times[i] + 1
	}
	lean.Sort(order, func(a, b int32) int { return cmp.Compare(turn(a), turn(b)) })
	f.place = make([]int32, len(f.Nodes))
	for place, i := range order {
		f.place[i] = int32(place)
	}
	f.findScales(times)
}

// times has each node as late as its children let it be. One without any comes with the latest node of its utilities.
func (f *Fleet) times() []int {
	seen, first := make([]int, len(f.Groups)), make([]int, len(f.Groups))
	depths := make([]int, len(f.Nodes))
	// The members of a group are at one time, even where arcs run between them.
	lag := func(parent, child int) int {
		if f.group[child] != none && f.group[child] == f.group[parent] {
			return 0
		}
		return 1
	}
	for i := range f.Nodes {
		depths[i] = 1
		for _, v := range f.Nodes[i].Parents {
			depths[i] = max(depths[i], depths[f.At(v)]+lag(f.At(v), i))
		}
		if g := f.group[i]; g != none {
			if seen[g] == 0 {
				seen[g], first[g] = f.Latest(f.Groups[g].Sight, depths)+1, i
			}
			depths[i] = max(depths[i], seen[g])
		}
	}
	times, deadlines := slices.Clone(depths), slices.Repeat([]int{math.MaxInt}, len(f.Nodes))
	for _, u := range f.Utilities {
		for _, v := range u.Scope {
			times[f.At(v)] = max(times[f.At(v)], f.Latest(u.Scope, depths))
		}
	}
	neededAt := func(scope factor.Scope, child, time int) {
		for _, v := range scope {
			deadlines[f.At(v)] = min(deadlines[f.At(v)], time-lag(f.At(v), child))
		}
	}
	for i := range slices.Backward(f.Nodes) {
		if deadlines[i] < math.MaxInt {
			times[i] = deadlines[i]
		}
		neededAt(f.Nodes[i].Parents, i, times[i])
		if g := f.group[i]; g != none && first[g] == i {
			earliest := times[i]
			for _, v := range f.Groups[g].Members {
				earliest = min(earliest, times[f.At(v)])
			}
			neededAt(f.Groups[g].Sight, i, earliest)
		}
	}
	return times
}

// usualSpan is the range of a utility, but for cells so far below the others that they can only be penalties.
func usualSpan(values []float64) float64 {
	const samples, mostQuartiles = 64, 10
	top := slices.Max(values)
	gaps := append(make([]float64, 0, samples+2), top-slices.Min(values))
	for k := 0; k < len(values); k += 1 + len(values)/samples {
		if values[k] < top {
			gaps = append(gaps, top-values[k])
		}
	}
	lean.Sort(gaps, cmp.Compare)
	return min(gaps[len(gaps)-1], mostQuartiles*gaps[len(gaps)/4])
}

func (f *Fleet) findScales(times []int) {
	last := slices.Max(append(times, 0))
	sums, counts := make([]float64, last+2), make([]float64, last+2)
	for _, u := range f.Utilities {
		if span, time := usualSpan(u.Values), f.Latest(u.Scope, times); span > 0 {
			sums[time], counts[time] = sums[time]+span, counts[time]+1
		}
	}
	// A decision's own cost may be small beside what follows from it, so the scale falls off gently towards the past.
	const decay = 0.7
	for time := last; time >= 0; time-- {
		if counts[time] == 0 {
			sums[time] = sums[time+1]
		} else {
			sums[time] = max(sums[time]/counts[time], decay*sums[time+1])
		}
	}
	for time := range sums {
		if sums[time] == 0 {
			sums[time] = cmp.Or(sums[max(time-1, 0)], 1)
		}
	}
	f.scale = make([]float64, len(f.Nodes))
	for i := range f.Nodes {
		f.scale[i] = max(sums[times[i]], sums[0]*1e-100)
	}
}
