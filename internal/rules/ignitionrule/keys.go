package ignitionrule

import (
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/rules/rule"
)

var wrongType = &rule.Rule{
	ID:       "ignition/wrong-type",
	Severity: fault.Error,
	Summary:  "A field of an Ignition config has the wrong type",
	Explanation: `Ignition converts nothing: "true" is not a boolean, "0644" is not a mode, and one item
is not a list.`,
	Bad: `-- node.ign --
{"ignition": {"version": "3.4.0"}, "systemd": {"units": [{"name": "podman.socket", "enabled": "true"}]}}`,
	Good: `-- node.ign --
{"ignition": {"version": "3.4.0"}, "systemd": {"units": [{"name": "podman.socket", "enabled": true}]}}`,
	Check: configFaults(config.WrongType),
}

var unusedKey = &rule.Rule{
	ID:       "ignition/unused-key",
	Severity: fault.Warning,
	Summary:  "Ignition ignores a key",
	Explanation: `Ignition only logs a key that it does not know, and the Machine Config Operator does not
even do that, so all that is under the key is silently lost. The usual causes are wrong
indentation, Butane's snake_case, and a key of another spec. A leftover that changes nothing,
such as an empty networkd section, is only an info.`,
	Bad: `-- node.ign --
{"ignition": {"version": "3.4.0"}, "files": [{"path": "/etc/hostname", "contents": {"source": "data:,edge-1"}}]}`,
	Good: `-- node.ign --
{"ignition": {"version": "3.4.0"},
 "storage": {"files": [{"path": "/etc/hostname", "contents": {"source": "data:,edge-1"}}]}}`,
	Check: configFaults(config.UnusedKey),
}

var keyCase = &rule.Rule{
	ID:       "ignition/key-case",
	Severity: fault.Warning,
	Summary:  "A key of an Ignition config is in the wrong letter case",
	Explanation: `Ignition applies the key, since Go's JSON decoder ignores case, but logs it as unused.
Stricter readers, such as the API server of OpenShift 4.4 to 4.14, drop it. Outside OpenShift this is an info.`,
	Bad: `--openshift 4.14
-- node.ign --
{"ignition": {"version": "3.4.0"}, "Systemd": {"units": [{"name": "podman.socket", "enabled": true}]}}`,
	Good: `-- node.ign --
{"ignition": {"version": "3.4.0"}, "systemd": {"units": [{"name": "podman.socket", "enabled": true}]}}`,
	Check: func(p *rule.Pass) {
		for _, c := range p.Cluster.Configs.All {
			for _, f := range c.Faults {
				if f.Code != config.WrongCase {
					continue
				}
				if !p.Cluster.Target.OpenShift {
					f.Outcome = fault.Harmless
				}
				p.Report(f)
			}
		}
	},
}

var repeatedKey = &rule.Rule{
	ID:       "ignition/repeated-key",
	Severity: fault.Warning,
	Summary:  "A key is given twice in an Ignition config",
	Explanation: `The later value replaces the earlier one without a message. This is what becomes of a
list item that lacks its dash, or of two snippets pasted together.`,
	Bad: `-- node.ign --
{"ignition": {"version": "3.4.0"}, "systemd": {
  "units": [{"name": "podman.socket", "enabled": true}],
  "units": [{"name": "fstrim.timer", "enabled": true}]}}`,
	Good: `-- node.ign --
{"ignition": {"version": "3.4.0"}, "systemd": {
  "units": [{"name": "podman.socket", "enabled": true}, {"name": "fstrim.timer", "enabled": true}]}}`,
	Check: configFaults(config.RepeatedKey),
}
