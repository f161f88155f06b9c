package system

import (
	_ "embed"
	"errors"
	"regexp/syntax"
	"strconv"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/schema"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/text/source"
)

//go:embed multipathvalues.tsv
var multipathValues string

func (m *multipathReading) checkValue(name source.Span, value source.Word, kind string) {
	keyword := name.String()
	invalid := say.Quote(value.Value) + " is an invalid value for " + keyword
	const writeRegexp = `write a regular expression, in which ".*" is any text`
	switch {
	case kind == schema.ObsoleteSyntax:
		f := m.Suspects(check.Obsolete, name, keyword+" is deprecated", "newer versions of multipathd ignore it", "remove it")
		// The others mostly repeat a built-in value, as multipath -t prints it.
		if keyword == "getuid_callout" {
			f.Hint = "remove it, or name a udev property with uid_attribute"
		} else {
			f.Outcome = fault.Harmless
		}
	case kind == "regexp" && isBadRegexp(strings.TrimPrefix(value.Value, "!")):
		m.failsParsing(value, say.Quote(value.Value)+" in "+keyword+" is not a regular expression", writeRegexp)
	case lists.Get("multipath.patterns").Has(keyword) && kind != "regexp" && isBadRegexp(value.Value):
		m.Suspects(check.BadValue, value.Span(), say.Quote(value.Value)+" in "+keyword+" is not a regular expression",
			"it matches no device", writeRegexp)
	case kind == "reservation_key" && !isReservationKey(value.Value):
		m.failsParsing(value, "the reservation_key is neither hexadecimal nor \"file\"", "write it as in 0x123abc")
	case kind == "str_noslash" && strings.Contains(value.Value, "/"):
		m.Skips(check.BadValue, value.Span(), invalid+", which cannot have a slash", "write a name without one")
	case strings.HasPrefix(kind, "arguments_"):
		m.checkArgumentCount(keyword, value, table.Must(strconv.Atoi(strings.TrimPrefix(kind, "arguments_"))))
	case keyword == "prio":
		m.checkPluginName(keyword, value, lists.Get("multipath.prioritizers"))
	case keyword == "path_checker":
		m.checkPluginName(keyword, value, lists.Get("multipath.checkers"))
	default:
		if hint, isInvalid := misfit(kind, value.Value); isInvalid {
			m.Skips(check.BadValue, value.Span(), invalid, hint)
		}
	}
}

// failsParsing records a value that makes the parser fail. That of a drop-in does not stop multipathd.
func (m *multipathReading) failsParsing(value source.Word, message, hint string) {
	f := m.Skips(check.BadValue, value.Span(), message, hint)
	if m.Path == "/etc/multipath.conf" {
		f.Outcome = fault.Fails
		f.Effect = "multipathd cannot load its configuration, and will not start"
	}
}

// misfit reports whether a value is none that its type takes, and says what would be.
func misfit(kind, value string) (hint string, isInvalid bool) {
	for row := range table.Rows(multipathValues) {
		if row.Get("type") != kind {
			continue
		}
		words := table.Words(row.Get("words"))
		takesNumber := row.Get("number") != ""
		_, err := strconv.ParseInt(strings.TrimSpace(value), 10, 64)
		switch {
		case value != "" && words.Has(value), takesNumber && err == nil:
			return "", false
		case takesNumber:
			return "write " + say.Or(append([]string{"a number"}, row.List("words")...)), true
		}
		return check.Suggest(words, value), true
	}
	return "", false
}

// checkArgumentCount checks a value whose word at an index counts the words after it.
func (m *multipathReading) checkArgumentCount(keyword string, value source.Word, index int) {
	words := strings.Fields(value.Value)
	if len(words) > index && words[index] == strconv.Itoa(len(words)-index-1) {
		return
	}
	hint := `start it with the number of words that follow, as in "1 alua" or "0"`
	if keyword == "path_selector" {
		hint = `write the name and then the number of its arguments, as in "service-time 0"`
	}
	m.Skips(check.BadValue, value.Span(),
		say.Quote(value.Value)+" in "+keyword+" has a missing or wrong count of its arguments", hint)
}

// checkPluginName looks for a near miss only, since a vendor may add a library of its own.
func (m *multipathReading) checkPluginName(keyword string, value source.Word, known table.Words) {
	if known.Has(value.Value) {
		return
	}
	if meant, isNear := spelling.Nearest(value.Value, known.All()); isNear {
		m.Suspects(check.BadValue, value.Span(), say.Quote(value.Value)+" is not a "+keyword+" that multipathd has",
			"it cannot load one of that name for the paths", say.Correct(value.Value, meant))
	}
}

func isReservationKey(text string) bool {
	digits, _, _ := strings.Cut(strings.ToLower(text), ":")
	_, err := strconv.ParseUint(strings.TrimPrefix(strings.TrimPrefix(digits, "0"), "x"), 16, 64)
	return text == "file" || err == nil
}

// isBadRegexp reports whether regcomp surely refuses an extended regular expression.
func isBadRegexp(pattern string) bool {
	if strings.HasPrefix(pattern, "^*") {
		return true
	}
	_, err := syntax.Parse(pattern, syntax.POSIX)
	failure, failed := errors.AsType[*syntax.Error](err)
	if !failed {
		return false
	}
	switch failure.Code {
	case syntax.ErrMissingRepeatArgument, syntax.ErrTrailingBackslash:
		return true
	case syntax.ErrMissingParen, syntax.ErrMissingBracket, syntax.ErrInvalidCharRange:
		// To POSIX, a backslash in brackets is an ordinary character.
		return !strings.Contains(pattern, `\`)
	}
	return false
}
