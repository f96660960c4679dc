// Package plan holds what a compiled model keeps, and turns it into the problem of one call. Names stop here.
//
// Evidence, forbidden actions and fixed policies become numbers in a plain diagram, so no method of the solver
// needs to know of them. What follows from that diagram's graph is kept, so only a change of graph is planned anew.
package plan

import (
	"slices"
	"sync"

	"limid/core/internal/budget"
	"limid/core/internal/diagram"
	"limid/core/internal/factor"
	"limid/core/internal/graph"
	"limid/core/internal/kernel"
	"limid/core/internal/posterior"
	"limid/core/model"
	"limid/internal/lean"
)

// A Model has been checked and drawn. A node's ID is its index in the model. It serves one call at a time.
type Model struct {
	*model.Checked
	// Drawn is the model as its author drew it.
	Drawn     *diagram.Diagram
	decisions factor.Scope
	// ids counts those of the nodes, and then of the hidden links of their gates.
	ids int32
	// allowed has, for a decision that forbids anything, 1 or 0 for each action given the parents that matter.
	allowed map[factor.Var]*factor.Table
	// groupOf numbers the group of each decision in one, and groupSees has those numbers with all that each sees.
	groupOf   map[int32]int32
	groupSees map[[2]int32]bool
	// isTied is set where Drawn and allowed hold the groups to their limits. ownAllowed has what a member allows by itself.
	isTied     bool
	ownAllowed map[factor.Var]*factor.Table

	// lacksEarlier is set where recall is left open, and full recall would take arcs between steps that Drawn does not have.
	lacksEarlier bool

	fullRecall func() *graph.Recall
	network    func() *posterior.Tree
	// unconditioned is the problem without evidence, once it has been asked for.
	unconditioned *Problem
	shapes        *shapes

	// A model with steps comes in two forms: its opening, and the whole. Each makes the other when that is first needed.
	hasOther bool
	other    *Model
	// built is nil in a model that is never solved as a process, such as one of many draws.
	built *built
}

// Compile checks a model, which must not change while the result is in use. One with steps gives its opening.
func Compile(source *model.Model) (*Model, error) { return compile(source, &shapes{}) }

// Variant compiles a model that differs a little from m, and shares its plans.
func (m *Model) Variant(source *model.Model) (*Model, error) { return compile(source, m.shapes) }

// CompileWork is what a Variant costs a call.
func CompileWork(source *model.Model) (work int64) {
	for i := range source.Nodes {
		work += int64(5000 + 5*len(source.Nodes[i].Table))
	}
	return work
}

func compile(source *model.Model, kept *shapes) (*Model, error) {
	checked, err := model.CheckOpening(source)
	if err != nil {
		return nil, err
	}
	m, err := inEitherForm(checked, kept, &built{})
	// The process of an opening meets a faulty row of a formula by itself, so only rows of zeros need a check of their own.
	for i := 0; err == nil && m.IsOpening() && i < len(m.Nodes); i++ {
		if m.ZeroRows[i] != nil && !m.HasFaults(i) {
			return m, m.CheckRows()
		}
	}
	return m, err
}

func inEitherForm(checked *model.Checked, kept *shapes, built *built) (*Model, error) {
	m := drawn(checked, kept)
	if m.hasOther, m.built = checked.HasOpening(), built; m.IsOpening() {
		return m, nil
	}
	return m, m.CheckRows()
}

// IsEndless reports whether the model has no last step, and so no whole.
func (m *Model) IsEndless() bool { return m.Written.Steps == model.Forever }

// Whole is the model with every step written out. It claims the memory of that, and of the plans that a solve makes for each node.
func (m *Model) Whole(b *budget.Budget) (*Model, error) {
	if m.IsEndless() {
		return nil, &model.Error{Code: model.InvalidModel, Path: "steps", Message: `This function cannot take an endless model yet. Give "steps" a number (steps).`}
	}
	if bytes := m.WholeBytes(); !b.Reserve(bytes) {
		if m.IsTree() {
			return nil, TooLarge("Written out as a diagram, which this call needs, the tree", bytes, b, `Raise memoryLimit, or write the model with "nodes".`)
		}
		return nil, TooLarge(lean.Sprintf("With its %d nodes written out, the model", int64(m.WholeSize().Nodes)), bytes, b, "Raise memoryLimit, or use fewer steps or states.")
	}
	if !m.IsOpening() {
		return m, nil
	}
	return m.inOtherForm(m.Checked.Whole)
}

// WholeBytes is the memory that Whole claims.
func (m *Model) WholeBytes() float64 {
	// A node takes about nodeBytes from its name to its policy. The runtime's own memory has room for a few thousand.
	const nodeBytes, freeBytes = 4000, 32 << 20
	size := m.WholeSize()
	return max(nodeBytes*size.Nodes+8*size.Held-freeBytes, 0)
}

// opening is nil for a model that has none.
func (m *Model) opening() (*Model, error) {
	if m.IsOpening() {
		return m, nil
	} else if !m.hasOther {
		return nil, nil
	}
	return m.inOtherForm(func() (*model.Checked, error) { return m.Opening(model.LeastSpan) })
}

func (m *Model) inOtherForm(check func() (*model.Checked, error)) (*Model, error) {
	if m.other != nil {
		return m.other, nil
	}
	checked, err := check()
	if err != nil {
		return nil, err
	}
	other, err := inEitherForm(checked, m.shapes, m.built)
	if err == nil {
		m.other, other.other = other, m
	}
	return other, err
}

// With is the model at other values of some parameters. It shares m's plans, and every table that uses no parameter.
func (m *Model) With(values map[string]float64) (*Model, error) {
	if len(values) == 0 {
		return m, nil
	}
	checked, err := m.Checked.With(values)
	if err != nil {
		return nil, err
	}
	return inEitherForm(checked, m.shapes, &built{})
}

// Weighted is the model with other weights for its criteria. It shares m's plans.
func (m *Model) Weighted(weights []float64) *Model {
	weighted := drawn(m.Checked.Weighted(weights), m.shapes)
	weighted.hasOther, weighted.built = m.hasOther, m.built
	return weighted
}

func drawn(checked *model.Checked, kept *shapes) *Model {
	m := &Model{Checked: checked, ids: int32(len(checked.Nodes)), allowed: map[factor.Var]*factor.Table{}, shapes: kept}
	m.findGroups()
	m.draw()
	m.decisions = m.Drawn.Decisions()
	m.fullRecall, m.network = sync.OnceValue(m.newRecall), sync.OnceValue(m.newNetwork)
	return m
}

func (m *Model) newRecall() *graph.Recall {
	if !m.lacksEarlier {
		return graph.FullRecall(m.Drawn)
	}
	nodes := slices.Clone(m.Drawn.Nodes)
	for _, v := range m.decisions {
		n := &nodes[m.Drawn.At(v)]
		n.Parents = n.Parents.Union(m.varsOf(m.Before(int(v.ID))))
	}
	return graph.FullRecall(diagram.New(nodes, nil))
}

// Sees reports whether a decision of the model may observe a variable.
func (m *Model) Sees(decision, v factor.Var) bool {
	if k, isMember := m.groupOf[decision.ID]; isMember && (m.groupSees[[2]int32{k, v.ID}] || m.groupRecalls(decision, v)) {
		return true
	}
	return m.Drawn.Node(decision).Parents.Has(v) || m.Recall == model.Full && m.fullRecall().Sees(decision, v)
}

// Sight names all that a decision may observe.
func (m *Model) Sight(decision string) ([]string, error) {
	m, err := m.Whole(budget.Unmetered())
	if err != nil {
		return nil, err
	}
	i, err := m.Find("decision", decision)
	if err != nil || m.Nodes[i].Type != model.Decision {
		return nil, err
	}
	seen := m.Drawn.Node(m.Var(i)).Parents
	if m.Recall == model.Full {
		seen, _ = m.fullRecall().Seen(m.Var(i), len(m.Nodes))
	}
	if g := m.GroupOf(m.Var(i)); g != nil {
		seen = seen.Union(m.varsOf(g.Sight))
	}
	names := make([]string, len(seen))
	for k, v := range seen {
		names[k] = m.Nodes[v.ID].Name
	}
	return names, nil
}

// Find resolves the name of a node, given as the option at path.
func (m *Model) Find(path, name string) (int, error) {
	i, exists := m.Index[name]
	if exists {
		return i, nil
	}
	message := "There is no node " + model.Quote(name) + " (" + path + ")." + m.SuggestNode(name)
	if name == "" {
		message = "The option " + path + " is missing. Give the name of a node."
	}
	return 0, &model.Error{Code: model.InvalidOption, Path: path, Message: message}
}

// Var is the variable of the model's i-th node.
func (m *Model) Var(i int) factor.Var {
	return factor.Var{ID: int32(i), Size: int32(len(m.Nodes[i].States))}
}

// ParentsOf lists those of the model's i-th node, with room for one more.
func (m *Model) ParentsOf(i int) factor.Scope {
	parents := make(factor.Scope, 0, len(m.Parents[i])+1)
	for _, parent := range m.Parents[i] {
		parents = append(parents, m.Var(parent))
	}
	return parents
}

// Name is a variable's name, quoted for a message where that is needed.
func (m *Model) Name(v factor.Var) string { return model.Label(m.Nodes[m.origin(v).ID].Name) }

func (m *Model) draw() {
	nodes := make([]diagram.Node, 0, len(m.Nodes))
	var utilities []*factor.Table
	agents, _ := m.Agents()
	masks, weights, sums := map[*bool]mask{}, map[string]float64{}, map[factor.Var]*factor.Table{}
	for _, criterion := range m.Criteria {
		weights[criterion.Name] = criterion.Weight
	}
	for _, i := range m.earliestFirst() {
		family := m.ParentsOf(i)
		switch n := &m.Nodes[i]; n.Type {
		case model.Utility:
			if weight, isWeighted := weights[n.Criterion]; !isWeighted {
				utilities = append(utilities, centred(factor.Given(family, m.Tables[i]))...)
			} else if weight != 0 {
				utilities = addWeighted(utilities, factor.Given(family, m.Tables[i]), weight, sums)
			}
		case model.Chance:
			if n.Gate != nil {
				nodes = m.chain(nodes, i, family)
			} else {
				nodes = append(nodes, diagram.Chance(factor.Given(append(family, m.Var(i)), m.Tables[i])))
			}
		case model.Decision:
			seen := family
			if before := m.Before(i); len(before) > len(family) && m.Recall == model.Full {
				seen = m.varsOf(before)
			} else if len(before) > len(family) {
				m.lacksEarlier = m.Recall == ""
			}
			nodes = append(nodes, diagram.Node{Var: m.Var(i), Parents: seen, Agent: agents[i], Policy: m.Policies[i]})
			if n.Allowed != nil {
				m.addAllowed(append(slices.Clip(family), m.Var(i)), n.Allowed, masks)
			}
		}
	}
	if m.Groups != nil {
		m.tie(nodes, masks)
	}
	m.Drawn = diagram.New(nodes, utilities)
}

// addWeighted adds a utility to an earlier one with the same parents, as those of several criteria often have.
// Sums has the last such table by its last parent.
func addWeighted(utilities []*factor.Table, u *factor.Table, weight float64, sums map[factor.Var]*factor.Table) []*factor.Table {
	for _, part := range centred(u) {
		var last factor.Var
		if len(part.Scope) > 0 {
			last = part.Scope[len(part.Scope)-1]
		}
		if sum := sums[last]; sum == nil || last.Size == 0 || !slices.Equal(sum.Scope, part.Scope) {
			sums[last] = factor.Filled(part.Scope, 0)
			utilities = append(utilities, sums[last])
		}
		kernel.AddScaled(sums[last].Values, part.Values, weight)
	}
	return utilities
}

// earliestFirst orders the nodes by depth. A relaxed decision is shown what
// comes before it, so the earlier each stands, the tighter the bounds.
func (m *Model) earliestFirst() []int {
	depths, isMet := make([]int, len(m.Nodes)), make([]bool, len(m.Groups))
	for _, i := range m.Order {
		for _, parent := range m.Before(i) {
			depths[i] = max(depths[i], depths[parent]+1)
		}
		if k, isMember := m.groupOf[int32(i)]; isMember && !isMet[k] {
			for _, seen := range m.Groups[k].Follows {
				depths[i] = max(depths[i], depths[seen]+1)
			}
			for _, member := range m.Groups[k].Members {
				depths[member], isMet[k] = depths[i], true
			}
		}
	}
	// A counting sort: next becomes, for each depth, the place of its next node.
	next, order := make([]int, len(m.Nodes)+1), make([]int, len(m.Nodes))
	for _, depth := range depths {
		next[depth+1]++
	}
	for depth := range m.Nodes {
		next[depth+1] += next[depth]
	}
	for _, i := range m.Order {
		order[next[depths[i]]] = i
		next[depths[i]]++
	}
	return order
}

// A mask is the allowed actions of some family, over the variables that matter.
type mask struct {
	family  factor.Scope
	allowed *factor.Table
}

// addAllowed notes what a decision allows, if it forbids anything. Steps that share their flags share a table.
func (m *Model) addAllowed(family factor.Scope, flags []bool, masks map[*bool]mask) {
	known, met := masks[&flags[0]]
	if !met || !slices.EqualFunc(known.family, family, func(v, w factor.Var) bool { return v.Size == w.Size }) {
		if known = (mask{family: family}); slices.Contains(flags, false) {
			known.allowed = factor.Filled(family, 0)
			for i, flag := range flags {
				if flag {
					known.allowed.Values[i] = 1
				}
			}
			known.allowed = factor.Trim(known.allowed, 1)
		}
		masks[&flags[0]] = known
	}
	if known.allowed == nil {
		return
	}
	scope := slices.Clone(known.allowed.Scope)
	for k, v := range scope {
		scope[k] = family[slices.Index(known.family, v)]
	}
	m.allowed[family[len(family)-1]] = factor.Given(scope, known.allowed.Values)
}

// centred takes a constant out of a utility whose differences would drown in it.
func centred(u *factor.Table) []*factor.Table {
	low, high, nearest := u.Values[0], u.Values[0], 0.0
	for _, value := range u.Values {
		low, high = min(low, value), max(high, value)
		// The span only grows and its distance from 0 only shrinks, so most tables are settled by their first few cells.
		if nearest = min(max(0, low), high); len(u.Scope) == 0 || max(nearest, -nearest) <= 100*(high-low) {
			return []*factor.Table{u}
		}
	}
	return []*factor.Table{factor.Map(u, func(value float64) float64 { return value - nearest }), factor.Constant(nearest)}
}
