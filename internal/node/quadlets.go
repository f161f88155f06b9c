package node

import (
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/program/quadlet"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/text/source"
)

// generated is what Quadlet makes for one manager.
type generated struct {
	quadlet.Output
	byName map[systemd.Name]*quadlet.Service
	// byStem has the services under the names that they would have after their files alone.
	byStem map[systemd.Name]systemd.Name
	// files are the units that it writes.
	files map[systemd.Name]systemd.File
	// inputs are the paths of the files that those are made from.
	inputs map[string]bool
	// linked are the files that it reads through links, of which folderLinks may be to folders.
	linked      []*config.Entry
	folderLinks int
}

// noQuadlets is shared by all the nodes that have none, and never changed.
var noQuadlets = &generated{}

func (n *Node) generated() *generated {
	if n.units.generated == nil {
		n.units.generated = n.runQuadlet()
	}
	return n.units.generated
}

func (n *Node) runQuadlet() *generated {
	g := &generated{}
	files := n.quadletFiles(g)
	if len(files) == 0 {
		return noQuadlets
	}
	g.Output = quadlet.Generate(quadlet.Input{Files: files, User: n.IsUser(), Target: n.Target, Complete: n.Complete})
	g.byName = map[systemd.Name]*quadlet.Service{}
	g.byStem = map[systemd.Name]systemd.Name{}
	g.files = map[systemd.Name]systemd.File{}
	g.inputs = map[string]bool{}
	for _, service := range g.Services {
		g.byName[service.Name] = service
		g.byStem[systemd.Name(systemd.Name(path.Base(service.Files[0].Path)).Stem()+".service")] = service.Name
		if service.Lines == nil {
			continue
		}
		at := path.Join(n.Manager().GeneratorFolder(), string(service.Name))
		g.files[service.Name] = systemd.Generated(at, service.Files[0].At, service.Lines)
		for _, file := range service.Files {
			g.inputs[file.Path] = true
		}
	}
	return g
}

func (n *Node) quadletFiles(g *generated) (files []quadlet.File) {
	var roots []string
	for _, entry := range n.managed() {
		if entry.Kind == config.Directory || !inQuadletFolder(entry.Path) || n.Entry(entry.Path) != entry {
			continue
		}
		if !n.IsUser() && IsBelow(entry.Path, input.UserQuadletFolder) {
			continue
		}
		if roots == nil {
			roots = n.quadletRoots()
		}
		// The folder of one ID lies in that of every user.
		for _, root := range slices.Backward(roots) {
			if !IsBelow(entry.Path, root) {
				continue
			}
			found := []*config.Entry{entry}
			if entry.Kind == config.Link {
				found = n.behindLink(g, entry)
			}
			for _, file := range found {
				text, _ := n.Open(file.Path)
				files = append(files, quadlet.File{Root: root, Path: file.Path, Text: text, At: file.At})
			}
			break
		}
	}
	slices.SortStableFunc(files, func(a, b quadlet.File) int { return slices.Index(roots, a.Root) - slices.Index(roots, b.Root) })
	return files
}

// LinkedQuadlets returns the files that Quadlet reads through links, each under its path through the link.
// It leaves out a file that lies in Quadlet's folders itself.
func (n *Node) LinkedQuadlets() (files []*config.Entry) {
	for _, manager := range n.Managers() {
		files = append(files, manager.generated().linked...)
	}
	return files
}

// mostFolderLinks bounds the searches of all entries for those in a linked folder.
const mostFolderLinks = 64

// behindLink returns the Quadlet files that a link in Quadlet's folders leads to, and records their paths through it.
func (n *Node) behindLink(g *generated, link *config.Entry) (files []*config.Entry) {
	add := func(file *config.Entry, name string, at source.Span) bool {
		kind, _ := quadlet.KindOf(name)
		own, _ := quadlet.KindOf(file.Path)
		if kind == "" || file.Kind != config.File || own != "" && inQuadletFolder(file.Path) {
			return false
		}
		through := *file
		through.Path, through.At = name, at
		g.linked = append(g.linked, &through)
		return true
	}
	if file := n.Reached(link.Path); file != nil && file.Kind == config.File {
		add(file, link.Path, link.At)
		return []*config.Entry{link}
	}
	os := n.LikelyOS()
	folder := n.Canonical(os, link.Path)
	g.folderLinks++
	if g.folderLinks > mostFolderLinks || !n.HasFolder(folder) {
		return []*config.Entry{link}
	}
	for _, file := range n.Config.Entries {
		if landing := n.Landing(os, file.Path); IsBelow(landing, folder) && add(file, link.Path+landing[len(folder):], file.At) {
			files = append(files, file)
		}
	}
	return files
}

func inQuadletFolder(name string) bool { return strings.Contains(name, "/containers/systemd/") }

// Quadlets returns the manager's Quadlets, in order of their services' names.
func (n *Node) Quadlets() []*quadlet.Service { return n.generated().Services }

// Quadlet returns the Quadlet that is for a unit or its template, or nil. It may be one that Quadlet refuses.
func (n *Node) Quadlet(name systemd.Name) *quadlet.Service {
	services := n.generated().byName
	if service := services[name]; service != nil || len(services) == 0 {
		return service
	}
	return services[name.Template()]
}

// ServiceOfFile returns the service of the Quadlet file that a name was likely taken from,
// as data-volume.service is for data.service. It is "" if there is none.
func (n *Node) ServiceOfFile(name systemd.Name) systemd.Name {
	return n.generated().byStem[name]
}

// HasUnreadQuadlet reports whether a Quadlet's service is not among the units, as it is refused or cannot be known.
func (n *Node) HasUnreadQuadlet() bool { return len(n.generated().files) < len(n.generated().byName) }

// IsGenerated reports whether a Quadlet is for the unit, and no file of the configs takes its place.
func (n *Node) IsGenerated(name systemd.Name) bool {
	if n.Quadlet(name) == nil {
		return false
	}
	u := n.Unit(name)
	return u == nil || u.Main.Path == "" || u.Main.IsGenerated()
}

// locate finds the files of a unit, among which may be one that Quadlet writes.
func (n *Node) locate(name systemd.Name) systemd.Sources {
	sources := n.Manager().Locate(name, n)
	if service := n.Quadlet(name); service != nil {
		isOutranked := sources.Main.Path == "" || IsBelow(sources.Main.Path, "/usr") || strings.Contains(sources.Main.Path, homeDataUnits)
		if isOutranked {
			sources.Main = n.generated().files[service.Name]
		}
	}
	return sources
}

// OriginOf returns the entry that a file of a unit comes from, which for a generated one is the Quadlet file.
func (n *Node) OriginOf(name systemd.Name, file systemd.File) *config.Entry {
	if file.IsGenerated() {
		return n.Entry(n.Quadlet(name).Files[0].Path)
	}
	return n.Entry(file.Path)
}

// isPartOfUnit reports whether some manager loads an entry as a unit, or a unit is generated from it.
func (n *Node) isPartOfUnit(entry *config.Entry) bool {
	n = n.System()
	if n.unitOf(entry).Filled().Valid() || n.generated().inputs[entry.Path] {
		return true
	}
	users := n.Managers()[1:]
	if len(users) > 0 && n.units.ofUsers == nil {
		n.units.ofUsers = map[*config.Entry]bool{}
		for _, user := range users {
			for _, own := range user.managed() {
				if user.unitOf(own).Filled().Valid() || user.generated().inputs[own.Path] {
					n.units.ofUsers[own] = true
				}
			}
		}
	}
	return n.units.ofUsers[entry]
}
