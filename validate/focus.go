package validate

import (
	"context"
	"io/fs"

	"github.com/bootvet/bootvet/internal/focus"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/text/source"
)

// findGroups walks the paths, unless the run has a focus.
func findGroups(ctx context.Context, fsys fs.FS, paths []string, leftOut func(name string) string) ([]*input.Group, error) {
	if f := focus.Of(ctx); f != nil {
		return input.Renew(f.Groups, fsys, paths), nil
	}
	return input.FindExcept(ctx, fsys, paths, leftOut)
}

// surveysBeyondFocus returns what the groups that are not checked show of those that are.
func surveysBeyondFocus(ctx context.Context) []input.Survey {
	if f := focus.Of(ctx); f != nil {
		return f.Others
	}
	return nil
}

// memoOf returns the trees that earlier runs have left, or nil.
func memoOf(ctx context.Context) *source.Memo {
	if f := focus.Of(ctx); f != nil {
		return &f.Memory.Trees
	}
	return nil
}

// scriptsOfRun returns the caches that all the clusters of a run share.
func scriptsOfRun(ctx context.Context) *focus.Scripts {
	if f := focus.Of(ctx); f != nil {
		return &f.Memory.Scripts
	}
	return new(focus.Scripts)
}
