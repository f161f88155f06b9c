package quadlet

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/text/template"
)

// load reads the Quadlet files and merges their drop-ins.
func (r *run) load() {
	broken := map[string]bool{}
	for _, file := range inSearchOrder(r.Files) {
		kind, isDropIn := KindOf(file.Path)
		if kind == "" || isDropIn && path.Ext(file.Path) != ".conf" || !r.searches(file, isDropIn) {
			continue
		}
		name := path.Base(file.Path)
		if first := r.byName[name]; first != nil && !isDropIn {
			// To override a file of another root is what the roots are for.
			if first.main.Root == file.Root {
				r.neverRead(file, "Quadlet reads only the first file of this name, "+first.main.Path, "rename one of them")
			}
			continue
		}
		d := r.read(file, kind, isDropIn)
		if isDropIn {
			folder := path.Base(path.Dir(file.Path))
			r.dropIns[folder] = append(r.dropIns[folder], d)
			continue
		}
		if d.isBroken {
			broken[path.Dir(file.Path)] = true
		}
		r.hasUnknownName = r.hasUnknownName || template.Holds(name)
		r.byName[name] = &unit{run: r, main: d, kind: kind, name: name}
		r.units = append(r.units, r.byName[name])
	}
	for _, u := range r.units {
		u.merge()
		u.chooseNames()
		// One file that does not parse loses all those beside it.
		u.refused = u.refused || broken[path.Dir(u.main.Path)]
	}
	r.checkDropInsAreUsed()
}

// inSearchOrder sorts files as Quadlet meets them: by root, then a folder before those in it, then by name.
func inSearchOrder(files []File) []File {
	type sorted struct {
		File
		root   int
		folder []string
	}
	all := make([]sorted, len(files))
	for i, file := range files {
		all[i] = sorted{file, i, strings.Split(searchedFolder(file.Path), "/")}
		if i > 0 && files[i-1].Root == file.Root {
			all[i].root = all[i-1].root
		}
	}
	slices.SortFunc(all, func(a, b sorted) int {
		return cmp.Or(a.root-b.root, slices.Compare(a.folder, b.folder), strings.Compare(a.Path, b.Path))
	})
	files = make([]File, len(all))
	for i := range all {
		files[i] = all[i].File
	}
	return files
}

// searchedFolder returns the folder that holds a Quadlet file, or a folder of drop-ins.
func searchedFolder(file string) string {
	folder := path.Dir(file)
	if strings.HasSuffix(folder, ".d") {
		return path.Dir(folder)
	}
	return folder
}

// searches reports whether this version looks where a file lies.
func (r *run) searches(file File, isDropIn bool) bool {
	owner := strings.TrimSuffix(path.Base(path.Dir(file.Path)), ".d")
	stem := strings.TrimSuffix(strings.TrimSuffix(owner, path.Ext(owner)), "@")
	isShared := path.Ext(owner) == "" || strings.HasSuffix(stem, "-")
	switch {
	case searchedFolder(file.Path) != file.Root && !r.does(readsSubfolders):
		r.neverRead(file, "Quadlet does not search the folders below its own", "move it to "+file.Root+readsSubfolders.upgradeHint())
	case isDropIn && !isShared && !r.does(readsDropIns):
		r.neverRead(file, "Quadlet reads no drop-ins", "put its lines in the file itself"+readsDropIns.upgradeHint())
	case isDropIn && isShared && !r.does(readsSharedDropIns):
		r.neverRead(file, "Quadlet reads no drop-ins that several files share",
			"put its lines in each file"+readsSharedDropIns.upgradeHint())
	default:
		return true
	}
	return false
}

// dropInFolders returns the names of the folders that amend a Quadlet file, the most specific first.
func dropInFolders(name string) []string {
	suffix := path.Ext(name) + ".d"
	prefix, instance, isTemplate := strings.Cut(strings.TrimSuffix(name, path.Ext(name)), "@")
	folders := []string{name + ".d"}
	if instance != "" {
		folders = append(folders, prefix+"@"+suffix)
	}
	for end := min(len(prefix), systemd.MaxName); end > 0; end-- {
		if prefix[end-1] != '-' {
			continue
		}
		if isTemplate {
			folders = append(folders, prefix[:end]+"@"+suffix)
		}
		folders = append(folders, prefix[:end]+suffix)
	}
	return append(folders, suffix[1:])
}

// merge lays the drop-ins over the file, in order of name. Of two with one name, the more specific counts.
func (u *unit) merge() {
	byName := map[string]*document{}
	for _, folder := range dropInFolders(u.name) {
		for _, d := range u.dropIns[folder] {
			d.hasOwner = true
			if name := path.Base(d.Path); byName[name] == nil {
				byName[name] = d
			}
		}
	}
	u.add(u.main)
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		if d := byName[name]; d.isBroken {
			u.lostDropIn = true
		} else {
			u.add(d)
		}
	}
}

func (u *unit) add(d *document) {
	u.files = append(u.files, d.File)
	u.isPartial = u.isPartial || d.Text == nil || d.isTemplated
	u.refused = u.refused || d.hasRefusedKey
	u.hasUnknownKey = u.hasUnknownKey || d.hasUnknownKey
	u.typos = append(u.typos, d.typos...)
	for _, s := range d.sections {
		merged := u.input.ensure(s.name)
		merged.entries = append(merged.entries, s.entries...)
	}
}

// checkDropInsAreUsed looks for a drop-in of one file that is not there.
func (r *run) checkDropInsAreUsed() {
	for _, folder := range slices.Sorted(maps.Keys(r.dropIns)) {
		owner := strings.TrimSuffix(folder, ".d")
		stem := strings.TrimSuffix(owner, path.Ext(owner))
		for _, d := range r.dropIns[folder] {
			if d.hasOwner || stem == owner || strings.HasSuffix(strings.TrimSuffix(stem, "@"), "-") {
				continue
			}
			if r.isAbsent(owner) {
				f := r.neverRead(d.File, "the drop-in amends "+say.Quote(owner), "name its folder after the Quadlet file")
				f.Code, f.Subject = Orphan, owner
			}
		}
	}
}

// checkNamesakes looks for two files that make one service.
func (r *run) checkNamesakes() {
	makers := map[string]*unit{}
	for _, u := range r.units {
		if other := makers[u.serviceName]; other != nil && u.main.Text != nil {
			f := r.neverRead(u.main.File, other.name+" becomes "+u.serviceFile()+" too", "rename one of them")
			f.Effect = "Quadlet writes one service over the other"
		}
		makers[u.serviceName] = u
	}
}
