package sample

import (
	"math"
	"slices"

	"limid/core/internal/diagram"
	"limid/core/internal/factor"
	"limid/core/internal/kernel"
)

// A Target says whose hazards a simulator should meet.
type Target int

const (
	ThisStrategy Target = iota
	// AnyAction is for trying other actions too, which may have hazards that the strategy avoids.
	AnyAction
)

// AimAtHazards finds the hazards of the policies in force, and has half the runs drawn so that they meet them.
//
// Three proposals share that half. The first favours the states that lead to a hazard, as
// in EPIS-BN (Yuan and Druzdzel 2003). It cannot see through a rule, or through states that must
// disagree. So the second also forces rare states, and the third makes all states alike.
func (s *Simulator) AimAtHazards(of Target) {
	s.propose(nil)
	nodes, affordable := s.asChances(of)
	if !affordable {
		// Plain runs still count the hazards, so the standard error covers those that they miss.
		s.hazards = s.findHazards(s.uniformMarginals())
		return
	}
	marginals := s.roughMarginals(nodes)
	if s.hazards = s.findHazards(marginals); len(s.hazards.all) == 0 {
		return
	}
	leads := s.leads(nodes, marginals)
	proposals := []proposal{leading(leads), s.forcing(leads)}
	if of == AnyAction {
		s.propose(proposals)
		return
	}
	s.propose(append(proposals, levelling(leads)))
	// Most often the strategy rules its hazards out, and then the aimed runs would be wasted.
	runs := 0
	s.simulate(func(r Runs) bool {
		s.countHazards(r)
		runs += s.Length
		return runs < 4*pilotRuns && !s.hazards.reached()
	})
	if !s.hazards.reached() && !slices.ContainsFunc(s.Nodes, hasRareState) {
		s.propose(nil)
	}
}

// aimingWork is the most for passes over whole tables, which cannot stop half way. Small models get theirs past any limit.
func (s *Simulator) aimingWork() float64 {
	const assured = 30_000_000
	return float64(max(s.Budget.Left(), assured))
}

// asChances has a table for each node, or gives false where the passes over those would take too long.
// A decision whose actions are not known from a table, or whose table has no room as a chance node's, takes all alike.
func (s *Simulator) asChances(of Target) (nodes []diagram.Node, affordable bool) {
	const cellWork, cellBytes, assuredBytes = 10, 8, 1 << 20
	cells := s.aimingWork() / cellWork
	for _, t := range s.Tables() {
		cells -= float64(len(t.Values))
	}
	if cells < 0 {
		return nil, false
	}
	cells = min(cells, max(s.Budget.Room()/4, assuredBytes)/cellBytes)
	nodes = slices.Clone(s.Nodes)
	for i, p := range s.policies {
		switch v := nodes[i].Var; {
		case p == nil:
		case of == ThisStrategy && p.Choices != nil && float64(len(p.Choices.Actions))*float64(v.Size) <= cells:
			nodes[i] = diagram.Certain(v, p.Choices)
			cells -= float64(len(nodes[i].Table.Values))
		default:
			nodes[i] = diagram.Uniform(v)
		}
	}
	return nodes, true
}

// uniformMarginals rules no state out.
func (s *Simulator) uniformMarginals() [][]float64 {
	marginals := make([][]float64, len(s.Nodes))
	for i, n := range s.Nodes {
		marginals[i] = diagram.Uniform(n.Var).Table.Values
	}
	return marginals
}

// roughMarginals takes each node's parents to be independent. A state that can occur gets a positive probability.
func (s *Simulator) roughMarginals(nodes []diagram.Node) [][]float64 {
	marginals := make([][]float64, len(nodes))
	for i, n := range nodes {
		marginal := make([]float64, n.Size)
		for row, weight := range s.product(n.Parents, marginals) {
			for state, p := range n.Table.Values[row*len(marginal):][:len(marginal)] {
				if p > 0 && weight > 0 {
					marginal[state] += max(float64(p*weight), leastProbability)
				}
			}
		}
		// Rounding would grow with each path that meets another.
		marginals[i] = kernel.Normalize(marginal)
		s.Work += 300 + 4*int64(len(n.Table.Values))
	}
	return marginals
}

// leastProbability keeps what is possible from underflowing to zero.
const leastProbability = 1e-100

// product is the probability of each joint state of some independent variables.
func (s *Simulator) product(scope factor.Scope, marginals [][]float64) []float64 {
	joint := make([]float64, 1, scope.Len())
	joint[0] = 1
	for _, v := range slices.Backward(scope) {
		length := len(joint)
		joint = joint[:length*int(v.Size)]
		for state, p := range slices.Backward(marginals[s.At(v)]) {
			for cell, rest := range joint[:length] {
				if rest > 0 && p > 0 {
					joint[state*length+cell] = max(rest*p, leastProbability)
				} else {
					joint[state*length+cell] = 0
				}
			}
		}
	}
	return joint
}

// leads has, by node and state, how many times as likely a hazard is in that state, to the first
// order. Each hazard counts alike, as each must be met to be vouched for. It is nil for a node that leads to none.
func (s *Simulator) leads(nodes []diagram.Node, marginals [][]float64) [][]float64 {
	excess := make([][]float64, len(nodes))
	// passBack takes a function's probability-weighted values to what each state of each variable adds to its mean.
	passBack := func(scope factor.Scope, weighted []float64) {
		for _, v := range scope {
			sums, mean, marginal := make([]float64, v.Size), 0.0, marginals[s.At(v)]
			for cell, state := range scope.Project(factor.Scope{v}) {
				sums[state], mean = sums[state]+weighted[cell], mean+weighted[cell]
			}
			if excess[s.At(v)] == nil {
				excess[s.At(v)] = make([]float64, v.Size)
			}
			for state, p := range marginal {
				if p > 0 {
					excess[s.At(v)][state] += sums[state]/p - mean
				}
			}
			s.Work += 200 + 6*int64(len(weighted))
		}
	}
	for _, h := range s.hazards.all {
		shares := make([]float64, len(h.stakes))
		for cell, stake := range h.stakes {
			shares[cell] = math.Ceil(min(stake, 1))
		}
		for cell, share := range kernel.Normalize(shares) {
			shares[cell] = share / float64(len(s.hazards.all))
		}
		passBack(h.Scope, shares)
	}
	for i, n := range slices.Backward(nodes) {
		if excess[i] == nil {
			continue
		}
		weighted := s.product(n.Parents, marginals)
		for row := range weighted {
			mean := 0.0
			for state, p := range n.Table.Values[row*int(n.Size):][:n.Size] {
				mean += float64(p * excess[i][state])
			}
			weighted[row] *= mean
		}
		passBack(n.Parents, weighted)
		// No state is ruled out, since these odds are only rough.
		const leastLead, mostLead = 0.01, 1 / leastProbability
		for state, more := range excess[i] {
			excess[i][state] = min(max(1+more, leastLead), mostLead)
		}
	}
	return excess
}

// A proposal rewrites a copy of one row of a node's table. It must keep positive just what is positive.
type proposal func(node int, row []float64)

func leading(leads [][]float64) proposal {
	return func(node int, row []float64) {
		for state, lead := range leads[node] {
			row[state] *= lead
		}
		kernel.Normalize(row)
	}
}

// rare is the probability below which a state is forced.
const rare = 1.0 / 256

func isRare(p float64) bool { return p > 0 && p < rare }

func hasRareState(n diagram.Node) bool {
	return !n.IsDecision() && slices.ContainsFunc(n.Table.Values, isRare)
}

// forcing gives a run about one rare state beyond those that it is led to.
func (s *Simulator) forcing(leads [][]float64) proposal {
	lead, nodes := leading(leads), 1.0
	for _, n := range s.Nodes {
		if hasRareState(n) {
			nodes++
		}
	}
	return func(node int, row []float64) {
		lead(node, row)
		count := 0.0
		for _, p := range row {
			if isRare(p) {
				count++
			}
		}
		for state, p := range row {
			if isRare(p) {
				row[state] = max(p, 1/(nodes*count))
			}
		}
		kernel.Normalize(row)
	}
}

func levelling(leads [][]float64) proposal {
	lead := leading(leads)
	return func(node int, row []float64) {
		lead(node, row)
		// A state that leads to a hazard keeps its odds.
		for state, p := range row {
			if p > 0 && (leads[node] == nil || leads[node][state] >= 1) {
				row[state] = max(p, 1/float64(len(row)-1))
			}
		}
		kernel.Normalize(row)
	}
}
