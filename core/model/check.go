package model

import (
	"math"
	"slices"
	"strconv"

	"limid/internal/lean"
)

// noiseSlack is how far from 1 a row may sum and be left as it is.
const noiseSlack = 1e-14

// Check validates a model, unrolls it and resolves its names, in time linear in its size.
// It never changes the model. Two faults take inference to find, and are left
// to the solver: one of ZeroRows that can occur, and an omitted recall that matters.
func Check(m *Model) (*Checked, error) {
	if m != nil && m.Steps == Forever {
		return nil, errorAt(InvalidModel, "", "steps", "An endless model cannot be written out step by step", ` Give "steps" a number.`)
	}
	return check(m, Forever, flat, nil)
}

// check writes out up to span steps, at the parameters' own values, or else at those of another form of the model.
func check(m *Model, span int, form form, like *Checked) (*Checked, error) {
	var c *Checked
	var computed []*sheet
	m, err := m.plain()
	if err != nil {
		return nil, err
	}
	written, err := resolve(m, span, form)
	if err == nil {
		err = written.lower()
	}
	if err == nil {
		err = written.parseResources()
	}
	if err == nil {
		computed, err = written.parseTables()
	}
	if err == nil {
		if needed := written.spanNeeded(computed); needed > written.span {
			return check(m, needed, form, like)
		}
		if like != nil {
			written.Values, written.pinned = slices.Clone(like.Values), like.pinned
		}
	}
	if err == nil {
		c, err = written.unroll()
	}
	if err == nil {
		err = c.sort()
	}
	if err == nil {
		err = c.findGroups()
	}
	if err == nil {
		err = c.checkTables(written, computed)
	}
	if err == nil {
		err = c.checkSharing()
	}
	if err == nil {
		err = c.checkEvidence()
	}
	if err != nil {
		return nil, err
	}
	return c, nil
}

// parseTables lists the tables that have expressions. It refuses a model whose steps would need too many of their own.
func (c *Checked) parseTables() (computed []*sheet, err *Error) {
	if c.IsUnrolled() {
		return nil, nil
	}
	total := 0
	err = c.eachSheet(func(s *sheet) *Error {
		if err := s.checkSize(); err != nil {
			return err
		}
		room, err := s.parse()
		if total += room; total > MaxCells {
			return s.tooManyCells()
		}
		if s.isComputed() {
			computed = append(computed, new(*s))
		}
		if s.usesStep && c.Steps == Forever {
			const problem, advice = "uses the step t, so it cannot be endless", ` Give "steps" a number, or keep the time in a node.`
			if s.formula != nil {
				return s.formula.failure(InvalidModel, problem, advice)
			}
			return s.invalid(s.node, "."+s.field(), "a table that uses the step t cannot be endless", advice)
		}
		return err
	})
	return computed, err
}

func (c *Checked) checkTables(written *Checked, computed []*sheet) *Error {
	c.Tables, c.ZeroRows, c.computed = make([][]float64, len(c.Nodes)), make([][]int, len(c.Nodes)), computed
	owners := map[*float64]int{}
	err := written.eachSheet(func(s *sheet) *Error {
		if s.isComputed() {
			s, computed = computed[0], computed[1:]
		}
		if s.copies = c.Copies(s.node); s.isFirst {
			s.copies = s.copies[:1]
		} else if written.Nodes[s.node].First != nil {
			s.copies, s.firstStep = s.copies[1:], 1
		}
		if err := s.checkSize(); err != nil || s.isComputed() {
			return err
		}
		if key := s.identity(); key != nil && c == written && s.gate == nil && s.sparse == nil && c.Nodes[s.node].Type == Chance {
			if owner, shared := owners[key]; shared && len(c.Tables[owner]) == len(s.table) && len(c.Nodes[owner].States) == len(c.Nodes[s.node].States) {
				c.Tables[s.node], c.ZeroRows[s.node] = c.Tables[owner], c.ZeroRows[owner]
				return nil
			}
			owners[key] = s.node
		}
		return c.fill(*s, &c.constants)
	})
	if err != nil {
		return err
	}
	return c.computeTables()
}

// identity tells a table that is large enough to look for in other nodes, and is nil for any other.
func (s *sheet) identity() *float64 {
	const leastCells = 256
	if len(s.table) < leastCells {
		return nil
	}
	return &s.table[0]
}

func (c *Checked) misplacedTable(i int, field string) *Error {
	if field == "table" {
		return c.invalid(i, ".table", "a decision has no table", ` The solver finds its policy. To forbid actions, use "allowed".`)
	}
	return c.invalid(i, ".allowed", `only a decision has "allowed"`, " Remove it.")
}

func (s *sheet) checkSize() *Error {
	have, isDecision := len(s.table), s.Nodes[s.node].Type == Decision
	switch {
	case s.formula != nil && (s.table != nil || s.allowed != nil || s.gate != nil):
		return s.formula.failure(InvalidModel, "stands beside a table", " Keep one.")
	case s.formula != nil || s.sparse != nil && s.Nodes[s.node].IsAuxiliary():
		return nil
	case isDecision && s.table != nil:
		return s.misplacedTable(s.node, "table")
	case !isDecision && s.allowed != nil:
		return s.misplacedTable(s.node, "allowed")
	case isDecision && s.allowed == nil:
		return nil
	case isDecision:
		have = len(s.allowed)
	case s.sparse != nil:
		return s.checkSparse()
	case s.table == nil:
		return s.invalid(s.node, "."+s.field(), "the node has no table", " It needs "+count(s.size(), "number")+": "+shape(s.axes())+".")
	}
	if want := s.size(); have != want {
		problem := lean.Sprintf("the table has %s, not %d", count(have, "value"), want)
		return s.invalid(s.node, "."+s.field(), problem, " It needs "+count(want, "value")+": "+shape(s.axes())+".")
	}
	return nil
}

// probabilities returns the table with each row summing to 1, copied only if one did not, and its all-zero rows.
func (s *sheet) probabilities() (table []float64, zeroRows []int, err *Error) {
	table, copied := s.table, false
	err = s.unsoundRows(func(at, width int, sum float64) {
		if !copied {
			table, copied = slices.Clone(table), true
		}
		if sum == 0 {
			table[at], zeroRows = 1, append(zeroRows, at/width)
			return
		}
		for k := at; k < at+width; k++ {
			table[k] /= sum
		}
	})
	if s.sparse != nil && zeroRows != nil {
		zeroRows = s.sparse.zeroRows(s.table)
	}
	return table, zeroRows, err
}

// unsoundRows shows mend the first cell, the width and the sum of each row that is rounded or all zero, and fails at any worse.
func (s *sheet) unsoundRows(mend func(at, width int, sum float64)) *Error {
	if s.sparse != nil {
		return s.unsoundSparseRows(mend)
	}
	table, width := s.table, len(s.Nodes[s.node].States)
	for at := soundPrefix(table, width); at < len(table); at += width + soundPrefix(table[at+width:], width) {
		sum, err := s.rowSum(at, width)
		if err != nil {
			return err
		}
		mend(at, width, sum)
	}
	return nil
}

// soundPrefix counts the cells before the first row that needs a closer look.
// It is the hot loop of Check, so it tests whole rows and not entries: the
// sum is not finite if an entry is not, and |p| − p is zero unless p is negative.
func soundPrefix(table []float64, width int) int {
	for at := soundGroups(table, width); at < len(table); at += width {
		sum, negative := 0.0, 0.0
		for _, p := range table[at : at+width] {
			sum += p
			negative += math.Abs(p) - p
		}
		if !(math.Abs(sum-1) <= noiseSlack && negative == 0) {
			return at
		}
	}
	return len(table)
}

// soundGroups gets ahead four rows at a time, since in WebAssembly a turn of a
// loop costs more than its arithmetic. It may stop before a row that is sound.
func soundGroups(table []float64, width int) (at int) {
	for ; at+4*width <= len(table); at += 4 * width {
		a, b, c, d := table[at:][:width], table[at+width:][:width], table[at+2*width:][:width], table[at+3*width:][:width]
		var sumA, sumB, sumC, sumD, negative float64
		for k, p := range a {
			q, r, s := b[k], c[k], d[k]
			sumA, sumB, sumC, sumD = sumA+p, sumB+q, sumC+r, sumD+s
			negative += (math.Abs(p) - p) + (math.Abs(q) - q) + ((math.Abs(r) - r) + (math.Abs(s) - s))
		}
		if !(math.Abs(sumA-1)+math.Abs(sumB-1)+math.Abs(sumC-1)+math.Abs(sumD-1) <= noiseSlack && negative == 0) {
			break
		}
	}
	return at
}

// rowSum returns the sum of the row that starts at a cell: 0, or near 1.
func (s *sheet) rowSum(at, width int) (float64, *Error) {
	n := &s.Nodes[s.node]
	sum := 0.0
	for k, p := range s.table[at : at+width] {
		if !(p >= 0) || math.IsInf(p, 0) {
			problem := "the probability of " + Label(n.States[s.position(at+k)%len(n.States)]) + s.given(at) + " is " + rounded(p)
			return 0, s.cellError(at+k, problem, " Use a number from 0 to 1.")
		}
		sum += p
	}
	isNear := math.Abs(sum-1) <= RoundingSlack
	if sum == 0 && s.gate == nil || isNear && (s.takesNearRows || roundingExplains(withZero(s.table[at:at+width], len(n.States)), sum)) {
		return sum, nil
	}
	advice, shown := "", rounded(sum)
	if isNear {
		shown = strconv.FormatFloat(sum, 'g', 13, 64)
	}
	if isNear && s.expressions == nil {
		advice = " Rounding at their digits does not explain that. Correct the row, or read the file with the option rescale."
	} else if math.Abs(sum/100-1) <= RoundingSlack {
		advice = " They look like percentages: divide them by 100."
	}
	return 0, s.rowError(at, "the probabilities"+s.given(at)+" sum to "+shown+", not 1", advice)
}

// utilities finds the table's largest magnitude. That of the utilities before it is reach.
func (s *sheet) utilities(reach float64) (float64, *Error) {
	largest := 0.0
	for at, u := range s.table {
		if math.Abs(u) <= largest {
			continue
		}
		largest = math.Abs(u)
		if !(largest <= math.MaxFloat64) {
			return 0, s.cellError(at, "the utility"+s.given(at)+" is "+rounded(u), ` Use a finite number. To forbid an action, use "allowed".`)
		}
		if reach+largest > MaxUtility {
			problem := "with the utility " + rounded(u) + s.given(at) + ", the sum of the utilities can pass " + rounded(MaxUtility) + " and overflow"
			return 0, s.cellError(at, problem, ` Use a larger unit. To forbid an action, use "allowed".`)
		}
	}
	return largest, nil
}

func (s *sheet) checkAllowed() *Error {
	width := len(s.Nodes[s.node].States)
	for at := 0; at < len(s.allowed); at += width {
		if !slices.Contains(s.allowed[at:at+width], true) {
			return s.rowError(at, "no action is allowed"+s.given(at), " Allow at least one.")
		}
	}
	return nil
}
