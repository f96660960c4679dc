package conflict

import (
	"math"
	"math/bits"
	"slices"

	"limid/core/internal/budget"
	"limid/core/internal/chain"
	"limid/core/internal/diagram"
	"limid/core/internal/kernel"
)

// A mask has a bit for each action that a row may still take.
type mask uint64

// The most actions of a decision, and the most rows of its policy.
const mostActions, mostRows = 64, 1 << 16

// A relaxation lets each decision also see the state of the interface. It bounds the strategies that keep to its masks.
type relaxation struct {
	// layers begins with one that decides nothing.
	layers   []layer
	policies []*policy
	// stale is the last layer whose masks have changed since its values were found.
	stale int
	// trusted is the largest value that may be subtracted without losing digits that matter.
	trusted float64
	// twins have other utilities and the same policies and account.
	twins []*relaxation
	*budget.Account
	bytes float64
}

// A policy is that of one decision, or of several that share it.
type policy struct {
	layers  []int
	actions int
	// masks is by row, and restricted lists the rows that have lost an action.
	masks      []mask
	all        mask
	restricted []int32
	// common has the action that each row last did best with.
	common []int32
	// yield has, by row, how far its splits have lowered the bound for each unit of loss.
	yield []float64
}

type layer struct {
	chain.Link
	*policy
	// merged is the sum of all rows' arrivals.
	merged, moves sparse
	// starts has where the moves of each state and action begin, and then where the last end.
	starts []int32

	// values is by state and action. best and tops have the highest for each state, and before the value of each middle state.
	values, tops, before []float64
	best                 []int32
	// mass is by middle state, and played by state and action.
	mass, played []float64
}

// A sparse matrix is a block of single cells.
type sparse struct {
	kernel.Block
	values []float64
}

func (m *sparse) add(e chain.Entry) {
	m.N = 1
	m.Rows[0], m.Rows[1], m.Rows[2] = append(m.Rows[0], e.From), append(m.Rows[1], int32(len(m.values))), append(m.Rows[2], e.To)
	m.values = append(m.values, e.P)
}

// apply adds the matrix times a vector to out.
func (m *sparse) apply(out, vector []float64) { kernel.MulAdd(&m.Block, out, m.values, vector) }

func fits(d *diagram.Diagram) bool {
	return !slices.ContainsFunc(d.Nodes, func(n diagram.Node) bool {
		return n.IsDecision() && (n.Size > mostActions || n.Parents.Cells() > mostRows)
	})
}

// newRelaxation gives nil where the interface is too wide for the budget. Otherwise the caller releases its bytes.
func newRelaxation(d *diagram.Diagram, b *budget.Budget) *relaxation {
	if !fits(d) {
		return nil
	}
	links := chain.Links(d, b)
	if links == nil {
		return nil
	}
	hideEarlyStates(links)
	r := &relaxation{layers: make([]layer, len(links)), stale: len(links) - 1, Account: &budget.Account{Budget: b}}
	policyOf := func(at int) int32 {
		if at == 0 {
			return 0
		}
		return d.Node(links[at].Decision).Policy
	}
	for _, copies := range diagram.Copies(len(links), policyOf) {
		rows, actions := len(links[copies[0]].Arrivals), links[copies[0]].Decision.Size
		p := &policy{layers: copies, actions: int(actions), all: 1<<actions - 1}
		p.masks, p.restricted, p.common, p.yield = slices.Repeat([]mask{p.all}, rows), make([]int32, 0, rows), make([]int32, rows), slices.Repeat([]float64{1}, rows)
		r.policies = append(r.policies, p)
		for _, at := range copies {
			r.layers[at] = layer{Link: links[at], policy: p}
			r.bytes += r.layers[at].allocate()
		}
	}
	if !b.Spend(int64(r.bytes)) || !b.Reserve(r.bytes) {
		return nil
	}
	r.findValues(r.stale)
	return r
}

// allocate makes all that the passes need, and returns the layer's bytes.
func (l *layer) allocate() float64 {
	cells, arrivals := len(l.Rewards), 0
	l.values, l.played, l.tops, l.best = make([]float64, cells), make([]float64, cells), make([]float64, l.States), make([]int32, l.States)
	l.before, l.mass, l.starts = make([]float64, l.Middles), make([]float64, l.Middles), make([]int32, cells+1)
	for k, e := range l.Moves {
		l.moves.add(e)
		l.starts[e.From+1] = int32(k + 1)
	}
	places := map[uint64]int{}
	for _, entries := range l.Arrivals {
		for _, e := range entries {
			cell := uint64(e.From)<<32 | uint64(e.To)
			if k, met := places[cell]; met {
				l.merged.values[k] += e.P
			} else {
				places[cell] = len(l.merged.values)
				l.merged.add(e)
			}
		}
		arrivals += len(entries)
	}
	return float64(48*(cells+len(l.Moves)+arrivals+len(l.Arrivals)) + 16*(l.States+l.Middles))
}

// bestIn is the first of a mask's actions with the highest value.
func bestIn(values []float64, m mask) int {
	best := bits.TrailingZeros64(uint64(m))
	for rest := m & (m - 1); rest != 0; rest &= rest - 1 {
		if action := bits.TrailingZeros64(uint64(rest)); values[action] > values[best] {
			best = action
		}
	}
	return best
}

func (r *relaxation) restrict(p *policy, row int32, m mask) {
	if p.masks[row] == p.all {
		p.restricted = append(p.restricted, row)
	} else if m == p.all {
		at := slices.Index(p.restricted, row)
		p.restricted = slices.Delete(p.restricted, at, at+1)
	}
	p.masks[row], r.stale = m, max(r.stale, p.layers[len(p.layers)-1])
	for _, twin := range r.twins {
		twin.stale = max(twin.stale, p.layers[len(p.layers)-1])
	}
}

// bound goes back from the last layer that has changed.
func (r *relaxation) bound() float64 {
	for ; r.stale > 0; r.stale-- {
		r.findBefore(&r.layers[r.stale])
		r.findValues(r.stale - 1)
	}
	return r.layers[0].values[0]
}

// findBefore takes every row to be free, and then corrects for the few that are not.
func (r *relaxation) findBefore(l *layer) {
	clear(l.before)
	if len(l.restricted) > 0 && slices.ContainsFunc(l.tops, func(top float64) bool { return math.Abs(top) > r.trusted }) {
		r.sumRows(l)
		return
	}
	l.merged.apply(l.before, l.tops)
	work := 40 + 2*len(l.merged.values)
	before, best, tops := l.before, l.best, l.tops
	for _, row := range l.restricted {
		m := l.masks[row]
		for _, e := range l.Arrivals[row] {
			if m>>uint(best[e.To]&63)&1 == 0 {
				values := l.values[int(e.To)*l.actions:]
				before[e.From] -= float64(e.P * (tops[e.To] - values[bestIn(values, m)]))
			}
		}
		work += 4 * len(l.Arrivals[row])
	}
	r.Work += int64(work)
}

// sumRows is findBefore with no subtraction.
func (r *relaxation) sumRows(l *layer) {
	for row, arrivals := range l.Arrivals {
		for _, e := range arrivals {
			values := l.values[int(e.To)*l.actions:]
			l.before[e.From] += float64(e.P * values[bestIn(values, l.masks[row])])
		}
		r.Work += int64(4 + len(arrivals)*(2+l.actions))
	}
}

func (r *relaxation) findValues(at int) {
	l := &r.layers[at]
	copy(l.values, l.Rewards)
	if at+1 < len(r.layers) {
		l.moves.apply(l.values, r.layers[at+1].before)
	}
	for state := range l.tops {
		values := l.values[state*l.actions:][:l.actions]
		best, top := 0, values[0]
		for action, value := range values {
			if value > top {
				best, top = action, value
			}
		}
		l.best[state], l.tops[state] = int32(best), top
	}
	r.Work += int64(40 + len(l.Moves) + len(l.values))
}
