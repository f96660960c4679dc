package model

import (
	"slices"

	"limid/internal/lean"
)

// The limits on a decision tree: its branches in all, and the forks on one path.
const MaxBranches, MaxTreeDepth = 1_000_000, 400

// branchOrder is the key under which a fork has the order of its branches. It is not UTF-8, so no input has it.
const branchOrder = "\xff"

// NoteBranchOrder lets a reader keep the order of the keys of an object's "branches", which a map forgets.
// Without it, Decode takes the branches of a fork in the order of their names.
func NoteBranchOrder(object map[string]any, keys []string) {
	_, isDecision := object["decision"].(string)
	if _, isChance := object["chance"].(string); keys != nil && (isDecision || isChance) {
		object[branchOrder] = keys
	}
}

// A Branch is one of a decision tree, or its root.
type Branch struct {
	Name string
	// P is the probability of a branch under a chance.
	P    Amount
	Pays []Payoff
	// Type and Variable are those of the fork at its end, which has the Branches. A leaf has none.
	Type     Type
	Variable string
	Branches []Branch
	// These come from a rollback, and never affect an answer. Value is the expected total of the runs through the branch.
	// Chosen marks the strategy's action, and Cut a branch whose Pays include all that would follow.
	Value       *float64
	Chosen, Cut bool
}

// An Amount is a number, unless it has an Expression.
type Amount struct {
	Number     float64
	Expression string
}

// A Payoff counts towards a Criterion, in a model that has some.
type Payoff struct {
	Criterion string
	Amount
}

var branchFields = []string{"p", "pays", "decision", "chance", "branches", "value", "chosen", "cut", branchOrder}

// A trail has the names of the branches that lead somewhere.
type trail []string

func (t trail) path() string {
	path := "tree"
	for _, name := range t {
		path += ".branches" + keyStep(name)
	}
	return path
}

type treeDecoder struct {
	trail    trail
	branches int
}

func treeTooLarge() *Error {
	problem := lean.Sprintf("The tree has more than %d branches, or more than %d forks on one path, which are the limits", MaxBranches, MaxTreeDepth)
	return errorAt(TooLarge, "", "tree", problem, ` Write it with "nodes".`)
}

func amountIn(v any) (Amount, bool) {
	if text, isText := v.(string); isText {
		return Amount{Expression: text}, text != ""
	}
	x, isNumber := v.(float64)
	return Amount{Number: x}, isNumber
}

func (d *treeDecoder) branch(b *Branch, v any, isUnderChance bool) *Error {
	if d.branches++; d.branches > MaxBranches || len(d.trail) > MaxTreeDepth {
		return treeTooLarge()
	}
	if _, isPayoff := amountIn(v); isPayoff {
		v = map[string]any{"pays": v}
	}
	r := record{code: InvalidModel, path: func() string { return d.trail.path() }}
	if _, isObject := v.(map[string]any); !isObject {
		r.fail("", "a branch must be a payoff or an object, not "+describe(v), "")
	} else if key, found := strayKey(v.(map[string]any), branchFields); found {
		r.fail(keyStep(key), "unknown field "+Quote(key), Offer(key, branchFields[:5]))
	} else {
		r.values = v.(map[string]any)
	}
	var hasChance bool
	if b.P, hasChance = amountIn(r.values["p"]); isUnderChance && !hasChance {
		r.fail(".p", `a branch of a chance needs its probability, as in { "p": 0.4, "pays": 200 }`, "")
	} else if !isUnderChance && r.values["p"] != nil {
		r.fail(".p", "only a branch of a chance has a probability", ` Remove "p".`)
	}
	if byCriterion, isKeyed := r.values["pays"].(map[string]any); isKeyed {
		for _, name := range lean.Keys(byCriterion) {
			r.payoff(b, name, byCriterion[name])
		}
	} else if r.values["pays"] != nil {
		r.payoff(b, "", r.values["pays"])
	}
	if b.Chosen, b.Cut = r.flag("chosen"), r.flag("cut"); r.values["value"] != nil {
		if b.Value = new(r.number("value")); r.values["pays"] == nil && r.values["branches"] == nil {
			r.fail(".value", `a leaf has "value", which is only a note of a rollback, and no "pays"`, ` Write its payoff as "pays".`)
		}
	}
	if r.values["decision"] != nil && r.values["chance"] != nil {
		r.fail(".chance", `the branch has both "decision" and "chance"`, " Keep one.")
	} else if r.values["decision"] != nil {
		b.Type = Decision
	} else if r.values["chance"] != nil {
		b.Type = Chance
	}
	b.Variable = r.text(string(b.Type))
	branches, isKeyed := r.values["branches"].(map[string]any)
	if !isKeyed && (b.Type != "" || r.values["branches"] != nil) {
		r.wrongKind("branches", `an object of branches by name, such as { "yes": 10, "no": 0 }`)
	}
	if r.err != nil || !isKeyed {
		return r.err
	}
	names, _ := r.values[branchOrder].([]string)
	if len(names) != len(branches) {
		names = lean.Keys(branches)
	}
	b.Branches = make([]Branch, len(names))
	for k, name := range names {
		b.Branches[k].Name, d.trail = name, append(d.trail, name)
		if err := d.branch(&b.Branches[k], branches[name], b.Type == Chance); err != nil {
			return err
		}
		d.trail = d.trail[:len(d.trail)-1]
	}
	return nil
}

func (r *record) payoff(b *Branch, criterion string, v any) {
	amount, ok := amountIn(v)
	if b.Pays = append(b.Pays, Payoff{criterion, amount}); !ok {
		r.fail(".pays", "a payoff must be a number or an expression, not "+describe(v), "")
	}
}

// AppendTreeJSON appends a decision tree as JSON. With an indent, which starts with a line break, each branch has a line.
func AppendTreeJSON(dst []byte, root *Branch, indent string) []byte {
	return appendBranch(dst, root, false, indent)
}

func (a Amount) appendJSON(dst []byte) []byte {
	if a.Expression != "" {
		return AppendJSONString(dst, a.Expression)
	}
	return AppendJSONNumber(dst, a.Number)
}

func appendBranch(dst []byte, b *Branch, isUnderChance bool, indent string) []byte {
	fields := 0
	field := func(name string) []byte {
		fields++
		return appendKey(appendComma(dst, fields-1), name)
	}
	if dst = append(dst, '{'); isUnderChance {
		dst = b.P.appendJSON(field("p"))
	}
	switch {
	case slices.ContainsFunc(b.Pays, func(p Payoff) bool { return p.Criterion != "" }):
		dst = append(field("pays"), '{')
		for k, p := range b.Pays {
			dst = p.appendJSON(appendKey(appendComma(dst, k), p.Criterion))
		}
		dst = append(dst, '}')
	case len(b.Pays) > 0:
		dst = b.Pays[0].appendJSON(field("pays"))
	case b.Type == "":
		dst = append(field("pays"), '0')
	}
	if b.Value != nil {
		dst = AppendJSONNumber(field("value"), *b.Value)
	}
	if b.Chosen {
		dst = append(field("chosen"), "true"...)
	}
	if b.Cut {
		dst = append(field("cut"), "true"...)
	}
	if b.Type == "" {
		return append(dst, '}')
	}
	dst = AppendJSONString(field(string(b.Type)), b.Variable)
	if dst = append(field("branches"), '{'); indent != "" {
		indent += "  "
	}
	for k := range b.Branches {
		if k > 0 {
			dst = append(dst, ',')
		}
		dst = appendBranch(appendKey(append(dst, indent...), b.Branches[k].Name), &b.Branches[k], b.Type == Chance, indent)
	}
	return append(dst, "}}"...)
}
