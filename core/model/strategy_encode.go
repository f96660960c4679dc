package model

import "slices"

// AppendStrategyJSON appends a strategy as JSON, with its decisions in the
// model's order. A table becomes a tree keyed by state, in which a branch whose
// leaves all agree is just that action.
func AppendStrategyJSON(dst []byte, s Strategy, m *Model) []byte {
	if plain, err := m.plain(); err == nil {
		m = plain
	}
	if m.layout != nil {
		return m.layout.appendStrategy(dst, s)
	}
	var groups map[string][]Variable
	dst = append(dst, '{')
	known := NamesOf(m)
	names := InOrder(known, s)
	for k, name := range names {
		p := s[name]
		dst = appendKey(appendComma(dst, k), name)
		switch {
		case p.Controller != nil:
			dst = appendController(dst, p)
		case p.SameAs != "" && s[p.SameAs].SameAs == "" && slices.Equal(s[p.SameAs].Table, p.Table):
			dst = append(AppendJSONString(append(appendObserves(dst, p.Observes), `, "sameAs": `...), p.SameAs), '}')
		case p.Rule == nil && m.isAsymmetric:
			dst = known.written.appendAsymmetric(dst, name, p)
		case p.Rule == nil:
			dst = appendTablePolicy(dst, p)
		case p.Rule.Quota == nil || p.Rule.Quota.Limits != nil:
			dst = appendRule(dst, p, observedBy(p.Rule.Scores))
		default:
			if groups == nil {
				groups = observedByGroups(s, names)
			}
			dst = appendRule(dst, p, groups[p.Rule.Quota.Group])
		}
	}
	return append(dst, '}')
}

// SamePolicy reports whether two policies are of one kind, and observe and do the same.
func SamePolicy(p, q Policy) bool {
	switch {
	case p.Controller != nil && q.Controller != nil:
		return slices.Equal(appendController(nil, p), appendController(nil, q))
	case p.Rule != nil && q.Rule != nil:
		return slices.Equal(appendRule(nil, p, nil), appendRule(nil, q, nil))
	}
	return p.Controller == q.Controller && p.Rule == q.Rule && SameTable(p, q)
}

// observedByGroups lists what the rules of each quota that counts decisions observe together. With resources, that would grow with the square of the group.
func observedByGroups(s Strategy, names []string) map[string][]Variable {
	scores := map[string][]Score{}
	for _, name := range names {
		if rule := s[name].Rule; rule != nil && rule.Quota != nil && rule.Quota.Limits == nil {
			scores[rule.Quota.Group] = append(scores[rule.Quota.Group], rule.Scores...)
		}
	}
	observed := make(map[string][]Variable, len(scores))
	for group, own := range scores {
		observed[group] = observedBy(own)
	}
	return observed
}

// observedBy lists each variable of the scores once.
func observedBy(scores []Score) []Variable {
	var all []Variable
	seen := map[string][]bool{}
	for _, score := range scores {
		for _, v := range score.Observes {
			if !slices.Contains(seen[v.Name], v.Previous) {
				seen[v.Name], all = append(seen[v.Name], v.Previous), append(all, v)
			}
		}
	}
	return all
}

// appendObserves opens an object with its list of observations.
func appendObserves(dst []byte, observes []Variable) []byte {
	return appendList(append(dst, `{"observes": `...), observes, AppendObserved)
}

// AppendObserved appends one entry of a policy's "observes".
func AppendObserved(dst []byte, v Variable) []byte {
	if v.Previous {
		return append(AppendJSONString(append(dst, `{"previous": `...), v.Name), '}')
	}
	return AppendJSONString(dst, v.Name)
}

func appendTablePolicy(dst []byte, p Policy) []byte {
	dst = append(appendObserves(dst, p.Observes), `, "choose": `...)
	dst = appendBranches(dst, p.Observes, p.Table, func(dst []byte, rows []int32, _ bool) ([]byte, bool) {
		for _, action := range rows[1:] {
			if action != rows[0] {
				return dst, false
			}
		}
		return AppendJSONString(dst, p.Actions[rows[0]]), true
	})
	return append(dst, '}')
}

func appendRule(dst []byte, p Policy, observes []Variable) []byte {
	dst = appendList(append(appendObserves(dst, observes), `, "actions": `...), p.Actions, AppendJSONString)
	dst = appendList(append(dst, `, "scores": `...), p.Rule.Scores, appendScore)
	if q := p.Rule.Quota; q != nil {
		dst = appendQuota(append(dst, `, "quota": `...), q, p.Actions)
	}
	return append(dst, '}')
}

func appendScore(dst []byte, score Score) []byte {
	tree := func(dst []byte, points []float64) []byte {
		return appendBranches(dst, score.Observes, points, func(dst []byte, points []float64, last bool) ([]byte, bool) {
			if !last {
				return dst, false
			}
			return appendList(dst, points, AppendJSONNumber), true
		})
	}
	if dst = tree(append(appendObserves(dst, score.Observes), `, "points": `...), score.Points); score.Later != nil {
		dst = appendList(append(dst, `, "later": `...), score.Later, tree)
	}
	return append(dst, '}')
}

// appendBranches writes cells as a tree with one level for each observation.
// At each branch, leaf may write it whole instead, and at the last level it must.
func appendBranches[T any](dst []byte, observes []Variable, cells []T, leaf func(dst []byte, cells []T, last bool) ([]byte, bool)) []byte {
	dst, done := leaf(dst, cells, len(observes) == 0)
	if done {
		return dst
	}
	size := len(cells) / len(observes[0].States)
	dst = append(dst, '{')
	for i, state := range observes[0].States {
		dst = appendBranches(appendKey(appendComma(dst, i), state), observes[1:], cells[i*size:(i+1)*size], leaf)
	}
	return append(dst, '}')
}
