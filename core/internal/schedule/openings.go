package schedule

import (
	"math"
	"slices"

	"limid/core/internal/budget"
	"limid/core/internal/expect"
	"limid/core/internal/factor"
	"limid/core/internal/graph"
	"limid/core/internal/jtree"
	"limid/core/internal/method"
)

// exactValue values a part that has nothing to decide, by bucket elimination.
type exactValue struct{}

func (exactValue) Applies(p *method.Part) bool { return len(p.Diagram.Decisions()) == 0 }

func (exactValue) Run(p *method.Part, b *budget.Budget) {
	// The other half is for simulation, if this fails.
	work := float64(b.Left()) / 2
	if p.Insists {
		work = budget.Unlimited
	}
	if value, exact := expect.Value(p.Diagram, work, b); exact {
		p.Settle(value)
	}
}

// junctionTree gives a part its tree, if that fits half the memory and there is work for enough cycles of updates, or if nothing else will do.
type junctionTree struct{}

func (junctionTree) Applies(p *method.Part) bool { return len(p.Diagram.Decisions()) > 0 }

func (junctionTree) Run(p *method.Part, b *budget.Budget) {
	room, cycles := 0.5, 20.0
	if p.Insists {
		room, cycles = 0.9, 0
	}
	if p.Tree = jtree.Afford(jtree.Plan, p.Diagram, room*b.Room(), cycles, b); p.Tree != nil {
		p.Widen(p.Tree.Cost.Width)
	}
}

// treeBytes is about the memory of a part's junction tree.
func treeBytes(p *method.Part, b *budget.Budget) float64 {
	const cellBytes = 16
	if p.Recalls {
		return math.Inf(1)
	}
	scopes := jtree.Scopes(p.Diagram)
	// A policy that is too large by itself spares the search for an order.
	if widest := slices.MaxFunc(scopes, func(a, b factor.Scope) int { return len(a) - len(b) }); cellBytes*widest.Cells() > b.Room() {
		return cellBytes * widest.Cells()
	}
	return cellBytes * graph.Need(scopes, b)
}
