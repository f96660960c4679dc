package conflict

import (
	"math"
	"math/bits"

	"limid/core/internal/diagram"
)

// A split is a row in conflict, with the action that suits it best.
type split struct {
	policy, row, action int32
	// loss is what the row would lose if it had to take that action in every state.
	loss float64
}

// worstConflict goes forward under the relaxed policies, and finds the row whose split promises most.
func (r *relaxation) worstConflict() (worst split) {
	r.layers[0].played[0] = 1
	for at := 1; at < len(r.layers); at++ {
		r.arrive(at)
		if at+1 < len(r.layers) {
			r.playRelaxed(&r.layers[at])
		}
	}
	promise := 0.0
	for i, p := range r.policies {
		for row, m := range p.masks {
			if m&(m-1) == 0 {
				continue
			}
			if loss := r.leastLoss(p, row, promise/p.yield[row]); loss*p.yield[row] > promise {
				worst, promise = split{int32(i), int32(row), p.common[row], loss}, loss*p.yield[row]
			}
		}
	}
	return worst
}

// evenSide adds to a split's action those that make both sides lose alike. One action against
// the rest would leave the rest nearly as good as before, and need ten times the nodes.
func (r *relaxation) evenSide(at split) mask {
	p := r.policies[at.policy]
	whole := p.masks[at.row]
	product := func(side mask) float64 {
		var losses [2]float64
		for _, copyAt := range p.layers {
			l := &r.layers[copyAt]
			for _, e := range l.Arrivals[at.row] {
				values := l.values[int(e.To)*p.actions:]
				lead := float64(l.mass[e.From] * e.P * (values[bestIn(values, side)] - values[bestIn(values, whole&^side)]))
				losses[0], losses[1] = losses[0]+max(lead, 0), losses[1]+max(-lead, 0)
			}
			r.Work += int64(len(l.Arrivals[at.row]) * (6 + p.actions))
		}
		return math.Sqrt(losses[0]) * math.Sqrt(losses[1])
	}
	side := mask(1) << at.action
	for best := product(side); ; {
		grown := side
		for rest := whole &^ side; rest != 0; rest &= rest - 1 {
			if tried := side | rest&-rest; tried != whole {
				if score := product(tried); score > best {
					best, grown = score, tried
				}
			}
		}
		if grown == side {
			return side
		}
		side = grown
	}
}

// play goes forward under the common actions, and returns the exact value of that strategy. If it rounds, each row
// first gets the action that loses least as it is met. A shared policy keeps those that worstConflict left it.
func (r *relaxation) play(rounds bool) float64 {
	r.layers[0].played[0] = 1
	value := r.layers[0].Rewards[0]
	for at := 1; at < len(r.layers); at++ {
		l := &r.layers[at]
		r.arrive(at)
		clear(l.played)
		for row, arrivals := range l.Arrivals {
			if rounds && l.layers[0] == at && (len(l.layers) == 1 || l.masks[row]>>l.common[row]&1 == 0) {
				r.leastLoss(l.policy, row, 0)
			}
			for _, e := range arrivals {
				l.played[int(e.To)*l.actions+int(l.common[row])] += float64(l.mass[e.From] * e.P)
			}
			r.Work += int64(4 + 2*len(arrivals))
		}
		for cell, mass := range l.played {
			value += float64(mass * l.Rewards[cell])
		}
	}
	return value
}

// worstRounded is the row that lost most in the last play. The losses add up to what that strategy is worth less than the bound.
func (r *relaxation) worstRounded() (worst split) {
	for i, p := range r.policies {
		for row, action := range p.common {
			if loss := r.lossOf(p, row, int(action)); loss > worst.loss {
				worst = split{int32(i), int32(row), action, loss}
			}
		}
	}
	return worst
}

// strategy is that of the common actions. It counts no work, since how often it is wanted depends on the other methods.
func (r *relaxation) strategy(d *diagram.Diagram) diagram.Strategy {
	strategy := diagram.Strategy{}
	for _, l := range r.layers[1:] {
		strategy[l.Decision] = diagram.Choosing(d.Node(l.Decision).Parents, l.common)
	}
	return strategy
}

// leastLoss sets a row's common action to the one that loses least, or to the first that loses no more than enough.
// It begins with the last one, which rules out most rows at once.
func (r *relaxation) leastLoss(p *policy, row int, enough float64) float64 {
	least, rest := math.Inf(1), p.masks[row]
	for action := int(p.common[row]); rest != 0 && least > enough; action = bits.TrailingZeros64(uint64(rest)) {
		if rest>>action&1 == 0 {
			continue
		}
		rest &^= 1 << action
		if loss := r.lossOf(p, row, action); loss < least {
			least, p.common[row] = loss, int32(action)
		}
	}
	return least
}

func (r *relaxation) lossOf(p *policy, row, action int) (loss float64) {
	m := p.masks[row]
	for _, at := range p.layers {
		l := &r.layers[at]
		mass, tops, values, arrivals := l.mass, l.tops, l.values[action:], l.Arrivals[row]
		if m == p.all {
			for _, e := range arrivals {
				loss += float64(mass[e.From] * e.P * (tops[e.To] - values[int(e.To)*p.actions]))
			}
			r.Work += int64(12 + 3*len(arrivals)/2)
			continue
		}
		for _, e := range arrivals {
			values := l.values[int(e.To)*p.actions:]
			loss += float64(mass[e.From] * e.P * (values[bestIn(values, m)] - values[action]))
		}
		r.Work += int64(12 + 5*len(arrivals))
	}
	return loss
}

// playRelaxed gives each state's mass to its best action, and then corrects for the rows that may not take it.
func (r *relaxation) playRelaxed(l *layer) {
	clear(l.played)
	for k, p := range l.merged.values {
		state := l.merged.Rows[2][k]
		l.played[int(state)*l.actions+int(l.best[state])] += float64(l.mass[l.merged.Rows[0][k]] * p)
	}
	r.Work += int64(30 + 3*len(l.merged.values))
	for _, row := range l.restricted {
		m := l.masks[row]
		for _, e := range l.Arrivals[row] {
			if best := int(l.best[e.To]); m>>uint(best&63)&1 == 0 {
				first, mass := int(e.To)*l.actions, float64(l.mass[e.From]*e.P)
				l.played[first+best] -= mass
				l.played[first+bestIn(l.values[first:], m)] += mass
			}
		}
		r.Work += int64(4 * len(l.Arrivals[row]))
	}
}

// arrive finds the mass of a layer's middle states, from what was played in the one before.
func (r *relaxation) arrive(at int) {
	l, next, work := &r.layers[at-1], r.layers[at].mass, 0
	clear(next)
	for cell, mass := range l.played {
		if mass > 0 {
			moves := l.Moves[l.starts[cell]:l.starts[cell+1]]
			for _, e := range moves {
				next[e.To] += float64(mass * e.P)
			}
			work += 4 + len(moves)
		}
	}
	r.Work += int64(30 + len(l.played)/2 + work)
}
