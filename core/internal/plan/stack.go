package plan

import (
	"maps"
	"slices"
	"sync"

	"limid/core/internal/diagram"
	"limid/core/internal/factor"
	"limid/core/model"
)

// A Stack gathers one model at many values of its parameters. Together they make a model with a hidden
// root, the draw, on which each table that differs depends. Its best strategy is the best on average.
type Stack struct {
	base *Model
	// order is that in which base was drawn.
	order []int
	// Count is the number of draws.
	Count int
	// chances is by node of Drawn, and utilities by node of the model. A table that has never differed has nil.
	chances, utilities [][]float64
	// Weights has that of each criterion, by draw.
	Weights [][]float64
}

// NewStack is an empty stack for the draws of m.
func (m *Model) NewStack() *Stack {
	return &Stack{
		base: m, order: m.earliestFirst(), Weights: make([][]float64, len(m.Criteria)),
		chances: make([][]float64, len(m.Drawn.Nodes)), utilities: make([][]float64, len(m.Nodes)),
	}
}

// At is m with the numbers of one draw. It shares m's plans.
func (m *Model) At(draw *model.Checked) *Model { return drawn(draw, m.shapes) }

// OpeningAt is At for a draw of an opening, which can be solved as a process. The tables that no draw changes stay compressed.
func (m *Model) OpeningAt(draw *model.Checked) (*Model, error) {
	return inEitherForm(draw, m.shapes, &built{tables: maps.Clone(m.built.tables)})
}

// Add copies the numbers of one more draw.
func (s *Stack) Add(m *model.Checked) {
	add := func(all, base, own []float64) []float64 {
		if all != nil {
			return append(all, own...)
		}
		if &base[0] == &own[0] || slices.Equal(base, own) {
			return nil
		}
		return append(slices.Repeat(base, s.Count), own...)
	}
	at := 0
	addChance := func(own []float64) {
		s.chances[at] = add(s.chances[at], s.base.Drawn.Nodes[at].Table.Values, own)
		at++
	}
	for _, i := range s.order {
		switch n := &m.Nodes[i]; {
		case n.Type == model.Utility:
			s.utilities[i] = add(s.utilities[i], s.base.Tables[i], m.Tables[i])
		case n.Type == model.Decision:
			at++
		case n.Gate == nil:
			addChance(m.Tables[i])
		default:
			for _, link := range m.Chain(i) {
				addChance(link.Table)
			}
		}
	}
	for k := range m.Criteria {
		s.Weights[k] = append(s.Weights[k], m.Criteria[k].Weight)
	}
	s.Count++
}

// Cells counts the numbers that are held for each draw.
func (s *Stack) Cells() (cells int) {
	for _, all := range slices.Concat(s.chances, s.utilities) {
		cells += len(all) / s.Count
	}
	return cells
}

// Draw is the hidden root.
func (s *Stack) Draw() factor.Var { return factor.Var{ID: s.base.ids, Size: int32(s.Count)} }

// Model is that of all the draws so far. It has no criteria: its utilities are weighted.
// The odds of the draws need sum to 1 only where no evidence depends on them.
func (s *Stack) Model(odds []float64) *Model {
	nodes := append([]diagram.Node{diagram.Chance(s.byDraw(nil, odds))}, s.base.Drawn.Nodes...)
	for at, all := range s.chances {
		if all != nil {
			nodes[1+at] = diagram.Chance(s.byDraw(nodes[1+at].Table.Scope, all))
		}
	}
	var utilities []*factor.Table
	for i, n := range s.base.Nodes {
		if n.Type == model.Utility {
			utilities = append(utilities, centred(s.weighted(i))...)
		}
	}
	m := s.base.WithoutCriteria()
	m.Drawn, m.ids, m.shapes = diagram.New(nodes, utilities), m.ids+1, &shapes{}
	m.fullRecall, m.network = sync.OnceValue(m.newRecall), sync.OnceValue(m.newNetwork)
	return m
}

// UtilitiesOf lists those of one criterion, unweighted, for a problem of the stack's model.
func (s *Stack) UtilitiesOf(criterion string, p *Problem) (utilities []*factor.Table) {
	for i, n := range s.base.Nodes {
		if n.Type == model.Utility && n.Criterion == criterion {
			utilities = append(utilities, centred(p.atKnown(s.utility(i)))...)
		}
	}
	return utilities
}

func (s *Stack) byDraw(scope factor.Scope, all []float64) *factor.Table {
	return factor.Given(slices.Concat(factor.Scope{s.Draw()}, scope), all)
}

func (s *Stack) utility(i int) *factor.Table {
	var scope factor.Scope
	for _, parent := range s.base.Parents[i] {
		scope = append(scope, s.base.Var(parent))
	}
	if s.utilities[i] == nil {
		return factor.Given(scope, s.base.Tables[i])
	}
	return s.byDraw(scope, s.utilities[i])
}

func (s *Stack) weighted(i int) *factor.Table {
	u, k := s.utility(i), s.base.Criterion(s.base.Nodes[i].Criterion)
	if k < 0 {
		return u
	}
	if s.utilities[i] == nil && slices.Min(s.Weights[k]) < slices.Max(s.Weights[k]) {
		u = s.byDraw(u.Scope, slices.Repeat(u.Values, s.Count))
	}
	values := slices.Clone(u.Values)
	for at := range values {
		values[at] *= s.Weights[k][at/len(s.base.Tables[i])]
	}
	return factor.Given(u.Scope, values)
}

// WithoutCriteria has the same diagram, and spares its results their breakdown. It takes no other values or weights.
func (m *Model) WithoutCriteria() *Model {
	plain, checked, unrolled := *m, *m.Checked, *m.Model
	plain.Checked, checked.Model, unrolled.Criteria, plain.unconditioned = &checked, &unrolled, nil, nil
	plain.hasOther, plain.other, plain.built = false, nil, nil
	return &plain
}
