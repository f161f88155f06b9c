package input

import (
	"iter"
	"path"
	"slices"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/load/butane"
)

// sourceIndex has the files with one of Butane's extensions.
type sourceIndex map[sourcePlace][]string

// sourcePlace is a file's base name without the extension, and its folder, less the last step that is for sources.
type sourcePlace struct{ folder, stem string }

func placeOfSource(name string) sourcePlace {
	place := sourcePlace{path.Dir(name), Stem(name)}
	for step, without := range withoutEachStep(place.folder) {
		if isForSources(step) {
			place.folder = without
			break
		}
	}
	return place
}

// mostMirrored is how deep a tree of generated files may be that mirrors one of sources.
const mostMirrored = 4

// withoutEachStep yields the last few steps of a folder, from the last, each with what the folder is without it.
func withoutEachStep(folder string) iter.Seq2[string, string] {
	return func(yield func(step, without string) bool) {
		below := ""
		for range mostMirrored {
			above, step := path.Dir(folder), path.Base(folder)
			if above == folder || step == ".." || !yield(step, path.Join(above, below)) {
				return
			}
			folder, below = above, path.Join(step, below)
		}
	}
}

func (x sourceIndex) add(name string) {
	if !hasButaneExtension(name) {
		return
	}
	place := placeOfSource(name)
	x[place] = append(x[place], path.Clean(name))
}

func isForSources(folder string) bool {
	return lists.Get("butane.folders").Has(path.Base(folder))
}

// nearestSource returns the one file that another of the same stem was most likely made from, or "".
func (x sourceIndex) nearestSource(generated string) string {
	here, stem := path.Dir(generated), Stem(generated)
	above := path.Dir(here)
	names := slices.Concat(x[sourcePlace{here, stem}], x[sourcePlace{above, stem}], x[sourcePlace{path.Dir(above), stem}])
	for _, near := range [...]func(string) bool{
		func(folder string) bool { return folder == here },
		func(folder string) bool { return isForSources(folder) && path.Dir(folder) == here },
		func(folder string) bool { return isForSources(folder) && path.Dir(folder) == above },
		func(folder string) bool { return folder == above },
	} {
		if i := slices.IndexFunc(names, func(name string) bool { return near(path.Dir(name)) }); i >= 0 {
			return names[i]
		}
	}
	return x.mirroredSource(here, stem)
}

// mirroredSource returns butane/disks/a.bu for ignition/disks/a.ign, or "".
func (x sourceIndex) mirroredSource(folder, stem string) string {
	for _, without := range withoutEachStep(folder) {
		for _, name := range x[sourcePlace{without, stem}] {
			if own := path.Dir(name); own != without && path.Base(own) == path.Base(folder) {
				return name
			}
		}
	}
	return ""
}

// sourceOf returns the source that the only document of a file was made from, or nil.
func (l *loader) sourceOf(file *File) *Source {
	name := file.Text.File
	if len(l.sources.byFile)+len(l.index) == 0 || name == "" || file.InstallPath != "" || len(file.Documents) != 1 {
		return nil
	}
	root := file.Documents[0]
	isConfig := root.Get("ignition") != nil
	object := root.Get("metadata", "name").Str()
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
	if s == nil || s.Config == nil || isConfig != (s.MachineConfig == nil) {
		return nil
	}
	// Without Butane's header, only the name shows that a MachineConfig came from the source.
	if !isConfig && !file.Generated && s.MachineConfig.Get("metadata", "name").Str() != object {
		return nil
	}
	return s
}

// pairWithSource finds the source of a generated file, and decides which of the two nodes are made from. It returns
// the source if that is the one. The other is checked in a superseded cluster, unless both say the same.
func (l *loader) pairWithSource(c *Cluster, file *File) *Source {
	s := l.sourceOf(file)
	if s == nil {
		return nil
	}
	file.Generated = true
	s.Generated = file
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
		if superseded := l.supersede(s.File); superseded != nil {
			l.addSource(superseded, s)
		}
		s.added = true
		return nil
	case stale != "":
		if superseded := l.supersede(file); superseded != nil {
			superseded.Files = append(superseded.Files, file)
			l.addGenerated(superseded, file)
		}
	}
	c.Files = append(c.Files, file)
	return s
}

// supersede returns a cluster for a file that another stands in for. There is none where only nodes are wanted.
func (l *loader) supersede(file *File) *Cluster {
	if l.NodesOnly {
		return nil
	}
	c := l.newCluster(file.Text.File)
	c.Superseded = true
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
