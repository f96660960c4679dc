package mdp

import (
	"math"
	"slices"

	"limid/core/internal/budget"
	"limid/core/internal/kernel"
	"limid/core/internal/process"
)

// ActionValues has, by layer of a decision and by entry, what it is worth to take that action once and then follow the strategy.
type ActionValues struct {
	// Values count from the decision on, in the unit of its own step. For the average they are only relative. They are NaN where a total has no limit.
	Values [][]float64
	// Means has the mean of a step in the long run, for the average.
	Means [][]float64
}

// ActionValues are those of the problem's fixed strategy, at each step from -1 up to some step.
func (p Problem) ActionValues(steps int, b *budget.Budget) (byStep map[int]ActionValues, err error) {
	byStep = map[int]ActionValues{}
	p.valued = func(step int, values func() ActionValues) {
		if step < steps {
			byStep[step] = values()
		}
	}
	if p.Cycle > 0 && !p.Ends {
		e := p.newEndless(b)
		if _, isStationary := p.Discount(); !isStationary {
			_, err = e.solveByColumn()
		} else {
			_, err = e.iteratePolicies()
		}
		return byStep, err
	}
	// The first steps each get a run, so that none is passed over.
	var runs Strategy
	for _, run := range p.Fixed {
		for ; run.Times > 1 && len(runs) <= steps; run.Times-- {
			runs = append(runs, Run{run.Segment, 1, run.Choices})
		}
		runs = append(runs, run)
	}
	p.Fixed = runs
	p.backwardInduction(math.Inf(1), b)
	return byStep, nil
}

func (e *endless) actionValues(o, byGain *process.Operator, offset float64) (a ActionValues) {
	if !e.Average {
		a.Values = o.ActionValues(offset)
	} else if a.Values, a.Means = o.ActionValues(0), o.ActionValues(0); byGain == nil {
		for _, means := range a.Means {
			for entry := range means {
				means[entry] = offset
			}
		}
	}
	if byGain == nil {
		return a
	}
	gains := byGain.ActionValues(0)
	if e.Average {
		a.Means = gains
	}
	for k := 0; k < len(gains) && !e.Average; k++ {
		for entry, gain := range gains[k] {
			if gain != 0 {
				a.Values[k][entry] = math.NaN()
			}
		}
	}
	return a
}

// A LongRun is where the fixed strategy of an endless problem leads. Its slices are by state of the cycle's first layer.
type LongRun struct {
	// Shares has the share of the steps in the long run. Occupancy has the share of those that count
	// towards the value: by their discount, or until the process comes to rest.
	Shares, Occupancy []float64
	// Recurs marks the states of the closed classes.
	Recurs []bool
	// Chances has, by closed class, that of ending up in it, and Gains the mean of a step there.
	Chances, Gains []float64
}

// LongRun fails where the equations do not fit the budget.
func (p Problem) LongRun(b *budget.Budget) (r LongRun, err error) {
	n, e := p.Segments[p.Cycle][0].States(), p.newEndless(b)
	following, runs := e.cycle.Follow(e.choices), slices.Clone(p.Fixed)
	for at, run := range runs {
		runs[at].Choices = run.Choices.Completed(p.Segments[run.Segment])
	}
	chain, rewards := following.Chain(1)
	entering, a := e.entering(runs, chain.Rows()), chain.Analyze(false, b)
	if a == nil {
		return r, ErrUnsolved
	}
	visits, steps := a.Visits(entering), stepsOf(n, chain)
	r.Shares, r.Recurs = make([]float64, chain.Rows()), make([]bool, chain.Rows())
	for _, class := range a.Classes {
		length := a.PerCycle(class, steps)
		r.Chances, r.Gains = append(r.Chances, visits[class[0]]), append(r.Gains, a.PerCycle(class, rewards)/length)
		for _, state := range class {
			r.Shares[state], r.Recurs[state] = max(visits[class[0]]*a.Cycle[state]/length, 0), true
		}
	}
	if e.discount < 1 && !a.Failed {
		chain, _ = following.Chain(e.discount)
		if a = chain.Analyze(a.Iterates, b); a != nil {
			visits = a.Visits(entering)
		}
	}
	if a == nil || a.Failed {
		return r, ErrUnsolved
	}
	if r.Shares = r.Shares[:n]; p.Average {
		visits = r.Shares
	}
	r.Occupancy = scale(nil, visits[:n], 0, 1/kernel.Dot(visits[:n], steps))
	return r, nil
}
