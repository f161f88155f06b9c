// Package folder names files relative to a folder, so that what is stored or
// uploaded does not depend on where bootvet was run.
package folder

import (
	"os"
	"path/filepath"
	"strings"
)

// Folder is a folder, and the working folder from which names are given.
type Folder struct{ path, working string }

// At returns a folder by its name. Between relative names the working folder cancels out, so it serves an fs.FS too.
func At(name string) (Folder, error) {
	working, err := os.Getwd()
	f := Folder{working: working}
	f.path = f.absolute(name)
	return f, err
}

func (f Folder) absolute(name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(f.working, name)
}

// Relative returns the way from the folder to the file, with forward slashes. Standard input stays "-".
func (f Folder) Relative(name string) string {
	if way, err := filepath.Rel(f.path, f.absolute(name)); err == nil && name != "-" {
		name = way
	}
	return filepath.ToSlash(name)
}

// Holds reports whether a name is the outer one or lies below it. Both come from Relative.
func Holds(outer, name string) bool {
	if outer == "-" || name == "-" {
		return outer == name
	}
	way, err := filepath.Rel(outer, name)
	if err != nil {
		// The outer one starts with more ".." than the name, and holds it only if it is nothing else.
		return strings.Trim(outer, "./") == "" && !filepath.IsAbs(name)
	}
	return filepath.IsLocal(way)
}

// Upward returns the nearest of the names in a folder or one above it, as a
// path that starts as the folder's does, or "" if there is none.
func Upward(from string, names ...string) string {
	at, err := filepath.Abs(from)
	for way := from; err == nil; way, at = filepath.Join(way, ".."), filepath.Dir(at) {
		for _, name := range names {
			found, err := os.Stat(filepath.Join(at, name))
			if err != nil {
				continue
			}
			// Where the folder was reached through a link, ".." leads elsewhere.
			if near, err := os.Stat(filepath.Join(way, name)); err != nil || !os.SameFile(found, near) {
				way = at
			}
			return filepath.Join(way, name)
		}
		if at == filepath.Dir(at) {
			break
		}
	}
	return ""
}
