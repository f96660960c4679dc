package core_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"limid/core"
	"limid/core/format"
	"limid/core/internal/oracle"
	"limid/core/internal/testbed"
	"limid/core/model"
)

// A sketch is a random node, with its written form and a plain function for its entries.
type sketch struct {
	name              string
	kind              model.Type
	states            []string
	repeats, late     bool
	previous, parents []*sketch
	fields            map[string]any
	// table and first give a row, from the parents' states, the parameter p and the step.
	table, first rowFunc
}

type rowFunc func(parents []int, p float64, step int) []float64

// twins is a random model with steps, a parameter and gates.
type twins struct {
	*rand.Rand
	nodes []*sketch
	steps int
	// rarity is how many entries there are to each kind of expression.
	rarity   int
	discount float64
	recall   model.Recall
}

func newTwins(seed uint64) *twins {
	w := &twins{Rand: rand.New(rand.NewPCG(seed, 1)), rarity: []int{8, 40}[seed%2]}
	w.steps, w.discount, w.recall = 1+w.IntN(3), []float64{1, 0.9, 0}[w.IntN(3)], []model.Recall{model.Limited, model.Full}[w.IntN(2)]
	add := func(kind model.Type, repeats bool) {
		n := &sketch{name: string(rune('A' + len(w.nodes))), kind: kind, repeats: repeats}
		if kind != model.Utility {
			n.states = []string{"a", "b", "c"}[:2+w.IntN(5)/4]
		}
		n.late = repeats && w.steps > 1 && w.IntN(5) == 0
		for _, other := range w.nodes {
			if other.kind != model.Utility && w.IntN(3) > 0 {
				n.parents = append(n.parents, other)
			}
		}
		w.nodes = append(w.nodes, n)
	}
	add(model.Chance, false)
	for _, k := range w.Perm(3) {
		add([]model.Type{model.Chance, model.Chance, model.Decision}[k], w.IntN(5) > 0 || k != 2)
	}
	add(model.Utility, true)
	add(model.Utility, false)
	for i, n := range w.nodes {
		// A node that follows the last step cannot come before another.
		isBetween := !n.repeats && n.kind != model.Utility && i > 0
		if isBetween {
			n.parents = slices.DeleteFunc(n.parents, func(p *sketch) bool { return p.repeats })
		}
		for _, other := range w.nodes {
			if n.repeats && other.repeats && !other.late && other.kind != model.Utility && w.IntN(3) == 0 {
				n.previous = append(n.previous, other)
			}
		}
		w.write(n)
	}
	return w
}

func listOf[T any](items []T, of func(T) any) []any {
	list := []any{}
	for _, item := range items {
		list = append(list, of(item))
	}
	return list
}

func (w *twins) write(n *sketch) {
	nameOf := func(p *sketch) any { return p.name }
	n.fields = map[string]any{
		"name": n.name, "type": string(n.kind), "repeats": n.repeats, "states": listOf(n.states, func(s string) any { return s }),
		"parents": listOf(n.parents, nameOf), "previous": listOf(n.previous, nameOf),
	}
	all, early := slices.Concat(n.previous, n.parents), slices.DeleteFunc(slices.Clone(n.parents), func(p *sketch) bool { return p.late })
	switch {
	case n.kind == model.Chance && w.IntN(2) == 0:
		w.gate(n, all)
	case n.kind != model.Decision:
		n.fields["table"], n.table = w.table(n, all)
	}
	n.first = n.table
	if n.late {
		n.fields["first"] = false
	} else if n.repeats && n.kind != model.Decision && (len(early) < len(all) || w.IntN(4) == 0) {
		n.fields["first"], n.first = w.table(n, early)
	}
}

// number is an entry from 0 to 1, as it is written and as it is computed.
func (w *twins) number(n *sketch) (any, func(p, t float64) float64) {
	x := float64(1+w.IntN(9)) / 10
	switch kind := w.IntN(w.rarity); {
	case kind == 0:
		return fmt.Sprintf("%g * p", x), func(p, _ float64) float64 { return x * p }
	case kind == 1:
		return fmt.Sprintf("min(exp(-p / %g), 0.9)", x), func(p, _ float64) float64 { return min(math.Exp(-p/x), 0.9) }
	case kind == 2 && n.repeats:
		return fmt.Sprintf("%g ^ (t + 1)", x), func(_, t float64) float64 { return math.Pow(x, t+1) }
	}
	return x, func(_, _ float64) float64 { return x }
}

// row is one of a node's table.
func (w *twins) row(n *sketch) ([]any, func(p float64, step int) []float64) {
	written, value := w.number(n)
	if n.kind == model.Utility {
		return []any{fmt.Sprintf("10 * (%v) - 3", written)}, func(p float64, t int) []float64 { return []float64{10*value(p, float64(t)) - 3} }
	}
	rest := float64(len(n.states) - 1)
	row := append([]any{written}, slices.Repeat([]any{fmt.Sprintf("(1 - %v) / %g", written, rest)}, int(rest))...)
	return row, func(p float64, t int) []float64 {
		x := value(p, float64(t))
		return append([]float64{x}, slices.Repeat([]float64{(1 - x) / rest}, int(rest))...)
	}
}

func (w *twins) table(n *sketch, parents []*sketch) (any, rowFunc) {
	if len(parents) == 0 {
		written, row := w.row(n)
		return written, func(_ []int, p float64, step int) []float64 { return row(p, step) }
	}
	var written []any
	var branches []rowFunc
	for range parents[0].states {
		branch, rows := w.table(n, parents[1:])
		written, branches = append(written, branch), append(branches, rows)
	}
	return written, func(states []int, p float64, step int) []float64 { return branches[states[0]](states[1:], p, step) }
}

func (w *twins) gate(n *sketch, parents []*sketch) {
	binary := len(n.states) == 2
	switch kind := w.IntN(3); {
	case kind == 0 && binary && len(parents) > 0:
		count := 1 + w.IntN(len(parents))
		n.fields["atLeast"] = map[string]any{"count": float64(count), "of": "b"}
		n.table = func(states []int, _ float64, _ int) []float64 {
			if len(slices.DeleteFunc(slices.Clone(states), func(s int) bool { return s != 1 })) >= count {
				return []float64{0, 1}
			}
			return []float64{1, 0}
		}
	case kind == 1 && binary && !slices.ContainsFunc(parents, func(p *sketch) bool { return len(p.states) > 2 }):
		var written []any
		var values []func(p, t float64) float64
		for range len(parents) + 1 {
			text, value := w.number(n)
			written, values = append(written, text), append(values, value)
		}
		n.fields["noisyOr"] = map[string]any{"leak": written[0], "causes": written[1:]}
		n.table = func(states []int, p float64, step int) []float64 {
			absent := 1.0
			for k, state := range append([]int{1}, states...) {
				absent *= 1 - float64(state)*values[k](p, float64(step))
			}
			return []float64{absent, 1 - absent}
		}
	default:
		w.extreme(n, parents, []string{"noisyMax", "noisyMin"}[w.IntN(2)])
	}
}

// extreme computes a noisy max or min from the products of its causes' cumulative probabilities.
func (w *twins) extreme(n *sketch, parents []*sketch, kind string) {
	leak, leakRow := w.table(n, nil)
	causes, rows := []any{}, []rowFunc{leakRow}
	for _, parent := range parents {
		cause, row := w.table(n, []*sketch{parent})
		causes, rows = append(causes, cause), append(rows, row)
	}
	n.fields[kind] = map[string]any{"leak": leak, "causes": causes}
	n.table = func(states []int, p float64, step int) []float64 {
		within := slices.Repeat([]float64{1}, len(n.states))
		for k, state := range append([]int{0}, states...) {
			row, sum := rows[k]([]int{state}, p, step), 0.0
			if kind == "noisyMin" {
				slices.Reverse(row)
			}
			for s := range row {
				sum += row[s]
				within[s] *= sum
			}
		}
		for s := len(within) - 1; s > 0; s-- {
			within[s] -= within[s-1]
		}
		if kind == "noisyMin" {
			slices.Reverse(within)
		}
		return within
	}
}

// written has p at 0.5.
func (w *twins) written(t *testing.T) *model.Model {
	t.Helper()
	m, err := model.Decode(map[string]any{
		"recall": string(w.recall), "steps": float64(w.steps), "discount": w.discount, "parameters": map[string]any{"p": 0.5},
		"nodes": listOf(w.nodes, func(n *sketch) any { return n.fields }),
	}, model.MaxCells)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// dense is the same model by hand, with a full table for each node at each step.
func (w *twins) dense(p float64) *model.Model {
	m := &model.Model{Recall: w.recall}
	for _, n := range w.nodes {
		for step := range w.steps {
			if n.late && step == 0 || !n.repeats && step < w.steps-1 {
				continue
			}
			node, sizes, row := model.Node{Name: n.name, Type: n.kind, States: n.states}, []int{}, n.table
			link := func(parents []*sketch, at int) {
				for _, parent := range parents {
					if !parent.repeats {
						node.Parents, sizes = append(node.Parents, parent.name), append(sizes, len(parent.states))
					} else if at > 0 || at == 0 && !parent.late {
						node.Parents, sizes = append(node.Parents, fmt.Sprint(parent.name, "_", at)), append(sizes, len(parent.states))
					}
				}
			}
			link(n.previous, step-1)
			if link(n.parents, step); n.kind == model.Decision && n.repeats && w.recall == model.Full && !slices.Contains(n.previous, n) {
				link([]*sketch{n}, step-1)
			}
			if n.repeats {
				if node.Name = fmt.Sprint(n.name, "_", step); step == 0 {
					row = n.first
				}
			}
			var fill func(states []int)
			fill = func(states []int) {
				if len(states) == len(sizes) {
					node.Table = append(node.Table, row(states, p, step)...)
					return
				}
				for state := range sizes[len(states)] {
					fill(append(states, state))
				}
			}
			if n.kind != model.Decision {
				fill(nil)
			}
			for k := 0; k < len(node.Table) && n.kind == model.Utility && n.repeats; k++ {
				node.Table[k] *= math.Pow(w.discount, float64(step))
			}
			m.Nodes = append(m.Nodes, node)
		}
	}
	return m
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestStepsParametersAndGatesGiveTheOptimumOfTheirDenseTwins(t *testing.T) {
	for seed, solved := uint64(1), 0; solved < 150; seed++ {
		w := newTwins(seed)
		compiled := must(core.Compile(w.written(t)))
		for _, values := range []map[string]float64{{"p": w.Float64()}, nil} {
			p := 0.5
			if values != nil {
				p = values["p"]
			}
			world := oracle.New(w.dense(p), nil)
			best, isSmall := world.Optimum(300)
			if !isSmall {
				break
			}
			o := core.Options{Method: core.Exact, Values: values}
			s := must(compiled.Solve(t.Context(), o))
			if math.Abs(s.ExpectedUtility-best)+math.Abs(world.Value(s.Strategy)-best) > 1e-9 || s.Status != core.Optimal {
				t.Fatalf("seed %d, p = %g: got %g, %s, want %g", seed, p, s.ExpectedUtility, s.Status, best)
			}
			solved++
		}
	}
}

func TestTheLinksOfGatesAreInNoResult(t *testing.T) {
	for seed := range uint64(40) {
		w := newTwins(seed)
		m, twin, o := w.written(t), w.dense(0.3), core.Options{Values: map[string]float64{"p": 0.3}, WorkLimit: 1e7}
		a := must(core.Analyze(t.Context(), m, core.AnalysisOptions{Options: o}))
		got := must(core.Marginals(t.Context(), m, core.MarginalsOptions{Options: o, Strategy: a.Strategy}))
		want := must(core.Marginals(t.Context(), twin, core.MarginalsOptions{Strategy: a.Strategy}))
		if len(got.Marginals) != len(want.Marginals) || len(a.Marginals) != len(want.Marginals) {
			t.Fatalf("seed %d: %d and %d marginals, want %d", seed, len(got.Marginals), len(a.Marginals), len(want.Marginals))
		}
		for name, marginal := range want.Marginals {
			if math.Abs(got.Marginals[name][0]-marginal[0])+math.Abs(a.Marginals[name][0].Value-marginal[0]) > 1e-9 {
				t.Fatalf("seed %d: %s has %v and %v, want %v", seed, name, got.Marginals[name], a.Marginals[name], marginal)
			}
		}
	}
}

func TestWritersKeepTheOptimumOfAModelWithSteps(t *testing.T) {
	for seed := range uint64(60) {
		w := newTwins(seed)
		w.recall = model.Limited
		m := w.written(t)
		strategy := must(core.Solve(t.Context(), m, core.Options{WorkLimit: 1e6}))
		for _, f := range []format.Format{format.JSON, format.BIFXML, format.NET} {
			read := must(format.Parse(must(format.Serialize(m, f)), format.Options{}))
			if got := must(core.Evaluate(t.Context(), read, strategy.Strategy, core.Options{})); math.Abs(got.ExpectedUtility-strategy.ExpectedUtility) > 1e-9 {
				t.Fatalf("seed %d, %s: got %g, want %g", seed, f, got.ExpectedUtility, strategy.ExpectedUtility)
			}
		}
	}
}

func TestACurveOverANamedParameterFollowsBruteForce(t *testing.T) {
	exact, changes := 0, 0
	for seed := range uint64(250) {
		w := newTwins(seed)
		if w.steps > 2 {
			continue
		}
		if _, isSmall := oracle.New(w.dense(0.5), nil).Optimum(100); !isSmall {
			continue
		}
		c := must(core.Sensitivity(t.Context(), w.written(t), core.Parameter{Name: "p", Range: &core.Range{To: 1}}, core.SensitivityOptions{Points: 3}))
		for _, point := range c.Points {
			if best, _ := oracle.New(w.dense(point.Value), nil).Optimum(1000); math.Abs(best-point.ExpectedUtility) > 1e-8 {
				t.Fatalf("seed %d: %g at %g, want %g", seed, point.ExpectedUtility, point.Value, best)
			}
		}
		for k, change := range c.Changes {
			world := oracle.New(w.dense(change.Value), nil)
			if changes++; math.Abs(world.Value(c.Strategies[k])-world.Value(c.Strategies[k+1])) > 1e-8 {
				t.Fatalf("seed %d: the strategies do not tie at %g", seed, change.Value)
			}
		}
		for p := 0.05; p < 1 && c.Exact; p += 0.15 {
			world, k := oracle.New(w.dense(p), nil), 0
			for k < len(c.Changes) && c.Changes[k].Value < p {
				k++
			}
			if best, _ := world.Optimum(1000); math.Abs(world.Value(c.Strategies[k])-best) > 1e-8 {
				t.Fatalf("seed %d: an exact curve misses a change near %g", seed, p)
			}
			exact++
		}
	}
	if exact == 0 || changes == 0 {
		t.Fatalf("%d points of exact curves, and %d changes", exact, changes)
	}
}

func TestStepsShareATableAlsoAtAKnownParent(t *testing.T) {
	const size, steps = 100, 400
	var states []string
	var table []float64
	for state := range size {
		states = append(states, fmt.Sprint(state))
	}
	for row := range 2 * size {
		// The clock goes on by one, or by two.
		table = append(table, make([]float64, size)...)
		table[row*size+(row/2+1+row%2)%size] = 1
	}
	start := slices.Concat([]float64{0.5, 0.5}, make([]float64, size-2))
	compiled := must(core.Compile(&model.Model{Steps: steps, Nodes: []model.Node{
		{Name: "Pace", Type: model.Chance, States: of("slow", "fast"), Table: []float64{0.5, 0.5}},
		{Name: "Clock", Type: model.Chance, States: states, Repeats: true, Previous: of("Clock"), Parents: of("Pace"), Table: table, First: &model.First{Table: slices.Repeat(start, 2)}},
		{Name: "Late", Type: model.Utility, Parents: of("Clock"), Table: slices.Concat(make([]float64, size-1), []float64{1})},
	}}))
	var s *core.Solution
	used := testbed.Allocated(func() {
		s = must(compiled.Solve(t.Context(), core.Options{Evidence: map[string]string{"Pace": "fast"}}))
	})
	if checkOptimal(t, s, 0.5, 1e-12); used > 8*size*size*steps/4 {
		t.Errorf("%d bytes were allocated", used)
	}
}

func TestANoisyOrOfAHundredCausesIsProven(t *testing.T) {
	const causes, seen, prior, strength = 100, 5, 0.02, 0.3
	b, parents := newBuilder(model.Limited), []string{}
	for i := range causes {
		parents = append(parents, name("Cause", i))
		b.chance(parents[i], nil, 1-prior)
	}
	numbers := append([]float64{0}, slices.Repeat([]float64{strength}, causes)...)
	b.Nodes = append(b.Nodes, model.Node{Name: "Fault", Type: model.Chance, States: b.Nodes[0].States, Parents: parents, Gate: &model.Gate{Kind: model.NoisyOr}, Table: numbers})
	b.decision("Act", parents[causes/2:][:seen]...)
	b.utility("Loss", of("Fault", "Act"), 0, -50, -100, -50)

	// Acting pays once any cause is seen.
	quiet, none := math.Pow(1-prior*strength, causes-seen), math.Pow(1-prior, seen)
	want := none*-100*(1-quiet) + (1-none)*-50
	checkOptimal(t, must(core.Solve(t.Context(), b.Model, core.Options{WorkLimit: core.DefaultWork / 10})), want, 1e-9)
	read := must(format.Parse(must(format.Serialize(b.Model, format.BIFXML)), format.Options{}))
	checkOptimal(t, must(core.Solve(t.Context(), read, core.Options{})), want, 1e-9)
}
