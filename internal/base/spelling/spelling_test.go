package spelling

import (
	"slices"
	"testing"
)

func TestNearest(t *testing.T) {
	known := []string{"Restart", "RestartSec", "passwordHash", "User"}
	for name, want := range map[string]string{"Restrat": "Restart", "password_hash": "passwordHash", "user": "User", "Uid": "", "Restart": ""} {
		if got, _ := Nearest(name, slices.Values(known)); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestWords(t *testing.T) {
	for name, want := range map[string][]string{
		"":                 nil,
		"pool_patch2.yaml": {"pool", "patch", "yaml"},
		"poolPatch":        {"pool", "patch"},
		"HTTPProxy":        {"http", "proxy"},
		"--EXTRA-ARGS":     {"extra", "args"},
		"dispatch":         {"dispatch"},
	} {
		if got := slices.Collect(Words(name)); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}
