package price

import (
	"math"
	"slices"

	"limid/core/internal/kernel"
)

// A program is a region as a dynamic program. Its states come layer by layer, and each has a cell for every outcome or option.
type program struct {
	// layers ends with one that has just the last state.
	layers []layer
	// starts is by state, and the next four by cell. Weights are chances, or the policy that was last found.
	starts           []int32
	next, outcomes   []int32
	weights, rewards []float64
	links            []link
	choices          []*choice
	// occupancy is the chance of each state under the weights.
	occupancy []float64
	// copies counts the parts that are this same program.
	copies float64
}

type kind int32

const (
	chance kind = iota
	// A guess is free to use all of its state. So is a decision in a bound, but not in a strategy.
	guess
	decision
)

type layer struct {
	first  int32
	kind   kind
	choice int32
	scale  float64
}

// A link adds a multiple of a price to a cell's reward.
type link struct {
	cell, price int32
	amount      float64
}

// A choice is a decision as a strategy sees it.
type choice struct {
	actions int32
	// rows is by state of its layer. values is by row and action, and is minus infinity where that cannot occur.
	rows   []int32
	values []float64
	// states has each state's place among the size joint states of its variables.
	states []int32
	size   int32
}

// scratch has room for the largest program.
type scratch struct{ cells, states, masses []float64 }

func (p *program) hash() (hash uint64) {
	for cell, reward := range p.rewards {
		hash = kernel.Hash(hash, math.Float64bits(reward+p.weights[cell]))
	}
	return hash
}

func (p *program) equals(q *program) bool {
	return slices.Equal(p.starts, q.starts) && slices.Equal(p.next, q.next) && slices.Equal(p.outcomes, q.outcomes) &&
		slices.Equal(p.weights, q.weights) && slices.Equal(p.rewards, q.rewards) && slices.Equal(p.links, q.links) && slices.Equal(p.layers, q.layers) &&
		slices.EqualFunc(p.choices, q.choices, func(c, d *choice) bool {
			return len(c.values) == len(d.values) && slices.Equal(c.rows, d.rows) && c.size == d.size && slices.Equal(c.states, d.states)
		})
}

// work is that of one pass.
func (p *program) work() int64 {
	return int64(10*len(p.layers) + 4*len(p.starts) + 3*len(p.next) + 2*len(p.links))
}

// backward is the program's optimum at some prices. At a temperature above 0 each maximum is a soft one, which is no lower,
// and the weights become its policy. With a share above 0 the decisions instead move so far towards a policy of their rows.
func (p *program) backward(s *scratch, prices []float64, temperature, share float64) float64 {
	q, values, starts, next, weights := s.cells[:len(p.next)], s.states[:len(p.starts)], p.starts, p.next, p.weights
	copy(q, p.rewards)
	for _, l := range p.links {
		q[l.cell] += float64(l.amount * prices[l.price])
	}
	values[len(values)-1] = 0
	for k := len(p.layers) - 2; k >= 0; k-- {
		l, end := &p.layers[k], p.layers[k+1].first
		if l.kind == decision && share > 0 {
			p.improve(l, s, temperature*l.scale, share)
		}
		if l.kind == chance || l.kind == decision && share > 0 {
			for state, cell := l.first, starts[l.first]; state < end; state++ {
				sum := 0.0
				for last := starts[state+1]; cell < last; cell++ {
					sum += float64(weights[cell] * (q[cell] + values[next[cell]]))
				}
				values[state] = sum
			}
			continue
		}
		for state, cell := l.first, starts[l.first]; state < end; state++ {
			top, first := -math.MaxFloat64, cell
			for last := starts[state+1]; cell < last; cell++ {
				if q[cell] += values[next[cell]]; q[cell] > top {
					top = q[cell]
				}
			}
			if temperature > 0 {
				top += soften(weights[first:cell], q[first:cell], top, temperature*l.scale)
			}
			values[state] = top
		}
	}
	return values[0]
}

// soften fills in the Boltzmann policy of some values, and returns how far their soft maximum lies above the top one.
func soften(policy, values []float64, top, temperature float64) float64 {
	const negligible = -18
	sum, inverse := 0.0, 1/temperature
	for k, value := range values {
		weight := 0.0
		if x := float64((value - top) * inverse); x == 0 {
			weight = 1
		} else if x > negligible {
			weight = exp(x)
		}
		policy[k], sum = weight, sum+weight
	}
	if sum == 1 {
		return 0
	}
	inverse = 1 / sum
	for k := range policy {
		policy[k] *= inverse
	}
	return float64(temperature * math.Log(sum))
}

// exp has nine digits from -700 to 0. It is quicker than math.Exp, and gives the same bits on every host.
func exp(x float64) float64 {
	halvings := int64(0.5 - float64(x*math.Log2E))
	r := x + float64(float64(halvings)*math.Ln2)
	sum := 1.0/720 + float64(r*(1.0/5040+float64(r*(1.0/40320))))
	sum = 1.0/6 + float64(r*(1.0/24+float64(r*(1.0/120+float64(r*sum)))))
	sum = 1 + float64(r*(1+float64(r*(0.5+float64(r*sum)))))
	return sum * math.Float64frombits(uint64(1023-halvings)<<52)
}

// improve finds the values of a decision's rows, and moves its weights a share of the way to their Boltzmann policy.
func (p *program) improve(l *layer, s *scratch, temperature, share float64) {
	// A row that the policy never reaches still gets the values of its states.
	const least = 1e-12
	c := p.choices[l.choice]
	s.masses = slices.Grow(s.masses[:0], len(c.values))[:len(c.values)]
	masses := s.masses
	clear(c.values)
	clear(masses)
	for k, row := range c.rows {
		state := l.first + int32(k)
		for cell, mass := p.starts[state], p.occupancy[state]+least; cell < p.starts[state+1]; cell++ {
			at := row*c.actions + p.outcomes[cell]
			c.values[at], masses[at] = c.values[at]+float64(mass*(s.cells[cell]+s.states[p.next[cell]])), masses[at]+mass
		}
	}
	for at, mass := range masses {
		if c.values[at] /= mass; mass == 0 {
			c.values[at] = math.Inf(-1)
		}
	}
	for row := 0; row < len(masses); row += int(c.actions) {
		if values := c.values[row:][:c.actions]; slices.Max(values) > math.Inf(-1) {
			soften(masses[row:][:c.actions], values, slices.Max(values), temperature)
		}
	}
	for k, row := range c.rows {
		first, last, sum := p.starts[l.first+int32(k)], p.starts[l.first+int32(k)+1], 0.0
		for cell := first; cell < last; cell++ {
			p.weights[cell] = float64((1-share)*p.weights[cell]) + float64(share*masses[row*c.actions+p.outcomes[cell]]) + least
			sum += p.weights[cell]
		}
		for cell := first; cell < last; cell++ {
			p.weights[cell] /= sum
		}
	}
}

// forward finds the occupancy under the weights, and adds the value's gradient in the prices. Squares, unless nil, gets the second moments.
func (p *program) forward(s *scratch, gradient, squares []float64) {
	flows, occupancy, next, weights := s.cells[:len(p.next)], p.occupancy, p.next, p.weights
	clear(occupancy)
	occupancy[0] = p.copies
	cell := int32(0)
	for state, last := range p.starts[1:] {
		for mass := occupancy[state]; cell < last; cell++ {
			flow := float64(mass * weights[cell])
			flows[cell] = flow
			occupancy[next[cell]] += flow
		}
	}
	for _, l := range p.links {
		gradient[l.price] += float64(l.amount * flows[l.cell])
	}
	for k := 0; squares != nil && k < len(p.links); k++ {
		l := p.links[k]
		squares[l.price] += float64(l.amount * l.amount * flows[l.cell])
	}
}
