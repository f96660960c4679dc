package price

import (
	"math"
	"slices"

	"limid/core/internal/factor"
)

// In a bound a decision sees all that comes before it. Where only a sensor tells of a node until some later time, the
// sensor can be drawn first and the node then given the sensor (Shachter 1986), so that decisions in between see less.

// A hiding is a node's first child, if that is its sensor, and the place of the next node that depends on it or sees it.
type hiding struct{ sensor, until int32 }

func (d *division) findSensors() {
	const never = math.MaxInt32
	d.hidings = slices.Repeat([]hiding{{none, never}}, len(d.Nodes))
	meet := func(scope factor.Scope, child int32) {
		for _, v := range scope {
			h, later := &d.hidings[d.At(v)], child
			if !d.Nodes[child].IsDecision() && !d.isCause[child] && (h.sensor == none || d.place[child] < d.place[h.sensor]) {
				h.sensor, later = child, h.sensor
			}
			if later != none {
				h.until = min(h.until, d.place[later])
			}
		}
	}
	for i := range d.Nodes {
		meet(d.Nodes[i].Parents, int32(i))
	}
	for _, g := range d.Groups {
		first := slices.MinFunc(g.Members, func(v, w factor.Var) int { return int(d.place[d.At(v)] - d.place[d.At(w)]) })
		meet(g.Sight, int32(d.At(first)))
	}
}

// sensorOf gives that of the k-th node of a part, where one of its decisions comes before the node is needed. Otherwise it is none.
func (b *builder) sensorOf(nodes []int32, k int) int32 {
	i := nodes[k]
	h := b.hidings[i]
	if b.purpose != bounding || h.sensor == none || b.Nodes[i].IsDecision() {
		return none
	}
	for _, v := range b.Nodes[h.sensor].Parents.Without(b.Nodes[i].Var) {
		if b.stamp[b.At(v)] != b.regions || b.place[b.At(v)] > b.place[i] {
			return none
		}
	}
	for _, later := range nodes[k+1:] {
		if b.place[later] >= h.until {
			break
		} else if b.Nodes[later].IsDecision() {
			return h.sensor
		}
	}
	return none
}

// sense draws a node's sensor in its place, and returns the node's table given that. It gives nil where that would be large.
func (b *builder) sense(i, sensor int32, table *factor.Table) *factor.Table {
	const mostCells = 1 << 12
	v, reading := b.Nodes[i].Var, &b.Nodes[sensor]
	others, parents := reading.Parents.Without(v), table.Scope[:len(table.Scope)-1]
	given := parents.Union(others)
	scope := slices.Concat(given, factor.Scope{reading.Var, v})
	if b.need(others, -1); !b.live.Covers(others) || scope.Cells() > mostCells {
		return nil
	}
	chances, posterior := factor.Filled(given.With(reading.Var), 0), factor.Filled(scope, 0)
	likelihoods := scope.Project(reading.Table.Scope)
	for cell, own := range scope.Project(table.Scope) {
		posterior.Values[cell] = float64(table.Values[own] * reading.Table.Values[likelihoods[cell]])
		chances.Values[cell/int(v.Size)] += posterior.Values[cell]
	}
	for cell, chance := range posterior.Values {
		if chance > 0 {
			posterior.Values[cell] /= chances.Values[cell/int(v.Size)]
		}
	}
	b.Work += 20 * int64(len(posterior.Values))
	b.need(parents, -1)
	b.need(given.With(reading.Var), 1)
	b.addLayer(layer{kind: chance}, reading.Var, chances, nil)
	return posterior
}
