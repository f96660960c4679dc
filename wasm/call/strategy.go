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
	cloned := false
	for name, p := range s {
		if flat && !m.IsAsymmetric() && p.Controller == nil && len(p.Table) >= largeTable {
			if !cloned {
				s, cloned = maps.Clone(s), true
			}
			if p.SameAs == "" {
				tables, p.Observes = append(append(tables, flatPolicy(name, p)...), ','), nil
			}
			p.Table = []int32{0}
			s[name] = p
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
		return object(model.AppendObserved(object{}.key("name"), v)).texts("states", v.States)
	})
	o = append(o.key("runs"), '[')
	for rows := p.Table; len(rows) > 0; {
		run := runLength(rows)
		o = append(strconv.AppendInt(o, int64(rows[0]), 10), ',')
		o = append(strconv.AppendInt(o, int64(run), 10), ',')
		rows = rows[run:]
	}
	o[len(o)-1] = ']'
	return o.end()
}

// runLength counts the rows that take the first one's action.
func runLength(rows []int32) int {
	first := rows[0]
	for i, action := range rows {
		if action != first {
			return i
		}
	}
	return len(rows)
}
