package ignitionrule

import (
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/load/butane"
	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/rules/rule"
)

// forProblems returns a check that words each problem of one kind, in every config.
func forProblems(kind config.ProblemKind, word func(*config.Config, config.Problem) fault.Fault) func(*rule.Pass) {
	return func(p *rule.Pass) {
		for _, c := range p.Cluster.Configs.All {
			for _, problem := range c.Problems {
				if problem.Kind != kind {
					continue
				}
				finding := word(c, problem)
				if finding.At.IsZero() {
					finding.At = problem.At
				}
				if c.Transpiled {
					finding.Message, finding.Hint = butane.Respell(finding.Message), butane.Respell(finding.Hint)
				}
				p.Report(finding)
			}
		}
	}
}

// refusal says what follows from a config that Ignition's parser refuses. One
// that is not JSON came in a manifest, so the operator meets it first.
func refusal(c *config.Config) string {
	if c.Transpiled {
		return "Butane refuses the source, and writes nothing"
	}
	if c.Root.JSON {
		return "Ignition refuses the whole config, and the node stops in the emergency shell"
	}
	return "Ignition's parser refuses the whole config, so nothing in it reaches a node"
}

const failsAtBoot = "Ignition fails while it writes the file, and the node stops in the emergency shell"
