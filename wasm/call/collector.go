package call

import (
	"cmp"
	"math"
	"runtime"
	"runtime/debug"

	"limid/core"
)

// ballast is never touched, so it takes address space but no pages. The collector counts it as live, and so waits longer while the heap is small.
var ballast = make([]byte, 8<<20)

// softLimit is remembered because setting it stops the world, which a small call would feel.
var softLimit int64 = math.MaxInt64

// tuneCollector lets garbage pile up while the heap is small, because in
// WebAssembly each collection stops the only thread. Near the memory limit it
// collects eagerly, because linear memory never shrinks.
func tuneCollector(memoryLimit int64, requestSize int) {
	const runtimeShare, step = 24 << 20, 1 << 20
	runtime.KeepAlive(ballast)
	tables := cmp.Or(memoryLimit, core.DefaultMemory)
	if soft := min(tables+tables/4+4*int64(requestSize)+runtimeShare, 3<<30) / step * step; soft != softLimit {
		softLimit = soft
		debug.SetMemoryLimit(soft)
		debug.SetGCPercent(150)
	}
}
