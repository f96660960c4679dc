package analysis

import (
	"cmp"
	"math"

	"limid/core/internal/budget"
	"limid/core/internal/factor"
	"limid/core/internal/kernel"
	"limid/core/internal/sample"
)

// However little memory is left, there is room for the few kilobytes of assuredRuns.
const assuredRuns, mostRuns = 256, 1 << 18

// simulate counts, in simulated runs, all that is not known exactly.
func (a *analyst) simulate() {
	// runWork is what it takes to sort a run in among the others.
	const runWork = 600
	if !a.valued && a.Known == nil {
		a.Value = sample.Value(a.Diagram, a.Strategy, mostRuns, a.Seed, a.sampling(0.2))
	}
	var c *census
	share := 0.8
	if a.Beliefs == "" {
		c, share = newCensus(a), 0.2
	}
	var runs []run
	most := min(mostRuns, max(assuredRuns, a.budget.Room()/(3*outcomeBytes)))
	b := a.sampling(share)
	unseen := sample.Play(a.Diagram, a.Strategy, a.Seed, b, func(played sample.Runs) bool {
		for i, total := range played.Totals {
			// A run whose weight has underflowed counts for nothing.
			if played.Weights[i] > 0 {
				runs = append(runs, run{total, played.Weights[i]})
			}
		}
		a.Runs += len(played.Totals)
		b.Spend(runWork * int64(len(played.Totals)))
		if c != nil {
			b.Spend(c.count(played))
		}
		return float64(a.Runs) < most
	})
	if a.Stop = cmp.Or(b.Stopped(), budget.Memory); a.Risk.Precision == "" {
		a.Risk = sampledRisk(runs, len(a.Diagram.Utilities), a.Alpha, unseen)
	}
	if c != nil {
		// Another seed makes the gains independent of the rows' means, so that their errors add up simply.
		skip := func(v factor.Var) bool { return a.Problem.IsMemory(v) || !a.Problem.MayDeviate(v, a.Strategy) }
		sample.Deviations(a.Diagram, a.Strategy, skip, a.Runs, ^a.Seed, a.sampling(0.8), c.countGains)
		c.conclude(unseen)
	}
}

func (a *analyst) sampling(share float64) *budget.Budget {
	work, b := a.afford(share)
	if a.Effort > 0 {
		// Twice the work would bring the errors down by less than a third.
		work /= 2
	}
	return b.Capped(int64(work))
}

// A census counts the states of the nodes and the rows of the policies.
type census struct {
	*analyst
	all mass
	// states is by node and state. The others are by decision and then row, or row and action.
	states        [][]mass
	totals, gains [][]tally
	rows          []int32
}

func newCensus(a *analyst) *census {
	c := &census{analyst: a}
	a.Policies, a.Beliefs = a.layOut(sampledRows, true), Sampled
	for _, n := range a.Diagram.Nodes {
		c.states = append(c.states, make([]mass, n.Size))
	}
	for _, p := range a.Policies {
		c.totals, c.gains = append(c.totals, make([]tally, len(p.Reach))), append(c.gains, make([]tally, len(p.Actions)))
	}
	return c
}

// rowsOf finds each run's row of a policy.
func (c *census) rowsOf(p *Policy, played sample.Runs) []int32 {
	c.rows = append(c.rows[:0], make([]int32, len(played.Totals))...)
	for _, v := range p.Observes {
		kernel.AddMultiple(c.rows, played.States[c.Diagram.At(v)], int32(p.Observes.Stride(v)))
	}
	return c.rows
}

// count takes in a batch of runs, and returns the work that this took.
func (c *census) count(played sample.Runs) int64 {
	for _, weight := range played.Weights {
		c.all.add(weight)
	}
	for node, masses := range c.states {
		for run, state := range played.States[node] {
			masses[state].add(played.Weights[run])
		}
	}
	for i := range c.Policies {
		p := &c.Policies[i]
		taken := played.States[c.Diagram.At(p.Decision)]
		for run, row := range c.rowsOf(p, played) {
			weight := played.Weights[run]
			c.totals[i][row].add(weight*played.Totals[run], weight)
			p.Actions[row*p.Decision.Size+taken[run]].Share += weight
		}
	}
	return int64(len(played.Totals) * (6*len(c.states) + 20*len(c.Policies)))
}

func (c *census) countGains(i int, played sample.Runs, actions []int32, gains []float64) {
	p := &c.Policies[i]
	taken := played.States[c.Diagram.At(p.Decision)]
	for run, row := range c.rowsOf(p, played) {
		tallies := c.gains[i][row*p.Decision.Size:]
		tallies[actions[run]].add(gains[run], played.Weights[run])
		// The action taken gains nothing, and is counted along with the one after it.
		if actions[run] == (taken[run]+1)%p.Decision.Size {
			tallies[taken[run]].add(0, played.Weights[run])
		}
	}
}

func (c *census) conclude(unseen float64) {
	c.Marginals = make([][]sample.Estimate, len(c.states))
	for node, masses := range c.states {
		for _, own := range masses {
			c.Marginals[node] = append(c.Marginals[node], own.shareOf(c.all))
		}
	}
	for i, p := range c.Policies {
		for row, totals := range c.totals[i] {
			p.Reach[row] = totals.shareOf(c.all)
			for k := range int(p.Decision.Size) {
				cell := row*int(p.Decision.Size) + k
				action, gains := &p.Actions[cell], c.gains[i][cell]
				if totals.mass.sum > 0 {
					action.Share /= totals.mass.sum
				}
				switch {
				case !action.Allowed || !totals.telling():
				case p.Chosen != nil && int(p.Chosen[row]) == k:
					action.Value, action.Gain = totals.estimate(unseen), sample.Estimate{}
				case gains.telling():
					played, gain := totals.estimate(unseen), gains.estimate(unseen)
					action.Value = sample.Estimate{Mean: played.Mean + gain.Mean, StandardError: math.Hypot(played.StandardError, gain.StandardError)}
					action.Gain = gain
				}
			}
		}
	}
}
