package study

import (
	"math"
	"slices"

	"limid/core/internal/kernel"
	"limid/core/internal/plan"
	"limid/core/internal/solver"
	"limid/core/model"
	"limid/core/query"
	"limid/internal/lean"
)

// An entry is a Parameter found in its table, or by its name.
type entry struct {
	name      string
	node, row int
	// state is -1 in a utility.
	state int
	// table is the node's, with a gate written out.
	table []float64
	value float64
	// isProbability is set where it moves any. isCurved is set where a strategy's value need not be linear in it.
	isProbability, isCurved bool
	query.Range
}

// entries lists what a parameter matches, where a parent or the state that it
// leaves out matches any. It stops after more than the given number.
func (s *study) entries(p query.Parameter, path string, most int) ([]entry, error) {
	if p.Name != "" {
		return s.namedEntries(p, path, most)
	}
	if s.IsEndless() {
		return nil, solver.InvalidOption(path+"node", `An endless model cannot vary one entry of a table yet. Give that entry a name in "parameters", and vary that (%snode).`, path)
	}
	if err := s.Enter(); err != nil {
		return nil, err
	}
	i, err := s.Find(path+"node", p.Node)
	if err != nil {
		return nil, err
	}
	wanted, state, err := s.locate(i, p, path)
	if err != nil {
		return nil, err
	}
	n, width := &s.Nodes[i], max(len(s.Nodes[i].States), 1)
	table := s.Tables[i]
	if n.Gate != nil {
		const mostCells = 1 << 22
		if table = s.Tabulate(i, mostCells); table == nil {
			return nil, &model.Error{Code: model.TooLarge, Path: path + "node", Message: model.Label(n.Name) + ": its gate has too many rows to vary one. Give the gate a named parameter, and vary that."}
		}
	}
	single := !slices.Contains(wanted, -1) && (state >= 0 || n.Type == model.Utility)
	var found []entry
	for row := 0; row < len(table)/width && len(found) <= most; row++ {
		states := s.statesOf(i, row)
		if !slices.EqualFunc(wanted, states, func(want, has int) bool { return want < 0 || want == has }) {
			continue
		}
		if happens := s.Happens(i, states); !happens && single {
			return nil, solver.InvalidOption(path+"given", "%s does not happen in that row, so it has nothing to vary (%sgiven).", model.Label(n.Name), path)
		} else if !happens {
			continue
		}
		if _, never := slices.BinarySearch(s.ZeroRows[i], row); never && single {
			return nil, solver.InvalidOption(path+"given", "%s: that row is all zeros, so it cannot occur and has nothing to vary (%sgiven).", model.Label(n.Name), path)
		}
		cells, uncertain := table[row*width:][:width], 0
		for k, value := range cells {
			if n.Type == model.Utility {
				if single || value != 0 || p.Range != nil {
					found = append(found, entry{node: i, row: row, state: -1, table: table, value: value})
				}
			} else if k == state && (single || value > 0 && value < 1) || state < 0 && value > 0 && value < 1 {
				found, uncertain = append(found, entry{node: i, row: row, state: k, table: table, value: value, isProbability: true}), uncertain+1
			}
		}
		// Of two probabilities, the second only mirrors the first.
		if uncertain == 2 && p.Range == nil {
			found = found[:len(found)-1]
		}
	}
	return found, nil
}

// locate checks a parameter of the i-th node, and gives the index of each parent's state and of its own, or -1 for any.
func (s *study) locate(i int, p query.Parameter, path string) (given []int, state int, err error) {
	n := &s.Nodes[i]
	refuse := func(field, problem, advice string) ([]int, int, error) {
		return nil, 0, solver.InvalidOption(path+field, "%s %s (%s).%s", model.Label(n.Name), problem, path+field, advice)
	}
	if n.Type == model.Decision {
		return refuse("node", "is a decision, and has no numbers to vary", " Name a chance node or a utility.")
	}
	if s.HasFormula(i) {
		return refuse("node", "has a formula, and no table to vary", ` Give a number in it a name in "parameters", and vary that.`)
	}
	given = slices.Repeat([]int{-1}, len(n.Parents))
	for _, parent := range lean.Keys(p.Given) {
		k := slices.Index(n.Parents, parent)
		if k < 0 {
			return refuse("given", "has no parent "+model.Quote(parent), model.Suggest(parent, n.Parents))
		}
		states := s.Nodes[s.Parents[i][k]].States
		if given[k] = slices.Index(states, p.Given[parent]); given[k] < 0 {
			return refuse("given", "has the parent "+model.Label(parent)+", but that has no state "+model.Quote(p.Given[parent]), model.Suggest(p.Given[parent], states))
		}
	}
	state = slices.Index(n.States, p.State)
	switch r := p.Range; {
	case state < 0 && p.State != "":
		return refuse("state", "has no state "+model.Quote(p.State), model.Suggest(p.State, n.States))
	case len(n.States) == 1:
		return refuse("node", "has one state, whose probability is always 1", " Name another node.")
	case r != nil && !(r.From < r.To && r.To-r.From < math.Inf(1)):
		return refuse("from", "needs a finite range, with from below to", "")
	case r != nil && n.Type == model.Chance && (r.From < 0 || r.To > 1):
		return refuse("from", "has probabilities, so the range must lie within 0 and 1", "")
	}
	return given, state, nil
}

// statesOf splits a row of the i-th node into its parents' states.
func (s *study) statesOf(i, row int) []int {
	states := make([]int, len(s.Parents[i]))
	for k, parent := range slices.Backward(s.Parents[i]) {
		size := len(s.Nodes[parent].States)
		states[k], row = row%size, row/size
	}
	return states
}

// named spells an entry out in full.
func (s *study) named(e entry) query.Parameter {
	if e.name != "" {
		return query.Parameter{Name: e.name, Range: &e.Range}
	}
	n := &s.Nodes[e.node]
	p := query.Parameter{Node: n.Name, Given: map[string]string{}, Range: &e.Range}
	for k, state := range s.statesOf(e.node, e.row) {
		p.Given[n.Parents[k]] = s.Nodes[s.Parents[e.node][k]].States[state]
	}
	if e.state >= 0 {
		p.State = n.States[e.state]
	}
	return p
}

// varied is the model with an entry at another value. The other probabilities
// of its row keep their proportions, or share alike if they were all zero.
func (s *study) varied(e entry, value float64) (*plan.Model, error) {
	if e.name != "" {
		s.Budget.Spend(s.RecomputeWork() + 2000*int64(len(s.Nodes)))
		return s.With(map[string]float64{e.name: value})
	}
	return s.variant(e.node, func(n *model.Node) { e.set(n, value) })
}

func (e entry) set(n *model.Node, value float64) {
	if n.Gate != nil {
		n.Table, n.Gate = e.table, nil
	}
	n.Table = slices.Clone(n.Table)
	if e.state < 0 {
		n.Table[e.row] = value
		return
	}
	row := n.Table[e.row*len(n.States):][:len(n.States)]
	row[e.state] = 0
	rest := kernel.Sum(row)
	for k, p := range row {
		if row[k] = (1 - value) / float64(len(row)-1); rest > 0 {
			row[k] = (1 - value) * (p / rest)
		}
	}
	row[e.state] = value
}
