// Package method is what every method of the solver has in common. Each is a package below this one, and a row in the schedule.
package method

import (
	"math/rand/v2"

	"limid/core/internal/budget"
	"limid/core/internal/diagram"
	"limid/core/internal/graph"
	"limid/core/internal/jtree"
	"limid/core/internal/record"
	"limid/core/query"
)

// A Method improves the strategy or the bound of a Part.
type Method interface {
	// Applies says, with no more than a look at each arc, whether the method suits the part.
	Applies(p *Part) bool
	// Run goes on until it has no more to gain, or until Spend gives false.
	// All that it reports to the record must be valid when it is reported.
	Run(p *Part, b *budget.Budget)
}

// A Part is a diagram that shares no decision with the others of its call, and the best that is known of it.
type Part struct {
	*record.Record
	Diagram *diagram.Diagram
	// Plain is the same diagram before large tables became chains, whose many small nodes slow a simulation and loosen a sum of terms.
	Plain *diagram.Diagram
	// Recalls is set where the decisions have full recall, but it is too long to be written out as arcs.
	// A strategy that reads only their parents is then valid, and a bound that assumes as much is not.
	Recalls bool
	// Shares is set where some decisions must follow one table. A bound that lets them differ is then valid, and such a strategy is not.
	Shares bool
	// Insists is set where the call takes an exact computation whatever work that needs.
	Insists bool
	// Sight is what the decisions may read beyond their parents. Where it is nil, every policy must be a table of those.
	Sight *graph.Sight
	// Tree is a junction tree, or nil where none is affordable. Only one method at a time may set its policies.
	Tree *jtree.Tree
	// Slice, if set, lets a search share its tree with those of other calls.
	Slice *query.Slice
	// Start has the policies, if any, that the caller suggests.
	Start diagram.Strategy
	// Hint, if set, is a strategy that another method has met, and that may be worth climbing from.
	Hint   diagram.Strategy
	Random *rand.Rand
	// Updates counts single policy updates.
	Updates int64
}

// TakeHint returns the hint, and makes room for the next.
func (p *Part) TakeHint() diagram.Strategy {
	hint := p.Hint
	p.Hint = nil
	return hint
}
