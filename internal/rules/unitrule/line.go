package unitrule

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/source"
)

var malformedLine = &rule.Rule{
	ID:       "unit/malformed-line",
	Severity: fault.Warning,
	Summary:  "A line of a unit is not a setting, a section header or a comment",
	Explanation: `A unit holds [Section] headers, Key=value lines, and comments that start with # or ;.
systemd refuses a unit for a broken header, for text that is not UTF-8 and for a line of
1 MiB. A line without "=" is ignored from systemd 243, and refuses the unit before that.`,
	Bad: `
-- /etc/systemd/system/app.service --
[Service]
ExecStart=/usr/bin/sleep infinity
Restart: always`,
	Good: `
-- /etc/systemd/system/app.service --
[Service]
ExecStart=/usr/bin/sleep infinity
Restart=always`,
	Check: forProblems(func(p problem) fault.Fault {
		f := fault.Fault{At: p.At}
		switch p.Kind {
		case systemd.MalformedHeader:
			f.Message = p.setting() + " is an invalid section header"
			f.Hint = "write the [Section] header alone on its line, with both brackets"
		case systemd.LineTooLong:
			f.Message = fmt.Sprintf("this line is too long: systemd reads at most %d MiB", systemd.MaxLine>>20)
			f.Hint = "move the text into a file"
		case systemd.InvalidUTF8:
			f.Message = "this line is not valid UTF-8"
			f.Hint = "save the unit as UTF-8"
		case systemd.Include:
			f.Message = ".include is deprecated, and newer systemd does not read it"
			f.Hint = "extend the other unit with a drop-in"
		default:
			f.Message = p.setting() + ` is missing "="`
			f.Hint = "write Key=value, or start a comment with #"
			if key, value, found := strings.Cut(p.Value, ":"); found && systemd.FindDirective(p.Line.Section, key) != nil {
				f.Hint = "write " + key + "= and not a colon"
				f.Fix = []source.Edit{{At: p.At.Slice(len(key), len(p.Value)-len(strings.TrimLeft(value, " "))), New: "="}}
			}
		}
		return f
	}, systemd.MalformedHeader, systemd.MissingEquals, systemd.LineTooLong, systemd.InvalidUTF8, systemd.Include),
}

var unknownDirective = &rule.Rule{
	ID:       "unit/unknown-directive",
	Severity: fault.Warning,
	Summary:  "A unit has a directive that the target's systemd does not know",
	Explanation: `systemd logs an unknown key and goes on without it. Names are case-sensitive, and each
version adds some. A key that starts with X- is ignored on purpose.`,
	Bad: `
-- app.service --
[Service]
ExecStart=/usr/bin/sleep infinity
RestartSecs=5`,
	Good: `
-- app.service --
[Service]
ExecStart=/usr/bin/sleep infinity
RestartSec=5`,
	Check: forProblems(func(p problem) fault.Fault {
		if misplaced(p) != nil {
			return fault.Fault{}
		}
		f := fault.Fault{
			At:      p.At,
			Message: "unknown key " + say.Quote(p.Value) + " in section [" + p.Line.Section + "]",
			Hint:    "remove it, or start its name with X-",
		}
		if d := systemd.FindDirective(p.Line.Section, p.Value); d != nil {
			f.Hint = "remove it: " + availability(d.Builds)
		} else if nearest, found := nearestDirective(p.unit.Name, p.Value); !found && isVariableName(p.Value) {
			f.Hint = "to set a variable, write Environment=" + p.Value + "=… under [Service]"
		} else if found {
			f.Hint = "write " + nearest + "="
			if systemd.FindDirective(p.Line.Section, nearest) == nil {
				f.Hint += " under [" + homeOf(p.unit.Name, nearest) + "]"
			} else if strings.EqualFold(nearest, p.Value) {
				f.Fix = []source.Edit{{At: p.At, New: nearest}}
			}
		} else if p.Value == "" {
			f.At = p.Line.Text.Span()
			f.Message = p.setting() + ` has no key before the "="`
		} else if p.Value == strings.ToUpper(p.Value) && p.Line.Section == "Service" {
			f.Hint = "to set a variable, write Environment=" + p.Value + "=…"
		} else if p.Value == "DefaultEnvironment" {
			f.Hint = "write Environment="
		} else if p.Line.Value.Value == "" {
			f.Outcome = fault.Harmless
		}
		return f
	}, systemd.UnknownDirective),
}

var directiveNames = sync.OnceValue(func() *spelling.Index { return spelling.NewIndex(systemd.DirectiveNames()) })

// nearestDirective returns the directive of this type of unit that a key is a typo for.
func nearestDirective(name systemd.Name, key string) (string, bool) {
	return directiveNames().Nearest(key, func(known string) bool { return homeOf(name, known) != "" })
}

// availability says which versions have something that the target lacks.
func availability(builds systemd.Builds) string {
	versions := target.MeasuredSystemd()
	since := len(versions)
	for since > 0 && builds.Has(versions[since-1]) {
		since--
	}
	if since == len(versions) {
		return "systemd no longer has it"
	}
	if early := systemd.Early(); builds&early.Builds == 0 && builds.Has(early.Version) {
		major, _, _ := strings.Cut(early.RHEL, ".")
		upstream := versions[max(since, slices.Index(versions, early.Version)+1)]
		return fmt.Sprintf("it needs the systemd %s of a later RHEL %s, or systemd %s", early.Version, major, upstream)
	}
	return "systemd " + versions[since].String() + " and later have it"
}

// isVariableName reports whether a key is written as variables are, which no directive is.
func isVariableName(key string) bool {
	return key == strings.ToUpper(key) && key != strings.ToLower(key) && !strings.ContainsAny(key, " -.") ||
		key == strings.ToLower(key) && strings.HasSuffix(key, "_proxy")
}
