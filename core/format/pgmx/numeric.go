package pgmx

import (
	"math"
	"slices"
	"strconv"

	"limid/core/format/internal/draft"
	"limid/core/format/internal/scan"
	"limid/core/format/internal/xmltree"
	"limid/core/internal/kernel"
	"limid/core/model"
)

// mostValues keeps the table from one step's value to the next within the limit on entries.
const mostValues = 4096

// A numeric variable is a function of its parents, as an age is of the age before. It becomes a chance node
// with a state for each value that it can take at any step. Where that is certain, it costs a solve nothing.
type numeric struct {
	*draft.Node
	*domain
	precision float64
	potential *xmltree.Element
	// finding, if set, stands in for the potential.
	finding *float64
	value   cell
	// rounds is set where OpenMarkov takes the value to its precision, as it does with all but a finding.
	rounds bool
}

// A domain is shared by a variable's slices.
type domain struct {
	values []float64
	index  map[float64]int
	slices [2]*numeric
	// possible has, by step, the indices of the values that it may take there.
	possible map[int][]int
}

func (r *reader) declareNumeric(n *draft.Node, precision *xmltree.Element) {
	v := &numeric{Node: n, domain: &domain{index: map[float64]int{}, possible: map[int][]int{}}}
	if precision != nil {
		v.precision = scan.Token{Text: precision.Text(), Line: precision.Line}.Number()
	}
	time := 0
	if n.Slice != nil {
		if time = n.Slice.Time; r.domains[n.Slice.Base] == nil {
			r.domains[n.Slice.Base] = v.domain
		}
		v.domain = r.domains[n.Slice.Base]
	}
	v.slices[time], r.numerics[n] = v, v
}

// discretize gives the numeric variables their states and tables.
func (r *reader) discretize() {
	var all []*numeric
	for _, n := range r.Nodes {
		if v := r.numerics[n]; v != nil {
			all, v.value = append(all, v), r.valueOf(v)
		}
	}
	r.chooseRounding(all)
	for step := 0; all != nil && step < r.steps; step++ {
		for _, v := range all {
			r.possible(v.Node, step, 0)
		}
	}
	for _, v := range all {
		if len(v.values) == 0 {
			// It begins after the last step.
			v.values = []float64{0}
		}
		slices.Sort(v.values)
		for _, x := range v.values {
			v.States = append(v.States, strconv.FormatFloat(x, 'f', -1, 64))
		}
	}
	for _, v := range all {
		parents, state := len(v.Parents), 0
		r.Tabulate(v.Node, func(states []int) float64 {
			if states[parents] == 0 {
				// A value that is not in the domain belongs to parents' values that never meet.
				state, _ = slices.BinarySearch(v.values, v.rounded(states))
			}
			if states[parents] == min(state, len(v.values)-1) {
				return 1
			}
			return 0
		})
	}
}

func (r *reader) valueOf(v *numeric) cell {
	switch {
	case v.finding != nil && (len(v.Parents) > 0 || v.Slice != nil && (v.slices[1] == nil || v.Slice.Time == 1)):
		v.Refuse("findings on a numeric variable that other steps or variables determine", "Remove the finding in OpenMarkov.")
	case v.finding != nil:
		return constant(*v.finding)
	case v.potential == nil:
		v.Refuse("continuous variables", "Discretize it in OpenMarkov.")
	}
	return newCompiler(r, v.Node, v.potential).compile(v.potential, 0)
}

// chooseRounding finds the variables that are not a finding at every step. One table serves all the steps, so a finding among them must need no rounding.
func (r *reader) chooseRounding(all []*numeric) {
	needsDigits := map[*numeric]bool{}
	for step := 0; all != nil && step < r.steps; step++ {
		for _, v := range all {
			if v.Slice == nil && step > 0 || v.Slice != nil && (step < v.Slice.Time || r.occurrenceOf(v.Node, occurrence{v.Node, step}).Node != v.Node) {
				continue
			}
			x := r.induced(occurrence{v.Node, step}, 0)
			v.rounds, needsDigits[v] = v.rounds || math.IsNaN(x), needsDigits[v] || !math.IsNaN(x) && tidy(x) != tidy(v.toPrecision(x))
			if v.rounds && needsDigits[v] {
				v.Refuse("values finer than the precision, which OpenMarkov rounds at some steps only,", "Make the variable's precision finer.")
			}
		}
	}
}

func (v *numeric) toPrecision(x float64) float64 {
	if v.precision > 0 {
		return math.Floor(x/v.precision+0.5) * v.precision
	}
	return x
}

// rounded is the value at some states of the parents.
func (v *numeric) rounded(states []int) float64 {
	if v.rounds {
		return tidy(v.toPrecision(v.value(states)))
	}
	return tidy(v.value(states))
}

// tidy makes sums such as 0.1 + 0.2 meet their thresholds.
func tidy(x float64) float64 {
	x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'g', 12, 64), 64)
	return x + 0
}

// possible lists the states that a node may be in at a step, as far as its parents' lists tell.
func (r *reader) possible(n *draft.Node, step, depth int) []int {
	v := r.numerics[n]
	if v == nil {
		return kernel.Counting[int](len(n.States))
	}
	if n.Slice == nil {
		step = 0
	}
	if found, known := v.possible[step]; known {
		return found
	}
	if v = v.slices[min(max(step, 0), 1)]; v == nil && step > 0 {
		v = r.numerics[n].slices[0]
	}
	if v == nil || step < 0 {
		return nil
	}
	scan.Descend(v.Line, depth)
	lists, count := make([][]int, len(v.Parents)), 1
	for k, name := range v.Parents {
		parent, at := r.Find(v.Line, name), step
		if parent.Slice != nil && v.Slice != nil {
			at += parent.Slice.Time - v.Slice.Time
		}
		if at > step {
			v.Refuse("arcs back in time", "")
		}
		lists[k] = r.possible(parent, at, depth+1)
		count = model.Times(count, len(lists[k]))
	}
	const cellsPerValue = 32
	r.Spend(v.Line, v.Name, model.Times(count+1, cellsPerValue))
	var found []int
	states := make([]int, len(lists))
	for combination := range count {
		for k, list := range lists {
			states[k], combination = list[combination%len(list)], combination/len(list)
		}
		found = append(found, v.intern(v.rounded(states)))
	}
	slices.Sort(found)
	v.possible[step] = slices.Compact(found)
	return v.possible[step]
}

func (v *numeric) intern(x float64) int {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		v.Fail("the potential gives no finite value for some values of its parents.")
	}
	if _, known := v.index[x]; !known {
		if len(v.values) == mostValues {
			scan.TooLarge(v.Line, "%s: the variable takes more than %d values, which is the limit.", model.Label(v.Name), mostValues)
		}
		v.index[x], v.values = len(v.values), append(v.values, x)
	}
	return v.index[x]
}

// numberOf reads a parent as a number. A state is the number that it spells, or else its index.
func (c *compiler) numberOf(e *xmltree.Element, parent *draft.Node) cell {
	axis := c.axis(e, parent)
	if v := c.numerics[parent]; v != nil {
		return func(states []int) float64 { return v.values[states[axis]] }
	}
	values := make([]float64, len(parent.States))
	for k, state := range parent.States {
		var isNumber bool
		if values[k], isNumber = (scan.Token{Text: state}).Float(); !isNumber {
			values[k] = float64(k)
		}
	}
	return func(states []int) float64 { return values[states[axis]] }
}

// intervals is a tree on a numeric variable. Where no branch has the value, probabilities are all zero: the case must not occur.
func (c *compiler) intervals(e *xmltree.Element, top *draft.Node, depth int) cell {
	value := c.numberOf(e, top)
	var bounds [][]threshold
	var branches []cell
	for branch := range e.Need("Branches").List("Branch") {
		pair := readThresholds(branch.Need("Thresholds"))
		if len(pair) != 2 {
			scan.Fail(branch.Line, "%s: a branch needs two thresholds.", model.Label(c.node.Name))
		}
		bounds, branches = append(bounds, pair), append(branches, c.compile(c.potentialOf(branch, c.node), depth+1))
	}
	chosen := map[float64]int{}
	return func(states []int) float64 {
		x := value(states)
		if _, known := chosen[x]; !known {
			chosen[x] = slices.IndexFunc(bounds, func(pair []threshold) bool { return interval(pair, x) == 0 })
		}
		switch {
		case chosen[x] >= 0:
			return branches[chosen[x]](states)
		case c.node.Type == model.Utility:
			scan.Fail(e.Line, "%s: no branch has %s = %v.", model.Label(c.node.Name), model.Label(top.Name), x)
		case c.isNumber():
			return math.NaN()
		}
		return 0
	}
}
