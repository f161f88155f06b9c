package tool

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/linux"
)

// syntax is a kind of value that a pattern describes.
type syntax struct {
	matches    func() *regexp.Regexp
	what, hint string
}

func pattern(text string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("^(?:" + text + ")$") })
}

const (
	modeClause = `[ugoa]*([-+=]([rwxXst]*|[ugo]))+|([-+=]([rwxXst]*|[ugo]))*[-+=]0*[0-7]{1,4}`
	multiple   = `([kKmMgGtTPEZYRQ](iB|B|D)?)?`
	ddNumber   = `[0-9]+(c|w|b|B|[kKMGTPEZYRQ](iB|B|D)?)?`
)

var syntaxes = sync.OnceValue(func() map[string]syntax {
	return map[string]syntax{
		"mode": {
			pattern(`0*[0-7]{1,4}|(` + modeClause + `)(,(` + modeClause + `))*`),
			"a mode", "write it as in 0644 or u+x, before the files",
		},
		"owner":    {pattern(`[^/:,; ]*(:[^/:,; ]*)?`), "an owner", "write USER or USER:GROUP, before the files"},
		"group":    {pattern(`[^/:, ]+`), "a group", "write one group's name or number"},
		"groups":   {pattern(`[^/:; ]*`), "a list of groups", "join the names with commas, and no spaces"},
		"account":  {pattern(`[^/:, ]+`), "the name of an account", "write one name, after the options"},
		"context":  {pattern(`[^:/]+:[^:]+:.+`), "a whole SELinux context", "write -t before a type"},
		"number":   {pattern(` *\+?[0-9]+|0[xX][0-9a-fA-F]+`), "a number", "write the id in digits"},
		"absolute": {pattern(`/.*|`), "an absolute path", "write the whole path"},
		"interval": {
			pattern(` *\+?(([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?|0[xX][0-9a-fA-F.pP+-]+|(?i:inf|infinity))[smhd]?`),
			"a time", "write a number, with s, m, h or d straight after it",
		},
		"resize": {pattern(` *[-+/]? *[0-9]*` + multiple), "a size", "write a whole number with K, M or G, as in 4G"},
		"size": {
			pattern(` *\+?([0-9]+|0[xX][0-9a-fA-F]+|[0-9]+(\.[0-9]*)?(?i:[kmgtpezy](ib|b)?))`),
			"a size", "write a number with K, M or G, as in 4G",
		},
		"dd": {
			pattern(`(if|of|conv|iflag|oflag|status)=.*|(bs|ibs|obs|cbs|count|skip|seek|iseek|oseek)=` + ddNumber + `(x` + ddNumber + `)*`),
			"an operand that it has", "write NAME=VALUE, and a size as a whole number with K, M or G",
		},
		"boolean":  {pattern(`(?i:1|yes|y|true|t|on|0|no|n|false|f|off)`), "a boolean", "write true or false"},
		"property": {matches: pattern(`\+?([A-Za-z]|802-|6lo)[A-Za-z0-9_.-]*`)},
		"options":  {pattern(`([^" ]|"[^"]*")*`), "a list of options", "join them with commas, and no spaces"},
	}
})

// judge returns what a value should be and how to write that, or "" if it is sound. The kinds are those of usage.tsv.
func judge(kind, value string) (what, hint string) {
	switch kind {
	case "zone":
		if linux.IsTimeZone(value) {
			return "", ""
		}
		return "a time zone", say.Nearest(value, linux.TimeZones(), `write a name from /usr/share/zoneinfo, as in "America/New_York"`)
	case "refspec":
		return judgeRefspec(value)
	case "transport":
		return judgeTransport(value)
	}
	if s := syntaxes()[kind]; !s.matches().MatchString(value) {
		return s.what, s.hint
	}
	return "", ""
}

// Bytes returns the size that fallocate, truncate or dd make of a word, near enough to tell a small one.
func Bytes(size string) (bytes float64, known bool) {
	number := strings.TrimRight(size, "kKmMgGtTiB")
	bytes, err := strconv.ParseFloat(number, 64)
	if suffix := size[len(number):]; suffix != "" {
		bytes *= math.Pow(1024, float64(strings.Index("KMGT", strings.ToUpper(suffix[:1]))+1))
	}
	return bytes, err == nil && size[0] != '+' && size[0] != '-'
}
