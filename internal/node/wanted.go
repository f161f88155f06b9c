package node

import (
	"path"

	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/text/shell"
)

// IsWanted reports whether anything may ever start a unit of the configs.
func (n *Node) IsWanted(name systemd.Name) bool {
	s := n.started()
	if s.wanted == nil {
		s.wanted = n.findWanted()
	}
	return s.wanted[name]
}

// findWanted follows every way to start a unit, from all that the OS or a script may start.
func (n *Node) findWanted() map[systemd.Name]bool {
	s := n.started()
	starts := map[systemd.Name][]systemd.Name{}
	var queue []systemd.Name
	for name, installers := range s.installed {
		for _, by := range installers {
			starts[by] = append(starts[by], name)
			if n.startsUnseen(by) {
				queue = append(queue, by)
			}
		}
	}
	for alias, name := range s.aliases {
		starts[alias] = append(starts[alias], name)
	}
	for _, u := range n.Units() {
		if n.startsUnseen(u.Name) {
			queue = append(queue, u.Name)
		}
	}
	for _, service := range n.Quadlets() {
		if service.Lines == nil {
			queue = append(queue, service.Name)
		}
	}
	wanted := map[systemd.Name]bool{}
	follow := func() {
		for ; len(queue) > 0; queue = queue[1:] {
			if name := queue[0]; !wanted[name] {
				wanted[name] = true
				queue = append(append(queue, starts[name]...), n.startedBy(name)...)
			}
		}
	}
	follow()
	// Reading the scripts costs more, and most nodes never get this far.
	for _, u := range n.Units() {
		if !wanted[u.Name] && n.isStartedByName(u.Name) {
			queue = append(queue, u.Name)
			follow()
		}
	}
	return wanted
}

// startsUnseen reports whether the OS, the operator or a config that is not in the input may start a unit.
func (n *Node) startsUnseen(name systemd.Name) bool {
	if name == "graphical.target" && n.started().aliases[defaultTarget] != name {
		return false
	}
	if service := n.Quadlet(name); service != nil && service.Lines == nil {
		// Its [Install] section is not known, or its file has had a finding.
		return true
	}
	if n.IsUser() {
		return !n.Delivers(name) && !n.IsOnlySystems(name)
	}
	shipped := n.ShipsUnit(name)
	return shipped.Possible() || name.Type() == "device" || name.Type() == "slice" ||
		!n.Delivers(name) && (!n.Complete || n.Unit(name) != nil || n.Installs())
}

func (n *Node) isStartedByName(name systemd.Name) bool {
	return n.IsNamed(string(name)) || name.IsTemplate() || n.mayDo(shell.StartsUnit, name.Stem())
}

// startedBy returns the units that one may start, now or later.
func (n *Node) startedBy(name systemd.Name) []systemd.Name {
	// An instance can name ever longer instances, so its template speaks for it.
	if template := name.Template(); template != "" && n.Item(name) == nil {
		return []systemd.Name{template}
	}
	u := n.Unit(name)
	if u == nil {
		return nil
	}
	loaded := u.Newest()
	triggered, _ := Triggered(loaded)
	names := []systemd.Name{triggered, name.Template()}
	for _, word := range append(Pulls(loaded), itemsOf(loaded, lists.Get("pulling-later"))...) {
		names = append(names, systemd.Name(word.Value))
	}
	for _, mount := range n.mountsFor(loaded) {
		names = append(names, mount.Name)
	}
	return names
}

// mountsFor returns the configs' mount units that systemd starts before a unit, because of the paths that it uses.
func (n *Node) mountsFor(u *systemd.Unit) []*Unit {
	if !n.started().hasMounts {
		return nil
	}
	folders := []string{u.Value("WorkingDirectory"), u.Value("What")}
	if u.Name.Type() == "mount" {
		folders = append(folders, path.Dir(u.Name.Path()))
	}
	for _, word := range itemsOf(u, lists.Get("mounting")) {
		folders = append(folders, word.Value)
	}
	var mounts []*Unit
	for _, folder := range folders {
		for ; path.IsAbs(folder) && folder != "/"; folder = path.Dir(folder) {
			if mount := n.MountUnit(folder); mount != nil && mount.Name != u.Name {
				mounts = append(mounts, mount)
			}
		}
	}
	return mounts
}
