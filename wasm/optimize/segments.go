package main

import (
	"errors"
	"slices"
)

// Go's assembler (cmd/internal/obj/wasm) cuts a function into segments, after
// each basic block and each call, so that a goroutine can resume at any of them:
//
//	block            a branch here returns 1, which unwinds the stack
//	  loop           a jump sets the PC and branches here
//	    block block block
//	      br_table on the PC
//	    end SEGMENT end SEGMENT end SEGMENT
//	  end
//	  unreachable
//	end
//	i32.const 1
//
// A function that needs no outer block or no loop has none.
type segment struct {
	// steps end in a branch, a return or a trap.
	steps []step
	// pcs are those that the table sends here.
	pcs []int
	// entry says that control can arrive from outside the loops around the segment.
	entry bool
	// recovers says that it can arrive from the runtime alone, after a panic.
	recovers bool
}

// step is an instruction. A branch out of its segment has an opcode alone, and leads to a segment or to unwinding.
type step struct {
	instruction
	to *segment
}

var unwinding = &segment{}

func (s *segment) add(code ...instruction) {
	for _, i := range code {
		s.steps = append(s.steps, step{instruction: i})
	}
}

func (s *segment) last() step {
	if len(s.steps) == 0 {
		return step{}
	}
	return s.steps[len(s.steps)-1]
}

// successors are the segments that s branches to, with the one that follows it in Go's order last.
func (s *segment) successors(yield func(*segment) bool) {
	for _, i := range s.steps {
		if i.to != nil && !yield(i.to) {
			return
		}
	}
}

// readSegments returns nil for a function of one piece.
func readSegments(f *function, roles map[instruction]role) ([]*segment, error) {
	code := f.code[len(fetchSP):]
	opened := slices.IndexFunc(code, func(i instruction) bool { return i != block && i != loop })
	if code[opened] != get(pcLocal) || code[opened+1].op() != opBrTable {
		return nil, nil
	}
	r := reader{start: f.address(0), code: code[opened+3:], roles: roles}
	var segments []*segment
	table := code[opened+1].operands()
	for pc := range table.number() + 1 {
		target := table.number()
		if target == len(segments) {
			segments = append(segments, &segment{entry: pc == 0})
		}
		segments[target].pcs = append(segments[target].pcs, pc)
		r.byPC = append(r.byPC, segments[target])
	}
	r.around = code[:opened]
	for i, s := range segments {
		r.around = r.around[:len(r.around)-1]
		if err := r.read(s); err != nil {
			return nil, err
		}
		s.goOn(segments[i+1:])
	}
	for _, s := range segments {
		s.inlineExits()
	}
	return segments, nil
}

type reader struct {
	// start is the function's own address.
	start instruction
	code  []instruction
	roles map[instruction]role
	byPC  []*segment
	// around are the constructs that are open around the segment, and depth counts those within it.
	around []instruction
	depth  int
}

func (r *reader) next() instruction {
	i := r.code[0]
	r.skip(1)
	return i
}

func (r *reader) skip(n int) { r.code = r.code[n:] }

// leaves returns the construct that a branch leads to, if that is outside the segment.
func (r *reader) leaves(branch instruction) instruction {
	if op := branch.op(); op != opBr && op != opBrIf || branch.operand() < r.depth {
		return ""
	}
	return r.around[len(r.around)-1-(branch.operand()-r.depth)]
}

func (r *reader) read(s *segment) error {
	for {
		switch i := r.next(); {
		case i == end && r.depth == 0:
			return nil
		case r.roles[i] == final, r.roles[i] == faulting:
			// The callee's result, which says to unwind, becomes the caller's in place of
			// what Go does with it: br_if, return, or "if unreachable end".
			if r.skip(len(fetchSP)); r.next() == ifTrue {
				r.skip(2)
			}
			if s.add(i, ret); r.roles[i] == faulting {
				s.endInTrap()
			}
		case instructionOf[r.roles[i]] != "":
			// The push and the PC go. The two arguments are on the stack, and the result follows them.
			r.skip(len(fetchSP) + 1)
			s.steps = s.steps[:len(s.steps)-pushLength-1]
			s.add(get(spLocal), get(spLocal), with(opF64Load, 3, 0), get(spLocal), with(opF64Load, 3, 8), instructionOf[r.roles[i]], with(opF64Store, 3, 16))
		case r.roles[i] == leaf && startsWith(r.code, fetchSP...) && r.leaves(r.code[len(fetchSP)]) == block:
			// The return address, three steps back, need not tell this call from others, and no goroutine resumes after it.
			r.skip(len(fetchSP) + 1)
			s.steps[len(s.steps)-3].instruction = r.start
			s.add(i, fetchSP[0], fetchSP[1], discard)
		case i.op() == opI32Const && r.code[0] == set(pcLocal) && r.leaves(r.code[1]) == loop:
			r.skip(2)
			s.steps = append(s.steps, step{with(opBr), r.byPC[min(i.operand(), len(r.byPC)-1)]})
		case i.op() == opBrIf && r.leaves(i) == block:
			s.steps = append(s.steps, step{with(opBrIf), unwinding})
		case r.leaves(i) != "":
			return errors.New("it branches in a way that Go's assembler does not")
		default:
			r.depth += i.depth()
			if r.roles[i] == recovering {
				s.entry, s.recovers = true, true
			}
			s.add(i)
		}
	}
}

// inlineExits writes out each branch to a trap or to unwinding. Those are all alike, and labels are not, so they compress better.
func (s *segment) inlineExits() {
	var steps []step
	for _, i := range s.steps {
		exit := []step{{instruction: trap}}
		if i.to == unwinding {
			exit = []step{{instruction: constant(1)}, {instruction: ret}}
		} else if i.to == nil || i.to.steps[0].instruction != trap {
			steps = append(steps, i)
			continue
		}
		if i.op() == opBrIf {
			exit = slices.Concat([]step{{instruction: ifTrue}}, exit, []step{{instruction: end}})
		}
		steps = append(steps, exit...)
	}
	s.steps = steps
}

// endInTrap puts a trap in place of all that follows the last branch or construct.
func (s *segment) endInTrap() {
	kept := len(s.steps)
	for kept > 0 && s.steps[kept-1].depth() == 0 && s.steps[kept-1].to == nil {
		kept--
	}
	s.steps = append(s.steps[:kept], step{instruction: trap})
}

// goOn spells out the fall into the following segment, which after a call is an entry.
func (s *segment) goOn(following []*segment) {
	switch last := s.last(); {
	case last.instruction == with(opBr), last.instruction == ret, last.instruction == trap:
	case len(following) == 0:
		s.add(trap)
	default:
		s.steps = append(s.steps, step{with(opBr), following[0]})
		following[0].entry = following[0].entry || last.to == unwinding
	}
}
