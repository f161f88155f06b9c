package validate_test

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/bootvet/bootvet/validate"
)

// twoModes has a decimal mode on lines 13 and 16, and another in a second document on line 30.
const twoModes = `apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfig
metadata:
  name: 99-a
  labels: {machineconfiguration.openshift.io/role: worker}
spec:
  config:
    ignition: {version: 3.2.0}
    storage:
      files:
      - path: /etc/a
        contents: {source: "data:,a"}
        mode: 644
      - path: /etc/b
        contents: {source: "data:,b"}
        mode: 644
---
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfig
metadata:
  name: 99-c
  labels: {machineconfiguration.openshift.io/role: worker}
spec:
  config:
    ignition: {version: 3.2.0}
    storage:
      files:
      - path: /etc/c
        contents: {source: "data:,c"}
        mode: 644
    systemd:
      units:
      - name: c.service
        contents: |
          [Service]
          ExecStart=/usr/bin/true
`

const ignoreMode = "# bootvet:ignore ignition/decimal-mode it would reboot the pool"

// edited puts text above a line of twoModes, or at its end if the text starts with a space and #.
func edited(number int, text string) string {
	lines := strings.Split(twoModes, "\n")
	if strings.HasPrefix(text, " #") {
		lines[number-1] += text
	} else {
		lines[number-1] = text + "\n" + lines[number-1]
	}
	return strings.Join(lines, "\n")
}

func checkFile(t testing.TB, name, text string) *validate.Report {
	t.Helper()
	report, err := validate.Check(t.Context(), fstest.MapFS{name: {Data: []byte(text)}}, []string{name}, validate.Options{})
	if err != nil || len(report.Summary.Faults) > 0 {
		t.Fatal(err, report)
	}
	return report
}

func TestIgnoringInPlace(t *testing.T) {
	for _, c := range []struct {
		name    string
		line    int
		text    string
		ignored int
		want    string
	}{
		{"after a value", 13, " " + ignoreMode, 1, ""},
		{"above a key", 13, "        " + ignoreMode + "\n\n        # and another comment", 1, ""},
		{"above an item", 11, "      " + ignoreMode, 1, ""},
		{"above a list at the depth of its key", 10, ignoreMode, 2, ""},
		{"after a key", 6, " " + ignoreMode, 2, ""},
		{"at the top", 1, ignoreMode, 2, ""},
		{"at the top, before a separator", 1, ignoreMode + "\n---", 2, ""},
		{"before a separator", 17, ignoreMode, 1, ""},
		{"after a separator", 18, ignoreMode, 1, ""},
		{"several rules", 13, " #bootvet:ignore input/syntax, ignition/decimal-mode: why", 1, "input/unused-ignore"},
		{"annotation", 4, "  annotations: {bootvet/ignore: ignition/decimal-mode it would reboot the pool}", 2, ""},
		{"annotation of two lines", 4, "  annotations:\n    bootvet/ignore: |\n      input/syntax a\n      ignition/decimal-mode b", 2, "input/unused-ignore"},
		{"empty annotation", 4, "  annotations: {bootvet/ignore: ''}", 0, "input/invalid-ignore"},
		{"beside the finding", 12, " " + ignoreMode, 0, "input/unused-ignore"},
		{"at the end", 37, ignoreMode, 0, "input/unused-ignore"},
		{"after the | of a unit", 34, " " + ignoreMode, 0, "input/unused-ignore"},
		{"inside a unit", 36, "          " + ignoreMode, 0, "input/ignore-in-content"},
		{"on the first line of a unit", 35, "          " + ignoreMode, 0, "input/ignore-in-content"},
		{"on the last line of a unit", 37, "          " + ignoreMode, 0, "input/ignore-in-content"},
		{"inside an encoded file", 31, "      - {path: /etc/d, contents: {source: 'data:;base64," +
			base64.StdEncoding.EncodeToString([]byte(ignoreMode)) + "'}}", 0, "input/ignore-in-content"},
		{"no reason", 13, " # bootvet:ignore ignition/decimal-mode --", 0, "input/invalid-ignore"},
		{"no rule", 13, " # bootvet:ignore", 0, "input/invalid-ignore"},
		{"misspelt rule", 13, " # bootvet:ignore ignition/decimal-mod why", 0, "input/invalid-ignore"},
	} {
		for _, newline := range []string{"\n", "\r\n"} {
			report := checkFile(t, "a.yaml", strings.ReplaceAll(edited(c.line, c.text), "\n", newline))
			modes, others := 0, ""
			for _, f := range report.Findings {
				if f.Rule == "ignition/decimal-mode" {
					modes++
				} else if strings.HasPrefix(f.Rule, "input/") {
					others += f.Rule
				}
			}
			if report.Summary.Ignored != c.ignored || modes != 3-c.ignored || others != c.want {
				t.Errorf("%s, with %q: %d ignored, %d left and %q; want %d ignored and %q", c.name, newline, report.Summary.Ignored, modes, others, c.ignored, c.want)
			}
		}
	}
}

func TestAnIgnoreHoldsInAFileThatDoesNotParse(t *testing.T) {
	report := checkFile(t, "a.yaml", "# bootvet:ignore input/syntax a script mends it\n"+edited(4, "  namespace: a: b"))
	if len(report.Findings) > 0 || report.Summary.Ignored != 1 {
		t.Errorf("got %+v", report)
	}
}

func TestAnIgnoreHoldsInsideABootstrapConfig(t *testing.T) {
	report := checkFile(t, "bootstrap.ign", fmt.Sprintf(`{"ignition": {"version": "3.2.0"}, "storage": {"files": [
		{"path": "/opt/openshift/openshift/99-a.yaml", "contents": {"source": "data:;base64,%s"}}]}}`,
		base64.StdEncoding.EncodeToString([]byte(edited(1, ignoreMode)))))
	if report.Summary.Ignored != 2 || slices.ContainsFunc(report.Findings, func(f validate.Finding) bool { return strings.HasPrefix(f.Rule, "input/") }) {
		t.Errorf("got %+v", report)
	}
}

func TestAnIgnoreInASharedBaseIsUsedIfAnyClusterUsesIt(t *testing.T) {
	first, _, _ := strings.Cut(edited(13, " "+ignoreMode), "      - path: /etc/b")
	files := fstest.MapFS{
		"base/a.yaml":             {Data: []byte(first)},
		"base/kustomization.yaml": {Data: []byte("resources: [a.yaml]")},
		"old/kustomization.yaml":  {Data: []byte("resources: [../base]")},
		"new/kustomization.yaml": {Data: []byte(`resources: [../base]
patches:
- target: {kind: MachineConfig}
  patch: '[{"op": "replace", "path": "/spec/config/storage/files/0/mode", "value": 420}]'`)},
	}
	report, err := validate.Check(t.Context(), files, []string{"."}, validate.Options{})
	if err != nil || len(report.Findings) > 0 || report.Summary.Ignored != 1 {
		t.Errorf("got %+v, %v", report, err)
	}
}

func TestAnIgnoreInAButaneSourceCoversWhatIsGeneratedFromIt(t *testing.T) {
	files := fstest.MapFS{
		"a.bu":  {Data: []byte("variant: fcos\nversion: 1.5.0\nstorage:\n  files:\n  - path: /etc/a\n    mode: 644 " + ignoreMode)},
		"a.ign": {Data: []byte(`{"ignition": {"version": "3.4.0"}, "storage": {"files": [{"path": "/etc/a", "mode": 644}]}}`)},
	}
	report, err := validate.Check(t.Context(), files, []string{"."}, validate.Options{})
	if err != nil || len(report.Findings) > 0 || report.Summary.Ignored != 1 {
		t.Errorf("got %+v, %v", report, err)
	}
}

func TestFingerprintsSurviveMovesAndTellFindingsApart(t *testing.T) {
	fingerprints := func(text string) (all []string) {
		for _, f := range checkFile(t, "a.yaml", text).Findings {
			if f.Rule == "ignition/decimal-mode" {
				all = append(all, f.Fingerprint)
			}
		}
		slices.Sort(all)
		return slices.Compact(all)
	}
	before := fingerprints(twoModes)
	first, second, _ := strings.Cut(edited(11, "      - {path: /etc/new, mode: 0644}"), "---\n")
	if after := fingerprints(second + "---\n# moved\n" + first); len(before) != 3 || !slices.Equal(before, after) {
		t.Errorf("%v became %v", before, after)
	}
}

func FuzzIgnore(f *testing.F) {
	f.Add(uint8(12), " "+ignoreMode)
	f.Add(uint8(3), "  annotations: {bootvet/ignore: 'a, b: c'}")
	f.Fuzz(func(t *testing.T, line uint8, text string) { checkFile(t, "a.yaml", edited(1+int(line)%37, text)) })
}
