// Package redact hides what looks like a secret in text that is about to be
// shown. It is the second guard: what is known to be secret is concealed at its source.
package redact

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

const secretName = `(?i:passw(?:or)?d(?:_?hash)?|pass|passphrase|secret|token|psk|credentials?|` +
	`(?:api|access|secret|private|auth|activation|license)[_-]?key|key-data)`

// secretWords has a part of each secretName.
const secretWords = "pass secret token psk credential key auth"

// pattern captures a secret in its first group. Compiling and matching are
// slow, so it is tried only on text that passes a quick test in lower case.
type pattern struct {
	mayMatch func(lower string) bool
	regexp   func() *regexp.Regexp
}

func newPattern(mayMatch func(string) bool, expression string) pattern {
	return pattern{mayMatch, sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })}
}

// having returns a test for text that has a word of each of the lists.
func having(lists ...string) func(string) bool {
	words := make([][]string, len(lists))
	for i, list := range lists {
		words[i] = strings.Fields(list)
	}
	return func(text string) bool {
		for _, choices := range words {
			if !slices.ContainsFunc(choices, func(word string) bool { return strings.Contains(text, word) }) {
				return false
			}
		}
		return true
	}
}

// hasDottedRun reports whether 16 letters or digits follow a dot, as in a bootstrap token.
func hasDottedRun(text string) bool {
	for part := range strings.SplitSeq(text, ".") {
		if len(part) >= 16 && strings.Trim(part[:16], "abcdefghijklmnopqrstuvwxyz0123456789") == "" {
			return true
		}
	}
	return false
}

// The first of the patterns is for lines of a file only, where a colon is no part of a sentence.
var patterns = sync.OnceValue(func() []pattern {
	return []pattern{
		newPattern(having(secretWords, ": ="), `^[\s-]*[\w.-]*(?:`+secretName+`|auth)\s*[:=]\s+(\S.*)`),
		newPattern(having(secretWords, "="), secretName+`\\?=\\?(?:"([^"\s][^"]*)"|'([^'\s][^']*)'|([^\s"',][^\s"']*))`),
		newPattern(having(secretWords, `"`, ":"), `(?:`+secretName+`|"auth)\\*"\s*:\s*\\*"([^"\\]+)`),
		newPattern(having("pass token secret authkey", "--"), `--[\w-]*(?:password|token|secret|passphrase|authkey)\s+["']?([^\s"'-][^\s"']*\d[^\s"']*)`),
		newPattern(having("-u --creds"), `(?:\s-u|--user|--creds)[\s=]+["']?[^\s:"']*[a-zA-Z][^\s:"']*:([^\s"']+)`),
		newPattern(having("login"), `\blogin\s.*?\s(?:-p|--password)\s+["']?([^\s"']+)`),
		newPattern(having("bearer basic"), `(?:Bearer|Basic)\s+([\w.~+/=-]{8,})`),
		newPattern(having("@", "://"), `://[^/\s:@]*:([^/\s]+)@`),
		newPattern(having("$1$ $2 $5$ $6$ $7$ $y$ $gy$ $apr1$"), `\$(?:1|2[abxy]|5|6|7|y|gy|apr1)\$([\w./$=+-]{8,})`),
		newPattern(having("private", "-----"), `PRIVATE KEY(?: BLOCK)?-----((?:\\n|[^-])+)`),
		newPattern(having("sha256~ eyj ghp_ gho_ ghu_ ghs_ ghr_ glpat- tskey- akia"), `\b(?:sha256~|eyJ|gh[pousr]_|glpat-|tskey-|AKIA)([\w.-]{16,})`),
		newPattern(hasDottedRun, `\b[a-z0-9]{6}\.([a-z0-9]{16})\b`),
	}
})

// shortestRandom is the length from which base64 is taken for a key.
const shortestRandom = 44

// randomRuns returns the ranges of s that are long and look like base64.
func randomRuns(s string) (found [][2]int) {
	for start, end := 0, 0; start < len(s); start = end + 1 {
		for end = start; end < len(s) && isBase64(s[end]); {
			end++
		}
		if end-start >= shortestRandom && looksRandom(s[start:end]) {
			found = append(found, [2]int{start, min(end+2, len(s)-len(strings.TrimLeft(s[end:], "=")))})
		}
	}
	return found
}

func isBase64(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' || c >= '/' && c <= '9' || c == '+' }

// find returns the ranges of s that look like secrets, in order and apart.
func find(s string, patterns []pattern) [][2]int {
	found := randomRuns(s)
	lower := strings.ToLower(s)
	for _, pattern := range patterns {
		if !pattern.mayMatch(lower) {
			continue
		}
		for _, match := range pattern.regexp().FindAllStringSubmatchIndex(s, -1) {
			group := 2 + slices.IndexFunc(match[2:], func(offset int) bool { return offset >= 0 })
			if start, end := match[group], match[group+1]; !isHarmless(s[start:end]) {
				found = append(found, [2]int{start, end})
			}
		}
	}
	slices.SortFunc(found, func(a, b [2]int) int { return a[0] - b[0] })
	var apart [][2]int
	for _, r := range found {
		if n := len(apart); n > 0 && r[0] <= apart[n-1][1] {
			apart[n-1][1] = max(apart[n-1][1], r[1])
		} else {
			apart = append(apart, r)
		}
	}
	return apart
}

// isHarmless reports whether a value under a secret's name is a switch, a path or a variable.
func isHarmless(value string) bool {
	return slices.Contains([]string{"true", "false", "yes", "no", "ignore"}, strings.ToLower(value)) ||
		strings.HasPrefix(value, "/etc/") || strings.HasPrefix(value, "/var/") || strings.HasPrefix(value, "/run/") ||
		len(value) > 1 && value[0] == '$' && (value[1] == '{' || value[1] == '(' || value[1] >= 'A' && value[1] <= 'Z')
}

// looksRandom tells base64 from a long path or a hex digest.
func looksRandom(run string) bool {
	upper := 0
	for _, c := range []byte(run) {
		if c >= 'A' && c <= 'Z' {
			upper++
		}
	}
	return upper*6 > len(run) && upper < len(run) && strings.ContainsAny(run, "0123456789")
}

func replace(s string, ranges [][2]int, with func(secret string) string) string {
	var out strings.Builder
	at := 0
	for _, r := range ranges {
		out.WriteString(s[at:r[0]] + with(s[r[0]:r[1]]))
		at = r[1]
	}
	return out.String() + s[at:]
}

// Stars returns as many stars as s has characters.
func Stars(s string) string { return strings.Repeat("*", utf8.RuneCountInString(s)) }

// Line hides the secrets in a line of a file, and keeps its columns.
func Line(line string) string { return replace(line, find(line, patterns()), Stars) }

// Hide hides the secrets in a line of a file, and their lengths too.
func Hide(line string) string {
	// Matching is slow on a long line, so base64 is first cut to a stand-in and its end, which may be a secret's name.
	line = replace(line, randomRuns(line), func(run string) string {
		return strings.Repeat("A0a", shortestRandom/2) + run[len(run)-shortestRandom/2:]
	})
	return replace(line, find(line, patterns()), threeStars)
}

func threeStars(string) string { return "***" }

// Sentence hides the secrets in a message.
func Sentence(message string) string {
	return replace(message, find(message, patterns()[1:]), threeStars)
}
