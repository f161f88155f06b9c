package validate_test

import (
	"io/fs"
	"testing"
	"testing/fstest"

	"github.com/bootvet/bootvet/validate"
)

func TestRootBoundsAnyFileSystem(t *testing.T) {
	const far = `{"ignition": {"version": "3.2.0"}, "storage": {"files": [{"path": "/etc/a", "mode": 644}]}}`
	files := fstest.MapFS{
		"far/a.ign":  {Data: []byte(far)},
		"site/a.ign": {Data: []byte("../far/a.ign"), Mode: fs.ModeSymlink},
	}
	for root, want := range map[string]struct{ findings, gaps, fixed int }{"site": {0, 1, 0}, ".": {1, 0, 1}, "": {1, 0, 0}} {
		options := validate.Options{Root: root}
		report, err := validate.Check(t.Context(), files, []string{"site"}, options)
		if err != nil {
			t.Fatal(err)
		}
		repair, err := validate.Fix(t.Context(), files, []string{"site"}, options)
		if err != nil {
			t.Fatal(err)
		}
		if len(report.Findings) != want.findings || len(report.Summary.Gaps()) != want.gaps || len(repair.Files) != want.fixed {
			t.Errorf("root %q: got %d findings, %d gaps and %d fixed files, want %+v",
				root, len(report.Findings), len(report.Summary.Gaps()), len(repair.Files), want)
		}
	}
}
