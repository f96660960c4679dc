package factor

import (
	"cmp"
	"math"
	"slices"

	"limid/core/internal/budget"
)

// walk marks the tables that one traversal has met.
type walk struct{ met []numbered }

// numbered has a table's serial at hand, so that sorting need not fetch it from all over the memory.
type numbered struct {
	serial uint64
	*Table
}

// ancestry lists every planned table that the outputs need, operands first, and tells each its index.
func ancestry(outputs []*Table) []*Table {
	w := &walk{}
	meet := func(t *Table) {
		if t.recipe != nil && t.visitor != w {
			t.visitor = w
			w.met = append(w.met, numbered{t.serial, t})
		}
	}
	for _, t := range outputs {
		meet(t)
	}
	for i := 0; i < len(w.met); i++ {
		for _, arg := range w.met[i].args {
			meet(arg.Table)
		}
	}
	slices.SortFunc(w.met, func(a, b numbered) int { return cmp.Compare(a.serial, b.serial) })
	tables := make([]*Table, len(w.met))
	for i, t := range w.met {
		tables[i], t.index = t.Table, int32(i)
	}
	w.met = nil
	return tables
}

// Cost is what some tables would take to compute.
type Cost struct {
	// Work is that of the first run, and Rerun that of a run after every input has changed.
	Work, Rerun float64
	// Bytes holds every table at once, as an Engine does.
	Bytes float64
	// Width is the most variables in one table, less one.
	Width int
}

const (
	cellBytes = 8
	// loopBytes covers a loop's offsets and its share of the table's own record.
	loopBytes = 400
)

func (t *Table) bytes() float64 { return cellBytes*t.Scope.Cells() + loopBytes*float64(t.loopCount()) }

// Measure gives the cost of the outputs, and allocates none of them.
func Measure(outputs ...*Table) Cost { return measure(ancestry(outputs)) }

func measure(tables []*Table) (cost Cost) {
	for _, t := range tables {
		cost.Bytes += t.bytes()
		for i := range t.loopCount() {
			a, b := t.operands(i)
			vars := span(t.Scope, a, b)
			// Large loops have long runs, which the SIMD kernels take faster.
			cells := vars.Cells()
			work := 2*stepWork + (0.75*cells+0.75*min(cells, blockCells))*float64(t.relativeWork())
			cost.Work += work + planWork
			if t.varies {
				cost.Rerun += work
			}
			cost.Width = max(cost.Width, len(vars)-1, len(a.Scope)-1)
		}
	}
	return cost
}

// A Plan computes some tables once. All the others on the way share one slab
// of memory, where each lasts only until its last use.
type Plan struct {
	Cost
	tables []*Table
	// places are offsets into the slab; an output has its own memory instead.
	places []float64
	slab   float64
}

const ownMemory = -1

// NewPlan lays out the memory for the outputs. Its Bytes is the most that is held at once.
func NewPlan(outputs ...*Table) *Plan {
	p := &Plan{tables: ancestry(outputs)}
	p.Cost, p.places = measure(p.tables), make([]float64, len(p.tables))
	p.Bytes = 0
	for _, t := range outputs {
		if t.recipe != nil && p.places[t.index] != ownMemory {
			p.places[t.index] = ownMemory
			p.Bytes += cellBytes * t.Scope.Cells()
		}
	}
	// Going backwards, a table is placed at its last use and gives way where it is made.
	placed := make([]bool, len(p.tables))
	memory := slab{free: []stretch{{0, math.Inf(1)}}}
	for i, t := range slices.Backward(p.tables) {
		for _, arg := range t.args {
			if arg.recipe == nil {
				continue
			}
			if j := arg.index; !placed[j] && p.places[j] != ownMemory {
				placed[j], p.places[j] = true, memory.take(arg.Scope.Cells())
			}
		}
		if placed[i] {
			memory.give(stretch{p.places[i], p.places[i] + t.Scope.Cells()})
		}
	}
	p.slab = memory.peak
	p.Bytes += cellBytes * p.slab
	return p
}

// slab hands out stretches of memory, first fit.
type slab struct {
	// free is sorted, and its last stretch has no end.
	free []stretch
	peak float64
}

type stretch struct{ start, end float64 }

func (s *slab) take(cells float64) float64 {
	i := 0
	for s.free[i].start+cells > s.free[i].end {
		i++
	}
	start := s.free[i].start
	if s.free[i].start += cells; s.free[i].start == s.free[i].end && i < len(s.free)-1 {
		s.free = slices.Delete(s.free, i, i+1)
	}
	s.peak = max(s.peak, start+cells)
	return start
}

func (s *slab) give(given stretch) {
	first, _ := slices.BinarySearchFunc(s.free, given.start, func(t stretch, start float64) int { return cmp.Compare(t.end, start) })
	last := first
	for ; last < len(s.free) && s.free[last].start <= given.end; last++ {
		given = stretch{min(given.start, s.free[last].start), max(given.end, s.free[last].end)}
	}
	s.free = slices.Replace(s.free, first, last, given)
}

// Sources yields the tables of given numbers that the plan reads.
func (p *Plan) Sources(yield func(*Table) bool) {
	for _, t := range p.tables {
		for _, arg := range t.args {
			if arg.recipe == nil && !yield(arg.Table) {
				return
			}
		}
	}
}

// Run fills the outputs' Values. It fails where memory is short or the budget stops.
func (p *Plan) Run(b *budget.Budget) bool {
	if p.Bytes > b.Room() {
		return false
	}
	store := NewStore(b)
	defer store.Close()
	return p.RunIn(store)
}

// RunIn is Run with memory from a store.
func (p *Plan) RunIn(store *Store) bool {
	memory := store.take(p.slab)
	if memory == nil {
		return false
	}
	defer func() {
		store.Give(memory)
		for i, t := range p.tables {
			if p.places[i] != ownMemory && t.op != opInput {
				t.Values = nil
			}
		}
	}()
	for i, t := range p.tables {
		switch {
		case t.op == opInput:
			t.Allocate()
		case p.places[i] != ownMemory:
			t.Values = memory[int(p.places[i]):][:t.Scope.Len()]
		case t.Values == nil:
			t.Values = store.take(t.Scope.Cells())
		}
		if t.Values == nil || !t.runOnce(store.twins, store.budget) {
			return false
		}
	}
	return true
}

func (t *Table) runOnce(tw twins, b *budget.Budget) bool {
	t.prepare(tw)
	done := t.run(b, planWork*int64(len(t.loops)))
	t.loops = nil
	return done
}

// Now computes a table of given operands whatever the budget, and freezes it. The caller has claimed its memory.
func Now(t *Table, b *budget.Budget) *Table {
	tw := newTwins()
	for _, step := range ancestry([]*Table{t}) {
		step.Allocate()
		step.runOnce(tw, b.Unstoppable())
	}
	return t.Frozen()
}
