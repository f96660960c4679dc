package wasm_test

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"limid/core"
	"limid/wasm/call"
	"limid/wasm/stdio"
)

// respelt has the fields of the Go API that hosts know under another name, or under none.
var respelt = map[string]string{
	"Likelihoods": "evidence", "Name": "", "Range": "from", "Ranked": "observations", "Solution": "status", "Elapsed": "milliseconds",
	"RiskPrecision": "precision", "BeliefPrecision": "precision", "Began": "", "OnProgress": "", "Yield": "", "Slice": "", "Details": "", "Withheld": "",
	"Parts": "", "Part": "", "Resources": "",
}

// spellings lists the fields of a struct as hosts spell them.
func spellings(value any) (names []string) {
	for _, field := range reflect.VisibleFields(reflect.TypeOf(value)) {
		name, isRespelt := respelt[field.Name]
		if !isRespelt {
			name = strings.ToLower(field.Name[:1]) + field.Name[1:]
		}
		if name != "" && !field.Anonymous {
			names = append(names, name)
		}
	}
	return names
}

func TestEveryOptionAndResultOfTheGoAPIReachesTheHosts(t *testing.T) {
	ops := call.Solver()
	maps.Copy(ops, call.Analysis())
	cases := map[string]struct {
		options, result any
		arguments       string
	}{
		"solve":              {core.Options{}, core.Solution{}, `"options": {}`},
		"bound":              {core.Options{}, core.Ceiling{}, `"options": {}`},
		"evaluate":           {core.Options{}, core.Evaluation{}, `"strategy": {"Test": "no", "Drill": "no"}`},
		"marginals":          {core.MarginalsOptions{}, core.Beliefs{}, `"options": {}`},
		"analyze":            {core.AnalysisOptions{}, core.Analysis{}, `"options": {}`},
		"uncertainty":        {core.UncertaintyOptions{}, core.Prospects{}, `"options": {"draws": 40, "samples": true}`},
		"trace":              {core.TraceOptions{}, core.Course{}, `"options": {"steps": 2}`},
		"rollback":           {core.RollbackOptions{}, core.DecisionTree{}, `"options": {}`},
		"valueOfInformation": {core.Options{}, core.Information{}, `"options": {"node": "Oil", "decision": "Test"}`},
		"rankObservations":   {core.ObservationOptions{}, core.Observations{}, `"options": {"decision": "Test"}`},
		"sensitivity":        {core.SensitivityOptions{}, core.Curve{}, `"options": {"node": "Oil", "state": "dry"}`},
		"frontier":           {core.FrontierOptions{}, core.Hull{}, `"options": {"cost": "cost", "effect": "gain"}`},
		"tornado":            {core.TornadoOptions{}, core.Ranking{}, `"options": {}`},
	}
	for name, op := range ops {
		c, listed := cases[name]
		if !listed {
			t.Fatalf("%s needs a case here", name)
		}
		for _, option := range spellings(c.options) {
			if !slices.Contains(op.Options(), option) {
				t.Errorf("%s does not read the option %s", name, option)
			}
		}
		source := readTestdata(t, "../examples/oil-uncertain.json")
		switch name {
		case "frontier":
			source = []byte(`{"criteria": {"cost": {"weight": -1}, "gain": {"weight": 1}}, "nodes": []}`)
		case "trace":
			source = readTestdata(t, "../examples/machine.json")
		}
		reply, _ := stdio.Answer(t.Context(), fmt.Appendf(nil, `{"op": %q, "model": %s, %s}`, name, source, c.arguments))
		var result map[string]any
		unmarshal(t, reply, &result)
		stats, hasStats := result["stats"].(map[string]any)
		for _, field := range spellings(c.result) {
			if _, written := result[field]; !written {
				t.Errorf("%s does not write %s: %s", name, field, reply)
			}
		}
		for _, field := range spellings(core.Stats{}) {
			if _, written := stats[field]; hasStats && !written {
				t.Errorf("%s does not write stats.%s", name, field)
			}
		}
	}
}
