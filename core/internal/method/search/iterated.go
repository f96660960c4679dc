package search

import (
	"math"
	"math/rand/v2"
	"slices"

	"limid/core/internal/diagram"
	"limid/core/internal/record"
)

const (
	// window is how many neighbouring decisions adapt to a kick, so that a kick's cost does not grow with the horizon.
	window = 12
	// patience is how many kicks in a row may fail, for each window, before a restart.
	patience = 60
	// Where neighbouring choices must all shift together, only a fresh start helps. So a third of the work goes to runs with no patience at all.
	hastyShare = 1.0 / 3
	// Greedy Search takes time in the square of the decisions, and beyond these more than restarts that do better.
	mostForGreedy = 2 * window
)

// ClimbFromEach climbs from a given strategy, if any, from the informed or the unshared one, and by the paper's methods. The diagram is the tree's.
func (c *Climber) ClimbFromEach(d *diagram.Diagram, given diagram.Strategy) bool {
	if given != nil && !c.ClimbFrom(given) || !c.Temporal() {
		return false
	}
	if d.SharesPolicies() {
		if !c.climbFromUnshared(d) {
			return false
		}
	} else if informed := Informed(d, c.budget); informed != nil && !c.ClimbFrom(informed) {
		return false
	}
	return (len(c.backwards) > mostForGreedy || c.Greedy()) && c.Anneal(PaperSchedule)
}

// Endless is a number of restarts that is never reached.
const Endless = math.MaxInt

// NoHint leaves every restart to chance.
func NoHint() diagram.Strategy { return nil }

// Explore is iterated local search from the current strategy. It kicks local maxima and restarts
// until the budget stops, or the given number of restarts in a row have found nothing better.
// Every other restart is from what hint gives, unless that is nil.
func (c *Climber) Explore(random *rand.Rand, fruitless int, hint func() diagram.Strategy) {
	s := iteration{Climber: c, random: random}
	for _, choices := range c.choices {
		s.home = append(s.home, slices.Clone(choices))
	}
	adopted := math.Inf(-1)
	for failures, restarts := 0, 0; failures < fruitless; failures, restarts = failures+1, restarts+1 {
		best := c.record.Value
		if !s.explore() || !s.restartHastily() {
			return
		}
		if c.record.Value-best > record.Rounding(best) {
			failures = 0
		}
		var from diagram.Strategy
		// Another method may have found a better place to go on from.
		if c.record.Value-c.best > record.Rounding(c.best) && c.record.Value > adopted {
			adopted, from = c.record.Value, c.record.Strategy
		} else if restarts%2 == 0 {
			from = hint()
		}
		if from == nil && !s.restart() || from != nil && !c.ClimbFrom(from) {
			return
		}
	}
}

// An iteration has a home: the local maximum that it returns to when a move fails.
type iteration struct {
	*Climber
	random    *rand.Rand
	home      [][]int32
	homeValue float64
	// place is that of the last neighbourhood, which may hang over either end.
	place int
	// hasty is the work of restartHastily.
	hasty int64
}

func (s *iteration) restart() bool {
	s.toBeat = s.best
	for _, i := range s.forwards() {
		s.scramble(i, 1, s.random.Float64())
	}
	order := s.backwards
	if s.random.IntN(2) == 0 {
		order = s.shuffled(s.random)
	}
	return s.cool(order, 0.3*s.random.Float64())
}

// restartHastily climbs from scratch, without kicks, until that has had its share of the work.
func (s *iteration) restartHastily() bool {
	for float64(s.hasty) < hastyShare*float64(s.budget.Spent()) {
		start := s.budget.Spent()
		if !s.restart() {
			return false
		}
		s.hasty += s.budget.Spent() - start + 1
	}
	return true
}

func (s *iteration) explore() bool {
	s.settle(s.backwards)
	for failures := 0; failures < patience*(1+len(s.backwards)/window); failures++ {
		order := s.neighbourhood()
		s.toBeat = s.homeValue
		move := s.kick
		if failures%3 == 2 {
			move = s.updateTogether
		}
		if !move(order) {
			return false
		}
		if s.gained(s.homeValue) {
			failures = 0
		}
		if s.value >= s.homeValue {
			s.settle(order)
			continue
		}
		for _, i := range order {
			s.set(i, s.home[i], 0)
		}
	}
	return true
}

func (s *iteration) settle(order []int) {
	for _, i := range order {
		copy(s.home[i], s.choices[i])
	}
	s.homeValue = s.value
}

// neighbourhood is a random window of decisions, last to first. It lies a
// short way on from the one before, since messages must be passed all the way between.
func (s *iteration) neighbourhood() []int {
	n := len(s.backwards)
	s.place = (s.place + s.random.IntN(min(n+window, 4*window))) % (n + window)
	first := min(max(s.place-window, 0), max(n-window, 0))
	return s.backwards[first:min(first+window, n)]
}

// scramble gives a random action to one row in every few.
func (s *iteration) scramble(i, few int, odds float64) {
	choices := append(s.scratch[:0], s.choices[i]...)
	for row := range choices {
		if few == 1 || s.random.IntN(few) == 0 {
			choices[row] = s.random.Int32N(s.tree.Decisions[i].Size)
		}
	}
	s.set(i, choices, odds)
}

// kick replaces a few neighbouring policies by random ones, softens the rest, and anneals briefly.
func (s *iteration) kick(order []int) bool {
	first := s.random.IntN(len(order))
	kicked := order[first:min(first+1+s.random.IntN(2), len(order))]
	// Where moves are certain and many actions tie, only the faintest slips tell them apart.
	u := s.random.Float64()
	odds := 0.3 * u * u * u * u
	for _, i := range order {
		s.set(i, s.choices[i], odds)
	}
	for _, i := range kicked {
		// All of a shared policy would be a restart.
		s.scramble(i, min(len(s.copies[i]), 4), odds)
	}
	return s.cool(order, odds)
}

func (s *iteration) cool(order []int, odds float64) bool {
	return s.cycle(order, odds) && s.cycle(order, odds/3) && s.climb(order)
}

// updateTogether changes several policies as one move: it forces a worse action
// on one row, and lets all the other policies answer before that one may change back.
func (s *iteration) updateTogether(order []int) bool {
	forced := order[s.random.IntN(len(order))]
	reach := s.tree.Reach(forced)
	if reach == nil {
		return false
	}
	row := 0
	for left := s.random.Float64() - reach[0]; left > 0 && row+1 < len(reach); left -= reach[row] {
		row++
	}
	choices, actions := append(s.scratch[:0], s.choices[forced]...), s.tree.Decisions[forced].Size
	choices[row] = (choices[row] + 1 + s.random.Int32N(actions-1)) % actions
	s.set(forced, choices, 0)
	for range 2 {
		for _, i := range order {
			if i != forced && !s.update(i, 0) {
				return false
			}
		}
	}
	return s.climb(order)
}
