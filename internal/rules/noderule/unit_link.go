package noderule

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/source"
)

// checkUnitLinks looks at the links of storage that mask or enable a unit. systemd goes by their names alone.
func checkUnitLinks(p *rule.Pass, machine *node.Node) {
	for _, n := range machine.Managers() {
		roots := n.Manager().Folders()
		for _, link := range machine.Config.Entries {
			if link.Kind != config.Link || link.FromUnit || link.Node.Get("path").Unknown {
				continue
			}
			folder, name := path.Dir(link.Path), link.At.As(path.Base(link.Path))
			switch role := path.Ext(folder); {
			case slices.Contains(roots, folder) && link.Target == "/dev/null":
				checkTurnedOff(p, n, name, "masked")
			case slices.Contains(roots, path.Dir(folder)) && (role == ".wants" || role == ".requires"):
				checkExists(p, n, name, "is linked from "+path.Base(folder))
				checkWanter(p, n, link.At.As(strings.TrimSuffix(path.Base(folder), role)))
			}
		}
	}
}

// checkTurnedOff reports only a near miss, since one config may turn off the units of several systems.
func checkTurnedOff(p *rule.Pass, n *node.Node, written source.Word, how string) {
	name := systemd.Name(written.Value)
	if n.IsUser() || written.Unknown || n.Ships(shipsUnit(name)).Possible() {
		return
	}
	if meant := meantUnit(n, name); meant != "" && n.Item(meant) == nil && n.Entry(config.UnitFolder+"/"+string(meant)) == nil {
		p.Report(fault.Fault{
			Outcome: fault.Unintended,
			At:      written.Span(),
			Message: fmt.Sprintf("%s is %s, but there is no such unit", name, how),
			Hint:    say.DidYouMean(string(meant)),
		})
	}
}

// checkWanter looks at the unit that a .wants folder is named after.
func checkWanter(p *rule.Pass, n *node.Node, written source.Word) {
	name := systemd.Name(written.Value)
	if n.IsUser() || n.Provides(n.LikelyOS(), name).Possible() && name.Valid() {
		return
	}
	if meant := meantUnit(n, name); meant != "" {
		p.Report(fault.Fault{
			Outcome: fault.Unintended,
			At:      written.Span(),
			Message: fmt.Sprintf("the link is in a folder for %s, but there is no such unit", name),
			Effect:  "it starts nothing",
			Hint:    say.DidYouMean(string(meant)),
		})
	}
}

// meantUnit returns the unit that a name is a typo for, or that it names with a type too many or too few, or "".
func meantUnit(n *node.Node, name systemd.Name) systemd.Name {
	for _, other := range [...]systemd.Name{systemd.Name(name.Stem()), name + ".service", name + ".target"} {
		if other != name && other.Valid() && n.Ships(shipsUnit(other)).Possible() {
			return other
		}
	}
	if !name.Valid() {
		return ""
	}
	if meant := n.NearestUnit(n.LikelyOS(), name); meant != name && meant != name.Template() {
		return meant
	}
	return ""
}
