package sample

import (
	"math"
	"slices"

	"limid/core/internal/kernel"
)

// A mixture draws every other run from the diagram's own tables, and the rest from some proposals
// in turn. A run is weighted by its probability over that under the whole mixture, which is at
// most 2, however poor the proposals are: defensive importance sampling (Hesterberg 1995).
type mixture struct {
	// sources has, by run, 0 for the diagram's tables or a proposal's number from 1. shares is by source.
	sources []int32
	shares  []float64
	// logRatios is scratch space.
	logRatios logRatios
}

// logRatios has, by proposal and run, the binary logarithm of how many times as likely the proposal makes some states.
type logRatios [][]float64

func newLogRatios(proposals, runs int) logRatios {
	return slices.Collect(slices.Chunk(make([]float64, proposals*runs), runs))
}

// A tilt is how the proposals draw one node.
type tilt struct {
	// thresholds are as in a chance, with the rows of one source after another.
	thresholds [][]int32
	family     Lookup
	// logRatios is by proposal and cell.
	logRatios [][]float64
}

// propose mixes the proposals in, unless none of them changes anything.
func (s *Simulator) propose(proposals []proposal) {
	const cellBytes, cellWork, assuredBytes = 64, 250, 1 << 16
	s.mixture = nil
	cells := min(max(s.Budget.Room()/4, assuredBytes)/cellBytes, s.aimingWork()/cellWork)
	for i, n := range s.Nodes {
		c := &s.chances[i]
		c.tilt = nil
		if n.IsDecision() || c.certain || proposals == nil || n.Family().Cells() > cells {
			continue
		}
		if c.tilt = s.newTilt(i, proposals); c.tilt != nil {
			cells -= n.Family().Cells()
			if s.mixture == nil {
				s.mixture = newMixture(len(proposals), s.Length)
			}
		}
	}
}

func newMixture(proposals, runs int) *mixture {
	m := &mixture{sources: make([]int32, runs), shares: make([]float64, 1+proposals), logRatios: newLogRatios(proposals, runs)}
	for run := range m.sources {
		m.sources[run] = int32(run % 2 * (1 + run/2%proposals))
		m.shares[m.sources[run]] += 1 / float64(runs)
	}
	return m
}

// newTilt returns nil where no proposal differs enough from the node's table to be worth weighing.
func (s *Simulator) newTilt(node int, proposals []proposal) *tilt {
	const negligible = 0.05
	n := &s.Nodes[node]
	t, all, differs := &tilt{family: s.NewLookup(n.Family(), nil)}, slices.Clone(n.Table.Values), false
	for _, rewrite := range proposals {
		table, ratios := slices.Clone(n.Table.Values), make([]float64, len(n.Table.Values))
		for row := range slices.Chunk(table, int(n.Size)) {
			rewrite(node, row)
		}
		for cell, p := range n.Table.Values {
			if p > 0 {
				ratios[cell] = math.Log2(table[cell]) - math.Log2(p)
				differs = differs || math.Abs(ratios[cell]) > negligible
			}
		}
		all, t.logRatios = append(all, table...), append(t.logRatios, ratios)
		s.Work += 300 + 80*int64(len(table))
	}
	if !differs {
		return nil
	}
	t.thresholds = s.thresholdsOf(all, int(n.Size))
	return t
}

// addLogRatios adds those of some nodes' states.
func (s *Simulator) addLogRatios(sums logRatios, nodes []int32, states Batch) {
	for _, i := range nodes {
		if t := s.chances[i].tilt; t != nil {
			cells := t.family.Rows(states, s.index)
			for k, ratios := range t.logRatios {
				kernel.Gather(sums[k], cells, ratios)
			}
			s.Work += int64(len(sums)) * t.family.Cost(s.Length)
		}
	}
}

// weights sets each run's weight, from some nodes' states and the log ratios, if any, of the nodes before them.
func (s *Simulator) weights(weights []float64, before logRatios, nodes []int32, states Batch) {
	m := s.mixture
	for k, sums := range m.logRatios {
		if clear(sums); before != nil {
			copy(sums, before[k])
		}
	}
	s.addLogRatios(m.logRatios, nodes, states)
	for run := range weights {
		density := m.shares[0]
		for k, sums := range m.logRatios {
			// Exp2 is the same Go code on every host, and Exp is not.
			density += float64(m.shares[1+k] * math.Exp2(sums[run]))
		}
		weights[run] = 1 / density
	}
	s.Work += int64(2*len(nodes) + 40*len(weights)*len(m.logRatios))
}
