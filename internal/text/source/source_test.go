package source

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
	kubeyaml "sigs.k8s.io/yaml"

	"github.com/bootvet/bootvet/internal/testkit/property"
)

const manifest = `apiVersion: v1 # a comment
base: &base {mode: 0644, on: yes}
items:
- <<: *base
  size: 1e3
  date: 2001-01-01
  quoted: "a\tb \
    c"
  single: 'it''s'
  plain: one
    two
  literal: |
    [Unit]

      Description=é
  folded: >-
    one
    two
- [1.5, ~, "0x10", 0x10]
`

func sameJSON(a, b []byte) bool {
	var x, y any
	return json.Unmarshal(a, &x) == nil && json.Unmarshal(b, &y) == nil && reflect.DeepEqual(x, y)
}

func TestYAMLReadsAsKubernetesDoes(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		characters := []rune(manifest)
		at := rapid.IntRange(0, len(characters)-1).Draw(t, "at")
		typo := rapid.SampledFrom([]string{"", " ", ":", "-", "\"", "'", "#", "\n", "y", "0", "["}).Draw(t, "typo")
		text := string(characters[:at]) + typo + string(characters[at+1:])
		want, wantErr := kubeyaml.YAMLToJSON([]byte(text))
		documents, _ := ParseYAML(NewFile("f", text))
		// Kubernetes stops after the first value, so what follows one that is no map does not count.
		if wantErr == nil && want[0] != '{' {
			return
		}
		if (len(documents) == 0) != (wantErr != nil) {
			t.Fatalf("got %d documents where Kubernetes gives %v, for\n%s", len(documents), wantErr, text)
		}
		if wantErr == nil && !sameJSON(documents[0].AppendJSON(nil), want) {
			t.Fatalf("got %s, want %s", documents[0].AppendJSON(nil), want)
		}
	})
}

func TestAPlaceInAStringIsExactInTheFile(t *testing.T) {
	for _, c := range []struct {
		text         string
		line, column int
	}{
		{"v: a X", 1, 6},
		{"é: 1\nv: !!str &a 'it''s X'", 2, 20},
		{"v: \"\\u00e9\\t\\\n   X\"", 2, 4},
		{"v: one\n  two\n\n  X", 4, 3},
		{"v: | # note\r\n  a\r\n\r\n    é X\r\n", 4, 7},
		{"v: >\n  a\n  b X\n", 3, 5},
		{"\uFEFFv: X", 1, 4},
		{"\xff\xfev\x00:\x00 \x00X\x00", 1, 4},
		{"a: \"\u2028\"\nv: X", 2, 4},
		{`{"é": 1, "v": "\ud83d\ude00\n\"X"}`, 1, 32},
	} {
		documents, err := Parse(NewFile("f", c.text))
		if err != nil {
			t.Fatalf("%q: %v", c.text, err)
		}
		value := documents[0].Get("v").Text()
		i := strings.Index(value.Data, "X")
		at := value.Span(i, i+1).InFile()
		if line, column := at.Text.Position(at.Start); line != c.line || column != c.column || at.String() != "X" {
			t.Errorf("%q: got %d:%d %q, want %d:%d", c.text, line, column, at, c.line, c.column)
		}
	}
}

func TestAnErrorNamesItsCauseAndLine(t *testing.T) {
	for _, c := range []struct {
		text, reason string
		line         int
		limit        bool
	}{
		{"a:\n  b: 1\n  c: 2\n d: 3\n", "did not find expected key", 4, false},
		{"a:\n\tb: 1\n", "a tab", 2, false},
		{"a: 1\rb: 2\r\tc: 3\r", "a tab", 3, false},
		{"a:\u00a0b\nc: d\n", "no-break space", 1, false},
		{"```yaml\na: b\n```\n", "code fence", 1, false},
		{"a: &a [*a]", "contains itself", 1, false},
		{"a: 1\n[b]: 2", "cannot be a key", 2, false},
		{"{\"a\": 1,\n\"b\": [1 \"2\"}", "comma", 2, false},
		{"{\"a\": 1,\n\"b\": \"cut", "ends before", 2, false},
		{"a: " + strings.Repeat("[", 201) + strings.Repeat("]", 201), "200 levels", 1, true},
		{"a: " + strings.Repeat("[", 20000), "200 levels", 1, true},
		{strings.Repeat("-\n", MaxValues+1), "keys and values", 1, true},
		{strings.Repeat("---\n", MaxValues+1), "keys and values", 1, true},
		{strings.Repeat(`{"a":`, 201), "200 levels", 1, true},
	} {
		file := NewFile("f", c.text)
		_, err := Parse(file)
		if err == nil || !strings.Contains(err.Reason, c.reason) || file.LineOf(err.At.Start) != c.line || err.Limit != c.limit {
			t.Errorf("%.40q: got %+v, want %q on line %d", c.text, err, c.reason, c.line)
		}
	}
}

func TestOnlyAKeyWrittenTwiceIsShadowed(t *testing.T) {
	documents, _ := ParseYAML(NewFile("f", "a: &a {x: 1}\nb:\n  <<: *a\n  x: 2\n  z: 1\n  z: 3\n"))
	b := documents[0].Get("b")
	if got := string(b.AppendJSON(nil)); got != `{"x":2,"z":3}` || len(b.Shadowed()) != 1 || b.Shadowed()[0].Key.Value != "z" {
		t.Errorf("got %s, with %d shadowed", got, len(b.Shadowed()))
	}
}

func TestATrailNamesEachLayer(t *testing.T) {
	documents, _ := ParseYAML(NewFile("f", "v: YQpi\n"))
	documents[0].Span().Name("Secret s")
	decoded := documents[0].Get("v").Text().All().Decoded(Base64, "a\nb")
	decoded.Label = "key"
	documents[0].Get("v").Span().Conceal()
	at := decoded.Span(2, 3)
	if !slices.Equal(at.Trail(), []Step{{"Secret s", 0}, {"key", 2}}) || at.InFile().String() != "YQpi" || !at.IsSecret() {
		t.Errorf("got %q at %q, secret %v", at.Trail(), at.InFile(), at.IsSecret())
	}
}

func TestAWordKnowsWhereEachByteWasWritten(t *testing.T) {
	text := NewFile("f", `--v="${L}" L=34`)
	var b WordBuilder
	b.Add(text.Span(0, 4).Word())
	b.Add(text.Span(13, 15).Word())
	word := b.Take()
	if value := word.Slice(4, 6); word.Value != "--v=34" || word.At(5).Start != 14 || value.Span().String() != "34" {
		t.Errorf("got %q, byte 5 at %d, value at %q", word.Value, word.At(5).Start, value.Span())
	}
}

// checkPositions wants every byte of every string to map to a place inside the string's own span.
func checkPositions(t *testing.T, root *Node) {
	for n := range root.Walk() {
		if n.Span().Start > n.Span().End || n.Span().End > len(n.Span().Text.Data) {
			t.Fatalf("%q has the span %d to %d", n.Value, n.start, n.end)
		}
		for i := range len(n.Str()) {
			at := n.Text().Span(i, i+1).InFile()
			at.Text.Position(at.Start)
			if at.Start < n.Span().Start || at.End > n.Span().End {
				t.Fatalf("byte %d of %q is placed outside it", i, n.Value)
			}
		}
	}
}

func FuzzYAML(f *testing.F) {
	f.Add(manifest)
	f.Add("a: {{ x }}\n---\n? !!binary YQ==\n: >+2\n\n")
	f.Add("name: worker-1\nlist:\n- /var/a\n- b: data:,text\nflow: {\n  c: north,south\n}\nd: >\n  e: folded\n")
	f.Add("a: " + longURL + "\nb: |\n  x\n\n  " + longURL + "\nc: '" + longURL + "'\n")
	f.Fuzz(func(t *testing.T, text string) {
		file := NewFile("f", text)
		documents, err := ParseYAML(file)
		if got, want := described(documents, err), described(parsePlainly(file)); !slices.Equal(got, want) {
			t.Fatalf("got %q, want %q", got, want)
		}
		for _, root := range documents {
			checkPositions(t, root)
		}
	})
}

func FuzzJSON(f *testing.F) {
	f.Add(`{"a": [1, 2.5e3, null, true], "a": "\u00e9\ud83d\ude00\/"}`)
	f.Fuzz(func(t *testing.T, text string) {
		file := NewFile("f", text)
		root, err := ParseJSON(file)
		if err != nil {
			if json.Valid([]byte(file.Data)) && !err.Limit {
				t.Fatalf("valid JSON is refused: %v", err)
			}
			return
		}
		checkPositions(t, root)
		if !json.Valid([]byte(file.Data)) {
			t.Fatal("invalid JSON is accepted")
		}
		var value any
		if utf8.ValidString(file.Data) && json.Unmarshal([]byte(file.Data), &value) == nil && !sameJSON(root.AppendJSON(nil), []byte(file.Data)) {
			t.Fatalf("it reads as %s", root.AppendJSON(nil))
		}
	})
}
