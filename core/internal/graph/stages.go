package graph

import (
	"limid/core/internal/diagram"
	"limid/core/internal/factor"
)

// Stages groups the decisions that see the same, in a temporal order. Each of
// them can work out what the others do, so a stage is one decision with many parts.
func Stages(d *diagram.Diagram) []factor.Scope {
	return stagesBy(d, func(n *diagram.Node) string { return n.Parents.Key() })
}

func stagesBy[Key comparable](d *diagram.Diagram, key func(*diagram.Node) Key) (stages []factor.Scope) {
	stageOf := map[Key]int{}
	for i := range d.Nodes {
		if n := &d.Nodes[i]; n.IsDecision() {
			k := key(n)
			if stage, known := stageOf[k]; known {
				stages[stage] = append(stages[stage], n.Var)
			} else {
				stageOf[k], stages = len(stages), append(stages, factor.Scope{n.Var})
			}
		}
	}
	return stages
}

// A Set of a diagram's variables can be refilled in time that does not depend on the diagram's size.
type Set struct {
	diagram *diagram.Diagram
	marks   []int32
	round   int32
}

// NewSet returns an empty set.
func NewSet(d *diagram.Diagram) *Set {
	return &Set{diagram: d, marks: make([]int32, len(d.Nodes)), round: 1}
}

// Fill makes the set hold just the given variables.
func (s *Set) Fill(scopes ...factor.Scope) *Set {
	s.round++
	for _, scope := range scopes {
		s.Add(scope)
	}
	return s
}

// Add puts more variables in the set.
func (s *Set) Add(scope factor.Scope) {
	for _, v := range scope {
		s.marks[s.diagram.At(v)] = s.round
	}
}

// Has reports whether v is in the set.
func (s *Set) Has(v factor.Var) bool { return s.marks[s.diagram.At(v)] == s.round }
