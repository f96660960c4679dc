package graph

import (
	"math"
	"math/rand/v2"
	"slices"

	"limid/core/internal/bestfirst"
	"limid/core/internal/budget"
	"limid/core/internal/factor"
)

// fill is a moral graph being triangulated.
type fill struct {
	loose      bool
	vars       factor.Scope
	ranks      []int
	neighbours [][]int32
	// hubs has, for a variable with too many neighbours to search, the place of each in its list.
	hubs   []map[int32]int
	noise  []float64
	scores []float64
	marks  []int32
	round  int32
	// queue has the scores and the indices negated, so that the lowest come first.
	queue bestfirst.Queue
	work  int64
}

func newFill(o Ordering) *fill {
	f := &fill{loose: o.Loose}
	index := map[int32]int32{}
	var members [][]int32 // the scopes of each variable
	locals := make([][]int32, len(o.Scopes))
	for s, scope := range o.Scopes {
		locals[s] = make([]int32, len(scope))
		for k, v := range scope {
			i, known := index[v.ID]
			if !known {
				i = int32(len(f.vars))
				index[v.ID], f.vars, f.ranks, members = i, append(f.vars, v), append(f.ranks, o.Rank(v)), append(members, nil)
			}
			locals[s][k], members[i] = i, append(members[i], int32(s))
		}
	}
	f.neighbours, f.marks = make([][]int32, len(f.vars)), make([]int32, len(f.vars))
	var around []int32
	for i, scopes := range members {
		around = around[:0]
		f.round++
		f.marks[i] = f.round
		for _, s := range scopes {
			for _, j := range locals[s] {
				if f.marks[j] != f.round {
					f.marks[j], around = f.round, append(around, j)
				}
			}
		}
		f.neighbours[i] = slices.Clone(around)
	}
	return f
}

func (f *fill) clone() *fill {
	n := len(f.vars)
	c := &fill{loose: f.loose, vars: f.vars, ranks: f.ranks, work: 1000 * int64(n)}
	c.neighbours, c.marks, c.scores, c.noise = make([][]int32, n), make([]int32, n), make([]float64, n), make([]float64, n)
	c.hubs = make([]map[int32]int, n)
	all := slices.Concat(f.neighbours...)
	for i, list := range f.neighbours {
		c.neighbours[i], all = all[:len(list):len(list)], all[len(list):]
		c.indexIfHub(int32(i))
	}
	return c
}

const eliminated = -1

// eliminate gives up at a clique past the limit, or where the budget stops. The order then has infinite Cells.
func (f *fill) eliminate(random *rand.Rand, limit float64, b *budget.Budget) (order Order, largest float64, work int64) {
	const spendEvery = 200_000
	for i := range f.vars {
		if random != nil {
			f.noise[i] = random.Float64()
		}
		f.rescore(int32(i))
	}
	for len(f.queue) > 0 {
		next := f.queue.Pop()
		i := -next.Node
		if -next.Bound != f.scores[i] {
			continue
		}
		cells := f.cliqueCells(i)
		order.Vars, order.Cells = append(order.Vars, f.vars[i]), order.Cells+cells
		stopped := false
		if f.work > work+spendEvery {
			stopped, work = !b.Spend(f.work-work), f.work
		}
		largest = max(largest, cells)
		if stopped || largest > limit {
			order.Cells, largest = math.Inf(1), math.Inf(1)
			break
		}
		f.scores[i] = eliminated
		for _, j := range f.connect(i) {
			f.rescore(j)
		}
	}
	b.Spend(f.work - work)
	return order, largest, f.work
}

func (f *fill) cliqueCells(i int32) float64 {
	cells := float64(f.vars[i].Size)
	for _, j := range f.neighbours[i] {
		cells *= float64(f.vars[j].Size)
	}
	return cells
}

// connect removes a variable and joins its neighbours. It returns those whose scores have changed.
func (f *fill) connect(i int32) []int32 {
	clique := f.neighbours[i]
	touched := slices.Clone(clique)
	for _, a := range clique {
		f.unlink(a, i)
	}
	if f.loose && len(clique) > wideDegree {
		return touched
	}
	for k, a := range clique {
		if f.hubs[a] == nil {
			f.mark(f.neighbours[a])
		}
		for _, b := range clique[k+1:] {
			if f.adjacent(a, b) {
				continue
			}
			if len(clique) <= wideDegree {
				touched = f.appendCommon(touched, a, b)
			}
			f.link(a, b)
			f.link(b, a)
		}
	}
	slices.Sort(touched)
	return slices.Compact(touched)
}

// wideDegree is more neighbours than any table can have. Beyond it, counting fill is not worth its cost.
const wideDegree = 40

func (f *fill) rescore(i int32) {
	if f.ranks[i] < 0 {
		return
	}
	around := f.neighbours[i]
	missing := len(around) * (len(around) - 1)
	size := 1.0
	if len(around) <= wideDegree {
		f.mark(around)
		for _, a := range around {
			missing -= f.countAmong(a, around)
		}
		// Ties go to the smaller clique.
		_, exponent := math.Frexp(f.cliqueCells(i))
		size = float64(exponent) / 1024
	}
	score := float64(missing)*(1+f.noise[i]/2) + 2*f.noise[i] + size
	if score != f.scores[i] {
		f.scores[i] = score
		f.queue.Push(bestfirst.Open{Bound: -score, Node: -i, Rank: int32(f.ranks[i])})
		f.work += 300
	}
}
