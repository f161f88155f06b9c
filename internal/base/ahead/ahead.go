// Package ahead lets an idle core do work before its result is asked for.
package ahead

// Run calls each job in turn on a goroutine of its own. A job must come from
// sync.OnceValues, so that whoever needs its result gets it, or its panic, by calling it too.
func Run[T, E any](jobs []func() (T, E)) {
	go func() {
		// A panic comes again where the result is used, and is reported there.
		defer func() { _ = recover() }()
		for _, job := range jobs {
			_, _ = job()
		}
	}()
}
