// Package collector tunes Go's garbage collector for WebAssembly.
package collector

import (
	"math"
	"runtime"
	"runtime/debug"
)

// ballast is never touched, so it takes address space but no pages. The collector counts it as live, and so waits longer while the heap is small.
var ballast = make([]byte, 8<<20)

// softLimit is remembered because setting it stops the world, which a small call would feel.
var softLimit int64 = math.MaxInt64

// Tune lets garbage pile up while the heap is small, because each collection stops the
// only thread. Near the limit, in bytes, it collects eagerly, because linear memory never shrinks.
func Tune(limit int64) {
	const step = 1 << 20
	runtime.KeepAlive(ballast)
	if limit = limit / step * step; limit != softLimit {
		softLimit = limit
		debug.SetMemoryLimit(limit)
		debug.SetGCPercent(150)
	}
}
