// Package bestfirst is a priority queue, as for the open nodes of a branch and bound.
package bestfirst

import "math"

// An Open node is one that is still to be expanded.
type Open struct {
	Bound float64
	// Node counts up as nodes are made.
	Node int32
	// Rank goes before the bound, lowest first.
	Rank int32
}

// before puts the newer of two equal nodes first, so that a search dives through ties.
func (a Open) before(b Open) bool {
	if a.Rank != b.Rank {
		return a.Rank < b.Rank
	}
	return a.Bound > b.Bound || a.Bound == b.Bound && a.Node > b.Node
}

// A Queue is a binary heap with the highest bound first. That of container/heap would allocate for each entry.
type Queue []Open

// Top is the highest bound, or minus infinity.
func (q Queue) Top() float64 {
	if len(q) == 0 {
		return math.Inf(-1)
	}
	return q[0].Bound
}

// Push adds a node.
func (q *Queue) Push(added Open) {
	heap := append(*q, added)
	i := len(heap) - 1
	for ; i > 0 && added.before(heap[(i-1)/2]); i = (i - 1) / 2 {
		heap[i] = heap[(i-1)/2]
	}
	heap[i], *q = added, heap
}

// ReplaceFirst puts another node in the place of the best.
func (q Queue) ReplaceFirst(with Open) {
	i := 0
	for child := 1; child < len(q); i, child = child, 2*child+1 {
		if child+1 < len(q) && q[child+1].before(q[child]) {
			child++
		}
		if !q[child].before(with) {
			break
		}
		q[i] = q[child]
	}
	q[i] = with
}

// Pop takes out the best node.
func (q *Queue) Pop() Open {
	first, last := (*q)[0], (*q)[len(*q)-1]
	if *q = (*q)[:len(*q)-1]; len(*q) > 0 {
		q.ReplaceFirst(last)
	}
	return first
}
