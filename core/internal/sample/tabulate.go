package sample

import (
	"slices"

	"limid/core/internal/budget"
	"limid/core/internal/diagram"
)

// Tabulate turns each rule into a table of choices, where that fits its share of some work and of
// b's memory. It reports whether all did. A decision that the strategy leaves out gets its first action.
func Tabulate(d *diagram.Diagram, strategy diagram.Strategy, work float64, b *budget.Budget) (tables diagram.Strategy, all bool) {
	const rowWork, rowBytes, assuredRows = 400, 64, 16
	var s *Simulator
	var states Batch
	decisions, reads := d.Decisions(), strategy.Reads()
	rows := max(min(b.Room()/rowBytes, work/rowWork)/float64(max(len(decisions), 1)), assuredRows)
	tables, all = diagram.Strategy{}, true
	for _, v := range decisions {
		scope := reads[v]
		if tables[v] = strategy.Of(v); tables[v].Choices != nil {
			continue
		}
		if scope.Cells() > rows {
			all = false
			continue
		}
		if s == nil {
			s = NewSimulator(d, 0, b)
			states = s.newBatch(s.Length)
			s.Follow(strategy)
		}
		p := s.policies[s.At(v)]
		if p.Quota != nil {
			p = p.group[slices.IndexFunc(p.group, func(member *policy) bool { return member.leads })]
		}
		var actions []int32
		for len(actions) < scope.Len() {
			for _, w := range scope {
				for run, stride := 0, scope.Stride(w); run < s.Length; run++ {
					states[s.At(w)][run] = int32((len(actions)+run)/stride) % w.Size
				}
			}
			s.act(p, states)
			actions = append(actions, states[s.At(v)]...)
			s.Work += int64(6 * s.Length * len(scope))
		}
		s.Settle()
		tables[v] = diagram.Choosing(scope, actions[:scope.Len()])
	}
	return tables, all
}
