package model

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"limid/internal/lean"
)

// EveryStep is the Step of a repeating node's own name.
const EveryStep = -1

// Locate finds where a name was written, with no need to write out the steps.
// It takes the name of a node that comes once, that of one step of a repeating node, and that node's own.
func (c *Checked) Locate(name string) (Origin, bool) {
	if at, isStep := c.written.locateStep(name); isStep {
		return at, true
	}
	i, known := c.written.Index[name]
	if known && c.Written.Nodes[i].Repeats {
		return Origin{int32(i), EveryStep}, true
	}
	return Origin{Node: int32(i)}, known
}

// locateStep is the inverse of StepName, in a written model.
func (c *Checked) locateStep(name string) (Origin, bool) {
	cut := strings.LastIndexByte(name, '_')
	if cut < 0 || c.Steps == 0 {
		return Origin{}, false
	}
	i, known := c.Index[name[:cut]]
	step, err := strconv.Atoi(name[cut+1:])
	if !known || err != nil || !c.Nodes[i].Repeats || step >= c.Steps {
		return Origin{}, false
	}
	// No sign or zero comes before the number.
	isStep := name[cut+1] > '0' || name[cut+1:] == "0" && !c.Nodes[i].startsLate()
	return Origin{int32(i), int32(step)}, isStep
}

// Names finds the nodes that results speak of, in a model that has passed a check.
type Names struct{ written *Checked }

// Names are those of the model as it was written.
func (c *Checked) Names() Names { return Names{c.written} }

// NamesOf is Names for a model that is not in hand as a Checked.
func NamesOf(m *Model) Names {
	c := &Checked{Model: m, Source: m, Written: m, Index: make(map[string]int, len(m.Nodes))}
	for i := range m.Nodes {
		c.Index[m.Nodes[i].Name] = i
	}
	c.written = c
	return Names{c}
}

// Node is the written node that a name stands for, or nil.
func (n Names) Node(name string) *Node {
	if at, known := n.written.Locate(name); known {
		return &n.written.Nodes[at.Node]
	}
	return nil
}

// InOrder lists the keys of a result that are names of the model, in the order of the unrolled model. Own names come before step 0.
func InOrder[T any](n Names, byName map[string]T) []string {
	type place struct {
		name              string
		first, step, node int32
	}
	c := n.written
	first := int32(slices.IndexFunc(c.Nodes, func(n Node) bool { return n.Repeats }))
	places := make([]place, 0, len(byName))
	for name := range byName {
		if at, known := c.Locate(name); known && c.Nodes[at.Node].Repeats {
			places = append(places, place{name, first, at.Step, at.Node})
		} else if known {
			places = append(places, place{name: name, first: at.Node})
		}
	}
	lean.Sort(places, func(a, b place) int {
		return cmp.Or(cmp.Compare(a.first, b.first), cmp.Compare(a.step, b.step), cmp.Compare(a.node, b.node))
	})
	names := make([]string, len(places))
	for k, p := range places {
		names[k] = p.name
	}
	return names
}
