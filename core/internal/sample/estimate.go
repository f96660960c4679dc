package sample

import (
	"math"

	"limid/core/internal/budget"
	"limid/core/internal/diagram"
	"limid/core/internal/expect"
	"limid/core/internal/kernel"
)

// An Estimate is a number with its standard error, which is 0 where the number is exact.
type Estimate struct{ Mean, StandardError float64 }

// Value estimates a strategy's expected utility from up to the given number of runs, and fewer
// if the budget stops. Only what is too wide to value exactly is left to the runs.
func Value(d *diagram.Diagram, strategy diagram.Strategy, runs int, seed uint64, b *budget.Budget) Estimate {
	const exactShare = 0.25
	exact, rest := valueApart(d, strategy, b.Share(exactShare))
	if len(rest) == 0 {
		return Estimate{Mean: exact}
	}
	s := NewSimulator(expect.Averaged(diagram.New(d.Nodes, rest), b), seed, b)
	s.Follow(strategy)
	s.AimAtHazards(ThisStrategy)
	value := s.Estimate(runs)
	value.Mean += exact
	return value
}

// Estimate is the weighted mean of some runs. The simulator has been aimed.
func (s *Simulator) Estimate(runs int) Estimate {
	// Sums are about a typical total and in units, so that neither a constant nor a huge scale spoils the squares.
	centre, unit := s.hazards.typicalTotal, s.hazards.unit
	var sum, squares, count float64
	for _, h := range s.hazards.all {
		s.Work += int64(len(h.stakes) * (3 + 4*len(h.Scope)))
	}
	s.hazards.clear()
	s.simulate(func(r Runs) bool {
		for run, total := range r.Totals {
			deviation := float64(r.Weights[run] * ((total - centre) / unit))
			sum, squares = sum+deviation, squares+float64(deviation*deviation)
		}
		s.countHazards(r)
		s.Work += 4 * int64(s.Length)
		count += float64(s.Length)
		return count < float64(runs)
	})
	variance := max(squares-sum*sum/count, 0) / (count - 1)
	return Estimate{centre + unit*sum/count, math.Hypot(unit*math.Sqrt(variance/count), s.hazards.unseen()/count)}
}

// Runs are a batch of simulated runs.
type Runs struct {
	// States is by node and then run.
	States [][]int32
	// Totals has each run's total utility. Rare events are forced, and Weights undo that: their mean is about 1.
	Totals, Weights []float64
}

// Play shows visit batches of runs until it returns false or the budget stops.
// It returns how much one more run could add to the weighted sum of the totals, by an outcome that these have missed.
func Play(d *diagram.Diagram, strategy diagram.Strategy, seed uint64, b *budget.Budget, visit func(Runs) bool) (unseen float64) {
	s := NewSimulator(d, seed, b)
	s.Follow(strategy)
	s.AimAtHazards(ThisStrategy)
	s.hazards.clear()
	s.simulate(func(r Runs) bool {
		s.countHazards(r)
		return visit(r)
	})
	return s.hazards.unseen()
}

// Shares counts how often each decision takes each action in some plain runs. It is by node.
func Shares(d *diagram.Diagram, strategy diagram.Strategy, runs int, seed uint64, b *budget.Budget) [][]float64 {
	s, shares, count := NewSimulator(d, seed, b), make([][]float64, len(d.Nodes)), 0
	s.Follow(strategy)
	s.simulate(func(r Runs) bool {
		for i, n := range d.Nodes {
			if shares[i] == nil && n.IsDecision() {
				shares[i] = make([]float64, n.Size)
			}
			if n.IsDecision() {
				kernel.Scatter(shares[i], r.States[i], r.Weights)
			}
		}
		count += s.Length
		return count < runs
	})
	for _, own := range shares {
		for action := range own {
			own[action] /= float64(count)
		}
	}
	return shares
}
