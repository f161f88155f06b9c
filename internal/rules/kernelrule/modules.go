package kernelrule

import (
	"path"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/program/format/kernel"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/source"
)

// blacklists are the arguments that list modules which are not to be loaded.
const blacklists table.Words = "modprobe.blacklist module_blacklist rd.driver.blacklist"

var builtInModule = &rule.Rule{
	ID:       "kernel/built-in-module",
	Severity: fault.Warning,
	Summary:  "A module that is blacklisted or given options is built into the kernel",
	Explanation: `Blacklists and modprobe.d act only when a module is loaded, and one that is built in never is. Its options go on the
kernel's command line as MODULE.OPTION=VALUE, and initcall_blacklist= keeps it from starting. The table is of the
kernels for x86_64 of RHEL 8 and 9 and of Fedora.`,
	Bad:  workerArguments + "[modprobe.blacklist=algif_aead]",
	Good: workerArguments + "[initcall_blacklist=algif_aead_init]",
	Check: forCommandLines(func(p *rule.Pass, c commandLine) {
		// Whoever gives this knows of it, and keeps the blacklist for other kernels.
		_, stopsBuiltIn := c.last("initcall_blacklist")
		for _, a := range c.arguments {
			if blacklists.Has(a.name) && !stopsBuiltIn {
				for module := range strings.SplitSeq(a.value, ",") {
					c.checkModule(p, a.at, module, false)
				}
			}
		}
		for _, file := range c.on.Folder("/etc/modprobe.d") {
			if file.Text == nil || path.Ext(file.Path) != ".conf" {
				continue
			}
			for _, setting := range kernel.ModuleSettings(file.Text) {
				if setting.IsOptions || !stopsBuiltIn {
					c.checkModule(p, setting.Module, setting.Module.String(), setting.IsOptions)
				}
			}
		}
	}),
}

func (c commandLine) checkModule(p *rule.Pass, at source.Span, module string, hasOptions bool) {
	on, found := rule.FailsOnOS(c.on, func(os target.OS) bool { return c.on.Image(os).BuildsIn(module) })
	if !found {
		return
	}
	f := fault.Fault{
		At:      at,
		Outcome: fault.Unintended,
		Reach:   on.Reach,
		Doubt:   on.Doubt,
		Message: "the module " + say.Quote(module) + " is built into the kernel" + on.Where,
		Effect:  "it is never loaded, so this does not keep it out",
		Hint:    "give its init function to the kernel argument initcall_blacklist=, if the node can do without it",
	}
	if hasOptions {
		f.Effect = "it is never loaded, so it does not get these options"
		f.Hint = "give each as a kernel argument, " + module + ".OPTION=VALUE"
	}
	p.Report(f)
}
