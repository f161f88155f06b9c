package manifestrule

import (
	"fmt"
	"iter"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

var installKey = &rule.Rule{
	ID:       "manifest/install-config-key",
	Severity: fault.Warning,
	Summary:  "A setting for the nodes in install-config.yaml is misspelt or misplaced",
	Explanation: `The installer at most warns of a key that it does not know, and the nodes come up without their SSH key,
trust bundle, proxy or mirrors.`,
	Bad:  installConfig + "sshKeys: " + publicKey,
	Good: installConfig + "sshKey: " + publicKey,
	Check: func(p *rule.Pass) {
		for _, config := range usersInstallConfigs(p) {
			checkInstallSpelling(p, config, lists.Get("install.node-keys"))
			checkInstallSpelling(p, config.Get("proxy"), lists.Get("install.proxy-keys"))
			for _, setting := range config.Entries() {
				checkIndented(p, setting)
				checkIsString(p, setting)
			}
		}
	},
}

func checkIndented(p *rule.Pass, parent source.Field) {
	for _, f := range parent.Value.Entries() {
		if lists.Get("install.node-keys").Has(f.Key.Value) {
			p.Report(fault.Fault{
				At:      f.Key.Span(),
				Outcome: fault.Unintended,
				Message: f.Key.Value + " is indented under " + say.Quote(parent.Key.Value),
				Effect:  "the installer ignores it",
				Hint:    "move it to the top level",
			})
		}
	}
}

func checkIsString(p *rule.Pass, f source.Field) {
	isCollection := f.Value.Is(source.Map) || f.Value.Is(source.List)
	if isCollection && lists.Get("install.string-keys").Has(f.Key.Value) && template.In(f.Value) == template.None {
		finding := fault.Fault{
			At:      f.Key.Span(),
			Outcome: fault.Fails,
			Message: fmt.Sprintf("%s must be a string, but is %s", f.Key.Value, f.Value.Kind),
			Effect:  installerRefuses,
			Hint:    "put it in single quotes, or begin a block with |",
		}
		if f.Value.HoldsNothing() && !p.Cluster.IsBeingInstalled() {
			// It was blanked for Git.
			finding.Doubt = fault.Unlikely
		}
		p.Report(finding)
	}
}

func checkInstallSpelling(p *rule.Pass, settings *source.Node, names table.Words) {
	for key, meant := range misspeltKeys(settings, names) {
		p.Report(fault.Fault{
			At:      key.Span(),
			Outcome: fault.Unintended,
			Message: "unknown field " + say.Quote(key.Value),
			Effect:  "the installer ignores it",
			Hint:    say.Correct(key.Value, meant),
		})
	}
}

// misspeltKeys yields the keys that are near misses, each with its name, for a decoder that ignores letter case.
func misspeltKeys(settings *source.Node, names table.Words) iter.Seq2[*source.Node, string] {
	return func(yield func(*source.Node, string) bool) {
		for _, f := range settings.Entries() {
			if names.HasFold(f.Key.Value) {
				continue
			}
			if meant, near := spelling.Nearest(f.Key.Value, names.All()); near && !yield(f.Key, meant) {
				return
			}
		}
	}
}
