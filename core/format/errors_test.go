package format_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"limid/core/format"
	"limid/core/internal/testbed"
	"limid/core/model"
)

func asError(t failer, err error) *model.Error {
	t.Helper()
	e, ok := errors.AsType[*model.Error](err)
	if !ok {
		t.Fatalf("got %#v, want a *model.Error", err)
	}
	return e
}

func TestErrorsNameTheirLineAndCause(t *testing.T) {
	for _, c := range []struct {
		file, old, new string
		line           int
		words          string
	}{
		{"orchard.json", `"no"] },`, `"no"] }`, 6, "Is a comma missing"},
		{"orchard.json", `"no"] },`, `"no"],`, 6, "closing brace } missing? The { on line 5"},
		{"orchard.json", `-20]] }`, `-20]]`, 11, "closing brace } missing? The { on line 10"},
		{"orchard.json", `-20]] }`, `-20] }`, 10, "closing bracket ] missing? The [ on line 10"},
		{"orchard.json", `{ "name": "Fee"`, `"name": "Fee"`, 9, "opening brace { missing"},
		{"orchard.json", `-20]] }`, `-20]] },`, 10, "trailing comma"},
		{"orchard.json", `[-2.5, 0] }`, `[-2.5, 0], }`, 9, "trailing comma"},
		{"orchard.json", `[-2.5, 0]`, `[-2.5, 0,]`, 9, "trailing comma"},
		{"orchard.json", `[-2.5, 0]`, `{ "yes": -2,5, "no": 0 }`, 9, "decimal comma"},
		{"orchard.json", `[-2.5, 0]`, `[-2,5, 0]`, 9, "decimal comma"},
		{"orchard.json", `[-2.5, 0]`, `[-2,05, 0]`, 9, "decimal comma"},
		{"orchard.json", "[0.4, 0.6]", "[0,4, 0,6]", 7, "decimal comma"},
		{"orchard.json", `"name": "Fee"`, `name: "Fee"`, 9, "double quotes"},
		{"orchard.json", `"Fee"`, `'Fee'`, 9, "double quotes"},
		{"orchard.json", `"name": "Fee"`, `"name" "Fee"`, 9, "colon missing"},
		{"orchard.json", `"full",`, `"full,`, 2, "closing quote"},
		{"orchard.json", `"recall"`, `// why` + "\n" + `"recall"`, 2, "no comments"},
		{"orchard.json", "[0.4, 0.6]", "[1., 0.]", 7, "Write numbers like 1.0"},
		{"orchard.json", "[0.4, 0.6]", "[.4, .6]", 7, "Write numbers like 1.0"},
		{"orchard.json", `"Fee",`, `"Fee", "name": "Cost",`, 9, "duplicate"},
		{"orchard.json", "[0.4, 0.6]", "[0.4, 0.7]", 7, "sum to 1.1, not 1 (nodes[2].table.yes[1])"},
		{"orchard.json", `["Report"]`, `["Reprot"]`, 8, `Did you mean "Report"?`},
		{"orchard.json", "-2.5", "1e999", 9, "too large"},
		{"orchard.json", "  ]\n}", "", 10, "cut short"},
		{"orchard.uai", " 40 -20", "", 20, "number 5 of 6"},
		{"orchard.uai", "0.3", "0,3", 11, "point for decimals"},
		{"orchard.uai", "2 0 3", "2 0 4", 8, "below 4"},
		{"orchard.uai", "ID", "BAYES", 1, "BAYES networks are not supported"},
		{"orchard.bifxml", "</FOR><GIVEN>Report", "<GIVEN>Report", 25, "not valid XML"},
		{"orchard.bifxml", "1 0 1 0 1 0", "1 0 1 0 1 O", 23, `found "O"`},
		{"orchard.bifxml", "0.3 0.2", "0.3", 19, "Blight: the table has 2 values, not 3."},
		{"orchard.bifxml", "<!ELEMENT", `<!ENTITY a "b"><!ELEMENT`, 3, "XML entities are not supported"},
		{"orchard.bifxml", "mild", "R&D", 12, "write & as &amp;"},
		{"orchard.bifxml", "mild", "<5", 12, "< as &lt;"},
		{"orchard.bifxml", "é", "\xe9", 10, "declare its encoding"},
		{"orchard.bifxml", "<FOR>Fee", "<FOR>Blight", 26, "differs from the one on line 19"},
		{"orchard.xdsl", `<cpt id="Report"`, `<cpt id="Report" dynamic="wheel"`, 9, `Report: nodes of the temporal type "wheel" are not supported`},
		{"plate.xdsl", `order="1"`, `order="2"`, 20, "Scale: temporal arcs of an order above 1"},
		{"plate.xdsl", `id="Scale" order`, `id="Water" order`, 20, "Water: only a node of the temporal plate"},
		{"plate.xdsl", "0 1 0.7 0.3<", "0 1<", 22, "Scale_1: the table has 14 values, not 16"},
		{"tiger.pgmx", `"Tiger" timeSlice="1" type`, `"Tiger" timeSlice="2" type`, 8, "time slices after 0 and 1"},
		{"tiger.pgmx", `"POMDP"`, `"LIMID"`, 5, "temporal variables outside a POMDP"},
		{"tiger.pgmx", "</ProbNet>", `</ProbNet><InferenceOptions><DiscountRate value="0.03" /></InferenceOptions>`, 32, "discount rates"},
		{"orchard.xdsl", "<nodes>", `<nodes><equation id="E" />`, 3, "E: equation nodes are not supported"},
		{"orchard.xdsl", "<weights>-5 1</weights>", "<expression>Fee*Harvest</expression>", 17, "Net: utilities given by an expression"},
		{"orchard.xdsl", "Fee Harvest", "Fee Total", 15, "cycle"},
		{"gates.xdsl", "1 2 0", "1 1 0", 9, "leave out state 2 of A"},
		{"orchard.net", "discrete node", "continuous node", 11, "Report: continuous nodes are not supported"},
		{"orchard.net", "data = (-2.5 0);", `model_data = (if (Inspect == "yes", 1, 0));`, 22, "Fee: tables given by expressions"},
		{"orchard.net", "(50 30 20);", "(50 30 20)", 15, `expected ";"`},
		{"orchard.net", "50 30 20", "0,5 0,3 0,2", 15, "point for decimals"},
		{"orchard.net", "mild", "m\xedld", 15, "Save the file as UTF-8"},
		{"orchard.dne", "parents = ();", "evidence = mlid;", 8, `Blight: unknown state "mlid"`},
		{"orchard.dne", "parents = ();", "evidence = #3;", 8, "in none of the node's states"},
		{"orchard.dne", "parents = ();", "likelihood = (1, 0);", 8, "Blight: expected 3 likelihoods"},
		{"orchard.xdsl", "</nodes>", `<maux id="M"><expression>Fee</expression></maux></nodes>`, 19, "M: utilities given by an expression are not supported. In GeNIe, give it weights"},
		{"orchard.pgmx", "</ProbNet>", `</ProbNet><Evidence><EvidenceCase><Finding variable="Blight" numericValue="1" /></EvidenceCase></Evidence>`, 60, "in none of the node's states"},
		{"orchard.dne", "functable = (-2.5, 0);", `equation = "Fee () = 1";`, 24, "Fee: equations without a table"},
		{"orchard.dne", "states = (clean, spotted);", "discrete = FALSE;", 15, "Report: continuous nodes"},
		{"orchard.dne", "inputs = (, B);", "delays = (0, 1);", 15, "Report: links with a time delay"},
		{"orchard.dne", "0.3, 0.2", "*, *", 9, "Blight: table entries without a value"},
		{"orchard.dne", "/* no */", "/* no", 20, "never closed"},
		{"orchard.pgmx", "InfluenceDiagram", "TuningNetwork", 3, `networks of type "TuningNetwork"`},
		{"orchard.pgmx", "Delta", "Binomial", 34, `Report: potentials of type "Binomial"`},
		{"orchard.pgmx", "UNICRITERION", "MULTICRITERIA", 63, `analyses of type "MULTICRITERIA"`},
		{"valve.pgmx", `Value="Cost"`, `Value="Price"`, 60, "neither a cost nor an effectiveness"},
		{"valve.pgmx", "BEGINNING", "HALF", 65, "half-cycle corrections"},
		{"valve.pgmx", `"MONTH"`, `"MOON"`, 5, "a unit such as YEAR"},
		{"valve.pgmx", `unit="CYCLE"`, `unit="MONTH"`, 66, `discount rates in the unit "MONTH"`},
		{"valve.pgmx", `<DiscountRate Criterion="years"`, `<Discount Criterion="years"`, 66, "<Discount> is not supported in <DiscountRates>"},
		{"valve.pgmx", ` belongsTo="right"`, "", 44, "belongsTo"},
		{"valve.pgmx", `<Threshold value="0.0" belongsTo="right" />`, "", 44, "Life_0: a branch needs two thresholds"},
		{"valve.pgmx", "Hazard (Weibull)", "Hazard (Exponential)", 22, `such as "Gamma"`},
		{"valve.pgmx", "</Covariates>", "</Covariates><Log>yes</Log>", 25, "true or false"},
		{"valve.pgmx", "</Precision>", "</Precision><AlwaysObserved />", 8, "always-observed"},
		{"valve.pgmx", `type="Delta"`, `type="Same as previous"`, 19, "no slice before it"},
		{"valve.pgmx", "</ProbNet>", `</ProbNet><Evidence><EvidenceCase><Findings /></EvidenceCase></Evidence>`, 53, `Did you mean "Finding"?`},
		{"valve.pgmx", "Wear [0]", "sin(Wear [0])", 22, `Fails_1: expressions such as "sin(Wear [0])"`},
		{"valve.pgmx", "Wear [0]", "1 / (Wear [0] - Wear [0])", 22, "has no value"},
		{"valve.pgmx", "0.3 -2 -1", "0.3 -2", 22, "3 coefficients for 4 covariates"},
		{"valve.pgmx", `value="0.0" belongsTo`, `value="610" belongsTo`, 40, "Life_0: no branch has Age_0 = 600"},
		{"valve.pgmx", `"Delta"`, `"Uniform"`, 19, "Age_0: continuous variables"},
		{"valve.pgmx", `"Age" timeSlice="0" /></Variables></Potential>`, `"Age" timeSlice="1" /></Variables></Potential>`, 20, "nested"},
		{"orchard.bifxml", "</OUTCOME>", "</OUTCOME><OBS>yes</OBS>", 12, "<OBS> is not supported in <VARIABLE>"},
		{"tiger.pomdp", "T: listen", "T: lisen", 10, `Did you mean "listen"?`},
		{"tiger.pomdp", "0.85 0.15", "0.85", 15, "number 2 of 2"},
		{"tiger.pomdp", "T: * uniform", "T: * : * : * 0.4", 9, "previous action = open-left, previous state = left sum to 0.8"},
		{"tiger.pomdp", "discount: 1.0", "discount: 95", 2, "from 0 to 1"},
		{"tiger.dpomdp", "T: 0 :", "T: 9 :", 16, "joint"},
		{"tiger.dpomdp", "2\n2", "2", 12, "each of 2 agents"},
	} {
		_, err := format.Parse(sample(t, c.file, c.old, c.new), format.Options{Horizon: 2})
		if e := asError(t, err); e.Line != c.line || !strings.Contains(e.Message, c.words) {
			t.Errorf("%s with %q: %q, want line %d and %q", c.file, c.new, e.Message, c.line, c.words)
		}
	}
}

func TestHugeClaimsAreRefusedBeforeTheyAreAllocated(t *testing.T) {
	var parents, names strings.Builder
	for i := range 60 {
		fmt.Fprintf(&parents, `node P%d { states = ("a" "b"); } `, i)
		fmt.Fprintf(&names, "P%d ", i)
	}
	deep := func(open string) string { return strings.Repeat(open, 100_000) }
	for i, files := range []format.Files{
		{Data: []byte(deep("["))},
		{Data: []byte("<BIF>" + deep("<a>"))},
		{Data: []byte("net { a = " + deep("("))},
		{Data: []byte("bnet N { a = " + deep("("))},
		{Data: []byte("bnet N { " + deep("a b {"))},
		{Data: []byte("bnet N { node A { numstates = 1e12; }; };")},
		{Data: []byte(parents.String() + "utility U { } potential (U | " + names.String() + ") { }")},
		{Data: []byte("discount: 1 states: 100000 actions: 9 observations: 9 T: * uniform")},
		{Data: []byte("discount: 1 states: 1e12 actions: 1")},
		sample(t, "orchard.uai", "3 2 2 2", "2000000000 2 2 2"),
		sample(t, "tiger.pomdp"),
		sample(t, "tiger.dpomdp"),
	} {
		var err error
		used := testbed.Allocated(func() { _, err = format.Parse(files, format.Options{Horizon: 1 << 30}) })
		if e := asError(t, err); e.Code != model.TooLarge || used > 32<<20 {
			t.Errorf("input %d: %q after %d bytes", i, e.Message, used)
		}
	}
}

const twoBets = `<smile><nodes>
	<cpt id="Coin"><state id="h" /><state id="t" /><probabilities>0.5 0.5</probabilities></cpt>
	<decision id="Peek"><state id="h" /><state id="t" /><parents>Coin</parents></decision>
	<decision id="Guess"><state id="h" /><state id="t" /></decision>
	<utility id="U"><parents>Coin Peek</parents><utilities>1 0 0 1</utilities></utility>
	<utility id="V"><parents>%s Guess</parents><utilities>%s</utilities></utility>
</nodes></smile>`

func TestAnOpenOrderOfDecisionsIsRefusedWhereItMatters(t *testing.T) {
	parseText(t, fmt.Sprintf(twoBets, "", "1 0"))
	files := format.Files{Data: fmt.Appendf(nil, twoBets, "Coin", "1 0 0 1")}
	_, err := format.Parse(files, format.Options{})
	if e := asError(t, err); !strings.Contains(e.Message, "Guess: decisions in no order") {
		t.Errorf("got %q", e.Message)
	}
	if _, err := format.Parse(files, format.Options{Recall: model.Full}); err != nil {
		t.Errorf("with a recall given: %v", err)
	}
}
