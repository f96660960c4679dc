package silverdecisions

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"limid/core/format/internal/draft"
	"limid/core/model"
)

// A scope has the parameter that each variable stands for. Each assignment makes a new one, so a node's code does not reach its siblings.
type scope map[string]string

var (
	comment    = regexp.MustCompile(`#.*`)
	assignment = regexp.MustCompile(`^([\pL_][\pL\d_]*)\s*=([^=].*)$`)
	uniform    = regexp.MustCompile(`^(?:random|Uniform)\s*\((?:([^,()]*),)?([^,()]*)\)$`)
	// word matches a number too, so that the e of 1e3 is no name.
	word = regexp.MustCompile(`[\d.]+(?:[eE][-+]?\d+)?|[\pL_][\pL\d_]*\s*\(?`)

	constants = map[string]float64{"pi": math.Pi, "PI": math.Pi, "e": math.E, "E": math.E, "true": 1, "false": 0}
	// reserved has the words that mean something else in a model's expressions.
	reserved = []string{"t", "exp", "log", "min", "max", "rest", "if", "and", "or", "not"}
)

// run adds the assignments of some code to a scope. Nothing is executed: each becomes a parameter.
func (r *reader) run(code item, own scope) scope {
	for _, statement := range strings.FieldsFunc(comment.ReplaceAllString(code.text(), ""), func(c rune) bool { return c == '\n' || c == ';' }) {
		if statement = strings.TrimSpace(statement); statement == "" {
			continue
		}
		parts := assignment.FindStringSubmatch(strings.Join(strings.Fields(statement), " "))
		if parts == nil {
			r.fail(code, "the code has %s, and only assignments such as a = 2 * b are supported", model.Quote(statement))
		}
		p := r.parameter(code, strings.TrimSpace(parts[2]), own)
		p.Name = parts[1]
		for k := 2; r.taken[p.Name] || slices.Contains(reserved, p.Name); k++ {
			p.Name = parts[1] + "_" + strconv.Itoa(k+r.numbers[parts[1]+"="])
		}
		if r.taken[parts[1]] {
			r.numbers[parts[1]+"="]++
		}
		own[parts[1]], r.taken[p.Name], r.Parameters = p.Name, true, append(r.Parameters, p)
	}
	return own
}

// parameter is uncertain where the text is a uniform draw between two numbers.
func (r *reader) parameter(code item, text string, own scope) model.Parameter {
	if ends := uniform.FindStringSubmatch(text); ends != nil {
		low, high := model.Amount{}, model.Amount{Number: 1}
		if ends[1] != "" {
			low = r.amount(code, ends[1], own)
		}
		if strings.TrimSpace(ends[2]) != "" {
			high = r.amount(code, ends[2], own)
		}
		if low.Expression == "" && high.Expression == "" {
			p := model.Parameter{Value: (low.Number + high.Number) / 2, Distribution: model.Uniform}
			p.Arguments[0], p.Arguments[1] = low.Number, high.Number
			return p
		}
	}
	a := r.amount(code, text, own)
	return model.Parameter{Value: a.Number, Expression: a.Expression}
}

// amount reads a number or an expression, in which each variable becomes its parameter.
func (r *reader) amount(at item, text string, own scope) model.Amount {
	var names []string
	rewritten := word.ReplaceAllStringFunc(strings.Join(strings.Fields(comment.ReplaceAllString(text, "")), " "), func(found string) string {
		name := strings.TrimSpace(found)
		if parameter, isVariable := own[name]; isVariable {
			names = append(names, parameter)
			return parameter + found[len(name):]
		} else if x, isConstant := constants[name]; isConstant {
			return "(" + draft.Spelt(x) + ")"
		}
		return found
	})
	compute := model.Function(rewritten, names)
	if compute == nil {
		r.fail(at, "the expression %s cannot be read. It may have numbers, variables that are set before it, + - * / ^, and functions such as min and log", model.Quote(text))
	}
	if names != nil {
		return model.Amount{Expression: strings.TrimSpace(rewritten)}
	}
	x := compute(nil)
	if math.IsNaN(x) || math.IsInf(x, 0) {
		r.fail(at, "the expression %s has no finite value", model.Quote(text))
	}
	return model.Amount{Number: x}
}
