// Package export prepares a model for a format that can say less than it does.
package export

import (
	"slices"
	"strconv"
	"strings"

	"limid/core/format/internal/draft"
	"limid/core/format/internal/recall"
	"limid/core/format/internal/scan"
	"limid/core/model"
)

// Plain returns a copy of m that a writer may change, but for its tables. It has
// the same optimum, parents before children, no rounded row, no Allowed, no agents, no criteria, no steps and no gates.
// It refuses a forbidden action, a shared policy, resources and evidence, which only JSON can say.
func Plain(m *model.Model) *model.Model {
	c := scan.Must(model.Check(m))
	scan.Must(m, c.RequireValues())
	if len(m.Evidence) > 0 {
		scan.Throw(0, model.Error{
			Code: model.InvalidModel, Path: "evidence",
			Message: "This format cannot hold the model's evidence. Write the model as JSON, or withdraw its findings first.",
		})
	}
	unrolled := scan.Must(c.Unrolled())
	scan.Must(m, model.FitsAsText(unrolled))
	plain := &model.Model{Recall: c.Recall, Notes: m.Notes}
	for _, i := range c.Order {
		n, origin := unrolled.Nodes[i], c.Origin(i)
		refuse := func(field, problem string) {
			scan.Throw(0, model.Error{
				Code: model.InvalidModel, Path: "nodes[" + strconv.Itoa(int(origin.Node)) + "]." + field,
				Message: model.Label(n.Name) + ": this format cannot " + problem + `, as "` + field + `" does. Write the model as JSON.`,
			})
		}
		if c.Written.Nodes[origin.Node].Repeats {
			n.Meta = nil // or all its steps would lie in one place
		}
		n.Parents, n.Table, n.Criterion = slices.Clone(n.Parents), c.WeightedTable(i), ""
		for _, row := range c.ZeroRows[i] {
			n.Table[row*len(n.States)] = 0 // in Check's own copy
		}
		if otherwise, _ := n.Elsewhere(); m.IsTree() && n.Allowed != nil {
			scan.Throw(0, model.Error{
				Code: model.InvalidModel, Path: "tree",
				Message: model.Label(n.Name) + ": this format cannot hold a decision that has other actions, or none, on some paths. Write the model as JSON.",
			})
		} else if otherwise >= 0 && n.Type == model.Decision {
			refuse("when", "leave a decision out")
		} else if slices.Contains(n.Allowed, false) {
			refuse("allowed", "forbid actions")
		}
		if n.Uses != nil {
			refuse("uses", "limit what decisions use together")
		}
		if n.Policy != "" {
			refuse("policy", "hold decisions to one table")
		}
		if n.Allowed = nil; n.Gate != nil {
			plain.Nodes = append(plain.Nodes, withoutGate(c, i, n)...)
		} else {
			plain.Nodes = append(plain.Nodes, n)
		}
	}
	if _, agents := plain.Agents(); agents > 1 {
		recall.WriteOut(plain)
	}
	for i := range plain.Nodes {
		plain.Nodes[i].Agent = ""
	}
	return plain
}

// withoutGate writes a node's gate as a table where that is small, and otherwise as a chain of further nodes.
func withoutGate(c *model.Checked, i int, n model.Node) (nodes []model.Node) {
	const mostCells = 1 << 12
	if n.Gate, n.Table = nil, c.Tabulate(i, mostCells); n.Table != nil {
		return []model.Node{n}
	}
	var before []string
	for k, link := range c.Chain(i) {
		next := n
		if k < len(n.Parents)-1 {
			next = model.Node{Name: n.Name + "_link" + strconv.Itoa(k+1), Type: model.Chance}
			for _, taken := c.Index[next.Name]; taken; _, taken = c.Index[next.Name] {
				next.Name += "_"
			}
			for state := range link.States {
				next.States = append(next.States, "s"+strconv.Itoa(state))
			}
		}
		next.Parents, next.Table = append(before, n.Parents[k]), link.Table
		nodes, before = append(nodes, next), []string{next.Name}
	}
	return nodes
}

// Names lists the names of a model's nodes.
func Names(m *model.Model) []string {
	names := make([]string, len(m.Nodes))
	for i := range m.Nodes {
		names[i] = m.Nodes[i].Name
	}
	return names
}

// Rename puts the names of nodes and states in a format's spelling, and keeps
// them apart, in any case if the format needs that. A changed node keeps its old name as its title.
func Rename(m *model.Model, node, state func(string) string, anyCase bool) {
	respell := func(names []string, spell func(string) string) []string {
		spelled := make([]string, len(names))
		for k, name := range names {
			spelled[k] = spell(name)
		}
		if anyCase {
			return draft.DistinctBy(spelled, strings.ToLower)
		}
		return draft.Distinct(spelled)
	}
	old := Names(m)
	index, names := draft.Index(old), respell(old, node)
	for i := range m.Nodes {
		n := &m.Nodes[i]
		if names[i] != n.Name && Title(n.Notes) == "" {
			n.Title = n.Name
		}
		n.Name, n.States = names[i], respell(n.States, state)
		for k, parent := range n.Parents {
			n.Parents[k] = names[index[parent]]
		}
	}
}
