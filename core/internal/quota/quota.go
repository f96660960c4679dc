// Package quota shares out resources by a priority list, as model.Quota describes. js/src/quota.ts does the same for a host.
package quota

import (
	"cmp"
	"math"
)

// Within reports whether a total keeps a limit. It forgives rounding, so that 0.1 and 0.2 fit into 0.3.
func Within(total, limit float64) bool { return total <= stretched(limit) }

func stretched(limit float64) float64 { return limit + float64(1e-9*limit) }

// Uses is by resource and action. It has nil for a resource that a decision does not use.
type Uses [][]float64

// Of is what an action takes of a resource.
func (u Uses) Of(resource int, action int32) float64 {
	if u[resource] == nil {
		return 0
	}
	return u[resource][action]
}

// Start is the action at which a decision starts: its usual one, or where that is forbidden or -1 the first of the others whose uses have the least sum.
func (u Uses) Start(actions, usual int32, isAllowed func(action int32) bool) int32 {
	if usual >= 0 && isAllowed(usual) {
		return usual
	}
	best, least := max(usual, 0), math.Inf(1)
	for action := range actions {
		sum := 0.0
		for r := range u {
			sum += u.Of(r, action)
		}
		if sum < least && isAllowed(action) {
			best, least = action, sum
		}
	}
	return best
}

// A Member is one decision of a List.
type Member struct {
	Uses    Uses
	Default int32
	// Points is by action and run, and Actions gets the outcome by run.
	Points  [][]float64
	Actions []int32
}

// A List is some decisions, by rank, with their limits.
type List struct {
	Members []Member
	Limits  []float64
	// MovesStart is set where a member whose default is forbidden starts elsewhere.
	MovesStart bool

	// isEven is set where all that a member can gain by takes the same, so that the list alone is the best choice.
	isEven bool
	// room is what the members leave at their starts, and left what they leave now.
	room, left    []float64
	entries, heap []entry
	// changes has what each entry takes beyond its member's start, by resource.
	changes []float64
	taken   []bool
	knapsack
}

// An entry is an action that leads its member's start.
type entry struct {
	lead           float64
	member, action int32
	// at is its place in the order of the members.
	at int32
}

// Prepare must follow any change to the members' uses.
func (l *List) Prepare() {
	l.room, l.left, l.taken, l.isEven = make([]float64, len(l.Limits)), make([]float64, len(l.Limits)), make([]bool, len(l.Members)), len(l.Limits) == 1
	amount := 0.0
	for _, m := range l.Members {
		for action, own := range m.Uses[0] {
			if amount = cmp.Or(amount, own); own != 0 && (own != amount || action == int(m.Default)) {
				l.isEven = false
			}
		}
	}
}

// start is where a member starts in a run, or else the best action that uses no more than that.
func (l *List) start(m *Member, run int) int32 {
	first := m.Default
	if l.MovesStart && m.Points[first][run] < -math.MaxFloat64 {
		first = m.Uses.Start(int32(len(m.Points)), first, func(a int32) bool { return m.Points[a][run] >= -math.MaxFloat64 })
	}
	best := first
	for action, points := range m.Points {
		isFree := points[run] > m.Points[best][run]
		for r := 0; isFree && r < len(m.Uses); r++ {
			isFree = m.Uses[r] == nil || m.Uses[r][action] <= m.Uses[r][first]
		}
		if isFree {
			best = int32(action)
		}
	}
	return best
}

// Grant shares out the resources of one run, and returns the work that this took.
func (l *List) Grant(run int) (work int) {
	entries, changes := l.entries[:0], l.changes[:0]
	for r, limit := range l.Limits {
		l.room[r] = stretched(limit)
	}
	for k := range l.Members {
		m := &l.Members[k]
		start := l.start(m, run)
		m.Actions[run], l.taken[k] = start, false
		for r := range m.Uses {
			l.room[r] -= m.Uses.Of(r, start)
		}
		for action, points := range m.Points {
			if lead := points[run] - m.Points[start][run]; lead > 0 {
				entries = append(entries, entry{lead, int32(k), int32(action), int32(len(entries))})
				for r := range m.Uses {
					changes = append(changes, m.Uses.Of(r, int32(action))-m.Uses.Of(r, start))
				}
			}
		}
	}
	l.entries, l.changes, l.heap = entries, changes, append(l.heap[:0], entries...)
	heap, total, isShort := l.heap, 0.0, false
	for at := len(heap)/2 - 1; at >= 0; at-- {
		sink(heap, at)
	}
	copy(l.left, l.room)
	l.best = l.best[:0]
	for len(heap) > 0 && (!isShort || !l.isEven) {
		if e := heap[0]; !l.taken[e.member] && l.fits(e.at) {
			l.take(e.at, 1)
			l.taken[e.member], l.best, total = true, append(l.best, e.at), total+e.lead
		} else if !l.taken[e.member] {
			isShort = true
		}
		heap[0], heap = heap[len(heap)-1], heap[:len(heap)-1]
		sink(heap, 0)
	}
	work = (15+5*len(l.Limits))*(len(l.Members)+len(entries)) + 50*(len(entries)-len(heap))
	if isShort && !l.isEven {
		work += l.improve(total)
	}
	for _, at := range l.best {
		l.Members[entries[at].member].Actions[run] = entries[at].action
	}
	return work
}

func (l *List) fits(at int32) bool {
	for r, change := range l.changes[int(at)*len(l.left):][:len(l.left)] {
		if change > 0 && change > l.left[r] {
			return false
		}
	}
	return true
}

func (l *List) take(at int32, times float64) {
	for r, change := range l.changes[int(at)*len(l.left):][:len(l.left)] {
		l.left[r] -= float64(times * change)
	}
}

func (e *entry) precedes(f *entry) bool { return e.lead > f.lead || e.lead == f.lead && e.at < f.at }

// sink restores a heap whose first entry is on top.
func sink(heap []entry, at int) {
	for child := 2*at + 1; child < len(heap); at, child = child, 2*child+1 {
		if child+1 < len(heap) && heap[child+1].precedes(&heap[child]) {
			child++
		}
		if !heap[child].precedes(&heap[at]) {
			return
		}
		heap[at], heap[child] = heap[child], heap[at]
	}
}
