package quota

import (
	"cmp"
	"math"
	"slices"

	"limid/internal/lean"
)

// Where entries differ in size, the best choice is a multiple-choice knapsack with a dimension for each resource. Prices from
// a few subgradient steps settle most members, and branch and bound decides the rest. Every step is fixed, so that all hosts agree.
const (
	priceSteps, paceDecay = 24, 0.85
	// The search is over the members that the prices leave most in doubt.
	mostInDoubt, mostBranches = 40, 1000
)

// A knapsack is the state of that search.
type knapsack struct {
	// best has the entries of the best choice so far, and top their total. held has those of the choice in hand.
	best, held []int32
	top        float64
	branches   int
	// spend, if set, lifts the limits on the search, which then goes on while that gives true. isCut says that it gave false.
	spend func(work int64) bool
	isCut bool

	prices, bestPrices, slopes, sizes []float64
	options                           []option
	doubts                            []doubt
}

// An option is an entry, or -1 for the start, with its lead less what it pays.
type option struct {
	at  int32
	net float64
}

// A doubt is a member's options from the best, and by how much that beats the next.
type doubt struct {
	options []option
	margin  float64
}

func (l *List) net(at int, prices []float64) float64 {
	net := l.entries[at].lead
	for r, change := range l.changes[at*len(prices):][:len(prices)] {
		net -= float64(change * prices[r])
	}
	return net
}

// price finds bestPrices, and returns the bound that they give. Each step aims at the total in hand (Polyak 1969).
func (l *List) price(total float64) (least float64) {
	n := len(l.room)
	if l.prices == nil {
		l.prices, l.bestPrices, l.slopes, l.sizes = make([]float64, n), make([]float64, n), make([]float64, n), make([]float64, n)
	}
	clear(l.prices)
	clear(l.sizes)
	for k, change := range l.changes {
		l.sizes[k%n] = max(l.sizes[k%n], float64(change*change))
	}
	least = math.Inf(1)
	for step, pace := 0, 1.0; step < priceSteps; step, pace = step+1, pace*paceDecay {
		bound, norm := 0.0, 0.0
		copy(l.left, l.room)
		for r, price := range l.prices {
			bound += float64(price * l.room[r])
		}
		for at := 0; at < len(l.entries); {
			best, most := -1, 0.0
			for member := l.entries[at].member; at < len(l.entries) && l.entries[at].member == member; at++ {
				if net := l.net(at, l.prices); net > most {
					best, most = at, net
				}
			}
			if bound += most; best >= 0 {
				l.take(int32(best), 1)
			}
		}
		if bound < least {
			least = bound
			copy(l.bestPrices, l.prices)
		}
		for r, left := range l.left {
			if l.slopes[r] = 0; l.sizes[r] > 0 && (left < 0 || l.prices[r] > 0) {
				l.slopes[r] = left / l.sizes[r]
				norm += float64(left * l.slopes[r])
			}
		}
		if !(norm > 0) {
			break
		}
		for r, slope := range l.slopes {
			l.prices[r] = max(l.prices[r]-float64(pace*(bound-total)/norm*slope), 0)
		}
	}
	return least
}

// improve looks for a choice with a higher total than that of best. It returns its work.
func (l *List) improve(total float64) int {
	bound := l.price(total)
	l.options, l.doubts = slices.Grow(l.options[:0], 2*len(l.entries)), l.doubts[:0]
	for at := 0; at < len(l.entries); {
		first := len(l.options)
		l.options = append(l.options, option{at: -1})
		for member := l.entries[at].member; at < len(l.entries) && l.entries[at].member == member; at++ {
			l.options = append(l.options, option{int32(at), l.net(at, l.bestPrices)})
		}
		own := l.options[first:]
		lean.Sort(own, func(a, b option) int { return cmp.Compare(b.net, a.net) })
		l.doubts = append(l.doubts, doubt{own, own[0].net - own[1].net})
	}
	lean.Sort(l.doubts, func(a, b doubt) int { return cmp.Compare(b.margin, a.margin) })
	copy(l.left, l.room)
	l.held, l.top, l.branches = l.held[:0], total, 0
	settled, sum := max(len(l.doubts)-mostInDoubt, 0), 0.0
	if l.spend != nil {
		settled = 0
	}
	for _, d := range l.doubts[:settled] {
		o := d.options[slices.IndexFunc(d.options, func(o option) bool { return o.at < 0 || l.fits(o.at) })]
		if bound -= d.options[0].net - o.net; o.at >= 0 {
			l.take(o.at, 1)
			l.held, sum = append(l.held, o.at), sum+l.entries[o.at].lead
		}
	}
	l.branch(l.doubts[settled:], sum, bound)
	return (4+2*len(l.room))*priceSteps*len(l.entries) + 150*len(l.doubts) + 25*l.branches
}

// toBeat is above the best total by more than rounding.
func (l *List) toBeat() float64 { return l.top + float64(1e-13*l.top) }

// GrantBest is Grant for the first run, with a search to the end. It reports whether the choice is proven to have the most points.
func (l *List) GrantBest(spend func(work int64) bool) bool {
	l.Prepare()
	for k := range l.Members {
		m := &l.Members[k]
		// The search never gives up points to make room.
		start := l.start(m, 0)
		for action := range m.Points {
			for r := range m.Uses {
				if m.Uses.Of(r, int32(action)) < m.Uses.Of(r, start) && m.Points[action][0] > math.Inf(-1) {
					return false
				}
			}
		}
	}
	l.spend = spend
	return spend(int64(l.Grant(0)-25*l.branches)) && !l.isCut
}

func (l *List) branch(doubts []doubt, sum, bound float64) {
	if sum > l.toBeat() {
		l.top, l.best = sum, append(l.best[:0], l.held...)
	}
	if len(doubts) == 0 {
		return
	}
	const turn = 1 << 10
	if l.branches++; l.spend != nil && l.branches%turn == 0 {
		l.isCut = !l.spend(25 * turn)
	}
	for _, o := range doubts[0].options {
		own := bound - (doubts[0].options[0].net - o.net)
		switch {
		case !(own > l.toBeat()) || l.isCut || l.spend == nil && l.branches > mostBranches:
			return
		case o.at < 0:
			l.branch(doubts[1:], sum, own)
		case l.fits(o.at):
			l.take(o.at, 1)
			l.held = append(l.held, o.at)
			l.branch(doubts[1:], sum+l.entries[o.at].lead, own)
			l.held = l.held[:len(l.held)-1]
			l.take(o.at, -1)
		}
	}
}
