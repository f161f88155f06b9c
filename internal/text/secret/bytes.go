package secret

import (
	"iter"
	"slices"
	"strings"
)

const (
	blanks = " \t"
	spaces = " \t\r\n"
	quotes = `"'`
	digits = "0123456789"
)

func isUpper(c byte) bool    { return c >= 'A' && c <= 'Z' }
func isLower(c byte) bool    { return c >= 'a' && c <= 'z' }
func isDigit(c byte) bool    { return c >= '0' && c <= '9' }
func isLetter(c byte) bool   { return isLower(c | 0x20) }
func isAlnum(c byte) bool    { return isLetter(c) || isDigit(c) }
func isWordByte(c byte) bool { return isAlnum(c) || c == '_' }
func isNameByte(c byte) bool { return isWordByte(c) || c == '-' || c == '.' }
func isBase64(c byte) bool   { return isAlnum(c) || c == '+' || c == '/' }
func isBlank(c byte) bool    { return c == ' ' || c == '\t' }
func isSpace(c byte) bool    { return isBlank(c) || c == '\r' || c == '\n' }
func isQuote(c byte) bool    { return c == '"' || c == '\'' }

func isOneOf(c byte, set string) bool { return strings.IndexByte(set, c) >= 0 }

// isEnd reports whether the rest of a text can follow a value.
func isEnd(rest string) bool { return rest == "" || isOneOf(rest[0], spaces+quotes+`,;:)]}\`) }

// byteAt returns the byte at an offset, and a line end for one outside the string.
func byteAt(s string, at int) byte {
	if at < 0 || at >= len(s) {
		return '\n'
	}
	return s[at]
}

// runEnd returns the offset of the first byte from at on that fails the test.
func runEnd(s string, at int, test func(byte) bool) int {
	for at < len(s) && test(s[at]) {
		at++
	}
	return at
}

// runStart returns the offset of the first of the bytes just before at that pass the test.
func runStart(s string, at int, test func(byte) bool) int {
	for at > 0 && test(s[at-1]) {
		at--
	}
	return at
}

// until returns the offset of the first of the characters from at on, or the string's length.
func until(s string, at int, characters string) int {
	if i := strings.IndexAny(s[at:], characters); i >= 0 {
		return at + i
	}
	return len(s)
}

func hasPrefix(s string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(s, prefix) })
}

// lines yields each line of a part of a string, without its line end.
func lines(s string, part extent) iter.Seq[extent] {
	return func(yield func(extent) bool) {
		at := part.start
		for line := range strings.Lines(part.of(s)) {
			if !yield(extent{at, at + len(strings.TrimRight(line, "\r\n"))}) {
				return
			}
			at += len(line)
		}
	}
}

// runs yields each longest run of bytes that pass the test.
func runs(s string, test func(byte) bool) iter.Seq[extent] {
	return func(yield func(extent) bool) {
		for at := 0; at < len(s); at++ {
			end := runEnd(s, at, test)
			if end > at && !yield(extent{at, end}) {
				return
			}
			at = end
		}
	}
}

// closingQuote returns the offset of the quote that ends a string whose content starts at the offset, or else of the
// end of its line and those that continue it. A quote in the middle of a word ends nothing: in a password it is
// the very mistake that is reported.
func closingQuote(s string, at int, quote byte) int {
	for ; at < len(s) && s[at] != '\n'; at++ {
		switch {
		case strings.HasPrefix(s[at:], "\\\r\n"):
			at += 2
		case s[at] == '\\', s[at] == quote && byteAt(s, at+1) == quote:
			at++
		case s[at] == quote && isEnd(s[at+1:]):
			return at
		}
	}
	return min(at, len(s))
}

// opensString reports whether the byte at an offset is a quote that starts a string. It judges by the neighbours
// and not by counting, since a block may begin inside a string.
func opensString(s string, at int) bool {
	return isQuote(s[at]) && isOneOf(byteAt(s, at-1), spaces+"{[(,:=") && !isOneOf(byteAt(s, at+1), ",:]}")
}
