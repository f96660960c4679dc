package prepare

import (
	"fmt"
	"slices"

	"limid/core/internal/diagram"
	"limid/core/internal/factor"
	"limid/core/internal/graph"
	"limid/core/model"
)

// mostRecalled limits the arcs that full recall adds: about 2,000 steps of a model with hidden state.
const mostRecalled = 5_000_000

// Reduced is the minimal reduction of the problem, with its recall written out as arcs.
func (p *Problem) Reduced() (*diagram.Diagram, error) {
	d, err := p.guarded(p.given, p.Fixed)
	if err != nil {
		return nil, err
	}
	if p.Recall == model.Limited {
		return graph.Reduce(d, nil, nil), nil
	}
	recalled := 0
	accept := func(decision factor.Var, parents factor.Scope) bool {
		own := d.Node(decision).Parents
		if recalled += max(len(parents)-len(own), 0); recalled > mostRecalled {
			err = &model.Error{Code: model.TooLarge, Path: "recall", Message: fmt.Sprintf(
				`Under full recall, the decisions depend on more than %d recalled observations in all. Use fewer steps, or "limited" recall (recall).`, mostRecalled)}
			return false
		}
		for _, v := range parents {
			if p.Recall == "" && !own.Has(v) {
				err = p.recallMatters(decision, v)
				return false
			}
		}
		return true
	}
	return graph.Reduce(d, memory{p, p.fullRecall()}, accept), err
}

func (p *Problem) recallMatters(decision, v factor.Var) error {
	d, seen := p.Name(decision), p.Name(v)
	return &model.Error{Code: model.InvalidModel, Path: "recall", Message: fmt.Sprintf(
		`The answer depends on what decisions remember, so set "recall". With "full", %s also sees %s; with "limited", it sees only its own parents (recall).`, d, seen)}
}

func (p *Problem) fullRecall() *graph.Recall {
	if p.recall == nil {
		p.recall = graph.FullRecall(p.Drawn)
	}
	return p.recall
}

// Sees reports whether a decision of the model may observe a variable.
func (p *Problem) Sees(decision, v factor.Var) bool {
	return p.Drawn.Node(decision).Parents.Has(v) || p.Recall == model.Full && p.fullRecall().Sees(decision, v)
}

// memory is full recall for a diagram with guards.
type memory struct {
	problem *Problem
	recall  *graph.Recall
}

func (m memory) Sees(decision, v factor.Var) bool {
	return m.recall.Sees(m.problem.origin(decision), v)
}

func (m memory) Seen(decision factor.Var, most int) (factor.Scope, bool) {
	return m.recall.Seen(m.problem.origin(decision), most)
}

func (m memory) Stage(decision factor.Var) int { return m.recall.Stage(m.problem.origin(decision)) }

// wish is the free decision behind one that forbids some actions.
func (p *Problem) wish(decision factor.Var) factor.Var {
	if p.allowed[decision] != nil {
		decision.ID += int32(len(p.Nodes))
	}
	return decision
}

func (p *Problem) origin(v factor.Var) factor.Var {
	v.ID %= int32(len(p.Nodes))
	return v
}

// granted is the action taken in one row of allowed: the one wished for, or else the first that is allowed.
func granted(allowed []float64, wish int) int {
	if allowed[wish] == 0 {
		return slices.Index(allowed, 1)
	}
	return wish
}

// guarded splits each decision that forbids some actions into a free wish and
// a chance node that grants it. The strategies of the result are exactly the allowed ones.
func (p *Problem) guarded(d *diagram.Diagram, fixed func(*factor.Table) *factor.Table) (*diagram.Diagram, error) {
	if len(p.allowed) == 0 {
		return d, nil
	}
	var nodes []diagram.Node
	for _, n := range d.Nodes {
		if p.allowed[n.Var] == nil {
			nodes = append(nodes, n)
			continue
		}
		allowed, wish, actions := fixed(p.allowed[n.Var]), p.wish(n.Var), int(n.Size)
		if bytes := 8 * allowed.Scope.Cells() * float64(actions); bytes > p.budget.Room() {
			return nil, TooLarge("The allowed actions of "+p.Name(n.Var), bytes, p.budget, "Raise memoryLimit, or give it fewer actions.")
		}
		taken := make([]float64, len(allowed.Values))
		for cell := range taken {
			taken[cell] = float64(granted(allowed.Values[cell-cell%actions:][:actions], cell%actions))
		}
		guard := diagram.Certain(n.Var, factor.Given(allowed.Scope.Without(n.Var).With(wish), taken))
		guard.Guard = true
		nodes = append(nodes, diagram.Node{Var: wish, Parents: n.Parents}, guard)
	}
	return diagram.New(nodes, d.Utilities), nil
}
