package model

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"limid/internal/lean"
)

// A Range stands for the states of a node that are the numbers From to To, a Stride apart.
type Range struct{ From, To, Stride float64 }

// A Formula stands in for a table. Its Text is an expression of the parents: a utility, the state
// that a chance node takes, or whether a decision may take the action that its own name stands for.
type Formula struct {
	Text string
	// Distribution, if set, stands in for Text in a chance node whose states are numbers. Its Arguments are expressions.
	Distribution Distribution
	Arguments    []string
	// ByMoments says that those are the mean and the standard deviation.
	ByMoments bool

	// guard is set once the conditions of its node and its parents are written in.
	guard *guard
}

// NumberName is the name of the state that is a number, as JavaScript prints it.
func NumberName(x float64) string {
	if whole := int(x); float64(whole) == x && math.Abs(x) < 1e15 {
		return strconv.Itoa(whole)
	}
	return strings.Replace(string(AppendJSONNumber(nil, x)), "e-0", "e-", 1)
}

// StateName reads a state in a plain tree, where a number will do.
func StateName(v any) (name string, ok bool) {
	if x, isNumber := v.(float64); isNumber && isFinite(x) {
		return NumberName(x), true
	}
	name, ok = v.(string)
	return name, ok
}

// StateNames is StateName for a list.
func StateNames(v any) ([]string, bool) {
	list, ok := asList(v)
	names := make([]string, len(list))
	for k := 0; ok && k < len(list); k++ {
		names[k], ok = StateName(list[k])
	}
	return names, ok
}

// numberIn is the number that a state reads as, if any.
func numberIn(state string) (float64, bool) {
	if strings.Trim(state, "0123456789+-.eE") != "" {
		return 0, false
	}
	x, err := strconv.ParseFloat(state, 64)
	return x + 0, err == nil
}

// valueOfState is what an expression reads for a state.
func (c *Checked) valueOfState(state string) float64 {
	if x, isNumber := numberIn(state); isNumber {
		return x
	}
	if _, met := c.nameNumbers[state]; !met {
		c.nameNumbers[state], c.stateNames = int32(len(c.stateNames)), append(c.stateNames, state)
	}
	return aName.at(c.nameNumbers[state])
}

// size is the number of states, or a problem.
func (r Range) size() (size float64, problem string) {
	strides := (r.To - r.From) / r.Stride
	switch {
	case !isFinite(r.From) || !isFinite(r.To) || !(r.Stride > 0) || !isFinite(r.Stride) || r.From > r.To:
		return 0, "a range needs its least number, its most, and perhaps a stride above 0"
	case strides < MaxNodes && math.Abs(strides-math.Round(strides)) > 1e-6:
		return 0, "the range does not come to " + rounded(r.To) + " in strides of " + rounded(r.Stride)
	}
	return math.Round(strides) + 1, ""
}

// states rounds each number to the decimals of the first and of the stride, so that 3 × 0.1 is 0.3.
func (r Range) states(size int) []string {
	decimals := 0
	for _, x := range []float64{r.From, r.Stride} {
		_, fraction, _ := strings.Cut(strconv.FormatFloat(x, 'f', -1, 64), ".")
		decimals = max(decimals, len(fraction))
	}
	states := make([]string, size)
	for k := range states {
		x := r.From + float64(float64(k)*r.Stride)
		if decimals > 0 {
			x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'f', decimals, 64), 64)
			x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'g', 15, 64), 64)
		}
		states[k] = NumberName(x)
	}
	return states
}

// spellStates gives the states to each node that has a range or points instead, in a copy of the model. It needs the parameters.
func (c *Checked) spellStates() *Error {
	const mostInAll = 4 * MaxNodes
	total, cloned := 0.0, false
	for i := range c.Nodes {
		if n := &c.Nodes[i]; n.Type == Utility && (n.Range != nil || n.Points != 0) {
			return c.invalid(i, "", "a utility has no range and no points", " Remove that, or make it a chance node.")
		} else if n.Range != nil {
			size, problem := n.Range.size()
			if total += size; problem != "" {
				return c.invalid(i, ".range", problem, " Write it as in [0, 100], or [0, 1, 0.05].")
			} else if size > MaxNodes || total > mostInAll {
				problem = lean.Sprintf("the range has %s states, and the limit is %d for a node and %d in all", rounded(size), MaxNodes, mostInAll)
				return errorAt(TooLarge, n.Name, nodePath(i, ".range"), problem, " Use a larger stride.")
			}
		}
	}
	for i := range c.Nodes {
		if n := &c.Nodes[i]; n.Range == nil && n.Points == 0 {
			continue
		}
		if !cloned {
			c.Model, cloned = new(*c.Model), true
			c.Source, c.Written, c.Nodes = c.Model, c.Model, slices.Clone(c.Nodes)
		}
		if n := &c.Nodes[i]; n.Range != nil {
			size, _ := n.Range.size()
			n.States = n.Range.states(int(size))
		} else if err := c.spellPoints(i); err != nil {
			return err
		}
	}
	return nil
}

// spellPoints names the states after the points at the parameters' own values.
func (c *Checked) spellPoints(i int) *Error {
	n := &c.Nodes[i]
	switch f := n.Formula; {
	case n.Points < 1 || n.Points > MaxPoints:
		return c.invalid(i, ".points", "the number of points must be from 1 to "+strconv.Itoa(MaxPoints), "")
	case f == nil || f.Distribution == "" || f.Distribution.isDiscrete() || len(n.Parents)+len(n.Previous) > 0 || n.First != nil && !n.First.Absent:
		return c.invalid(i, ".points", `only a continuous "distribution" with no parents has points`, ` Give it a "range" instead.`)
	}
	n.States = nil
	f, err := c.parseFormula(i, false, nil)
	if err != nil {
		return err
	}
	numbers, _, err := f.points(c.setting(0))
	for _, x := range numbers {
		x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'g', 12, 64), 64)
		n.States = append(n.States, NumberName(x))
	}
	return err
}

// numbers reads a node's range, points, formula and distribution.
func (r *record) numbers(n *Node) {
	if given := r.values["range"]; given != nil {
		ends := NumbersIn(given)
		if len(ends) != 2 && len(ends) != 3 {
			r.fail(".range", "the range must be a list of two or three numbers", " Write it as in [0, 100], or [0, 1, 0.05].")
			return
		}
		n.Range = &Range{ends[0], ends[1], append(ends, 1)[2]}
	}
	if r.values["points"] != nil {
		n.Points = cmp.Or(r.whole("points"), -1)
	}
	r.atMostOne("states", "range", "points")
	r.atMostOne(append([]string{"table", "formula", "distribution"}, gateFields...)...)
	if text, isText := r.values["allowed"].(string); isText && n.Type == Decision {
		n.Formula = &Formula{Text: text}
	}
	for _, field := range []string{"formula", "distribution"} {
		if r.values[field] != nil && (n.Type == Decision || n.Type == Utility && field == "distribution") {
			r.fail("."+field, "a "+string(n.Type)+" has no "+field, map[Type]string{Decision: ` To forbid actions, use "allowed".`, Utility: ` Use "formula".`}[n.Type])
		}
	}
	if given := r.values["formula"]; given != nil {
		text, isText := StateName(given)
		if n.Formula = (&Formula{Text: text}); !isText {
			r.wrongKind("formula", "an expression, as text")
		}
	} else if given := r.values["distribution"]; given != nil {
		n.Formula = r.nodeDistribution(given)
	}
	// The lone entry of a utility is a table.
	if text, isText := StateName(r.values["first"]); isText && (n.Type != Utility || n.Formula != nil || len(n.Parents) > 0) && (n.Type != Chance || len(n.States) != 1) {
		n.First = &First{Formula: &Formula{Text: text}}
	}
}

func (r *record) atMostOne(fields ...string) {
	if fields = slices.DeleteFunc(fields, func(field string) bool { return r.values[field] == nil }); len(fields) > 1 && (fields[0] != "table" || !slices.Contains(gateFields, fields[1])) {
		r.fail("."+fields[1], "the node has both "+Quote(fields[0])+" and "+Quote(fields[1]), " Keep one.")
	}
}

func (r *record) nodeDistribution(given any) *Formula {
	object, _ := given.(map[string]any)
	names, known := lean.Keys(object), families[1:]
	if len(names) != 1 {
		r.fail(".distribution", `the distribution must name one family, as in { "poisson": 4 }`, ` For a list of probabilities, use "table".`)
		return nil
	} else if !slices.Contains(known, names[0]) {
		r.fail(".distribution", "unknown distribution "+Quote(names[0]), Offer(names[0], known))
		return nil
	}
	f := &Formula{Distribution: Distribution(names[0])}
	list, isList := asList(object[names[0]])
	if mean, deviation, byMoments := momentsIn(object[names[0]]); byMoments && f.Distribution.takesMoments() {
		list, f.ByMoments = []any{mean, deviation}, true
	} else if !isList {
		list = []any{object[names[0]]}
	}
	for _, item := range list {
		if text, isText := StateName(item); isText {
			f.Arguments = append(f.Arguments, text)
		}
	}
	if len(f.Arguments) != len(list) || len(list) != f.Distribution.arity() {
		r.fail(".distribution"+keyStep(names[0]), "the distribution is given as "+f.Distribution.form("numbers or expressions"), "")
	}
	return f
}

// appendFormula writes one as the value of its field.
func appendFormula(dst []byte, f *Formula) []byte {
	if f.Distribution == "" {
		return AppendJSONString(dst, f.Text)
	}
	var arguments []any
	for _, text := range f.Arguments {
		if x, isNumber := numberIn(text); isNumber {
			arguments = append(arguments, x)
		} else {
			arguments = append(arguments, text)
		}
	}
	var given any = arguments
	if len(arguments) == 1 {
		given = arguments[0]
	} else if f.ByMoments {
		given = map[string]any{"mean": arguments[0], "sd": arguments[1]}
	}
	return appendTree(dst, map[string]any{string(f.Distribution): given})
}

// field names where a node's own formula stands.
func (f *Formula) field(n *Node) string {
	if n.Type == Decision {
		return "allowed"
	} else if f.Distribution != "" {
		return "distribution"
	}
	return "formula"
}
