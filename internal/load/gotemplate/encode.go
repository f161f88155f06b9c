package gotemplate

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/bootvet/bootvet/internal/text/render"
)

func (e *evaluator) toJSON(v *value) render.Output {
	if v.kind != list && v.kind != dict {
		return e.scalar(v)
	}
	defer e.descend()()
	var parts []render.Output
	for _, item := range e.read(v).items {
		parts = append(parts, e.toJSON(item))
	}
	for _, f := range e.entries(v) {
		parts = append(parts, slices.Concat(e.scalar(f.key), sign(":", f.key.at), e.toJSON(f.value)))
	}
	brackets := "{}"
	if v.kind == list {
		brackets = "[]"
	}
	return slices.Concat(sign(brackets[:1], v.at), e.join(parts, sign(",", v.at)), sign(brackets[1:], v.at))
}

// scalar returns a value in a form that both JSON and YAML read.
func (e *evaluator) scalar(v *value) render.Output {
	var output render.Output
	switch v.kind {
	case null:
		output = render.Value("null", v.at)
	case float:
		output = render.Value(strconv.FormatFloat(v.number, 'f', -1, 64), v.at)
	case text:
		output = e.quoted(v, render.EscapeJSON)
	default:
		output = e.print(v)
	}
	if v.name != "" && v.isBlank() {
		// It may be meant as it stands, as a label's value is, or be left for the user to give.
		return render.Output{{Text: output.String(), From: v.at, Kind: render.Unknown}}
	}
	return output
}

// toYAML returns a value in block style, ending in a line end. Each line but the first starts with the margin.
func (e *evaluator) toYAML(v *value, margin string) render.Output {
	if !e.isBlock(v) {
		return e.inlineYAML(v, margin+"  ")
	}
	defer e.descend()()
	var lines []render.Output
	for _, item := range v.items {
		if e.isBlock(item) {
			lines = append(lines, slices.Concat(sign("- ", item.at), e.toYAML(item, margin+"  ")))
		} else {
			lines = append(lines, slices.Concat(sign("- ", item.at), e.toYAML(item, margin)))
		}
	}
	for _, f := range e.entries(v) {
		separator, inner := ": ", margin
		if e.isBlock(f.value) {
			if f.value.kind == dict {
				inner += "  "
			}
			separator = ":\n" + inner
		}
		lines = append(lines, slices.Concat(e.plainOrQuoted(f.key), sign(separator, f.key.at), e.toYAML(f.value, inner)))
	}
	return e.join(lines, sign(margin, v.at))
}

func (e *evaluator) isBlock(v *value) bool {
	return (v.kind == list || v.kind == dict) && !e.isEmpty(v)
}

func (e *evaluator) inlineYAML(v *value, margin string) render.Output {
	end := sign("\n", v.at)
	if v.kind != text {
		return slices.Concat(e.toJSON(v), end)
	}
	content := v.String()
	body := strings.TrimSuffix(content, "\n")
	isOdd := func(r rune) bool { return r != '\n' && r != '\t' && !unicode.IsPrint(r) }
	if !strings.Contains(content, "\n") || body == "" || body != strings.TrimSpace(body) || strings.ContainsFunc(body, isOdd) {
		return slices.Concat(e.plainOrQuoted(v), end)
	}
	header := "|"
	if body == content {
		header = "|-"
	}
	lines := e.indent(v.output.Slice(0, len(body)), int64(len(margin)), true)
	return slices.Concat(sign(header, v.at), sign(lines[0].Text, v.at), lines[1:], end)
}

// plainOrQuoted leaves a string bare if YAML reads it back as the same.
func (e *evaluator) plainOrQuoted(v *value) render.Output {
	content := v.String()
	e.spend(8 * render.PieceSize)
	if written, err := yaml.Marshal(content); err == nil && string(written) == content+"\n" && v.isKnown() {
		return v.output
	}
	return e.scalar(v)
}
