package plan

import (
	"cmp"
	"slices"

	"limid/core/internal/factor"
	"limid/core/internal/graph"
	"limid/core/internal/process"
	"limid/core/model"
	"limid/internal/lean"
)

// This file divides the open decisions of a process with hidden state among agents, and finds what each reads.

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
