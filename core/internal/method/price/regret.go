package price

import (
	"slices"

	"limid/core/internal/diagram"
	"limid/core/internal/factor"
)

// regrets is the played diagram with other utilities, under which every strategy has the same value: what each part is worth
// at the prices, and what each action falls short of the part's best. Chance drops out of that sum, so runs
// vary far less (Henderson and Glynn 2002). It is nil where a program guesses, since its values are then not the part's.
// It reports whether nothing but those is left to the runs.
func (s *search) regrets(d *dual) (_ *diagram.Diagram, isSteady bool) {
	isGuess := func(l layer) bool { return l.kind == guess }
	cells, worth := 0.0, 0.0
	for _, own := range d.owners {
		cells += own.state.Cells() * float64(own.actions)
	}
	if slices.ContainsFunc(d.programs, func(p *program) bool { return slices.ContainsFunc(p.layers, isGuess) }) || 8*cells > d.Budget.Room()/8 {
		return nil, false
	}
	shortfalls := map[*choice][]float64{}
	for _, p := range d.programs {
		worth += float64(p.copies * p.backward(&d.scratch, d.prices, 0, 0))
		// What is paid for resources is no part of the utility.
		for _, l := range p.links {
			d.cells[l.cell] -= float64(l.amount * d.prices[l.price])
		}
		for _, l := range p.layers {
			if l.kind != decision {
				continue
			}
			c := p.choices[l.choice]
			table := make([]float64, c.size*c.actions)
			for k, at := range c.states {
				for state, cell := l.first+int32(k), p.starts[l.first+int32(k)]; cell < p.starts[state+1]; cell++ {
					table[at*c.actions+p.outcomes[cell]] = d.cells[cell] - d.states[state]
				}
			}
			shortfalls[c] = table
		}
	}
	d.Work += 2*d.work + 500*int64(len(d.owners))
	if s.isExact {
		worth += s.constant
	}
	utilities, isPriced := []*factor.Table{factor.Constant(worth)}, map[*factor.Table]bool{}
	for _, own := range d.owners {
		utilities = append(utilities, factor.Given(own.state.With(s.Nodes[own.node].Var), shortfalls[own.choice]))
	}
	for _, u := range s.Utilities {
		isPriced[u] = true
	}
	for _, u := range s.unaffected {
		isPriced[u] = s.isExact
	}
	for _, u := range s.Played.Utilities {
		if !isPriced[u] {
			utilities = append(utilities, u)
		}
		isPriced[u] = false
	}
	// What is left has stood in for a utility with a penalty.
	for _, u := range s.Utilities {
		if isPriced[u] {
			utilities = append(utilities, factor.Map(u, func(value float64) float64 { return -value }))
		}
	}
	return diagram.New(s.Played.Nodes, utilities), len(utilities) == 1+len(d.owners)
}
