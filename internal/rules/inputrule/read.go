package inputrule

import (
	"fmt"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/rules/rule"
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
	Check: func(p *rule.Pass) {
		for _, problem := range p.Cluster.Problems {
			if problem.Kind == input.Unreadable {
				p.Report(fault.Fault{Outcome: fault.Fails, At: problem.At,
					Message: "it cannot be read: " + problem.Reason,
					Effect:  "nothing in it was checked",
					Hint:    "make it readable, or leave it out of the paths to check"})
			}
		}
	},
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
		finding := fault.Fault{Outcome: fault.Fails, Effect: "it was not checked", Hint: "make it smaller or flatter, or split it"}
		for _, problem := range p.Cluster.Problems {
			if problem.Kind == input.PastLimit {
				finding.At, finding.Message = problem.At, problem.Reason
				p.Report(finding)
			}
		}
		for _, c := range p.Cluster.Configs.All {
			for _, problem := range c.Problems {
				if problem.Kind == config.PastLimit {
					finding.At, finding.Message = problem.At, problem.Detail
					p.Report(finding)
				}
			}
		}
	},
}

var syntax = &rule.Rule{
	ID:       "input/syntax",
	Severity: fault.Error,
	Summary:  "A file is not valid YAML or JSON",
	Explanation: `Whatever reads the file will refuse all of it. For a YAML file in a folder that
shows no sign of being a manifest, this is only a warning.`,
	Bad: `-- node.ign --
{"ignition": {"version": "3.4.0"},}`,
	Good: `-- node.ign --
{"ignition": {"version": "3.4.0"}}`,
	Structural: true,
	Check: func(p *rule.Pass) {
		for _, problem := range p.Cluster.Problems {
			finding := fault.Fault{Outcome: fault.Fails, At: problem.At,
				Message: fmt.Sprintf("this is not valid %s: %s", problem.Format, problem.Reason),
				Effect:  "whatever reads it will refuse all of it",
				Hint:    "check the indentation, quotes and colons here and on the line before"}
			if problem.Format == "JSON" {
				finding.Hint = "check the commas, quotes and brackets here and just before"
			}
			switch problem.Kind {
			case input.StrangeSyntax:
				finding.Outcome = fault.Unintended
				p.Report(finding)
			case input.BadSyntax:
				p.Report(finding)
			}
		}
	},
}

var template = &rule.Rule{
	ID:       "input/template",
	Severity: fault.Warning,
	Summary:  "A template does not parse until it is rendered",
	Explanation: `A placeholder in a value is taken as unknown, and the rest of the file is checked.
Where placeholders make the file unparsable, none of it is. One warning stands for all such
files, which the summary lists. In an install directory each is an error, because
openshift-install renders no templates.`,
	Bad: `-- chrony.yaml --
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfig
metadata:
  name: {{ role }}-chrony`,
	Good: `-- chrony.yaml --
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfig
metadata:
  name: worker-chrony
  labels:
    machineconfiguration.openshift.io/role: worker`,
	Structural: true,
	Check: func(p *rule.Pass) {
		for _, problem := range p.Cluster.Problems {
			if problem.Kind != input.Template {
				continue
			}
			finding := fault.Fault{Outcome: fault.Unintended, At: problem.At, Once: true,
				Message: "this unrendered template does not parse, so it was not checked",
				Hint:    "render it first, and check the result"}
			if problem.Installed {
				finding.Outcome, finding.Once = fault.Fails, false
				finding.Effect = "openshift-install uses the file as it is, and the bootstrap fails on it"
			}
			p.Report(finding)
		}
	},
}
