package model

import (
	"cmp"
	"encoding/binary"
	"maps"
	"slices"
	"strings"
)

// FoldedFrom is the size in JSON past which a strategy holds equal steps once.
const FoldedFrom = 100_000

// withVariables is a policy with other names for what it observes, unless rename gives false for one.
func (p Policy) withVariables(rename func(Variable) (Variable, bool)) (_ Policy, ok bool) {
	ok = true
	renamed := func(variables []Variable) []Variable {
		variables = slices.Clone(variables)
		for k := 0; ok && k < len(variables); k++ {
			variables[k], ok = rename(variables[k])
		}
		return variables
	}
	if p.Observes, p.SameAs = renamed(p.Observes), ""; p.Rule != nil {
		p.Rule = &Rule{slices.Clone(p.Rule.Scores), p.Rule.Quota}
		for k, score := range p.Rule.Scores {
			p.Rule.Scores[k].Observes = renamed(score.Observes)
		}
	}
	if p.Controller != nil {
		p.Controller = &Controller{p.Controller.After, p.Controller.AfterPrevious, slices.Clone(p.Controller.Reads)}
		for k, read := range p.Controller.Reads {
			p.Controller.Reads[k].Observes = renamed(read.Observes)
		}
	}
	return p, ok
}

// AtStep is the policy of one step, from that under a decision's own name. It gives false where the step lacks a node that the policy observes.
func (c *Checked) AtStep(p Policy, step int) (Policy, bool) {
	p, exists := p.withVariables(func(v Variable) (Variable, bool) {
		n, own := &c.Written.Nodes[c.written.Index[v.Name]], step
		if v.Previous {
			own--
		}
		if !n.Repeats {
			return v, true
		}
		return Variable{Name: StepName(v.Name, own), States: v.States}, own > 0 || own == 0 && !n.startsLate()
	})
	if p.Rule == nil {
		return p, exists
	}
	for k, score := range p.Rule.Scores {
		if p.Rule.Scores[k].Later = nil; score.Later != nil && step > 0 {
			p.Rule.Scores[k].Points = score.Later[step-1]
		}
	}
	if p.Rule.Quota != nil {
		p.Rule.Quota = new(*p.Rule.Quota)
		p.Rule.Quota.Group = StepName(p.Rule.Quota.Group, step)
	}
	return p, exists
}

// AtEveryStep is the inverse of AtStep. It gives false unless the policy is a table that looks back at most one step.
func (c *Checked) AtEveryStep(p Policy, step int) (Policy, bool) {
	if p.Rule != nil || p.Controller != nil {
		return p, false
	}
	return c.InOwnNames(p, step)
}

// InOwnNames renames what the policy of a step observes. It gives false where that looks back more than one step.
func (c *Checked) InOwnNames(p Policy, step int) (Policy, bool) {
	return p.withVariables(c.ownNames(step))
}

// ownNames renames what is observed at a step, unless that lies more than one step back.
func (c *Checked) ownNames(step int) func(Variable) (Variable, bool) {
	return func(v Variable) (Variable, bool) {
		at, isStep := c.written.locateStep(v.Name)
		if !isStep {
			return v, true
		}
		back := step - int(at.Step)
		return Variable{c.Written.Nodes[at.Node].Name, v.States, back == 1}, back == 0 || back == 1
	}
}

// SameTable reports whether two table policies observe and do the same.
func SameTable(p, q Policy) bool {
	return slices.EqualFunc(p.Observes, q.Observes, func(v, w Variable) bool { return v.Name == w.Name && v.Previous == w.Previous }) &&
		len(p.Table) == len(q.Table) && (len(p.Table) == 0 || &p.Table[0] == &q.Table[0] || slices.Equal(p.Table, q.Table))
}

// Unfolded is a checked strategy with a policy for each step in place of those under own names. The model must not be endless.
func (c *Checked) Unfolded(s Strategy) Strategy {
	unfolded, cloned := s, false
	for i := range c.Written.Nodes {
		n := &c.Written.Nodes[i]
		_, given := s[n.Name]
		if at, _ := c.Locate(n.Name); !given || at.Step != EveryStep {
			continue
		}
		if !cloned {
			unfolded, cloned = maps.Clone(s), true
		}
		delete(unfolded, n.Name)
		for step := n.FirstStep(); step < c.Written.Steps; step++ {
			if own, exists := c.PolicyAt(s, StepName(n.Name, step)); exists {
				unfolded[StepName(n.Name, step)] = own
			}
		}
	}
	return unfolded
}

// PolicyAt is the one that a checked strategy has for a decision, or for its step under the decision's own name.
func (c *Checked) PolicyAt(s Strategy, name string) (p Policy, exists bool) {
	at, isStep := c.written.locateStep(name)
	if p, exists = s[name]; exists || !isStep {
		return p, exists
	}
	if p, exists = s[c.Written.Nodes[at.Node].Name]; exists {
		p, exists = c.AtStep(p, int(at.Step))
	}
	if exists && p.Controller != nil {
		p.Controller = c.controllerAt(s, p, int(at.Step))
	}
	return p, exists
}

// PolicyOf is PolicyAt where there is one.
func (c *Checked) PolicyOf(s Strategy, name string) Policy {
	p, _ := c.PolicyAt(s, name)
	return p
}

// FirstStep is the step at which a repeating node begins.
func (n *Node) FirstStep() int {
	if n.startsLate() {
		return 1
	}
	return 0
}

// A Stretch is some consecutive steps at which a decision follows one table, which observes own names.
type Stretch struct {
	From, Steps int
	Policy      Policy
}

// AddStretches gives a strategy the policies of some repeating decisions, by written node. Where that keeps
// its JSON within FoldedFrom, each step gets its own. Otherwise the commonest table stands under the decision's
// own name, and each other table at one step, which its like steps point to.
func (c *Checked) AddStretches(s Strategy, byNode map[int][]Stretch) {
	folds := c.Written.Steps == Forever || c.isLarge(byNode)
	for i, stretches := range byNode {
		n := &c.Written.Nodes[i]
		kinds, counts := kindsOf(stretches)
		commonest := slices.Index(counts, slices.Max(counts))
		_, hasOwn := s[n.Name]
		holders := make([]string, len(stretches))
		for k, stretch := range stretches {
			if folds && !hasOwn && kinds[k] == commonest {
				s[n.Name] = stretch.Policy
				continue
			}
			for step := stretch.From; step < stretch.From+stretch.Steps; step++ {
				p, _ := c.AtStep(stretch.Policy, step)
				if folds || n.Policy != "" {
					p.SameAs = holders[kinds[k]]
				}
				s[StepName(n.Name, step)] = p
				holders[kinds[k]] = cmp.Or(holders[kinds[k]], StepName(n.Name, step))
			}
		}
	}
}

// kindsOf has, for each stretch, the first with the same table, and for those the steps of all that have it.
func kindsOf(stretches []Stretch) (kinds, counts []int) {
	kinds, counts = make([]int, len(stretches)), make([]int, len(stretches))
	firsts := map[string]int{}
	var key []byte
	for k, stretch := range stretches {
		if len(stretches) > 1 {
			key = appendObserves(key[:0], stretch.Policy.Observes)
			for _, action := range stretch.Policy.Table {
				key = binary.AppendUvarint(key, uint64(action))
			}
		}
		if _, met := firsts[string(key)]; !met {
			firsts[string(key)] = k
		}
		kinds[k] = firsts[string(key)]
		counts[kinds[k]] += stretch.Steps
	}
	return kinds, counts
}

// isLarge reports whether a policy for each step would pass FoldedFrom.
func (c *Checked) isLarge(byNode map[int][]Stretch) bool {
	var text []byte
	size := 0
	for i, stretches := range byNode {
		n := &c.Written.Nodes[i]
		for _, stretch := range stretches {
			last := stretch.From + stretch.Steps - 1
			p, _ := c.AtStep(stretch.Policy, last)
			key := appendKey(text[:0], StepName(n.Name, last))
			text = appendTablePolicy(key, p)
			// JSON.stringify writes no spaces.
			bytes := len(text) - strings.Count(string(text), `": `) - strings.Count(string(text), `, "`) + 1
			if size += bytes; n.Policy != "" {
				bytes = 2*len(key) + len(appendObserves(nil, p.Observes))
			}
			if size += (stretch.Steps - 1) * bytes; size > FoldedFrom {
				return true
			}
		}
	}
	return false
}

// Folded is a strategy with equal steps held once, if it is large. Its other policies stay as they are.
func (c *Checked) Folded(s Strategy) Strategy {
	s = c.foldQuotas(s)
	byNode, rest := map[int][]Stretch{}, Strategy{}
	for _, name := range InOrder(c.Names(), s) {
		at, isStep := c.written.locateStep(name)
		p, folds := c.AtEveryStep(s[name], int(at.Step))
		own := byNode[int(at.Node)]
		if last := len(own) - 1; !isStep || !folds || s[c.Written.Nodes[at.Node].Name].Controller != nil {
			p = s[name]
			p.SameAs = ""
			rest[name] = p
		} else if last >= 0 && own[last].From+own[last].Steps == int(at.Step) && SameTable(own[last].Policy, p) {
			own[last].Steps++
		} else {
			byNode[int(at.Node)] = append(own, Stretch{int(at.Step), 1, p})
		}
	}
	if !c.isLarge(byNode) {
		return s
	}
	c.AddStretches(rest, byNode)
	return rest
}
