package conflict

import (
	"slices"

	"limid/core/internal/bestfirst"
	"limid/core/internal/budget"
)

// A node is its parent with one more mask. The root, node 0, has none.
type node struct {
	parent, policy, row int32
	mask                mask
}

// A tree holds the nodes of a search, and sets the masks of one at a time in a relaxation.
type tree struct {
	*relaxation
	nodes []node
	// open has the open nodes: this search's own, and those that other calls work on too.
	open [2]bestfirst.Queue
	// trail leads from the root to the node whose masks are set. Each step has that node as its parent, and the mask that it replaced.
	trail []node
	path  []int32
}

// moveTo sets the masks of a node, and changes only those that differ on the way from the last.
func (t *tree) moveTo(at int32) {
	t.path = t.path[:0]
	for ; at > 0; at = t.nodes[at].parent {
		t.path = append(t.path, at)
	}
	shared := 0
	for shared < min(len(t.trail), len(t.path)) && t.trail[shared].parent == t.path[len(t.path)-1-shared] {
		shared++
	}
	for _, undo := range slices.Backward(t.trail[shared:]) {
		t.restrict(t.policies[undo.policy], undo.row, undo.mask)
	}
	t.trail = t.trail[:shared]
	for _, at := range slices.Backward(t.path[:len(t.path)-shared]) {
		n := t.nodes[at]
		t.trail = append(t.trail, node{at, n.policy, n.row, t.policies[n.policy].masks[n.row]})
		t.restrict(t.policies[n.policy], n.row, n.mask)
	}
	t.Work += 300 + 40*int64(len(t.path))
}

// makeRoom doubles the lists, while the memory allows, if two more nodes would not fit.
func (t *tree) makeRoom(b *budget.Budget) bool {
	// The old lists are still there while they are copied, and the other methods need room too.
	const nodeBytes, roomPerByte = 48, 6
	if len(t.nodes)+2 <= cap(t.nodes) {
		return true
	}
	more := cap(t.nodes) + 16
	bytes := float64(nodeBytes * more)
	if roomPerByte*bytes > b.Room() || !b.Reserve(bytes) {
		return false
	}
	t.bytes += bytes
	t.nodes = append(make([]node, 0, cap(t.nodes)+more), t.nodes...)
	return true
}

func (t *tree) add(n node, bound float64, to *bestfirst.Queue) {
	t.nodes = append(t.nodes, n)
	to.Push(bestfirst.Open{Bound: bound, Node: int32(len(t.nodes) - 1)})
}
