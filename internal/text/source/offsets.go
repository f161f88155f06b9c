package source

import (
	"sort"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// anchor ties a run of decoded bytes to the bytes that encode them. Where the
// two sizes are equal, the run maps byte for byte.
type anchor struct{ at, size, from, fromSize int32 }

type aligner struct {
	anchors []anchor
	// at and from are the next offsets in the decoded and the encoded text.
	at, from int
}

func (a *aligner) match(size, fromSize int) {
	next := anchor{int32(a.at), int32(size), int32(a.from), int32(fromSize)}
	a.at, a.from = a.at+size, a.from+fromSize
	if size == 0 {
		return
	}
	if n := len(a.anchors); n > 0 && size == fromSize {
		if last := &a.anchors[n-1]; last.size == last.fromSize && last.from+last.fromSize == next.from {
			last.size, last.fromSize = last.size+next.size, last.fromSize+next.size
			return
		}
	}
	a.anchors = append(a.anchors, next)
}

// parentRange maps a range of the text to offsets from the start of its parent span.
func (t *Text) parentRange(start, end int) (int, int) {
	if t.Encoding == Verbatim {
		return start, end
	}
	// Most strings hold no escape, which their length shows.
	if t.Encoding == JSONString && t.Parent.End-t.Parent.Start == len(t.Data)+len(`""`) {
		return start + 1, end + 1
	}
	if t.offsets == nil {
		t.offsets = align(t.Encoding, t.Parent.String(), t.Data).anchors
	}
	if len(t.offsets) == 0 {
		if t.Encoding == JSONString || t.Encoding == DoubleQuoted || t.Encoding == SingleQuoted {
			return 1, 1
		}
		return 0, 0
	}
	run := func(offset int) anchor {
		i := sort.Search(len(t.offsets), func(i int) bool { return int(t.offsets[i].at) > offset })
		return t.offsets[max(i-1, 0)]
	}
	first := run(start)
	from := int(first.from)
	switch into := start - int(first.at); {
	case into >= int(first.size):
		from += int(first.fromSize)
	case first.size == first.fromSize:
		from += into
	}
	if end <= start {
		return from, from
	}
	last := run(end - 1)
	if last.size == last.fromSize {
		return from, int(last.from) + end - int(last.at)
	}
	return from, int(last.from + last.fromSize)
}

// align walks the encoded and the decoded text side by side.
func align(encoding Encoding, raw, data string) aligner {
	var a aligner
	switch encoding {
	case Literal:
		a.literal(raw, data)
		return a
	case Folded:
		a.from = afterLine(raw, 0)
	case SingleQuoted, DoubleQuoted, JSONString:
		a.from = 1
	}
	for a.at < len(data) && a.from < len(raw) {
		c := raw[a.from]
		switch {
		case c == '%' && encoding == Percent:
			a.match(1, 3)
		case c == '\'' && encoding == SingleQuoted:
			a.match(1, 2)
		case c == '\\' && (encoding == DoubleQuoted || encoding == JSONString):
			a.match(escapeSizes(raw[a.from:]))
		case c == data[a.at] && c != '\n', encoding == Percent, encoding == JSONString:
			a.match(1, 1)
		case c == '\r' || c == '\n' || isSpace(c) && isSpace(data[a.at]):
			a.fold(raw, data)
		case isSpace(c):
			a.from++
		default:
			a.match(1, 1)
		}
	}
	return a
}

// fold passes over a line break of a YAML scalar, and what it was folded into.
func (a *aligner) fold(raw, data string) {
	gap := raw[a.from:]
	gap = gap[:len(gap)-len(strings.TrimLeft(gap, whitespace))]
	rest := data[a.at:]
	size := len(rest) - len(strings.TrimLeft(rest, whitespace))
	if strings.HasPrefix(raw[a.from+len(gap):], `\`) {
		// What follows may be escaped white space, which the break did not make.
		size = min(size, max(strings.Count(gap, "\n")-1, 1))
	}
	a.match(size, len(gap))
}

// literal uses that each line of a | block is the tail of its line in the file.
func (a *aligner) literal(raw, data string) {
	a.from = afterLine(raw, 0)
	for line := range strings.Lines(data) {
		next := afterLine(raw, a.from)
		body := strings.TrimSuffix(line, "\n")
		end := a.from + len(strings.TrimSuffix(strings.TrimSuffix(raw[a.from:next], "\n"), "\r"))
		a.from = max(end-len(body), a.from)
		a.match(len(body), end-a.from)
		a.match(len(line)-len(body), next-end)
		a.from = next
	}
}

func afterLine(s string, from int) int {
	if i := strings.IndexByte(s[from:], '\n'); i >= 0 {
		return from + i + 1
	}
	return len(s)
}

// escapeSizes returns the decoded and encoded size of the escape that starts s.
func escapeSizes(s string) (size, fromSize int) {
	if len(s) < 2 {
		return 1, 1
	}
	switch s[1] {
	case '\r', '\n':
		next := afterLine(s, 0)
		return 0, len(s) - len(strings.TrimLeft(s[next:], " \t"))
	case 'N', '_':
		return 2, 2
	case 'L', 'P':
		return 3, 2
	case 'x':
		return runeSize(hexAt(s, 2, 2)), 4
	case 'U':
		return runeSize(hexAt(s, 2, 8)), 10
	case 'u':
		r := hexAt(s, 2, 4)
		if len(s) >= 12 && s[6:8] == `\u` && utf16.DecodeRune(r, hexAt(s, 8, 4)) != utf8.RuneError {
			return 4, 12
		}
		return runeSize(r), 6
	}
	return 1, 2
}

func hexAt(s string, at, digits int) rune {
	n, _ := strconv.ParseUint(s[at:min(at+digits, len(s))], 16, 31)
	return rune(n)
}

func runeSize(r rune) int { return len(string(r)) }
