package collector

import (
	"runtime"
	"runtime/debug"
)

// For JavaScript the collector stops the program (see build.sh), and Go then does not cap its share of the time. With no room
// under softLimit, it would run at every allocation. So each collection raises the limit, if need be, to leave some.
func init() { leaveRoomAfterNextCollection() }

// A sentinel is garbage at once. Its pointer keeps it from sharing a block with small values that live on.
type sentinel struct{ _ *sentinel }

func leaveRoomAfterNextCollection() {
	runtime.SetFinalizer(&sentinel{}, func(*sentinel) {
		debug.SetMemoryLimit(max(softLimit, limitWithRoom()))
		leaveRoomAfterNextCollection()
	})
}

// limitWithRoom returns the least limit under which the memory in use may grow by a quarter.
//
// Go takes from that room as much as all its memory is over the limit (memoryLimitHeapGoal, in runtime/mgcpacer.go).
// That includes free pages that it has not released, and it cannot release those that lie close between live ones.
func limitWithRoom() int64 {
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	inUse, free := int64(memory.Sys-memory.HeapIdle), int64(memory.HeapIdle-memory.HeapReleased)
	room := inUse / 4
	return inUse + max(room, (room+free)/2)
}
