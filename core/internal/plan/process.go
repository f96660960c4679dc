package plan

import (
	"cmp"
	"errors"
	"maps"
	"math"
	"slices"
	"strings"

	"limid/core/internal/budget"
	"limid/core/internal/factor"
	"limid/core/internal/kernel"
	"limid/core/internal/process"
	"limid/core/model"
	"limid/core/query"
	"limid/internal/lean"
)

// A Process is a problem as sparse operators, which hold a step that repeats once. Its Problem is of the model's opening.
type Process struct {
	*Problem
	Steps *process.Process
	// LogLikelihood is that of the findings.
	LogLikelihood float64
	// Unseen, if set, names a part of the state that a decision does not see, though it may turn out not to need it.
	Unseen error

	// vars has the variable of each node of Steps, or the zero Var for one that the model lacks.
	vars []factor.Var
	// owners has the node of the model that each stands for, or helps to.
	owners []int
	// places is the inverse of vars.
	places map[factor.Var]int32
	// criteria has that of each column of the rewards, or -1 in a model that has none.
	criteria []int
	claimed  float64
	// embeds is set where the given policies are part of the process: their decisions allow just one action.
	embeds bool
	// With a hidden state, the open decisions belong to agents, and each decision has what it reads.
	agents []agent
	reads  map[factor.Var]factor.Scope
}

// A Request says what a process is for.
type Request struct {
	query.Findings
	// Fixed has the policies that the process will follow. Unless it IsValued, the other decisions are to be solved.
	Fixed    model.Strategy
	IsValued bool
	// Other, if set, is one more strategy that it must be able to follow.
	Other model.Strategy
	// Traces keeps every node in a layer of its own, or those that Nodes names if that is not nil.
	Traces bool
	Nodes  []string
	// IsOnlooker takes the findings as seen while Fixed is played.
	IsOnlooker bool
	// HasHiddenState asks for a process whose open decisions need not see its state.
	HasHiddenState bool
	// isCheck keeps only what tells whether a row of zeros or a faulty one can occur.
	isCheck bool
}

// Unsuited says why a model is no process, or a request none for its process. Where the model can be written out, that is no error.
type Unsuited struct {
	Cause *model.Error
	// NeedsLoop is set where the cause is a hidden state, or a controller among the given policies.
	NeedsLoop bool
}

func (u Unsuited) Error() string { return u.Cause.Message }

func unsuited(code model.Code, path, format string, args ...any) error {
	return Unsuited{Cause: &model.Error{Code: code, Path: path, Message: lean.Sprintf(format, args...)}}
}

// unsuitedPolicy takes a problem that goes on from the name of the policy.
func unsuitedPolicy(name, problem string) error {
	return unsuited(model.InvalidStrategy, policyPath(name), "%s%s", model.Label(name), problem)
}

// IsTooWide reports whether an error says only that a process does not serve.
func IsTooWide(err error) bool {
	_, isUnsuited := errors.AsType[Unsuited](err)
	return isUnsuited || errors.Is(err, process.ErrTooWide)
}

// built is the cache of processes and their tables, which all forms and weightings of one model share.
type built struct {
	tables map[tableKey]compressed
	// steps is the last process without findings, with its key and the work of building it.
	steps *process.Process
	key   []int32
	work  int64
}

type tableKey struct {
	first       *float64
	rows, width int
}

type compressed struct {
	numbers  []int32
	distinct *kernel.Matrix
}

// errNoSteps spares a model that would gain nothing the work of trying.
var errNoSteps = unsuited(model.Internal, "", "The model has no steps.")

// Process builds one. It fails with process.ErrTooWide where that does not fit the budget.
func (m *Model) Process(r Request, b *budget.Budget) (*Process, error) {
	if m.IsLoose() {
		return nil, unsuited(model.TooLarge, "resources", `So many decisions share %s that this function cannot take the model with no end. Give "steps" a number (steps).`, model.Label(m.Groups[0].Names[0]))
	}
	m, err := m.forProcess(r)
	if err != nil {
		return nil, err
	}
	resolve := m.resolveBeforeChoice
	if r.IsOnlooker {
		resolve = m.resolve
	}
	e, err := resolve(r.Findings)
	if err != nil {
		return nil, err
	}
	if !r.IsValued && !r.HasHiddenState && (m.embeds(r.Fixed) || m.embeds(r.Other)) {
		return nil, Unsuited{&model.Error{Code: model.InvalidModel, Path: "steps", Message: `To start from a controller or to fix one, an endless model needs a "discount" below 1 (steps).`}, true}
	}
	p := &Process{Problem: &Problem{Model: m, Findings: e.applied, Known: e.known}, places: map[factor.Var]int32{}}
	if r.IsOnlooker {
		p.Known = nil
	}
	if p.embeds = r.HasHiddenState || m.embeds(r.Fixed); r.HasHiddenState {
		p.findAgents(r.Fixed)
	}
	nodes, discounts, err := p.nodes(e, r)
	if err != nil {
		return nil, err
	}
	shape := m.stepsShape()
	if len(e.likelihoods) > 0 {
		shape.Detailed = shape.WithFindings()
	}
	conditioned := shape.Detailed
	if r.Traces {
		shape.Detailed = shape.Span + 1
	}
	if p.Steps = process.Lay(nodes, shape, discounts); r.HasHiddenState && !m.IsEndless() && !p.isNarrow() {
		return nil, process.ErrTooWide
	} else if !r.IsValued && !r.HasHiddenState {
		if err := p.checkSight(r.Fixed); err != nil {
			return nil, err
		}
	}
	if err := p.build(b); err != nil || conditioned == 0 {
		return p, err
	}
	runs, err := p.Runs(r.Fixed)
	if err != nil {
		return nil, err
	}
	if p.LogLikelihood = p.Steps.Condition(conditioned, func(s int) process.Choices { return runs[s].Choices }); math.IsInf(p.LogLikelihood, -1) {
		return nil, e.impossible()
	}
	return p, nil
}

func (m *Model) stepsShape() process.Shape {
	return process.Shape{Span: m.Span(), Repeats: m.Span() < m.Written.Steps, Ends: !m.IsEndless(), Steps: m.Written.Steps}
}

// forProcess is the opening that has all the steps which a request names. A model without steps serves as it is, if its guards would be large.
func (m *Model) forProcess(r Request) (*Model, error) {
	const largeGuards = 1 << 20
	opening, err := m.opening()
	if opening == nil && err == nil {
		cells := 0.0
		for decision, allowed := range m.allowed {
			cells += allowed.Scope.Cells() * float64(decision.Size)
		}
		if cells < largeGuards || m.built == nil {
			return nil, errNoSteps
		}
		return m, nil
	}
	if err != nil {
		return nil, err
	}
	span := max(opening.SpanFor(maps.Keys(r.Evidence)), opening.SpanFor(maps.Keys(r.Likelihoods)))
	if m.IsEndless() {
		span = max(span, opening.SpanFor(slices.Values(r.Nodes)), opening.SpanFor(maps.Keys(r.Other)))
	}
	if m.IsEndless() || r.HasHiddenState || m.embeds(r.Fixed) {
		span = max(span, opening.SpanFor(maps.Keys(r.Fixed)))
	}
	if r.HasHiddenState && m.settlesLate() {
		span = min(max(span, model.LeastSpan+1), m.Written.Steps)
	}
	return opening.withSpan(span)
}

// withSpan is an opening with some number of steps written out.
func (m *Model) withSpan(span int) (*Model, error) {
	if span == m.Span() {
		return m, nil
	}
	checked, err := m.Opening(span)
	if err != nil {
		return nil, err
	}
	return inEitherForm(checked, m.shapes, m.built)
}

// build takes the process that was kept, where that is the same. It charges the same work, so that a call does not depend on those before it.
func (p *Process) build(b *budget.Budget) error {
	kept, key, before := p.built, p.Steps.Key(), b.Spent()
	if p.Steps.Detailed == 0 && !p.embeds && kept.steps != nil && slices.Equal(key, kept.key) && kept.steps.Fits(b) {
		if p.Steps = kept.steps; !b.Spend(kept.work) {
			return process.ErrTooWide
		}
	} else if err := p.Steps.Build(b); err != nil {
		return p.explain(err)
	} else if p.Steps.Detailed == 0 && !p.embeds {
		kept.steps, kept.key, kept.work = p.Steps, key, b.Spent()-before
	}
	if b.Reserve(p.Steps.Bytes) {
		p.claimed = p.Steps.Bytes
	}
	return nil
}

// explain names the row, where the failure of a process is one that was not to occur.
func (p *Process) explain(err error) error {
	impossible, is := errors.AsType[process.ImpossibleRow](err)
	if !is {
		return err
	}
	witness := map[int]int{}
	for node, state := range impossible.Witness {
		if v := p.vars[node]; v.Size > 0 {
			witness[int(v.ID)] = int(state)
		}
	}
	return p.ZeroRowError(p.owners[impossible.Node], impossible.Row, witness)
}

// Release gives back the memory that Process has claimed.
func (p *Process) Release(b *budget.Budget) { b.ReleaseKept(p.claimed) }

func (m *Model) writtenNode(v factor.Var) *model.Node {
	return &m.Written.Nodes[m.Origin(int(v.ID)).Node]
}

// Weights has that of each column of the rewards: the model's own, or 1 for just one criterion unless that is -1.
func (p *Process) Weights(only int) []float64 {
	weights := make([]float64, len(p.criteria))
	for column, criterion := range p.criteria {
		if criterion == only {
			weights[column] = 1
		} else if only < 0 {
			weights[column] = p.Criteria[criterion].Weight
		}
	}
	return weights
}

// Describe spells out a state of the cycle's first layer.
func (p *Process) Describe(state int) string {
	l, values := p.Steps.Segments[p.Steps.Cycle][0], make([]int32, len(p.vars))
	p.Steps.Decode(l, state, values)
	var parts []string
	for _, node := range l.Held {
		if v := p.vars[node]; p.isShown(v) {
			parts = append(parts, model.Label(p.writtenNode(v).Name)+" = "+model.Label(p.Nodes[v.ID].States[values[node]]))
		}
	}
	return cmp.Or(strings.Join(parts, ", "), "every step")
}

// OpenAncestor names a decision that is not taken, and that affects a node at some step. It is empty if there is none.
func (p *Process) OpenAncestor(name string) string {
	at, _ := p.Locate(name)
	open, met := []int{int(at.Node)}, map[int]bool{}
	for k := 0; k < len(open); k++ {
		n := &p.Source.Nodes[open[k]]
		if _, taken := p.Findings.Evidence[n.Name]; n.Type == model.Decision && !taken && len(n.States) > 1 {
			return n.Name
		}
		for _, parent := range slices.Concat(n.Previous, n.Parents) {
			if own, _ := p.Locate(parent); !met[int(own.Node)] && n.Type != model.Decision {
				open, met[int(own.Node)] = append(open, int(own.Node)), true
			}
		}
	}
	return ""
}
