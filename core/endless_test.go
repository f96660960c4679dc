package core_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"limid/core"
	"limid/core/internal/oracle"
	"limid/core/model"
)

// A flatProcess is a small Markov decision process, which brute force solves by trying every stationary policy.
type flatProcess struct {
	states, actions int
	// moves is by state, action and next state. rewards and allowed are by state and action.
	first, moves, rewards []float64
	allowed               []bool
	discount              float64
	average               bool
}

// anyFlatProcess is often periodic, often has several closed classes, and has rare moves and rewards of any size.
func anyFlatProcess(seed uint64) flatProcess {
	random := rand.New(rand.NewPCG(seed, 7))
	p := flatProcess{states: 2 + random.IntN(4), actions: 2 + random.IntN(2), discount: []float64{0, 0.5, 0.99, 0.9999, 1, 1, 1, 1}[random.IntN(8)]}
	p.average = p.discount == 1 && random.IntN(2) == 0
	zeros, unit := []float64{0.3, 0.8, 1}[random.IntN(3)], []float64{1, 1, 1e-9, 1e12}[random.IntN(4)]
	p.first, p.moves = oracle.RandomRows(random, 1, p.states, 0.7), oracle.RandomRows(random, p.states*p.actions, p.states, zeros)
	for _, weight := range oracle.RandomRows(random, p.states, p.actions, 0.2) {
		reward := float64(random.IntN(7) - 4)
		if random.IntN(2) == 0 {
			reward += random.Float64()
		}
		if p.isTotal() && random.IntN(3) == 0 {
			reward = 0
		}
		p.allowed, p.rewards = append(p.allowed, weight > 0), append(p.rewards, unit*reward)
	}
	for state := range p.states {
		for action, stays := 0, random.IntN(4) == 0; action < p.actions && stays; action++ {
			row := p.moves[(state*p.actions+action)*p.states:][:p.states]
			leak := []float64{0, 0, 1e-3}[random.IntN(3)]
			for to := range row {
				row[to] *= leak
			}
			if row[state] += 1 - leak; p.isTotal() && leak == 0 {
				p.rewards[state*p.actions+action] = 0
			}
		}
	}
	return p
}

func (p flatProcess) isTotal() bool { return p.discount == 1 && !p.average }

func numerals(count int) (names []string) {
	for i := range count {
		names = append(names, strconv.Itoa(i))
	}
	return names
}

func (p flatProcess) model() *model.Model {
	m := &model.Model{Steps: model.Forever, Average: p.average, Nodes: []model.Node{
		{Name: "S", Type: model.Chance, Repeats: true, States: numerals(p.states), Previous: of("S", "A"), First: &model.First{Table: p.first}, Table: p.moves},
		{Name: "A", Type: model.Decision, Repeats: true, States: numerals(p.actions), Parents: of("S"), Allowed: p.allowed},
		{Name: "R", Type: model.Utility, Repeats: true, Parents: of("S", "A"), Table: p.rewards},
	}}
	if p.discount < 1 {
		m.Discount = &p.discount
	}
	return m
}

func (p flatProcess) eachPolicy(visit func([]int32)) {
	for code := range int(math.Pow(float64(p.actions), float64(p.states))) {
		policy, isAllowed := make([]int32, p.states), true
		for state := range policy {
			policy[state], code = int32(code%p.actions), code/p.actions
			isAllowed = isAllowed && p.allowed[state*p.actions+int(policy[state])]
		}
		if isAllowed {
			visit(policy)
		}
	}
}

func times(a, b [][]float64) (product [][]float64) {
	for _, row := range a {
		sums := make([]float64, len(b[0]))
		for k, weight := range row {
			for j := range sums {
				sums[j] += weight * b[k][j]
			}
		}
		product = append(product, sums)
	}
	return product
}

// follow sums 2⁴⁰ steps by doubling. A value is NaN where the total has no limit. The shares are those of the long run.
func (p flatProcess) follow(policy []int32) (value float64, shares []float64) {
	var step, lazy, sums, sizes [][]float64
	for state, action := range policy {
		cell := state*p.actions + int(action)
		row := p.moves[cell*p.states:][:p.states]
		step, lazy = append(step, times([][]float64{{p.discount}}, [][]float64{row})[0]), append(lazy, times([][]float64{{0.5}}, [][]float64{row})[0])
		lazy[state][state] += 0.5
		sums, sizes = append(sums, []float64{p.rewards[cell]}), append(sizes, []float64{math.Abs(p.rewards[cell])})
	}
	rewards := slices.Clone(sums)
	for range 40 {
		for state, later := range times(step, sums) {
			sums[state] = []float64{sums[state][0] + later[0]}
		}
		step, lazy = times(step, step), times(lazy, lazy)
		for _, row := range lazy {
			copy(row, times([][]float64{{1 / sumOf(row)}}, [][]float64{row})[0])
		}
	}
	longRun := times([][]float64{p.first}, lazy)
	switch {
	case p.average:
		return times(longRun, rewards)[0][0], longRun[0]
	case p.isTotal() && times(longRun, sizes)[0][0] > 0:
		return math.NaN(), longRun[0]
	}
	return times([][]float64{p.first}, sums)[0][0], longRun[0]
}

func sumOf(numbers []float64) (sum float64) {
	for _, x := range numbers {
		sum += x
	}
	return sum
}

// optimum is NaN where no policy's total has a limit, and earns says whether some policy can earn for ever.
func (p flatProcess) optimum() (best float64, earns bool) {
	best = math.NaN()
	p.eachPolicy(func(policy []int32) {
		value, shares := p.follow(policy)
		if value > best || math.IsNaN(best) {
			best = value
		}
		for state, share := range shares {
			earns = earns || p.isTotal() && share > 0 && p.rewards[state*p.actions+int(policy[state])] > 0
		}
	})
	return best, earns
}

func (p flatProcess) strategy(policy []int32) model.Strategy {
	return model.Strategy{"A": {Actions: numerals(p.actions), Observes: []model.Variable{{Name: "S", States: numerals(p.states)}}, Table: policy}}
}

func (p flatProcess) policyOf(t *testing.T, seed uint64, s model.Strategy) []int32 {
	t.Helper()
	if len(s) != 1 {
		t.Fatalf("seed %d: the strategy is not one policy for every step: %v", seed, s)
	}
	return slices.Repeat(s["A"].Table, p.states/len(s["A"].Table))
}

func (p flatProcess) slack(value float64) float64 {
	return 1e-9 * (math.Abs(value) + max(slices.Max(p.rewards), -slices.Min(p.rewards)))
}

func TestEndlessValuesAgreeWithEveryStationaryPolicy(t *testing.T) {
	counts := map[string]int{}
	for seed := range uint64(1500) {
		p := anyFlatProcess(seed)
		best, earns := p.optimum()
		for _, work := range []int64{0, 1, 1 << (8 + seed%7)} {
			s, err := core.Solve(t.Context(), p.model(), core.Options{WorkLimit: work})
			if math.IsNaN(best) || earns && err != nil {
				checkError(t, err, model.InvalidModel, "no limit", "S = ", "discount", "average")
				counts["refused"]++
				continue
			} else if err != nil {
				t.Fatalf("seed %d: %v, though %v is the optimum", seed, err, best)
			}
			own, _ := p.follow(p.policyOf(t, seed, s.Strategy))
			isRight := math.Abs(own-s.ExpectedUtility) <= p.slack(own) && s.StandardError == 0 && s.UpperBound >= best-p.slack(best) && !math.IsInf(s.UpperBound, 0)
			if counts[string(s.Status)]++; !isRight || work == 0 && s.Status != core.Optimal {
				t.Fatalf("seed %d, work %d: %s at %v under %v. Its strategy is worth %v, and the best %v", seed, work, s.Status, s.ExpectedUtility, s.UpperBound, own, best)
			}
		}
	}
	if min(counts["refused"], counts["feasible"], counts["optimal"]) < 50 {
		t.Errorf("the cases are too much alike: %v", counts)
	}
}

func TestAnEndlessStrategyHasItsValueAndItsShares(t *testing.T) {
	for seed := range uint64(400) {
		p, random := anyFlatProcess(seed), rand.New(rand.NewPCG(seed, 0))
		var policies [][]int32
		p.eachPolicy(func(policy []int32) { policies = append(policies, policy) })
		policy := policies[random.IntN(len(policies))]
		want, shares := p.follow(policy)
		beliefs := must(core.Marginals(t.Context(), p.model(), core.MarginalsOptions{Strategy: p.strategy(policy)}))
		if !slices.EqualFunc(beliefs.Marginals["S"], shares, func(a, b float64) bool { return math.Abs(a-b) < 1e-9 }) {
			t.Fatalf("seed %d: the shares are %v, not %v", seed, beliefs.Marginals["S"], shares)
		}
		a, err := core.Analyze(t.Context(), p.model(), core.AnalysisOptions{Strategy: p.strategy(policy), Options: core.Options{WorkLimit: 300_000}})
		if math.IsNaN(want) {
			checkError(t, err, model.InvalidModel, "no limit")
			continue
		} else if err != nil || math.Abs(a.ExpectedUtility-want) > p.slack(want) {
			t.Fatalf("seed %d: %v, %v, not %v", seed, a, err, want)
		}
		mean := 0.0
		for _, outcome := range a.Distribution {
			mean += outcome.Probability.Value * outcome.Utility
		}
		// A few runs may all miss a rare move, and whatever it would have earned since.
		missed := 1e9 * p.slack(0) * min(1/(1-p.discount), 1e4) * 10 / float64(a.Runs)
		if a.Runs == 0 {
			missed = 0
		}
		if math.Abs(mean-want) > 1e4*p.slack(want)+missed+6*math.Sqrt((a.Variance.Value+3*a.Variance.Error)/float64(a.Runs+1)) {
			t.Fatalf("seed %d: the outcomes have the mean %v, not %v", seed, mean, want)
		}
		for state, row := range a.ActionValues["A"].Rows {
			from := p
			from.first = slices.Repeat([]float64{0}, p.states)
			from.first[state] = 1
			value, _ := from.follow(policy)
			if got := row.Actions[row.Chosen].ExpectedUtility.Value; row.Probability.Value > 0 && (row.Chosen != int(policy[state]) || !(math.Abs(got-value) <= p.slack(value))) {
				t.Fatalf("seed %d: state %d is worth %v, not %v", seed, state, got, value)
			}
		}
	}
}

// sprawl is a process too large for elimination, in which a constant decides between two slow walks on a random graph.
func sprawl(states int) *model.Model {
	random := rand.New(rand.NewPCG(3, 3))
	sparse, table, rewards := &model.Sparse{Starts: []int32{0}}, []float64{}, []float64{}
	for row := range 2 * 2 * states {
		// It seldom leaves its half of the states.
		half, other := row/4/(states/2)*(states/2), int32(random.IntN(states))
		next := map[int32]float64{other: 1e-3}
		for range 3 {
			next[int32(half+random.IntN(states/2))] += 0.333
		}
		for state := range int32(states) {
			if next[state] > 0 {
				sparse.States, table = append(sparse.States, state), append(table, next[state])
			}
		}
		sparse.Rows, sparse.Starts, rewards = append(sparse.Rows, int32(row)), append(sparse.Starts, int32(len(table))), append(rewards, random.Float64()+float64(row%2+half))
	}
	first := make([]float64, 2*states)
	first[0], first[states] = 1, 1
	return &model.Model{Steps: model.Forever, Average: true, Nodes: []model.Node{
		{Name: "Kind", Type: model.Chance, States: numerals(2), Table: []float64{0.25, 0.75}},
		{Name: "S", Type: model.Chance, Repeats: true, States: numerals(states), Previous: of("S", "A"), Parents: of("Kind"), First: &model.First{Table: first}, Table: table, Sparse: sparse},
		{Name: "A", Type: model.Decision, Repeats: true, States: numerals(2), Parents: of("S", "Kind")},
		{Name: "R", Type: model.Utility, Repeats: true, Parents: of("S", "A", "Kind"), Table: rewards},
	}}
}

func TestALargeSlowProcessAgreesWithItsLongHorizon(t *testing.T) {
	m := sprawl(1500)
	endless := solve(t, m, core.Options{})
	mixed := 0.0
	for kind, chance := range m.Nodes[0].Table {
		// Over many steps, one more is worth the mean of a step.
		finite, o := *m, core.Options{Evidence: map[string]string{"Kind": strconv.Itoa(kind)}}
		finite.Average, finite.Steps = false, 200_000
		shorter := solve(t, &finite, o).ExpectedUtility
		finite.Steps *= 2
		gain := (solve(t, &finite, o).ExpectedUtility - shorter) / 200_000
		checkOptimal(t, solve(t, m, o), gain, 1e-7)
		mixed += chance * gain
	}
	checkOptimal(t, endless, mixed, 1e-7)
}

func TestWhatCannotBeEndlessIsRefusedByName(t *testing.T) {
	endless := func(change func(*model.Model)) *model.Model {
		p := anyFlatProcess(1)
		p.discount, p.average, p.allowed = 0.9, false, nil
		m := p.model()
		change(m)
		return m
	}
	refusal := func(m *model.Model, o core.Options) error {
		_, err := core.Solve(t.Context(), m, o)
		return err
	}
	plain := endless(func(*model.Model) {})
	checkError(t, refusal(endless(func(m *model.Model) { m.Nodes[2].Repeats = false }), core.Options{}), model.InvalidModel, "R:", "last step")
	checkError(t, refusal(endless(func(m *model.Model) { m.Average = true }), core.Options{}), model.InvalidModel, "discount", "average")
	checkError(t, refusal(endless(func(m *model.Model) { m.Nodes[2].Expressions = []model.Expression{{Text: "t"}} }), core.Options{}), model.InvalidModel, "R:", "step t")
	checkError(t, refusal(plain, core.Options{Method: core.Greedy}), model.InvalidOption, "greedy", "endless")
	checkError(t, refusal(plain, core.Options{Risk: &core.Risk{CVaR: 0.5}}), model.InvalidOption, "risk", "endless")
	_, err := core.ValueOfInformation(t.Context(), plain, "S", "A", core.Options{})
	checkError(t, err, model.InvalidModel, "value of information", "endless")
	_, err = model.Unroll(plain)
	checkError(t, err, model.InvalidModel, "endless")
}
