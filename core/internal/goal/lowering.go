package goal

import (
	"cmp"
	"slices"
	"strconv"

	"limid/core/internal/plan"
	"limid/core/model"
	"limid/internal/lean"
)

// A lowering is an unrolled model with criteria, to which hidden nodes are added. No decision sees those.
type lowering struct {
	model.Model
	from *plan.Model
}

// newLowering also returns the weights that give the model's total utility.
func newLowering(m *plan.Model) (l *lowering, weights []float64) {
	l = (&lowering{*m.Checked.Model, m}).clone()
	if l.Criteria == nil {
		total := l.addCriterion()
		for i := range l.Nodes {
			if l.Nodes[i].Type == model.Utility {
				l.Nodes[i].Criterion = l.Criteria[total].Name
			}
		}
		l.Criteria[total].Weight = 1
	}
	for _, c := range l.Criteria {
		weights = append(weights, c.Weight)
	}
	return l, weights
}

func (l *lowering) clone() *lowering {
	own := *l
	own.Nodes, own.Criteria = slices.Clone(l.Nodes), slices.Clone(l.Criteria)
	return &own
}

func (l *lowering) freshName() string {
	name := "#" + strconv.Itoa(len(l.Nodes)+len(l.Criteria))
	for {
		if _, taken := l.from.Index[name]; !taken && l.Criterion(name) < 0 {
			return name
		}
		name += "#"
	}
}

func (l *lowering) addCriterion() int {
	l.Criteria = append(l.Criteria, model.Criterion{Name: l.freshName()})
	return len(l.Criteria) - 1
}

// addLink adds a node to a chain whose last, if it has any, is the slowest parent. It returns the new last.
func (l *lowering) addLink(last, parents []string, states int, table []float64) []string {
	n := model.Node{Name: l.freshName(), Type: model.Chance, Parents: slices.Concat(last, parents), Table: table}
	for state := range states {
		n.States = append(n.States, strconv.Itoa(state))
	}
	l.Nodes = append(l.Nodes, n)
	return []string{n.Name}
}

// addUtility returns its criterion.
func (l *lowering) addUtility(criterion int, parents []string, table []float64) int {
	l.Nodes = append(l.Nodes, model.Node{Name: l.freshName(), Type: model.Utility, Parents: parents, Table: table, Criterion: l.Criteria[criterion].Name})
	return criterion
}

// inTime orders some of the model's nodes by when they are settled, so that a chain through them stays narrow.
func (l *lowering) inTime(nodes []int) []int {
	m := l.from
	settled := func(i int) (at int) {
		if m.Nodes[i].Type != model.Utility {
			return m.Drawn.At(m.Var(i))
		}
		for _, parent := range m.Parents[i] {
			at = max(at, m.Drawn.At(m.Var(parent)))
		}
		return at
	}
	return lean.Sorted(nodes, func(a, b int) int { return cmp.Compare(settled(a), settled(b)) })
}

// utilities lists the model's own, in time.
func (l *lowering) utilities() (nodes []int) {
	for i, n := range l.from.Nodes {
		if n.Type == model.Utility {
			nodes = append(nodes, i)
		}
	}
	return l.inTime(nodes)
}

// only is the weights under which one criterion is all that counts.
func only(criterion int) []float64 { return append(make([]float64, criterion), 1) }

// compile takes weights for the first few criteria. The others have none.
func (c *call) compile(l *lowering, weights []float64) (*plan.Model, error) {
	source := l.clone().Model
	for k := range source.Criteria {
		if source.Criteria[k].Weight = 0; k < len(weights) {
			source.Criteria[k].Weight = weights[k]
		}
	}
	c.Solving.Spend(plan.CompileWork(&source))
	return c.Variant(&source)
}
