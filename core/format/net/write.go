package net

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"limid/core/format/internal/draft"
	"limid/core/format/internal/export"
	"limid/core/format/internal/recall"
	"limid/core/format/internal/scan"
	"limid/core/model"
)

var (
	keywords = []string{"net", "node", "decision", "utility", "function", "potential", "discrete", "continuous", "class", "instance", "temporal"}
	escaper  = strings.NewReplacer(`\`, `\\`, `"`, `\"`)
)

func identifier(name string) string {
	if slices.Contains(keywords, name) {
		return name + "_"
	}
	return export.Identifier(name, func(r rune) bool { return r <= unicode.MaxASCII && unicode.IsLetter(r) })
}

func quote(text string) string { return `"` + escaper.Replace(export.Printable(text)) + `"` }

// Write returns the model as NET, with all that a decision recalls as its parents.
func Write(m *model.Model) (_ []byte, err error) {
	defer scan.Catch(&err)
	m = export.Plain(m)
	recall.WriteOut(m)
	export.Rename(m, identifier, export.Printable, false)

	var w bytes.Buffer
	fmt.Fprintf(&w, "net\n{\n    node_size = (100 40);\n    HR_Desc = %s;\n}\n", quote(m.Description))
	for i := range m.Nodes {
		writeNode(&w, m, i)
	}
	index := draft.Index(export.Names(m))
	for _, n := range m.Nodes {
		fmt.Fprintf(&w, "\npotential (%s)\n{\n", strings.TrimSuffix(n.Name+" | "+strings.Join(n.Parents, " "), " | "))
		if n.Type != model.Decision {
			var sizes []int
			for _, parent := range n.Parents {
				sizes = append(sizes, len(m.Nodes[index[parent]].States))
			}
			if n.Type == model.Utility && len(sizes) > 0 {
				sizes = sizes[:len(sizes)-1] // the last parent makes the rows
			}
			w.WriteString("    data = ")
			writeData(&w, n.Table, sizes)
			w.WriteString(";\n")
		}
		w.WriteString("}\n")
	}
	return w.Bytes(), nil
}

func writeNode(w *bytes.Buffer, m *model.Model, i int) {
	n, keyword := m.Nodes[i], string(m.Nodes[i].Type)
	if n.Type == model.Chance {
		keyword = "node"
	}
	x, y := export.Position(m, i)
	fmt.Fprintf(w, "\n%s %s\n{\n    label = %s;\n    position = (%d %d);\n", keyword, n.Name, quote(export.Title(n.Notes)), x, y)
	if n.Type != model.Utility {
		labels := make([]string, len(n.States))
		for k, state := range n.States {
			labels[k] = quote(state)
		}
		fmt.Fprintf(w, "    states = (%s);\n", strings.Join(labels, " "))
	}
	if n.Description != "" {
		fmt.Fprintf(w, "    HR_Desc = %s;\n", quote(n.Description))
	}
	w.WriteString("}\n")
}

// writeData nests a table by the sizes of its first axes, with one row on each line.
func writeData(w *bytes.Buffer, table []float64, sizes []int) {
	w.WriteByte('(')
	if len(sizes) == 0 {
		w.Write(export.Numbers(table))
	} else {
		separator := ""
		for part := range slices.Chunk(table, len(table)/sizes[0]) {
			w.WriteString(separator)
			writeData(w, part, sizes[1:])
			separator = "\n        "
		}
	}
	w.WriteByte(')')
}
