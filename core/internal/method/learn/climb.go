package learn

import (
	"encoding/binary"
	"math"
	"slices"

	"limid/core/internal/budget"
	"limid/core/internal/diagram"
	"limid/core/internal/expect"
	"limid/core/internal/factor"
	"limid/core/internal/method"
	"limid/core/internal/sample"
)

// HillClimb changes some rows of a table at a time, in all its copies, and compares on common random numbers.
// It is for a part with shared policies and no junction tree, whose tables the learner's rules would not keep alike.
type HillClimb struct{}

func (HillClimb) Applies(p *method.Part) bool { return p.Tree == nil && p.Shares }

func (HillClimb) Run(p *method.Part, b *budget.Budget) {
	const mostRuns = 1 << 18
	climb(p, func(n *diagram.Node) int32 { return n.Policy }, mostRuns, b)
}

// climbAlike suggests one table for all the decisions that look alike, where that makes a few small tables of many.
// Such a rule of thumb takes a few hundred runs to find, and a rule for each decision far more.
func climbAlike(p *method.Part, b *budget.Budget) {
	const leastCopies, mostCells, share = 8, 128, 0.5
	decisions, kinds, cells := p.Plain.Decisions(), map[string]int32{}, 0.0
	for _, v := range decisions {
		if n := p.Plain.Node(v); kinds[sizesOf(n)] == 0 {
			kinds[sizesOf(n)], cells = int32(len(kinds)+1), cells+n.Family().Cells()
		}
	}
	if cells <= mostCells && leastCopies*len(kinds) <= len(decisions) {
		climb(p, func(n *diagram.Node) int32 { return kinds[sizesOf(n)] }, 2*firstClimbRuns, b.Share(share))
	}
}

// sizesOf is the same for decisions that could follow one table.
func sizesOf(n *diagram.Node) string {
	var key []byte
	for _, v := range n.Family() {
		key = binary.AppendUvarint(key, uint64(v.Size))
	}
	return string(key)
}

const firstClimbRuns = 256

// climb gives one table to the decisions with the same positive number. Each pass takes twice the runs of the last.
func climb(p *method.Part, policyOf func(*diagram.Node) int32, mostRuns int, b *budget.Budget) {
	d := expect.Averaged(p.Plain, b)
	s := sample.NewSimulator(d, p.Random.Uint64(), b)
	strategy, blocks := tablesInBlocks(d, policyOf)
	for runs := firstClimbRuns; runs <= mostRuns && b.Stopped() == ""; runs *= 2 {
		s.Follow(strategy)
		s.AimAtHazards(sample.AnyAction)
		seed, best, toBeat := s.Seed, math.Inf(-1), math.Inf(-1)
		if rival := p.Candidate.Strategy; rival != nil {
			s.Follow(rival)
			toBeat = s.Estimate(runs).Mean
		}
		improves := func() bool {
			s.Seed = seed
			s.Follow(strategy)
			value := s.Estimate(runs)
			if value.Mean <= best || b.Stopped() != "" {
				return false
			}
			if best = value.Mean; best < toBeat {
				return true
			}
			kept := diagram.Strategy{}
			for v, policy := range strategy {
				kept[v] = diagram.Choosing(policy.Choices.Scope, policy.Choices.Actions)
			}
			p.Suggest(kept, value.Mean, value.StandardError)
			return true
		}
		improves()
		for _, block := range blocks {
			for action := int32(0); action < block.actions && b.Spend(int64(4*len(block.table))); action++ {
				held := slices.Clone(block.table)
				for _, row := range block.rows {
					block.table[row] = action
				}
				if !slices.Equal(held, block.table) && !improves() {
					copy(block.table, held)
				}
			}
		}
	}
}

// A block is some rows of a table that change together.
type block struct {
	table   []int32
	actions int32
	rows    []int32
}

// tablesInBlocks gives each policy a small table. The blocks are first whole tables, then their rows at each state of one parent, and then single rows.
func tablesInBlocks(d *diagram.Diagram, policyOf func(*diagram.Node) int32) (diagram.Strategy, []block) {
	const mostRows = 1 << 10
	var whole, slabs, singles []block
	decisions, strategy := d.Decisions(), diagram.Strategy{}
	for _, copies := range diagram.Copies(len(decisions), func(i int) int32 { return policyOf(d.Node(decisions[i])) }) {
		n := d.Node(decisions[copies[0]])
		sees := n.Parents
		for sees.Cells() > mostRows {
			sees = sees[:len(sees)-1]
		}
		table, every := make([]int32, sees.Len()), sees.Project(sees)
		for _, i := range copies {
			strategy[decisions[i]] = diagram.Policy{Choices: &diagram.Choices{Scope: d.Node(decisions[i]).Parents[:len(sees)], Actions: table}}
		}
		whole = append(whole, block{table, n.Size, every})
		for _, v := range sees {
			states := sees.Project(factor.Scope{v})
			for state := range v.Size {
				slabs = append(slabs, block{table, n.Size, slices.DeleteFunc(slices.Clone(every), func(row int32) bool { return states[row] != state })})
			}
		}
		for row := 0; len(sees) > 1 && row < len(table); row++ {
			singles = append(singles, block{table, n.Size, every[row : row+1]})
		}
	}
	return strategy, slices.Concat(whole, slabs, singles)
}
