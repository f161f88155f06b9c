package input

import (
	"fmt"
	"path"
	"strings"

	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/load/kustomize"
	"github.com/bootvet/bootvet/internal/text/source"
)

// pulled is a file that a kustomization or a generator names.
type pulled struct {
	file *File
	// source takes the place of a file that Butane generated.
	source *Source
}

// pull reads a file that another names, once for a group.
func (l *loader) pull(c *Cluster, name string) pulled {
	if found, seen := l.pulled[name]; seen {
		return found
	}
	if l.pulled == nil {
		l.pulled = map[string]pulled{}
	}
	c.borrow(name, true)
	text, documents, failure, err := l.shared.parse(l.FS, name, l.Memo)
	if err != nil {
		c.noteFailure(name, err)
		l.pulled[name] = pulled{file: &File{Broken: true}}
		return l.pulled[name]
	}
	found := pulled{file: newFile(text, "")}
	found.file.Documents = documents
	found.file.Broken = failure != nil
	if failure != nil {
		c.noteUnparsed(found.file, member{name: name, named: true}, failure, true)
	}
	found.source = l.pairWithSource(c, found.file)
	if s := l.sourceOf(found.file); s != nil && s.Stale != "" && l.isBuildOutput(name) {
		s.Stale = ""
	}
	if found.source == nil {
		c.Files = append(c.Files, found.file)
	}
	l.pulled[name] = found
	return found
}

// open returns the documents of a pulled file, and the file where they are written.
func (l *loader) open(c *Cluster, name string) ([]*source.Node, *File) {
	found := l.pull(c, name)
	if s := found.source; s != nil && s.MachineConfig != nil {
		l.enter(c, s)
		return []*source.Node{s.MachineConfig}, s.File
	}
	return found.file.Documents, found.file
}

// kustomizeGaps has the codes of what kustomize would build, and bootvet does not.
var kustomizeGaps = map[fault.Code]GapCause{
	kustomize.Remote:     GapRemote,
	kustomize.Unrendered: GapTemplate,
	kustomize.OutOfReach: GapLocalFile,
	kustomize.Outside:    GapOutside,
	kustomize.LeftOut:    GapGenerator,
}

// addKustomization adds what a root kustomization builds.
func (l *loader) addKustomization(c *Cluster, root string) {
	built := kustomize.Build(kustomize.Input{FS: l.FS, Parse: func(name string) ([]*source.Node, bool) {
		documents, file := l.open(c, name)
		return documents, !file.Broken
	}}, root)
	c.Kustomized = true
	if l.AsGiven {
		l.noteUnbuilt(c, built)
	}
	c.partlyBuilt = c.partlyBuilt || !built.Whole
	for _, f := range built.Faults {
		if cause, isGap := kustomizeGaps[f.Code]; isGap {
			c.Gaps = append(c.Gaps, Gap{Cause: cause, File: f.At.File(), At: f.At, Reason: f.Message, ofKustomize: true})
			continue
		}
		if name := path.Join(path.Dir(f.At.File()), f.Subject); f.Code == kustomize.Missing && !l.has(name) {
			l.excuseAbsent(&f, name)
		}
		if f.Code == kustomize.Missing && f.Doubt == fault.Unsure && !l.Complete && c.isUnusedBase(root) {
			f.Doubt = fault.Unlikely
			f.Effect = "no kustomization here builds this base, and one that did would fail"
		}
		c.add(f)
	}
	for _, resources := range [...][]*kustomize.Resource{built.Resources, built.Unapplied, built.Generators} {
		for _, r := range resources {
			if l.isRepeat(c, root, r) {
				continue
			}
			_, file := l.open(c, r.File)
			l.addDocument(c, &Object{Root: r.Root, File: file, Partial: r.Partial, written: r.Written})
		}
	}
}

// built is an object of a base, as one root has made it.
type built struct {
	root string
	tree *source.Node
}

type builtKey struct {
	written         *source.Node
	namespace, name string
}

// isRepeat reports whether an earlier root of a joined group has brought the same object.
func (l *loader) isRepeat(c *Cluster, root string, r *kustomize.Resource) bool {
	if !l.joined {
		return false
	}
	metadata := r.Root.Get("metadata")
	key := builtKey{r.Written, metadata.Get("namespace").Str(), metadata.Get("name").Str()}
	first, seen := l.built[key]
	if !seen {
		if l.built == nil {
			l.built = map[builtKey]built{}
		}
		l.built[key] = built{root, r.Root}
		return false
	}
	if first.root == root || string(first.tree.AppendJSON(nil)) == string(r.Root.AppendJSON(nil)) {
		return first.root != root
	}
	group, _, _ := strings.Cut(r.Root.Get("apiVersion").Str(), "/")
	if group == MCOGroup && c.ambiguity == "" {
		c.ambiguity = fmt.Sprintf("%s and %s each build their own %s %s: name one of the two folders",
			path.Dir(first.root), path.Dir(root), r.Root.Get("kind").Str(), key.name)
	}
	return false
}
