package factor

import (
	"cmp"
	"math"
	"slices"

	"limid/core/internal/budget"
	"limid/internal/lean"
)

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

func (t *Expr) bytes() float64 { return cellBytes*t.Scope.Cells() + loopBytes*float64(t.loopCount()) }

// Measure gives the cost of the outputs, and allocates none of them.
func Measure(outputs ...*Expr) Cost { return measure(ancestry(outputs)) }

func measure(exprs []*Expr) (cost Cost) {
	var buffer [usualAxes]Var
	for _, t := range exprs {
		cost.Bytes += t.bytes()
		for i := range t.loopCount() {
			a, b := t.operands(i)
			vars := span(buffer[:0], t.Scope, a, b)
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

// A Plan computes some expressions that have no Input. All the tables on the way
// share one slab of memory, where each lasts only until its last use.
type Plan struct {
	Cost
	// Results has a table for each output, which a run fills.
	Results []*Table

	steps []step
	// places are offsets into the slab; a result has its own memory instead.
	places []float64
	slab   float64
	// A plan that is kept is compiled from its first run on.
	kept, compiled bool
}

// The places that are not in the slab.
const ownMemory, unplaced = -1, -2

// NewPlan lays out the memory for the outputs. Its Bytes is the most that is held at once.
func NewPlan(outputs ...*Expr) *Plan {
	exprs := ancestry(outputs)
	p := &Plan{Cost: measure(exprs), Results: make([]*Table, len(outputs)), steps: make([]step, len(exprs))}
	p.Bytes, p.places = 0, slices.Repeat([]float64{unplaced}, len(exprs))
	for k, x := range outputs {
		if x.IsLeaf() {
			p.Results[k] = x.table
			continue
		}
		i := x.indexIn(exprs)
		if p.places[i] == unplaced {
			p.places[i], p.steps[i].out = ownMemory, &Table{Scope: x.Scope}
			p.Bytes += cellBytes * x.Scope.Cells()
		}
		p.Results[k] = p.steps[i].out
	}
	p.place(exprs)
	p.Bytes += cellBytes * p.slab
	return p
}

// place gives each step its operands, and each table that is no result its stretch of the slab.
func (p *Plan) place(exprs []*Expr) {
	operands := 0
	for _, x := range exprs {
		operands += len(x.args)
	}
	in := make([]*Table, operands)
	// Going backwards, a table is placed at its last use and gives way where it is made.
	memory, inner := slab{free: []stretch{{0, math.Inf(1)}}}, make([]Table, len(exprs))
	for i, x := range slices.Backward(exprs) {
		s := &p.steps[i]
		s.Expr, s.in, in = x, in[:len(x.args)], in[len(x.args):]
		for k, arg := range x.args {
			if arg.IsLeaf() {
				s.in[k] = arg.table
				continue
			}
			j := arg.indexIn(exprs)
			if p.places[j] == unplaced {
				p.places[j], p.steps[j].out = memory.take(arg.Scope.Cells()), &inner[j]
			}
			s.in[k] = p.steps[j].out
		}
		if p.places[i] != ownMemory {
			memory.give(stretch{p.places[i], p.places[i] + x.Scope.Cells()})
		}
	}
	p.slab = memory.peak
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
	s.free[i].start += cells
	if s.free[i].start == s.free[i].end && i < len(s.free)-1 {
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
	s.free = lean.Replace(s.free, first, last, given)
}

// Sources yields the tables that the plan reads.
func (p *Plan) Sources(yield func(*Table) bool) {
	for i := range p.steps {
		for _, arg := range p.steps[i].args {
			if arg.IsLeaf() && !yield(arg.table) {
				return
			}
		}
	}
}

// Keep has the plan hold on to its memory and loops, so that a run after the first
// allocates nothing. Every run still spends the same work, so that no call depends on those before it.
func (p *Plan) Keep() { p.kept = true }

// Run fills the Results. It fails where memory is short or the budget stops.
func (p *Plan) Run(b *budget.Budget) bool {
	if p.Bytes > b.Room() {
		return false
	}
	if p.kept {
		return p.runKept(b)
	}
	store := NewStore(b)
	defer store.Close()
	return p.RunIn(store)
}

func (p *Plan) runKept(b *budget.Budget) bool {
	b.Reserve(p.Bytes)
	defer b.ReleaseKept(p.Bytes)
	if !p.compiled {
		p.compile()
	}
	return p.runCompiled(b)
}

func (p *Plan) runCompiled(b *budget.Budget) bool {
	for i := range p.steps {
		if s := &p.steps[i]; !s.run(b, planWork*int64(len(s.loops))) {
			return false
		}
	}
	return true
}

func (p *Plan) compile() {
	memory, tw := make([]float64, int(p.slab)), newTwins()
	for i := range p.steps {
		s := &p.steps[i]
		if p.places[i] == ownMemory {
			s.out.Values = make([]float64, s.Scope.Len())
		} else {
			s.out.Values = memory[int(p.places[i]):][:s.Scope.Len()]
		}
		s.prepare(tw)
	}
	p.compiled = true
}

// RunIn is Run with memory from a store, for a plan that is not kept.
func (p *Plan) RunIn(store *Store) bool {
	memory := store.take(p.slab)
	if memory == nil {
		return false
	}
	defer func() {
		store.Give(memory)
		for i, place := range p.places {
			if place != ownMemory {
				p.steps[i].out.Values = nil
			}
		}
	}()
	for i := range p.steps {
		s := &p.steps[i]
		if p.places[i] != ownMemory {
			s.out.Values = memory[int(p.places[i]):][:s.Scope.Len()]
		} else if s.out.Values == nil {
			s.out.Values = store.take(s.Scope.Cells())
		}
		if s.out.Values == nil {
			return false
		}
		s.prepare(store.twins)
		done := s.run(store.budget, planWork*int64(len(s.loops)))
		s.loops = nil
		if !done {
			return false
		}
	}
	return true
}

// Now computes an expression whatever the budget. The caller has claimed its memory.
func Now(x *Expr, b *budget.Budget) *Table {
	p := NewPlan(x)
	p.compile()
	p.runCompiled(b.Unstoppable())
	return p.Results[0]
}
