package study

import (
	"cmp"
	"slices"
	"strings"

	"limid/core/internal/kernel"
	"limid/core/internal/solver"
	"limid/core/model"
	"limid/core/query"
	"limid/internal/lean"
)

// A group is some parameters that are learnt together.
type group struct {
	name    string
	members []int
}

// groups checks those of a call. The name of a Dirichlet list stands for all its numbers.
func (q *prospect) groups(given map[string][]string) (groups []group, err error) {
	if len(given) > query.MaxGroups {
		return nil, solver.InvalidOption("groups", "groups may have at most %d.", query.MaxGroups)
	}
	drawn := byDraw(len(q.parameters), func(k int) string { return q.parameters[k].Name })
	for _, name := range lean.Keys(given) {
		g, path := group{name: name}, "groups["+model.Quote(name)+"]"
		if slices.Contains(drawn, name) {
			return nil, solver.InvalidOption(path, "The group %s has the name of a parameter. Give it another (%s).", model.Quote(name), path)
		}
		for _, member := range given[name] {
			before := len(g.members)
			for k, own := range drawn {
				if list, _, _ := strings.Cut(own, "["); own == member || list == member {
					g.members = append(g.members, k)
				}
			}
			if _, exists := q.Parameter(member); len(g.members) == before && exists {
				return nil, solver.InvalidOption(path, "%s is not drawn, so there is nothing to learn of it. Name those that have a distribution, and are not in values (%s).", model.Label(member), path)
			} else if len(g.members) == before {
				return nil, solver.InvalidOption(path, "There is no parameter %s that is drawn (%s).%s", model.Quote(member), path, model.Offer(member, drawn))
			}
		}
		if slices.Sort(g.members); g.members == nil {
			return nil, solver.InvalidOption(path, "The group %s is empty. Name some parameters (%s).", model.Quote(name), path)
		}
		g.members = slices.Compact(g.members)
		groups = append(groups, g)
	}
	return groups, nil
}

// valuesOfLearning finds the value of partial perfect information of each parameter and group, by regression (Strong,
// Oakley and Brennan 2014). Unlike there, the fit only picks a contender for each draw, from the other draws, and the
// gain is that contender's own. So noise lowers the estimate, where it would raise a maximum of fitted values.
func (v *survey) valuesOfLearning(groups []group, ofAll query.Estimate) (values []query.ParameterValue) {
	v.reach(v.count)
	l := v.newLearner()
	for _, g := range append(byDraw(len(v.parameters), func(k int) group { return group{v.parameters[k].Name, []int{k}} }), groups...) {
		gain := ofAll
		if len(g.members) < len(v.parameters) {
			if !l.learn(g.members) {
				break
			}
			gain = meanOf(l.gains, ofAll.Error)
			gain.Value = max(gain.Value, 0)
		}
		// Whoever learns more may heed just one of them.
		for _, k := range g.members {
			if k < len(values) && values[k].Value > gain.Value {
				gain = values[k].Estimate
			}
		}
		values = append(values, query.ParameterValue{Parameter: g.name, Estimate: gain})
	}
	lean.Sort(values, func(a, b query.ParameterValue) int { return cmp.Compare(b.Value, a.Value) })
	return values
}

// A learner picks a contender for each draw, from some of its parameters.
type learner struct {
	*survey
	// leads has those over the first contender, for each other that ever has one.
	leads [][]float64
	// hopes has the fitted lead of the contender that is picked, and gains its true one.
	hopes, gains, fitted []float64
	pieces               *pieces
}

func (v *survey) newLearner() *learner {
	l := &learner{survey: v, hopes: make([]float64, v.count), gains: make([]float64, v.count), fitted: make([]float64, v.count), pieces: newPieces(v.count)}
	for _, c := range v.contenders[1:] {
		leads := slices.Clone(c.total)
		kernel.AddScaled(leads, v.contenders[0].total, -1)
		if _, high := kernel.Extremes(leads, nil); high > v.rounding() {
			l.leads = append(l.leads, leads)
		}
	}
	return l
}

// learn sets the gains, unless the budget stops.
func (l *learner) learn(members []int) bool {
	const binning, fitting = 30, 20
	clear(l.hopes)
	clear(l.gains)
	var surface *surface
	if len(l.leads) == 0 {
		return true
	} else if !l.Budget.Spend(int64(l.count * (binning + fitting*len(l.leads)))) {
		return false
	} else if len(members) == 1 {
		l.pieces.over(l.values[members[0]][:l.count])
	} else if surface = newSurface(byDraw(len(members), func(k int) []float64 { return l.values[members[k]][:l.count] }), l.Budget); surface == nil {
		return false
	}
	for _, leads := range l.leads {
		// For several parameters, the pieces follow the bends that the surface has missed.
		if surface != nil {
			if !l.Budget.Spend(surface.work + int64(binning*l.count)) {
				return false
			}
			l.pieces.over(surface.fit(leads, l.fitted))
		}
		hopes, gains := l.hopes[:len(leads)], l.gains[:len(leads)]
		for i, hope := range l.pieces.fit(leads, l.fitted) {
			if hope > hopes[i] {
				hopes[i], gains[i] = hope, leads[i]
			}
		}
	}
	return true
}
