package template

import (
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/text/source"
)

// Parse is source.Parse for a file on a node that may be a template: each
// string with an action or a variable is unknown. It leaves the text as it is.
func Parse(t *source.Text) ([]*source.Node, *source.Error) {
	documents, err := source.Parse(t)
	for _, document := range documents {
		for n := range document.Walk() {
			n.Unknown = n.Unknown || Holds(n.Str())
		}
	}
	return documents, err
}

// blanked starts what Blank leaves of a value.
const blanked = "${_"

// Blank returns a template as text that YAML can read, with every other byte at its offset. An
// action that has a line to itself or writes nothing becomes white space, and any other a variable.
func Blank(t *source.Text) *source.Text {
	out := []byte(t.Data)
	actions := Actions(t.Data)
	at, startsLine := 0, true
	for i, action := range actions {
		before := t.Data[at:action.Start]
		if newline := strings.LastIndexByte(before, '\n'); newline >= 0 {
			before, startsLine = before[newline+1:], true
		}
		startsLine = startsLine && strings.TrimSpace(before) == ""
		next := len(t.Data) - len(strings.TrimLeft(t.Data[action.End:], " \t\r"))
		endsLine := byteAt(t.Data, next) == '\n' || i+1 < len(actions) && actions[i+1].Start == next

		size := action.End - action.Start
		filler := strings.Repeat(" ", size)
		if (!startsLine || !endsLine) && action.Role != Silent && action.Role != Loop {
			filler, startsLine = blanked+strings.Repeat("_", size-len(blanked)-1)+"}", false
		}
		copy(out[action.Start:], filler)
		at = action.End
	}
	return t.All().Decoded(source.Verbatim, string(out))
}

// MarkBlanked marks the values that Blank left unknown, in a tree that was parsed from its result.
func MarkBlanked(root *source.Node) {
	for n := range root.Walk() {
		// Both branches of a condition are read, and may give the same key.
		for _, f := range n.Shadowed() {
			f.Key.MarkUnknown()
		}
	}
	MarkDeclared(root, blanked)
}

// Explains reports whether holes are why a text does not parse as YAML or JSON. A
// unit in a sound manifest may hold ${X} or {{.ID}} by right, so a hole counts only
// at the fault, or where it starts a line or a value.
func Explains(t *source.Text, err *source.Error) bool {
	if err.At.IsUnknown() || isAtHole(t, err.At) && (t.LooksLikeJSON() || !failsAlike(t, err)) {
		return true
	}
	// blockAt is the indentation of the key whose block scalar the line may lie in.
	const none = -1
	blockAt := none
	for line := range strings.Lines(t.Data) {
		line = strings.TrimRight(line, whitespace)
		if line == "" || blockAt != none && len(line)-len(strings.TrimLeft(line, " ")) > blockAt {
			continue
		}
		if breaksYAML(line) {
			return true
		}
		blockAt = none
		if strings.HasSuffix(strings.TrimRight(line, "+-"), ": |") || strings.HasSuffix(strings.TrimRight(line, "+-"), ": >") {
			blockAt = len(line) - len(strings.TrimLeft(line, " -"))
		}
	}
	return false
}

// failsAlike reports whether YAML stops in the same way with plain letters for the holes at its fault.
func failsAlike(t *source.Text, err *source.Error) bool {
	plain := []byte(t.Data)
	for _, h := range touching(err.At.Slice(0, longestAsked)) {
		copy(plain[h.Start:], strings.Repeat("x", h.End-h.Start))
	}
	_, again := source.ParseYAML(source.Builtin("", string(plain)))
	return again != nil && again.At.Start == err.At.Start && again.Reason == err.Reason
}

// isAtHole reports whether the parser stopped at a hole that it cannot read. YAML's parser names only the line.
func isAtHole(t *source.Text, at source.Span) bool {
	if strings.HasPrefix(strings.TrimLeft(t.Data[at.Start:], "{"), "%") {
		return true
	}
	if t.LooksLikeJSON() {
		// Where a value belongs, any hole is a fault. In a string, one with quotes is.
		return slices.ContainsFunc(touching(at.Slice(0, 1)), func(h Hole) bool {
			// Dots say that a part was left out, which nothing will put back.
			return h.Dialect != Sample || isNameByte(t.Data[h.Start])
		})
	}
	return slices.ContainsFunc(touching(at.Slice(0, longestAsked)), func(h Hole) bool {
		return h.isAction() || h.isExpression() || h.Dialect == Envsubst && h.Start == at.Start
	})
}

// breaksYAML reports whether a line, or the value on it, starts with a hole that YAML cannot read there.
func breaksYAML(line string) bool {
	text := strings.TrimLeft(line, " \t-")
	if key, value, found := strings.Cut(text, ": "); found && !strings.ContainsAny(key, " ={%<") {
		return startsWithSign(strings.TrimLeft(value, " "))
	}
	if startsWithSign(text) {
		return true
	}
	// Sed or envsubst is to replace the whole line. An indented $NAME may be a script's, so there only <NAME> counts.
	if name, isAngled := strings.CutPrefix(text, "<"); isAngled {
		return isMarker(strings.TrimSuffix(name, ">"))
	}
	return isMarker(strings.Trim(line, "${}")) || strings.HasPrefix(line, "${") && strings.HasSuffix(line, "}")
}

// startsWithSign reports whether a text starts with an action, or with a marker whose sign YAML reserves.
func startsWithSign(text string) bool {
	if slices.ContainsFunc(delimiters[:], func(d delimiter) bool {
		return d.dialect != Rendered && strings.HasPrefix(text, d.open)
	}) {
		return true
	}
	if strings.HasPrefix(text, "{") {
		hole, found := braced(text, 0)
		// By itself it is a map.
		return found && hole.End < len(text) && !isSpace(text[hole.End])
	}
	if first := byteAt(text, 0); first != '@' && first != '%' {
		return false
	}
	_, found := fenced(text, 0)
	return found || strings.HasPrefix(text, "%%") || len(text) > 1 && text[0] == '@' && strings.HasSuffix(text, "@")
}
