package validate

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/bootvet/bootvet/internal/text/source"
)

// This file is frozen. Baselines of format 1 hold a hash of each finding's excerpt, as it was chosen, cut and
// masked when that format was defined. Nothing here is ever shown, and package secret does the real masking.

const v1LongestLine = 160

// v1Excerpt is the text that a fingerprint hashes.
type v1Excerpt struct {
	// wide is the part of the line that is masked, and hashed the part of that which counts.
	wide, hashed source.Span
}

func v1ExcerptOf(at source.Span, inPayload bool) (e v1Excerpt, found bool) {
	at = v1MostReadable(at)
	text, line := at.Text, at.Text.LineAt(at.Start)
	start := max(min(at.Start-v1LongestLine/3, line.End-v1LongestLine), line.Start)
	end := min(start+v1LongestLine, line.End)
	e = v1Excerpt{text.Span(max(start-4*v1LongestLine, line.Start), min(end+v1LongestLine, line.End)), line}
	if !inPayload || end-start < line.End-line.Start || strings.Contains(line.String(), "…") {
		_, first := utf8.DecodeRuneInString(text.Data[at.Start:])
		e.hashed = text.Span(min(at.Start, end), min(max(at.End, at.Start+first), end))
	}
	return e, text.Data != ""
}

func v1MostReadable(at source.Span) source.Span {
	for at = at.InPart(); ; {
		parent, exact := at.Up()
		if !exact {
			return at
		}
		parent = parent.InPart()
		line := parent.Text.LineAt(parent.Start)
		escaped := at.Text.Encoding != source.Literal && (at.Text.LineCount() > 1 || at.Text.Encoding == source.Percent)
		if at.Text.Label != "" && (escaped || line.End-line.Start > v1LongestLine) {
			return at
		}
		at = parent
	}
}

// v1InPrivateKey reports whether a place had no excerpt, although nothing marks it.
func v1InPrivateKey(at source.Span) bool {
	before := at.Text.Span(at.Start-8<<10, at.Start).String()
	marker := strings.LastIndex(before, "PRIVATE KEY")
	return marker >= 0 && strings.LastIndex(before[:marker], "BEGIN") > strings.LastIndex(before[:marker], "END")
}

// maskings returns each way in which the hashed text may have been masked, the usual one first. Besides its
// patterns, format 1 starred marked spans, and which were marked depended on the file and on the other findings.
func (e v1Excerpt) maskings() []string {
	var marks [][2]int
	for _, mark := range e.wide.Secrets() {
		marks = append(marks, [2]int{mark.Start - e.wide.Start, mark.End - e.wide.Start})
	}
	doubtful := slices.Concat(marks, v1Matches(e.wide.String(), v1MarkedByRules))
	all := []string{e.masked(marks)}
	const mostCombined = 4
	if len(doubtful) > mostCombined {
		return append(all, e.masked(nil), e.masked(doubtful))
	}
	for choice := 0; len(doubtful) > 0 && choice < 1<<len(doubtful); choice++ {
		var chosen [][2]int
		for i, mark := range doubtful {
			if choice&(1<<i) != 0 {
				chosen = append(chosen, mark)
			}
		}
		all = append(all, e.masked(chosen))
	}
	return all
}

func (e v1Excerpt) masked(marks [][2]int) string {
	line := v1Stars(e.wide.String(), marks)
	matches := slices.DeleteFunc(v1Matches(line, v1Patterns), func(r [2]int) bool { return v1IsHarmless(line[r[0]:r[1]]) })
	characters := []rune(v1Stars(line, append(matches, v1RandomRuns(line)...)))
	count := func(to int) int {
		return min(utf8.RuneCountInString(e.wide.Text.Data[e.wide.Start:to]), len(characters))
	}
	return string(characters[count(e.hashed.Start):count(e.hashed.End)])
}

func v1Stars(s string, ranges [][2]int) string {
	var out strings.Builder
	at := 0
	for _, r := range slices.SortedFunc(slices.Values(ranges), func(a, b [2]int) int { return a[0] - b[0] }) {
		if start := max(r[0], at); r[1] > at {
			out.WriteString(s[at:start] + strings.Repeat("*", utf8.RuneCountInString(s[start:r[1]])))
			at = r[1]
		}
	}
	return out.String() + s[at:]
}

// v1Pattern captures a secret in a group. Compiling and matching are slow, so it is tried only on text that has
// a word of each of its lists, which a | separates.
type v1Pattern struct {
	words  string
	regexp func() *regexp.Regexp
}

func (p v1Pattern) mayMatch(lower string) bool {
	for list := range strings.SplitSeq(p.words, "|") {
		if !slices.ContainsFunc(strings.Fields(list), func(word string) bool { return strings.Contains(lower, word) }) {
			return false
		}
	}
	return true
}

func v1Compile(words, expression string) v1Pattern {
	return v1Pattern{words, sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })}
}

const (
	v1Name = `(?i:passw(?:or)?d(?:_?hash)?|pass|passphrase|secret|token|psk|credentials?|` +
		`(?:api|access|secret|private|auth|activation|license)[_-]?key|key-data)`
	v1NameWords = "pass secret token psk credential key auth"
)

var v1Patterns = sync.OnceValue(func() []v1Pattern {
	return []v1Pattern{
		v1Compile(v1NameWords+"| : =", `^[\s-]*[\w.-]*(?:`+v1Name+`|auth)\s*[:=]\s+(\S.*)`),
		v1Compile(v1NameWords+"| =", v1Name+`\\?=\\?(?:"([^"\s][^"]*)"|'([^'\s][^']*)'|([^\s"',][^\s"']*))`),
		v1Compile(v1NameWords+`| " | :`, `(?:`+v1Name+`|"auth)\\*"\s*:\s*\\*"([^"\\]+)`),
		v1Compile("pass token secret authkey | --",
			`--[\w-]*(?:password|token|secret|passphrase|authkey)\s+["']?([^\s"'-][^\s"']*\d[^\s"']*)`),
		v1Compile("-u --creds", `(?:\s-u|--user|--creds)[\s=]+["']?[^\s:"']*[a-zA-Z][^\s:"']*:([^\s"']+)`),
		v1Compile("login", `\blogin\s.*?\s(?:-p|--password)\s+["']?([^\s"']+)`),
		v1Compile("bearer basic", `(?:Bearer|Basic)\s+([\w.~+/=-]{8,})`),
		v1Compile(":// | @", `://[^/\s:@]*:([^/\s]+)@`),
		v1Compile("$1$ $2 $5$ $6$ $7$ $y$ $gy$ $apr1$", `\$(?:1|2[abxy]|5|6|7|y|gy|apr1)\$([\w./$=+-]{8,})`),
		v1Compile("private | -----", `PRIVATE KEY(?: BLOCK)?-----((?:\\n|[^-])+)`),
		v1Compile("sha256~ eyj ghp_ gho_ ghu_ ghs_ ghr_ glpat- tskey- akia",
			`\b(?:sha256~|eyJ|gh[pousr]_|glpat-|tskey-|AKIA)([\w.-]{16,})`),
		v1Compile(".", `\b[a-z0-9]{6}\.([a-z0-9]{16})\b`),
	}
})

// v1MarkedByRules finds the spans that a rule marked as it read a file of its format.
var v1MarkedByRules = sync.OnceValue(func() []v1Pattern {
	return []v1Pattern{
		v1Compile("psk password key secret pin authtok | =",
			`^[^=]*(?i:psk|password|password-raw|key|secret|pin|authtok|wep-key0)\s*=\s*(.*\S)`),
		v1Compile("token password key-data | :", `(?:client-key-data|token|password)"?\s*:\s*("[^"]*"|'[^']*'|[^\s,}]+)`),
		v1Compile("& | :", `:\s+&\S+\s+("[^"]*"|'[^']*'|[^\s,}]+)`),
		v1Compile("password=", `[\s,](password=[^\s,]*)`),
		v1Compile("-header -password", `--(?:manifest-url-header|storage-driver-password)[\s=]+(?:"([^"]*)"|'([^']*)'|([^\s"']+))`),
		v1Compile("environment setcredential", `^\s*(?:Environment|SetCredential\w*)\s*=\s*(.*\S)`),
		v1Compile("private | -----", `PRIVATE[A-Z ]*-----(.+)`),
	}
})

func v1Matches(s string, patterns func() []v1Pattern) (found [][2]int) {
	lower := strings.ToLower(s)
	for _, pattern := range patterns() {
		if !pattern.mayMatch(lower) {
			continue
		}
		for _, match := range pattern.regexp().FindAllStringSubmatchIndex(s, -1) {
			group := 2 + slices.IndexFunc(match[2:], func(offset int) bool { return offset >= 0 })
			found = append(found, [2]int{match[group], match[group+1]})
		}
	}
	return found
}

func v1IsHarmless(value string) bool {
	return slices.Contains([]string{"true", "false", "yes", "no", "ignore"}, strings.ToLower(value)) ||
		strings.HasPrefix(value, "/etc/") || strings.HasPrefix(value, "/var/") || strings.HasPrefix(value, "/run/") ||
		len(value) > 1 && value[0] == '$' && (value[1] == '{' || value[1] == '(' || value[1] >= 'A' && value[1] <= 'Z')
}

func v1RandomRuns(s string) (found [][2]int) {
	isBase64 := func(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' || c >= '/' && c <= '9' || c == '+' }
	for start, end := 0, 0; start < len(s); start = end + 1 {
		upper := 0
		for end = start; end < len(s) && isBase64(s[end]); end++ {
			if s[end] >= 'A' && s[end] <= 'Z' {
				upper++
			}
		}
		if run := s[start:end]; len(run) >= 44 && upper*6 > len(run) && upper < len(run) && strings.ContainsAny(run, "0123456789") {
			found = append(found, [2]int{start, min(end+2, len(s)-len(strings.TrimLeft(s[end:], "=")))})
		}
	}
	return found
}

// v1Trail returns the names of a trail, and whether its last step has a line.
// Format 1 takes any digits after a last colon for a line, also in an object's name.
func v1Trail(steps []source.Step) (names []string, inPayload bool) {
	for _, step := range steps {
		name, numbered := strings.CutSuffix(strings.TrimRight(step.String(), "0123456789"), ":")
		if !numbered {
			name = step.String()
		}
		names, inPayload = append(names, name), numbered
	}
	return names, inPayload
}
