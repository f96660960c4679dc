package belief

import (
	"math"
	"slices"

	"limid/core/internal/budget"
	"limid/core/internal/chain"
)

// An Endless solver bounds a loop. If one agent takes every turn, it also finds a controller with cycles.
type Endless struct {
	*solver
	*chain.Record
	// HasEnded is set once Run has returned.
	HasEnded bool

	playable bool
	// mostNodes is the size beyond which no graph grows.
	mostNodes int
	// graph is the best so far. small is what is left of shrunk, which was the best when it began to be cut down.
	graph, small, shrunk *controller
	sizeClasses          []sizeClass
	// gainRates has, by aim, what its sweeps have lately gained for each unit of work.
	gainRates [2]float64
	// more is the most nodes that a round adds.
	more float64
	// scale is the size of the values.
	scale float64
}

// NewEndless gives the record a first bound, and a first strategy if that is playable, whatever the limits.
func NewEndless(r *chain.Record, playable bool, mostNodes int, bytes float64, seed uint64, b *budget.Budget) *Endless {
	s, widest := newSolver(r.Chain, bytes, seed, b)
	// A graph is held several times over while it is valued and changed.
	const bytesPerValue = 200
	mostNodes = int(min(float64(mostNodes), 1+b.Room()/2/float64(bytesPerValue*(widest+20))))
	e := &Endless{solver: s, Record: r, playable: playable, mostNodes: mostNodes, more: float64(32 + 2*len(slices.Concat(s.layers...))), sizeClasses: sizeClassesUpTo(mostNodes), gainRates: [2]float64{1, 1}}
	for _, at := range s.layers[len(s.layers)-1] {
		at.later = s.layers[r.Cycle]
	}
	// A sweep goes on until the discount has left this share.
	const leastReach, mostCycles = 0.03, 300
	s.loop = r.Loop
	s.depth = r.Cycle + (len(r.Chain)-r.Cycle)*int(min(1+math.Log(leastReach)/math.Log(r.Discount), mostCycles))
	s.startInformed()
	r.Cap(s.layers[0][0].corners[0])

	s.Budget = b.Unstoppable()
	actions := make([]int32, len(s.layers))
	for _, at := range slices.Concat(s.layers...) {
		actions[at.layer], e.scale = max(actions[at.layer], slices.Max(at.Allowed)+1), max(e.scale, slices.Max(at.corners), -slices.Min(at.corners))
	}
	for action := int32(0); action < slices.Max(actions) && (action == 0 || b.Stopped() == ""); action++ {
		g := s.blind(action)
		s.evaluate(g, 0)
		s.addPlans(g)
		if e.graph != nil && g.value <= e.graph.value {
			continue
		}
		if e.graph = g; playable {
			// Where the action is not allowed it gives way to the first, so one node serves every stage.
			constant := s.export(g)
			for k, n := range constant.Graphs[0] {
				if constant.Graphs[0][k].Action = 0; action < actions[n.Layer] {
					constant.Graphs[0][k].Action = action
				}
			}
			s.Work += r.Offer(g.value, constant)
		}
	}
	e.scale = max(e.scale, math.Abs(e.graph.value))
	s.root = s.newPoint(s.layers[0][0], 0, []float64{1})
	return e
}

// Run goes through ever longer rounds of sweeps, each followed by work on the graphs.
// What it does never depends on the limits, so more work never gives less.
func (e *Endless) Run(b *budget.Budget) {
	// The shares are of the work of a round so far.
	const firstWork, growth, growingShare, shrinkingShare = 1e5, 1.3, 0.7, 0.2
	defer func() { e.HasEnded = true }()
	if e.Budget = b; e.IsDone || !e.Settle() {
		return
	}
	e.startDelayed(1e-3 * (e.root.upper - e.root.lower))
	e.root, e.negligible = e.newPoint(e.layers[0][0], 0, []float64{1}), 1e-14*e.scale
	e.Cap(e.root.upper)
	for work := firstWork; !e.IsDone; work *= growth {
		if b.Room() < e.Bytes {
			e.forget()
		}
		began := b.Spent()
		soFar := func() float64 { return float64(b.Spent() - began) }
		if !e.sweepFor(work) || e.playable && !e.IsDone && !(e.grow(growingShare*soFar()) && e.shrink(shrinkingShare*soFar())) {
			return
		}
		if !e.open(e.root) && (!e.playable || e.graph.value >= e.root.lower-e.negligible) {
			return
		}
		// The first sweeps may take far more than they were given.
		work = max(work, 0.4*soFar())
	}
}

// sweepFor shares some work between the two aims, by what each has lately gained for it. A better plan counts for more than a lower bound.
func (e *Endless) sweepFor(work float64) bool {
	const leastShare, valueWeight = 0.15, 10
	var shares [2]float64
	if e.playable {
		shares[atValue] = min(max(e.gainRates[atValue]/(e.gainRates[atBound]+e.gainRates[atValue]), leastShare), 1-leastShare)
	}
	shares[atBound] = 1 - shares[atValue]
	for _, e.aim = range []aim{atValue, atBound} {
		before, began := *e.root, e.Budget.Spent()
		for float64(e.Budget.Spent()-began) < work*shares[e.aim] && !e.IsDone {
			if _, ok := e.sweep(firstWidth); !ok {
				return false
			}
			e.Cap(e.root.upper)
		}
		gain := float64(valueWeight*(e.root.lower-before.lower)) + before.upper - e.root.upper
		e.gainRates[e.aim] = max(gain, 1e-200) / float64(e.Budget.Spent()-began+1)
	}
	return true
}

// Close gives back the memory, and reports whether there was too little.
func (e *Endless) Close() bool {
	e.Release(0)
	return e.OutOfMemory
}
