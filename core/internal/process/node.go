// Package process writes a diagram as sparse operators on the joint states that can occur. A step that repeats is held once.
//
// The nodes come in one at a time, and a variable is let go as soon as nothing later needs it. A node that branches
// begins a Layer, which takes in the utilities and the certain nodes that follow it. So state × action × state is
// never formed where the diagram has a narrower way through.
package process

import (
	"math"
	"math/bits"
	"slices"

	"limid/core/internal/kernel"
)

// A Node is a chance variable, a decision, a finding or a utility. Its parents are indices of earlier nodes.
type Node struct {
	// Size is 0 for a utility, and 1 for a finding.
	Size    int32
	Parents []int32
	// Step is Once for a node that does not repeat. Kind is the same for the nodes that stand for one another at different steps.
	Step, Kind int32

	// A chance node has a row of Chances for each combination of its parents' states, and a finding a row with its likelihood.
	Chances   *kernel.Matrix
	IsFinding bool
	// A certain node has a state for each combination instead, or Impossible.
	States []int32
	// A utility has Values, which count towards one Column of the rewards.
	Values []float64
	Column int

	IsDecision bool
	// Allowed, if set, is 1 or 0 for each action given the Parents. Observes has all that the decision may see at once.
	Allowed  []float64
	Observes []int32
	// Reads has those variables that the decision's states must tell apart, even if nothing else depends on them.
	Reads []int32

	// IsWanted keeps a chance node that no utility depends on.
	IsWanted bool
	// Waits keeps a utility in the segment of its own step, since the last step has other values for it.
	Waits bool
}

// Once is the Step of a node that does not repeat, and Impossible the state in a row that must not occur.
const Once, Impossible = -1, -1

// IsAhead reports whether a node in some segment belongs to the step after that segment's own.
func (n *Node) IsAhead(segment int) bool { return int(n.Step) >= max(segment, 1) }

func (n *Node) isUtility() bool { return n.Size == 0 }
func (n *Node) branches() bool  { return n.IsDecision || n.Chances != nil }

// Compress finds the distinct rows of a table of probabilities. It gives the number of each row among those, or
// nil where all differ. If each row is certain it gives no matrix, and the numbers are their states.
//
// The table has some rows, in the given order unless that is nil. Those that are impossible get that number.
func Compress(rows int, order []int32, impossible []int, row func(i int) (states []int32, probabilities []float64)) (numbers []int32, distinct *kernel.Matrix) {
	numbers, distinct = distinctRows(rows, row)
	if order != nil {
		ordered := make([]int32, len(order))
		for i, own := range order {
			ordered[i] = numbers[own]
		}
		numbers = ordered
	}
	if len(distinct.Columns) == distinct.Rows() {
		for i, number := range numbers {
			numbers[i] = distinct.Columns[number]
		}
		distinct = nil
	} else if distinct.Rows() == len(numbers) && impossible == nil && slices.IsSorted(numbers) {
		return nil, distinct
	}
	for _, i := range impossible {
		numbers[i] = Impossible
	}
	return numbers, distinct
}

func distinctRows(rows int, row func(i int) ([]int32, []float64)) (numbers []int32, distinct *kernel.Matrix) {
	numbers, distinct = make([]int32, rows), &kernel.Matrix{Starts: []int32{0}}
	var hashes index
	for i := range numbers {
		states, probabilities := row(i)
		start, hash := len(distinct.Columns), uint64(0)
		for k, p := range probabilities {
			if state := int32(k); p > 0 {
				if states != nil {
					state = states[k]
				}
				distinct.Add(state, p)
				hash = (bits.RotateLeft64(hash, 23) ^ math.Float64bits(p) + uint64(state)) * scatter
			}
		}
		// Rows that differ may share a hash, and then the next one is tried.
		for ; ; hash++ {
			if numbers[i] = hashes.number(hash); int(numbers[i]) == distinct.Rows() {
				distinct.EndRow()
				break
			}
			if columns, values := distinct.Row(int(numbers[i])); slices.Equal(columns, distinct.Columns[start:]) && slices.Equal(values, distinct.Values[start:]) {
				distinct.Columns, distinct.Values = distinct.Columns[:start], distinct.Values[:start]
				break
			}
		}
	}
	return numbers, distinct
}
