package execrule

import (
	"path"
	"strings"
	"unicode/utf8"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/rules/unitpass"
	"github.com/bootvet/bootvet/internal/text/source"
)

var ignoredEnvLine = &rule.Rule{
	ID:       "exec/env-file-line-ignored",
	Severity: fault.Warning,
	Summary:  "systemd does not take a line of an environment file that a shell would",
	Explanation: `An EnvironmentFile= is not a script. "export A=1" sets nothing, a byte-order mark spoils the
first name, and up to systemd 253 a comment that ends in a backslash takes in the next line.
Text that is not UTF-8 keeps the service from starting.`,
	Bad: `
-- app.service --
[Service]
EnvironmentFile=/etc/app.env
ExecStart=/usr/bin/sleep infinity
-- /etc/app.env --
export HTTPS_PROXY=http://proxy.example.com:3128`,
	Good: `
-- app.service --
[Service]
EnvironmentFile=/etc/app.env
ExecStart=/usr/bin/sleep infinity
-- /etc/app.env --
HTTPS_PROXY=http://proxy.example.com:3128`,
	Check: unitpass.Check(func(u unitpass.View) {
		for _, file := range u.EnvFiles {
			for _, entry := range file.Entries {
				if !entry.Valid && !entry.Name.Unknown {
					u.Report(describeIgnored(u, file, entry))
				}
			}
		}
	}),
}

func describeIgnored(u unitpass.View, file systemd.EnvFile, entry systemd.EnvEntry) fault.Fault {
	name := entry.Name.Value
	f := fault.Fault{
		Outcome: fault.Unintended,
		At:      entry.Name.Span(),
		Message: "systemd ignores the assignment to " + say.Quote(name) +
			" in the EnvironmentFile= " + path.Base(file.Path.Value),
		Effect: "the service does not get the variable",
	}
	exported := strings.TrimSpace(strings.TrimPrefix(name, "export "))
	switch _, setAnyway := u.Variables[exported]; {
	case !utf8.ValidString(name) || !utf8.ValidString(entry.Value.Value):
		f.Message = "this line of the EnvironmentFile= " + path.Base(file.Path.Value) + " is not valid UTF-8"
		f.Hint = "save the file as UTF-8"
		if !file.Optional {
			f.Outcome = fault.Fails
			f.Effect = "the service fails to start"
		}
	case !entry.EatenBy.IsZero():
		f.At = entry.EatenBy
		f.Fix = []source.Edit{{At: entry.EatenBy}}
		f.Message = "this backslash makes the assignment to " + say.Quote(name) + " part of the comment"
		f.Hint = "remove the backslash"
		if !systemd.ValidVariableName(name) {
			return fault.Fault{}
		}
	case exported != name && !setAnyway:
		f.Hint = "remove export; a script that sources the file can use set -a"
	case strings.HasPrefix(name, "\uFEFF") && !strings.HasPrefix(name, "\uFEFF#"):
		f.Message = "a byte-order mark (BOM) is part of the name " + say.Quote(name)
		f.Hint = "save the file without one"
	case systemd.ValidVariableName(name):
		f.Hint = "remove the line break or control character from its value"
	case !strings.ContainsAny(name, " \t\"'$[(") && name[0] != '-':
		f.Hint = "use only letters, digits and _ in the name"
	default:
		return fault.Fault{}
	}
	return f
}

var envFileValue = &rule.Rule{
	ID:       "exec/env-file-value",
	Severity: fault.Warning,
	Summary:  "systemd reads a value in an environment file otherwise than a shell would",
	Explanation: `In an EnvironmentFile=, systemd expands no variable and runs no command, and a # after a value
is part of it. A quote that is never closed takes in the rest of the file. The file holds
bare NAME=value lines, not Environment= settings.`,
	Bad: `
-- app.service --
[Service]
EnvironmentFile=/etc/app.env
ExecStart=/usr/bin/sleep ${DELAY}
-- /etc/app.env --
DELAY=30 # seconds`,
	Good: `
-- app.service --
[Service]
EnvironmentFile=/etc/app.env
ExecStart=/usr/bin/sleep ${DELAY}
-- /etc/app.env --
# In seconds.
DELAY=30`,
	Check: unitpass.Check(func(u unitpass.View) {
		if len(u.EnvFiles) == 0 {
			return
		}
		reread := rereadVariables(u)
		for _, file := range u.EnvFiles {
			for _, entry := range file.Entries {
				if (entry.Valid || !entry.OpenQuote.IsZero()) && !entry.Value.Unknown {
					u.Report(describeEnvValue(u, entry, reread[entry.Name.Value]))
				}
			}
		}
	}),
}

func describeEnvValue(u unitpass.View, entry systemd.EnvEntry, reread bool) fault.Fault {
	name := entry.Name.Value
	written := entry.Written.String()
	comment := strings.LastIndex(strings.ReplaceAll(written, "\t", " "), " #")
	switch {
	case !entry.OpenQuote.IsZero():
		return fault.Fault{
			Outcome: fault.Unintended,
			At:      entry.OpenQuote,
			Cause:   entry.Written,
			Message: "the quote in the value of " + name + " is never closed",
			Effect:  "systemd takes the rest of the environment file as part of the value",
			Hint:    "close the quote",
		}
	case name == "Environment":
		return fault.Fault{
			Outcome: fault.Unintended,
			At:      entry.Name.Span(),
			Message: "an EnvironmentFile= has a unit's Environment= line",
			Effect:  `systemd sets a variable named "Environment", and no other`,
			Hint:    "write bare NAME=value lines, or make the file a drop-in",
		}
	case reread:
	case comment >= 0 && strings.Count(written[:comment], `"`)%2 == 0 && strings.Count(written[:comment], "'")%2 == 0:
		at := entry.Written.Slice(comment+1, len(written))
		return fault.Fault{
			Outcome: fault.Unintended,
			At:      at,
			Cause:   entry.Written,
			Message: "the comment " + say.Quote(at.String()) + " is part of the value of " + name,
			Effect:  "an environment file has no comments at the end of a line",
			Hint:    "move the comment to a line of its own",
		}
	case !strings.HasPrefix(written, "'") && !strings.Contains(written, `\$`):
		if found, ok := shellExpansion(u, entry.Value); ok {
			return fault.Fault{
				Outcome: fault.Unintended,
				At:      found.Span(),
				Cause:   entry.Written,
				Message: "systemd does not expand " + say.Quote(found.Value) + " in an EnvironmentFile=",
				Effect:  name + " holds it as literal text",
				Hint:    "write the value out, or have a script source the file",
			}
		}
	}
	return fault.Fault{}
}
