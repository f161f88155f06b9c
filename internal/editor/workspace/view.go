package workspace

import (
	"context"
	"io/fs"
	"slices"

	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/program/mco"
	"github.com/bootvet/bootvet/internal/text/shell"
	"github.com/bootvet/bootvet/internal/text/source"
)

// mostViewed bounds the clusters of a view, since a whole fleet may share one base.
const mostViewed = 8

// View is the clusters of an open file, loaded to answer a question about it.
type View struct {
	Name, Text string
	// Files are those that the project may read, with the editor's texts on top.
	Files    fs.FS
	Clusters []*input.Cluster
	// Nodes are the machines, as each systemd on them has them. Those that the file gives something come first.
	Nodes []*node.Node
	// OwnNodes is how many those are.
	OwnNodes int
	// Target is where the file may run.
	Target *target.Set

	run   *run
	isOwn map[*source.Text]bool
}

// View loads the clusters of an open file, as they are if it has the text. The caller closes the view.
func (w *Workspace) View(ctx context.Context, name, text string) (*View, error) {
	r, err := w.start(ctx, name)
	if err != nil {
		return nil, err
	}
	r.put(r.real, []byte(text))
	r.load.Memo = &w.remembered().Trees
	v := &View{Name: name, Text: text, run: r, isOwn: map[*source.Text]bool{}, Target: r.load.Target}
	v.Files = r.bounded.Checking(r.tree.paths()...).Beneath(r.files)
	jobs, err := r.scope.Jobs(r.renewed(r.own[:min(len(r.own), mostViewed)]), r.load)
	if err != nil {
		r.end()
		return nil, err
	}
	for _, job := range jobs {
		if len(v.Clusters) == 0 || slices.Contains(job.Members(), r.buffer.loaded()) {
			v.Target = job.Options.Target
		}
		v.Clusters = append(v.Clusters, job.Clusters()...)
	}
	v.addNodes()
	return v, nil
}

func (v *View) addNodes() {
	var others []*node.Node
	for _, c := range slices.Backward(v.Clusters) {
		if slices.ContainsFunc(c.Files, func(f *input.File) bool { return v.Has(f.Text.All()) }) {
			v.Target = c.Target
		}
	}
	for _, c := range v.Clusters {
		for _, n := range node.Managers(node.All(c, mco.Pools(c), new(shell.Cache))) {
			if v.gives(n) {
				v.Nodes = append(v.Nodes, n)
			} else {
				others = append(others, n)
			}
		}
	}
	// A file that a config delivers is read as a loose one too.
	slices.SortStableFunc(v.Nodes, func(a, b *node.Node) int { return rank(a) - rank(b) })
	if len(v.Nodes) > 0 {
		v.Target = v.Nodes[0].Target
	}
	v.Nodes, v.OwnNodes = append(v.Nodes, others...), len(v.Nodes)
}

func rank(n *node.Node) int {
	if n.IsLoose() {
		return 1
	}
	return 0
}

func (v *View) gives(n *node.Node) bool {
	for _, c := range n.Config.Configs {
		if v.Has(c.Root.Span()) {
			return true
		}
	}
	for _, entry := range n.Config.Entries {
		if entry.Text != nil && v.Has(entry.Text.All()) {
			return true
		}
	}
	return false
}

// IsFile reports whether the open text is a file, and so has a folder.
func (v *View) IsFile() bool { return v.run.buffer.isFile() }

// Close lets go of the view's folders.
func (v *View) Close() { v.run.end() }

// Has reports whether a span lies in the open file, at any depth.
func (v *View) Has(s source.Span) bool {
	text := s.InFile().Text
	if text == nil || text.File == "" {
		return false
	}
	isOwn, known := v.isOwn[text]
	if !known {
		isOwn = v.run.disk.Real(text.File) == v.run.real
		v.isOwn[text] = isOwn
	}
	return isOwn
}

// Place is some bytes of a file's text, as the editor has it.
type Place struct {
	Name, Text string
	Start, End int
}

// PlaceOf returns where a span lies in a user's file. It reports false for built-in text.
func (v *View) PlaceOf(s source.Span) (Place, bool) {
	if s.File() == "" {
		return Place{}, false
	}
	s = s.InFile()
	place := v.Top(s.Text.File)
	// One of the two may start with a byte-order mark.
	shift := len(place.Text) - len(s.Text.Data)
	clamp := func(offset int) int { return min(max(offset+shift, 0), len(place.Text)) }
	place.Start, place.End = clamp(s.Start), clamp(s.End)
	return place, true
}

// Top returns the start of a file.
func (v *View) Top(loaded string) Place {
	name, _ := v.run.identify(loaded)
	return Place{Name: name, Text: v.run.textOf(loaded)}
}
