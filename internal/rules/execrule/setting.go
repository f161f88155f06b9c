package execrule

import (
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/rules/unitpass"
)

var literalPath = &rule.Rule{
	ID:       "exec/literal-path",
	Severity: fault.Warning,
	Summary:  "A condition or environment file names several paths, a pattern or a comment as one path",
	Explanation: `ConditionPathExists=, its kin and EnvironmentFile= take the whole value as one path, spaces and
all. No such file exists, so the condition always gives the same answer, and the unit is
silently skipped or always runs. Only ConditionPathExistsGlob= takes a pattern.`,
	Bad: `
-- app.service --
[Unit]
ConditionPathExists=/etc/app/key /etc/app/cert
[Service]
ExecStart=/usr/bin/sleep infinity`,
	Good: `
-- app.service --
[Unit]
ConditionPathExists=/etc/app/key
ConditionPathExists=/etc/app/cert
[Service]
ExecStart=/usr/bin/sleep infinity`,
	Check: unitpass.Check(func(u unitpass.View) {
		for i := range u.Settings {
			if setting := &u.Settings[i]; strings.ContainsAny(setting.Value.Value, " *") && !setting.Value.Unknown {
				u.Report(describePath(setting))
			}
		}
	}),
}

func describePath(setting *systemd.Setting) fault.Fault {
	grammar := systemd.FindDirective(setting.Line.Section, setting.Line.Key).Grammar
	if grammar != "condition-path" && grammar != "env-file" {
		return fault.Fault{}
	}
	value := setting.Value.Value
	key := setting.Key + "="
	f := fault.Fault{
		Outcome: fault.Unintended,
		At:      setting.Value.Span(),
		Message: key + " takes all of " + say.Quote(value) + " as one path",
		Effect:  "no file has that name",
	}
	switch {
	case strings.Contains(value, " #"):
		f.Hint = "move the comment to a line of its own"
	case hasSecondPath(value):
		f.Hint = "write one " + key + " line for each path"
	case strings.Contains(value, "*") && grammar != "env-file" && !strings.HasSuffix(setting.Key, "Glob"):
		f.Message = key + " does not expand the pattern " + say.Quote(value)
		f.Hint = "write ConditionPathExistsGlob="
	default:
		return fault.Fault{}
	}
	return f
}

// hasSecondPath reports whether a space is followed by a path, or by one of the prefixes that a path may have.
func hasSecondPath(value string) bool {
	starts := []string{" /", " !/", " -/", " |"}
	return slices.ContainsFunc(starts, func(start string) bool { return strings.Contains(value, start) })
}

var ignoredCapability = &rule.Rule{
	ID:       "exec/unknown-capability",
	Severity: fault.Warning,
	Summary:  "systemd silently drops a capability that it does not know",
	Explanation: `Capabilities have the prefix CAP_ and are separated by spaces. systemd passes over any other
word in CapabilityBoundingSet=, AmbientCapabilities= or SecureBits= without a message.`,
	Bad: `
-- app.service --
[Service]
AmbientCapabilities=NET_BIND_SERVICE
ExecStart=/usr/bin/sleep infinity`,
	Good: `
-- app.service --
[Service]
AmbientCapabilities=CAP_NET_BIND_SERVICE
ExecStart=/usr/bin/sleep infinity`,
	Check: unitpass.Check(func(u unitpass.View) {
		for _, p := range u.Problems {
			if p.Effect != systemd.Unnoticed {
				continue
			}
			f := fault.Fault{
				Outcome: fault.Unintended,
				At:      p.At,
				Message: p.Line.Key + "= has the unknown name " + say.Quote(p.Value),
				Effect:  "systemd silently leaves it out",
				Hint:    "write the names as systemd.exec(5) has them, separated by spaces",
			}
			// Nearest passes over the very name, so a separator that it ignores lets it find one that lacks only the prefix.
			written := "CAP_" + strings.TrimPrefix(p.Value, "CAP_") + "_"
			if nearest, found := spelling.Nearest(written, systemd.Names("capability")); found {
				f.Hint = "write " + nearest
			}
			u.Report(f)
		}
	}),
}
