// Package pomdpx reads SARSOP's XML format for factored POMDPs. Each variable becomes a repeating node.
package pomdpx

import (
	"cmp"
	"slices"
	"strings"

	"limid/core/format/internal/draft"
	"limid/core/format/internal/scan"
	"limid/core/format/internal/xmltree"
	"limid/core/model"
	"limid/internal/lean"
)

type reader struct {
	draft.Builder
	// variables has the node that each name in the file stands for.
	variables map[string]*draft.Node
	// laterOf has each state variable after the action, by the same before it.
	laterOf map[*draft.Node]*draft.Node
	// seen has what the agent sees in each of the two slices.
	seen [2][]string
}

// Read returns the checked model of a number of steps, or with none an endless one. A discount that is not nil overrides the file's.
func Read(text string, horizon int, discount *float64) (_ *model.Model, err error) {
	defer scan.Catch(&err)
	root := xmltree.Parse(text, "pomdpx").Only("Description", "Discount", "Variable", "InitialStateBelief", "StateTransitionFunction", "ObsFunction", "RewardFunction")
	r := reader{variables: map[string]*draft.Node{}, laterOf: map[*draft.Node]*draft.Node{}}
	draft.Describe(&r.Notes, root.Attr("id"), root.Child("Description").Text())
	given := root.Need("Discount")
	own := scan.Token{Text: given.Text(), Line: given.Line}.Number()
	if own < 0 || own > 1 {
		scan.Fail(given.Line, "the discount must be from 0 to 1.")
	}
	for e := range root.Need("Variable").Only("StateVar", "ObsVar", "ActionVar", "RewardVar").All("") {
		r.declare(e)
	}
	for e := range root.Child("InitialStateBelief").List("CondProb") {
		r.define(e, "a state variable before the first action", func(n *draft.Node) bool { return r.laterOf[n] != nil })
	}
	for _, section := range []string{"StateTransitionFunction", "ObsFunction"} {
		for e := range root.Child(section).List("CondProb") {
			r.define(e, "a state variable after the action, or an observation", func(n *draft.Node) bool { return n.Type == model.Chance && n.Slice.Time == 1 })
		}
	}
	for e := range root.Child("RewardFunction").List("Func") {
		r.define(e, "a reward variable", func(n *draft.Node) bool { return n.Type == model.Utility })
	}
	for _, n := range slices.Clone(r.Nodes) {
		if n.Type == model.Decision {
			later := r.AddInSlice(n.Line, n.Slice.Base, 1, n.Type)
			n.Parents, later.Parents, later.States = r.seen[0], r.seen[1], n.States
		} else if n.Table == nil {
			n.Fail("the file has no table for it. Add one.")
		}
	}
	r.Remember()
	r.Repeat(cmp.Or(horizon, model.Forever), *cmp.Or(discount, &own))
	return r.Finish(model.Full), nil
}

// declare names a state variable by what its two names share, where they end in _0 and _1, and otherwise by the later one.
func (r *reader) declare(e *xmltree.Element) {
	add := func(attribute, base string, time int, kind model.Type, states []string) *draft.Node {
		name := e.Attr(attribute)
		if name == "" || r.variables[name] != nil {
			scan.Fail(e.Line, "<%s> needs a %s that no other variable has.", e.Name, attribute)
		}
		n := r.AddInSlice(e.Line, cmp.Or(base, name), time, kind)
		r.variables[name], n.States = n, states
		return n
	}
	switch strings.ToLower(e.Name) {
	case "statevar":
		base, states := e.Attr("vnameCurr"), r.values(e, "s")
		if shared, ends := strings.CutSuffix(base, "_1"); ends && e.Attr("vnamePrev") == shared+"_0" {
			base = shared
		}
		before := add("vnamePrev", base, 0, model.Chance, states)
		r.laterOf[before] = add("vnameCurr", base, 1, model.Chance, states)
		switch isSeen := cmp.Or(e.Attr("fullyObs"), "false"); isSeen {
		case "true":
			r.seen = [2][]string{append(r.seen[0], before.Name), append(r.seen[1], r.laterOf[before].Name)}
		case "false":
		default:
			scan.Token{Text: isSeen, Line: e.Line}.Unexpected("true or false for fullyObs")
		}
	case "obsvar":
		r.seen[1] = append(r.seen[1], add("vname", "", 1, model.Chance, r.values(e, "o")).Name)
	case "actionvar":
		add("vname", "", 0, model.Decision, r.values(e, "a"))
	default:
		add("vname", "", 0, model.Utility, nil)
	}
}

func (r *reader) values(e *xmltree.Element, prefix string) []string {
	count := e.Only("ValueEnum", "NumValues").Child("NumValues")
	if count == nil {
		return strings.Fields(e.Need("ValueEnum").Text())
	} else if e.Child("ValueEnum") != nil {
		scan.Fail(count.Line, "<%s> has both <ValueEnum> and <NumValues>. Keep one.", e.Name)
	}
	names := r.Numerals(count.Line, e.Name, scan.Token{Text: count.Text(), Line: count.Line}.Count("the number of values"))
	for k := range names {
		names[k] = prefix + names[k]
	}
	return names
}

func (r *reader) variable(line int, name string) *draft.Node {
	n := r.variables[name]
	if n == nil {
		scan.Fail(line, "unknown variable %s.%s", model.Quote(name), model.Suggest(name, lean.Keys(r.variables)))
	}
	return n
}

// define reads the parents and the table of a variable, which must be of some kind.
func (r *reader) define(e *xmltree.Element, kind string, suits func(*draft.Node) bool) {
	name, parents := e.Only("Var", "Parent", "Parameter").Need("Var"), e.Need("Parent")
	n := r.variable(name.Line, name.Text())
	if !suits(n) {
		scan.Token{Text: name.Text(), Line: name.Line}.Unexpected(kind)
	} else if n.Line = e.Line; n.Table != nil {
		n.Fail("the variable has a second table. Keep one.")
	}
	for _, parent := range strings.Fields(parents.Text()) {
		if parents.Text() != "null" {
			n.Parents = append(n.Parents, r.variable(parents.Line, parent).Name)
		}
	}
	// A repeating node has the same parents at its first step, so the later steps get those too, and ignore them.
	listed := len(n.Parents)
	if first := r.Named(model.StepName(n.Slice.Base, 0)); first != nil && first != n {
		for _, parent := range first.Parents {
			if later := r.laterOf[r.Named(parent)]; later == nil {
				first.Fail("a first state can depend only on other first states.")
			} else if !slices.Contains(n.Parents, later.Name) {
				n.Parents = append(n.Parents, later.Name)
			}
		}
	}
	r.fill(n, listed, e.Need("Parameter"))
}
