package ignitionrule

import (
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/rules/rule"
)

var notJSON = &rule.Rule{
	ID:       "ignition/not-json",
	Severity: fault.Error,
	Summary:  "A .ign file holds Butane or other YAML",
	Explanation: `Ignition reads JSON. A Butane source has to go through butane first, and a
cloud-config is for cloud-init, which these systems do not run.`,
	Bad: `-- node.ign --
variant: fcos
version: 1.5.0`,
	Good: `-- node.ign --
{"ignition": {"version": "3.4.0"}}`,
	Check: fileFaults(input.NotIgnition),
}

var byteOrderMark = &rule.Rule{
	ID:       "ignition/byte-order-mark",
	Severity: fault.Error,
	Summary:  "An Ignition file starts with a byte-order mark, or is UTF-16",
	Explanation: `Ignition reads plain UTF-8. Windows PowerShell's > writes UTF-16, and some editors put a
byte-order mark in front of UTF-8. bootvet still checks the rest of the file.`,
	Bad: `-- node.ign --
␛BOM{"ignition": {"version": "3.4.0"}}`,
	Good: `-- node.ign --
{"ignition": {"version": "3.4.0"}}`,
	Check: fileFaults(input.MarkedIgnition),
}

var version = &rule.Rule{
	ID:       "ignition/version",
	Severity: fault.Error,
	Summary:  "ignition.version is missing, or is no spec that Ignition has",
	Explanation: `Ignition picks its parser by ignition.version, which must be a stable spec written in
full, such as 3.4.0. An experimental spec is read only until it is declared stable. Butane's
own version is not an Ignition spec.`,
	Bad: `-- node.ign --
{"ignition": {"version": "3.4"}}`,
	Good: `-- node.ign --
{"ignition": {"version": "3.4.0"}}`,
	Check: configFaults(config.BadVersion),
}

var mergedConfig = &rule.Rule{
	ID:       "ignition/merged-config",
	Severity: fault.Error,
	Summary:  "A merged or replacing config is not JSON",
	Explanation: `Ignition parses each config in ignition.config.merge and replace only at boot, so
validating the outer one does not show the fault. A Butane source has to be transpiled first.`,
	Bad: `-- node.ign --
{"ignition": {"version": "3.4.0", "config": {"merge": [{"source": "data:,variant%3A%20fcos"}]}}}`,
	Good: `-- node.ign --
{"ignition": {"version": "3.4.0", "config": {"merge": [
  {"source": "data:,%7B%22ignition%22%3A%7B%22version%22%3A%223.4.0%22%7D%7D"}]}}}`,
	Check: configFaults(config.BadChild),
}
