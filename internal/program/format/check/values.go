package check

import (
	"net/netip"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/program/systemd"
)

// IsDigits accepts one or more decimal digits.
func IsDigits(s string) bool { return s != "" && strings.Trim(s, "0123456789") == "" }

// IsInteger accepts a decimal, octal or hexadecimal integer.
func IsInteger(s string) bool {
	_, err := strconv.ParseInt(s, 0, 64)
	return err == nil || IsDigits(s)
}

// IsNumber accepts a number with or without a fraction.
func IsNumber(s string) bool {
	_, err := strconv.ParseFloat(s, 64)
	return err == nil
}

// IsOctalMode accepts a file mode such as 644 or 04755.
func IsOctalMode(s string) bool {
	_, err := strconv.ParseUint(s, 8, 12)
	return err == nil
}

// IsAddress accepts an IPv4 or IPv6 address.
func IsAddress(s string) bool {
	_, err := netip.ParseAddr(s)
	return err == nil
}

// isSubnet accepts an address with or without a prefix length.
func isSubnet(s string) bool {
	_, err := netip.ParsePrefix(s)
	return err == nil || IsAddress(s)
}

// IsCPUList accepts numbers and rising ranges, as in 0-3,8. Package cpuset would make a set of any size to say so.
func IsCPUList(s string) bool {
	for item := range strings.SplitSeq(s, ",") {
		from, to, isRange := strings.Cut(item, "-")
		if !isRange {
			to = from
		}
		first, firstErr := strconv.Atoi(from)
		last, lastErr := strconv.Atoi(to)
		if firstErr != nil || lastErr != nil || first > last {
			return s == ""
		}
	}
	return true
}

// IsQuoted reports whether a text starts and ends with the same quote.
func IsQuoted(s string) bool {
	return len(s) > 1 && (s[0] == '"' || s[0] == '\'') && s[len(s)-1] == s[0]
}

// HasAnySuffix reports whether a text ends with one of the words.
func HasAnySuffix(s string, suffixes table.Words) bool {
	for suffix := range suffixes.All() {
		if strings.HasSuffix(s, suffix) {
			return true
		}
	}
	return false
}

// HasAnyPrefix reports whether a text starts with one of the words.
func HasAnyPrefix(s string, prefixes table.Words) bool {
	for prefix := range prefixes.All() {
		if strings.HasPrefix(s, prefix) {
			return true
		}
	}
	return false
}

// IsTimeSpan accepts a time span as systemd writes it.
func IsTimeSpan(text string) bool {
	_, ok := systemd.ParseTimespan(text)
	return ok
}

// IsAlphanumeric accepts an ASCII letter or digit.
func IsAlphanumeric(c rune) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9'
}

// IsPlainText accepts UTF-8 in which each character is printable or white space.
func IsPlainText(s string) bool {
	return utf8.ValidString(s) && !strings.ContainsFunc(s, func(c rune) bool { return !unicode.IsPrint(c) && !unicode.IsSpace(c) })
}

// BOM is the byte-order mark of UTF-8.
const BOM = "\uFEFF"

// IsDuration reports whether Go reads a text as a duration.
func IsDuration(text string) bool {
	_, err := time.ParseDuration(text)
	return err == nil
}
