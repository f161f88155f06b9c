package butane

import (
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

// localPaths returns the paths that a source takes from its files directory.
func localPaths(root *source.Node) (names []string) {
	for n := range root.Walk() {
		values := append([]*source.Node{n.Get("local"), n.Get("contents_local")}, n.Get("ssh_authorized_keys_local").List()...)
		for _, value := range values {
			if name, inside := Clean(value.Str()); inside && value.Str() != "" && !template.Holds(value.Value) {
				names = append(names, name)
			}
		}
	}
	return names
}

// ChooseFolder returns the one files directory under which most of a source's local paths resolve.
// That is its own folder, unless one of those above it does better. They are asked for only if need be.
// A config to merge counts if its source is there, since a build makes it.
func ChooseFolder(root *source.Node, own Folder, above func() []Folder) Folder {
	names := localPaths(root)
	count := func(folder Folder) (found int) {
		for _, name := range names {
			if folder.has(name) || path.Ext(name) == ".ign" && folder.has(strings.TrimSuffix(name, ".ign")+".bu") {
				found++
			}
		}
		return found
	}
	best, most := own, count(own)
	if most == len(names) {
		return own
	}
	for _, folder := range above() {
		if found := count(folder); found > most {
			best, most = folder, found
			best.Source = &own
		}
	}
	return best
}

// besideSource returns the path from the folder to a file that was named from the source's own, or "".
func (f Folder) besideSource(name string) string {
	if f.Source == nil || !f.Source.has(name) {
		return ""
	}
	way, err := filepath.Rel(f.Name, f.Source.Name)
	if err != nil {
		return ""
	}
	return path.Join(filepath.ToSlash(way), name)
}

func (f Folder) has(name string) bool {
	_, err := fs.Stat(f.FS, name)
	return err == nil
}
