package model

import (
	"slices"
	"strconv"
	"strings"

	"limid/internal/lean"
)

// ElementName is that of one number of a list parameter.
func ElementName(list string, k int) string { return list + indexStep(k) }

// Length, after the name of a list among some values, asks that the list has so many numbers.
const Length = ".length"

// Parameter finds the index in Values of a parameter that is one number, or of one number of a list.
func (c *Checked) Parameter(name string) (int, bool) {
	list, digits, isElement := strings.Cut(name, "[")
	k, known := c.parameters[list]
	if !known || !isElement {
		return k, known && c.slots[k].length == 0
	}
	at, _ := strconv.Atoi(strings.TrimSuffix(digits, "]"))
	return c.slots[k].first + at, at >= 0 && at < c.slots[k].length && name == ElementName(list, at)
}

// DiffersByStep reports whether one of Values is derived from the step.
func (c *Checked) DiffersByStep(k int) bool { return k < len(c.slots) && c.slots[k].usesStep }

// OfferParameter is Offer among the names of the parameters.
func (c *Checked) OfferParameter(name string) string {
	list, _, _ := strings.Cut(name, "[")
	if k, known := c.parameters[list]; known && c.slots[k].length > 0 {
		return " The list has " + Quote(ElementName(list, 0)) + " to " + Quote(ElementName(list, c.slots[k].length-1)) + "."
	}
	var names []string
	for _, p := range c.Written.Parameters {
		names = append(names, p.Name)
	}
	if names == nil {
		return ` The model has no "parameters".`
	}
	return Offer(name, names)
}

// A Prior is the distribution of one of Values.
type Prior struct {
	Parameter
	At int
	// Shares, if set, has the indices in Values of a Dirichlet list. Each of its numbers has a gamma distribution, and counts as its share of their sum.
	Shares []int
	// Marginal is the distribution of the number that counts.
	Marginal Parameter
}

// Priors lists those of the parameters, but for any that are among some given values.
func (c *Checked) Priors(given map[string]float64) (priors []Prior) {
	for k, p := range c.Written.Parameters {
		if _, isGiven := given[p.Name]; isGiven || p.Distribution == "" {
			continue
		} else if p.Distribution != Dirichlet {
			priors = append(priors, Prior{Parameter: p, At: k, Marginal: p})
			continue
		}
		var own []Prior
		shares, sum := make([]int, len(p.Counts)), 0.0
		for j, count := range p.Counts {
			shares[j], sum = c.slots[k].first+j, sum+count
		}
		for j, count := range p.Counts {
			name := ElementName(p.Name, j)
			marginal := Parameter{Name: name, Distribution: Beta, Arguments: [2]float64{count, sum - count}}
			own = append(own, Prior{Parameter{Name: name, Distribution: Gamma, Arguments: [2]float64{count, 1}}, shares[j], shares, marginal})
		}
		if !slices.ContainsFunc(own, func(p Prior) bool { _, isGiven := given[p.Name]; return isGiven }) {
			priors = append(priors, own...)
		}
	}
	return priors
}

// With is the model at other values of some parameters. It computes and checks only the tables that use a parameter,
// and shares all else with c. Where only some numbers of a Dirichlet list are given, the others keep their proportions.
func (c *Checked) With(values map[string]float64) (*Checked, error) {
	with, unrolled := *c, *c.Model
	with.Model, with.Values, with.pinned = &unrolled, slices.Clone(c.Values), make([]bool, len(c.Values))
	unrolled.Nodes, with.Tables, with.ZeroRows = slices.Clone(c.Nodes), slices.Clone(c.Tables), slices.Clone(c.ZeroRows)
	with.missing = slices.DeleteFunc(slices.Clone(c.missing), func(name string) bool { _, isGiven := values[name]; return isGiven })
	for _, name := range lean.Keys(values) {
		k, known := c.Parameter(name)
		if list, isLength := strings.CutSuffix(name, Length); isLength {
			if k, known = c.parameters[list]; !known || float64(c.slots[k].length) != values[name] {
				return nil, errorAt(InvalidOption, "", "values"+keyStep(list), "There is no list "+Quote(list)+" of "+count(int(values[name]), "number"), c.OfferParameter(list))
			}
			continue
		} else if !known {
			return nil, errorAt(InvalidOption, "", "values"+keyStep(name), "There is no parameter "+Quote(name), c.OfferParameter(name))
		} else if !isFinite(values[name]) {
			return nil, errorAt(InvalidOption, name, "values"+keyStep(name), "the value is "+rounded(values[name]), " Use a finite number.")
		}
		with.Values[k], with.pinned[k] = values[name], true
	}
	for k, p := range c.Written.Parameters {
		if first := c.slots[k].first; p.Distribution == Dirichlet {
			keepSum(with.Values[first:][:len(p.List)], with.pinned[first:][:len(p.List)])
		}
	}
	for k, was := range c.pinned {
		with.pinned[k] = with.pinned[k] || was
	}
	if err := with.computeTables(); err != nil {
		if err.Code == InvalidModel {
			err.Code, err.Path = InvalidOption, "values"
		}
		return nil, err
	}
	return &with, nil
}

// keepSum scales the shares that are not given, so that all sum to 1.
func keepSum(shares []float64, given []bool) {
	left, others := 1.0, 0.0
	for k, share := range shares {
		left, others = left-share*truth(given[k]), others+share*truth(!given[k])
	}
	for k := range shares {
		if !given[k] && others > 0 && slices.Contains(given, true) {
			shares[k] *= left / others
		}
	}
}

// Recompute is With in place, for a result of With whose Values its owner has changed. Earlier tables keep their numbers.
func (c *Checked) Recompute() error {
	if err := c.computeTables(); err != nil {
		return err
	}
	return nil
}

// RecomputeWork is about what Recompute costs, in passes over a number.
func (c *Checked) RecomputeWork() int64 {
	work := 200 * len(c.Nodes)
	for _, s := range c.computed {
		own := 5*len(s.table) + 200*len(s.terms)
		if s.formula != nil && s.Nodes[s.node].Type == Utility {
			// A sweep walks the term once for all the values of the last input.
			inputs := s.formula.inputs
			own = 3*s.size() + s.terms[0].size()*(s.size()+30*cellsOf(inputs[:max(len(inputs)-1, 0)]))
		} else if s.formula != nil {
			own = 5*s.size() + 200*cellsOf(s.formula.inputs) + 300*s.size()*len(s.formula.Arguments)
		}
		if s.usesStep || s.discount() != 1 {
			own *= len(s.copies)
		}
		work += own
	}
	return int64(work)
}

// RequireValues asks for a parameter that has no value.
func (c *Checked) RequireValues() error {
	if len(c.missing) == 0 {
		return nil
	}
	return errorAt(InvalidOption, c.missing[0], "values"+keyStep(c.missing[0]), "the parameter has no value", ` Give it one in the model's "parameters", or in the option values.`)
}

// IsSmooth reports whether no expression has a corner. A value that stays the same over some range of the parameters then never changes.
func (c *Checked) IsSmooth() bool {
	terms := slices.Clone(c.weights)
	for _, k := range c.derived {
		terms = append(terms, c.slots[k].derived)
	}
	for _, s := range c.computed {
		if terms = append(terms, s.terms...); s.jumps() && s.formula.isVariable() || s.movingTerms() != nil {
			return false
		}
	}
	return !slices.ContainsFunc(c.resourceTerms, (*term).isVariable) && !slices.ContainsFunc(terms, func(t *term) bool { return t != nil && t.hasCorner() })
}

// Dependence says how the tables depend on one of Values. If they are linear in it, so is the product
// of the probabilities with each utility. That holds where it is linear in one chance node, or in utilities alone.
func (c *Checked) Dependence(parameter int) (inProbabilities, isLinear bool) {
	degrees := make([]int, len(c.Values))
	for _, prior := range c.Priors(nil) {
		for _, k := range prior.Shares {
			if prior.At == parameter {
				degrees[k] = 1
			}
		}
	}
	degrees[parameter] = 1
	for _, k := range c.derived {
		if k != parameter && (c.pinned == nil || !c.pinned[k]) {
			degrees[k] = c.slots[k].derived.degree(degrees)
		}
	}
	chance, utility, weight, curved := 0, 0, 0, 0
	for _, s := range c.computed {
		degree := 0
		for _, t := range s.terms {
			degree = max(degree, t.degree(degrees))
		}
		for _, t := range s.movingTerms() {
			curved += 2 * t.degree(degrees)
		}
		switch n := &s.Nodes[s.node]; {
		case n.Type == Utility:
			utility = max(utility, degree)
		case s.gate != nil || s.formula != nil:
			// Its causes multiply, and no distribution is linear.
			chance += 2 * degree
		default:
			chance += degree * len(s.copies)
		}
	}
	for _, t := range c.resourceTerms {
		curved += 2 * t.degree(degrees)
	}
	for _, t := range c.weights {
		if t != nil {
			weight = max(weight, t.degree(degrees))
		}
	}
	return chance > 0, chance+utility+weight+curved <= 1
}

// movingTerms are those of the points that a sheet's formula reads, where they depend on a parameter.
func (s *sheet) movingTerms() (terms []*term) {
	if s.formula == nil {
		return nil
	}
	for _, in := range s.formula.inputs {
		if in.points != nil {
			terms = append(terms, in.points.terms...)
		}
	}
	return terms
}
