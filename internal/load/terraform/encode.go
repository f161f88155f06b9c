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
	// spend pays for what the size of a value does not show, and reports whether to go on.
	spend func(size int) bool
}

func (e *evaluator) newEncoder(at source.Span) *encoder {
	return &encoder{spend: func(size int) bool { return e.spend(at, size) }}
}

func (w *encoder) write(text string, at source.Span) {
	w.out = append(w.out, render.Piece{Text: text, From: at, Kind: render.Computed})
}

func start(v value) source.Span { return v.at.Slice(0, 0) }

func end(v value) source.Span { return v.at.Slice(v.at.End-v.at.Start, v.at.End-v.at.Start) }

// isOpaque reports whether a value is written as one hole. A map with keys missing would be blamed for lacking them.
func (v value) isOpaque() bool { return v.kind == unknownKind || v.kind == objectKind && v.open }

func (e *evaluator) jsonOf(v value, at source.Span) render.Output {
	if v.isOpaque() {
		return v.printed(at)
	}
	w := e.newEncoder(at)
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
	if !w.spend(0) {
		return
	}
	escaped := v.printed(v.at).Escaped(render.EscapeJSON)
	w.spend(max(escaped.Size()-v.size, 0))
	w.write(`"`, start(v))
	w.out = append(w.out, escaped...)
	w.write(`"`, end(v))
}

func (e *evaluator) yamlOf(v value, at source.Span) value {
	if v.isOpaque() {
		return value{}
	}
	w := e.newEncoder(at)
	w.yaml(v, "")
	return stringOf(w.out, at)
}

// yaml writes a value in block style, and ends the line. The margin is already written for its first line.
func (w *encoder) yaml(v value, margin string) {
	if !v.isBlock() {
		w.json(v)
		w.write("\n", end(v))
		return
	}
	for i, m := range v.members {
		if !w.spend(2 * len(margin)) {
			return
		}
		if i > 0 {
			w.write(margin, start(m.value))
		}
		if v.kind == listKind {
			w.write("- ", start(m.value))
			w.yaml(m.value, margin+"  ")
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
		w.yaml(m.value, inner)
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
