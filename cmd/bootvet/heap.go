package main

import (
	"os"
	"runtime"
	"runtime/debug"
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
