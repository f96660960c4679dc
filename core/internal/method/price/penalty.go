package price

import (
	"math"
	"slices"
	"strconv"

	"limid/core/internal/budget"
	"limid/core/internal/diagram"
	"limid/core/internal/factor"
	"limid/core/internal/quota"
)

// A limit may be written as a penalty: some utilities fall where a function of many decisions, such as a count, is in
// certain states. Each then gives way to its best over that function, and the penalty becomes the most that a price may be.

// leastTied is the fewest decisions behind a function that is worth pricing.
const leastTied = 3

// A tally is a function of decisions alone, as a tree. Its root is last.
type tally []gate

// A gate is a decision, or a node that follows from the gates before it.
type gate struct {
	factor.Var
	inputs []int
	scope  factor.Scope
	// states is by joint state of the inputs.
	states []int32
}

// A penalty is the utilities that depend on the root of a tally.
type penalty struct {
	root      gate
	utilities []*factor.Table
}

// penaltiesOf lists them, and gives the states of each node that follows from decisions alone. With ofChances, the uncertain nodes stand in for the decisions.
func penaltiesOf(d *diagram.Diagram, ofChances bool) (penalties []penalty, follows [][]int32) {
	follows = make([][]int32, len(d.Nodes))
	sources, hasChild := make([]float64, len(d.Nodes)), make([]bool, len(d.Nodes))
	count := func(scope factor.Scope) (sum float64) {
		for _, v := range scope {
			if sum += sources[d.At(v)]; sources[d.At(v)] == 0 {
				return 0
			}
		}
		return sum
	}
	for i, n := range d.Nodes {
		if n.IsDecision() {
			if !ofChances {
				sources[i] = 1
			}
			continue
		}
		for _, v := range n.Parents {
			hasChild[d.At(v)] = true
		}
		for row := 0; !n.Guard && count(n.Parents) > 0 && row < len(n.Table.Values); row += int(n.Size) {
			state := slices.Index(n.Table.Values[row:][:n.Size], 1)
			if follows[i] = append(follows[i], int32(state)); state < 0 {
				follows[i] = nil
				break
			}
		}
		if follows[i] != nil {
			sources[i] = count(n.Parents)
		} else if ofChances {
			sources[i] = 1
		}
	}
	places := map[factor.Var]int{}
	for _, u := range d.Utilities {
		at := slices.IndexFunc(u.Scope, func(v factor.Var) bool { return sources[d.At(v)] >= leastTied && !hasChild[d.At(v)] })
		if at >= 0 {
			v := u.Scope[at]
			if _, met := places[v]; !met {
				places[v], penalties = len(penalties), append(penalties, penalty{root: gate{Var: v, scope: d.Node(v).Parents, states: follows[d.At(v)]}})
			}
			penalties[places[v]].utilities = append(penalties[places[v]].utilities, u)
		} else if len(u.Scope) > 1 && count(u.Scope) >= leastTied {
			// The table is its own root, with a state for each of its values.
			if states, values := numberValues(u.Values); states != nil {
				penalties = append(penalties, penalty{gate{Var: factor.Var{ID: none, Size: values}, scope: u.Scope, states: states}, []*factor.Table{u}})
			}
		}
	}
	return penalties, follows
}

// numberValues gives nil unless they are few.
func numberValues(values []float64) (numbers []int32, count int32) {
	const few = 16
	var met []float64
	for _, value := range values {
		at := slices.Index(met, value)
		if at < 0 {
			at, met = len(met), append(met, value)
		}
		if numbers = append(numbers, int32(at)); at == few {
			return nil, 0
		}
	}
	return numbers, int32(len(met))
}

// tallyOf is nil where a node leads to the root in more than one way.
func tallyOf(d *diagram.Diagram, root gate, follows [][]int32) tally {
	t, met := tally{root}, map[factor.Var]bool{}
	for k := 0; k < len(t); k++ {
		for _, v := range t[k].scope {
			if met[v] {
				return nil
			}
			g := gate{Var: v, states: follows[d.At(v)]}
			if g.states != nil {
				g.scope = d.Node(v).Parents
			}
			met[v], t[k].inputs = true, append(t[k].inputs, len(t))
			t = append(t, g)
		}
	}
	slices.Reverse(t)
	for _, g := range t {
		for k := range g.inputs {
			g.inputs[k] = len(t) - 1 - g.inputs[k]
		}
	}
	return t
}

// work is about that of finding its limit.
func (t tally) work() (work int64) {
	for _, g := range t {
		work += int64(3000 + 60*len(g.states)*len(g.inputs))
	}
	return work
}

// eachRow shows visit the states of a gate's inputs, and its own.
func (g *gate) eachRow(visit func(inputs []int32, state int32)) {
	inputs := make([]int32, len(g.inputs))
	for _, state := range g.states {
		visit(inputs, state)
		for k := len(inputs) - 1; k >= 0; k-- {
			if inputs[k]++; inputs[k] < g.scope[k].Size {
				break
			}
			inputs[k] = 0
		}
	}
}

func (t tally) filled(value float64) [][]float64 {
	all := make([][]float64, len(t))
	for k, g := range t {
		all[k] = slices.Repeat([]float64{value}, int(g.Size))
	}
	return all
}

// counted gives 1 to each action that makes a penalty likelier than the decision's safest does, when all others act at random.
func (t tally) counted(losses []float64) [][]float64 {
	chances, safety := t.filled(0), t.filled(0)
	product := func(g *gate, inputs []int32) float64 {
		chance := 1.0
		for k, input := range g.inputs {
			chance *= chances[input][inputs[k]]
		}
		return chance
	}
	for k, g := range t {
		for state := 0; g.states == nil && state < int(g.Size); state++ {
			chances[k][state] = 1 / float64(g.Size)
		}
		g.eachRow(func(inputs []int32, state int32) { chances[k][state] += product(&g, inputs) })
	}
	for state, loss := range losses {
		if loss == 0 {
			safety[len(t)-1][state] = 1
		}
	}
	for k, g := range slices.Backward(t) {
		g.eachRow(func(inputs []int32, state int32) {
			chance := product(&g, inputs)
			for j := 0; chance > 0 && j < len(inputs); j++ {
				safety[g.inputs[j]][inputs[j]] += float64(chance / chances[g.inputs[j]][inputs[j]] * safety[k][state])
			}
		})
	}
	for _, own := range safety {
		safest := slices.Max(own)
		for state := range own {
			if isRiskier := own[state] < safest*(1-1e-9); isRiskier {
				own[state] = 1
			} else {
				own[state] = 0
			}
		}
	}
	return safety
}

// summed takes the states of the gates for running totals. Each action that counts gets what it alone adds to the last total.
func (t tally) summed(counted [][]float64) [][]float64 {
	idle, readers, amounts := make([]int32, len(t)), make([]int, len(t)), t.filled(0)
	stateOf := func(g *gate, changed int, state int32) int32 {
		row := int32(0)
		for k, input := range g.inputs {
			if row = row*g.scope[k].Size + idle[input]; input == changed {
				row += state - idle[input]
			}
		}
		return g.states[row]
	}
	for k, g := range t {
		if idle[k] = int32(slices.Index(counted[k], 0)); g.states != nil {
			idle[k] = stateOf(&g, none, 0)
		}
		for _, input := range g.inputs {
			readers[input] = k
		}
	}
	for k, g := range t {
		for action := int32(0); g.states == nil && action < g.Size; action++ {
			for at, state := k, action; at < len(t)-1 && counted[k][action] > 0; at = readers[at] {
				if state = stateOf(&t[readers[at]], at, state); t[readers[at]].Size > 2 {
					amounts[k][action] = math.Abs(float64(state - idle[readers[at]]))
				}
			}
		}
	}
	return amounts
}

// limit finds the most that the decisions can use with no loss, and the highest price at which
// no excess gains more than it loses. It fails unless every use up to that limit is free of loss.
func (t tally) limit(amounts [][]float64, losses []float64) (c ceiling, holds bool) {
	least, most := t.filled(math.Inf(1)), t.filled(math.Inf(-1))
	for k, g := range t {
		if g.states == nil {
			least[k], most[k] = amounts[k], amounts[k]
		}
		g.eachRow(func(inputs []int32, state int32) {
			low, high := 0.0, 0.0
			for j, input := range g.inputs {
				low, high = low+least[input][inputs[j]], high+most[input][inputs[j]]
			}
			least[k][state], most[k][state] = min(least[k][state], low), max(most[k][state], high)
		})
	}
	limit, mostPrice := math.Inf(-1), math.MaxFloat64
	for state, loss := range losses {
		if loss == 0 {
			limit = max(limit, most[len(t)-1][state])
		}
	}
	for state, loss := range losses {
		if loss > 0 && least[len(t)-1][state] <= limit {
			return c, false
		} else if excess := most[len(t)-1][state] - limit; loss > 0 && excess > 0 {
			mostPrice = min(mostPrice, loss/excess)
		}
	}
	c = ceiling{map[factor.Var][]float64{}, limit, mostPrice, most[len(t)-1]}
	for k, g := range t {
		if g.states == nil {
			c.amounts[g.Var] = amounts[k]
		}
	}
	return c, limit >= 0 && mostPrice < math.MaxFloat64
}

// statesIn has the root's for each cell of one of the utilities.
func (p penalty) statesIn(u *factor.Table) []int32 {
	if p.root.ID == none {
		return p.root.states
	}
	return u.Scope.Project(factor.Scope{p.root.Var})
}

// relax gives each utility's best over the root, and by state of the root the least that they then lose together.
func (p penalty) relax() (relaxed []*factor.Table, losses []float64) {
	losses = make([]float64, p.root.Size)
	for _, u := range p.utilities {
		rest, states := factor.Scope(nil), p.statesIn(u)
		if p.root.ID != none {
			rest = u.Scope.Without(p.root.Var)
		}
		best, cells, least := factor.Filled(rest, math.Inf(-1)), u.Scope.Project(rest), slices.Repeat([]float64{math.MaxFloat64}, len(losses))
		for at, cell := range cells {
			best.Values[cell] = max(best.Values[cell], u.Values[at])
		}
		for at, cell := range cells {
			least[states[at]] = min(least[states[at]], best.Values[cell]-u.Values[at])
		}
		for state, loss := range least {
			losses[state] += loss
		}
		relaxed = append(relaxed, best)
	}
	return relaxed, losses
}

// A ceiling is one limit on some decisions.
type ceiling struct {
	amounts          map[factor.Var][]float64
	limit, mostPrice float64
	// most has the largest use in each state of the root.
	most []float64
}

// within is a utility as a strategy meets it that keeps the limit. The cells that such a strategy cannot reach have the relaxed utility's values.
func (c ceiling) within(p penalty, u, relaxed *factor.Table, losses []float64) *factor.Table {
	met, states, cells := factor.Given(u.Scope, slices.Clone(u.Values)), p.statesIn(u), u.Scope.Project(relaxed.Scope)
	isSame := true
	for at, state := range states {
		isOut := losses[state] > 0
		for _, v := range relaxed.Scope {
			isOut = isOut || c.amounts[v] != nil && c.amounts[v][at/u.Scope.Stride(v)%int(v.Size)] > c.most[state]
		}
		if isOut {
			met.Values[at] = relaxed.Values[cells[at]]
		}
		isSame = isSame && met.Values[at] == relaxed.Values[cells[at]]
	}
	if isSame {
		return relaxed
	}
	return met
}

// Recognize finds the limits that a diagram has as penalties. It gives nil if there are none.
func Recognize(d *diagram.Diagram, b *budget.Budget) *Fleet {
	penalties, follows := penaltiesOf(d, false)
	var ceilings []ceiling
	var utilities, played []*factor.Table
	var firsts []int
	isRelaxed, sets := map[*factor.Table]bool{}, diagram.NewSets(len(d.Nodes))
	for _, p := range penalties {
		t := tallyOf(d, p.root, follows)
		if !b.Spend(t.work() + int64(2000*len(p.utilities))) {
			return nil
		} else if t == nil {
			continue
		}
		relaxed, losses := p.relax()
		amounts := t.counted(losses)
		c, holds := t.limit(amounts, losses)
		if !holds && b.Spend(int64(20*len(t)*len(t))) {
			c, holds = t.limit(t.summed(amounts), losses)
		}
		if !holds {
			continue
		}
		for _, g := range t {
			if g.states == nil {
				sets.Join(d.At(g.Var), d.At(t[0].Var))
			}
		}
		for k, u := range p.utilities {
			isRelaxed[u], played = true, append(played, c.within(p, u, relaxed[k], losses))
		}
		ceilings, firsts, utilities = append(ceilings, c), append(firsts, d.At(t[0].Var)), append(utilities, relaxed...)
	}
	if ceilings == nil {
		return nil
	}
	for _, u := range d.Utilities {
		if !isRelaxed[u] {
			utilities, played = append(utilities, u), append(played, u)
		}
	}
	f := &Fleet{Diagram: diagram.New(d.Nodes, utilities), Played: diagram.New(d.Nodes, played)}
	members, shared := map[int]factor.Scope{}, map[int][]ceiling{}
	for _, v := range d.Decisions() {
		members[sets.Root(d.At(v))] = append(members[sets.Root(d.At(v))], v)
	}
	for k, c := range ceilings {
		shared[sets.Root(firsts[k])] = append(shared[sets.Root(firsts[k])], c)
	}
	for _, first := range firsts {
		if root := sets.Root(first); shared[root] != nil {
			f.Groups, shared[root] = append(f.Groups, groupOf(d, members[root], shared[root], b)), nil
		}
	}
	return f
}

// groupOf lets some decisions read only what all of them see.
func groupOf(d *diagram.Diagram, members factor.Scope, ceilings []ceiling, b *budget.Budget) (g diagram.Group) {
	g.Members = members
	for _, c := range ceilings {
		g.Limits, g.MostPrices = append(g.Limits, c.limit), append(g.MostPrices, c.mostPrice)
	}
	seers, isCount := map[factor.Var]int{}, len(ceilings) == 1
	for _, v := range members {
		for _, seen := range d.Node(v).Parents {
			seers[seen]++
		}
		var uses quota.Uses
		for _, c := range ceilings {
			uses = append(uses, c.amounts[v])
		}
		usual := uses.Start(v.Size, none, func(int32) bool { return true })
		for action := range v.Size {
			isCount = isCount && (action == usual || uses.Of(0, action) == 1)
		}
		g.Uses, g.Defaults = append(g.Uses, uses), append(g.Defaults, usual)
		b.Spend(int64(500 + 40*len(d.Node(v).Parents)))
	}
	for k := 0; !isCount && k < len(ceilings); k++ {
		g.Names = append(g.Names, "limit "+strconv.Itoa(k+1))
	}
	g.Ceilings, g.Sight = g.Limits, d.Node(members[0]).Parents.Filter(func(v factor.Var) bool { return seers[v] == len(members) })
	return g
}
