package model

import (
	"slices"

	"limid/internal/lean"
)

// In the chain of a tree, a policy observes the path node. As JSON it observes the tree's own variables, and has only the rows that can occur.

// ActionAt is what a table or a rule does where a decision's path node is in some state.
func (p Policy) ActionAt(row int) int {
	if p.Rule == nil {
		return int(p.Table[row*min(len(p.Observes), 1)])
	}
	totals := make([]float64, len(p.Actions))
	for _, score := range p.Rule.Scores {
		for action := range totals {
			totals[action] += score.Points[row*min(len(score.Observes), 1)*len(totals)+action]
		}
	}
	return slices.Index(totals, slices.Max(totals))
}

// A choice is the action at one fork, with the branches on the way there that tell it from others.
type choice struct {
	action string
	// turns has the forks that those branches end at, by the level of the policy at which each is read.
	turns []int32
}

// A spread says whether the choices below a fork lie in several of its branches, and whether they differ.
type spread struct {
	of             *treeVariable
	via            int32
	action         string
	parts, differs bool
}

func (l *treeLayout) appendStrategy(dst []byte, s Strategy) []byte {
	dst = append(dst, '{')
	spreads, written := make([]spread, len(l.forks)), 0
	for f := range l.forks {
		v := l.forks[f].variable
		if v.kind == Decision && v.forks[0] == int32(f) && !slices.ContainsFunc(v.layers, func(k int) bool { return s[l.layers[k].name].Actions == nil }) {
			dst = l.appendPolicy(appendKey(appendComma(dst, written), v.name), v, s, spreads)
			written++
		}
	}
	return append(dst, '}')
}

func (l *treeLayout) appendPolicy(dst []byte, v *treeVariable, s Strategy, spreads []spread) []byte {
	choices, levels := make([]choice, len(v.forks)), make([]*treeVariable, len(l.layers))
	for k, f := range v.forks {
		p := s[l.layers[l.forks[f].layer].name]
		action := p.Actions[p.ActionAt(int(l.forks[f].row))]
		for choices[k].action = action; f > 0; f = l.forks[f].parent {
			own, above := &spreads[l.forks[f].parent], l.forks[l.forks[f].parent].variable
			if own.of != v {
				*own = spread{of: v, via: l.forks[f].via, action: action}
			}
			if own.parts, own.differs = own.parts || own.via != l.forks[f].via, own.differs || own.action != action; own.parts && own.differs {
				levels[above.layers[0]] = above
			}
		}
	}
	read := func(f int32) *treeVariable { return l.forks[l.forks[f].parent].variable }
	for k, f := range v.forks {
		for ; f > 0; f = l.forks[f].parent {
			if levels[read(f).layers[0]] != nil {
				choices[k].turns = append(choices[k].turns, f)
			}
		}
		lean.Sort(choices[k].turns, func(a, b int32) int { return read(a).layers[0] - read(b).layers[0] })
	}
	var observes []Variable
	var absent []string
	for _, own := range levels {
		if own != nil {
			observes, absent = append(observes, Variable{Name: own.name}), append(absent, "")
		}
	}
	var write func(dst []byte, choices []choice, depth int) []byte
	write = func(dst []byte, choices []choice, depth int) []byte {
		if !slices.ContainsFunc(choices, func(c choice) bool { return c.action != choices[0].action }) {
			return AppendJSONString(dst, choices[0].action)
		}
		seen, groups := l.variables[observes[depth].Name], map[string][]choice{}
		var states []string
		for _, c := range choices {
			state := seen.absent
			if len(c.turns) > 0 && read(c.turns[0]) == seen {
				state, c.turns = l.forks[c.turns[0]].Name, c.turns[1:]
			} else {
				absent[depth] = state
			}
			if groups[state] == nil {
				states = append(states, state)
			}
			groups[state] = append(groups[state], c)
		}
		dst = append(dst, '{')
		for k, state := range states {
			dst = write(appendKey(appendComma(dst, k), state), groups[state], depth+1)
		}
		return append(dst, '}')
	}
	dst = write(append(appendObserves(dst, observes), `, "choose": `...), choices, 0)
	return append(appendOtherwise(dst, observes, absent), '}')
}

func (l *treeLayout) decodeStrategy(object map[string]any) (Strategy, *Error) {
	s := Strategy{}
	for _, name := range lean.Keys(object) {
		v := l.variables[name]
		if v == nil || v.kind != Decision {
			decisions := slices.DeleteFunc(lean.Keys(l.variables), func(name string) bool { return l.variables[name].kind != Decision })
			return nil, errorAt(InvalidStrategy, "", policyPath(name), "The model has no decision "+Quote(name), Offer(name, decisions))
		}
		if err := l.decodePolicy(s, v, object[name]); err != nil {
			return nil, err
		}
	}
	return s, nil
}

func (l *treeLayout) decodePolicy(s Strategy, v *treeVariable, given any) *Error {
	r := record{code: InvalidStrategy, subject: v.name, path: func() string { return policyPath(v.name) }}
	var observes []string
	if _, isAction := StateName(given); !isAction {
		r.open(given, "a policy", tablePolicyFields)
		observes, given = r.names("observes"), r.values["choose"]
	}
	seen := make([]*treeVariable, len(observes))
	for k, name := range observes {
		if seen[k] = l.variables[name]; seen[k] == nil {
			r.fail(".observes"+indexStep(k), "the policy observes "+Quote(name)+", which is no chance or decision of the tree", Suggest(name, lean.Keys(l.variables)))
		}
	}
	for _, k := range v.layers {
		s[l.layers[k].name] = l.layers[k].blankPolicy()
	}
	states, isSeen := map[*treeVariable]string{}, map[*treeVariable]bool{}
	for _, f := range v.forks {
		if r.err != nil {
			break
		}
		clear(states)
		for at := f; at > 0; at = l.forks[at].parent {
			above := l.forks[l.forks[at].parent].variable
			states[above], isSeen[above] = l.forks[at].Name, true
		}
		entry := given
		for _, own := range seen {
			branches, isKeyed := entry.(map[string]any)
			if !isKeyed {
				break
			}
			state, happens := states[own]
			if !happens {
				state = own.absent
			}
			entry = branches[state]
		}
		at := &l.forks[f]
		action, _ := StateName(entry)
		if !slices.ContainsFunc(at.Branches, func(b Branch) bool { return b.Name == action }) {
			var names []string
			for _, b := range at.Branches {
				names = append(names, b.Name)
			}
			r.fail("", "the policy has "+describe(entry)+l.after(f)+", which is none of the branches there", Offer(action, names))
		}
		own := &l.layers[at.layer]
		s[own.name].Table[at.row] = int32(slices.Index(own.states, action))
	}
	for k, own := range seen {
		if !isSeen[own] {
			r.fail(".observes"+indexStep(k), "the policy observes "+Quote(observes[k])+", which is on no path to the decision", " Leave it out.")
		}
	}
	return r.err
}
