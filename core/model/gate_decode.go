package model

import "slices"

// gate reads the kind of a node's gate, if it has one. Its numbers can be read only once the parents are known.
func (r *record) gate() (gate *Gate) {
	for _, field := range gateFields {
		if r.values[field] == nil {
			continue
		}
		if gate != nil || r.values["table"] != nil {
			r.fail("."+field, "the node has a gate beside its table or another gate", " Keep one.")
			return nil
		}
		own := record{code: r.code, subject: r.subject, path: func() string { return r.path() + "." + field }}
		known := []string{"leak", "causes"}
		if gate = (&Gate{Kind: GateKind(field)}); gate.Kind == AtLeast {
			known = []string{"count", "of"}
		}
		own.open(r.values[field], "a gate", known)
		if gate.Of, _ = StateName(own.values["of"]); gate.Kind == AtLeast && gate.Of == "" {
			own.wrongKind("of", "the state to count")
		}
		if r.err == nil {
			r.err = own.err
		}
	}
	return gate
}

// readGate flattens the numbers of a gate, part by part.
func (f *flattener) readGate(object map[string]any) *flaw {
	axes := f.axes
	parents, own := axes[:len(axes)-1], axes[len(axes)-1]
	part := func(step string, v any, axes ...Variable) *flaw {
		f.axes, f.base = axes, len(f.cells)
		return f.branch(v, 0, combinations(axes)).under(step)
	}
	if f.gate.Kind == AtLeast {
		return part(".count", object["count"])
	}
	// nothing is the row of a cause that has no effect.
	nothing, row := []float64{0}, []Variable(nil)
	if f.gate.Kind != NoisyOr {
		nothing, row = make([]float64, len(own.States)), []Variable{own}
		if f.gate.Kind == NoisyMin {
			nothing[len(nothing)-1] = 1
		} else {
			nothing[0] = 1
		}
	}
	if object["leak"] == nil {
		f.cells = append(f.cells, nothing...)
	} else if flaw := part(".leak", object["leak"], row...); flaw != nil {
		return flaw
	}

	causes, isList := asList(object["causes"])
	byName, isKeyed := object["causes"].(map[string]any)
	names := f.Nodes[f.node].Parents
	if key, found := strayKey(byName, names); found {
		return &flaw{InvalidModel, ".causes" + keyStep(key), "the gate has the cause " + Quote(key) + `, which is not in "parents"`, Offer(key, names)}
	}
	if isKeyed && len(byName) == len(parents) {
		for _, name := range names {
			causes = append(causes, byName[name])
		}
	} else if !isList || len(causes) != len(parents) {
		return &flaw{InvalidModel, ".causes", "the gate needs " + count(len(parents), "cause") + ", one for each parent", " List them in the parents' order."}
	}
	for k, cause := range causes {
		step, axes := ".causes"+indexStep(k), row
		if isKeyed {
			step = ".causes" + keyStep(names[k])
		}
		if row != nil {
			axes = []Variable{parents[k], own}
			if leavesOutFirst(cause, parents[k].States, len(own.States)) {
				f.cells, axes[0].States = append(f.cells, nothing...), parents[k].States[1:]
			}
		}
		if flaw := part(step, cause, axes...); flaw != nil {
			return flaw
		}
	}
	return nil
}

// leavesOutFirst reports whether a cause has no row for the first of its parent's states.
func leavesOutFirst(cause any, states []string, width int) bool {
	if byState, isKeyed := cause.(map[string]any); isKeyed {
		return len(states) > 1 && byState[states[0]] == nil
	}
	list, _ := asList(cause)
	if isNested(list) {
		width = 1
	}
	return len(states) > 1 && len(list) == (len(states)-1)*width
}

// gateTree is a node's gate as a plain tree. It takes the number of states of each node.
func gateTree(n *Node, sizes map[string]int) any {
	numbers := entries(n.Table, n.Expressions)
	switch n.Gate.Kind {
	case AtLeast:
		return map[string]any{"count": numbers[0], "of": n.Gate.Of}
	case NoisyOr:
		return map[string]any{"leak": numbers[0], "causes": numbers[1:]}
	}
	width := len(n.States)
	leak, numbers, causes := numbers[:width], numbers[width:], []any{}
	for _, parent := range slices.Concat(n.Previous, n.Parents) {
		rows := make([]any, sizes[parent])
		for state := range rows {
			rows[state], numbers = numbers[:width], numbers[width:]
		}
		causes = append(causes, rows)
	}
	return map[string]any{"leak": leak, "causes": causes}
}
