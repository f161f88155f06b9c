package render

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// mostEscapedPieces bounds the memory that goes to keeping the places in one string.
const mostEscapedPieces = 1 << 16

// Escaped returns the output as it stands between quotes. What needs no escape keeps its place, and so do the holes.
func (o Output) Escaped(escape func(string) string) (out Output) {
	for _, piece := range o {
		for piece.Kind == Copied && len(out) < mostEscapedPieces {
			start, end := firstToEscape(piece.Text, escape)
			if start == end {
				break
			}
			escaped := piece.Slice(start, end)
			out = append(out, piece.Slice(0, start), Piece{escape(escaped.Text), escaped.From, Computed})
			piece = piece.Slice(end, len(piece.Text))
		}
		if text := escape(piece.Text); piece.Kind != Unknown && text != piece.Text {
			piece.Text, piece.Kind = text, Computed
		}
		out = append(out, piece)
	}
	return out
}

// firstToEscape returns where the first character lies that the function changes. That is nowhere if there is none.
func firstToEscape(text string, escape func(string) string) (start, end int) {
	for i, r := range text {
		if r >= ' ' && r <= '~' && r != '"' && r != '\'' && r != '\\' {
			continue
		}
		_, size := utf8.DecodeRuneInString(text[i:])
		if character := text[i : i+size]; escape(character) != character {
			return i, i + size
		}
	}
	return 0, 0
}

// EscapeJSON escapes a string in the way that JSON and YAML's double quotes share.
func EscapeJSON(text string) string {
	var out strings.Builder
	for _, r := range text {
		switch i := strings.IndexRune("\"\\\n\r\t\b\f", r); {
		case i >= 0:
			out.WriteString(`\` + `"\nrtbf`[i:i+1])
		case unicode.IsControl(r) || r == '\u2028' || r == '\u2029':
			fmt.Fprintf(&out, `\u%04x`, r)
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}
