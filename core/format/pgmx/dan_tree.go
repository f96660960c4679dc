package pgmx

import (
	"slices"
	"strconv"

	"limid/core/format/internal/scan"
	"limid/core/internal/kernel"
	"limid/core/model"
)

// The limits on the tree of a network: the decisions whose order is open at one time, its branches, and the work of listing the hidden states.
const mostInFreeOrder, mostBranches, mostUnfoldingWork = 5, 500_000, 50_000_000

// The states of a variable beside its own.
const (
	unsettled = -1 - iota
	absent
)

// A run has a state for each variable, and its probability given the path.
type run struct {
	states []int32
	weight float64
}

// A stage is what a variable is on the path so far.
type stage byte

const (
	waiting stage = iota
	// hidden is a chance variable that has its state, and declined a decision that will take no action that informs.
	hidden
	declined
	// known is a variable that has been seen or decided, or a utility that has been paid.
	known
)

// A situation is the end of a path.
type situation struct {
	runs   []run
	stages []stage
	// orders counts the choices of what comes next.
	orders int
}

type unfolding struct {
	all            []*variable
	line           int
	branches, work int
}

func (u *unfolding) tree() *model.Branch {
	root := &model.Branch{}
	u.grow(root, situation{runs: []run{{slices.Repeat([]int32{unsettled}, len(u.all)), 1}}, stages: make([]stage, len(u.all))})
	return root
}

func (u *unfolding) copied(r run) run {
	if u.work += len(r.states); u.work > mostUnfoldingWork {
		scan.TooLarge(u.line, "the decision analysis network has too many hidden states to be written as a tree. Make it an influence diagram.")
	}
	return run{slices.Clone(r.states), r.weight}
}

// row is that of a variable's table in a run, or absent where a parent is.
func (v *variable) row(r run) (row int) {
	for _, parent := range v.parents {
		if r.states[parent.at] == absent {
			return absent
		}
		row = row*len(parent.States) + int(r.states[parent.at])
	}
	return row
}

// permitted lists the states that no restriction rules out in a run.
func (v *variable) permitted(r run) []int {
	return slices.DeleteFunc(kernel.Counting[int](len(v.States)), func(state int) bool {
		return slices.ContainsFunc(v.links, func(l link) bool { return r.states[l.parent.at] >= 0 && !l.permits(int(r.states[l.parent.at]), state) })
	})
}

// draw gives a chance variable its state in each run. With none left it is absent.
func (u *unfolding) draw(v *variable, runs []run) (drawn []run) {
	for _, r := range runs {
		row, total := v.row(r), 0.0
		var possible []int
		if row != absent {
			possible = slices.DeleteFunc(v.permitted(r), func(state int) bool { return v.Table[row*len(v.States)+state] == 0 })
		}
		for _, state := range possible {
			total += v.Table[row*len(v.States)+state]
		}
		for _, state := range possible {
			own := u.copied(r)
			own.states[v.at], own.weight = int32(state), r.weight*v.Table[row*len(v.States)+state]/total
			drawn = append(drawn, own)
		}
		if len(possible) == 0 {
			drawn = append(drawn, u.copied(r))
			drawn[len(drawn)-1].states[v.at] = absent
		}
	}
	return drawn
}

// actions lists those that a decision has. It has none where it is absent, as it is if all its parents are.
func (s *situation) actions(d *variable) (actions []int) {
	for k, r := range s.runs {
		own := d.permitted(r)
		if d.parents != nil && !slices.ContainsFunc(d.parents, func(p *variable) bool { return r.states[p.at] != absent }) {
			own = nil
		}
		if k > 0 && !slices.Equal(own, actions) {
			d.Refuse("decisions that a hidden variable restricts", "Reveal that variable before it.")
		}
		actions = own
	}
	return actions
}

// taking is the situation after a decision.
func (u *unfolding) taking(s situation, d *variable, action int) situation {
	s.runs, s.stages = slices.Clone(s.runs), slices.Clone(s.stages)
	for k, r := range s.runs {
		s.runs[k] = u.copied(r)
		s.runs[k].states[d.at] = int32(action)
	}
	s.stages[d.at] = known
	return s
}

func (s *situation) isReady(v *variable) bool {
	return !slices.ContainsFunc(v.after, func(d *variable) bool { return s.stages[d.at] != known })
}

func (s *situation) isCertain(v *variable) bool {
	return !slices.ContainsFunc(s.runs, func(r run) bool { return r.states[v.at] != s.runs[0].states[v.at] })
}

func (s *situation) isRevealed(v *variable) bool {
	return v.isAlwaysObserved || slices.ContainsFunc(v.links, func(l link) bool {
		state := s.runs[0].states[l.parent.at]
		return l.reveals != nil && s.stages[l.parent.at] == known && state >= 0 && l.reveals[state]
	})
}

func (v *variable) utility(r run) float64 {
	if row := v.row(r); row != absent {
		return v.Table[row]
	}
	return 0
}

// settle draws what waits for no decision, and pays the utilities that are certain. It gives the first variable that is to be seen, if any.
func (u *unfolding) settle(b *model.Branch, s *situation) (seen *variable) {
	for _, v := range u.all {
		if s.stages[v.at] == known || !s.isReady(v) {
			continue
		}
		switch v.Type {
		case model.Chance:
			if s.stages[v.at] == waiting {
				s.runs, s.stages[v.at] = u.draw(v, s.runs), hidden
			}
			if s.runs[0].states[v.at] == absent && s.isCertain(v) {
				s.stages[v.at] = known
			} else if seen == nil && s.isRevealed(v) {
				seen = v
			}
		case model.Decision:
			if seen == nil && s.isAbsent(v) {
				*s = u.taking(*s, v, absent)
			}
		default:
			if x := v.utility(s.runs[0]); !slices.ContainsFunc(s.runs, func(r run) bool { return v.utility(r) != x }) {
				s.stages[v.at] = known
				pay(b, v.Criterion, x)
			}
		}
	}
	return seen
}

// isAbsent reports whether a decision is absent in every run. Elsewhere, what restricts it may be revealed yet.
func (s *situation) isAbsent(d *variable) bool {
	return !slices.ContainsFunc(s.runs, func(r run) bool { return len((&situation{runs: []run{r}}).actions(d)) > 0 })
}

func pay(b *model.Branch, criterion string, x float64) {
	if k := slices.IndexFunc(b.Pays, func(p model.Payoff) bool { return p.Criterion == criterion }); k >= 0 {
		b.Pays[k].Number += x
	} else if x != 0 {
		b.Pays = append(b.Pays, model.Payoff{Criterion: criterion, Amount: model.Amount{Number: x}})
	}
}

// grow goes on from a situation, whose stages it may change. A decision that informs nothing loses nothing by waiting, and so comes last.
func (u *unfolding) grow(b *model.Branch, s situation) {
	if u.branches++; u.branches > mostBranches {
		scan.TooLarge(u.line, "the tree of the decision analysis network has more than %d branches, which is the limit. Link some decisions, to fix their order.", mostBranches)
	}
	if seen := u.settle(b, &s); seen != nil {
		u.chance(b, s, seen)
		return
	}
	var ready, informing []*variable
	for _, d := range u.all {
		if d.Type == model.Decision && s.stages[d.at] != known && s.isReady(d) {
			if ready = append(ready, d); s.stages[d.at] != declined && slices.Contains(d.informs, true) {
				informing = append(informing, d)
			}
		}
	}
	switch {
	case len(informing) > 1:
		u.order(b, s, informing)
	case len(informing) == 1:
		u.decision(b, s, informing[0], s.actions(informing[0]))
	case ready != nil:
		u.decision(b, s, ready[0], s.actionsThat(ready[0], false))
	default:
		for _, v := range u.all {
			if k := slices.IndexFunc(v.parents, func(p *variable) bool { return !s.isCertain(p) }); v.Type == model.Utility && s.stages[v.at] != known {
				u.chance(b, s, v.parents[k])
				return
			}
		}
	}
}

func (s *situation) actionsThat(d *variable, inform bool) []int {
	return slices.DeleteFunc(s.actions(d), func(action int) bool { return d.informs[action] != inform })
}

func (u *unfolding) decision(b *model.Branch, s situation, d *variable, actions []int) {
	b.Type, b.Variable, b.Branches = model.Decision, d.Name, make([]model.Branch, len(actions))
	for k, action := range actions {
		b.Branches[k].Name = d.States[action]
		u.grow(&b.Branches[k], u.taking(s, d, action))
	}
}

// order is the choice of which decision comes next. An action that informs nothing can wait too, so those come after the choice of none.
func (u *unfolding) order(b *model.Branch, s situation, ready []*variable) {
	if len(ready) > mostInFreeOrder {
		scan.TooLarge(ready[0].Line, "%d decisions that reveal something are in free order, such as %s and %s, and the limit is %d. Link some of them, to fix their order.",
			len(ready), model.Label(ready[0].Name), model.Label(ready[1].Name), mostInFreeOrder)
	}
	s.orders++
	b.Type, b.Variable = model.Decision, u.fresh("Next "+strconv.Itoa(s.orders))
	rest, canDecline := s, true
	rest.stages = slices.Clone(s.stages)
	for _, d := range ready {
		if actions := s.actionsThat(d, true); len(actions) > 0 {
			b.Branches = append(b.Branches, model.Branch{Name: d.Name})
			u.decision(&b.Branches[len(b.Branches)-1], s, d, actions)
		}
		rest.stages[d.at], canDecline = declined, canDecline && len(s.actionsThat(d, false)) > 0
	}
	if u.branches += len(b.Branches); canDecline {
		b.Branches = append(b.Branches, model.Branch{Name: u.fresh("none")})
		u.grow(&b.Branches[len(b.Branches)-1], rest)
	}
}

func (u *unfolding) fresh(name string) string {
	for slices.ContainsFunc(u.all, func(v *variable) bool { return v.Name == name }) {
		name += "'"
	}
	return name
}

func (u *unfolding) chance(b *model.Branch, s situation, v *variable) {
	b.Type, b.Variable = model.Chance, v.Name
	for state, name := range append(slices.Clip(v.States), model.AbsentAmong(v.States)) {
		if state == len(v.States) {
			state = absent
		}
		own, chance := situation{stages: slices.Clone(s.stages), orders: s.orders}, 0.0
		for _, r := range s.runs {
			if int(r.states[v.at]) == state && r.weight > 0 {
				own.runs, chance = append(own.runs, r), chance+r.weight
			}
		}
		for k := range own.runs {
			own.runs[k].weight /= chance
		}
		if own.stages[v.at] = known; own.runs != nil {
			b.Branches = append(b.Branches, model.Branch{Name: name, P: model.Amount{Number: chance}})
			u.grow(&b.Branches[len(b.Branches)-1], own)
		}
	}
}
