package input

import (
	"io/fs"
	"path"
	"slices"

	"github.com/bootvet/bootvet/internal/load/kustomize"
	"github.com/bootvet/bootvet/internal/text/source"
)

// plan is which kustomization pulls in which files.
type plan struct {
	*walker
	// references has each kustomization that was read, by its folder.
	references map[string]kustomize.References
	// named are the files and the folders that a kustomization names, and the kustomizations themselves.
	named map[string]bool
}

// groupKustomizations makes a group of each kustomization that no other pulls
// in, and takes all that it pulls in out of the groups of the folders.
func (w *walker) groupKustomizations() {
	p := plan{walker: w, references: map[string]kustomize.References{}, named: map[string]bool{}}
	walked := map[string]bool{}
	for _, file := range w.kustomizations {
		walked[path.Dir(file)] = true
		p.read(file)
	}
	naming := traversal{most: 1, visits: map[string]int{}, each: func(name string) { p.named[name] = true }}
	for _, file := range w.kustomizations {
		p.visit(naming, path.Dir(file), 0)
	}
	for _, g := range w.groups {
		if !g.install {
			g.members = slices.DeleteFunc(g.members, func(m member) bool { return len(p.named) > 0 && p.named[path.Clean(m.name)] })
			p.markPartial(g, walked)
		}
	}
	p.addRoots()
}

// addRoots makes the groups, and notes the files that they pull in more than once.
func (p plan) addRoots() {
	uses := map[string]int{}
	shared := sharedFiles{}
	// Two visits to a folder are enough to show that its files are shared.
	counting := traversal{most: 2, visits: map[string]int{}, each: func(name string) {
		uses[name]++
		if uses[name] == 2 {
			shared[name] = &sharedFile{}
		}
	}}
	// A kustomization that no root reaches lies on a loop, so a second round takes any of those for a root.
	for _, onLoop := range [...]bool{false, true} {
		for _, file := range p.kustomizations {
			folder := path.Dir(file)
			if counting.visits[folder] == 0 && (onLoop || !p.named[folder]) {
				p.groups = append(p.groups, &Group{Name: folder, roots: []string{file}, shared: shared})
				p.visit(counting, folder, 0)
			}
		}
	}
}

func (p plan) read(file string) kustomize.References {
	references, done := p.references[path.Dir(file)]
	if done {
		return references
	}
	// What is wrong with the file is reported when it is built.
	fsys := p.from(path.Dir(file))
	if _, documents, _, _ := sharedFiles(nil).parse(fsys, file, nil); len(documents) > 0 {
		references = kustomize.ReferencesOf(fsys, path.Dir(file), documents[0])
	}
	references.Files = append(references.Files, file)
	p.references[path.Dir(file)] = references
	return references
}

// traversal is one pass over kustomizations and their bases.
type traversal struct {
	// each is called with every path that one of them names.
	each func(name string)
	// visits counts how often each folder was entered, and most is the limit for that.
	visits map[string]int
	most   int
}

// visit follows the kustomization in a folder, and its bases at any depth.
func (p plan) visit(t traversal, folder string, depth int) {
	if t.visits[folder] >= t.most || depth > source.MaxDepth {
		return
	}
	t.visits[folder]++
	if _, done := p.references[folder]; !done {
		if file := kustomize.FileIn(p.fsys, folder); file != "" {
			p.read(file)
			p.indexSourcesNear(folder)
		}
	}
	references := p.references[folder]
	for _, name := range slices.Concat(references.Files, references.Patches, references.Folders) {
		t.each(name)
	}
	for _, base := range references.Folders {
		p.visit(t, base, depth+1)
	}
}

// indexSourcesNear finds the Butane sources of a base that lies outside the paths.
func (p plan) indexSourcesNear(folder string) {
	entries, _ := fs.ReadDir(p.fsys, folder)
	for _, entry := range entries {
		name := path.Join(folder, entry.Name())
		p.index.add(name)
		if entry.IsDir() && isForSources(name) {
			p.indexSourcesNear(name)
		}
	}
}

// mostParents is how far above a file a kustomization is looked for that has it as a patch.
const mostParents = 3

// markPartial marks the files near a kustomization that it does not name, and the patches that were given without
// their kustomization. Neither is judged as a whole object. Walked has the folders in which the walk met one.
func (p plan) markPartial(g *Group, walked map[string]bool) {
	if len(walked) == 0 && !p.given[g.Name] || g.Name == Stdin {
		return
	}
	patches := map[string]bool{}
	// near is set for a kustomization in the group's folder or just above it.
	near := false
	folder := g.Name
	for range mostParents + 1 {
		near = near || walked[folder]
		if p.given[g.Name] && !walked[folder] {
			for _, name := range p.patchesOf(folder) {
				patches[name] = true
			}
		}
		folder = path.Join(folder, "..")
	}
	var mentioned map[string]bool
	if len(g.members) > 0 {
		mentioned = p.references[g.Name].Mentioned()
	}
	for i := range g.members {
		m := &g.members[i]
		unlistedBeside := !m.named && walked[g.Name]
		namedAsPatch := near && (hasPatchWord(path.Base(g.Name)) || hasPatchWord(path.Base(m.name)))
		m.unlisted = !m.named && (walked[g.Name] || near)
		m.unused = unlistedBeside && !mentioned[path.Base(m.name)] && len(mentioned) > 0
		m.partial = patches[path.Clean(m.name)] || unlistedBeside || namedAsPatch
	}
}

// patchesOf returns the patches that the kustomization in a folder names, if there is one.
func (p plan) patchesOf(folder string) []string {
	file := kustomize.FileIn(p.fsys, folder)
	if file == "" {
		return nil
	}
	return p.read(file).Patches
}
