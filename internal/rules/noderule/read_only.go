package noderule

import (
	"fmt"
	"path"
	"slices"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/stock"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/shell"
	"github.com/bootvet/bootvet/internal/text/source"
)

var readOnlyWrite = &rule.Rule{
	ID:       "node/read-only-write",
	Severity: fault.Warning,
	Needs:    rule.NeedsOS,
	Summary:  "A command writes where the OS is read-only",
	Explanation: `/usr is read-only on all three systems, and on Flatcar so is /usr/local. On RHCOS and Fedora CoreOS
nothing new can be made directly under /.`,
	Bad: "--os flatcar\n" + wantedApp +
		"Type=oneshot\nExecStart=/usr/bin/curl -o /usr/local/bin/tool https://example.com/tool",
	Good: "--os flatcar\n" + wantedApp +
		"Type=oneshot\nExecStart=/usr/bin/curl -o /opt/bin/tool https://example.com/tool",
	Check: forSteps(func(p *rule.Pass, s step) {
		if s.Optional {
			return
		}
		for _, effect := range s.Does {
			changes := effect.Verb == shell.Writes || effect.Verb == shell.Downloads || effect.Verb == shell.SetsMode
			if changes && !effect.Object.Unknown {
				s.checkWrite(p, effect)
			}
		}
	}),
}

// mayAdapt reports whether the unit asks which OS it is on, or what it may write, so that a branch may be for another.
func (s step) mayAdapt() bool {
	return s.follows(func(before *node.Step) bool {
		asks := func(word source.Word) bool {
			return lists.Get("release-files").Has(path.Base(word.Value)) || word.Value == "-w"
		}
		return slices.ContainsFunc(before.Argv, asks)
	})
}

func (s step) checkWrite(p *rule.Pass, write shell.Effect) {
	n := s.of.on
	name := write.Object.Value
	failing, found := rule.FailsOnOS(n, func(os target.OS) bool {
		place := n.Image(os).Place(n.Canonical(os, path.Clean(name)))
		// mkdir -p succeeds where the OS has the folder.
		return place == stock.NewTopLevel || place == stock.ReadOnly && write.Tool != "mkdir"
	})
	if found && !n.Unlocks() && !isBelowMount(n, name) && (!s.Conditional || !s.mayAdapt()) {
		s.of.report(p, fault.Fault{
			Outcome: fault.Fails,
			Reach:   failing.Reach,
			Doubt:   max(failing.Doubt, fault.Unsure),
			At:      write.Object.Span(),
			Message: fmt.Sprintf("%s writes %s, where the file system is read-only%s",
				chain(s.Step), say.Quote(name), failing.Where),
			Effect: s.failure("Read-only file system"),
			Hint:   "write below /var, /etc or /opt",
		})
	}
}

func isBelowMount(n *node.Node, name string) bool {
	for folder := range upwards(path.Clean(name)) {
		if n.MountUnit(folder) != nil {
			return true
		}
	}
	return false
}
