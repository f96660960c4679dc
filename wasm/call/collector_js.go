package call

import (
	"runtime"
	"runtime/debug"
)

// For JavaScript the collector stops the program (see build.sh), and Go then does not cap its share of the time. Once more
// was live than softLimit, it would run at every allocation. So after each collection the limit makes room for some garbage.
func init() { afterNextCollection() }

type sentinel struct{ _ *sentinel }

func afterNextCollection() {
	runtime.SetFinalizer(&sentinel{}, func(*sentinel) {
		var memory runtime.MemStats
		runtime.ReadMemStats(&memory)
		inUse := int64(memory.Sys - memory.HeapIdle)
		debug.SetMemoryLimit(max(softLimit, inUse+inUse/4))
		afterNextCollection()
	})
}
