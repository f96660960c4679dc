package sample_test

import (
	"testing"

	"limid/core/internal/budget"
	"limid/core/internal/diagram"
	"limid/core/internal/factor"
	"limid/core/internal/sample"
)

func TestAQuotaIsTabulatedOnceForAllItsMembers(t *testing.T) {
	work := func(members int32) int64 {
		quota, strategy := &diagram.Quota{Limits: []float64{1}}, diagram.Strategy{}
		var nodes []diagram.Node
		for id := range members {
			v := factor.Var{ID: id, Size: 2}
			nodes, quota.Members = append(nodes, diagram.Node{Var: v}), append(quota.Members, v)
			strategy[v] = diagram.Policy{Quota: quota, Uses: [][]float64{{0, 1}}, Scores: []*factor.Table{factor.Given(factor.Scope{v}, []float64{0, float64(id)})}}
		}
		b := budget.New(t.Context(), budget.Limits{Memory: 1 << 30})
		tables, _ := sample.Tabulate(diagram.New(nodes, nil), strategy, 1e9, b)
		for _, v := range quota.Members {
			if isGranted := tables[v].Choices.Actions[0] == 1; isGranted != (v.ID == members-1) {
				t.Errorf("member %d of %d has the actions %v", v.ID, members, tables[v].Choices.Actions)
			}
		}
		return b.Spent()
	}
	if few, many := work(10), work(100); many > 20*few {
		t.Errorf("10 members take %d of work, and 100 take %d", few, many)
	}
}
