package plan

import (
	"encoding/binary"
	"slices"

	"limid/core/internal/budget"
	"limid/core/internal/diagram"
	"limid/core/internal/factor"
	"limid/core/internal/graph"
	"limid/core/internal/submodel"
	"limid/core/model"
	"limid/internal/lean"
)

// An Input is a problem as the schedule takes it.
type Input struct {
	// Diagram is reduced, unless Recalls is set: then its decisions have full recall, which is too long to write out as arcs.
	Diagram *diagram.Diagram
	Recalls bool
	Sight   *graph.Sight

	// These last while the diagram's numbers change. kept has the last plan without policies, and the last with them.
	tree submodel.Tree
	kept [2]keptMessages
}

// keptMessages is a plan of exact messages, with the memory that it was made for and the work that this took.
type keptMessages struct {
	*submodel.Messages
	room     float64
	planning int64
}

// Tree is the diagram's submodel tree.
func (in *Input) Tree() submodel.Tree {
	if in.tree == nil {
		in.tree = submodel.Decompose(in.Diagram)
	}
	return in.tree
}

// Messages plans exact messages within planning, a part of b. It reuses a plan only where planning
// again would give the same. It charges the same work too, so that a call does not depend on those before it.
func (in *Input) Messages(limits submodel.Limits, planning, b *budget.Budget) *submodel.Messages {
	const mostKeptBytes = 16 << 20
	kept := &in.kept[min(int(limits.Rows), 1)]
	ample := func(m keptMessages) bool { return 4*(float64(m.planning)+m.Work) < float64(b.Left()) }
	if kept.Messages != nil && kept.room == b.Room() && ample(*kept) {
		b.Spend(kept.planning)
		return kept.Messages
	}
	start := b.Spent()
	planned := keptMessages{room: b.Room(), Messages: submodel.Pass(in.Diagram, in.Tree(), limits, planning)}
	planned.planning = b.Spent() - start
	if planned.Reusable && planned.Bytes <= mostKeptBytes && ample(planned) {
		planned.Keep()
		*kept = planned
	}
	return planned.Messages
}

// A shape is all that follows from a graph alone: its reduction, and its plans of messages.
// Its tables are inputs, which each problem with that graph fills with its own numbers.
type shape struct {
	Input
	key    string
	inputs []factor.Table
	// recalled is set where recall is too long to write out.
	recalled graph.Recalled
	// whole is the graph before reduction.
	whole *diagram.Diagram
}

// shapes are the latest few, the most recent first. A model shares them with its variants.
type shapes struct{ kept []*shape }

const mostShapes = 8

// Input is the problem as the schedule takes it. It is valid until the next call for the same model or a variant.
//
// If anonymous, the variables of the diagram may be those of another problem with the same graph. That serves where no strategy is read.
func (p *Problem) Input(anonymous bool, b *budget.Budget) (*Input, error) {
	if p.hasLooseMembers() {
		return nil, p.TooManyShare("This function")
	}
	return p.input(anonymous, b)
}

// CheckOpenRecall refuses a model that leaves its recall open where that matters.
func (p *Problem) CheckOpenRecall(b *budget.Budget) (err error) {
	if p.Recall == "" {
		_, err = p.input(true, b)
	}
	return err
}

func (p *Problem) input(anonymous bool, b *budget.Budget) (*Input, error) {
	d, err := p.lower(b)
	if err != nil {
		return nil, err
	}
	b.Reserve(p.guardBytes)
	s := p.shapes.find(d, p.recall, anonymous)
	for i, t := range slices.Concat(d.Tables(), d.Utilities) {
		s.inputs[i].Values = t.Values
	}
	if p.recall == "" {
		err = p.checkRecall(d, s)
	}
	if err == nil && p.recall == "" && p.needsRestoring() {
		// The arcs that were added for that check are not the decisions' to read.
		return p.forgetting().input(anonymous, b)
	}
	return &s.Input, err
}

// forgetting is the problem under limited recall.
func (p *Problem) forgetting() *Problem {
	limited := *p
	limited.recall, limited.lowered = model.Limited, nil
	return &limited
}

// needsRestoring reports whether a path is missing along which recall passes.
func (p *Problem) needsRestoring() bool {
	return p.recall != model.Limited && (p.fixed != nil || p.lacksEarlier || slices.ContainsFunc(p.Drawn.Nodes, p.cutsRecall))
}

// lower is the problem without barren nodes or forbidden actions, and with arcs along which all its recall passes.
func (p *Problem) lower(b *budget.Budget) (d *diagram.Diagram, err error) {
	if p.lowered != nil {
		return p.lowered, nil
	}
	d = p.given
	if p.needsRestoring() {
		d = p.fullRecall().Restore(d)
	}
	if d, err = p.guarded(p.withSharedRows(d).Valuing(d.Utilities), b); err == nil {
		p.lowered = d
	}
	return d, err
}

// WithEveryArc is the problem's diagram with all that each decision may see written out, requisite or not. It is nil where that is far too much for a table.
func (p *Problem) WithEveryArc(b *budget.Budget) (*diagram.Diagram, error) {
	const mostSeen = 64
	if p.IsLoose() {
		return nil, nil
	}
	if p.recall != model.Full {
		return p.forgetting().lower(b)
	}
	d, err := p.lower(b)
	if err != nil {
		return nil, err
	}
	recall, nodes := graph.FullRecall(d), slices.Clone(d.Nodes)
	for i, n := range nodes {
		if !n.IsDecision() || n.Policy > 0 {
			continue
		}
		seen, short := recall.Seen(n.Var, mostSeen)
		if nodes[i].Parents = seen; !short {
			return nil, nil
		}
	}
	return diagram.New(nodes, d.Utilities), nil
}

// cutsRecall reports whether a node is gone that may have been on the way from one decision to another.
func (p *Problem) cutsRecall(n diagram.Node) bool {
	return (n.IsDecision() || n.Size == 1) && p.given.Find(n.ID) == nil
}

func (all *shapes) find(d *diagram.Diagram, recall model.Recall, anonymous bool) *shape {
	key := keyOf(d) + string(recall)
	at := slices.IndexFunc(all.kept, func(s *shape) bool {
		return s.key == key && (anonymous || slices.EqualFunc(s.whole.Nodes, d.Nodes, func(a, b diagram.Node) bool { return a.Var == b.Var }))
	})
	if at < 0 {
		all.kept = append(all.kept[:min(len(all.kept), mostShapes-1)], newShape(d, key, recall))
		at = len(all.kept) - 1
	}
	s := all.kept[at]
	copy(all.kept[1:], all.kept[:at])
	all.kept[0] = s
	return s
}

// keyOf spells out a graph, with each variable by its place.
func keyOf(d *diagram.Diagram) string {
	key := make([]byte, 0, 8*(len(d.Nodes)+len(d.Utilities)))
	number := func(n int) { key = binary.AppendUvarint(key, uint64(n)) }
	flag := func(set bool) {
		if key = append(key, 0); set {
			key[len(key)-1] = 1
		}
	}
	scope := func(vars factor.Scope) {
		number(len(vars))
		for _, v := range vars {
			number(d.At(v))
		}
	}
	number(len(d.Utilities))
	number(len(d.Nodes))
	for _, n := range d.Nodes {
		flag(n.IsDecision())
		flag(n.Guard)
		number(int(n.Size))
		number(int(n.Agent))
		number(int(n.Policy))
		scope(n.Parents)
	}
	for _, u := range d.Utilities {
		scope(u.Scope)
	}
	return string(key)
}

func newShape(d *diagram.Diagram, key string, recall model.Recall) *shape {
	s := &shape{key: key, inputs: make([]factor.Table, 0, len(d.Nodes)+len(d.Utilities))}
	input := func(t *factor.Table) *factor.Table {
		s.inputs = append(s.inputs, factor.Table{Scope: t.Scope})
		return &s.inputs[len(s.inputs)-1]
	}
	nodes, utilities := slices.Clone(d.Nodes), slices.Clone(d.Utilities)
	for i, n := range nodes {
		if !n.IsDecision() {
			nodes[i].Table = input(n.Table)
		}
	}
	for i, u := range utilities {
		utilities[i] = input(u)
	}
	s.whole = diagram.New(nodes, utilities)
	// Recall that is left open is followed only to see whether it matters. No policy may use it.
	if s.Sight = graph.NewSight(s.whole, recall == model.Full); recall == model.Limited {
		s.Diagram = graph.Reduce(s.whole)
	} else if s.Diagram, s.recalled = graph.ReduceRecalling(s.whole); s.Diagram == nil {
		s.Diagram, s.Recalls = s.whole, true
	}
	return s
}

// checkRecall refuses a model that leaves its recall open where that matters. The shape is that of d.
func (p *Problem) checkRecall(d *diagram.Diagram, s *shape) error {
	own := func(v factor.Var) factor.Var { return p.origin(d.Nodes[s.whole.At(v)].Var) }
	parents := graph.NewSet(p.Drawn)
	check := func(decision factor.Var, needs factor.Scope) error {
		parents.Fill(p.Drawn.Node(own(decision)).Parents)
		for _, v := range needs {
			if !parents.Has(own(v)) {
				return &model.Error{Code: model.InvalidModel, Path: "recall", Message: lean.Sprintf(
					`The answer depends on what decisions remember, so set "recall". With "full", %s also sees %s; with "limited", it sees only its own parents (recall).`,
					p.Name(own(decision)), p.Name(own(v)))}
			}
		}
		return nil
	}
	if s.Recalls && s.recalled.Needs == nil {
		return &model.Error{Code: model.InvalidModel, Path: "recall", Message: `The model is too large to tell whether the answer depends on what decisions remember, so set "recall" to "full" or "limited" (recall).`}
	} else if s.Recalls {
		return check(s.recalled.Decision, s.recalled.Needs)
	}
	for _, n := range slices.Backward(s.Diagram.Nodes) {
		if !n.IsDecision() {
			continue
		}
		if err := check(n.Var, n.Parents); err != nil {
			return err
		}
	}
	return nil
}
