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
			case !slices.Contains(roots, path.Dir(folder)):
			case role != ".wants" && role != ".requires" && role != ".upholds":
				checkRole(p, n, link)
			case n.IsUser() && slices.Contains(roots, path.Dir(link.Target)) && !node.IsBelow(link.Target, "/usr"):
				checkUsersLink(p, n, link, name)
			default:
				checkExists(p, n, name, "is linked from "+path.Base(folder))
				checkWanter(p, n, link.At.As(strings.TrimSuffix(path.Base(folder), role)))
			}
		}
	}
}

// checkRole looks at a link to a unit, in a folder that has the name of a target and nearly that of its .wants.
func checkRole(p *rule.Pass, n *node.Node, link *config.Entry) {
	folder := path.Base(path.Dir(link.Path))
	target, _, found := strings.Cut(folder, ".target")
	if found && systemd.Name(path.Base(link.Path)).Valid() && !n.IsNamed(path.Dir(link.Path)) {
		p.Report(fault.Fault{
			Outcome: fault.Unintended,
			At:      link.At,
			Message: "systemd does not look for links to units in " + say.Quote(folder),
			Effect:  "it starts nothing",
			Hint:    say.DidYouMean(target + ".target.wants"),
		})
	}
}

// checkUsersLink looks at a link into a user's own folder of units, where the OS puts none.
func checkUsersLink(p *rule.Pass, n *node.Node, link *config.Entry, name source.Word) {
	unit := systemd.Name(name.Value)
	isMissing := unit.Valid() && !n.Delivers(unit) && n.Complete && !n.HasUnusedKeys() && !n.IsNamed(link.Target)
	if !isMissing {
		checkExists(p, n, name, "is linked from "+path.Base(path.Dir(link.Path)))
		return
	}
	g, _ := findGap(n, name)
	p.Report(fault.Fault{
		Outcome: fault.Unintended,
		At:      name.Span(),
		Message: fmt.Sprintf("%s is linked from %s, but the user has no such unit", unit, path.Base(path.Dir(link.Path))),
		Effect:  "that does nothing",
		Hint:    g.hint(n, name.Value, "deliver the unit, or correct the name"),
	})
}

// checkTurnedOff reports only a near miss, since one config may turn off the units of several systems.
func checkTurnedOff(p *rule.Pass, n *node.Node, written source.Word, how string) {
	name := systemd.Name(written.Value)
	if n.IsUser() || written.Unknown || n.ShipsUnit(name).Possible() {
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
		if other != name && other.Valid() && n.ShipsUnit(other).Possible() {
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
