package model

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"limid/internal/lean"
)

// reserved has the words that no parameter may be called. One that has the name of any other word takes its place.
var reserved = []string{"exp", "log", "min", "max", "t"}

var functions = map[string]op{
	"exp": opExp, "log": opLog, "min": opMin, "max": opMax, "if": opIf,
	"sqrt": opSqrt, "abs": opAbs, "floor": opFloor, "ceil": opCeil, "round": opRound,
}

// The levels of the operators, from the loosest.
const (
	orLevel = iota
	andLevel
	comparisonLevel
	sumLevel
	productLevel
)

type operator struct {
	sign string
	op   op
}

var operators = [...][]operator{
	orLevel:         {{"or", opOr}},
	andLevel:        {{"and", opAnd}},
	comparisonLevel: {{"==", opEqual}, {"!=", opUnequal}, {"<=", opAtMost}, {">=", opAtLeast}, {"<", opLess}, {">", opMore}},
	sumLevel:        {{"+", opAdd}, {"-", opSubtract}},
	productLevel:    {{"*", opMultiply}, {"/", opDivide}},
}

// parser reads an expression by recursive descent. It keeps its first flaw, and after one reads no more.
type parser struct {
	*Checked
	text string
	at   int
	// numberEnd is where the last number ended.
	numberEnd int
	repeats   bool
	// isWeight is set for that of a criterion, which may use a parameter that has no value.
	isWeight bool
	// formula is set in one, and has the parents that it may read.
	formula *formula
	flaw    *flaw
}

// parse reads an entry of a node's table. Only a node that repeats has a step, and only a row of probabilities a rest.
func (c *Checked) parse(text string, n *Node) (*term, *flaw) {
	hasRows := n.Type == Chance && (n.Gate == nil || n.Gate.Kind == NoisyMax || n.Gate.Kind == NoisyMin)
	if _, isParameter := c.parameters["rest"]; hasRows && !isParameter && strings.TrimSpace(text) == "rest" {
		return &term{op: opRest}, nil
	}
	return parser{Checked: c, text: text, repeats: n.Repeats}.whole()
}

// Function parses an expression of some names, for a reader of files. It is nil where the text is none, and gives NaN where it has no value.
func Function(text string, names []string) func(values []float64) float64 {
	m := &Model{}
	c := &Checked{Model: m, Written: m, vocabulary: &vocabulary{parameters: map[string]int{}, slots: make([]slot, len(names))}}
	for k, name := range names {
		c.Parameters, c.parameters[name] = append(c.Parameters, Parameter{Name: name}), k
	}
	t, flaw := parser{Checked: c, text: text}.whole()
	if flaw != nil {
		return nil
	}
	return func(values []float64) float64 { return t.run(&setting{values: values}) }
}

func (p parser) whole() (*term, *flaw) {
	if len(p.text) > MaxExpression {
		return nil, &flaw{code: TooLarge, problem: "is longer than " + count(MaxExpression, "byte") + ", which is the limit"}
	}
	t := p.operands(orLevel, 0)
	if p.peek() == ',' {
		p.unexpected(" Write decimals with a point.")
	} else if p.at < len(p.text) {
		p.unexpected(" Put one of + - * / ^ between two numbers.")
	}
	return t, p.flaw
}

func (p *parser) fail(code Code, problem, advice string) *term {
	if p.flaw == nil {
		p.flaw = &flaw{code: code, problem: problem + atColumn(p.text, p.at), advice: advice}
	}
	p.at = len(p.text)
	return &term{}
}

// foreignSigns has advice for the signs of other languages.
var foreignSigns = map[rune]string{
	'=': ` To compare, write "==".`, '&': ` Write "and".`, '|': ` Write "or".`, '!': ` Write "not", or "!=".`,
	'?': " Write if(test, yes, no).", '≤': ` Write "<=".`, '≥': ` Write ">=".`, '≠': ` Write "!=".`,
}

func (p *parser) unexpected(advice string) *term {
	if sign, size := utf8.DecodeRuneInString(p.text[p.at:]); size > 0 {
		return p.fail(InvalidModel, "has an unexpected "+Quote(p.text[p.at:][:size]), cmp.Or(foreignSigns[sign], advice))
	}
	return p.fail(InvalidModel, "ends too soon", advice)
}

// peek skips spaces, and gives the next byte or else 0.
func (p *parser) peek() byte {
	for ; p.at < len(p.text); p.at++ {
		if c := p.text[p.at]; c != ' ' && c-'\t' > '\r'-'\t' {
			return c
		}
	}
	return 0
}

// take passes a sign or a word, if that comes next.
func (p *parser) take(sign string) bool {
	if p.peek() != sign[0] || !strings.HasPrefix(p.text[p.at:], sign) || nameLength(sign) > 0 && nameLength(p.text[p.at:]) > len(sign) {
		return false
	}
	p.at += len(sign)
	return true
}

func (p *parser) need(sign string) {
	if !p.take(sign) {
		p.unexpected(" It needs " + Quote(sign) + " there.")
	}
}

func (p *parser) isTooDeep(depth int) bool {
	if depth > MaxExpressionDepth {
		p.fail(TooLarge, "is nested more than "+count(MaxExpressionDepth, "level")+" deep, which is the limit,", "")
	}
	return depth > MaxExpressionDepth
}

// operands reads a run of the operators of one level.
func (p *parser) operands(level, depth int) *term {
	if level > productLevel {
		return p.factor(depth)
	}
	if level == comparisonLevel && p.peek() == 'n' && !p.knows("not") && !p.isTooDeep(depth) {
		if at := p.at; p.take("not") {
			return &term{op: opNot, at: int32(at), args: []*term{p.operands(level, depth+1)}}
		}
	}
	left := p.operands(level+1, depth)
	for done := 0; p.peek() != 0; done++ {
		at := p.at
		k := slices.IndexFunc(operators[level], func(o operator) bool { return p.take(o.sign) })
		if k < 0 {
			break
		}
		if level == comparisonLevel && done > 0 {
			p.at = at
			return p.fail(InvalidModel, "has two comparisons in a row", ` Join them by "and".`)
		}
		left = &term{op: operators[level][k].op, at: int32(at), args: []*term{left, p.operands(level+1, depth)}}
		p.checkState(left)
	}
	return left
}

// factor reads a power, which binds tighter than a sign before it and groups from the right.
func (p *parser) factor(depth int) *term {
	p.peek()
	switch at := int32(p.at); {
	case p.isTooDeep(depth):
		return &term{}
	case p.take("+"):
		return p.factor(depth + 1)
	case p.take("-"):
		return &term{op: opNegate, at: at, args: []*term{p.factor(depth + 1)}}
	}
	base := p.atom(depth + 1)
	if !p.take("^") {
		return base
	}
	return &term{op: opPower, at: int32(p.at - 1), args: []*term{base, p.factor(depth + 1)}}
}

func (p *parser) atom(depth int) *term {
	switch c := p.peek(); {
	case p.take("("):
		t := p.operands(orLevel, depth)
		p.need(")")
		return t
	case c-'0' <= 9 || c == '.':
		return p.number()
	case p.formula != nil && (c == '\'' || c == '"'):
		return p.state()
	case p.formula != nil && c == '[':
		return p.parent(false)
	case nameLength(p.text[p.at:]) > 0:
		return p.name(depth)
	}
	return p.unexpected(" It needs a number, a parameter or a bracket there.")
}

func (p *parser) number() *term {
	end := p.at
	for ; end < len(p.text); end++ {
		if c := p.text[end]; c-'0' > 9 && c != '.' && c|0x20 != 'e' && (c != '+' && c != '-' || p.text[end-1]|0x20 != 'e') {
			break
		}
	}
	x, err := strconv.ParseFloat(p.text[p.at:end], 64)
	if err != nil {
		return p.fail(InvalidModel, "has "+Quote(p.text[p.at:end])+", which is no finite number,", "")
	}
	p.at, p.numberEnd = end, end
	return &term{op: opNumber, number: x}
}

// IsName reports whether a text is one name in an expression.
func IsName(text string) bool { return text != "" && nameLength(text) == len(text) }

// nameLength counts the bytes of the name that a text starts with: letters of any script, underscores, and then digits too.
func nameLength(text string) int {
	for i, r := range text {
		// The gaps leave out the signs and spaces that come with pasted text, such as × and −.
		isForeign := r >= 0xc0 && r != '×' && r != '÷' && (r < 0x2000 || r >= 0x3040 && r != utf8.RuneError) || r == 'µ'
		if !isForeign && r != '_' && (r|0x20 < 'a' || r|0x20 > 'z') && (i == 0 || r < '0' || r > '9') {
			return i
		}
	}
	return len(text)
}

// knows reports whether a name is that of a parameter or a parent.
func (p *parser) knows(name string) bool {
	_, isParameter := p.parameters[name]
	return isParameter || p.formula != nil && p.formula.find(name, false) >= 0
}

func (p *parser) name(depth int) *term {
	name := p.text[p.at:][:nameLength(p.text[p.at:])]
	rest := strings.TrimLeft(p.text[p.at+len(name):], " ")
	k, isParameter := p.parameters[name]
	function, isFunction := functions[name]
	switch isParent := p.formula != nil && p.formula.find(name, false) >= 0; {
	case isFunction && (strings.HasPrefix(rest, "(") || !isParameter && !isParent):
		return p.call(function, name, depth)
	case p.formula != nil && name == "previous" && strings.HasPrefix(rest, "."):
		p.take(name)
		p.take(".")
		return p.parent(true)
	case isParent && isParameter:
		return p.fail(InvalidModel, "has "+Quote(name)+", which is both a parent and a parameter,", " For the parent write ["+name+"], or rename one of the two.")
	case isParent:
		return p.parent(false)
	case isParameter:
		return p.parameter(k, depth)
	case name == "t" && !p.repeats:
		return p.fail(InvalidModel, "has the step t", " Only a node that repeats has one.")
	case name == "t":
		p.at++
		return &term{op: opStep}
	case strings.HasPrefix(rest, "("):
		return p.fail(InvalidModel, "has the unknown function "+Quote(name), Offer(name, lean.Keys(functions)))
	case p.formula != nil:
		return p.unknown(name, "parent and no parameter", name, false)
	}
	return p.fail(InvalidModel, "has the unknown parameter "+Quote(name), p.OfferParameter(name))
}

// unknown fails at a name that a formula cannot read. A condition needs no parents, and may name any node with states.
func (p *parser) unknown(written, wanted, name string, isPrevious bool) *term {
	if p.formula.isCondition {
		if wanted = "chance node or decision"; isPrevious {
			wanted += " of the step before"
		}
	}
	return p.fail(InvalidModel, "has "+Quote(written)+", which is no "+wanted+",", p.formula.adviceFor(name, isPrevious))
}

func (p *parser) parameter(k, depth int) *term {
	t := &term{op: opParameter, at: int32(p.at), index: int32(k), slot: &p.slots[k]}
	switch name := p.Parameters[k].Name; {
	case !p.isWeight && slices.Contains(p.missing, name):
		return p.fail(InvalidModel, "has "+Quote(name)+", which has no value,", " Give it one. Only a criterion's weight can wait for that.")
	case t.slot.usesStep && !p.repeats:
		return p.fail(InvalidModel, "has "+Quote(name)+", which uses the step t,", " Only a node that repeats has one.")
	case !p.take(name) || t.slot.length == 0:
		return t
	case !p.take("["):
		return p.unexpected(" " + Label(name) + " is a list, so name one of its numbers, as in " + name + "[0].")
	}
	t.op, t.args = opElement, []*term{p.operands(orLevel, depth)}
	p.need("]")
	return t
}

// call reads a function's arguments. Beside a comma with a space, one between digits is likely a decimal comma.
func (p *parser) call(function op, name string, depth int) *term {
	t := &term{op: function, at: int32(p.at)}
	p.take(name)
	p.need("(")
	t.args = []*term{p.operands(orLevel, depth)}
	wanted, spaced, amidDigits := 1, false, 0
	switch function {
	case opMin, opMax:
		wanted = 2
	case opIf:
		wanted = 3
	}
	for p.flaw == nil && (len(t.args) < wanted || wanted == 2 && p.peek() == ',') {
		if p.need(","); p.at < len(p.text) && p.text[p.at] <= ' ' {
			spaced = true
		} else if p.at < len(p.text) && p.text[p.at]-'0' <= 9 && p.numberEnd == p.at-1 {
			amidDigits = p.at - 1
		}
		if len(t.args) == wanted {
			t.args = []*term{{op: function, at: t.at, args: t.args}}
		}
		t.args = append(t.args, p.operands(orLevel, depth))
	}
	if spaced && amidDigits > 0 && wanted == 2 {
		p.at = amidDigits
		p.fail(InvalidModel, "has a comma between digits", " Write decimals with a point, and put a space after each comma that parts two numbers.")
	}
	p.need(")")
	return t
}

// enclosed reads what stands between the next byte and a closing sign.
func (p *parser) enclosed(closing string) string {
	text, _, isClosed := strings.Cut(p.text[p.at+1:], closing)
	if p.at += len(text) + 2; !isClosed {
		p.at = len(p.text)
		p.need(closing)
	}
	return text
}

// state reads the name of one, in quotes.
func (p *parser) state() *term {
	return &term{op: opNumber, at: int32(p.at), number: p.valueOfState(p.enclosed(p.text[p.at:][:1]))}
}

// parent reads the name of one, plain or in square brackets.
func (p *parser) parent(isPrevious bool) *term {
	isEnclosed := p.peek() == '['
	at, name := p.at, p.text[p.at:][:nameLength(p.text[p.at:])]
	if isEnclosed {
		// A name may have brackets of its own, as "Size [kg]" does.
		for name = p.enclosed("]"); p.flaw == nil && p.formula.find(name, isPrevious) < 0 && strings.Count(name, "[") > strings.Count(name, "]"); {
			p.at--
			name += "]" + p.enclosed("]")
		}
	} else if p.at += len(name); name == "" {
		return p.unexpected(" It needs the name of a node there.")
	}
	k := p.formula.find(name, isPrevious)
	if k < 0 {
		p.at = at
		return p.unknown(p.reference(name, isPrevious), "parent", name, isPrevious)
	}
	return &term{op: opParent, at: int32(at), index: int32(k)}
}

// checkState refuses a comparison of a parent with a name that is none of its states, which would never hold.
func (p *parser) checkState(t *term) {
	for k, arg := range t.args {
		other := t.args[1-k]
		if kind, name := nanKindOf(arg.number); kind == aName && other.op == opParent && p.flaw == nil {
			if n := &p.Nodes[p.formula.listed[other.index].node]; !slices.Contains(n.States, p.stateNames[name]) {
				p.at = int(arg.at)
				p.fail(InvalidModel, "has "+Quote(p.stateNames[name])+", which is no state of "+Label(n.Name)+",", Offer(p.stateNames[name], n.States))
			}
		}
	}
}
