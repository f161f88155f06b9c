package noderule

import (
	"fmt"
	"path"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/stock"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/shell"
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
	Check: func(p *rule.Pass) {
		for _, c := range commands(p) {
			if c.IgnoresFailure() || shell.Unwrap(c.CommandLine()).Inline.Value != "" {
				continue
			}
			for _, effect := range c.effects() {
				isPlainPath := path.IsAbs(effect.Object.Value) && !effect.Object.Unknown
				if effect.Verb == shell.Writes && isPlainPath && !effect.Conditional {
					c.checkWrite(p, effect)
				}
			}
		}
	},
}

func (c command) checkWrite(p *rule.Pass, write shell.Effect) {
	n := c.of.on
	name := write.Object.Value
	failing, found := rule.FailsOnOS(n, func(os target.OS) bool {
		place := n.Image(os).Place(n.Canonical(os, path.Clean(name)))
		// mkdir -p succeeds where the OS has the folder.
		return place == stock.NewTopLevel || place == stock.ReadOnly && write.Tool != "mkdir"
	})
	if found && !n.Unlocks() && !isBelowMount(n, name) {
		c.of.report(p, fault.Fault{
			Outcome: fault.Fails,
			Reach:   failing.Reach,
			Doubt:   max(failing.Doubt, fault.Unsure),
			At:      write.Object.Span(),
			Message: fmt.Sprintf("%s writes %s, where the file system is read-only%s",
				write.Tool, say.Quote(name), failing.Where),
			Effect: "the command fails",
			Hint:   "write below /var, /etc or /opt",
		})
	}
}

func isBelowMount(n *node.Node, name string) bool {
	for folder := path.Clean(name); folder != "/"; folder = path.Dir(folder) {
		if n.MountUnit(folder) != nil {
			return true
		}
	}
	return false
}
