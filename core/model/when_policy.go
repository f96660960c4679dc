package model

import "slices"

// possibleRows marks those of a decision's table that the conditions of what it observes allow. It is nil where the policy keeps them all.
func (c *Checked) possibleRows(decision string, observes []Variable) (possible []bool) {
	const mostRows = 1 << 22
	if n := c.Names().Node(decision); !c.isAsymmetric || n == nil || n.forbids || n.Policy != "" || combinations(observes) > mostRows {
		return nil
	}
	strides := make([]int, len(observes))
	for k := range observes {
		strides[k] = combinations(observes[k+1:])
	}
	for k, v := range observes {
		at, _ := c.Locate(v.Name)
		own := c.Nodes[at.Node].condition
		if own == nil || own.happens == nil {
			continue
		}
		// seen has the place among the observations of each node that the condition reads, or -1.
		seen := make([]int, len(own.reads))
		for j, read := range own.reads {
			seen[j] = slices.IndexFunc(observes, func(w Variable) bool {
				other, _ := c.Locate(w.Name)
				n := &c.Nodes[other.Node]
				return n.Name == read.Name && (!n.Repeats || c.Nodes[at.Node].Repeats && other.Step == at.Step && w.Previous == v.Previous)
			})
		}
		// These mark the first row of each combination of those in which the node may happen, and in which it may not.
		may, mayNot := make([]bool, combinations(observes)), make([]bool, combinations(observes))
		for row, happens := range own.happens {
			first := 0
			for j, state := range statesOf(own.reads, row) {
				if seen[j] >= 0 {
					first += state * strides[seen[j]]
				}
			}
			may[first], mayNot[first] = may[first] || happens, mayNot[first] || !happens
		}
		if possible == nil {
			possible = slices.Repeat([]bool{true}, len(may))
		}
		for row := range possible {
			first, isOther := 0, row/strides[k]%len(v.States) == own.otherwise
			for _, j := range seen {
				if j >= 0 {
					first += row / strides[j] % len(observes[j].States) * strides[j]
				}
			}
			possible[row] = possible[row] && (isOther && mayNot[first] || may[first] && (!isOther || !own.isAbsent))
		}
	}
	return possible
}

// PossibleRows marks the combinations of a decision's observations that their conditions allow. It is nil where it can rule none out.
func (n Names) PossibleRows(decision string, observes []Variable) []bool {
	if slices.ContainsFunc(observes, func(v Variable) bool { return n.Node(v.Name) == nil }) {
		return nil
	}
	return n.written.possibleRows(decision, observes)
}

// appendPossible writes the rows of a table that can occur. A branch whose rows agree is that action.
// One at which the decision does not happen stands for no row at which it would.
func appendPossible(dst []byte, p Policy, possible []bool, otherwise int) []byte {
	first, agree := p.Table[max(slices.Index(possible, true), 0)], true
	for row, action := range p.Table {
		agree = agree && (action == first || !possible[row] && int(first) != otherwise)
	}
	if agree {
		return AppendJSONString(dst, p.Actions[first])
	}
	size, written, part := len(p.Table)/len(p.Observes[0].States), 0, p
	dst = append(dst, '{')
	for k, state := range p.Observes[0].States {
		if own := possible[k*size:][:size]; slices.Contains(own, true) {
			part.Observes, part.Table = p.Observes[1:], p.Table[k*size:][:size]
			dst = appendPossible(appendKey(appendComma(dst, written), state), part, own, otherwise)
			written++
		}
	}
	return append(dst, '}')
}

// appendAsymmetric is appendTablePolicy in a model with conditions.
func (c *Checked) appendAsymmetric(dst []byte, decision string, p Policy) []byte {
	if possible := c.possibleRows(decision, p.Observes); possible == nil {
		dst = appendTablePolicy(dst, p)
		dst = dst[:len(dst)-1]
	} else {
		otherwise, _ := c.Names().Node(decision).Elsewhere()
		dst = appendPossible(append(appendObserves(dst, p.Observes), `, "choose": `...), p, possible, otherwise)
	}
	absent := make([]string, len(p.Observes))
	for k, v := range p.Observes {
		if state, isAbsent := c.Names().Node(v.Name).Elsewhere(); isAbsent {
			absent[k] = v.States[state]
		}
	}
	return append(appendOtherwise(dst, p.Observes, absent), '}')
}

// appendOtherwise adds the state that a policy assumes for each observation which may be left out. The others have none.
func appendOtherwise(dst []byte, observes []Variable, absent []string) []byte {
	states := map[string]string{}
	for k, state := range absent {
		if state != "" {
			states[observes[k].Name] = state
		}
	}
	if len(states) == 0 {
		return dst
	}
	return AppendEvidence(append(dst, `, "otherwise": `...), states)
}
