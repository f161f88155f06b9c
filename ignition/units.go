package ignition

import (
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/program/systemd"
)

func units(n *node.Node) []Unit {
	byName := map[string]*Unit{}
	for _, item := range n.Config.Tree.Get("systemd", "units").List() {
		u := &Unit{Name: item.Get("name").Str(), DropIns: []string{}, Origin: originOf(item.Span())}
		switch {
		case item.Get("mask").IsTrue():
			u.State = "masked"
		case item.Get("enabled").IsTrue():
			u.State = "enabled"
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
	all := make([]Unit, 0, len(byName))
	for _, u := range byName {
		// A unit that the configs disable, and do not supply, is the OS's, which then leaves it alone.
		u.Starts = u.State != "masked" && (u.State != "disabled" || u.Path != "") &&
			(u.State == "enabled" && u.Path == "" || n.IsWanted(systemd.Name(u.Name)))
		all = append(all, *u)
	}
	slices.SortFunc(all, func(a, b Unit) int { return strings.Compare(a.Name, b.Name) })
	return all
}

func describeUnit(u *Unit, loaded *node.Unit) {
	for _, dropIn := range loaded.Newest().Files {
		entry := loaded.Node.Entry(dropIn.Path)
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
	if loaded.Newest().Masked {
		u.State = "masked"
	}
}
