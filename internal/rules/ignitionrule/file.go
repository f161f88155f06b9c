package ignitionrule

import (
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/target"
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
	Check: func(p *rule.Pass) {
		for _, problem := range p.Cluster.Problems {
			if problem.Kind == input.NotIgnition {
				p.Report(fault.Fault{Outcome: fault.Fails, At: problem.At,
					Message: "this is " + problem.Format + ", not JSON",
					Effect:  "Ignition refuses it, and the node stops in the emergency shell",
					Hint:    "give the node JSON: transpile a Butane source with `butane --strict config.bu -o config.ign`"})
			}
		}
	},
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
	Check: func(p *rule.Pass) {
		for _, problem := range p.Cluster.Problems {
			if problem.Kind != input.MarkedIgnition {
				continue
			}
			message := "the file is UTF-16, with a byte-order mark (BOM)"
			if problem.At.Text.BOM == "\uFEFF" {
				message = "the file starts with a UTF-8 byte-order mark (BOM)"
			}
			p.Report(fault.Fault{Outcome: fault.Fails, At: problem.At, Message: message,
				Effect: `Ignition refuses it with "invalid character", and the node stops in the emergency shell`,
				Hint:   "save it as UTF-8 without a mark; in PowerShell, use butane's -o and not >"})
		}
	},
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
	Check: forProblems(config.BadVersion, func(c *config.Config, _ config.Problem) fault.Fault {
		finding := fault.Fault{Outcome: fault.Fails, Effect: refusal(c), Message: "ignition.version is missing",
			Hint: "set ignition.version to a spec that the target reads, such as 3.2.0"}
		if c.Version == nil {
			if c.Root.Get("variant") != nil {
				finding.Message += ": this is a Butane source, not an Ignition config"
				finding.Hint = "transpile it with butane first"
			}
			return finding
		}
		written := c.Version.Value
		finding.Message = "ignition.version " + say.Quote(written) + " is an unsupported config version"
		stable, experimental := strings.CutSuffix(strings.TrimPrefix(written, "v"), "-experimental")
		known := slices.IndexFunc(config.Specs(), func(spec target.Spec) bool { return strings.HasPrefix(spec.String(), stable) })
		switch {
		case known >= 0 && len(stable) >= len("3.0"):
			finding.Hint = "write " + config.Specs()[known].String()
		case experimental:
			finding.Outcome, finding.Effect = fault.Unintended, "only the Ignition releases that are developing this spec read it"
		}
		return finding
	}),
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
	Check: forProblems(config.BadChild, func(_ *config.Config, problem config.Problem) fault.Fault {
		return fault.Fault{Outcome: fault.Fails,
			Message: "the config to merge is not valid JSON: " + problem.Detail,
			Effect:  "Ignition fails when it fetches it, and the node stops in the emergency shell",
			Hint:    "merge an Ignition config; if this is a Butane source, transpile it first"}
	}),
}
