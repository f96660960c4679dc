package call

import (
	"maps"
	"strconv"

	"limid/core/model"
)

// largeTable is the number of rows from which a policy crosses flat.
const largeTable = 256

// strategy adds the member of that name. With flat set, each large table is a
// placeholder there and comes in "flatPolicies" as runs of equal actions, from
// which js/src/trees.ts builds its tree faster than JSON.parse would.
func (o object) strategy(s model.Strategy, m *model.Model, flat bool) object {
	var tables []byte
	if flat {
		s = maps.Clone(s)
		for name, p := range s {
			if len(p.Table) >= largeTable {
				tables = append(append(tables, flatPolicy(name, p)...), ',')
				s[name] = model.Policy{Actions: p.Actions, Table: []int32{0}}
			}
		}
	}
	o = model.AppendStrategyJSON(o.key("strategy"), s, m)
	if tables == nil {
		return o
	}
	return append(append(append(o.key("flatPolicies"), '['), tables[:len(tables)-1]...), ']')
}

func flatPolicy(decision string, p model.Policy) []byte {
	o := object{}.text("decision", decision).texts("actions", p.Actions)
	o = list(o.key("observes"), p.Observes, func(v model.Variable) object {
		return object{}.text("name", v.Name).texts("states", v.States)
	})
	o = append(o.key("runs"), '[')
	for start, row := 0, 1; start < len(p.Table); row++ {
		if row == len(p.Table) || p.Table[row] != p.Table[start] {
			o = append(strconv.AppendInt(o, int64(p.Table[start]), 10), ',')
			o = append(strconv.AppendInt(o, int64(row-start), 10), ',')
			start = row
		}
	}
	o[len(o)-1] = ']'
	return o.end()
}
