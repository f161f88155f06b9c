package validate

import (
	"context"
	"io/fs"

	"github.com/bootvet/bootvet/internal/focus"
	"github.com/bootvet/bootvet/internal/load/input"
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
