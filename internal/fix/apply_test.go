package fix

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"io"
	"net/url"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/bootvet/bootvet/internal/testkit/property"
	"github.com/bootvet/bootvet/internal/text/source"
)

// layer wraps a text between two neighbours that must not change, and finds it again.
type layer struct {
	name   string
	wrap   func(string) string
	unwrap func(*source.Text) *source.Text
}

const before, after = "a: 1 # kept\n", "z: [2]\n"

func yamlLayer(name string, scalar func(string) string) layer {
	return layer{name, func(s string) string { return before + "v: " + scalar(s) + after }, func(t *source.Text) *source.Text {
		documents, err := source.ParseYAML(t)
		if err != nil || !strings.HasPrefix(t.Data, before) || !strings.HasSuffix(t.Data, after) {
			return nil
		}
		return documents[0].Get("v").Text()
	}}
}

func block(header, newline string) func(string) string {
	return func(s string) string {
		if !strings.HasSuffix(s, "\n") || strings.HasSuffix(s, "\n\n") || strings.ContainsAny(s, "\r") || strings.IndexAny(s, " \t\n") == 0 {
			return quote(s) + "\n"
		}
		out := header + newline
		for line := range strings.Lines(s) {
			line = strings.TrimSuffix(line, "\n")
			if line != "" {
				out += "   " + line
			}
			out += newline
		}
		return out
	}
}

func quote(s string) string {
	quoted, _ := json.Marshal(s)
	return string(quoted)
}

func packed(s string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write([]byte(s))
	_ = w.Close()
	return out.String()
}

func unbase64(t *source.Text) *source.Text {
	data, _ := base64.StdEncoding.DecodeString(t.Data[1:])
	return t.Span(1, len(t.Data)).Decoded(source.Base64, string(data))
}

var layers = []layer{
	yamlLayer("literal", block("|", "\n")),
	yamlLayer("literal with CRLF", block("|", "\r\n")),
	yamlLayer("double-quoted", func(s string) string { return quote(s) + "\n" }),
	yamlLayer("single-quoted", func(s string) string {
		if strings.ContainsAny(s, "\r\n") {
			return quote(s) + "\n"
		}
		return "'" + strings.ReplaceAll(s, "'", "''") + "'\n"
	}),
	{"JSON", func(s string) string { return `{"a":1,"v":` + quote(s) + `}` }, func(t *source.Text) *source.Text {
		root, err := source.ParseJSON(t)
		if err != nil {
			return nil
		}
		return root.Get("v").Text()
	}},
	{"percent", func(s string) string { return "," + url.PathEscape(s) }, func(t *source.Text) *source.Text {
		data, _ := url.PathUnescape(t.Data[1:])
		return t.Span(1, len(t.Data)).Decoded(source.Percent, data)
	}},
	{"base64", func(s string) string { return "," + base64.StdEncoding.EncodeToString([]byte(s)) }, unbase64},
	{"gzip", func(s string) string { return "," + base64.StdEncoding.EncodeToString([]byte(packed(s))) }, func(t *source.Text) *source.Text {
		t = unbase64(t)
		r, err := gzip.NewReader(strings.NewReader(t.Data))
		if err != nil {
			return nil
		}
		data, _ := io.ReadAll(r)
		return t.All().Decoded(source.Gzip, string(data))
	}},
}

func editThroughLayers(t *rapid.T) {
	piece := rapid.StringOfN(rapid.RuneFrom([]rune("ab= \n\n\\\"'%#:é😀")), 0, 12, -1)
	head, old, tail, replacement := "x"+piece.Draw(t, "head"), piece.Draw(t, "old"), piece.Draw(t, "tail")+"\n", piece.Draw(t, "new")
	stack := rapid.SliceOfN(rapid.SampledFrom(layers), 1, 4).Draw(t, "stack")
	open := func(data string) *source.Text {
		text := source.NewFile("file", data)
		for i := len(stack) - 1; i >= 0; i-- {
			text = stack[i].unwrap(text)
			if text == nil {
				t.Fatalf("the %s layer or its neighbours are damaged in %q", stack[i].name, data)
			}
		}
		return text
	}
	data := head + old + tail
	for _, l := range stack {
		data = l.wrap(data)
	}
	result := apply([]source.Edit{{At: open(data).Span(len(head), len(head)+len(old)), New: replacement}})
	if len(result.stuck) > 0 {
		t.Fatal("stuck at", result.stuck)
	}
	edited, _ := result.Bytes(result.Files[0])
	if got, want := open(string(edited)).Data, head+replacement+tail; got != want {
		t.Fatalf("got %q, want %q, in %q", got, want, edited)
	}
}

func TestAnEditThroughAnyStackChangesOnlyItsTarget(t *testing.T) {
	property.Check(t, editThroughLayers)
}

func FuzzApply(f *testing.F) {
	f.Add(bytes.Repeat([]byte("an edit through layers"), 40))
	f.Fuzz(rapid.MakeFuzz(editThroughLayers))
}

func TestAFileKeepsItsEncoding(t *testing.T) {
	for saved, want := range map[string]string{
		"\uFEFFab":           "\uFEFFaé",
		"\xff\xfea\x00b\x00": "\xff\xfea\x00\xe9\x00",
		"\xfe\xff\x00a\x00b": "\xfe\xff\x00a\x00\xe9",
	} {
		file := source.NewFile("file", saved)
		result := apply([]source.Edit{{At: file.Span(1, 2), New: "é"}})
		if len(result.stuck) > 0 {
			t.Fatal("stuck at", result.stuck)
		}
		if got, _ := result.Bytes(file); string(got) != want {
			t.Errorf("%q became %q, want %q", saved, got, want)
		}
	}
}
