package inputrule

import (
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/rules/ignore"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/source"
)

// Directives returns the cluster's ignores in place.
var Directives = rule.Shared(func(p *rule.Pass) []ignore.Directive { return ignore.Find(p.Cluster) })

const (
	ignoreExample = `-- motd.yaml --
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfig
metadata:
  name: 99-worker-motd
  labels:
    machineconfiguration.openshift.io/role: worker
spec:
  config:
    ignition:
      version: 3.2.0
    storage:
      files:
      - path: /etc/motd
`
	ignoredMode = `        mode: 644 # bootvet:ignore ignition/decimal-mode a fix would reboot the pool
`
	motd = `        contents:
          source: data:,Welcome`
)

var invalidIgnore = &rule.Rule{
	ID:       "input/invalid-ignore",
	Severity: fault.Warning,
	Summary:  "An ignore names no known rule, or gives no reason",
	Explanation: `A bootvet:ignore comment, and each line of a bootvet/ignore annotation, takes rule ids
with commas between them, and then the reason. One without a reason ignores nothing.`,
	Bad:  ignoreExample + "        mode: 644 # bootvet:ignore ignition/decimal-mode\n" + motd,
	Good: ignoreExample + ignoredMode + motd,
	Check: func(p *rule.Pass) {
		for _, d := range Directives(p) {
			if !d.Scope.IsZero() {
				checkDirective(p, d)
			}
		}
	},
}

func checkDirective(p *rule.Pass, d ignore.Directive) {
	const usage = "write the rule's id and then why, as in: ignition/decimal-mode a fix would reboot the pool"
	report := func(at source.Span, message, hint string) {
		p.Report(fault.Fault{At: at, Outcome: fault.Unintended, Message: message, Effect: "it ignores nothing", Hint: hint})
	}
	allKnown := true
	for _, id := range d.Rules {
		if !slices.Contains(p.RuleIDs, id.String()) {
			allKnown = false
			hint := say.Nearest(id.String(), slices.Values(p.RuleIDs), usage)
			report(id, "this ignore names "+say.Quote(id.String())+", which is not a rule", hint)
		}
	}
	switch {
	case len(d.Rules) == 0:
		report(d.At, "this ignore names no rule", usage)
	case allKnown && d.Reason == "":
		report(d.At, "the ignore of "+d.Rules[0].String()+" gives no reason", "say why, after the rule's id")
	}
}

var ignoreInContent = &rule.Rule{
	ID:       "input/ignore-in-content",
	Needs:    rule.NeedsConfig,
	Severity: fault.Warning,
	Summary:  "An ignore is written inside a unit, a file or another value",
	Explanation: `A comment inside a unit or a file is delivered to the node with it. Adding or removing
one changes the rendered config, and reboots the pool, so bootvet does not obey it. Write it as a YAML
comment above the key that holds the text, as an annotation, or in .bootvet.yaml.`,
	Bad: `-- app.service --
[Service]
# bootvet:ignore unit/unknown-directive a newer systemd reads it
ExecStart=/usr/bin/true`,
	Good: ignoreExample + ignoredMode + motd,
	Check: func(p *rule.Pass) {
		for _, d := range Directives(p) {
			if d.Scope.IsZero() {
				p.Report(ignoreInValue(d.At))
			}
		}
		for _, file := range p.Files() {
			// The manifests that a bootstrap machine carries are YAML, and their comments count.
			if strings.HasPrefix(file.Path, input.BootstrapFolder) {
				continue
			}
			for _, at := range ignore.Marked(file.Text) {
				p.Report(ignoreInValue(at))
			}
		}
	},
}

func ignoreInValue(at source.Span) fault.Fault {
	return fault.Fault{
		At:      at,
		Outcome: fault.Unintended,
		Message: "this " + ignore.Marker + " is part of a value, and not a YAML comment",
		Effect:  "it ignores nothing, and in a MachineConfig it changes what the nodes get",
		Hint:    "move it above the YAML key that holds this text, or to the " + ignore.Annotation + " annotation or .bootvet.yaml",
	}
}

// UnusedIgnore has no Check: an ignore may be shared by several clusters, so it is judged when all are done.
var UnusedIgnore = &rule.Rule{
	ID:       "input/unused-ignore",
	Severity: fault.Warning,
	Summary:  "An ignore matches no finding",
	Explanation: `The mistake was fixed or moved, and the ignore would now hide the next one. An entry of
.bootvet.yaml is reported only by a run that covers all of its paths.`,
	Bad:  ignoreExample + "        mode: 0644 # bootvet:ignore ignition/decimal-mode a fix would reboot the pool\n" + motd,
	Good: ignoreExample + "        mode: 0644\n" + motd,
}

// IsNarrowed reports whether released versions also gave the rule for what is now a gap.
// Ignores and baselines that were written for those findings are not called unused.
func IsNarrowed(id string) bool { return id == template.ID || id == localMissing.ID }

// IsAboutAnyFile reports whether released versions also gave the rule for files that are not ours.
func IsAboutAnyFile(id string) bool { return id == syntax.ID || id == limit.ID }

// Unused returns the finding for an ignore that matched nothing, by where it names its rule.
func Unused(id string, at source.Span) rule.Finding {
	return rule.Finding{Rule: UnusedIgnore, Fault: fault.Fault{
		At:      at,
		Outcome: fault.Unintended,
		Message: "the ignore of " + id + " matches no finding",
		Hint:    "remove it, or move it to what it was meant for",
	}}
}
