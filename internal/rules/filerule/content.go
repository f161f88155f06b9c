package filerule

import (
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/rules/rule"
)

var syntax = &rule.Rule{
	ID:       "file/syntax",
	Severity: fault.Error,
	Summary:  "A file, or a line of it, does not parse as its program reads it",
	Explanation: `It is an error where the program then refuses to start or to do its job, and a warning where it passes over the
line. JSON, YAML and TOML are checked at any path. docs/files.md lists the formats.`,
	Bad: `-- /etc/crio/crio.conf.d/10-log --
[crio.runtime]
log_level = debug`,
	Good: `-- /etc/crio/crio.conf.d/10-log --
[crio.runtime]
log_level = "debug"`,
	Check: report(check.Syntax),
}

var unknownKey = &rule.Rule{
	ID:       "file/unknown-key",
	Severity: fault.Warning,
	Summary:  "A file has a key or a section that its program does not know there",
	Explanation: `Most programs ignore a misspelt key, or one in the wrong section, without a word. Some, such as sshd, chronyd and
Quadlet, refuse the whole file.`,
	Bad: `-- /etc/systemd/journald.conf.d/size.conf --
[Journal]
SystemMaxUsage=2G`,
	Good: `-- /etc/systemd/journald.conf.d/size.conf --
[Journal]
SystemMaxUse=2G`,
	Check: report(check.UnknownKey),
}

var badValue = &rule.Rule{
	ID:       "file/bad-value",
	Severity: fault.Warning,
	Summary:  "A setting has a value that its program does not take",
	Explanation: `The value has the wrong type or form, or contradicts another. Quotes are a common cause: in sysctl.d and in a
NetworkManager keyfile they are a part of the value.`,
	Bad: `-- /etc/sysctl.d/90-ports.conf --
net.ipv4.ip_local_port_range = "15000 64000"`,
	Good: `-- /etc/sysctl.d/90-ports.conf --
net.ipv4.ip_local_port_range = 15000 64000`,
	Check: report(check.BadValue),
}

var missingSetting = &rule.Rule{
	ID:       "file/missing-setting",
	Severity: fault.Error,
	Summary:  "A file lacks a setting that its program needs",
	Explanation: `The file parses, but something is absent without which it is refused or does nothing, such as the address of a
manual connection or the image of a container.`,
	Bad: `-- /etc/containers/systemd/web.container --
[Container]
PublishPort=80:80`,
	Good: `-- /etc/containers/systemd/web.container --
[Container]
Image=registry.example.com/web:1
PublishPort=80:80`,
	Check: report(check.Missing),
}

var obsoleteSetting = &rule.Rule{
	ID:          "file/obsolete-setting",
	Severity:    fault.Warning,
	Summary:     "A setting has been removed from its program",
	Explanation: `The program still starts, but the setting does nothing, so whatever relied on it no longer holds.`,
	Bad: `-- /etc/ssh/sshd_config.d/40-site.conf 0600 --
UsePrivilegeSeparation sandbox
PermitRootLogin no`,
	Good: `-- /etc/ssh/sshd_config.d/40-site.conf 0600 --
PermitRootLogin no`,
	Check: report(check.Obsolete),
}

var noEffect = &rule.Rule{
	ID:          "file/no-effect",
	Severity:    fault.Warning,
	Summary:     "A setting is valid, and can never take effect",
	Explanation: `An earlier line wins over it, it lies past a limit, or nothing can match it.`,
	Bad: `-- /etc/udev/rules.d/60-scheduler.rules --
KERNEL=="sda", ATTR{queue/scheduler}=="none"`,
	Good: `-- /etc/udev/rules.d/60-scheduler.rules --
KERNEL=="sda", ATTR{queue/scheduler}="none"`,
	Check: report(check.NoEffect),
}
