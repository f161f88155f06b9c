package terraform

import (
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/text/render"
	"github.com/bootvet/bootvet/internal/text/source"
)

// encoder writes JSON and YAML that read as Terraform's do, and in which each string keeps its place.
type encoder struct {
	out render.Output
}

func (w *encoder) write(text string, at source.Span) {
	w.out = append(w.out, render.Piece{Text: text, From: at, Kind: render.Computed})
}

func start(v value) source.Span { return v.at.Slice(0, 0) }

func end(v value) source.Span { return v.at.Slice(v.at.End-v.at.Start, v.at.End-v.at.Start) }

// isOpaque reports whether a value is written as one hole. A map with keys missing would be blamed for lacking them.
func (v value) isOpaque() bool { return v.kind == unknownKind || v.kind == objectKind && v.open }

func jsonOf(v value, at source.Span) render.Output {
	if v.isOpaque() {
		return v.printed(at)
	}
	var w encoder
	w.json(v)
	return w.out
}

func (w *encoder) json(v value) {
	switch {
	case v.isOpaque() || v.kind == stringKind:
		w.quoted(v)
	case v.kind == nullKind:
		w.write("null", v.at)
	case v.isScalar():
		w.out = append(w.out, v.text...)
	default:
		brackets := "[]"
		if v.kind == objectKind {
			brackets = "{}"
		}
		w.write(brackets[:1], start(v))
		for i, m := range v.members {
			if i > 0 {
				w.write(",", start(m.value))
			}
			if v.kind == objectKind {
				w.quoted(m.key)
				w.write(":", end(m.key))
			}
			w.json(m.value)
		}
		w.write(brackets[1:], end(v))
	}
}

// quoted writes a string in the way that JSON and YAML share.
func (w *encoder) quoted(v value) {
	w.write(`"`, start(v))
	w.out = append(w.out, v.printed(v.at).Escaped(render.EscapeJSON)...)
	w.write(`"`, end(v))
}

func (e *evaluator) yamlOf(v value, at source.Span) value {
	if v.isOpaque() {
		return value{}
	}
	var w encoder
	w.yaml(v, "", func(size int) bool { return e.spend(at, size) })
	return stringOf(w.out, at)
}

// yaml writes a value in block style, and ends the line. The margin is already written for its first line.
func (w *encoder) yaml(v value, margin string, spend func(int) bool) {
	if !v.isBlock() {
		w.json(v)
		w.write("\n", end(v))
		return
	}
	for i, m := range v.members {
		if !spend(2 * len(margin)) {
			return
		}
		if i > 0 {
			w.write(margin, start(m.value))
		}
		if v.kind == listKind {
			w.write("- ", start(m.value))
			w.yaml(m.value, margin+"  ", spend)
			continue
		}
		w.key(m.key)
		inner := margin
		if m.value.kind == objectKind {
			inner += "  "
		}
		if m.value.isBlock() {
			w.write(":\n"+inner, end(m.key))
		} else {
			w.write(": ", end(m.key))
		}
		w.yaml(m.value, inner, spend)
	}
}

func (v value) isBlock() bool { return len(v.members) > 0 && !v.isOpaque() }

// key leaves out the quotes of a word, so that a Butane source looks as one does.
func (w *encoder) key(key value) {
	word := strings.ToLower(key.String())
	isWord := word != "" && strings.Trim(word, "abcdefghijklmnopqrstuvwxyz_") == ""
	if isWord && !slices.Contains([]string{"y", "n", "yes", "no", "on", "off", "true", "false", "null"}, word) {
		w.out = append(w.out, key.text...)
	} else {
		w.quoted(key)
	}
}
