package validate

import (
	"slices"
	"sync"

	"github.com/bootvet/bootvet/internal/load/boundary"
	"github.com/bootvet/bootvet/internal/load/input"
)

// confineFixes takes its fix from each finding that would change a file where a run may not write.
func confineFixes(findings []Finding, files *boundary.Files, paths []string) {
	checked := sync.OnceValue(func() *boundary.Files { return files.Checking(paths...) })
	isBarred := func(name string) bool { return name != input.Stdin && !checked().MayWrite(name) }
	for i := range findings {
		f := &findings[i]
		if f.Fixable && slices.ContainsFunc(f.editedFiles(), isBarred) {
			f.Fixable, f.Fix = false, nil
		}
	}
}

// editedFiles returns the files that a fix may change. A template's value lies in another than the finding.
func (f *Finding) editedFiles() []string {
	names := []string{f.File}
	for _, edit := range f.Fix {
		names = append(names, edit.File)
	}
	for _, edit := range f.edits {
		names = append(names, edit.At.File())
	}
	return names
}
