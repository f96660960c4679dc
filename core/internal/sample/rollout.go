package sample

import (
	"slices"

	"limid/core/internal/budget"
	"limid/core/internal/diagram"
	"limid/core/internal/factor"
	"limid/core/internal/kernel"
)

// A Window is the part of the diagram that a rollout plays again, and the tables that it adds up.
type Window struct {
	Nodes  []int32
	Tables []Lookup
}

// Rollouts stores some runs, and plays windows of them again on common random numbers.
type Rollouts struct {
	*Simulator
	// Stored has Count runs. Weights and storedRatios are those of each, up to the window in hand.
	Stored       Batch
	Count        int
	Weights      []float64
	storedRatios logRatios

	baseline, deviation Batch
	// view is scratch space for a batch whose states lie in those above.
	view Batch
}

// NewRollouts has no runs yet.
func NewRollouts(d *diagram.Diagram, seed uint64, b *budget.Budget) *Rollouts {
	s := NewSimulator(d, seed, b)
	return &Rollouts{Simulator: s, baseline: s.newBatch(s.Length), deviation: s.newBatch(s.Length), view: make(Batch, len(d.Nodes))}
}

// Store simulates Count runs. A decision that is marked, by node, takes a random action with the given probability.
func (r *Rollouts) Store(slips []bool, slip float64) bool {
	r.Stored = r.newBatch(r.Count)
	nodes, states := kernel.Counting[int32](len(r.Nodes)), r.view
	threshold := int32(min(max(slip, 0.01)*noiseRange, noiseRange-1))
	for start := 0; start < r.Count; start += r.Length {
		for i := range states {
			states[i] = r.Stored[i][start:][:r.Length]
		}
		r.shuffle(nodes)
		for i := range nodes {
			if r.play(nodes[i:i+1], states); !slips[i] {
				continue
			}
			for run, noise := range r.noise[i] {
				if noise < threshold {
					states[i][run] = noise % r.Nodes[i].Size
				}
			}
			r.Work += 3 * int64(r.Length)
		}
		if !r.Settle() {
			return false
		}
	}
	r.Weights = slices.Repeat([]float64{1}, r.Count)
	if r.mixture != nil {
		r.storedRatios = newLogRatios(len(r.mixture.logRatios), r.Count)
	}
	r.WeighStored(nodes, 1)
	return true
}

// Forget frees the stored runs.
func (r *Rollouts) Forget() { r.Stored, r.storedRatios, r.Weights = nil, nil, nil }

// IsWeighted reports whether any weight differs from 1.
func (r *Rollouts) IsWeighted() bool { return r.mixture != nil }

// reads lists the nodes that a node's state is computed from.
func (r *Rollouts) reads(i int32) []int32 {
	p := r.policies[i]
	if p == nil {
		return r.chances[i].nodes
	}
	nodes := slices.Clone(p.choices.nodes)
	members := p.group
	if members == nil {
		members = []*policy{p}
	} else if !p.leads {
		return []int32{slices.MinFunc(members, func(a, b *policy) int { return int(a.node - b.node) }).node}
	}
	for _, member := range members {
		for _, sc := range member.scores {
			nodes = append(nodes, sc.nodes...)
		}
	}
	return nodes
}

// below is the part of a window that a change of one decision can reach.
func (r *Rollouts) below(w Window, decision factor.Var) (part Window) {
	changed := map[int32]bool{int32(r.At(decision)): true}
	touched := func(nodes []int32) bool { return slices.ContainsFunc(nodes, func(i int32) bool { return changed[i] }) }
	for _, i := range w.Nodes {
		if touched(r.reads(i)) {
			changed[i], part.Nodes = true, append(part.Nodes, i)
		}
	}
	for _, t := range w.Tables {
		if touched(t.nodes) {
			part.Tables = append(part.Tables, t)
		}
	}
	r.Work += 150 * int64(len(w.Nodes)+len(w.Tables))
	return part
}

// replay plays a window again from the first stored runs, batch by batch, with
// fresh noise. It shows visit each batch and where that starts.
func (r *Rollouts) replay(w Window, runs int, visit func(states Batch, start int)) bool {
	states, inputs := r.view, r.InputsOf(w)
	for _, i := range w.Nodes {
		states[i] = r.baseline[i]
	}
	for start := 0; start < runs; start += r.Length {
		for _, i := range inputs {
			states[i] = r.Stored[i][start:][:r.Length]
		}
		r.shuffle(w.Nodes)
		r.play(w.Nodes, states)
		if visit(states, start); !r.Settle() {
			return false
		}
	}
	return true
}

// InputsOf lists the nodes outside a window that it reads.
func (r *Rollouts) InputsOf(w Window) (inputs []int32) {
	for _, i := range w.Nodes {
		inputs = append(inputs, r.reads(i)...)
	}
	for _, t := range w.Tables {
		inputs = append(inputs, t.nodes...)
	}
	r.Work += 60 * int64(len(inputs))
	slices.Sort(inputs)
	return slices.DeleteFunc(slices.Compact(inputs), func(i int32) bool {
		_, inside := slices.BinarySearch(w.Nodes, i)
		return inside
	})
}

// WeighStored puts some nodes into the weights of the stored runs, or with a sign of -1 takes them out.
func (r *Rollouts) WeighStored(nodes []int32, sign float64) {
	if r.mixture == nil {
		return
	}
	states, own := r.view, newLogRatios(len(r.storedRatios), r.Length)
	for start := 0; start < r.Count; start += r.Length {
		for _, i := range nodes {
			if t := r.chances[i].tilt; t != nil {
				for _, j := range t.family.nodes {
					states[j] = r.Stored[j][start:][:r.Length]
				}
			}
		}
		r.addLogRatios(own, nodes, states)
		before := r.ratiosFrom(start)
		for k := range own {
			kernel.AddScaled(before[k], own[k], sign)
			clear(own[k])
		}
		r.weights(r.Weights[start:][:r.Length], before, nil, nil)
	}
}

// ratiosFrom is storedRatios for one batch.
func (r *Rollouts) ratiosFrom(start int) (ratios logRatios) {
	for _, all := range r.storedRatios {
		ratios = append(ratios, all[start:][:r.Length])
	}
	return ratios
}

// total sets each run's sum to that of some tables, weighted for the stored run and for the window as just played.
func (r *Rollouts) total(sums []float64, tables []Lookup, w Window, states Batch, start int) {
	clear(sums)
	r.add(sums, tables, states)
	if r.mixture != nil {
		r.weights(r.points[0], r.ratiosFrom(start), w.Nodes, states)
		kernel.Multiply(sums, r.points[0])
	}
}

// Returns is the weighted total of a window in each of the first stored runs, or nil if it was stopped.
func (r *Rollouts) Returns(w Window, runs int) []float64 {
	totals := make([]float64, runs)
	if !r.replay(w, runs, func(states Batch, start int) { r.total(totals[start:][:r.Length], w.Tables, w, states, start) }) {
		return nil
	}
	return totals
}

// Advantages finds, by action after the first and then by stored run, how many units a decision gains over its first action,
// at which it is held. It leaves out the tables that are known. It gives nil if the budget stops.
func (r *Rollouts) Advantages(w Window, v factor.Var, unit float64, known func(factor.Var, Lookup) bool) (gains [][]float64) {
	part := r.below(w, v)
	part.Tables = slices.DeleteFunc(part.Tables, func(t Lookup) bool { return known(v, t) })
	for range v.Size - 1 {
		gains = append(gains, make([]float64, r.Count))
	}
	idle, action := make([]float64, r.Length), make([]int32, r.Length)
	ok := r.replay(w, r.Count, func(states Batch, start int) {
		r.total(idle, part.Tables, w, states, start)
		states[r.At(v)] = action
		for _, i := range part.Nodes {
			states[i] = r.deviation[i]
		}
		for k, gain := range gains {
			fill(action, int32(k+1))
			r.play(part.Nodes, states)
			gain = gain[start:][:r.Length]
			r.total(gain, part.Tables, w, states, start)
			subtractInUnits(gain, idle, unit)
		}
		states[r.At(v)] = r.baseline[r.At(v)]
		for _, i := range part.Nodes {
			states[i] = r.baseline[i]
		}
		r.Work += int64(4 * r.Length * len(gains))
	})
	if !ok {
		return nil
	}
	return gains
}

func fill(states []int32, state int32) {
	states[0] = state
	for n := 1; n < len(states); n *= 2 {
		copy(states[n:], states[:n])
	}
}

func subtractInUnits(values, base []float64, unit float64) {
	for run := range values {
		values[run] = (values[run] - base[run]) / unit
	}
}
