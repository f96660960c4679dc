package team

import "limid/core/internal/bestfirst"

// A node is a partial strategy: its parent's, and one more action. The first of a game has none.
type node struct {
	parent, game int32
	// assigned is the length of its policy for the game.
	assigned, action int32
}

// A frontier is a tree of nodes, with a heap of the open ones.
type frontier struct {
	games []*game
	nodes []node
	heap  bestfirst.Queue
}

// nodeBytes allows for the copies that growing slices leave.
const nodeBytes = 80

func (f *frontier) add(n node, bound float64) {
	f.nodes = append(f.nodes, n)
	f.heap.Push(bestfirst.Open{Bound: bound, Node: int32(len(f.nodes) - 1)})
}

// policy writes a node's into a buffer, and also gives the node that ended the game before, or -1.
func (f *frontier) policy(at int32, buffer policy) (policy, int32) {
	n := f.nodes[at]
	p := append(buffer[:0], make(policy, n.assigned)...)
	for ; n.assigned > 0; n = f.nodes[n.parent] {
		p[n.assigned-1] = n.action
	}
	return p, n.parent
}
