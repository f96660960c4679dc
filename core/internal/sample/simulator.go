// Package sample plays strategies on simulated runs, and learns compact rules
// from them, for diagrams too wide for any junction tree.
package sample

import (
	"slices"

	"limid/core/internal/budget"
	"limid/core/internal/diagram"
	"limid/core/internal/factor"
	"limid/core/internal/kernel"
)

// A batch has, by node, its state in each of some runs.
type batch [][]int32

// A simulator takes a batch of runs through a diagram, one node at a time.
type simulator struct {
	*diagram.Diagram
	budget.Account
	// runs is the length of a batch.
	runs      int
	chances   []chance
	policies  []*policy
	utilities []lookup
	// noise has, by node, the random numbers of the batch. Rollouts that share them differ only by their actions.
	noise batch
	seed  uint64
	// hazards are those that the runs are aimed at. mixture is nil where the runs are plain.
	hazards hazards
	mixture *mixture

	index, zeros []int32
	points       [2][]float64
}

// A lookup finds each run's row of a table.
type lookup struct {
	scope          factor.Scope
	nodes, strides []int32
	values         []float64
}

// A chance draws a state by counting the thresholds that a random number passes.
type chance struct {
	lookup
	thresholds [][]int32 // by state but the last, then by row
	certain    bool
	tilt       *tilt
}

func newSimulator(d *diagram.Diagram, seed uint64, b *budget.Budget) *simulator {
	// A state of a batch has its noise, and is held up to three times.
	const longest, stateBytes = 256, 16
	allStates := int(min(b.Room()/8, 32<<20)) / stateBytes
	s := &simulator{Diagram: d, Account: budget.Account{Budget: b}, chances: make([]chance, len(d.Nodes)), policies: make([]*policy, len(d.Nodes)), seed: seed}
	for s.runs = longest; s.runs > kernel.Lanes && s.runs*len(d.Nodes) > allStates; {
		s.runs /= 2
	}
	s.noise, s.index, s.zeros = s.newBatch(s.runs), make([]int32, s.runs), make([]int32, s.runs)
	s.points = [2][]float64{make([]float64, s.runs), make([]float64, s.runs)}
	// The steps of a model share their tables, and so their thresholds.
	owners := map[*float64]int{}
	for i := range d.Nodes {
		n := &d.Nodes[i]
		if n.IsDecision() {
			continue
		}
		values := n.Table.Values
		if owner, shared := owners[&values[0]]; shared && d.Nodes[owner].Size == n.Size && len(d.Nodes[owner].Table.Values) == len(values) {
			s.chances[i] = s.chances[owner]
			s.chances[i].lookup = s.newLookup(n.Parents, nil)
			s.Work += 500
		} else {
			s.chances[i], owners[&values[0]] = s.newChance(n), i
		}
	}
	for _, u := range d.Utilities {
		s.utilities = append(s.utilities, s.newLookup(u.Scope, u.Values))
	}
	return s
}

func (s *simulator) newBatch(runs int) batch {
	all, states := make([]int32, runs*len(s.Nodes)), make(batch, len(s.Nodes))
	for i := range states {
		states[i] = all[i*runs:][:runs]
	}
	return states
}

func (s *simulator) newLookup(scope factor.Scope, values []float64) lookup {
	l := lookup{scope: scope, values: values}
	for _, v := range scope {
		l.nodes, l.strides = append(l.nodes, int32(s.At(v))), append(l.strides, int32(scope.Stride(v)))
	}
	return l
}

const noiseRange = 1 << 31

func (s *simulator) newChance(n *diagram.Node) chance {
	uncertain := slices.ContainsFunc(n.Table.Values, func(p float64) bool { return p != 0 && p != 1 })
	return chance{lookup: s.newLookup(n.Parents, nil), thresholds: s.thresholdsOf(n.Table.Values, int(n.Size)), certain: !uncertain}
}

func (s *simulator) thresholdsOf(table []float64, states int) [][]int32 {
	rows := len(table) / states
	all := slices.Collect(slices.Chunk(make([]int32, rows*(states-1)), rows))
	for row := range rows {
		sum := 0.0
		for state, thresholds := range all {
			sum += table[row*states+state]
			thresholds[row] = int32(min(int64(sum*noiseRange+0.5), noiseRange) - 1)
		}
	}
	s.Work += 500 + 6*int64(len(table))
	return all
}

// rows may return its scratch space or a node's own states.
func (l *lookup) rows(states batch, scratch []int32) []int32 {
	if len(l.nodes) == 1 {
		return states[l.nodes[0]]
	}
	clear(scratch)
	for k, node := range l.nodes {
		kernel.AddMultiple(scratch, states[node], l.strides[k])
	}
	return scratch
}

// cost is the work of finding and using the rows of some runs.
func (l *lookup) cost(runs int) int64 { return int64(60 + 15*len(l.nodes) + runs*(len(l.nodes)+4)/6) }

// shuffle draws new noise for some nodes.
func (s *simulator) shuffle(nodes []int32) {
	for _, i := range nodes {
		if !s.chances[i].certain {
			s.seed = kernel.Noise(s.noise[i], s.seed)
			s.Work += int64(s.runs)
		}
	}
}

// play sets the states of some nodes, in order, from those before them.
func (s *simulator) play(nodes []int32, states batch) {
	for _, i := range nodes {
		if s.Nodes[i].IsDecision() {
			s.act(s.policies[i], states)
		} else {
			s.draw(i, states)
		}
	}
}

func (s *simulator) draw(i int32, states batch) {
	// Beyond this many states, a search in each run beats a pass over the batch for each state.
	const mostPasses = 24
	c, drawn, noise := &s.chances[i], states[i], s.noise[i]
	rows, all := c.rows(states, s.index), c.thresholds
	if c.tilt != nil {
		copy(s.index, rows)
		rows, all = s.index, c.tilt.thresholds
		kernel.AddMultiple(rows, s.mixture.sources, int32(c.scope.Len()))
	}
	s.Work += c.cost(s.runs) + int64(s.runs*min(len(all), mostPasses)/2)
	if len(all) <= mostPasses {
		clear(drawn)
		for _, thresholds := range all {
			kernel.CountPassed(drawn, rows, noise, thresholds)
		}
		return
	}
	for run, row := range rows {
		state, _ := slices.BinarySearchFunc(all, noise[run], func(thresholds []int32, noise int32) int { return int(thresholds[row]) - int(noise) })
		drawn[run] = int32(state)
	}
}

// add adds some tables' values in each run to its sum.
func (s *simulator) add(sums []float64, tables []lookup, states batch) {
	for i := range tables {
		kernel.Gather(sums, tables[i].rows(states, s.index), tables[i].values)
		s.Work += tables[i].cost(s.runs)
	}
}

func (s *simulator) everyNode() []int32 {
	nodes := make([]int32, len(s.Nodes))
	for i := range nodes {
		nodes[i] = int32(i)
	}
	return nodes
}

// simulate shows visit one batch after another, until it returns false or the budget stops. There is always a first batch.
func (s *simulator) simulate(visit func(Runs) bool) {
	nodes := s.everyNode()
	r := Runs{s.newBatch(s.runs), make([]float64, s.runs), slices.Repeat([]float64{1}, s.runs)}
	for more := true; more; {
		s.shuffle(nodes)
		s.play(nodes, r.States)
		clear(r.Totals)
		s.add(r.Totals, s.utilities, r.States)
		if s.mixture != nil {
			s.weights(r.Weights, nil, nodes, r.States)
		}
		more = visit(r)
		more = s.Settle() && more
	}
}
