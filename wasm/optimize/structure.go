package main

import (
	"maps"
	"slices"
)

// restructure replaces a function's dispatch loop with true loops and direct
// branches, which a host can predict and keep in registers.
//
// A goroutine still resumes by its PC, and a jump into the middle of a loop does
// likewise. The function, and each loop with such an entry, starts by testing
// the PC, which every other way in sets to 0. Stack traces need Go's own PCs, so renumbering is optional.
func restructure(f *function, roles map[instruction]role, renumbers bool) error {
	segments, err := readSegments(f, roles)
	if segments == nil {
		return err
	}
	// The first segment is the last root, so that it comes first.
	roots := slices.DeleteFunc(slices.Clone(segments), func(s *segment) bool { return s != segments[0] && !s.recovers })
	slices.Reverse(roots)
	absorb(nestsOf(roots, segments))
	nests := nestsOf(roots, segments)
	markEntries(nests)
	if renumbers && !f.record.isAssembly() {
		renumber(f, nests)
	}

	w := writer{code: slices.Clone(fetchSP)}
	w.sequence(nests, segments[0])
	f.code = append(w.code, trap, end)
	return nil
}

type writer struct {
	code []instruction
	// labels hold, for each open construct, the nest that a branch to it leads to, or nil.
	labels []*nest
}

func (w *writer) write(code ...instruction) { w.code = append(w.code, code...) }

func (w *writer) open(construct instruction, leadsTo *nest) {
	w.write(construct)
	w.labels = append(w.labels, leadsTo)
}

func (w *writer) close() {
	w.write(end)
	w.labels = w.labels[:len(w.labels)-1]
}

// sequence writes nests in order, each after the end of a block, and goes to start where the PC is 0.
func (w *writer) sequence(nests []*nest, start *segment) {
	for _, n := range slices.Backward(nests) {
		w.open(block, n)
	}
	w.dispatch(nests, start)
	for i, n := range nests {
		w.close()
		if n.body == nil {
			w.segment(n.head, nests[i+1:])
			continue
		}
		w.open(loop, n)
		w.sequence(n.body, n.head)
		w.close()
		w.write(trap)
	}
}

// dispatch goes towards the segment that a PC other than 0 names. Where start is the only entry, there is nothing to test.
func (w *writer) dispatch(nests []*nest, start *segment) {
	segments := inOrder(nests)
	if !slices.ContainsFunc(segments, func(s *segment) bool { return s.entry && s != start }) {
		return
	}
	labels := map[int]int{}
	for _, s := range segments {
		for _, pc := range s.pcs {
			labels[pc], _ = w.labelOf(s)
		}
	}
	pcs := slices.Sorted(maps.Keys(labels))
	var table []int
	for _, pc := range pcs {
		// Control never arrives with a PC that is left out, and runs of one label compress best.
		for len(table) <= pc-pcs[0] {
			table = append(table, labels[pc])
		}
	}
	// The last label serves all greater PCs.
	for len(table) > 1 && table[len(table)-1] == table[len(table)-2] {
		table = table[:len(table)-1]
	}
	label, _ := w.labelOf(start)
	w.write(get(pcLocal), i32IsZero, with(opBrIf, label))
	w.write(get(pcLocal), constant(pcs[0]), i32Sub, with(opBrTable, append([]int{len(table) - 1}, table...)...))
}

func (w *writer) segment(s *segment, following []*nest) {
	for steps := s.steps; len(steps) > 0; steps = steps[1:] {
		switch i := steps[0]; {
		case i.to != nil && len(steps) == 1 && len(following) > 0 && following[0].head == i.to:
			w.setPC(following[0], i.to)
		case i.to != nil:
			w.branch(i.op(), i.to)
		case i.instruction == ifTrue && steps[1].instruction == with(opBr) && steps[2].instruction == end:
			w.branch(opBrIf, steps[1].to)
			steps = steps[2:]
		case i.depth() > 0:
			w.open(i.instruction, nil)
		case i.depth() < 0:
			w.close()
		default:
			w.write(i.instruction)
		}
	}
}

func (w *writer) branch(op byte, to *segment) {
	label, n := w.labelOf(to)
	w.setPC(n, to)
	w.write(with(op, label))
}

// setPC tells a loop that dispatches which of its segments to go to.
func (w *writer) setPC(n *nest, to *segment) {
	switch {
	case !n.dispatches():
	case to == n.head:
		w.write(constant(0), set(pcLocal))
	default:
		w.write(constant(to.pcs[0]), set(pcLocal))
	}
}

// labelOf returns the innermost label that leads towards a segment, and its nest.
func (w *writer) labelOf(s *segment) (int, *nest) {
	for i, n := range slices.Backward(w.labels) {
		if n != nil && slices.Contains(n.members, s) {
			return len(w.labels) - 1 - i, n
		}
	}
	panic("a branch leads backwards into no loop")
}
