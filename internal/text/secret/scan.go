package secret

import (
	"encoding/base64"
	"slices"
	"sort"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// scanner finds the secrets in a string of any format, sound or not.
type scanner struct {
	data string
	file fileRules
	// prose is set for a sentence, which has no settings of its own but may quote some.
	prose bool
	// depth is how many encodings lie around the data.
	depth int

	found []extent
	// encoded are the parts that were decoded and scanned by themselves, in order.
	encoded []extent
}

// deepest bounds the encodings that are undone, one inside another.
const deepest = 4

// scan returns the secrets in order.
func (s scanner) scan() []extent {
	if s.depth < deepest {
		s.escapedStrings()
		s.percentEncoded()
		s.encoded = merged(s.encoded)
	}
	s.settings()
	s.commands()
	s.urls()
	s.tokens()
	s.privateKeys()
	s.base64Runs()
	if !s.prose {
		s.documents()
	}
	return merged(s.found)
}

func (s *scanner) add(e extent) { s.found = append(s.found, e) }

// isEncoded reports whether an offset lies in a part that was scanned in its decoded form.
func (s *scanner) isEncoded(at int) bool {
	i := sort.Search(len(s.encoded), func(i int) bool { return s.encoded[i].end > at })
	return i < len(s.encoded) && s.encoded[i].start <= at
}

// decoder returns the byte that the start of a text stands for, and how many bytes encode it.
type decoder func(text string) (c byte, size int)

func unescape(text string) (byte, int) {
	if text[0] != '\\' {
		return text[0], 1
	}
	r, _, rest, err := strconv.UnquoteChar(text, '"')
	if err != nil || r >= utf8.RuneSelf {
		return text[0], 1
	}
	return byte(r), len(text) - len(rest)
}

func unpercent(text string) (byte, int) {
	if text[0] != '%' || len(text) < 3 {
		return text[0], 1
	}
	c, err := strconv.ParseUint(text[1:3], 16, 8)
	if err != nil {
		return text[0], 1
	}
	return byte(c), 3
}

// unplus undoes the encoding of an HTML form, which some tools take for that of a data URL.
func unplus(text string) (byte, int) {
	if text[0] == '+' {
		return ' ', 1
	}
	return text[0], 1
}

// decode returns a text decoded, and the offset of each of its bytes and of its end.
func decode(text string, next decoder) (string, []int32) {
	plain, offsets := make([]byte, 0, len(text)), make([]int32, 0, len(text)+1)
	for at := 0; at < len(text); {
		c, size := next(text[at:])
		plain, offsets = append(plain, c), append(offsets, int32(at))
		at += size
	}
	return string(plain), append(offsets, int32(len(text)))
}

// scanDecoded finds the secrets in what a part stands for.
func (s *scanner) scanDecoded(part extent, next decoder) {
	plain, offsets := decode(part.of(s.data), next)
	for _, e := range (scanner{data: plain, file: s.file, depth: s.depth + 1}).scan() {
		s.add(extent{int(offsets[e.start]), int(offsets[e.end])}.moved(part.start))
	}
}

// escapedStrings scans the strings that hold a file or a document of their own, as a unit in JSON is held.
func (s *scanner) escapedStrings() {
	if !strings.Contains(s.data, `\`) {
		return
	}
	for at := until(s.data, 0, `"`); at < len(s.data); at = until(s.data, min(at+1, len(s.data)), `"`) {
		if !opensString(s.data, at) {
			continue
		}
		content := extent{at + 1, closingQuote(s.data, at+1, '"')}
		text := content.of(s.data)
		if strings.Contains(text, `\n`) || strings.Contains(text, `\"`) || strings.Contains(text, `\u00`) {
			s.scanDecoded(content, unescape)
			s.encoded = append(s.encoded, content)
		}
		at = content.end
	}
}

// percentEncoded scans the content of each data URL, and each other word with a percent sign.
func (s *scanner) percentEncoded() {
	if !strings.Contains(s.data, "%") && !strings.Contains(s.data, "data:") && !strings.Contains(s.data, "+=+") {
		return
	}
	for word := range runs(s.data, func(c byte) bool { return !isSpace(c) && c != '"' }) {
		text := word.of(s.data)
		header, content, _ := strings.Cut(strings.TrimLeft(text, "'"), ",")
		switch {
		case strings.HasPrefix(header, "data:") && !strings.HasSuffix(header, ";base64"):
			word.start = word.end - len(content)
			s.scanDecoded(word, unpercent)
			// A data URL that lacks its encoding goes on after the space.
			if !isBlank(byteAt(s.data, word.end)) {
				s.encoded = append(s.encoded, word)
			}
		case hasPercentEscape(text):
			s.scanDecoded(word, unpercent)
		case strings.Contains(text, "+=+"):
			s.scanDecoded(word, unplus)
		}
	}
}

func hasPercentEscape(text string) bool {
	for at := until(text, 0, "%"); at < len(text); at = until(text, at+1, "%") {
		if _, size := unpercent(text[at:]); size > 1 {
			return true
		}
	}
	return false
}

const (
	// shortestRandom is the length from which base64 is taken for a key.
	shortestRandom = 40
	// shortestEncoded is the length below which a word may decode to text by chance.
	shortestEncoded = 12
)

// base64Runs finds base64 that is long enough to be a key, or that stands for a text with a secret.
func (s *scanner) base64Runs() {
	for run := range runs(s.data, isBase64) {
		if run.end-run.start < shortestEncoded-len("==") || s.isEncoded(run.start) {
			continue
		}
		if byteAt(s.data, run.start-1) == '\\' {
			run.start++
		}
		text := run.of(s.data)
		run.end = min(runEnd(s.data, run.end, func(c byte) bool { return c == '=' }), run.end+len("=="))
		if len(text) >= shortestRandom && looksRandom(text) {
			if !s.isPublicKey(run) {
				s.add(run)
			}
		} else if s.encodesSecret(run) {
			s.add(run)
		}
	}
}

// looksRandom tells base64 from a long path, a name in camel case or a hex digest.
func looksRandom(run string) bool {
	upper, numerals := 0, 0
	for _, c := range []byte(run) {
		if isUpper(c) {
			upper++
		} else if isDigit(c) {
			numerals++
		}
	}
	return upper*6 > len(run) && upper < len(run) && (numerals > 0 || upper*3 > len(run))
}

// isPublicKey reports whether a run is an SSH public key. Who may log in is what a reviewer must see.
func (s *scanner) isPublicKey(run extent) bool {
	typeEnd := runStart(s.data, run.start, isBlank)
	keyType := s.data[runStart(s.data, typeEnd, isNameByte):typeEnd]
	return strings.HasPrefix(run.of(s.data), "AAAA") && (hasPrefix(keyType, "ssh-", "ecdsa-") || keyType == "openssh.com")
}

func (s *scanner) encodesSecret(run extent) bool {
	if (run.end-run.start)%4 != 0 || s.depth >= deepest {
		return false
	}
	decoded, err := base64.StdEncoding.DecodeString(run.of(s.data))
	plain := string(decoded)
	if err != nil || !isText(plain) {
		return err == nil && strings.HasPrefix(plain, gzipMagic)
	}
	// Text that someone encoded, and that stands alone, has nothing to say what it is.
	if !s.prose && len(strings.TrimSpace(s.data)) == run.end-run.start {
		return true
	}
	return len(scanner{data: plain, file: s.file, depth: s.depth + 1}.scan()) > 0
}

func isText(s string) bool {
	return utf8.ValidString(s) && !slices.ContainsFunc([]rune(s), func(r rune) bool { return !unicode.IsPrint(r) && !unicode.IsSpace(r) })
}
