package factor

import (
	"slices"
	"sync/atomic"
)

// Table has a number for each joint state of its scope.
type Table struct {
	Scope Scope
	// Values is nil until the table is computed.
	Values []float64
	*recipe
}

// recipe says how a table is made. A table of given numbers has none.
type recipe struct {
	op   operation
	args []operand
	// serial orders tables as they were planned, which is the order that frees memory soonest.
	serial uint64
	// raise is added to the second operand of a maximum.
	raise float64
	// varies is set where the table depends on an input.
	varies bool

	// index is the place in the last ancestry that had the table.
	index   int32
	visitor *walk
	loops   []placed
	// What an Engine keeps between runs.
	fresh, counted bool
	users          []*Table
}

type operation uint8

const (
	opInput  operation = iota
	opSum              // the sum of products of pairs of operands
	opMax              // the larger of two operands
	opBest             // the state at which a sliced operand is largest
	opLogAdd           // the weighted log-sum-exp of two operands; the third is the weight
	opDivide
)

// operand is a table, or the slice of it at one state of one variable.
type operand struct {
	*Table
	sliced bool
	along  Var
	state  int
}

func whole(t *Table) operand { return operand{Table: t} }

func sliceOf(t *Table, v Var, state int) operand { return operand{t, true, v, state} }

var serials atomic.Uint64

func derive(op operation, scope Scope, args ...operand) *Table {
	both := &struct {
		Table
		recipe
	}{Table{Scope: scope}, recipe{op: op, args: args, serial: serials.Add(1)}}
	both.Table.recipe = &both.recipe
	for _, arg := range args {
		both.varies = both.varies || arg.Varies()
	}
	return &both.Table
}

// Given wraps numbers, which it never changes.
func Given(scope Scope, values []float64) *Table { return &Table{Scope: scope, Values: values} }

// Constant is a table of no variables.
func Constant(value float64) *Table { return Given(nil, []float64{value}) }

// Filled has the same number everywhere.
func Filled(scope Scope, value float64) *Table {
	return Given(scope, slices.Repeat([]float64{value}, scope.Len()))
}

// Map applies a function to each number of a given table, at once.
func Map(t *Table, f func(float64) float64) *Table {
	values := make([]float64, len(t.Values))
	for i, value := range t.Values {
		values[i] = f(value)
	}
	return Given(t.Scope, values)
}

var one, minusOne = Constant(1), Constant(-1)

// Input is a table whose values may be rewritten, with a call to Changed each
// time. They start as zeros, and exist once Allocate or a run has made them.
func Input(scope Scope) *Table {
	t := derive(opInput, scope)
	t.varies = true
	return t
}

// Allocate makes an input's values, and returns them.
func (t *Table) Allocate() []float64 {
	if t.Values == nil {
		t.Values = make([]float64, t.Scope.Len())
	}
	return t.Values
}

// Varies reports whether t depends on an input.
func (t *Table) Varies() bool { return t.recipe != nil && t.varies }

// Frozen is a computed table's numbers as given ones, cut off from how they were made.
func (t *Table) Frozen() *Table { return Given(t.Scope, t.Values) }
