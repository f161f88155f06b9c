package input

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/text/render"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

// Loose is units, drop-ins and Quadlets that are files of their own, and lie together.
// They are a part of some machine, of which nothing else is known.
type Loose struct {
	// Name is their folder, or the root of their tree.
	Name string
	// User is set if they are for a user's manager.
	User bool
	// InTree is set if they lie where a node has them, as below etc/systemd/system, and so keep their names.
	InTree bool
	// Entries have the files, with the scripts and environment files of the tree that they name.
	Entries []*config.Entry

	// root is that of their tree.
	root  string
	paths map[string]bool
}

// IsUnit reports whether an entry is a unit, a drop-in or a Quadlet, and not a file that one of them names.
func (*Loose) IsUnit(entry *config.Entry) bool { return looseNameOf(entry.Path).kind != "" }

// looseKey is what the files of one Loose share. The cluster is the one that they were found for.
type looseKey struct {
	cluster *Cluster
	home    string
	user    bool
	inTree  bool
}

// looseFiles is what one loader has found.
type looseFiles struct {
	// clusters has the cluster of loose files that stands beside each other one.
	clusters map[*Cluster]*Cluster
	sets     map[looseKey][]*Loose
}

// groupLoose moves drop-ins to the folder of their units, and all the units of a tree to its root.
func (w *walker) groupLoose() {
	for _, g := range w.groups {
		if g.install {
			continue
		}
		for _, m := range g.members {
			if m.named && isLooseKind(strings.TrimPrefix(path.Ext(m.name), ".")) {
				w.addDropIns(g, m.name+".d")
			}
		}
		g.members = slices.DeleteFunc(g.members, func(m member) bool {
			name := looseNameOf(OutputName(m.name))
			if name.kind == "" || name.home() == g.Name {
				return false
			}
			home := w.folder(name.home())
			home.members = append(home.members, m)
			return true
		})
	}
}

// addDropIns adds the drop-ins of a unit that was named without them, since it is not whole otherwise.
func (w *walker) addDropIns(g *Group, folder string) {
	entries, _ := fs.ReadDir(w.fsys, path.Clean(folder))
	for _, entry := range entries {
		name := path.Join(folder, entry.Name())
		if path.Ext(name) == ".conf" && !entry.IsDir() && w.skipReason(name, entry, false) == "" {
			w.add(g, member{name: name})
		}
	}
}

// needsSniffing reports whether only the start of a file can show that it may be ours.
// That goes for a named one too if it has a unit's ending and is another tool's.
func (l *loader) needsSniffing(m member) bool {
	if isManifestPath(m.installPath) || claimOf(m.name) != claimsNothing {
		return false
	}
	m.as = OutputName(m.name)
	if claimOf(m.as) == claimsYAML && m.as != m.name || isSampleOfYAML(m.name) {
		// Its first line may be a tag, or any key.
		return false
	}
	if looseNameOf(m.as).kind == "" {
		return !m.named
	}
	head, err := readText(l.FS, m.name, outlined)
	return err == nil && !isLoose(m, head)
}

// asLoose returns the name of a member whose text is a unit, a drop-in or a Quadlet. Its kind is empty for any other.
func asLoose(m member, text *source.Text) (looseName, outline) {
	name := looseNameOf(m.kindName())
	isNameless := name.kind == "" && m.named && (m.name == Stdin || path.Ext(m.kindName()) == ".conf")
	if name.kind == "" && !isNameless || m.installPath != "" {
		return looseName{}, outline{}
	}
	o := outlineOf(text.Data)
	if isNameless {
		return o.nameBySections(m.kindName()), o
	}
	if !o.shows(name.kind, m.named) {
		return looseName{}, outline{}
	}
	name.wantedAtLogin = o.wantedBy == "default.target"
	return name, o
}

func isLoose(m member, text *source.Text) bool {
	name, _ := asLoose(m, text)
	return name.kind != ""
}

// addLoose adds a text beside the cluster if it is a unit, a drop-in or a Quadlet, and reports whether it is.
func (l *loader) addLoose(c *Cluster, m member, text *source.Text) bool {
	// A template that has only markers to fill in, such as app.service.in, is read as it stands.
	hasMarkers := m.as == "" && OutputName(m.name) != m.name && len(template.Actions(text.Data)) == 0
	if hasMarkers {
		m.as = OutputName(m.name)
	}
	name, o := asLoose(m, text)
	if name.kind == "" {
		return false
	}
	if l.NodesOnly && !l.Loose {
		return true
	}
	onNode := name.pathOnNode(o)
	set := l.looseSet(c, name, onNode)
	beside := l.loose.clusters[c]
	if hasMarkers {
		text = withoutMarkers(text)
	}
	beside.addLooseFile(set, onNode, text, 0o644)
	if set.InTree {
		l.addNamedFiles(beside, set, text)
	}
	return true
}

// looseSet returns the files that a new one joins. A second file for one path, as from a template, starts another set.
func (l *loader) looseSet(c *Cluster, name looseName, onNode string) *Loose {
	if l.loose.clusters == nil {
		l.loose = looseFiles{map[*Cluster]*Cluster{}, map[looseKey][]*Loose{}}
	}
	if l.loose.clusters[c] == nil {
		beside := l.newCluster(c.Name)
		beside.outer = c
		beside.Superseded = c.Superseded
		l.loose.clusters[c] = beside
	}
	root, _ := name.tree()
	key := looseKey{c, name.home(), name.isForUser(), root != ""}
	for _, set := range l.loose.sets[key] {
		if !set.paths[onNode] {
			return set
		}
	}
	set := &Loose{Name: key.home, User: key.user, InTree: key.inTree, root: root, paths: map[string]bool{}}
	if set.User && set.InTree {
		set.Name = path.Join(root, UserUnitFolder)
	}
	l.loose.sets[key] = append(l.loose.sets[key], set)
	l.loose.clusters[c].Loose = append(l.loose.clusters[c].Loose, set)
	return set
}

// withoutMarkers returns a template's text with an unknown value for each marker.
func withoutMarkers(text *source.Text) *source.Text {
	var out render.Output
	end := 0
	for _, hole := range template.Scan(text.Data) {
		if hole.Dialect == template.Marker && hole.Start >= end {
			at := text.Span(hole.Start, hole.End)
			out = append(append(out, render.Copy(text.Span(end, hole.Start))...), render.Hole(at.String(), at)...)
			end = hole.End
		}
	}
	if out == nil {
		return text
	}
	return append(out, render.Copy(text.Span(end, len(text.Data)))...).Text(text.All())
}

func (c *Cluster) addLooseFile(set *Loose, onNode string, text *source.Text, mode int) {
	if text.BOM == "\uFEFF" && text.Parent.IsZero() {
		// The node gets the mark too, and not every program passes over it.
		text = &source.Text{File: text.File, Data: text.BOM + text.Data}
	}
	set.paths[onNode] = true
	set.Entries = append(set.Entries, config.LooseEntry(onNode, text, mode))
	c.Files = append(c.Files, &File{Text: text})
}

// largestNamedFile is the size above which a file that a unit names is no script and no environment file.
const largestNamedFile = 1 << 20

// addNamedFiles adds the scripts and environment files that a unit names, where its tree has them.
func (l *loader) addNamedFiles(c *Cluster, set *Loose, unit *source.Text) {
	tree := confined{l.FS, set.root}
	for line := range strings.Lines(unit.Data) {
		key, value, _ := strings.Cut(strings.TrimSpace(line), "=")
		isCommand := strings.HasPrefix(key, "Exec") && key != "Exec"
		if !isCommand && key != "EnvironmentFile" {
			continue
		}
		for word := range strings.FieldsSeq(value) {
			onNode := path.Clean(strings.Trim(word, `-@+!:"';`))
			if !path.IsAbs(onNode) || set.paths[onNode] || looseNameOf(onNode).kind != "" {
				continue
			}
			info, err := fs.Stat(tree, onNode[1:])
			if err != nil || !info.Mode().IsRegular() || info.Size() > largestNamedFile {
				continue
			}
			text, err := ReadText(l.FS, path.Join(set.root, onNode))
			switch {
			case err != nil:
			case !isCommand:
				c.addLooseFile(set, onNode, text, 0o644)
			case strings.HasPrefix(text.Data, "#!"):
				c.addLooseFile(set, onNode, text, 0o755)
			}
		}
	}
}
