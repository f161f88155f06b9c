package validate_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/bootvet/bootvet/internal/testkit/ruletest"
	"github.com/bootvet/bootvet/validate"
)

func TestEveryRuleIsDocumentedAndHoldsOnItsExamples(t *testing.T) {
	id := regexp.MustCompile(`^(input|ignition|unit|exec|node|kubelet|file|network|kernel|tls|mco|manifest|install|tuned|tuning)/[a-z0-9]+(-[a-z0-9]+)*$`)
	seen := map[string]bool{}
	for _, r := range validate.Rules() {
		if !id.MatchString(r.ID) || seen[r.ID] || r.Summary == "" || strings.HasSuffix(r.Summary, ".") || r.Explanation == "" {
			t.Errorf("%s needs an id of its own, a summary without a full stop, and an explanation", r.ID)
		}
		seen[r.ID] = true
		t.Run(r.ID, func(t *testing.T) {
			t.Parallel()
			bad := ruletest.Check(t, r.Bad)
			i := slices.IndexFunc(bad, func(f validate.Finding) bool { return f.Rule == r.ID })
			if i < 0 {
				t.Errorf("the bad example gives only %+v", bad)
			} else if bad[i].Hint == "" || bad[i].Line < 1 {
				t.Errorf("the finding has no hint or no line: %+v", bad[i])
			} else if bad[i].Severity != r.Severity {
				t.Errorf("the rule's usual severity is %q, but its bad example gives %+v", r.Severity, bad[i])
			}
			for _, f := range ruletest.Check(t, r.Good) {
				if f.Rule == r.ID || f.Severity == validate.Error {
					t.Errorf("the good example gives %+v", f)
				}
			}
		})
	}
}

// TestEveryFixHolds fixes each rule's bad example. Fix drops a change that does
// not remove its finding, so a rule whose edits are wrong would otherwise go unnoticed.
func TestEveryFixHolds(t *testing.T) {
	for _, r := range validate.Rules() {
		t.Run(r.ID, func(t *testing.T) {
			files, options := ruletest.Unpack(t, r.Bad)
			ruletest.NeedPrograms(t, options)
			repair, err := validate.Fix(t.Context(), files, []string{"."}, options)
			if err != nil {
				t.Fatal(err)
			}
			for _, f := range repair.Report.Findings {
				if validate.HasFix(f) && f.Severity != validate.Info {
					t.Errorf("the fix of %s at %v is not kept", f.Rule, f.Within)
				}
			}
		})
	}
}

// FuzzCheck runs every rule, and every fix, on what becomes of the examples.
func FuzzCheck(f *testing.F) {
	for _, r := range validate.Rules() {
		if !strings.Contains(r.Bad, "␛2MB") {
			f.Add(r.Bad[strings.Index("\n"+r.Bad, "\n-- "):])
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		files, options := ruletest.Unpack(t, "-- README --\n"+text)
		repair, err := validate.Fix(t.Context(), files, []string{"."}, options)
		if err == nil && len(repair.Report.Summary.Faults) > 0 {
			t.Fatal(repair.Report.Summary.Faults)
		}
	})
}
