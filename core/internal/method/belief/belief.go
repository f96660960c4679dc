// Package belief solves a diagram with full recall in the space of beliefs.
//
// The past matters to one agent only through the distribution of the interface, the hidden variables
// that separate it from the future. Each sweep goes forward to select the beliefs where most may be
// gained, and back to tighten two bounds there (Walraven and Spaan 2019). The lower one is a set of
// plans with their exact values, and so a controller. Where the two meet, that is proven optimal.
//
// The same sweeps serve a loop, whose stages come again. There the plans only guide a graph with cycles, which is valued by itself.
package belief

import (
	"math"
	"math/rand/v2"
	"slices"

	"limid/core/internal/budget"
	"limid/core/internal/chain"
	"limid/core/internal/method"
	"limid/core/internal/record"
)

// Solver finds a controller and a bound for a part in which each decision knows all that those before it did.
type Solver struct{}

func (Solver) Applies(p *method.Part) bool { return applies(p, true) }

func (Solver) Run(p *method.Part, b *budget.Budget) { run(p, b) }

// Twin bounds any other part by what its decisions could reach if they did.
type Twin struct{}

func (Twin) Applies(p *method.Part) bool { return applies(p, false) }

func (Twin) Run(p *method.Part, b *budget.Budget) { run(p, b) }

func applies(p *method.Part, wantsPlayable bool) bool {
	if p.Sight == nil {
		return false
	}
	steps, playable := stepsOf(p.Diagram, p.Sight)
	return len(steps) > 1 && playable == wantsPlayable
}

type solver struct {
	steps  []chain.Step
	layers [][]*stage
	// loop is set where the layers have no end. A sweep goes to some depth.
	loop  *chain.Loop
	depth int
	scanner
	random *rand.Rand
	root   *point
	aim    aim
	sweeps int
	// plans counts those made, and made has those of the stage in hand.
	plans uint64
	made  map[uint64]*plan
	// negligible is a gap that is not worth closing.
	negligible float64

	// The rest is scratch space.
	middle, next, arena []float64
	following, chosen   []*plan
	visits              [][]visit
	candidates          []candidate
	places              map[placed]int
}

func newSolver(c chain.Chain, bytes float64, seed uint64, b *budget.Budget) (s *solver, widest int) {
	layers, widest := layersOf(c)
	s = &solver{layers: layers, scanner: newScanner(widest), random: rand.New(rand.NewPCG(seed, 0)), made: map[uint64]*plan{}, places: map[placed]int{}}
	s.Budget, s.Bytes = b, bytes
	return s, widest
}

func run(p *method.Part, b *budget.Budget) {
	steps, playable := stepsOf(p.Diagram, p.Sight)
	c, bytes := chain.New(p.Diagram, steps, true, b)
	if c == nil {
		return
	}
	s, widest := newSolver(c, bytes, p.Random.Uint64(), b)
	s.steps, s.depth = steps, len(c)-2
	defer func() {
		s.Release(0)
		p.Cramped = p.Cramped || s.OutOfMemory
	}()
	if !s.start() {
		return
	}
	s.root = s.newPoint(s.layers[0][0], 0, []float64{1})
	paces := [2]pace{{width: firstWidth, gainRate: math.Inf(1)}, {width: firstWidth, gainRate: math.Inf(1)}}
	for idle := 0; idle < 2; {
		if playable {
			p.Offer(s.root.lower, s.strategy)
		}
		p.Cap(s.root.upper)
		// The twin's bound cannot fall below its own strategy.
		if p.Proven() || !playable && s.root.lower >= p.Bound {
			return
		}
		s.negligible, s.aim = record.Rounding(s.root.lower)/4, atBound
		if playable && widest > fewStates && paces[atValue].leads(&paces[atBound]) {
			s.aim = atValue
		}
		pace := &paces[s.aim]
		if 3*pace.bytes > b.Room() {
			s.forget()
		}
		start, held, before := b.Spent(), s.Bytes, *s.root
		whole, ok := s.sweep(pace.next(float64(b.Left()), b.Room()))
		pace.bytes = s.Bytes - held
		if !ok {
			return
		}
		// A better strategy counts for more than a lower bound, and neither aim is ever given up for good.
		const valueWeight, leastShare = 2, 1e-3
		gain := float64(valueWeight*(s.root.lower-before.lower)) + before.upper - s.root.upper
		pace.note(float64(b.Spent()-start), whole, gain+float64(leastShare*(before.upper-before.lower)))
		if !whole || gain > 0 {
			idle = 0
		} else if s.aim == atBound {
			idle++
		}
	}
}

// An aim is what a sweep is mostly for. One at the value spares the upper bound, and so can be wider.
type aim int

const (
	atBound aim = iota
	atValue
)

// With no more states than this the bounds can meet, and every sweep aims at that.
const fewStates = 16

// sweep reports whether it has selected every belief that may matter.
func (s *solver) sweep(width int) (whole, ok bool) {
	s.sweeps++
	if whole, ok = s.explore(width); !ok {
		return false, false
	}
	for _, visits := range slices.Backward(s.visits) {
		clear(s.made)
		for _, v := range visits {
			p := v.point
			if !p.isSelected {
				p.isSelected, v.at.selected, p.mass = true, append(v.at.selected, p), 0
			}
			mass, upper := p.mass+v.mass, p.upper
			p.mass = v.mass
			s.backUp(v.at, p)
			// The stages of a loop come again, so what is found counts at once.
			if p.mass = mass; s.loop != nil {
				if s.Work += v.at.addPlan(p.best); p.upper < upper && s.aim == atBound {
					s.Work += v.at.addTeeth(p)
				}
				v.at.backups++
			}
			if !s.Settle() {
				return false, false
			}
		}
		for _, v := range visits {
			s.pruneStage(v.at)
		}
	}
	return whole, true
}

// pruneStage chooses the plans and the anchors to keep. In a loop it waits until that is worth the work.
func (s *solver) pruneStage(at *stage) {
	others := 8
	if s.loop != nil {
		others = len(at.plans) / 2
	}
	if len(at.selected) == 0 || s.loop != nil && at.backups < 8+len(at.anchors)/8 {
		return
	}
	if s.aim == atBound || s.loop != nil {
		s.backUpCorners(at)
		s.Work += at.keepAnchors()
	}
	s.Work += at.keepPlans(others)
	for _, p := range at.selected {
		p.isSelected = false
	}
	at.selected, at.backups = at.selected[:0], 0
}

// forget makes room by dropping the points that nothing interpolates between. The plans stay.
func (s *solver) forget() {
	freed := 0
	for _, layer := range s.layers[1:] {
		for _, at := range layer {
			freed += len(at.points) * at.pointBytes()
			at.points = make(map[uint64]*point, len(at.anchors))
			for _, p := range at.anchors {
				at.points[keyOf(p.belief)] = p
			}
			freed -= len(at.points) * at.pointBytes()
			s.Work += int64(len(at.anchors) * (40 + 3*at.States()))
		}
	}
	s.Release(max(s.Bytes-float64(freed), 0))
}
