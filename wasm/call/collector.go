package call

import (
	"cmp"

	"limid/core"
	"limid/wasm/collector"
)

// tuneCollector allows for the solver's tables and some garbage, the request in its several forms, and the runtime.
func tuneCollector(memoryLimit int64, requestSize int) {
	const runtimeShare, most = 24 << 20, 3 << 30
	tables := cmp.Or(memoryLimit, core.DefaultMemory)
	collector.Tune(min(tables+tables/4+4*int64(requestSize)+runtimeShare, most))
}
