package diagram

import (
	"slices"

	"limid/core/internal/factor"
)

// A Controller is a policy with memory: a graph whose node is all that is worth remembering.
// Its nodes are numbered anew after each Read.
type Controller struct {
	// After is the decision at whose node this one starts. Where it is the zero Var, it starts at node 0.
	After factor.Var
	Reads []Read
	// Actions is by node, and then by the joint state of Observes.
	Observes factor.Scope
	Actions  []int32
}

// A Read moves a controller on by some observations.
type Read struct {
	Observes factor.Scope
	// Next is by node, and then by the joint state of Observes.
	Next []int32
}

// Nodes is the number of nodes at which the controller can decide.
func (c *Controller) Nodes() int { return len(c.Actions) / c.Observes.Len() }

// MostNodes is the most at which any of a strategy's controllers can decide.
func (s Strategy) MostNodes() (most int) {
	for _, policy := range s {
		if policy.Controller != nil {
			most = max(most, policy.Controller.Nodes())
		}
	}
	return most
}

// HasControllers reports whether any policy is a controller.
func (s Strategy) HasControllers() bool {
	for _, policy := range s {
		if policy.Controller != nil {
			return true
		}
	}
	return false
}

// Unfold writes a strategy's controllers as tables. The node after each Read becomes one more decision,
// with an ID above all of d's. The strategy may have controllers for decisions that d lacks, for others to go on from.
func Unfold(d *Diagram, s Strategy) (*Diagram, Strategy) { return UnfoldFrom(d, s, d.FreeID()) }

// UnfoldFrom is Unfold with the first of the new IDs given.
func UnfoldFrom(d *Diagram, s Strategy, id int32) (*Diagram, Strategy) {
	if !s.HasControllers() {
		return d, s
	}
	var nodes []Node
	tables, memories := Strategy{}, map[factor.Var]factor.Scope{}
	add := func(v factor.Var, parents factor.Scope, actions []int32) {
		nodes, tables[v] = append(nodes, Node{Var: v, Parents: parents}), Choosing(parents, actions)
	}
	for _, n := range d.Nodes {
		own := s[n.Var].Controller
		if own == nil {
			if policy, known := s[n.Var]; known {
				tables[n.Var] = policy
			}
			nodes = append(nodes, n)
			continue
		}
		var pending factor.Scope
		for v := n.Var; v.Size > 0 && memories[v] == nil; v = s[v].Controller.After {
			pending = append(pending, v)
		}
		for _, v := range slices.Backward(pending) {
			c := s[v].Controller
			// A memory with one node is no variable, and is an empty scope here.
			memory := append(factor.Scope{}, memories[c.After]...)
			for i, read := range c.Reads {
				count := c.Nodes()
				if i+1 < len(c.Reads) {
					count = len(c.Reads[i+1].Next) / c.Reads[i+1].Observes.Len()
				}
				before := memory
				if memory = (factor.Scope{}); count > 1 {
					memory, id = factor.Scope{{ID: id, Size: int32(count)}}, id+1
					add(memory[0], slices.Concat(before, read.Observes), read.Next)
				}
			}
			memories[v] = memory
		}
		add(n.Var, slices.Concat(memories[n.Var], own.Observes), own.Actions)
	}
	return New(nodes, d.Utilities), tables
}

// FreeID is above that of every node, for variables that a method adds.
func (d *Diagram) FreeID() (id int32) {
	for i := range d.Nodes {
		id = max(id, d.Nodes[i].ID+1)
	}
	return id
}
