package plan

import (
	"cmp"
	"maps"
	"slices"

	"limid/core/internal/budget"
	"limid/core/internal/chain"
	"limid/core/internal/diagram"
	"limid/core/internal/factor"
	"limid/core/internal/graph"
	"limid/core/internal/process"
	"limid/core/model"
	"limid/internal/lean"
)

// This file turns a process with hidden state into a loop, and a strategy for that into one for the model.

// An agent has some open decisions of the opening, in order. If it remembers, each knows all that the earlier ones saw.
type agent struct {
	decisions factor.Scope
	remembers bool
}

// settlesLate reports whether a controller cannot enter its cycle from step 0: a decision begins later, or recalls what another saw.
func (m *Model) settlesLate() bool {
	agents := map[string]bool{}
	return slices.ContainsFunc(m.Written.Nodes, func(n model.Node) bool {
		isSecond := agents[n.Agent] && m.Recall == model.Full
		agents[n.Agent] = agents[n.Agent] || n.Type == model.Decision
		return n.Type == model.Decision && (isSecond || n.FirstStep() > 0)
	})
}

// findAgents gives each of the model's agents all its open decisions, if they remember each other. Otherwise each decision is an agent of its own.
func (p *Process) findAgents(fixed model.Strategy) {
	open := p.decisions.Filter(func(v factor.Var) bool {
		_, isFixed := p.PolicyAt(fixed, p.Nodes[v.ID].Name)
		_, isTaken := p.Known[v]
		return !isFixed && !isTaken
	})
	step := func(v factor.Var) int {
		if p.writtenNode(v).Repeats {
			return p.stepOf(v)
		}
		return process.Once
	}
	lean.Sort(open, func(a, b factor.Var) int { return cmp.Compare(step(a), step(b)) })
	sight := graph.NewSight(p.Drawn, p.Recall == model.Full)
	remembers := func(decisions factor.Scope) bool {
		var seen factor.Scope
		for _, v := range decisions {
			if p.Recall != model.Full || p.Policies[v.ID] > 0 || !sight.Covers(v, seen) {
				return false
			}
			seen = seen.Union(p.Drawn.Node(v).Parents.Filter(func(parent factor.Var) bool { return !decisions.Has(parent) }))
		}
		return true
	}
	for len(open) > 0 {
		first := p.writtenNode(open[0])
		own := open.Filter(func(v factor.Var) bool { return p.writtenNode(v).Agent == first.Agent })
		if !remembers(own) || slices.ContainsFunc(p.agents, func(a agent) bool { return p.writtenNode(a.decisions[0]).Agent == first.Agent }) {
			own = open.Filter(func(v factor.Var) bool { return p.writtenNode(v) == first })
		}
		p.agents, open = append(p.agents, agent{own, remembers(own)}), open.Filter(func(v factor.Var) bool { return !own.Has(v) })
	}
	p.findReads(sight)
}

// Memories counts the agents that remember, and says whether that is one who takes every open decision.
func (p *Process) Memories() (count int, isAlone bool) {
	for _, a := range p.agents {
		if a.remembers {
			count++
		}
	}
	return count, count == 1 && len(p.agents) == 1
}

func (p *Process) agentOf(decision factor.Var) int {
	return slices.IndexFunc(p.agents, func(a agent) bool { return a.decisions.Has(decision) })
}

// findReads lists what each decision newly observes. One that remembers also reads what it recalls through the decisions
// of others, up to one step back. It need not read its own earlier actions, unless they limit what it may do.
func (p *Process) findReads(sight *graph.Sight) {
	p.reads = map[factor.Var]factor.Scope{}
	// missed has what an agent sees and never reads.
	var missed factor.Scope
	for _, a := range p.agents {
		var earlier factor.Var
		for _, decision := range a.decisions {
			parents, allowed := p.Drawn.Node(decision).Parents, p.allowed[decision]
			p.reads[decision] = parents.Filter(func(v factor.Var) bool {
				return !a.remembers || !a.decisions.Has(v) || allowed != nil && allowed.Scope.Has(v)
			})
			if !a.remembers {
				continue
			}
			for _, v := range slices.Backward(p.unknown(sight.Beyond(decision, earlier, len(p.Nodes)))) {
				if step := p.stepOf(decision); p.writtenNode(v).Repeats && p.stepOf(v) < step-1 && step >= p.Span()-2 && p.writtenNode(decision).Repeats {
					missed = append(missed, v)
				} else if !parents.Has(v) && !a.decisions.Has(v) {
					p.reads[decision] = append(p.reads[decision], v)
				}
			}
			earlier = decision
		}
	}
	// A bound must count what the other decisions see, unless the one agent reads all that it recalls of that.
	if _, isAlone := p.Memories(); p.Recall == model.Full && p.agents != nil && (!isAlone || missed != nil || p.recallsLate()) {
		for _, decision := range p.decisions {
			if p.agentOf(decision) < 0 {
				p.reads[decision] = p.unknown(p.Drawn.Node(decision).Parents)
			}
		}
	}
}

// recallsLate reports whether the one agent has not come to recall, by the end of the opening, what one of its decisions before the last step saw.
func (p *Process) recallsLate() bool {
	own := p.agents[0].decisions
	last := own[len(own)-1]
	return slices.ContainsFunc(p.decisions, func(v factor.Var) bool {
		n := p.writtenNode(v)
		return n.Agent == p.writtenNode(last).Agent && (!n.Repeats || p.stepOf(v) < p.Span()-1) &&
			slices.ContainsFunc(p.unknown(p.Drawn.Node(v).Parents), func(seen factor.Var) bool { return seen != last && !p.Sees(last, seen) })
	})
}

// isNarrow reports whether a model that can be written out is worth a try as a loop.
func (p *Process) isNarrow() bool {
	const mostCells = 1 << 22
	return p.Steps.Cycle > 0 && slices.ContainsFunc(p.agents, func(a agent) bool { return len(a.decisions) > 1 }) &&
		!slices.ContainsFunc(slices.Concat(p.Steps.Segments...), func(l *process.Layer) bool { return p.Steps.Cells(l.Held) > mostCells }) &&
		!slices.ContainsFunc(p.Steps.Segments[p.Steps.Cycle+1], func(l *process.Layer) bool { return l.IsDecision && p.Steps.Nodes[l.Node].Step == process.Once })
}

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
