package noderule

import (
	"fmt"
	"path"
	"slices"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/stock"
	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/shell"
	"github.com/bootvet/bootvet/internal/text/source"
)

const (
	layering      = oneshotApp + "Restart=on-failure\nExecStart=/usr/bin/rpm-ostree install --idempotent "
	startFirewall = "firewalld\nExecStart=/usr/bin/systemctl enable --now firewalld"
)

var usedBeforeReboot = &rule.Rule{
	ID:       "node/package-not-live",
	Severity: fault.Warning,
	Summary:  "A layered package is used before the reboot that brings it",
	Explanation: `rpm-ostree install prepares the next boot, and leaves the running system as it is unless it is given --apply-live.
Until then the package's programs and units are not there.`,
	Bad:   layering + startFirewall,
	Good:  layering + "--apply-live --assumeyes " + startFirewall,
	Check: forJobs(checkLayeredUse),
}

func checkLayeredUse(p *rule.Pass, u unit, steps []step) {
	onlyOnce := u.Bool("ConditionFirstBoot", false)
	var layers []*node.Step
	if onlyOnce {
		layers = u.on.Walk().Layering()
	}
	for _, s := range steps {
		switch {
		case s.Has(shell.Layers) && !s.Conditional && len(layers) < longestLookBack:
			layers = append(layers, s.Step)
		case s.Has(shell.Installs) || s.Has(shell.Reboots):
			// It may apply them.
			return
		case len(layers) > 0 && s.IsSure() && !s.Optional && !s.Elsewhere && s.checkLayered(p, layers):
			return
		}
	}
}

func (s step) checkLayered(p *rule.Pass, layers []*node.Step) bool {
	n := s.of.on
	image := n.Image(n.LikelyOS())
	var lacking []source.Word
	if folder, _ := path.Split(s.Argv[0].Value); folder == "" || lists.Get("image-program-folders").Has(folder) {
		if !image.Program(s.Name()).Possible() && n.Program(s.Name()) == nil {
			lacking = append(lacking, s.Argv[0].Span().As(s.Name()))
		}
	}
	for _, operand := range s.Objects(shell.NeedsUnit) {
		name := node.UnitNamed(operand)
		if !name.Unknown && !n.Provides(image.OS, systemd.Name(name.Value)).Possible() && !s.HasOperand("mask") {
			lacking = append(lacking, name)
		}
	}
	for _, name := range lacking {
		holds := func(pkg source.Word) bool { return stock.MayHold(pkg.Value, name.Value) }
		for _, layer := range layers {
			if i := slices.IndexFunc(layer.Objects(shell.Layers), holds); i >= 0 {
				s.of.report(p, fault.Fault{
					Outcome: fault.Fails,
					Doubt:   fault.Unsure,
					At:      name.Span(),
					Message: fmt.Sprintf("%s comes with the package %s, which %s adds only for the next boot",
						say.Quote(name.Value), say.Value(layer.Objects(shell.Layers)[i].Value), chain(layer)),
					Effect: s.failure("not found"),
					Hint:   "give rpm-ostree install --apply-live and --assumeyes, or do this in a unit that runs after the reboot",
				})
				return true
			}
		}
	}
	return false
}
