package model

import (
	"math"
	"slices"
	"strconv"
	"unicode/utf8"
)

// A term is a parsed expression, or a part of one.
type term struct {
	op op
	// at is where it stands in its text, in bytes.
	at     int32
	number float64
	// index is that of a parameter among the values, or of a parent.
	index int32
	// slot is the parameter that a term reads.
	slot *slot
	args []*term
}

type op byte

const (
	opNumber op = iota
	opParameter
	opStep
	opParent
	opElement
	opRest
	opIf
	opAnd
	opOr
	opEqual
	opUnequal
	// The others take numbers alone.
	opAdd
	opSubtract
	opMultiply
	opDivide
	opPower
	opLess
	opAtMost
	opMore
	opAtLeast
	opMin
	opMax
	opNegate
	opNot
	opExp
	opLog
	opSqrt
	opAbs
	opFloor
	opCeil
	opRound
)

// A nanKind tells apart the values that are no numbers. Each is a NaN, whose payload has its kind and one more number.
// So a fault passes through an expression as a value, and counts only if the result depends on it.
type nanKind uint64

const (
	// A name has the number of its text. The faults have their place in the expression.
	aName nanKind = 1 + iota
	dividesByZero
	missesList
	needsNumber
	hasNoValue
)

func (kind nanKind) at(place int32) float64 {
	return math.Float64frombits(0x7ff8<<48 | uint64(kind)<<32 | uint64(place))
}

func nanKindOf(x float64) (kind nanKind, place int32) {
	if x == x {
		return 0, 0
	}
	return nanKind(math.Float64bits(x) >> 32 & 0xf), int32(math.Float64bits(x))
}

// asNumber is a value where a number is needed.
func (t *term) asNumber(x float64) float64 {
	if kind, _ := nanKindOf(x); kind == aName {
		return needsNumber.at(t.at)
	}
	return x
}

// A setting is all that a term may read.
type setting struct {
	values []float64
	// pinned marks the derived parameters that have been given a value.
	pinned  []bool
	step    int
	parents []float64
	// isLenient lets a division by zero give an infinity, which a later operation may take up.
	isLenient bool
}

func (t *term) run(s *setting) float64 {
	switch t.op {
	case opNumber:
		return t.number
	case opParameter:
		if t.slot.usesStep && (s.pinned == nil || !s.pinned[t.index]) {
			return t.moved(t.slot.derived.run(s))
		}
		return s.values[t.index]
	case opStep:
		return float64(s.step)
	case opParent:
		return s.parents[t.index]
	case opRest:
		return 0
	}
	var args [3]float64
	for k, arg := range t.args {
		args[k] = arg.run(s)
	}
	return t.apply(args[0], args[1], args[2], s)
}

// moved puts a fault inside a derived parameter at the place of its name.
func (t *term) moved(x float64) float64 {
	if kind, _ := nanKindOf(x); kind > aName {
		return kind.at(t.at)
	}
	return x
}

// apply is the term's operation on the values of its arguments.
func (t *term) apply(a, b, c float64, s *setting) float64 {
	if a != a || b != b || t.op < opAdd {
		return t.applyToAny(a, b, c, s)
	}
	x := 0.0
	switch t.op {
	case opAdd:
		x = sum(a, b)
	case opSubtract:
		x = sum(a, -b)
	case opMultiply:
		x = a * b
	case opDivide:
		if x = a / b; b == 0 && !s.isLenient {
			return dividesByZero.at(t.at)
		}
	case opPower:
		x = math.Pow(a, b)
	case opLess, opAtLeast:
		x = truth((a < b && !isAlike(a, b)) == (t.op == opLess))
	case opMore, opAtMost:
		x = truth((a > b && !isAlike(a, b)) == (t.op == opMore))
	case opMin:
		x = min(a, b)
	case opMax:
		x = max(a, b)
	case opNegate:
		x = 0 - a
	case opNot:
		x = truth(a == 0)
	case opExp:
		// Unlike Exp, this gives the same bits in WebAssembly as on amd64.
		x = math.Exp2(a * math.Log2E)
	case opLog:
		x = math.Log(a)
	case opSqrt:
		x = math.Sqrt(a)
	case opAbs:
		x = math.Abs(a)
	case opFloor:
		x = floor(a)
	case opCeil:
		x = 0 - floor(-a)
	default:
		x = floor(a + 0.5)
	}
	if x != x {
		return hasNoValue.at(t.at)
	}
	return x
}

// applyToAny has the operations that take names or may pass over a fault, and all others where an argument is no number.
func (t *term) applyToAny(a, b, c float64, s *setting) float64 {
	if t.op == opEqual || t.op == opUnequal {
		for _, x := range [...]float64{a, b} {
			if isFault(x) {
				return x
			}
		}
		return truth((isAlike(a, b) || math.Float64bits(a) == math.Float64bits(b)) == (t.op == opEqual))
	}
	switch {
	case a != a:
		return t.asNumber(a)
	case t.op == opIf && a != 0:
		return b
	case t.op == opIf:
		return c
	case t.op == opElement:
		if k := math.Round(a); isAlike(k, a) && k >= 0 && k < float64(t.slot.length) {
			return s.values[t.slot.first+int(k)]
		}
		return missesList.at(t.at)
	case t.op == opAnd && a == 0, t.op == opOr && a != 0:
		return truth(a != 0)
	case b != b:
		return t.asNumber(b)
	}
	return truth(b != 0)
}

func truth(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

// isAlike lets 0.1 + 0.2 equal 0.3.
func isAlike(a, b float64) bool {
	return a == b || math.Abs(a-b) <= 1e-13*min(math.Abs(a), math.Abs(b))
}

// sum is 0 where all that is left of two numbers is their rounding.
func sum(a, b float64) float64 {
	if math.Abs(a+b) < 5e-16*math.Abs(a) {
		return 0
	}
	return a + b
}

// floor takes a number that rounding has left just short of a whole one for that one.
func floor(x float64) float64 {
	if up := math.Ceil(x); isAlike(x, up) {
		return up
	}
	return math.Floor(x)
}

// has reports whether any part of the term passes a test.
func (t *term) has(test func(*term) bool) bool {
	return test(t) || slices.ContainsFunc(t.args, func(arg *term) bool { return arg.has(test) })
}

// size counts the term and its parts.
func (t *term) size() int {
	size := 1
	for _, arg := range t.args {
		size += arg.size()
	}
	return size
}

func (t *term) usesStep() bool {
	return t.has(func(t *term) bool { return t.op == opStep || t.op == opParameter && t.slot.usesStep })
}

// hasCorner reports whether the term may stay the same over some range of the parameters, and then change.
func (t *term) hasCorner() bool {
	return t.has(func(t *term) bool {
		switch t.op {
		case opAdd, opSubtract, opMultiply, opDivide, opPower, opNegate, opExp, opLog, opSqrt:
			return false
		case opIf, opElement:
			return t.args[0].isVariable()
		}
		return slices.ContainsFunc(t.args, (*term).isVariable)
	})
}

// isVariable reports whether the term reads a parameter.
func (t *term) isVariable() bool { return t.has(func(t *term) bool { return t.slot != nil }) }

// degree is 0 where the term does without a parameter, 1 where it is linear in it, and otherwise 2. It takes that of each value.
func (t *term) degree(degrees []int) int {
	var args [3]int
	for k, arg := range t.args {
		args[k] = arg.degree(degrees)
	}
	switch t.op {
	case opParameter:
		return degrees[t.index]
	case opElement:
		return min(2*args[0]+slices.Max(degrees[t.slot.first:][:t.slot.length]), 2)
	case opAdd, opSubtract, opNegate:
		return max(args[0], args[1])
	case opMultiply:
		return min(args[0]+args[1], 2)
	case opDivide:
		return min(args[0]+2*args[1], 2)
	case opIf:
		return min(2*args[0]+max(args[1], args[2]), 2)
	}
	return min(2*(args[0]+args[1]), 2)
}

// faultIn describes a value that is a fault in a text, or gives nothing.
func faultIn(text string, x float64) (problem string) {
	kind, place := nanKindOf(x)
	if kind <= aName {
		return ""
	}
	problems := [...]string{dividesByZero: "divides by zero", missesList: "has an index that is not in its list, which counts from 0,",
		needsNumber: "needs a number where it has a state that is none,", hasNoValue: "has no value"}
	return problems[kind] + atColumn(text, int(place))
}

func atColumn(text string, at int) string {
	return " at column " + strconv.Itoa(1+utf8.RuneCountInString(text[:at])) + " of " + Quote(text)
}

func isFault(x float64) bool {
	kind, _ := nanKindOf(x)
	return kind > aName
}

// reading is the term with other indices for its parents.
func (t *term) reading(index func(int32) int32) *term {
	other := *t
	if other.args = slices.Clone(t.args); t.op == opParent {
		other.index = index(t.index)
	}
	for k, arg := range t.args {
		other.args[k] = arg.reading(index)
	}
	return &other
}

// appendKey writes what tells a term from any other that reads no parameter.
func (t *term) appendKey(key []byte) []byte {
	key = strconv.AppendUint(append(key, ' ', byte(t.op)), math.Float64bits(t.number)+uint64(t.index), 16)
	for _, arg := range t.args {
		key = arg.appendKey(key)
	}
	return key
}
