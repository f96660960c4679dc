package price

import (
	"encoding/binary"
	"math"
	"slices"

	"limid/core/internal/budget"
	"limid/core/internal/factor"
	"limid/internal/lean"
)

// mostStates is the most joint states that a program remembers. Beyond that it forgets the oldest variable, and chooses it anew where it is needed.
const mostStates = 1 << 16

// A purpose says how much of what the decisions observe a program keeps.
type purpose int

const (
	// A bound on the states has no use for it.
	bounding purpose = iota
	observing
	// recalling also keeps a little of what earlier decisions saw.
	recalling
)

// A builder writes regions as programs, one variable at a time.
type builder struct {
	*division
	*budget.Account
	purpose purpose
	// recalled is by node, and has what a decision reads beyond its parents.
	recalled map[int32]factor.Scope
	// stamp marks the nodes of the region in hand with its number, and pending counts the uses that each variable still has, by node.
	stamp, pending []int32
	regions        int32
	// summaries has the uses of the variables that the builder makes up. Their IDs count down from -1.
	summaries []int32

	*program
	// live are the variables that a state tells, and states has their values in each state of the last layer.
	live           factor.Scope
	states, spare  []int32
	count          int
	waiting, ready []*term
	numbers        []int32
	// owners has the decisions of the program in hand, and isHidden is set once any has not seen all of a state.
	owners   []owner
	isHidden bool
	// sharesCause is set once two regions have followed the same node.
	sharesCause bool
}

// An owner is a decision with the variables of its rows and of its states.
type owner struct {
	node        int32
	rows, state factor.Scope
	*choice
}

func (b *builder) uses(v factor.Var) *int32 {
	if v.ID < 0 {
		return &b.summaries[-1-v.ID]
	}
	return &b.pending[b.At(v)]
}

func (b *builder) need(scope factor.Scope, times int32) {
	for _, v := range scope {
		*b.uses(v) += times
	}
}

// followed lists a region's nodes in time, with the unaffected nodes that they depend on or observe.
func (b *builder) followed(r *region) (nodes []int32) {
	b.regions, b.recalled = b.regions+1, nil
	add := func(i int32) {
		if b.stamp[i] != b.regions {
			b.sharesCause = b.sharesCause || b.stamp[i] > 0
			b.stamp[i], nodes = b.regions, append(nodes, i)
		}
	}
	addUnaffected := func(scope factor.Scope) {
		for _, v := range scope {
			if i := b.At(v); b.part[i] == none {
				add(int32(i))
			}
		}
	}
	for _, i := range r.nodes {
		if b.purpose != bounding || b.isCause[i] {
			add(i)
		}
	}
	for _, t := range r.terms {
		addUnaffected(t.scope)
	}
	for k := 0; k < len(nodes); k++ {
		addUnaffected(b.causesOf(nodes[k]))
	}
	isOutside := func(v factor.Var) bool { return b.stamp[b.At(v)] != b.regions }
	for k := 0; b.purpose != bounding && k < len(nodes); k++ {
		for _, v := range b.seen(nodes[k], false) {
			if i := b.At(v); b.part[i] == none && !b.isCause[i] && len(b.Nodes[i].Parents) > 0 && !slices.ContainsFunc(b.Nodes[i].Parents, isOutside) {
				add(int32(i))
			}
		}
	}
	lean.Sort(nodes, func(i, j int32) int { return int(b.place[i] - b.place[j]) })
	if b.purpose == recalling && b.Recalls != nil {
		b.recall(nodes)
	}
	return nodes
}

// recall gives each decision the latest of the part's earlier observations, while those have few joint states.
func (b *builder) recall(nodes []int32) {
	const mostCells, mostTried = 16, 8
	var past [][2]factor.Var
	b.recalled = map[int32]factor.Scope{}
	for _, i := range nodes {
		seen := b.seen(i, true)
		for k := len(past) - 1; b.Nodes[i].IsDecision() && k >= max(len(past)-mostTried, 0); k-- {
			earlier, v := past[k][0], past[k][1]
			if own := b.recalled[i]; !seen.Has(v) && !own.Has(v) && own.With(v).Cells() <= mostCells && b.Recalls(b.Nodes[i].Var, earlier, v) {
				b.recalled[i] = own.With(v)
			}
			b.Work += 200
		}
		for _, v := range seen {
			past = append(past, [2]factor.Var{b.Nodes[i].Var, v})
		}
	}
}

// seen lists what the i-th node observes, where it is a decision and that matters.
func (b *builder) seen(i int32, inRegion bool) factor.Scope {
	if b.purpose == bounding || !b.Nodes[i].IsDecision() {
		return nil
	}
	b.Work += 10 * int64(len(b.Nodes[i].Parents))
	return b.Nodes[i].Parents.Filter(func(v factor.Var) bool { return !inRegion || b.stamp[b.At(v)] == b.regions }).Union(b.recalled[i])
}

// build gives nil where the budget stops it.
func (b *builder) build(r *region) *program {
	nodes := b.followed(r)
	b.program = &program{copies: 1, starts: []int32{0}}
	b.live, b.states, b.count, b.summaries, b.owners = nil, b.states[:0], 1, b.summaries[:0], nil
	due, tables, sensors := map[int32][]*term{}, make([]*factor.Table, len(nodes)), make([]int32, len(nodes))
	for _, t := range r.terms {
		// A term waits for its latest variable. If the region does not follow that, it waits for the next node.
		latest := int32(0)
		for _, v := range t.scope {
			latest = max(latest, b.place[b.At(v)])
		}
		at, _ := slices.BinarySearchFunc(nodes, latest, func(i, place int32) int { return int(b.place[i] - place) })
		due[int32(min(at, len(nodes)-1))] = append(due[int32(min(at, len(nodes)-1))], t)
		b.need(t.scope, 1)
	}
	for k, i := range nodes {
		if tables[k] = b.Nodes[i].Table; tables[k] == nil {
			tables[k] = b.allowed(b.Nodes[i].Var)
		}
		if sensors[k] = none; r.decides {
			sensors[k] = b.sensorOf(nodes, k)
		}
		if sensors[k] != none {
			b.need(b.Nodes[sensors[k]].Parents.Without(b.Nodes[i].Var), 1)
		}
		b.need(b.causesOf(i), 1)
		b.need(b.seen(i, true), 1)
		for _, t := range r.ties[i] {
			b.need(t.scope, 1)
		}
	}
	// hidden has the nodes that wait behind their sensors, and held the terms that came due meanwhile.
	var hidden []int
	var held []*term
	add := func(k int) {
		table := b.chooseParents(tables[k], b.scale[nodes[k]])
		if held = append(held, due[int32(k)]...); len(hidden) == 0 {
			b.waiting, held = append(b.waiting, held...), held[:0]
		}
		b.addNode(nodes[k], table, r.decides)
		for len(b.waiting) > 0 {
			missing := b.waiting[0].scope.Filter(func(v factor.Var) bool { return !b.live.Has(v) })
			b.addLayer(layer{kind: guess, scale: b.scale[nodes[k]]}, missing[0], nil, nil)
		}
	}
	reveal := func(place int32) {
		for at := 0; at < len(hidden); at++ {
			if k := hidden[at]; b.hidings[nodes[k]].until <= place {
				hidden, at = slices.Delete(hidden, at, at+1), at-1
				add(k)
			}
		}
	}
	for k, prepared := 0, 0; k < len(nodes); k++ {
		reveal(b.place[nodes[k]])
		// All choices of parents come before the first outcome that they could otherwise answer.
		isEarlier := func(v factor.Var) bool { return b.place[b.At(v)] < b.place[nodes[k]] }
		for from := prepared; from == k && prepared < len(nodes); prepared++ {
			i := nodes[prepared]
			if prepared > k && (len(hidden) > 0 || b.Nodes[i].IsDecision() || b.Nodes[nodes[k]].IsDecision() || len(b.causesOf(i).Filter(isEarlier)) < len(b.causesOf(i))) {
				break
			}
			b.waiting = append(b.waiting, r.ties[i]...)
			tables[prepared] = b.chooseParents(tables[prepared], b.scale[i])
		}
		var posterior *factor.Table
		if sensors[k] != none {
			tables[k] = b.chooseParents(tables[k], b.scale[nodes[k]])
			posterior = b.sense(nodes[k], sensors[k], tables[k])
		}
		if posterior == nil {
			add(k)
		} else {
			tables[k], hidden = posterior, append(hidden, k)
		}
		if !b.Settle() {
			return nil
		}
	}
	reveal(math.MaxInt32)
	b.layers = append(b.layers, layer{first: int32(len(b.starts) - 1)})
	b.occupancy = make([]float64, len(b.starts))
	return b.program
}

func (b *builder) addNode(i int32, table *factor.Table, decides bool) {
	n, l := &b.Nodes[i], layer{kind: chance, scale: b.scale[i]}
	if table != nil {
		b.need(table.Scope[:len(table.Scope)-1], -1)
	}
	b.need(b.seen(i, true), -1)
	if n.IsDecision() {
		l.kind = guess
	}
	if n.IsDecision() && decides {
		rows := b.live.Filter(func(v factor.Var) bool { return v.ID >= 0 && (b.observes(i, v) || b.recalled[i].Has(v)) })
		l.kind, l.choice, b.isHidden = decision, int32(len(b.choices)), b.isHidden || len(rows) < len(b.live)
		c := &choice{actions: n.Size, rows: b.appendRows(nil, rows), values: make([]float64, rows.Len()*int(n.Size))}
		if c.states, c.size = c.rows, int32(b.live.Len()); len(rows) < len(b.live) {
			c.states = b.appendRows(nil, b.live)
		}
		b.choices, b.owners = append(b.choices, c), append(b.owners, owner{i, rows, b.live, c})
		b.Bytes += 200 + 8*float64(len(c.values))
	}
	first := len(b.next)
	b.addLayer(l, n.Var, table, nil)
	if g := b.group[i]; g != none && decides {
		for r, amounts := range b.Groups[g].Uses[b.rank[i]] {
			for cell := first; amounts != nil && cell < len(b.next); cell++ {
				if amount := amounts[b.outcomes[cell]]; amount != 0 {
					b.links = append(b.links, link{int32(cell), b.firstPrice[g] + int32(r), -amount})
					b.Bytes += 16
				}
			}
		}
	}
}

// appendRows adds each state's cell in a table, with the variables that are not live in their first state.
func (b *builder) appendRows(rows []int32, scope factor.Scope) []int32 {
	first := len(rows)
	rows = append(rows, make([]int32, b.count)...)
	for k, v := range b.live {
		stride := int32(scope.Stride(v))
		for state := 0; stride > 0 && state < b.count; state++ {
			rows[first+state] += stride * b.states[state*len(b.live)+k]
		}
	}
	return rows
}

// A summary is a variable that follows from the others of its layer.
type summary struct {
	factor.Var
	scope  factor.Scope
	states []int32
}

// chooseParents lets the program choose those of a table's parents that are not live, one by one. It remembers only which
// rows these still leave, so a count costs no more than its values. The result is the table over that summary.
func (b *builder) chooseParents(t *factor.Table, scale float64) *factor.Table {
	if t == nil || b.live.Covers(t.Scope[:len(t.Scope)-1]) {
		return t
	}
	v, parents := t.Scope[len(t.Scope)-1], t.Scope[:len(t.Scope)-1]
	known, missing := parents.Filter(b.live.Has), parents.Filter(func(w factor.Var) bool { return !b.live.Has(w) })
	cells := slices.Concat(known, missing, factor.Scope{v}).Project(t.Scope)
	b.Work += 60 * int64(len(cells))
	numbers, firsts := numberRows(len(cells), int(v.Size), func(at int) uint64 { return math.Float64bits(t.Values[cells[at]]) })
	var rows []float64
	for _, first := range firsts {
		for _, cell := range cells[first:][:v.Size] {
			rows = append(rows, t.Values[cell])
		}
	}
	links := make([][]int32, len(missing))
	for k := len(missing) - 1; k > 0; k-- {
		below := numbers
		numbers, firsts = numberRows(len(below), int(missing[k].Size), func(at int) uint64 { return uint64(below[at]) })
		for _, first := range firsts {
			links[k] = append(links[k], below[first:][:missing[k].Size]...)
		}
	}
	links[0] = numbers
	for k, w := range missing {
		b.summaries = append(b.summaries, 1)
		s := &summary{factor.Var{ID: -int32(len(b.summaries)), Size: slices.Max(links[k]) + 1}, known.With(w), links[k]}
		b.need(s.scope, -1)
		b.addLayer(layer{kind: guess, scale: scale}, w, nil, s)
		known = factor.Scope{s.Var}
	}
	return factor.Given(known.With(v), rows)
}

// numberRows gives equal rows of a list one number, and says where the first with each begins.
func numberRows(length, width int, at func(int) uint64) (numbers []int32, firsts []int) {
	met := map[string]int32{}
	var key []byte
	for row := 0; row < length; row += width {
		key = key[:0]
		for k := range width {
			key = binary.LittleEndian.AppendUint64(key, at(row+k))
		}
		number, isMet := met[string(key)]
		if !isMet {
			number, firsts = int32(len(firsts)), append(firsts, row)
			met[string(key)] = number
		}
		numbers = append(numbers, number)
	}
	return numbers, firsts
}

// keep takes the terms that a layer completes, and lists the variables that outlast it.
func (b *builder) keep(known factor.Scope, s *summary) factor.Scope {
	waiting := b.waiting[:0]
	b.ready = b.ready[:0]
	for _, t := range b.waiting {
		if known.Covers(t.scope) {
			b.ready = append(b.ready, t)
			b.need(t.scope, -1)
		} else {
			waiting = append(waiting, t)
		}
	}
	b.waiting = waiting
	kept := known.Filter(func(v factor.Var) bool { return *b.uses(v) > 0 })
	if s != nil {
		kept = kept.With(s.Var)
	}
	for k := 0; k < len(kept)-1 && kept.Cells() > mostStates; k++ {
		if len(waiting) == 0 || !waiting[0].scope.Has(kept[k]) {
			kept, k = kept.Without(kept[k]), k-1
		}
	}
	return kept
}

// addLayer has each state branch on a variable, by a table of chances or of allowed actions if there is one.
func (b *builder) addLayer(l layer, v factor.Var, table *factor.Table, s *summary) {
	known := b.live.With(v)
	kept := b.keep(known, s)
	if b.Bytes += 24 * float64(b.count) * float64(v.Size); !b.Settle() {
		// The program is given up, and this much would not have fit.
		b.count, b.states = 0, b.states[:0]
	}
	b.Bytes -= 24 * float64(b.count) * float64(v.Size)
	// rows has each state's cell in the next states, the table, the summary and each term. strides has v's.
	var derived factor.Var
	scopes := append(make([]factor.Scope, 0, 3+len(b.ready)), kept, table.Variables(), nil)
	if s != nil {
		derived, scopes[2] = s.Var, s.scope
	}
	for _, t := range b.ready {
		scopes = append(scopes, t.scope)
	}
	rows, strides := make([]int32, 0, len(scopes)*b.count), make([]int32, len(scopes))
	for k, scope := range scopes {
		rows, strides[k] = b.appendRows(rows, scope), int32(scope.Stride(v))
	}
	if len(b.numbers) < kept.Len() {
		b.numbers = make([]int32, kept.Len())
	}
	l.first = int32(len(b.starts) - 1)
	firstCell, firstLink, firstNext := len(b.next), len(b.links), l.first+int32(b.count)
	var codes []int32
	for state := range b.count {
		for outcome := range v.Size {
			weight, reward := 1/float64(v.Size), 0.0
			if table != nil {
				if weight = table.Values[rows[b.count+state]+outcome*strides[1]]; weight == 0 {
					continue
				}
			}
			code := rows[state] + outcome*strides[0]
			if derived.Size > 0 {
				code += s.states[rows[2*b.count+state]+outcome*strides[2]]
			}
			if b.numbers[code] == 0 {
				codes = append(codes, code)
				b.numbers[code] = int32(len(codes))
			}
			for k, t := range b.ready {
				cell := rows[(3+k)*b.count+state] + outcome*strides[3+k]
				if t.values != nil {
					reward += t.values[cell]
				}
				for _, first := range t.prices {
					if t.amounts == nil {
						b.links = append(b.links, link{int32(len(b.next)), first + cell, t.sign})
					} else if t.amounts[cell] != 0 {
						b.links = append(b.links, link{int32(len(b.next)), first, -t.amounts[cell]})
					}
				}
			}
			b.next, b.outcomes = append(b.next, firstNext+b.numbers[code]-1), append(b.outcomes, outcome)
			b.weights, b.rewards = append(b.weights, weight), append(b.rewards, reward)
		}
		b.starts = append(b.starts, int32(len(b.next)))
	}
	states := slices.Grow(b.spare[:0], len(codes)*len(kept))[:len(codes)*len(kept)]
	for state, code := range codes {
		b.numbers[code] = 0
		for k := len(kept) - 1; k >= 0; k-- {
			states[state*len(kept)+k], code = code%kept[k].Size, code/kept[k].Size
		}
	}
	cells, links := len(b.next)-firstCell, len(b.links)-firstLink
	b.Work += int64(1500 + 3*b.count*int(v.Size) + 50*cells + 15*links)
	b.Bytes += float64(32 + 12*b.count + 32*cells + 20*links)
	b.layers, b.live, b.states, b.spare, b.count = append(b.layers, l), kept, states, b.states, len(codes)
}
