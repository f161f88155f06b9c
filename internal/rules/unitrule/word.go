package unitrule

import (
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/rules/unitpass"
	"github.com/bootvet/bootvet/internal/text/source"
)

var badAssignment = &rule.Rule{
	ID:       "unit/bad-environment",
	Severity: fault.Warning,
	Summary:  "A word of Environment= is not NAME=value",
	Explanation: `Environment= takes a list of assignments, split at spaces. A value that holds a space must
be quoted, or the variable gets its first word only and systemd drops the others. Quotes
around the whole assignment work on every version.`,
	Bad: `
-- docker.service.d/30-logging.conf --
[Service]
Environment=DOCKER_OPTS=--log-opt max-size=20m`,
	Good: `
-- docker.service.d/30-logging.conf --
[Service]
Environment="DOCKER_OPTS=--log-opt max-size=20m"`,
	Check: forProblems(func(p problem) fault.Fault {
		value := p.Line.Value
		head := value.Value[:min(len(value.Value), longestSearched)]
		name, _, assigns := strings.Cut(strings.TrimLeft(head, `"'`), "=")
		f := fault.Fault{
			At:      p.At,
			Cause:   value.Span(),
			Message: "invalid environment assignment " + say.Quote(p.Value),
			Hint:    "write NAME=value, with a name of letters, digits and _, and no space around the =",
		}
		switch {
		case strings.Trim(p.Value, `"'`) == "":
			f.Outcome = fault.Harmless
			f.Hint = "remove it"
		case p.Value == "export":
			f.Hint = "remove export"
		case strings.HasPrefix(p.Value, "#"):
			f.Outcome = fault.Harmless
			f.Effect = "systemd logs it, and keeps the assignments before it"
			f.Hint = "move the comment to a line of its own"
		case assigns && systemd.ValidVariableName(name) && p.At.Start > value.At(0).Start:
			f.Effect = "systemd splits Environment= at spaces, so " + name + " loses that part"
			f.Hint = `put quotes around the whole assignment, as in Environment="NAME=one two"`
		case strings.HasPrefix(p.Value, "/") || strings.HasPrefix(p.Value, "-/"):
			f.Hint = "to read a file, write EnvironmentFile="
		}
		return f
	}, systemd.BadAssignment),
}

var unclosedQuote = &rule.Rule{
	ID:       "unit/unclosed-quote",
	Severity: fault.Error,
	Summary:  "A quote in a command or list is never closed",
	Explanation: `systemd splits a command into words itself, and refuses the unit for unbalanced quoting.
An apostrophe opens a quote as well. A quote can span lines only if each ends in a
backslash. On systemd 219 a closing quote must also end the word.`,
	Bad: `
-- app.service --
[Service]
ExecStart=/usr/bin/echo it's up`,
	Good: `
-- app.service --
[Service]
ExecStart=/usr/bin/echo "it's up"`,
	Check: forProblems(func(p problem) fault.Fault {
		quote := p.Value[:1]
		f := fault.Fault{
			At:    p.At.Slice(0, 1),
			Cause: p.At,
			Message: "unbalanced quoting in " + p.Line.Key + "=: the " + quote + " that starts " + say.Quote(p.Value) +
				" is never closed",
			Hint: `close the quote, end each of its lines with a backslash, or write \` + quote +
				" for the character itself",
			Label: "this quote opens here",
		}
		if n := len(p.Value); n > 2 && p.Value[n-2] == p.Value[0] && p.Value[n-3] != '\\' {
			f.Message = "text follows the closing quote of " + say.Quote(p.Value) + " in " + p.Line.Key + "="
			f.Hint = "put the quotes around the whole word"
		}
		return f
	}, systemd.OpenQuote),
}

var unknownSpecifier = &rule.Rule{
	ID:       "unit/unknown-specifier",
	Severity: fault.Error,
	Summary:  "A % is followed by a letter or digit that systemd does not know",
	Explanation: `In a unit, % starts a specifier. For an unknown one systemd refuses the unit if it is in a
command, and otherwise drops the setting. Date formats and percent-encoded passwords in a
proxy URL are the usual causes. %% stands for the character.`,
	Bad: `
-- app.service --
[Service]
ExecStart=/usr/bin/date +%F`,
	Good: `
-- app.service --
[Service]
ExecStart=/usr/bin/date +%%F`,
	Check: forProblems(func(p problem) fault.Fault {
		token := unitpass.Token(p.At)
		f := fault.Fault{
			At:      p.At,
			Cause:   token,
			Message: "unknown specifier " + say.Quote(p.Value) + " in " + say.Quote(token.String()),
			Hint:    "write %% for a percent sign",
		}
		if p.Line.Key == "Environment" {
			name, _, _ := strings.Cut(strings.TrimPrefix(token.String(), "Environment="), "=")
			f.Message = "unknown specifier " + say.Quote(p.Value) + " in the value of " + say.Quote(name)
			f.Effect = "systemd drops the whole assignment"
		}
		if meaning := systemd.SpecifierMeaning(p.Value[1]); meaning != "" && p.Grammar.Kind() != "unit-list" {
			f.Message += ", which newer systemd silently replaces with " + meaning
		}
		f.Fix = literalPercents(p.At, token)
		return f
	}, systemd.UnknownSpecifier),
}

var unknownEscape = &rule.Rule{
	ID:       "unit/unknown-escape",
	Severity: fault.Warning,
	Summary:  "A backslash starts an escape that systemd does not know",
	Explanation: `systemd decodes C escapes such as \n, even in single quotes. In a command it logs any
other escape and keeps both characters, which is often what was meant. In Environment= it
drops that assignment and all after it. \\ stands for a backslash.`,
	Bad: `
-- app.service --
[Service]
Environment=PATTERN=^node\.example
ExecStart=/usr/bin/sleep infinity`,
	Good: `
-- app.service --
[Service]
Environment=PATTERN=^node\\.example
ExecStart=/usr/bin/sleep infinity`,
	Check: forProblems(func(p problem) fault.Fault {
		f := fault.Fault{
			At:      p.At,
			Message: "unknown escape sequence " + say.Quote(p.Value) + " in " + p.Line.Key + "=",
			Effect:  "systemd keeps the backslash, and logs a warning",
			Hint:    `write \\ for a backslash`,
		}
		switch {
		case p.Effect != systemd.Logged:
			f.Effect = "systemd drops that word and the rest of the line"
		case p.Value == `\ ` && isUnquoted(p.Line.Value.Value):
			f.Outcome = fault.Unintended
			f.Effect = "the program gets the backslash and the space as part of one argument"
			f.Hint = "put a word that holds a space in quotes; to continue the line, break it right after the backslash"
		case p.Value == `\$`:
			f.Hint = "write $$ to keep systemd from expanding a variable"
		}
		return f
	}, systemd.UnknownEscape),
}

// isUnquoted reports whether a value is short enough to search, and has no quote.
func isUnquoted(value string) bool {
	return len(value) < 10*longestSearched && !strings.ContainsAny(value, `"'`)
}

var badProgram = &rule.Rule{
	ID:       "unit/bad-program",
	Severity: fault.Error,
	Summary:  "A command does not start with an absolute path or a plain program name",
	Explanation: `The first word of a command must be an absolute path or, from systemd 239, a name without a
slash. No variable, ~ or working directory applies to it. Prefixes such as - go right in
front of it, with no space.`,
	Bad: `
-- app.service --
[Service]
WorkingDirectory=/opt/app
ExecStart=./run.sh`,
	Good: `
-- app.service --
[Service]
ExecStart=/usr/bin/sleep infinity`,
	Check: forProblems(func(p problem) fault.Fault {
		f := fault.Fault{
			At: p.At,
			Message: p.Line.Key + "= runs " + say.Quote(p.Value) +
				", which is neither a valid executable name nor an absolute path",
			Hint: "write the program's absolute path",
		}
		switch {
		case p.Kind == systemd.MissingArgv0:
			f.Message = "the @ of " + say.Quote(p.Value) + " needs a word after the program, to be its argv[0]"
			f.Hint = "remove the @"
		case strings.Trim(p.Value, `-@+!:"'`) == "":
			f.Message = p.Line.Key + "= has an empty path where the program should be"
			f.Hint = "put the program right after any prefix, with no space"
		case strings.ContainsAny(p.Value[:1], "-@+!:|"):
			f.Hint = "remove the prefix " + p.Value[:1] + ": it is repeated, conflicts with another, or is too new"
		case strings.HasSuffix(p.Value, "/"):
			f.Message = p.Line.Key + "= runs " + say.Quote(p.Value) + ", which is a directory"
		case strings.Contains(p.Value, "$"):
			f.Hint += ": systemd expands no variable there"
		case path.IsAbs(p.Value):
			f.Message = p.Line.Key + "= runs " + say.Quote(p.Value) +
				", whose name holds a quote, a backslash or a control character"
		case !strings.ContainsAny(p.Value, "/="):
			f.Message = p.Line.Key + "= runs " + say.Quote(p.Value) + ", which is not an absolute path"
		}
		return f
	}, systemd.BadProgram, systemd.MissingArgv0),
}

// literalPercents returns the edits that double a "%", and the others of the same
// date format or encoding. There are none if it may be meant for a newer systemd.
func literalPercents(at, token source.Span) []source.Edit {
	letter := at.String()[len(at.String())-1]
	switch format := strings.Index(token.String(), "+%"); {
	case format >= 0:
		return unitpass.DoublePercents(token.Slice(format, token.End-token.Start))
	case letter <= '9':
		return slices.DeleteFunc(unitpass.DoublePercents(token), func(e source.Edit) bool {
			return !unitpass.IsPercentEncoding(e.At) && e.At.Start != at.Start
		})
	case systemd.SpecifierMeaning(letter) == "":
		return unitpass.DoublePercents(at)
	}
	return nil
}
