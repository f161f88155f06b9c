package input

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/load/butane"
	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

// sourceIndex has the files with one of Butane's extensions, by their base name without it.
type sourceIndex map[string][]string

func (x sourceIndex) add(name string) {
	if !hasButaneExtension(name) {
		return
	}
	stem := path.Base(withoutExtension(name))
	x[stem] = append(x[stem], path.Clean(name))
}

func isForSources(folder string) bool {
	return slices.Contains([]string{"src", "source", "sources", "butane", "bu"}, path.Base(folder))
}

// nearestSource returns the one file that another of the same stem was most likely made from, or "".
func (x sourceIndex) nearestSource(generated string) string {
	names := x[path.Base(withoutExtension(generated))]
	if len(names) == 0 {
		return ""
	}
	here := path.Dir(generated)
	for _, near := range [...]func(string) bool{
		func(folder string) bool { return folder == here },
		func(folder string) bool { return isForSources(folder) && path.Dir(folder) == here },
		func(folder string) bool { return isForSources(folder) && path.Dir(folder) == path.Dir(here) },
		func(folder string) bool { return folder == path.Dir(here) },
	} {
		if i := slices.IndexFunc(names, func(name string) bool { return near(path.Dir(name)) }); i >= 0 {
			return names[i]
		}
	}
	return ""
}

// sourceOf returns the source that the only document of a file was made from, or nil.
func (l *loader) sourceOf(file *File) *Source {
	name := file.Text.File
	if len(l.sources.all)+len(l.index) == 0 || name == "" || file.InstallPath != "" || len(file.Documents) != 1 {
		return nil
	}
	root := file.Documents[0]
	isConfig, object := root.Get("ignition") != nil, root.Get("metadata", "name").Str()
	if !isConfig && root.Get("kind").Str() != "MachineConfig" {
		return nil
	}
	s := l.sources.byStem[withoutExtension(name)]
	if near := l.index.nearestSource(name); s == nil && near != "" {
		s = l.readSource(near, nil)
	}
	if s == nil && file.Generated {
		s = l.sources.byObject[path.Join(path.Dir(name), object)]
	}
	if s == nil || s.Config == nil || isConfig != (s.MachineConfig == nil) ||
		!isConfig && !file.Generated && s.MachineConfig.Get("metadata", "name").Str() != object {
		return nil
	}
	return s
}

// standsIn pairs a generated file with its source, and returns the source if it
// is to take the file's place. Whichever does not is checked aside, unless they are the same.
func (l *loader) standsIn(c *Cluster, file *File) *Source {
	s := l.sourceOf(file)
	if s == nil {
		return nil
	}
	file.Generated, s.Generated = true, file
	c.borrow(s.File.Text.File, true)
	c.borrow(file.Text.File, true)
	has := func(codes ...fault.Code) bool {
		return slices.ContainsFunc(s.Faults, func(f fault.Fault) bool { return slices.Contains(codes, f.Code) })
	}
	refused := has(butane.Refused, butane.Outside)
	stale, unknown := compare(s, file.Documents[0], s.Incomplete || has(butane.Unchecked))
	if !refused {
		s.Stale = stale
	}
	switch {
	case !refused && (unknown || s.Incomplete):
		// The generated file has what the source takes from elsewhere.
		if aside := l.aside(s.File); aside != nil {
			l.addSource(aside, s)
		}
		s.added = true
		return nil
	case stale != "":
		if aside := l.aside(file); aside != nil {
			aside.Files = append(aside.Files, file)
			l.addGenerated(aside, file)
		}
	}
	c.Files = append(c.Files, file)
	return s
}

// aside returns a cluster for a file that another stands in for. There is none where only nodes are wanted.
func (l *loader) aside(file *File) *Cluster {
	if l.NodesOnly {
		return nil
	}
	c := l.newCluster(file.Text.File)
	c.Aside = true
	c.borrow(file.Text.File, true)
	return c
}

func (l *loader) addGenerated(c *Cluster, file *File) {
	root := file.Documents[0]
	if root.Get("ignition") == nil {
		l.addDocument(c, &Object{Root: root, File: file})
	} else if !l.sources.merged[path.Clean(file.Text.File)] {
		c.Ignitions = append(c.Ignitions, &Ignition{Name: file.Text.File, Config: c.Configs.Load(root, 0)})
	}
}

// anything stands for a value that cannot be known.
const anything = "\x00"

// compare names the first value in which a source and a generated file differ,
// and tells whether the source has unknown ones. If partly is set, the file may have more.
func compare(s *Source, generated *source.Node, partly bool) (stale string, unknown bool) {
	var loader config.Loader
	for url, text := range s.Payloads {
		loader.Supply(url, text)
	}
	want, got := flatten(&loader, cmp.Or(s.MachineConfig, s.Config)), flatten(&loader, generated)
	for _, key := range slices.Sorted(maps.Keys(want)) {
		open := want[key] == anything || template.Holds(key)
		// A merged config that a build makes is followed to its own source.
		if unknown = unknown || open && !strings.HasPrefix(key, "ignition.config."); !open && want[key] != got[key] && stale == "" {
			stale = key
		}
	}
	for _, key := range slices.Sorted(maps.Keys(got)) {
		if _, wanted := want[key]; !wanted && !partly && !unknown && stale == "" {
			stale = key
		}
	}
	return stale, unknown
}

// flatten returns each value of a config or a MachineConfig by its path, with payloads decoded.
func flatten(loader *config.Loader, root *source.Node) map[string]string {
	values := map[string]string{}
	var visit func(n *source.Node, at string)
	visit = func(n *source.Node, at string) {
		for _, f := range n.Entries() {
			key := strings.TrimPrefix(at+"."+f.Key.Value, ".")
			switch text := loader.Payload(n).Text; {
			// How a payload is packed, and the words of a mount unit, change with Butane's release.
			case f.Key.Value == "compression", strings.HasPrefix(f.Value.Str(), butane.Header):
			case f.Key.Value == "source" && text != nil:
				values[at] = text.Data
			case f.Key.Value == "source":
				visit(f.Value, at)
			default:
				visit(f.Value, key)
			}
		}
		for i, item := range n.List() {
			name := cmp.Or(item.Get("path").Str(), item.Get("name").Str(), item.Get("device").Str(), item.Get("label").Str(), strconv.Itoa(i))
			visit(item, at+"["+name+"]")
		}
		if n != nil && n.Unknown {
			values[at] = anything
		} else if n != nil && n.Value != "" {
			values[at] = n.Value
		}
	}
	if spec := root.Get("spec"); spec != nil {
		visit(root.Get("metadata", "name"), "metadata.name")
		visit(root.Get("metadata", "labels"), "metadata.labels")
		visit(spec.With("config", nil), "openshift")
		root = spec.Get("config")
	}
	if root != nil {
		visit(loader.Load(root, 0).Tree, "")
	}
	return values
}
