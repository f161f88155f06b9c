package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
)

const (
	// heapFloor is how much may be allocated between two collections, however little is live.
	heapFloor = 32 << 20
	// goHeapFloor is the runtime's own, which grows with the percentage.
	goHeapFloor = 4 << 20
)

// ballast counts as live. It is never touched, and so takes no memory.
var ballast atomic.Pointer[[heapFloor]byte]

// collectRarely lets a single config run with no collection, and a fleet with
// few: it keeps so little live that the collector would run all the time.
func collectRarely() {
	if os.Getenv("GOGC") != "" {
		return
	}
	// Making the ballast now would itself start a collection, so it waits for the first.
	usual := debug.SetGCPercent(100 * heapFloor / goHeapFloor)
	runtime.AddCleanup(new([64]byte), func(percent int) {
		ballast.Store(new([heapFloor]byte))
		debug.SetGCPercent(percent)
	}, usual)
}

var isCollecting atomic.Bool

// collectBetweenClusters is called by a worker that has just let a cluster go. It collects before the runtime would,
// and gives its core to that. The runtime's own collections last much longer, and slow every write while they do.
func collectBetweenClusters(done, total int) {
	if done == total || os.Getenv("GOGC") != "" || !isCollecting.CompareAndSwap(false, true) {
		return
	}
	defer isCollecting.Store(false)
	heap := [...]metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(heap[:])
	live, inUse := heap[0].Value.Uint64(), heap[1].Value.Uint64()
	if inUse > live+max(live, heapFloor)/2 {
		runtime.GC()
	}
}
