package price

import (
	"math"
	"slices"

	"limid/core/internal/budget"
	"limid/core/internal/diagram"
	"limid/core/internal/expect"
	"limid/core/internal/factor"
	"limid/core/internal/quota"
)

// pack proves the optimum where no member's regret depends on anything but its own action. Each group is then a plain knapsack.
// A caller that restricts its strategies could not take that optimum as it is.
func (s *search) pack(b *budget.Budget) {
	if s.Restrict != nil {
		return
	}
	regrets := map[factor.Var][]float64{}
	for _, u := range s.Played.Utilities {
		if len(u.Scope) == 1 && s.group[s.At(u.Scope[0])] != none && regrets[u.Scope[0]] == nil {
			regrets[u.Scope[0]] = slices.Clone(u.Values)
		} else if len(u.Scope) > 0 {
			return
		}
	}
	strategy := s.Cheapest()
	for _, g := range s.Groups {
		list := quota.List{Limits: g.Limits, MovesStart: true}
		for k, v := range g.Members {
			m, allowed := quota.Member{Uses: g.Uses[k], Default: g.Defaults[k], Actions: []int32{0}}, s.allowed(v)
			if g.MostPrices != nil || !slices.Equal(g.Limits, g.Ceilings) || len(allowed.Variables()) > 1 {
				return
			}
			for action := range v.Size {
				if m.Points = append(m.Points, []float64{0}); allowed != nil && allowed.Values[action] == 0 {
					m.Points[action][0] = math.Inf(-1)
				} else if regrets[v] != nil {
					m.Points[action][0] = regrets[v][action]
				}
			}
			list.Members = append(list.Members, m)
		}
		if !list.GrantBest(b.Spend) {
			return
		}
		for k, v := range g.Members {
			strategy[v] = diagram.Always(int(list.Members[k].Actions[0]))
		}
	}
	if value, exact := expect.Value(s.Played.Following(strategy), float64(b.Left()), b); exact {
		s.Offer(value, func() diagram.Strategy { return strategy })
		s.Cap(value)
	}
}
