package template

import (
	"slices"
	"strings"
)

// IsSampleKey reports whether the body of an SSH key is a few letters, or has words in it, as AAAAyourkeyhere has.
func IsSampleKey(line string) bool {
	_, rest, _ := strings.Cut(strings.Trim(line, `"'`), " ")
	body, _, _ := strings.Cut(strings.ToLower(rest), " ")
	// The type alone takes this much of a real key.
	const shortestStart = 20
	if strings.HasPrefix(body, "aaaa") && len(body) < shortestStart {
		return true
	}
	isInBody := func(words string) bool { return strings.Contains(body, words) }
	return slices.ContainsFunc([]string{"yourkey", "keyhere", "example", "xxxxx"}, isInBody)
}

// IsSampleHash reports whether a word stands in the place of a password's digest, as in $y$REDACTED.
func IsSampleHash(hash string) bool {
	digest := hash[strings.LastIndexByte(hash, '$')+1:]
	return digest != "" && strings.Trim(digest, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_") == ""
}
