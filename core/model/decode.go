package model

import (
	"math"
	"strings"

	"limid/internal/lean"
)

var (
	modelFields = []string{"nodes", "tree", "recall", "evidence", "steps", "average", "discount", "correction", "parameters", "criteria", "resources", "title", "description", "meta", "$schema"}
	nodeFields  = []string{
		"name", "type", "states", "range", "points", "parents", "when", "otherwise", "table", "formula", "distribution", "allowed", "uses", "agent", "policy", "criterion", "repeats", "previous", "first",
		"noisyOr", "noisyMax", "noisyMin", "atLeast", "title", "description", "meta", "$schema",
	}
)

// synonym gives our name for a field that other tools call otherwise.
func synonym(field string) string {
	switch strings.ToLower(field) {
	case "probs", "prob", "probabilities", "probability", "cpt", "cpd", "p", "utilities", "utility", "values", "value", "payoffs":
		return "table"
	case "outcomes", "actions", "options", "choices", "alternatives", "domain", "levels":
		return "states"
	case "given", "inputs", "observes", "depends", "dependson", "evidence":
		return "parents"
	case "expression", "expr", "equation", "function":
		return "formula"
	case "id":
		return "name"
	case "kind":
		return "type"
	case "label":
		return "title"
	case "comment", "notes":
		return "description"
	case "variables":
		return "nodes"
	case "findings", "observed":
		return "evidence"
	case "memory":
		return "recall"
	case "horizon", "cycles":
		return "steps"
	case "initial", "start", "prior":
		return "first"
	}
	return ""
}

// Decode builds a model from a plain tree, such as JSON gives: nil, bool,
// float64, string, []any, []float64 and map[string]any. It accepts every form
// of table, and shares a flat one with the tree. The result still needs Check.
//
// A keyed row may leave out its zeros, so a small tree can stand for huge tables.
// Those that are not flat may have room entries together.
func Decode(tree any, room int) (*Model, error) {
	m, err := decodeModel(tree, room, false)
	if err != nil {
		return nil, err
	}
	return m, nil
}

// DecodeRescaled is Decode followed by RescaleRows, which changes the tree's flat tables too.
func DecodeRescaled(tree any, room int) (*Model, error) {
	m, err := decodeModel(tree, room, true)
	if err != nil {
		return nil, err
	}
	RescaleRows(m)
	return m, nil
}

func decodeModel(tree any, room int, takesNearRows bool) (*Model, *Error) {
	r := record{code: InvalidModel, path: func() string { return "" }}
	r.open(tree, "a model", modelFields)
	m := &Model{Recall: Recall(r.text("recall")), Evidence: r.evidence(), Parameters: r.parameters(), Criteria: r.criteria(), Resources: r.resources(), Notes: r.notes()}
	if given := r.values["steps"]; given == any("forever") {
		m.Steps = Forever
	} else if steps, _ := given.(float64); steps >= 1 && steps == math.Trunc(steps) && isFinite(steps) {
		m.Steps = int(min(steps, MaxSteps+1))
	} else if given != nil {
		r.wrongKind("steps", `a whole number from 1 up, or "forever"`)
	}
	m.Average, m.Correction = r.flag("average"), Correction(r.text("correction"))
	if r.values["discount"] != nil {
		m.Discount = new(r.number("discount"))
	}
	if root := r.values["tree"]; root != nil {
		if m.Tree = new(Branch); r.values["nodes"] != nil && len(r.list("nodes")) > 0 {
			r.fail(".nodes", `the model has both "tree" and "nodes"`, " Keep one.")
		}
		if r.err != nil {
			return nil, r.err
		}
		return m, new(treeDecoder).branch(m.Tree, root, false)
	}
	nodes := r.list("nodes")
	if r.err != nil {
		return nil, r.err
	}
	if len(nodes) > MaxNodes {
		return nil, tooManyNodes(len(nodes))
	}
	m.Nodes = make([]Node, len(nodes))
	for i, v := range nodes {
		if err := m.decodeNode(i, v); err != nil {
			return nil, err
		}
	}

	// A table's form can be read only once its parents' states are known.
	c, err := resolve(m, 1, opening)
	if err != nil {
		return nil, err
	}
	c.takesNearRows = takesNearRows
	return c.Model, c.eachSheet(func(s *sheet) *Error {
		object, _ := nodes[s.node].(map[string]any)
		if !s.isFirst {
			if err := c.decodeUses(s.node, object["uses"]); err != nil {
				return err
			}
		}
		return s.decode(object, &room)
	})
}

func (m *Model) decodeNode(i int, v any) *Error {
	object, _ := v.(map[string]any)
	name, _ := object["name"].(string)
	r := record{code: InvalidModel, subject: name, path: func() string { return nodePath(i, "") }}
	r.open(v, "a node", nodeFields)
	n := &m.Nodes[i]
	*n = Node{
		Name:      r.text("name"),
		Type:      Type(r.text("type")),
		States:    r.names("states"),
		Parents:   r.names("parents"),
		When:      r.text("when"),
		Agent:     r.text("agent"),
		Policy:    r.text("policy"),
		Criterion: r.text("criterion"),
		Repeats:   r.flag("repeats"),
		Previous:  r.names("previous"),
		Gate:      r.gate(),
		Notes:     r.notes(),
	}
	if r.values["when"] == any("") {
		r.wrongKind("when", "an expression")
	}
	if state, isState := StateName(r.values["otherwise"]); isState && state != "" {
		n.Otherwise = state
	} else if r.values["otherwise"] != nil {
		r.wrongKind("otherwise", "one of the node's states")
	}
	// These tell the limits which tables nodes share, which may stay sparse, and which decisions have one.
	if n.Type != Decision {
		n.Table, _ = object["table"].([]float64)
	}
	if n.Type == Chance && n.Repeats && n.Table == nil && object["table"] != nil {
		n.Sparse = &Sparse{}
	}
	if r.numbers(n); object["allowed"] != nil && n.Formula == nil {
		n.Allowed = []bool{}
	}
	if first := object["first"]; first != nil && n.First == nil {
		if n.First = (&First{Absent: first == any(false)}); n.Type == Decision && !n.First.Absent {
			n.First.Allowed = []bool{}
		}
	}
	return r.err
}

func (r *record) notes() Notes {
	meta := r.values["meta"]
	if !nestsWithin(meta, MaxNesting) {
		r.code = TooLarge
		r.fail(".meta", lean.Sprintf("the notes in meta are nested more than %d deep, which is the limit", MaxNesting), "")
	}
	return Notes{Schema: r.text("$schema"), Title: r.text("title"), Description: r.text("description"), Meta: meta}
}
