package validate

import (
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/bootvet/bootvet/internal/rules/rule"
)

func TestAPanicInOneRuleIsAFaultAndTheOthersStillReport(t *testing.T) {
	sound := allRules
	defer func() { allRules = sound }()
	allRules = slices.Concat([]*rule.Rule{{ID: "input/faulty", Check: func(*rule.Pass) { panic("a bug") }}}, sound)

	report, err := Check(t.Context(), fstest.MapFS{"node.ign": {Data: []byte(`{"ignition": {}}`)}}, []string{"."}, Options{})
	if err != nil {
		t.Fatal(err)
	}
	if faults := report.Summary.Faults; len(faults) != 1 || !strings.HasPrefix(faults[0], "input/faulty failed on .: a bug") || len(report.Findings) != 1 {
		t.Errorf("got the faults %q and %d findings", faults, len(report.Findings))
	}
}
