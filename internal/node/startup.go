package node

import (
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/stock"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/program/quadlet"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/text/source"
)

// startup is how the configs' units come to be started, whatever the OS.
type startup struct {
	// items are those of systemd.units.
	items   map[systemd.Name]*source.Node
	enabled map[systemd.Name]bool
	// installed holds, for each unit, those that want it through a link in their .wants or .requires.
	installed map[systemd.Name][]systemd.Name
	// aliases lead from another name to the unit's own.
	aliases map[systemd.Name]systemd.Name
	// devices are those of the mount and swap units.
	devices   map[string]bool
	hasMounts bool

	wanted map[systemd.Name]bool
}

func (n *Node) started() *startup {
	if n.startup != nil {
		return n.startup
	}
	s := &startup{
		items:     map[systemd.Name]*source.Node{},
		enabled:   map[systemd.Name]bool{},
		installed: map[systemd.Name][]systemd.Name{},
		aliases:   map[systemd.Name]systemd.Name{},
		devices:   map[string]bool{},
	}
	n.startup = s
	if !n.IsUser() {
		s.aliases[defaultTarget] = usualTarget
	}
	for _, service := range n.Quadlets() {
		s.addGenerated(service)
	}
	for _, item := range n.items() {
		name := systemd.Name(item.Get("name").Str())
		s.items[name] = item
		if item.Get("enabled").IsTrue() {
			s.enable(n, name)
		}
	}
	for _, entry := range n.managed() {
		if entry.Kind == config.Link {
			s.addLink(n, entry)
		}
	}
	for _, u := range n.Units() {
		if n.IsLoose() {
			// A unit with an [Install] section is written to be enabled.
			s.enable(n, u.Name)
		}
		if kind := u.Name.Type(); kind == "mount" || kind == "swap" {
			s.devices[Device(u.Newest()).Value] = true
			s.hasMounts = true
		}
	}
	return s
}

// enable does what systemctl enable does.
func (s *startup) enable(n *Node, name systemd.Name) {
	if s.enabled[name] || !name.Filled().Valid() {
		return
	}
	s.enabled[name] = true
	u := n.Unit(name)
	if u == nil || u.Main.IsGenerated() {
		return
	}
	loaded := u.Newest()
	if instance := loaded.Value("DefaultInstance"); name.IsTemplate() && instance != "" {
		s.enable(n, systemd.Name(name.Prefix()+"@"+instance+"."+name.Type()))
	}
	for _, by := range Installers(loaded) {
		s.installed[name] = append(s.installed[name], systemd.Name(by.Value))
	}
	for _, alias := range loaded.List("Alias") {
		s.aliases[systemd.Name(alias.Value)] = name
	}
	for _, also := range loaded.List("Also") {
		s.enable(n, systemd.Name(also.Value))
	}
}

func (s *startup) addGenerated(service *quadlet.Service) {
	for _, link := range service.Links {
		s.installed[link.Unit] = append(s.installed[link.Unit], link.By)
	}
	for _, alias := range service.Aliases {
		s.aliases[alias] = service.Name
	}
}

func (s *startup) addLink(n *Node, link *config.Entry) {
	folder, base := path.Dir(link.Path), path.Base(link.Path)
	roots := []string{config.UnitFolder}
	if n.IsUser() {
		roots = n.Manager().Folders()
	}
	switch role := path.Ext(folder); {
	case slices.Contains(roots, path.Dir(folder)) && (role == ".wants" || role == ".requires" || role == ".upholds"):
		name := systemd.Name(base)
		by := systemd.Name(strings.TrimSuffix(path.Base(folder), role))
		s.installed[name] = append(s.installed[name], by)
	case slices.Contains(roots, folder) && link.Target != "/dev/null" && path.Base(link.Target) != base:
		s.aliases[systemd.Name(base)] = systemd.Name(path.Base(link.Target))
	}
}

// Installers returns the units that start a unit once it is enabled.
func Installers(u *systemd.Unit) []source.Word { return itemsOf(u, lists.Get("installing")) }

// Pulls returns the units that a unit starts along with itself.
func Pulls(u *systemd.Unit) []source.Word { return itemsOf(u, lists.Get("pulling")) }

// itemsOf returns the items of several lists, in the order written.
func itemsOf(u *systemd.Unit, keys table.Words) []source.Word {
	var words []source.Word
	for i := range u.Settings {
		if len(u.Settings[i].Words) > 0 && keys.Has(u.Settings[i].Key) {
			words = append(words, u.Settings[i].Words...)
		}
	}
	return words
}

// Triggered returns the unit that a timer, path, socket or automount starts, and the setting that names it, if one does.
func Triggered(u *systemd.Unit) (systemd.Name, *systemd.Setting) {
	key, suffix := "Unit", ".service"
	switch u.Name.Type() {
	case "timer", "path":
	case "automount":
		suffix = ".mount"
	case "socket":
		key = "Service"
		if u.Bool("Accept", false) {
			return systemd.Name(u.Name.Prefix() + "@.service"), nil
		}
	default:
		return "", nil
	}
	if setting := u.Get(key); setting != nil {
		return systemd.Name(setting.Value.Value), setting
	}
	return systemd.Name(u.Name.Stem() + suffix), nil
}

// Item returns the merged item of systemd.units for a name, or nil.
func (n *Node) Item(name systemd.Name) *source.Node { return n.started().items[name] }

// IsLinked reports whether enabling, or a link in the configs, makes any unit want this one.
func (n *Node) IsLinked(name systemd.Name) bool { return len(n.started().installed[name]) > 0 }

// Delivers reports whether the configs supply a unit: as a file, an alias or through Quadlet.
func (n *Node) Delivers(name systemd.Name) bool {
	u := n.Unit(name)
	return u != nil && u.Main.Path != "" || n.started().aliases[name] != "" || n.Quadlet(name) != nil
}

// Delivered yields the name of every unit that the configs supply.
func (n *Node) Delivered() iter.Seq[systemd.Name] {
	var names []systemd.Name
	for _, service := range n.Quadlets() {
		if service.Lines == nil {
			names = append(names, service.Name)
		}
	}
	for _, u := range n.Units() {
		if u.Main.Path != "" {
			names = append(names, u.Name)
		}
	}
	return slices.Values(names)
}

// Provides says whether the node has a unit, if it runs the OS.
func (n *Node) Provides(os target.OS, name systemd.Name) stock.Presence {
	presence := n.shipsUnit(os, name)
	if presence == stock.Present || n.Delivers(name) {
		return stock.Present
	}
	switch name.Type() {
	case "device", "slice", "scope":
		return stock.Varies
	case "mount", "automount", "swap":
		isRuntime := strings.HasPrefix(string(name), "dev-zram") || strings.HasPrefix(string(name), "run-")
		if isRuntime || n.Entry("/etc/fstab") != nil {
			return stock.Varies
		}
	}
	// A script may write it.
	if !presence.Possible() && n.IsNamed(config.UnitFolder+"/"+string(name)) {
		return stock.Varies
	}
	return presence
}
