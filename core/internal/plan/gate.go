package plan

import (
	"limid/core/internal/diagram"
	"limid/core/internal/factor"
)

// chain adds the gate of the i-th node as a chain of small nodes. All but the last are hidden, and get new IDs.
func (m *Model) chain(nodes []diagram.Node, i int, parents factor.Scope) []diagram.Node {
	links := m.Chain(i)
	var before factor.Scope
	for k, link := range links {
		v := m.Var(i)
		if k < len(links)-1 {
			v = factor.Var{ID: m.ids, Size: int32(link.States)}
			m.ids++
		}
		if k < len(parents) {
			before = append(before, parents[k])
		}
		nodes, before = append(nodes, diagram.Chance(factor.Given(append(before, v), link.Table))), factor.Scope{v}
	}
	return nodes
}

// isShown reports whether results speak of a variable.
func (m *Model) isShown(v factor.Var) bool {
	return v.Size > 0 && m.isNamed(v) && !m.Nodes[v.ID].IsHidden()
}

// isNamed reports whether a variable is a node of the model, and neither a link of a gate nor a controller's memory.
func (m *Model) isNamed(v factor.Var) bool { return int(v.ID) < len(m.Nodes) }
