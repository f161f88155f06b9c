package validate_test

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/bootvet/bootvet/validate"
)

func TestOnlyOurFilesMeetALimit(t *testing.T) {
	deep := strings.Repeat("[", 300) + strings.Repeat("]", 300)
	padding := `"` + strings.Repeat("x", 2<<20) + `"`
	for data, want := range map[string]int{
		`{"data": ` + deep + `}`:                                              0,
		`{"rows": ` + padding + `, "more": ` + deep + `}`:                     0,
		`{"definitions": {"apiVersion": {}, "kind": {}}, "a": ` + deep + `}`:  0,
		`{"apiVersion": "v1", "kind": "List", "items": ` + deep + `}`:         1,
		`{"storage": ` + padding + `, "ignition": {"version": ` + deep + `}}`: 1,
	} {
		report, err := validate.Check(t.Context(), fstest.MapFS{"a.json": {Data: []byte(data)}}, []string{"."}, validate.Options{})
		if err != nil {
			t.Fatal(err)
		}
		if len(report.Findings) != want || len(report.Summary.Gaps()) > 0 {
			t.Errorf("%.40s: got %+v", data, report)
		}
	}
}
