package format

import (
	"encoding/base64"
	"net/url"
	"path"
	"strings"

	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/text/source"
)

// decodable reports whether the content is text that is worth reading line by
// line. If it is not, one problem says why.
func decodable(r *check.Reading) bool {
	data := r.Text.Data
	if what, instead := leftoverEncoding(data); what != "" {
		if !r.Node.Uses("base64", r.Path) || !r.Node.Names(r.Path) {
			r.Refuses(check.StillEncoded, r.Text.Line(1), "after decoding, the content is still "+what, instead)
		}
		return false
	}
	if strings.HasPrefix(data, "\xff\xfe") || strings.HasPrefix(data, "\xfe\xff") {
		r.Refuses(check.Encoding, r.Text.Span(0, 2), "the content is UTF-16, with a byte-order mark (BOM)", "save it as UTF-8 without a BOM")
		return false
	}
	if strings.HasPrefix(data, check.BOM) {
		if !r.SkipsBOM {
			mark := r.Text.Span(0, len(check.BOM))
			r.Refuses(check.Encoding, mark, "a byte-order mark (BOM) is read as a part of the first line", "save it as UTF-8 without a BOM").
				Replace(mark, "")
			return false
		}
		r.Text = r.Text.Span(len(check.BOM), len(data)).Decoded(source.Verbatim, data[len(check.BOM):])
	}
	if line := strings.TrimSuffix(data, "\n"); (path.Ext(r.Path) == ".conf" && r.Program != "" || strings.HasPrefix(line, "#!")) &&
		strings.Contains(line, `\n`) && !strings.ContainsAny(line, "\n{") {
		r.Suspects(check.StillEncoded, r.Text.Line(1), `the content is one line, with a literal \n where each newline was meant`,
			"its lines are not read as such", "write real newlines, which are %0A in a data URL")
		return false
	}
	if i := strings.IndexByte(data, '\n'); r.KeepsCR && i > 0 && data[i-1] == '\r' {
		carriageReturns(r)
		return false
	}
	return true
}

func carriageReturns(r *check.Reading) {
	var edits []source.Edit
	for line := range r.Text.Lines() {
		if strings.HasSuffix(line.String(), "\r") {
			edits = append(edits, source.Edit{At: r.Text.Span(line.End-1, line.End)})
		}
	}
	r.Refuses(check.Encoding, edits[0].At, `lines end in CRLF, and the carriage return (\r) stays a part of each line's last word`,
		"save it with Unix (LF) line endings").Fix = edits
}

// IsStillEncoded reports whether a payload has an encoding left that Ignition will not undo.
func IsStillEncoded(data string) bool {
	what, _ := leftoverEncoding(data)
	return what != ""
}

// leftoverEncoding names the encoding that a payload is still in, if any.
func leftoverEncoding(data string) (what, instead string) {
	data = strings.TrimSpace(data)
	first, _, _ := strings.Cut(data, "\n")
	switch {
	case strings.HasPrefix(data, "\x1f\x8b\x08"):
		return "gzip-compressed", "set compression: gzip beside the source"
	case check.HasAnyPrefix(first, "data:, data:; data:text/plain"):
		return "a data URL", "give the URL as the source, and not as inline text; do not encode it again"
	case first == data && strings.Count(data, `\n`) > 1 && check.HasAnyPrefix(data, "#! [ -----BEGIN") && !strings.HasPrefix(data, `["`) && !strings.HasPrefix(data, "[{"):
		return `escaped: it has a literal \n in place of each line break`, "write real line breaks, or %0A in a data URL"
	case strings.Contains(first, " "):
		return "", ""
	case first == data && strings.Contains(strings.ToUpper(data), "%0A"):
		if plain, err := url.PathUnescape(data); err == nil && check.IsPlainText(plain) {
			return "percent-encoded", "encode it once only"
		}
	case !strings.Contains(data, " ") && strings.Count(data, "%20") > 1 && !strings.Contains(data, "://"):
		return "percent-encoded", "encode it once only"
	case !strings.Contains(data, " ") && (strings.Contains(data, "+=+") || strings.Count(data, "+") > 1 && strings.Contains(data, "\n") && strings.ContainsAny(data, "._#") && !strings.ContainsAny(data, `"[`)):
		return "form-encoded, with a plus sign (+) in place of each space", "write each space as %20: a data URL does not decode +"
	case len(first) >= minBase64:
		plain, err := base64.StdEncoding.DecodeString(data)
		if err == nil && (check.IsPlainText(string(plain)) || strings.HasPrefix(data, "H4sI")) {
			return "base64", `put ";base64" before the comma of the data URL, and encode the content once only`
		}
	}
	return "", ""
}

// minBase64 is the length below which a word may decode to text by chance.
const minBase64 = 12
