package reach

import (
	"io/fs"
	"path"
	"path/filepath"
	"slices"

	"github.com/bootvet/bootvet/internal/load/gitignore"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/load/readlog"
)

// toucher says whether the changes touch what a job reads. It is for one goroutine.
type toucher struct {
	*Changes
	// below is what surroundings returns. Relisted has the folders in which something came or went, and bases its names.
	below           map[string]string
	relisted, bases map[string]bool
	// thinned are the folders from which a file went.
	thinned map[string]bool
	// stems are as input.Regrouped returns them.
	stems map[string]bool
	// causes are those files of below that have reached something, each with its folder.
	causes  map[string]string
	folders map[string]*place
	asked   map[question]bool
	shared  map[*readlog.Log]bool
}

// place is what is known of a folder.
type place struct {
	real string
	// cause is a change that reaches all in it, and causeFolder the folder below which that holds.
	cause, causeFolder string
	// git is nil outside the revision's own work tree.
	git *gitignore.Folder
}

func (c *Changes) toucher() *toucher {
	t := &toucher{Changes: c, below: c.surroundings(), relisted: map[string]bool{}, bases: map[string]bool{}, thinned: map[string]bool{},
		causes: map[string]string{}, folders: map[string]*place{}, asked: map[question]bool{}, shared: map[*readlog.Log]bool{}}
	for name := range c.cameOrWent {
		t.relisted[path.Dir(name)], t.bases[path.Base(name)] = true, true
		if _, isFile := c.files[name]; isFile && !t.exists(name) {
			t.thinned[path.Dir(name)] = true
		}
	}
	return t
}

func (t *toucher) exists(name string) bool {
	_, err := fs.Lstat(t.disk, name)
	return err == nil
}

func (t *toucher) placeOf(folder string) *place {
	if t.folders[folder] != nil {
		return t.folders[folder]
	}
	if real := t.disk.Real(folder); real != folder && t.disk.Real(real) == real {
		t.folders[folder] = t.placeOf(real)
		return t.folders[folder]
	}
	p := &place{}
	if above := filepath.ToSlash(filepath.Dir(folder)); above != folder {
		*p = *t.placeOf(above)
	}
	p.real = folder
	if t.below[folder] != "" {
		p.cause, p.causeFolder = t.below[folder], folder
	}
	if t.revision != nil && t.disk.WorkTree(folder) == t.revision.Top {
		p.git = p.git.Enter(t.disk, folder, func(entry string) bool { return t.exists(path.Join(folder, entry)) })
	} else {
		p.git = nil
	}
	t.folders[folder] = p
	return p
}

// touchesFile reports whether a file that is no link may have changed, or what surrounds it.
func (t *toucher) touchesFile(name string) bool {
	p, base := t.placeOf(path.Dir(name)), path.Base(name)
	if p.cause != "" {
		t.causes[p.cause] = p.causeFolder
		return true
	}
	_, isChanged := t.files[path.Join(p.real, base)]
	// Git cannot say whether a file that it does not keep has changed.
	isUnkept := t.revision != nil && (p.git == nil || p.git.Ignores(base, false))
	return isChanged || isUnkept || len(t.stems) > 0 && t.stems[input.Stem(name)]
}

// touchesMembers reports whether the changes touch one of a job's own files, or the folder of one has lost another.
func (t *toucher) touchesMembers(members []string) bool {
	return slices.ContainsFunc(members, func(name string) bool {
		return t.touchesFile(name) || len(t.thinned) > 0 && t.thinned[t.placeOf(path.Dir(name)).real]
	})
}

func (t *toucher) touches(f input.Footprint) bool {
	isMoved := func(base string) bool { return t.bases[base] }
	if f.IsUnknown || t.touchesMembers(f.Members) || slices.ContainsFunc(f.Fetched, isMoved) {
		return true
	}
	for name, use := range f.Reads.All() {
		key := question{name, use}
		if _, known := t.asked[key]; !known {
			t.asked[key] = t.touchesUse(name, use)
		}
		if t.asked[key] {
			return true
		}
	}
	return false
}

// question is a name with what a job has asked of it. Those that share a base ask the same.
type question struct {
	name string
	use  readlog.Use
}

func (t *toucher) touchesUse(name string, use readlog.Use) bool {
	real := t.disk.Real(name)
	// A link has the surroundings of its name, and the content of its target.
	return t.altersAnswer(real, use) || use&readlog.Opened != 0 && (t.touchesFile(name) || t.touchesFile(real)) && t.exists(name)
}

// touchesShared reports whether the changes touch a search of the repository whose answer a job has used.
func (t *toucher) touchesShared(f input.Footprint) bool {
	for shared := range f.Reads.Shared() {
		if _, known := t.shared[shared]; !known {
			t.shared[shared] = t.touchesLog(shared)
		}
		if t.shared[shared] {
			return true
		}
	}
	return false
}

func (t *toucher) touchesLog(log *readlog.Log) bool {
	for name, use := range log.All() {
		if t.altersAnswer(t.disk.Real(name), use) {
			return true
		}
	}
	return false
}

// altersAnswer reports whether the revision may have answered otherwise to what was asked of a real name.
func (t *toucher) altersAnswer(real string, use readlog.Use) bool {
	_, isChanged := t.files[real]
	return isChanged || t.cameOrWent[real] || use&readlog.Listed != 0 && t.relisted[real] ||
		use&readlog.Missed != 0 && t.stems[input.Stem(real)]
}
