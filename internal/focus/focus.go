// Package focus narrows a run of package validate to some clusters of input that was walked before. It travels in the
// run's context, as a trace does in net/http's, which keeps what only an editor needs out of the public API.
package focus

import (
	"context"

	"github.com/bootvet/bootvet/internal/load/input"
)

// Focus is the part of the input that a run is about.
type Focus struct {
	// Groups are checked, in place of all that a walk of the paths would find.
	Groups []*input.Group
	// Others is what the rest of the input shows of them.
	Others []input.Survey
}

type key struct{}

// With returns a context whose runs have the focus.
func With(ctx context.Context, f *Focus) context.Context { return context.WithValue(ctx, key{}, f) }

// Of returns the focus of a run, or nil if that is about all of its input.
func Of(ctx context.Context) *Focus {
	f, _ := ctx.Value(key{}).(*Focus)
	return f
}
