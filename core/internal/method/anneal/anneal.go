// Package anneal searches the constant strategies by simulated annealing, with no junction tree.
package anneal

import (
	"cmp"
	"math"
	"math/rand/v2"

	"limid/core/internal/budget"
	"limid/core/internal/diagram"
	"limid/core/internal/expect"
	"limid/core/internal/factor"
	"limid/core/internal/method"
	"limid/internal/lean"
)

// Constants suits a part whose utilities, with its chances averaged out, are small tables over its decisions.
type Constants struct{}

func (Constants) Applies(p *method.Part) bool { return p.Tree == nil && len(p.Diagram.Decisions()) > 1 }

func (Constants) Run(p *method.Part, b *budget.Budget) {
	// Where decisions see something, constants are only a floor, and get no more than these sweeps.
	const firstSweeps, floorSweeps = 8, 256
	mostSweeps := math.MaxInt
	blind := p.Diagram.Replacing(func(n diagram.Node) diagram.Node {
		if len(n.Parents) > 0 {
			mostSweeps = floorSweeps
		}
		return diagram.Node{Var: n.Var}
	})
	d := expect.Averaged(blind, b)
	if !b.Spend(1000*int64(len(d.Nodes)+len(d.Utilities))) || len(d.Tables()) > 0 {
		return
	}
	s := newSearch(d, rand.New(rand.NewPCG(p.Random.Uint64(), 0)), b)
	s.descend()
	hot := s.typicalBarrier()
	// Longer runs take turns with fresh short ones, as in the sequence of Luby, Sinclair and Zuckerman (1993).
	for run, length := 1, 1; b.Stopped() == "" && firstSweeps*length <= mostSweeps; {
		p.Offer(s.value(), s.strategy)
		s.cool(hot, firstSweeps*length*length)
		s.descend()
		if length *= 2; run&-run < length {
			run, length = run+1, 1
		}
	}
	p.Offer(s.value(), s.strategy)
}

// A search holds an action for each decision, and what each other action would be worth beside the others'.
type search struct {
	*diagram.Diagram
	random *rand.Rand
	budget.Account

	actions []int32
	scores  [][]float64
	// cells has the current cell of each utility, and links the utilities of each decision.
	cells []int
	links [][]link
	// members has the links of each utility.
	members [][]link
}

type link struct{ decision, utility, stride int }

func newSearch(d *diagram.Diagram, random *rand.Rand, b *budget.Budget) *search {
	s := &search{
		Diagram: d, random: random, Account: budget.Account{Budget: b}, actions: make([]int32, len(d.Nodes)), scores: make([][]float64, len(d.Nodes)),
		cells: make([]int, len(d.Utilities)), links: make([][]link, len(d.Nodes)), members: make([][]link, len(d.Utilities)),
	}
	for i, n := range d.Nodes {
		s.scores[i] = make([]float64, n.Size)
	}
	for u, t := range d.Utilities {
		for _, v := range t.Scope {
			l := link{d.At(v), u, t.Scope.Stride(v)}
			s.links[l.decision], s.members[u] = append(s.links[l.decision], l), append(s.members[u], l)
		}
	}
	return s
}

// rescore starts the scores afresh, since huge penalties that come and go leave their rounding behind.
func (s *search) rescore() {
	for i, links := range s.links {
		clear(s.scores[i])
		for _, l := range links {
			s.add(l, 1)
		}
	}
}

// add counts a utility into the scores of one of its decisions, with a sign.
func (s *search) add(l link, sign float64) {
	values, cell := s.Utilities[l.utility].Values, s.cells[l.utility]-int(s.actions[l.decision])*l.stride
	for action := range s.scores[l.decision] {
		s.scores[l.decision][action] += sign * values[cell+action*l.stride]
	}
	s.Work += int64(24 + 3*len(s.scores[l.decision]))
}

func (s *search) move(decision int, action int32) {
	for _, own := range s.links[decision] {
		s.addToOthers(own, -1)
		s.cells[own.utility] += int(action-s.actions[decision]) * own.stride
		s.addToOthers(own, 1)
	}
	s.actions[decision] = action
}

func (s *search) addToOthers(own link, sign float64) {
	for _, l := range s.members[own.utility] {
		if l.decision != own.decision {
			s.add(l, sign)
		}
	}
}

// descend gives each decision its best action, until none changes.
func (s *search) descend() {
	const mostSweeps = 20
	s.rescore()
	for sweep, changed := 0, true; changed && sweep < mostSweeps; sweep++ {
		changed = false
		for i, scores := range s.scores {
			if best := factor.ArgMax(scores); factor.Exceeds(scores[best], scores[s.actions[i]]) {
				s.move(i, int32(best))
				changed = true
			}
			s.Work += int64(10 + 3*len(scores))
		}
		changed = s.Settle() && changed
	}
}

// typicalBarrier is the median loss of a move, at a local maximum.
func (s *search) typicalBarrier() float64 {
	losses := []float64{s.Unit()}
	for i, scores := range s.scores {
		for _, score := range scores {
			if loss := scores[s.actions[i]] - score; loss > 0 {
				losses = append(losses, loss)
			}
		}
	}
	lean.Sort(losses, cmp.Compare)
	return losses[len(losses)/2]
}

// cool makes some sweeps of Metropolis moves, from a temperature at which a typical barrier is often crossed down to one at which none is.
func (s *search) cool(barrier float64, sweeps int) {
	const hottest, halvings = 0.5, 4
	for sweep := 0; sweep < sweeps && s.Settle(); sweep++ {
		temperature := hottest * barrier * math.Exp2(-halvings*float64(sweep)/float64(sweeps))
		for i, scores := range s.scores {
			action := s.random.Int32N(int32(len(scores) - 1))
			if action >= s.actions[i] {
				action++
			}
			if loss := scores[s.actions[i]] - scores[action]; loss <= 0 || loss < 16*temperature && s.random.Float64() < math.Exp2(-loss/temperature) {
				s.move(i, action)
			}
		}
		s.Work += 35 * int64(len(s.scores))
	}
}

func (s *search) value() (sum float64) {
	for u, t := range s.Utilities {
		sum += t.Values[s.cells[u]]
	}
	s.Work += 4 * int64(len(s.Utilities))
	return sum
}

func (s *search) strategy() diagram.Strategy {
	strategy := make(diagram.Strategy, len(s.Nodes))
	for i, n := range s.Nodes {
		strategy[n.Var] = diagram.Always(int(s.actions[i]))
	}
	s.Work += 300 * int64(len(s.Nodes))
	return strategy
}
