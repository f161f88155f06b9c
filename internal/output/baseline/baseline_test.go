package baseline

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/bootvet/bootvet/validate"
)

func TestOfAlikeFindingsTheNewOneIsShown(t *testing.T) {
	finding := func(severity validate.Severity, message string) validate.Finding {
		return validate.Finding{File: "a.yaml", Rule: "unit/a", Fingerprint: "1", Severity: severity, Message: message}
	}
	old, name := finding(validate.Warning, "old"), filepath.Join(t.TempDir(), "known.json")
	b, err := ReadToRewrite(name)
	if err == nil {
		err = b.Write([]validate.Finding{old}, []string{"."})
	}
	if err == nil {
		b, err = Read(name)
	}
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		findings []validate.Finding
		want     string
	}{
		{[]validate.Finding{finding(validate.Warning, "new"), old}, "new"},
		{[]validate.Finding{old, old}, "old"},
		{[]validate.Finding{finding(validate.Warning, "reworded")}, ""},
		{[]validate.Finding{finding(validate.Info, "milder")}, ""},
		{[]validate.Finding{finding(validate.Error, "old")}, "old"},
	} {
		report, got := &validate.Report{Findings: c.findings}, ""
		b.Apply(report, []string{"."})
		for _, f := range report.Findings {
			got += f.Message
		}
		if got != c.want {
			t.Errorf("%q is shown, want %q", got, c.want)
		}
	}
}

func TestAMergeConflictIsPlaced(t *testing.T) {
	_, err := parse("known.json", []byte("{\"version\": 1, \"findings\": [\n<<<<<<< HEAD\n]}"))
	if err == nil || !strings.Contains(err.Error(), "line 2") {
		t.Errorf("got %v", err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(`{"version": 1, "findings": [{"file": "a", "rule": "b", "severity": "error", "fingerprint": "c"}]}`))
	f.Add([]byte(`{"version": 2`))
	f.Fuzz(func(t *testing.T, data []byte) {
		if b, err := parse("known.json", data); err == nil {
			b.Apply(&validate.Report{Findings: []validate.Finding{{File: "a", Rule: "b", Severity: validate.Error, Fingerprint: "c"}}}, []string{"."})
		} else if !strings.HasPrefix(err.Error(), "known.json") {
			t.Errorf("the error %q does not name the file", err)
		}
	})
}

func TestAWarningThatBootvetMadeAnErrorIsStillKnown(t *testing.T) {
	for _, c := range []struct {
		rule, grading string
		shown         int
	}{
		{"file/unknown-key", "", 0},
		{"file/unknown-key", `, "grading": 2`, 1},
		{"kubelet/removed-flag", "", 1},
	} {
		stored := `{"file": "a.yaml", "rule": "` + c.rule + `", "severity": "warning", "fingerprint": "1"` + c.grading + "}"
		b, err := parse("known.json", []byte(`{"version": 1, "findings": [`+stored+"]}"))
		if err != nil {
			t.Fatal(err)
		}
		report := &validate.Report{Findings: []validate.Finding{{File: "a.yaml", Rule: c.rule, Fingerprint: "1", Severity: validate.Error}}}
		b.Apply(report, []string{"."})
		if len(report.Findings) != c.shown {
			t.Errorf("with %s, %d findings are shown, want %d", stored, len(report.Findings), c.shown)
		}
	}
}
