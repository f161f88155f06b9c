package render

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/bootvet/bootvet/internal/text/source"
)

func TestPlacesLeadToTheTemplateOrTheValue(t *testing.T) {
	template, values := source.NewFile("t", "cpu: X\nmemory: Y\n"), source.NewFile("v", "a\n  b\n")
	output := slices.Concat(
		Copy(template.Span(0, 5)), Copy(values.All()).TrimRight("\n").Indent("    "),
		Copy(template.Span(6, 15)), Hole(".Values.memory", template.Span(15, 16)))
	text := output.Text(template.All())
	if want := "cpu: a\n      b\nmemory: ${_Values_memory_}"; text.Data != want {
		t.Fatalf("got %q, want %q", text.Data, want)
	}
	for word, want := range map[string]string{"cpu": "t cpu false", "b": "v b false", "memory:": "t memory: false", "${_": "t Y true"} {
		start := strings.Index(text.Data, word)
		at := text.Span(start, start+len(word))
		if got := fmt.Sprint(at.File(), " ", at.InFile(), " ", at.IsUnknown()); got != want {
			t.Errorf("%s leads to %s, want %s", word, got, want)
		}
	}
}

func TestEveryBranchIsEnteredInFewRuns(t *testing.T) {
	template := source.NewFile("t", strings.Repeat(" ", 100))
	result := Each(template.All(), func(r *Run) (out Output, _ *Error) {
		choose := func(site int, condition string) int {
			arm := r.Choose(template.Span(site, site+1), condition, 2)
			out = append(out, Value(fmt.Sprintf("[%d %s=%d]", site, condition, arm), template.All())...)
			return arm
		}
		for site := range 20 {
			choose(site, fmt.Sprint("flag", site))
		}
		// An else branch that holds a condition of its own, and a second test of the first flag.
		if choose(30, "outer") == 1 {
			defer r.Within("outer")()
			choose(31, "inner")
		}
		choose(40, "flag0")
		return out, nil
	})
	var all string
	for _, variant := range result.Variants {
		text := variant.Output.String()
		if strings.Contains(text, "[0 flag0=1]") != strings.Contains(text, "[40 flag0=1]") {
			t.Errorf("one condition has two answers in %s", text)
		}
		all += text
	}
	for _, want := range []string{"[19 flag19=0]", "[19 flag19=1]", "[30 outer=0]", "[31 inner=0]", "[31 inner=1]"} {
		if !strings.Contains(all, want) {
			t.Errorf("no run has %s", want)
		}
	}
	if result.Err != nil || len(result.Variants) != 3 {
		t.Errorf("got %d variants and %v", len(result.Variants), result.Err)
	}
}

func TestEscapingKeepsPlacesAndHoles(t *testing.T) {
	file := source.NewFile("t", "a \"b\"\né\x7f c")
	output := slices.Concat(Copy(file.All()), Hole("x", file.Span(0, 0)), Value("\t", file.Span(0, 1)))
	text := output.Escaped(EscapeJSON).Text(file.All())
	if want := `a \"b\"\né\u007f c${_x_}\t`; text.Data != want {
		t.Fatalf("got %s, want %s", text.Data, want)
	}
	for word, want := range map[string]string{"b": "b", `\n`: "\n", "é": "é", " c": " c"} {
		start := strings.Index(text.Data, word)
		if got := text.Span(start, start+len(word)).InFile().String(); got != want {
			t.Errorf("%s leads to %q, want %q", word, got, want)
		}
	}
}

func TestEscapingMakesBoundedPieces(t *testing.T) {
	const lines = 2 * mostEscapedPieces
	escaped := Copy(source.NewFile("t", strings.Repeat("a\n", lines)).All()).Escaped(EscapeJSON)
	if escaped.String() != strings.Repeat(`a\n`, lines) || len(escaped) > mostEscapedPieces+2 {
		t.Errorf("got %d bytes in %d pieces", escaped.Len(), len(escaped))
	}
}
