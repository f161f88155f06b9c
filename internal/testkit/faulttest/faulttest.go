// Package faulttest has what must hold of any fault.
package faulttest

import (
	"testing"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
)

// Placed fails the test unless each fault says what is wrong, at a place inside a text.
func Placed(t testing.TB, faults ...fault.Fault) {
	t.Helper()
	for _, f := range faults {
		if f.At.IsZero() || f.At.Start < 0 || f.At.Start > f.At.End || f.At.End > len(f.At.Text.Data) || f.Message == "" {
			t.Fatalf("a fault lacks its place or its words: %+v", f)
		}
	}
}
