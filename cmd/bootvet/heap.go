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
	heapFloor = 40 << 20
	// goHeapFloor is the runtime's own, which grows with the percentage.
	goHeapFloor = 4 << 20
	// usualPercent is the runtime's too.
	usualPercent = 100
)

// collectRarely lets a single config run with no collection, and a fleet with
// few: it keeps so little live that the collector would run all the time.
func collectRarely() {
	if os.Getenv("GOGC") == "" {
		leaveRoom(0)
	}
}

// leaveRoom puts the next collection off by a little more than the floor, and does so again after each.
func leaveRoom(live uint64) {
	const room = heapFloor + heapFloor/4
	debug.SetGCPercent(usualPercent + int(100*room/max(live, goHeapFloor)))
	runtime.AddCleanup(new([64]byte), func(struct{}) {
		live, _ := heapSizes()
		leaveRoom(live)
	}, struct{}{})
}

func heapSizes() (live, inUse uint64) {
	heap := [...]metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(heap[:])
	return heap[0].Value.Uint64(), heap[1].Value.Uint64()
}

var isCollecting atomic.Bool

// collectBetweenClusters is called by a worker that has just let a cluster go. It collects before the runtime would,
// and gives its core to that. The runtime's own collections last much longer, and slow every write while they do.
func collectBetweenClusters(done, total int) {
	if done == total || os.Getenv("GOGC") != "" || !isCollecting.CompareAndSwap(false, true) {
		return
	}
	defer isCollecting.Store(false)
	if live, inUse := heapSizes(); inUse > live+max(live, heapFloor) {
		runtime.GC()
	}
}
