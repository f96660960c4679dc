package model

// A guard holds a formula to the cases in which its node happens. It joins the formula's terms, so each text stays as it was written.
type guard struct {
	when string
	// present has the parents that must not be absent.
	present []mention
	// isOfFirst is set where the formula was written as the node's "first". Step 0 may also have a copy of the usual one.
	isOfFirst bool
}

// A mention names a parent.
type mention struct {
	name       string
	isPrevious bool
}

// conditionStart is added to the places in a guard's condition, to tell them from those in its formula.
const conditionStart = MaxExpression + 1

// guardOf is that of a sheet's formula, which reads some inputs.
func (e *expansion) guardOf(s *sheet, own []input) *guard {
	n := &e.Nodes[s.node]
	g := &guard{when: n.When, isOfFirst: s.isFirst}
	for _, in := range own {
		if n.Type != Decision && e.canBeAbsent(in.node) {
			g.present = append(g.present, mention{e.Nodes[in.node].Name, in.isPrevious})
		}
	}
	return g
}

// guarded is a formula's term where its node happens, and the node's other state elsewhere.
func (f *formula) guarded(t *term) *term {
	n := &f.Nodes[f.node]
	var happens *term
	join := func(op op, args ...*term) *term { return &term{op: op, at: t.at, args: args} }
	require := func(test *term) {
		if happens != nil {
			test = &term{op: opAnd, at: test.at, args: []*term{happens, test}}
		}
		happens = test
	}
	compare := func(op op, k, state int) *term {
		return join(op, &term{op: opParent, index: int32(k)}, &term{op: opNumber, number: f.listed[k].values[state]})
	}
	for _, parent := range f.guard.present {
		k := f.find(parent.name, parent.isPrevious)
		require(compare(opUnequal, k, len(f.listed[k].values)-1))
	}
	if f.guard.when != "" {
		// The expansion has refused a condition with a flaw.
		when, _ := parser{Checked: f.Checked, text: f.guard.when, repeats: n.Repeats, formula: f}.whole()
		when.has(func(part *term) bool { part.at += conditionStart; return false })
		// As an operand of "not", a state that is no number is a fault in the condition.
		require(&term{op: opNot, at: when.at, args: []*term{{op: opNot, at: when.at, args: []*term{when}}}})
	}
	if happens == nil {
		return t
	}
	otherwise := &term{op: opNumber}
	if own := len(f.listed) - 1; n.Type == Decision {
		if otherwise = compare(opEqual, own, n.condition.otherwise); n.condition.isAbsent {
			t = join(opAnd, compare(opUnequal, own, n.condition.otherwise), t)
		}
	} else if n.Type == Chance {
		otherwise.number = f.valueOfState(n.States[n.condition.otherwise])
	}
	return join(opIf, happens, t, otherwise)
}

// faultAt is faultIn for the formula's value. It also gives the formula that is at fault, which may be the condition.
func (f *formula) faultAt(x float64) (source *formula, problem string) {
	kind, place := nanKindOf(x)
	if kind <= aName || place < conditionStart {
		return f, faultIn(f.Text, x)
	}
	when := &formula{Checked: f.Checked, Formula: &Formula{}, node: f.node, isCondition: true}
	return when, faultIn(f.guard.when, kind.at(place-conditionStart))
}
