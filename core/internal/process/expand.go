package process

import "slices"

// expand gives a row to each state of a layer that has none yet. It takes all the outcomes of a state through each event at once.
func (b *builder) expand(l *Layer) error {
	for state, end := l.Rows(), l.States(); state < end; state++ {
		outcomes, weights, events := b.outcomes(l, state)
		if b.state = state; len(events) < len(l.events) {
			b.columns[l.Node] = append(b.columns[l.Node], outcomes...)
		}
		for _, i := range events {
			n := &b.Nodes[i]
			if rows := b.rowsOf(n.Parents, len(outcomes)); n.isUtility() {
				b.addRewards(l, n, rows, weights)
			} else if err := b.computeCertain(l, i, rows); err != nil {
				return err
			}
		}
		b.link(l, b.rowsOf(l.next.Held, len(outcomes)), outcomes, weights)
		for _, i := range l.events {
			b.columns[i] = b.columns[i][:0]
		}
		const stateBytes, entryBytes = 64, 16
		b.Bytes += float64(stateBytes + entryBytes*(len(l.Columns)-int(l.Starts[state])))
		work := 60 + 10*len(l.Held) + 30*len(events) + len(outcomes)*(10+4*len(events)+len(l.next.Held))
		if !b.budget.Spend(int64(work)) || !b.Fits(b.budget) {
			return ErrTooWide
		}
	}
	return nil
}

// rowsOf numbers the states of some variables after each of some outcomes, the first variable slowest.
func (b *builder) rowsOf(variables []int32, outcomes int) []uint64 {
	if outcomes > len(b.rows) {
		b.rows, b.sums = make([]uint64, 2*outcomes), make([]float64, 2*outcomes)
	}
	rows, same, stride := b.rows[:outcomes], uint64(0), uint64(1)
	clear(rows)
	for _, i := range slices.Backward(variables) {
		if column := b.columns[i]; len(column) == 0 {
			same += stride * uint64(b.values[i])
		} else {
			for k, state := range column[:len(rows)] {
				rows[k] += stride * uint64(state)
			}
		}
		stride *= uint64(b.Nodes[i].Size)
	}
	for k := range rows {
		rows[k] += same
	}
	return rows
}

// computeCertain finds the states of a certain node in some rows.
func (b *builder) computeCertain(l *Layer, i int32, rows []uint64) error {
	states, column := b.Nodes[i].States, slices.Grow(b.columns[i], len(rows))[:len(rows)]
	for k, row := range rows {
		if column[k] = states[row]; column[k] != Impossible {
			continue
		}
		if column[k] = 0; b.canOccur(l) {
			for _, j := range l.events {
				if len(b.columns[j]) > 0 {
					b.values[j] = b.columns[j][k]
				}
			}
			return ImpossibleRow{int(i), int(row), b.witness(l)}
		}
	}
	b.columns[i] = column
	return nil
}

// addRewards adds a utility to the cells of the row in hand: one for each action, or else one for the state.
func (b *builder) addRewards(l *Layer, n *Node, rows []uint64, weights []float64) {
	factor, first, cells := 1.0, b.state, 1
	if n.IsAhead(b.segment) {
		factor = b.Discounts[n.Column]
	}
	if l.IsDecision {
		first, cells = len(l.Columns), len(rows)
	}
	rewards, values := l.Rewards[n.Column], n.Values
	if missing := first + cells - len(rewards); missing > 0 {
		rewards, b.Bytes = grown(rewards, missing), b.Bytes+8*float64(missing)
		l.Rewards[n.Column] = rewards
	}
	if rewards = rewards[first:]; l.IsDecision {
		for k, row := range rows {
			rewards[k] += float64(factor * values[row])
		}
		return
	}
	sum := 0.0
	for k, row := range rows {
		sum += float64(weights[k] * values[row])
	}
	rewards[0] += float64(factor * sum)
}

// grown has some more zeros. It doubles its room, where append would copy a long slice many times over.
func grown[T any](list []T, more int) []T {
	if len(list)+more > cap(list) {
		list = append(make([]T, 0, 2*len(list)+more), list...)
	}
	return list[:len(list)+more]
}

// link ends the row in hand, with an entry for the next state that each outcome has as its key. Outcomes of a chance that lead to the same state are one.
func (b *builder) link(l *Layer, keys []uint64, outcomes []int32, weights []float64) {
	first := len(l.Columns)
	l.Columns = grown(l.Columns, len(keys))
	columns := l.Columns[first:]
	l.next.states.numberAll(keys, columns)
	switch {
	case l.IsDecision:
		l.Outcomes = grown(l.Outcomes, len(keys))
		copy(l.Outcomes[first:], outcomes)
	case b.segment < b.Detailed:
		l.Values = append(l.Values, weights...)
		if node := int(max(l.Node, 0)); node < len(b.columns) && len(b.columns[node]) > 0 {
			outcomes = b.columns[node]
		}
		l.Outcomes = append(l.Outcomes, outcomes...)
	default:
		b.entries = grown(b.entries, max(l.next.States()-len(b.entries), 0))
		entries, sums, count := b.entries, b.sums, 0
		for k, to := range columns {
			if last := int(entries[to]); last < count && columns[last] == to {
				sums[last] += weights[k]
			} else {
				entries[to], columns[count], sums[count] = int32(count), to, weights[k]
				count++
			}
		}
		clear(columns[count:])
		l.Columns, l.Values = l.Columns[:first+count], grown(l.Values, count)
		copy(l.Values[first:], sums)
	}
	l.EndRow()
}
