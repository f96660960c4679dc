package learn

import (
	"cmp"
	"math"
	"slices"

	"limid/core/internal/factor"
	"limid/core/internal/kernel"
	"limid/core/internal/sample"
	"limid/internal/lean"
)

// A fit explains some targets, over stored runs, as a sum of small tables. It
// adds a table only where that explains more than noise would, shrinks it by
// how noisy it is, and grows the tables that explain most by one variable at a time.
type fit struct {
	*sample.Rollouts
	// residuals has, for each target, what is left to explain in each run, times the run's weight.
	residuals [][]float64
	index     []int32
	changes   []float64
	features  []*feature
	tried     map[string]bool
}

// A feature is a table for each target.
type feature struct {
	sample.Lookup
	counts []float64
	points [][]float64
	// strength is how much of the residuals' squares it explained beyond noise.
	strength float64
	// prior is how many runs at zero each row is blended with.
	prior float64
}

// newFit takes targets over all the stored runs, already weighted.
func (l *learner) newFit(targets [][]float64) *fit {
	f := &fit{Rollouts: l.Rollouts, residuals: targets, index: make([]int32, l.Count), tried: map[string]bool{}}
	if l.IsWeighted() {
		f.changes = make([]float64, l.Count)
	}
	return f
}

// explain fits the targets with tables over the variables, nearest first, and
// over some suggested scopes. It tries about the given number of larger tables.
func (f *fit) explain(vars factor.Scope, suggested []factor.Scope, tries int) bool {
	f.admit(f.newFeature(nil), true)
	var scopes []factor.Scope
	for _, v := range vars {
		scopes = append(scopes, factor.Scope{v})
	}
	f.consider(scopes)
	f.backfit()
	f.consider(suggested)
	const rounds = 5
	for range rounds {
		if f.Budget.Stopped() != "" || !f.consider(f.extensions(vars, tries/rounds)) {
			break
		}
		f.backfit()
	}
	f.backfit()
	return f.Settle()
}

// extensions pairs the strongest features with the strongest variables.
func (f *fit) extensions(vars factor.Scope, most int) (scopes []factor.Scope) {
	features := slices.Clone(f.features[1:])
	lean.Sort(features, func(a, b *feature) int { return cmp.Compare(b.strength, a.strength) })
	var ranked factor.Scope
	for _, g := range features {
		ranked = append(ranked, g.Scope.Filter(func(v factor.Var) bool { return !ranked.Has(v) })...)
	}
	ranked = append(ranked, vars.Filter(func(v factor.Var) bool { return !ranked.Has(v) })...)
	// The strongest variables all together catch an effect that no few of them show.
	for n := 3; n <= len(ranked) && f.affords(ranked[:n]) && len(scopes) < most/3; n++ {
		scopes = f.appendNew(scopes, ranked[:n])
	}
	bases := make([]factor.Scope, 0, len(features)+len(vars))
	for _, g := range features {
		bases = append(bases, g.Scope)
	}
	for _, v := range ranked {
		bases = append(bases, factor.Scope{v})
	}
	for diagonal := 0; diagonal < len(bases)+len(ranked) && len(scopes) < most; diagonal++ {
		for i := max(0, diagonal-len(ranked)+1); i <= diagonal && i < len(bases) && len(scopes) < most; i++ {
			if v := ranked[diagonal-i]; !bases[i].Has(v) {
				scopes = f.appendNew(scopes, bases[i].With(v))
			}
		}
	}
	return scopes
}

func (f *fit) appendNew(scopes []factor.Scope, scope factor.Scope) []factor.Scope {
	scope = f.Sort(slices.Clone(scope))
	if key := scope.Key(); !f.tried[key] && f.affords(scope) {
		f.tried[key] = true
		return append(scopes, scope)
	}
	return scopes
}

// affords keeps a table small enough to learn, and to read.
func (f *fit) affords(scope factor.Scope) bool {
	const runsPerRow, mostRows = 32, 4096
	return len(scope) == 1 || scope.Cells() <= min(float64(len(f.index))/runsPerRow, mostRows)
}

// consider admits, strongest first, the tables that still matter once the stronger are in. It reports whether any did.
func (f *fit) consider(scopes []factor.Scope) bool {
	var candidates []*feature
	noise := f.noise()
	for _, scope := range scopes {
		if !f.affords(scope) || !f.Settle() {
			continue
		}
		if g := f.newFeature(scope); f.test(g, noise) {
			candidates = append(candidates, g)
		}
	}
	lean.Sort(candidates, func(a, b *feature) int { return cmp.Compare(b.strength, a.strength) })
	for i, g := range candidates {
		if f.Settle() && (i == 0 || f.test(g, f.noise())) {
			f.admit(g, false)
		}
	}
	return len(candidates) > 0
}

func (f *fit) newFeature(scope factor.Scope) *feature {
	g := &feature{Lookup: f.NewLookup(scope, nil), counts: make([]float64, scope.Len())}
	kernel.Scatter(g.counts, g.Rows(f.Stored, f.index), f.Weights)
	f.Work += 2 * g.Cost(len(f.index))
	return g
}

// noise is the mean square of the residuals.
func (f *fit) noise() (sum float64) {
	for _, residuals := range f.residuals {
		sum += kernel.Dot(residuals, residuals)
		f.Work += int64(len(residuals) / 2)
	}
	return sum / float64(len(f.index)*len(f.residuals))
}

func (f *fit) sums(g *feature, rows []int32, target int) []float64 {
	sums := make([]float64, len(g.counts))
	kernel.Scatter(sums, rows, f.residuals[target])
	f.Work += int64(2*len(rows) + 10*len(sums))
	return sums
}

// test reports whether a feature explains significantly more than noise would.
func (f *fit) test(g *feature, noise float64) bool {
	rows := g.Rows(f.Stored, f.index)
	f.Work += g.Cost(len(rows))
	explained, freedom := 0.0, 0.0
	for target := range f.residuals {
		for row, sum := range f.sums(g, rows, target) {
			if g.counts[row] > 0 {
				explained, freedom = explained+sum*sum/g.counts[row], freedom+1
			}
		}
		freedom--
	}
	g.strength = explained - freedom*noise
	g.prior = noise * float64(len(rows)*len(f.residuals)) / g.strength
	const deviations, negligible = 3, 1e-12
	return freedom > 0 && g.strength > noise*(deviations*math.Sqrt(2*freedom)+2) && g.strength > negligible*float64(len(rows))
}

func (f *fit) admit(g *feature, whole bool) {
	if whole {
		g.prior = 0
	}
	g.points = make([][]float64, len(f.residuals))
	for target := range g.points {
		g.points[target] = make([]float64, len(g.counts))
	}
	f.features = append(f.features, g)
	f.refit(g)
}

// refit moves a feature to its best values given all the others.
func (f *fit) refit(g *feature) {
	rows := g.Rows(f.Stored, f.index)
	for target, points := range g.points {
		changes := f.sums(g, rows, target)
		for row, sum := range changes {
			if changes[row] = 0; g.counts[row] > 0 {
				changes[row] = (float64(g.prior*points[row]) - sum) / (g.counts[row] + g.prior)
			}
			points[row] -= changes[row]
		}
		f.Work += g.Cost(len(rows))
		if !f.IsWeighted() {
			kernel.Gather(f.residuals[target], rows, changes)
			continue
		}
		clear(f.changes)
		kernel.Gather(f.changes, rows, changes)
		kernel.Multiply(f.changes, f.Weights)
		kernel.AddScaled(f.residuals[target], f.changes, 1)
		f.Work += 2 * int64(len(rows))
	}
}

func (f *fit) backfit() {
	for _, g := range f.features {
		if f.Settle() {
			f.refit(g)
		}
	}
}

// tables returns the features, each added into a larger one that covers it where there is one.
func (f *fit) tables() (kept []*feature) {
	features := slices.Clone(f.features)
	lean.Sort(features, func(a, b *feature) int { return len(b.Scope) - len(a.Scope) })
	for _, g := range features {
		host := slices.IndexFunc(kept, func(h *feature) bool { return h.Scope.Covers(g.Scope) })
		if host < 0 {
			kept = append(kept, g)
			continue
		}
		for row, cell := range kept[host].Scope.Project(g.Scope) {
			for target, points := range kept[host].points {
				points[row] += g.points[target][cell]
			}
		}
	}
	return kept
}
