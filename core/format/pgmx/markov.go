package pgmx

import (
	"cmp"
	"math"
	"slices"

	"limid/core/format/internal/draft"
	"limid/core/format/internal/scan"
	"limid/core/format/internal/xmltree"
	"limid/core/model"
)

// perYear has OpenMarkov's units of time.
var perYear = map[string]float64{"YEAR": 1, "MONTH": 12, "WEEK": 52, "DAY": 365, "HOUR": 8760, "MINUTE": 525600, "SECOND": 31536000, "MILISECOND": 31536000e3} //nolint:misspell // as its files have it

// cycles is the time of a Markov influence diagram. Elsewhere there is one step.
type cycles struct {
	steps int
	// length is that of a cycle in the file's unit, and years the same in years.
	length, years float64
	// skipsFirst is set where the transitions come at the beginning of a cycle, so that step 0 has no utility.
	skipsFirst bool
}

func (r *reader) isMarkov() bool { return r.kind == "MID" }

func (r *reader) readCycles(network, options *xmltree.Element, horizon int) {
	if r.cycles = (cycles{steps: 1, length: 1, years: 1}); !r.isMarkov() {
		return
	}
	if e := network.Child("TimeUnit"); e != nil {
		if r.length = number(e, "Value"); perYear[e.Attr("unit")] == 0 || !(r.length > 0) {
			scan.Fail(e.Line, "a cycle needs a length above 0, and a unit such as YEAR or MONTH.")
		}
		r.years = r.length / perYear[e.Attr("unit")]
	}
	if e := options.Child("Slices"); horizon == 0 && e != nil {
		horizon = scan.Token{Text: e.Text(), Line: e.Line}.Count("the number of cycles")
	}
	if horizon == 0 {
		scan.Throw(0, model.Error{Code: model.InvalidOption, Path: "horizon", Message: "This Markov model does not say how many cycles it runs for. Give a horizon of 1 or more."})
	}
	switch e := options.Child("Transition"); cmp.Or(e.Text(), "BEGINNING") {
	case "BEGINNING":
		r.steps, r.skipsFirst = min(horizon, model.MaxSteps)+1, true
	case "END":
		r.steps = horizon
	default:
		scan.Refuse(e.Line, "", "half-cycle corrections", "Let the transitions come at the beginning or the end of a cycle.")
	}
}

// discounts gives the factor of one cycle for each criterion, or nil where that is 1.
func (r *reader) discounts(options *xmltree.Element, given *float64) func(criterion string) *float64 {
	factors := map[string]*float64{}
	for e := range options.Child("DiscountRates").List("DiscountRate") {
		if !r.isMarkov() || given != nil || number(e, "value") == 0 {
			continue
		}
		rate, periods := number(e, "value"), r.years
		if rate < 0 {
			scan.Refuse(e.Line, "", "negative discount rates", "")
		}
		if unit := e.Attr("unit"); unit == "CYCLE" {
			periods = 1
		} else if unit != "YEAR" {
			scan.Refuse(e.Line, "", "discount rates in the unit "+model.Quote(unit), "Use YEAR or CYCLE.")
		}
		factors[e.Attr("Criterion")] = new(math.Pow(1+rate, -periods))
	}
	return func(criterion string) *float64 { return factors[criterion] }
}

// repeatCycles follows OpenMarkov, in which a node outside the slices has its parents at the slice that is drawn.
func (r *reader) repeatCycles(discount *float64) {
	for _, n := range r.Nodes {
		n.Anchored = n.Slice == nil && slices.ContainsFunc(n.Parents, func(name string) bool { return r.Find(n.Line, name).Slice != nil })
	}
	if r.Remember(); r.skipsFirst {
		r.SkipFirst(model.Utility)
	}
	if slices.ContainsFunc(r.Nodes, func(n *draft.Node) bool { return n.Slice != nil }) {
		r.Repeat(r.steps, *cmp.Or(discount, r.Discount, new(1.0)))
		return
	}
	r.Discount = nil
	for k := range r.Criteria {
		r.Criteria[k].Discount = nil
	}
}
