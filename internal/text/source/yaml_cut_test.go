package source

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
	"pgregory.net/rapid"

	"github.com/bootvet/bootvet/internal/testkit/property"
)

var longURL = "data:;base64," + strings.Repeat("YWJj", 20)

// described lists every key and value with its place.
func described(documents []*Node, err *Error) (lines []string) {
	for n := range (&Node{Items: documents}).Walk() {
		lines = append(lines, fmt.Sprint(n.Kind, n.style, n.Value, n.start, n.end))
		for _, f := range n.Fields {
			lines = append(lines, fmt.Sprint(f.Key.Value, f.Key.start, f.Key.end))
		}
	}
	if err != nil {
		lines = append(lines, fmt.Sprint(err.Reason, err.At.Start))
	}
	return lines
}

// parsePlainly reads a text with none of the short cuts.
func parsePlainly(text *Text) ([]*Node, *Error) {
	r := newResolver(text, nil)
	r.shown.breaksAtLF = false
	return r.documents()
}

func TestLongValuesAreKeptFromTheParser(t *testing.T) {
	text := NewFile("f", fmt.Sprintf("a: %[1]s\r\nb:\n- '%[1]s'\n---\nc: &c \"%[1]s\"\nd: |-\n  a\n\n   %[1]s\ne: 1", longURL))
	r := newResolver(text, findCuts(text.Data))
	found := len(r.cuts)
	documents, err := r.documents()
	if err != nil || found != 4 || len(r.cuts) > 0 || documents[1].Get("c").Value != longURL ||
		documents[1].Get("d").Value != "a\n\n "+longURL {
		t.Errorf("of %d cuts, %d were not restored: %v", found, len(r.cuts), err)
	}
}

func TestCuttingChangesNothing(t *testing.T) {
	pieces := []string{
		"a: ", "b: ", "- ", "? ", ": ", "  ", "\n", "\n", "\r\n", "\n  ", "\"", "'", "\\", "# ", "[", "]", ",", "|\n  ", ">\n  ", "---\n",
		"e: |\n  a\n  " + longURL, "f: |-\n   a\n\n    " + longURL + "\n", "g: |\n", "l: |\n  é   " + longURL, "m: |\n  \t" + longURL, " ", "\t", "\x01", "\xff", "\u0085", "h:\n",
		"i: " + strings.Repeat("YWJj", 20), "j: " + strings.Repeat("1234", 20), "k: 'null" + strings.Repeat("0", 80),
		"name: worker\n", "- worker\n", "  - a: n,orth\n", "y: yellow\n", "n: 1e1000\n", "t: 2001-12-14T21:59:43Z\n", "u: 0x1p-20\n", "v: 6.web:\n",
		"w: /var/a:b\n", "x: false\n", "z: 1_000g\r\n", "{\n", "}\n", "[\n", "<<: ", "!!int ", "o: >-\n", "p: =north",
		"&x ", "*x", "!!binary ", "é", "\u2028", longURL, longURL + "\n", "c: " + longURL + "\n", "d: \"" + longURL + "\"\n",
	}
	property.Check(t, func(t *rapid.T) {
		for range 100 {
			text := NewFile("f", strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 8).Draw(t, "pieces"), ""))
			if got, want := described(ParseYAML(text)), described(parsePlainly(text)); !slices.Equal(got, want) {
				t.Fatalf("%q: got %q, want %q", text.Data, got, want)
			}
		}
	})
}

func TestManifestsOfOnePatternShareAParse(t *testing.T) {
	parse := func(name string) *yaml.Node {
		text := NewFile("f", "kind: Pod\nmetadata:\n  name: "+name+"\nports:\n- 80\n")
		documents, err := ParseYAML(text)
		if got := documents[0].Get("metadata", "name"); err != nil || got.Value != name || got.Span().String() != name {
			t.Fatalf("%s is read as %q: %v", name, got.Value, err)
		}
		return parseOutline(without(text.Data, findCuts(text.Data)))[0]
	}
	if first, second := parse("web-10"), parse("worker-of-another-length"); first != second {
		t.Error("each was parsed by itself")
	}
}
