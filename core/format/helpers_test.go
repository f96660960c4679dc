package format_test

import (
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"limid/core"
	"limid/core/format"
	"limid/core/model"
)

var (
	orchards = []string{"orchard.json", "orchard.uai", "orchard.bifxml", "orchard.xdsl", "orchard.net", "orchard.dne", "orchard.pgmx"}
	samples  = append([]string{"tiger.pomdp", "tiger.dpomdp", "tiger.pgmx", "valve.pgmx", "plate.xdsl", "gates.xdsl", "gates.pgmx", "leak.pgmx", "kiosk.silverdecisions"}, orchards...)
)

func read(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// sample reads a file of testdata, with each pair of edits replaced once.
func sample(t testing.TB, name string, edits ...string) format.Files {
	t.Helper()
	text := string(read(t, "testdata/"+name))
	for edit := range slices.Chunk(edits, 2) {
		if !strings.Contains(text, edit[0]) {
			t.Fatalf("%s has no %q", name, edit[0])
		}
		text = strings.Replace(text, edit[0], edit[1], 1)
	}
	files := format.Files{Data: []byte(text)}
	if stem, ok := strings.CutSuffix(name, ".uai"); ok {
		files.ID, files.PVO = read(t, "testdata/"+stem+".id"), read(t, "testdata/"+stem+".pvo")
	}
	return files
}

type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

func parse(t failer, files format.Files) *model.Model {
	t.Helper()
	m, err := format.Parse(files, format.Options{Horizon: 3})
	if err != nil {
		t.Fatalf("%v in\n%s", err, files.Data)
	}
	return m
}

func parseText(t failer, text string) *model.Model {
	t.Helper()
	return parse(t, format.Files{Data: []byte(text)})
}

// node finds one by its unrolled name, with a gate written out and a utility weighted.
func node(t testing.TB, m *model.Model, name string) model.Node {
	t.Helper()
	c, err := model.Check(m)
	if err != nil {
		t.Fatal(err)
	}
	i, exists := c.Index[name]
	if !exists {
		t.Fatalf("no node %s in %s", name, model.AppendJSON(nil, m))
	}
	n := c.Nodes[i]
	if n.Criterion != "" {
		n.Table = c.WeightedTable(i)
	}
	if n.Gate != nil {
		n.Table = c.Tabulate(i, 1000)
	}
	return n
}

func near(a, b float64) bool { return math.Abs(a-b) <= 1e-9*max(1, math.Abs(b)) }

func wantTable(t testing.TB, n model.Node, want ...float64) {
	t.Helper()
	if !slices.EqualFunc(n.Table, want, near) {
		t.Errorf("%s has the table %v, want %v", n.Name, n.Table, want)
	}
}

func solve(t testing.TB, m *model.Model) *core.Solution {
	t.Helper()
	solution, err := core.Solve(t.Context(), m, core.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return solution
}
