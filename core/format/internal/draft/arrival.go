package draft

import (
	"cmp"
	"math"
	"slices"

	"limid/core/model"
)

// payOnArrival moves each utility that depends on the next slice into that slice, where it can repeat. Its
// discount stays that of the step which it rewards. After a last step come that step's outcome and the utility for it.
func (b *Builder) payOnArrival(steps int, discount float64) {
	inSlice := func(n *Node, time int) bool { return n.Slice != nil && n.Slice.Time == time }
	after := map[*Node]*Node{}
	var follow func(n *Node) string
	follow = func(n *Node) string {
		if inSlice(n, 1) && after[n] == nil {
			own := b.Add(n.Line, model.StepName(n.Slice.Base, steps), n.Type)
			name := own.Name
			own.Node, after[n] = n.Node, own
			own.Name, own.Parents = name, nil
			for _, parent := range n.Parents {
				own.Parents = append(own.Parents, follow(b.Find(n.Line, parent)))
			}
		}
		if after[n] != nil {
			return after[n].Name
		}
		return n.Name
	}
	t := timeline{Builder: b}
	for _, n := range slices.Clone(b.Nodes) {
		if n.Type != model.Utility || !inSlice(n, 0) || steps == 1 || cmp.Or(b.Named(model.StepName(n.Slice.Base, 1)), n) != n {
			continue
		}
		links, own := t.links(n), t.discountOf(n, discount)
		if !slices.ContainsFunc(links, func(parent link) bool { return parent.offset > 0 }) || own < 1e-100 || slices.ContainsFunc(links, t.waitsForDecision) {
			continue
		}
		table := n.Table
		n.Name, n.Slice, n.Table = model.StepName(n.Slice.Base, 1), &Slice{n.Slice.Base, 1}, Scaled(table, 1/own)
		if steps != model.Forever {
			follow(n)
			after[n].Table = Scaled(table, math.Pow(own, float64(steps-1)))
		}
	}
}

// waitsForDecision reports whether a node of the second slice is, or depends on, a decision of that slice.
func (t timeline) waitsForDecision(parent link) bool {
	return parent.offset > 0 && t.followsDecision(parent.Node, map[*Node]bool{}, 0)
}
