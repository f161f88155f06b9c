package validate

import (
	"fmt"
	"path"
	"slices"

	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/text/secret"
)

// Gaps returns those of Skipped that look like node config.
func (s Summary) Gaps() []Skipped {
	return slices.DeleteFunc(slices.Clone(s.Skipped), func(each Skipped) bool { return !each.Gap })
}

// pendingGap is a gap that may yet be closed, by another cluster that reads its file.
type pendingGap struct {
	Skipped
	// judged is as in origin.
	judged bool
}

func (r *result) noteGaps(c *input.Cluster) {
	for _, gap := range c.Gaps {
		skipped := Skipped{File: gap.File, Reason: secret.Prose(gap.Reason), Gap: true, Cause: string(gap.Cause), Line: gap.Line()}
		if skipped.Line > 0 {
			skipped.Reason = fmt.Sprintf("line %d: %s", skipped.Line, secret.Sentence(skipped.Reason, gap.At))
		}
		r.gaps = append(r.gaps, pendingGap{skipped, c.Borrowed[path.Clean(gap.File)]})
	}
}
