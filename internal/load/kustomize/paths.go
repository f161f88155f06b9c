package kustomize

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/text/source"
)

var fileNames = []string{"kustomization.yaml", "kustomization.yml", "Kustomization"}

// IsFile reports whether kustomize takes a file for a kustomization, by its name.
func IsFile(name string) bool { return slices.Contains(fileNames, path.Base(name)) }

// FileIn returns the kustomization of a folder, or "".
func FileIn(fsys fs.FS, folder string) string {
	for _, name := range fileNames {
		if info, err := fs.Stat(fsys, path.Join(folder, name)); err == nil && info.Mode().IsRegular() {
			return path.Join(folder, name)
		}
	}
	return ""
}

type kustomization struct {
	*source.Node
	folder string
}

func (k kustomization) isComponent() bool { return k.Get("kind").Str() == "Component" }

func (k kustomization) resources() []*source.Node {
	return slices.Concat(k.Get("resources").List(), k.Get("bases").List())
}

// place is where a path leads. Its name is empty if that is nowhere.
type place struct {
	name     string
	isFolder bool
}

func (k kustomization) follow(fsys fs.FS, written string) (place, error) {
	if written == "" || path.IsAbs(written) {
		return place{}, fs.ErrInvalid
	}
	name := path.Join(k.folder, written)
	info, err := fs.Lstat(fsys, name)
	if err == nil && info.Mode()&fs.ModeSymlink != 0 {
		info, err = fs.Stat(fsys, name)
		// The paths in a linked base start from where it really lies.
		if target, _ := fs.ReadLink(fsys, name); err == nil && info.IsDir() && !path.IsAbs(target) {
			name = path.Join(path.Dir(name), target)
		}
	}
	switch {
	case err != nil && !fs.ValidPath(name) && strings.HasPrefix(name, "..") && !exists(fsys, ".."):
		// The file system ends here, which says nothing of what lies above it.
		return place{}, fs.ErrInvalid
	case err != nil:
		return place{}, err
	}
	return place{name, info.IsDir()}, nil
}

func exists(fsys fs.FS, name string) bool {
	_, err := fs.Stat(fsys, name)
	return err == nil
}

// nearMiss returns a path that exists, that nothing else names, and that the written one may be a typo for.
func (k kustomization) nearMiss(fsys fs.FS, written string) string {
	written = path.Clean(written)
	entries, _ := fs.ReadDir(fsys, path.Join(k.folder, path.Dir(written)))
	listed := map[string]bool{}
	for value := range k.Walk() {
		listed[path.Base(value.Str())] = true
	}
	var names []string
	for _, entry := range entries {
		if !listed[entry.Name()] {
			names = append(names, entry.Name())
		}
	}
	if nearest, found := spelling.Nearest(path.Base(written), slices.Values(names)); found {
		return path.Join(path.Dir(written), nearest)
	}
	return ""
}

func isRemote(written string) bool {
	host, _, _ := strings.Cut(written, "/")
	isURL := strings.Contains(written, "://") || strings.Contains(written, "?ref=") || strings.HasPrefix(written, "git::")
	isSCPForm := strings.Contains(host, "@") && strings.Contains(host, ":")
	return isURL || isSCPForm || host == "github.com" || host == "gitlab.com" || host == "bitbucket.org"
}

// isInline reports whether an entry that may be a path holds a document instead.
func isInline(entry *source.Node) bool {
	return strings.Contains(entry.Str(), "\n") || strings.Contains(entry.Str(), "kind\":")
}

// References are the local paths that a kustomization names.
type References struct {
	// Folders are its bases and components, Files its resources and plugin configs, and Patches what changes those.
	Folders, Files, Patches []string
}

// ReferencesOf returns what the kustomization in a folder names.
func ReferencesOf(fsys fs.FS, folder string, document *source.Node) References {
	k := kustomization{document, folder}
	var r References
	plugins := slices.Concat(k.Get("generators").List(), k.Get("transformers").List())
	for _, entry := range slices.Concat(k.resources(), k.Get("components").List(), plugins) {
		if to, err := k.follow(fsys, entry.Str()); err == nil && to.isFolder {
			r.Folders = append(r.Folders, to.name)
		} else if err == nil {
			r.Files = append(r.Files, to.name)
		}
	}
	for _, key := range [...]string{"patches", "patchesStrategicMerge", "patchesJson6902", "replacements"} {
		for _, entry := range k.Get(key).List() {
			if name := entry.Str() + entry.Get("path").Str(); name != "" && !isInline(entry) {
				r.Patches = append(r.Patches, path.Join(folder, name))
			}
		}
	}
	return r
}
