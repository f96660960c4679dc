package chain

import (
	"encoding/binary"
	"math"
	"slices"

	"limid/core/internal/record"
)

// An Agent takes some turns of a loop, in rising order. One that remembers follows a controller, and any other a table.
type Agent struct {
	Layers    []int
	Remembers bool
}

// Entering is the number of the agent's turns before the loop's cycle.
func (a Agent) Entering(l *Loop) int {
	entering, _ := slices.BinarySearch(a.Layers, l.Cycle)
	return entering
}

// A Strategy for a loop has a graph for each agent, which is nil unless that remembers.
type Strategy struct {
	Graphs []Graph
	// Tables has, by layer of any other agent, the action in each row.
	Tables map[int][]int32
}

// A Graph is a controller with cycles. Its first node is the start, at layer 0, which takes no action.
type Graph []Node

// A Node is an action at a layer, and then a node for each row of what its agent reads at its next turn.
type Node struct {
	Layer  int
	Action int32
	Next   []int32
}

// merged has one node for all that act alike for ever, in the order in which the start leads to them.
func (g Graph) merged() (merged Graph, work int64) {
	classes, count := make([]int32, len(g)), 0
	var key []byte
	for before := -1; count > before && count < len(g); {
		numbers, refined := make(map[string]int32, count), make([]int32, len(g))
		for i, n := range g {
			key = binary.AppendUvarint(binary.AppendUvarint(key[:0], uint64(n.Layer)), uint64(n.Action))
			for _, next := range n.Next {
				key = binary.AppendUvarint(key, uint64(classes[next]))
			}
			if _, met := numbers[string(key)]; !met {
				numbers[string(key)] = int32(len(numbers))
			}
			refined[i], work = numbers[string(key)], work+300+10*int64(len(n.Next))
		}
		before, count, classes = count, len(numbers), refined
	}
	// numbers has one more than that of each class in the merged graph.
	numbers := make([]int32, count)
	merged, numbers[classes[0]] = Graph{g[0]}, 1
	for k := 0; k < len(merged); k++ {
		merged[k].Next = slices.Clone(merged[k].Next)
		for row, i := range merged[k].Next {
			if numbers[classes[i]] == 0 {
				merged = append(merged, g[i])
				numbers[classes[i]] = int32(len(merged))
			}
			merged[k].Next[row] = numbers[classes[i]] - 1
		}
	}
	return merged, work
}

// A Record holds the best strategy for a loop with its exact value, and a bound on every strategy. It is valid at every moment.
type Record struct {
	*Loop
	Agents       []Agent
	Strategy     Strategy
	Value, Bound float64
	// MostNodes is the most that one decision's controller may have. No search is steered by it, so that more never gives less.
	MostNodes int
	// Enough is shown each improvement, and says whether to stop there.
	Enough func(record.Claim) bool
	// IsDone is set once it has said so, or the strategy is proven.
	IsDone bool

	nodes int
}

// NewRecord has no strategy and no bound.
func NewRecord(l *Loop, agents []Agent, mostNodes int, enough func(record.Claim) bool) *Record {
	return &Record{Loop: l, Agents: agents, Value: math.Inf(-1), Bound: math.Inf(1), MostNodes: mostNodes, Enough: enough}
}

// Offer keeps a strategy that is better, or as good with fewer nodes. In what it keeps, the nodes of
// an agent's last turn before the cycle are the first of its last turn in it. It returns the work of that.
func (r *Record) Offer(value float64, s Strategy) (work int64) {
	nodes := 0
	for k, g := range s.Graphs {
		if g == nil {
			continue
		}
		agent, counts := r.Agents[k], make([]int, len(r.Chain))
		for i, last := 0, agent.Entering(r.Loop)-1; i < len(g) && last >= 0; i++ {
			if g[i].Layer == agent.Layers[last] {
				g[i].Layer = slices.Max(agent.Layers)
			}
		}
		var merging int64
		s.Graphs[k], merging = g.merged()
		for _, n := range s.Graphs[k] {
			counts[n.Layer]++
		}
		nodes, work = max(nodes, slices.Max(counts)), work+merging
	}
	if slack := record.Rounding(value) / 20; nodes <= r.MostNodes && (value > r.Value+slack || value >= r.Value-slack && nodes < r.nodes) {
		r.Strategy, r.Value, r.nodes = s, value, nodes
		r.note()
	}
	return work
}

// Cap notes a value that no strategy exceeds.
func (r *Record) Cap(bound float64) {
	if bound < r.Bound {
		r.Bound = bound
		r.note()
	}
}

// Claim is what the record says.
func (r *Record) Claim() record.Claim { return record.Claim{Value: r.Value, Bound: r.Bound}.Settled() }

func (r *Record) note() {
	if !math.IsInf(r.Value, -1) && !math.IsInf(r.Bound, 1) {
		r.IsDone = r.Enough(r.Claim()) || r.Claim().Proven
	}
}
