package unitrule

import (
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/rules/rule"
)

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
		f := fault.Fault{
			At:      p.At,
			Message: p.fileName() + " has no ExecStart=",
			Hint:    "add ExecStart=; to change a stock unit, write a drop-in",
		}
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
		f := fault.Fault{
			At:      p.At,
			Message: p.fileName() + " has more than one ExecStart= command, which only Type=oneshot allows",
			Hint:    "make the earlier commands ExecStartPre=, or set Type=oneshot",
		}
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
			f.Message = p.setting() + " is not the parent that the slice's name gives, " + p.Value
			f.Hint = "remove it"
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
				return fault.Fault{
					At:      p.At,
					Message: "Symlinks= needs exactly one socket or FIFO in the file system",
					Hint:    "listen on one path, or remove Symlinks=",
				}
			}
			return fault.Fault{
				At:      p.At,
				Message: p.setting() + " needs " + p.Value + "=",
				Hint:    "add " + p.Value + "=, or remove this",
			}
		case systemd.NoWhat:
			return fault.Fault{
				At:      p.At,
				Message: p.fileName() + " has no What=",
				Hint:    "add What= with the device or share to mount",
			}
		case systemd.APIMount:
			return fault.Fault{
				At:      p.At,
				Message: p.Value + " is an API file system or the root, which systemd mounts itself",
				Hint:    "remove the unit; to change the mount's options, add a line to /etc/fstab",
			}
		}
		keys := triggers(p.unit.Name.Type())
		return fault.Fault{
			At:      p.At,
			Message: p.fileName() + " has nothing that triggers it",
			Hint:    "add " + say.Or([]string{keys[0] + "=", keys[1] + "=", "the like"}),
		}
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
		f := fault.Fault{
			At:      p.At,
			Message: p.setting() + " has no effect with Type=" + p.unit.ServiceType(),
			Hint:    "remove it, or change Type=",
		}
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
		f := fault.Fault{
			Outcome: fault.Harmless,
			At:      p.At,
			Message: say.Quote(p.Value) + " is deprecated",
			Hint:    "remove it",
		}
		instead := systemd.FindDirective(p.Line.Section, p.Line.Key).Instead
		switch {
		case p.Kind == systemd.LegacyRunPath:
			f.Message = say.Quote(p.Value) + " is below the legacy directory /var/run"
			f.Hint = "write " + strings.TrimPrefix(p.Value, "/var")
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
