package config

import (
	"strings"
	"testing"

	"github.com/coreos/ignition/v2/config/shared/parse"
	"pgregory.net/rapid"

	"github.com/bootvet/bootvet/internal/testkit/property"
)

func TestIgnitionParsesEveryPlainUnit(t *testing.T) {
	pieces := []string{
		"[Unit]\n", "Key=value\n", "Key=a \\\n", "\n", "\n", "[", "]", "Key", "=", "\\", " ", "\t", "#", ";", "\r", "\u00a0", "\x00", "\xff",
		strings.Repeat("x", 2043),
	}
	plain := 0
	property.Check(t, func(t *rapid.T) {
		for range 50 {
			text := "[Service]\n" + strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 7).Draw(t, "pieces"), "")
			if !isPlainUnit(text) {
				continue
			}
			plain++
			if _, err := parse.ParseUnitContents(&text); err != nil {
				t.Fatalf("%q: %v", text, err)
			}
		}
	})
	if plain < 1000 {
		t.Errorf("only %d units were plain", plain)
	}
}
