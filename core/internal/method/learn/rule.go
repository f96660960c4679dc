package learn

import (
	"maps"
	"math"
	"slices"
	"strconv"

	"limid/core/internal/diagram"
	"limid/core/internal/factor"
	"limid/core/internal/sample"
)

// improve fits each member's rule to what its actions gain over the idle one.
func (l *learner) improve(w sample.Window, g group) bool {
	l.hold(g.members, g.idle)
	gains := l.Advantages(w, g.members, g.idle, l.unit, l.sees)
	if gains == nil {
		return false
	}
	// A crowd of decisions shares the effort that one would get.
	nearest, tries := max(64/len(g.members), 12), max(200/len(g.members), 20)
	rules := diagram.Strategy{}
	for m, v := range g.members {
		f, near := l.newFit(gains[m]), l.around(v, nearest)
		if !f.explain(near.vars, near.scopes, tries) {
			return false
		}
		rule := diagram.Policy{Default: g.idle}
		for _, t := range f.tables() {
			score := factor.Filled(t.Scope.With(v), 0)
			for k, points := range t.points {
				for row, point := range points {
					score.Values[row*int(v.Size)+int(sample.OtherAction(k, g.idle))] = readable(point * l.unit)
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
		rules[v] = rule
	}
	maps.Copy(l.strategy, rules)
	l.Adopt(g.members, rules)
	return true
}

// readable rounds to the digits that samples can tell.
func readable(x float64) float64 {
	var buffer [24]byte
	rounded, _ := strconv.ParseFloat(string(strconv.AppendFloat(buffer[:0], x, 'e', 4, 64)), 64)
	return rounded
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
