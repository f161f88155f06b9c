package validate_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/bootvet/bootvet/internal/testkit/ruletest"
	"github.com/bootvet/bootvet/validate"
)

// applyEdits makes the edits as an editor would, by lines and characters.
func applyEdits(data string, edits []validate.Edit) string {
	offset := func(line, column int) int {
		lines := strings.SplitAfter(data, "\n")
		return len(strings.Join(lines[:line-1], "")) + len(string([]rune(lines[line-1])[:column-1]))
	}
	for _, e := range slices.Backward(edits) {
		data = data[:offset(e.Line, e.Column)] + e.Text + data[offset(e.EndLine, e.EndColumn):]
	}
	return data
}

func TestTheEditsOfEachExampleRemoveItsFinding(t *testing.T) {
	count := func(findings []validate.Finding, rule string) int {
		return len(slices.DeleteFunc(slices.Clone(findings), func(f validate.Finding) bool { return f.Rule != rule }))
	}
	tried := 0
	for _, r := range validate.Rules() {
		files, options := ruletest.Unpack(t, r.Bad)
		if options.ShellCheck {
			continue
		}
		before := check(t, files, options, ".").Findings
		i := slices.IndexFunc(before, func(f validate.Finding) bool { return f.Rule == r.ID && len(f.Fix) > 0 })
		if i < 0 {
			continue
		}
		tried++
		file := files[before[i].Fix[0].File]
		file.Data = []byte(applyEdits(string(file.Data), before[i].Fix))
		if after := check(t, files, options, ".").Findings; !before[i].Fixable || count(after, r.ID) >= count(before, r.ID) {
			t.Errorf("%s: after %+v come %+v", r.ID, before[i].Fix, after)
		}
	}
	if tried < 20 {
		t.Errorf("only %d examples have edits", tried)
	}
}

func TestEditsShowNoSecretAndNoEncodedPayload(t *testing.T) {
	const unit = "[Service]\nexecstart=/usr/bin/app --password=hunter2hunter2\n"
	for name, contents := range map[string]string{
		"a line with a secret": "inline: |\n        " + strings.ReplaceAll(unit, "\n", "\n        "),
		"base64":               "source: data:;base64," + base64Of(unit),
	} {
		source := "variant: fcos\nversion: 1.5.0\nstorage:\n  files:\n  - path: /etc/systemd/system/a.service\n    contents:\n      " + contents
		findings := check(t, oneFile("a.bu", source), validate.Options{}, ".").Findings
		if len(findings) != 1 || !findings[0].Fixable || findings[0].Fix != nil {
			t.Errorf("%s: got %+v", name, findings)
		}
	}
}

func TestAFindingEndsOnItsLastLine(t *testing.T) {
	const source = "variant: fcos\nversion: 1.5.0\nstorage:\n  files:\n  - path: /etc/a\n    mode: |\n      one\n      two\n"
	f := check(t, oneFile("a.bu", source), validate.Options{}, ".").Findings[0]
	if got := [...]int{f.Line, f.Column, f.EndColumn, f.EndLine, f.EndLineColumn}; got != [...]int{6, 11, 12, 8, 10} {
		t.Errorf("got %v in %+v", got, f)
	}
	if f.Effect == "" || f.Message != f.Problem+"; "+f.Effect {
		t.Errorf("the message is not its parts: %+v", f)
	}
}

func TestIgnoresWithoutAFile(t *testing.T) {
	const (
		rule   = "unit/unknown-directive"
		source = "variant: fcos\nversion: 1.5.0\nsystemd: {units: [{name: a.service, contents: \"[Service]\\nExecStart=true\\nRestrat=no\"}]}\n"
	)
	files := oneFile("lab/edge/a.bu", source)
	for _, c := range []struct {
		ignore  validate.Ignore
		ignored int
	}{
		{validate.Ignore{Rule: rule}, 1},
		{validate.Ignore{Rule: "unit/bad-value"}, 0},
		{validate.Ignore{Rule: rule, Paths: []string{"./lab"}}, 1},
		{validate.Ignore{Rule: rule, Paths: []string{"**/*.bu"}, Within: "a.service"}, 1},
		{validate.Ignore{Rule: rule, Paths: []string{"prod"}}, 0},
		{validate.Ignore{Rule: rule, Within: "b.service"}, 0},
	} {
		report := check(t, files, validate.Options{Ignore: []validate.Ignore{c.ignore}}, ".")
		if report.Summary.Ignored != c.ignored || len(report.Findings) != 1-c.ignored {
			t.Errorf("%+v gives %+v", c.ignore, report)
		}
	}
	for _, wrong := range []validate.Ignore{{Rule: "unit/no-such-rule"}, {Rule: rule, Paths: []string{"["}}} {
		if _, err := validate.Check(t.Context(), files, []string{"."}, validate.Options{Ignore: []validate.Ignore{wrong}}); err == nil {
			t.Errorf("%+v was taken", wrong)
		}
	}
}
