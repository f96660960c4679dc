package analysis

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"limid/core/internal/budget"
	"limid/core/internal/diagram"
	"limid/core/internal/method/mdp"
	"limid/core/internal/plan"
	"limid/core/internal/process"
	"limid/core/internal/record"
	"limid/core/model"
	"limid/core/query"
)

// A Trace follows a strategy through a process whose segments are all detailed.
type Trace struct {
	*plan.Process
	// Problem has the strategy as its Fixed. A choice that it leaves open affects nothing that is asked for.
	Problem mdp.Problem
	longRun mdp.LongRun
	budget  *budget.Budget
}

// NewTrace fails where the steps are too many to go through, or the long run cannot be found.
func NewTrace(p *plan.Process, problem mdp.Problem, b *budget.Budget) (t *Trace, err error) {
	t = &Trace{Process: p, Problem: problem, budget: b}
	if p.IsEndless() {
		t.longRun, err = problem.LongRun(b.Unstoppable())
		return t, err
	}
	if p.Steps.Bytes*float64(p.Written.Steps) > 100*query.DefaultWork {
		return nil, process.ErrTooWide
	}
	return t, nil
}

// StepsThatFit counts the steps whose marginals a result has room for, at about 100 bytes a number.
func (t *Trace) StepsThatFit() int {
	numbers := 1.0
	for _, l := range t.Steps.Segments[t.Steps.Cycle] {
		numbers += float64(t.Steps.Nodes[max(l.Node, 0)].Size)
	}
	return int(min(t.budget.Room()/(100*numbers), model.MaxSteps))
}

// eachLayer goes forward, and shows visit the weights of the states of each layer at each step.
// The cycle of an endless model comes once, from the given weights.
func (t *Trace) eachLayer(inCycle []float64, visit func(step, k int, l *process.Layer, entries []int32, weights []float64) bool) {
	weights, step := []float64{1}, -1
	for _, run := range t.Problem.Fixed {
		segment := t.Steps.Segments[run.Segment]
		if t.IsEndless() && run.Segment == t.Steps.Cycle {
			weights, run.Times = inCycle, 1
		}
		choices := run.Choices.Completed(segment)
		for range run.Times {
			for k, l := range segment {
				if !visit(step, k, l, choices[k], weights) {
					return
				}
				weights = l.Forward(weights, choices[k])
				t.budget.Spend(int64(200 + 6*len(l.Columns)))
			}
			step++
		}
	}
}

// Marginals has those of the nodes whose names pass a test. In an endless model, a node's own name has its shares in the long run.
func (t *Trace) Marginals(isAsked func(name string) bool) map[string][]float64 {
	marginals := map[string][]float64{}
	t.eachLayer(t.longRun.Shares, func(step, _ int, l *process.Layer, entries []int32, weights []float64) bool {
		name := t.NameAt(l.Node, step)
		if name == "" || !isAsked(name) {
			return true
		}
		marginal := make([]float64, t.Steps.Nodes[l.Node].Size)
		for state, weight := range weights {
			for entry := l.Starts[state]; entry < l.Starts[state+1] && !l.IsDecision; entry++ {
				marginal[l.Outcomes[entry]] += float64(weight * l.Values[entry])
			}
			if l.IsDecision {
				marginal[l.Outcomes[entries[state]]] += weight
			}
		}
		for state, p := range marginal {
			marginal[state] = min(p, 1)
		}
		marginals[name] = marginal
		return true
	})
	return marginals
}

// ActionValues has those of the decisions that come once, and of the first steps or, in an endless model, of the own names.
// Past mostRows, the rows of a decision are one group.
func (t *Trace) ActionValues(mostRows int) (map[string]query.ActionValues, error) {
	const mostCells = 1 << 18
	mostRows = cmp.Or(mostRows, exactRows)
	steps, cells := t.Steps.Cycle, 1
	for _, l := range t.Steps.Segments[t.Steps.Cycle] {
		if l.IsDecision {
			cells += l.States() * int(t.Steps.Nodes[l.Node].Size)
		}
	}
	if !t.IsEndless() {
		steps = max(mostCells/cells, 1)
	}
	byStep, err := t.Problem.ActionValues(steps, t.budget.Unstoppable())
	if err != nil {
		return nil, err
	}
	// past has, by state, the utility so far times the state's weight.
	all, past := map[string]query.ActionValues{}, []float64{0}
	discount, _ := t.Problem.Discount()
	t.eachLayer(t.longRun.Occupancy, func(step, k int, l *process.Layer, entries []int32, weights []float64) bool {
		if step >= steps {
			return false
		}
		unit := math.Pow(discount, float64(max(step, 0)))
		if t.IsEndless() && step == t.Steps.Cycle-1 {
			past, unit = make([]float64, len(weights)), 1
		}
		for column, rewards := range l.Rewards {
			weight := t.Problem.Weights[column] * math.Pow(t.Steps.Discounts[column], float64(max(step, 0)))
			for state, reward := range rewards {
				past[state] += float64(weights[state] * weight * reward)
			}
		}
		name := t.NameAt(l.Node, step)
		if at, _ := t.Locate(name); l.IsDecision && t.Steps.Nodes[l.Node].Size > 1 && (!t.IsEndless() || !t.Names().Node(name).Repeats || at.Step < 0) {
			all[name] = t.rowsOf(step, l, decisionTrace{entries, weights, past, unit, byStep[step], k}, mostRows)
		}
		past = l.Forward(past, entries)
		return true
	})
	return all, nil
}

// A decisionTrace has the entries that a layer's states take, their weights, and those times their past utility.
type decisionTrace struct {
	entries       []int32
	weights, past []float64
	// unit is what one of the action values counts. They are those of the k-th layer.
	unit float64
	mdp.ActionValues
	k int
}

func (t *Trace) rowsOf(step int, l *process.Layer, d decisionTrace, mostRows int) (a query.ActionValues) {
	node, count := &t.Steps.Nodes[l.Node], 1
	var reads []int32
	for _, v := range slices.Concat(node.Observes, node.Reads) {
		if observed, isOpen := t.Observed(v, l.Node, step); isOpen && !slices.Contains(reads, v) {
			reads, a.Observes, count = append(reads, v), append(a.Observes, observed), model.Times(count, len(observed.States))
		}
	}
	if a.Grouped = count > mostRows; a.Grouped {
		reads, a.Observes, count = nil, nil, 1
	}
	rows, states := t.Steps.Rows(l, reads), make([][]int, count)
	for state, row := range rows {
		states[row] = append(states[row], state)
	}
	for _, own := range states {
		row := query.Row{Actions: make([]query.ActionValue, node.Size)}
		for _, state := range own {
			row.Probability.Value += d.weights[state]
		}
		allowing := make([]int, node.Size)
		for _, state := range own {
			// A row that is one state has its values even where the strategy never comes to it.
			share, past, played := d.weights[state]/row.Probability.Value, d.past[state]/row.Probability.Value, d.entries[state]
			if len(own) == 1 && t.IsEndless() && step == t.Steps.Cycle-1 {
				share, past = 1, 0
			}
			if row.Chosen = int(l.Outcomes[played]); share > 0 {
				row.Actions[row.Chosen].Share += share
			}
			for entry := l.Starts[state]; entry < l.Starts[state+1]; entry++ {
				action, value, gain := &row.Actions[l.Outcomes[entry]], d.unit*d.Values[d.k][entry], d.unit*(d.Values[d.k][entry]-d.Values[d.k][played])
				if d.Means != nil {
					if value, past = d.Means[d.k][entry], 0; math.Abs(value-d.Means[d.k][played]) > record.Rounding(value) || node.Step == process.Once {
						gain = value - d.Means[d.k][played]
					}
				}
				if allowing[l.Outcomes[entry]]++; share != 0 {
					action.ExpectedUtility.Value, action.Gain.Value = action.ExpectedUtility.Value+past+float64(share*value), action.Gain.Value+float64(share*gain)
				}
			}
		}
		for k := range row.Actions {
			action := &row.Actions[k]
			if action.Allowed = allowing[k] == len(own); !action.Allowed || own == nil {
				action.ExpectedUtility.Value, action.Gain.Value = math.NaN(), math.NaN()
			}
		}
		if a.Grouped {
			row.Chosen = -1
		}
		a.Rows = append(a.Rows, row)
	}
	return a
}

// Risk describes the total utility by simulated runs, which it counts. For the average, it is exact: each closed class has one mean.
func (t *Trace) Risk(alpha float64, seed uint64, b *budget.Budget) (r Risk, count int) {
	if t.Problem.Average {
		var outcomes []outcome
		for k, chance := range t.longRun.Chances {
			if chance > 0 {
				outcomes = append(outcomes, exactOutcome(t.longRun.Gains[k], chance))
			}
		}
		return riskOf(new(sorter).tidy(outcomes), false, alpha, diagram.New(nil, nil)), 0
	}
	const leastRuns = 32
	var runs []run
	recurring := t.Problem.Recurring()
	for random := rand.New(rand.NewPCG(seed, 0)); len(runs) < mostRuns && (len(runs) < leastRuns || b.Stopped() == ""); {
		total, work := t.simulate(recurring, random)
		runs = append(runs, run{total, 1})
		b.Spend(600 + work)
	}
	// One more run could lie as far from the others as any two do.
	low, high := math.Inf(1), math.Inf(-1)
	for _, r := range runs {
		low, high = min(low, r.total), max(high, r.total)
	}
	return sampledRisk(runs, 1, alpha, max(high-low, t.Drawn.Unit())), len(runs)
}

// simulate plays one run. An endless one stops once it has come to rest, or the discounts of the recurring columns have left a millionth.
func (t *Trace) simulate(recurring []int, random *rand.Rand) (total float64, work int64) {
	state, weights := 0, slices.Clone(t.Problem.Weights)
	for _, run := range t.Problem.Fixed {
		for range run.Times {
			counts := func(column int) bool {
				return math.Abs(weights[column]) > 1e-6*math.Abs(t.Problem.Weights[column]) && (t.Steps.Discounts[column] < 1 || !t.longRun.Recurs[state])
			}
			if t.IsEndless() && run.Segment == t.Steps.Cycle && !slices.ContainsFunc(recurring, counts) {
				return total, work
			}
			for k, l := range t.Steps.Segments[run.Segment] {
				for column, rewards := range l.Rewards {
					if rewards != nil {
						total += float64(weights[column] * rewards[state])
					}
				}
				entry, last := run.Choices.At(k, l, state), l.Starts[state+1]-1
				if !l.IsDecision && entry < last {
					for left := random.Float64() - l.Values[entry]; left > 0 && entry < last; left -= l.Values[entry] {
						entry++
					}
				}
				state, work = int(l.Columns[entry]), work+20+2*int64(entry-l.Starts[state])
			}
			for column := 0; column < len(weights) && run.Segment > 0; column++ {
				weights[column] *= t.Steps.Discounts[column]
			}
		}
	}
	return total, work
}
