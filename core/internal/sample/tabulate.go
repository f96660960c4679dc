package sample

import (
	"slices"

	"limid/core/internal/budget"
	"limid/core/internal/diagram"
	"limid/core/internal/factor"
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
		if tables[v].Choices != nil {
			continue
		}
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
		// The leader of a quota acts for all its members, which read the same.
		p, acting := s.policies[s.At(v)], factor.Scope{v}
		if p.Quota != nil {
			p, acting = p.group[slices.IndexFunc(p.group, func(member *policy) bool { return member.leads })], p.Quota.Members
		}
		actions := make([][]int32, len(acting))
		for row := 0; row < scope.Len(); row += s.Length {
			for _, w := range scope {
				for run, stride := 0, scope.Stride(w); run < s.Length; run++ {
					states[s.At(w)][run] = int32((row+run)/stride) % w.Size
				}
			}
			s.act(p, states)
			for k, member := range acting {
				actions[k] = append(actions[k], states[s.At(member)][:min(s.Length, scope.Len()-row)]...)
			}
			s.Work += int64(6 * s.Length * len(scope))
		}
		s.Settle()
		for k, member := range acting {
			tables[member] = diagram.Choosing(scope, actions[k])
		}
	}
	return tables, all
}
