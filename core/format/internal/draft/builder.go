// Package draft builds a model from a file's nodes, with the features that several formats share.
package draft

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"limid/core/format/internal/scan"
	"limid/core/model"
	"limid/internal/lean"
)

// MaxExpansion is the most numbers and arcs that a reader or writer generates,
// as from a wildcard or a noisy-max node: 256 MiB.
const MaxExpansion = 1 << 25

// Budget counts what has been generated, towards MaxExpansion.
type Budget struct{ spent int }

// Spend must come before allocating that many cells.
func (b *Budget) Spend(line int, subject string, cells int) {
	if b.spent += cells; b.spent > MaxExpansion {
		scan.TooLarge(line, "%s: written out in full, the model has more than %d entries, which is the limit.", model.Label(subject), MaxExpansion)
	}
}

// Numerals names n states "0", "1" and so on.
func (b *Budget) Numerals(line int, subject string, n int) []string {
	if n > model.MaxNodes {
		scan.TooLarge(line, "%s: more than %d states are declared, which is the limit.", model.Label(subject), model.MaxNodes)
	}
	const cellsPerName = 8
	b.Spend(line, subject, n*cellsPerName)
	names := make([]string, n)
	for i := range names {
		names[i] = strconv.Itoa(i)
	}
	return names
}

// Node is a node with its place in the file.
type Node struct {
	model.Node
	// Line is where the node's table is, or else where it is declared.
	Line int
	// Combination, if set, stands in for a utility's table until FlattenUtilities.
	Combination *Combination
	// Slice is set in a network of time slices, until Repeat.
	Slice *Slice
	// Anchored gives a node outside the slices its parents at the steps 0 and 1, as drawn, and not at the last.
	Anchored bool
	// Discount, if set, replaces that of the criterion of a utility in the slices.
	Discount *float64
	// Terms, if set, runs parallel to Table, and firstTerms to that of First.
	Terms, firstTerms []float64
	noisy             *NoisyGate
	stateIndex        map[string]int
}

// Fail gives up on a node that is not well formed.
func (n *Node) Fail(format string, args ...any) {
	scan.Fail(n.Line, "%s: "+format, append([]any{model.Label(n.Name)}, args...)...)
}

// Refuse gives up on a node with a feature that a model cannot represent.
func (n *Node) Refuse(feature, advice string) { scan.Refuse(n.Line, n.Name, feature, advice) }

// Builder gathers a file's nodes.
type Builder struct {
	Budget
	Notes      model.Notes
	Nodes      []*Node
	Evidence   map[string]string
	Criteria   []model.Criterion
	Parameters []model.Parameter
	// Steps and Discount are set by Repeat.
	Steps    int
	Discount *float64
	byName   map[string]*Node
	// terms has the expressions from number 1 on, and unread the nodes that have lost a distribution.
	terms       []string
	termNumbers map[string]float64
	unread      map[string]bool
}

// Add declares a node.
func (b *Builder) Add(line int, name string, kind model.Type) *Node {
	n := &Node{Node: model.Node{Name: name, Type: kind}, Line: line}
	if first := b.byName[name]; first != nil {
		n.Fail("this name is already used on line %d.", first.Line)
	}
	if len(b.Nodes) == model.MaxNodes {
		scan.TooLarge(line, "the model has more than %d nodes, which is the limit.", model.MaxNodes)
	}
	if b.byName == nil {
		b.byName = map[string]*Node{}
	}
	b.byName[name], b.Nodes = n, append(b.Nodes, n)
	return n
}

// Named returns a node, or nil.
func (b *Builder) Named(name string) *Node { return b.byName[name] }

// Find returns a node that must have been declared.
func (b *Builder) Find(line int, name string) *Node {
	n := b.byName[name]
	if n == nil {
		names := make([]string, len(b.Nodes))
		for i, n := range b.Nodes {
			names[i] = n.Name
		}
		scan.Fail(line, "unknown node %s.%s", model.Quote(name), model.Suggest(name, names))
	}
	return n
}

// Observe saves the finding that a node is in one of its states.
func (b *Builder) Observe(n *Node, state int) {
	if first, observed := b.Evidence[n.Name]; observed && first != n.States[state] {
		n.Fail("the node has two findings. Keep one.")
	}
	if b.Evidence == nil {
		b.Evidence = map[string]string{}
	}
	b.Evidence[n.Name] = n.States[state]
}

// FinishTree returns the checked model of a tree that stands for the nodes. It has numbers only, so the file's distributions are not drawn.
func (b *Builder) FinishTree(line int, root *model.Branch) *model.Model {
	m := &model.Model{Tree: root, Criteria: b.Criteria, Notes: b.Notes}
	for _, p := range b.Parameters {
		if slices.ContainsFunc(b.Criteria, func(c model.Criterion) bool { return c.Expression == p.Name }) {
			m.Parameters = append(m.Parameters, p)
		}
	}
	if len(m.Parameters) < len(b.Parameters) || b.unread != nil {
		m.Description = strings.TrimSpace(m.Description + "\n\nThe file has distributions, which a tree of its numbers does not draw.")
	}
	b.checkNames()
	_, err := model.CheckOpening(m)
	if e, failed := errors.AsType[*model.Error](err); failed {
		scan.Throw(line, model.Error{Code: e.Code, Message: strings.Replace(e.Message, " ("+e.Path+")", "", 1)})
	}
	return m
}

func (b *Builder) checkNames() {
	for _, n := range b.Nodes {
		for _, name := range append([]string{n.Name}, n.States...) {
			if !utf8.ValidString(name) {
				n.Fail("the name %s is not UTF-8. Save the file as UTF-8.", model.Quote(name))
			}
		}
	}
}

// Finish returns the checked model. As the formats' own tools do, it takes rows that sum to nearly 1 whatever their digits.
func (b *Builder) Finish(recall model.Recall) *model.Model {
	if len(b.Nodes) == 0 {
		scan.Fail(1, "the file has no nodes.")
	}
	m := &model.Model{Recall: recall, Evidence: b.Evidence, Steps: b.Steps, Discount: b.Discount, Criteria: b.Criteria, Parameters: b.Parameters, Notes: b.Notes, Nodes: make([]model.Node, len(b.Nodes))}
	b.checkNames()
	for i, n := range b.Nodes {
		m.Nodes[i] = n.Node
	}
	model.RescaleRows(m)
	for i, n := range b.Nodes {
		if m.Nodes[i].Expressions = b.expressions(n.Terms); n.firstTerms != nil {
			m.Nodes[i].First.Expressions = b.expressions(n.firstTerms)
		}
	}
	if b.unread != nil {
		m.Description = strings.TrimSpace(m.Description + "\n\nThe file has distributions that could not be read, and are not drawn: in " + strings.Join(lean.Keys(b.unread), ", ") + ".")
	}
	_, err := model.CheckOpening(m)
	if e, failed := errors.AsType[*model.Error](err); failed {
		// A path into JSON means nothing in another format: the node's line replaces it.
		line := 1
		index, _, _ := strings.Cut(strings.TrimPrefix(e.Path, "nodes["), "]")
		if i, err := strconv.Atoi(index); err == nil {
			line = b.Nodes[i].Line
		}
		scan.Throw(line, model.Error{Code: e.Code, Message: strings.Replace(e.Message, " ("+e.Path+")", "", 1)})
	}
	return m
}
