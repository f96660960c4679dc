package model

import (
	"math"
	"slices"
	"strconv"
	"unicode/utf8"

	"limid/internal/lean"
)

// FitsAsText refuses a model whose tables are too many to write out, since in text nodes cannot share one.
func FitsAsText(m *Model) error {
	total := 0
	for i := range m.Nodes {
		if total += len(m.Nodes[i].Table) + len(m.Nodes[i].Allowed); total > MaxCells {
			problem := "Written out in full, the model has more than " + strconv.Itoa(MaxCells) + " entries, which is the limit"
			return errorAt(TooLarge, "", "nodes", problem, ` Write it as JSON, with "steps".`)
		}
	}
	return nil
}

// AppendJSON appends a model as JSON, with one node on each line and flat tables.
func AppendJSON(dst []byte, m *Model) []byte {
	dst = append(dst, '{')
	dst = appendNotes(dst, m.Notes, "\n  ", ",")
	if m.Recall != "" {
		dst = append(AppendJSONString(append(dst, "\n  \"recall\": "...), string(m.Recall)), ',')
	}
	if len(m.Evidence) > 0 {
		dst = append(AppendEvidence(append(dst, "\n  \"evidence\": "...), m.Evidence), ',')
	}
	if m.Steps == Forever {
		dst = append(dst, "\n  \"steps\": \"forever\","...)
	} else if m.Steps > 0 {
		dst = append(dst, "\n  \"steps\": "+strconv.Itoa(m.Steps)+","...)
	}
	if m.Average {
		dst = append(dst, "\n  \"average\": true,"...)
	}
	if m.Discount != nil {
		dst = append(AppendJSONNumber(append(dst, "\n  \"discount\": "...), *m.Discount), ',')
	}
	if m.Correction != "" {
		dst = append(AppendJSONString(append(dst, "\n  \"correction\": "...), string(m.Correction)), ',')
	}
	if len(m.Parameters) > 0 {
		dst = append(dst, "\n  \"parameters\": {"...)
		for k, p := range m.Parameters {
			dst = appendParameter(appendKey(appendComma(dst, k), p.Name), p)
		}
		dst = append(dst, "},"...)
	}
	if len(m.Criteria) > 0 {
		dst = append(dst, "\n  \"criteria\": {"...)
		for k, c := range m.Criteria {
			dst = appendCriterion(appendKey(appendComma(dst, k), c.Name), c)
		}
		dst = append(dst, "},"...)
	}
	if len(m.Resources) > 0 {
		dst = append(appendResources(append(dst, "\n  \"resources\": "...), m.Resources), ',')
	}
	if m.Tree != nil {
		return append(AppendTreeJSON(append(dst, "\n  \"tree\": "...), m.Tree, "\n  "), "\n}\n"...)
	}
	sizes := make(map[string]int, len(m.Nodes))
	for i := range m.Nodes {
		sizes[m.Nodes[i].Name] = len(m.Nodes[i].States)
	}
	dst = append(dst, "\n  \"nodes\": ["...)
	for i := range m.Nodes {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = appendNode(append(dst, "\n    "...), &m.Nodes[i], sizes)
	}
	return append(dst, "\n  ]\n}\n"...)
}

func appendParameter(dst []byte, p Parameter) []byte {
	rest := appendNotes(nil, p.Notes, ", ", "")
	if p.Distribution != "" {
		rest = appendList(appendKey(append(rest, ", "...), string(p.Distribution)), p.Numbers(), AppendJSONNumber)
	}
	var value any = p.Value
	switch {
	case p.Missing:
		value = nil
	case p.Expression != "":
		value = p.Expression
	case p.List != nil:
		value = p.List
	}
	if rest == nil && !p.Missing {
		return appendTree(dst, value)
	}
	return append(append(appendTree(append(dst, `{"value": `...), value), rest...), '}')
}

// entries is a table with the text of its expressions in their places.
func entries(table []float64, expressions []Expression) []any {
	list, _ := asList(table)
	for _, e := range expressions {
		list[e.At] = e.Text
	}
	return list
}

func appendTable(dst []byte, table []float64, expressions []Expression) []byte {
	if expressions != nil {
		return appendTree(dst, entries(table, expressions))
	}
	return appendList(dst, table, AppendJSONNumber)
}

// appendNode takes the number of states of each node.
func appendNode(dst []byte, n *Node, sizes map[string]int) []byte {
	dst = AppendJSONString(append(dst, `{ "name": `...), n.Name)
	dst = AppendJSONString(append(dst, `, "type": `...), string(n.Type))
	if n.Repeats {
		dst = append(dst, `, "repeats": true`...)
	}
	if r := n.Range; r != nil {
		dst = appendList(append(dst, `, "range": `...), []float64{r.From, r.To, r.Stride}[:2+int(truth(r.Stride != 1))], AppendJSONNumber)
	} else if n.Points > 0 {
		dst = append(dst, `, "points": `+strconv.Itoa(n.Points)...)
	} else if len(n.States) > 0 {
		dst = appendList(append(dst, `, "states": `...), n.States, AppendJSONString)
	}
	switch first := n.First; {
	case first == nil:
	case first.Absent:
		dst = append(dst, `, "first": false`...)
	case first.Formula != nil:
		dst = appendFormula(append(dst, `, "first": `...), first.Formula)
	case first.Allowed != nil:
		dst = appendList(append(dst, `, "first": `...), first.Allowed, strconv.AppendBool)
	case first.Table != nil:
		dst = appendTable(append(dst, `, "first": `...), first.Table, first.Expressions)
	}
	if len(n.Previous) > 0 {
		dst = appendList(append(dst, `, "previous": `...), n.Previous, AppendJSONString)
	}
	if len(n.Parents) > 0 {
		dst = appendList(append(dst, `, "parents": `...), n.Parents, AppendJSONString)
	}
	if n.When != "" {
		dst = AppendJSONString(append(dst, `, "when": `...), n.When)
	}
	if n.Otherwise != "" {
		dst = AppendJSONString(append(dst, `, "otherwise": `...), n.Otherwise)
	}
	if n.Formula != nil {
		dst = appendFormula(appendKey(append(dst, ", "...), n.Formula.field(n)), n.Formula)
	} else if n.Gate != nil {
		dst = appendTree(appendKey(append(dst, ", "...), string(n.Gate.Kind)), gateTree(n, sizes))
	} else if n.Sparse != nil {
		var parents []int
		for _, name := range slices.Concat(n.Previous, n.Parents) {
			parents = append(parents, sizes[name])
		}
		dst = appendSparse(append(dst, `, "table": `...), n, entries(n.Table, n.Expressions), n.Sparse.Rows, parents)
	} else if n.Table != nil {
		dst = appendTable(append(dst, `, "table": `...), n.Table, n.Expressions)
	}
	if n.Allowed != nil {
		dst = appendList(append(dst, `, "allowed": `...), n.Allowed, strconv.AppendBool)
	}
	if len(n.Uses) > 0 {
		dst = appendUses(append(dst, `, "uses": `...), n.Uses)
	}
	if n.Agent != "" {
		dst = AppendJSONString(append(dst, `, "agent": `...), n.Agent)
	}
	if n.Policy != "" {
		dst = AppendJSONString(append(dst, `, "policy": `...), n.Policy)
	}
	if n.Criterion != "" {
		dst = AppendJSONString(append(dst, `, "criterion": `...), n.Criterion)
	}
	return append(appendNotes(dst, n.Notes, ", ", ""), " }"...)
}

func appendNotes(dst []byte, notes Notes, before, after string) []byte {
	for _, field := range [...]struct {
		key   string
		value any
	}{{"$schema", notes.Schema}, {"title", notes.Title}, {"description", notes.Description}, {"meta", notes.Meta}} {
		if text, isText := field.value.(string); field.value == nil || isText && text == "" {
			continue
		}
		dst = append(appendTree(appendKey(append(dst, before...), field.key), field.value), after...)
	}
	return dst
}

// appendTree writes a plain tree, and null for any value that is not part of one.
func appendTree(dst []byte, v any) []byte {
	switch v := v.(type) {
	case bool:
		return strconv.AppendBool(dst, v)
	case float64:
		return AppendJSONNumber(dst, v)
	case string:
		return AppendJSONString(dst, v)
	case []float64:
		return appendList(dst, v, AppendJSONNumber)
	case []any:
		return appendList(dst, v, appendTree)
	case map[string]any:
		dst = append(dst, '{')
		for i, key := range lean.Keys(v) {
			if key != branchOrder {
				dst = appendTree(appendKey(appendComma(dst, i), key), v[key])
			}
		}
		return append(dst, '}')
	}
	return append(dst, "null"...)
}

func appendList[T any](dst []byte, items []T, appendItem func([]byte, T) []byte) []byte {
	// An item and its comma take three bytes or more. Growing by steps would leave five times that as garbage.
	dst = append(slices.Grow(dst, 3*len(items)+64), '[')
	for i, item := range items {
		dst = appendItem(appendComma(dst, i), item)
	}
	return append(dst, ']')
}

// appendComma goes before item i of a list or object.
func appendComma(dst []byte, i int) []byte {
	if i == 0 {
		return dst
	}
	return append(dst, ", "...)
}

func appendKey(dst []byte, key string) []byte { return append(AppendJSONString(dst, key), ": "...) }

// AppendJSONNumber appends the shortest text that reads back as x, or null where x is not finite.
func AppendJSONNumber(dst []byte, x float64) []byte {
	switch size := math.Abs(x); {
	case x == 0:
		return append(dst, '0')
	case !(size <= math.MaxFloat64):
		return append(dst, "null"...)
	case size < 1e-6 || size >= 1e21:
		return strconv.AppendFloat(dst, x, 'e', -1, 64)
	}
	return strconv.AppendFloat(dst, x, 'f', -1, 64)
}

// AppendJSONString appends s in quotes. It escapes every control character,
// so that the text is safe on a terminal, and replaces what is not UTF-8.
func AppendJSONString(dst []byte, s string) []byte {
	const hex = "0123456789abcdef"
	plain := 0
	for plain < len(s) && s[plain]-' ' < 0x7f-' ' && s[plain] != '"' && s[plain] != '\\' {
		plain++
	}
	dst = append(append(dst, '"'), s[:plain]...)
	for _, r := range s[plain:] {
		switch {
		case r == '"' || r == '\\':
			dst = append(dst, '\\', byte(r))
		case r == '\n':
			dst = append(dst, `\n`...)
		case r < ' ' || r >= 0x7f && r < 0xa0:
			dst = append(dst, '\\', 'u', '0', '0', hex[r>>4], hex[r&15])
		default:
			dst = utf8.AppendRune(dst, r)
		}
	}
	return append(dst, '"')
}
