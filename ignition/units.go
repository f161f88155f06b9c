package ignition

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/text/source"
)

// units returns the system's units, and then each user's.
func units(n *node.Node) []Unit {
	all := unitsOf(n, n.Config.Tree.Get("systemd", "units").List())
	for _, manager := range n.Managers()[1:] {
		who := manager.Manager()
		for _, u := range unitsOf(manager, nil) {
			u.User = cmp.Or(who.User, who.Home, who.UID, "*")
			all = append(all, u)
		}
	}
	return all
}

func unitsOf(n *node.Node, items []*source.Node) []Unit {
	byName := map[string]*Unit{}
	for _, item := range items {
		u := &Unit{Name: item.Get("name").Str(), DropIns: []string{}, Origin: originOf(item.Span())}
		switch {
		case item.Get("mask").IsTrue():
			u.State = "masked"
		case item.Get("enabled").IsTrue():
			u.State = "enabled"
			// The text of an operator's own unit is unknown, and it enables only those that something then wants.
			u.Starts = item.Span().IsGenerated()
		case item.Get("enabled").IsFalse():
			u.State = "disabled"
		}
		byName[u.Name] = u
	}
	for _, loaded := range n.Units() {
		name := string(loaded.Name)
		if byName[name] == nil {
			byName[name] = &Unit{Name: name, DropIns: []string{}}
		}
		describeUnit(byName[name], loaded)
	}
	for _, service := range n.Quadlets() {
		name := string(service.Name)
		if service.Lines != nil || !n.IsGenerated(service.Name) {
			continue
		}
		entry := n.Entry(service.Files[0].Path)
		byName[name] = &Unit{Name: name, State: "generated", Path: entry.Path, DropIns: []string{}, Origin: file(entry).Origin}
		if service.Refused {
			byName[name].State = "refused"
		}
	}
	all := make([]Unit, 0, len(byName))
	for _, u := range byName {
		// A unit that the configs disable, and do not supply, is the OS's, which then leaves it alone.
		u.Starts = u.State != "masked" && u.State != "refused" && (u.State != "disabled" || u.Path != "") &&
			(u.Starts || u.State == "enabled" && u.Path == "" || n.IsWanted(systemd.Name(u.Name)))
		all = append(all, *u)
	}
	slices.SortFunc(all, func(a, b Unit) int { return strings.Compare(a.Name, b.Name) })
	return all
}

func describeUnit(u *Unit, loaded *node.Unit) {
	for _, dropIn := range loaded.Newest().Files {
		entry := loaded.Node.OriginOf(loaded.Name, dropIn.File)
		if entry == nil {
			continue
		}
		if dropIn.Path == loaded.Main.Path {
			u.Path, u.Origin = entry.Path, file(entry).Origin
			continue
		}
		u.DropIns = append(u.DropIns, entry.Path)
		if u.Origin == (Origin{}) {
			u.Origin = file(entry).Origin
		}
	}
	if loaded.Main.IsGenerated() {
		u.State, u.Generated = "generated", loaded.Main.Text.Data
	}
	if loaded.Newest().Masked {
		u.State = "masked"
	}
}
