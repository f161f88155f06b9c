package node

import (
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/text/source"
)

// Unit is a unit that a node's configs give a file or a drop-in. It is loaded
// on demand, once for each way in which builds of systemd read it.
type Unit struct {
	systemd.Sources
	Node *Node

	loaded []*systemd.Unit
}

// unitIndex is what a node knows of its units so far.
type unitIndex struct {
	all, shared []*Unit
	listed      bool
	byName      map[systemd.Name]*Unit
	folders     map[string][]string
	generated   *generated
	jobs        map[*systemd.Unit]*Job
	// user is set for a user's manager. The other three are only for the system's.
	user     *userManager
	managers []*Node
	homes    map[string]string
	ofUsers  map[*config.Entry]bool
	// cluster holds what the nodes of the cluster have loaded.
	cluster map[unitKey][]loadedUnit
}

// unitKey narrows the search for a unit that another node has loaded.
type unitKey struct {
	name             systemd.Name
	main, lastDropIn *source.Text
}

type loadedUnit struct {
	sources systemd.Sources
	unit    *systemd.Unit
}

// Units returns, in order of name, every unit that the configs give a file, a
// drop-in or a Quadlet, and the instances of their templates that they name.
func (n *Node) Units() []*Unit {
	n.listUnits()
	return n.units.all
}

// SharedDropIns returns a stand-in unit for each folder of drop-ins that serves
// a prefix or a whole type, which may apply to none of Units.
func (n *Node) SharedDropIns() []*Unit {
	n.listUnits()
	return n.units.shared
}

// Unit returns the unit of that name, or nil if the configs give it neither a file nor a drop-in.
func (n *Node) Unit(name systemd.Name) *Unit {
	u, known := n.units.byName[name]
	if !known {
		if sources := n.locate(name); sources.Main.Path != "" || len(sources.DropIns) > 0 {
			u = &Unit{Sources: sources, Node: n}
		}
		if n.units.byName == nil {
			n.units.byName = map[systemd.Name]*Unit{}
		}
		n.units.byName[name] = u
	}
	return u
}

func (n *Node) listUnits() {
	if n.units.listed {
		return
	}
	n.units.listed = true
	var names []systemd.Name
	for _, entry := range n.managed() {
		names = append(names, n.unitOf(entry))
	}
	for _, service := range n.Quadlets() {
		names = append(names, service.Name)
		for _, link := range service.Links {
			names = append(names, link.Unit)
		}
	}
	for _, item := range n.items() {
		if name := systemd.Name(item.Get("name").Str()); name.Template() != "" {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if !name.Filled().Valid() {
			continue
		}
		switch u := n.Unit(name); {
		case u == nil:
		case u.Main.Path == "" && name.Stem() != "-" && strings.HasSuffix(name.Stem(), "-"):
			n.units.shared = append(n.units.shared, u)
		case u.Main.Path != "" || slices.ContainsFunc(u.DropIns, isOwnDropIn(name)):
			n.units.all = append(n.units.all, u)
		}
	}
}

// items returns those of systemd.units, which are all for the system's manager.
func (n *Node) items() []*source.Node {
	if n.IsUser() {
		return nil
	}
	return n.Config.Tree.Get("systemd", "units").List()
}

func isOwnDropIn(name systemd.Name) func(systemd.File) bool {
	return func(f systemd.File) bool { return strings.HasPrefix(path.Base(path.Dir(f.Path)), name.Prefix()) }
}

// unitOf returns the name of the unit that an entry is part of, if it is part of one.
func (n *Node) unitOf(entry *config.Entry) systemd.Name {
	name := entry.Path
	if entry.Kind == config.Directory || !strings.Contains(name, "/systemd/") {
		return ""
	}
	folder := path.Dir(name)
	base := path.Base(name)
	if slices.Contains(n.Manager().Folders(), folder) {
		if isAlias := entry.Kind == config.Link && entry.Target != "/dev/null" && path.Base(entry.Target) != base; isAlias {
			return ""
		}
		return systemd.Name(base)
	}
	owner := strings.TrimSuffix(path.Base(folder), path.Ext(folder))
	role := path.Ext(folder)
	switch {
	case !slices.Contains(n.Manager().Folders(), path.Dir(folder)):
	case role == ".d" && slices.Contains(systemd.Types(), owner):
		return systemd.Name("any-." + owner)
	case role == ".d":
		return systemd.Name(owner)
	case (role == ".wants" || role == ".requires") && systemd.Name(base).Template() != "":
		return systemd.Name(base)
	}
	return ""
}

// On returns the unit as a version of systemd loads it.
func (u *Unit) On(version target.Systemd) *systemd.Unit { return u.OnBuild(systemd.BuildOf(version)) }

// Newest returns the unit as the newest systemd that is left loads it.
func (u *Unit) Newest() *systemd.Unit { return u.On(u.Node.Target.NewestSystemd()) }

// Variants returns each distinct way in which the versions load the unit, in their order.
func (u *Unit) Variants(versions []target.Systemd) []*systemd.Unit {
	var variants []*systemd.Unit
	for _, version := range versions {
		if loaded := u.On(version); !slices.Contains(variants, loaded) {
			variants = append(variants, loaded)
		}
	}
	return variants
}

// OnBuild returns the unit as one build loads it. Nodes that have the same files get the same value.
func (u *Unit) OnBuild(build systemd.Builds) *systemd.Unit {
	for _, loaded := range u.loaded {
		if loaded.Builds&build != 0 {
			return loaded
		}
	}
	key := unitKey{name: u.Name, main: u.Main.Text}
	cache := u.Node.units.cluster
	if len(u.DropIns) > 0 {
		key.lastDropIn = u.DropIns[len(u.DropIns)-1].Text
	}
	i := slices.IndexFunc(cache[key], func(other loadedUnit) bool {
		return other.unit.Builds&build != 0 && other.sources.Equal(u.Sources) && other.unit.HoldsFor(u.Node)
	})
	if i < 0 {
		i = len(cache[key])
		cache[key] = append(cache[key], loadedUnit{u.Sources, systemd.Load(u.Sources, build, u.Node)})
	}
	u.loaded = append(u.loaded, cache[key][i].unit)
	return cache[key][i].unit
}

// maxLinks is how many symbolic links systemd follows.
const maxLinks = 32

// Open returns a file as systemd finds it. What the configs do not deliver is
// Unsure, since the OS may have it or a service may write it.
func (n *Node) Open(name string) (*source.Text, systemd.Presence) {
	missing := systemd.Unsure
	for range maxLinks {
		entry := n.Entry(name)
		switch {
		case entry == nil || entry.Kind == config.Directory:
			return nil, missing
		case entry.Kind == config.File && entry.Text != nil && !entry.Extends:
			return entry.Text, systemd.Present
		case entry.Kind == config.File:
			return nil, systemd.Opaque
		case entry.Target == "/dev/null":
			return entry.At.Decoded(source.Computed, ""), systemd.Present
		case path.IsAbs(entry.Target):
			name = path.Clean(entry.Target)
		default:
			name = path.Join(path.Dir(name), entry.Target)
		}
		missing = systemd.Opaque
	}
	return nil, missing
}

// HasFoldersIn reports whether the configs put anything in a folder that is directly in this one.
func (n *Node) HasFoldersIn(folder string) bool { return n.grandparents[folder] }

// List returns the sorted names of what the configs put in a folder.
func (n *Node) List(folder string) []string {
	names, known := n.units.folders[folder]
	if entries := n.Folder(folder); !known && len(entries) > 0 {
		for _, entry := range entries {
			names = append(names, path.Base(entry.Path))
		}
		slices.Sort(names)
		if n.units.folders == nil {
			n.units.folders = map[string][]string{}
		}
		n.units.folders[folder] = names
	}
	return names
}
