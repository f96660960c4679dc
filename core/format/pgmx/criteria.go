package pgmx

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"limid/core/format/internal/draft"
	"limid/core/format/internal/scan"
	"limid/core/format/internal/xmltree"
	"limid/core/model"
)

func number(e *xmltree.Element, attribute string) float64 {
	return scan.Token{Text: e.Attr(attribute), Line: e.Line}.Number()
}

// scalesOf gives each criterion's scale in one kind of analysis, which is 1 by default.
func scalesOf(analysis *xmltree.Element) func(criterion string) float64 {
	scales := map[string]float64{}
	for e := range analysis.Child("Scales").List("Scale") {
		scales[e.Attr("Criterion")] = number(e, "Value")
	}
	return func(criterion string) float64 {
		if scale, given := scales[criterion]; given {
			return scale
		}
		return 1
	}
}

// readCriteria gives the model those that its utilities use, for the analysis that the file has selected.
// Each utility's Criterion is set, even where the model then has no need of them.
func (r *reader) readCriteria(network, options *xmltree.Element, discount func(criterion string) *float64) {
	first, multiplies := "", false
	var declared, used []string
	for e := range network.Child("DecisionCriteria").List("Criterion") {
		first, declared = cmp.Or(first, e.Attr("name")), append(declared, e.Attr("name"))
	}
	isDeclared := draft.Index(declared)
	requireDeclared := func(line int, name string) {
		if _, is := isDeclared[name]; !is && declared != nil {
			scan.Fail(line, "unknown criterion %s.%s", model.Quote(name), model.Offer(name, declared))
		}
	}
	for _, setting := range []string{"Scale", "CE_Criterion", "DiscountRate"} {
		for _, e := range options.Descendants(setting) {
			requireDeclared(e.Line, e.Attr("Criterion"))
		}
	}
	options = options.Child("MulticriteriaOptions")
	for _, n := range r.Nodes {
		if n.Type != model.Utility {
			continue
		}
		multiplies = multiplies || n.Combination != nil && n.Combination.Weights == nil
		if n.Criterion = cmp.Or(n.Criterion, first); !slices.Contains(used, n.Criterion) {
			requireDeclared(n.Line, n.Criterion)
			if used = append(used, n.Criterion); len(used) > model.MaxCriteria {
				scan.TooLarge(n.Line, "the model has more than %d criteria, which is the limit.", model.MaxCriteria)
			}
		}
	}
	scale := scalesOf(options.Child("Unicriterion"))
	for _, name := range used {
		r.Criteria = append(r.Criteria, model.Criterion{Name: name, Weight: scale(name), Discount: discount(name)})
	}
	analysis := options.Child("SelectedAnalysisType")
	switch selected := cmp.Or(analysis.Text(), "UNICRITERION"); {
	case selected == "COST_EFFECTIVENESS":
		r.priceEffect(r.sides(options.Child("CostEffectiveness")))
	case selected != "UNICRITERION":
		scan.Refuse(analysis.Line, "", "analyses of type "+model.Quote(selected), "Select a unicriterion or a cost-effectiveness analysis.")
	case len(used) < 2 || multiplies || slices.Contains(used, ""):
		r.foldScales()
	default:
		r.giveRoles(r.sides(options.Child("CostEffectiveness")))
	}
}

// foldScales puts the weights into the tables. As in OpenMarkov, a product is that of the scaled tables.
func (r *reader) foldScales() {
	for _, c := range r.Criteria {
		r.merge(c.Name, "", c.Weight)
		if !discountAlike(c, r.Criteria[0]) {
			scan.Refuse(1, "", "several discount rates in a unicriterion analysis with a product of utilities", "Use one rate, or a cost-effectiveness analysis.")
		}
		r.Discount = c.Discount
	}
	r.Criteria = nil
}

func discountAlike(a, b model.Criterion) bool {
	return *cmp.Or(a.Discount, new(1.0)) == *cmp.Or(b.Discount, new(1.0))
}

// merge scales the utilities of one criterion, and counts them towards another.
func (r *reader) merge(from, to string, scale float64) {
	for _, n := range r.Nodes {
		if n.Type == model.Utility && n.Criterion == from {
			n.Criterion = to
			r.Scale(n, scale)
		}
	}
}

// A side is what a criterion counts as in a cost-effectiveness analysis. With a scale of 0 it has no role.
type side struct {
	role  model.Role
	scale float64
}

// sides runs parallel to the criteria. As in OpenMarkov, one that has no role is a cost, unless it is named effectiveness.
func (r *reader) sides(analysis *xmltree.Element) (sides []side) {
	roles, scale := map[string]string{}, scalesOf(analysis)
	for e := range analysis.Child("CE_Criteria").List("CE_Criterion") {
		role := e.Attr("Value")
		if roles[e.Attr("Criterion")] = role; role != "Cost" && role != "Effectiveness" && scale(e.Attr("Criterion")) != 0 {
			scan.Fail(e.Line, "the criterion %s is neither a cost nor an effectiveness. Choose one in OpenMarkov's multicriteria options.", model.Quote(e.Attr("Criterion")))
		}
	}
	for _, c := range r.Criteria {
		own := side{model.Cost, scale(c.Name)}
		if own.scale == 0 {
			own.role = ""
		} else if strings.EqualFold(cmp.Or(roles[c.Name], c.Name), "Effectiveness") {
			own.role = model.Effect
		}
		sides = append(sides, own)
	}
	return sides
}

func isTrade(sides []side) bool {
	has := func(role model.Role) bool {
		return slices.ContainsFunc(sides, func(s side) bool { return s.role == role })
	}
	return has(model.Cost) && has(model.Effect)
}

// giveRoles keeps the total of a unicriterion analysis, and lets the frontier be that of the cost-effectiveness analysis.
func (r *reader) giveRoles(sides []side) {
	if !isTrade(sides) {
		return
	}
	for k, s := range sides {
		if c := &r.Criteria[k]; s.role != "" {
			c.Role, c.Weight = s.role, c.Weight/s.scale
			r.merge(c.Name, c.Name, s.scale)
		}
	}
	r.joinAlike()
}

// joinAlike adds up the criteria of one role and one weight, under the name of the first. Each utility keeps its discount.
func (r *reader) joinAlike() {
	var kept []model.Criterion
	for _, c := range r.Criteria {
		at := slices.IndexFunc(kept, func(first model.Criterion) bool {
			return c.Role != "" && first.Role == c.Role && isNear(first.Weight, c.Weight)
		})
		if at < 0 {
			kept = append(kept, c)
			continue
		}
		for _, n := range r.Nodes {
			if n.Type == model.Utility && n.Criterion == c.Name && !discountAlike(c, kept[at]) {
				n.Discount = cmp.Or(c.Discount, new(1.0))
			}
		}
		r.merge(c.Name, kept[at].Name, 1)
	}
	r.Criteria = kept
}

func isNear(a, b float64) bool { return math.Abs(a-b) <= 1e-12*math.Abs(a) }

// priceEffect leaves one criterion for the costs and one for the effects. Those with no role stay, with no weight.
// The price is the unicriterion analysis's. Where its scales imply none, or several, the price has no value.
func (r *reader) priceEffect(sides []side) {
	implied, agree := map[model.Role]float64{}, true
	for k, s := range sides {
		c := &r.Criteria[k]
		if s.role != "" {
			first, isLater := implied[s.role]
			implied[s.role], agree = c.Weight/s.scale, agree && (!isLater || isNear(first, c.Weight/s.scale))
			r.merge(c.Name, c.Name, s.scale)
		}
		c.Role, c.Weight = s.role, map[model.Role]float64{model.Cost: -1, model.Effect: 1}[s.role]
		if s.role == model.Effect && isTrade(sides) {
			c.Weight, c.Expression = 0, "price"
		}
	}
	if r.joinAlike(); !isTrade(sides) {
		return
	}
	price := model.Parameter{Name: "price", Value: -implied[model.Effect] / implied[model.Cost]}
	if !agree || implied[model.Cost] >= 0 || implied[model.Effect] <= 0 {
		price = model.Parameter{Name: "price", Missing: true, Notes: model.Notes{Description: "What one unit of effect is worth. The file gives none, so set it."}}
	}
	r.Parameters = append(r.Parameters, price)
}
