// Package rollback writes a strategy for any diagram as a decision tree, with the value of each branch.
//
// It goes forward with the exact distribution of the hidden variables that still matter, and splits that at each fork.
// Beyond the depth that is asked for, the same steps run without splitting, so a cut branch has its exact value.
package rollback

import (
	"errors"
	"math"
	"slices"

	"limid/core/internal/budget"
	"limid/core/internal/diagram"
	"limid/core/internal/factor"
	"limid/core/internal/plan"
	"limid/core/model"
	"limid/core/query"
)

// A Job is a problem's diagram, with a table for each decision.
type Job struct {
	*plan.Problem
	Diagram  *diagram.Diagram
	Strategy diagram.Strategy
	// Depth is the most forks on a path. With 0, a tree that is too large to be whole is cut to a small one.
	Depth int

	// times has, by node, the latest of the model's steps that it depends on. The diagram's own order has the roots of all steps first.
	times []int
	// order has the variables of the tree, of which the first seen come up to the last decision.
	order     factor.Scope
	seen      int
	utilities []*factor.Table
}

// The reasons for which there is no tree.
var (
	ErrTooMany = errors.New("too many branches")
	ErrTooWide = errors.New("too many joint states")
	ErrStopped = errors.New("stopped")
)

// errTooFewForks says that a walk has come to the stop of its program.
var errTooFewForks = errors.New("too few forks")

// planningWork is that of one step of a program.
const planningWork = 2000

type walk struct {
	*Job
	budget *budget.Budget
	*program
	// whole is the program with every fork. mostRuns, unless it is 0, limits a distribution to less than the memory does.
	whole    *program
	mostRuns int
	// room is how many more branches there may be. isDry leaves the cut ones without values, and isCut says that there is one.
	room         int
	isDry, isCut bool
}

// Run gives the tree, and whether it is whole.
func Run(j Job, b *budget.Budget) (root *model.Branch, isWhole bool, err error) {
	const smallTree = 1000
	j.times = j.timesBy(func(n *diagram.Node, latest int) int {
		if int(n.ID) >= len(j.Nodes) {
			return latest
		}
		return max(latest, int(j.Origin(int(n.ID)).Step))
	})
	j.utilities = j.weighted()
	j.order, j.seen = j.forks(j.utilities)
	w := &walk{Job: &j, budget: b, whole: j.upTo(len(j.order))}
	depth := j.Depth
	if depth == 0 {
		w.budget = b.Share(0.25)
		root, err = w.tree(model.MaxTreeDepth, query.MaxRollback, true)
		if err == nil && !w.isCut {
			return root, true, nil
		}
		w.budget = b.Share(0.25)
		for depth = 1; depth < model.MaxTreeDepth; depth++ {
			if _, err = w.tree(depth+1, smallTree, true); err != nil {
				break
			}
		}
		w.budget = b
	}
	root, err = w.tree(depth, query.MaxRollback, false)
	return root, !w.isCut, err
}

// tree first follows the whole program. That holds each variable until its fork, which is too much where many are drawn before
// the depth cuts. It then looks for a program with just the forks that the depth reaches.
func (w *walk) tree(depth, room int, isDry bool) (*model.Branch, error) {
	const fewRuns = 1 << 10
	w.program, w.mostRuns = w.whole, fewRuns
	root, err := w.follow(depth, room, isDry)
	if w.mostRuns = 0; !errors.Is(err, ErrTooWide) {
		return root, err
	}
	// Beyond the last decision, each fork too many is one more variable to hold.
	for forks := depth + 1; forks < len(w.order); forks = max(min(2*forks, w.seen), forks+depth+1) {
		w.program = w.upTo(forks)
		w.budget.Spend(int64(planningWork * len(w.steps)))
		if root, err = w.follow(depth, room, true); err == nil && !isDry {
			return w.follow(depth, room, false)
		} else if !errors.Is(err, errTooFewForks) {
			return root, err
		}
	}
	w.program = w.whole
	return w.follow(depth, room, isDry)
}

func (w *walk) follow(depth, room int, isDry bool) (*model.Branch, error) {
	root := &model.Branch{}
	w.room, w.isDry, w.isCut = room, isDry, false
	return root, w.grow(root, &runs{w.width, make([]int32, w.width), []float64{1}, []float64{0}}, 0, 0, depth)
}

// advance takes a step without a fork, and gives what it pays on average.
func (w *walk) advance(s *step, r *runs) (pays float64, err error) {
	const stepWork, runWork, runBytes = 60, 100, 100
	if !w.budget.Spend(int64(stepWork + (len(r.weights)-1)*(runWork+8*r.width))) {
		return 0, ErrStopped
	}
	switch s.kind {
	case draw:
		if !r.draw(s, int(w.budget.Room()/float64(runBytes+16*r.width))) {
			return 0, ErrTooWide
		}
	case decide:
		for k := range r.weights {
			r.at(k)[s.slot] = s.actions[s.choice.of(r.at(k))]
		}
	case pay:
		// Measured from the first run, a payoff that all agree on keeps its digits.
		first := s.table[s.rows.of(r.at(0))]
		for k, weight := range r.weights {
			pays += float64(weight * (s.table[s.rows.of(r.at(k))] - first))
		}
		pays = add(pays, first)
	case accrue:
		for k := range r.weights {
			r.accrued[k] += s.table[s.rows.of(r.at(k))]
		}
	case stop:
		return 0, errTooFewForks
	}
	r.forget(s.frees)
	return pays, nil
}

// forksAt reports whether a step is a fork of the tree. What does not happen is none, nor is a chance with one outcome, unless the model is a tree that has it.
func (w *walk) forksAt(s *step, r *runs) bool {
	if s.kind != show && !s.isShown {
		return false
	}
	otherwise, _ := w.Nodes[s.v.ID].Elsewhere()
	if s.kind == show {
		return !r.isCertain(s.slot) || w.IsTree() && int(r.states[s.slot]) != otherwise
	}
	return s.table == nil || slices.ContainsFunc(w.actions(s, r), func(action int) bool { return action != otherwise })
}

func (w *walk) actions(s *step, r *runs) (allowed []int) {
	for action := range int(s.v.Size) {
		if s.table == nil || s.table[s.rows.of(r.at(0))*int(s.v.Size)+action] != 0 {
			allowed = append(allowed, action)
		}
	}
	return allowed
}

// grow fills in a branch from a step on. Paid is the sum of the payoffs before it.
func (w *walk) grow(b *model.Branch, r *runs, at int, paid float64, depth int) error {
	if w.room--; w.room < 0 {
		return ErrTooMany
	}
	pays := 0.0
	for ; at < len(w.steps) && !w.forksAt(&w.steps[at], r); at++ {
		own, err := w.advance(&w.steps[at], r)
		if pays = add(pays, own); err != nil {
			return err
		} else if w.mostRuns > 0 && len(r.weights) > w.mostRuns {
			return ErrTooWide
		}
	}
	b.Cut = at < len(w.steps) && depth == 0
	if w.isCut = w.isCut || b.Cut; b.Cut && !w.isDry {
		own, err := w.expected(r, at)
		if pays = add(pays, own); err != nil {
			return err
		}
	}
	if b.Value = new(add(paid, pays)); at < len(w.steps) && !b.Cut {
		if err := w.fork(b, r, at, depth); err != nil {
			return err
		}
	}
	if first := b.Branches; len(first) > 0 && w.steps[at].isUnseen && !slices.ContainsFunc(first[1:], func(other model.Branch) bool { return !leadAlike(&first[0], &other) }) {
		// Nothing here depends on the outcome.
		pays = add(pays, paysOf(&first[0]))
		b.Type, b.Variable, b.Branches, b.Value = first[0].Type, first[0].Variable, first[0].Branches, first[0].Value
	}
	if pays != 0 {
		b.Pays = []model.Payoff{{Amount: model.Amount{Number: pays}}}
	}
	return nil
}

// expected is what some runs are still paid from a step on.
func (w *walk) expected(r *runs, at int) (pays float64, err error) {
	if w.rests[at] == nil {
		w.rests[at] = w.rest(w.program, at)
		w.budget.Spend(int64(planningWork * len(w.steps)))
	}
	p := w.rests[at]
	own := &runs{p.width, make([]int32, p.width*len(r.weights)), r.weights, r.accrued}
	for k, weight := range r.weights {
		pays += float64(weight * r.accrued[k])
	}
	for slot, v := range p.given {
		for k, from := 0, w.slots[v]; k < len(r.weights); k++ {
			own.at(k)[slot] = r.at(k)[from]
		}
	}
	for k := 0; k < len(p.steps) && err == nil; k++ {
		var more float64
		more, err = w.advance(&p.steps[k], own)
		pays = add(pays, more)
	}
	return pays, err
}

func (w *walk) fork(b *model.Branch, r *runs, at, depth int) error {
	const branchWork = 1000
	s, paid := &w.steps[at], *b.Value
	n := &w.Nodes[s.v.ID]
	var parts []*runs
	var chances []float64
	if s.kind == show {
		parts, chances = r.split(s.slot, len(n.States))
	} else {
		// The decision's branches weigh 1 if chosen, and otherwise 0.
		parts, chances = make([]*runs, len(n.States)), make([]float64, len(n.States))
		chances[s.actions[s.choice.of(r.at(0))]] = 1
		for _, action := range w.actions(s, r) {
			parts[action] = r.clone()
			for k := range r.weights {
				parts[action].at(k)[s.slot] = int32(action)
			}
		}
	}
	b.Type, b.Variable, *b.Value = n.Type, w.WrittenName(int(s.v.ID)), 0
	for state, part := range parts {
		if part == nil {
			continue
		}
		own := model.Branch{Name: n.States[state], Chosen: s.kind == decide && chances[state] == 1}
		if s.kind == show {
			own.P.Number = chances[state]
		}
		part.forget(s.frees)
		w.budget.Spend(branchWork)
		if err := w.grow(&own, part, at+1, paid, depth-1); err != nil {
			return err
		}
		b.Branches, *b.Value = append(b.Branches, own), add(*b.Value, float64(chances[state]**own.Value))
	}
	return nil
}

// add is 0 where all that is left of two numbers is their rounding.
func add(a, b float64) float64 {
	if math.Abs(a+b) < 1e-14*math.Abs(a) {
		return 0
	}
	return a + b
}

func paysOf(b *model.Branch) float64 {
	if b.Pays == nil {
		return 0
	}
	return b.Pays[0].Number
}

// leadAlike reports whether two branches pay the same and end in the same tree, but for rounding in the probabilities.
func leadAlike(a, b *model.Branch) bool {
	return paysOf(a) == paysOf(b) && a.Variable == b.Variable && !a.Cut && !b.Cut && slices.EqualFunc(a.Branches, b.Branches, func(x, y model.Branch) bool {
		return x.Name == y.Name && math.Abs(x.P.Number-y.P.Number) <= 1e-14*x.P.Number && leadAlike(&x, &y)
	})
}
