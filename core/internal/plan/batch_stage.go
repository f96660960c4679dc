package plan

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"limid/core/internal/budget"
	"limid/core/internal/circuit"
	"limid/core/internal/factor"
	"limid/core/internal/kernel"
	"limid/core/internal/method/mdp"
	"limid/core/internal/process"
	"limid/core/model"
	"limid/internal/lean"
)

// A Stage is the process of a batch, on which some strategies can be played.
type Stage struct {
	*Process
	Flow *process.Flow
	// Impossible is the error for a draw at which the findings cannot occur.
	Impossible error
	batch      *Batch
}

// Stage builds one for strategies that read no more than some given ones.
func (batch *Batch) Stage(b *budget.Budget, strategies ...model.Strategy) (*Stage, error) {
	return batch.stage(strategies, nil, b)
}

// stage also has the states of some decisions tell the given variables apart.
func (batch *Batch) stage(strategies []model.Strategy, reads map[factor.Var]factor.Scope, b *budget.Budget) (*Stage, error) {
	m, r := batch.wired, Request{Traces: true, Nodes: []string{}}
	e, err := m.resolveBeforeChoice(batch.findings)
	if err != nil {
		return nil, err
	}
	for _, events := range batch.events {
		r.Nodes = slices.AppendSeq(r.Nodes, maps.Keys(events))
	}
	p := &Process{Problem: &Problem{Model: m, Findings: e.applied, Known: e.known}, places: map[factor.Var]int32{}}
	nodes, discounts, err := p.nodes(e, r)
	if err != nil {
		return nil, err
	}
	if m.Span() == 0 {
		p.onDemand(nodes)
	}
	for decision, scope := range reads {
		nodes[p.places[decision]].Reads = p.placesOf(scope)
	}
	s, shape, withFindings := &Stage{Process: p, Impossible: e.impossible(), batch: batch}, m.stepsShape(), 0
	for _, strategy := range strategies {
		if err := s.addReads(nodes, strategy, shape.Repeats); err != nil {
			return nil, err
		}
	}
	if shape.Detailed = shape.Span + 1; len(e.likelihoods) > 0 {
		withFindings = shape.WithFindings()
	}
	p.Steps = process.Lay(nodes, shape, discounts)
	if err := p.Steps.Build(b.Unstoppable().Capped(min(max(b.Left()/4, buildingWork/10), buildingWork))); err != nil {
		// A row that must not occur may be reached only by entries that are zero at every draw.
		return nil, process.ErrTooWide
	}
	size := batch.Circuit.Size
	s.Flow = process.NewFlow(p.Steps, batch.Circuit, func(node int32) bool {
		return batch.Wiring.Tables[p.owners[node]] != nil || batch.Wiring.IsOpaque[p.owners[node]]
	}, withFindings)
	return s, batch.charge(size, b)
}

// onDemand has each node of a model without steps come only when a utility needs it, the earliest utility first.
// Where a cohort was written out step by step, all its ages are certain, and would otherwise be held from the start.
func (p *Process) onDemand(nodes []process.Node) {
	var utilities []int
	for i := range nodes {
		n := &nodes[i]
		if !n.IsDecision {
			// What a node observes comes in first, and so here the parent with the longest past.
			n.Observes = lean.Sorted(n.Parents, func(a, b int32) int { return cmp.Compare(b, a) })
		}
		if n.Size == 0 {
			utilities = append(utilities, i)
		} else if n.Size > 1 && n.States != nil && !slices.Contains(n.States, process.Impossible) {
			n.Chances = &kernel.Matrix{Starts: []int32{0}}
			for _, state := range n.States {
				n.Chances.Add(state, 1)
				n.Chances.EndRow()
			}
			n.States = nil
		}
	}
	settled := func(i int) int32 { return slices.Max(append([]int32{0}, nodes[i].Parents...)) }
	given, owners := slices.Clone(nodes), slices.Clone(p.owners)
	for k, i := range lean.Sorted(utilities, func(i, j int) int { return cmp.Compare(settled(i), settled(j)) }) {
		nodes[utilities[k]], p.owners[utilities[k]] = given[i], owners[i]
	}
}

// addReads takes a policy that looks back any number of steps, where all are written out.
func (s *Stage) addReads(nodes []process.Node, strategy model.Strategy, repeats bool) error {
	if repeats {
		return (&translation{Process: s.Process, nodes: nodes}).addReads(Request{Fixed: strategy})
	} else if err := s.CheckStrategy(strategy); err != nil {
		return err
	}
	for _, decision := range s.decisions {
		policy, n := s.PolicyOf(strategy, s.Nodes[decision.ID].Name), &nodes[s.places[decision]]
		if policy.Rule != nil || policy.Controller != nil {
			return process.ErrTooWide
		}
		for _, v := range s.unknown(s.scopeOf(policy.Observes)) {
			if !s.Sees(decision, v) {
				return s.unseen(decision, v)
			} else if n.IsDecision && !slices.Contains(n.Reads, s.places[v]) {
				n.Reads = append(n.Reads, s.places[v])
			}
		}
	}
	return nil
}

// runs is Runs for any table that addReads takes.
func (s *Stage) runs(strategy model.Strategy) (runs mdp.Strategy, err error) {
	if s.Steps.Repeats {
		return s.Runs(strategy)
	}
	for at, segment := range s.Steps.Segments {
		runs = append(runs, mdp.Run{Segment: at, Times: 1, Choices: make(process.Choices, len(segment))})
		for k, l := range segment {
			if !l.IsDecision {
				continue
			}
			if policy := s.PolicyOf(strategy, s.Nodes[s.vars[l.Node].ID].Name); policy.Table != nil {
				own, err := s.unnamed(s.vars[l.Node], policy)
				if err != nil {
					return nil, err
				}
				runs[at].Choices[k] = s.entriesOf(l, own.Choices)
			}
		}
	}
	return runs, nil
}

// Play gives the wires of a strategy's total utility, then of each criterion, and then of the chance of each of the batch's events.
func (s *Stage) Play(strategy model.Strategy, b *budget.Budget) ([]circuit.Wire, error) {
	c, size := s.batch.Circuit, s.batch.Circuit.Size
	runs, err := s.runs(strategy)
	if err != nil {
		return nil, err
	}
	if s.IsEndless() {
		// What is left of the sum after these steps is rounding.
		discount := slices.Max(append(s.Flow.Earning(s.Steps.Cycle), 0))
		if runs[len(runs)-1].Times = int(min(math.Log(1e-15)/math.Log(discount)+1, model.MaxSteps+1)); discount == 1 || runs[len(runs)-1].Times > model.MaxSteps {
			return nil, process.ErrTooWide
		}
	}
	walk := func(avoided [][]bool) *process.Walk {
		w := s.Flow.Walk()
		w.Avoided = avoided
		for _, run := range runs {
			w.Take(run.Segment, run.Choices, run.Times)
		}
		return w
	}
	wires := make([]circuit.Wire, 1+len(s.Criteria))
	for column, reward := range walk(nil).Rewards {
		wires[1+s.criteria[column]] = c.Sum(circuit.One, wires[1+s.criteria[column]], circuit.One, reward)
	}
	for k, weight := range s.batch.Wiring.Weights {
		wires[0] = c.Sum(circuit.One, wires[0], weight, wires[1+k])
	}
	for _, events := range s.batch.events {
		wires = append(wires, c.Sum(circuit.One, circuit.One, c.Constant(-1), walk(s.marked(events)).Weights[0]))
	}
	b.Spend(int64(s.Steps.Bytes) * int64(len(runs)) / int64(len(s.Steps.Segments)) * int64(1+len(s.batch.events)))
	return wires, s.batch.charge(size, b)
}

// marked has, by node of the process, the states that are among some events.
func (s *Stage) marked(events Events) [][]bool {
	marks := make([][]bool, len(s.vars))
	for node, v := range s.vars {
		if !s.isShown(v) {
			continue
		}
		n := &s.Nodes[v.ID]
		for _, state := range n.States {
			marks[node] = append(marks[node], slices.Contains(events[n.Name], state) || slices.Contains(events[s.writtenNode(v).Name], state))
		}
	}
	return marks
}
