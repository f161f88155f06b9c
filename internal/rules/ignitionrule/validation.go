package ignitionrule

import (
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/rules/rule"
)

var invalid = &rule.Rule{
	ID:       "ignition/invalid",
	Severity: fault.Error,
	Summary:  "Ignition's own validation refuses the config",
	Explanation: `bootvet runs the validation of the config's own spec, as Ignition and the Machine Config
Operator do before they use any of it. The message is Ignition's.`,
	Bad: `-- node.ign --
{"ignition": {"version": "3.4.0"}, "storage": {"files": [{"path": "etc/hostname"}]}}`,
	Good: `-- node.ign --
{"ignition": {"version": "3.4.0"}, "storage": {"files": [{"path": "/etc/hostname"}]}}`,
	Check: configFaults(config.Invalid),
}

var doubtful = &rule.Rule{
	ID:          "ignition/doubtful",
	Severity:    fault.Warning,
	Summary:     "Ignition's own validation warns of something",
	Explanation: `Ignition accepts the config, but logs that a part of it will not do what it seems to.`,
	Bad: `-- node.ign --
{"ignition": {"version": "3.4.0"}, "storage": {"files": [{"path": "/var/data/tool", "mode": 2541}]}}`,
	Good: `-- node.ign --
{"ignition": {"version": "3.6.0"}, "storage": {"files": [{"path": "/var/data/tool", "mode": 2541}]}}`,
	Check: configFaults(config.Doubtful),
}

var unitSyntax = &rule.Rule{
	ID:       "ignition/unit-syntax",
	Severity: fault.Error,
	Summary:  "Ignition cannot parse a unit",
	Explanation: `Ignition reads each unit with a parser of its own, which is stricter than systemd's. It
refuses a line without =, text after a section header, and lines of 2,048 bytes or more. To it a
backslash continues a line only as its very last character, so not before a space or CRLF.`,
	Bad: `-- app.service --
[Service]
ExecStart=/usr/bin/podman run
  quay.io/example/app`,
	Good: `-- app.service --
[Service]
ExecStart=/usr/bin/podman run \
  quay.io/example/app`,
	Check: configFaults(config.BadUnit),
}
