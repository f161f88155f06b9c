package format

import (
	"encoding/base64"
	"net/url"
	"strings"

	"github.com/bootvet/bootvet/internal/program/format/check"
)

// IsStillEncoded reports whether a payload has an encoding left that Ignition will not undo.
func IsStillEncoded(data string) bool {
	message, _ := leftoverEncoding(data)
	return message != ""
}

// leftoverEncoding names the encoding that a payload is still in, if any.
func leftoverEncoding(data string) (message, hint string) {
	const gzipMagic = "\x1f\x8b\x08"
	data = strings.TrimSpace(data)
	first, _, _ := strings.Cut(data, "\n")
	isOneLine := first == data
	switch {
	case strings.HasPrefix(data, gzipMagic):
		return "gzip-compressed", "set compression: gzip beside the source"
	case check.HasAnyPrefix(first, "data:, data:; data:text/plain"):
		return "a data URL", "give the URL as the source, and not as inline text; do not encode it again"
	case isOneLine && isEscaped(data):
		return `escaped: it has a literal \n in place of each line break`, "write real line breaks, or %0A in a data URL"
	case strings.Contains(first, " "):
		// None of the other encodings leaves a space.
	case isOneLine && strings.Contains(strings.ToUpper(data), "%0A"):
		if isPercentEncodedText(data) {
			return "percent-encoded", "encode it once only"
		}
	case hasPercentEncodedSpaces(data):
		return "percent-encoded", "encode it once only"
	case isFormEncoded(data):
		return "form-encoded, with a plus sign (+) in place of each space",
			"write each space as %20: a data URL does not decode +"
	case len(first) >= minBase64 && isBase64Content(data):
		return "base64", `put ";base64" before the comma of the data URL, and encode the content once only`
	}
	return "", ""
}

// isEscaped reports a script, an INI file or a PEM block with several literal \n. A JSON list may have those.
func isEscaped(line string) bool {
	isJSON := check.HasAnyPrefix(line, `[" [{`)
	return !isJSON && check.HasAnyPrefix(line, "#! [ -----BEGIN") && strings.Count(line, `\n`) > 1
}

func isPercentEncodedText(data string) bool {
	plain, err := url.PathUnescape(data)
	return err == nil && check.IsPlainText(plain)
}

// hasPercentEncodedSpaces reports several %20 and no real space, in what is not a URL.
func hasPercentEncodedSpaces(data string) bool {
	return !strings.Contains(data, " ") && strings.Count(data, "%20") > 1 && !strings.Contains(data, "://")
}

// isFormEncoded reports a text with a + for each space. Lines of base64 have
// plus signs too, but no dot, underscore or #, unless they are quoted within data.
func isFormEncoded(data string) bool {
	if strings.Contains(data, " ") {
		return false
	}
	if strings.Contains(data, "+=+") {
		return true
	}
	isSettings := strings.Contains(data, "\n") && strings.ContainsAny(data, "._#") && !strings.ContainsAny(data, `"[`)
	return isSettings && strings.Count(data, "+") > 1
}

// isBase64Content reports the base64 of a text, or of gzip.
func isBase64Content(data string) bool {
	const encodedGzipMagic = "H4sI"
	plain, err := base64.StdEncoding.DecodeString(data)
	return err == nil && (check.IsPlainText(string(plain)) || strings.HasPrefix(data, encodedGzipMagic))
}

// minBase64 is the length below which a word may decode to text by chance.
const minBase64 = 12
