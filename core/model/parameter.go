package model

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"limid/core/internal/kernel"
	"limid/internal/lean"
)

// A Parameter is a named number or list of numbers, for expressions to use.
type Parameter struct {
	Name  string
	Value float64
	// List, if set, stands in for Value. Its numbers have the names "name[0]" and so on.
	List []float64
	// Expression, if set, derives the value from other parameters, and perhaps from the step t.
	Expression string
	// Missing stands for a value that each call must give. Only the weight of a criterion may use such a parameter.
	Missing bool
	// Distribution, if set, says how uncertain the value is, with its two Arguments.
	// Those of a triangular one are its ends, between which lies Likeliest. A Dirichlet has Counts instead.
	Distribution Distribution
	Arguments    [2]float64
	Likeliest    float64
	Counts       []float64
	Notes
}

func (p *Parameter) law() law {
	if p.Distribution == Triangular {
		return law{Triangular, p.Arguments[0], p.Likeliest, p.Arguments[1]}
	}
	return law{family: p.Distribution, a: p.Arguments[0], b: p.Arguments[1]}
}

// Quantile is the value below which the distribution has a share of its mass.
func (p *Parameter) Quantile(share float64) float64 { return p.law().quantile(share) }

// Numbers are the arguments of the distribution, as JSON lists them.
func (p *Parameter) Numbers() []float64 {
	if p.Distribution == Dirichlet {
		return p.Counts
	}
	l := p.law()
	return []float64{l.a, l.b, l.c}[:p.Distribution.arity()]
}

var (
	distributions   = families[:7]
	parameterFields = append(slices.Clip(distributions), "value", "title", "description", "meta", "$schema")
)

func parameterPath(name string) string { return "parameters" + keyStep(name) }

// parameters reads an optional object of parameters, in the order of their names.
func (r *record) parameters() (parameters []Parameter) {
	byName, ok := r.values["parameters"].(map[string]any)
	if !ok && r.values["parameters"] != nil {
		r.wrongKind("parameters", `an object of numbers by name, such as { "price": 100 }`)
	}
	for _, name := range lean.Keys(byName) {
		own := record{code: InvalidModel, subject: name, path: func() string { return parameterPath(name) }}
		if parameters = append(parameters, own.parameter(name, byName[name])); r.err == nil {
			r.err = own.err
		}
	}
	return parameters
}

func (r *record) parameter(name string, value any) Parameter {
	p, step := Parameter{Name: name}, ""
	if _, isObject := value.(map[string]any); isObject {
		r.open(value, "a parameter", parameterFields)
		p.Notes, step = r.notes(), ".value"
		r.distribution(&p)
		given, isListed := r.values["value"]
		if value, p.Missing = given, isListed && given == nil; p.Missing || given == nil && p.Distribution != "" {
			return p
		}
	}
	var isNumber bool
	p.Value, isNumber = value.(float64)
	p.Expression, _ = value.(string)
	if p.List = NumbersIn(value); !isNumber && p.Expression == "" && p.List == nil {
		r.fail(step, "a parameter's value must be a number, a list of numbers or an expression, not "+describe(value), "")
	}
	return p
}

// NumbersIn is nil for anything but a list of one or more numbers.
func NumbersIn(v any) (numbers []float64) {
	list, _ := asList(v)
	for _, item := range list {
		x, isNumber := item.(float64)
		if numbers = append(numbers, x); !isNumber {
			return nil
		}
	}
	return numbers
}

// distribution reads that of a parameter, and gives the parameter its mean.
func (r *record) distribution(p *Parameter) {
	for _, field := range distributions {
		if r.values[field] == nil {
			continue
		}
		family, numbers := Distribution(field), NumbersIn(r.values[field])
		mean, deviation, byMoments := momentsIn(r.values[field])
		if moments := NumbersIn([]any{mean, deviation}); byMoments && moments != nil && family.takesMoments() {
			l := withMoments(family, moments[0], moments[1])
			if numbers = []float64{l.a, l.b}; l.needs() != "" {
				r.fail(keyStep(field), "the distribution needs "+needsMoments, "")
			}
		}
		if p.Distribution != "" || numbers == nil || family != Dirichlet && len(numbers) != family.arity() {
			r.fail(keyStep(field), "a parameter takes one distribution, as "+family.form("numbers"), "")
			return
		}
		if p.Distribution = family; family == Dirichlet {
			p.Counts, p.List = numbers, slices.Clone(numbers)
			kernel.Normalize(p.List)
			continue
		}
		if p.Arguments = [2]float64{numbers[0], numbers[len(numbers)-1]}; family == Triangular {
			p.Likeliest = numbers[1]
		}
		if p.Value, _ = p.law().moments(); byMoments {
			p.Value, _ = mean.(float64)
		}
	}
}

func momentsIn(v any) (mean, deviation any, ok bool) {
	object, _ := v.(map[string]any)
	return object["mean"], object["sd"], len(object) == 2 && object["mean"] != nil && object["sd"] != nil
}

// form says how a family's arguments are written.
func (d Distribution) form(items string) string {
	switch {
	case d == Dirichlet:
		return "a list of counts"
	case d == Poisson:
		return "its mean"
	case d == Triangular:
		return "a list of three " + items
	case d.takesMoments():
		return "a list of two " + items + `, or as { "mean", "sd" }`
	}
	return "a list of two " + items
}

func isFinite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

// A slot is what expressions know of a parameter.
type slot struct {
	// The numbers of a list are the values from first on.
	first, length int
	derived       *term
	usesStep      bool
	// size counts the terms that are run for it at each use.
	size int
}

func (c *Checked) declareParameters() *Error {
	if len(c.Parameters) > 0 {
		c.parameters, c.Values, c.slots = make(map[string]int, len(c.Parameters)), make([]float64, len(c.Parameters)), make([]slot, len(c.Parameters))
	}
	for k, p := range c.Parameters {
		_, taken := c.parameters[p.Name]
		c.parameters[p.Name], c.Values[k], c.slots[k] = k, p.Value, slot{first: len(c.Values), length: len(p.List)}
		if c.Values = append(c.Values, p.List...); p.Missing {
			c.Values[k], c.missing = 1, append(c.missing, p.Name)
		}
		step, problem, advice := "", "", ""
		switch {
		case taken || slices.Contains(reserved, p.Name):
			problem, advice = "this name already has a meaning in expressions", " Rename the parameter."
		case !IsName(p.Name):
			problem, advice = "no expression could name this parameter", " Use letters, digits and underscores, and no digit first."
		case p.needs() != "":
			step, problem = keyStep(string(p.Distribution)), "the distribution needs "+p.needs()
		case !isFinite(p.Value):
			problem, advice = "the value is "+rounded(p.Value), " Use a finite number."
		case slices.ContainsFunc(p.List, func(x float64) bool { return !isFinite(x) }):
			problem, advice = "the list has a number that is not finite", " Use finite numbers."
		default:
			continue
		}
		return errorAt(InvalidModel, p.Name, parameterPath(p.Name)+step, problem, advice)
	}
	if err := c.orderDerived(); err != nil {
		return err
	}
	return c.derive()
}

// needs says what a distribution lacks, if anything.
func (p *Parameter) needs() string {
	switch d := p.Distribution; {
	case d == "":
		return ""
	case !slices.Contains(distributions, string(d)):
		return "a known name"
	case p.Expression != "":
		return "a value that is no expression"
	case d == Dirichlet && (len(p.Counts) < 2 || len(p.Counts) != len(p.List) || !(slices.Min(p.Counts) > 0) || !isFinite(slices.Max(p.Counts))):
		return "a count above 0 for each of two or more numbers in the list"
	case d == Dirichlet:
		return ""
	case p.List != nil:
		return `one number as its value. A list takes "dirichlet"`
	}
	return p.law().needs()
}

// orderDerived parses the derived parameters, and lists each after those that it reads.
func (c *Checked) orderDerived() *Error {
	const mostTerms, mostDepth = 100_000, 1000
	var path []int
	var visit func(k int) *Error
	visit = func(k int) (err *Error) {
		p, own := &c.Parameters[k], &c.slots[k]
		if p.Expression == "" || own.derived != nil {
			return nil
		}
		t, flaw := parser{Checked: c, text: p.Expression, repeats: c.Steps > 0}.whole()
		if flaw != nil {
			return errorAt(flaw.code, p.Name, parameterPath(p.Name), "the expression "+flaw.problem, flaw.advice)
		}
		path = append(path, k)
		t.has(func(t *term) bool {
			own.size++
			if from := slices.Index(path, int(t.index)); t.op == opParameter && from >= 0 {
				arrows := joinSome(len(path)-from, " → ", func(j int) string { return Label(c.Parameters[path[from+j]].Name) })
				problem := "the parameters form a cycle, " + arrows + " → " + Label(c.Parameters[t.index].Name) + "," + atColumn(p.Expression, int(t.at))
				err = errorAt(InvalidModel, p.Name, parameterPath(p.Name), problem, " Give one of them a number.")
			} else if t.op == opParameter && len(path) <= mostDepth {
				if err = visit(int(t.index)); t.slot.usesStep {
					own.size += t.slot.size
				}
			}
			return err != nil
		})
		if err == nil && (own.size > mostTerms || len(path) > mostDepth) {
			err = errorAt(TooLarge, p.Name, parameterPath(p.Name), "the parameter is derived through too many others", " Write some of them out.")
		}
		path, own.derived, own.usesStep, c.derived = path[:len(path)-1], t, t.usesStep(), append(c.derived, k)
		return err
	}
	for k := range c.Parameters {
		if err := visit(k); err != nil {
			return err
		}
	}
	return nil
}

// derive computes the derived parameters, but for those that were given a value or differ by step.
func (c *Checked) derive() *Error {
	for _, k := range c.derived {
		if c.slots[k].usesStep || c.pinned != nil && c.pinned[k] {
			continue
		}
		p := &c.written.Parameters[k]
		if c.Values[k] = c.slots[k].derived.run(c.setting(0)); !isFinite(c.Values[k]) {
			problem := "the expression " + cmp.Or(faultIn(p.Expression, c.Values[k]), "gives "+rounded(c.Values[k]))
			return errorAt(InvalidModel, p.Name, parameterPath(p.Name), problem+c.written.circumstances(c.setting(0), c.slots[k].derived), "")
		}
	}
	return nil
}

// circumstances names the step and the parameters that some terms read.
func (c *Checked) circumstances(s *setting, terms ...*term) string {
	var used []string
	note := func(t *term) bool {
		text := ""
		if t.op == opStep || t.op == opParameter && t.slot.usesStep {
			text = "t = " + strconv.Itoa(s.step)
		} else if t.op == opParameter {
			text = Label(c.Parameters[t.index].Name) + " = " + rounded(s.values[t.index])
		}
		if text != "" && !slices.Contains(used, text) {
			used = append(used, text)
		}
		return len(used) > longestList
	}
	if isFull := slices.ContainsFunc(terms, func(t *term) bool { return t.has(note) }); !isFull && used == nil {
		return ""
	}
	return ", where " + joinSome(len(used), ", ", func(k int) string { return used[k] })
}
