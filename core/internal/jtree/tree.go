// Package jtree compiles a diagram to a junction tree with Shafer-Shenoy messages.
//
// The tree is binary (Shenoy 1997) and has one table at each leaf. So a
// clique's factors stay apart, every message is one product, those that no
// policy touches are computed once, and the message into a policy's leaf is its
// family's potential with that policy retracted.
package jtree

import (
	"slices"

	"limid/core/internal/budget"
	"limid/core/internal/diagram"
	"limid/core/internal/factor"
	"limid/core/internal/graph"
)

// A Tree keeps its messages between calls, and passes again only those on the
// path from a changed policy to the one asked about: partial propagation.
type Tree struct {
	engine *factor.Engine
	// Decisions are in a temporal order. Methods name them by their index here.
	Decisions []Decision
	// Cost is that of passing every message that the decisions need.
	Cost factor.Cost

	value     *factor.Node
	chances   map[factor.Var]*node
	utilities []*node
}

// Decision is a decision of a Tree. Its tables are over its family.
type Decision struct {
	diagram.Node
	policy, actionValues, reach *factor.Node
	leaf                        *node
	probabilities               []float64
}

// Rows is the number of combinations that the decision can observe.
func (d *Decision) Rows() int { return d.Parents.Len() }

// A node stands for the tables below it. It shares its separator with all the others.
type node struct {
	separator       []shared
	scope           factor.Scope
	parent, sibling *node
	up              potential
	down            *potential
	varies          bool
}

// leafWork is what it takes to plan the messages of one leaf.
const leafWork = 10_000

// Plan lays out the tree of a diagram and allocates none of it. It fails where a clique passes the limit.
func Plan(d *diagram.Diagram, limit float64, b *budget.Budget) (*Tree, bool) {
	scopes := Scopes(d)
	if slices.ContainsFunc(scopes[:len(d.Nodes)], func(family factor.Scope) bool { return family.Cells() > limit }) {
		return nil, false
	}
	order, fits := graph.Ordering{Scopes: scopes, Rank: graph.AnyOrder, Limit: limit}.Best(b)
	if !fits {
		return nil, false
	}
	return planGroups(d, []group{{d, order.Vars}}, b), true
}

// Scopes has the family of each node, and then the scope of each utility.
func Scopes(d *diagram.Diagram) []factor.Scope {
	scopes := make([]factor.Scope, len(d.Nodes), len(d.Nodes)+len(d.Utilities))
	for i := range d.Nodes {
		scopes[i] = d.Nodes[i].Family()
	}
	for _, u := range d.Utilities {
		scopes = append(scopes, u.Scope)
	}
	return scopes
}

// planGroups lays out a tree for each group of a diagram's utilities.
func planGroups(d *diagram.Diagram, groups []group, b *budget.Budget) *Tree {
	t := &Tree{engine: factor.NewEngine(b), chances: make(map[factor.Var]*node, len(d.Nodes))}
	tables, decisionAt := make([]*factor.Expr, len(d.Nodes)), make([]int, len(d.Nodes))
	for i, n := range d.Nodes {
		if n.IsDecision() {
			tables[i], decisionAt[i] = factor.Input(n.Family()), len(t.Decisions)
			t.Decisions = append(t.Decisions, Decision{Node: n, policy: t.engine.Node(tables[i])})
		} else {
			tables[i] = factor.Of(n.Table)
		}
	}
	values, terms := make([]*factor.Expr, len(groups)), make([][]*factor.Expr, len(t.Decisions))
	for k, g := range groups {
		leaves := make([]*node, 0, len(g.Nodes)+len(g.Utilities))
		for _, n := range g.Nodes {
			table := tables[d.At(n.Var)]
			leaf := &node{up: potential{p: table, heads: factor.Scope{n.Var}}, scope: table.Scope, varies: n.IsDecision()}
			t.chances[n.Var], leaves = leaf, append(leaves, leaf)
		}
		for _, u := range g.Utilities {
			leaf := &node{up: potential{pu: factor.Of(u)}, scope: u.Scope}
			t.utilities, leaves = append(t.utilities, leaf), append(leaves, leaf)
		}
		b.Spend(leafWork * int64(len(leaves)))
		values[k] = join(g.Diagram, t.engine, leaves, g.order).up.utility(nil)
		for i, n := range g.Nodes {
			if at := decisionAt[d.At(n.Var)]; n.IsDecision() {
				if terms[at] == nil {
					t.Decisions[at].leaf = leaves[i]
				}
				terms[at] = append(terms[at], leaves[i].inward(t.engine).utility(n.Family()))
			}
		}
	}
	t.value = t.engine.Node(factor.Add(values...))
	for i := range t.Decisions {
		decision := &t.Decisions[i]
		if len(groups) == 1 {
			decision.actionValues = t.engine.Node(terms[i][0])
			continue
		}
		var pairs []factor.Pair
		for _, term := range terms[i] {
			pairs = append(pairs, factor.Pair{term})
		}
		var others []*factor.Expr
		for k, g := range groups {
			if g.Find(decision.ID) == nil {
				others = append(others, values[k])
			}
		}
		if others != nil {
			pairs = append(pairs, factor.Pair{t.reachOf(decision), factor.Add(others...)})
		}
		decision.actionValues = t.engine.Node(factor.SumProducts(decision.Family(), pairs...))
		b.Spend(500 * int64(len(groups)))
	}
	t.Cost = factor.Measure(t.outputs()...)
	return t
}

func (t *Tree) outputs() []*factor.Expr {
	outputs := []*factor.Expr{t.value.Expr}
	for i := range t.Decisions {
		outputs = append(outputs, t.Decisions[i].actionValues.Expr)
	}
	return outputs
}

// Open starts the tree on the uniform strategy. Messages take their memory as they are first passed.
func (t *Tree) Open() {
	for i := range t.Decisions {
		t.Choose(i, nil, 1)
	}
}

// Secure claims the memory of all the messages at once, and reports whether there was room.
func (t *Tree) Secure() bool { return t.engine.Secure(t.Cost.Bytes) }

// Close gives the memory back.
func (t *Tree) Close() { t.engine.Close() }

// SwitchBudget moves the tree's further work to another budget.
func (t *Tree) SwitchBudget(b *budget.Budget) { t.engine.Budget = b }

// SkipZeros tunes the messages that have been passed for many more passes.
func (t *Tree) SkipZeros() { t.engine.SkipZeros(t.outputs()...) }

// Messages counts those passed so far.
func (t *Tree) Messages() int64 { return t.engine.Counted }

// Choose sets a policy that takes each row's choice, and any other action with
// the given odds against that. Without choices it is uniform.
func (t *Tree) Choose(i int, choices []int32, odds float64) {
	d := &t.Decisions[i]
	actions, policy := int(d.Size), t.engine.Rewrite(d.policy)
	chosen := 1 / (1 + odds*float64(actions-1))
	for cell := range policy {
		policy[cell] = odds * chosen
	}
	for row, choice := range choices {
		policy[row*actions+int(choice)] = chosen
	}
	t.engine.Budget.Spend(int64(50 + 2*len(policy)))
	d.probabilities = policy
}

// Policy is the probability of each action in each row. It must not be changed.
func (t *Tree) Policy(i int) []float64 { return t.Decisions[i].probabilities }

// Every reader below gives nil or false once the budget has stopped or memory is short.

func (t *Tree) read(n *factor.Node) []float64 {
	table := t.engine.Refresh(n)
	if table == nil {
		return nil
	}
	return table.Values
}

// ActionValues is the contraction of a decision's family potential: for each row and
// action, the row's probability times the expected utility of that action there.
func (t *Tree) ActionValues(i int) []float64 { return t.read(t.Decisions[i].actionValues) }

// Reach is the probability of each of a decision's rows.
func (t *Tree) Reach(i int) []float64 {
	d := &t.Decisions[i]
	if d.reach == nil {
		d.reach = t.engine.Node(t.reachOf(d))
	}
	return t.read(d.reach)
}

func (t *Tree) reachOf(d *Decision) *factor.Expr {
	// No action changes the probability of the row that it is taken in.
	return factor.Slice(d.leaf.inward(t.engine).probability(d.Family()), d.Var, 0)
}

// Value is the expected utility of the current strategy.
func (t *Tree) Value() (float64, bool) {
	if values := t.read(t.value); values != nil {
		return values[0], true
	}
	return 0, false
}

// Marginal is the distribution of a variable.
func (t *Tree) Marginal(v factor.Var) []float64 {
	leaf := t.chances[v]
	return t.read(t.engine.Node(factor.SumProducts(factor.Scope{v}, factor.Pair{leaf.up.p, leaf.inward(t.engine).p})))
}

// Outcomes is the joint distribution of the variables of the diagram's i-th utility.
func (t *Tree) Outcomes(i int) []float64 {
	leaf := t.utilities[i]
	return t.read(t.engine.Node(leaf.inward(t.engine).probability(leaf.scope)))
}
