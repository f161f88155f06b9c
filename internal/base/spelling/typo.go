package spelling

import (
	"strings"
	"unicode"
)

// IsTypo reports whether two names differ at most in letter case and separators,
// or in one character that was added, dropped or swapped with its neighbour.
//
// It is stricter than Nearest, for a list that has only some of the valid names:
// a changed letter or an added digit often makes another valid one.
func IsTypo(a, b string) bool {
	if max(len(a)-len(b), len(b)-len(a)) > 1 {
		return false
	}
	a, b = differingParts(a, b)
	rest := a + b
	added := len(rest) == 1 && (rest[0] < '0' || rest[0] > '9')
	swapped := len(a) == 2 && len(b) == 2 && a[0] == b[1] && a[1] == b[0]
	return added || swapped || Same(a, b)
}

// differingParts takes off the start and the end that two names share.
func differingParts(a, b string) (string, string) {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return a, b
}

// DifferInNumber reports whether two names are the same but for their digits. Such names are a series, and no typos.
func DifferInNumber(a, b string) bool {
	for {
		a = strings.TrimLeftFunc(a, unicode.IsDigit)
		b = strings.TrimLeftFunc(b, unicode.IsDigit)
		if a == "" || b == "" || a[0] != b[0] {
			return a == b
		}
		a = a[1:]
		b = b[1:]
	}
}
