package login

import (
	"regexp"
	"strings"
	"sync"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/text/source"
)

func sudoers() check.Format {
	return check.Format{
		Program: "sudo",
		Refusal: "sudo does not grant what the file says",
		Access:  sudoersAccess,
		Read:    readSudoers,
	}
}

func sudoersAccess(r *check.Reading) {
	name := r.Name()
	if strings.Contains(name, ".") || strings.HasSuffix(name, "~") {
		stem := strings.TrimSuffix(strings.TrimRight(name, "~"), ".conf")
		r.NeverRead("sudo skips a name in sudoers.d that has a dot in it, as any suffix does, or that ends in ~",
			"rename it to "+say.Quote(strings.ReplaceAll(stem, ".", "-")))
		return
	}
	othersMayWrite := r.Mode&check.WorldWrite != 0 || r.Group != "" && r.Mode&check.OthersWrite != 0
	if r.RequireRootOwner() && othersMayWrite {
		r.BadMode("is writable by others than root", 0o440)
	}
}

// sudoersPatterns match the starts of the parts of a line.
type sudoersPatterns struct {
	// alias is the definition of an alias, up to its first member.
	alias *regexp.Regexp
	// head is the users and hosts of a rule, with the = after them.
	head *regexp.Regexp
	// beforeCommand is the (RUNAS), options and tags that may come before a command.
	beforeCommand *regexp.Regexp
}

var sudoersGrammar = sync.OnceValue(func() sudoersPatterns {
	const (
		name  = `!*\s*(?:"[^"]*"|(?:%:)?(?:\\.|[^\s,=():"\\])+|[0-9a-fA-F:./]+)`
		names = name + `(?:\s*,\s*` + name + `)*`
		runAs = `(?:\([^()]*\)\s*)?`
	)
	options := `(?:` + anyOf(lists.Get("sudoers.options")) + `\s*=\s*\S+\s+)*`
	tags := `(?:(?:NO)?` + anyOf(lists.Get("sudoers.tags")) + `\s*:\s*)*`
	return sudoersPatterns{
		alias:         regexp.MustCompile(`^\w+_Alias\s+[A-Z][A-Z0-9_]*\s*=\s*\S`),
		head:          regexp.MustCompile(`^` + names + `\s+` + names + `\s*=\s*`),
		beforeCommand: regexp.MustCompile(`^` + runAs + options + tags + `!*\s*`),
	}
})

func anyOf(words table.Words) string {
	return "(?:" + strings.ReplaceAll(string(words), " ", "|") + ")"
}

const sudoersLayout = "write USER HOST=(RUNAS) TAG: COMMAND, as in: core ALL=(ALL) NOPASSWD: ALL"

func readSudoers(r *check.Reading) {
	for line := range r.ContinuedLines() {
		line = uncommentedSudoers(line)
		// Two spaces keep the offsets of the text equal to those of the line.
		text := strings.ReplaceAll(line.String(), "\\\n", "  ")
		switch {
		case strings.HasPrefix(text, "@include"):
		case strings.HasPrefix(text, "Defaults"):
			quotes := strings.Count(text, `"`) - strings.Count(text, `\"`)
			if quotes%2 != 0 || text == "Defaults" {
				refuseSudoersLine(r, line, `write Defaults NAME or Defaults NAME="VALUE"`)
			}
		case check.HasAnyPrefix(text, lists.Get("sudoers.aliases")):
			if !sudoersGrammar().alias.MatchString(text) {
				refuseSudoersLine(r, line, "write the alias in capitals, then = and its members")
			}
		default:
			checkSudoRule(r, line, text)
		}
	}
}

func refuseSudoersLine(r *check.Reading, line source.Span, hint string) {
	r.Refuses(check.Syntax, line, "syntax error in "+check.Show(line), hint)
}

// uncommentedSudoers drops a comment, but keeps a user ID such as #1000.
func uncommentedSudoers(line source.Span) source.Span {
	before, after, found := check.Cut(line, " #")
	if !found || check.IsDigits(after.Slice(0, 1).String()) || strings.Contains(before.String(), `"`) {
		return line
	}
	return before
}

// checkSudoRule checks USERS HOSTS = COMMAND, COMMAND…
func checkSudoRule(r *check.Reading, line source.Span, text string) {
	start := len(sudoersGrammar().head.FindString(text))
	if start == 0 {
		refuseSudoersLine(r, line, sudoersLayout)
		return
	}
	for {
		start += len(sudoersGrammar().beforeCommand.FindString(text[start:]))
		end := start + commandLength(text[start:])
		command := line.Slice(start, end).Trim()
		if !isSudoCommand(strings.TrimSpace(text[start:end])) {
			message := "syntax error at " + check.Show(command) + ", where a command's full path, an alias or ALL is expected"
			r.Refuses(check.Syntax, line.Slice(start, len(text)), message, sudoersLayout)
			return
		}
		if end == len(text) {
			return
		}
		rest := strings.TrimLeft(text[end+1:], " \t")
		if text[end] == ':' {
			// Another HOST = follows, or else a tag is misspelt.
			if !strings.Contains(rest, "=") {
				message := "syntax error: the colon after " + check.Show(command) + " does not end a tag such as NOPASSWD"
				r.Refuses(check.Syntax, command, message, sudoersLayout+`; in a command, write \:`)
			}
			return
		}
		start = len(text) - len(rest)
	}
}

// commandLength returns the offset of the comma or colon that ends a command.
// A digest or a regular expression may hold either, so it is taken to end with the line.
func commandLength(text string) int {
	if check.HasAnyPrefix(text, lists.Get("sudoers.digests")) {
		return len(text)
	}
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '^':
			return len(text)
		case ',', ':':
			return i
		}
	}
	return len(text)
}

func isSudoCommand(command string) bool {
	isAlias := command != "" && strings.Trim(command, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") == ""
	hasDigest := check.HasAnyPrefix(command, lists.Get("sudoers.digests"))
	return isAlias || hasDigest || command == "list" || check.HasAnyPrefix(command, "/ ^ sudoedit")
}
