package price

import (
	"math"
	"slices"

	"limid/core/internal/budget"
	"limid/core/internal/diagram"
	"limid/core/internal/factor"
	"limid/core/internal/quota"
	"limid/core/internal/record"
)

// A loss may strike where more than a few parts are down. A price on each part that is down bounds that poorly, since the parts could
// arrange that just so many are. But parts that see only themselves fail independently. The chance of the loss then rises with each
// part's chance p of being down, and is linear in it. So it is at least λ Σ min(p, cap) less a constant, which is largest where each p
// is 0 or the cap (Hoeffding 1956). For the minimum, each part gets one more decision: to pay for the cap, in place of its own state.

// An outage is a loss where more than some of its nodes are down.
type outage struct {
	nodes factor.Scope
	// down is by node and state.
	down  [][]float64
	limit int
	loss  float64
}

// outagesOf also gives the diagram's utilities with each such loss left out.
func outagesOf(d *diagram.Diagram, b *budget.Budget) (outages []outage, utilities []*factor.Table) {
	penalties, follows := penaltiesOf(d, true)
	isRelaxed := map[*factor.Table]bool{}
	for _, p := range penalties {
		t := tallyOf(d, p.root, follows)
		if !b.Spend(t.work()) || t == nil {
			continue
		}
		relaxed, losses := p.relax()
		amounts := t.counted(losses)
		c, holds := t.limit(amounts, losses)
		if !holds {
			continue
		}
		o := outage{limit: int(c.limit), loss: math.MaxFloat64}
		for _, loss := range losses {
			if loss > 0 {
				o.loss = min(o.loss, loss)
			}
		}
		for k, g := range t {
			if g.states == nil {
				o.nodes, o.down = append(o.nodes, g.Var), append(o.down, amounts[k])
			}
		}
		for _, u := range p.utilities {
			isRelaxed[u] = true
		}
		outages, utilities = append(outages, o), append(utilities, relaxed...)
	}
	for _, u := range d.Utilities {
		if !isRelaxed[u] {
			utilities = append(utilities, u)
		}
	}
	return outages, utilities
}

// capFor is a multiple of the chance at which the expected number that are down just passes the limit.
func (o outage) capFor(multiple float64) float64 {
	return min(multiple*(float64(o.limit)+0.5)/float64(len(o.nodes)), 1)
}

// constant is the program that picks how many parts are at the cap, and is paid a price for those.
func (o outage) constant(most float64, price int32, scale float64) *program {
	p := &program{copies: 1, layers: []layer{{kind: guess, scale: scale}, {first: 1}}, occupancy: make([]float64, 2)}
	// counts has the chance of each number that are down, up to the limit.
	counts, beyond := append([]float64{1}, make([]float64, o.limit)...), 0.0
	for k := 0; k <= len(o.nodes); k++ {
		p.links = append(p.links, link{int32(k), price, float64(k) * most})
		p.addCell(1, 1, -o.loss*beyond)
		beyond += float64(most * counts[o.limit])
		for count := o.limit; count >= 0; count-- {
			if counts[count] *= 1 - most; count > 0 {
				counts[count] += float64(most * counts[count-1])
			}
		}
	}
	p.starts = []int32{0, int32(len(p.next))}
	return p
}

// boundOutages caps a record, at one multiple of the usual cap and with so many beliefs in a row. It reports whether it applies.
func boundOutages(d *diagram.Diagram, multiple float64, beliefs int, r *record.Record, b *budget.Budget) (bound float64, applies bool) {
	outages, utilities := outagesOf(d, b)
	f, nodes, id := &Fleet{charges: map[*factor.Table]int32{}}, slices.Clone(d.Nodes), d.FreeID()
	for k, o := range outages {
		g := diagram.Group{Ceilings: []float64{0}, Quota: diagram.Quota{Limits: []float64{0}}}
		for at, v := range o.nodes {
			capped := factor.Var{ID: id, Size: 2}
			paid := factor.Given(factor.Scope{capped, v}, slices.Concat(o.down[at], make([]float64, v.Size)))
			id, nodes, utilities, f.charges[paid] = id+1, append(nodes, diagram.Node{Var: capped}), append(utilities, paid), int32(k)
			g.Members, g.Uses = append(g.Members, capped), append(g.Uses, quota.Uses{{0, o.capFor(multiple)}})
		}
		f.Groups = append(f.Groups, g)
	}
	if f.Diagram = diagram.New(nodes, utilities); outages == nil {
		return 0, false
	}
	s := f.newSearch(r, b)
	for _, g := range f.Groups {
		parts := map[int32]bool{}
		for _, v := range g.Members {
			parts[s.part[f.At(v)]] = true
		}
		if len(parts) < len(g.Members) {
			return 0, false
		}
	}
	t := s.tie(false)
	dual := t.newDual(observing, b)
	if dual == nil {
		return 0, false
	}
	defer dual.Release(0)
	if !t.believe(dual, beliefs) {
		return 0, false
	}
	for k, o := range outages {
		dual.programs = append(dual.programs, o.constant(o.capFor(multiple), int32(k), dual.scales[k]))
		dual.cells = append(dual.cells, make([]float64, max(len(o.nodes)+1-len(dual.cells), 0))...)
	}
	dual.states = append(dual.states, 0, 0)
	return s.cool(dual, hottest*cooling, 4, func() {}), true
}
