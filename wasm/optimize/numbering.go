package main

import "slices"

// renumber gives the segments the PCs 0, 1, 2 and so on, as they will be written. The table that resumes
// a goroutine then counts up, and so compresses well. The return addresses and the record change to match.
func renumber(f *function, nests []*nest) {
	segments := inOrder(nests)
	// goPCs has Go's PC for each new one that is a return address, and 0 for the others.
	goPCs, numbers := make([]int, len(segments)), map[int]int{}
	r := f.record
	recovering := slices.IndexFunc(segments, func(s *segment) bool { return slices.Contains(s.pcs, r.deferReturn) })
	for pc, s := range segments {
		numbers[s.pcs[0]], s.pcs = pc, []int{pc}
	}
	if r.deferReturn != 0 {
		// After a fault, the collector takes the PC that follows for a return address.
		goPCs = append(goPCs, 0, r.deferReturn+1)
		r.deferReturn = len(segments)
		segments[recovering].pcs = append(segments[recovering].pcs, r.deferReturn)
	}
	for _, s := range segments {
		for at, i := range s.steps {
			goPC, isReturn := f.returnAddress(i.instruction)
			if !isReturn || at < 2 || s.steps[at-2].instruction != setSP {
				continue
			}
			pc, known := numbers[goPC]
			if !known {
				pc, goPCs = len(goPCs), append(goPCs, 0)
			}
			goPCs[pc], s.steps[at].instruction = goPC, f.address(pc)
		}
	}
	// Only the call that grows the stack has no frame yet, and it returns to PC 0.
	r.frameSizes = pcTable{0, r.frameSize()}
	r.stackMaps = r.stackMaps.renumbered(goPCs)
}

// renumbered returns the table in the new PCs. The runtime reads it just before a return address, so the other PCs extend a run.
func (t pcTable) renumbered(goPCs []int) (moved pcTable) {
	for pc, goPC := range goPCs {
		for t != nil && goPC != 0 && len(moved) < pc {
			moved = append(moved, t[goPC-1])
		}
	}
	return moved
}
