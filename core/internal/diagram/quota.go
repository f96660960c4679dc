package diagram

import (
	"limid/core/internal/factor"
	"limid/core/internal/quota"
)

// A Quota makes the scores of some simultaneous decisions one priority list, as in package model.
type Quota struct {
	// Members are in order of rank.
	Members factor.Scope
	Limits  []float64
	// Names are those of the resources. A quota without any has one limit, on the members that leave their default.
	Names []string
}

// A Group is decisions that must keep some limits together.
type Group struct {
	Quota
	// Sight is what every member may observe.
	Sight factor.Scope
	// Uses and Defaults are by member. The defaults keep the limits.
	Uses     []quota.Uses
	Defaults []int32
	// Ceilings stand in for the limits in a bound. They are higher where a strategy must leave room for what others may use.
	Ceilings []float64
	// MostPrices is set where a limit may be broken for a penalty. Up to that price, no excess gains more than it pays.
	MostPrices []float64
}

// Reads lists what each policy's choice depends on. In a quota that is all that any member observes.
func (s Strategy) Reads() map[factor.Var]factor.Scope {
	reads := make(map[factor.Var]factor.Scope, len(s))
	shared, readBy := map[*Quota]factor.Scope{}, map[factor.Var]*Quota{}
	for decision, policy := range s {
		if policy.Quota == nil {
			reads[decision] = policy.Observes()
			continue
		}
		all, known := shared[policy.Quota]
		for k := 0; !known && k < len(policy.Quota.Members); k++ {
			for _, v := range s[policy.Quota.Members[k]].Observes() {
				if readBy[v] != policy.Quota {
					readBy[v], all = policy.Quota, append(all, v)
				}
			}
		}
		all = all[:len(all):len(all)]
		reads[decision], shared[policy.Quota] = all, all
	}
	return reads
}
