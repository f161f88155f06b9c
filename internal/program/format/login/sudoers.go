package login

import (
	"regexp"
	"strings"
	"sync"

	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/text/source"
)

func sudoers() check.Format {
	return check.Format{Program: "sudo", Refusal: "sudo does not grant what the file says", Access: sudoersAccess, Read: readSudoers}
}

func sudoersAccess(r *check.Reading) {
	if name := r.Name(); strings.Contains(name, ".") || strings.HasSuffix(name, "~") {
		r.NeverRead("sudo skips a name in sudoers.d that has a dot in it, as any suffix does, or that ends in ~",
			"rename it to "+check.Quote(strings.ReplaceAll(strings.TrimSuffix(strings.TrimRight(name, "~"), ".conf"), ".", "-")), check.Everywhere)
	} else if r.RequireRootOwner() && (r.Mode&check.WorldWrite != 0 || r.Group != "" && r.Mode&check.OthersWrite != 0) {
		r.BadMode("is writable by others than root", 0o440)
	}
}

// sudoersGrammar has the parts of a line. A list is names with commas between.
var sudoersGrammar = sync.OnceValue(func() (grammar struct{ head, alias, prefix *regexp.Regexp }) {
	const name = `!*\s*(?:"[^"]*"|(?:%:)?(?:\\.|[^\s,=():"\\])+|[0-9a-fA-F:./]+)`
	const list = name + `(?:\s*,\s*` + name + `)*`
	grammar.head = regexp.MustCompile(`^` + list + `\s+` + list + `\s*=\s*`)
	grammar.alias = regexp.MustCompile(`^\w+_Alias\s+[A-Z][A-Z0-9_]*\s*=\s*\S`)
	grammar.prefix = regexp.MustCompile(`^(?:\([^()]*\)\s*)?(?:(?:ROLE|TYPE|CWD|CHROOT|TIMEOUT|NOTBEFORE|NOTAFTER)\s*=\s*\S+\s+)*` +
		`(?:(?:NO)?(?:PASSWD|EXEC|SETENV|LOG_INPUT|LOG_OUTPUT|MAIL|FOLLOW|INTERCEPT)\s*:\s*)*!*\s*`)
	return grammar
})

const sudoersLayout = "write USER HOST=(RUNAS) TAG: COMMAND, as in: core ALL=(ALL) NOPASSWD: ALL"

func readSudoers(r *check.Reading) {
	for line := range r.ContinuedLines() {
		line = uncommentedSudoers(line)
		text := strings.ReplaceAll(line.String(), "\\\n", "  ")
		switch first, _, _ := strings.Cut(text, " "); {
		case strings.HasPrefix(text, "@include"):
		case strings.HasPrefix(text, "Defaults"):
			if strings.Count(text, `"`)%2 != strings.Count(text, `\"`)%2 || text == "Defaults" {
				r.Refuses(check.Syntax, line, "syntax error in "+check.Show(line), `write Defaults NAME or Defaults NAME="VALUE"`)
			}
		case check.HasAnyPrefix(first, "User_Alias Runas_Alias Host_Alias Cmnd_Alias Cmd_Alias"):
			if !sudoersGrammar().alias.MatchString(text) {
				r.Refuses(check.Syntax, line, "syntax error in "+check.Show(line), "write the alias in capitals, then = and its members")
			}
		default:
			checkSudoRule(r, line, text)
		}
	}
}

// uncommentedSudoers drops a comment, but keeps a user ID such as #1000.
func uncommentedSudoers(line source.Span) source.Span {
	if before, after, found := check.Cut(line, " #"); found && !check.IsDigits(after.Slice(0, 1).String()) && !strings.Contains(before.String(), `"`) {
		return before
	}
	return line
}

func checkSudoRule(r *check.Reading, line source.Span, text string) {
	at := len(sudoersGrammar().head.FindString(text))
	if at == 0 {
		r.Refuses(check.Syntax, line, "syntax error in "+check.Show(line), sudoersLayout)
		return
	}
	for {
		at += len(sudoersGrammar().prefix.FindString(text[at:]))
		length := commandLength(text[at:])
		command := line.Slice(at, at+length).Trim()
		if !isSudoCommand(strings.TrimSpace(text[at : at+length])) {
			r.Refuses(check.Syntax, line.Slice(at, len(text)), "syntax error at "+check.Show(command)+", where a command's full path, an alias or ALL is expected", sudoersLayout)
			return
		}
		if at += length; at == len(text) {
			return
		}
		separator := text[at]
		at = len(text) - len(strings.TrimLeft(text[at+1:], " \t"))
		if separator == ':' {
			// Another host follows, or else a tag is misspelt.
			if !strings.Contains(text[at:], "=") {
				r.Refuses(check.Syntax, command, "syntax error: the colon after "+check.Show(command)+" does not end a tag such as NOPASSWD", sudoersLayout+`; in a command, write \:`)
			}
			return
		}
	}
}

func commandLength(text string) int {
	if check.HasAnyPrefix(text, "^ sha224: sha256: sha384: sha512:") {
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
	return isAlias || command == "list" || check.HasAnyPrefix(command, "/ ^ sudoedit sha224: sha256: sha384: sha512:")
}
