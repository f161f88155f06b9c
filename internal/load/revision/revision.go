// Package revision reads a Git revision through Git's plumbing. It checks nothing out, writes
// nothing, runs no hook or filter, and does not let a partial clone fetch.
package revision

import (
	"cmp"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/bootvet/bootvet/internal/base/ahead"
	"github.com/bootvet/bootvet/internal/load/boundary"
	"github.com/bootvet/bootvet/internal/text/source"
)

// Revision is a commit, beside the working tree. Its names are absolute, and have no link in them.
type Revision struct {
	// Top is the top of the work tree.
	Top string

	// system is the files as they are now.
	system *boundary.Files
	commit string
	// entries has the commit's files that Git says may differ, and the folders above any that does.
	entries map[string]entry
	// changed has the files that differ or that only one of the two has, and added the files and folders that the commit lacks.
	changed, added map[string]bool
	// inside has, by folder, the entries of the commit that differ or hold something that does.
	inside map[string]map[string]bool
	unread []Unread
	blobs  blobs
}

// Unread is a change whose content is not at hand.
type Unread struct{ Name, Reason string }

// entry is a row of a tree.
type entry struct{ mode, id string }

// The modes of entries, but for those of files.
const (
	absentMode    = "000000"
	folderMode    = "040000"
	linkMode      = "120000"
	submoduleMode = "160000"
)

// Open reads a revision of the repository that a path lies in, or once lay in. The caller closes it.
func Open(ctx context.Context, near, name string) (*Revision, error) {
	r := &Revision{system: boundary.Of(nil), changed: map[string]bool{}, added: map[string]bool{}, inside: map[string]map[string]bool{}}
	r.Top = r.system.WorkTree(near)
	if r.Top == "" {
		return nil, fmt.Errorf("%s is in no Git work tree", near)
	}
	r.entries = map[string]entry{r.Top: {mode: folderMode}}
	// Git looks for new files while it compares the others.
	findUntracked := sync.OnceValues(func() (string, error) {
		return newGit(ctx, r.Top).run("ls-files", "--others", "--exclude-standard", "-z")
	})
	ahead.Run([]func() (string, error){findUntracked})
	r.blobs.git = newGit(ctx, r.Top)
	suspects, err := r.compare(name)
	untracked, failure := findUntracked()
	if err = cmp.Or(err, failure); err != nil {
		return nil, err
	}
	for _, name := range records(untracked) {
		suspects = append(suspects, path.Join(r.Top, name))
	}
	isNew := func(name string) bool { _, had := r.entries[name]; return !had }
	if slices.ContainsFunc(suspects, isNew) {
		err = r.readFolders()
	}
	for _, name := range suspects {
		r.note(name)
	}
	return r, err
}

// compare returns the tracked files that Git says may differ from a revision's.
func (r *Revision) compare(revision string) (suspects []string, err error) {
	g := r.blobs.git
	if err := g.withoutFilters(); err != nil {
		return nil, err
	}
	if r.commit, err = g.commit(revision); err != nil {
		return nil, err
	}
	out, err := g.run("diff-index", "--raw", "-z", "--no-renames", "--no-abbrev", "--ignore-submodules=dirty", r.commit, "--")
	for row := range slices.Chunk(records(out), 2) {
		// The row is ":OLD-MODE NEW-MODE OLD-ID NEW-ID STATUS", and then the name.
		fields, name := strings.Fields(strings.TrimPrefix(row[0], ":")), path.Join(r.Top, row[len(row)-1])
		_, absent := r.system.Lstat(name)
		switch {
		case len(fields) != 5 || !filepath.IsLocal(row[len(row)-1]):
			return nil, fmt.Errorf("git diff-index printed %q", row)
		case slices.Contains(fields[:2], submoduleMode):
			r.unread = append(r.unread, Unread{name, "it is a submodule, and points to another commit"})
		case absent != nil && fields[4] != "D":
			r.unread = append(r.unread, Unread{name, "it has changed, and lies outside the sparse checkout"})
		default:
			suspects = append(suspects, name)
			r.enter(name, entry{fields[0], fields[2]})
		}
	}
	return suspects, err
}

// enter records an entry of the commit, and the folders that hold it.
func (r *Revision) enter(name string, e entry) {
	for ; e.mode != absentMode && r.entries[name].mode == ""; name, e = path.Dir(name), (entry{mode: folderMode}) {
		r.entries[name] = e
	}
}

// readFolders reads all the folders of the commit, which shows whether that of a new file is new too.
func (r *Revision) readFolders() error {
	out, err := r.blobs.git.run("ls-tree", "-r", "-d", "-z", r.commit)
	for _, row := range records(out) {
		about, name, _ := strings.Cut(row, "\t")
		if mode, _, _ := strings.Cut(about, " "); filepath.IsLocal(name) {
			r.enter(path.Join(r.Top, name), entry{mode: mode})
		}
	}
	return err
}

// note records a file that Git says may differ. Where only its times do, it does not.
func (r *Revision) note(name string) {
	if r.isIntact(name) {
		return
	}
	r.changed[name] = true
	for ; name != r.Top && name != path.Dir(name); name = path.Dir(name) {
		if _, had := r.entries[name]; !had {
			r.added[name] = true
			continue
		}
		if r.inside[path.Dir(name)] == nil {
			r.inside[path.Dir(name)] = map[string]bool{}
		}
		r.inside[path.Dir(name)][path.Base(name)] = true
	}
}

func (r *Revision) isIntact(name string) bool {
	old, had := r.entries[name]
	info, err := r.system.Lstat(name)
	switch {
	case !had || err != nil:
		return false
	case old.mode == linkMode:
		target, err := r.system.ReadLink(name)
		return err == nil && idOf([]byte(target), old.id) == old.id
	case !info.Mode().IsRegular() || info.Size() > source.MaxSize || info.Mode()&0o100 != old.permissions()&0o100:
		return false
	}
	data, err := fs.ReadFile(r.system, name)
	return err == nil && idOf(data, old.id) == old.id
}

// idOf returns the id that Git gives a file, by the hash that another id is of.
func idOf(data []byte, like string) string {
	hash := sha256.New()
	if len(like) == sha1Digits {
		hash = sha1.New()
	}
	_, _ = fmt.Fprintf(hash, "blob %d\x00%s", len(data), data)
	return hex.EncodeToString(hash.Sum(nil))
}

// Changed returns, in order, the files that differ between the revision and the working tree: those that
// are edited, deleted or added, staged or not. What Git ignores is not among them.
func (r *Revision) Changed() []string { return slices.Sorted(maps.Keys(r.changed)) }

// Unread returns the changes that Changed lacks, since the files are not here to read.
func (r *Revision) Unread() []Unread { return r.unread }

// CameOrWent returns, in order, the files and folders that only one of the revision and the working tree has.
func (r *Revision) CameOrWent() []string {
	names := maps.Clone(r.added)
	for name, old := range r.entries {
		if r.changed[name] || r.inside[name] != nil {
			if now, err := r.system.Lstat(name); err != nil || now.IsDir() != (old.mode == folderMode) {
				names[name] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(names))
}

// Knows reports whether a file or folder is in the revision, or is new and not ignored.
func (r *Revision) Knows(name string) bool {
	if _, had := r.entries[name]; had || r.added[name] {
		return true
	}
	below, isInside := strings.CutPrefix(name, strings.TrimSuffix(r.Top, "/")+"/")
	if !isInside {
		return false
	}
	_, err := r.blobs.git.run("rev-parse", "--verify", "--quiet", r.commit+":"+below)
	return err == nil
}

// Close ends the process that reads files, and returns the first failure to read one.
func (r *Revision) Close() error { return r.blobs.close() }
