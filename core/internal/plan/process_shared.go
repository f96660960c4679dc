package plan

import (
	"cmp"
	"maps"
	"slices"

	"limid/core/internal/method/mdp"
	"limid/core/internal/process"
	"limid/core/model"
	"limid/internal/lean"
)

// OpenShared lists the layers of the cycle whose decisions have a shared policy that is not given. It fails
// unless each such policy is that of one repeating decision, and is given, if at all, under the decision's own name.
func (p *Process) OpenShared(fixed, start model.Strategy) (layers []int, err error) {
	owners := map[string]*model.Node{}
	for _, decision := range p.decisions {
		n := p.writtenNode(decision)
		if n.Policy == "" {
			continue
		}
		if owners[n.Policy] = cmp.Or(owners[n.Policy], n); owners[n.Policy] != n || p.Steps.Cycle == 0 && n.Repeats {
			return nil, unsuited(model.InvalidModel, "steps", `%s shares its policy with %s, which cannot be endless yet. Give each its own (steps).`, model.Label(n.Name), model.Label(owners[n.Policy].Name))
		}
	}
	for _, name := range slices.Concat(lean.Keys(fixed), lean.Keys(start)) {
		at, _ := p.Locate(name)
		if n := p.Names().Node(name); n.Policy != "" && n.Repeats && at.Step != model.EveryStep && (at.Step > 0 || !p.startsApart(p.Var(p.Index[name]))) {
			return nil, unsuitedPolicy(name, ": its steps share a policy, so give that under the name "+model.Quote(n.Name)+".")
		}
	}
	for k, l := range p.Steps.Segments[p.Steps.Cycle] {
		if l.IsDecision && p.Steps.Cycle > 0 && p.Policies[p.vars[l.Node].ID] > 0 && !p.isFixed(p.vars[l.Node], fixed) {
			layers = append(layers, k)
		}
	}
	return layers, nil
}

// Sharing is a strategy with shared policies. Beside the fixed ones, each of some layers of the cycle follows at every step its table in one run of s.
func (p *Process) Sharing(s mdp.Strategy, at int, layers []int, fixed model.Strategy) (model.Strategy, error) {
	r, shared := policyReader{Process: p, strategy: s}, model.Strategy{}
	maps.Copy(shared, fixed)
	for _, k := range layers {
		l := p.Steps.Segments[p.Steps.Cycle][k]
		table, err := r.table(at, k)
		if err != nil {
			return nil, err
		}
		r.extend(table, l, map[*process.Layer]bool{})
		decision, first := p.vars[l.Node], p.Copies(int(p.Origin(int(p.vars[l.Node].ID)).Node))[0]
		shared[p.writtenNode(decision).Name], _ = p.AtEveryStep(p.policyOf(l, table), p.stepOf(decision))
		// A step 0 that is apart keeps a policy of its own.
		if own := slices.IndexFunc(p.Steps.Segments[1], func(l *process.Layer) bool { return l.IsDecision && int(p.vars[l.Node].ID) == first }); own >= 0 && p.startsApart(p.Var(first)) {
			if table, err = r.table(1, own); err != nil {
				return nil, err
			}
			shared[p.Nodes[first].Name] = p.policyOf(p.Steps.Segments[1][own], table)
		}
	}
	return shared, nil
}

// SpreadOverSteps copies each shared policy that is not fixed to the steps that follow it, where that keeps the strategy small.
func (p *Process) SpreadOverSteps(s, fixed model.Strategy) model.Strategy {
	stretches := map[int][]model.Stretch{}
	for i := range p.Written.Nodes {
		n := &p.Written.Nodes[i]
		if _, isFixed := fixed[n.Name]; n.Policy == "" || !n.Repeats || isFixed {
			continue
		}
		policy, from := s[n.Name], n.FirstStep()
		delete(s, n.Name)
		for step := from; step < p.Span(); step++ {
			if _, hasOwn := s[model.StepName(n.Name, step)]; hasOwn {
				stretches[i], from = append(stretches[i], model.Stretch{From: from, Steps: step - from, Policy: policy}), step+1
			}
		}
		stretches[i] = append(stretches[i], model.Stretch{From: from, Steps: p.Written.Steps - from, Policy: policy})
	}
	p.AddStretches(s, stretches)
	return s
}
