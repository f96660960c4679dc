package plan

import (
	"maps"
	"math/bits"
	"slices"

	"limid/core/internal/budget"
	"limid/core/internal/diagram"
	"limid/core/internal/factor"
	"limid/core/internal/method/mdp"
	"limid/core/internal/process"
	"limid/core/model"
	"limid/core/query"
)

// A Menu has every strategy of a model that has few. Strategies that differ only where they never come are one.
type Menu struct {
	Strategies []model.Strategy
	// Stage plays them. It is nil where the model is too wide for a process.
	Stage *Stage
}

// SpanOfMenu is the least that the opening of a batch needs for its menu. Decisions that repeat with a policy for each step must be written out.
func (m *Model) SpanOfMenu(fixed model.Strategy) int {
	hasChoice := slices.ContainsFunc(m.Written.Nodes, func(n model.Node) bool {
		_, isFixed := fixed[n.Name]
		// Unless it forbids something, each step at least doubles the strategies.
		mayBeFew := n.Allowed != nil || n.Formula != nil || m.Written.Steps <= bits.Len(query.MaxListed)
		return n.Type == model.Decision && n.Repeats && n.Policy == "" && len(n.States) > 1 && !isFixed && mayBeFew
	})
	if hasChoice && m.Written.Steps <= query.MaxListed {
		return m.Written.Steps
	}
	return 0
}

// A lister fills in the policies row by row, as the runs come to them.
type lister struct {
	*Problem
	fixed model.Strategy
	// tables has the policy of each open decision, with process.Unset in the rows that are not yet filled. Shared policies share their actions.
	tables map[factor.Var]*diagram.Choices
	stage  *Stage
	runs   mdp.Strategy
	// rows has the row of each state of an open decision's layer.
	rows map[*process.Layer][]int32
	// filled lists the rows in the order in which they were filled.
	filled []*int32
	budget *budget.Budget
	found  []model.Strategy
}

// Menu lists the strategies with some fixed policies. It is nil where they are more than query.MaxListed, or cannot be listed.
func (batch *Batch) Menu(fixed model.Strategy, b *budget.Budget) (*Menu, error) {
	e, err := batch.resolve(batch.findings)
	if err == nil {
		err = batch.CheckStrategy(fixed)
	}
	if err != nil {
		return nil, err
	}
	l := &lister{Problem: &Problem{Model: batch.Model, Known: e.known}, fixed: fixed, rows: map[*process.Layer][]int32{}, budget: b}
	if !l.layTables() {
		return nil, nil
	}
	reads := map[factor.Var]factor.Scope{}
	for decision, table := range l.tables {
		reads[decision] = table.Scope
	}
	if l.stage, err = batch.stage([]model.Strategy{fixed}, reads, b); err == nil {
		l.runs, err = l.stage.runs(fixed)
	}
	if IsTooWide(err) {
		l.stage = nil
	} else if err != nil {
		return nil, err
	}
	if !l.extend(0) {
		return nil, nil
	}
	return &Menu{l.found, l.stage}, nil
}

// layTables reports whether the strategies may be few.
func (l *lister) layTables() bool {
	const mostRows = 1 << 12
	l.tables = map[factor.Var]*diagram.Choices{}
	hasCycle, shared, least := l.stepsShape().Repeats, map[int][]int32{}, 1
	recalls := l.Recall == model.Full && slices.ContainsFunc(l.decisions, func(v factor.Var) bool { return l.writtenNode(v).Repeats })
	for _, decision := range l.decisions {
		n, key, seen := l.writtenNode(decision), int(l.Policies[decision.ID]), l.Drawn.Node(decision).Parents
		if _, known := l.Known[decision]; known || decision.Size == 1 || l.PolicyOf(l.fixed, l.Nodes[decision.ID].Name).Actions != nil {
			continue
		}
		switch {
		case key > 0:
		case hasCycle && (n.Repeats && !l.IsEndless() || recalls && (n.Repeats || l.followsSteps(int(decision.ID)))):
			return false
		case hasCycle && n.Repeats && !l.startsApart(decision):
			key = -1 - int(l.Origin(int(decision.ID)).Node)
		default:
			isShort := true
			if l.Recall == model.Full {
				seen, isShort = l.fullRecall().Seen(decision, process.MostHeld)
			}
			if seen = l.unknown(seen); !isShort {
				return false
			}
		}
		if seen.Cells() > mostRows {
			return false
		}
		if key == 0 || shared[key] == nil {
			if shared[key] = slices.Repeat([]int32{process.Unset}, seen.Len()); l.allowed[decision] == nil {
				least *= int(decision.Size)
			}
		}
		if l.tables[decision] = (&diagram.Choices{Scope: seen, Actions: shared[key]}); least > query.MaxListed {
			return false
		}
	}
	return true
}

// extend lists the strategies that agree with the rows so far, of which some number had a choice. It gives false once they are too many.
func (l *lister) extend(choices int) bool {
	before := len(l.filled)
	row, actions := l.nextRow()
	if row == nil {
		l.found = append(l.found, l.named())
	}
	for _, action := range actions {
		if *row = action; choices == query.MaxListed || !l.extend(choices+1) {
			return false
		}
		*row = process.Unset
	}
	for _, forced := range l.filled[before:] {
		*forced = process.Unset
	}
	l.filled = l.filled[:before]
	return len(l.found) <= query.MaxListed
}

// open gives the actions that an unset row allows, if there is a choice. It fills a row that has none.
func (l *lister) open(decision factor.Var, row int32) (actions []int32) {
	table := l.tables[decision]
	if table.Actions[row] != process.Unset {
		return nil
	}
	for action := range decision.Size {
		if l.allows(decision, int(row), int(action)) {
			actions = append(actions, action)
		}
	}
	if len(actions) > 1 {
		return actions
	}
	table.Actions[row], l.filled = append(actions, 0)[0], append(l.filled, &table.Actions[row])
	return nil
}

func (l *lister) allows(decision factor.Var, row, action int) bool {
	allowed, scope := l.Allowed(decision), l.tables[decision].Scope
	if allowed == nil {
		return true
	}
	for _, v := range allowed.Scope.Without(decision) {
		action += row / scope.Stride(v) % int(v.Size) * allowed.Scope.Stride(v)
	}
	return allowed.Values[action] != 0
}

// nextRow is the first that a run can come to and that has a choice, or nil. With no stage, any row counts.
func (l *lister) nextRow() (*int32, []int32) {
	if l.stage == nil {
		for _, decision := range l.decisions {
			for row := 0; l.tables[decision] != nil && row < len(l.tables[decision].Actions); row++ {
				if actions := l.open(decision, int32(row)); actions != nil {
					return &l.tables[decision].Actions[row], actions
				}
			}
		}
		return nil, nil
	}
	weights, last := []float64{1}, 0
	for decision := range l.tables {
		last = max(last, slices.IndexFunc(l.stage.Steps.Segments, func(s process.Segment) bool {
			return slices.ContainsFunc(s, func(own *process.Layer) bool { return own.Node == l.stage.places[decision] })
		}))
	}
	for _, run := range l.runs {
		// Once a turn of the cycle meets no new state, all that it has met may follow it.
		met, isNew := slices.Clone(weights), run.Segment <= last || l.IsEndless()
		for turn := 0; turn < run.Times && isNew; turn++ {
			for k, layer := range l.stage.Steps.Segments[run.Segment] {
				entries := run.Choices[k]
				if layer.IsDecision && entries == nil {
					entries = layer.Starts
					if table := l.tables[l.stage.vars[layer.Node]]; table != nil {
						if row, actions := l.nextRowOf(layer, weights); row != nil {
							return row, actions
						}
						entries = l.stage.entriesOf(layer, table)
					}
				}
				weights = layer.Forward(weights, entries)
				for state, weight := range weights {
					if weight > 0 {
						weights[state] = 1
					}
				}
				l.budget.Spend(int64(200 + 10*len(layer.Columns)))
			}
			isNew = false
			for state := 0; turn+1 < run.Times && state < len(weights); state++ {
				isNew, met[state] = isNew || weights[state] > met[state], max(met[state], weights[state])
			}
			if !isNew && turn+1 < run.Times {
				weights = met
			}
		}
	}
	return nil, nil
}

func (l *lister) nextRowOf(layer *process.Layer, weights []float64) (*int32, []int32) {
	decision := l.stage.vars[layer.Node]
	if l.rows[layer] == nil {
		l.rows[layer] = l.stage.Steps.Rows(layer, l.stage.placesOf(l.tables[decision].Scope))
	}
	for state, row := range l.rows[layer] {
		if weights[state] == 0 {
			continue
		} else if actions := l.open(decision, row); actions != nil {
			return &l.tables[decision].Actions[row], actions
		}
	}
	return nil, nil
}

// named is the strategy in hand. In a model with a cycle, a repeating decision has its policy under its own name.
func (l *lister) named() model.Strategy {
	s, hasCycle := model.Strategy{}, l.stepsShape().Repeats
	for _, decision := range l.decisions {
		n, name, table := l.writtenNode(decision), l.Nodes[decision.ID].Name, l.tables[decision]
		action, known := l.Known[decision]
		policy := diagram.Always(action)
		if table != nil {
			policy.Choices = &diagram.Choices{Scope: table.Scope, Actions: slices.Clone(table.Actions)}
			fillUnset(policy.Choices.Actions)
		} else if !known && decision.Size > 1 {
			continue
		}
		named := l.namedTable(decision, policy)
		if hasCycle && !n.Repeats {
			named, _ = l.AtEveryStep(named, l.Span()-1)
			named, _ = l.AtStep(named, l.Written.Steps-1)
		} else if hasCycle && !known && !l.startsApart(decision) {
			name = n.Name
			named, _ = l.AtEveryStep(named, l.stepOf(decision))
		}
		s[name] = named
	}
	maps.Copy(s, l.fixed)
	return s
}
