package plan

import (
	"slices"

	"limid/core/internal/diagram"
	"limid/core/internal/factor"
	"limid/core/internal/kernel"
	"limid/core/internal/process"
	"limid/core/model"
	"limid/internal/lean"
)

// A translation lists the nodes of a process.
type translation struct {
	*Process
	nodes []process.Node
	// kinds numbers the nodes that one written node turns into, by that node and their role in it.
	kinds map[[2]int]int32
	// memories has the place of each controller's node.
	memories map[factor.Var]int32
}

// The roles of the nodes that stand for a written one. The links of a gate count up from 1.
const (
	itself = -iota
	rowNumber
	finding
	check
	// The nodes of a controller after each of its reads count down from here.
	firstRead
)

// nodes writes the opening, with its findings, as the nodes of a process. It also gives the discount of each column of their rewards.
func (p *Process) nodes(e *evidence, r Request) (nodes []process.Node, discounts []float64, err error) {
	if slices.ContainsFunc(p.Parents, func(parents []int) bool { return len(parents) > process.MostHeld }) {
		return nil, nil, process.ErrTooWide
	}
	t := translation{Process: p, kinds: map[[2]int]int32{}, memories: map[factor.Var]int32{}}
	for _, s := range []model.Strategy{r.Fixed, r.Other} {
		if err := t.CheckStrategy(s); err != nil {
			return nil, nil, err
		}
	}
	var embedded diagram.Strategy
	if p.embeds {
		if embedded, err = p.embedded(r.Fixed); err != nil {
			return nil, nil, err
		}
	}
	for at := 0; at < len(p.Drawn.Nodes); at++ {
		// The links of a gate come just before it.
		links := 0
		for !p.isNamed(p.Drawn.Nodes[at+links].Var) {
			links++
		}
		owner := int(p.Drawn.Nodes[at+links].ID)
		for ; links > 0; at, links = at+1, links-1 {
			t.addChance(&p.Drawn.Nodes[at], owner, 2*links)
		}
		if err := t.addNamed(&p.Drawn.Nodes[at], e, r, embedded); err != nil {
			return nil, nil, err
		}
	}
	type column struct {
		criterion int
		discount  float64
	}
	var columns []column
	for i, n := range p.Nodes {
		if n.Type != model.Chance && p.ZeroRows[i] != nil {
			t.addCheck(i)
		}
		if n.Type != model.Utility || r.isCheck {
			continue
		}
		own := column{p.Criterion(n.Criterion), p.Written.DiscountOf(p.writtenNode(p.Var(i)))}
		if !slices.Contains(columns, own) {
			columns, p.criteria, discounts = append(columns, own), append(p.criteria, own.criterion), append(discounts, own.discount)
		}
		waits := p.Written.IsHalved(p.writtenNode(p.Var(i))) && !p.IsEndless()
		t.add(process.Node{Parents: t.placesOf(p.ParentsOf(i)), Values: p.Tables[i], Column: slices.Index(columns, own), Waits: waits}, factor.Var{}, i, itself)
	}
	return t.nodes, discounts, t.addReads(r)
}

// addCheck has a node fail in the faulty rows of a utility or a decision.
func (t *translation) addCheck(i int) {
	parents := t.ParentsOf(i)
	states := make([]int32, parents.Len())
	for _, row := range t.ZeroRows[i] {
		states[row] = process.Impossible
	}
	t.add(process.Node{Size: 1, Parents: t.placesOf(parents), States: states, IsWanted: true}, factor.Var{}, i, check)
}

func (t *translation) add(n process.Node, v factor.Var, owner, role int) {
	origin := t.Origin(owner)
	key := [2]int{int(origin.Node), role}
	if _, met := t.kinds[key]; !met {
		t.kinds[key] = int32(len(t.kinds))
	}
	if n.Kind, n.Step = t.kinds[key], origin.Step; !t.Written.Nodes[origin.Node].Repeats {
		n.Step = process.Once
	}
	if v.Size > 0 {
		n.Size, t.places[v] = v.Size, int32(len(t.nodes))
	}
	t.nodes, t.vars, t.owners = append(t.nodes, n), append(t.vars, v), append(t.owners, owner)
}

func (p *Process) placesOf(scope factor.Scope) []int32 {
	places := make([]int32, len(scope))
	for k, v := range scope {
		places[k] = p.places[v]
	}
	return places
}

func (t *translation) addNamed(n *diagram.Node, e *evidence, r Request, embedded diagram.Strategy) error {
	i, likelihood := int(n.ID), e.likelihoods[n.Var]
	scope := factor.Scope{n.Var}
	switch {
	case !n.IsDecision():
		t.addChance(n, i, itself)
	case likelihood != nil && !r.IsOnlooker:
		if c := embedded[n.Var].Controller; c != nil {
			t.remember(n.Var, c)
		}
		taken := process.Node{States: []int32{int32(e.known[n.Var])}}
		if reads := t.placesOf(t.reads[n.Var]); len(reads) > 0 {
			taken = process.Node{IsDecision: true, Observes: reads, Reads: reads}
			t.embed(&taken, n.Var, diagram.Always(e.known[n.Var]))
		}
		t.add(taken, n.Var, i, itself)
		shown := t.shownBy(n.Var, e)
		scope, likelihood = shown.Scope, shown.Values
	default:
		decision := process.Node{IsDecision: true, Observes: t.placesOf(n.Parents), Reads: t.placesOf(t.reads[n.Var])}
		if policy, isGiven := embedded[n.Var]; isGiven {
			t.embed(&decision, n.Var, policy)
		} else if allowed := t.allowed[n.Var]; allowed != nil {
			decision.Parents, decision.Allowed = t.placesOf(allowed.Scope.Without(n.Var)), allowed.Values
		}
		t.add(decision, n.Var, i, itself)
	}
	own := t.writtenNode(n.Var)
	t.nodes[len(t.nodes)-1].IsWanted = t.HasFaults(i) || r.isCheck && t.ZeroRows[i] != nil ||
		r.Traces && !own.IsAuxiliary() && (r.Nodes == nil || slices.ContainsFunc(r.Nodes, func(name string) bool { return t.Names().Node(name) == own }))
	if likelihood == nil {
		return nil
	}
	if !own.Repeats && t.Span() < t.Written.Steps && t.followsSteps(i) {
		return unsuited(model.InvalidOption, "evidence", "%s follows the last step.", model.Label(own.Name))
	}
	chances := &kernel.Matrix{Starts: []int32{0}}
	for _, weight := range likelihood {
		if weight > 0 {
			chances.Add(0, weight)
		}
		chances.EndRow()
	}
	t.add(process.Node{Size: 1, Parents: t.placesOf(scope), Chances: chances, IsFinding: true}, factor.Var{}, i, finding)
	return nil
}

// followsSteps reports whether a node has a repeating one among its ancestors.
func (m *Model) followsSteps(i int) bool {
	ancestors := m.Drawn.Ancestors([]*factor.Table{{Scope: m.ParentsOf(i)}})
	return slices.ContainsFunc(ancestors, func(v factor.Var) bool { return m.isNamed(v) && m.writtenNode(v).Repeats })
}

// addChance adds a chance node. If its rows recur, a certain node that picks the row comes first, so that the parents can be let go before it branches.
func (t *translation) addChance(n *diagram.Node, owner, role int) {
	table, parents := t.compressed(n), t.placesOf(n.Parents)
	if table.distinct == nil {
		t.add(process.Node{Parents: parents, States: table.numbers}, n.Var, owner, role)
		return
	}
	if table.numbers != nil {
		t.add(process.Node{Size: int32(table.distinct.Rows()), Parents: parents, States: table.numbers}, factor.Var{}, owner, role+rowNumber)
		parents = []int32{int32(len(t.nodes) - 1)}
	}
	t.add(process.Node{Parents: parents, Chances: table.distinct}, n.Var, owner, role)
}

func (t *translation) compressed(n *diagram.Node) compressed {
	values, width := n.Table.Values, int(n.Size)
	key := tableKey{&values[0], n.Parents.Len(), width}
	table, met := t.built.tables[key]
	if met {
		return table
	}
	var zeroRows []int
	var sparse *model.Sparse
	if t.isNamed(n.Var) {
		zeroRows, sparse = t.ZeroRows[n.ID], t.Nodes[n.ID].Sparse
	}
	if sparse == nil {
		table.numbers, table.distinct = process.Compress(key.rows, nil, zeroRows, func(row int) ([]int32, []float64) { return nil, values[row*width:][:width] })
	} else {
		table.numbers, table.distinct = process.Compress(len(sparse.Starts)-1, sparse.Rows, zeroRows, (&kernel.Matrix{Starts: sparse.Starts, Columns: sparse.States, Values: values}).Row)
	}
	// Small tables are many, and are made anew with each opening.
	const leastKept = 256
	if len(values) >= leastKept {
		if t.built.tables == nil {
			t.built.tables = map[tableKey]compressed{}
		}
		t.built.tables[key] = table
	}
	return table
}

// addReads has each decision's states tell apart all that a given policy of it reads, at any step.
func (t *translation) addReads(r Request) error {
	reads := map[*model.Node][]model.Variable{}
	if t.embeds {
		r.Fixed, r.Other = nil, nil
	}
	for _, s := range []model.Strategy{r.Fixed, r.Other} {
		for _, name := range lean.Keys(s) {
			policy, err := t.relative(name, s[name])
			if err != nil {
				return err
			}
			n := t.Names().Node(name)
			for _, v := range policy.Observes {
				if !slices.ContainsFunc(reads[n], func(w model.Variable) bool { return w.Name == v.Name && w.Previous == v.Previous }) {
					reads[n] = append(reads[n], v)
				}
			}
		}
	}
	for _, decision := range t.decisions {
		n := &t.nodes[t.places[decision]]
		for _, v := range reads[t.writtenNode(decision)] {
			own, exists := t.AtStep(model.Policy{Observes: []model.Variable{v}}, t.stepOf(decision))
			// A policy that reads what its decision does not see is refused when it is followed.
			if seen := t.scopeOf(own.Observes); exists && n.IsDecision && t.Sees(decision, seen[0]) {
				n.Reads = append(n.Reads, t.places[seen[0]])
			}
		}
		// The rows of an analysis tell the decision's parents apart.
		if r.Traces && r.Nodes == nil && n.IsDecision {
			n.Reads = append(n.Reads, n.Observes...)
		}
	}
	return nil
}

// stepOf is that of a repeating node of the opening, and the opening's last for any other.
func (m *Model) stepOf(v factor.Var) int {
	if m.writtenNode(v).Repeats {
		return int(m.Origin(int(v.ID)).Step)
	}
	return m.Span() - 1
}

// relative rewrites a given policy so that it names nodes relative to its own step, as it would under the name of a repeating decision.
func (m *Model) relative(name string, given model.Policy) (model.Policy, error) {
	at, _ := m.Locate(name)
	step, isTable := int(at.Step), given.Rule == nil && given.Controller == nil
	if !m.Written.Nodes[at.Node].Repeats {
		step = m.Written.Steps - 1
	}
	if isTable && step != model.EveryStep {
		given, isTable = m.AtEveryStep(given, step)
	}
	if given.Rule != nil && given.Rule.Quota != nil {
		return given, unsuitedPolicy(name, ` follows a priority list, which this function cannot take in a model with no end. Give "steps" a number.`)
	} else if !isTable {
		return given, unsuitedPolicy(name, ": in an endless model, a policy must be a controller, or a table that looks back at most one step.")
	}
	return given, nil
}
