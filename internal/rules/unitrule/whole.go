package unitrule

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

var badName = &rule.Rule{
	ID:       "unit/bad-name",
	Severity: fault.Error,
	Summary:  "A unit's file has a name that systemd will not load",
	Explanation: `A unit's name is at most 255 letters, digits and :-_.\ and ends in its type, such as
.service. Only services, sockets, targets, timers and paths can have an @. A slice's name
has no dash at an end or two in a row, and a scope cannot come from a file.`,
	Bad: `
-- /etc/systemd/system/my app.service --
[Service]
ExecStart=/usr/bin/sleep infinity
-- /etc/systemd/system/app.servce --
[Service]
ExecStart=/usr/bin/sleep infinity`,
	Good: `
-- /etc/systemd/system/app.service --
[Service]
ExecStart=/usr/bin/sleep infinity`,
	Check: func(pass *rule.Pass) {
		for _, file := range pass.Files() {
			if strings.Contains(file.Path, "/systemd/system/") && slices.Contains(systemd.Folders(), path.Dir(file.Path)) {
				pass.Report(unloadable(file))
			}
		}
		forProblems(describeName, systemd.BadName, systemd.NotFromFile)(pass)
	},
}

// unloadable describes a file that reads as a unit and lies among the units, but has no unit's name.
func unloadable(file rule.Delivered) fault.Fault {
	name, data := systemd.Name(path.Base(file.Path)), file.Text.Data
	if name.Valid() || strings.HasPrefix(data, "#!") || name[0] == '.' && name.Stem() != "" {
		return fault.Fault{}
	}
	isUnit := slices.ContainsFunc(append(systemd.Types(), "unit"), func(kind string) bool {
		return strings.Contains("\n"+data, "\n["+strings.ToUpper(kind[:1])+kind[1:]+"]")
	})
	// A further suffix, as in app.service.in, puts a unit aside on purpose. A stray .conf is a drop-in that is never read.
	if !isUnit || name.Type() == "" && (systemd.Name(name.Stem()).Valid() || strings.HasSuffix(string(name), ".conf")) {
		return fault.Fault{}
	}
	f := fault.Fault{Outcome: fault.Fails, At: file.At, Message: say.Quote(string(name)) + " is not a valid unit name",
		Effect: "systemd never loads the file", Hint: fmt.Sprintf(`use at most %d letters, digits and :-_.\ in the name`, systemd.MaxName)}
	if name.Type() == "" {
		suffix, _ := spelling.Nearest(strings.TrimPrefix(path.Ext(string(name)), "."), slices.Values(systemd.Types()))
		f.Hint = "end the name in the suffix of its unit type, such as ." + cmp.Or(suffix, "service")
	}
	return f
}

func describeName(p problem) fault.Fault {
	f := fault.Fault{At: p.nameAt(), Message: say.Quote(p.fileName()) + " is not a valid name for a ." + p.unit.Name.Type() + " unit",
		Hint: "remove the @: this type has no templates"}
	if p.Kind == systemd.NotFromFile {
		f.Message, f.Hint = say.Quote(p.Value)+" is a scope, which cannot be defined in a file", "write a service or a slice"
	} else if !strings.Contains(p.Value, "@") {
		f.Hint = "put single dashes only between the names of the slice and its parents"
	}
	return f
}

// nameAt returns where the unit is named.
func (p problem) nameAt() source.Span {
	if len(p.unit.Files) > 0 {
		if entry := p.unit.Node.Entry(p.unit.Files[0].Path); entry != nil {
			return entry.At
		}
	}
	return p.At
}

var nameMismatch = &rule.Rule{
	ID:       "unit/name-mismatch",
	Severity: fault.Error,
	Summary:  "A mount, automount or swap unit is not named after its path",
	Explanation: `The name must be the path as "systemd-escape --path" gives it: slashes become dashes, and a
dash in the path becomes \x2d. systemd refuses a unit with any other name.`,
	Bad: `
-- var-lib-my-data.mount --
[Mount]
What=/dev/disk/by-label/data
Where=/var/lib/my-data`,
	Good: `
-- var-lib-my\x2ddata.mount --
[Mount]
What=/dev/disk/by-label/data
Where=/var/lib/my-data`,
	Check: forProblems(func(p problem) fault.Fault {
		f := fault.Fault{At: p.At, Hint: "name the unit " + p.Value, Message: "the unit name " + say.Quote(p.fileName()) + " is not an escaped path"}
		if p.Line != nil {
			if template.Within(p.Line.Value.Span()) != template.None && !p.unit.Node.Complete {
				return fault.Fault{}
			}
			f.Message = p.setting() + " does not match the unit name " + say.Quote(p.fileName())
		}
		return f
	}, systemd.NameMismatch),
}

var noCommand = &rule.Rule{
	ID:       "unit/no-command",
	Severity: fault.Error,
	Summary:  "A service has no ExecStart=",
	Explanation: `systemd refuses a service with nothing to start, unless it is Type=oneshot with
RemainAfterExit=yes and an ExecStop=. A unit's contents replace the whole of a stock unit of
that name: to change a part of it, write a drop-in.`,
	Bad: `
-- app.service --
[Service]
Environment=LEVEL=debug`,
	Good: `
-- docker.service.d/10-level.conf --
[Service]
Environment=LEVEL=debug`,
	Check: forProblems(func(p problem) fault.Fault {
		f := fault.Fault{At: p.At, Message: p.fileName() + " has no ExecStart=", Hint: "add ExecStart=; to change a stock unit, write a drop-in"}
		if p.unit.Get("ExecStop") != nil {
			f.Hint = "add ExecStart=, or for a service that only acts as it stops, Type=oneshot and RemainAfterExit=yes"
		}
		return f
	}, systemd.NoCommand),
}

var severalCommands = &rule.Rule{
	ID:       "unit/several-commands",
	Severity: fault.Error,
	Summary:  "A service that is not Type=oneshot has more than one ExecStart=",
	Explanation: `Each ExecStart= adds a command, in a drop-in too, and so does a lone ";". Only a oneshot
service may have several. An empty ExecStart= clears those before it.`,
	Bad: `
-- app.service --
[Service]
ExecStart=/usr/bin/mkdir -p /run/app
ExecStart=/usr/bin/sleep infinity`,
	Good: `
-- app.service --
[Service]
ExecStartPre=/usr/bin/mkdir -p /run/app
ExecStart=/usr/bin/sleep infinity`,
	Check: forProblems(func(p problem) fault.Fault {
		f := fault.Fault{At: p.At, Hint: "make the earlier commands ExecStartPre=, or set Type=oneshot",
			Message: p.fileName() + " has more than one ExecStart= command, which only Type=oneshot allows"}
		if p.Line == p.Other {
			f.Hint = `a lone ; starts another command: write \; to pass it on, or set Type=oneshot`
		} else if p.Other.KeyAt().Text != p.At.Text {
			f.Hint = "to replace the unit's command, put an empty ExecStart= before this one in the drop-in"
		}
		return f
	}, systemd.SeveralCommands),
}

var conflictingSettings = &rule.Rule{
	ID:       "unit/conflicting-settings",
	Severity: fault.Error,
	Summary:  "Two settings of a unit exclude each other",
	Explanation: `systemd refuses some pairs of settings. The most common is Type=oneshot with
Restart=always. Restart=on-failure is allowed there on RHEL 8.2 and from systemd 244.`,
	Bad: `
-- app.service --
[Service]
Type=oneshot
Restart=always
ExecStart=/usr/bin/true`,
	Good: `
-- app.service --
[Service]
Type=oneshot
Restart=on-failure
ExecStart=/usr/bin/true`,
	Check: forProblems(func(p problem) fault.Fault {
		f := fault.Fault{At: p.At, Hint: "remove one of the two"}
		switch {
		case p.Other != nil:
			f.Message = p.setting() + " is not allowed with " + say.Quote(p.Other.Text.Value)
		case p.Line.Key == "Slice":
			f.Message, f.Hint = p.setting()+" is not the parent that the slice's name gives, "+p.Value, "remove it"
		default:
			f.Message = p.setting() + " is not allowed in a service without ExecStart=, which is Type=oneshot"
		}
		if p.Line.Key == "Restart" {
			f.Hint = "remove Restart= or change Type=; newer systemd allows Restart=on-failure for a oneshot service"
		}
		return f
	}, systemd.Conflict),
}

var incomplete = &rule.Rule{
	ID:       "unit/missing-setting",
	Severity: fault.Error,
	Summary:  "A unit lacks a setting that its type, or another of its settings, needs",
	Explanation: `A timer or path needs a trigger, a socket something to listen on, a mount What=, and
Type=dbus a BusName=. systemd also refuses a mount for a file system that it mounts itself.`,
	Bad: `
-- app.timer --
[Timer]
Persistent=true`,
	Good: `
-- app.timer --
[Timer]
OnCalendar=daily
-- app.service --
[Service]
ExecStart=/usr/bin/true`,
	Check: forProblems(func(p problem) fault.Fault {
		switch p.Kind {
		case systemd.Requires:
			if p.Line.Key == "Symlinks" {
				return fault.Fault{At: p.At, Message: "Symlinks= needs exactly one socket or FIFO in the file system", Hint: "listen on one path, or remove Symlinks="}
			}
			return fault.Fault{At: p.At, Message: p.setting() + " needs " + p.Value + "=", Hint: "add " + p.Value + "=, or remove this"}
		case systemd.NoWhat:
			return fault.Fault{At: p.At, Message: p.fileName() + " has no What=", Hint: "add What= with the device or share to mount"}
		case systemd.APIMount:
			return fault.Fault{At: p.At, Message: p.Value + " is an API file system or the root, which systemd mounts itself",
				Hint: "remove the unit; to change the mount's options, add a line to /etc/fstab"}
		}
		keys := triggers(p.unit.Name.Type())
		return fault.Fault{At: p.At, Message: p.fileName() + " has nothing that triggers it", Hint: "add " + say.Or([]string{keys[0] + "=", keys[1] + "=", "the like"})}
	}, systemd.Requires, systemd.NoWhat, systemd.APIMount, systemd.NoTrigger),
}

var noEffect = &rule.Rule{
	ID:       "unit/no-effect",
	Severity: fault.Warning,
	Summary:  "A setting does nothing for this type of service",
	Explanation: `systemd logs that RuntimeMaxSec= has no effect on a oneshot service, which is never
"running". TimeoutStartSec= is what limits it. Older versions also ignore BusName= unless
the service is Type=dbus.`,
	Bad: `
-- app.service --
[Service]
Type=oneshot
RuntimeMaxSec=5min
ExecStart=/usr/bin/true`,
	Good: `
-- app.service --
[Service]
Type=oneshot
TimeoutStartSec=5min
ExecStart=/usr/bin/true`,
	Check: forProblems(func(p problem) fault.Fault {
		f := fault.Fault{At: p.At, Message: p.setting() + " has no effect with Type=" + p.unit.ServiceType(), Hint: "remove it, or change Type="}
		if p.Line.Key == "RuntimeMaxSec" {
			f.Hint = "write TimeoutStartSec="
		}
		return f
	}, systemd.NoEffect),
}

var deprecated = &rule.Rule{
	ID:       "unit/deprecated",
	Severity: fault.Warning,
	Summary:  "A directive or value is deprecated, or no longer does anything",
	Explanation: `While a deprecated setting still works, systemd only logs a notice, and this is an info.
Once its support is removed, a setting that has a successor is a warning.`,
	Bad: `
--systemd 262
-- app.service --
[Service]
MemoryLimit=1G
ExecStart=/usr/bin/sleep infinity`,
	Good: `
--systemd 262
-- app.service --
[Service]
MemoryMax=1G
ExecStart=/usr/bin/sleep infinity`,
	Check: forProblems(func(p problem) fault.Fault {
		f := fault.Fault{Outcome: fault.Harmless, At: p.At, Message: say.Quote(p.Value) + " is deprecated", Hint: "remove it"}
		instead := systemd.FindDirective(p.Line.Section, p.Line.Key).Instead
		switch {
		case p.Kind == systemd.LegacyRunPath:
			f.Message, f.Hint = say.Quote(p.Value)+" is below the legacy directory /var/run", "write "+strings.TrimPrefix(p.Value, "/var")
		case p.Value == p.Line.Key && instead != "":
			f.Hint = "write " + instead + "="
		case p.Line.Key == "KillMode":
			f.Hint = "write KillMode=mixed, or remove it"
		case strings.HasPrefix(p.Value, "syslog"):
			f.Hint = "write " + strings.Replace(p.Value, "syslog", "journal", 1)
		}
		if p.Kind == systemd.RemovedDirective {
			f.Message = "support for " + p.Value + "= has been removed, and it is ignored"
			if instead != "" && !strings.HasSuffix(instead, "Accounting") {
				f.Outcome = fault.Unintended
			}
		}
		return f
	}, systemd.Deprecated, systemd.RemovedDirective, systemd.LegacyRunPath),
}
