package kustomize

import (
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/spelling"
	"github.com/bootvet/bootvet/internal/load/boundary"
	"github.com/bootvet/bootvet/internal/text/source"
)

var fileNames = []string{"kustomization.yaml", "kustomization.yml", "Kustomization"}

// IsFile reports whether kustomize takes a file for a kustomization, by its name.
func IsFile(name string) bool { return slices.Contains(fileNames, path.Base(name)) }

// FileIn returns the kustomization of a folder, or "".
func FileIn(fsys fs.FS, folder string) string {
	for _, name := range fileNames {
		info, err := fs.Lstat(fsys, path.Join(folder, name))
		if err != nil {
			continue
		}
		if info.Mode()&fs.ModeSymlink != 0 {
			info, err = fs.Stat(fsys, path.Join(folder, name))
		}
		// One that links outside is still the folder's, and reading it says so.
		if err == nil && info.Mode().IsRegular() || errors.Is(err, boundary.ErrOutside) {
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
	case errors.Is(err, boundary.ErrOutside):
		return place{}, err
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

// neighbourhood is a folder, as a kustomization in another sees it.
type neighbourhood struct{ from, folder string }

// nearMiss returns a path that exists, that nothing else names, and that the written one may be a typo for.
func (b *builder) nearMiss(k kustomization, written string) string {
	written = path.Clean(written)
	near := neighbourhood{k.folder, path.Join(k.folder, path.Dir(written))}
	if b.unlisted == nil {
		b.unlisted = map[neighbourhood]*spelling.Index{}
	}
	if b.unlisted[near] == nil {
		b.unlisted[near] = spelling.NewIndex(maps.Keys(k.unlistedIn(b.FS, near.folder)))
	}
	if nearest, found := b.unlisted[near].Nearest(path.Base(written), nil); found {
		return path.Join(path.Dir(written), nearest)
	}
	return ""
}

// unlistedIn returns the names in a folder that are nowhere in the kustomization.
func (k kustomization) unlistedIn(fsys fs.FS, folder string) map[string]bool {
	entries, _ := fs.ReadDir(fsys, folder)
	if len(entries) == 0 {
		return nil
	}
	names := map[string]bool{}
	for _, entry := range entries {
		names[entry.Name()] = true
	}
	for value := range k.Walk() {
		delete(names, path.Base(value.Str()))
	}
	return names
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
	document *source.Node
	// Folders are its bases and components, Files its resources and plugin configs, and Patches what changes those.
	Folders, Files, Patches []string
}

// ReferencesOf returns what the kustomization in a folder names.
func ReferencesOf(fsys fs.FS, folder string, document *source.Node) References {
	k := kustomization{document, folder}
	r := References{document: document}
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

// Mentioned returns the last step of each value in the kustomization, since one may name a file for a generator.
func (r References) Mentioned() map[string]bool {
	names := map[string]bool{}
	if r.document != nil {
		for value := range r.document.Walk() {
			name := value.Str()
			names[name[strings.LastIndexAny(name, "/=")+1:]] = true
		}
	}
	return names
}
