package input

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/load/butane"
	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

// Source is a Butane source.
type Source struct {
	File *File
	*butane.Result
	// Generated is the file that was made from it, if the input has that too.
	Generated *File
	// Stale names the first thing in which the two differ, if they do.
	Stale string
	// FilesKnown is set when the user said where its local files are, so that an absent one is missing.
	FilesKnown bool

	// children are the sources of the configs that it merges, by the URL that stands for each.
	children map[*source.Node]*Source
	// folders are those in which its local files are looked for.
	folders []butane.Folder
	added   bool
	config  *config.Config
}

// sources are the Butane sources that one loader has read.
type sources struct {
	byFile map[string]*Source
	// tried are the files that were read in search of a source, whether or not they held one.
	tried map[string]bool
	// byStem is by file name without the extension, and byObject by the name of the MachineConfig.
	byStem, byObject map[string]*Source
	// merged are the files that a source merges, which are no machines by themselves.
	merged map[string]bool
	// entered has the Sources of each cluster.
	entered map[membership]bool
	listed  butane.Listings
}

type membership struct {
	cluster *Cluster
	source  *Source
}

func newSources() sources {
	return sources{
		byFile:   map[string]*Source{},
		tried:    map[string]bool{},
		byStem:   map[string]*Source{},
		byObject: map[string]*Source{},
		merged:   map[string]bool{},
		entered:  map[membership]bool{},
		listed:   butane.Listings{},
	}
}

func hasButaneExtension(name string) bool { return lists.Get("butane.extensions").Has(path.Ext(name)) }

// withoutExtension takes both endings from a name such as node.ign.json or node.bu.yaml.
func withoutExtension(name string) string {
	stem := strings.TrimSuffix(path.Clean(name), path.Ext(name))
	if claimOf(name) != claimsNothing && !hasButaneExtension(name) && (hasButaneExtension(stem) || path.Ext(stem) == ".ign") {
		return strings.TrimSuffix(stem, path.Ext(stem))
	}
	return stem
}

// Stem returns a file's own name without its ending.
func Stem(name string) string { return path.Base(withoutExtension(name)) }

// hasVariant is a quick test that all but a Butane source fails.
func hasVariant(text *source.Text) bool {
	return startsLine(text.Data, "variant:")
}

// mayBeSource is a quick test that nearly all but Butane sources and their fragments fail.
func mayBeSource(name string, text *source.Text) bool {
	return hasVariant(text) || hasButaneExtension(OutputName(name)) || hasSection(text)
}

// hasSection reports whether a line starts with one of the three sections that most fragments have.
func hasSection(text *source.Text) bool {
	if startsLine(text.Data, "apiVersion:") {
		return false
	}
	return startsLine(text.Data, "storage:") || startsLine(text.Data, "systemd:") || startsLine(text.Data, "passwd:")
}

func startsLine(data, key string) bool {
	return strings.HasPrefix(data, key) || strings.Contains(data, "\n"+key)
}

// readSource returns the source in a file, or nil. It reads the file if the text is nil.
func (l *loader) readSource(name string, text *source.Text) *Source {
	key := path.Clean(name)
	if l.sources.tried[key] {
		return l.sources.byFile[key]
	}
	l.sources.tried[key] = true
	if text == nil {
		text, _ = readRegular(l.FS, name)
	}
	if text == nil {
		return nil
	}
	return l.sourceIn(name, text)
}

// sourceIn returns the source that a file's text is, or nil. A template may give several texts.
func (l *loader) sourceIn(name string, text *source.Text) *Source {
	// Butane reads the first document, and no other.
	documents, err := source.ParseYAML(text)
	if len(documents) == 0 {
		return nil
	}
	root := documents[0]
	named := hasButaneExtension(OutputName(name))
	translate := butane.Translate
	switch {
	case butane.Is(root), named && root.Get("variant") != nil:
	case butane.LacksVariant(root, named):
		translate = butane.RefuseWithoutVariant
	case !butane.IsFragment(root, named):
		return nil
	case butane.IsContainerLinux(root):
		translate = butane.TranslateContainerLinux
	default:
		translate = butane.TranslateFragment
	}
	template.Mark(text, template.Fields)
	folders := l.localFolders(name, root)
	s := &Source{
		File:       &File{Text: text, Documents: documents[:1], Butane: true},
		Result:     translate(root, folders),
		FilesKnown: l.FilesDir != "" || l.Complete,
		folders:    folders,
	}
	// A script that joins fragments may also part them.
	if !s.Partial {
		s.Faults = append(s.Faults, butane.CheckRest(documents, err)...)
	}
	// One of many sources that share a files directory, and that lets nobody log in, is there to be merged.
	if len(folders) == 1 && folders[0].Source != nil && root.Get("passwd") == nil {
		s.Incomplete = true
	}
	l.sources.byFile[path.Clean(name)] = s
	l.sources.byStem[withoutExtension(name)] = s
	if object := s.MachineConfig.Get("metadata", "name").Str(); object != "" {
		l.sources.byObject[path.Join(path.Dir(name), object)] = s
	}
	l.findChildren(s, folders)
	return s
}

// isOnlySource reports whether a walk of a whole repository found no other Butane source than this one.
func (l *loader) isOnlySource(m member) bool {
	if m.named || len(l.index) != 1 || len(l.index[placeOfSource(m.name)]) != 1 || !hasButaneExtension(m.name) {
		return false
	}
	folders := l.foldersAbove(path.Dir(m.name))
	return l.given[folders[len(folders)-1]]
}

// localFolders returns the places where the local files of a source may lie.
func (l *loader) localFolders(name string, root *source.Node) []butane.Folder {
	at := func(folder string) butane.Folder {
		return butane.Folder{Name: folder, FS: confined{l.FS, folder}, Listed: l.sources.listed}
	}
	own := path.Dir(name)
	switch {
	case l.FilesDir != "" && (name == Stdin || path.Clean(l.FilesDir) == own):
		return []butane.Folder{at(path.Clean(l.FilesDir))}
	case l.FilesDir != "":
		return []butane.Folder{at(path.Clean(l.FilesDir)), at(own)}
	case name == Stdin:
		return nil
	}
	above := func() (folders []butane.Folder) {
		for _, folder := range l.foldersAbove(own)[1:] {
			folders = append(folders, at(folder))
		}
		return folders
	}
	return []butane.Folder{butane.ChooseFolder(root, at(own), above)}
}

// findChildren follows a merge of base.ign to base.bu, from which a build makes it.
func (l *loader) findChildren(s *Source, folders []butane.Folder) {
	s.children = map[*source.Node]*Source{}
	for _, child := range s.Children {
		local, inside := butane.Clean(child.Local.Value)
		if !inside {
			continue
		}
		if text := s.Payloads[child.Source]; text != nil {
			l.sources.merged[text.File] = true
		}
		if found := l.sourceOfLocal(local, folders); found != nil && found != s && found.Config != nil {
			s.children[child.Source] = found
			l.sources.merged[path.Clean(found.File.Text.File)] = true
			s.Faults = slices.DeleteFunc(s.Faults, func(f fault.Fault) bool { return f.At == child.Local.Span() })
		}
	}
}

// sourceOfLocal returns the source that a local file is made from, or nil.
func (l *loader) sourceOfLocal(local string, folders []butane.Folder) *Source {
	extensions := append(slices.Collect(lists.Get("butane.extensions").All()), ".yaml", ".yml")
	for _, folder := range folders {
		made := path.Join(folder.Name, local)
		for _, extension := range extensions {
			name := withoutExtension(made) + extension
			if info, err := fs.Lstat(l.FS, name); err == nil && info.Mode().IsRegular() {
				if s := l.readSource(name, nil); s != nil {
					return s
				}
			}
		}
		if name := l.index.nearestSource(made); name != "" {
			return l.readSource(name, nil)
		}
	}
	return nil
}

func (l *loader) hasEntered(c *Cluster, s *Source) bool { return l.sources.entered[membership{c, s}] }

// enter makes a source, and the files that it read, part of a cluster.
func (l *loader) enter(c *Cluster, s *Source) {
	s.added = true
	if l.hasEntered(c, s) {
		return
	}
	l.sources.entered[membership{c, s}] = true
	c.Sources = append(c.Sources, s)
	c.Files = append(c.Files, s.File)
	for _, name := range s.Read {
		c.borrow(name, l.sources.merged[name])
	}
	for url, text := range s.Payloads {
		c.Configs.Supply(url, text)
	}
	for compression, text := range s.Compressible {
		c.Configs.MayCompress(compression, text)
	}
	for _, child := range s.Children {
		found := s.children[child.Source]
		// A source that is in the cluster and has no config yet is being read, so the merges form a loop.
		if found != nil && (found.config != nil || !l.hasEntered(c, found)) {
			c.borrow(found.File.Text.File, true)
			c.Configs.SupplyConfig(child.Source, l.configOf(c, found))
		}
	}
}

func (l *loader) configOf(c *Cluster, s *Source) *config.Config {
	if s.config == nil || !l.hasEntered(c, s) {
		l.enter(c, s)
		s.config = c.Configs.LoadFrom(s.Config, config.Origin{Transpiled: true, Incomplete: s.Incomplete, Partial: s.Partial})
	}
	return s.config
}

// addSource adds the MachineConfig or the machine that a source describes.
func (l *loader) addSource(c *Cluster, s *Source) {
	name := s.File.Text.File
	switch {
	case s.Config == nil:
		l.enter(c, s)
	case l.sources.merged[path.Clean(name)]:
		l.configOf(c, s)
	case s.MachineConfig != nil:
		l.enter(c, s)
		l.addDocument(c, &Object{Root: s.MachineConfig, File: s.File})
	default:
		c.Ignitions = append(c.Ignitions, &Ignition{Name: name, Config: l.configOf(c, s), os: s.OS, children: s.Children})
	}
}

// originOf says where the config of a MachineConfig comes from.
func (l *loader) originOf(o *Object) config.Origin {
	origin := config.Origin{Depth: o.File.depth, Partial: o.Partial}
	s := l.sources.byFile[path.Clean(o.File.Text.File)]
	if o.File.Butane && s != nil {
		origin.Transpiled = true
		origin.Incomplete = s.Incomplete
	}
	return origin
}

// boundedBySources keeps the releases that are no older than the newest version of the openshift variant.
func (c *Cluster) boundedBySources(t *target.Set) *target.Set {
	for _, s := range c.Sources {
		if s.Release != 0 {
			t = t.Bounded(func(r target.Release) bool { return r >= s.Release })
		}
	}
	return t
}

// narrowByVariant gives each machine the OS of its variant, and the cluster too if they all agree.
func (c *Cluster) narrowByVariant() {
	agreed := len(c.Objects) == 0 && len(c.Ignitions) > 0
	for _, machine := range c.Ignitions {
		if machine.os != "" && !machine.Target.Named.Release {
			machine.Target = machine.Target.WithOS(machine.os)
		}
		agreed = agreed && machine.os != "" && machine.os == c.Ignitions[0].os
	}
	if agreed {
		c.Target = c.Ignitions[0].Target
	}
}
