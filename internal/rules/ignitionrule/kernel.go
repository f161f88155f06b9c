package ignitionrule

import (
	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/format/kernel"
	"github.com/bootvet/bootvet/internal/rules/rule"
)

const kernelExample = "-- node.ign --\n" + `{"ignition": {"version": "3.4.0"}, "kernelArguments": {"shouldExist": [`

var kernelArgument = &rule.Rule{
	ID:          "ignition/kernel-argument",
	Severity:    fault.Warning,
	Summary:     "A common kernel argument is misspelt, or has a value that the kernel ignores",
	Explanation: `The kernel boots with what it does not understand, and the setting has no effect.`,
	Bad:         kernelExample + `"default_hugepagez=1G"]}}`,
	Good:        kernelExample + `"default_hugepagesz=1G"]}}`,
	Check: func(p *rule.Pass) {
		for _, c := range p.Cluster.Configs.All {
			for _, argument := range c.Tree.Get("kernelArguments", "shouldExist").List() {
				if reason, hint := kernel.Arguments(argument.Str()); reason != "" {
					p.Report(fault.Fault{
						At:      argument.Span(),
						Outcome: fault.Unintended,
						Message: "the kernel argument " + say.Quote(argument.Value) + " " + reason,
						Hint:    hint,
					})
				}
			}
		}
	},
}
