package validate_test

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/bootvet/bootvet/validate"
)

func check(t *testing.T, files fstest.MapFS, options validate.Options, paths ...string) *validate.Report {
	t.Helper()
	report, err := validate.Check(t.Context(), files, paths, options)
	if err != nil {
		t.Fatal(err)
	}
	if len(report.Summary.Faults) > 0 {
		t.Fatal(report.Summary.Faults)
	}
	return report
}

// endless is standard input that never ends.
type endless struct{}

func (endless) Read(p []byte) (int, error) { return len(p), nil }

func TestInputPastALimitIsRefusedAndTheRestChecked(t *testing.T) {
	// Gzip streams may be joined, which makes a large one cheaply.
	mebibyte := gzipOf(strings.Repeat("\x00", 1<<20))
	bombs := func(count, mebibytes int) string {
		var files []string
		for i := range count {
			files = append(files, fmt.Sprintf(`{"path": "/var/%d", "contents": {"compression": "gzip", "source": "data:;base64,%s"}}`,
				i, base64Of(strings.Repeat(mebibyte, mebibytes))))
		}
		return `{"ignition": {"version": "3.4.0"}, "storage": {"files": [` + strings.Join(files, ",") + `]}}`
	}
	nested := `{"ignition": {"version": "3.4.0"}}`
	for range 11 {
		nested = `{"ignition": {"version": "3.4.0", "config": {"merge": [{"source": "data:;base64,` + base64Of(nested) + `"}]}}}`
	}
	for _, c := range []struct {
		limit, text string
		stdin       io.Reader
	}{
		{limit: "larger than the limit of 128 MiB", stdin: endless{}},
		{limit: "decompresses past the limit of 128 MiB", text: bombs(1, 129)},
		{limit: "limit of 1 GiB", text: bombs(10, 120)},
		{limit: "limit of 200 levels", text: strings.Repeat(`{"ignition":`, 201)},
		{limit: "limit of 4,095 bytes", text: `{"ignition": {"version": "3.4.0"}, "storage": {"files": [{"path": "` + strings.Repeat("/a", 2048) + `"}]}}`},
		{limit: "limit of 10 levels", text: nested},
	} {
		files, path := oneFile("past.ign", c.text), "past.ign"
		files["other.ign"] = &fstest.MapFile{Data: []byte(`{"ignition": {}}`)}
		if c.stdin != nil {
			path = "-"
		}
		var got []string
		for _, f := range check(t, files, validate.Options{Stdin: c.stdin}, path, "other.ign").Findings {
			got = append(got, fmt.Sprint(f.Rule, strings.Contains(f.Message, c.limit)))
		}
		slices.Sort(got)
		if !slices.Equal(got, []string{"ignition/versionfalse", "input/limittrue"}) {
			t.Errorf("%s: got %v", c.limit, got)
		}
	}
}

func TestAPayloadThatGrowsAThousandfoldIsStillChecked(t *testing.T) {
	unit := strings.Repeat("# padding\n", 100_000) + "[Service]\nExecStart=/usr/bin/true\nRestrat=always\n"
	report := check(t, oneFile("node.ign", `{"ignition": {"version": "3.4.0"}, "storage": {"files": [{"path": "/etc/systemd/system/a.service",
		"contents": {"compression": "gzip", "source": "data:;base64,`+base64Of(gzipOf(unit))+`"}}]}}`), validate.Options{}, ".")
	if len(report.Findings) != 1 || !slices.Equal(report.Findings[0].Within, []string{"/etc/systemd/system/a.service:100003"}) {
		t.Errorf("got %+v", report.Findings)
	}
}
