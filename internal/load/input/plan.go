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
	walked, reached := map[string]bool{}, map[string]int{}
	for _, file := range w.kustomizations {
		walked[path.Dir(file)] = true
		p.read(file)
	}
	for _, file := range w.kustomizations {
		p.visit(path.Dir(file), reached, 1, 0, func(name string) { p.named[name] = true })
	}
	for _, g := range w.groups {
		if !g.install {
			g.members = slices.DeleteFunc(g.members, func(m member) bool { return len(p.named) > 0 && p.named[path.Clean(m.name)] })
			p.markPartial(g, walked)
		}
	}
	p.addRoots()
}

func (p plan) addRoots() {
	reached, users, shared := map[string]int{}, map[string]int{}, sharedFiles{}
	// What is left after the true roots lies on a loop, and is entered anywhere.
	for _, onLoop := range [...]bool{false, true} {
		for _, file := range p.kustomizations {
			if folder := path.Dir(file); reached[folder] == 0 && (onLoop || !p.named[folder]) {
				p.groups = append(p.groups, &Group{Name: folder, roots: []string{file}, shared: shared})
				p.visit(folder, reached, 2, 0, func(name string) {
					if users[name]++; users[name] == 2 {
						shared[name] = &sharedFile{}
					}
				})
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
	if _, documents, _, _ := sharedFiles(nil).parse(p.fsys, file); len(documents) > 0 {
		references = kustomize.ReferencesOf(p.fsys, path.Dir(file), documents[0])
	}
	references.Files = append(references.Files, file)
	p.references[path.Dir(file)] = references
	return references
}

// visit gives the function each path that the kustomization in a folder names,
// at any depth. It enters no folder more often than the most, which reached counts.
func (p plan) visit(folder string, reached map[string]int, most, depth int, each func(name string)) {
	if reached[folder] >= most || depth > source.MaxDepth {
		return
	}
	reached[folder]++
	if _, done := p.references[folder]; !done {
		if file := kustomize.FileIn(p.fsys, folder); file != "" {
			p.read(file)
			p.indexSourcesNear(folder)
		}
	}
	references := p.references[folder]
	for _, name := range slices.Concat(references.Files, references.Patches, references.Folders) {
		each(name)
	}
	for _, base := range references.Folders {
		p.visit(base, reached, most, depth+1, each)
	}
}

// indexSourcesNear finds the Butane sources of a base that lies outside the paths.
func (p plan) indexSourcesNear(folder string) {
	entries, _ := fs.ReadDir(p.fsys, folder)
	for _, entry := range entries {
		name := path.Join(folder, entry.Name())
		if p.index.add(name); entry.IsDir() && isForSources(name) {
			p.indexSourcesNear(name)
		}
	}
}

// mostParents is how far above a file a kustomization is looked for that has it as a patch.
const mostParents = 3

// markPartial marks the files that a kustomization has left over, and the patches
// that were given without their kustomization. Neither is judged as a whole object.
func (p plan) markPartial(g *Group, walked map[string]bool) {
	if len(walked) == 0 && !p.given[g.Name] || g.Name == Stdin {
		return
	}
	patches := map[string]bool{}
	beside, below := walked[g.Name], false
	for folder, up := g.Name, 0; up <= mostParents; folder, up = path.Join(folder, ".."), up+1 {
		below = below || walked[folder]
		if !p.given[g.Name] || walked[folder] {
			continue
		}
		if file := kustomize.FileIn(p.fsys, folder); file != "" {
			for _, name := range p.read(file).Patches {
				patches[name] = true
			}
		}
	}
	for i, m := range g.members {
		g.members[i].leftOver = !m.named && (beside || below)
		g.members[i].partial = patches[path.Clean(m.name)] || !m.named && beside ||
			below && (hasPatchWord(path.Base(g.Name)) || hasPatchWord(path.Base(m.name)))
	}
}
