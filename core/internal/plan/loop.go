package plan

import (
	"maps"
	"slices"

	"limid/core/internal/budget"
	"limid/core/internal/chain"
	"limid/core/internal/diagram"
	"limid/core/internal/factor"
	"limid/core/internal/process"
	"limid/core/model"
)

// This file turns a process with hidden state into a loop, and a strategy for that into one for the model.

// A Loop is a process with hidden state, up to its cycle.
type Loop struct {
	*chain.Loop
	Agents []chain.Agent
	// IsPlayable is set where one agent remembers all that is seen.
	IsPlayable bool
	// Like has, by layer, the layer whose table it uses if its agent forgets.
	Like []int
	// NodeBytes is about what one node of each controller takes in JSON.
	NodeBytes int
	Bytes     float64

	process *Process
}

// Loop fails where the process is too wide, or its policies are shared in a way that it cannot keep.
func (p *Process) Loop(operators []*process.Operator, discount float64, b *budget.Budget) (*Loop, error) {
	if _, err := p.OpenShared(nil, nil); err != nil {
		return nil, err
	}
	l := &Loop{process: p, Agents: make([]chain.Agent, len(p.agents)), NodeBytes: 1}
	_, l.IsPlayable = p.Memories()
	if l.Loop, l.Bytes = chain.LoopOf(p.Steps, operators, discount, func(node int32) bool { return p.agentOf(p.vars[node]) >= 0 }, b); l.Loop == nil {
		return nil, process.ErrTooWide
	}
	for layer, turn := range l.Turns {
		if l.Like = append(l.Like, layer); turn.Node < 0 {
			l.IsPlayable = l.IsPlayable && layer == 0
			continue
		}
		decision := p.vars[turn.Node]
		own := p.agentOf(decision)
		l.Agents[own] = chain.Agent{Layers: append(l.Agents[own].Layers, layer), Remembers: p.agents[own].remembers}
		for k, other := range l.Turns[l.Cycle:] {
			if other.Node >= 0 && p.writtenNode(p.vars[other.Node]) == p.writtenNode(decision) && !p.startsApart(decision) {
				l.Like[layer] = l.Cycle + k
			}
		}
		// A key has quotes, a colon and a comma, and a node's number up to five digits.
		rows := 1
		for _, v := range p.reads[decision] {
			for _, state := range p.Nodes[v.ID].States {
				l.NodeBytes += rows * (len(state) + 9)
			}
			rows *= int(v.Size)
		}
		l.NodeBytes += len(slices.MaxFunc(p.Nodes[decision.ID].States, func(a, b string) int { return len(a) - len(b) })) + 10
	}
	return l, nil
}

// Named writes a strategy for the model. The given policies stay as they are.
func (l *Loop) Named(s chain.Strategy, given model.Strategy) model.Strategy {
	p, named := l.process, model.Strategy{}
	maps.Copy(named, given)
	for _, decision := range p.decisions {
		if action, isTaken := p.Known[decision]; isTaken {
			named[p.Nodes[decision.ID].Name] = p.namedTable(decision, diagram.Always(action))
		}
	}
	for layer, actions := range s.Tables {
		if decision := l.decisionAt(layer); l.Like[layer] == layer {
			l.add(named, layer, p.namedTable(decision, diagram.Choosing(p.reads[decision], actions)))
		}
	}
	for k, g := range s.Graphs {
		if g != nil {
			l.addControllers(named, l.Agents[k], g)
		}
	}
	return named
}

func (l *Loop) decisionAt(layer int) factor.Var { return l.process.vars[l.Turns[layer].Node] }

// add puts the policy of a layer of the cycle under its decision's own name.
func (l *Loop) add(named model.Strategy, layer int, policy model.Policy) {
	p, decision := l.process, l.decisionAt(layer)
	if layer < l.Cycle {
		named[p.Nodes[decision.ID].Name] = policy
		return
	}
	named[p.writtenNode(decision).Name], _ = p.InOwnNames(policy, p.stepOf(decision))
}

// addControllers takes a graph as a record keeps it: the last turn before the cycle has the first nodes of the last turn in it.
func (l *Loop) addControllers(named model.Strategy, a chain.Agent, g chain.Graph) {
	p, entering, last := l.process, a.Entering(l.Loop), slices.Max(a.Layers)
	byLayer, numbers := map[int][]chain.Node{}, make([]int32, len(g))
	for i, n := range g {
		numbers[i], byLayer[n.Layer] = int32(len(byLayer[n.Layer])), append(byLayer[n.Layer], n)
	}
	before := byLayer[0]
	for k, layer := range a.Layers {
		decision, nodes := l.decisionAt(layer), byLayer[layer]
		if k == entering {
			before = byLayer[last]
		}
		read := diagram.Read{Observes: p.reads[decision]}
		for _, n := range before {
			for _, next := range n.Next {
				read.Next = append(read.Next, numbers[next])
			}
		}
		if k == entering-1 {
			nodes = byLayer[last][:slices.Max(read.Next)+1]
		}
		c := &diagram.Controller{Reads: []diagram.Read{read}}
		for _, n := range nodes {
			c.Actions = append(c.Actions, n.Action)
		}
		policy := p.namedController(decision, c)
		switch {
		case len(nodes) == 1 && (layer < l.Cycle || len(before) == 1 && len(a.Layers) == entering+1):
			policy = p.namedTable(decision, diagram.Always(int(nodes[0].Action)))
		case k == entering:
			policy.Controller.After, policy.Controller.AfterPrevious = p.writtenNode(l.decisionAt(last)).Name, true
		case k > entering:
			policy.Controller.After = p.writtenNode(l.decisionAt(a.Layers[k-1])).Name
		case len(before) > 1:
			policy.Controller.After = p.Nodes[l.decisionAt(a.Layers[k-1]).ID].Name
		}
		l.add(named, layer, policy)
		before = nodes
	}
}
