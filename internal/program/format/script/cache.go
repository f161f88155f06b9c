package script

import (
	"sync"
)

// Cache saves time on shell scripts, which take the longest to read. Its zero
// value is ready to use, and goroutines may share it.
type Cache struct {
	// sound has the hashes of the scripts in which nothing was found, because a
	// fleet delivers the same ones to every cluster.
	sound sync.Map
}
