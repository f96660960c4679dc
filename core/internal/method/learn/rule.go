package learn

import (
	"math"
	"slices"

	"limid/core/internal/diagram"
	"limid/core/internal/factor"
	"limid/core/internal/sample"
	"limid/internal/lean"
)

// improve fits a decision's rule to what its actions gain over the first.
func (l *learner) improve(w sample.Window, v factor.Var) bool {
	const nearest, tries = 64, 200
	l.hold(factor.Scope{v}, 0)
	gains := l.Advantages(w, v, l.unit, l.sees)
	if gains == nil {
		return false
	}
	f, near := l.newFit(gains), l.around(v, nearest)
	if !f.explain(near.vars, near.scopes, tries) {
		return false
	}
	var rule diagram.Policy
	for _, t := range f.tables() {
		score := factor.Filled(t.Scope.With(v), 0)
		for k, points := range t.points {
			for row, point := range points {
				score.Values[row*int(v.Size)+k+1] = lean.Rounded(point*l.unit, 5)
			}
		}
		rule.Scores = append(rule.Scores, score)
	}
	for _, t := range w.Tables {
		if l.sees(v, t) {
			rule.Scores = append(rule.Scores, factor.Now(factor.Onto(t.Scope.Without(v).With(v), factor.Of(factor.Given(t.Scope, t.Values))), l.Budget))
		}
	}
	if mask := l.masks[v]; mask != nil {
		rule.Scores = append(rule.Scores, mask)
	}
	l.strategy[v] = rule
	l.Adopt(factor.Scope{v}, l.strategy)
	return true
}

// masksOf gives each guarded decision a score that rules out its forbidden actions.
func masksOf(d *diagram.Diagram) map[factor.Var]*factor.Table {
	masks := map[factor.Var]*factor.Table{}
	for _, n := range d.Nodes {
		if !n.Guard {
			continue
		}
		mask, actions := factor.Filled(n.Parents, 0), int(n.Size)
		for cell := range mask.Values {
			if n.Table.Values[cell*actions+cell%actions] == 0 {
				mask.Values[cell] = math.Inf(-1)
			}
		}
		masks[n.Parents[len(n.Parents)-1]] = mask
	}
	return masks
}

// A neighbourhood is what a decision sees near itself, which its rule is built from.
type neighbourhood struct {
	vars   factor.Scope
	scopes []factor.Scope
}

// around searches outwards from a decision through the tables that share a variable.
func (l *learner) around(decision factor.Var, most int) (near neighbourhood) {
	sees := l.seen.Fill(l.Node(decision).Parents)
	most = min(most, len(l.Node(decision).Parents))
	met, used := map[factor.Var]bool{decision: true}, map[*factor.Table]bool{}
	for queue := (factor.Scope{decision}); len(queue) > 0 && len(near.vars) < most; queue = queue[1:] {
		for _, t := range l.mentions[l.At(queue[0])] {
			if used[t] {
				continue
			}
			used[t] = true
			if seen := t.Scope.Filter(sees.Has); len(seen) > 1 && queue[0] == decision {
				near.scopes = append(near.scopes, seen)
			}
			for _, v := range t.Scope {
				if !met[v] {
					met[v], queue = true, append(queue, v)
					if sees.Has(v) {
						near.vars = append(near.vars, v)
					}
				}
			}
		}
	}
	// What is left matters only as a signal between decisions.
	for _, v := range slices.Backward(l.Node(decision).Parents) {
		if !met[v] && len(near.vars) < most {
			near.vars = append(near.vars, v)
		}
	}
	l.Work += 200 * int64(len(met))
	return near
}

// sees reports whether a table is over a decision and what that observes. It then needs no learning, and is a score as it stands.
func (l *learner) sees(decision factor.Var, t sample.Lookup) bool {
	parents := l.Node(decision).Parents
	return t.Scope.Has(decision) && !slices.ContainsFunc(t.Scope, func(v factor.Var) bool { return v != decision && !parents.Has(v) })
}
