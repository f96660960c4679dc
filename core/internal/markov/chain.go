// Package markov values a Markov chain with rewards, and finds where it spends its time.
package markov

import (
	"limid/core/internal/budget"
	"limid/core/internal/kernel"
	"math"
	"slices"
)

// A Chain has a row of probabilities for each state. A row sums to 1 less its Leak.
type Chain struct {
	kernel.Matrix
	// Leaks has the probability that the chain ends at each state, which is what a discount amounts to.
	Leaks []float64
}

// Classes lists the closed classes: the sets of states that the chain never leaves, and within which each leads to every other.
// It also lists all states with each after those that it leads to, as far as cycles allow. It is Tarjan's algorithm.
func (c *Chain) Classes() (classes [][]int32, postorder []int32) {
	const done = math.MaxInt32
	n := c.Rows()
	// found numbers the states from 1 as they are met, and low has the least such number that each is known to lead back to.
	found, low, leaves, next := make([]int32, n), make([]int32, n), make([]bool, n), slices.Clone(c.Starts[:n])
	var path, open []int32
	count := int32(0)
	enter := func(state int32) {
		count++
		found[state], low[state], leaves[state] = count, count, c.Leaks[state] > 0
		path, open = append(path, state), append(open, state)
	}
	for root := range int32(n) {
		if found[root] == 0 {
			enter(root)
		}
		for len(path) > 0 {
			state := path[len(path)-1]
			if next[state] < c.Starts[state+1] {
				if to := c.Columns[next[state]]; found[to] == 0 {
					enter(to)
				} else {
					low[state], leaves[state] = min(low[state], low[to]), leaves[state] || low[to] == done
					next[state]++
				}
				continue
			}
			path, postorder = path[:len(path)-1], append(postorder, state)
			if low[state] < found[state] {
				continue
			}
			first := len(open) - 1
			for open[first] != state {
				first--
			}
			if !slices.ContainsFunc(open[first:], func(member int32) bool { return leaves[member] }) {
				classes = append(classes, slices.Clone(open[first:]))
			}
			for _, member := range open[first:] {
				low[member] = done
			}
			open = open[:first]
		}
	}
	return classes, postorder
}

// An Analysis is a chain with one reference state in each closed class, at which it is cut, so that it ends for certain.
type Analysis struct {
	*Chain
	*system
	Classes [][]int32
	// Cycle has the expected visits to each state of a closed class, between two visits to the reference of that class.
	Cycle []float64
}

// Analyze prepares the chain's equations. It gives nil where the budget stops first, or its memory is too small.
// With iterate set, it does not try elimination.
func (c *Chain) Analyze(iterate bool, b *budget.Budget) *Analysis {
	classes, order := c.Classes()
	a := &Analysis{Chain: c, Classes: classes}
	b.Spend(12 * int64(len(c.Columns)+4*c.Rows()))
	// A reference that is seldom visited would cost the values their digits, so it moves to the state that is visited most.
	const mostVisits, mostMoves = 100, 50
	for moved, moves := true, 0; moved && moves < mostMoves; moves++ {
		entering := make([]float64, c.Rows())
		for _, class := range classes {
			columns, probabilities := c.Row(int(class[0]))
			for k, to := range columns {
				entering[to] += probabilities[k]
			}
		}
		if a.system = newSystem(c, order, classes, iterate, b); len(classes) == 0 {
			break
		}
		a.Cycle, iterate, moved = a.Visits(entering), a.Iterates, false
		for _, class := range classes {
			for k, state := range class {
				if visits := a.Cycle[state]; visits > mostVisits && visits > a.Cycle[class[0]] {
					class[0], class[k], moved = state, class[0], true
				}
			}
		}
	}
	if a.Failed {
		return nil
	}
	return a
}

// PerCycle sums some amounts by state over a cycle of a closed class.
func (a *Analysis) PerCycle(class []int32, amounts []float64) (sum float64) {
	for _, state := range class {
		sum += float64(a.Cycle[state] * amounts[state])
	}
	return sum
}

// Absorbed gives each state the expectation of an amount, by closed class, of the class in which the chain ends up.
func (a *Analysis) Absorbed(amounts []float64) []float64 {
	if slices.Min(amounts) == slices.Max(amounts) {
		return slices.Repeat(amounts[:1], a.Rows())
	}
	atEnd := make([]float64, a.Rows())
	for k, class := range a.Classes {
		atEnd[class[0]] = amounts[k]
	}
	expected := a.Totals(atEnd)
	for k, class := range a.Classes {
		for _, state := range class {
			expected[state] = amounts[k]
		}
	}
	return expected
}
