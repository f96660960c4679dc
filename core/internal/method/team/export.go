package team

import (
	"slices"

	"limid/core/internal/chain"
	"limid/core/internal/kernel"
)

// export writes the lasso in hand. A row that never occurs does as another of its memory, which keeps a controller small.
func (p *player) export() chain.Strategy {
	for reached, before := 0, -1; reached > before; {
		p.forward()
		before, reached = reached, len(slices.DeleteFunc(slices.Clone(p.returned), func(visits float64) bool { return visits == 0 }))
	}
	s := chain.Strategy{Graphs: make([]chain.Graph, len(p.Agents)), Tables: map[int][]int32{}}
	for t, layer := range p.layers {
		if agent := p.flat[layer].agent; agent >= 0 && !p.Agents[agent].Remembers {
			s.Tables[layer] = slices.Clone(p.tables[t].actions)
		}
	}
	for agent, a := range p.Agents {
		if a.Remembers {
			s.Graphs[agent] = p.graphOf(agent)
		}
	}
	return s
}

// graphOf has a node for each turn, action and next memory that the agent comes to.
func (p *player) graphOf(agent int) chain.Graph {
	type place struct{ turn, action, memory int32 }
	places, numbers, g := []place{{}}, map[place]int32{}, chain.Graph{}
	nodeAt := func(at place) int32 {
		if numbers[at] == 0 {
			numbers[at], places = int32(len(places)), append(places, at)
		}
		return numbers[at]
	}
	for k := 0; k < len(places); k++ {
		at := places[k]
		g = append(g, chain.Node{Layer: p.layers[at.turn], Action: at.action})
		turn := p.after(int(at.turn))
		for passed := 0; passed < len(p.layers) && p.flat[p.layers[turn]].agent != agent; passed++ {
			turn = p.after(turn)
		}
		s, own := p.flat[p.layers[turn]], p.tables[turn]
		if s.agent != agent {
			continue
		}
		length, gap := p.spans(turn)
		g[k].Next = make([]int32, len(s.Stages))
		p.eachRow(turn, func(entry, memory, arrival, _ int, stage *chain.Stage) {
			for run := 0; memory == int(at.memory) && run < stage.States()*p.joint; run += gap {
				if kernel.Sum(p.visits[turn][arrival+memory*length+run:][:length]) > 0 {
					g[k].Next[entry%len(s.Stages)] = nodeAt(place{int32(turn), own.actions[entry], own.memories[entry]})
				}
			}
		})
		// Visits may have underflowed, so that no row is left.
		other := slices.Max(g[k].Next)
		if other == 0 {
			other = nodeAt(place{turn: int32(turn)})
		}
		for row, next := range g[k].Next {
			if next == 0 {
				g[k].Next[row] = other
			}
		}
	}
	return g
}
