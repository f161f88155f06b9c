package config

import (
	"fmt"
	"sort"
	"strings"

	"github.com/coreos/go-systemd/v22/unit"
	"github.com/coreos/ignition/v2/config/shared/parse"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

// badUnitPrefix is what Ignition puts before an error of its unit parser.
const badUnitPrefix = "invalid unit content: "

// badUnit adds the fault for unit text that Ignition's parser refuses.
func (c *Config) badUnit(o objection) {
	text := o.entry.Value.Text()
	line := refusedLine(text, o.reason)
	number := text.LineOf(line.Start)
	before := text.Line(number - 1)
	reason := strings.TrimPrefix(o.reason, badUnitPrefix)
	f := fault.Fault{
		Code:    BadUnit,
		At:      line,
		Cause:   line,
		Field:   o.entry,
		Subject: o.path,
		Message: fmt.Sprintf("Ignition cannot parse %s at %s: %s", text.Label, say.Quote(line.String()), reason),
		Hint:    "write Key=value, or continue the line before with a backslash",
	}
	// A hole may yet become a whole setting, and an action on the line before may put a backslash at its end.
	if template.IsWhole(line.String()) || template.HasAction(before.Trim().Slice(0, 1)) {
		f.Outcome = fault.Nothing
		c.add(f)
		return
	}
	trimmed := strings.TrimRight(before.String(), " \t")
	switch {
	case reason == unit.ErrLineTooLong.Error():
		f.Hint = "break the line with backslashes, or move the command into a script"
	case isBadHeader(reason):
		f.Hint = "put the [Section] header alone on its line"
	case number > 1 && strings.HasSuffix(trimmed, `\`):
		f.At = before.Slice(len(trimmed)-1, len(before.String()))
		f.Cause = text.Span(before.Start, line.End)
		f.Message = fmt.Sprintf("trailing whitespace or a carriage return follows this backslash, so %s does not continue with %s",
			text.Label, say.Quote(line.String()))
		f.Hint = "make the backslash the last character of the line, and use LF line ends"
		if trimmed != before.String() {
			f.Fix = []source.Edit{{At: f.At, New: `\`}}
		}
	case number > 2 && trimmed == "":
		f.Hint = "write Key=value; if it continues a command, remove the blank line before it"
	}
	c.refuse(f)
}

// isBadHeader knows go-systemd's errors about a section header by their words, since it does not export them.
func isBadHeader(reason string) bool {
	return reason == "unable to find end of section" || strings.HasPrefix(reason, "found garbage after section name")
}

// refusedLine finds the line at which Ignition's unit parser, which names none, gives up.
func refusedLine(text *source.Text, message string) source.Span {
	line := 1 + sort.Search(text.LineCount()-1, func(i int) bool {
		head := text.Data[:text.Line(i+2).Start]
		_, err := parse.ParseUnitContents(&head)
		return err != nil && err.Error() == message
	})
	return text.Line(line).Trim()
}
