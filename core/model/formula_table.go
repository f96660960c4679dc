package model

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"limid/core/internal/kernel"
)

// A formula's table has a row for each combination of its inputs. A row in which the formula fails is faulty. That
// is an error only if the row can occur, so it is filled in and listed, as an all-zero row of a written table is.

// A tabulation is a formula's table in one setting.
type tabulation struct {
	*formula
	setting
	// axes has the values of each input.
	axes   [][]float64
	faulty []int
}

func (f *formula) at(s *setting) (*tabulation, *Error) {
	t := &tabulation{formula: f, setting: *s}
	t.parents = make([]float64, len(f.inputs))
	for _, in := range f.inputs {
		values := in.values
		if in.points != nil {
			var err *Error
			if values, _, err = in.points.points(s); err != nil {
				return nil, err
			}
		}
		t.axes = append(t.axes, values)
	}
	return t, nil
}

// eachRow puts each combination of some values in turn into the first of parents. The last is fastest.
func eachRow(axes [][]float64, parents []float64, visit func() bool) bool {
	if len(axes) == 0 {
		return visit()
	}
	for _, parents[0] = range axes[0] {
		if !eachRow(axes[1:], parents[1:], visit) {
			return false
		}
	}
	return true
}

// rows calls fill for each, and lists those where that fails.
func (t *tabulation) rows(fill func(row int) bool) {
	row := 0
	eachRow(t.axes, t.parents, func() bool {
		if !fill(row) {
			t.faulty = append(t.faulty, row)
		}
		row++
		return true
	})
}

// number is the formula's value as a utility or a test.
func (t *tabulation) number() float64 { return t.terms[0].asNumber(t.terms[0].run(&t.setting)) }

func (t *tabulation) utilities() []float64 {
	table := make([]float64, 0, cellsOf(t.inputs))
	t.terms[0].sweep(&t.setting, t.axes, func(values []float64) bool {
		table = append(table, values...)
		return true
	})
	for row, u := range table {
		if !isFinite(u) {
			table[row], t.faulty = 0, append(t.faulty, row)
		}
	}
	return table
}

// states has the one that a certain node takes in each row.
func (t *tabulation) states() []int32 {
	places, states := map[uint64]int32{}, make([]int32, cellsOf(t.inputs))
	for k, x := range slices.Backward(t.quantities[t.node].values) {
		places[math.Float64bits(tidy(x))] = int32(k)
	}
	t.rows(func(row int) (isState bool) {
		states[row], isState = places[math.Float64bits(tidy(t.terms[0].run(&t.setting)))]
		return isState
	})
	return states
}

// tidy takes the noise of rounding off a number with few decimals.
func tidy(x float64) float64 {
	if near := math.Round(x*1e9) / 1e9; x != math.Trunc(x) && isAlike(x, near) {
		return near
	} else if x == 0 {
		return 0
	}
	return x
}

// certainly is the table in which each row has one of some states.
func certainly(states []int32, width int) ([]float64, *Sparse) {
	starts := kernel.Counting[int32](width + 1)
	return slices.Repeat([]float64{1}, width), &Sparse{Rows: states, Starts: starts, States: starts[:width]}
}

func (t *tabulation) probabilities() (table []float64, err *Error) {
	if t.Nodes[t.node].Points > 0 {
		_, table, err = t.points(&t.setting)
		return table, err
	}
	numbers := t.quantities[t.node].values
	table = make([]float64, cellsOf(t.inputs)*len(numbers))
	t.rows(func(at int) bool {
		row := table[at*len(numbers):][:len(numbers)]
		l, problem := t.law(&t.setting)
		isSound := problem == "" && l.spread(numbers, row) <= mostBeyond
		if !isSound {
			clear(row)
			row[0] = 1
		}
		kernel.Normalize(row)
		return isSound
	})
	return table, nil
}

// allowed is over the decision's own parents. A row of those is faulty if it allows nothing, or if the test fails for an action.
func (t *tabulation) allowed() []bool {
	const no, yes, fails = 0, 1, 2
	verdicts := make([]byte, cellsOf(t.inputs))
	t.rows(func(row int) bool {
		if x := t.number(); x != x {
			verdicts[row] = fails
		} else if x != 0 {
			verdicts[row] = yes
		}
		return true
	})
	flags := make([]bool, cellsOf(t.listed))
	t.eachChoice(func(at int, rows []int32) {
		own, all := flags[at*len(rows):][:len(rows)], byte(no)
		for action, row := range rows {
			own[action], all = verdicts[row] == yes, all|verdicts[row]
		}
		if all != yes {
			own[0], t.faulty = own[0] || all&yes == 0, append(t.faulty, at)
		}
	})
	return flags
}

// eachChoice visits the rows of a decision's parents. It gives, for each action, the row of the formula's inputs.
func (f *formula) eachChoice(visit func(at int, rows []int32)) {
	own := f.listed[len(f.listed)-1]
	actions, at := len(own.values), 0
	spare := [][]int32{}
	var number func(inputs []input, depth int) []int32
	number = func(inputs []input, depth int) []int32 {
		if depth == len(spare) {
			spare = append(spare, make([]int32, actions))
		}
		rows := spare[depth]
		clear(rows)
		for _, in := range inputs {
			size := int32(len(in.values))
			if in == own {
				for action, row := range rows {
					rows[action] = row*size + int32(action)
				}
			} else if place := slices.Index(f.listed, in); place >= 0 {
				state := int32(at/cellsOf(f.listed[place+1:len(f.listed)-1])) % size
				for action, row := range rows {
					rows[action] = row*size + state
				}
			} else {
				for action, row := range number(in.readings(), depth+1) {
					rows[action] = rows[action]*size + in.codes[row]
				}
			}
		}
		return rows
	}
	for rows := cellsOf(f.listed) / actions; at < rows; at++ {
		visit(at, number(f.inputs, 0))
	}
}

// readings are the inputs of a part, as the step that reads the part names them.
func (in input) readings() []input {
	if !in.isPrevious {
		return in.inputs
	}
	inputs := slices.Clone(in.inputs)
	for k := range inputs {
		inputs[k].isPrevious = inputs[k].repeats
	}
	return inputs
}

// tabulate computes the sheet from its formula, and lists its faulty rows.
func (s *sheet) tabulate(at *setting) (faulty []int, err *Error) {
	t, err := s.formula.at(at)
	if err != nil {
		return nil, err
	}
	switch n := &s.Nodes[s.node]; {
	case n.Type == Decision:
		s.allowed = t.allowed()
	case n.Type == Utility:
		s.table = t.utilities()
	case t.Distribution != "":
		s.table, err = t.probabilities()
	default:
		s.table, s.sparse = certainly(t.states(), len(n.States))
	}
	if t.faulty != nil && len(s.parents) == 0 {
		err = t.fault(0, "")
	}
	return t.faulty, err
}

// fault explains a faulty row, in which the parents that the user wrote are as given says.
func (t *tabulation) fault(row int, given string) *Error {
	n, source, problem, advice := &t.Nodes[t.node], t.formula, "", ""
	enter := func(row int) {
		for k, values := range slices.Backward(t.axes) {
			t.parents[k], row = values[row%len(values)], row/len(values)
		}
	}
	switch enter(row); {
	case n.Type == Decision:
		problem, advice = "allows no action", " Allow at least one."
		t.eachChoice(func(at int, rows []int32) {
			for action := 0; at == row && action < len(rows) && advice != ""; action++ {
				if enter(int(rows[action])); t.number() != t.number() {
					source, problem = t.faultAt(t.number())
					problem, advice = problem+", at the action "+Label(n.States[action])+",", ""
				}
			}
		})
	case n.Type == Utility:
		source, problem = t.faultAt(t.number())
		problem = cmp.Or(problem, "gives "+rounded(t.number()))
	case t.Distribution != "":
		var l law
		if l, problem = t.law(&t.setting); problem == "" {
			numbers := t.quantities[t.node].values
			problem = "has " + strconv.FormatFloat(l.spread(numbers, make([]float64, len(numbers))), 'g', 2, 64) + " of its mass beyond the node's range"
			advice = " At most " + rounded(mostBeyond) + " may lie there. Try " + l.rangeFor(numbers) + "."
		}
	default:
		x := t.terms[0].run(&t.setting)
		result := rounded(x)
		if kind, name := nanKindOf(x); kind == aName {
			result = Quote(t.stateNames[name])
		}
		if source, problem = t.faultAt(x); problem == "" {
			problem, advice = "gives "+result+", which is none of the node's states,", " Widen its range, or hold the result within it with min, max or round."
			if n.Range == nil {
				advice = Offer(strings.Trim(result, `"`), n.States)
			}
		}
	}
	if given == "" {
		problem = strings.TrimSuffix(problem, ",")
	}
	return source.failure(InvalidModel, problem+given+t.circumstances(&t.setting, t.terms...), advice)
}
