package belief

import (
	"encoding/binary"
	"slices"

	"limid/core/internal/diagram"
	"limid/core/internal/factor"
)

// A choice is a plan of a controller, with its successors by their numbers in the next layer.
type choice struct {
	action int32
	// next is by the joint state of the step's observations.
	next []int32
}

// strategy writes the root's plan as a controller for each decision.
func (s *solver) strategy() diagram.Strategy {
	strategy, controller := diagram.Strategy{}, &diagram.Controller{}
	for i, nodes := range s.nodes() {
		step := s.steps[i]
		if len(step.Decisions) > 0 {
			for _, n := range nodes {
				controller.Actions = append(controller.Actions, n.action)
			}
			strategy[step.Decisions[0]], controller = diagram.Policy{Controller: controller}, &diagram.Controller{}
			if len(nodes) > 1 {
				controller.After = step.Decisions[0]
			}
		}
		read := diagram.Read{Observes: step.Observed}
		for _, n := range nodes {
			read.Next = append(read.Next, n.next...)
		}
		if slices.Max(read.Next) == 0 {
			// All that came before is forgotten here.
			controller.After, controller.Reads = factor.Var{}, nil
		} else {
			controller.Reads = append(controller.Reads, read)
		}
	}
	return strategy
}

// nodes lists, by step, the plans that the root's leads to, with those that act alike as one.
func (s *solver) nodes() [][]choice {
	layers, numbers := [][]*plan{{s.root.best}}, map[*plan]int32{}
	for i := range len(s.steps) - 1 {
		var next []*plan
		for _, r := range layers[i] {
			for _, p := range r.next {
				if _, met := numbers[p]; !met {
					next, numbers[p] = append(next, p), 0
				}
			}
			s.Work += int64(400 + 120*len(r.next))
		}
		layers = append(layers, next)
	}
	nodes, alike := make([][]choice, len(layers)), map[string]int32{}
	var key []byte
	for i, layer := range slices.Backward(layers) {
		clear(alike)
		for _, r := range layer {
			// An outcome that cannot occur goes with the first that can.
			n := choice{r.action, slices.Repeat([]int32{numbers[r.next[0]]}, s.steps[i].Observed.Len())}
			for k, o := range r.at.Actions[r.action].Outcomes {
				n.next[o.Observed] = numbers[r.next[k]]
			}
			key = binary.AppendUvarint(key[:0], uint64(n.action))
			for _, next := range n.next {
				key = binary.AppendUvarint(key, uint64(next))
			}
			number, met := alike[string(key)]
			if !met {
				number = int32(len(nodes[i]))
				nodes[i], alike[string(key)] = append(nodes[i], n), number
			}
			numbers[r] = number
		}
	}
	return nodes
}
