package spelling_test

import (
	"testing"

	"github.com/bootvet/bootvet/internal/base/spelling"
)

func TestIsTypo(t *testing.T) {
	const known = "vm.max_map_count"
	for written, want := range map[string]bool{
		"vm.max_map_cont":   true,
		"vm.max_map_counts": true,
		"vm.max_map_cuont":  true,
		"vm.max-map-count":  true,
		"VM.max_map_count":  true,
		"vm.max_map_mount":  false,
		"vm.max_map_count2": false,
		"vm.max_map_cnt":    false,
	} {
		if spelling.IsTypo(written, known) != want {
			t.Errorf("IsTypo(%q, %q) is not %t", written, known, want)
		}
	}
}
