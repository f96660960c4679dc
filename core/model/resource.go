package model

import (
	"slices"

	"limid/internal/lean"
)

// A Resource is something that the decisions of one step compete for, such as a crew or a budget.
type Resource struct {
	Name string
	// AtMost is what the decisions of a step may use together.
	AtMost float64
	// Expression, if set, stands in for AtMost.
	Expression string
	Notes
}

// A Use is what each action of a decision takes of one resource.
type Use struct {
	Resource string
	Amounts  []float64
	// Expressions stand in for some of Amounts, and Formula for all. In both, the decision's own name is the action.
	Expressions []Expression
	Formula     string
}

var resourceFields = []string{"atMost", "title", "description", "meta", "$schema"}

func resourcePath(name string) string { return "resources" + keyStep(name) }

// resources reads an optional object of resources, in the order of their names.
func (r *record) resources() (resources []Resource) {
	byName, ok := r.values["resources"].(map[string]any)
	if !ok && r.values["resources"] != nil {
		r.wrongKind("resources", `an object of resources by name, such as { "crew": { "atMost": 3 } }`)
	}
	for _, name := range lean.Keys(byName) {
		own := record{code: InvalidModel, subject: name, path: func() string { return resourcePath(name) }}
		own.open(byName[name], "a resource", resourceFields)
		resource := Resource{Name: name, Notes: own.notes()}
		if resource.Expression, _ = own.values["atMost"].(string); resource.Expression == "" {
			resource.AtMost = own.number("atMost")
		}
		if resources = append(resources, resource); r.err == nil {
			r.err = own.err
		}
	}
	return resources
}

// decodeUses reads those of the i-th node, once its states are known.
func (c *Checked) decodeUses(i int, tree any) *Error {
	n := &c.Nodes[i]
	byName, ok := tree.(map[string]any)
	if !ok && tree != nil {
		return c.invalid(i, ".uses", `"uses" must be an object keyed by resource, not `+describe(tree), ` Write it as in { "crew": [0, 1] }.`)
	}
	for _, name := range lean.Keys(byName) {
		use, path := Use{Resource: name}, ".uses"+keyStep(name)
		entries, isList := asList(byName[name])
		if byAction, isKeyed := byName[name].(map[string]any); isKeyed && n.Type == Decision {
			if key, found := strayKey(byAction, n.States); found {
				return c.invalid(i, path+keyStep(key), "the use of "+Label(name)+" has the key "+Quote(key)+", which is no action", Offer(key, n.States))
			}
			for _, action := range n.States {
				entry, isGiven := byAction[action]
				if entries = append(entries, entry); !isGiven {
					entries[len(entries)-1] = 0.0
				}
			}
		} else if use.Formula, _ = byName[name].(string); use.Formula == "" && !isList && n.Type == Decision {
			return c.invalid(i, path, "the use of "+Label(name)+" must have a number for each action, not "+describe(byName[name]), "")
		}
		for k, entry := range entries {
			amount, isNumber := entry.(float64)
			if text, isText := entry.(string); isText {
				use.Expressions = append(use.Expressions, Expression{k, text})
			} else if !isNumber {
				return c.invalid(i, path, "the use of "+Label(name)+" must hold numbers or expressions, not "+describe(entry), "")
			}
			use.Amounts = append(use.Amounts, amount)
		}
		n.Uses = append(n.Uses, use)
	}
	return nil
}

// computesUses reports whether any limit or use is an expression.
func (m *Model) computesUses() bool {
	for i := range m.Nodes {
		for _, use := range m.Nodes[i].Uses {
			if use.Expressions != nil || use.Formula != "" {
				return true
			}
		}
	}
	return slices.ContainsFunc(m.Resources, func(r Resource) bool { return r.Expression != "" })
}

// A supply is a written resource, parsed.
type supply struct {
	*Resource
	atMost *term
	// user is a decision that uses it, or -1. All its users repeat, or none does.
	user int
}

// A demand is a written use, parsed. It has a term or nil for each action, or no terms at all.
type demand struct {
	*Use
	resource int
	terms    []*term
}

// parseResources resolves the names of a written model's resources, and parses their expressions.
func (c *Checked) parseResources() *Error {
	names, places := make([]string, len(c.Resources)), map[string]int{}
	for k := range c.Resources {
		r := &c.Resources[k]
		if _, taken := places[r.Name]; taken || r.Name == "" {
			return errorAt(InvalidModel, r.Name, resourcePath(r.Name), "Each resource needs a name of its own", "")
		}
		names[k], places[r.Name], c.supplies = r.Name, k, append(c.supplies, supply{Resource: r, user: -1})
	}
	for i := range c.Nodes {
		n := &c.Nodes[i]
		for k := range n.Uses {
			use, path := &n.Uses[k], ".uses"+keyStep(n.Uses[k].Resource)
			at, known := places[use.Resource]
			switch {
			case n.Type != Decision:
				return c.invalid(i, ".uses", "only a decision uses a resource", ` Remove "uses".`)
			case !known && len(names) == 0:
				return c.invalid(i, path, "unknown resource "+Quote(use.Resource), ` Give the model "resources", as in { "crew": { "atMost": 3 } }.`)
			case !known:
				return c.invalid(i, path, "unknown resource "+Quote(use.Resource), Offer(use.Resource, names))
			case n.Policy != "":
				return c.invalid(i, ".policy", "a decision that uses a resource answers to the others that do, so it cannot follow a shared table", ` Remove "policy".`)
			case c.supplies[at].user == i:
				return c.invalid(i, path, "the resource "+Quote(use.Resource)+" is listed twice", " Remove one.")
			case c.supplies[at].user >= 0 && c.Nodes[c.supplies[at].user].Repeats != n.Repeats:
				problem := "it shares " + Label(use.Resource) + " with " + Label(c.Nodes[c.supplies[at].user].Name) + ", and only one of the two repeats"
				return c.invalid(i, path, problem, " Give the decisions that come once a resource of their own.")
			case use.Formula == "" && len(use.Amounts) != len(n.States):
				return c.invalid(i, path, lean.Sprintf("the use of %s has %s, not %d", Label(use.Resource), count(len(use.Amounts), "value"), len(n.States)), " It needs one for each action.")
			}
			terms, flaw := c.parseUse(i, use)
			if flaw != nil {
				return errorAt(flaw.code, n.Name, nodePath(i, path), "the use of "+Label(use.Resource)+" "+flaw.problem, flaw.advice)
			}
			if c.demands == nil {
				c.demands = make([][]demand, len(c.Nodes))
			}
			c.supplies[at].user, c.demands[i] = i, append(c.demands[i], demand{use, at, terms})
		}
	}
	for k := range c.supplies {
		s := &c.supplies[k]
		if s.Expression == "" {
			continue
		}
		var flaw *flaw
		if s.atMost, flaw = (parser{Checked: c, text: s.Expression, repeats: c.Steps > 0 && (s.user < 0 || c.Nodes[s.user].Repeats)}).whole(); flaw != nil {
			return errorAt(flaw.code, s.Name, resourcePath(s.Name)+".atMost", "the limit "+flaw.problem, flaw.advice)
		}
		c.resourceTerms = append(c.resourceTerms, s.atMost)
	}
	if c.Steps == Forever && slices.ContainsFunc(c.resourceTerms, (*term).usesStep) {
		return errorAt(InvalidModel, "", "resources", "A limit or a use that depends on the step t cannot be endless", ` Give "steps" a number.`)
	}
	return nil
}

func (c *Checked) parseUse(i int, use *Use) (terms []*term, problem *flaw) {
	if use.Formula == "" && use.Expressions == nil {
		return nil, nil
	}
	terms = make([]*term, len(c.Nodes[i].States))
	f := &formula{Checked: c, node: i, listed: []input{{quantity: c.quantityOf(i)}}}
	parse := func(text string) (t *term) {
		if problem == nil {
			t, problem = parser{Checked: c, text: text, repeats: c.Nodes[i].Repeats, formula: f}.whole()
			c.resourceTerms = append(c.resourceTerms, t)
		}
		return t
	}
	if use.Formula != "" {
		terms = slices.Repeat([]*term{parse(use.Formula)}, len(terms))
	}
	for _, e := range use.Expressions {
		if e.At < 0 || e.At >= len(terms) {
			return nil, &flaw{code: InvalidModel, problem: "has an expression that stands for no action"}
		}
		terms[e.At] = parse(e.Text)
	}
	return terms, problem
}

// limitAt is that of a supply at a step.
func (c *Checked) limitAt(s supply, step int) (float64, *Error) {
	limit, when := s.AtMost, ""
	if s.atMost != nil {
		limit = s.atMost.run(c.setting(step))
	}
	if limit >= 0 && isFinite(limit) {
		return limit, nil
	} else if s.atMost != nil {
		when = c.written.circumstances(c.setting(step), s.atMost)
	}
	return 0, errorAt(InvalidModel, s.Name, resourcePath(s.Name)+".atMost", "the limit is "+rounded(limit)+when, " Use a finite number from 0 up.")
}

// amountsAt are those of a demand of the i-th node.
func (c *Checked) amountsAt(d demand, i int) ([]float64, *Error) {
	origin, amounts, actions := c.Origin(i), d.Amounts, c.Nodes[i].States
	at := c.setting(int(origin.Step))
	if d.terms != nil {
		amounts = make([]float64, len(actions))
		copy(amounts, d.Amounts)
	}
	for k := range amounts {
		if d.terms != nil && d.terms[k] != nil {
			at.parents = c.quantities[int(origin.Node)].values[k:]
			amounts[k] = d.terms[k].run(at)
		}
		if amounts[k] >= 0 && amounts[k] <= MaxUtility {
			continue
		}
		problem := "the action " + Label(actions[k]) + " uses " + rounded(amounts[k]) + " of " + Label(d.Resource)
		if d.terms != nil && d.terms[k] != nil {
			problem += c.written.circumstances(at, d.terms[k])
		}
		return nil, c.invalid(i, ".uses"+keyStep(d.Resource), problem, " Use a finite number from 0 up.")
	}
	return amounts, nil
}

func appendResources(dst []byte, resources []Resource) []byte {
	dst = append(dst, '{')
	for k, r := range resources {
		var limit any = r.AtMost
		if r.Expression != "" {
			limit = r.Expression
		}
		dst = appendTree(append(appendKey(appendComma(dst, k), r.Name), `{"atMost": `...), limit)
		dst = append(appendNotes(dst, r.Notes, ", ", ""), '}')
	}
	return append(dst, '}')
}

func appendUses(dst []byte, uses []Use) []byte {
	dst = append(dst, '{')
	for k, use := range uses {
		if dst = appendKey(appendComma(dst, k), use.Resource); use.Formula != "" {
			dst = AppendJSONString(dst, use.Formula)
		} else {
			dst = appendTable(dst, use.Amounts, use.Expressions)
		}
	}
	return append(dst, '}')
}
