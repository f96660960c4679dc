package factor

import (
	"math"
	"slices"

	"limid/core/internal/kernel"
)

// twins finds what repeats among an Engine's tables. The steps of a long model
// are often alike, and then share their loops and their constant products, which
// keeps a thousand of them in the cache as well as ten.
type twins struct {
	shapes   map[uint64][]*shape
	values   map[uint64][][]float64
	products map[product][]float64
}

// A shape is a compiled loop with the axes that it was compiled from.
type shape struct {
	axes []axis
	loop
}

// A product is a constant table, told by how it is made.
type product struct {
	*shape
	a, b *float64
}

func newTwins() twins {
	return twins{map[uint64][]*shape{}, map[uint64][][]float64{}, map[product][]float64{}}
}

var oneCell = &shape{loop: compile(nil)}

// shapeOf returns the one shape for all loops over the same axes.
func (tw twins) shapeOf(out Scope, a, b operand) *shape {
	var buffer [usualAxes]axis
	axes, hash := axesOf(buffer[:0], out, a, b), uint64(0)
	if len(axes) == 0 {
		return oneCell
	}
	for _, ax := range axes {
		hash = kernel.Hash(kernel.Hash(hash, uint64(ax.n)<<32|uint64(ax.stride[0])), uint64(ax.stride[1])<<32|uint64(ax.stride[2]))
	}
	for _, known := range tw.shapes[hash] {
		if slices.Equal(known.axes, axes) {
			return known
		}
	}
	s := &shape{axes: slices.Clone(axes)}
	s.loop = compile(axes)
	tw.shapes[hash] = append(tw.shapes[hash], s)
	return s
}

// identity is the same for constants with the same values.
func (tw twins) identity(values []float64) *float64 {
	const samples, mostAlike = 32, 4
	hash := uint64(len(values))
	for i := 0; i < len(values); i += 1 + len(values)/samples {
		hash = kernel.Hash(hash, math.Float64bits(values[i]))
	}
	alike := tw.values[hash]
	for _, known := range alike {
		if &known[0] == &values[0] && len(known) == len(values) || slices.Equal(known, values) {
			return &known[0]
		}
	}
	if len(alike) < mostAlike {
		tw.values[hash] = append(alike, values)
	}
	return &values[0]
}

// productOf tells a table that is a product of two whole constants, and large enough to be worth sharing.
func (tw twins) productOf(t *step) (product, bool) {
	const leastCells = 128
	if t.varies || t.op != opSum || len(t.args) != 2 || t.args[0].sliced || t.Scope.Cells() < leastCells {
		return product{}, false
	}
	return product{t.loops[0].shape, tw.identity(t.in[0].Values), tw.identity(t.in[1].Values)}, true
}
