// Package learn finds strategies from simulated runs, for diagrams too wide for any junction tree.
package learn

import (
	"maps"
	"math"
	"slices"

	"limid/core/internal/budget"
	"limid/core/internal/diagram"
	"limid/core/internal/expect"
	"limid/core/internal/factor"
	"limid/core/internal/graph"
	"limid/core/internal/method"
	"limid/core/internal/record"
	"limid/core/internal/sample"
)

// A learner is policy iteration on samples. Each sweep stores some runs of the
// current strategy. Then, last stage first, it rolls each action out from those
// runs on common random numbers, and fits a rule to what each action gains.
type learner struct {
	*sample.Rollouts
	unit     float64
	strategy diagram.Strategy
	stages   []factor.Scope
	segments []segment
	// groups has, by stage, the decisions that are tied through a count, a budget or a penalty.
	groups   [][]factor.Scope
	masks    map[factor.Var]*factor.Table
	mentions [][]*factor.Table
	seen     *graph.Set

	// truncated is set where rollouts to the end would cost too much. They
	// then stop at the next stage, and future stands for the rest.
	truncated bool
	future    []sample.Lookup
	// runWork is about what a stored run costs a sweep.
	runWork float64
}

// A segment is what comes after a stage and depends on no later one.
type segment struct {
	nodes     []int32
	utilities []int
}

// Rules is Learn as a method, for a part that has decisions and no junction tree.
type Rules struct{}

func (Rules) Applies(p *method.Part) bool { return p.Tree == nil && len(p.Diagram.Decisions()) > 0 }

func (Rules) Run(p *method.Part, b *budget.Budget) {
	climbAlike(p, b)
	d := p.Plain
	if p.Recalls {
		// A rule is built from a few dozen observations at most.
		const remembered = 64
		d = d.Replacing(func(n diagram.Node) diagram.Node {
			b.Spend(remembered * 300)
			if b.Stopped() == "" {
				n.Parents = n.Parents.Union(p.Sight.Latest(n.Var, remembered))
			}
			return n
		})
	}
	Learn(d, p.Record, p.Random.Uint64(), b)
}

// Learn improves rules for all decisions until sweeps gain no more or the budget stops. The values that it
// records chose between strategies, and so are a little hopeful: the caller values the last one on fresh runs.
func Learn(d *diagram.Diagram, r *record.Record, seed uint64, b *budget.Budget) {
	const firstRuns, mostRuns, mostFailures = 512, 1 << 20, 4
	d = expect.Averaged(d, b)
	l := newLearner(d, r.Unit, seed, b)
	// A stored run has every node's state, a gain for each action of one stage, and its weights.
	runBytes := float64(4*len(d.Nodes) + 64)
	for _, stage := range l.stages {
		actions := 0
		for _, v := range stage {
			actions += int(v.Size)
		}
		runBytes = max(runBytes, float64(4*len(d.Nodes)+8*actions+64))
	}
	most := max(int(min(b.Room()/4/runBytes, mostRuns)), l.Length)
	runs, best := min(firstRuns, most, int(float64(b.Left())/4/l.runWork)), r.Candidate.Strategy
	bestRuns := 0
	if !math.IsInf(r.Candidate.Value, -1) {
		// A strategy that came with a value yields only to a comparison that has ended.
		bestRuns = math.MaxInt
	}
	for sweep, failures := 0, 0; failures < mostFailures; sweep++ {
		start := b.Spent()
		l.Count = max(min(runs+l.Length/2, most)/l.Length, 1) * l.Length
		bytes := runBytes * float64(l.Count)
		if !b.Reserve(bytes) {
			r.Cramped = true
			return
		}
		finished := l.sweep(sweep)
		l.Forget()
		b.Release(bytes)
		if !finished {
			if best == nil {
				r.Suggest(l.strategy, math.Inf(-1), 0)
			}
			return
		}
		// Cut short, two strategies are not comparable, and the one that had more to learn from wins.
		if value, wins := l.beats(best); b.Stopped() == "" && wins || b.Stopped() != "" && l.Count >= bestRuns {
			best, bestRuns, failures = maps.Clone(l.strategy), l.Count, 0
			r.Suggest(best, value.Mean, value.StandardError)
		} else if runs == most {
			failures++
		}
		// The next sweep is larger, but not so large that it cannot end. A much smaller one would only do worse.
		affordable := 0.8 * float64(b.Left()) / float64(b.Spent()-start)
		if affordable < 0.8 && sweep > 0 {
			return
		}
		runs = min(int(float64(l.Count)*max(min(2, affordable), 0.5)), most)
	}
	r.Cramped = r.Cramped || most < mostRuns
}

func newLearner(d *diagram.Diagram, unit float64, seed uint64, b *budget.Budget) *learner {
	l := &learner{
		Rollouts: sample.NewRollouts(d, seed, b), unit: unit, strategy: diagram.Strategy{}, stages: graph.Stages(d),
		masks: masksOf(d), mentions: make([][]*factor.Table, len(d.Nodes)), seen: graph.NewSet(d),
	}
	l.Work += 2000 * int64(len(d.Nodes))
	for _, t := range slices.Concat(d.Utilities, d.Tables()) {
		for _, v := range t.Scope {
			l.mentions[d.At(v)] = append(l.mentions[d.At(v)], t)
		}
	}
	l.findSegments()
	// A sweep of whole rollouts, in plays of a node, may cost this many times a run.
	const affordable = 60
	plays, later, sets := 0, 0, diagram.NewSets(len(d.Nodes))
	l.groups = make([][]factor.Scope, len(l.stages))
	for stage, decisions := range slices.Backward(l.stages) {
		l.groups[stage] = l.groupsOf(stage, sets)
		later += len(l.segments[stage].nodes)
		for _, v := range decisions {
			plays += later * int(v.Size)
			l.runWork += float64(v.Size) * 1000 / float64(len(decisions))
		}
	}
	l.truncated = plays > affordable*len(d.Nodes)
	l.runWork += 4 * float64(min(plays, affordable*len(d.Nodes)))
	l.Follow(l.strategy)
	return l
}

func (l *learner) findSegments() {
	l.segments = make([]segment, len(l.stages))
	// A node's level is one more than the last stage that it depends on.
	levels := make([]int, len(l.Nodes))
	for stage, decisions := range l.stages {
		for _, v := range decisions {
			levels[l.At(v)] = stage + 1
		}
	}
	for i := range l.Nodes {
		if levels[i] = max(levels[i], l.Latest(l.Nodes[i].Parents, levels)); levels[i] > 0 {
			l.segments[levels[i]-1].nodes = append(l.segments[levels[i]-1].nodes, int32(i))
		}
	}
	for u, t := range l.Utilities {
		if level := l.Latest(t.Scope, levels); level > 0 {
			l.segments[level-1].utilities = append(l.segments[level-1].utilities, u)
		}
	}
}

func (l *learner) sweep(number int) bool {
	l.AimAtHazards(sample.AnyAction)
	// Decisions slip now and then, so that later rules also learn what to do after other actions.
	alone := make([]bool, len(l.Nodes))
	for _, g := range slices.Concat(l.groups...) {
		for _, v := range g {
			alone[l.At(v)] = len(g) == 1 || number > 0
		}
	}
	if !l.Store(alone, math.Pow(0.35, float64(number))) {
		return false
	}
	l.future = nil
	for stage := range slices.Backward(l.stages) {
		l.WeighStored(l.segments[stage].nodes, -1)
		w := l.windowOf(stage)
		for _, g := range l.groups[stage] {
			if !l.improveEach(w, g, number == 0) {
				return false
			}
		}
		if l.truncated && stage > 0 && !l.fitFuture(w) {
			return false
		}
	}
	return true
}

// fitFuture fits the return of a window to the states before it.
func (l *learner) fitFuture(w sample.Window) bool {
	totals := l.Returns(w, l.Count)
	if totals == nil {
		return false
	}
	for run := range totals {
		totals[run] /= l.unit
	}
	var vars factor.Scope
	for _, i := range l.InputsOf(w) {
		vars = append(vars, l.Nodes[i].Var)
	}
	var suggested []factor.Scope
	inputs := l.seen.Fill(vars)
	for _, i := range w.Nodes {
		if scope := l.Nodes[i].Parents.Filter(inputs.Has); !l.Nodes[i].IsDecision() && len(scope) > 1 {
			suggested = append(suggested, scope)
		}
	}
	f := l.newFit([][]float64{totals})
	if !f.explain(vars, suggested, 50) {
		return false
	}
	l.future = nil
	for _, t := range f.tables() {
		t.Values = t.points[0]
		for row := range t.Values {
			t.Values[row] *= l.unit
		}
		l.future = append(l.future, t.Lookup)
	}
	return true
}

// beats values the current strategy, and compares it with a rival on the same random numbers.
func (l *learner) beats(rival diagram.Strategy) (sample.Estimate, bool) {
	seed := l.Seed
	value := l.Estimate(l.Count)
	if rival == nil {
		return value, true
	}
	l.Seed = seed
	l.Follow(rival)
	rivalValue := l.Estimate(l.Count)
	l.Follow(l.strategy)
	return value, value.Mean > rivalValue.Mean
}

// windowOf runs from a stage to the end, or to the next stage if the rest has been fitted.
func (l *learner) windowOf(stage int) (w sample.Window) {
	last := len(l.stages) - 1
	if l.truncated {
		last, w.Tables = stage, slices.Clone(l.future)
	}
	for _, segment := range l.segments[stage : last+1] {
		w.Nodes = append(w.Nodes, segment.nodes...)
		for _, u := range segment.utilities {
			w.Tables = append(w.Tables, l.Terms[u])
		}
	}
	slices.Sort(w.Nodes)
	return w
}
