package belief

import (
	"cmp"
	"math"
	"slices"

	"limid/core/internal/kernel"
	"limid/internal/lean"
)

// A plan is an action with a plan for each of its outcomes: a node of a controller. Its values, by state, are exact.
type plan struct {
	at     *stage
	values []float64
	action int32
	next   []*plan
	// isKept is set while it is part of its stage's lower bound.
	isKept bool
	// id tells it from all others. weight is that of the beliefs at which it has lately been the best.
	id     uint64
	weight float64
}

// A point is a belief at which both bounds are kept.
type point struct {
	belief []float64
	best   *plan
	// lower is the value of best there. actionBounds has, by action, a value that it cannot exceed, and upper is the largest.
	lower, upper float64
	actionBounds []float64
	// mass is how much of the current sweep goes through it.
	mass float64
	// sweep is the last that backed it up. isSelected is set while it is among its stage's selected points.
	sweep      int
	isSelected bool
}

// bounds enclose a stage's value function, which is convex in the belief.
type bounds struct {
	points map[uint64]*point
	// selected are the points that were backed up since the stage last chose what to keep.
	selected []*point
	backups  int

	// The lower bound is the best of the plans.
	plans      []*plan
	planValues vectors

	// The upper bound is the least of two. One is the best of the informed vectors, each for an action.
	informed        [][]float64
	informedActions []int32
	informedValues  vectors
	// In a loop, the delayed bound may stand in for them.
	delayed vectors
	// The other is sawtooth interpolation between the corners, where the state is certain, and some points.
	corners    []float64
	nextCorner int
	anchors    []*point
	sawteeth   []tooth
}

// lowerAt finds a good plan for a belief, and its value there.
func (s *scanner) lowerAt(at *stage, belief []float64) (*plan, float64) {
	// Among many states, most are very unlikely and seldom change the choice. The value still counts them.
	const many, unlikely = 32, 1e-5
	negligible := 0.0
	if len(belief) > many {
		negligible = unlikely
	}
	i, value := s.best(&at.planValues, belief, negligible)
	if negligible > 0 {
		value = kernel.Dot(belief, at.plans[i].values)
	}
	return at.plans[i], value
}

// A tooth is one nonzero entry of a sawtooth point, or anchor. The anchor lowers the corners' bound at a belief by the least,
// over its teeth, of the state's probability times the depth. The teeth of each anchor are adjacent, with the likeliest state first.
type tooth struct {
	// left counts this tooth and those after it of the same anchor.
	state, left int32
	depth       float64
}

// informedAt is the informed bound at a belief. It also gives that of each action, unless actionBounds is nil.
func (s *scanner) informedAt(at *stage, belief, actionBounds []float64) float64 {
	if at.delayed.count > 0 {
		return s.delayedOf(at, s.scan(&at.delayed, belief, 0), actionBounds)
	}
	_, upper := s.best(&at.informedValues, belief, 0)
	for action := range actionBounds {
		actionBounds[action] = math.Inf(-1)
	}
	for i := 0; actionBounds != nil && i < len(at.informedActions); i++ {
		actionBounds[at.informedActions[i]] = max(actionBounds[at.informedActions[i]], s.sums[i])
	}
	return upper
}

// upperAt is a value that no plan exceeds at a belief.
func (s *scanner) upperAt(at *stage, belief []float64) float64 {
	informed := s.informedAt(at, belief, nil)
	if len(at.sawteeth) == 0 {
		return informed
	}
	corners := kernel.Dot(belief, at.corners)
	deepest, teeth, looks := max(corners-informed, 0), at.sawteeth, 0
	for len(teeth) > 0 {
		own, depth := teeth[:teeth[0].left], math.MaxFloat64
		looks += 2
		for i := 0; i < len(own) && depth > deepest; i++ {
			if reach := belief[own[i].state] * own[i].depth; reach < depth {
				depth = reach
			}
			looks++
		}
		if teeth = teeth[len(own):]; depth > deepest {
			deepest = depth
		}
	}
	s.Work += int64(40 + 2*looks)
	// The difference may have lost digits.
	return min(informed, corners-deepest+0x1p-50*deepest)
}

// upperNear bounds a belief by one point that is the same but for rounding, with no loss of digits.
func (at *stage) upperNear(p *point, belief []float64) float64 {
	share := 1.0
	for state, q := range p.belief {
		if q > 0 && belief[state] < share*q {
			share = belief[state] / q
		}
	}
	upper := float64(share * p.upper)
	for state, q := range p.belief {
		upper += float64((belief[state] - float64(share*q)) * at.corners[state])
	}
	return upper
}

// keyOf is the same for beliefs whose probabilities agree to about twelve digits, but where rounding parts them.
func keyOf(belief []float64) (key uint64) {
	const dropped = 12
	for _, p := range belief {
		key = kernel.Hash(key, (math.Float64bits(p)+1<<(dropped-1))>>dropped)
	}
	return key
}

// The most plans and anchors that a stage keeps. Those that were used least are dropped.
// A stage with many states may have twice the plans, since its beliefs differ more.
const mostPlans, mostAnchors = 256, 1024

// keepPlans prunes the lower bound to the plans of the selected points, and up to some others that have lately been the best.
func (at *stage) keepPlans(others int) (work int64) {
	const fading = 0.25
	for _, p := range at.plans {
		p.weight *= fading
	}
	for _, p := range at.selected {
		p.best.weight += p.mass
		at.plans = append(at.plans, p.best)
	}
	lean.Sort(at.plans, func(a, b *plan) int { return cmp.Or(cmp.Compare(b.weight, a.weight), cmp.Compare(b.id, a.id)) })
	at.plans = slices.Compact(at.plans)
	kept := min(len(at.plans), min(max(mostPlans, at.States()), 2*mostPlans), len(at.Actions)+3*len(at.selected)/2+others)
	for k, p := range at.plans {
		p.isKept = k < kept
	}
	clear(at.plans[kept:])
	at.plans = at.plans[:kept]
	at.planValues.set(kept, at.States(), func(i int) []float64 { return at.plans[i].values })
	return int64(300 + 300*len(at.selected) + kept*(100+3*at.States()))
}

// addPlan adds one to the lower bound.
func (at *stage) addPlan(p *plan) (work int64) {
	if p.isKept {
		return 0
	}
	p.isKept, at.plans = true, append(at.plans, p)
	at.planValues.add(p.values)
	return int64(100 + 6*at.States())
}

// keepAnchors interpolates between the selected points with the most mass, and then those of earlier sweeps.
func (at *stage) keepAnchors() (work int64) {
	fresh := slices.Clone(at.selected)
	lean.Sort(fresh, func(a, b *point) int { return cmp.Compare(b.mass, a.mass) })
	at.anchors = append(fresh, slices.DeleteFunc(at.anchors, func(p *point) bool { return p.isSelected })...)
	at.anchors, at.sawteeth = slices.Clip(at.anchors[:min(len(at.anchors), mostAnchors)]), at.sawteeth[:0]
	for _, p := range at.anchors {
		work += at.addTeeth(p)
	}
	return work + int64(200*len(fresh))
}

// addTeeth adds a point to the sawtooth bound. It stays valid until the corners change.
func (at *stage) addTeeth(p *point) (work int64) {
	depth, first := kernel.Dot(p.belief, at.corners)-p.upper, len(at.sawteeth)
	for state, q := range p.belief {
		if q > 0 && depth > 0 {
			at.sawteeth = append(at.sawteeth, tooth{state: int32(state), depth: min(depth/q, math.MaxFloat64)})
		}
	}
	own := at.sawteeth[first:]
	// Most anchors are ruled out by their likeliest few states.
	for k := range min(len(own), 4) {
		least := k
		for i := k; i < len(own); i++ {
			if own[i].depth < own[least].depth {
				least = i
			}
		}
		own[k], own[least] = own[least], own[k]
	}
	if len(own) > 0 {
		own[0].left = int32(len(own))
	}
	return int64(80 + 4*at.States() + 12*len(own))
}
