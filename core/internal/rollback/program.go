package rollback

import (
	"cmp"
	"maps"
	"slices"

	"limid/core/internal/diagram"
	"limid/core/internal/factor"
	"limid/core/model"
	"limid/internal/lean"
)

// A program has the steps of every run.
type program struct {
	steps   []step
	isDrawn map[factor.Var]bool
	// slots has where a run holds each variable, in width places. Those that are given at the start have the first.
	slots map[factor.Var]int
	given factor.Scope
	width int
	// rests has what follows each step at which a branch has been cut.
	rests map[int]*program
}

// A step draws a variable, forks on one that has been drawn, or pays a utility.
type step struct {
	kind kind
	v    factor.Var
	// slot is where a run holds v.
	slot int
	// table has the probabilities or the payoffs, or the allowed actions. Rows indexes it.
	table  []float64
	sparse *model.Sparse
	rows   index
	// actions is the policy of a decision, which choice indexes.
	actions []int32
	choice  index
	// isShown is set for a decision of the model's own. isUnseen is set for a fork that no decision follows.
	isShown, isUnseen bool
	// frees has the slots that no later step reads.
	frees []int
}

type kind byte

const (
	draw kind = iota
	decide
	show
	pay
	// accrue notes a utility in each run, to be paid where the branch is cut. Its variables can then be let go.
	accrue
	// stop ends the forks of a program that has only the first few.
	stop
)

// An index finds a row of a table from the slots of a run.
type index struct {
	scope factor.Scope
	slots []int
}

func (x index) of(run []int32) (row int) {
	for k, slot := range x.slots {
		row = row*int(x.scope[k].Size) + int(run[slot])
	}
	return row
}

// forks lists the variables of the tree in order: what each decision sees and then the decision, and last what the utilities still depend on.
// It also counts those up to the last decision. A model that is a tree keeps all its own.
func (j *Job) forks(utilities []*factor.Table) (order factor.Scope, seen int) {
	d, isListed := j.Diagram, map[factor.Var]bool{}
	if j.IsTree() {
		for _, n := range d.Nodes {
			if j.isOwn(n.Var) {
				order = append(order, n.Var)
			}
		}
		lean.Sort(order, func(a, b factor.Var) int { return int(a.ID - b.ID) })
		return order, len(order)
	}
	list := func(open factor.Scope) {
		var own factor.Scope
		for k := 0; k < len(open); k++ {
			if v := open[k]; !isListed[v] && j.isOwn(v) {
				own = append(own, v)
			} else if !isListed[v] && !d.Node(v).IsDecision() {
				open = append(open, d.Node(v).Parents...)
			}
			isListed[open[k]] = true
		}
		order = append(order, d.Sort(own)...)
	}
	for _, n := range d.Nodes {
		if !n.IsDecision() {
			continue
		}
		if list(slices.Clone(n.Parents)); j.isOwn(n.Var) {
			list(slices.Concat(j.OpenParents(n.Var), factor.Scope{n.Var}))
		}
	}
	var open factor.Scope
	for _, u := range utilities {
		open = append(open, u.Scope...)
	}
	seen = len(order)
	list(open)
	return order, seen
}

// isOwn reports whether a variable is one that the user wrote.
func (j *Job) isOwn(v factor.Var) bool {
	return int(v.ID) < len(j.Nodes) && !j.Nodes[v.ID].IsAuxiliary()
}

// weighted lists the utilities, each times the weight of its criterion.
func (j *Job) weighted() (utilities []*factor.Table) {
	if j.Criteria == nil {
		return j.UtilitiesOf("")
	}
	for _, c := range j.Criteria {
		for _, u := range j.UtilitiesOf(c.Name) {
			if c.Weight != 0 {
				utilities = append(utilities, factor.Map(u, func(x float64) float64 { return c.Weight * x }))
			}
		}
	}
	return utilities
}

// upTo has the first few forks. It draws a variable just before it is needed, and pays a utility at the first fork that settles it.
// A utility that none of those settles accrues as time passes.
func (j *Job) upTo(forks int) *program {
	d, utilities, order := j.Diagram, j.utilities, j.order
	// settled counts the forks after which a variable is known.
	settled := map[factor.Var]int{}
	latest := func(scope factor.Scope) (at int) {
		for _, v := range scope {
			at = max(at, settled[v])
		}
		return at
	}
	for k, v := range order {
		settled[v] = k + 1
	}
	for _, n := range d.Nodes {
		if !j.isOwn(n.Var) {
			settled[n.Var] = latest(n.Parents)
		}
	}
	// decided counts, by node, the forks up to the last decision that it depends on.
	decided := j.timesBy(func(n *diagram.Node, latest int) int {
		if n.IsDecision() {
			return max(latest, settled[n.Var])
		}
		return latest
	})
	due := make([][]step, len(order)+1)
	for _, u := range utilities {
		due[latest(u.Scope)] = append(due[latest(u.Scope)], step{kind: pay, table: u.Values, rows: index{scope: u.Scope}})
	}
	p, later := &program{isDrawn: map[factor.Var]bool{}}, slices.Concat(due[forks+1:]...)
	for k, owed := range due[:forks+1] {
		if k > 0 {
			var past []step
			next := order[k-1 : k]
			later = slices.DeleteFunc(later, func(s step) bool {
				isPast := j.timeOf(s) < j.times[d.At(next[0])] && d.Latest(s.rows.scope, decided) < k
				if isPast {
					past = append(past, s)
				}
				return isPast
			})
			j.addInTime(p, accrue, past, next)
			if j.need(p, next); !d.Node(next[0]).IsDecision() {
				p.steps = append(p.steps, step{kind: show, v: next[0], isUnseen: k > j.seen})
			}
		}
		for _, s := range owed {
			j.need(p, s.rows.scope)
			p.steps = append(p.steps, s)
		}
	}
	if forks < len(order) {
		// No walk takes the steps after this one. They say what is still owed, and so what a run must hold.
		p.steps = append(p.steps, step{kind: stop})
		j.addInTime(p, pay, later, nil)
	}
	p.allocate()
	return p
}

// rest is what a program does from a step on, with no forks.
func (j *Job) rest(of *program, at int) *program {
	p := &program{isDrawn: map[factor.Var]bool{}}
	for _, s := range of.steps[:at] {
		p.isDrawn[s.v] = true
	}
	j.addInTime(p, pay, slices.DeleteFunc(slices.Clone(of.steps[at:]), func(s step) bool { return s.kind != pay && s.kind != accrue }), nil)
	p.allocate()
	return p
}

// timesBy is Diagram.Times, where a decision also waits for what its allowed actions depend on. Its policy need not read that.
func (j *Job) timesBy(timeOf func(n *diagram.Node, latest int) int) []int {
	nodes := slices.Clone(j.Diagram.Nodes)
	for i, n := range nodes {
		if allowed := j.Allowed(n.Var); allowed != nil && n.IsDecision() {
			nodes[i].Parents = n.Parents.Union(allowed.Scope.Without(n.Var))
		}
	}
	return diagram.New(nodes, nil).Times(timeOf)
}

func (j *Job) timeOf(s step) int { return j.Diagram.Latest(s.rows.scope, j.times) }

// addInTime adds some utilities, each as early as it can be, so that few variables are held. Next has the variables that are drawn after them.
func (j *Job) addInTime(p *program, kind kind, owed []step, next factor.Scope) {
	if len(owed) == 0 {
		return
	}
	last := func(s step) (place int) {
		for _, v := range s.rows.scope {
			place = max(place, j.Diagram.At(v))
		}
		return place
	}
	lean.Sort(owed, func(a, b step) int { return cmp.Or(j.timeOf(a)-j.timeOf(b), last(a)-last(b)) })
	read := slices.Clone(next)
	for _, s := range owed {
		read = append(read, s.rows.scope...)
	}
	all := &program{isDrawn: maps.Clone(p.isDrawn)}
	j.need(all, read)
	for _, s := range owed {
		// What is needed later of the earlier times is drawn now, which lets its parents go.
		for ; len(all.steps) > 0 && j.times[j.Diagram.At(all.steps[0].v)] < j.timeOf(s); all.steps = all.steps[1:] {
			j.need(p, factor.Scope{all.steps[0].v})
		}
		j.need(p, s.rows.scope)
		p.steps = append(p.steps, step{kind: kind, table: s.table, rows: index{scope: s.rows.scope}})
	}
}

// need adds the steps that draw some variables and their ancestors, where those are not drawn yet.
func (j *Job) need(p *program, scope factor.Scope) {
	var fresh factor.Scope
	own := map[factor.Var]step{}
	for open := slices.Clone(scope); len(open) > 0; open = open[1:] {
		if v := open[0]; !p.isDrawn[v] {
			own[v], p.isDrawn[v], fresh = j.drawing(j.Diagram.Node(v)), true, append(fresh, v)
			open = append(append(open, own[v].rows.scope...), own[v].choice.scope...)
		}
	}
	for _, v := range lean.Sorted(j.Diagram.Sort(fresh), func(a, b factor.Var) int { return j.times[j.Diagram.At(a)] - j.times[j.Diagram.At(b)] }) {
		p.steps = append(p.steps, own[v])
	}
}

func (j *Job) drawing(n *diagram.Node) step {
	if !n.IsDecision() {
		s := step{kind: draw, v: n.Var, table: n.Table.Values, rows: index{scope: n.Parents}}
		if j.IsOpening() {
			s.sparse = j.Nodes[n.ID].Sparse
		}
		return s
	}
	policy := j.Strategy[n.Var].Choices
	s := step{kind: decide, v: n.Var, actions: policy.Actions, choice: index{scope: policy.Scope}, isShown: j.isOwn(n.Var)}
	if allowed := j.Allowed(n.Var); allowed != nil {
		s.table, s.rows.scope = allowed.Values, allowed.Scope.Without(n.Var)
	}
	return s
}

// allocate gives each variable a slot from its draw to its last use.
func (p *program) allocate() {
	uses := func(s *step) factor.Scope {
		if s.kind >= pay {
			return s.rows.scope
		}
		return slices.Concat(s.rows.scope, s.choice.scope, factor.Scope{s.v})
	}
	steps, last, slots, width := p.steps, map[factor.Var]int{}, map[factor.Var]int{}, 0
	for at := range steps {
		for _, v := range uses(&steps[at]) {
			if _, met := last[v]; !met && v != steps[at].v {
				slots[v], p.given, width = width, append(p.given, v), width+1
			}
			last[v] = at
		}
	}
	var spare []int
	for at := range steps {
		s := &steps[at]
		if s.kind == draw || s.kind == decide {
			if len(spare) == 0 {
				spare, width = append(spare, width), width+1
			}
			slots[s.v], spare = spare[len(spare)-1], spare[:len(spare)-1]
		}
		s.slot = slots[s.v]
		for _, x := range []*index{&s.rows, &s.choice} {
			for _, v := range x.scope {
				x.slots = append(x.slots, slots[v])
			}
		}
		for _, v := range uses(s) {
			if last[v] == at {
				s.frees, last[v] = append(s.frees, slots[v]), -1
			}
		}
		spare = append(spare, s.frees...)
	}
	p.slots, p.width, p.rests = slots, max(width, 1), map[int]*program{}
}
