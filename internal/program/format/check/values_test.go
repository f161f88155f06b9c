package check

import (
	"testing"

	"k8s.io/utils/cpuset"
	"pgregory.net/rapid"

	"github.com/bootvet/bootvet/internal/testkit/property"
)

func TestCPUListsAreThoseThatCPUSetTakes(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		list := rapid.StringMatching(`([0-9]{0,2}[-,,+ ]){0,3}[0-9]{0,2}`).Draw(t, "list")
		if _, err := cpuset.Parse(list); IsCPUList(list) != (err == nil) {
			t.Fatalf("of %q, cpuset says %v", list, err)
		}
	})
	if !IsCPUList("0-999999999999") {
		t.Error("a range that would fill the memory is refused")
	}
}
