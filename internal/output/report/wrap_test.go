package report

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/bootvet/bootvet/internal/testkit/property"
)

func TestWrapKeepsEveryWordAndStartsNoCommand(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		words := rapid.SliceOf(rapid.SampledFrom([]string{"a", "word", "", "設定です", "\x1b[1mbold\x1b[0m", "::error::"})).Draw(t, "words")
		line, width := "x "+strings.Join(words, " "), rapid.IntRange(narrowest, 60).Draw(t, "width")
		wrapped := Wrap(line, width, "  ")
		if strings.Join(strings.Fields(wrapped), " ") != strings.Join(strings.Fields(line), " ") || HasCommand(wrapped) {
			t.Fatalf("%q", wrapped)
		}
		for _, part := range strings.Split(wrapped, "\n") {
			if cells(strings.TrimRight(part, " ")) > width && !strings.Contains(part, "::") {
				t.Fatalf("too long: %q", part)
			}
		}
	})
}

func TestWindowFitsAndKeepsTheTextAtFault(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		line := rapid.SliceOfN(rapid.SampledFrom([]rune("ab 設\t\x1b")), 1, 160).Draw(t, "line")
		start, room := rapid.IntRange(0, len(line)-1).Draw(t, "start"), rapid.IntRange(narrowest, 100).Draw(t, "room")
		line[start] = '!'
		shown, from, to := window(line, start, start+1, room)
		if displayWidth(string(shown)) > room || string(shown[from:to]) != "!" {
			t.Fatalf("%q, %d to %d", string(shown), from, to)
		}
	})
}
