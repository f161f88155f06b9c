// Package focus narrows a run of package validate to some clusters: those of an earlier walk, or those that a change reaches.
// It travels in the run's context, as a trace does in net/http's, which keeps what only the command needs out of the public API.
package focus

import (
	"context"

	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/load/reach"
	"github.com/bootvet/bootvet/internal/program/format/script"
	"github.com/bootvet/bootvet/internal/text/shell"
	"github.com/bootvet/bootvet/internal/text/source"
)

// Focus is the part of the input that a run is about.
type Focus struct {
	// Groups are checked, in place of all that a walk of the paths would find.
	Groups []*input.Group
	// Others is what the rest of the input shows of them.
	Others []input.Survey
	Memory *Memory
}

// Memory is what one run leaves to the next, so that a text which is as it was is not parsed again.
// It changes no result. Its zero value is ready to use.
type Memory struct {
	Trees   source.Memo
	Scripts Scripts
}

// Scripts are the caches of shell scripts.
type Scripts struct {
	Parsed  shell.Shared
	Checked script.Cache
}

type key struct{}

// With returns a context whose runs have the focus.
func With(ctx context.Context, f *Focus) context.Context { return context.WithValue(ctx, key{}, f) }

// Of returns the focus of a run, or nil if that is about all of its input.
func Of(ctx context.Context) *Focus {
	f, _ := ctx.Value(key{}).(*Focus)
	return f
}

type changesKey struct{}

// OnChanges returns a context whose checks report only on the clusters that some changes reach.
func OnChanges(ctx context.Context, changes reach.Request) context.Context {
	return context.WithValue(ctx, changesKey{}, changes)
}

// ChangesOf returns the changes that narrow a run, if any do.
func ChangesOf(ctx context.Context) (changes reach.Request, found bool) {
	changes, found = ctx.Value(changesKey{}).(reach.Request)
	return changes, found
}
