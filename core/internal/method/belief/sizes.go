package belief

import (
	"math"
	"slices"
)

// This file grows the best graph, and cuts copies of it down, so that there is a good one of every size.

// accuracy is the share within which graphs are valued while they change, and least the gain for which a node is worth its place.
func (e *Endless) accuracy() (share, least float64) {
	gap := max(e.root.upper-e.graph.value, 0)
	return 1e-3 * gap / e.scale, 1e-5 * gap
}

// grow extends the best graph by the plans. The more work it is given, the more nodes it adds the next time.
func (e *Endless) grow(work float64) bool {
	share, least := e.accuracy()
	began := e.Budget.Spent()
	if !e.findVisits(e.graph, visitShare*share) {
		return false
	}
	g := e.improved(e.extended(e.graph, int(e.more), least), 2, share)
	for g != nil && len(g.nodes) > e.mostNodes+1 {
		if smaller := e.pruneTo(g, e.mostNodes, share); smaller == nil || len(smaller.nodes) < len(g.nodes) {
			g = smaller
		} else {
			return e.Settle()
		}
	}
	if g == nil {
		return false
	}
	smaller := e.improved(e.pruned(g, len(g.nodes), least, false), 1, share)
	if smaller != nil && smaller.value >= g.value-least*float64(len(g.nodes)-len(smaller.nodes)) && smaller.value > e.graph.value {
		g = smaller
	}
	growth := math.Sqrt(work / float64(e.Budget.Spent()-began))
	if g.value <= e.graph.value {
		growth = 2
	}
	e.more = min(e.more*min(max(growth, 1), 3), float64(e.mostNodes))
	return e.offer(g)
}

// offer values a graph exactly, if it may be the best of its size.
func (e *Endless) offer(g *controller) bool {
	sizeClass := slices.IndexFunc(e.sizeClasses, func(r sizeClass) bool { return r.nodes >= len(g.nodes)-1 })
	if sizeClass < 0 || g.value <= e.sizeClasses[sizeClass].value && g.value <= e.graph.value {
		return e.Settle()
	}
	if !e.evaluate(g, 0) {
		return false
	}
	for k := sizeClass; k < len(e.sizeClasses); k++ {
		e.sizeClasses[k].value = max(e.sizeClasses[k].value, g.value)
	}
	if e.Work += e.Offer(g.value, e.export(g)); g.value > e.graph.value {
		e.graph = g
		e.addPlans(g)
	}
	return e.Settle()
}

// pruneTo cuts a graph towards some number of nodes. That may close a loop which earns nothing, so it makes a few tries.
func (e *Endless) pruneTo(g *controller, nodes int, share float64) (best *controller) {
	const tries, smallLoss = 3, 0.02
	for try := range tries {
		smaller := e.improved(e.pruned(g, nodes, math.Inf(-1), try > 0), 0, share)
		if smaller == nil {
			return nil
		} else if best == nil || smaller.value > best.value && len(smaller.nodes) < len(g.nodes) {
			best = smaller
		}
		if g.value-best.value < smallLoss*(e.root.upper-g.value) {
			break
		}
	}
	return e.improved(best, 2, share)
}

// shrink goes on cutting a copy of the best graph down, from one size class to the next, for about some work. At the bottom it begins again.
func (e *Endless) shrink(work float64) bool {
	share, _ := e.accuracy()
	for until := e.Budget.Spent() + int64(work); e.Budget.Spent() < until; {
		if e.small == nil && e.shrunk == e.graph {
			return true
		} else if e.small == nil {
			e.small, e.shrunk = e.improved(e.graph, 0, share), e.graph
			continue
		}
		sizeClass := slices.IndexFunc(e.sizeClasses, func(r sizeClass) bool { return r.nodes >= len(e.small.nodes)-1 })
		smaller := e.pruneTo(e.small, e.sizeClasses[max(sizeClass-1, 0)].nodes, share)
		if smaller == nil || !e.offer(smaller) {
			return false
		}
		if len(smaller.nodes) >= len(e.small.nodes) {
			smaller = nil
		}
		e.small = smaller
	}
	return true
}

// A sizeClass is a number of nodes, with the value of the best graph that has no more.
type sizeClass struct {
	nodes int
	value float64
}

// sizeClassesUpTo has Renard's round numbers, ten to a decade, and then the most nodes.
func sizeClassesUpTo(most int) (sizeClasses []sizeClass) {
	for decade := 1; ; decade *= 10 {
		for _, tenths := range []int{10, 12, 16, 20, 25, 32, 40, 50, 60, 80} {
			nodes := min(decade*tenths/10, most)
			if len(sizeClasses) == 0 || nodes > sizeClasses[len(sizeClasses)-1].nodes {
				sizeClasses = append(sizeClasses, sizeClass{nodes, math.Inf(-1)})
			}
			if nodes == most {
				return sizeClasses
			}
		}
	}
}
