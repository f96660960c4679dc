package plan

import (
	"encoding/binary"
	"math"
	"slices"

	"limid/core/internal/diagram"
	"limid/core/internal/factor"
	"limid/core/internal/quota"
	"limid/core/model"
	"limid/internal/lean"
)

// A model whose groups are all small is drawn tied: the members of a group decide in turn, each sees all that the group sees
// and the members before it, and each is allowed just the actions that leave a way to keep the limits. Every method
// can then take it as it is. In any other the groups stay loose, and only prices and simulation know of them.

// mostTied is the most joint states of a tied group's members, and of what their own allowed actions depend on.
// allTied is the same for all groups that differ.
const mostTied, allTied = 1 << 14, 1 << 21

// IsLoose reports whether the model has resources that its diagram does not show.
func (m *Model) IsLoose() bool { return m.Groups != nil && !m.isTied }

// GroupOf is the group of a decision, or nil.
func (m *Model) GroupOf(decision factor.Var) *model.Group {
	if k, isMember := m.groupOf[decision.ID]; isMember {
		return &m.Groups[k]
	}
	return nil
}

// groupRecalls reports whether any member of a decision's loose group recalls a variable. A tied one has the arcs for that.
func (m *Model) groupRecalls(decision, v factor.Var) bool {
	recalls := func(i int) bool { return m.fullRecall().Sees(m.Var(i), v) }
	return m.Recall == model.Full && !m.isTied && (recalls(int(decision.ID)) || slices.ContainsFunc(m.GroupOf(decision).Members, recalls))
}

func (m *Model) varsOf(nodes []int) factor.Scope {
	vars := make(factor.Scope, len(nodes))
	for k, i := range nodes {
		vars[k] = m.Var(i)
	}
	return vars
}

// findGroups notes who is in which, and what each sees.
func (m *Model) findGroups() {
	if m.Groups == nil {
		return
	}
	m.groupOf, m.groupSees, m.ownAllowed = map[int32]int32{}, map[[2]int32]bool{}, map[factor.Var]*factor.Table{}
	for k, g := range m.Groups {
		for _, i := range g.Members {
			m.groupOf[int32(i)] = int32(k)
		}
		for _, i := range g.Sight {
			m.groupSees[[2]int32{int32(k), int32(i)}] = true
		}
	}
}

// tie writes the groups into the nodes, if all are small.
func (m *Model) tie(nodes []diagram.Node, masks map[*bool]mask) {
	const mostMembers = 64
	conditions, fits := make([]factor.Scope, len(m.Groups)), true
	for k, g := range m.Groups {
		for _, v := range m.varsOf(g.Members) {
			if m.ownAllowed[v] = m.allowed[v]; m.allowed[v] != nil && fits {
				conditions[k] = conditions[k].Union(m.allowed[v].Scope.Without(v))
				fits = len(g.Members) == 1 || conditions[k].Cells() <= mostTied
			}
		}
		// A member alone needs no more than the table that it has.
		fits = fits && len(g.Members) <= mostMembers && (len(g.Members) == 1 || conditions[k].Cells()*m.varsOf(g.Members).Cells() <= mostTied)
	}
	turns := make([]factor.Scope, len(m.Groups))
	for _, n := range nodes {
		if k, isMember := m.groupOf[n.ID]; isMember {
			turns[k] = append(turns[k], n.Var)
		}
	}
	known, flags, cells := map[string][][]bool{}, make([][][]bool, len(m.Groups)), 0.0
	for k := 0; k < len(m.Groups) && fits; k++ {
		scope := slices.Concat(conditions[k], turns[k])
		key := m.tieKey(&m.Groups[k], scope)
		if known[key] == nil {
			known[key], cells = m.completions(&m.Groups[k], scope), cells+scope.Cells()
		}
		flags[k], fits = known[key], cells <= allTied
	}
	if m.isTied = fits; !fits {
		return
	}
	for at, n := range nodes {
		if k, isMember := m.groupOf[n.ID]; isMember {
			turn := slices.Index(turns[k], n.Var)
			nodes[at].Parents = slices.Concat(m.varsOf(m.Groups[k].Sight), turns[k][:turn])
			m.addAllowed(slices.Concat(conditions[k], turns[k][:turn+1]), flags[k][turn], masks)
		}
	}
}

// tieKey is the same for groups whose members are allowed the same.
func (m *Model) tieKey(g *model.Group, scope factor.Scope) string {
	var key []byte
	add := func(numbers ...float64) {
		key = binary.AppendUvarint(key, uint64(len(numbers)))
		for _, x := range numbers {
			key = binary.AppendUvarint(key, math.Float64bits(x))
		}
	}
	add(g.Limits...)
	for k, v := range m.varsOf(g.Members) {
		add(float64(v.Size), float64(scope.Stride(v)))
		for _, amounts := range g.Uses[k] {
			add(amounts...)
		}
		if own := m.ownAllowed[v]; own != nil {
			add(own.Values...)
			for _, w := range own.Scope {
				add(float64(w.Size), float64(scope.Stride(w)))
			}
		}
	}
	return string(key)
}

// completions has, for each member in turn, the actions after which the rest can still keep the limits. The scope ends with the members.
func (m *Model) completions(g *model.Group, scope factor.Scope) [][]bool {
	flags, totals := slices.Repeat([]bool{true}, scope.Len()), make([]float64, scope.Len())
	for r, limit := range g.Limits {
		clear(totals)
		for k, v := range m.varsOf(g.Members) {
			for cell, action := range scope.Project(factor.Scope{v}) {
				totals[cell] += g.Uses[k].Of(r, action)
			}
		}
		for cell, total := range totals {
			flags[cell] = flags[cell] && quota.Within(total, limit)
		}
	}
	ownFlags := func(scope factor.Scope, v factor.Var) []bool {
		own := slices.Repeat([]bool{true}, scope.Len())
		if allowed := m.ownAllowed[v]; allowed != nil {
			for cell, at := range scope.Project(allowed.Scope) {
				own[cell] = allowed.Values[at] == 1
			}
		}
		return own
	}
	for _, v := range m.varsOf(g.Members) {
		for cell, isAllowed := range ownFlags(scope, v) {
			flags[cell] = flags[cell] && isAllowed
		}
	}
	all := make([][]bool, len(g.Members))
	for turn := len(all) - 1; turn >= 0; turn, scope = turn-1, scope[:len(scope)-1] {
		v := scope[len(scope)-1]
		own, before := ownFlags(scope, v), make([]bool, len(flags)/int(v.Size))
		for row := range before {
			// No run comes to a row from which the limits cannot be kept.
			actions := flags[row*int(v.Size):][:v.Size]
			if before[row] = slices.Contains(actions, true); !before[row] {
				copy(actions, own[row*int(v.Size):])
			}
		}
		all[turn], flags = flags, before
	}
	return all
}

// Ties reports whether every method can take the model with some policies fixed, and whether
// the states and actions of each group are also so few that a proof is likely.
func (m *Model) Ties(fixed model.Strategy) (suits, isTiny bool) {
	const tinyCells = 1 << 18
	hasFixed, hasOpen := false, false
	for name := range fixed {
		n := m.Names().Node(name)
		hasFixed = hasFixed || n != nil && n.Uses != nil
	}
	for i := range m.Written.Nodes {
		_, isFixed := fixed[m.Written.Nodes[i].Name]
		hasOpen = hasOpen || m.Written.Nodes[i].Uses != nil && !isFixed
	}
	// The members before a fixed one would not know to leave it room.
	suits = !hasOpen || m.isTied && !hasFixed
	return suits, suits && !slices.ContainsFunc(m.Groups, func(g model.Group) bool {
		return m.varsOf(g.Sight).Cells()*m.varsOf(g.Members).Cells() > tinyCells
	})
}

// HasFewActions reports whether each group has so few joint actions that it is much like one decision.
func (m *Model) HasFewActions() bool {
	const few = 32
	return !slices.ContainsFunc(m.Groups, func(g model.Group) bool { return len(g.Members) > 1 && m.varsOf(g.Members).Cells() > few })
}

// TooManyShare is the error of something that needs the limits to be in the diagram.
func (m *Model) TooManyShare(what string) error {
	which := "so many decisions that share "
	if m.isTied {
		which = "fixed policies for just some of the decisions that share "
	}
	return &model.Error{Code: model.TooLarge, Path: "resources", Message: what + " cannot take " + which + model.Label(m.Groups[0].Names[0]) + ` (resources). A plain solve, with the method "auto", can.`}
}

// hasLooseMembers reports whether an open decision has limits that the diagram does not show.
func (p *Problem) hasLooseMembers() bool {
	return p.IsLoose() && slices.ContainsFunc(p.decisions, func(v factor.Var) bool { return p.GroupOf(v) != nil && p.isOpen(v) })
}

// MayDeviate reports whether the limits still hold if one decision leaves a strategy for another allowed action.
func (p *Problem) MayDeviate(decision factor.Var, strategy diagram.Strategy) bool {
	g := p.GroupOf(decision)
	return g == nil || p.isTied && !slices.ContainsFunc(p.varsOf(g.Members), func(v factor.Var) bool { return !p.keepsTie(v, strategy) })
}

// Altered compiles the model with other steps or limits, at the same values and weights.
func (m *Model) Altered(source *model.Model) (*Model, error) {
	checked, err := m.Like(source)
	if err != nil {
		return nil, err
	}
	return inEitherForm(checked, m.shapes, &built{})
}

func (p *Problem) isOpen(v factor.Var) bool {
	n := p.given.Find(v.ID)
	return n != nil && n.IsDecision()
}

// OwnAllowed is Allowed without what the resources forbid.
func (p *Problem) OwnAllowed(decision factor.Var) *factor.Table {
	if allowed := p.ownOrAll(decision); allowed != nil {
		return p.atKnown(allowed)
	}
	return nil
}

func (m *Model) ownOrAll(decision factor.Var) *factor.Table {
	if own, isMember := m.ownAllowed[decision]; isMember {
		return own
	}
	return m.allowed[decision]
}

// Competing is the problem's diagram with its groups. Members that are taken or fixed have their uses set aside.
func (p *Problem) Competing() (d *diagram.Diagram, groups []diagram.Group, err error) {
	d = p.given
	isRestored := p.Recall == model.Full && p.needsRestoring()
	if isRestored {
		d = p.fullRecall().Restore(d)
	}
	nodes := slices.Clone(d.Nodes)
	for _, g := range p.Groups {
		own := diagram.Group{Sight: p.unknown(p.varsOf(g.Sight)), Ceilings: slices.Clone(g.Limits)}
		own.Names, own.Limits = g.Names, slices.Clone(g.Limits)
		needed := make([]float64, len(g.Limits))
		for k, v := range p.varsOf(g.Members) {
			if p.isOpen(v) {
				own.Members, own.Uses, own.Defaults = append(own.Members, v), append(own.Uses, g.Uses[k]), append(own.Defaults, g.Defaults[k])
			}
			for r := range g.Limits {
				least, most := span(g.Uses[k], r, p.startsOf(v, g.Uses[k], g.Defaults[k]))
				if needed[r] += most; !p.isOpen(v) {
					own.Limits[r], own.Ceilings[r] = max(own.Limits[r]-most, 0), max(own.Ceilings[r]-least, 0)
				}
			}
		}
		// Fixing has checked a group that follows given policies, and knows that they do not all use their most at once.
		if own.Members == nil && p.fixed != nil {
			continue
		}
		for r, limit := range g.Limits {
			if !quota.Within(needed[r], limit) {
				message := lean.Sprintf("With the actions that are taken or fixed, %s and the others may need %g of %s, and the limit is %g. Take or fix actions that use less.",
					p.Name(p.Var(g.Members[0])), needed[r], model.Label(g.Names[r]), limit)
				return nil, nil, &model.Error{Code: model.InvalidOption, Path: "resources[" + model.Quote(g.Names[r]) + "]", Message: message}
			}
		}
		if own.Members == nil {
			continue
		}
		for k := 0; isRestored && k < len(own.Members); k++ {
			recalled := d.Node(own.Members[k]).Parents.Filter(func(v factor.Var) bool { return p.GroupOf(v) != p.GroupOf(own.Members[k]) })
			own.Sight = own.Sight.Union(recalled)
		}
		// What only a member that is gone has listed must still be seen by some node.
		if groups = append(groups, own); len(own.Members) < len(g.Members) && !p.isTied {
			nodes[d.At(own.Members[0])].Parents = own.Sight
		}
	}
	return diagram.New(nodes, d.Utilities), groups, nil
}

// startsOf marks the actions that a member may take before any priority is granted.
func (p *Problem) startsOf(v factor.Var, uses quota.Uses, usual int32) []bool {
	possible := make([]bool, v.Size)
	if action, known := p.Known[v]; known {
		possible[action] = true
	} else if fixed := p.given.Node(v).Table; fixed != nil {
		for cell, chance := range fixed.Values {
			possible[cell%len(possible)] = possible[cell%len(possible)] || chance > 0
		}
	} else if allowed := p.OwnAllowed(v); allowed != nil {
		for row := range slices.Chunk(allowed.Values, len(possible)) {
			possible[uses.Start(v.Size, usual, func(action int32) bool { return row[action] == 1 })] = true
		}
	} else {
		possible[usual] = true
	}
	return possible
}

// span is the least and the most of a resource that some actions take.
func span(uses quota.Uses, r int, possible []bool) (least, most float64) {
	least = math.Inf(1)
	for action, is := range possible {
		if amount := uses.Of(r, int32(action)); is {
			least, most = min(least, amount), max(most, amount)
		}
	}
	return least, most
}
