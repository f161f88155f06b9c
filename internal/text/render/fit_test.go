package render

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/bootvet/bootvet/internal/testkit/property"
	"github.com/bootvet/bootvet/internal/text/source"
)

// withHoles returns a text as output in which each ? is a hole.
func withHoles(data string) (out Output, template source.Span) {
	text := source.NewFile("t", data)
	at := 0
	for i := range len(data) {
		if data[i] == '?' {
			out = append(append(out, Copy(text.Span(at, i))...), Hole("x", text.Span(i, i+1))...)
			at = i + 1
		}
	}
	return append(out, Copy(text.Span(at, len(data)))...), text.All()
}

func TestFit(t *testing.T) {
	for _, c := range []struct {
		name, written, want string
		partial             bool
	}{
		{"a value", "a: ?-b\n", "a: ?-b\n", false},
		{"a key's whole value", "a:\n?\nb: 1\n", "a:\n ?\nb: 1\n", false},
		{"more keys", "a:\n  b: 1\n  ?\n", "a:\n  b: 1\n", true},
		{"items before others", "a:\n  ?\n  - b\n", "a:\n  - b\n", true},
		{"an item's first keys", "- ?\n  b: 1\n- ?\n", "-\n  b: 1\n- ?\n", true},
		{"a block's content", "- a: |\n?\n  b: 1\n", "- a: |\n   ?\n  b: 1\n", false},
		{"a block's first line", "a: |\n?\n    b\n", "a: |\n    ?\n    b\n", false},
		{"a block's later line", "a: |\n  b\n?\n  c\nd: 1\n", "a: |\n  b\n  ?\n  c\nd: 1\n", false},
		{"keys after a block", "a:\n  b: |\n    c\n  ?\n", "a:\n  b: |\n    c\n", true},
		{"brackets in a block", "a: |\n  b: [?]\n", "a: |\n  b: [?]\n", false},
		{"a list in brackets", "a: [b, ?]\nc: ?\n", "a: [b, \"?\"]\nc: ?\n", false},
		{"JSON", "{\"a\": ?,\n \"b\": \"[?\"}\n", "{\"a\": \"?\",\n \"b\": \"[?\"}\n", false},
		{"a bracket inside a value", "a: b[?]\n", "a: b[?]\n", false},
		{"a unit", "[Service]\n?\nA=[?]\n", "[Service]\n?\nA=[?]\n", false},
	} {
		text, partial := Fit(withHoles(c.written))
		if got := strings.ReplaceAll(text.Data, "${_x_}", "?"); got != c.want || partial != c.partial {
			t.Errorf("%s: got %q and %t, want %q and %t", c.name, got, partial, c.want, c.partial)
		}
	}
}

func TestFitKeepsEveryPlaceInTheTemplate(t *testing.T) {
	parts := []string{"?", "\n", " ", "  ", "a:", "- ", "|", "[", "]", "{", `"`, "#", "b", "\r\n", `\`}
	property.Check(t, func(t *rapid.T) {
		written := strings.Join(rapid.SliceOfN(rapid.SampledFrom(parts), 1, 30).Draw(t, "parts"), "")
		text, _ := Fit(withHoles(written))
		for i := range len(text.Data) {
			at := text.Span(i, i+1)
			if c := text.Data[i]; (c == 'a' || c == 'b') && at.InFile().String() != string(c) {
				t.Fatalf("byte %d of %q leads to %q", i, text.Data, at.InFile())
			}
		}
	})
}
