package core_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"limid/core/internal/oracle"
	"limid/core/model"
)

// A smallFleet is a few parts with three states and three actions, which brute force can follow jointly.
type smallFleet struct {
	parts    []fleetPart
	steps    int
	discount float64
	limits   []float64
	// noise is the chance that a part is seen in a state drawn at random.
	noise float64
}

type fleetPart struct {
	// moves is by the neighbour's state, the part's own, its action and its next state. rewards and allowed are by state and action.
	first, moves, rewards []float64
	allowed               []bool
	// uses is by resource and action. neighbour is -1 for none.
	uses      [][]float64
	neighbour int
}

var threeStates, threeActions = []string{"s0", "s1", "s2"}, []string{"a0", "a1", "a2"}

// randomFleet has plain counts for its uses where it must be written with a penalty.
func randomFleet(seed uint64, isCount bool) smallFleet {
	random := rand.New(rand.NewPCG(seed, 25))
	f := smallFleet{steps: 2 + random.IntN(3), discount: []float64{1, 0.9, 0.5}[random.IntN(3)], limits: []float64{float64(1 + random.IntN(2))}}
	count, hasNeighbours := 2+random.IntN(3), random.IntN(2) == 0
	if isCount {
		count = 3 + random.IntN(2)
	} else if random.IntN(2) == 0 {
		f.limits = append(f.limits, 0.3+random.Float64())
	}
	if random.IntN(4) == 0 {
		f.noise = 0.3
	}
	for i := range count {
		p := fleetPart{first: oracle.RandomRows(random, 1, 3, 0.3), moves: slices.Repeat(oracle.RandomRows(random, 9, 3, 0.3), 3), neighbour: -1}
		if hasNeighbours {
			p.neighbour = (i + 1) % count
			for cell, chance := range oracle.RandomRows(random, 27, 3, 0.3) {
				p.moves[cell] = 0.75*p.moves[cell] + 0.25*chance
			}
		}
		for cell := range 9 {
			p.rewards, p.allowed = append(p.rewards, 10*random.Float64()-8+float64(cell%3)), append(p.allowed, true)
		}
		p.uses = [][]float64{{0, 1, 1}, {0, 0.1 * float64(random.IntN(8)), 0.1 * float64(random.IntN(12))}}[:len(f.limits)]
		if !isCount && f.noise == 0 && random.IntN(3) == 0 {
			// The first part may have to be worked on.
			p.allowed[3*random.IntN(3)+min(i, 2)], p.uses[0] = false, []float64{0, 1, float64(random.IntN(2) + 1)}
			if len(p.uses) > 1 {
				p.uses[1][1] = 0
			}
		}
		if i > 0 && !hasNeighbours && random.IntN(3) == 0 && f.parts[i-1].allowed[0] && f.parts[i-1].allowed[3] && f.parts[i-1].allowed[6] {
			p = f.parts[i-1]
		}
		f.parts = append(f.parts, p)
	}
	return f
}

func numbered(prefix string, i int) string { return fmt.Sprint(prefix, i) }

func (f smallFleet) seen(i int) string {
	if f.noise > 0 {
		return numbered("Seen", i)
	}
	return numbered("State", i)
}

func (f smallFleet) sensor(state, seen int) float64 {
	if state == seen {
		return 1 - 2*f.noise/3
	}
	return f.noise / 3
}

// model has some more decisions that use the crew and change nothing. Many make the groups too large for anything but prices.
func (f smallFleet) model(idlers int) *model.Model {
	m := &model.Model{Recall: model.Limited, Steps: f.steps, Discount: &f.discount}
	for r, limit := range f.limits {
		m.Resources = append(m.Resources, model.Resource{Name: numbered("r", r), AtMost: limit})
	}
	for i, p := range f.parts {
		state := model.Node{Name: numbered("State", i), Type: model.Chance, Repeats: true, States: threeStates, First: &model.First{Table: p.first}}
		work := model.Node{Name: numbered("Work", i), Type: model.Decision, Repeats: true, States: threeActions, Parents: of(f.seen(i))}
		if state.Previous, state.Table = of(state.Name, work.Name), p.moves[:27]; p.neighbour >= 0 {
			state.Previous, state.Table = of(numbered("State", p.neighbour), state.Name, work.Name), p.moves
		}
		if slices.Contains(p.allowed, false) {
			work.Allowed = p.allowed
		}
		for r, amounts := range p.uses {
			work.Uses = append(work.Uses, model.Use{Resource: numbered("r", r), Amounts: amounts})
		}
		m.Nodes = append(m.Nodes, state, work, model.Node{Name: numbered("Gain", i), Type: model.Utility, Repeats: true, Parents: of(state.Name, work.Name), Table: p.rewards})
		if f.noise > 0 {
			sensor := model.Node{Name: f.seen(i), Type: model.Chance, Repeats: true, States: threeStates, Parents: of(state.Name)}
			for cell := range 9 {
				sensor.Table = append(sensor.Table, f.sensor(cell/3, cell%3))
			}
			m.Nodes = append(m.Nodes, sensor)
		}
	}
	for i := range idlers {
		uses := []model.Use{{Resource: "r0", Amounts: []float64{0, 1, 1}}}
		m.Nodes = append(m.Nodes, model.Node{Name: numbered("Idler", i), Type: model.Decision, Repeats: true, States: threeActions, Uses: uses})
	}
	return m
}

// penalized says the first limit as a "gate", a "chain" of counts or a "table", with a penalty.
func (f smallFleet) penalized(form string, penalty float64) *model.Model {
	m, limit := f.model(0), int(f.limits[0])
	var all, works, busy []string
	for i := range f.parts {
		all, works = append(all, f.seen(i)), append(works, numbered("Work", i))
	}
	m.Resources = nil
	for i := range m.Nodes {
		if n := &m.Nodes[i]; n.Type == model.Decision {
			n.Parents, n.Uses = all, nil
		}
	}
	add := func(n model.Node) {
		n.Repeats = true
		m.Nodes = append(m.Nodes, n)
	}
	fine := model.Node{Name: "Penalty", Type: model.Utility}
	switch form {
	case "gate":
		for i, work := range works {
			busy = append(busy, numbered("Busy", i))
			add(model.Node{Name: busy[i], Type: model.Chance, States: of("no", "yes"), Parents: of(work), Table: []float64{1, 0, 0, 1, 0, 1}})
		}
		add(model.Node{Name: "Over", Type: model.Chance, States: of("no", "yes"), Parents: busy, Gate: &model.Gate{Kind: model.AtLeast, Of: "yes"}, Table: []float64{float64(limit + 1)}})
		fine.Parents, fine.Table = of("Over"), []float64{0, -penalty}
	case "chain":
		for i, work := range works {
			link := model.Node{Name: numbered("Count", i), Type: model.Chance, States: of("0", "1", "2", "3", "4"), Parents: append(fine.Parents, work)}
			for row := range 3 * (1 + 4*min(i, 1)) {
				link.Table = append(link.Table, make([]float64, 5)...)
				link.Table[5*row+min(row/3+int(f.parts[i].uses[0][row%3]), 4)] = 1
			}
			add(link)
			fine.Parents = of(link.Name)
		}
		fine.Table = append(make([]float64, limit+1), slices.Repeat([]float64{-penalty}, 4-limit)...)
	default:
		fine.Parents = works
		for _, actions := range f.joint() {
			fine.Table = append(fine.Table, 0)
			if !f.keeps(actions) {
				fine.Table[len(fine.Table)-1] = -penalty
			}
		}
	}
	add(fine)
	return m
}

// joint lists the states, or the actions, of all parts together.
func (f smallFleet) joint() [][]int {
	all := [][]int{nil}
	for range f.parts {
		var longer [][]int
		for _, some := range all {
			for k := range 3 {
				longer = append(longer, append(slices.Clip(some), k))
			}
		}
		all = longer
	}
	return all
}

func (f smallFleet) keeps(actions []int) bool {
	for r, limit := range f.limits {
		for i, p := range f.parts {
			limit -= p.uses[r][actions[i]]
		}
		if limit < -1e-9 {
			return false
		}
	}
	return true
}

// worth is that of some actions in a state, given the values of the next states. It is minus infinity where one is forbidden.
func (f smallFleet) worth(state, actions []int, later []float64) (worth float64) {
	chances := []float64{1}
	for i, p := range f.parts {
		row := 3*state[i] + actions[i]
		if !p.allowed[row] {
			return math.Inf(-1)
		} else if worth += p.rewards[row]; p.neighbour >= 0 {
			row += 9 * state[p.neighbour]
		}
		longer := make([]float64, 0, 3*len(chances))
		for _, chance := range chances {
			longer = append(longer, chance*p.moves[3*row], chance*p.moves[3*row+1], chance*p.moves[3*row+2])
		}
		chances = longer
	}
	for next, chance := range chances {
		worth += f.discount * chance * later[next]
	}
	return worth
}

// backward is dynamic programming over the joint states, by a rule for the value of one.
func (f smallFleet) backward(valueOf func(step int, state []int, later []float64) float64) (value float64) {
	states := f.joint()
	later := make([]float64, len(states))
	for step := f.steps - 1; step >= 0; step-- {
		values := make([]float64, len(states))
		for k, state := range states {
			values[k] = valueOf(step, state, later)
		}
		later = values
	}
	for k, state := range states {
		chance := 1.0
		for i, p := range f.parts {
			chance *= p.first[state[i]]
		}
		if chance > 0 {
			value += chance * later[k]
		}
	}
	return value
}

// optimum is that of decisions which see every state, and may break a limit for a penalty.
func (f smallFleet) optimum(penalty float64) float64 {
	all := f.joint()
	return f.backward(func(_ int, state []int, later []float64) float64 {
		best := math.Inf(-1)
		for _, actions := range all {
			if f.keeps(actions) {
				best = max(best, f.worth(state, actions, later))
			} else if penalty < math.Inf(1) {
				best = max(best, f.worth(state, actions, later)-penalty)
			}
		}
		return best
	})
}

// value plays a strategy with a policy for each step. Where that breaks a limit, it pays the penalty.
func (f smallFleet) value(s model.Strategy, penalty float64) float64 {
	all, taken := f.joint(), map[[2]int][]int{}
	return f.backward(func(step int, state []int, later []float64) (value float64) {
		for k, seen := range all {
			chance := 1.0
			for i := range seen {
				chance *= f.sensor(state[i], seen[i])
			}
			if chance == 0 {
				continue
			} else if taken[[2]int{step, k}] == nil {
				taken[[2]int{step, k}] = f.play(s, step, seen)
			}
			if value += chance * max(f.worth(state, taken[[2]int{step, k}], later), -1e100); !f.keeps(taken[[2]int{step, k}]) {
				value -= chance * min(penalty, 1e100)
			}
		}
		return value
	})
}

// play tries every choice where rules have a quota, and takes the one with the most points.
func (f smallFleet) play(s model.Strategy, step int, seen []int) []int {
	known := map[string]int{}
	for i, state := range seen {
		known[model.StepName(f.seen(i), step)] = state
	}
	rowOf := func(observes []model.Variable) (row int) {
		for _, v := range observes {
			row = 3*row + known[v.Name]
		}
		return row
	}
	actions, points := make([]int, len(f.parts)), make([][3]float64, len(f.parts))
	var quotas []*model.Quota
	for i := range f.parts {
		name := model.StepName(numbered("Work", i), step)
		p := s[name]
		if quotas = append(quotas, nil); p.Rule == nil {
			actions[i] = int(p.Table[rowOf(p.Observes)])
		} else {
			for _, score := range p.Rule.Scores {
				for action := range 3 {
					points[i][action] += score.Points[3*rowOf(score.Observes)+action]
				}
			}
			actions[i], quotas[i] = slices.Index(points[i][:], slices.Max(points[i][:])), p.Rule.Quota
		}
		known[name] = actions[i]
	}
	best, top := actions, math.Inf(-1)
	for _, choice := range f.joint() {
		used, sum := map[string]float64{}, 0.0
		for i, action := range choice {
			if quotas[i] == nil {
				sum -= math.MaxFloat32 * math.Abs(float64(action-actions[i]))
				continue
			}
			// In a tie, less is used, and the lower rank goes first.
			for _, limit := range quotas[i].Counted(3) {
				sum -= 1e-12 * limit.Uses[action] * float64(10+i)
				if used[limit.Resource] += limit.Uses[action]; used[limit.Resource] > limit.AtMost+1e-9 {
					sum = math.Inf(-1)
				}
			}
			sum += points[i][action]
		}
		if sum > top {
			best, top = choice, sum
		}
	}
	return best
}
