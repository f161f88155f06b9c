package script

import (
	"hash/maphash"
	"sync"
)

// Cache saves time on shell scripts, which take the longest to read. Its zero
// value is ready to use, and goroutines may share it.
type Cache struct {
	// sound has the hashes of the scripts in which nothing was found, because a
	// fleet delivers the same ones to every cluster.
	sound sync.Map
}

var seeds = [2]maphash.Seed{maphash.MakeSeed(), maphash.MakeSeed()}

// hashOf is long enough that no two scripts of a run share one.
func hashOf(script string) [2]uint64 {
	return [2]uint64{maphash.String(seeds[0], script), maphash.String(seeds[1], script)}
}
