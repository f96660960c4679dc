package price

import (
	"cmp"
	"math"
	"slices"

	"limid/core/internal/budget"
	"limid/core/internal/factor"
	"limid/core/internal/kernel"
	"limid/internal/lean"
)

// A hidden part is bounded more tightly on its beliefs than on its states. Only some beliefs are kept, and any other is written as a
// mixture of those. That tells the part a little more than it can know, so the bound holds, and at all prices (Lovejoy 1991).

// mostHidden is the most states in a layer of a program that is followed by beliefs.
const mostHidden = 512

// A belief is a distribution over the states of one row of a decision.
type belief struct {
	row int32
	// chances is by the row's states, and reach is the chance of the likeliest way here.
	chances []float64
	reach   float64
	// number is one more than its place among the kept ones, and mixture stands for it otherwise.
	number  int32
	mixture []share
}

type share struct {
	of     *belief
	weight float64
}

// A believer turns one program into that of its beliefs.
type believer struct {
	*budget.Account
	from, to *program
	// most is the number of beliefs to keep in a row, and tolerance the share of one that may differ from a kept one.
	most      int
	tolerance float64
	// members has the states of each row of the decision in hand, and met its beliefs so far.
	members [][]int32
	met     map[uint64]*belief
	found   []*belief
	// firstLinks is by layer.
	firstLinks []int
	flows      []float64
}

// believed is nil where a program guesses, is too wide, or the budget stops.
func (p *program) believed(most int, account *budget.Account) *program {
	r := &believer{Account: account, from: p, to: &program{copies: p.copies, starts: []int32{0}}, most: most, tolerance: 1 / float64(most)}
	r.flows, r.firstLinks = make([]float64, len(p.next)), make([]int, len(p.layers))
	for k, at := 0, 0; k < len(p.layers); k++ {
		if p.layers[k].kind == guess || k > 0 && p.layers[k].first-p.layers[k-1].first > mostHidden {
			return nil
		}
		for at < len(p.links) && p.links[at].cell < p.starts[p.layers[k].first] {
			at++
		}
		r.firstLinks[k] = at
	}
	beliefs := []*belief{{chances: []float64{1}, reach: 1}}
	r.members = [][]int32{{0}}
	// The start counts as a decision with one action, before the first layer.
	for k := -1; k < len(p.layers)-1 && r.Settle(); {
		beliefs, k = r.advance(beliefs, k)
	}
	if r.to.layers = append(r.to.layers, layer{first: int32(len(r.to.starts) - 1)}); !r.Settle() {
		return nil
	}
	r.to.occupancy = make([]float64, len(r.to.starts))
	return r.to
}

// advance adds the layer of a decision and that of what follows it. It returns the kept beliefs of the next decision, and its layer.
func (r *believer) advance(beliefs []*belief, k int) ([]*belief, int) {
	p, to, members := r.from, r.to, r.members
	end, actions, scale := k+1, int32(1), 1.0
	for end < len(p.layers)-1 && p.layers[end].kind != decision {
		end++
	}
	if k >= 0 {
		actions, scale = p.choices[p.layers[k].choice].actions, p.layers[k].scale
	}
	r.members, r.met, r.found = [][]int32{{p.layers[end].first}}, map[uint64]*belief{}, nil
	if end < len(p.layers)-1 {
		r.members = nil
		places := map[int32]int{}
		for state, row := range p.choices[p.layers[end].choice].rows {
			if _, met := places[row]; !met {
				places[row], r.members = len(r.members), append(r.members, nil)
			}
			r.members[places[row]] = append(r.members[places[row]], p.layers[end].first+int32(state))
		}
	}
	var outcomes [][]share
	first, firstCell := int32(len(to.starts)-1), len(to.next)
	for _, b := range beliefs {
		for action := range actions {
			clear(p.occupancy[p.layers[max(k, 0)].first:min(int(p.layers[end].first)+mostHidden, len(p.occupancy))])
			for at, state := range members[b.row] {
				p.occupancy[state] = b.chances[at]
			}
			if reward, isAllowed := r.push(k, end, action); isAllowed {
				to.addCell(first+int32(len(beliefs)+len(outcomes)), 1, reward)
				outcomes = append(outcomes, r.observe(b.reach))
			}
		}
		to.starts = append(to.starts, int32(len(to.next)))
	}
	kept, firstKept := r.keep(), first+int32(len(beliefs)+len(outcomes))
	for _, shares := range outcomes {
		for _, s := range shares {
			for _, part := range s.of.mixture {
				to.addCell(firstKept+part.of.number-1, s.weight*part.weight, 0)
			}
		}
		to.starts = append(to.starts, int32(len(to.next)))
	}
	to.layers = append(to.layers, layer{first: first, kind: guess, scale: scale}, layer{first: first + int32(len(beliefs)), kind: chance})
	r.Bytes += 40 * float64(len(to.next)-firstCell)
	r.Work += 30 * int64(len(to.next)-firstCell)
	return kept, end
}

func (p *program) addCell(next int32, weight, reward float64) {
	p.next, p.weights, p.rewards = append(p.next, next), append(p.weights, weight), append(p.rewards, reward)
}

// push takes the occupancy through some layers, with one action at a decision. It gives the next cell its expected links.
func (r *believer) push(k, end int, action int32) (reward float64, isAllowed bool) {
	p, firstLink := r.from, len(r.to.links)
	for at := max(k, 0); at < end; at++ {
		for state := p.layers[at].first; state < p.layers[at+1].first; state++ {
			mass, isTaken := p.occupancy[state], at > k
			for cell := p.starts[state]; cell < p.starts[state+1]; cell++ {
				flow := float64(mass * p.weights[cell])
				if at == k {
					if flow = 0; p.outcomes[cell] == action {
						flow, isTaken = mass, true
					}
				}
				r.flows[cell], reward = flow, reward+float64(flow*p.rewards[cell])
				p.occupancy[p.next[cell]] += flow
			}
			if r.Work += 6 + 6*int64(p.starts[state+1]-p.starts[state]); !isTaken && mass > 0 {
				return 0, false
			}
		}
	}
	for _, l := range p.links[r.firstLinks[max(k, 0)]:r.firstLinks[end]] {
		own := r.to.links[firstLink:]
		if amount := float64(l.amount * r.flows[l.cell]); amount == 0 {
			continue
		} else if at := slices.IndexFunc(own, func(m link) bool { return m.price == l.price }); at >= 0 {
			own[at].amount += amount
		} else {
			r.to.links = append(r.to.links, link{int32(len(r.to.next)), l.price, amount})
		}
	}
	return reward, true
}

// observe splits the occupancy of the next decision by its rows.
func (r *believer) observe(reach float64) (shares []share) {
	for row, states := range r.members {
		mass := 0.0
		for _, state := range states {
			mass += r.from.occupancy[state]
		}
		if r.Work += int64(4 * len(states)); mass > 0 {
			chances := make([]float64, len(states))
			for at, state := range states {
				chances[at] = r.from.occupancy[state] / mass
			}
			b := r.meet(int32(row), chances)
			b.reach, shares = max(b.reach, reach*mass), append(shares, share{b, mass})
		}
	}
	return shares
}

// meet finds the belief with some chances, up to rounding.
func (r *believer) meet(row int32, chances []float64) *belief {
	const roundingBits = 6
	hash := uint64(row)
	for _, chance := range chances {
		hash = kernel.Hash(hash, math.Float64bits(chance)>>roundingBits)
	}
	isSame := func(a, b float64) bool { return math.Float64bits(a)>>roundingBits == math.Float64bits(b)>>roundingBits }
	if b := r.met[hash]; b == nil || b.row != row || !slices.EqualFunc(b.chances, chances, isSame) {
		r.met[hash] = &belief{row: row, chances: chances}
		r.found = append(r.found, r.met[hash])
	}
	r.Work += 300
	return r.met[hash]
}

// largest finds the kept belief of which most fits under some chances.
func (r *believer) largest(kept []*belief, chances []float64) (best share) {
	for _, b := range kept {
		weight := 1.0
		for at, chance := range b.chances {
			if chances[at] < float64(weight*chance) {
				if weight = chances[at] / chance; weight <= best.weight {
					break
				}
			}
		}
		if weight > best.weight {
			best = share{b, weight}
		}
	}
	r.Work += int64(len(kept) * (4 + 2*len(chances)))
	return best
}

// keep takes the likeliest beliefs that are unlike each other, and writes the others as mixtures of these and of single states.
func (r *believer) keep() (kept []*belief) {
	const mostParts = 4
	byRow := make([][]*belief, len(r.members))
	add := func(b *belief) {
		if b.number == 0 {
			kept = append(kept, b)
			b.number, b.mixture = int32(len(kept)), []share{{b, 1}}
		}
	}
	found := lean.Sorted(r.found, func(a, b *belief) int { return cmp.Compare(b.reach, a.reach) })
	for _, b := range found {
		if len(byRow[b.row]) < r.most && len(kept) < 4*r.most && r.largest(byRow[b.row], b.chances).weight < 1-r.tolerance {
			byRow[b.row] = append(byRow[b.row], b)
			add(b)
		}
	}
	for _, b := range found {
		if b.number > 0 {
			continue
		}
		rest := slices.Clone(b.chances)
		for range mostParts {
			part := r.largest(byRow[b.row], rest)
			if part.weight < 1e-9 {
				break
			}
			for at, chance := range part.of.chances {
				rest[at] = max(rest[at]-float64(part.weight*chance), 0)
			}
			b.mixture, part.of.reach = append(b.mixture, part), max(part.of.reach, b.reach*part.weight)
		}
		mixture := b.mixture
		for at, chance := range rest {
			if chance > 0 {
				certain := make([]float64, len(rest))
				certain[at] = 1
				single := r.meet(b.row, certain)
				add(single)
				single.reach, mixture = max(single.reach, b.reach*chance), append(mixture, share{single, chance})
			}
		}
		if b.number == 0 {
			b.mixture = mixture
		}
	}
	return kept
}

// believe bounds each part of an observing dual on its beliefs, where that holds: no part may learn
// of its own state through another, nor see what its program has let go.
func (t *tying) believe(d *dual, most int) bool {
	inRows, rowsOf := map[[2]int32]bool{}, map[int32]factor.Scope{}
	for _, own := range d.owners {
		rowsOf[own.node] = own.rows
		for _, v := range own.rows {
			inRows[[2]int32{t.group[own.node], v.ID}] = true
		}
	}
	for i, n := range t.Nodes {
		for k := 0; n.IsDecision() && k < len(n.Parents); k++ {
			v, g := n.Parents[k], t.group[i]
			if g == none && !rowsOf[int32(i)].Has(v) || g != none && !inRows[[2]int32{g, v.ID}] && t.group[t.At(v)] != g {
				return false
			}
		}
	}
	if t.isCut || d.sharesCause {
		return false
	}
	cells, states := len(d.cells), len(d.states)
	d.work = 0
	for k, p := range d.programs {
		if believed := p.believed(most, &d.Account); believed != nil {
			d.programs[k], p = believed, believed
		} else if !d.Settle() {
			return false
		}
		cells, states, d.work = max(cells, len(p.next)), max(states, len(p.starts)), d.work+p.work()
	}
	d.cells, d.states = make([]float64, cells), make([]float64, states)
	return true
}
