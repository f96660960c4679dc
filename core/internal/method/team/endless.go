package team

import (
	"math"
	"math/rand/v2"
	"slices"

	"limid/core/internal/budget"
	"limid/core/internal/chain"
	"limid/internal/lean"
)

// An Endless search finds strategies for a loop in which several agents act, or one forgets. It is an
// iterated local search of lassos, in phases that each try small random ones, and then change or grow the best.
type Endless struct {
	player
	random *rand.Rand
	// like has, by layer, the layer whose table it uses if its agent forgets.
	like []int
	// incumbent is the best of the phase in hand. failures counts the lassos since the best of all.
	best, incumbent *lasso
	failures        int
	// bySize has the value of the best lasso with up to each number of memories, over all its cycles.
	bySize []float64
}

// The most joint memories, and the most cycles of a lasso.
const mostJoint, mostCycles, fewCycles = 64, 60, 6

// NewEndless gives the record a first strategy, whatever the limits.
func NewEndless(r *chain.Record, like []int, seed uint64, b *budget.Budget) *Endless {
	e := &Endless{random: rand.New(rand.NewPCG(seed, 1)), like: like}
	e.Record, e.flat, e.blocks, e.scores = r, flatten(r.Loop, r.Agents), map[int][][2]block{}, map[*table][]float64{}
	for _, s := range e.flat {
		e.Bytes += float64(100 * (len(s.moves) + len(s.outcomes)))
	}
	e.Budget = b.Unstoppable()
	e.load(e.newLasso(1, 0, 1, false))
	e.consider()
	return e
}

// Run goes on until the budget stops, or until it has long found nothing in a search that is small.
func (e *Endless) Run(b *budget.Budget) {
	e.Budget = b
	defer e.Release(0)
	if !slices.ContainsFunc(e.flat, func(s *flatLayer) bool { return s.agent >= 0 }) {
		return
	}
	e.load(e.newLasso(1, 0, 1, false))
	for range int(min(3/(1-e.Discount), 100)) {
		if e.forward(); !e.Settle() {
			return
		}
		e.update(true)
	}
	informed := slices.Clone(e.values[e.Cycle])
	// Every third phase goes on from the best of all. The rest begin afresh and stay short, since a lasso that has grown seldom changes its kind.
	const firstWork, growth, patience = 3e7, 1.15, 20_000
	for phase, work, ok := 0, firstWork, e.consider(); ok && !e.IsDone && e.failures < patience; phase, work = phase+1, work*growth {
		cycles := mostCycles
		if e.incumbent = e.best; phase%3 < 2 {
			e.incumbent, cycles = nil, fewCycles
		}
		for began := b.Spent(); ok && !e.IsDone && float64(b.Spent()-began) < work; e.failures++ {
			if e.incumbent != nil && float64(b.Spent()-began) > work/4 {
				e.load(e.perturbed(e.incumbent.clone(), cycles))
			} else {
				e.restart(informed)
			}
			e.climb()
			ok = e.consider()
		}
	}
}

// restart takes a random lasso, more often a small one. Half of the time, its period begins with a guess at the values, whatever the memories.
func (e *Endless) restart(guess []float64) {
	few := func(most int) int { return e.random.IntN(1 + e.random.IntN(e.cyclesUpTo(most))) }
	e.load(e.newLasso(e.widthUpTo(1+e.random.IntN(4)), few(4), 1+few(fewCycles), true))
	if e.random.IntN(2) == 0 {
		values := e.values[e.first]
		for k := range values {
			values[k] = guess[k/e.joint]
		}
	}
}

// climb updates the lasso in hand until it settles. Without memory, the optimal table need not be a fixed point of the updates, so some get few or none.
func (e *Endless) climb() {
	rounds := 15
	if e.joint == 1 && e.random.IntN(2) == 0 {
		rounds = e.random.IntN(2)
	}
	for round := range rounds {
		if e.forward(); e.update(false) == 0 && round > 1 || !e.Settle() {
			return
		}
	}
}

// consider values the lasso in hand, and keeps it if it beats the incumbent or is the best of its size. It reports whether the budget let it.
func (e *Endless) consider() bool {
	size := e.sizeOf(e.lasso)
	for len(e.bySize) <= size {
		e.bySize = append(e.bySize, slices.Max(append(e.bySize, math.Inf(-1))))
	}
	var toReplace, toOffer float64
	for _, share := range []float64{1e-2, 1e-5, 0} {
		if !e.evaluate(share) {
			return false
		}
		// A larger lasso must gain clearly on a smaller one.
		scale := max(slices.Max(e.values[e.first]), -slices.Min(e.values[e.first]))
		rounding, leastGain := 1e-13*scale, 1e-7*scale
		if toReplace, toOffer = math.Inf(-1), max(e.bySize[size]+rounding, e.bySize[size-1]+leastGain); e.incumbent != nil {
			if toReplace = e.incumbent.value + rounding; size > e.sizeOf(e.incumbent) {
				toReplace += leastGain
			}
		}
		if e.value+share*scale <= min(toReplace, toOffer) {
			return e.Settle()
		}
	}
	if e.value > toReplace {
		e.incumbent = e.lasso
	}
	if e.value > toOffer {
		for larger := size; larger < len(e.bySize); larger++ {
			e.bySize[larger] = max(e.bySize[larger], e.value)
		}
		if e.best == nil || e.value > e.best.value {
			e.best, e.failures = e.lasso, 0
		}
		e.Work += e.Offer(e.value, e.export())
	}
	return e.Settle()
}

func (e *Endless) sizeOf(l *lasso) int {
	return l.width * (len(l.layers) - e.Cycle) / (len(e.flat) - e.Cycle)
}

// widthUpTo is the largest width whose joint memories are few, and whose numbers fit.
func (e *Endless) widthUpTo(width int) int {
	remembering, cells := 0.0, 0
	for _, a := range e.Agents {
		if a.Remembers {
			remembering++
		}
	}
	for _, s := range e.flat {
		cells += s.arrivals + s.middles + len(s.rewards)
	}
	for ; width > 1; width-- {
		if joint := math.Pow(float64(width), remembering); joint > 1 && joint <= mostJoint && 16*mostCycles*joint*float64(cells) < e.Budget.Room() {
			break
		}
	}
	return width
}

// cyclesUpTo is 1 where nobody remembers, since all cycles are then alike.
func (e *Endless) cyclesUpTo(cycles int) int {
	if slices.ContainsFunc(e.Agents, func(a chain.Agent) bool { return a.Remembers }) {
		return cycles
	}
	return 1
}

// newLasso is a lasso with some cycles before its period and in it, whose tables take the first action or are random.
func (e *Endless) newLasso(width, before, period int, isRandom bool) *lasso {
	l, shared := &lasso{first: e.Cycle + before*(len(e.flat)-e.Cycle), width: width}, map[int]*table{}
	for layer, cycles := 0, before+period; cycles > 0; layer = e.After(layer) {
		s, memories := e.flat[layer], 1
		remembers := s.agent >= 0 && e.Agents[s.agent].Remembers
		if remembers {
			memories = width
		}
		own := shared[e.like[layer]]
		if own == nil || remembers {
			own = &table{make([]int32, memories*len(s.Stages)), make([]int32, memories*len(s.Stages))}
			for entry := 0; isRandom && entry < len(own.actions); entry++ {
				e.scramble(own, entry, s)
			}
		}
		if shared[e.like[layer]], l.layers, l.tables = own, append(l.layers, layer), append(l.tables, own); layer == len(e.flat)-1 {
			cycles--
		}
	}
	return l
}

func (e *Endless) scramble(own *table, entry int, s *flatLayer) {
	own.actions[entry], own.memories[entry] = e.random.Int32N(int32(s.actions)), e.random.Int32N(int32(len(own.actions)/len(s.Stages)))
}

// perturbed is a lasso that may have more or fewer turns or a wider memory, and that has some random rows in some neighbouring turns.
func (e *Endless) perturbed(l *lasso, cycles int) *lasso {
	cycle := len(e.flat) - e.Cycle
	room := e.cyclesUpTo(cycles)*cycle - (len(l.layers) - e.Cycle)
	switch period := len(l.layers) - l.first; e.random.IntN(10) {
	case 0:
		for range min(1<<e.random.IntN(6), room/period) {
			e.repeat(l, l.first, period)
			l.first += period
		}
	case 1:
		if period <= room {
			e.repeat(l, l.first, period)
		}
	case 2:
		if cycle <= room {
			e.repeat(l, l.first+cycle*e.random.IntN(period/cycle), cycle)
		}
	case 3:
		if from := l.first + cycle*e.random.IntN(period/cycle); period > cycle {
			l.layers, l.tables = slices.Delete(l.layers, from, from+cycle), slices.Delete(l.tables, from, from+cycle)
		}
	case 4:
		if e.widthUpTo(l.width+1) > l.width {
			e.widen(l)
		}
	}
	// Agents that must change together seldom do so by single rows, so at times each turn gets one action for all.
	share, turn, isConstant := e.random.Float64(), e.random.IntN(len(l.layers)), e.random.IntN(4) == 0
	for range e.random.IntN(3*cycle) + min(e.random.IntN(3), 1) {
		own, s := l.tables[turn], e.flat[l.layers[turn]]
		for range 1 + int(share*share*float64(len(own.actions))) {
			e.scramble(own, e.random.IntN(len(own.actions)), s)
		}
		if isConstant {
			own.actions = slices.Repeat([]int32{e.random.Int32N(int32(s.actions))}, len(own.actions))
		}
		turn = l.after(turn)
	}
	return l
}

// repeat has some turns come twice in a row.
func (e *Endless) repeat(l *lasso, from, turns int) {
	tables := slices.Clone(l.tables[from:][:turns])
	for t, own := range tables {
		if agent := e.flat[l.layers[from+t]].agent; agent >= 0 && e.Agents[agent].Remembers {
			tables[t] = own.clone()
		}
	}
	l.layers, l.tables = lean.Insert(l.layers, from, slices.Clone(l.layers[from:][:turns])...), lean.Insert(l.tables, from, tables...)
}

// widen gives each agent that remembers one more memory at each turn: a copy of another, which takes some of the rows that led there.
func (e *Endless) widen(l *lasso) {
	for agent, a := range e.Agents {
		copied := e.random.Int32N(int32(l.width))
		for t, own := range l.tables {
			s := e.flat[l.layers[t]]
			if s.agent != agent || !a.Remembers {
				continue
			}
			rows := len(s.Stages)
			own.actions, own.memories = append(own.actions, own.actions[int(copied)*rows:][:rows]...), append(own.memories, own.memories[int(copied)*rows:][:rows]...)
			for entry, memory := range own.memories {
				if memory == copied && e.random.IntN(2) == 0 {
					own.memories[entry] = int32(l.width)
				}
			}
		}
	}
	l.width++
}
