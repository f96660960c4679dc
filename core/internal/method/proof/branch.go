// Package proof closes the gap between a strategy and its bound where the diagram is not soluble.
package proof

import (
	"cmp"
	"math"
	"slices"

	"limid/core/internal/budget"
	"limid/core/internal/diagram"
	"limid/core/internal/factor"
	"limid/core/internal/jtree"
	"limid/core/internal/method"
	"limid/core/internal/method/bound"
	"limid/core/internal/record"
	"limid/internal/lean"
)

// BranchAndBound works on policy rows, after Khaled, Hansen and Yuan
// (2013). It fixes the decisions first to last. With the earlier ones fixed and
// the later ones relaxed, the bound is a sum over the rows of the one between,
// so one pass of messages prices all its policies.
//
// It starts with a cheap relaxation, and moves to larger ones as work adds up.
// It ends with a proof, with the budget, or where its trees do not fit.
type BranchAndBound struct{}

func (BranchAndBound) Applies(p *method.Part) bool { return p.Tree != nil }

func (BranchAndBound) Run(p *method.Part, b *budget.Budget) {
	d, r := p.Diagram, p.Record
	// Each decision has a tree of its own, and a proof over more than this is out of reach anyway.
	const mostNodes = 200_000
	if len(d.Decisions())*len(d.Nodes) > mostNodes {
		return
	}
	var fitted bound.Shape
	shape := bound.Shape{Delay: bound.WholeHistory, Cells: 1 << 10}
	for work := int64(50_000_000); !r.Proven() && b.Stopped() == ""; work = min(4*work, budget.Unlimited) {
		share := b.Capped(work)
		tightest := branchWith(d, shape, r, share)
		switch {
		case share.Stopped() == "" && !r.Proven():
			r.Cramped = true
			if fitted.Cells == 0 || work == budget.Unlimited {
				return
			}
			shape, work = fitted, budget.Unlimited
		case tightest:
			fitted, work = shape, budget.Unlimited
		default:
			fitted, shape.Cells = shape, 8*shape.Cells
		}
	}
}

// branchWith reports whether a larger shape would be no tighter.
func branchWith(d *diagram.Diagram, shape bound.Shape, r *record.Record, b *budget.Budget) (tightest bool) {
	s := &searcher{diagram: d, record: r, budget: b}
	var stages []factor.Scope
	for _, v := range d.Decisions() {
		stages, s.levels = append(stages, factor.Scope{v}), append(s.levels, &level{Node: *d.Node(v)})
	}
	relaxation := bound.Relax(d, stages, shape, func(stage int, terms []*factor.Expr) { s.levels[stage].terms = terms }, b)
	if relaxation == nil {
		return false
	}
	defer relaxation.Close()
	defer s.close()
	upper, ok := relaxation.Value()
	if ok {
		r.Cap(upper)
		s.relaxation = relaxation
		s.deepen(upper)
	}
	return relaxation.Tightest()
}

// A level is one decision, with the tree that prices its rows.
type level struct {
	diagram.Node
	terms []*factor.Expr
	tree  *jtree.Tree
	// levels and versions say, for each decision of the tree, which it is and which policy the tree has.
	levels, versions []int

	choices []int32
	version int
	rows    []row
}

// A row that can be reached has its actions from best to worst, with what each loses against the best.
type row struct {
	index   int
	actions []int32
	losses  []float64
	taken   int
}

type searcher struct {
	diagram    *diagram.Diagram
	record     *record.Record
	budget     *budget.Budget
	levels     []*level
	relaxation *bound.Relaxation
	// A pass leaves out all that cannot exceed its threshold, and notes the best bound that it left out.
	threshold, leftOut float64
}

func (s *searcher) close() {
	for _, l := range s.levels {
		if l.tree != nil {
			l.tree.Close()
		}
	}
}

// deepen lowers the threshold pass by pass, at a pace that makes each cost a
// few times the last. So the bound falls all along, at little extra cost.
func (s *searcher) deepen(upper float64) {
	upper = min(upper, s.record.Bound)
	step, lastWork := (upper-s.record.Value)/16, int64(0)
	for !s.record.Proven() {
		start := s.budget.Spent()
		s.threshold, s.leftOut = upper-step, math.Inf(-1)
		if !s.visit(0) {
			return
		}
		upper = max(s.leftOut, s.record.Value)
		s.record.Cap(upper)
		work := s.budget.Spent() - start
		if work < 3*lastWork || work < 1e6 {
			step *= 2
		} else if work > 8*lastWork {
			step /= 2
		}
		lastWork = work
		if s.threshold <= s.record.Value {
			// Only rounding is left.
			s.record.Cap(s.record.Value)
			return
		}
	}
}

// worthVisiting notes a bound that it turns down.
func (s *searcher) worthVisiting(bound float64) bool {
	if bound > s.threshold && s.record.Promises(bound) {
		return true
	}
	s.leftOut = max(s.leftOut, bound)
	return false
}

// visit tries the policies of one level that could beat the threshold. It gives false if it was stopped.
func (s *searcher) visit(depth int) bool {
	l := s.levels[depth]
	best, ok := s.price(l)
	if !ok {
		return false
	}
	if depth == len(s.levels)-1 {
		s.record.Offer(best, s.strategy)
		return true
	}
	best += s.relaxation.Rounding
	if !s.worthVisiting(best) {
		return true
	}
	for more := true; more; more = s.advance(l, best) {
		l.version++
		if !s.visit(depth + 1) {
			return false
		}
	}
	return true
}

// advance counts through the rows like an odometer, past every policy that loses too much.
func (s *searcher) advance(l *level, bound float64) bool {
	for i := range l.rows {
		bound -= l.rows[i].losses[l.rows[i].taken]
	}
	for i := range l.rows {
		r := &l.rows[i]
		bound += r.losses[r.taken]
		r.taken++
		if r.taken == len(r.actions) || !s.worthVisiting(bound-r.losses[r.taken]) {
			r.taken = 0
		}
		l.choices[r.index] = r.actions[r.taken]
		if r.taken > 0 {
			return true
		}
	}
	return false
}

// price sets a level to its best policy under the earlier ones, ranks the other actions, and returns its bound.
func (s *searcher) price(l *level) (best float64, ok bool) {
	if l.tree == nil && !s.open(l) {
		return 0, false
	}
	own := len(l.levels) - 1
	for i, earlier := range l.levels[:own] {
		if e := s.levels[earlier]; l.versions[i] != e.version {
			l.versions[i] = e.version
			l.tree.Choose(i, e.choices, 0)
		}
	}
	actionValues := l.tree.ActionValues(own)
	if actionValues == nil {
		return 0, false
	}
	var reach []float64
	l.rows = l.rows[:0]
	for index, actions := 0, int(l.Size); index < len(l.choices); index++ {
		values := actionValues[index*actions:][:actions]
		top := slices.Max(values)
		best, l.choices[index] = best+top, int32(slices.Index(values, top))
		if top == 0 && reach == nil {
			if reach = l.tree.Reach(own); reach == nil {
				return 0, false
			}
		}
		if top != 0 || reach[index] > 0 {
			l.rank(index, values, top)
		}
	}
	// The rows that lose least turn fastest, so that good policies come early.
	lean.Sort(l.rows, func(a, b row) int { return cmp.Or(cmp.Compare(a.losses[1], b.losses[1]), a.index-b.index) })
	return best, s.budget.Spend(int64(500 + 60*len(actionValues) + 10*own))
}

func (l *level) rank(index int, values []float64, top float64) {
	l.rows = l.rows[:len(l.rows)+1]
	r := &l.rows[len(l.rows)-1]
	r.index, r.taken, r.actions, r.losses = index, 0, r.actions[:0], r.losses[:0]
	for action, value := range values {
		at := len(r.losses)
		for at > 0 && r.losses[at-1] > top-value {
			at--
		}
		r.actions, r.losses = lean.Insert(r.actions, at, int32(action)), lean.Insert(r.losses, at, top-value)
	}
}

func (s *searcher) open(l *level) bool {
	// Every level has rows and a tree, so each may take only a small share of the memory.
	const rowBytes, roomPerRowByte, roomPerCell = 128, 8, 256
	if rowBytes*l.Family().Cells() > s.budget.Room()/roomPerRowByte {
		return false
	}
	// A utility of zero keeps the decision in its tree even if the relaxation has lost sight of it.
	terms := []*factor.Table{factor.Filled(factor.Scope{l.Var}, 0)}
	for _, t := range l.terms {
		terms = append(terms, s.relaxation.Compute(t))
	}
	tree, fits := jtree.Plan(s.diagram.Valuing(terms), s.budget.Room()/roomPerCell, s.budget)
	if !fits {
		return false
	}
	l.tree, l.choices, l.rows = tree, make([]int32, l.Parents.Len()), make([]row, l.Parents.Len())
	for _, d := range tree.Decisions {
		l.levels = append(l.levels, slices.IndexFunc(s.levels, func(other *level) bool { return other.Var == d.Var }))
	}
	l.versions = make([]int, len(l.levels))
	tree.Open()
	return true
}

func (s *searcher) strategy() diagram.Strategy {
	strategy := diagram.Strategy{}
	for _, l := range s.levels {
		strategy[l.Var] = diagram.Choosing(l.Parents, l.choices)
	}
	return strategy
}
