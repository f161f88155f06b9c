package boundary

import (
	"io/fs"
	"path"
	"path/filepath"
	"strings"
)

// MostLinks is how many symbolic links one path may pass through, as on Linux.
const MostLinks = 40

// Real returns the name of a file or folder with no link in it. Among the operating system's files it is absolute.
func (f *Files) Real(name string) string { return f.resolve(name) }

// resolve is Real. Unlike filepath.EvalSymlinks it serves any fs.FS, and says where a dangling link leads.
func (r *run) resolve(name string) string {
	done, rest := r.start(r.working, r.tidy(name))
	for links := 0; rest != ""; {
		var step string
		step, rest, _ = strings.Cut(rest, "/")
		next := path.Join(done, step)
		target := r.link(next, rest != "")
		if target == "" || links == MostLinks {
			done = next
			continue
		}
		links++
		done, rest = r.start(done, target+"/"+rest)
	}
	return done
}

// start returns the folder from which a name is followed, and the way from there.
func (r *run) start(from, name string) (folder, way string) {
	name = filepath.ToSlash(name)
	if volume := filepath.VolumeName(name); filepath.IsAbs(name) {
		return filepath.ToSlash(volume) + "/", name[len(volume):]
	}
	return from, name
}

// link returns the target of a symbolic link, or "" for anything else. Only what is said of a folder is worth remembering.
func (r *run) link(real string, isFolder bool) string {
	if target, known := r.links.Load(real); known {
		return target.(string)
	}
	target, _ := fs.ReadLink(r.base, real)
	if isFolder {
		r.links.Store(real, target)
	}
	return target
}

func (r *run) isLink(name string) bool { return r.link(r.resolveFolder(name), false) != "" }

// resolveFolder is resolve, but leaves the last step as it is.
func (r *run) resolveFolder(name string) string {
	folder, last := path.Split(filepath.ToSlash(name))
	real, known := r.folders.Load(folder)
	if !known {
		real = r.resolve(folder)
		r.folders.Store(folder, real)
	}
	return path.Join(real.(string), last)
}

// above returns the folder that holds a real name, unless the file system ends there.
func (r *run) above(real string) (string, bool) {
	above := filepath.ToSlash(filepath.Dir(real))
	return above, above != real && (r.isOS || fs.ValidPath(real))
}

// tidy returns a name in the form that the file system takes.
func (r *run) tidy(name string) string {
	if r.isOS {
		return name
	}
	return path.Clean(name)
}

// below returns the way from a folder to a real name that it holds.
func below(folder, real string) string {
	switch folder {
	case real:
		return "."
	case ".":
		return real
	}
	return strings.TrimPrefix(real[len(folder):], "/")
}
