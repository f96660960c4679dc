package model

import "slices"

// A Fork is one of a tree, in numbers.
type Fork struct {
	// Decision is the name of its node, or empty at a chance. Row is the fork's state in the path node of that.
	Decision string
	Row      int
	Ways     []Way
}

// A Way is a branch of a Fork.
type Way struct {
	// State is that of the fork's node.
	State int32
	// Next is the fork at its end, or -1.
	Next int32
	// Total is the weighted sum of the payoffs from the root to its end.
	P, Total float64
}

// Forks lists those of a tree at the parameters' values, each before those that follow it. The tree must have one.
func (c *Checked) Forks() (forks []Fork) {
	l := c.layout
	before, utilities := make([]float64, len(l.forks)), make([][][]float64, len(l.layers))
	for i, k := range l.layerOf {
		if k < 0 {
			before[0] += c.WeightedTable(i)[0]
		} else if c.Nodes[i].Type == Utility {
			utilities[k] = append(utilities[k], c.WeightedTable(i))
		}
	}
	forks = make([]Fork, len(l.forks))
	for k, own := range l.layers {
		chances, places := c.Tables[c.Index[own.name]], map[string]int{}
		for state, name := range own.states {
			places[name] = state
		}
		for row, f := range own.held {
			if f == ended || int(l.forks[f].layer) != k {
				continue
			}
			if forks[f].Row = row; own.variable.kind == Decision {
				forks[f].Decision = own.name
			}
			for j, next := range l.forks[f].next {
				way := Way{State: int32(places[l.forks[f].Branches[j].Name]), Next: next, Total: before[f]}
				cell := row*len(own.states) + int(way.State)
				for _, u := range utilities[k] {
					way.Total += u[cell]
				}
				if own.variable.kind == Chance {
					way.P = chances[cell]
				}
				if forks[f].Ways = append(forks[f].Ways, way); next != ended {
					before[next] = way.Total
				}
			}
		}
	}
	return forks
}

// TreeStrategy takes a state at each of the Forks that is a decision.
func (c *Checked) TreeStrategy(states []int32) Strategy {
	s, l := Strategy{}, c.layout
	for k := range l.layers {
		if own := &l.layers[k]; own.variable.kind == Decision {
			s[own.name] = own.blankPolicy()
		}
	}
	for f, own := range l.forks {
		if own.Type == Decision {
			s[l.layers[own.layer].name].Table[own.row] = states[f]
		}
	}
	return s
}

// blankPolicy has the last action in every row, which is right in those where the decision is absent.
func (own *layer) blankPolicy() Policy {
	p := Policy{Actions: own.states, Table: slices.Repeat([]int32{int32(len(own.states) - 1)}, len(own.held))}
	if own.path.Name != "" {
		p.Observes = []Variable{own.path}
	}
	return p
}
