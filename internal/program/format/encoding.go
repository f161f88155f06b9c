package format

import (
	"path"
	"strings"

	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/text/source"
)

// decodable reports whether the content is text that is worth reading line by
// line. If it is not, one fault says why.
func decodable(r *check.Reading) bool {
	data := r.Text.Data
	message, hint := leftoverEncoding(data)
	if message != "" {
		isDecodedLater := r.Node.Uses("base64", r.Path) && r.Node.Names(r.Path)
		if !isDecodedLater {
			r.Refuses(check.StillEncoded, r.Text.Line(1), "after decoding, the content is still "+message, hint)
		}
		return false
	}
	if !skipBOM(r) {
		return false
	}
	if hasEscapedNewlines(r, data) {
		r.Suspects(check.StillEncoded, r.Text.Line(1), `the content is one line, with a literal \n where each newline was meant`,
			"its lines are not read as such", "write real newlines, which are %0A in a data URL")
		return false
	}
	first, _, hasNewline := strings.Cut(data, "\n")
	if r.KeepsCR && hasNewline && strings.HasSuffix(first, "\r") {
		refuseCarriageReturns(r)
		return false
	}
	return true
}

// skipBOM takes a byte-order mark off the text if the program does, and reports whether none is left.
func skipBOM(r *check.Reading) bool {
	const hint = "save it as UTF-8 without a BOM"
	data := r.Text.Data
	rest, hasMark := strings.CutPrefix(data, check.BOM)
	switch {
	case strings.HasPrefix(data, "\xff\xfe"), strings.HasPrefix(data, "\xfe\xff"):
		r.Refuses(check.Encoding, r.Text.Span(0, 2), "the content is UTF-16, with a byte-order mark (BOM)", hint)
		return false
	case hasMark && !r.SkipsBOM:
		mark := r.Text.Span(0, len(check.BOM))
		f := r.Refuses(check.Encoding, mark, "a byte-order mark (BOM) is read as a part of the first line", hint)
		f.Fix = check.Replace(mark, "")
		return false
	case hasMark:
		r.Text = r.Text.Span(len(check.BOM), len(data)).Decoded(source.Verbatim, rest)
	}
	return true
}

// hasEscapedNewlines reports a script, or a known program's .conf, that is one line with a literal \n in it.
// In a line with a brace, that may be a part of a JSON string.
func hasEscapedNewlines(r *check.Reading, data string) bool {
	line := strings.TrimSuffix(data, "\n")
	needsLines := path.Ext(r.Path) == ".conf" && r.Program != "" || strings.HasPrefix(line, "#!")
	return needsLines && !r.DecodesEscapes && !strings.ContainsAny(line, "\n{") && strings.Contains(line, `\n`)
}

func refuseCarriageReturns(r *check.Reading) {
	var edits []source.Edit
	for line := range r.Text.Lines() {
		if strings.HasSuffix(line.String(), "\r") {
			edits = append(edits, source.Edit{At: r.Text.Span(line.End-1, line.End)})
		}
	}
	const message = `lines end in CRLF, and the carriage return (\r) stays a part of each line's last word`
	r.Refuses(check.Encoding, edits[0].At, message, "save it with Unix (LF) line endings").Fix = edits
}
