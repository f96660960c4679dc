package team

import (
	"math"
	"slices"

	"limid/core/internal/budget"
	"limid/core/internal/chain"
	"limid/core/internal/kernel"
	"limid/core/internal/markov"
)

// A player values and improves lassos. Its numbers are by arrival or by cell, and then by the joint memory of the agents.
type player struct {
	*chain.Record
	budget.Account
	flat []*flatLayer
	*lasso
	// joint counts the joint memories, and strides has that of each agent.
	joint   int
	strides []int
	// blocks has, by joint and layer, the walks of the moves and of the outcomes.
	blocks map[int][][2]block
	// visits and values are by turn, and returned has the visits that the period's last turn leads to.
	visits, values           [][]float64
	returned, cells, middles []float64
	scores                   map[*table][]float64
}

type block struct {
	kernel.Block
	probabilities []float64
}

func blockOf(entries []chain.Entry, joint int) block {
	b := block{Block: kernel.Block{Step: [3]int{1, 1, 0}, N: joint}}
	for k, e := range entries {
		b.Rows[0], b.Rows[1], b.Rows[2] = append(b.Rows[0], e.From*int32(joint)), append(b.Rows[1], e.To*int32(joint)), append(b.Rows[2], int32(k))
		b.probabilities = append(b.probabilities, e.P)
	}
	return b
}

func zeroed(buffer []float64, length int) []float64 {
	buffer = slices.Grow(buffer[:0], length)[:length]
	clear(buffer)
	return buffer
}

// load makes a lasso the one in hand. The values of the last stay as a first guess, if it had the same shape.
func (p *player) load(l *lasso) {
	isAlike := p.lasso != nil && p.width == l.width && p.first == l.first && len(p.layers) == len(l.layers)
	if p.lasso, p.Work = l, p.Work+300*int64(len(l.layers)); isAlike {
		return
	}
	p.joint, p.strides = 1, p.strides[:0]
	for agent := range p.Agents {
		p.strides, p.joint = append(p.strides, p.joint), p.joint*p.memoriesOf(agent)
	}
	for _, s := range p.flat[len(p.blocks[p.joint]):] {
		p.blocks[p.joint] = append(p.blocks[p.joint], [2]block{blockOf(s.moves, p.joint), blockOf(s.outcomes, p.joint)})
	}
	for t, layer := range l.layers {
		if t == len(p.visits) {
			p.visits, p.values = append(p.visits, nil), append(p.values, nil)
		}
		p.visits[t], p.values[t] = zeroed(p.visits[t], p.flat[layer].arrivals*p.joint), zeroed(p.values[t], p.flat[layer].arrivals*p.joint)
	}
	p.returned = zeroed(p.returned, len(p.visits[l.first]))
}

func (p *player) memoriesOf(agent int) int {
	if agent >= 0 && p.Agents[agent].Remembers {
		return p.width
	}
	return 1
}

// eachRow shows visit each row of a turn's table that may occur, with the first of its arrivals and of its stage's cells.
func (p *player) eachRow(turn int, visit func(entry, memory, arrival, cell int, stage *chain.Stage)) {
	s := p.flat[p.layers[turn]]
	for memory := range p.memoriesOf(s.agent) {
		for row, stage := range s.Stages {
			if stage >= 0 {
				visit(memory*len(s.Stages)+row, memory, s.firstArrival[row]*p.joint, s.firstCell[stage]*p.joint, s.stages[stage])
			}
		}
	}
	p.Work += int64(100 + 40*len(p.tables[turn].actions) + 2*len(p.visits[turn]))
}

// spans gives the runs in which a memory of a turn's agent lies: each has some length, and they are a gap apart.
func (p *player) spans(turn int) (length, gap int) {
	if agent := p.flat[p.layers[turn]].agent; p.memoriesOf(agent) > 1 {
		return p.strides[agent], p.strides[agent] * p.width
	}
	return p.joint, p.joint
}

// applyTable adds up, through a turn's table, its arrivals' numbers into its cells' or the reverse.
func (p *player) applyTable(turn int, arrivals, cells []float64, isForward bool) {
	length, gap := p.spans(turn)
	own := p.tables[turn]
	p.eachRow(turn, func(entry, memory, arrival, cell int, stage *chain.Stage) {
		size := stage.States() * p.joint
		out, in := arrivals[arrival+memory*length:], cells[cell+int(stage.Slot(own.actions[entry]))*size+int(own.memories[entry])*length:]
		if isForward {
			out, in = in, out
		}
		for run := 0; run < size; run += gap {
			for k := run; k < run+length; k++ {
				out[k] += in[k]
			}
		}
	})
}

func (p *player) multiply(b *block, out, in []float64, isForward bool) {
	walk := b.Block
	if isForward {
		walk = walk.Swapped(0, 1)
	}
	kernel.MulAdd(&walk, out, in, b.probabilities)
	p.Work += int64(50 + len(b.probabilities)*(2+p.joint/3) + len(out)/4)
}

// forward finds the visits, with what the period returned the last time. That is scaled to what it comes to in the end.
func (p *player) forward() {
	p.visits[0] = zeroed(p.visits[0], p.joint)
	p.visits[0][0] = 1
	for t, layer := range p.layers {
		if t == p.first {
			kept := math.Pow(p.Discount, float64((len(p.layers)-p.first)/(len(p.flat)-p.Cycle)))
			if returned := kernel.Sum(p.returned); returned > 0 {
				kernel.AddScaled(p.visits[t], p.returned, kernel.Sum(p.visits[t])*kept/(1-kept)/returned)
			}
		}
		s, next := p.flat[layer], p.returned
		if t+1 < len(p.layers) {
			next = p.visits[t+1]
		}
		p.cells, p.middles = zeroed(p.cells, len(s.rewards)*p.joint), zeroed(p.middles, s.middles*p.joint)
		clear(next)
		p.applyTable(t, p.visits[t], p.cells, true)
		p.multiply(&p.blocks[p.joint][layer][0], p.middles, p.cells, true)
		p.multiply(&p.blocks[p.joint][layer][1], next, p.middles, true)
	}
}

// backUp finds the values of a turn's cells from those after it, calls between, and then finds those of its arrivals.
func (p *player) backUp(turn int, values, after []float64, isHomogeneous bool, between func(turn int)) {
	s, blocks := p.flat[p.layers[turn]], &p.blocks[p.joint][p.layers[turn]]
	p.cells, p.middles = zeroed(p.cells, len(s.rewards)*p.joint), zeroed(p.middles, s.middles*p.joint)
	for cell := 0; cell < len(s.rewards) && !isHomogeneous; cell++ {
		for own, k := p.cells[cell*p.joint:][:p.joint], 0; k < len(own) && s.rewards[cell] != 0; k++ {
			own[k] = s.rewards[cell]
		}
	}
	p.multiply(&blocks[1], p.middles, after, false)
	if p.multiply(&blocks[0], p.cells, p.middles, false); between != nil {
		between(turn)
	}
	clear(values)
	p.applyTable(turn, values, p.cells, false)
}

// evaluate finds the lasso's value within a share, or up to rounding. It reports whether the budget let it.
func (p *player) evaluate(share float64) bool {
	ok := markov.Contract(p.values[p.first], share*(1-p.Discount), p.Budget, func(x []float64, isHomogeneous bool) {
		for t, after := len(p.layers)-1, x; t >= p.first; t-- {
			values := p.values[t]
			if t == p.first {
				values = x
			}
			p.backUp(t, values, after, isHomogeneous, nil)
			after = values
		}
		p.Settle()
	})
	for t := p.first - 1; t >= 0; t-- {
		p.backUp(t, p.values[t], p.values[t+1], false, nil)
	}
	p.value = p.values[0][0]
	return ok
}

// update gives each row the action and the memory that are best at its visits, last turn to first. It counts the rows that change and are visited.
// If it is informed, it acts as if the later turns will see the state.
func (p *player) update(isInformed bool) (changes int) {
	clear(p.scores)
	for t := len(p.layers) - 1; t >= 0; t-- {
		p.backUp(t, p.values[t], p.values[p.after(t)], false, func(t int) { changes += p.choose(t) })
		if isInformed {
			p.eachRow(t, func(_, _, arrival, cell int, stage *chain.Stage) {
				size := stage.States() * p.joint
				for k, value := range p.cells[cell:][:size*len(stage.Actions)] {
					p.values[t][arrival+k%size] = max(p.values[t][arrival+k%size], value)
				}
			})
		}
	}
	return changes
}

// choose scores the choices of a turn. Those of a shared table add up, and its first turn picks.
func (p *player) choose(turn int) (changes int) {
	s, own := p.flat[p.layers[turn]], p.tables[turn]
	if s.agent < 0 {
		return 0
	}
	memories := p.memoriesOf(s.agent)
	choices := s.actions * memories
	if p.scores[own] == nil {
		p.scores[own] = make([]float64, len(own.actions)*choices)
	}
	length, gap := p.spans(turn)
	picks := slices.Index(p.tables, own) == turn
	p.eachRow(turn, func(entry, memory, arrival, cell int, stage *chain.Stage) {
		size, visits, scores := stage.States()*p.joint, p.visits[turn][arrival+memory*length:], p.scores[own][entry*choices:][:choices]
		isVisited := false
		for run := 0; run < size && !isVisited; run += gap {
			isVisited = kernel.Sum(visits[run:run+length]) > 0
		}
		for run := 0; run < size; run += gap {
			for k := run; k < run+length; k++ {
				weight := visits[k]
				// A row that is not visited does what is best if all its states are alike.
				if !isVisited {
					weight = 1e-100
				} else if weight == 0 {
					continue
				}
				for slot, action := range stage.Allowed {
					for next := range memories {
						scores[int(action)*memories+next] += float64(weight * p.cells[cell+slot*size+next*length+k])
					}
				}
				p.Work += int64(4 + 2*choices)
			}
		}
		held := int(stage.Allowed[stage.Slot(own.actions[entry])])*memories + int(own.memories[entry])
		best := held
		for k := 0; picks && k < choices; k++ {
			if scores[k] > scores[best]+1e-12*math.Abs(scores[best]) && slices.Contains(stage.Allowed, int32(k/memories)) {
				best = k
			}
		}
		if own.actions[entry], own.memories[entry] = int32(best/memories), int32(best%memories); best != held && isVisited {
			changes++
		}
	})
	return changes
}
