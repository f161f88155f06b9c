package validate

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"slices"

	"github.com/bootvet/bootvet/internal/fix"
	"github.com/bootvet/bootvet/internal/load/input"
)

// Repair is what Fix would change.
type Repair struct {
	// Files are the changed files, sorted by name.
	Files []ChangedFile
	// Fixed are the findings that the changes remove.
	Fixed []Finding
	// Held are the findings of Report that have a fix which could not be proved safe.
	Held []HeldFix
	// Diff shows the changes as unified diffs of readable text, with secrets hidden.
	Diff string
	// Report is what a check gives after the changes.
	Report *Report
}

// ChangedFile is the new content of a file.
type ChangedFile struct {
	Name string
	Data []byte
}

// HeldFix is a finding whose fix was not made.
type HeldFix struct {
	Finding Finding
	// Reason says why, for people.
	Reason string
}

// Fix works out the changes for the findings that have one right answer, and writes nothing.
// It keeps a change only if the finding then goes, no error comes, and the nodes get
// nothing else that differs. A file that Butane generated is left alone.
func Fix(ctx context.Context, fsys fs.FS, paths []string, options Options) (*Repair, error) {
	if slices.Contains(paths, input.Stdin) {
		return nil, errors.New("standard input cannot be fixed: save it to a file first")
	}
	options.keepFixes = true
	c := &checker{check: func(files fix.Overlay, w *watch) (*Report, error) {
		options.watch = w
		report, err := Check(ctx, files, paths, options)
		if err == nil && options.MayFix != nil {
			err = keepAllowedFixes(report, options.MayFix)
		}
		return report, err
	}}
	now, err := c.stateOf(fix.Overlay{Base: fsys}, nil)
	if err != nil {
		return nil, err
	}
	repair := &Repair{}
	// A fix may uncover another, or clear the way for one that was held back.
	for {
		r, err := c.newRound(now)
		if err == nil {
			err = r.run()
		}
		if err != nil {
			return nil, err
		}
		now = r.end
		fixed := r.fixed()
		if len(fixed) == 0 {
			repair.Held = r.held()
			break
		}
		repair.Fixed = append(repair.Fixed, fixed...)
		repair.Diff += r.result.Preview(editsOf(fixed))
	}
	for _, name := range slices.Sorted(maps.Keys(now.files.Changed)) {
		repair.Files = append(repair.Files, ChangedFile{name, now.files.Changed[name]})
	}
	repair.Report = now.report
	return repair, nil
}

func keepAllowedFixes(report *Report, mayFix func(*Report) ([]bool, error)) error {
	may, err := mayFix(report)
	for i := range report.Findings {
		if f := &report.Findings[i]; i >= len(may) || !may[i] {
			f.Fixable, f.Fix, f.doubt = false, nil, ""
		}
	}
	return err
}
