package format_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"limid/core/format"
	"limid/core/internal/testbed"
	"limid/core/model"
)

func allocatedByParse(t *testing.T, files format.Files, horizon int) uint64 {
	t.Helper()
	return testbed.Allocated(func() {
		if _, err := format.Parse(files, format.Options{Horizon: horizon}); err != nil {
			t.Fatal(err)
		}
	})
}

// repeated fills in a pattern for each step from 1, with the step's number and the one before.
func repeated(pattern string, steps int) string {
	var text strings.Builder
	for step := range steps {
		fmt.Fprintf(&text, pattern, step+1, step)
	}
	return text.String()
}

// chain is a file in which each decision sees a state, and sets the next.
func chain(t *testing.T, f format.Format, steps int) format.Files {
	t.Helper()
	const states = `<States><State name="a"/><State name="b"/></States></Variable>`
	switch f {
	case format.POMDP:
		return sample(t, "tiger.pomdp")
	case format.PGMX:
		return format.Files{Data: []byte(`<ProbModelXML><ProbNet type="InfluenceDiagram"><Variables><Variable name="s0" role="decision">` + states +
			repeated(`<Variable name="d%[1]d" role="decision">`+states+`<Variable name="s%[1]d" role="chance">`+states, steps) + `</Variables><Links>` +
			repeated(`<Link directed="true"><Variable name="s%[2]d"/><Variable name="d%[1]d"/></Link>`, steps) + `</Links><Potentials>` +
			repeated(`<Potential type="Table"><Variables><Variable name="s%[1]d"/><Variable name="d%[1]d"/></Variables><Values>1 0 0 1</Values></Potential>`, steps) +
			`</Potentials></ProbNet></ProbModelXML>`)}
	}
	dne := format.Files{Data: []byte(`bnet chain { node s0 { states = (a, b); probs = (1, 0); };` + repeated(`
		node d%[1]d { kind = DECISION; states = (a, b); parents = (s%[2]d); };
		node s%[1]d { states = (a, b); parents = (d%[1]d); probs = ((1, 0), (0, 1)); };`, steps) + `};`)}
	if f == format.DNE {
		return dne
	}
	m := parse(t, dne)
	m.Recall = model.Limited
	files, err := format.Serialize(m, f)
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func TestEachReaderTakesMemoryInProportionToAChain(t *testing.T) {
	for _, f := range []format.Format{format.JSON, format.UAI, format.BIFXML, format.XDSL, format.NET, format.DNE, format.PGMX, format.POMDP} {
		short, long := allocatedByParse(t, chain(t, f, 1000), 1000), allocatedByParse(t, chain(t, f, 10_000), 10_000)
		if long > 12*short {
			t.Errorf("%s: ten times the steps take %d bytes, against %d", f, long, short)
		}
	}
}

func withMeta(list string) format.Files {
	return format.Files{Data: []byte(`{"nodes": [], "meta": ` + list + `}`)}
}

func TestAListOfNumbersIsNeitherBoxedNorGrown(t *testing.T) {
	const count = 500_000
	files := withMeta("[" + strings.Repeat("0.5, ", count-1) + "0]")
	// The text is copied once, and the decoder doubles its buffer until the list fits.
	if bytes, most := allocatedByParse(t, files, 0), uint64(8*count+5*len(files.Data)); bytes > most {
		t.Errorf("it took %d bytes, and needs %d at most", bytes, most)
	}
}

func TestAListIsReadAsTheStandardLibraryReadsIt(t *testing.T) {
	pieces := []string{"0", "0", "1", "25", "-", ".", "e", "E+", ",", ",", ", ", " ", "\n", "\t", "\x01", "e999"}
	random, valid := rand.New(rand.NewPCG(1, 1)), 0
	for range 20_000 {
		list := "["
		for range random.IntN(8) {
			list += pieces[random.IntN(len(pieces))]
		}
		list += "]"
		var want []float64
		wantErr := json.Unmarshal([]byte(list), &want)
		m, err := format.Parse(withMeta(list), format.Options{})
		if (err == nil) != (wantErr == nil) {
			t.Fatalf("%q gives the error %v, not %v", list, err, wantErr)
		}
		if err == nil && len(want) > 0 {
			valid++
			if got, _ := m.Meta.([]float64); !slices.Equal(got, want) {
				t.Fatalf("%q is read as %v", list, m.Meta)
			}
		}
	}
	if valid < 1000 {
		t.Errorf("only %d lists were valid", valid)
	}
}
