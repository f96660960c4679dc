// Package sample plays strategies on simulated runs, and estimates their values.
package sample

import (
	"cmp"
	"slices"

	"limid/core/internal/budget"
	"limid/core/internal/diagram"
	"limid/core/internal/factor"
	"limid/core/internal/kernel"
)

// A Batch has, by node, its state in each of some runs.
type Batch [][]int32

// A Simulator takes a batch of runs through a diagram, one node at a time.
type Simulator struct {
	*diagram.Diagram
	budget.Account
	// Length is the number of runs in a batch.
	Length   int
	chances  []chance
	policies []*policy
	// Terms has a lookup for each utility.
	Terms []Lookup
	// noise has, by node, the random numbers of the batch. Rollouts that share them differ only by their actions.
	noise Batch
	Seed  uint64
	// hazards are those that the runs are aimed at. mixture is nil where the runs are plain.
	hazards hazards
	mixture *mixture

	index  []int32
	points [2][]float64
	// bids has room for the points of each action of a quota's members.
	bids [][]float64
}

// A Lookup finds each run's row of a table.
type Lookup struct {
	Scope          factor.Scope
	nodes, strides []int32
	Values         []float64
}

// A chance draws a state by counting the thresholds that a random number passes.
type chance struct {
	Lookup
	thresholds [][]int32 // by state but the last, then by row
	certain    bool
	tilt       *tilt
}

// NewSimulator follows no strategy yet.
func NewSimulator(d *diagram.Diagram, seed uint64, b *budget.Budget) *Simulator {
	return newSimulator(d, 256, seed, b)
}

// NewUnaimed is for runs that are costly, and in which nothing rare hides. Its batches are short, and it is never
// aimed. Its errors allow for two more runs in any utility's farthest cell.
func NewUnaimed(d *diagram.Diagram, seed uint64, b *budget.Budget) *Simulator {
	s := newSimulator(d, 32, seed, b)
	for _, u := range d.Utilities {
		s.hazards.ordinary = max(s.hazards.ordinary, slices.Max(u.Values)-slices.Min(u.Values))
	}
	s.hazards.unit = cmp.Or(s.hazards.ordinary, 1)
	return s
}

func newSimulator(d *diagram.Diagram, longest int, seed uint64, b *budget.Budget) *Simulator {
	// A state of a batch has its noise, and is held up to three times.
	const stateBytes = 16
	allStates := int(min(b.Room()/8, 32<<20)) / stateBytes
	s := &Simulator{Diagram: d, Account: budget.Account{Budget: b}, chances: make([]chance, len(d.Nodes)), policies: make([]*policy, len(d.Nodes)), Seed: seed}
	for s.Length = longest; s.Length > kernel.Lanes && s.Length*len(d.Nodes) > allStates; {
		s.Length /= 2
	}
	s.noise, s.index, s.hazards.unit = s.newBatch(s.Length), make([]int32, s.Length), 1
	s.points = [2][]float64{make([]float64, s.Length), make([]float64, s.Length)}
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
			s.chances[i].Lookup = s.NewLookup(n.Parents, nil)
			s.Work += 500
		} else {
			s.chances[i], owners[&values[0]] = s.newChance(n), i
		}
	}
	for _, u := range d.Utilities {
		s.Terms = append(s.Terms, s.NewLookup(u.Scope, u.Values))
	}
	return s
}

func (s *Simulator) newBatch(runs int) Batch {
	all, states := make([]int32, runs*len(s.Nodes)), make(Batch, len(s.Nodes))
	for i := range states {
		states[i] = all[i*runs:][:runs]
	}
	return states
}

// NewLookup takes a table over some of the nodes.
func (s *Simulator) NewLookup(scope factor.Scope, values []float64) Lookup {
	l := Lookup{Scope: scope, Values: values}
	for _, v := range scope {
		l.nodes, l.strides = append(l.nodes, int32(s.At(v))), append(l.strides, int32(scope.Stride(v)))
	}
	return l
}

const noiseRange = 1 << 31

func (s *Simulator) newChance(n *diagram.Node) chance {
	uncertain := slices.ContainsFunc(n.Table.Values, func(p float64) bool { return p != 0 && p != 1 })
	return chance{Lookup: s.NewLookup(n.Parents, nil), thresholds: s.thresholdsOf(n.Table.Values, int(n.Size)), certain: !uncertain}
}

func (s *Simulator) thresholdsOf(table []float64, states int) [][]int32 {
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

// Rows may return its scratch space or a node's own states.
func (l *Lookup) Rows(states Batch, scratch []int32) []int32 {
	if len(l.nodes) == 1 {
		return states[l.nodes[0]]
	}
	clear(scratch)
	for k, node := range l.nodes {
		kernel.AddMultiple(scratch, states[node], l.strides[k])
	}
	return scratch
}

// Cost is the work of finding and using the rows of some runs.
func (l *Lookup) Cost(runs int) int64 { return int64(60 + 15*len(l.nodes) + runs*(len(l.nodes)+4)/6) }

// shuffle draws new noise for some nodes.
func (s *Simulator) shuffle(nodes []int32) {
	for _, i := range nodes {
		if !s.chances[i].certain {
			s.Seed = kernel.Noise(s.noise[i], s.Seed)
			s.Work += int64(s.Length)
		}
	}
}

// play sets the states of some nodes, in order, from those before them.
func (s *Simulator) play(nodes []int32, states Batch) {
	for _, i := range nodes {
		if s.Nodes[i].IsDecision() {
			s.act(s.policies[i], states)
		} else {
			s.draw(i, states)
		}
	}
}

func (s *Simulator) draw(i int32, states Batch) {
	// Beyond this many states, a search in each run beats a pass over the batch for each state.
	const mostPasses = 24
	c, drawn, noise := &s.chances[i], states[i], s.noise[i]
	rows, all := c.Rows(states, s.index), c.thresholds
	if c.tilt != nil {
		copy(s.index, rows)
		rows, all = s.index, c.tilt.thresholds
		kernel.AddMultiple(rows, s.mixture.sources, int32(c.Scope.Len()))
	}
	s.Work += c.Cost(s.Length) + int64(s.Length*min(len(all), mostPasses)/2)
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
func (s *Simulator) add(sums []float64, tables []Lookup, states Batch) {
	for i := range tables {
		kernel.Gather(sums, tables[i].Rows(states, s.index), tables[i].Values)
		s.Work += tables[i].Cost(s.Length)
	}
}

// simulate shows visit one batch after another, until it returns false or the budget stops. There is always a first batch.
func (s *Simulator) simulate(visit func(Runs) bool) {
	nodes := kernel.Counting[int32](len(s.Nodes))
	r := Runs{s.newBatch(s.Length), make([]float64, s.Length), slices.Repeat([]float64{1}, s.Length)}
	for more := true; more; {
		s.shuffle(nodes)
		s.play(nodes, r.States)
		clear(r.Totals)
		s.add(r.Totals, s.Terms, r.States)
		if s.mixture != nil {
			s.weights(r.Weights, nil, nodes, r.States)
		}
		more = visit(r)
		more = s.Settle() && more
	}
}
