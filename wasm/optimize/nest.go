package main

import "slices"

// A nest is a segment, or a loop of nests that starts at a segment.
type nest struct {
	head *segment
	// body is empty where the nest is no loop. Its first nest is the head alone.
	body []*nest
	// members are all segments within.
	members []*segment
}

// nestsOf orders the segments that the roots reach so that a branch leads
// forwards, or back to the head of a loop around it: Bourdoncle's weak
// topological order (1993), by Tarjan's components. It follows only branches to
// the open segments, and takes time in their number times the depth of the loops.
func nestsOf(roots, open []*segment) []*nest {
	const unseen, placed = 1, 1 << 30
	var (
		nests []*nest
		stack []*segment
		visit func(*segment) int
	)
	// rank is 0 for a segment that is not open, and grows with the height of one on the stack.
	rank := map[*segment]int{}
	for _, s := range open {
		rank[s] = unseen
	}
	visit = func(s *segment) (lowest int) {
		if rank[s] == 0 {
			return placed
		}
		if rank[s] != unseen {
			return rank[s]
		}
		height := len(stack)
		stack, rank[s], lowest = append(stack, s), unseen+1+height, placed
		for next := range s.successors {
			lowest = min(lowest, visit(next))
		}
		if lowest < rank[s] {
			return lowest
		}
		n := &nest{head: s, members: slices.Clone(stack[height:])}
		if lowest == rank[s] {
			n.body = append([]*nest{{head: s, members: n.members[:1]}}, nestsOf(slices.Collect(s.successors), n.members[1:])...)
		}
		for _, member := range n.members {
			rank[member] = placed
		}
		stack, nests = stack[:height], append(nests, n)
		return placed
	}
	for _, s := range roots {
		visit(s)
	}
	slices.Reverse(nests)
	return nests
}

// inOrder returns the segments as they are written.
func inOrder(nests []*nest) (segments []*segment) {
	for _, n := range nests {
		if n.body == nil {
			segments = append(segments, n.head)
		}
		segments = append(segments, inOrder(n.body)...)
	}
	return segments
}

// markEntries marks the segments that a branch enters from outside a loop, other than at its head, as a goto can.
func markEntries(nests []*nest) {
	owner := map[*segment]*nest{}
	for _, n := range nests {
		for _, s := range n.members {
			owner[s] = n
		}
	}
	for _, n := range nests {
		markEntries(n.body)
		for _, s := range n.members {
			for next := range s.successors {
				if other := owner[next]; other != nil && other != n && next != other.head {
					next.entry = true
				}
			}
		}
	}
}

// dispatches reports whether the nest is a loop that control can enter elsewhere than at its head.
func (n *nest) dispatches() bool {
	return slices.ContainsFunc(n.members[1:], func(s *segment) bool { return s.entry })
}

// absorb writes a segment that only one branch leads to in place of that branch, where it needs no label.
func absorb(nests []*nest) {
	segments, branches := inOrder(nests), map[*segment]int{}
	for _, s := range segments {
		for next := range s.successors {
			branches[next]++
		}
	}
	for _, s := range slices.Backward(segments) {
		var steps []step
		for at, i := range s.steps {
			// A segment that goes on elsewhere stays behind its label, unless nothing would follow it here.
			if i.op() == opBr && i.to != nil && !i.to.entry && branches[i.to] == 1 && (at == len(s.steps)-1 || i.to.last().to == nil) {
				steps = append(steps, i.to.steps...)
			} else {
				steps = append(steps, i)
			}
		}
		s.steps = steps
	}
}
