package pgmx

import (
	"math"
	"slices"
	"strings"

	"limid/core/format/internal/draft"
	"limid/core/format/internal/scan"
	"limid/core/format/internal/xmltree"
	"limid/core/model"
)

// A linearModel has a potential's covariates. That at gamma, unless it is -1, is the shape of a hazard, and counts as 0.
type linearModel struct {
	names        []string
	coefficients []float64
	covariates   []cell
	gamma        int
}

// sum is that of the coefficients times the covariates.
func (m linearModel) sum(states []int) (sum float64) {
	for k, covariate := range m.covariates {
		sum += float64(m.coefficients[k] * covariate(states))
	}
	return sum
}

func (c *compiler) linearModel(e *xmltree.Element) linearModel {
	names := []string{"Constant"}
	if e.Attr("type") == "Hazard (Weibull)" {
		names = []string{"Gamma", "Constant"}
	}
	for _, v := range c.scope(e) {
		if v != c.node {
			names = append(names, nameInExpression(v))
		}
	}
	if listed := e.Child("Covariates"); listed != nil {
		names = nil
		for covariate := range listed.List("Covariate") {
			names = append(names, covariate.Text())
		}
	}
	coefficients := e.Need("Coefficients").Numbers()
	if len(coefficients) != len(names) {
		scan.Fail(e.Line, "%s: the potential has %d coefficients for %d covariates.", model.Label(c.node.Name), len(coefficients), len(names))
	}
	terms, gamma := slices.Repeat([]cell{constant(0)}, len(names)), -1
	for k, name := range names {
		switch word := strings.Trim(name, "{}"); {
		case word == "Constant":
			terms[k] = constant(1)
		case word == "Gamma" && e.Attr("type") == "Hazard (Weibull)":
			gamma = k
		default:
			terms[k] = c.expression(e, name)
		}
	}
	return linearModel{names, coefficients, terms, gamma}
}

func isHazard(e *xmltree.Element) bool {
	return e.Attr("type") == "Hazard (Weibull)" || e.Attr("type") == "Hazard (Exponential)"
}

// hazard is the chance of the second state within the cycle that ends at a time t, under a Weibull distribution.
func (c *compiler) hazard(e *xmltree.Element) cell {
	if len(c.node.States) != 2 {
		c.node.Fail("a hazard needs two states.")
	}
	m, shape := c.linearModel(e), 1.0
	if m.gamma >= 0 {
		shape = math.Exp(m.coefficients[m.gamma])
	}
	time, isLog := c.hazardTime(e)
	return func(states []int) float64 {
		rate, t, survives := m.sum(states), time(states), 1.0
		if isLog {
			rate = math.Exp(rate)
		}
		if t > 0 {
			survives = math.Exp(rate * (math.Pow(max(t-1, 0), shape) - math.Pow(t, shape)))
		}
		if states[len(states)-1] == 0 {
			return survives
		}
		return 1 - survives
	}
}

// hazardTime is the node's step, or else a variable's value taken forward to that step. It also says whether the sum is the logarithm of the rate.
func (c *compiler) hazardTime(e *xmltree.Element) (_ cell, isLog bool) {
	time, ahead, unit := constant(1), 0, 1.0
	if given := e.Child("TimeVariable"); given != nil {
		v := c.variable(given)
		if time = c.numberOf(e, v); v.Slice != nil && c.node.Slice != nil {
			ahead = c.node.Slice.Time - v.Slice.Time
		}
	} else if c.node.Slice != nil {
		time, unit = c.numberOf(e, c.clock[c.node.Slice.Time]), c.length
	}
	isLog = e.Child("Log") == nil || strings.EqualFold(e.Child("Log").Text(), "true")
	if log := e.Child("Log"); !isLog && !strings.EqualFold(log.Text(), "false") {
		scan.Token{Text: log.Text(), Quoted: true, Line: log.Line}.Unexpected("true or false")
	}
	return func(states []int) float64 { return time(states)/unit + float64(ahead) }, isLog
}

// The file has no variable for the time that a hazard reads by default, so these are added.
const clock = `<ProbNet>
<Variable name="Elapsed time" timeSlice="0" type="numeric" role="chance"/><Variable name="Elapsed time" timeSlice="1" type="numeric" role="chance"/>
<Potential type="Delta"><Variables><Variable name="Elapsed time" timeSlice="0"/></Variables><NumericValue>0</NumericValue></Potential>
<Potential type="CycleLengthShift"><Variables><Variable name="Elapsed time" timeSlice="1"/><Variable name="Elapsed time" timeSlice="0"/></Variables></Potential>
</ProbNet>`

// giveClock makes the time a parent of a node whose potential has such a hazard.
func (r *reader) giveClock(n *draft.Node, potential *xmltree.Element) {
	readsClock := func(e *xmltree.Element) bool { return isHazard(e) && e.Child("TimeVariable") == nil }
	if n.Slice == nil || !slices.ContainsFunc(append(potential.Descendants("Potential"), potential), readsClock) {
		return
	}
	if r.clock == nil {
		added := xmltree.Parse(clock, "ProbNet")
		for e := range added.All("Variable") {
			r.readVariable(e)
			r.clock = append(r.clock, r.variable(e))
		}
		for e := range added.All("Potential") {
			r.readScope(e)
		}
	}
	n.Parents = append(n.Parents, r.clock[n.Slice.Time].Name)
}
