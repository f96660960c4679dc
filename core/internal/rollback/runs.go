package rollback

import (
	"encoding/binary"
	"slices"
)

// runs is a distribution over the variables that are held, given the path so far. It lists only what can occur.
type runs struct {
	width   int
	states  []int32
	weights []float64
	// accrued has the mean of the utilities that each run has met, and that no branch has paid.
	accrued []float64
}

func (r *runs) at(k int) []int32 { return r.states[k*r.width:][:r.width] }

func (r *runs) clone() *runs {
	return &runs{r.width, slices.Clone(r.states), slices.Clone(r.weights), slices.Clone(r.accrued)}
}

// draw splits each run by the states that a chance node can take. It gives up once there are more than some.
func (r *runs) draw(s *step, most int) bool {
	for k := range len(r.weights) {
		row, weight, isFirst := s.rows.of(r.at(k)), r.weights[k], true
		from, to := row*int(s.v.Size), (row+1)*int(s.v.Size)
		if s.sparse != nil {
			from, to = int(s.sparse.Starts[s.sparse.Rows[row]]), int(s.sparse.Starts[s.sparse.Rows[row]+1])
		}
		for entry := from; entry < to; entry++ {
			if s.table[entry] == 0 {
				continue
			}
			own, state := k, int32(entry-from)
			if !isFirst {
				own, r.states, r.weights = len(r.weights), append(r.states, r.at(k)...), append(r.weights, 0)
				r.accrued = append(r.accrued, r.accrued[k])
			}
			if s.sparse != nil {
				state = s.sparse.States[entry]
			}
			r.at(own)[s.slot], r.weights[own], isFirst = state, weight*s.table[entry], false
		}
		if len(r.weights) > most {
			return false
		}
	}
	return true
}

// forget clears some slots, and merges the runs that are then alike.
func (r *runs) forget(slots []int) {
	for k := range r.weights {
		for _, slot := range slots {
			r.at(k)[slot] = 0
		}
	}
	if len(slots) == 0 || len(r.weights) == 1 {
		return
	}
	kept, key := make(map[string]int, len(r.weights)), []byte{}
	for k, weight := range r.weights {
		key = key[:0]
		for _, state := range r.at(k) {
			key = binary.AppendUvarint(key, uint64(state))
		}
		if like, met := kept[string(key)]; met {
			if r.weights[like] += weight; weight > 0 {
				r.accrued[like] += float64(weight / r.weights[like] * (r.accrued[k] - r.accrued[like]))
			}
			continue
		}
		copy(r.at(len(kept)), r.at(k))
		r.weights[len(kept)], r.accrued[len(kept)] = weight, r.accrued[k]
		kept[string(key)] = len(kept)
	}
	r.states, r.weights, r.accrued = r.states[:len(kept)*r.width], r.weights[:len(kept)], r.accrued[:len(kept)]
}

// split conditions on each state of a slot. It gives their probabilities, and nil for one that cannot occur.
func (r *runs) split(slot, size int) (parts []*runs, chances []float64) {
	parts, chances = make([]*runs, size), make([]float64, size)
	total := 0.0
	for k, weight := range r.weights {
		state := r.at(k)[slot]
		if weight == 0 {
			continue
		} else if parts[state] == nil {
			parts[state] = &runs{width: r.width}
		}
		part := parts[state]
		part.states, part.weights, part.accrued = append(part.states, r.at(k)...), append(part.weights, weight), append(part.accrued, r.accrued[k])
		chances[state], total = chances[state]+weight, total+weight
	}
	for state, part := range parts {
		for k := 0; part != nil && k < len(part.weights); k++ {
			part.weights[k] /= chances[state]
		}
		chances[state] /= total
	}
	return parts, chances
}

// isCertain reports whether all runs agree on a slot.
func (r *runs) isCertain(slot int) bool {
	for k := range r.weights {
		if r.at(k)[slot] != r.states[slot] {
			return false
		}
	}
	return true
}
