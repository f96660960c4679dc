package belief

import (
	"slices"

	"limid/core/internal/chain"
)

// A stage is one of a chain's, with its bounds.
type stage struct {
	*chain.Stage
	// later is the next layer.
	later []*stage
	bounds
	// In a loop, a stage knows its layer, and has some of the nodes of the controller in hand.
	layer      int
	nodes      []*node
	nodeValues vectors
}

func (s *stage) pointBytes() int { return 150 + 8*(s.States()+len(s.Actions)) }

// layersOf links the stages of a chain, which have no bounds yet. It also gives the most states of any.
func layersOf(c chain.Chain) (layers [][]*stage, widest int) {
	layers = make([][]*stage, len(c)+1)
	for i, layer := range slices.Backward(c) {
		for _, from := range layer {
			layers[i], widest = append(layers[i], &stage{Stage: from, later: layers[i+1], layer: i}), max(widest, from.States())
		}
	}
	return layers[:len(c)], widest
}
