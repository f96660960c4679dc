package chain

import (
	"cmp"
	"math/bits"
	"slices"

	"limid/core/internal/budget"
	"limid/core/internal/diagram"
	"limid/core/internal/factor"
	"limid/internal/lean"
)

// A code is a joint state of the variables that are held at some moment, each in a field of its bits.
type code uint64

// A field is where a variable lies in a code, and how much each of its states adds to some number.
type field struct {
	shift uint8
	mask  code
	scale uint64
}

type fields []field

func (all fields) of(c code) (sum uint64) {
	for _, f := range all {
		sum += uint64(c>>f.shift&f.mask) * f.scale
	}
	return sum
}

// An event brings in a chance node or adds a utility, and then lets go of the variables that nothing later needs.
type event struct {
	values []float64
	// row finds the first of its values that a code selects.
	row fields
	// states is 0 for a utility.
	states int
	shift  uint8
	keeps  code
}

// A program is one step as operations on codes.
type program struct {
	// choices has the code of each joint action.
	choices []code
	// moments has the events before the observations, and those with them.
	moments [2][]event
	// At the end, observed numbers the outcome. The variables that are left fall into
	// the hidden and the known, and their sum is the code that the next step starts from.
	observed, hidden, known fields
}

// A layout gives out the fields of a code.
type layout struct {
	diagram *diagram.Diagram
	// held lists the variables that have a field, and uses counts by node the events still to read it.
	held   factor.Scope
	used   code
	shifts []uint8
	uses   []int
}

func widthOf(v factor.Var) uint8 { return uint8(bits.Len32(uint32(v.Size - 1))) }

func maskOf(v factor.Var) code { return 1<<widthOf(v) - 1 }

// programsOf gives false where more variables are held at once than a code has room for.
func programsOf(d *diagram.Diagram, steps []Step, public bool) ([]program, bool) {
	t := timetableOf(d, steps)
	l := layout{diagram: d, shifts: make([]uint8, len(d.Nodes)), uses: make([]int, len(d.Nodes))}
	for _, n := range d.Nodes {
		if !n.IsDecision() {
			l.count(n.Parents)
		}
	}
	for _, u := range d.Utilities {
		l.count(u.Scope)
	}
	for _, s := range steps {
		l.count(s.Observed)
	}
	programs := make([]program, len(steps))
	for s, step := range steps {
		p := &programs[s]
		p.choices = []code{0}
		for _, v := range step.Decisions {
			if !l.hold(v) {
				return nil, false
			}
			var choices []code
			for _, others := range p.choices {
				for action := range code(v.Size) {
					choices = append(choices, others|action<<l.shifts[d.At(v)])
				}
			}
			p.choices = choices
		}
		for half := range p.moments {
			events, fits := l.events(t.nodes[2*s+half], t.utilities[2*s+half])
			if p.moments[half] = events; !fits {
				return nil, false
			}
		}
		p.observed = l.index(step.Observed, 1)
		l.release(step.Observed)
		p.hidden, p.known = l.pack(func(v factor.Var) bool { return public && t.seen[d.At(v)] <= 2*s+1 })
	}
	return programs, true
}

func (l *layout) count(scope factor.Scope) {
	for _, v := range scope {
		l.uses[l.diagram.At(v)]++
	}
}

func (l *layout) hold(v factor.Var) bool {
	for shift := uint8(0); shift+widthOf(v) <= 64; shift++ {
		if l.used&(maskOf(v)<<shift) == 0 {
			l.held, l.used, l.shifts[l.diagram.At(v)] = append(l.held, v), l.used|maskOf(v)<<shift, shift
			return true
		}
	}
	return false
}

// release notes one use of some variables, and frees every field that has no use left.
func (l *layout) release(scope factor.Scope) {
	for _, v := range scope {
		l.uses[l.diagram.At(v)]--
	}
	l.held = slices.DeleteFunc(l.held, func(v factor.Var) bool {
		at := l.diagram.At(v)
		if l.uses[at] == 0 {
			l.used &^= maskOf(v) << l.shifts[at]
		}
		return l.uses[at] == 0
	})
}

// index numbers the joint states of some variables, in multiples of a stride.
func (l *layout) index(scope factor.Scope, stride int) (index fields) {
	for _, v := range scope {
		index = append(index, field{l.shifts[l.diagram.At(v)], maskOf(v), uint64(stride * scope.Stride(v))})
	}
	return index
}

// events adds each utility as soon as its variables are in.
func (l *layout) events(nodes, utilities []int) (events []event, fits bool) {
	d := l.diagram
	lastOf := func(u int) int {
		last := -1
		for _, v := range d.Utilities[u].Scope {
			if _, among := slices.BinarySearch(nodes, d.At(v)); among && !d.Node(v).IsDecision() {
				last = max(last, d.At(v))
			}
		}
		return last
	}
	lean.Sort(utilities, func(a, b int) int { return cmp.Compare(lastOf(a), lastOf(b)) })
	addUpTo := func(node int) {
		for ; len(utilities) > 0 && lastOf(utilities[0]) <= node; utilities = utilities[1:] {
			u := d.Utilities[utilities[0]]
			row := l.index(u.Scope, 1)
			l.release(u.Scope)
			events = append(events, event{values: u.Values, row: row, keeps: l.used})
		}
	}
	addUpTo(-1)
	for _, i := range nodes {
		n := &d.Nodes[i]
		if n.IsDecision() {
			continue
		}
		if !l.hold(n.Var) {
			return nil, false
		}
		row := l.index(n.Parents, int(n.Size))
		l.release(n.Parents)
		events = append(events, event{values: n.Table.Values, row: row, states: int(n.Size), shift: l.shifts[i], keeps: l.used})
		addUpTo(i)
	}
	return events, true
}

// pack moves the fields together, and returns the moves of the hidden variables and of the known.
func (l *layout) pack(isKnown func(factor.Var) bool) (hidden, known fields) {
	shift := uint8(0)
	l.used = 0
	for _, v := range l.held {
		at := l.diagram.At(v)
		if move := (field{l.shifts[at], maskOf(v), 1 << shift}); isKnown(v) {
			known = append(known, move)
		} else {
			hidden = append(hidden, move)
		}
		l.shifts[at], l.used = shift, l.used|maskOf(v)<<shift
		shift += widthOf(v)
	}
	return hidden, known
}

// A chance is a code with its probability.
type chance struct {
	code code
	p    float64
}

// An interpreter runs events on one code at a time.
type interpreter struct {
	now, next []chance
	budget.Account
}

// run lists where some events lead from a code, until its next call, with their expected utility.
// It gives nil where the list would grow past mostStates.
func (in *interpreter) run(events []event, from code) (ends []chance, utility float64) {
	in.now = append(in.now[:0], chance{from, 1})
	held := ^code(0)
	for i := range events {
		e := &events[i]
		in.next = in.next[:0]
		for _, c := range in.now {
			row := e.values[e.row.of(c.code):]
			if e.states == 0 {
				utility += float64(c.p * row[0])
				in.next = append(in.next, chance{c.code & e.keeps, c.p})
			}
			for state, p := range row[:e.states] {
				if p > 0 {
					in.next = append(in.next, chance{(c.code | code(state)<<e.shift) & e.keeps, c.p * p})
				}
			}
			if len(in.next) > 4*mostStates {
				return nil, 0
			}
		}
		in.Work += int64(30 + len(in.now)*(10+2*e.states) + 10*len(in.next))
		in.now, in.next = in.next, in.now
		// Codes can have become equal only where a field was let go.
		if held&^e.keeps != 0 && len(in.now) > 1 {
			in.merge()
		}
		held = e.keeps
	}
	return in.now, utility
}

func (in *interpreter) merge() {
	lean.Sort(in.now, func(a, b chance) int { return cmp.Compare(a.code, b.code) })
	in.Work += int64(8 * len(in.now) * bits.Len(uint(len(in.now))))
	merged := in.now[:1]
	for _, c := range in.now[1:] {
		if last := &merged[len(merged)-1]; last.code == c.code {
			last.p += c.p
		} else {
			merged = append(merged, c)
		}
	}
	in.now = merged
}
