package table

import "sync"

var loaders []func()

// Lazy is sync.OnceValue for a large table that most runs need, which Preload
// can then parse ahead of its use. Call it only to initialise a package variable.
func Lazy[T any](parse func() T) func() T {
	once := sync.OnceValue(parse)
	loaders = append(loaders, func() { once() })
	return once
}

// Preload parses every Lazy table. A core that is idle while the input is read has time for it.
func Preload() {
	for _, load := range loaders {
		load()
	}
}
