package process

import (
	"math"
	"slices"

	"limid/core/internal/circuit"
)

// A Flow takes weights forward through a process as wires of a circuit. All its segments must be detailed.
type Flow struct {
	*Process
	Circuit *circuit.Circuit
	// LogLikelihood is that of the findings.
	LogLikelihood circuit.Wire
	// wires has the probability of each entry of a chance, and the value of each state of a utility.
	wires map[*Layer][]circuit.Wire
	// arriving is scratch space: by state of the next layer, the factors of its weight.
	arriving [][]circuit.Wire
}

// NewFlow takes a process in which the tables of some nodes hold wires in place of numbers. Any findings lie in its first few segments.
func NewFlow(p *Process, c *circuit.Circuit, isWired func(node int32) bool, withFindings int) *Flow {
	f := &Flow{Process: p, Circuit: c, wires: map[*Layer][]circuit.Wire{}}
	for _, l := range slices.Concat(p.Segments...) {
		if l.Node < 0 || l.IsDecision {
			continue
		}
		n, numbers := &p.Nodes[l.Node], l.Values
		if n.isUtility() {
			numbers = make([]float64, l.States())
			for state, row := range p.Rows(l, n.Parents) {
				numbers[state] = n.Values[row]
			}
		} else if n.Chances == nil {
			continue
		}
		wires, holdsWires := make([]circuit.Wire, len(numbers)), !n.IsFinding && isWired(l.Node)
		for k, x := range numbers {
			if wires[k] = circuit.Wire(x); !holdsWires {
				wires[k] = c.Constant(x)
			}
		}
		f.wires[l] = wires
	}
	if withFindings > 0 {
		f.condition(slices.Concat(p.Segments[:withFindings]...))
	}
	return f
}

func (f *Flow) chance(l *Layer, entry int32) circuit.Wire {
	if l.Node < 0 || f.Nodes[l.Node].Chances == nil {
		return circuit.One
	}
	return f.wires[l][entry]
}

// condition is Condition on wires. No finding depends on a decision, so each takes its first action.
// An entry that the findings rule out gets 0 in the process too.
func (f *Flow) condition(layers []*Layer) {
	c, logarithm := f.Circuit, circuit.Lanewise(func(x, _, _ float64) float64 { return math.Log(x) })
	after := slices.Repeat([]circuit.Wire{circuit.One}, layers[len(layers)-1].next.States())
	addLog := func(w circuit.Wire) {
		f.LogLikelihood = c.Sum(circuit.One, f.LogLikelihood, circuit.One, c.Apply("log", logarithm, w))
	}
	for _, l := range slices.Backward(layers) {
		before, isFinding := make([]circuit.Wire, l.States()), l.Node >= 0 && f.Nodes[l.Node].IsFinding
		var all []circuit.Wire
		for state := range before {
			from, to := l.Starts[state], l.Starts[state+1]
			if !isFinding && (l.IsDecision || !slices.ContainsFunc(l.Columns[from:to], func(next int32) bool { return after[next] != after[l.Columns[from]] })) {
				before[state] = after[l.Columns[from]]
				continue
			}
			var factors []circuit.Wire
			for entry := from; entry < to; entry++ {
				factors = append(factors, f.wires[l][entry], after[l.Columns[entry]])
			}
			before[state] = c.Sum(factors...)
			for entry := from; entry < to; entry++ {
				f.wires[l][entry] = c.Share(c.Sum(f.wires[l][entry], after[l.Columns[entry]]), before[state])
				if f.wires[l][entry] == circuit.Zero {
					l.Values[entry] = 0
				}
			}
			all = append(all, circuit.One, before[state])
		}
		// Scaling keeps many findings from underflowing.
		if after = before; isFinding {
			scale := c.Sum(all...)
			for state := range after {
				after[state] = c.Share(after[state], scale)
			}
			addLog(scale)
		}
	}
	addLog(after[0])
}

// A Walk is one strategy's way through a flow.
type Walk struct {
	*Flow
	// Weights are those of the states that it has come to, and Rewards the discounted sum so far of each column.
	Weights, Rewards []circuit.Wire
	// Avoided, if set, has by node the states at which a run is dropped. Such a walk earns nothing.
	Avoided [][]bool
	step    int
}

// Walk begins one.
func (f *Flow) Walk() *Walk {
	return &Walk{Flow: f, Weights: []circuit.Wire{circuit.One}, Rewards: make([]circuit.Wire, len(f.Discounts)), step: -1}
}

// Take goes through a segment some times. A loop works on all the states that it can ever reach. So the first
// steps are written out while they have far fewer, as where an age is a part of the state.
func (w *Walk) Take(s int, choices Choices, times int) {
	choices = choices.Completed(w.Segments[s])
	const leastTurns, sparseness = 3, 4
	reachable := 0
	if times >= leastTurns {
		reachable = count(w.reachable(s, choices))
	}
	for written := 0; written < times; written++ {
		if times-written >= leastTurns && (written >= reachable || sparseness*count(w.live()) > reachable) {
			w.repeat(s, choices, times-written)
			return
		}
		w.Weights = w.pass(s, choices, w.Weights, func(int) bool { return w.Avoided == nil })
		w.step++
	}
}

func count(marks []bool) (n int) {
	for _, isMarked := range marks {
		if isMarked {
			n++
		}
	}
	return n
}

// live marks the states that have a weight.
func (w *Walk) live() []bool {
	marks := make([]bool, len(w.Weights))
	for state, weight := range w.Weights {
		marks[state] = weight != circuit.Zero
	}
	return marks
}

func (w *Walk) reachable(s int, choices Choices) []bool {
	return w.Segments[s].Reach(w.live(), true, choices)[0]
}

// Earning lists the discounts of the columns that a segment adds to.
func (f *Flow) Earning(s int) (discounts []float64) {
	for _, l := range f.Segments[s] {
		if l.Node >= 0 && f.Nodes[l.Node].isUtility() && !slices.Contains(discounts, f.Discounts[f.Nodes[l.Node].Column]) {
			discounts = append(discounts, f.Discounts[f.Nodes[l.Node].Column])
		}
	}
	return discounts
}

// repeat loops over the states that the choices can reach. Rewards are linear in the weights, so one pass over the weights' discounted sum earns them all.
func (w *Walk) repeat(s int, choices Choices, times int) {
	reached := w.reachable(s, choices)
	packed := func(weights []circuit.Wire) (some []circuit.Wire) {
		for state, weight := range weights {
			if reached[state] {
				some = append(some, weight)
			}
		}
		return some
	}
	spread := func(some []circuit.Wire) []circuit.Wire {
		weights := make([]circuit.Wire, len(reached))
		for state := range weights {
			if reached[state] {
				weights[state], some = some[0], some[1:]
			}
		}
		return weights
	}
	var discounts []float64
	if w.Avoided == nil {
		discounts = w.Earning(s)
	}
	turn := func(some []circuit.Wire) []circuit.Wire {
		return packed(w.pass(s, choices, spread(some), func(int) bool { return false }))
	}
	last, sums := w.Circuit.Repeat(packed(w.Weights), turn, times, discounts)
	for k, discount := range discounts {
		w.pass(s, choices, spread(sums[k]), func(column int) bool { return w.Discounts[column] == discount })
	}
	w.Weights, w.step = spread(last), w.step+times
}

// pass takes some weights through a segment once, and adds to the rewards of the columns that earn.
func (w *Walk) pass(s int, choices Choices, weights []circuit.Wire, earns func(column int) bool) []circuit.Wire {
	for k, l := range w.Segments[s] {
		if l.Node >= 0 && w.Nodes[l.Node].isUtility() && earns(w.Nodes[l.Node].Column) {
			w.earn(s, l, weights)
		}
		w.arriving = append(w.arriving, make([][]circuit.Wire, max(l.next.States()-len(w.arriving), 0))...)
		var met []int32
		for state, weight := range weights {
			if weight == circuit.Zero {
				continue
			}
			from, to := l.Starts[state], l.Starts[state+1]
			if l.IsDecision {
				from, to = choices[k][state], choices[k][state]+1
			}
			for entry := from; entry < to; entry++ {
				if l.Node >= 0 && w.Avoided != nil && w.Avoided[l.Node] != nil && w.Avoided[l.Node][l.Outcomes[entry]] {
					continue
				}
				next := l.Columns[entry]
				if len(w.arriving[next]) == 0 {
					met = append(met, next)
				}
				w.arriving[next] = append(w.arriving[next], weight, w.chance(l, entry))
			}
		}
		weights = make([]circuit.Wire, l.next.States())
		for _, state := range met {
			weights[state], w.arriving[state] = w.Circuit.Sum(w.arriving[state]...), w.arriving[state][:0]
		}
	}
	return weights
}

func (w *Walk) earn(s int, l *Layer, weights []circuit.Wire) {
	c, n, step := w.Circuit, &w.Nodes[l.Node], max(w.step, 0)
	if n.IsAhead(s) {
		step++
	}
	var factors []circuit.Wire
	for state, value := range w.wires[l] {
		if weights[state] != circuit.Zero {
			factors = append(factors, weights[state], value)
		}
	}
	w.Rewards[n.Column] = c.Sum(circuit.One, w.Rewards[n.Column], c.Constant(math.Pow(w.Discounts[n.Column], float64(step))), c.Sum(factors...))
}
