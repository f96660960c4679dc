package model

import (
	"math"
	"slices"

	"limid/internal/lean"
)

// A Parameter is a named number, for expressions to use.
type Parameter struct {
	Name  string
	Value float64
	// Missing stands for a value that each call must give. Only the weight of a criterion may use such a parameter.
	Missing bool
	// Distribution, if set, says how uncertain the value is, with its two Arguments.
	Distribution Distribution
	Arguments    [2]float64
	Notes
}

// Distribution names a family of distributions.
type Distribution string

// The distributions, with their two arguments.
const (
	Beta      Distribution = "beta"      // α and β
	Gamma     Distribution = "gamma"     // shape and scale
	Normal    Distribution = "normal"    // mean and standard deviation
	Lognormal Distribution = "lognormal" // the same, of the logarithm
	Uniform   Distribution = "uniform"   // the two ends
)

var (
	parameterFields = []string{"beta", "gamma", "normal", "lognormal", "uniform", "value", "title", "description", "meta", "$schema"}
	distributions   = parameterFields[:5]
)

func parameterPath(name string) string { return "parameters" + keyStep(name) }

// parameters reads an optional object of parameters, in the order of their names.
func (r *record) parameters() (parameters []Parameter) {
	byName, ok := r.values["parameters"].(map[string]any)
	if !ok && r.values["parameters"] != nil {
		r.wrongKind("parameters", `an object of numbers by name, such as { "price": 100 }`)
	}
	for _, name := range lean.Keys(byName) {
		p, v := Parameter{Name: name}, byName[name]
		own := record{code: InvalidModel, subject: name, path: func() string { return parameterPath(name) }}
		if p.Value, ok = v.(float64); !ok {
			own.open(v, "a parameter that is no number", parameterFields)
			value, isListed := own.values["value"]
			if p.Missing, p.Notes = isListed && value == nil, own.notes(); !p.Missing {
				p.Value = own.number("value")
			}
		}
		for _, field := range distributions {
			if own.values[field] == nil {
				continue
			}
			pair, _ := asList(own.values[field])
			for k := 0; k < 2 && len(pair) == 2; k++ {
				if p.Arguments[k], ok = pair[k].(float64); !ok {
					pair = nil
				}
			}
			if len(pair) != 2 || p.Distribution != "" {
				own.fail(keyStep(field), "a parameter takes one distribution, as a list of two numbers", "")
			}
			p.Distribution = Distribution(field)
		}
		if parameters = append(parameters, p); r.err == nil {
			r.err = own.err
		}
	}
	return parameters
}

func isFinite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

func (c *Checked) declareParameters() *Error {
	if len(c.Parameters) > 0 {
		c.parameters, c.Values = make(map[string]int, len(c.Parameters)), make([]float64, len(c.Parameters))
	}
	for k, p := range c.Parameters {
		_, taken := c.parameters[p.Name]
		c.parameters[p.Name], c.Values[k] = k, p.Value
		if p.Missing {
			c.Values[k], c.missing = 1, append(c.missing, p.Name)
		}
		step, problem, advice := "", "", ""
		switch {
		case taken || slices.Contains(reserved, p.Name):
			problem, advice = "this name already has a meaning in expressions", " Rename the parameter."
		case p.Name == "" || nameLength(p.Name) < len(p.Name):
			problem, advice = "no expression could name this parameter", " Use letters, digits and underscores, and no digit first."
		case !isFinite(p.Value):
			problem, advice = "the value is "+rounded(p.Value), " Use a finite number."
		case p.needs() != "":
			step, problem = keyStep(string(p.Distribution)), "the distribution needs "+p.needs()
		default:
			continue
		}
		return errorAt(InvalidModel, p.Name, parameterPath(p.Name)+step, problem, advice)
	}
	return nil
}

// needs says what a distribution lacks, if anything.
func (p Parameter) needs() string {
	a, b := p.Arguments[0], p.Arguments[1]
	switch d := p.Distribution; {
	case d != "" && !slices.Contains(distributions, string(d)):
		return "a known name"
	case !isFinite(a) || !isFinite(b):
		return "finite numbers"
	case (d == Beta || d == Gamma) && min(a, b) <= 0:
		return "two numbers above 0"
	case (d == Normal || d == Lognormal) && b <= 0:
		return "a mean, and then a standard deviation above 0"
	case d == Uniform && a >= b:
		return "its lower end first"
	}
	return ""
}

// Parameter finds the index of a parameter in Values, and in the Parameters of Written.
func (c *Checked) Parameter(name string) (int, bool) {
	k, known := c.parameters[name]
	return k, known
}

// OfferParameter is Offer among the names of the parameters.
func (c *Checked) OfferParameter(name string) string {
	var names []string
	for _, p := range c.Written.Parameters {
		names = append(names, p.Name)
	}
	if names == nil {
		return ` The model has no "parameters".`
	}
	return Offer(name, names)
}

// With is the model at other values of some parameters. It computes and checks
// only the tables that use a parameter, and shares all else with c.
func (c *Checked) With(values map[string]float64) (*Checked, error) {
	with, unrolled := *c, *c.Model
	with.Model, with.Values = &unrolled, slices.Clone(c.Values)
	unrolled.Nodes, with.Tables, with.ZeroRows = slices.Clone(c.Nodes), slices.Clone(c.Tables), slices.Clone(c.ZeroRows)
	with.missing = slices.DeleteFunc(slices.Clone(c.missing), func(name string) bool { _, isGiven := values[name]; return isGiven })
	var stray []string
	for name, value := range values {
		if k, known := c.parameters[name]; known && isFinite(value) {
			with.Values[k] = value
		} else {
			stray = append(stray, name)
		}
	}
	if stray != nil {
		name := slices.Min(stray)
		if _, known := c.parameters[name]; known {
			return nil, errorAt(InvalidOption, name, "values"+keyStep(name), "the value is "+rounded(values[name]), " Use a finite number.")
		}
		return nil, errorAt(InvalidOption, "", "values"+keyStep(name), "There is no parameter "+Quote(name), c.OfferParameter(name))
	}
	if err := with.computeTables(); err != nil {
		if err.Code == InvalidModel {
			err.Code, err.Path = InvalidOption, "values"
		}
		return nil, err
	}
	return &with, nil
}

// RequireValues asks for a parameter that has no value.
func (c *Checked) RequireValues() error {
	if len(c.missing) == 0 {
		return nil
	}
	return errorAt(InvalidOption, c.missing[0], "values"+keyStep(c.missing[0]), "the parameter has no value", ` Give it one in the model's "parameters", or in the option values.`)
}

// Recompute is With in place, for a result of With whose Values its owner has changed. Earlier tables keep their numbers.
func (c *Checked) Recompute() error {
	if err := c.computeTables(); err != nil {
		return err
	}
	return nil
}

// IsSmooth reports whether no expression has a corner. A value that stays the same over some range of the parameters then never changes.
func (c *Checked) IsSmooth() bool {
	hasCorner := func(p program) bool { return p.uses(opMin) || p.uses(opMax) }
	for _, s := range c.computed {
		if slices.ContainsFunc(s.programs, hasCorner) {
			return false
		}
	}
	return !slices.ContainsFunc(c.weights, hasCorner)
}

// Dependence says how the tables depend on the parameter with an index. If they are linear in it, so is the
// product of the probabilities with each utility. That holds where it is linear in one chance node, or in utilities alone.
func (c *Checked) Dependence(parameter int) (inProbabilities, isLinear bool) {
	chance, utility := 0, 0
	for _, s := range c.computed {
		degree := 0
		for _, p := range s.programs {
			degree = max(degree, p.degree(parameter))
		}
		switch n := &s.Nodes[s.node]; {
		case n.Type == Utility:
			utility = max(utility, degree)
		case s.gate != nil:
			// Its causes multiply.
			chance += 2 * degree
		default:
			chance += degree * len(s.copies)
		}
	}
	weight := 0
	for _, p := range c.weights {
		if p != nil {
			weight = max(weight, p.degree(parameter))
		}
	}
	return chance > 0, chance+utility+weight <= 1
}
