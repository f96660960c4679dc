package plan

import (
	"slices"

	"limid/core/internal/factor"
	"limid/core/internal/process"
	"limid/core/model"
	"limid/internal/lean"
)

// checkSight refuses a process in which an open decision does not see the state. The actions of others do not count,
// since the strategy may determine them. A decision that can compute what it misses reads all that it sees instead.
// So does any decision of an endless model that cannot be solved as a loop, in case the rest turns out not to matter.
func (p *Process) checkSight(fixed model.Strategy) error {
	steps, isPartial := p.Steps, map[int32]bool{}
	for _, l := range slices.Concat(steps.Segments...) {
		if !l.IsDecision || p.isFixed(p.vars[l.Node], fixed) {
			continue
		}
		for _, v := range l.Held {
			if !p.isHidden(l, v) || steps.Nodes[v].IsDecision {
				continue
			}
			if isPartial[steps.Nodes[l.Node].Kind] = true; p.canWorkOut(l, v) {
				continue
			}
			if p.Unseen = p.hiddenState(l); !p.IsEndless() || p.Written.Discount != nil && p.Recall != "" {
				return p.Unseen
			}
		}
	}
	for i := range steps.Nodes {
		if n := &steps.Nodes[i]; isPartial[n.Kind] {
			n.Reads = slices.Concat(n.Reads, n.Observes)
		}
	}
	if len(isPartial) > 0 {
		p.Steps = process.Lay(steps.Nodes, steps.Shape, steps.Discounts)
	}
	return nil
}

// canWorkOut reports whether a node is certain, given what a decision sees.
func (p *Process) canWorkOut(l *process.Layer, node int32) bool {
	n := &p.Steps.Nodes[node]
	return n.States != nil && !slices.ContainsFunc(n.Parents, func(v int32) bool {
		isNear := p.Steps.Nodes[v].Step == process.Once || p.Steps.Nodes[v].Step >= p.Steps.Nodes[l.Node].Step-1
		return p.isHidden(l, v) && (!isNear || !p.canWorkOut(l, v))
	})
}

func (p *Process) isFixed(decision factor.Var, fixed model.Strategy) bool {
	_, given := fixed[p.writtenNode(decision).Name]
	return given || decision.Size == 1
}

// isHidden reports whether a decision must do without a variable of its layer.
func (p *Process) isHidden(l *process.Layer, node int32) bool {
	decision, v := p.vars[l.Node], p.vars[node]
	if _, known := p.Known[v]; known || v.Size == 1 {
		return false
	}
	if !p.isShown(v) {
		return true
	}
	return !p.Drawn.Node(decision).Parents.Has(v) && (p.Policies[decision.ID] > 0 || !p.Sees(decision, v))
}

func (p *Process) hiddenState(l *process.Layer) error {
	decision, what := p.writtenNode(p.vars[l.Node]), "all of the state"
	for _, v := range l.Held {
		if own := p.vars[v]; p.isHidden(l, v) && p.isShown(own) {
			if what = model.Label(p.writtenNode(own).Name); p.Steps.Nodes[v].Step != process.Once && p.Steps.Nodes[v].Step < p.Steps.Nodes[l.Node].Step {
				what += " of the step before"
			}
		}
	}
	const format = `%s does not see %s, and an endless model with hidden state needs a "discount" below 1. Give it one, or give "steps" a number (steps).`
	return Unsuited{&model.Error{Code: model.InvalidModel, Path: "steps", Message: lean.Sprintf(format, model.Label(decision.Name), what)}, true}
}

// CheckRecall refuses a process that is only valued, where the model leaves its recall open and its decisions might gain by it.
func (p *Process) CheckRecall() error {
	for _, l := range slices.Concat(p.Steps.Segments...) {
		if p.Recall == "" && l.IsDecision && slices.ContainsFunc(l.Held, func(v int32) bool { return p.isHidden(l, v) }) && !p.IsEndless() {
			return p.hiddenState(l)
		}
	}
	return nil
}
