package model

import (
	"math"
	"slices"

	"limid/internal/lean"
)

// A Criterion is one kind of utility, such as cost. The total utility is the weighted sum of all.
type Criterion struct {
	Name   string
	Weight float64
	// Expression, if set, stands in for Weight.
	Expression string
	// Discount, if set, replaces the model's for the repeating utilities of this criterion.
	Discount *float64
	// Role, if set, says which way is better in a trade between two criteria. Otherwise the sign of the weight does.
	Role Role
	Notes
}

// A Role is what a criterion counts as in a trade.
type Role string

// Less of a cost is better, and more of an effect.
const (
	Cost   Role = "cost"
	Effect Role = "effect"
)

// MaxCriteria is the most of one model. Each costs a result one more evaluation.
const MaxCriteria = 64

var criterionFields = []string{"weight", "discount", "role", "title", "description", "meta", "$schema"}

func criterionPath(name string) string { return "criteria" + keyStep(name) }

// criteria reads an optional object of criteria, in the order of their names.
func (r *record) criteria() (criteria []Criterion) {
	byName, ok := r.values["criteria"].(map[string]any)
	if !ok && r.values["criteria"] != nil {
		r.wrongKind("criteria", `an object of criteria by name, such as { "cost": { "weight": -1 } }`)
	}
	for _, name := range lean.Keys(byName) {
		own := record{code: InvalidModel, subject: name, path: func() string { return criterionPath(name) }}
		own.open(byName[name], "a criterion", criterionFields)
		c := Criterion{Name: name, Role: Role(own.text("role")), Notes: own.notes()}
		if c.Expression, _ = own.values["weight"].(string); c.Expression == "" {
			c.Weight = own.number("weight")
		}
		if own.values["discount"] != nil {
			c.Discount = new(own.number("discount"))
		}
		if criteria = append(criteria, c); r.err == nil {
			r.err = own.err
		}
	}
	return criteria
}

// Criterion finds the index of one by its name, or gives -1.
func (m *Model) Criterion(name string) int {
	return slices.IndexFunc(m.Criteria, func(c Criterion) bool { return c.Name == name })
}

// OfferCriterion is Offer among the names of the criteria.
func (m *Model) OfferCriterion(name string) string {
	var names []string
	for _, c := range m.Criteria {
		names = append(names, c.Name)
	}
	if names == nil {
		return ` The model has no "criteria".`
	}
	return Offer(name, names)
}

func (c *Checked) declareCriteria() *Error {
	if len(c.Criteria) > MaxCriteria {
		return errorAt(TooLarge, "", "criteria", lean.Sprintf("The model has more than %d criteria, which is the limit", MaxCriteria), "")
	}
	for k, criterion := range c.Criteria {
		step, problem, advice := ".discount", "", ""
		var weight *term
		var flaw *flaw
		if criterion.Expression != "" {
			weight, flaw = parser{Checked: c, text: criterion.Expression, isWeight: true}.whole()
		}
		switch c.weights = append(c.weights, weight); {
		case flaw != nil:
			step, problem, advice = ".weight", "the weight "+flaw.problem, flaw.advice
		case criterion.Name == "" || c.Criterion(criterion.Name) < k:
			step, problem = "", "Each criterion needs a name of its own"
		case criterion.Role != "" && criterion.Role != Cost && criterion.Role != Effect:
			step, problem = ".role", `the role must be "cost" or "effect"`
		case criterion.Discount != nil && c.Steps == 0:
			problem, advice = "it has a discount, but the model has no steps", ` Add "steps", or remove it.`
		case criterion.Discount != nil && !(*criterion.Discount >= 0 && *criterion.Discount <= 1):
			problem, advice = "the discount must be a factor from 0 to 1", " A rate of 3% is 1 / 1.03, or 0.970874."
		default:
			continue
		}
		return errorAt(InvalidModel, criterion.Name, criterionPath(criterion.Name)+step, problem, advice)
	}
	return nil
}

func (c *Checked) checkCriterionOf(i int) *Error {
	switch n := &c.Nodes[i]; {
	case n.Type != Utility && n.Criterion != "":
		return c.invalid(i, ".criterion", "only a utility has a criterion", ` Remove "criterion".`)
	case n.Criterion != "" && c.Criterion(n.Criterion) < 0:
		return c.invalid(i, ".criterion", "unknown criterion "+Quote(n.Criterion), c.OfferCriterion(n.Criterion))
	case n.Type == Utility && n.Criterion == "" && c.Criteria != nil:
		return c.invalid(i, ".criterion", "the model has criteria, so each utility must name its own", c.OfferCriterion(""))
	}
	return nil
}

// computeWeights gives the unrolled model its criteria. The utilities' largest magnitudes sum to reach.
func (c *Checked) computeWeights(reach float64) *Error {
	criteria := slices.Clone(c.Written.Criteria)
	for k := range criteria {
		own := &criteria[k]
		if own.Expression != "" {
			own.Weight = c.weights[k].run(c.setting(0))
		}
		if own.Expression, own.Discount = "", nil; !(math.Abs(own.Weight)*max(reach, 1) <= MaxUtility) {
			return errorAt(InvalidModel, own.Name, criterionPath(own.Name)+".weight", "the weight is "+rounded(own.Weight), " Use a finite number, under which no utility overflows.")
		}
	}
	if c.Model != c.Written {
		c.Criteria = criteria
	}
	return nil
}

// WeightedTable is the table of the i-th node, times the weight of its criterion if it has one.
func (c *Checked) WeightedTable(i int) []float64 {
	if c.Nodes[i].Criterion == "" {
		return c.Tables[i]
	}
	table, weight := make([]float64, len(c.Tables[i])), c.Criteria[c.Criterion(c.Nodes[i].Criterion)].Weight
	for at, u := range c.Tables[i] {
		table[at] = weight * u
	}
	return table
}

// Weighted is the model with other weights, in the order of Criteria. It shares all else with c.
func (c *Checked) Weighted(weights []float64) *Checked {
	with, unrolled := *c, *c.Model
	with.Model, unrolled.Criteria, with.missing = &unrolled, slices.Clone(c.Criteria), nil
	for k, weight := range weights {
		unrolled.Criteria[k].Weight = weight
	}
	return &with
}

func appendCriterion(dst []byte, c Criterion) []byte {
	if dst = append(dst, `{"weight": `...); c.Expression != "" {
		dst = AppendJSONString(dst, c.Expression)
	} else {
		dst = AppendJSONNumber(dst, c.Weight)
	}
	if c.Discount != nil {
		dst = AppendJSONNumber(append(dst, `, "discount": `...), *c.Discount)
	}
	if c.Role != "" {
		dst = AppendJSONString(append(dst, `, "role": `...), string(c.Role))
	}
	return append(appendNotes(dst, c.Notes, ", ", ""), '}')
}
