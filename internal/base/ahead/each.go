package ahead

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

// Each calls do with each number below the count, on all cores, and returns when that is over or ctx has ended.
func Each(ctx context.Context, count int, do func(i int)) {
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), count) {
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < count && ctx.Err() == nil; i = int(next.Add(1)) - 1 {
				do(i)
			}
		})
	}
	workers.Wait()
}
