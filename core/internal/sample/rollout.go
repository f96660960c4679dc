package sample

import (
	"slices"

	"limid/core/internal/factor"
	"limid/core/internal/kernel"
)

// A window is the part of the diagram that a rollout plays again, and the tables that it adds up.
type window struct {
	nodes  []int32
	tables []lookup
}

// windowOf runs from a stage to the end, or to the next stage if the rest has been fitted.
func (l *learner) windowOf(stage int) (w window) {
	last := len(l.stages) - 1
	if l.truncated {
		last, w.tables = stage, slices.Clone(l.future)
	}
	for _, segment := range l.segments[stage : last+1] {
		w.nodes = append(w.nodes, segment.nodes...)
		for _, u := range segment.utilities {
			w.tables = append(w.tables, l.utilities[u])
		}
	}
	slices.Sort(w.nodes)
	return w
}

// reads lists the nodes that a node's state is computed from.
func (l *learner) reads(i int32) []int32 {
	p := l.policies[i]
	if p == nil {
		return l.chances[i].nodes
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
func (l *learner) below(w window, decision factor.Var) (part window) {
	changed := map[int32]bool{int32(l.At(decision)): true}
	touched := func(nodes []int32) bool { return slices.ContainsFunc(nodes, func(i int32) bool { return changed[i] }) }
	for _, i := range w.nodes {
		if touched(l.reads(i)) {
			changed[i], part.nodes = true, append(part.nodes, i)
		}
	}
	for _, t := range w.tables {
		if touched(t.nodes) {
			part.tables = append(part.tables, t)
		}
	}
	l.Work += 150 * int64(len(w.nodes)+len(w.tables))
	return part
}

// replay plays a window again from the first stored runs, batch by batch, with
// fresh noise. It shows visit each batch and where that starts.
func (l *learner) replay(w window, runs int, visit func(states batch, start int)) bool {
	states, inputs := l.view, l.inputsOf(w)
	for _, i := range w.nodes {
		states[i] = l.baseline[i]
	}
	for start := 0; start < runs; start += l.runs {
		for _, i := range inputs {
			states[i] = l.stored[i][start:][:l.runs]
		}
		l.shuffle(w.nodes)
		l.play(w.nodes, states)
		if visit(states, start); !l.Settle() {
			return false
		}
	}
	return true
}

// inputsOf lists the nodes outside a window that it reads.
func (l *learner) inputsOf(w window) (inputs []int32) {
	for _, i := range w.nodes {
		inputs = append(inputs, l.reads(i)...)
	}
	for _, t := range w.tables {
		inputs = append(inputs, t.nodes...)
	}
	l.Work += 60 * int64(len(inputs))
	slices.Sort(inputs)
	return slices.DeleteFunc(slices.Compact(inputs), func(i int32) bool {
		_, inside := slices.BinarySearch(w.nodes, i)
		return inside
	})
}

// weighStored puts some nodes into the weights of the stored runs, or with a sign of -1 takes them out.
func (l *learner) weighStored(nodes []int32, sign float64) {
	if l.mixture == nil {
		return
	}
	states, own := l.view, newLogRatios(len(l.storedRatios), l.runs)
	for start := 0; start < l.count; start += l.runs {
		for _, i := range nodes {
			if t := l.chances[i].tilt; t != nil {
				for _, j := range t.family.nodes {
					states[j] = l.stored[j][start:][:l.runs]
				}
			}
		}
		l.addLogRatios(own, nodes, states)
		before := l.ratiosFrom(start)
		for k := range own {
			kernel.AddScaled(before[k], own[k], sign)
			clear(own[k])
		}
		l.weights(l.storedWeights[start:][:l.runs], before, nil, nil)
	}
}

// ratiosFrom is storedRatios for one batch.
func (l *learner) ratiosFrom(start int) (ratios logRatios) {
	for _, all := range l.storedRatios {
		ratios = append(ratios, all[start:][:l.runs])
	}
	return ratios
}

// total sets each run's sum to that of some tables, weighted for the stored run and for the window as just played.
func (l *learner) total(sums []float64, tables []lookup, w window, states batch, start int) {
	clear(sums)
	l.add(sums, tables, states)
	if l.mixture != nil {
		l.weights(l.points[0], l.ratiosFrom(start), w.nodes, states)
		multiply(sums, l.points[0])
	}
}

// returns is the weighted total of a window in each of the first stored runs, or nil if it was stopped.
func (l *learner) returns(w window, runs int) []float64 {
	totals := make([]float64, runs)
	if !l.replay(w, runs, func(states batch, start int) { l.total(totals[start:][:l.runs], w.tables, w, states, start) }) {
		return nil
	}
	return totals
}

// advantages finds, for each member, each of its other actions and each stored
// run, the weighted gain of taking that action alone. The members must be idle. If
// unseen is set, it leaves out the tables that the member sees.
func (l *learner) advantages(w window, g group, runs int, unseen bool) [][][]float64 {
	gains, parts := make([][][]float64, len(g.members)), make([]window, len(g.members))
	for m, v := range g.members {
		if parts[m] = l.below(w, v); unseen {
			parts[m].tables = slices.DeleteFunc(parts[m].tables, func(t lookup) bool { return l.sees(v, t) })
		}
		for range v.Size - 1 {
			gains[m] = append(gains[m], make([]float64, runs))
		}
	}
	idle, action := make([]float64, l.runs), make([]int32, l.runs)
	ok := l.replay(w, runs, func(states batch, start int) {
		for m, v := range g.members {
			part := parts[m]
			l.total(idle, part.tables, w, states, start)
			states[l.At(v)] = action
			for _, i := range part.nodes {
				states[i] = l.deviation[i]
			}
			for k, gain := range gains[m] {
				fill(action, g.other(k))
				l.play(part.nodes, states)
				gain = gain[start:][:l.runs]
				l.total(gain, part.tables, w, states, start)
				subtractInUnits(gain, idle, l.unit)
			}
			states[l.At(v)] = l.baseline[l.At(v)]
			for _, i := range part.nodes {
				states[i] = l.baseline[i]
			}
			l.Work += int64(4 * l.runs * len(gains[m]))
		}
	})
	if !ok {
		return nil
	}
	return gains
}

// sees reports whether a table is over a decision and what that observes. It then needs no learning, and is a score as it stands.
func (l *learner) sees(decision factor.Var, t lookup) bool {
	parents := l.Node(decision).Parents
	return t.scope.Has(decision) && !slices.ContainsFunc(t.scope, func(v factor.Var) bool { return v != decision && !parents.Has(v) })
}

// other is a member's k-th action that is not the idle one.
func (g group) other(k int) int32 {
	if int32(k) >= g.idle {
		k++
	}
	return int32(k)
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
