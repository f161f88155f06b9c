package inputrule

import (
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/rules/unitpass"
)

var unreadable = &rule.Rule{
	ID:       "input/unreadable",
	Severity: fault.Error,
	Summary:  "A file or folder cannot be read",
	Explanation: `The operating system refused to give the file, so nothing in it was checked.
The other files still are.`,
	Bad: `--remote https://example.com/base.ign=absent.json
-- node.ign --
{"ignition": {"version": "3.4.0", "config": {"merge": [{"source": "https://example.com/base.ign"}]}}}`,
	Good: `--remote https://example.com/base.ign=base.json
-- node.ign --
{"ignition": {"version": "3.4.0", "config": {"merge": [{"source": "https://example.com/base.ign"}]}}}
-- base.json --
{"ignition": {"version": "3.4.0"}}`,
	Check: fileFaults(input.Unreadable),
}

var limit = &rule.Rule{
	ID:       "input/limit",
	Severity: fault.Error,
	Summary:  "The input is past a limit of size or nesting",
	Explanation: `bootvet refuses input that would take unbounded time or memory: see docs/limits.md.
Real configs are far below each limit, so this is nearly always a generator gone wrong.`,
	Bad: `-- list.yaml --
apiVersion: v1
kind: List
a: &a [1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1]
b: &b [*a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a]
c: &c [*b, *b, *b, *b, *b, *b, *b, *b, *b, *b, *b, *b]
d: &d [*c, *c, *c, *c, *c, *c, *c, *c, *c, *c, *c, *c]
e: &e [*d, *d, *d, *d, *d, *d, *d, *d, *d, *d, *d, *d]`,
	Good: `-- list.yaml --
apiVersion: v1
kind: List
items: []`,
	Structural: true,
	Check: func(p *rule.Pass) {
		p.ReportCodes(p.Cluster.Faults, config.PastLimit)
		for _, s := range p.Cluster.Sources {
			p.ReportCodes(s.Faults, config.PastLimit)
		}
		for _, c := range p.Cluster.Configs.All {
			p.ReportCodes(c.Faults, config.PastLimit)
		}
		p.ReportCodes(unitpass.ServiceLimits(p), config.PastLimit)
	},
}

var syntax = &rule.Rule{
	ID:       "input/syntax",
	Severity: fault.Error,
	Summary:  "A file is not valid YAML or JSON",
	Explanation: `Whatever reads the file will refuse all of it. A file in a folder that shows no
sign of being a manifest or a node's config gets no finding. For a Butane fragment, which may parse
once it is joined to others, this is only a warning.`,
	Bad: `-- node.ign --
{"ignition": {"version": "3.4.0"},}`,
	Good: `-- node.ign --
{"ignition": {"version": "3.4.0"}}`,
	Structural: true,
	Check:      fileFaults(input.BadSyntax, input.StrangeSyntax),
}

var template = &rule.Rule{
	ID:       "input/template",
	Severity: fault.Error,
	Summary:  "A file of an install directory does not parse until it is rendered",
	Explanation: `openshift-install renders no templates, and uses each file as it is. Anywhere else, a
template that cannot be followed is a gap and no finding: see docs/input.md.`,
	Bad: `-- .openshift_install_state.json --
{}
-- openshift/chrony.yaml --
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfig
metadata:
  name: {{ role }}-chrony`,
	Good: `-- .openshift_install_state.json --
{}
-- openshift/chrony.yaml --
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfig
metadata:
  name: worker-chrony
  labels:
    machineconfiguration.openshift.io/role: worker`,
	Structural: true,
	Check:      fileFaults(input.Template),
}
