package model

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// A program is a parsed expression, with each operation after its operands.
type program []operation

// An operation is an operator's own character, or one of the codes below.
type operation struct {
	code      byte
	parameter int32
	number    float64
}

const (
	opExp = iota
	opLog
	opMin
	opMax
	opStep
	opNumber
	opParameter
	opNegate
)

// reserved has the words of the language, each at the index of its code.
var reserved = []string{"exp", "log", "min", "max", "t"}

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
	program  program
	flaw     *flaw
}

// parse reads an expression of a node. Only one that repeats has a step.
func (c *Checked) parse(text string, repeats bool) (program, *flaw) {
	return parser{Checked: c, text: text, repeats: repeats}.whole()
}

func (p parser) whole() (program, *flaw) {
	if len(p.text) > MaxExpression {
		return nil, &flaw{code: TooLarge, problem: "is longer than " + count(MaxExpression, "byte") + ", which is the limit"}
	}
	if p.operands("+-", 0); p.peek() == ',' {
		p.unexpected(" Write decimals with a point.")
	} else if p.at < len(p.text) {
		p.unexpected(" Put one of + - * / ^ between two numbers.")
	}
	return p.program, p.flaw
}

func (p *parser) fail(code Code, problem, advice string) {
	if p.flaw == nil {
		column := strconv.Itoa(1 + utf8.RuneCountInString(p.text[:p.at]))
		p.flaw = &flaw{code: code, problem: problem + " at column " + column + " of " + Quote(p.text), advice: advice}
	}
	p.at = len(p.text)
}

func (p *parser) unexpected(advice string) {
	if _, size := utf8.DecodeRuneInString(p.text[p.at:]); size > 0 {
		p.fail(InvalidModel, "has an unexpected "+Quote(p.text[p.at:][:size]), advice)
	} else {
		p.fail(InvalidModel, "ends too soon", advice)
	}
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

// take passes the next byte if it is one of some, and gives it or else 0.
func (p *parser) take(some string) byte {
	c := p.peek()
	if strings.IndexByte(some, c) < 0 {
		return 0
	}
	p.at++
	return c
}

func (p *parser) need(sign string) {
	if p.take(sign) == 0 {
		p.unexpected(" It needs " + Quote(sign) + " there.")
	}
}

func (p *parser) emit(code byte) { p.program = append(p.program, operation{code: code}) }

// operands reads a sum or a product, as the operators say.
func (p *parser) operands(operators string, depth int) {
	for code := byte(0); ; {
		if operators == "+-" {
			p.operands("*/", depth)
		} else {
			p.factor(depth)
		}
		if code != 0 {
			p.emit(code)
		}
		if code = p.take(operators); code == 0 {
			return
		}
	}
}

// factor reads a power, which binds tighter than a sign before it and groups from the right.
func (p *parser) factor(depth int) {
	if depth > MaxExpressionDepth {
		p.fail(TooLarge, "is nested more than "+count(MaxExpressionDepth, "level")+" deep, which is the limit,", "")
	} else if sign := p.take("+-"); sign != 0 {
		if p.factor(depth + 1); sign == '-' {
			p.emit(opNegate)
		}
	} else if p.atom(depth + 1); p.take("^") != 0 {
		p.factor(depth + 1)
		p.emit('^')
	}
}

func (p *parser) atom(depth int) {
	switch c := p.peek(); {
	case c == '(':
		p.at++
		p.operands("+-", depth)
		p.need(")")
	case c-'0' <= 9 || c == '.':
		p.number()
	case nameLength(p.text[p.at:]) > 0:
		p.name(depth)
	default:
		p.unexpected(" It needs a number, a parameter or a bracket there.")
	}
}

func (p *parser) number() {
	end := p.at
	for ; end < len(p.text); end++ {
		if c := p.text[end]; c-'0' > 9 && c != '.' && c|0x20 != 'e' && (c != '+' && c != '-' || p.text[end-1]|0x20 != 'e') {
			break
		}
	}
	x, err := strconv.ParseFloat(p.text[p.at:end], 64)
	if err != nil {
		p.fail(InvalidModel, "has "+Quote(p.text[p.at:end])+", which is no finite number,", "")
		return
	}
	p.at, p.numberEnd, p.program = end, end, append(p.program, operation{code: opNumber, number: x})
}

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

func (p *parser) name(depth int) {
	name := p.text[p.at:][:nameLength(p.text[p.at:])]
	k, isParameter := p.parameters[name]
	code := slices.Index(reserved, name)
	switch {
	case isParameter && !p.isWeight && slices.Contains(p.missing, name):
		p.fail(InvalidModel, "has "+Quote(name)+", which has no value,", " Give it one. Only a criterion's weight can wait for that.")
	case isParameter:
		p.at, p.program = p.at+len(name), append(p.program, operation{code: opParameter, parameter: int32(k)})
	case code < 0 && strings.HasPrefix(p.text[p.at+len(name):], "("):
		p.fail(InvalidModel, "has the unknown function "+Quote(name), Offer(name, reserved[:opStep]))
	case code < 0:
		p.fail(InvalidModel, "has the unknown parameter "+Quote(name), p.OfferParameter(name))
	case code == opStep && !p.repeats:
		p.fail(InvalidModel, "has the step t", " Only a node that repeats has one.")
	case code == opStep:
		p.at++
		p.emit(opStep)
	default:
		p.at += len(name)
		p.need("(")
		if p.operands("+-", depth); code < opMin {
			p.emit(byte(code))
		} else {
			p.arguments(byte(code), depth)
		}
		p.need(")")
	}
}

// arguments reads those of min or max after the first. Beside a comma with a space, one between digits is likely a decimal comma.
func (p *parser) arguments(code byte, depth int) {
	spaced, amidDigits := false, 0
	for p.need(","); p.flaw == nil; {
		if rest := p.text[p.at:]; rest != "" && rest[0] <= ' ' {
			spaced = true
		} else if rest != "" && rest[0]-'0' <= 9 && p.numberEnd == p.at-1 {
			amidDigits = p.at - 1
		}
		p.operands("+-", depth)
		if p.emit(code); p.take(",") == 0 {
			break
		}
	}
	if spaced && amidDigits > 0 {
		p.at = amidDigits
		p.fail(InvalidModel, "has a comma between digits", " Write decimals with a point, and put a space after each comma that parts two numbers.")
	}
}

// uses reports whether the program has an operation.
func (p program) uses(code byte) bool {
	for _, op := range p {
		if op.code == code {
			return true
		}
	}
	return false
}

// run gives the program's value at some parameters and a step.
func (p program) run(values []float64, step int) float64 {
	var buffer [8]float64
	stack, top := buffer[:0], 0.0
	for _, op := range p {
		switch op.code {
		case opNumber:
			stack, top = append(stack, top), op.number
		case opParameter:
			stack, top = append(stack, top), values[op.parameter]
		case opStep:
			stack, top = append(stack, top), float64(step)
		case opNegate:
			top = 0 - top
		case opExp:
			// Unlike Exp, this gives the same bits in WebAssembly as on amd64.
			top = math.Exp2(top * math.Log2E)
		case opLog:
			top = math.Log(top)
		default:
			stack, top = stack[:len(stack)-1], combine(op.code, stack[len(stack)-1], top)
		}
	}
	return top
}

func combine(code byte, a, b float64) float64 {
	switch code {
	case '+':
		return a + b
	case '-':
		return a - b
	case '*':
		return a * b
	case '/':
		return a / b
	case '^':
		return math.Pow(a, b)
	case opMin:
		return min(a, b)
	}
	return max(a, b)
}

// degree is 0 where the program does without a parameter, 1 where it is linear in it, and otherwise more.
func (p program) degree(parameter int) int {
	var stack []int
	top := 0
	for _, op := range p {
		switch op.code {
		case opNumber, opParameter, opStep:
			if stack, top = append(stack, top), 0; op.code == opParameter && int(op.parameter) == parameter {
				top = 1
			}
		case opNegate:
		case opExp, opLog:
			top = min(2*top, 2)
		default:
			left := stack[len(stack)-1]
			switch stack = stack[:len(stack)-1]; op.code {
			case '+', '-':
				top = max(left, top)
			case '*':
				top += left
			case '/':
				top = min(left+2*top, 2)
			default:
				top = min(2*(left+top), 2)
			}
		}
	}
	return top
}
