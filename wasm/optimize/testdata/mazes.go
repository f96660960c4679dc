// This program prints what its functions compute. The test adds mazes of gotos to it.
package main

import (
	"fmt"
	"hash/crc32"
	"iter"
	"math"
	"runtime"
)

// walk is the state of a run through a maze, which mixes in each place that it passes.
type walk struct {
	trail uint32
	fuel  int
}

var mazes []func(*walk)

func (w *walk) pass(place uint32) { w.trail = w.trail*1664525 + 1013904223 + place }

func (w *walk) turns() bool {
	w.fuel--
	w.pass(0)
	return w.fuel > 0 && w.trail>>30 != 0
}

// deepen outgrows the stack, so every caller is resumed on a new one.
func (w *walk) deepen(levels int) {
	var frame [40]uint32
	frame[w.trail%40] = w.trail
	if levels > 0 {
		w.deepen(levels - 1)
	}
	w.pass(frame[7])
}

// box returns a number on the heap, which only its caller's frame keeps alive.
//
//go:noinline
func (w *walk) box() *[4]uint32 { return &[4]uint32{w.trail, 1, 2, 3} }

// collect now and then frees, and so overwrites, whatever a stack map leaves out.
func (w *walk) collect() {
	if w.trail>>29 == 0 {
		runtime.GC()
	}
}

func (w *walk) stumble() {
	var none *walk
	switch w.trail >> 26 {
	case 0:
		panic("on purpose")
	case 1:
		if survivesFaults {
			w.pass(none.trail)
		}
	case 2:
		if survivesFaults {
			w.pass([]uint32{1}[w.trail])
		}
	}
}

func (w *walk) recover() {
	w.collect()
	if recover() != nil {
		w.pass(1)
	}
}

func (w *walk) pull() {
	next, stop := iter.Pull(func(yield func(uint32) bool) {
		for i := uint32(0); yield(i * i); i++ {
			runtime.Gosched()
		}
	})
	defer stop()
	for range 3 {
		square, _ := next()
		w.pass(square)
	}
}

func fresh() []byte {
	bytes := make([]byte, 900)
	for i := range bytes {
		bytes[i] = byte(i%251 + 1)
	}
	return bytes
}

//go:noinline
func assign[T any](to, from, cleared *T) {
	var zero T
	*to, *cleared = *from, zero
}

var assignments []func([]byte)

func main() {
	for i, maze := range mazes {
		for seed := range uint32(4) {
			w, done := &walk{trail: seed << 29, fuel: 200}, make(chan bool)
			go func() {
				defer close(done)
				defer w.recover()
				maze(w)
			}()
			<-done
			fmt.Println("maze", i, w.trail, w.fuel)
		}
	}
	for size := range 290 {
		for _, shift := range []int{-200, -17, -1, 0, 1, 9, 300} {
			bytes := fresh()
			copy(bytes[200+shift:][:size], bytes[200:])
			fmt.Println("copy", size, shift, crc32.ChecksumIEEE(bytes))
		}
		bytes := fresh()
		clear(bytes[3:][:size])
		fmt.Println("clear", size, crc32.ChecksumIEEE(bytes))
	}
	numbers := []float64{math.NaN(), math.Inf(-1), -1, math.Copysign(0, -1), 0, 2.5, math.Inf(1)}
	for _, x := range numbers {
		for _, y := range numbers {
			fmt.Println("extremes", x, y, min(x, y), max(x, y))
		}
	}
	for size, assignment := range assignments {
		bytes := fresh()
		assignment(bytes)
		fmt.Println("assignment", size, crc32.ChecksumIEEE(bytes))
	}
}
