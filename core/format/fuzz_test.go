package format_test

import (
	"strings"
	"testing"

	"limid/core/format"
	"limid/core/model"
)

// survive holds a reader to its promise: a model that reads back from JSON, or an error with a place.
func survive(t *testing.T, files format.Files, f format.Format) {
	m, err := format.Parse(files, format.Options{Format: f, Horizon: 2})
	if err == nil {
		parse(t, format.Files{Data: model.AppendJSON(nil, m)})
	} else if e := asError(t, err); e.Line < 1 && e.Path == "" || strings.ContainsFunc(e.Message, func(r rune) bool { return r < ' ' }) {
		t.Errorf("got %#v", e)
	}
}

func fuzz(f *testing.F, kind format.Format) {
	for _, name := range samples {
		if strings.HasSuffix(name, "."+string(kind)) {
			f.Add(sample(f, name).Data)
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) { survive(t, format.Files{Data: data}, kind) })
}

func FuzzJSON(f *testing.F)   { fuzz(f, format.JSON) }
func FuzzBIFXML(f *testing.F) { fuzz(f, format.BIFXML) }
func FuzzXDSL(f *testing.F)   { fuzz(f, format.XDSL) }
func FuzzNET(f *testing.F)    { fuzz(f, format.NET) }
func FuzzDNE(f *testing.F)    { fuzz(f, format.DNE) }
func FuzzPGMX(f *testing.F)   { fuzz(f, format.PGMX) }
func FuzzPOMDP(f *testing.F)  { fuzz(f, format.POMDP) }
func FuzzDPOMDP(f *testing.F) { fuzz(f, format.DPOMDP) }

func FuzzSilverDecisions(f *testing.F) { fuzz(f, format.SilverDecisions) }

func FuzzUAI(f *testing.F) {
	files := sample(f, "orchard.uai")
	f.Add(files.Data, files.ID, files.PVO)
	f.Fuzz(func(t *testing.T, uai, id, pvo []byte) {
		survive(t, format.Files{Data: uai, ID: id, PVO: pvo}, format.UAI)
	})
}

// TestNoSlipOfTheHandBreaksAReader cuts each sample short, and drops a word or a line, at every place.
func TestNoSlipOfTheHandBreaksAReader(t *testing.T) {
	for _, name := range samples {
		files := sample(t, name)
		text := string(files.Data)
		for at := range text {
			if !strings.ContainsRune(" \n<>(\"", rune(text[at])) {
				continue
			}
			word := max(strings.IndexAny(text[at+1:], " \n<>)\""), 0)
			line := max(strings.Index(text[at+1:], "\n"), 0)
			for _, rest := range []string{"", text[at+1+word:], text[at+1+line:]} {
				files.Data = []byte(text[:at+1] + rest)
				survive(t, files, "")
			}
		}
	}
}
