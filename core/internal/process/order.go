package process

import (
	"slices"

	"limid/internal/lean"
)

// An orderer brings the nodes in, and cuts them into segments just before the first decision of each step.
// A decision comes after all that it may see, and otherwise as early as it can.
type orderer struct {
	nodes    []Node
	segments [][]int32
	needed   []bool
	placed   []bool
	children [][]int32
	// waiting counts the parents that are not yet placed.
	waiting []int32
	// ready has, by step from Once, the nodes that need not branch and whose parents are placed.
	ready [][]int32
	// steps has each node's own, and span for one that follows the last step.
	steps []int32
}

// order gives a segment for what comes before the first decision of step 0, and then one for each of span steps.
func order(nodes []Node, span int) [][]int32 {
	n := len(nodes)
	o := &orderer{
		nodes: nodes, segments: [][]int32{nil}, needed: needed(nodes), placed: make([]bool, n), children: make([][]int32, n),
		waiting: make([]int32, n), ready: make([][]int32, span+2), steps: make([]int32, n),
	}
	byStep, feedsSteps := make([][]int32, span+2), make([]bool, n)
	for i, node := range nodes {
		o.steps[i], o.waiting[i] = node.Step, int32(len(node.Parents))
		for _, parent := range slices.Concat(node.Parents, node.Observes) {
			if feedsSteps[parent] = feedsSteps[parent] || node.Step != Once; node.Step == Once && o.steps[parent] != Once {
				o.steps[i] = int32(span)
			}
		}
		for _, parent := range node.Parents {
			o.children[parent] = append(o.children[parent], int32(i))
		}
		byStep[o.steps[i]+1] = append(byStep[o.steps[i]+1], int32(i))
		o.noteIfReady(int32(i))
	}
	for step := int32(Once); step <= int32(span); step++ {
		mustCut := step != Once && step < int32(span)
		cut := func() {
			if mustCut {
				o.segments, mustCut = append(o.segments, nil), false
			}
		}
		for _, i := range byStep[step+1] {
			if nodes[i].IsDecision {
				o.placeAncestors(i, func() {
					o.placeReady(step, func(n *Node) bool {
						return n.Size == 1 || n.isUtility() && !n.Waits && !lean.Covers(nodes[i].Observes, n.Parents)
					})
				})
				cut()
				o.place(i)
				o.placeReady(step, nil)
			}
		}
		cut()
		o.placeReady(step, nil)
		for _, i := range byStep[step+1] {
			// A chance node that comes once, and that no step depends on, waits until something needs it.
			if !o.placed[i] && o.needed[i] && (step != Once || feedsSteps[i] || nodes[i].Size <= 1 || nodes[i].IsWanted) {
				o.placeAncestors(i, func() { o.placeReady(step, nil) })
				o.place(i)
				o.placeReady(step, nil)
			}
		}
	}
	return o.segments
}

// needed marks the nodes that a utility, a finding or a choice depends on at some step.
func needed(nodes []Node) []bool {
	kinds, flags := map[int32]bool{}, make([]bool, len(nodes))
	for grown := true; grown; {
		grown = false
		for i, n := range slices.Backward(nodes) {
			if !flags[i] && (kinds[n.Kind] || n.Size == 0 || n.IsFinding || n.IsDecision || n.IsWanted) {
				flags[i], grown = true, true
				for _, parent := range slices.Concat(n.Parents, n.Reads) {
					kinds[nodes[parent].Kind] = true
				}
			}
		}
	}
	return flags
}

func (o *orderer) noteIfReady(i int32) {
	if n := &o.nodes[i]; o.waiting[i] == 0 && (n.IsFinding || !n.branches()) {
		o.ready[o.steps[i]+1] = append(o.ready[o.steps[i]+1], i)
	}
}

func (o *orderer) place(i int32) {
	if o.placed[i] {
		return
	}
	if o.placed[i] = true; !o.needed[i] {
		return
	}
	last := len(o.segments) - 1
	o.segments[last] = append(o.segments[last], i)
	for _, child := range o.children[i] {
		o.waiting[child]--
		o.noteIfReady(child)
	}
}

// placeReady places the ready nodes of a step that pass a test, or all of them, which lets their parents go.
func (o *orderer) placeReady(step int32, passes func(*Node) bool) {
	var later []int32
	for k := 0; k < len(o.ready[step+1]); k++ {
		if i := o.ready[step+1][k]; passes == nil || passes(&o.nodes[i]) {
			o.place(i)
		} else if !o.placed[i] {
			later = append(later, i)
		}
	}
	o.ready[step+1] = later
}

// placeAncestors goes depth first, and calls then after each.
func (o *orderer) placeAncestors(of int32, then func()) {
	for path := []int32{of}; ; {
		n := &o.nodes[path[len(path)-1]]
		before := slices.Concat(n.Observes, n.Parents, n.Reads)
		if k := slices.IndexFunc(before, func(i int32) bool { return !o.placed[i] }); k >= 0 {
			path = append(path, before[k])
			continue
		}
		if len(path) == 1 {
			then()
			return
		}
		o.place(path[len(path)-1])
		path = path[:len(path)-1]
		then()
	}
}
