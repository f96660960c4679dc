// Package quota shares out resources by a priority list, as model.Quota describes. js/src/quota.ts does the same for a host.
package quota

import "math"

// Within reports whether a total keeps a limit. It forgives rounding, so that 0.1 and 0.2 fit into 0.3.
func Within(total, limit float64) bool { return total <= limit+float64(1e-9*limit) }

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

	// leastRise has, by resource, the least by which one action of a member can use more than another.
	leastRise []float64
	// hasFree is set where a member can change its action and use no more of anything.
	hasFree bool
	used    []float64
	moved   []bool
	entries []entry
}

type entry struct {
	lead           float64
	member, action int32
}

// Prepare must follow any change to the members' uses.
func (l *List) Prepare() {
	const mostCompared = 64
	l.leastRise, l.used, l.moved = make([]float64, len(l.Limits)), make([]float64, len(l.Limits)), make([]bool, len(l.Members))
	for r := range l.Limits {
		l.leastRise[r] = math.Inf(1)
	}
	for _, m := range l.Members {
		actions := int32(len(m.Points))
		l.hasFree = l.hasFree || actions > mostCompared
		for action := int32(0); action < actions && !l.hasFree; action++ {
			rises := action == m.Default
			for r, amounts := range m.Uses {
				rises = rises || m.Uses.Of(r, action) > m.Uses.Of(r, m.Default)
				for _, other := range amounts {
					if rise := amounts[action] - other; rise > 0 {
						l.leastRise[r] = min(l.leastRise[r], rise)
					}
				}
			}
			l.hasFree = !rises
		}
	}
}

// Grant goes down the list of one run, and returns the work that this took.
func (l *List) Grant(run int) (work int) {
	entries, mayStop := l.entries[:0], !l.hasFree
	clear(l.used)
	clear(l.moved)
	for k := range l.Members {
		m := &l.Members[k]
		start := m.Default
		if l.MovesStart && m.Points[start][run] < -math.MaxFloat64 {
			start, mayStop = m.Uses.Start(int32(len(m.Points)), start, func(a int32) bool { return m.Points[a][run] >= -math.MaxFloat64 }), false
		}
		m.Actions[run] = start
		for r, amounts := range m.Uses {
			if amounts != nil {
				l.used[r] += amounts[start]
			}
		}
		base := m.Points[start][run]
		for action, points := range m.Points {
			if lead := points[run] - base; lead > 0 {
				entries = append(entries, entry{lead, int32(k), int32(action)})
			}
		}
	}
	l.entries, work = entries, 14*len(l.Members)+14*len(entries)
	for at := len(entries)/2 - 1; at >= 0; at-- {
		sink(entries, at)
	}
	for len(entries) > 0 {
		if work += 60; l.take(entries[0], run) && mayStop && l.isFull() {
			break
		}
		entries[0], entries = entries[len(entries)-1], entries[:len(entries)-1]
		sink(entries, 0)
	}
	return work
}

// take grants an entry, if it may.
func (l *List) take(e entry, run int) bool {
	m := &l.Members[e.member]
	held, rises, falls := m.Actions[run], false, false
	for r, amounts := range m.Uses {
		if amounts == nil {
			continue
		}
		change := amounts[e.action] - amounts[held]
		if change > 0 && !Within(l.used[r]+change, l.Limits[r]) {
			return false
		}
		rises, falls = rises || change > 0, falls || change < 0
	}
	if l.moved[e.member] && (falls || !rises) {
		return false
	}
	for r, amounts := range m.Uses {
		if amounts != nil {
			l.used[r] += amounts[e.action] - amounts[held]
		}
	}
	m.Actions[run], l.moved[e.member] = e.action, true
	return true
}

func (l *List) isFull() bool {
	for r, limit := range l.Limits {
		if Within(l.used[r]+l.leastRise[r], limit) {
			return false
		}
	}
	return true
}

func (e *entry) precedes(f *entry) bool {
	return e.lead > f.lead || e.lead == f.lead && (e.member < f.member || e.member == f.member && e.action < f.action)
}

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
