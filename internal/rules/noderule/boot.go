package noderule

import (
	"slices"

	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/rules/rule"
	"github.com/bootvet/bootvet/internal/text/source"
)

// likelyBoot is the order of the boot on the likely platform.
func likelyBoot(n *node.Node) *node.Boot { return n.Boot(likelyPlatform(n)) }

// likelyPlatform is the newest that the node may well run on.
func likelyPlatform(n *node.Node) node.Platform {
	return platformOf(n, n.LikelyOS(), n.Target.NewestRelease())
}

func platformOf(n *node.Node, os target.OS, release target.Release) node.Platform {
	switch t := n.Target; {
	case !t.OpenShift:
		return node.Platform{OS: os, Systemd: t.NewestSystemd()}
	case t.Named.Systemd || os != target.RHCOS:
		return node.Platform{OS: os, Release: release, Systemd: t.NewestSystemd()}
	}
	return node.Platform{OS: os, Release: release, Systemd: release.Facts().Systemd}
}

// startsAtBoot reports whether the boot starts the unit. Of a loose one, that is what its [Install] section asks for.
func (u unit) startsAtBoot() bool {
	if u.on.IsLoose() {
		return len(node.Installers(u.Unit)) > 0 && !u.Name.IsTemplate()
	}
	return likelyBoot(u.on).Starts(u.Name)
}

// awaits is awaitsUnit for a unit that the configs give.
func (u unit) awaits(other unit) bool {
	return u.on == other.on && (other.names("Before", string(u.Name)) || u.awaitsUnit(other.Name))
}

// awaitsUnit reports whether the unit starts after another of its manager, directly or through others.
func (u unit) awaitsUnit(name systemd.Name) bool {
	return u.names("After", string(name)) || likelyBoot(u.on).Awaits(u.Name, name)
}

// mayAwait reports whether the unit waits for another, or for a unit of the OS whose place in the boot is not known.
func (u unit) mayAwait(name systemd.Name) bool {
	isLate := func(other source.Word) bool {
		if other.Value == online || other.Value == "network.target" {
			// The daemons that the network's targets wait for are among those that come before them.
			return name != online && lists.Get("before-network").Has(string(name))
		}
		isOwn := u.on.Delivers(systemd.Name(other.Value)) && !u.on.IsLoose()
		return !isOwn && !lists.Get("early-units").Has(other.Value) && systemd.Name(other.Value).Type() != "mount"
	}
	return u.awaitsUnit(name) || slices.ContainsFunc(u.List("After"), isLate)
}

// startsBeside reports whether the boot starts the unit, and orders it neither after nor before another.
func (u unit) startsBeside(other systemd.Name) bool {
	boot := likelyBoot(u.on)
	return boot.Starts(u.Name) && !boot.Awaits(u.Name, other) && !boot.Awaits(other, u.Name)
}

// pulledBy has, for each unit, those that pull it in: true if their own text says so, and false if Quadlet does.
var pulledBy = rule.Shared(func(p *rule.Pass) map[subject]map[systemd.Name]bool {
	pullers := map[subject]map[systemd.Name]bool{}
	for _, u := range loadedUnits(p) {
		for _, word := range node.Pulls(u.Unit) {
			pulled := subject{u.on, word.Value}
			if pullers[pulled] == nil {
				pullers[pulled] = map[systemd.Name]bool{}
			}
			pullers[pulled][u.Name] = pullers[pulled][u.Name] || word.Span().File() != ""
		}
	}
	return pullers
})
