package main

import "slices"

// nameFrame keeps a function's address and the size of its frame in locals, and finds its parameters from the
// frame's end. Then all functions take, use and leave their frames in the same bytes. A host folds the constants back in.
func nameFrame(f *function) {
	frame := f.record.frameSize()
	if frame == 0 {
		return
	}
	const stackSmall = 128 // from internal/abi/stack.go
	raise := func(by ...instruction) []instruction {
		return slices.Concat([]instruction{get(spLocal)}, by, []instruction{i32Add, with(opLocalTee, spLocal), setSP})
	}
	code := fromFrameEnd(f.code[len(fetchSP):], frame)
	code = replace(code, []instruction{f.address(0)}, get(selfLocal), extend)
	code = replace(code, []instruction{get(spLocal), constant(frame), i32Sub}, get(spLocal), get(frameLocal), i32Sub)
	code = replace(code, []instruction{constant(frame - stackSmall), i32Add, i32AtMostU}, get(frameLocal), constant(stackSmall), i32Sub, i32Add, i32AtMostU)
	code = replace(code, append(raise(constant(frame)), raise(constant(8))...), raise(get(frameLocal), constant(8), i32Add)...)
	f.code = slices.Concat(fetchSP, []instruction{constant(f.number * pcsOfFunction), constant(frame), set(frameLocal), set(selfLocal)}, code)
}

// fromFrameEnd turns each access to SP + offset beyond the frame into one to (SP + frame) + (offset - frame).
func fromFrameEnd(code []instruction, frame int) []instruction {
	var out tail
	for _, i := range code {
		if back := out.afterAddress(i); back >= 0 && out.at(back+1) == get(spLocal) && i.offset() > frame {
			out, i = slices.Insert(out, len(out)-back, get(frameLocal), i32Add), i.withOffset(i.offset()-frame)
		}
		out = append(out, i)
	}
	return out
}

func replace(code, old []instruction, by ...instruction) (replaced []instruction) {
	for len(code) > 0 {
		if startsWith(code, old...) {
			replaced, code = append(replaced, by...), code[len(old):]
		} else {
			replaced, code = append(replaced, code[0]), code[1:]
		}
	}
	return replaced
}
