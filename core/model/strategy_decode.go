package model

import (
	"math"
	"slices"

	"limid/internal/lean"
)

var (
	tablePolicyFields = []string{"observes", "choose", "otherwise"}
	samePolicyFields  = []string{"observes", "sameAs"}
	rulePolicyFields  = []string{"observes", "actions", "scores", "quota"}
	scoreFields       = []string{"observes", "points", "later"}
)

// DecodeStrategy builds a strategy for m from a plain tree, as Decode takes
// one. A policy is a table, a rule, a controller or an action's name. The result passes CheckStrategy.
//
// One leaf may stand for many rows. All policies together may unfold to room entries.
func DecodeStrategy(tree any, m *Model, room int) (Strategy, error) {
	m, err := m.plain()
	if err != nil {
		return nil, err
	}
	c, err := resolve(m, 1, opening)
	if err != nil {
		return nil, err
	}
	object, ok := tree.(map[string]any)
	if !ok {
		return nil, errorAt(InvalidStrategy, "", "", "A strategy must be an object keyed by decision name, not "+describe(tree), "")
	}
	if m.layout != nil {
		s, err := m.layout.decodeStrategy(object)
		if err != nil {
			return nil, err
		}
		return s, nil
	}
	s := make(Strategy, len(object))
	room = min(room, MaxCells)
	names := lean.Keys(object)
	for _, name := range names {
		at, err := c.decision(name)
		if err != nil {
			return nil, err
		}
		d := policyDecoder{Checked: c, name: name, actions: c.Nodes[at.Node].States, room: &room}
		if s[name], err = d.policy(object[name]); err != nil {
			return nil, err
		}
	}
	for _, name := range names {
		if err := s.borrowTable(name); err != nil {
			return nil, err
		}
	}
	if err := c.CheckStrategy(s); err != nil {
		return nil, err
	}
	return s, nil
}

// borrowTable gives a policy the table of the one that it is the same as, if any.
func (s Strategy) borrowTable(name string) *Error {
	p := s[name]
	if p.SameAs == "" {
		return nil
	}
	other := s[p.SameAs]
	if other.Table == nil || other.Controller != nil || other.SameAs != "" {
		return badPolicy(name, ".sameAs", Quote(p.SameAs)+" has no table of its own in this strategy", "")
	}
	if !slices.Equal(p.Actions, other.Actions) || !slices.EqualFunc(p.Observes, other.Observes, func(a, b Variable) bool { return slices.Equal(a.States, b.States) }) {
		return badPolicy(name, ".sameAs", "its actions, or the states of what it observes, are not those of "+Label(p.SameAs), "")
	}
	p.Table = other.Table
	s[name] = p
	return nil
}

// policyDecoder reads the policy of one decision.
type policyDecoder struct {
	*Checked
	name    string
	actions []string
	// room is how many more cells the whole strategy may have.
	room *int
	// possible, if set, marks the rows that the table in hand must have.
	possible []bool
}

// record opens an object that lies some steps below the policy.
func (d policyDecoder) record(v any, steps, what string, known []string) *record {
	r := &record{code: InvalidStrategy, subject: d.name, path: func() string { return policyPath(d.name) + steps }}
	r.open(v, what, known)
	return r
}

func (d policyDecoder) policy(v any) (Policy, *Error) {
	p := Policy{Actions: d.actions}
	if action, constant := StateName(v); constant {
		k := slices.Index(d.actions, action)
		if k < 0 {
			return p, badPolicy(d.name, "", "unknown action "+Quote(action), Offer(action, d.actions))
		}
		p.Table = []int32{int32(k)}
		return p, nil
	}
	object, ok := v.(map[string]any)
	if !ok {
		return p, badPolicy(d.name, "", "a policy must be an action's name or an object, not "+describe(v), "")
	}
	if object["scores"] != nil {
		var err *Error
		p.Rule, err = d.rule(d.record(v, "", "a policy", rulePolicyFields))
		return p, err
	}
	if object["reads"] != nil || object["after"] != nil {
		return d.controller(d.record(v, "", "a policy", controllerFields))
	}
	if object["sameAs"] != nil {
		r := d.record(v, "", "a policy", samePolicyFields)
		p.Observes, p.SameAs = d.observes(r), r.text("sameAs")
		return p, r.err
	}
	r := d.record(v, "", "a policy", tablePolicyFields)
	p.Observes = d.observes(r)
	d.possible = d.possibleRows(d.name, p.Observes)
	p.Table = d.appendRows(nil, r, "choose", r.values["choose"], p.Observes, d.actionNumbers())
	return p, r.err
}

func (d policyDecoder) observes(r *record) []Variable {
	var variables []Variable
	if r.values["observes"] == nil {
		return nil
	}
	for k, item := range r.list("observes") {
		v := Variable{}
		if object, _ := item.(map[string]any); len(object) == 1 && object["previous"] != nil {
			item, v.Previous = object["previous"], true
		}
		var isName bool
		var problem, advice string
		if v.Name, isName = item.(string); !isName {
			problem = `what a policy observes must be a name, or { "previous": name }, not ` + describe(item)
		} else {
			v.States, problem, advice = d.observed(d.name, v)
		}
		if problem != "" {
			r.fail(".observes"+indexStep(k), problem, advice)
			return nil
		}
		variables = append(variables, v)
	}
	return variables
}

// reserve takes a table's cells from the room that is left, and reports whether all is well so far.
func (d policyDecoder) reserve(r *record, cells int) bool {
	if *d.room -= cells; *d.room < 0 && r.err == nil {
		r.code = TooLarge
		r.fail(".observes", "with this policy the strategy has more rows than fit in memory", " Let it observe less, or raise memoryLimit.")
	}
	return r.err == nil
}

// A numbering reads a leaf as an index, or says what is wrong with it.
type numbering func(leaf any) (index int32, problem, advice string)

func (d policyDecoder) actionNumbers() numbering {
	index := make(map[string]int32, len(d.actions))
	for k, action := range d.actions {
		index[action] = int32(k)
	}
	return func(v any) (action int32, problem, advice string) {
		name, ok := StateName(v)
		action, known := index[name]
		switch {
		case !ok:
			return 0, "must be an action's name, not " + describe(v), Offer("", d.actions)
		case !known:
			return 0, "is the unknown action " + Quote(name), Offer(name, d.actions)
		}
		return action, "", ""
	}
}

// appendRows unfolds a tree, which is the given field of r.
func (d policyDecoder) appendRows(table []int32, r *record, field string, tree any, observes []Variable, number numbering) []int32 {
	if !d.reserve(r, combinations(observes)) {
		return nil
	}
	table = slices.Grow(table, combinations(observes))
	readBranches(r, field, tree, observes, func(v any, rows int) (problem, advice string) {
		index, problem, advice := number(v)
		if v == nil && d.possible != nil && !slices.Contains(d.possible[len(table):][:rows], true) {
			problem = ""
		}
		for range rows {
			table = append(table, index)
		}
		return problem, advice
	})
	return table
}

func (d policyDecoder) rule(r *record) (*Rule, *Error) {
	d.observes(r) // It repeats what the scores say, so only its names are checked.
	if actions := r.names("actions"); actions != nil && !slices.Equal(actions, d.actions) {
		r.fail(".actions", "the rule's actions are not the decision's states", listInOrder(d.actions))
	}
	rule := &Rule{}
	for k, v := range r.list("scores") {
		score := d.record(v, ".scores"+indexStep(k), "a score", scoreFields)
		own := Score{Observes: d.observes(score)}
		if own.Points = d.points(score, "points", score.values["points"], own.Observes); score.values["later"] != nil {
			for step, tree := range score.list("later") {
				own.Later = append(own.Later, d.points(score, "later"+indexStep(step), tree, own.Observes))
			}
		}
		rule.Scores = append(rule.Scores, own)
		if score.err != nil {
			return nil, score.err
		}
	}
	if r.values["quota"] == nil {
		return rule, r.err
	}
	var err *Error
	rule.Quota, err = d.quota(r.values["quota"])
	return rule, err
}

func (d policyDecoder) points(r *record, field string, tree any, observes []Variable) []float64 {
	cells := Times(combinations(observes), len(d.actions))
	if !d.reserve(r, cells) {
		return nil
	}
	points := make([]float64, 0, cells)
	readBranches(r, field, tree, observes, func(v any, rows int) (problem, advice string) {
		list, _ := asList(v)
		if len(list) != len(d.actions) {
			return "must be a list of " + count(len(d.actions), "number") + ", one for each action", ""
		}
		for range rows {
			for _, item := range list {
				x, ok := item.(float64)
				if item == nil {
					x = math.Inf(-1)
				} else if !ok {
					return "must hold numbers or null, not " + describe(item), ""
				}
				points = append(points, x)
			}
		}
		return "", ""
	})
	return points
}

// readBranches walks a field that is keyed by the states of each observation in
// turn. It calls leaf in row order, with the number of rows that the leaf stands for.
func readBranches(r *record, field string, tree any, observes []Variable, leaf func(v any, rows int) (problem, advice string)) {
	done := 0
	var walk func(v any, depth, rows int) *flaw
	walk = func(v any, depth, rows int) *flaw {
		at := func(problem, advice string) *flaw {
			return &flaw{problem: "the entry" + given(observes[:depth], done/rows) + " " + problem, advice: advice}
		}
		object, keyed := v.(map[string]any)
		if !keyed || depth == min(len(observes), MaxNesting) {
			if problem, advice := leaf(v, rows); problem != "" {
				return at(problem, advice)
			}
			done += rows
			return nil
		}
		states := observes[depth].States
		if key, found := strayKey(object, states); found {
			return at("has the key "+Quote(key)+", which is no state of "+Label(observes[depth].Name), Offer(key, states)).under(keyStep(key))
		}
		for _, state := range states {
			if flaw := walk(object[state], depth+1, rows/len(states)); flaw != nil {
				return flaw.under(keyStep(state))
			}
		}
		return nil
	}
	if flaw := walk(tree, 0, combinations(observes)); flaw != nil {
		r.fail("."+field+flaw.path, flaw.problem, flaw.advice)
	}
}
