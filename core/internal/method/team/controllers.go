package team

import (
	"math"
	"math/rand/v2"

	"limid/core/internal/budget"
	"limid/core/internal/diagram"
	"limid/core/internal/factor"
	"limid/core/internal/graph"
	"limid/core/internal/jtree"
	"limid/core/internal/method"
	"limid/core/internal/method/search"
	"limid/core/internal/record"
)

// Controllers gives each agent a memory of a few states, which it chooses from the last memory and its news.
// That is a LIMID whose size is linear in the horizon, and the local search improves it.
type Controllers struct{}

func (Controllers) Applies(p *method.Part) bool { return remembering(p) != nil }

const (
	// firstWork is that of the first search at each size, for each move.
	firstWork, workGrowth = 1e6, 1.5
	// mostShare of the work that is left goes to one size, so that a long horizon gets beyond the smallest.
	mostShare = 0.1
	// mostIdle is how many larger memories in a row may gain nothing, and mostFailures how many splits.
	mostIdle, mostFailures = 3, 2
)

// Run goes through ever larger memories, each from the best strategy with a smaller one, and then starts afresh with more work.
func (Controllers) Run(p *method.Part, b *budget.Budget) {
	t := teamOf(p)
	for work := firstWork * float64(len(t.moves)); b.Spend(0); work = min(workGrowth*work, budget.Unlimited) {
		var best *limid
		for states, idle := int32(1), 0; idle < mostIdle; states += 1 + states/4 {
			l := t.limid(p, states)
			if !l.improve(p, best, work, b) {
				break
			}
			idle++
			if best == nil || l.beats(best.Value) {
				best, idle = l, 0
			}
		}
		if best == nil {
			return
		}
	}
}

// A limid is a team's diagram with a memory of some size, and the best strategy that was found for it.
type limid struct {
	record.Record
	*team
	diagram *diagram.Diagram
	// memories has what each move leaves to the next. One with a single state is no node.
	memories []factor.Var
}

func (t *team) limid(p *method.Part, states int32) *limid {
	d, l := p.Diagram, &limid{team: t}
	nodes, id := make([]diagram.Node, 0, len(d.Nodes)+len(t.moves)), d.FreeID()
	for _, n := range d.Nodes {
		if n.IsDecision() {
			k := len(l.memories)
			n.Parents = l.reads(k)
			memory := factor.Var{ID: id + int32(k), Size: 1}
			if !t.moves[k].last {
				memory.Size = min(states, int32(n.Parents.Len()))
			}
			if l.memories = append(l.memories, memory); memory.Size > 1 {
				nodes = append(nodes, diagram.Node{Var: memory, Parents: n.Parents})
			}
		}
		nodes = append(nodes, n)
	}
	l.diagram = graph.Reduce(diagram.New(nodes, d.Utilities))
	l.Value, l.Changed = math.Inf(-1), func() { p.Offer(l.Value, l.controllers) }
	return l
}

func (l *limid) beats(value float64) bool { return l.Value-value > record.Rounding(value) }

// reads lists the memory before a move, if there is one, and then its news.
func (l *limid) reads(k int) factor.Scope {
	m := &l.moves[k]
	if m.previous < 0 || l.memories[m.previous].Size == 1 {
		return m.news
	}
	return append(factor.Scope{l.memories[m.previous]}, m.news...)
}

// improve searches from a smaller memory's strategy, if any, and gives false where no junction tree is affordable.
func (l *limid) improve(p *method.Part, smaller *limid, work float64, b *budget.Budget) bool {
	const room, cycles = 0.3, 8
	if !b.Spend(2000 * int64(len(l.diagram.Nodes))) {
		return false
	}
	tree := jtree.Afford(jtree.PlanForest, l.diagram, room*b.Room(), cycles, b)
	if tree == nil {
		return false
	}
	defer tree.Close()
	p.Widen(tree.Cost.Width)
	c := search.NewClimber(tree, &l.Record, b)
	if smaller == nil {
		c.ClimbFromEach(l.diagram, nil)
	} else {
		c.ClimbFrom(l.split(smaller, p.Random))
	}
	if !l.Valued() {
		return false
	}
	for failures := 0; failures < mostFailures; failures++ {
		if before := l.Value; c.ClimbFrom(l.split(l, p.Random)) && l.beats(before) {
			failures = -1
		}
	}
	p.Updates += c.Updates
	c = search.NewClimber(tree, &l.Record, b.Capped(int64(min(work, mostShare*float64(b.Left())))))
	if c.ClimbFrom(l.Strategy) {
		c.Explore(p.Random, search.Endless, search.NoHint)
	}
	p.Updates += c.Updates
	return true
}

// split is the best strategy of a memory that is no larger, with the same value. Each state that it leaves unused becomes a copy
// of another and takes one of its rows, so that an update can tell whether those histories are better off apart.
func (l *limid) split(from *limid, random *rand.Rand) diagram.Strategy {
	// originals has, by move, the old state that each new one copies.
	strategy, originals := diagram.Strategy{}, make([][]int32, len(l.moves))
	for k, m := range l.moves {
		reads, news, before := l.reads(k), m.news.Len(), m.before(originals)
		oldActions, oldKept := from.choices(k)
		actions, kept := make([]int32, reads.Len()), make([]int32, reads.Len())
		// numbers has one more than each old state's first copy.
		numbers, rows := make([]int32, from.memories[k].Size), random.Perm(len(before)*news)
		shared := rows[:0]
		for _, row := range rows {
			old := int(before[row/news])*news + row%news
			state := oldKept[old]
			if numbers[state] == 0 {
				originals[k] = append(originals[k], state)
				numbers[state] = int32(len(originals[k]))
			} else {
				shared = append(shared, row)
			}
			actions[row], kept[row] = oldActions[old], numbers[state]-1
		}
		for _, row := range shared[:min(len(shared), int(l.memories[k].Size)-len(originals[k]))] {
			kept[row], originals[k] = int32(len(originals[k])), append(originals[k], originals[k][kept[row]])
		}
		strategy[m.decision], strategy[l.memories[k]] = diagram.Choosing(reads, actions), diagram.Choosing(reads, kept)
	}
	return strategy
}

// before picks the previous move's from some lists of memory states. An agent starts in state 0.
func (m *move) before(states [][]int32) []int32 {
	if m.previous < 0 {
		return []int32{0}
	}
	return states[m.previous]
}

// choices has the action and the memory of a move in the best strategy, by the joint state of what it reads.
func (l *limid) choices(k int) (actions, kept []int32) {
	reads := l.reads(k)
	return l.Strategy.Of(l.moves[k].decision).Over(reads), l.Strategy.Of(l.memories[k]).Over(reads)
}

// controllers has a node for each pair of an action and a memory that the strategy can choose.
func (l *limid) controllers() diagram.Strategy {
	layers, memories := make([]layer, len(l.moves)), make([][]int32, len(l.moves))
	for k, m := range l.moves {
		news := m.news.Len()
		actions, kept := l.choices(k)
		// numbers has one more than each pair's node.
		numbers, at := make([]int32, m.decision.Size*l.memories[k].Size), &layers[k]
		for _, memory := range m.before(memories) {
			for row := int(memory) * news; row < int(memory+1)*news; row++ {
				number := &numbers[kept[row]*m.decision.Size+actions[row]]
				if *number == 0 {
					at.actions, memories[k] = append(at.actions, actions[row]), append(memories[k], kept[row])
					*number = int32(len(at.actions))
				}
				at.next = append(at.next, *number-1)
			}
		}
	}
	return l.strategy(layers)
}
