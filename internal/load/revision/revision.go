// Package revision reads a Git revision through Git's plumbing. It checks nothing out, writes
// nothing, runs no hook or filter, and does not let a partial clone fetch.
package revision

import (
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

	"github.com/bootvet/bootvet/internal/load/boundary"
	"github.com/bootvet/bootvet/internal/text/source"
)

// Revision is a commit, beside the working tree. Its names are absolute, and have no link in them.
type Revision struct {
	// Top is the top of the work tree.
	Top string

	// system is the files as they are now.
	system *boundary.Files
	// entries has all the files and folders of the commit.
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
	folderMode    = "040000"
	linkMode      = "120000"
	submoduleMode = "160000"
)

// Open reads a revision of the repository that a path lies in, or once lay in. The caller closes it.
func Open(ctx context.Context, near, name string) (*Revision, error) {
	r := &Revision{system: boundary.Of(nil), entries: map[string]entry{},
		changed: map[string]bool{}, added: map[string]bool{}, inside: map[string]map[string]bool{}}
	r.Top = r.system.WorkTree(near)
	if r.Top == "" {
		return nil, fmt.Errorf("%s is in no Git work tree", near)
	}
	g := newGit(ctx, r.Top)
	if err := g.withoutFilters(); err != nil {
		return nil, err
	}
	commit, err := g.commit(name)
	if err != nil {
		return nil, err
	}
	r.blobs.git = g
	if err := r.readTree(g, commit); err != nil {
		return nil, err
	}
	return r, r.readChanges(g, commit)
}

func (r *Revision) readTree(g *git, commit string) error {
	out, err := g.run("ls-tree", "-r", "-t", "-z", commit)
	r.entries[r.Top] = entry{mode: folderMode}
	for _, row := range records(out) {
		about, name, _ := strings.Cut(row, "\t")
		if fields := strings.Fields(about); len(fields) == 3 && filepath.IsLocal(name) {
			r.entries[path.Join(r.Top, name)] = entry{fields[0], fields[2]}
		}
	}
	return err
}

func (r *Revision) readChanges(g *git, commit string) error {
	tracked, err := g.run("diff-index", "--raw", "-z", "--no-renames", "--no-abbrev", "--ignore-submodules=dirty", commit, "--")
	if err != nil {
		return err
	}
	untracked, err := g.run("ls-files", "--others", "--exclude-standard", "-z")
	if err != nil {
		return err
	}
	for row := range slices.Chunk(records(tracked), 2) {
		// The row is ":OLD-MODE NEW-MODE OLD-ID NEW-ID STATUS", and then the name.
		fields, name := strings.Fields(strings.TrimPrefix(row[0], ":")), path.Join(r.Top, row[len(row)-1])
		_, absent := r.system.Lstat(name)
		switch {
		case len(fields) != 5:
			return fmt.Errorf("git diff-index printed %q", row[0])
		case slices.Contains(fields[:2], submoduleMode):
			r.unread = append(r.unread, Unread{name, "it is a submodule, and points to another commit"})
		case absent != nil && fields[4] != "D":
			r.unread = append(r.unread, Unread{name, "it has changed, and lies outside the sparse checkout"})
		default:
			r.note(name)
		}
	}
	for _, name := range records(untracked) {
		r.note(path.Join(r.Top, name))
	}
	return nil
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

// Knows reports whether a file or folder is in the revision, or is new and not ignored.
func (r *Revision) Knows(name string) bool {
	_, had := r.entries[name]
	return had || r.added[name]
}

// Close ends the process that reads files, and returns the first failure to read one.
func (r *Revision) Close() error { return r.blobs.close() }
