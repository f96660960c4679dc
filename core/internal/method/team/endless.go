package team

import (
	"math"
	"math/rand/v2"
	"slices"

	"limid/core/internal/budget"
	"limid/core/internal/chain"
)

// An Endless search finds strategies for a loop in which several agents act, or one forgets. It is an
// iterated local search of lassos, in bouts that each try small random ones, and then change or grow the best.
type Endless struct {
	player
	random *rand.Rand
	// like has, by layer, that whose table it shares if its agent forgets.
	like []int
	// leader is the best of the bout in hand. failures counts the lassos since the best of all.
	best, leader *lasso
	failures     int
	// bySize has the value of the best lasso with up to each number of memories, over all its cycles.
	bySize []float64
}

// The most joint memories, and the most cycles of a lasso.
const mostJoint, mostCycles, fewCycles = 64, 60, 6

// NewEndless gives the record a first strategy, whatever the limits.
func NewEndless(r *chain.Record, like []int, seed uint64, b *budget.Budget) *Endless {
	e := &Endless{random: rand.New(rand.NewPCG(seed, 1)), like: like}
	e.Record, e.sheets, e.blocks, e.scores = r, sheetsOf(r.Loop, r.Agents), map[int][][2]block{}, map[*table][]float64{}
	for _, s := range e.sheets {
		e.Bytes += float64(100 * (len(s.moves) + len(s.outcomes)))
	}
	e.Budget = b.Unstoppable()
	e.take(e.fresh(1, 0, 1, false))
	e.keep()
	return e
}

// Run goes on until the budget stops, or until it has long found nothing in a search that is small.
func (e *Endless) Run(b *budget.Budget) {
	e.Budget = b
	defer e.Release(0)
	if !slices.ContainsFunc(e.sheets, func(s *sheet) bool { return s.agent >= 0 }) {
		return
	}
	e.take(e.fresh(1, 0, 1, false))
	for range int(min(3/(1-e.Discount), 100)) {
		if e.forward(); !e.Settle() {
			return
		}
		e.update(true)
	}
	informed := slices.Clone(e.values[e.Cycle])
	// Every third bout goes on from the best of all. The rest begin afresh and stay short, since a lasso that has grown seldom changes its kind.
	const firstWork, growth, patience = 3e7, 1.15, 20_000
	for bout, work, ok := 0, firstWork, e.keep(); ok && !e.IsDone && e.failures < patience; bout, work = bout+1, work*growth {
		cycles := mostCycles
		if e.leader = e.best; bout%3 < 2 {
			e.leader, cycles = nil, fewCycles
		}
		for began := b.Spent(); ok && !e.IsDone && float64(b.Spent()-began) < work; e.failures++ {
			if e.leader != nil && float64(b.Spent()-began) > work/4 {
				e.take(e.changed(e.leader.clone(), cycles))
			} else {
				e.restart(informed)
			}
			e.climb()
			ok = e.keep()
		}
	}
}

// restart takes a random lasso, more often a small one. Half of the time, its period begins with a guess at the values, whatever the memories.
func (e *Endless) restart(guess []float64) {
	few := func(most int) int { return e.random.IntN(1 + e.random.IntN(e.cyclesUpTo(most))) }
	e.take(e.fresh(e.widthUpTo(1+e.random.IntN(4)), few(4), 1+few(fewCycles), true))
	if e.random.IntN(2) == 0 {
		values := e.values[e.first]
		for k := range values {
			values[k] = guess[k/e.joint]
		}
	}
}

// climb updates the lasso in hand until it settles. The best table need not be the best answer to itself, so without memory some stand as they are.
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

// keep values the lasso in hand, which may lead its bout, or be the best of its size. It reports whether the budget let it.
func (e *Endless) keep() bool {
	size := e.sizeOf(e.lasso)
	for len(e.bySize) <= size {
		e.bySize = append(e.bySize, slices.Max(append(e.bySize, math.Inf(-1))))
	}
	var toLead, toOffer float64
	for _, share := range []float64{1e-2, 1e-5, 0} {
		if !e.evaluate(share) {
			return false
		}
		// A lasso must gain more than a trifle on a smaller one.
		scale := max(slices.Max(e.values[e.first]), -slices.Min(e.values[e.first]))
		rounding, trifle := 1e-13*scale, 1e-7*scale
		if toLead, toOffer = math.Inf(-1), max(e.bySize[size]+rounding, e.bySize[size-1]+trifle); e.leader != nil {
			if toLead = e.leader.value + rounding; size > e.sizeOf(e.leader) {
				toLead += trifle
			}
		}
		if e.value+share*scale <= min(toLead, toOffer) {
			return e.Settle()
		}
	}
	if e.value > toLead {
		e.leader = e.lasso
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
	return l.width * (len(l.layers) - e.Cycle) / (len(e.sheets) - e.Cycle)
}

// widthUpTo is the largest width whose joint memories are few, and whose numbers fit.
func (e *Endless) widthUpTo(width int) int {
	remembering, cells := 0.0, 0
	for _, a := range e.Agents {
		if a.Remembers {
			remembering++
		}
	}
	for _, s := range e.sheets {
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

// fresh is a lasso with some cycles before its period and in it, whose tables take the first action or are random.
func (e *Endless) fresh(width, before, period int, isRandom bool) *lasso {
	l, shared := &lasso{first: e.Cycle + before*(len(e.sheets)-e.Cycle), width: width}, map[int]*table{}
	for layer, cycles := 0, before+period; cycles > 0; layer = e.After(layer) {
		s, memories := e.sheets[layer], 1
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
		if shared[e.like[layer]], l.layers, l.tables = own, append(l.layers, layer), append(l.tables, own); layer == len(e.sheets)-1 {
			cycles--
		}
	}
	return l
}

func (e *Endless) scramble(own *table, entry int, s *sheet) {
	own.actions[entry], own.memories[entry] = e.random.Int32N(int32(s.actions)), e.random.Int32N(int32(len(own.actions)/len(s.Stages)))
}

// changed is a lasso that may have more or fewer turns or a wider memory, and that has some random rows in some neighbouring turns.
func (e *Endless) changed(l *lasso, cycles int) *lasso {
	cycle := len(e.sheets) - e.Cycle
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
		own, s := l.tables[turn], e.sheets[l.layers[turn]]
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
		if agent := e.sheets[l.layers[from+t]].agent; agent >= 0 && e.Agents[agent].Remembers {
			tables[t] = own.clone()
		}
	}
	l.layers, l.tables = slices.Insert(l.layers, from, slices.Clone(l.layers[from:][:turns])...), slices.Insert(l.tables, from, tables...)
}

// widen gives each agent that remembers one more memory at each turn: a copy of another, which takes some of the rows that led there.
func (e *Endless) widen(l *lasso) {
	for agent, a := range e.Agents {
		copied := e.random.Int32N(int32(l.width))
		for t, own := range l.tables {
			s := e.sheets[l.layers[t]]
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
