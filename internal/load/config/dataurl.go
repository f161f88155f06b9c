package config

import (
	"encoding/base64"
	"errors"
	"fmt"
	"hash/maphash"
	"net/url"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/vincent-petithory/dataurl"

	"github.com/bootvet/bootvet/internal/text/source"
)

var standInSeed = maphash.MakeSeed()

// standIn returns what to show Ignition's validation in place of a source. Its
// data URL parser manages 10 MB a second, and decodeDataURL refuses the same.
// Equal sources keep equal stand-ins, since Ignition refuses those in a list.
func standIn(url *source.Node) string {
	if !url.Unknown && !isDataURL(url.Value) {
		return url.Value
	}
	sum := strconv.FormatUint(maphash.String(standInSeed, url.Value), 16)
	if url.Unknown {
		return "https://unknown/" + sum
	}
	// Like data:, this scheme takes no HTTP headers. Unlike it, it is quick to check.
	return "tftp:" + sum
}

func isDataURL(url string) bool { return len(url) >= 5 && strings.EqualFold(url[:5], "data:") }

// urlError says why Ignition refuses a data URL, and at which offset.
type urlError struct {
	offset       int
	reason, hint string
}

func badURL(offset int, reason string) *urlError {
	return &urlError{offset, reason, "percent-encode the text, or write data:;base64, and the output of base64 -w0"}
}

func badBase64(offset int, reason string) *urlError {
	return &urlError{offset, reason, "encode the file again with base64 -w0, and keep it on one line with nothing after it"}
}

// decodeDataURL returns the content and why Ignition would refuse it. There
// can be both, where the mistake leaves no doubt of what was meant.
func decodeDataURL(url *source.Text) (*source.Text, *urlError) {
	comma := headerEnd(url.Data)
	header := url.Data[:comma]
	switch header {
	case "data:,", "data:;base64,", "data:text/plain;charset=utf-8;base64,", "data:text/plain;base64,", "data:text/plain,":
	default:
		if _, err := dataurl.DecodeString(header); err != nil {
			return nil, badURL(0, fmt.Sprintf("its header is malformed (%v)", err))
		}
	}
	body := url.Span(comma, len(url.Data))
	if strings.HasSuffix(header, ";base64,") {
		return decodeBase64(body)
	}
	return decodePercent(body)
}

// headerEnd returns the offset after the first comma that is not in a quoted parameter.
func headerEnd(url string) int {
	quoted := false
	for i := range len(url) {
		if url[i] == '"' {
			quoted = !quoted
		} else if url[i] == ',' && !quoted {
			return i + 1
		}
	}
	return len(url)
}

func decodeBase64(body source.Span) (*source.Text, *urlError) {
	encoded := body.String()
	data, err := base64String(encoded)
	// The decoder skips line breaks, but Ignition's URL parser refuses them first.
	if err == nil && strings.IndexByte(encoded, '\n') < 0 && strings.IndexByte(encoded, '\r') < 0 {
		return body.Decoded(source.Base64, data), nil
	}
	if gap := strings.IndexAny(encoded, " \t\r\n"); gap >= 0 {
		refusal := badBase64(body.Start+gap, "its base64 holds a space or a line break")
		data, err = base64String(strings.Join(strings.Fields(encoded), ""))
		if err != nil {
			return nil, refusal
		}
		return body.Decoded(source.Base64, data), refusal
	}
	offset, _ := errors.AsType[base64.CorruptInputError](err)
	if bad := strings.IndexFunc(encoded, notBase64); bad >= 0 {
		r, _ := utf8.DecodeRuneInString(encoded[bad:])
		return nil, badBase64(body.Start+bad, fmt.Sprintf("%q is not a base64 character", r))
	}
	return nil, badBase64(body.Start+int(offset), "its base64 is cut short or wrongly padded")
}

func notBase64(r rune) bool {
	return (r|0x20 < 'a' || r|0x20 > 'z') && (r < '0' || r > '9') && r != '+' && r != '/' && r != '='
}

// base64String decodes in pieces, so that a large payload is not copied whole on the way.
func base64String(encoded string) (string, error) {
	const piece = 4096
	var out strings.Builder
	out.Grow(base64.StdEncoding.DecodedLen(len(encoded)))
	var in, decoded [piece]byte
	for at := 0; at < len(encoded); at += piece {
		size := copy(in[:], encoded[at:])
		n, err := base64.StdEncoding.Decode(decoded[:], in[:size])
		if err != nil || at+size < len(encoded) && n != piece/4*3 {
			// Padding or a line break has upset the pieces, so only the whole can tell.
			whole, err := base64.StdEncoding.DecodeString(encoded)
			return string(whole), err
		}
		out.Write(decoded[:n])
	}
	return out.String(), nil
}

func decodePercent(body source.Span) (*source.Text, *urlError) {
	encoded := body.String()
	var refusal *urlError
	for i := 0; i < len(encoded) && refusal == nil; i++ {
		switch c := encoded[i]; {
		case c == '%' && (i+2 >= len(encoded) || !isHex(encoded[i+1]) || !isHex(encoded[i+2])):
			return nil, badURL(body.Start+i, "a % is not followed by two hex digits; a literal one is written %25")
		case needsEscape(c):
			r, _ := utf8.DecodeRuneInString(encoded[i:])
			refusal = badURL(body.Start+i, fmt.Sprintf("%q must be percent-encoded, as %s", r, url.PathEscape(string(r))))
		}
	}
	data, err := url.PathUnescape(encoded)
	if err != nil {
		return nil, refusal
	}
	return body.Decoded(source.Percent, data), refusal
}

// needsEscape reports whether Ignition refuses the byte, unencoded, in a data URL.
func needsEscape(c byte) bool {
	switch c {
	case '<', '>', '#', '"', '{', '}', '|', '\\', '^', '[', ']', '`':
		return true
	}
	return c <= ' ' || c >= 0x7f
}

func isHex(c byte) bool { return c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'f' }
