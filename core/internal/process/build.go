package process

import (
	"errors"
	"math"
	"slices"

	"limid/core/internal/budget"
)

// ErrTooWide is the failure of a process whose states are too many for the budget.
var ErrTooWide = errors.New("the states are too many")

// Build finds the states that can occur under some strategy, and the entries between them.
func (p *Process) Build(b *budget.Budget) error {
	layers := slices.Concat(p.Segments...)
	end := &Layer{states: &index{}}
	for k, l := range layers {
		if p.Cells(l.Held) > 1<<63 || p.isTooWide {
			return ErrTooWide
		}
		l.states, l.Starts, l.Rewards, l.next = &index{}, []int32{0}, make([][]float64, len(p.Discounts)), end
		if k > 0 {
			layers[k-1].next = l
		}
	}
	layers[0].states.number(0)
	if p.Cycle > 0 {
		p.Segments[p.Cycle+1][0].states = p.Segments[p.Cycle][0].states
		if !p.Ends {
			p.Segments = p.Segments[:p.Cycle+1]
		}
	}
	builder := builder{Process: p, budget: b, values: make([]int32, len(p.Nodes))}
	for s, segment := range p.Segments {
		if s == p.Cycle {
			builder.entering = segment[0].States()
		}
		for builder.segment, builder.round = s, 0; segment[0].Rows() < segment[0].States(); builder.round++ {
			for _, l := range segment {
				if err := builder.expand(l); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// Fits reports whether there is room for the process, and for the shorter copies that its slices left behind as they grew.
func (p *Process) Fits(b *budget.Budget) bool { return 1.5*p.Bytes <= max(b.Room(), 1<<20) }

type builder struct {
	*Process
	budget *budget.Budget
	// These say where it is. In round k of the cycle, it expands the states that k steps lead to at the earliest.
	segment, round, state int
	// entering counts the states with which the cycle is entered.
	entering int
	// live marks, by layer, the states of the last step that can occur there. It is found when that first matters.
	live map[*Layer][]bool
	// values has the current state of each node.
	values []int32
	// entries has, by state of the next layer, the last entry that led there.
	entries []int32
	actions []int32
}

// row numbers the current states of some variables, the first slowest.
func (b *builder) row(variables []int32) (row uint64) {
	for _, i := range variables {
		row = row*uint64(b.Nodes[i].Size) + uint64(b.values[i])
	}
	return row
}

var certainly = []float64{1}

// outcomes enters a state of a layer, and lists what its first node may do there. The layer's other events follow.
func (b *builder) outcomes(l *Layer, state int) (outcomes []int32, weights []float64, events []int32) {
	if b.Decode(l, state, b.values); l.Node < 0 || !b.Nodes[l.Node].branches() {
		return []int32{0}, certainly, l.events
	}
	head := &b.Nodes[l.Node]
	if row := int(b.row(head.Parents)); head.IsDecision {
		b.actions = head.appendAllowed(b.actions[:0], row)
		outcomes = b.actions
	} else {
		outcomes, weights = head.Chances.Row(row)
	}
	return outcomes, weights, l.events[1:]
}

// expand gives a row to each state of a layer that has none yet.
func (b *builder) expand(l *Layer) error {
	for state, end := l.Rows(), l.States(); state < end; state++ {
		outcomes, weights, events := b.outcomes(l, state)
		b.state = state
		for k, outcome := range outcomes {
			cell, weight := len(l.Columns), 1.0
			if !l.IsDecision {
				cell, weight = state, weights[k]
			}
			if l.Node >= 0 {
				b.values[l.Node] = outcome
			}
			if err := b.run(l, events, cell, weight); err != nil {
				return err
			}
			b.link(l, l.next.states.number(b.row(l.next.Held)), weight)
		}
		l.EndRow()
		const stateBytes, entryBytes = 64, 16
		b.Bytes += float64(stateBytes + entryBytes*(len(l.Columns)-int(l.Starts[state])))
		work := 40 + 10*len(l.Held) + len(outcomes)*(20+10*len(events)+3*len(l.next.Held))
		if !b.budget.Spend(int64(work)) || !b.Fits(b.budget) {
			return ErrTooWide
		}
	}
	return nil
}

func (n *Node) appendAllowed(actions []int32, row int) []int32 {
	for action := range n.Size {
		if n.Allowed == nil || n.Allowed[row*int(n.Size)+int(action)] != 0 {
			actions = append(actions, action)
		}
	}
	return actions
}

// run works out the certain nodes among some events, and adds the utilities to one cell of the layer's rewards.
func (b *builder) run(l *Layer, events []int32, cell int, weight float64) error {
	for _, i := range events {
		n := &b.Nodes[i]
		row := b.row(n.Parents)
		if !n.isUtility() {
			if b.values[i] = n.States[row]; b.values[i] == Impossible {
				if b.values[i] = 0; b.canOccur(l) {
					return ImpossibleRow{int(i), int(row), b.witness(l)}
				}
			}
			continue
		}
		reward := weight * n.Values[row]
		if n.IsAhead(b.segment) {
			reward *= b.Discounts[n.Column]
		}
		if rewards := &l.Rewards[n.Column]; cell < len(*rewards) {
			(*rewards)[cell] += reward
		} else {
			*rewards, b.Bytes = append(*rewards, reward), b.Bytes+8
		}
	}
	return nil
}

// link adds an entry to the row in hand. Outcomes of a chance that lead to the same state are one.
func (b *builder) link(l *Layer, to int32, probability float64) {
	switch {
	case l.IsDecision:
		l.Columns, l.Outcomes = append(l.Columns, to), append(l.Outcomes, b.values[l.Node])
		return
	case b.segment < b.Detailed:
		if l.Add(to, probability); l.Node >= 0 {
			l.Outcomes = append(l.Outcomes, b.values[l.Node])
		}
		return
	}
	for int(to) >= len(b.entries) {
		b.entries = append(b.entries, 0)
	}
	if last := b.entries[to]; last >= l.Starts[l.Rows()] && int(last) < len(l.Columns) && l.Columns[last] == to {
		l.Values[last] += probability
		return
	}
	b.entries[to] = int32(len(l.Columns))
	l.Add(to, probability)
}

// Condition turns the likelihoods of the findings, which lie in the first few segments, all detailed,
// into the probabilities given them. It returns the logarithm of their expectation.
// Where a decision has no choices, no finding may depend on it.
func (p *Process) Condition(segments int, choices func(segment int) Choices) (logLikelihood float64) {
	after := slices.Repeat(certainly, p.Segments[segments-1].last().next.States())
	for s, segment := range slices.Backward(p.Segments[:segments]) {
		for k, l := range slices.Backward(segment) {
			before := make([]float64, l.States())
			for state := range before {
				if l.IsDecision {
					before[state] = after[l.Columns[choices(s).At(k, l, state)]]
					continue
				}
				columns, probabilities := l.Row(state)
				for at, to := range columns {
					probabilities[at] *= after[to]
					before[state] += probabilities[at]
				}
				for at := range probabilities {
					probabilities[at] /= max(before[state], math.SmallestNonzeroFloat64)
				}
			}
			// Scaling keeps many findings from underflowing.
			top := slices.Max(append(before, math.SmallestNonzeroFloat64))
			for state := range before {
				before[state] /= top
			}
			after, logLikelihood = before, logLikelihood+math.Log(top)
		}
	}
	return logLikelihood + math.Log(after[0])
}

func (s Segment) last() *Layer { return s[len(s)-1] }
