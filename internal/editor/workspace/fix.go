package workspace

import (
	"context"
	"slices"

	"github.com/bootvet/bootvet/internal/focus"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/validate"
)

// Change is a file's text, as the editor has it, before and after.
type Change struct {
	Name, Before, After string
}

// Fix returns the changes that mend one finding of an open file. There are none if bootvet --fix would hold it back.
func (w *Workspace) Fix(ctx context.Context, name string, wanted validate.Finding) ([]Change, error) {
	return w.fix(ctx, name, func(_ *run, f validate.Finding) bool {
		return f.Rule == wanted.Rule && f.File == wanted.File && f.Line == wanted.Line && f.Column == wanted.Column &&
			f.Fingerprint == wanted.Fingerprint
	})
}

// FixAll is Fix for all the findings of an open file, and for those that their fixes uncover.
func (w *Workspace) FixAll(ctx context.Context, name string) ([]Change, error) {
	return w.fix(ctx, name, func(r *run, f validate.Finding) bool { return r.disk.Real(f.File) == r.real })
}

func (w *Workspace) fix(ctx context.Context, name string, isChosen func(*run, validate.Finding) bool) ([]Change, error) {
	r, err := w.start(ctx, name)
	if err != nil {
		return nil, err
	}
	defer r.end()
	r.check.MayFix = func(report *validate.Report) ([]bool, error) {
		may, err := r.settings().MayFix(report)
		if err != nil {
			// The check has said that the baseline cannot be read, and shows every finding.
			may = slices.Repeat([]bool{true}, len(report.Findings))
		}
		for i, f := range report.Findings {
			may[i] = may[i] && f.Fixable && isChosen(r, f)
		}
		return may, nil
	}
	repair, err := validate.Fix(focus.With(ctx, r.focus()), r.files, r.tree.paths(), r.check)
	if err != nil {
		return nil, err
	}
	var changes []Change
	for _, file := range repair.Files {
		name, real := r.identify(file.Name)
		change := Change{name, r.textOf(file.Name), string(file.Data)}
		if w.buffers[real] == nil {
			change.After = source.NewFile(name, change.After).Data
		}
		changes = append(changes, change)
	}
	return changes, nil
}

// Try returns the findings that an open file would have with another text.
func (w *Workspace) Try(ctx context.Context, name, text string) ([]validate.Finding, error) {
	r, err := w.start(ctx, name)
	if err != nil {
		return nil, err
	}
	defer r.end()
	r.put(r.real, []byte(text))
	found, err := r.judge(ctx)
	if err != nil || found.files[r.buffer.real] == nil {
		return nil, err
	}
	return found.files[r.buffer.real].Findings, nil
}
